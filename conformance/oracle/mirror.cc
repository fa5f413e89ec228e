// A C interface to every call of TensorFlow's BFCAllocator and TrackingAllocator, for mirror.py.

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <tuple>
#include <vector>

#include "absl/log/globals.h"
#include "watched_pool.h"
#include "xla/tsl/framework/allocator.h"
#include "xla/tsl/framework/tracking_allocator.h"
#include "xla/tsl/protobuf/bfc_memory_map.pb.h"

using AllocCallback = void* (*)(size_t alignment, size_t num_bytes, size_t* bytes_received);
using FreeCallback = void (*)(void* address, size_t num_bytes);
// Takes a result whose length the caller cannot know.
using Sink = void (*)(const void* data, size_t num_bytes);

namespace {

class Callbacks final : public tsl::SubAllocator {
 public:
  Callbacks(AllocCallback alloc, FreeCallback free, bool joins)
      : tsl::SubAllocator({}, {}), alloc_(alloc), free_(free), joins_(joins) {}

  void* Alloc(size_t alignment, size_t num_bytes, size_t* bytes_received) override {
#if ORACLE_MINOR_RELEASE < 22
    alignment = std::max<size_t>(alignment, 256);  // 2.21 passes the request's own on; 2.22 raises it.
#endif
    return alloc_(alignment, num_bytes, bytes_received);
  }
  void Free(void* address, size_t num_bytes) override { free_(address, num_bytes); }
  bool SupportsCoalescing() const override { return joins_; }

 private:
  const AllocCallback alloc_;
  const FreeCallback free_;
  const bool joins_;
};

// Tracks no sizes and keeps no stats. Like malloc, it refuses what no address space holds.
class Untracked final : public tsl::Allocator {
 public:
  std::string Name() override { return "system"; }
  void* AllocateRaw(size_t, size_t num_bytes) override {
    return num_bytes == 0 || num_bytes >> 60 ? nullptr : reinterpret_cast<void*>(++last_);
  }
  void DeallocateRaw(void*) override {}

 private:
  uintptr_t last_ = 0;
};

void Send(Sink sink, const std::vector<int64_t>& words) { sink(words.data(), words.size() * sizeof(int64_t)); }

}  // namespace

extern "C" {

int64_t mirror_minor_release() { return ORACLE_MINOR_RELEASE; }

WatchedPool* pool_new(AllocCallback alloc, FreeCallback free, bool joins, size_t memory_limit,
                      bool allow_growth, bool garbage_collection, double fragmentation_fraction,
                      bool timing_counter, bool enable_spatial_partitioning) {
  absl::SetMinLogLevel(absl::LogSeverityAtLeast::kError);  // Failures and collections log warnings.
  tsl::BFCAllocator::Options options;
  options.allow_growth = allow_growth;
  options.allow_retry_on_failure = false;  // Otherwise each failure waits 10 s.
  options.garbage_collection = garbage_collection;
  options.fragmentation_fraction = fragmentation_fraction;
#if ORACLE_MINOR_RELEASE >= 22
  options.enable_spatial_partitioning = enable_spatial_partitioning;
#endif
  auto* pool = new WatchedPool(std::make_unique<Callbacks>(alloc, free, joins), memory_limit, "bfc", options);
  if (timing_counter) pool->SetTimingCounter(&pool->counter);
  return pool;
}

tsl::Allocator* untracked_new() { return new Untracked; }

tsl::Allocator* tracker_new(tsl::Allocator* wrapped, bool track_sizes) {
  return new tsl::TrackingAllocator(wrapped, track_sizes);
}

// Not for a tracker, which deletes itself.
void allocator_delete(tsl::Allocator* allocator) { delete allocator; }

void* allocator_allocate_with(tsl::Allocator* allocator, size_t alignment, size_t num_bytes, uint64_t freed_by,
                              bool upper_end) {
  std::function<uint64_t()> bound = [freed_by] { return freed_by; };
  // A request that would not retry is not worth a chunk list in the log, which is slow to write.
  tsl::AllocationAttributes attributes(/*retry_on_failure=*/false, false, freed_by ? &bound : nullptr);
#if ORACLE_MINOR_RELEASE >= 22
  if (upper_end) attributes.allocation_end = tsl::AllocationEnd::kUpper;
#endif
  return allocator->AllocateRaw(alignment, num_bytes, attributes);
}

void* allocator_allocate(tsl::Allocator* allocator, size_t alignment, size_t num_bytes) {
  return allocator_allocate_with(allocator, alignment, num_bytes, 0, false);
}

void allocator_deallocate(tsl::Allocator* allocator, void* address) { allocator->DeallocateRaw(address); }
bool allocator_tracks_sizes(tsl::Allocator* allocator) { return allocator->TracksAllocationSizes(); }
size_t allocator_requested_size(tsl::Allocator* allocator, void* at) { return allocator->RequestedSize(at); }
size_t allocator_allocated_size(tsl::Allocator* allocator, void* at) { return allocator->AllocatedSize(at); }
int64_t allocator_allocation_id(tsl::Allocator* allocator, void* at) { return allocator->AllocationId(at); }
bool allocator_clear_stats(tsl::Allocator* allocator) { return allocator->ClearStats(); }
void allocator_set_safe_frontier(tsl::Allocator* allocator, uint64_t count) { allocator->SetSafeFrontier(count); }

// In the order of bfckit.AllocatorStats. An absent figure is -1.
void allocator_stats(tsl::Allocator* allocator, Sink sink) {
  const auto stats = allocator->GetStats();
  if (!stats) return Send(sink, {});
#if ORACLE_MINOR_RELEASE >= 22
  const int64_t peak_allocated_bytes = stats->peak_allocated_bytes;
#else
  const int64_t peak_allocated_bytes = stats->peak_bytes_in_use;  // 2.21 has no such field.
#endif
  Send(sink, {stats->num_allocs, stats->bytes_in_use, stats->peak_bytes_in_use, stats->largest_alloc_size,
              stats->bytes_limit.value_or(-1), stats->bytes_reserved, stats->peak_bytes_reserved,
              peak_allocated_bytes, stats->bytes_reservable_limit.value_or(-1),
              stats->largest_free_block_bytes, stats->pool_bytes.value_or(-1),
              stats->peak_pool_bytes.value_or(-1)});
}

int64_t pool_timing_count(WatchedPool* pool) { return pool->counter.get(); }

void pool_reached(WatchedPool* pool, Sink sink) { sink(pool->reached, sizeof(pool->reached)); }

void pool_occupancy(WatchedPool* pool, Sink sink) {
  const std::string bar = pool->RenderOccupancy();
  sink(bar.data(), bar.size());
}

void pool_dump(WatchedPool* pool, Sink sink) {
  tensorflow::MemoryDump dump = pool->RecordMemoryMap();
  for (auto& chunk : *dump.mutable_chunk()) {
    if (!chunk.in_use()) chunk.clear_requested_size();  // Left over from an earlier use.
  }
  const std::string bytes = dump.SerializeAsString();
  sink(bytes.data(), bytes.size());
}

void tracker_sizes(tsl::TrackingAllocator* tracker, Sink sink) {
  const auto [total, peak, live] = tracker->GetSizes();
  Send(sink, {int64_t(total), int64_t(peak), int64_t(live)});
}

void tracker_records(tsl::TrackingAllocator* tracker, bool unref, Sink sink) {
  std::vector<int64_t> words;
  for (const auto& record : unref ? tracker->GetRecordsAndUnRef() : tracker->GetCurrentRecords()) {
    words.push_back(record.alloc_bytes);
  }
  Send(sink, words);
}

}  // extern "C"
