/// @file
/// What the suites share: their settings, timing and the CSV rows.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <lanewise/Accelerator/stream.hpp>

namespace lanewise::bench {

/// One line of the CSV. Times are in microseconds.
struct Row {
  std::string case_name;
  std::int64_t items = 0;
  double ours = 0;
  std::string peer = {};  ///< empty if there is none
  std::optional<double> peer_time = {};
  std::optional<double> copy = {};
  std::string note = {};  ///< for the reader of the progress lines; not in the CSV
};

struct Session {
  Stream stream;
  std::vector<std::int64_t> items;  ///< empty for each suite's own sizes
  std::vector<std::string> cases;   ///< empty for all
  std::uint64_t seed = 1;
  bool peers = true;
  std::function<void(const Row&)> report;

  [[nodiscard]] std::vector<std::int64_t> items_or(const std::vector<std::int64_t>& usual) const {
    return items.empty() ? usual : items;
  }
  [[nodiscard]] bool wants(const std::string& case_name) const;
  [[nodiscard]] bool wants(const std::string& case_name, std::int64_t size) const;

  /// Whether figures that were recorded on an H100 can stand in for a peer.
  [[nodiscard]] bool on_h100() const { return stream.device().name.find("H100") != std::string::npos; }
};

/// The median of what `measure` returns, in microseconds, after warming up. Quick work is repeated more often.
double median_microseconds(const std::function<double()>& measure_seconds);

/// The median time of `work` between two events.
double device_microseconds(Stream& stream, const std::function<void()>& work);

/// The time of `work` by the host's clock.
double host_seconds(const std::function<void()>& work);

/// The time of a copy that moves `traffic` bytes, read and written together.
double copy_microseconds(Stream& stream, std::int64_t traffic);

/// @throws Error naming the case unless `right`.
void require_right(bool right, const std::string& what);

/// Well-mixed bits from a counter (Steele, Lea and Flood's SplitMix64).
constexpr std::uint64_t mix(std::uint64_t counter) {
  std::uint64_t bits = (counter + 1) * 0x9E3779B97F4A7C15;
  bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
  return bits ^ bits >> 31;
}

void exchange_suite(Session& session);
void warp_sort_suite(Session& session);
void block_sort_suite(Session& session);
void segmented_sort_suite(Session& session);
void device_sort_suite(Session& session);
void generated_suite(Session& session);
void neighbors_suite(Session& session);
void lj_suite(Session& session);
void pme_suite(Session& session);
void minimize_suite(Session& session);
void pme_physics_suite(Session& session);

}  // namespace lanewise::bench
