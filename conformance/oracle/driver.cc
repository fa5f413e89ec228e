// A C interface to the BFCAllocator inside the TensorFlow wheel, for ctypes.

#include <cstddef>
#include <cstdint>
#include <memory>

#include "xla/tsl/framework/allocator.h"
#include "xla/tsl/framework/bfc_allocator.h"

// Mirrored by _Options in allocator.py.
struct OracleOptions {
  uint64_t memory_limit;
  uint64_t base_address;
  uint64_t gap;
  bool allow_growth;
};

namespace {

// Addresses only: ascending regions that never touch, laid out like bfckit.VirtualMemory's.
class VirtualMemory final : public tsl::SubAllocator {
 public:
  VirtualMemory(uint64_t base_address, uint64_t gap)
      : tsl::SubAllocator({}, {}), next_(base_address), gap_(gap) {}

  void* Alloc(size_t, size_t num_bytes, size_t* bytes_received) override {
    const uint64_t address = next_;
    next_ = (address + num_bytes + gap_ - 1) / gap_ * gap_ + gap_;
    *bytes_received = num_bytes;
    return reinterpret_cast<void*>(address);
  }

  void Free(void*, size_t) override {}

  bool SupportsCoalescing() const override { return false; }

 private:
  uint64_t next_;
  const uint64_t gap_;
};

}  // namespace

extern "C" {

tsl::BFCAllocator* oracle_new(const OracleOptions* given) {
  tsl::BFCAllocator::Options options;
  options.allow_growth = given->allow_growth;
  options.allow_retry_on_failure = false;  // Otherwise each failure waits 10 s.
  return new tsl::BFCAllocator(std::make_unique<VirtualMemory>(given->base_address, given->gap),
                               given->memory_limit, "oracle", options);
}

void oracle_delete(tsl::BFCAllocator* allocator) { delete allocator; }

void oracle_deallocate(tsl::BFCAllocator* allocator, void* address) {
  allocator->DeallocateRaw(address);
}

// Event i allocates size[i] bytes or, if that is 0, frees what event origin[i] allocated.
// `addresses` arrives zeroed. Returns how many events ran: fewer than `count` if a request failed.
int64_t oracle_replay(tsl::BFCAllocator* allocator, int64_t count, const int64_t* size,
                      const int64_t* origin, void** addresses) {
  for (int64_t i = 0; i < count; ++i) {
    if (size[i] > 0) {
      addresses[i] = allocator->AllocateRaw(tsl::Allocator::kAllocatorAlignment, size[i]);
      if (addresses[i] == nullptr) return i;
    } else if (origin[i] >= 0) {
      allocator->DeallocateRaw(addresses[origin[i]]);
    }
  }
  return count;
}

}  // extern "C"
