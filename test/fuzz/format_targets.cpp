/// @file
/// The readers of lanewise::formats. What one accepts must be usable, and must survive writing and reading again.
#include <algorithm>
#include <cmath>
#include <span>

#include <zlib.h>

#include <lanewise/Formats/amber_restart.hpp>
#include <lanewise/Formats/binary.hpp>
#include <lanewise/Formats/checkpoint.hpp>
#include <lanewise/Formats/extended_xyz.hpp>
#include <lanewise/Formats/prmtop.hpp>
#include <lanewise/Formats/xyz_comment.hpp>

#include "targets.hpp"

namespace lanewise::fuzz {
namespace {

/// For a step that has no right to refuse.
template <class Step>
auto without_refusal(Step step) {
  try {
    return step();
  } catch (const Error& error) {
    throw std::logic_error{std::string{"refused after all: "} + error.what()};
  }
}

bool all_finite(std::span<const Vec3d> vectors) {
  return std::ranges::all_of(vectors,
                             [](Vec3d v) { return std::isfinite(v.x) && std::isfinite(v.y) && std::isfinite(v.z); });
}

bool same_numbers(const Structure& first, const Structure& second) {
  return first.cell.vectors == second.cell.vectors && first.cell.periodic == second.cell.periodic &&
         first.positions == second.positions && first.velocities == second.velocities &&
         first.velocity_unit == second.velocity_unit;
}

std::string as_saved_on_windows(const std::string& text) {
  std::string saved;
  for (const char c : text) saved += c == '\n' ? "\r\n" : std::string{c};
  return saved;
}

void read_frames(const char* name, const std::string& bytes) {
  const Structure first = read_structure(saved_as(name, bytes));
  const Structure again =
      without_refusal([&] { return read_structure(saved_as("written.xyz", format_extended_xyz(first))); });
  require(same_numbers(again, first), "a frame reads back exactly");
  if (!bytes.starts_with("\x1F\x8B")) {
    const Structure saved = without_refusal([&] { return read_structure(saved_as(name, as_saved_on_windows(bytes))); });
    require(same_numbers(saved, first) && saved.species == first.species, "line ends change nothing");
  }
  const Structure last = read_structure(name, -1);
  without_refusal([&] { return format_extended_xyz(last); });
}

void read_comment(const std::string& line) {
  const formats::XyzColumns columns = formats::parse_xyz_comment(line).columns;
  for (const auto vector : {std::optional{columns.position}, columns.velocity, columns.momentum})
    require(!vector || *vector + 3 <= columns.count, "a vector lies within the columns");
  for (const auto scalar : {columns.species, columns.atomic_number, columns.mass})
    require(!scalar || *scalar < columns.count, "a value lies within the columns");
}

void read_topology(const std::string& bytes) {
  Prmtop prmtop = read_prmtop(saved_as("fuzzed.prmtop", bytes));
  const std::size_t atoms = prmtop.topology.masses.size();
  require(prmtop.atom_names.size() == atoms && prmtop.residues.size() == atoms, "each atom has a name and a residue");
  require(std::ranges::max(prmtop.residues) < std::ssize(prmtop.residue_names), "each residue has a name");
  constrain(prmtop.topology, Constraints::hydrogen_bonds);
  repartition_hydrogen_mass(prmtop.topology, 3);
}

void read_restart(const std::string& bytes) {
  const auto [coordinates, time] = read_amber_restart(saved_as("fuzzed.rst7", bytes));
  const auto& [cell, positions, velocities] = coordinates;
  require(velocities.empty() || velocities.size() == positions.size(), "each atom has a velocity, or none has");
  require(all_finite(positions) && all_finite(velocities) && all_finite(cell.vectors) && std::isfinite(time),
          "numbers are finite");
  format_amber_restart(coordinates, time);
}

void read_saved_state(const std::string& bytes) {
  const std::string file = resealed(bytes);
  const Checkpoint checkpoint = read_checkpoint(saved_as("fuzzed.checkpoint", file));
  require(format_checkpoint(checkpoint).size() == file.size(), "every byte of a checkpoint is read");
}

}  // namespace

std::string resealed(std::string checkpoint) {
  constexpr std::size_t length_at = 20;
  constexpr std::size_t body_at = length_at + sizeof(std::uint64_t);
  if (checkpoint.size() < body_at + sizeof(std::uint32_t)) return checkpoint;
  const std::string body = checkpoint.substr(body_at, checkpoint.size() - body_at - sizeof(std::uint32_t));
  checkpoint.resize(length_at);
  formats::append_binary(checkpoint, std::uint64_t{body.size()});
  checkpoint += body;
  const std::uint32_t checksum = crc32_z(0, reinterpret_cast<const Bytef*>(checkpoint.data()), checkpoint.size());
  formats::append_binary(checkpoint, checksum);
  return checkpoint;
}

Targets format_targets() {
  return {{"xyz", [](const std::string& bytes) { read_frames("fuzzed.xyz", bytes); }},
          {"pdb", [](const std::string& bytes) { read_frames("fuzzed.pdb", bytes); }},
          {"gro", [](const std::string& bytes) { read_frames("fuzzed.gro", bytes); }},
          {"lammps", [](const std::string& bytes) { read_frames("fuzzed.data", bytes); }},
          {"xyz_comment", read_comment},
          {"prmtop", read_topology},
          {"amber_text", read_restart},
          {"amber_netcdf", read_restart},
          {"checkpoint", read_saved_state}};
}

}  // namespace lanewise::fuzz
