"""The few operations that C spells differently on each compiler."""

from libc.stdint cimport uint64_t


cdef extern from * nogil:
    """
    #ifdef _MSC_VER
    #include <intrin.h>
    #define bfc_exchange_acquire(word, value) _InterlockedExchange(word, value)
    #define bfc_store_release(word, value) _InterlockedExchange(word, value)
    #define bfc_load_relaxed(word) (*(volatile long *)(word))
    #define bfc_load_acquire(word) _InterlockedOr(word, 0)
    #define bfc_keep_order() _ReadWriteBarrier()
    static __inline int bfc_lowest_bit(unsigned __int64 x) { unsigned long i; _BitScanForward64(&i, x); return i; }
    static __inline int bfc_highest_bit(unsigned __int64 x) { unsigned long i; _BitScanReverse64(&i, x); return i; }
    #else
    #define bfc_exchange_acquire(word, value) __atomic_exchange_n(word, value, __ATOMIC_ACQUIRE)
    #define bfc_store_release(word, value) __atomic_store_n(word, value, __ATOMIC_RELEASE)
    #define bfc_load_relaxed(word) __atomic_load_n(word, __ATOMIC_RELAXED)
    #define bfc_load_acquire(word) __atomic_load_n(word, __ATOMIC_ACQUIRE)
    #define bfc_keep_order() __atomic_signal_fence(__ATOMIC_SEQ_CST)
    #define bfc_lowest_bit(x) (unsigned)__builtin_ctzll(x)
    #define bfc_highest_bit(x) (63U ^ __builtin_clzll(x))
    #endif
    #if defined(__GNUC__) && defined(__x86_64__)
    #define BFC_HAS_CYCLE_COUNT 1
    #define bfc_cycle_count() __builtin_ia32_rdtsc()
    #else
    #define BFC_HAS_CYCLE_COUNT 0
    #define bfc_cycle_count() 0
    #endif
    """
    bint HAS_CYCLE_COUNT "BFC_HAS_CYCLE_COUNT"
    uint64_t cycle_count "bfc_cycle_count"()
    long exchange_acquire "bfc_exchange_acquire"(long* word, long value)
    void store_release "bfc_store_release"(long* word, long value)
    long load_relaxed "bfc_load_relaxed"(long* word)
    long load_acquire "bfc_load_acquire"(long* word)
    void keep_order "bfc_keep_order"()  # Binds the compiler, not the processor.
    # Both are undefined for 0.
    unsigned int lowest_bit "bfc_lowest_bit"(uint64_t bits)
    unsigned int highest_bit "bfc_highest_bit"(uint64_t bits)
    # Cython defines this one in every module.
    bint unlikely(bint condition)
