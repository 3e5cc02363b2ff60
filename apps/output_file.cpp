#include "output_file.hpp"

#include <cerrno>
#include <cstring>
#include <optional>
#include <string>
#include <utility>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <lanewise/Accelerator/error.hpp>

namespace lanewise::app {
namespace {

namespace fs = std::filesystem;

Error write_error(const std::string& destination) {
  return Error{"cannot write " + destination + ": " + std::strerror(errno)};
}

bool write_all(int descriptor, std::string_view text) {
  while (!text.empty()) {
    const ssize_t count = ::write(descriptor, text.data(), text.size());
    if (count < 0) return false;
    text.remove_prefix(count);
  }
  return true;
}

std::optional<int> standard_stream_to(const struct stat& file) {
  for (const int descriptor : {STDOUT_FILENO, STDERR_FILENO}) {
    struct stat stream{};
    if (::fstat(descriptor, &stream) == 0 && stream.st_dev == file.st_dev && stream.st_ino == file.st_ino) {
      return descriptor;
    }
  }
  return std::nullopt;
}

}  // namespace

OutputFile::OutputFile(fs::path path, const OverwriteRules& rules) : path_{std::move(path)} {
  for (const fs::path& input : rules.inputs) {
    if (same_regular_file(path_, input)) {
      throw InvalidInput{path_.string() + " is an input and is never overwritten; give the output another name"};
    }
  }
  struct stat file{};
  created_ = ::stat(path_.c_str(), &file) != 0;
  if (const std::optional<int> stream = created_ ? std::nullopt : standard_stream_to(file)) {
    // /dev/stdout and its like are links, so a file's own name here is an accident: `run a.toml > a.csv`.
    if (fs::is_regular_file(fs::symlink_status(path_))) {
      throw InvalidInput{path_.string() + " is both an output file and the target of a redirection"};
    }
    descriptor_ = ::dup(*stream);  // shares the stream's position, which opening the file again would not
  } else {
    truncatable_ = created_ || S_ISREG(file.st_mode);
    if (truncatable_ && file.st_size > 0 && !rules.overwrite) {
      throw InvalidInput{path_.string() + " already exists; pass --overwrite to replace it"};
    }
    descriptor_ = ::open(path_.c_str(), created_ ? O_WRONLY | O_CREAT | O_EXCL : O_WRONLY, 0666);
  }
  if (descriptor_ < 0) throw write_error(path_.string());
}

OutputFile::~OutputFile() {
  if (descriptor_ < 0) return;
  ::close(descriptor_);
  if (created_ && written_bytes_ == 0) ::unlink(path_.c_str());
}

void OutputFile::write(std::string_view record) {
  const auto drop_the_rest = [this] { return !truncatable_ || ::ftruncate(descriptor_, written_bytes_) == 0; };
  if (written_bytes_ == 0 && !drop_the_rest()) throw write_error(path_.string());
  if (!write_all(descriptor_, record)) {
    const int cause = errno;
    drop_the_rest();
    errno = cause;
    throw write_error(path_.string());
  }
  written_bytes_ += std::ssize(record);
}

void OutputFile::close() {
  if (::close(std::exchange(descriptor_, -1)) != 0) throw write_error(path_.string());
}

bool same_regular_file(const fs::path& first, const fs::path& second) {
  std::error_code missing;
  return fs::is_regular_file(first, missing) && fs::equivalent(first, second, missing);
}

void print_result(std::string_view text) {
  if (!write_all(STDOUT_FILENO, text)) throw write_error("to standard output");
}

}  // namespace lanewise::app
