/// @file
/// Device memory and transfers. A view of device memory is a plain `std::span`.
#pragma once

#include <limits>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <lanewise/Accelerator/error.hpp>
#include <lanewise/Accelerator/queue.hpp>
#include <lanewise/Accelerator/stream.hpp>

namespace lanewise {

/// The element type of a Buffer, span, vector or array.
template <class Range>
using ElementOf = std::remove_cvref_t<decltype(*std::declval<Range&>().data())>;

/// Queues a copy between two ranges of one size, each in host or device memory.
/// The target is ready once the stream has been synchronised.
template <class From, class To>
void copy(Stream& stream, const From& from, To&& to) {
  static_assert(std::is_same_v<ElementOf<From>, ElementOf<To>>, "copy needs ranges of one element type");
  if (from.size() != to.size()) {
    throw InvalidInput{"copying " + std::to_string(from.size()) + " elements to a range of " +
                       std::to_string(to.size())};
  }
  if (from.size() > 0) stream.queue().copy(to.data(), from.data(), from.size() * sizeof(ElementOf<From>));
}

/// Queues setting every byte of a range in device memory to zero.
template <class Range>
void zero(Stream& stream, Range&& range) {
  if (range.size() > 0) stream.queue().zero(range.data(), range.size() * sizeof(ElementOf<Range>));
}

/// An array in device memory, which it owns. It converts to a `std::span`.
template <class T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>, "device memory holds trivially copyable types only");

 public:
  Buffer() = default;

  /// `size` elements with unspecified values.
  /// @throws OutOfMemory
  Buffer(Stream& stream, std::size_t size) : memory_{stream.queue().allocate(bytes_for(size))}, size_{size} {}

  Buffer(Buffer&& other) noexcept : memory_{std::move(other.memory_)}, size_{std::exchange(other.size_, 0)} {}
  Buffer& operator=(Buffer&& other) noexcept {
    memory_ = std::move(other.memory_);
    size_ = std::exchange(other.size_, 0);
    return *this;
  }
  ~Buffer() = default;

  /// Makes room for at least `size` elements. The contents are lost if it has to grow.
  void grow(Stream& stream, std::size_t size) {
    if (size <= size_) return;
    *this = {};
    *this = Buffer{stream, size};
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] T* data() { return reinterpret_cast<T*>(memory_.get()); }
  [[nodiscard]] const T* data() const { return reinterpret_cast<const T*>(memory_.get()); }
  [[nodiscard]] T* begin() { return data(); }
  [[nodiscard]] const T* begin() const { return data(); }
  [[nodiscard]] T* end() { return data() + size_; }
  [[nodiscard]] const T* end() const { return data() + size_; }
  [[nodiscard]] std::span<T> view() { return {data(), size_}; }
  [[nodiscard]] std::span<const T> view() const { return {data(), size_}; }

 private:
  static std::size_t bytes_for(std::size_t size) {
    constexpr std::size_t most = std::numeric_limits<std::size_t>::max();
    return size > most / sizeof(T) ? most : size * sizeof(T);
  }

  detail::Allocation memory_;
  std::size_t size_ = 0;
};

/// A new buffer with the contents of a host range. Waits for the copy.
template <class Range>
Buffer<ElementOf<Range>> upload(Stream& stream, const Range& host) {
  Buffer<ElementOf<Range>> buffer{stream, host.size()};
  lanewise::copy(stream, host, buffer);
  stream.synchronize();
  return buffer;
}

/// The contents of a range in device memory. Waits for the stream.
template <class Range>
std::vector<ElementOf<Range>> download(Stream& stream, const Range& device) {
  std::vector<ElementOf<Range>> host(device.size());
  lanewise::copy(stream, device, host);
  stream.synchronize();
  return host;
}

}  // namespace lanewise
