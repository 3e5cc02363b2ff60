#include <lanewise/Formats/crystallography.hpp>
#include <lanewise/Formats/frame_readers.hpp>
#include <lanewise/Formats/xyz_comment.hpp>

namespace lanewise::formats {
namespace {

std::string_view species_of(const Fields& fields, const XyzColumns& layout) {
  if (layout.species) return fields[*layout.species];
  if (!layout.atomic_number) return element_symbol(0);
  return element_symbol(
      static_cast<int>(parse_count(fields[*layout.atomic_number], "atomic number", max_atomic_number)));
}

/// ASE stores momenta, and leaves out masses that are the standard ones.
Vec3d velocity_from_momentum(const Fields& fields, const XyzColumns& layout) {
  const double mass =
      layout.mass ? parse_real(fields[*layout.mass], "mass") : standard_mass(species_of(fields, layout));
  const Vec3d momentum = parse_vector(fields, *layout.momentum, "momentum");
  if (momentum == Vec3d{}) return {};
  if (mass <= 0) refuse("a momentum needs a positive mass, not {}", mass);
  return in_range((1 / mass) * momentum, "momentum");
}

void add_atom(const Fields& fields, const XyzColumns& layout, Structure& frame) {
  if (fields.size() < layout.count || (fields.size() > layout.count && !layout.more_allowed)) {
    refuse("expected {} columns separated by blanks, found {}", layout.count, fields.size());
  }
  frame.species.emplace_back(species_of(fields, layout));
  frame.positions.push_back(parse_vector(fields, layout.position, "coordinate"));
  if (layout.velocity) {
    frame.velocities.push_back(parse_vector(fields, *layout.velocity, "velocity"));
  } else if (layout.momentum) {
    frame.velocities.push_back(velocity_from_momentum(fields, layout));
  }
}

/// A blank line is an empty comment, unless the keys of extended XYZ come after it.
std::string_view read_comment_line(LineReader& lines) {
  auto line = lines.next();
  if (line && !line->empty()) return *line;
  line = lines.next_filled();
  if (line && assigns_known_key(*line)) return *line;
  if (line) lines.put_back();
  return {};
}

/// Catches a count that is too small, which would drop atoms silently.
void check_frame_ends(LineReader& lines, std::int64_t count) {
  const auto line = lines.next_filled();
  if (!line) return;
  try {
    parse_atom_count(*line);
  } catch (const InvalidInput& error) {
    refuse("expected a new frame or the end of the file after the {} atoms declared: {}", count, error.what());
  }
  lines.put_back();
}

}  // namespace

bool read_xyz_frame(LineReader& lines, Structure& frame, Atoms atoms) {
  const auto count_line = lines.next_filled();
  if (!count_line) return false;
  const std::int64_t count = parse_atom_count(*count_line);
  const std::string_view comment_line = read_comment_line(lines);
  const XyzComment comment = atoms == Atoms::store ? parse_xyz_comment(comment_line) : XyzComment{};
  frame.cell = comment.cell;
  Fields fields;
  read_atom_lines(lines, count, atoms, [&](std::string_view line) {
    split(line, fields);
    add_atom(fields, comment.columns, frame);
  });
  convert_velocities(frame, comment.velocity_unit);
  check_frame_ends(lines, count);
  return true;
}

}  // namespace lanewise::formats
