#include "block_cache.hpp"

#include <algorithm>
#include <bit>

#include <sys/mman.h>

#include <lanewise/Accelerator/error.hpp>
#include <lanewise/Accelerator/queue.hpp>

namespace lanewise::python {
namespace {

constexpr std::size_t smallest_block = 256;
constexpr std::size_t most_idle_blocks = 32;

/// Eight sizes to each doubling, so that results of similar sizes share blocks.
std::size_t block_size(std::size_t bytes) {
  const std::size_t step = std::max(std::bit_floor(bytes) / 8, smallest_block);
  return std::max({(bytes + step - 1) / step * step, bytes, smallest_block});
}

/// Rows are written in no order, which small pages make slow.
void prefer_huge_pages(std::byte* memory, std::size_t bytes) {
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  void* start = memory;
  if (std::align(huge_page, huge_page, start, bytes) != nullptr) madvise(start, bytes, MADV_HUGEPAGE);
}

}  // namespace

Block BlockCache::take(std::size_t bytes) {
  Sized block = reuse_or_allocate(block_size(bytes));
  std::byte* const data = block.memory.get();
  return {data, [cache = weak_from_this(), block = std::move(block)](std::byte*) mutable {
            Sized freed = std::move(block);  // a weak pointer to the block would keep this function alive
            if (const auto alive = cache.lock()) alive->give_back(std::move(freed));
          }};
}

void BlockCache::clear() {
  const std::scoped_lock lock{mutex_};
  idle_.clear();
}

BlockCache::Sized BlockCache::reuse_or_allocate(std::size_t bytes) {
  const std::scoped_lock lock{mutex_};
  auto best = idle_.end();
  for (auto block = idle_.begin(); block != idle_.end(); ++block) {
    const bool fits = block->bytes >= bytes && block->bytes / 2 <= bytes;
    if (fits && (best == idle_.end() || block->bytes <= best->bytes)) best = block;
  }
  if (best != idle_.end()) {
    Sized found = std::move(*best);
    idle_.erase(best);
    return found;
  }
  // The new block serves most of what these did, and a growing system would leave a trail of them.
  std::erase_if(idle_, [&](const Sized& block) { return block.bytes < bytes && block.bytes > bytes / 2; });
  try {
    return allocate(bytes);
  } catch (const OutOfMemory&) {
    idle_.clear();
    return allocate(bytes);
  }
}

BlockCache::Sized BlockCache::allocate(std::size_t bytes) {
  Block memory = stream_.queue().allocate(bytes);
  if (stream_.device().platform == Platform::cpu) prefer_huge_pages(memory.get(), bytes);
  return {std::move(memory), bytes};
}

void BlockCache::give_back(Sized block) {
  const std::scoped_lock lock{mutex_};
  if (idle_.size() == most_idle_blocks) idle_.erase(idle_.begin());
  idle_.push_back(std::move(block));
}

}  // namespace lanewise::python
