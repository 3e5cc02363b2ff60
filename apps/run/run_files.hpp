/// @file
/// The files of a run, and what its checkpoint knows of them.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "output_file.hpp"
#include "run/input.hpp"
#include "run/progress.hpp"

namespace lanewise::app {

/// Nothing on the disk changes for good before the first commit(). A file that the input turns off is null.
class RunFiles {
 public:
  /// The input and the options must outlive this.
  RunFiles(const Input& input, const RunOptions& options) : input_{input}, options_{options} {}

  /// With --resume, locks and reads the checkpoint, if there is one.
  std::optional<Progress> load_checkpoint();

  /// Opens and locks the files of all stages.
  /// @throws Error if one is protected, in use, or not as the checkpoint left it.
  void open(const Progress& progress);

  /// Waits for the outputs to reach the disk, and then replaces the checkpoint by one that vouches for them.
  void commit(Progress progress);

  /// Cuts off all that the checkpoint does not vouch for.
  void rewind();

  void sync();

  [[nodiscard]] OutputFile* log() const { return log_; }
  [[nodiscard]] OutputFile* restart() const { return restart_; }
  [[nodiscard]] OutputFile* trajectory(std::size_t stage) const { return trajectories_[stage]; }

 private:
  /// A file that grows record by record.
  struct Series {
    std::string name;
    OutputFile* file;
    std::int64_t frame_interval;
  };

  [[nodiscard]] std::filesystem::path path_of(const OutputName& name) const;
  OutputFile* open_file(const std::string& role, const OutputName& name, bool owned, std::string_view remedy);
  OutputFile* open_output(const std::string& role, const OutputName& name, const Progress& progress);
  OutputFile* open_series(const std::string& role, const OutputName& name, std::int64_t frame_interval,
                          const Progress& progress);

  const Input& input_;
  const RunOptions& options_;
  std::map<std::string, OutputFile> files_;  ///< by role
  std::vector<Series> series_;
  bool resumed_ = false;
  OutputFile* checkpoint_ = nullptr;
  OutputFile* log_ = nullptr;
  OutputFile* restart_ = nullptr;
  std::vector<OutputFile*> trajectories_;
};

}  // namespace lanewise::app
