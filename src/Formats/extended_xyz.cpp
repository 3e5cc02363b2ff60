#include <algorithm>
#include <cmath>

#include <fmt/compile.h>
#include <fmt/format.h>

#include <lanewise/Formats/crystallography.hpp>
#include <lanewise/Formats/extended_xyz.hpp>
#include <lanewise/Formats/fields.hpp>
#include <lanewise/Formats/velocity_unit.hpp>

namespace lanewise {
namespace formats {
namespace {

/// Appends the shortest digits that read back as the same three numbers.
void append_vector(fmt::memory_buffer& text, std::string_view before, Vec3d vector, std::string_view what,
                   std::size_t index) {
  if (!std::isfinite(vector.x) || !std::isfinite(vector.y) || !std::isfinite(vector.z)) {
    refuse("cannot write a frame: {} {} is not finite", what, index);
  }
  fmt::format_to(fmt::appender{text}, FMT_COMPILE("{}{} {} {}"), before, vector.x, vector.y, vector.z);
}

/// Appends one field of printable ASCII, whatever the label holds.
void append_label(fmt::memory_buffer& text, std::string_view label) {
  for (const char c : label.empty() ? element_symbol(0) : label) text.push_back(is_graphic(c) ? c : '_');
}

/// Letter case counts here, since CA and HO are atom names more often than elements.
int exact_atomic_number(std::string_view label) {
  const int number = atomic_number(label);
  return element_symbol(number) == label ? number : 0;
}

void append_header(fmt::memory_buffer& text, const Structure& structure, FrameStamp stamp, bool with_numbers) {
  const auto& [vectors, periodic] = structure.cell;
  fmt::format_to(fmt::appender{text}, "{}\n", structure.positions.size());
  if (vectors != Cell{}.vectors) {
    for (std::size_t axis = 0; axis < 3; ++axis)
      append_vector(text, axis == 0 ? "Lattice=\"" : " ", vectors[axis], "cell vector", axis);
    text.append(std::string_view{"\" "});
  }
  const auto flag = [](bool value) { return value ? 'T' : 'F'; };
  fmt::format_to(fmt::appender{text}, "Properties=species:S:1:pos:R:3{}{} pbc=\"{} {} {}\" step={} time={}",
                 structure.velocities.empty() ? "" : ":velo:R:3", with_numbers ? ":Z:I:1" : "", flag(periodic[0]),
                 flag(periodic[1]), flag(periodic[2]), stamp.step, stamp.time);
  for (const FileVelocityUnit& unit : {velocity_units::angstrom_per_fs, velocity_units::reduced}) {
    if (unit.becomes == structure.velocity_unit) fmt::format_to(fmt::appender{text}, " velocity_unit={}", unit.name);
  }
  text.push_back('\n');
}

}  // namespace
}  // namespace formats

std::string format_extended_xyz(const Structure& structure, FrameStamp stamp) {
  using namespace formats;
  const auto& [cell, species, positions, velocities, velocity_unit] = structure;
  if (species.size() != positions.size() || (!velocities.empty() && velocities.size() != positions.size())) {
    refuse("cannot write a frame of {} positions, {} species and {} velocities", positions.size(), species.size(),
           velocities.size());
  }
  cell.validate();

  // ASE refuses a label that is no element, unless atomic numbers come with it.
  const bool with_numbers =
      std::ranges::any_of(species, [](const std::string& label) { return exact_atomic_number(label) == 0; });
  fmt::memory_buffer text;
  append_header(text, structure, stamp, with_numbers);
  for (std::size_t atom = 0; atom < positions.size(); ++atom) {
    append_label(text, species[atom]);
    append_vector(text, " ", positions[atom], "the position of atom", atom);
    if (!velocities.empty()) append_vector(text, " ", velocities[atom], "the velocity of atom", atom);
    if (with_numbers) fmt::format_to(fmt::appender{text}, FMT_COMPILE(" {}"), exact_atomic_number(species[atom]));
    text.push_back('\n');
  }
  return fmt::to_string(text);
}

}  // namespace lanewise
