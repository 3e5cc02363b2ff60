/// @file
/// A progress bar on standard error.
#pragma once

namespace lanewise::app {

/// Draws nothing unless standard error is a terminal, and erases itself at the end.
class ProgressBar {
 public:
  ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { erase(); }

  [[nodiscard]] bool visible() const { return on_terminal_; }

  /// `done` goes from 0 to 1.
  void draw(double done, double seconds_left) const;

  /// Frees the line for other output.
  void erase() const;

 private:
  bool on_terminal_;
};

}  // namespace lanewise::app
