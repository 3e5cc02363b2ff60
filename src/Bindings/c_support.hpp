/// @file
/// What the functions of the C interface share: turning exceptions into statuses, and checking arguments.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <unordered_map>

#include <lanewise/Accelerator/buffer.hpp>
#include <lanewise/Bindings/lanewise.h>

/// @cond
struct lanewise_stream {
  lanewise::Stream stream;
  std::unordered_map<void*, lanewise::Buffer<std::byte>> allocations = {};
};
/// @endcond

namespace lanewise::detail {

/// The status of the exception being handled, whose message becomes this thread's.
lanewise_status status_of_current_exception() noexcept;

template <class Work>
lanewise_status guarded(Work work) noexcept {
  try {
    work();
    return LANEWISE_OK;
  } catch (...) {
    return status_of_current_exception();
  }
}

template <class T>
T& required(T* pointer, const char* name) {
  if (pointer == nullptr) throw InvalidInput{std::string{name} + " is null"};
  return *pointer;
}

/// An output, zeroed so that a failure leaves nothing stale in it.
template <class T>
T& cleared(T* output, const char* name) {
  return required(output, name) = T{};
}

inline std::size_t checked_count(std::int64_t count, const char* name) {
  if (count < 0) throw InvalidInput{std::string{name} + " is negative: " + std::to_string(count)};
  return static_cast<std::size_t>(count);
}

/// A caller's array as elements of `T`. It may be null only if it is empty.
template <class T, class Given>
std::span<T> checked_array(Given* data, std::size_t size, const char* name) {
  if (size == 0) return {};
  return {&required(reinterpret_cast<T*>(data), name), size};
}

/// A number or an enumerator from 0 to `last`.
template <class Value>
Value checked_up_to(int value, Value last, const char* name) {
  if (value < 0 || value > static_cast<int>(last)) {
    throw InvalidInput{std::string{name} + " must be from 0 to " + std::to_string(static_cast<int>(last)) + ", not " +
                       std::to_string(value)};
  }
  return static_cast<Value>(value);
}

}  // namespace lanewise::detail
