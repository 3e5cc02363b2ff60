#include "amber_system.hpp"

#include <string>

#include <lanewise/Accelerator/error.hpp>
#include <lanewise/Formats/amber_restart.hpp>

namespace lanewise::app {

AmberSystem read_amber_system(const std::filesystem::path& topology, const std::filesystem::path& coordinates) {
  AmberSystem system{read_prmtop(topology), read_amber_restart(coordinates).coordinates};
  const int atoms = system.prmtop.topology.atoms();
  if (std::ssize(system.coordinates.positions) != atoms) {
    throw InvalidInput{coordinates.string() + " has " + std::to_string(system.coordinates.positions.size()) +
                       " atoms, but " + topology.string() + " has " + std::to_string(atoms)};
  }
  if (system.prmtop.periodic && !system.coordinates.cell.fully_periodic()) {
    throw InvalidInput{coordinates.string() + " has no box, but " + topology.string() + " is of a periodic system"};
  }
  return system;
}

}  // namespace lanewise::app
