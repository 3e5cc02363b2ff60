#include <lanewise/Formats/frame_readers.hpp>

namespace lanewise::formats {
namespace {

constexpr double angstroms_per_nanometre = 10;
constexpr std::size_t first_number_column = 20;

/// The columns of a frame, which its first atom sets.
struct Layout {
  std::size_t width;
  bool has_velocities;
};

/// Any precision is allowed: the distance between two decimal points is the width of a number.
Layout find_layout(std::string_view line) {
  const std::size_t first = line.find('.', first_number_column);
  const std::size_t second = first == std::string_view::npos ? first : line.find('.', first + 1);
  if (second == std::string_view::npos)
    refuse("expected coordinates with decimal points in fixed columns from column {}", first_number_column + 1);
  const std::size_t width = second - first;
  return {width, line.size() > first_number_column + 3 * width};
}

void add_atom(std::string_view line, Layout layout, Structure& frame) {
  const std::size_t velocity_column = first_number_column + 3 * layout.width;
  const std::size_t length = velocity_column + (layout.has_velocities ? 3 * layout.width : 0);
  if (line.size() != length)
    refuse("the line has {} characters, but the frame's fixed columns need {}", line.size(), length);
  frame.species.emplace_back(columns(line, 10, 5));
  const Vec3d position = parse_fixed_vector(line, first_number_column, layout.width, "coordinate");
  frame.positions.push_back(in_range(angstroms_per_nanometre * position, "coordinate"));
  if (layout.has_velocities)
    frame.velocities.push_back(parse_fixed_vector(line, velocity_column, layout.width, "velocity"));
}

Cell parse_box(std::string_view line) {
  Fields fields;
  split(line, fields);
  if (fields.size() != 3 && fields.size() != 9)
    refuse("expected a box of 3 or 9 numbers after the atoms declared, found {}", excerpt(trim(line)));
  fields.resize(9, "0");
  const auto entry = [&](std::size_t field) {
    return angstroms_per_nanometre * parse_real(fields[field], "box entry");
  };
  return cell_from_vectors(
      {{{entry(0), entry(3), entry(4)}, {entry(5), entry(1), entry(6)}, {entry(7), entry(8), entry(2)}}});
}

}  // namespace

bool read_gro_frame(LineReader& lines, Structure& frame, Atoms atoms) {
  auto line = lines.next();
  const bool after_blank = line && line->empty();
  if (after_blank) line = lines.next_filled();
  if (!line) return false;
  const bool blank_title = after_blank && is_digits(trim(*line));
  if (!blank_title) line = lines.next_filled();
  if (!line) refuse("the file ends early: no atom count after the title");

  std::optional<Layout> layout;
  read_atom_lines(lines, parse_atom_count(*line), atoms, [&](std::string_view atom_line) {
    refuse_tabs(atom_line);
    if (!layout) layout = find_layout(atom_line);
    add_atom(atom_line, *layout, frame);
  });
  line = lines.next_filled();
  if (!line) refuse("the file ends early: no box after the atoms");
  frame.cell = parse_box(*line);
  convert_velocities(frame, velocity_units::nm_per_ps);
  return true;
}

}  // namespace lanewise::formats
