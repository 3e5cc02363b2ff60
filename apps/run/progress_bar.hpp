/// @file
/// A progress bar on standard error.
#pragma once

#include <cstdint>

namespace lanewise::app {

/// Draws nothing unless standard error is a terminal, and erases itself at the end.
class ProgressBar {
 public:
  explicit ProgressBar(std::int64_t total_steps);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { erase(); }

  /// Shows that `steps`, at least one, took `seconds`.
  void draw(std::int64_t steps, double seconds) const;

  /// Frees the line for other output.
  void erase() const;

 private:
  std::int64_t total_steps_;
  bool on_terminal_;
};

}  // namespace lanewise::app
