// TensorFlow's BFCAllocator, with a count of the rules that its requests reach.
// The counts come from its private state, so they owe nothing to bfckit.

#pragma once

#include <cstdint>
#include <optional>

#include "xla/tsl/framework/bfc_allocator.h"
#include "xla/tsl/framework/shared_counter.h"

// Mirrored by RULES in mirror.py.
enum Rule {
  kTie,
  kPadding,
  kSplitAtHalf,
  kSplitByFraction,
  kSplitBy128MiB,
  kSplitAt128MiB,
  kAlignedSkip,
  kUpperEnd,
  kUpperHole,
  kBoundRefusal,
  kForcedMerge,
  kRuleCount,
};

class WatchedPool final : public tsl::BFCAllocator {
 public:
  using tsl::BFCAllocator::AllocateRaw;
  using tsl::BFCAllocator::BFCAllocator;

  void* AllocateRaw(size_t alignment, size_t num_bytes,
                    const tsl::AllocationAttributes& attributes) override {
    const size_t rounded = RoundedBytes(num_bytes);
    const bool had_room = timing_counter_ && LargestFreeChunk() >= rounded;
    void* address = tsl::BFCAllocator::AllocateRaw(alignment, num_bytes, attributes);
    if (address == nullptr) {
      reached[kBoundRefusal] += had_room && num_bytes && alignment <= 256 && attributes.freed_by_func;
      return nullptr;
    }
    const Chunk* chunk = ChunkFromHandle(region_manager_.get_handle(address));
    reached[kPadding] += chunk->size > rounded;
    if (timing_counter_) {
      // No hole was large enough, and neither a new region nor a safe merge leaves a count.
      reached[kForcedMerge] += !had_room && chunk->freed_at_count;
    } else if (!WatchUpperEnd(chunk)) {
      WatchLowerEnd(chunk, rounded);
    }
    return address;
  }

#if ORACLE_MINOR_RELEASE < 22
  // 2.21 knows its largest hole, but leaves it out of its stats.
  std::optional<tsl::AllocatorStats> GetStats() override {
    auto stats = tsl::BFCAllocator::GetStats();
    stats->largest_free_block_bytes = LargestFreeChunk();
    return stats;
  }
#endif

  tsl::SharedCounter counter;
  int64_t reached[kRuleCount] = {};

 private:
  size_t HoleSize(ChunkHandle handle) {
    if (handle == kInvalidChunkHandle || ChunkFromHandle(handle)->in_use()) return 0;
    return ChunkFromHandle(handle)->size;
  }

  bool WatchUpperEnd(const Chunk* chunk) {
#if ORACLE_MINOR_RELEASE >= 22
    if (chunk->tag == ChunkTag::kUpper) {
      ++reached[kUpperEnd];
      reached[kUpperHole] +=
          chunk->prev != kInvalidChunkHandle && ChunkFromHandle(chunk->prev)->tag == ChunkTag::kUpper;
      return true;
    }
#endif
    return false;
  }

  // Without a timing counter holes never touch, so a free neighbour was cut off by this request.
  void WatchLowerEnd(const Chunk* chunk, size_t rounded) {
    const size_t skipped = HoleSize(chunk->prev), rest = HoleSize(chunk->next);
    reached[kAlignedSkip] += skipped > 0;
    reached[kSplitAtHalf] += rest == rounded;
    if (rest > 0 && rest < rounded) {
      ++reached[opts_.fragmentation_fraction > 0 ? kSplitByFraction : kSplitBy128MiB];
      reached[kSplitAt128MiB] += opts_.fragmentation_fraction == 0 && rest == 128 << 20;
    }
    const size_t taken = skipped + chunk->size + rest;
    for (ChunkHandle other : BinForSize(taken)->free_chunks) {
      if (HoleSize(other) >= taken) {
        reached[kTie] += HoleSize(other) == taken;
        break;
      }
    }
  }
};
