#include <algorithm>
#include <cmath>
#include <numbers>
#include <span>

#include <lanewise/Formats/amber_netcdf.hpp>
#include <lanewise/Formats/fields.hpp>
#include <lanewise/Formats/line_reader.hpp>

namespace lanewise {
namespace formats {
namespace {

/// Amber's unit of time, in fs.
constexpr double time_unit = femtoseconds_per_picosecond / 20.455;
constexpr std::size_t field_width = 12;
constexpr std::size_t vector_width = 3 * field_width;

/// Appends the one or two vectors of a line.
void parse_line(std::string_view line, std::string_view what, std::vector<Vec3d>& vectors) {
  refuse_tabs(line);
  if (line.find('*') != std::string_view::npos)
    refuse("a {} overflowed its field when the file was written, and is lost", what);
  if (line.size() != vector_width && line.size() != 2 * vector_width)
    refuse("the line has {} characters, but 3 or 6 numbers take {} each", line.size(), field_width);
  for (std::size_t first = 0; first < line.size(); first += vector_width)
    vectors.push_back(parse_fixed_vector(line, first, field_width, what));
}

/// Reads a vector for each atom, or fewer at the end of the file.
std::vector<Vec3d> read_block(LineReader& lines, std::size_t atoms, std::string_view what) {
  std::vector<Vec3d> vectors;
  while (vectors.size() < atoms) {
    const auto line = lines.next_filled();
    if (!line) break;
    if (vectors.size() % 2 != 0) refuse("the line before this one has too few numbers");
    parse_line(*line, what, vectors);
  }
  return vectors;
}

/// Only its values tell a box from the velocities of two atoms: no atom moves at 100 Angstrom/ps.
bool is_box(const std::vector<Vec3d>& line, std::size_t atoms) {
  constexpr double fastest = 5;
  if (line.size() == 1) return atoms > 1;
  if (line.size() != 2) return false;
  return std::min({line[1].x, line[1].y, line[1].z}) > fastest || (atoms > 2 && line[0] == Vec3d{});
}

/// The line after the title, which may be blank.
std::string_view count_line(LineReader& lines) {
  auto line = lines.next();
  if (!line) refuse("empty file: no title and no atom count");
  const bool blank = line->empty();
  line = lines.next_filled();
  if (blank && line && !is_digits(trim(*line).substr(0, 1))) line = lines.next_filled();
  if (!line) refuse("the file ends early: no atom count after the title");
  return *line;
}

AmberRestart read_text_restart(LineReader& lines) {
  AmberRestart restart;
  auto& [cell, positions, velocities] = restart.coordinates;
  Fields header;
  split(count_line(lines), header);
  if (header[0].starts_with('%')) refuse("this is a topology, not a restart");
  const std::size_t atoms = parse_count(header[0], "atom count", max_topology_atoms);
  if (atoms == 0) refuse("the file has no atoms");
  if (header.size() > 1) restart.time = in_range(femtoseconds_per_picosecond * parse_real(header[1], "time"), "time");

  positions = read_block(lines, atoms, "coordinate");
  if (positions.size() != atoms) refuse("{} atoms declared, {} found", atoms, positions.size());
  std::vector<Vec3d> box = read_block(lines, atoms, "velocity or box entry");
  if (!box.empty() && !is_box(box, atoms)) {
    if (box.size() != atoms) refuse("{} atoms declared, but {} vectors follow their positions", atoms, box.size());
    for (const Vec3d velocity : box) velocities.push_back((1 / time_unit) * velocity);
    box = read_block(lines, 1, "box entry");
  }
  if (!box.empty()) cell = amber_box(box[0], box.size() > 1 ? box[1] : Vec3d{90, 90, 90});
  if (lines.next_filled()) refuse("text follows the box");
  return restart;
}

/// A large number gives up decimals to stay in its field, which Fortran and fixed-column readers accept.
void append_number(std::string& text, double value) {
  if (!std::isfinite(value)) refuse("cannot write an Amber restart: a value is not finite");
  for (int decimals = 7; decimals >= 0; --decimals) {
    const std::string field = fmt::format("{:#{}.{}f}", value, field_width, decimals);
    if (field.size() > field_width) continue;
    text += field;
    return;
  }
  refuse("cannot write an Amber restart: {} does not fit in {} characters", value, field_width);
}

void append_vector(std::string& text, Vec3d vector) {
  for (int axis = 0; axis < 3; ++axis) append_number(text, vector[axis]);
}

void append_block(std::string& text, std::span<const Vec3d> vectors, const Mat3<double>& turn, double factor = 1) {
  for (std::size_t item = 0; item < vectors.size(); ++item) {
    append_vector(text, factor * turn.project(vectors[item]));
    if (item % 2 == 1 || item + 1 == vectors.size()) text += '\n';
  }
}

}  // namespace
}  // namespace formats

AmberRestart read_amber_restart(const std::filesystem::path& path) {
  std::optional<formats::LineReader> lines;
  try {
    return formats::is_netcdf(path) ? formats::read_netcdf_restart(path)
                                    : formats::read_text_restart(lines.emplace(path));
  } catch (const InvalidInput& error) {
    formats::refuse_at(path, lines, error);
  }
}

std::string format_amber_restart(const Coordinates& coordinates, double time) {
  const auto& [cell, positions, velocities] = coordinates;
  if (positions.empty() || (!velocities.empty() && velocities.size() != positions.size()) || !std::isfinite(time))
    throw InvalidInput{"an Amber restart needs atoms, a velocity for each or for none, and a finite time"};
  const formats::CellParameters box = formats::parameters_of(cell);

  std::string text =
      fmt::format("Written by Lanewise\n{:5}{:15.7E}\n", positions.size(), time / formats::femtoseconds_per_picosecond);
  formats::append_block(text, positions, box.turn);
  formats::append_block(text, velocities, box.turn, formats::time_unit);
  if (cell.fully_periodic()) {
    Vec3d angles{};
    for (int axis = 0; axis < 3; ++axis) angles[axis] = std::acos(box.cosines[axis]) * 180 / std::numbers::pi;
    formats::append_vector(text, box.lengths);
    formats::append_vector(text, angles);
    text += '\n';
  }
  return text;
}

}  // namespace lanewise
