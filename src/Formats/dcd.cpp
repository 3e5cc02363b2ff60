// CHARMM's DCD, as NAMD writes it: Fortran records, with the cosines of the cell's angles.
#include <algorithm>
#include <limits>

#include <lanewise/Accelerator/error.hpp>
#include <lanewise/Formats/binary.hpp>
#include <lanewise/Formats/crystallography.hpp>
#include <lanewise/Formats/dcd.hpp>

namespace lanewise {
namespace {

using formats::append_binary;

constexpr std::int32_t largest = std::numeric_limits<std::int32_t>::max();
constexpr std::size_t record_marks = 2 * sizeof(std::int32_t);
/// CHARMM's unit of time, in fs.
constexpr double time_unit = 48.88821;

void append_record(std::string& bytes, const std::string& record) {
  const auto size = static_cast<std::int32_t>(record.size());
  append_binary(bytes, size);
  bytes += record;
  append_binary(bytes, size);
}

void check(const DcdLayout& layout) {
  if (layout.atoms < 1 || layout.atoms > largest / std::int32_t{sizeof(float)})
    throw InvalidInput{"a DCD file cannot hold " + std::to_string(layout.atoms) + " atoms"};
  if (layout.first_step < 0 || layout.interval < 1)
    throw InvalidInput{"a DCD file needs a first step of zero or more and a positive interval"};
}

/// The header's counts only inform: readers find the frames from the size of the file.
std::int32_t capped(std::int64_t count) { return static_cast<std::int32_t>(std::min<std::int64_t>(count, largest)); }

}  // namespace

std::size_t dcd_frame_bytes(const DcdLayout& layout) {
  check(layout);
  return (layout.periodic ? record_marks + 6 * sizeof(double) : 0) + 3 * (record_marks + layout.atoms * sizeof(float));
}

std::string format_dcd_header(const DcdLayout& layout, std::int64_t frames) {
  check(layout);
  if (frames < 0) throw InvalidInput{"a DCD file cannot have a negative number of frames"};
  constexpr std::int32_t charmm_version = 24;
  constexpr std::size_t title_width = 80;
  const std::int64_t last_step =
      capped(layout.first_step) + std::int64_t{capped(layout.interval)} * std::max(capped(frames) - 1, 0);

  std::string control = "CORD";
  append_binary(control, capped(frames), capped(layout.first_step), capped(layout.interval), capped(last_step));
  control.append(5 * sizeof(std::int32_t), '\0');
  append_binary(control, static_cast<float>(layout.time_step / time_unit), std::int32_t{layout.periodic});
  control.append(8 * sizeof(std::int32_t), '\0');
  append_binary(control, charmm_version);

  std::string titles;
  append_binary(titles, std::int32_t{1});
  titles += "REMARKS Written by Lanewise";
  titles.resize(sizeof(std::int32_t) + title_width, ' ');

  std::string atoms;
  append_binary(atoms, std::int32_t{layout.atoms});

  std::string bytes;
  for (const std::string& record : {control, titles, atoms}) append_record(bytes, record);
  return bytes;
}

std::string format_dcd_frame(const DcdLayout& layout, const Cell& cell, std::span<const Vec3d> positions) {
  if (std::ssize(positions) != layout.atoms || cell.fully_periodic() != layout.periodic)
    throw InvalidInput{"a DCD frame must have the atoms and the kind of cell that the file began with"};
  std::string bytes;
  bytes.reserve(dcd_frame_bytes(layout));
  const formats::CellParameters box = formats::parameters_of(cell);
  std::string record;
  if (layout.periodic) {
    append_binary(record, box.lengths.x, box.cosines.z, box.lengths.y, box.cosines.y, box.cosines.x, box.lengths.z);
    append_record(bytes, record);
  }
  for (const Vec3d axis : {box.turn.x, box.turn.y, box.turn.z}) {
    record.clear();
    for (const Vec3d position : positions) append_binary(record, static_cast<float>(dot(axis, position)));
    append_record(bytes, record);
  }
  return bytes;
}

}  // namespace lanewise
