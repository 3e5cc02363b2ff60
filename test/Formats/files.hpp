/// @file
/// Scratch files and comparisons for the tests of the readers.
#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <random>
#include <string>
#include <vector>

#include <zlib.h>

#include <lanewise/Accelerator/error.hpp>
#include <lanewise/Formats/structure.hpp>

#include "support/support.hpp"

namespace lanewise::test {

using Labels = std::vector<std::string>;
using Vectors = std::vector<Vec3d>;
using Axes = std::array<bool, 3>;

/// A file in a folder of its own, both removed with this object.
class ScratchFile {
 public:
  ScratchFile(const std::string& name, const std::string& content) : path_{new_folder() / name} {
    std::ofstream{path_, std::ios::binary} << content;
  }
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;
  ~ScratchFile() { std::filesystem::remove_all(path_.parent_path()); }

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  static std::filesystem::path new_folder() {
    const auto folder = std::filesystem::temp_directory_path() / ("lanewise-" + std::to_string(std::random_device{}()));
    return std::filesystem::create_directory(folder) ? folder : new_folder();
  }

  std::filesystem::path path_;
};

inline std::string content_of(const std::filesystem::path& path) {
  std::ifstream file{path, std::ios::binary};
  return {std::istreambuf_iterator<char>{file}, {}};
}

inline std::string gzipped(const std::string& text) {
  const ScratchFile file{"packed.gz", ""};
  gzFile stream = gzopen(file.path().c_str(), "wb1");
  gzwrite(stream, text.data(), static_cast<unsigned>(text.size()));
  gzclose(stream);
  return content_of(file.path());
}

/// Reads `content` from a file called `name`.
inline Structure read_text(const std::string& name, const std::string& content, std::int64_t frame = 0) {
  return read_structure(ScratchFile{name, content}.path(), frame);
}

/// Checks that such a file is refused with these `words`.
inline void check_refused(const std::string& name, const std::string& content, std::string_view words,
                          std::int64_t frame = 0) {
  check_throws<InvalidInput>([&] { read_text(name, content, frame); }, words);
}

/// `text` with every `from` replaced by `to`. There must be one.
inline std::string replaced(std::string text, const std::string& from, const std::string& to) {
  BOOST_REQUIRE(text.find(from) != std::string::npos);
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
  return text;
}

inline std::string repeated(const std::string& text, int times) {
  std::string all;
  for (int time = 0; time < times; ++time) all += text;
  return all;
}

/// Checks that each component is within `tolerance` of the one expected.
inline void check_close(const Vectors& found, const Vectors& expected, double tolerance = 1e-12) {
  BOOST_REQUIRE_EQUAL(found.size(), expected.size());
  for (std::size_t item = 0; item < found.size(); ++item) {
    for (int axis = 0; axis < 3; ++axis) BOOST_CHECK_SMALL(found[item][axis] - expected[item][axis], tolerance);
  }
}

/// Checks the vectors and the periodic axes of a cell.
inline void check_cell(const Cell& cell, const Vectors& vectors, Axes periodic = {true, true, true},
                       double tolerance = 1e-12) {
  check_close({cell.vectors.begin(), cell.vectors.end()}, vectors, tolerance);
  BOOST_CHECK(cell.periodic == periodic);
}

/// Checks that two structures are exactly equal.
inline void check_same(const Structure& found, const Structure& expected) {
  BOOST_CHECK(found.cell.vectors == expected.cell.vectors);
  BOOST_CHECK(found.cell.periodic == expected.cell.periodic);
  BOOST_CHECK(found.species == expected.species);
  BOOST_CHECK(found.positions == expected.positions);
  BOOST_CHECK(found.velocities == expected.velocities);
  BOOST_CHECK(found.velocity_unit == expected.velocity_unit);
}

/// The ways in which editors save a text.
inline std::vector<std::string> saved_forms(const std::string& clean) {
  return {replaced(clean, "\n", "\r\n"), replaced(clean, "\n", " \t\n"), "\xEF\xBB\xBF" + clean, clean + "\n\n",
          clean.substr(0, clean.size() - 1)};
}

/// Checks that the ways in which editors save a file do not change what is read.
inline void check_saved_forms(const std::string& name, const std::string& clean) {
  const Structure expected = read_text(name, clean);
  for (const std::string& saved : saved_forms(clean)) {
    check_same(read_text(name, saved), expected);
    check_same(read_text(name, saved, -1), expected);
  }
}

}  // namespace lanewise::test
