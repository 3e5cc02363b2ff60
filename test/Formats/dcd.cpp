#include <cstring>
#include <limits>

#include <lanewise/Formats/dcd.hpp>

#include "files.hpp"

namespace lanewise::test {
namespace {

template <class T>
std::vector<T> numbers(const std::string& bytes) {
  std::vector<T> values(bytes.size() / sizeof(T));
  std::memcpy(values.data(), bytes.data(), values.size() * sizeof(T));
  return values;
}

/// Splits Fortran records, each of which has its length before and after it.
std::vector<std::string> records(std::string bytes) {
  std::vector<std::string> all;
  while (!bytes.empty()) {
    const int size = numbers<int>(bytes).at(0);
    BOOST_REQUIRE(bytes.substr(4 + size, 4) == bytes.substr(0, 4));
    all.push_back(bytes.substr(4, size));
    bytes.erase(0, size + 8);
  }
  return all;
}

constexpr DcdLayout layout{.atoms = 2, .periodic = true, .first_step = 100, .interval = 50, .time_step = 2};
const Vectors positions{{1, 2, 3}, {-4, 5.5, 6}};

}  // namespace

BOOST_AUTO_TEST_SUITE(dcd)

BOOST_AUTO_TEST_CASE(the_header_is_charmms) {
  const std::string header = format_dcd_header(layout, 3);
  BOOST_TEST(header.size() == dcd_header_bytes);
  const auto parts = records(header);
  BOOST_REQUIRE(parts.size() == 3U);
  BOOST_TEST(parts[0].starts_with("CORD"));
  BOOST_CHECK_CLOSE_FRACTION(double{numbers<float>(parts[0])[10]}, 2 / 48.88821, 1e-6);
  auto control = numbers<int>(parts[0].substr(4));
  control[9] = 0;
  BOOST_TEST(control == std::vector<int>({3, 100, 50, 200, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 24}));
  BOOST_TEST(parts[1].size() == 4U + 80 * numbers<int>(parts[1])[0]);
  BOOST_TEST(numbers<int>(parts[2]) == std::vector{2});

  const auto late = numbers<int>(records(format_dcd_header({.atoms = 2, .first_step = 1LL << 40}, 3))[0]);
  BOOST_TEST((late[1] == 3 && late[4] == std::numeric_limits<int>::max() && late[11] == 0));
}

BOOST_AUTO_TEST_CASE(a_frame_has_the_cosines_in_namds_order) {
  const Cell cell{{{{10, 0, 0}, {3, 4, 0}, {2, -3, 6}}}, {true, true, true}};
  const std::string frame = format_dcd_frame(layout, cell, positions);
  BOOST_TEST(frame.size() == dcd_frame_bytes(layout));
  const auto parts = records(frame);
  BOOST_REQUIRE(parts.size() == 4U);
  const auto box = numbers<double>(parts[0]);
  BOOST_REQUIRE(box.size() == 6U);
  check_close({{box[0], box[2], box[5]}, {box[4], box[3], box[1]}}, {{10, 5, 7}, {-6 / 35.0, 2 / 7.0, 0.6}});
  BOOST_TEST(numbers<float>(parts[1] + parts[2] + parts[3]) == std::vector<float>({1, -4, 2, 5.5, 3, 6}));
}

BOOST_AUTO_TEST_CASE(atoms_turn_with_their_cell) {
  const Cell cell{{{{0, 10, 0}, {0, 0, 10}, {10, 0, 0}}}, {true, true, true}};
  const auto parts = records(format_dcd_frame(layout, cell, positions));
  BOOST_TEST(numbers<float>(parts[1] + parts[2] + parts[3]) == std::vector<float>({2, 5.5, 3, 6, 1, -4}));
}

BOOST_AUTO_TEST_CASE(frames_fit_their_layout) {
  const std::string open = format_dcd_frame({.atoms = 2}, {}, positions);
  BOOST_TEST(open.size() == dcd_frame_bytes({.atoms = 2}));
  BOOST_TEST(records(open).size() == 3U);
  check_throws<InvalidInput>([] { format_dcd_frame(layout, {}, positions); }, "kind of cell");
  check_throws<InvalidInput>([] { format_dcd_frame({.atoms = 3}, {}, positions); }, "must have the atoms");
  check_throws<InvalidInput>([] { format_dcd_header({}, 0); }, "cannot hold 0 atoms");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace lanewise::test
