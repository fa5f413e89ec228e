// A C interface to the BFCAllocator and TrackingAllocator inside the TensorFlow wheel, for ctypes.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <tuple>

#include "xla/tsl/framework/allocator.h"
#include "xla/tsl/framework/bfc_allocator.h"
#include "xla/tsl/framework/tracking_allocator.h"
#include "xla/tsl/protobuf/bfc_memory_map.pb.h"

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

void* Allocate(void* allocator, size_t alignment, size_t num_bytes) {
  return static_cast<tsl::Allocator*>(allocator)->AllocateRaw(alignment, num_bytes);
}

void Deallocate(void* allocator, void* address) { static_cast<tsl::Allocator*>(allocator)->DeallocateRaw(address); }

}  // namespace

#include "event_loop.h"

extern "C" {

tsl::BFCAllocator* oracle_new(const OracleOptions* given) {
  tsl::BFCAllocator::Options options;
  options.allow_growth = given->allow_growth;
  options.allow_retry_on_failure = false;  // Otherwise each failure waits 10 s.
  return new tsl::BFCAllocator(std::make_unique<VirtualMemory>(given->base_address, given->gap),
                               given->memory_limit, "oracle", options);
}

void oracle_delete(tsl::BFCAllocator* allocator) { delete allocator; }

// The bytes last until the next call, so that a benchmark can copy them off the clock.
const char* oracle_dump(tsl::BFCAllocator* allocator, int64_t* length) {
  static std::string bytes;
  bytes = allocator->RecordMemoryMap().SerializeAsString();
  *length = bytes.size();
  return bytes.data();
}

tsl::TrackingAllocator* tracker_new(tsl::BFCAllocator* allocator) {
  return new tsl::TrackingAllocator(allocator, /*track_sizes=*/true);
}

// A tracker deletes itself once its chunks are freed too.
void tracker_unref(tsl::TrackingAllocator* tracker) { tracker->GetRecordsAndUnRef(); }

// The total, peak and live bytes, and the number of records.
void tracker_figures(tsl::TrackingAllocator* tracker, int64_t* figures) {
  std::tie(figures[0], figures[1], figures[2]) = tracker->GetSizes();
  figures[3] = tracker->GetCurrentRecords().size();
}

}  // extern "C"
