/// @file
/// An array that a NeighborList hands out.
#pragma once

#include <lanewise/Accelerator/buffer.hpp>
#include <lanewise/Neighbors/neighbor_list.hpp>

namespace lanewise::detail {

/// Like a Buffer, but its memory comes from the list's ArrayAllocator if there is one.
template <class T>
class ListArray {
 public:
  explicit ListArray(const ArrayAllocator& allocate) : allocate_{allocate} {}

  void grow(Stream& stream, std::size_t size) {
    if (size <= size_) return;
    drop();
    const std::size_t bytes = std::min(size, SIZE_MAX / sizeof(T)) * sizeof(T);
    memory_ = allocate_ ? allocate_(bytes) : stream.queue().allocate(bytes);
    size_ = size;
  }

  void drop() {
    memory_ = {};
    size_ = 0;
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] T* data() const { return reinterpret_cast<T*>(memory_.get()); }
  [[nodiscard]] std::span<T> view() const { return {data(), size_}; }

 private:
  const ArrayAllocator& allocate_;
  Allocation memory_;
  std::size_t size_ = 0;
};

}  // namespace lanewise::detail
