#include <array>
#include <optional>
#include <utility>

#include <lanewise/Formats/frame_readers.hpp>
#include <lanewise/Formats/structure.hpp>

namespace lanewise {
namespace formats {
namespace {

constexpr std::array<std::pair<std::string_view, FrameReader*>, 8> readers{{
    {".xyz", read_xyz_frame},
    {".extxyz", read_xyz_frame},
    {".pdb", read_pdb_frame},
    {".ent", read_pdb_frame},
    {".gro", read_gro_frame},
    {".data", read_lammps_frame},
    {".lmp", read_lammps_frame},
    {".lammps", read_lammps_frame},
}};

FrameReader& choose_reader(const std::filesystem::path& path) {
  std::filesystem::path name = lower_case(path.filename().string());
  if (name.extension() == ".gz") name = name.stem();
  std::string known;
  for (const auto& [extension, reader] : readers) {
    if (name.string().ends_with(extension)) return *reader;
    known += fmt::format("{}, ", extension);
  }
  if (name.string().starts_with("data.")) return read_lammps_frame;  // How LAMMPS names its own examples.
  refuse("unknown format: the name must end in one of {}with or without .gz", known);
}

/// Moves past at most `most` frames, and returns how many there were.
std::int64_t skip_frames(FrameReader& reader, LineReader& lines, Structure& frame, std::int64_t most) {
  std::int64_t count = 0;
  while (count < most && reader(lines, frame, Atoms::skip)) ++count;
  return count;
}

[[noreturn]] void refuse_frame(std::int64_t frame, std::int64_t count) {
  if (count == 0) refuse("empty file: no atom count and no atoms");
  refuse("there is no frame {}: the file has {}, counted from 0", frame, count);
}

/// The caller owns `lines`, to learn where reading stopped.
Structure read_frame(const std::filesystem::path& path, std::int64_t frame, std::optional<LineReader>& lines) {
  lines.emplace(path);
  FrameReader& reader = choose_reader(path);
  if (frame < 0) {
    Structure passed;
    const std::int64_t count = skip_frames(reader, *lines, passed, std::numeric_limits<std::int64_t>::max());
    if (frame < -count) refuse_frame(frame, count);
    frame += count;
    lines.emplace(path);
  }
  Structure structure;
  const std::int64_t skipped = skip_frames(reader, *lines, structure, frame);
  if (!reader(*lines, structure, Atoms::store)) refuse_frame(frame, skipped);
  lines->verify_checksum();
  return structure;
}

}  // namespace
}  // namespace formats

Structure read_structure(const std::filesystem::path& path, std::int64_t frame) {
  std::optional<formats::LineReader> lines;
  try {
    return formats::read_frame(path, frame, lines);
  } catch (const InvalidInput& error) {
    formats::refuse_at(path, lines, error);
  }
}

}  // namespace lanewise
