// Simulates a hot crystal of Morse atoms, and fails unless the energy is conserved.
#include <iostream>

#include <lanewise/Accelerator/dispatch.hpp>

#include "simulate.hpp"

using namespace lanewise;

int main() try {
  System system = make_lattice(Lattice::face_centered, {5, 5, 5}, 1.2);
  draw_velocities(system, 2.0, constants::reduced_units, 1);

  Stream stream{best_device()};
  const std::vector<double> energies =
      dispatch(stream.device().platform, [&]<Platform P>() { return simulate<P>(stream, system, 500); });

  std::cout << "Energy per atom on " << stream.device().name << ":\n";
  for (const double energy : energies) std::cout << energy << '\n';
  return std::abs(energies.back() - energies.front()) < 0.005 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
