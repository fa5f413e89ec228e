// The event loop on mimalloc's default heap.

#include <mimalloc.h>

namespace {

void* Allocate(void*, size_t alignment, size_t num_bytes) { return mi_malloc_aligned(num_bytes, alignment); }

void Deallocate(void*, void* address) { mi_free(address); }

}  // namespace

#include "event_loop.h"
