#include "run/run_files.hpp"

#include <algorithm>
#include <utility>

#include <lanewise/Formats/checkpoint.hpp>
#include <lanewise/Formats/dcd.hpp>

namespace lanewise::app {
namespace {

namespace fs = std::filesystem;

std::string key_of(const OutputName& name) { return name->lexically_normal().string(); }

bool holds_anything(const fs::path& path) {
  std::error_code missing;
  return fs::is_regular_file(path, missing) && fs::file_size(path) > 0;
}

FileMark mark_of(const OutputFile& file, std::int64_t bytes, std::int64_t frame_interval) {
  constexpr std::int64_t tail_bytes = 4096;
  const std::int64_t header = frame_interval > 0 ? std::min<std::int64_t>(dcd_header_bytes, bytes) : 0;  // it changes
  return {bytes, fingerprint(file.read_back(std::max(header, bytes - tail_bytes), bytes)), frame_interval};
}

void check_unchanged(const OutputFile& file, const FileMark& mark, std::int64_t frame_interval) {
  const auto refuse = [&](const std::string& cause) {
    throw InvalidInput{"cannot resume: " + file.path().string() + cause +
                       ". Put that right, or give the output another name to go on in a new file"};
  };
  if (mark.frame_interval != frame_interval) {
    refuse(" has a frame every " + std::to_string(mark.frame_interval) + " steps, and trajectory_every is now " +
           std::to_string(frame_interval));
  }
  if (!file.regular() || std::cmp_less(fs::file_size(file.path()), mark.bytes)) {
    refuse(" is missing, or shorter than the " + std::to_string(mark.bytes) + " bytes that it had at the checkpoint");
  }
  if (mark_of(file, mark.bytes, frame_interval).tail != mark.tail) refuse(" has changed since the checkpoint");
}

}  // namespace

fs::path RunFiles::path_of(const OutputName& name) const { return options_.output_dir / *name; }

std::optional<Progress> RunFiles::load_checkpoint() {
  if (!options_.resume || !holds_anything(path_of(input_.checkpoint))) return std::nullopt;
  resumed_ = true;
  checkpoint_ = open_file("the checkpoint", input_.checkpoint, true, {});
  return read_progress(input_, checkpoint_->path());
}

OutputFile* RunFiles::open_file(const std::string& role, const OutputName& name, bool owned, std::string_view remedy) {
  if (!name) return nullptr;
  const fs::path path = path_of(name);
  for (const auto& [other_role, other] : files_) {
    if (same_regular_file(other.path(), path)) {
      throw InvalidInput{other_role + " and " + role + " are both " + other.path().string()};
    }
  }
  if (path.has_parent_path()) {
    std::error_code ignored;  // opening the file reports the cause
    fs::create_directories(path.parent_path(), ignored);
  }
  const OverwriteRules rules{.overwrite = options_.overwrite || owned, .inputs = input_.files, .remedy = remedy};
  return &files_.try_emplace(role, path, rules).first->second;
}

OutputFile* RunFiles::open_output(const std::string& role, const OutputName& name, const Progress& progress) {
  std::string remedy{OverwriteRules{}.remedy};
  if (options_.resume && !resumed_) {
    remedy = "there is no checkpoint in " + path_of(input_.checkpoint).string() + " to resume from, so " + remedy;
  }
  return open_file(role, name, name && progress.files.contains(key_of(name)), remedy);
}

OutputFile* RunFiles::open_series(const std::string& role, const OutputName& name, std::int64_t frame_interval,
                                  const Progress& progress) {
  OutputFile* file = open_output(role, name, progress);
  if (file == nullptr) return nullptr;
  if (const auto mark = progress.files.find(key_of(name)); mark != progress.files.end() && mark->second.bytes > 0) {
    check_unchanged(*file, mark->second, frame_interval);
    file->keep(mark->second.bytes);
  }
  if (file->regular()) series_.push_back({key_of(name), file, frame_interval});
  return file;
}

void RunFiles::open(const Progress& progress) {
  if (!resumed_) {
    checkpoint_ = open_file("the checkpoint", input_.checkpoint, false,
                            "pass --overwrite to start afresh, or --resume to go on from it");
  }
  log_ = open_series("the log", input_.log, 0, progress);
  for (const Stage& stage : input_.stages) {
    const auto& [name, format, every] = stage.trajectory;
    trajectories_.push_back(open_series(stage.name.empty() ? "the trajectory" : "the trajectory of stage " + stage.name,
                                        name, format == TrajectoryFormat::dcd ? every : 0, progress));
  }
  restart_ = open_output("the restart", input_.restart, progress);
}

void RunFiles::commit(Progress progress) {
  if (checkpoint_ == nullptr) return;
  sync();
  progress.files.clear();
  for (const auto& [name, file, frame_interval] : series_) {
    progress.files[name] = mark_of(*file, file->size(), frame_interval);
  }
  if (input_.restart) progress.files[key_of(input_.restart)] = {};
  checkpoint_->replace(format_progress(input_, std::move(progress)));
}

void RunFiles::rewind() {
  for (const Series& series : series_) series.file->drop_the_rest();
}

void RunFiles::sync() {
  for (const Series& series : series_) {
    if (series.file->size() > 0) series.file->sync();
  }
}

}  // namespace lanewise::app
