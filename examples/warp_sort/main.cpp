// Tests a kernel on the emulator at every warp width, and on any GPU that is there.
#include <algorithm>
#include <iostream>
#include <random>

#include <lanewise/Accelerator/buffer.hpp>
#include <lanewise/Accelerator/dispatch.hpp>

#include "medians.hpp"

using namespace lanewise;

int main() try {
  std::vector<float> numbers(101 * row_size);
  std::mt19937 random{1};
  for (float& number : numbers) number = std::normal_distribution<float>{}(random);
  std::vector<float> expected;
  for (auto first = numbers.begin(); first != numbers.end(); first += row_size) {
    std::vector<float> row(first, first + row_size);
    std::sort(row.begin(), row.end());
    expected.push_back(row[row_size / 2]);
  }

  std::vector<Device> tested = devices();
  tested.pop_back();  // the CPU has no warps
  for (const int lanes : {8, 16, 32, 64}) {
    tested.push_back(emulator_device({.lanes = lanes, .schedule = Schedule::shuffled}));
  }
  bool all_right = true;
  for (const Device& device : tested) {
    Stream stream{device};
    const Buffer<float> input = upload(stream, numbers);
    Buffer<float> medians{stream, expected.size()};
    dispatch(device.platform, [&]<Platform P>() {
      if constexpr (P != Platform::cpu) find_medians<P>(stream, input, medians);
    });
    const bool right = download(stream, medians) == expected;
    std::cout << device.name << ": " << (right ? "right" : "WRONG") << '\n';
    all_right &= right;
  }
  return all_right ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
