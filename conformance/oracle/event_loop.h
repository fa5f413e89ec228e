// The loop that replays a trace on a native allocator, as the C interface that NativeAllocator calls.
// The including file defines Allocate and Deallocate first.

#include <cstdint>

extern "C" {

void native_deallocate(void* allocator, void* address) { Deallocate(allocator, address); }

// Event i allocates size[i] bytes or, if that is 0, frees what event origin[i] allocated.
// `addresses` arrives zeroed. Returns how many events ran: fewer than `count` if a request failed.
int64_t native_replay(void* allocator, int64_t count, const int64_t* size, const int64_t* origin,
                      void** addresses) {
  constexpr size_t kAlignment = 64;
  for (int64_t i = 0; i < count; ++i) {
    if (size[i] > 0) {
      addresses[i] = Allocate(allocator, kAlignment, size[i]);
      if (addresses[i] == nullptr) return i;
    } else if (origin[i] >= 0) {
      Deallocate(allocator, addresses[origin[i]]);
    }
  }
  return count;
}

}  // extern "C"
