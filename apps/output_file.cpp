#include "output_file.hpp"

#include <cerrno>
#include <cstring>
#include <optional>
#include <string>
#include <utility>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <lanewise/Accelerator/error.hpp>

namespace lanewise::app {
namespace {

namespace fs = std::filesystem;

constexpr mode_t permissions = 0666;

Error write_error(const std::string& destination, int cause = errno) {
  return Error{"cannot write " + destination + ": " + std::strerror(cause)};
}

bool write_all(int descriptor, std::string_view text) {
  while (!text.empty()) {
    const ssize_t count = ::write(descriptor, text.data(), text.size());
    if (count < 0) return false;
    text.remove_prefix(count);
  }
  return true;
}

bool is_open_as(const struct stat& file, int descriptor) {
  struct stat open{};
  return ::fstat(descriptor, &open) == 0 && open.st_dev == file.st_dev && open.st_ino == file.st_ino;
}

std::optional<int> standard_stream_to(const struct stat& file) {
  for (const int descriptor : {STDOUT_FILENO, STDERR_FILENO}) {
    if (is_open_as(file, descriptor)) return descriptor;
  }
  return std::nullopt;
}

/// A file system without locks must not keep anyone from writing.
bool lock_unless_taken(const Descriptor& file) {
  return ::flock(file.number(), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

/// Not every file system can, so a failure counts for nothing.
void sync_folder_of(const fs::path& path) {
  std::error_code ignored;
  ::fsync(Descriptor{::open(fs::canonical(path, ignored).parent_path().c_str(), O_RDONLY)}.number());
}

}  // namespace

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
  std::swap(number_, other.number_);
  return *this;
}

bool Descriptor::close() { return number_ < 0 || ::close(std::exchange(number_, -1)) == 0; }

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
    file_ = Descriptor{::dup(*stream)};  // shares the stream's position, which opening the file again would not
  } else {
    regular_ = created_ || S_ISREG(file.st_mode);
    const int flags = (regular_ ? O_RDWR : O_WRONLY) | (created_ ? O_CREAT | O_EXCL : 0);
    file_ = Descriptor{::open(path_.c_str(), flags, permissions)};
  }
  if (file_.number() < 0) throw write_error(path_.string());
  if (!regular_) return;
  lock();
  if (!rules.overwrite && fs::file_size(path_) > 0) {
    throw InvalidInput{path_.string() + " already exists; " + std::string{rules.remedy}};
  }
}

OutputFile::~OutputFile() {
  if (file_.number() >= 0 && created_ && size_ == 0) ::unlink(path_.c_str());
}

void OutputFile::lock() {
  // If the name leads elsewhere by now, the file's writer has just replaced it.
  struct stat named{};
  if (!lock_unless_taken(file_) || ::stat(path_.c_str(), &named) != 0 || !is_open_as(named, file_.number())) {
    throw Error{path_.string() + " is being written by another run; wait for its end, or write elsewhere"};
  }
}

void OutputFile::write(std::string_view record) {
  if (size_ == 0) drop_the_rest();
  if (!write_all(file_.number(), record)) {
    const int cause = errno;
    drop_the_rest();
    throw write_error(path_.string(), cause);
  }
  size_ += std::ssize(record);
}

void OutputFile::rewrite_start(std::string_view bytes) {
  if (regular_ && ::pwrite(file_.number(), bytes.data(), bytes.size(), 0) != std::ssize(bytes)) {
    throw write_error(path_.string());
  }
}

void OutputFile::replace(std::string_view contents) {
  if (!regular_) return write(contents);
  const fs::path target = fs::weakly_canonical(path_);  // a link stays a link
  const fs::path partial = target.string() + ".partial";
  Descriptor fresh{::open(partial.c_str(), O_RDWR | O_CREAT | O_TRUNC | O_NOFOLLOW, permissions)};
  if (fresh.number() < 0) throw write_error(partial.string());
  if (!lock_unless_taken(fresh) || !write_all(fresh.number(), contents) || ::fsync(fresh.number()) != 0 ||
      ::rename(partial.c_str(), target.c_str()) != 0) {
    const int cause = errno;
    ::unlink(partial.c_str());
    throw write_error(path_.string(), cause);
  }
  file_ = std::move(fresh);
  size_ = std::ssize(contents);
  sync_folder_of(target);
}

std::string OutputFile::read_back(std::int64_t first, std::int64_t last) const {
  std::string bytes(last - first, '\0');
  const ssize_t count = ::pread(file_.number(), bytes.data(), bytes.size(), first);
  if (count < 0) throw Error{"cannot read " + path_.string() + ": " + std::strerror(errno)};
  bytes.resize(count);
  return bytes;
}

void OutputFile::drop_the_rest() {
  if (regular_ && (::ftruncate(file_.number(), size_) != 0 || ::lseek(file_.number(), size_, SEEK_SET) < 0)) {
    throw write_error(path_.string());
  }
}

void OutputFile::sync() {
  if (!regular_) return;
  if (::fsync(file_.number()) != 0) throw write_error(path_.string());
  sync_folder_of(path_);
}

void OutputFile::close() {
  if (!file_.close()) throw write_error(path_.string());
}

bool same_regular_file(const fs::path& first, const fs::path& second) {
  std::error_code missing;
  return fs::is_regular_file(first, missing) && fs::equivalent(first, second, missing);
}

void print_result(std::string_view text) {
  if (!write_all(STDOUT_FILENO, text)) throw write_error("to standard output");
}

}  // namespace lanewise::app
