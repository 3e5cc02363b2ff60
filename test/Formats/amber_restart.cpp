#include <cmath>
#include <limits>

#include <netcdf.h>

#include <lanewise/Formats/amber_restart.hpp>

#include "files.hpp"

namespace lanewise::test {
namespace {

const std::string header = "three atoms\n    3  2.5000000E+00\n";
const std::string positions =
    "   1.0000000   2.0000000   3.0000000-100.5000000-200.25000001000.0000000\n"
    "   7.0000000   8.0000000   9.0000000\n";
const std::string velocities =
    "   1.0000000   0.0000000   0.0000000   0.0000000  -2.0000000   0.0000000\n"
    "   0.0000000   0.0000000   0.5000000\n";
const std::string box = "  30.0000000  40.0000000  50.0000000  90.0000000  90.0000000  60.0000000\n";
const std::string whole = header + positions + velocities + box;

AmberRestart parse(const std::string& bytes) { return read_amber_restart(ScratchFile{"a.rst7", bytes}.path()); }

void check_restart_refused(const std::string& bytes, std::string_view words) {
  check_throws<InvalidInput>([&] { parse(bytes); }, words);
}

void check_whole(const AmberRestart& restart) {
  BOOST_TEST(restart.time == 2500);
  check_close(restart.coordinates.positions, {{1, 2, 3}, {-100.5, -200.25, 1000}, {7, 8, 9}});
  check_close(restart.coordinates.velocities, {{0.020455, 0, 0}, {0, -0.04091, 0}, {0, 0, 0.0102275}}, 1e-9);
  check_cell(restart.coordinates.cell, {{30, 0, 0}, {20, 20 * std::sqrt(3), 0}, {0, 0, 50}});
}

/// The atoms of `whole`, by Amber's NetCDF convention.
std::string netcdf_file(int format, const std::string& conventions = "AMBERRESTART") {
  const ScratchFile file{"a.nc", ""};
  int id = 0;
  BOOST_REQUIRE(nc_create(file.path().c_str(), format, &id) == NC_NOERR);
  nc_put_att_text(id, NC_GLOBAL, "Conventions", conventions.size(), conventions.data());
  nc_put_att_text(id, NC_GLOBAL, "title", 600, std::string(600, 'x').data());
  int atom = 0;
  int spatial = 0;
  nc_def_dim(id, "atom", 3, &atom);
  nc_def_dim(id, "spatial", 3, &spatial);
  const auto add = [&](const char* name, const std::vector<int>& shape, const std::vector<double>& values,
                       float scale) {
    int variable = 0;
    nc_def_var(id, name, NC_DOUBLE, static_cast<int>(shape.size()), shape.data(), &variable);
    if (scale != 1) nc_put_att_float(id, variable, "scale_factor", NC_FLOAT, 1, &scale);
    nc_enddef(id);
    BOOST_REQUIRE(nc_put_var_double(id, variable, values.data()) == NC_NOERR);
    nc_redef(id);
  };
  add("time", {}, {2.5}, 1);
  add("coordinates", {atom, spatial}, {1, 2, 3, -100.5, -200.25, 1000, 7, 8, 9}, 1);
  add("velocities", {atom, spatial}, {1, 0, 0, 0, -2, 0, 0, 0, 0.5}, 20.455F);
  add("cell_lengths", {spatial}, {30, 40, 50}, 1);
  add("cell_angles", {spatial}, {90, 90, 60}, 1);
  nc_close(id);
  return content_of(file.path());
}

}  // namespace

BOOST_AUTO_TEST_SUITE(amber_restart)

BOOST_AUTO_TEST_CASE(text_reads_however_it_was_saved) {
  check_whole(parse(whole));
  for (const std::string& saved : saved_forms(whole)) check_whole(parse(saved));
  for (const std::string& saved : {gzipped(whole), '\n' + whole, replaced(whole, "three atoms", ""),
                                   replaced(whole, "E+00", "E+00  3.0000000E+02")}) {
    check_whole(parse(saved));
  }
}

BOOST_AUTO_TEST_CASE(velocities_and_the_box_are_optional) {
  const auto check_parts = [](const std::string& text, std::size_t moving, double volume) {
    const Coordinates found = parse(text).coordinates;
    BOOST_TEST(found.velocities.size() == moving);
    BOOST_TEST(found.cell.fully_periodic() == (volume > 0));
    BOOST_CHECK_SMALL(found.cell.volume() - volume, 1e-6);
  };
  const double volume = 30'000 * std::sqrt(3);
  check_parts("\n3\n" + positions, 0, 0);
  check_parts(header + positions + velocities, 3, 0);
  check_parts(header + positions + box, 0, volume);
  check_parts(header + positions + box.substr(0, 36), 0, 60'000);
  check_parts(header + positions + replaced(box, "  30.0000000  40.0000000  50.0", "   0.0000000   0.0000000   0.0"), 0,
              0);
  const std::string two_atoms = "two\n    2\n" + positions.substr(0, 73);
  check_parts(two_atoms + box, 0, volume);
  check_parts(two_atoms + velocities.substr(0, 73), 2, 0);
  const std::string one_atom = "one\n    1\n" + positions.substr(73);
  check_parts(one_atom + box, 0, volume);
  check_parts(one_atom + velocities.substr(73), 1, 0);
}

BOOST_AUTO_TEST_CASE(faults_in_text_are_named) {
  check_restart_refused("", "a.rst7: empty file");
  check_restart_refused("%VERSION\n%FLAG TITLE\n", "a topology, not a restart");
  check_restart_refused("\n1000000000000\n", "line 2: the atom count '1000000000000' is above the limit");
  check_restart_refused("\n16000000\n" + positions, "16000000 atoms declared, 3 found");
  check_restart_refused(header + positions + velocities.substr(0, 73), "2 vectors follow");
  check_restart_refused(whole.substr(0, whole.size() - 10), "line 7: the line has 63 characters");
  check_restart_refused(replaced(whole, "1000.0000000", "************"), "line 3: a coordinate overflowed");
  check_restart_refused(replaced(whole, "1000.0000000", "         NaN"), "is not finite");
  check_restart_refused(replaced(whole, "  60.0", " 190.0"), "singular cell");
  check_restart_refused(replaced(whole, "E+00", "E+306"), "line 2: the time is out of range");
  check_restart_refused(replaced(whole, "   7.0", "\t7.0"), "line 4: a tab in column 1");
  check_restart_refused(whole + box, "line 8: text follows the box");
}

BOOST_AUTO_TEST_CASE(netcdf_reads_in_each_of_its_forms) {
  for (const int format : {0, NC_64BIT_OFFSET, NC_64BIT_DATA, NC_NETCDF4}) {
    const std::string bytes = netcdf_file(format);
    check_whole(parse(bytes));
    check_whole(parse(gzipped(bytes)));
  }
  check_restart_refused(netcdf_file(0, "AMBER"), "a trajectory, not an Amber restart");
  check_restart_refused(netcdf_file(0, "CF-1.8"), "of another kind");
  const std::string bytes = netcdf_file(NC_64BIT_OFFSET);
  for (std::size_t size = 4; size + sizeof(double) <= bytes.size(); size += 3)
    check_restart_refused(bytes.substr(0, size), "cut short");
}

BOOST_AUTO_TEST_CASE(netcdf_counts_must_fit_the_file) {
  const std::string bytes = netcdf_file(NC_64BIT_OFFSET);
  const auto with_byte = [&](std::size_t at, char value) { return std::string{bytes}.replace(at, 1, 1, value); };
  const std::size_t dimensions = bytes.find("atom") - 8;
  const std::size_t variables = bytes.find("time") - 8;
  const std::size_t rank = bytes.find("time") + 4;
  for (const std::size_t count : {dimensions, variables, rank})
    check_restart_refused(with_byte(count, 0x10), "the NetCDF header is cut short or damaged");
}

BOOST_AUTO_TEST_CASE(netcdf_from_amber_matches_its_text, *boost::unit_test::precondition(has_reference_data)) {
  const AmberRestart binary = read_amber_restart(reference_dir() / "amber/dhfr_jac.ncrst");
  const AmberRestart text = read_amber_restart(reference_dir() / "amber/dhfr_jac.inpcrd.gz");
  BOOST_CHECK_CLOSE_FRACTION(binary.time, 1e6, 1e-7);
  check_close(binary.coordinates.positions, text.coordinates.positions, 6e-8);
  BOOST_TEST(binary.coordinates.velocities.size() == 23'558U);
  check_close(binary.coordinates.velocities, text.coordinates.velocities, 1e-8);
  BOOST_CHECK_CLOSE_FRACTION(binary.coordinates.cell.volume(), std::pow(61.6447232, 3), 1e-8);
  const std::string bytes = content_of(reference_dir() / "amber/dhfr_jac.ncrst");
  check_restart_refused(bytes.substr(0, bytes.size() - 1), "cut short");
}

BOOST_AUTO_TEST_CASE(what_is_read_is_written_again) {
  const auto [coordinates, time] = parse(whole);
  BOOST_TEST(format_amber_restart(coordinates, time) == replaced(whole, "three atoms", "Written by Lanewise"));
  BOOST_TEST(format_amber_restart({.positions = Vectors(100'000)}).substr(20, 22) == "100000  0.0000000E+00\n");
}

BOOST_AUTO_TEST_CASE(large_coordinates_keep_their_columns) {
  const Vectors far{{-999.99999996, 9999.99999996, -12'345.678912345}, {1e9, -1e9, 0}};
  const std::string text = format_amber_restart({.positions = far});
  BOOST_TEST(text.ends_with("\n-1000.00000010000.000000-12345.678911000000000.0-1000000000.   0.0000000\n"));
  check_close(parse(text).coordinates.positions, far, 1e-5);
  for (const double value : {1e12, std::numeric_limits<double>::infinity()})
    check_throws<InvalidInput>([&] { format_amber_restart({.positions = {{0, value, 0}}}); }, "cannot write");
  check_throws<InvalidInput>([&] { format_amber_restart({.positions = far, .velocities = {{}}}); },
                             "a velocity for each");
}

BOOST_AUTO_TEST_CASE(any_cell_keeps_its_lattice_and_the_handedness_of_its_atoms) {
  std::mt19937 random{5};
  std::uniform_real_distribution<double> part{-30, 30};
  const auto draw = [&] { return Vec3d{part(random), part(random), part(random)}; };
  const auto chirality = [](const Vectors& v) { return dot(v[0], cross(v[1], v[2])); };
  for (int trial = 0; trial < 50; ++trial) {
    const Vectors corners{draw(), draw(), draw()};
    const Coordinates turned =
        parse(format_amber_restart({{{corners[0], corners[1], corners[2]}, {true, true, true}}, corners, corners}))
            .coordinates;
    const auto [a, b, c] = turned.cell.vectors;
    check_close(turned.positions, {a, b, std::copysign(1.0, chirality(corners)) * c}, 1e-4);
    check_close(turned.velocities, turned.positions, 1e-6);
    BOOST_CHECK_CLOSE_FRACTION(chirality(turned.positions), chirality(corners), 1e-5);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace lanewise::test
