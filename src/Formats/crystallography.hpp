/// @file
/// Chemical elements and cell parameters, from gemmi.
#pragma once

#include <array>
#include <string_view>

#include <lanewise/Accelerator/vec3.hpp>
#include <lanewise/Neighbors/cell.hpp>

namespace lanewise::formats {

/// The atomic number of the last element.
inline constexpr int max_atomic_number = 118;

/// The atomic number for a symbol in any letter case, or 0 if it is no element's.
int atomic_number(std::string_view symbol);

/// The symbol of an element, or X for number 0.
std::string_view element_symbol(int number);

/// The standard atomic weight for a symbol in any letter case, or 1 if it is no element's.
double standard_mass(std::string_view symbol);

/// The element whose standard atomic weight is nearest.
int nearest_element(double mass);

/// Cell vectors with a along x and b in the xy plane. The angles are alpha, beta and gamma in degrees.
std::array<Vec3d, 3> vectors_from_parameters(Vec3d lengths, Vec3d angles);

/// A cell as files hold it that have no room for its orientation.
struct CellParameters {
  Vec3d lengths{};
  Vec3d cosines{};                                     ///< of alpha, beta and gamma
  Mat3<double> turn{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};  ///< its project() takes a to the x axis and b into the xy plane
};

/// A left-handed cell has c reversed, which spans the same lattice. A cell with an open axis gives zeros and no turn.
CellParameters parameters_of(const Cell& cell);

}  // namespace lanewise::formats
