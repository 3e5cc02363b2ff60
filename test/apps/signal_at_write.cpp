/// @file
/// A library for LD_PRELOAD that sends signal number SIGNAL to the program at call number SIGNAL_AT among those that
/// change files in the folder SIGNAL_IN. A kill strikes in the middle of a write.
#include <atomic>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <string>

#include <dlfcn.h>
#include <unistd.h>

namespace {

namespace fs = std::filesystem;

int number_in(const char* variable) { return std::stoi(std::getenv(variable)); }

/// A GPU's driver writes files of its own, which must not count.
bool is_chosen_call(const fs::path& file) {
  static std::atomic<int> calls = 0;
  std::error_code no_file;
  return fs::canonical(file, no_file).parent_path().filename() == std::getenv("SIGNAL_IN") &&
         ++calls == number_in("SIGNAL_AT");
}

fs::path path_of(int descriptor) { return "/proc/self/fd/" + std::to_string(descriptor); }

void send_signal() { ::kill(::getpid(), number_in("SIGNAL")); }

template <class Result, class... Arguments>
Result call_original(const char* name, Arguments... arguments) {
  return reinterpret_cast<Result (*)(Arguments...)>(::dlsym(RTLD_NEXT, name))(arguments...);
}

template <class Result, class... Arguments>
Result count_and_call(const fs::path& file, const char* name, Arguments... arguments) {
  if (is_chosen_call(file)) send_signal();
  return call_original<Result>(name, arguments...);
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names are reserved.
extern "C" {

ssize_t write(int file, const void* bytes, size_t count) {
  const bool chosen = is_chosen_call(path_of(file));
  const auto written = call_original<ssize_t>("write", file, bytes, chosen ? count / 2 : count);
  if (chosen) send_signal();
  return written;
}

ssize_t pwrite(int file, const void* bytes, size_t count, off_t offset) {
  return count_and_call<ssize_t>(path_of(file), "pwrite", file, bytes, count, offset);
}

int ftruncate(int file, off_t size) noexcept { return count_and_call<int>(path_of(file), "ftruncate", file, size); }

int rename(const char* from, const char* to) noexcept { return count_and_call<int>(from, "rename", from, to); }
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
