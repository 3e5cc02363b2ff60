/// @file
/// Each option and input of the C interface reaches the list.
#include <bit>

#include <lanewise/Formats/structure.hpp>

#include "c_fixture.hpp"

namespace lanewise::test {
namespace {

using Pairs = std::vector<ListedPair>;

struct ListFixture : CFixture {
  Pairs search_case(const PairCase& listed, lanewise_neighbor_options options) {
    const Structure structure = read_structure(listed.structure());
    const auto cell = std::bit_cast<lanewise_cell>(structure.cell);
    options.cutoff = std::stod(listed.cutoff);
    return search(options, {.atoms = atoms(structure.positions, options.precision), .cell = &cell});
  }

  [[nodiscard]] std::int64_t searches() const {
    std::int64_t count = 0;
    ok(lanewise_neighbors_searches(list, &count));
    return count;
  }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(c_lists, ListFixture)

BOOST_AUTO_TEST_CASE(every_case_in_both_precisions) {
  for (const PairCase& listed : pair_cases()) {
    for (const int precision : {LANEWISE_FLOAT64, LANEWISE_FLOAT32}) {
      const Pairs found = search_case(listed, {.precision = precision, .order = LANEWISE_ORDER_BY_INDEX});
      BOOST_TEST((found == listed.pairs()), listed.name << " in precision " << precision);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_cutoff_alone_gives_the_full_list) {
  const lanewise_cell cell{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, {true, false, true}};
  const double origin[3]{};
  std::int64_t count = 0;
  ok(client_count_pairs(stream, 1.25, origin, 1, &cell, &count));
  BOOST_TEST(count == 4);
}

BOOST_AUTO_TEST_CASE(every_layout_full_and_half) {
  const PairCase listed = pair_case("cutoff_exceeds_cell");
  for (int layout = LANEWISE_LAYOUT_ROWS; layout <= LANEWISE_LAYOUT_COMPACT; ++layout) {
    for (const bool half : {false, true}) {
      Pairs found = search_case(listed, {.layout = layout, .half = half});
      std::ranges::sort(found);
      BOOST_TEST_CONTEXT("layout " << layout << ", half " << half) {
        BOOST_TEST((found == listed.pairs(half)));
        BOOST_TEST((view.centers != nullptr) == (layout == LANEWISE_LAYOUT_PAIRS));
        BOOST_TEST((view.stride > 0) == (layout >= LANEWISE_LAYOUT_MATRIX));
        BOOST_TEST((view.compact_bits > 0) == (layout == LANEWISE_LAYOUT_COMPACT));
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(vectors_and_distances_in_place_of_shifts) {
  for (const int precision : {LANEWISE_FLOAT64, LANEWISE_FLOAT32}) {
    search({.cutoff = 8, .precision = precision, .half = true, .no_shifts = true, .vectors = true, .distances = true},
           {.atoms = atoms({{1, 1, 1}, {3, -2, 7}}, precision), .cell = &open_cell});
    const client_entry entry = entries().at(0);
    BOOST_TEST((Vec3d{entry.vector[0], entry.vector[1], entry.vector[2]} == Vec3d{2, -3, 6}));
    BOOST_TEST(entry.distance == 7.0, boost::test_tools::tolerance(1e-6));
    BOOST_TEST(view.shifts == nullptr);
    BOOST_TEST((view.vectors != nullptr) == (precision == LANEWISE_FLOAT64));
  }
}

BOOST_AUTO_TEST_CASE(queries_by_distance_and_the_nearest) {
  const lanewise_atoms queries = atoms(line_of({2.25}));
  const lanewise_neighbor_input input{.atoms = atoms(line_of({0, 1, 2, 3})), .cell = &open_cell, .queries = &queries};
  BOOST_TEST((search({.cutoff = 2, .order = LANEWISE_ORDER_BY_DISTANCE}, input) == Pairs{{0, 2}, {0, 3}, {0, 1}}));
  BOOST_TEST((search({.cutoff = 2, .nearest = 2}, input) == Pairs{{0, 2}, {0, 3}}));
}

BOOST_AUTO_TEST_CASE(cutoffs_by_type_and_exclusions) {
  lanewise_neighbor_input input{.atoms = atoms(line_of({0, 1, 2, 3})), .cell = &open_cell};
  input.atoms.types = on_device<int>({0, 0, 1, 1});
  const double cutoffs[]{0.5, 2.5, 2.5, 1.5};
  const int exclusions[]{3, 1};
  const Pairs found = search({.order = LANEWISE_ORDER_BY_INDEX,
                              .half = true,
                              .type_count = 2,
                              .type_cutoffs = cutoffs,
                              .exclusion_count = 1,
                              .exclusions = exclusions},
                             input);
  BOOST_TEST((found == Pairs{{0, 2}, {1, 2}, {2, 3}}));
}

BOOST_AUTO_TEST_CASE(the_cases_of_one_cutoff_as_a_batch) {
  std::vector<Vec3d> positions;
  std::vector<lanewise_cell> cells;
  std::vector<int> offsets{0};
  Pairs expected;
  for (const PairCase& listed : pair_cases()) {
    if (listed.cutoff != "2.5") continue;
    const Structure structure = read_structure(listed.structure());
    for (const auto& [i, j, x, y, z] : listed.pairs())
      expected.push_back({i + offsets.back(), j + offsets.back(), x, y, z});
    positions.insert(positions.end(), structure.positions.begin(), structure.positions.end());
    cells.push_back(std::bit_cast<lanewise_cell>(structure.cell));
    offsets.push_back(static_cast<int>(positions.size()));
  }
  BOOST_TEST_REQUIRE(cells.size() > 2);
  lanewise_neighbor_input input{
      .atoms = atoms(positions), .device_cells = on_device(cells), .systems = static_cast<int>(cells.size())};
  input.atoms.offsets = on_device(offsets);
  BOOST_TEST((search({.cutoff = 2.5, .order = LANEWISE_ORDER_BY_INDEX}, input) == expected));
}

BOOST_AUTO_TEST_CASE(a_skin_spares_searches) {
  make_list({.cutoff = 2, .skin = 1});
  for (const auto& [distance, expected] : {std::pair{1.0, 1}, {1.1, 1}, {5.0, 2}}) {
    const lanewise_neighbor_input input{.atoms = atoms(line_of({0, distance})), .cell = &open_cell};
    ok(lanewise_neighbors_update(list, &input, &view));
    BOOST_TEST(searches() == expected);
  }
  BOOST_TEST(pairs().empty());
}

BOOST_AUTO_TEST_CASE(an_enqueued_list_overflows_and_then_fits) {
  std::vector<Vec3d> positions(50);
  const lanewise_neighbor_input crowded{.atoms = atoms(positions), .cell = &open_cell};
  for (std::size_t atom = 0; atom < positions.size(); ++atom) positions[atom].x = static_cast<double>(atom);
  BOOST_TEST(search({.cutoff = 1.5}, {.atoms = atoms(positions), .cell = &open_cell}).size() == 2 * 49);
  ok(lanewise_neighbors_enqueue(list, &crowded, &view));
  check_fails(lanewise_neighbors_result(list, &view), LANEWISE_OVERFLOW, "outgrew");
  BOOST_TEST(view.neighbors == nullptr);
  ok(lanewise_neighbors_enqueue(list, &crowded, &view));
  ok(lanewise_neighbors_result(list, &view));
  BOOST_TEST(pairs().size() == 50 * 49);
}

BOOST_AUTO_TEST_CASE(streams_say_where_they_run) {
  lanewise_stream_info info;
  ok(lanewise_stream_describe(stream, &info));
  BOOST_TEST(info.platform == platform_under_test());
  BOOST_TEST(info.name == device().name);
  lanewise_stream* automatic = nullptr;
  ok(lanewise_stream_create(LANEWISE_PLATFORM_AUTO, 0, &automatic));
  ok(lanewise_stream_describe(automatic, &info));
  BOOST_TEST(info.name == best_device().name);
  ok(lanewise_stream_destroy(automatic));
}

BOOST_AUTO_TEST_CASE(a_gpu_stream_can_be_the_callers) {
  lanewise_stream_info own;
  ok(lanewise_stream_describe(stream, &own));
  lanewise_stream* wrapped = nullptr;
  const lanewise_status status = lanewise_stream_wrap(own.platform, own.device, own.native, &wrapped);
  if (own.platform == LANEWISE_PLATFORM_CPU) return check_fails(status, LANEWISE_INVALID_INPUT, "CUDA or HIP");
  ok(status);
  lanewise_stream_info info;
  ok(lanewise_stream_describe(wrapped, &info));
  BOOST_TEST(info.native == own.native);
  const double positions[]{0, 0, 0, 1, 0, 0};
  std::int64_t count = 0;
  ok(client_count_pairs(wrapped, 2, positions, 2, &open_cell, &count));
  BOOST_TEST(count == 2);
  ok(lanewise_stream_destroy(wrapped));
  ok(lanewise_stream_synchronize(stream));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace lanewise::test
