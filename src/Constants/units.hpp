/// @file
/// Physical constants and the unit systems of a simulation.
#pragma once

namespace lanewise::constants {

inline constexpr double avogadro = 6.02214076e23;         ///< per mole, exact in the SI
inline constexpr double boltzmann_joules = 1.380649e-23;  ///< J/K, exact in the SI
inline constexpr double joules_per_kilocalorie = 4184.0;  ///< the thermochemical calorie

/// Coulomb's constant in kcal Angstrom / (mol e^2), from the CODATA 2018 permittivity.
inline constexpr double coulomb = 332.0637133;

/// The factors that tie a system's units of mass, length, time, energy, temperature and pressure together.
struct UnitSystem {
  double boltzmann;                    ///< energy per unit of temperature
  double energy_per_mass_speed2;       ///< mass x (length / time)^2, in units of energy
  double pressure_per_energy_density;  ///< energy / length^3, in units of pressure
};

/// Lennard-Jones units: sigma, epsilon, the mass and Boltzmann's constant are 1.
inline constexpr UnitSystem reduced_units{1.0, 1.0, 1.0};

/// Angstrom, femtosecond, g/mol, kcal/mol, kelvin and bar.
inline constexpr UnitSystem real_units{
    .boltzmann = boltzmann_joules * avogadro / joules_per_kilocalorie,
    .energy_per_mass_speed2 = 1e-3 * 1e5 * 1e5 / joules_per_kilocalorie,            // 1 g is 1e-3 kg; 1 A/fs is 1e5 m/s
    .pressure_per_energy_density = joules_per_kilocalorie / avogadro * 1e30 / 1e5,  // 1e30 A^3/m^3; 1e5 Pa/bar
};

}  // namespace lanewise::constants
