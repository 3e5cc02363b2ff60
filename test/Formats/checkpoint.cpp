#include <set>

#include <lanewise/Formats/checkpoint.hpp>
#include <lanewise/Formats/prmtop.hpp>

#include "files.hpp"

namespace lanewise::test {
namespace {

/// Made from the layout in the manual, without the writer. It must never be made again.
std::filesystem::path version1() { return source_dir() / "test/data/checkpoints/version1.chk"; }

void check_checkpoint_refused(const std::string& bytes, std::string_view words) {
  check_throws<InvalidInput>([&] { read_checkpoint(ScratchFile{"a.chk", bytes}.path()); }, words);
}

/// The file with one byte changed, and a checksum that agrees.
std::string resealed(std::size_t at, char value) {
  std::string bytes = content_of(version1());
  bytes[at] = value;
  bytes.resize(bytes.size() - 4);
  const auto sum = crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
  for (int shift = 0; shift < 32; shift += 8) bytes += static_cast<char>(sum >> shift);
  return bytes;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(checkpoint)

BOOST_AUTO_TEST_CASE(version_1_opens) {
  const auto [system, state, notes] = read_checkpoint(version1());
  BOOST_TEST(system == 0x0123456789ABCDEFU);
  BOOST_TEST(state.step == 5'000'000'000);
  check_cell(state.cell, {{30, 0, 0}, {1, 31, 0}, {2, 3, 32}}, {true, true, false});
  BOOST_CHECK((state.positions == Vectors{{0.1, -2, 3}, {4, 5, 6}}));
  BOOST_CHECK((state.velocities == Vectors{{1e-3, 0, 0}, {0, -2e-3, 0}}));
  BOOST_CHECK((state.list_positions == Vectors{{0, -2, 3}, {4, 5, 6.25}}));
  BOOST_CHECK((state.ids == std::vector{1, 0}));
  BOOST_CHECK((state.wraps == std::vector<Vec3i>{{0, -1, 2}, {3, 0, 0}}));
  BOOST_CHECK((state.mesh == std::array{32, 36, 40}));
  BOOST_CHECK(state.volume_step == 12.5 && state.attempts == 7 && state.acceptances == 3);
  BOOST_TEST(state.origin == 0xFEDCBA9876543210U);
  BOOST_TEST(notes == std::string("stage\0two", 9));
}

BOOST_AUTO_TEST_CASE(the_writer_follows_the_manual) {
  BOOST_CHECK(format_checkpoint(read_checkpoint(version1())) == content_of(version1()));
}

BOOST_AUTO_TEST_CASE(every_cut_and_every_changed_byte_is_refused) {
  const std::string bytes = content_of(version1());
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    check_checkpoint_refused(bytes.substr(0, at), "a.chk: the checkpoint is cut short");
    std::string changed = bytes;
    changed[at] ^= 0x40;
    check_checkpoint_refused(changed, at < 16 ? "not a Lanewise checkpoint" : "the checkpoint is ");
  }
  check_checkpoint_refused(bytes + '\n', "longer than");
  check_checkpoint_refused(resealed(16, 2), "has version 2, and needs a later release");
  check_checkpoint_refused(resealed(28 + 8 + 8 + 75 + 5, 1), "do not add up");  // 2^40 positions
}

BOOST_AUTO_TEST_CASE(fingerprints_never_change) {
  BOOST_TEST(fingerprint("123456789") == 0xCBF43926091E01DEU);
  BOOST_TEST(fingerprint(System{.types = {0, 1, 0}, .masses = {1, 39.948}}) == 0xA5CF0A541CF7049CU);
  Topology topology = read_prmtop(source_dir() / "examples/peptide.prmtop.gz").topology;
  BOOST_TEST(fingerprint(topology) == 4552065970832057165U);
  constrain(topology, Constraints::hydrogen_bonds);
  repartition_hydrogen_mass(topology, 3.024);
  BOOST_TEST(fingerprint(topology) == 10869478149941441620U);
}

BOOST_AUTO_TEST_CASE(each_term_is_in_the_fingerprint) {
  Topology t = read_prmtop(source_dir() / "examples/peptide.prmtop.gz").topology;
  t.constraints = {{{0, 1}, 1}};
  std::set<std::uint64_t> seen{fingerprint(t)};
  const auto change = [&](auto&... values) {
    ((++values, seen.insert(fingerprint(t))), ...);
    return sizeof...(values);
  };
  const std::size_t changes =
      change(t.masses[9], t.charges[9], t.types[9], t.lennard_jones[9].repulsion, t.lennard_jones[9].attraction,
             t.bonds[9].length, t.bonds[9].stiffness, t.angles[9].angle, t.angles[9].atoms[2], t.dihedrals[9].phase,
             t.dihedrals[9].periodicity, t.cmap_grids[0].energies[9], t.cmaps[0].atoms[4], t.scaled_pairs[9].lj_scale,
             t.exclusions[9][1], t.virtual_sites[9].weight, t.constraints[0].length);
  BOOST_TEST(seen.size() == changes + 1);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace lanewise::test
