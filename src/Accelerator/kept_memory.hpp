/// @file
/// Device arrays that kernels know only by their pointers.
#pragma once

#include <memory>
#include <vector>

#include <lanewise/Accelerator/buffer.hpp>

namespace lanewise::detail {

/// The arrays live as long as this object.
class KeptMemory {
 public:
  explicit KeptMemory(Stream stream) : stream_{std::move(stream)} {}

  template <class T>
  T* zeros(std::size_t size) {
    Buffer<T> buffer{stream_, size};
    zero(stream_, buffer);
    return keep(std::move(buffer));
  }

  template <class Range>
  ElementOf<Range>* copy_of(const Range& host) {
    return keep(upload(stream_, host));
  }

 private:
  template <class T>
  T* keep(Buffer<T> buffer) {
    const auto owner = std::make_shared<Buffer<T>>(std::move(buffer));
    owners_.push_back(owner);
    return owner->data();
  }

  Stream stream_;
  std::vector<std::shared_ptr<void>> owners_;
};

}  // namespace lanewise::detail
