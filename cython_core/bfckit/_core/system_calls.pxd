"""The few calls that each operating system spells differently."""


cdef extern from * nogil:
    """
    #ifdef _WIN32
    #define WIN32_LEAN_AND_MEAN
    #define NOMINMAX
    #include <windows.h>
    #define bfc_map_pages(size) VirtualAlloc(NULL, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE)
    #define bfc_unmap_pages(start, size) VirtualFree(start, 0, MEM_RELEASE)
    #define bfc_nap(microseconds) Sleep((microseconds) / 1000)
    #define bfc_at_fork(before, in_parent, in_child) 0
    #else
    #include <pthread.h>
    #include <sys/mman.h>
    #include <unistd.h>
    static inline void *bfc_map_pages(size_t size) {
        void *start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
        return start == MAP_FAILED ? NULL : start;
    }
    #define bfc_unmap_pages munmap
    #define bfc_nap usleep
    #define bfc_at_fork pthread_atfork
    #endif
    #ifdef __linux__
    #define bfc_ask_for_huge_pages(start, size) madvise(start, size, MADV_HUGEPAGE)
    #define bfc_discard_pages(start, size) (madvise(start, size, MADV_DONTNEED) == 0)
    #else
    #define bfc_ask_for_huge_pages(start, size) ((void)0)
    #define bfc_discard_pages(start, size) 0
    #endif
    #if defined(__linux__) && (defined(__x86_64__) || defined(__aarch64__)) && (__GNUC__ >= 11 || __clang_major__ >= 14)
    #include <sys/syscall.h>
    #define bfc_thread_mark() ((long)__builtin_thread_pointer())
    #define bfc_membarrier(command) syscall(SYS_membarrier, command, 0, 0)
    #else
    #define bfc_thread_mark() 1L
    #define bfc_membarrier(command) (-1L)
    #endif
    """
    enum: HUGE_PAGE "(2 << 20)"
    void* map_pages "bfc_map_pages"(size_t size)  # All zero, or NULL.
    void unmap_pages "bfc_unmap_pages"(void* start, size_t size)
    void ask_for_huge_pages "bfc_ask_for_huge_pages"(void* start, size_t size)
    bint discard_pages "bfc_discard_pages"(void* start, size_t size)  # If true, they now read as zero.
    long thread_mark "bfc_thread_mark"()  # Above 0. It tells threads apart wherever `membarrier` works.
    long membarrier "bfc_membarrier"(int command)
    void nap "bfc_nap"(unsigned int microseconds)
    int at_fork "bfc_at_fork"(
        void (*before)() noexcept nogil, void (*in_parent)() noexcept nogil, void (*in_child)() noexcept nogil
    )
