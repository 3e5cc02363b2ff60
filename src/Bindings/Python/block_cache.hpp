/// @file
/// Memory for results, recycled so that a call in a steady state does not allocate.
#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include <lanewise/Accelerator/stream.hpp>

namespace lanewise::python {

/// Device memory with shared owners.
using Block = std::shared_ptr<std::byte>;

/// A block comes back when its last owner ends, and is then used again on the same stream, so work that is still queued
/// there is safe. Any thread may use the cache, and blocks may outlive it.
class BlockCache : public std::enable_shared_from_this<BlockCache> {
 public:
  explicit BlockCache(Stream stream) : stream_{std::move(stream)} {}

  /// Never null, even for 0 bytes.
  /// @throws OutOfMemory
  Block take(std::size_t bytes);

  /// Frees the blocks that are not in use.
  void clear();

 private:
  struct Sized {
    Block memory;
    std::size_t bytes;
  };

  Sized reuse_or_allocate(std::size_t bytes);
  Sized allocate(std::size_t bytes);
  void give_back(Sized block);

  std::mutex mutex_;
  Stream stream_;
  std::vector<Sized> idle_;  // the longest idle first
};

}  // namespace lanewise::python
