/// @file
/// Reading a few words of device memory from the host, sooner than a copy delivers them.
#pragma once

#include <cstring>

#include <lanewise/Accelerator/dispatch.hpp>
#include <lanewise/Accelerator/queue.hpp>
#include <lanewise/Accelerator/stream.hpp>

namespace lanewise::detail {

template <Platform P>
void post_to_mailbox(Stream& stream, const int* source, int words);

/// Waits for the stream, and returns the value as its work left it.
template <class T>
T peek(Stream& stream, const T* source) {
  static_assert(sizeof(T) <= Queue::mailbox_bytes && alignof(T) >= alignof(int));
  dispatch(stream.device().platform, [&]<Platform P>() {
    post_to_mailbox<P>(stream, reinterpret_cast<const int*>(source), sizeof(T) / sizeof(int));
  });
  stream.synchronize();
  T value;
  std::memcpy(static_cast<void*>(&value), stream.queue().mailbox(), sizeof(T));
  return value;
}

}  // namespace lanewise::detail
