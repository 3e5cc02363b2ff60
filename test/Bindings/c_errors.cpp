/// @file
/// Every failure of the C interface is a status and a message.
#include <cmath>
#include <thread>

#include "c_fixture.hpp"

namespace lanewise::test {
namespace {

void refused(lanewise_status status, std::string_view words) { check_fails(status, LANEWISE_INVALID_INPUT, words); }

}  // namespace

BOOST_FIXTURE_TEST_SUITE(c_errors, CFixture)

BOOST_AUTO_TEST_CASE(null_pointers) {
  const lanewise_neighbor_options options{.cutoff = 1};
  const lanewise_neighbor_input input{.cell = &open_cell};
  lanewise_neighbor_list* other = nullptr;
  lanewise_stream_info info;
  void* memory = nullptr;
  std::int64_t count = 0;
  int numbers[3];
  make_list(options);
  refused(lanewise_stream_create(LANEWISE_PLATFORM_CPU, 0, nullptr), "stream is null");
  refused(lanewise_stream_describe(stream, nullptr), "info is null");
  refused(lanewise_stream_wrap(LANEWISE_PLATFORM_CUDA, 0, nullptr, nullptr), "stream is null");
  refused(lanewise_stream_describe(nullptr, &info), "stream is null");
  refused(lanewise_stream_synchronize(nullptr), "stream is null");
  refused(lanewise_allocate(nullptr, 1, &memory), "stream is null");
  refused(lanewise_allocate(stream, 1, nullptr), "memory is null");
  refused(lanewise_free(nullptr, memory), "stream is null");
  refused(lanewise_copy(nullptr, numbers, &count, 1), "stream is null");
  refused(lanewise_copy(stream, nullptr, &count, 1), "to is null");
  refused(lanewise_copy(stream, &count, nullptr, 1), "from is null");
  refused(lanewise_neighbors_create(nullptr, &options, &other), "stream is null");
  refused(lanewise_neighbors_create(stream, nullptr, &other), "options is null");
  refused(lanewise_neighbors_create(stream, &options, nullptr), "list is null");
  for (const auto update : {lanewise_neighbors_update, lanewise_neighbors_enqueue}) {
    refused(update(nullptr, &input, &view), "list is null");
    refused(update(list, nullptr, &view), "input is null");
    refused(update(list, &input, nullptr), "view is null");
  }
  refused(lanewise_neighbors_result(nullptr, &view), "list is null");
  refused(lanewise_neighbors_result(list, nullptr), "view is null");
  refused(lanewise_neighbors_searches(nullptr, &count), "list is null");
  refused(lanewise_neighbors_searches(list, nullptr), "searches is null");
  refused(lanewise_decode_compact(4, 0, nullptr, numbers), "index is null");
  refused(lanewise_decode_compact(4, 0, numbers, nullptr), "shift is null");
  ok(lanewise_stream_destroy(nullptr));
  ok(lanewise_free(stream, nullptr));
}

BOOST_AUTO_TEST_CASE(bad_options) {
  const auto check = [&](const lanewise_neighbor_options& options, std::string_view words) {
    refused(lanewise_neighbors_create(stream, &options, &list), words);
    BOOST_TEST(list == nullptr);
  };
  check({}, "cutoff must be positive");
  check({.cutoff = 1, .precision = 2}, "precision must be from 0 to 1, not 2");
  check({.cutoff = 1, .layout = 4}, "layout must be from 0 to 3, not 4");
  check({.cutoff = 1, .order = -1}, "order must be from 0 to 2, not -1");
  check({.cutoff = 1, .nearest = -1}, "must not be negative");
  check({.type_count = -1}, "type_count is negative");
  check({.type_count = 2}, "type_cutoffs is null");
  check({.cutoff = 1, .exclusion_count = -1}, "exclusion_count is negative");
  check({.cutoff = 1, .exclusion_count = 1}, "exclusions is null");
  const int exclusions[]{0, 1};
  check({.cutoff = 1, .exclusions = exclusions}, "exclusions is given, but exclusion_count is 0");
  const double cutoffs[]{1};
  check({.cutoff = 1, .type_cutoffs = cutoffs}, "type_cutoffs is given, but type_count is 0");
}

BOOST_AUTO_TEST_CASE(bad_input_leaves_the_list_usable) {
  make_list({.cutoff = 2});
  const auto check = [&](const lanewise_neighbor_input& input, std::string_view words) {
    refused(lanewise_neighbors_update(list, &input, &view), words);
  };
  const lanewise_atoms two = atoms(line_of({0, 1}));
  const lanewise_atoms negative{.count = -1};
  const lanewise_cell singular{.periodic = {true, true, true}};
  check({.atoms = negative, .cell = &open_cell}, "atoms.count is negative");
  check({.atoms = two, .cell = &open_cell, .queries = &negative}, "queries.count is negative");
  check({.atoms = atoms(line_of({0}), LANEWISE_FLOAT32), .cell = &open_cell}, "which a float64 list reads, is null");
  check({.atoms = two}, "no cell");
  check({.atoms = two, .systems = -1}, "systems is negative");
  check({.atoms = two, .systems = 1}, "device_cells is null");
  check({.atoms = two, .cell = &open_cell, .systems = 2}, "give either");
  check({.atoms = two, .cell = &singular}, "singular cell");
  check({.atoms = atoms(line_of({0, NAN})), .cell = &open_cell}, "atom 1 has a coordinate that is not finite");
  const lanewise_neighbor_input good{.atoms = two, .cell = &open_cell};
  ok(lanewise_neighbors_update(list, &good, &view));
  BOOST_TEST(pairs().size() == 2);
}

BOOST_AUTO_TEST_CASE(bad_devices_and_codes) {
  lanewise_stream* other = stream;
  refused(lanewise_stream_create(4, 0, &other), "platform must be from 0 to 3, not 4");
  BOOST_TEST(other == nullptr);
  refused(lanewise_stream_create(platform_under_test(), -1, &other), "device -1");
  const bool cuda_is_here = best_device().platform == Platform::cuda;
  check_fails(lanewise_stream_create(cuda_is_here ? LANEWISE_PLATFORM_HIP : LANEWISE_PLATFORM_CUDA, 0, &other),
              LANEWISE_ERROR, cuda_is_here ? "hip" : "cuda");
  int index = 0;
  int shift[3];
  refused(lanewise_decode_compact(11, 0, &index, shift), "compact_bits must be from 0 to 10");
}

BOOST_AUTO_TEST_CASE(memory_is_checked) {
  void* memory = nullptr;
  refused(lanewise_allocate(stream, -1, &memory), "bytes is negative");
  check_fails(lanewise_allocate(stream, std::int64_t{1} << 50, &memory), LANEWISE_OUT_OF_MEMORY, "out of memory");
  ok(lanewise_allocate(stream, 8, &memory));
  refused(lanewise_copy(stream, memory, memory, -8), "bytes is negative");
  ok(lanewise_free(stream, memory));
  refused(lanewise_free(stream, memory), "free already");
}

BOOST_AUTO_TEST_CASE(each_thread_has_its_own_message) {
  refused(lanewise_stream_synchronize(nullptr), "stream is null");
  std::string before, after;
  std::thread{[&] {
    before = lanewise_last_error();
    lanewise_neighbors_result(nullptr, &view);
    after = lanewise_last_error();
  }}.join();
  BOOST_TEST(before == "");
  BOOST_TEST(after == "list is null");
  BOOST_TEST(lanewise_last_error() == std::string{"stream is null"});
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace lanewise::test
