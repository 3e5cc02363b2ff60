/// @file
/// Writes results without destroying earlier ones, and without leaving half a record.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>
#include <vector>

namespace lanewise::app {

/// Which existing files an output may replace.
struct OverwriteRules {
  bool overwrite = false;
  std::vector<std::filesystem::path> inputs;  ///< never replaced
};

/// A file, device or pipe that takes whole records. Until the first write, destroying it leaves the disk as it was.
class OutputFile {
 public:
  /// @throws Error if the rules protect the file or it cannot be opened. An empty file needs no permission.
  OutputFile(std::filesystem::path path, const OverwriteRules& rules);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  /// @throws Error if the write fails; a file then ends with the record before.
  void write(std::string_view record);

  /// @throws Error if the file system reports a failed write only now.
  void close();

 private:
  std::filesystem::path path_;
  int descriptor_ = -1;
  bool created_ = false;
  bool truncatable_ = false;  ///< a regular file that is not also a standard stream
  std::int64_t written_bytes_ = 0;
};

/// Whether both paths lead to one regular file.
bool same_regular_file(const std::filesystem::path& first, const std::filesystem::path& second);

/// Writes to standard output at once.
/// @throws Error if the write fails.
void print_result(std::string_view text);

}  // namespace lanewise::app
