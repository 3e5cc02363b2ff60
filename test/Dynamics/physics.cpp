// Long runs against known physics.
#include "Dynamics/reference.hpp"
#include "support/support.hpp"

using namespace lanewise;
using namespace lanewise::test;

BOOST_AUTO_TEST_CASE(the_energy_drifts_by_less_than_1e_5_an_atom_and_unit_time) {
  const System system = hot_crystal({8, 8, 8});
  Simulation simulation{Stream{device()}, system, plain_potential(), {.time_step = 0.005}};
  simulation.advance(1000);
  // The least-squares slope through 100 samples, half a time unit apart.
  double covariance = 0;
  double variance = 0;
  for (int sample = 0; sample < 100; ++sample) {
    simulation.advance(100);
    const Observables now = simulation.measure();
    const double time = 0.5 * (sample - 49.5);
    covariance += time * (now.potential_energy + now.kinetic_energy) / 2048;
    variance += time * time;
  }
  BOOST_TEST_MESSAGE("drift " << covariance / variance);
  BOOST_TEST(std::abs(covariance / variance) < 1e-5);
  Vec3d momentum{};
  for (const Vec3d velocity : simulation.velocities()) momentum += velocity;
  BOOST_TEST(length(momentum) / 2048 < 1e-6);
}

// NIST Standard Reference Simulation Website, Monte Carlo results for 500 atoms, cut at 3 sigma with tail corrections.
BOOST_AUTO_TEST_CASE(nist_state_points_at_a_temperature_of_0_85) {
  struct StatePoint {
    double density, energy, pressure;
  };
  for (const StatePoint point : {StatePoint{0.776, -5.5121, 0.0067714}, StatePoint{0.86, -6.0305, 1.2660}}) {
    const LennardJones potential = plain_potential(3, CutoffForm::truncated);
    System system = hot_crystal({5, 5, 5}, point.density, 5);
    Simulation melt{Stream{device()}, system, potential, {.time_step = 0.003}};
    melt.advance(2000);
    system.positions = melt.positions();
    Simulation simulation{
        Stream{device()}, system, potential, {.time_step = 0.005, .thermostat = Langevin{0.85, 2, 1}}};
    simulation.advance(4000);
    constexpr int samples = 8000;
    const TailCorrection tail = tail_correction(potential, system.types, system.cell);
    double energy = tail.energy / 500;
    double pressure = tail.virial / (3 * system.cell.volume());
    double temperature = 0;
    for (int sample = 0; sample < samples; ++sample) {
      simulation.advance(20);
      const Observables now = simulation.measure();
      energy += now.potential_energy / 500 / samples;
      pressure += now.pressure.value_or(NAN) / samples;
      temperature += now.temperature / samples;
    }
    BOOST_TEST_MESSAGE("density " << point.density << ": U " << energy << ", P " << pressure << ", T " << temperature);
    BOOST_TEST(std::abs(energy - point.energy) < 0.005);
    BOOST_TEST(std::abs(pressure - point.pressure) < 0.04);
    BOOST_TEST(std::abs(temperature - 0.85) < 0.005);
  }
}
