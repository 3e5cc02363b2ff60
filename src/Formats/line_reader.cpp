#include <algorithm>
#include <cerrno>
#include <cstring>
#include <string>
#include <system_error>

#include <zlib.h>

#include <lanewise/Formats/fields.hpp>
#include <lanewise/Formats/line_reader.hpp>

namespace lanewise::formats {
namespace {

constexpr std::size_t first_buffer_bytes = std::size_t{64} << 10;
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

void check_stream(gzFile file) {
  int status = Z_OK;
  gzerror(file, &status);
  if (status == Z_ERRNO) refuse("cannot read the file: {}", std::generic_category().message(errno));
  if (status == Z_BUF_ERROR) refuse("the gzip data is truncated");
  if (status != Z_OK) refuse("the gzip data is corrupt");
}

std::unique_ptr<gzFile_s, int (*)(gzFile)> open_file(const std::filesystem::path& path) {
  gzFile file = gzopen(path.c_str(), "rb");
  if (file == nullptr) refuse("cannot open the file: {}", std::generic_category().message(errno));
  return {file, gzclose};
}

}  // namespace

std::string read_bytes(const std::filesystem::path& path, std::size_t most) {
  const auto file = open_file(path);
  std::string bytes;
  for (int added = 1; added > 0 && bytes.size() < most;) {
    const std::size_t kept = bytes.size();
    bytes.resize(kept + std::min(first_buffer_bytes, most - kept));
    added = gzread(file.get(), &bytes[kept], static_cast<unsigned>(bytes.size() - kept));
    check_stream(file.get());
    bytes.resize(kept + added);
  }
  return bytes;
}

bool is_longer_than(const std::filesystem::path& path, std::size_t bytes) {
  const auto file = open_file(path);
  gzdirect(file.get());  // lets zlib see that it can jump in a plain file
  gzseek(file.get(), static_cast<z_off_t>(bytes), SEEK_SET);
  return gzgetc(file.get()) >= 0;
}

void refuse_at(const std::filesystem::path& path, const std::optional<LineReader>& lines, const InvalidInput& error) {
  const std::int64_t line = lines ? lines->line_number() : 0;
  refuse("{}{}: {}", path.string(), line > 0 ? fmt::format(", line {}", line) : "", error.what());
}

LineReader::LineReader(const std::filesystem::path& path) : file_{open_file(path)} {
  buffer_.resize(first_buffer_bytes);
  unread_ = std::string_view{buffer_.data(), buffer_.size()}.substr(0, 0);
}

std::optional<std::string_view> LineReader::next() {
  on_line_ = false;
  std::string_view line = buffer_line();
  if (line.empty()) return std::nullopt;
  on_line_ = true;
  ++lines_read_;
  if (line.size() > max_line_bytes) refuse("the line is longer than the limit of {} MiB", max_line_bytes >> 20);
  last_line_bytes_ = line.size();
  unread_.remove_prefix(line.size());

  if (line.starts_with(byte_order_mark)) line.remove_prefix(byte_order_mark.size());
  line = trim_end(line);
  if (line.find('\r') != std::string_view::npos) refuse("a carriage return alone: lines must end in LF or CRLF");
  blank_run_bytes_ = line.empty() ? blank_run_bytes_ + last_line_bytes_ : 0;
  if (blank_run_bytes_ > max_line_bytes) refuse("blank lines run past the limit of {} MiB", max_line_bytes >> 20);
  return line;
}

std::optional<std::string_view> LineReader::next_filled() {
  auto line = next();
  while (line && line->empty()) line = next();
  return line;
}

void LineReader::put_back() {
  unread_ = {unread_.data() - last_line_bytes_, unread_.size() + last_line_bytes_};
  --lines_read_;
}

LineReader::Place LineReader::place() const { return {gztell(file_.get()) - std::ssize(unread_), lines_read_}; }

void LineReader::go_back_to(Place place) {
  if (gzseek(file_.get(), place.bytes, SEEK_SET) < 0)
    refuse("cannot go back in a pipe, to a frame counted from the end");
  unread_ = unread_.substr(0, 0);
  lines_read_ = place.lines;
  blank_run_bytes_ = 0;
}

void LineReader::skip_rest() {
  while (next()) continue;
}

void LineReader::verify_checksum() {
  if (gzdirect(file_.get()) == 0) skip_rest();
}

/// The next line with its line end, or as much of it as shows that it is too long.
std::string_view LineReader::buffer_line() {
  do {
    if (const std::size_t end = unread_.find('\n'); end != std::string_view::npos) return unread_.substr(0, end + 1);
  } while (unread_.size() <= max_line_bytes && refill());
  return unread_;
}

bool LineReader::refill() {
  const std::size_t kept = unread_.size();
  std::memmove(buffer_.data(), unread_.data(), kept);
  if (kept == buffer_.size()) buffer_.resize(2 * kept);
  const int added = gzread(file_.get(), buffer_.data() + kept, static_cast<unsigned>(buffer_.size() - kept));
  check_stream(file_.get());
  unread_ = {buffer_.data(), kept + static_cast<std::size_t>(added)};
  if (unread_.find('\0', kept) != std::string_view::npos) refuse("the file is binary or UTF-16, not UTF-8 text");
  return added > 0;
}

}  // namespace lanewise::formats
