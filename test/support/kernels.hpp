/// @file
/// Running a test's own kernel on the device under test.
#pragma once

#include <lanewise/Accelerator/buffer.hpp>
#include <lanewise/Accelerator/launch.hpp>

#include "support/support.hpp"

namespace lanewise::test {

/// Runs `Kernel{data, extra...}` on a device copy of `data`, and returns what it leaves there.
template <class Kernel, class T, class... Extra>
std::vector<T> transformed(const LaunchShape& shape, const std::vector<T>& data, Extra... extra) {
  Stream stream{device()};
  Buffer<T> buffer = upload(stream, data);
  launch<compiled_platform>(stream, shape, Kernel{buffer.data(), extra...});
  return download(stream, buffer);
}

/// The lanes that a kernel compiled for `Width` uses on the device under test, whose warp may be narrower.
inline int usable_width(int width) { return width == 0 ? device().lanes : std::min(width, device().lanes); }

template <int Width, class Context>
inline constexpr int usable = Width < Context::lanes ? Width : Context::lanes;

}  // namespace lanewise::test
