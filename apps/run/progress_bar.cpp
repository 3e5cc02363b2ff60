#include "run/progress_bar.hpp"

#include <cmath>
#include <cstdio>
#include <string>

#include <fmt/format.h>
#include <unistd.h>

namespace lanewise::app {

ProgressBar::ProgressBar() : on_terminal_{::isatty(STDERR_FILENO) != 0} {}

void ProgressBar::draw(double done, double seconds_left) const {
  if (!on_terminal_) return;
  constexpr int width = 30;
  const long long left = std::llround(seconds_left);
  fmt::print(stderr, "\r[{:<{}}] {:3.0f}%  {}:{:02}:{:02} left\033[K", std::string(std::lround(done * width), '#'),
             width, 100 * done, left / 3600, left / 60 % 60, left % 60);
}

void ProgressBar::erase() const {
  if (on_terminal_) std::fputs("\r\033[K", stderr);
}

}  // namespace lanewise::app
