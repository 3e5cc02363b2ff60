/// @file
/// Reads a plain or gzipped file, as bytes or a line at a time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <lanewise/Accelerator/error.hpp>

struct gzFile_s;

namespace lanewise::formats {

/// The most bytes in one line, and in one run of blank lines.
inline constexpr std::size_t max_line_bytes = std::size_t{16} << 20;

/// Hands out lines without trailing blanks or a byte-order mark. A line is valid until the next one is read.
class LineReader {
 public:
  /// A place between two lines.
  struct Place {
    std::int64_t bytes = 0;
    std::int64_t lines = 0;
  };

  explicit LineReader(const std::filesystem::path& path);

  /// The next line, or nothing at the end of the file.
  std::optional<std::string_view> next();

  /// The next line that is not blank.
  std::optional<std::string_view> next_filled();

  /// Makes the line just read the next one again.
  void put_back();

  /// The place before the next line.
  [[nodiscard]] Place place() const;

  void go_back_to(Place place);

  /// Moves past every line that is left.
  void skip_rest();

  /// Reads a gzipped file to its end, where its checksum is.
  void verify_checksum();

  /// The line just read, counted from 1. It is 0 after the last line and after a failure of the file as a whole.
  [[nodiscard]] std::int64_t line_number() const { return on_line_ ? lines_read_ : 0; }

 private:
  std::string_view buffer_line();
  bool refill();

  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::vector<char> buffer_;
  std::string_view unread_;
  std::size_t last_line_bytes_ = 0;
  std::size_t blank_run_bytes_ = 0;
  std::int64_t lines_read_ = 0;
  bool on_line_ = false;
};

/// The start of a file: all of it, or else `most` bytes.
std::string read_bytes(const std::filesystem::path& path, std::size_t most);

/// Whether a file holds more than `bytes` once it is unpacked. Finding out takes no memory.
bool is_longer_than(const std::filesystem::path& path, std::size_t bytes);

/// Throws `error` again, with the file and the line that was being read before its cause.
[[noreturn]] void refuse_at(const std::filesystem::path& path, const std::optional<LineReader>& lines,
                            const InvalidInput& error);

}  // namespace lanewise::formats
