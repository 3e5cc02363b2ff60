/// @file
/// Chemical elements and cell parameters, from gemmi.
#pragma once

#include <array>
#include <string_view>

#include <lanewise/Accelerator/vec3.hpp>

namespace lanewise::formats {

/// The atomic number of the last element.
inline constexpr int max_atomic_number = 118;

/// The atomic number for a symbol in any letter case, or 0 if it is no element's.
int atomic_number(std::string_view symbol);

/// The symbol of an element, or X for number 0.
std::string_view element_symbol(int number);

/// The standard atomic weight for a symbol in any letter case, or 1 if it is no element's.
double standard_mass(std::string_view symbol);

/// Cell vectors with a along x and b in the xy plane. The angles are alpha, beta and gamma in degrees.
std::array<Vec3d, 3> vectors_from_parameters(Vec3d lengths, Vec3d angles);

}  // namespace lanewise::formats
