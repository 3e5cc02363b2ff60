#include <cmath>

#include <lanewise/Formats/extended_xyz.hpp>

#include "files.hpp"

namespace lanewise::test {
namespace {

Structure random_structure(std::mt19937_64& random) {
  const auto vector = [&](int largest_exponent) {
    std::uniform_real_distribution<double> mantissa{-1, 1};
    std::uniform_int_distribution exponent{-largest_exponent, largest_exponent};
    Vec3d drawn{};
    for (int axis = 0; axis < 3; ++axis) drawn[axis] = std::ldexp(mantissa(random), exponent(random));
    return drawn;
  };
  Structure structure;
  for (int axis = 0; axis < 3; ++axis) {
    structure.cell.periodic[axis] = random() % 2 == 0;
    if (structure.cell.periodic[axis] || random() % 2 == 0) structure.cell.vectors[axis] = vector(2);
  }
  const Labels labels{"Ar", "H", "OW", "2", "O5'", "\"pbc=T"};
  const bool moving = random() % 2 == 0;
  for (auto atoms = random() % 12; atoms > 0; --atoms) {
    structure.species.push_back(labels[random() % labels.size()]);
    structure.positions.push_back(vector(10));
    if (moving) structure.velocities.push_back(vector(1000));
  }
  if (!structure.velocities.empty()) structure.velocity_unit = static_cast<VelocityUnit>(random() % 3);
  return structure;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(extended_xyz)

BOOST_AUTO_TEST_CASE(a_frame_has_this_text) {
  const Structure argon{
      Cell::orthorhombic({4, 5, 6.5}), {"Ar"}, {{0.1, 2, -3}}, {{1e-20, 0, 0.5}}, VelocityUnit::angstrom_per_fs};
  BOOST_TEST(
      format_extended_xyz(argon, {.step = 20, .time = 0.25}) ==
      "1\nLattice=\"4 0 0 0 5 0 0 0 6.5\" Properties=species:S:1:pos:R:3:velo:R:3 pbc=\"T T T\" step=20 time=0.25"
      " velocity_unit=angstrom/fs\n"
      "Ar 0.1 2 -3 1e-20 0 0.5\n");
}

BOOST_AUTO_TEST_CASE(labels_that_are_no_elements_bring_atomic_numbers) {
  BOOST_TEST(format_extended_xyz({{}, {"Ca", "CA"}, Vectors(2), {}}) ==
             "2\nProperties=species:S:1:pos:R:3:Z:I:1 pbc=\"F F F\" step=0 time=0\nCa 0 0 0 20\nCA 0 0 0 0\n");
}

BOOST_AUTO_TEST_CASE(labels_cannot_break_a_frame) {
  const Structure odd{{}, {"a b", "1\n\nH", "", {"\0\t", 2}, "\xC2\xA0", "{}"}, Vectors(6), {}};
  BOOST_CHECK(read_text("a.xyz", format_extended_xyz(odd)).species == (Labels{"a_b", "1__H", "X", "__", "__", "{}"}));
}

BOOST_AUTO_TEST_CASE(trajectories_read_back_exactly) {
  std::mt19937_64 random{2024};
  std::vector<Structure> frames;
  std::string text;
  for (int step = 0; step < 100; ++step)
    text += format_extended_xyz(frames.emplace_back(random_structure(random)), {step, 0.1 * step});
  const ScratchFile file{"a.xyz", text};
  for (std::int64_t frame = 0; frame < std::ssize(frames); ++frame) {
    check_same(read_structure(file.path(), frame), frames[frame]);
    check_same(read_structure(file.path(), frame - std::ssize(frames)), frames[frame]);
  }
}

BOOST_AUTO_TEST_CASE(a_frame_that_would_not_read_back_is_refused) {
  check_throws<InvalidInput>([] { format_extended_xyz({{}, {"H"}, Vectors(2), {}}); }, "2 positions, 1 species");
  check_throws<InvalidInput>([] { format_extended_xyz({{}, {"H"}, Vectors(1), Vectors(3)}); }, "3 velocities");
  check_throws<InvalidInput>([] { format_extended_xyz({{}, {"H"}, {{0, NAN, 0}}, {}}); }, "atom 0 is not finite");
  check_throws<InvalidInput>([] { format_extended_xyz({Cell::orthorhombic({1, 1, 0})}); }, "singular cell");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace lanewise::test
