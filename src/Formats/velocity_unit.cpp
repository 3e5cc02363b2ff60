#include <algorithm>

#include <lanewise/Formats/fields.hpp>
#include <lanewise/Formats/velocity_unit.hpp>

namespace lanewise {

FileVelocityUnit velocity_unit_named(std::string_view name) {
  const auto* const found = std::ranges::find(velocity_units::all, formats::lower_case(name), &FileVelocityUnit::name);
  return found != velocity_units::all.end() ? *found : FileVelocityUnit{};
}

void convert_velocities(Structure& structure, const FileVelocityUnit& written) {
  for (Vec3d& velocity : structure.velocities) velocity = written.factor * velocity;
  structure.velocity_unit = structure.velocities.empty() ? VelocityUnit::unknown : written.becomes;
}

}  // namespace lanewise
