#include "run/molecules.hpp"

#include <algorithm>
#include <utility>

#include <lanewise/Formats/checkpoint.hpp>

#include "amber_system.hpp"

namespace lanewise::app {
namespace {

/// Any cutoff below this, in Angstrom, was probably meant in nm.
constexpr double shortest_usual_cutoff = 4;

void refuse_keys_of_liquids(const InputValue& file) {
  const char* without_topology = "Lennard-Jones atoms, not to a system with a topology";
  if (file["system"]["file"]) file["system"]["file"].fail("does not go with a topology; give system.coordinates");
  file["species"].refuse_if_given(without_topology);
  for (const char* key : {"lattice", "cells", "number_density", "mass_density", "frame", "velocity_unit"}) {
    file["system"][key].refuse_if_given(without_topology);
  }
  for (const char* key : {"form", "mixing", "pairs"}) file["potential"][key].refuse_if_given(without_topology);
}

void read_potential(const InputValue& table, Input& input, Molecules& molecules) {
  ForceField& force_field = molecules.force_field;
  if (const InputValue cutoff = table["cutoff"]) force_field.cutoff = cutoff.positive();
  if (force_field.cutoff < shortest_usual_cutoff)
    input.notes.emplace_back("the cutoff is very short; it is in Angstrom");
  if (const InputValue tolerance = table["ewald_tolerance"]) force_field.ewald_tolerance = tolerance.positive();
  if (const InputValue tail = table["tail_correction"]) force_field.dispersion_correction = tail.boolean();
  if (const InputValue mass = table["hydrogen_mass"]) {
    molecules.hydrogen_mass = mass.positive();
    try {
      repartition_hydrogen_mass(force_field.topology, *molecules.hydrogen_mass);
    } catch (const InvalidInput& error) {
      mass.fail(std::string{"cannot be used: "} + error.what());
    }
  }
  if (const InputValue which = table["constraints"]) molecules.constraints = which.choice(constraint_sets);
  constrain(force_field.topology, molecules.constraints);
}

}  // namespace

Molecules read_molecules(const InputValue& file, Input& input) {
  refuse_keys_of_liquids(file);
  if (input.units.reduced()) file["units"].fail("must be \"real\" with a topology");
  const std::filesystem::path topology = input.add_file(file["system"]["topology"]);
  auto [prmtop, coordinates] = read_amber_system(topology, input.add_file(file["system"]["coordinates"]));
  // Zeros are what a minimisation leaves, not a wish to start at 0 K.
  if (std::ranges::all_of(coordinates.velocities, [](Vec3d velocity) { return velocity == Vec3d{}; })) {
    coordinates.velocities.clear();
  }
  input.start = std::move(coordinates);
  input.fingerprint = fingerprint(prmtop.topology);
  Molecules molecules{.force_field = {.topology = std::move(prmtop.topology)},
                      .atom_names = std::move(prmtop.atom_names),
                      .residues = std::move(prmtop.residues),
                      .residue_names = std::move(prmtop.residue_names)};
  read_potential(file["potential"], input, molecules);
  return molecules;
}

}  // namespace lanewise::app
