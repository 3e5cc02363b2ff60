/// @file
/// Reading a few words of device memory from the host, sooner than a copy delivers them.
#pragma once

#include <cstdint>

#include <lanewise/Accelerator/queue.hpp>
#include <lanewise/Accelerator/stream.hpp>

namespace lanewise::detail {

/// A word in the mailbox, with a bit above it that tells that it has arrived.
using Letter = std::uint64_t;
inline constexpr Letter arrived = Letter{1} << 32;

template <Platform P>
void post_to_mailbox(Stream& stream, const std::uint32_t* source, int words);

/// Waits for the stream's work, and copies the 32-bit words that it left at `source`. They must fit the mailbox.
void peek_words(Stream& stream, const void* source, void* target, std::size_t bytes);

template <class T>
T peek(Stream& stream, const T* source) {
  static_assert(2 * sizeof(T) <= Queue::mailbox_bytes && alignof(T) >= alignof(int));
  T value;
  peek_words(stream, source, &value, sizeof(T));
  return value;
}

}  // namespace lanewise::detail
