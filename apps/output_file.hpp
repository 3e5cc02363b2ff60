/// @file
/// Writes results without destroying earlier ones, and without leaving half a record.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace lanewise::app {

/// Which existing files an output may replace.
struct OverwriteRules {
  bool overwrite = false;
  std::vector<std::filesystem::path> inputs;  ///< never replaced
  std::string_view remedy = "pass --overwrite to replace it";
};

/// An open file, or none.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_{number} {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(Descriptor&& other) noexcept;
  ~Descriptor() { close(); }

  [[nodiscard]] int number() const { return number_; }

  /// @returns false if the file system reports a failed write only now.
  bool close();

 private:
  int number_;
};

/// A file, device or pipe that takes whole records. Until the first write, destroying it leaves the disk as it was.
/// A regular file is locked against other OutputFiles. Every failure to write throws an Error.
class OutputFile {
 public:
  /// @throws Error if the rules protect the file, it is locked or it cannot be opened. An empty one is not protected.
  OutputFile(std::filesystem::path path, const OverwriteRules& rules);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  /// Whether this is a regular file and not also a standard stream. Nothing else can be read back or cut short.
  [[nodiscard]] bool regular() const { return regular_; }

  /// The bytes written or kept.
  [[nodiscard]] std::int64_t size() const { return size_; }

  /// After a failure, a file ends with the record before.
  void write(std::string_view record);

  /// Writes over the first bytes of a regular file.
  void rewrite_start(std::string_view bytes);

  /// Exchanges the whole of a regular file: even after a crash, the disk holds the old contents or the new.
  void replace(std::string_view contents);

  /// The bytes of a regular file from `first` up to `last`, or to its end if that comes sooner.
  [[nodiscard]] std::string read_back(std::int64_t first, std::int64_t last) const;

  /// Counts what a regular file holds, up to `bytes`, as written.
  void keep(std::int64_t bytes) { size_ = bytes; }

  /// Cuts off what was neither written nor kept. Records follow on from there.
  void drop_the_rest();

  /// Waits until the contents and the name are on the disk.
  void sync();

  void close();

 private:
  void lock();

  std::filesystem::path path_;
  Descriptor file_;
  bool created_ = false;
  bool regular_ = false;
  std::int64_t size_ = 0;
};

/// Whether both paths lead to one regular file.
bool same_regular_file(const std::filesystem::path& first, const std::filesystem::path& second);

/// Writes to standard output at once.
/// @throws Error if the write fails.
void print_result(std::string_view text);

}  // namespace lanewise::app
