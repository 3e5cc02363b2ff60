/// @file
/// A C stream on the device under test, with shorthands for the calls of c_client.h.
#pragma once

#include <vector>

#include <lanewise/Accelerator/vec3.hpp>

#include "Formats/pair_cases.hpp"
#include "c_client.h"

namespace lanewise::test {

inline void ok(lanewise_status status) { BOOST_TEST_REQUIRE(status == LANEWISE_OK, lanewise_last_error()); }

inline void check_fails(lanewise_status status, lanewise_status expected, std::string_view words) {
  const std::string_view message = lanewise_last_error();
  BOOST_TEST(status == expected, "status " << status << ", expecting: " << words);
  BOOST_TEST(message.find(words) != std::string_view::npos, '"' << message << "\" should say \"" << words << '"');
}

inline int platform_under_test() {
  if (device().platform == Platform::cpu) return LANEWISE_PLATFORM_CPU;
  return device().platform == Platform::cuda ? LANEWISE_PLATFORM_CUDA : LANEWISE_PLATFORM_HIP;
}

inline constexpr lanewise_cell open_cell{};

/// Atoms along x.
inline std::vector<Vec3d> line_of(std::initializer_list<double> places) {
  std::vector<Vec3d> positions;
  for (const double x : places) positions.push_back({x, 0, 0});
  return positions;
}

struct CFixture {
  CFixture() { ok(lanewise_stream_create(platform_under_test(), 0, &stream)); }
  CFixture(const CFixture&) = delete;
  CFixture& operator=(const CFixture&) = delete;
  ~CFixture() {
    BOOST_CHECK(lanewise_stream_destroy(stream) == LANEWISE_OK);
    BOOST_CHECK(lanewise_neighbors_destroy(list) == LANEWISE_OK);
  }

  template <class T>
  [[nodiscard]] const T* on_device(const std::vector<T>& host) const {
    void* memory = nullptr;
    ok(client_upload(stream, host.data(), host.size() * sizeof(T), &memory));
    return static_cast<const T*>(memory);
  }

  [[nodiscard]] lanewise_atoms atoms(const std::vector<Vec3d>& positions, int precision = LANEWISE_FLOAT64) const {
    lanewise_atoms uploaded;
    ok(client_upload_atoms(stream, reinterpret_cast<const double*>(positions.data()), std::ssize(positions), precision,
                           &uploaded));
    return uploaded;
  }

  void make_list(const lanewise_neighbor_options& options) {
    ok(lanewise_neighbors_destroy(list));
    ok(lanewise_neighbors_create(stream, &options, &list));
  }

  [[nodiscard]] std::vector<client_entry> entries() const {
    std::vector<client_entry> found(view.entries);
    std::int64_t count = 0;
    ok(client_read_list(stream, &view, found.data(), &count));
    found.resize(count);
    return found;
  }

  [[nodiscard]] std::vector<ListedPair> pairs() const {
    std::vector<ListedPair> found;
    for (const client_entry& at : entries()) found.push_back({at.i, at.j, at.shift[0], at.shift[1], at.shift[2]});
    return found;
  }

  /// The pairs of a new list, in its order.
  std::vector<ListedPair> search(const lanewise_neighbor_options& options, const lanewise_neighbor_input& input) {
    make_list(options);
    ok(lanewise_neighbors_update(list, &input, &view));
    return pairs();
  }

  lanewise_stream* stream = nullptr;
  lanewise_neighbor_list* list = nullptr;
  lanewise_neighbor_view view{};
};

}  // namespace lanewise::test
