// Compiled once for each GPU platform, and for the emulator.
#include "medians.hpp"

#include <lanewise/Accelerator/launch.hpp>
#include <lanewise/Sorting/warp_sort.hpp>

using namespace lanewise;

namespace {

/// Eight lanes sort a row in their registers, whatever the width of the warp.
struct Medians {
  static constexpr int width = 8;
  static constexpr int items = row_size / width;

  const float* numbers;
  float* medians;
  std::int64_t rows;

  template <class Context>
  LANEWISE_DEVICE void operator()(Context context) const {
    const std::int64_t thread = global_thread(context);
    const std::int64_t row = thread / width;
    if (row >= rows) return;  // all the lanes of a row leave together
    float keys[items];
    for (int i = 0; i < items; ++i) keys[i] = numbers[thread * items + i];
    warp_sort<width>(context, keys);
    if (lane<width>(context) == width / 2) medians[row] = keys[0];
  }
};

}  // namespace

template <Platform P>
void find_medians(Stream& stream, std::span<const float> numbers, std::span<float> medians) {
  const std::int64_t rows = std::ssize(medians);
  launch<P>(stream, shape_for<P, Medians>(stream.device(), rows * Medians::width),
            Medians{numbers.data(), medians.data(), rows});
}

template void find_medians<compiled_platform>(Stream&, std::span<const float>, std::span<float>);
