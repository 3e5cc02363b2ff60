#include <algorithm>
#include <cctype>
#include <cmath>
#include <string>

#include <gemmi/elem.hpp>
#include <gemmi/unitcell.hpp>

#include <lanewise/Accelerator/error.hpp>
#include <lanewise/Formats/crystallography.hpp>

namespace lanewise::formats {
namespace {

gemmi::Element find_element(std::string_view symbol) {
  // gemmi looks at two characters only, and would take CA1 for calcium and O- for oxygen.
  const bool is_symbol =
      symbol.size() <= 2 && std::ranges::all_of(symbol, [](unsigned char c) { return std::isalpha(c); });
  return is_symbol ? gemmi::Element{std::string{symbol}} : gemmi::Element{gemmi::El::X};
}

}  // namespace

int atomic_number(std::string_view symbol) { return find_element(symbol).atomic_number(); }

std::string_view element_symbol(int number) { return gemmi::Element{number}.name(); }

double standard_mass(std::string_view symbol) {
  const gemmi::Element element = find_element(symbol);
  return element == gemmi::El::X ? 1 : element.weight();
}

int nearest_element(double mass) {
  const auto distance = [&](int number) { return std::abs(gemmi::Element{number}.weight() - mass); };
  int nearest = 1;
  for (int number = 2; number <= max_atomic_number; ++number) {
    if (distance(number) < distance(nearest)) nearest = number;
  }
  return nearest;
}

std::array<Vec3d, 3> vectors_from_parameters(Vec3d lengths, Vec3d angles) {
  if (std::min({lengths.x, lengths.y, lengths.z}) < 0) throw InvalidInput{"a cell length is negative"};
  const double sum = angles.x + angles.y + angles.z;
  constexpr double flat = 1e-9;  // gemmi throws an error of its own if a sine underflows
  if (sum >= 360 || std::min({angles.x, angles.y, angles.z}) < flat ||
      2 * std::max({angles.x, angles.y, angles.z}) >= sum) {
    throw InvalidInput{"singular cell: no cell has these three angles"};
  }
  const gemmi::UnitCell cell{lengths.x, lengths.y, lengths.z, angles.x, angles.y, angles.z};
  std::array<Vec3d, 3> vectors{};
  for (int axis = 0; axis < 3; ++axis) {
    const gemmi::Vec3 column = cell.orth.mat.column_copy(axis);
    vectors[axis] = {column.x, column.y + 0.0, column.z};  // Adding zero turns a right angle's -0 into 0.
  }
  return vectors;
}

CellParameters parameters_of(const Cell& cell) {
  if (!cell.fully_periodic()) return {};
  cell.validate();
  const auto unit = [](Vec3d vector) { return (1 / length(vector)) * vector; };
  const auto& [a, b, c] = cell.vectors;
  const Vec3d normal = unit(cross(a, b));
  const Vec3d rising = std::copysign(1.0, dot(c, normal)) * unit(c);
  return {.lengths = {length(a), length(b), length(c)},
          .cosines = {dot(unit(b), rising), dot(unit(a), rising), dot(unit(a), unit(b))},
          .turn = {unit(a), cross(normal, unit(a)), normal}};
}

}  // namespace lanewise::formats
