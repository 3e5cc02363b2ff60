#include "bench.hpp"

#include <algorithm>
#include <chrono>

#include <lanewise/Accelerator/buffer.hpp>

namespace lanewise::bench {

bool Session::wants(const std::string& case_name) const {
  return cases.empty() || std::find(cases.begin(), cases.end(), case_name) != cases.end();
}

bool Session::wants(const std::string& case_name, std::int64_t size) const {
  return wants(case_name) && (items.empty() || std::find(items.begin(), items.end(), size) != items.end());
}

double median_microseconds(const std::function<double()>& measure_seconds) {
  constexpr double budget_seconds = 0.02;
  constexpr std::size_t fewest = 3;
  constexpr std::size_t most = 201;
  measure_seconds();
  std::vector<double> times;
  for (double spent = 0; times.size() < fewest || (times.size() < most && spent < budget_seconds);) {
    spent += times.emplace_back(measure_seconds());
  }
  std::sort(times.begin(), times.end());
  return 1e6 * times[times.size() / 2];
}

double device_microseconds(Stream& stream, const std::function<void()>& work) {
  return median_microseconds([&] {
    const Event start = stream.record();
    work();
    return stream.record().seconds_since(start);
  });
}

double host_seconds(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double copy_microseconds(Stream& stream, std::int64_t traffic) {
  Buffer<std::byte> from{stream, static_cast<std::size_t>(traffic / 2)};
  Buffer<std::byte> to{stream, from.size()};
  zero(stream, from);
  return device_microseconds(stream, [&] { lanewise::copy(stream, from, to); });
}

void require_right(bool right, const std::string& what) {
  if (!right) throw Error{"wrong result: " + what};
}

}  // namespace lanewise::bench
