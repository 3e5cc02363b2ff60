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

/// What a reader needs to go on from the start of a frame.
struct Bookmark {
  std::int64_t frame = 0;
  LineReader::Place place;
  Cell cell;
};

/// Finds the end of the file, and returns to the negative `frame` from a bookmark that is at most as far before it.
void seek_from_end(FrameReader& reader, LineReader& lines, Structure& passed, std::int64_t frame) {
  Bookmark older, newer;
  std::int64_t count = 0;
  for (;; ++count) {
    if (count % frame == 0) older = std::exchange(newer, {count, lines.place(), passed.cell});
    if (!reader(lines, passed, Atoms::skip)) break;
  }
  if (frame < -count) refuse_frame(frame, count);
  lines.go_back_to(older.place);
  passed.cell = older.cell;
  skip_frames(reader, lines, passed, count + frame - older.frame);
}

/// The caller owns `lines`, to learn where reading stopped.
Structure read_frame(const std::filesystem::path& path, std::int64_t frame, std::optional<LineReader>& lines) {
  lines.emplace(path);
  FrameReader& reader = choose_reader(path);
  Structure structure;
  if (frame < 0) seek_from_end(reader, *lines, structure, frame);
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
