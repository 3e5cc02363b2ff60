/// @file
/// A library for LD_PRELOAD that sends signal number SIGNAL to the program at the call number SIGNAL_AT among those
/// that change files. A kill strikes in the middle of a write.
#include <atomic>
#include <csignal>
#include <cstdlib>

#include <dlfcn.h>
#include <sys/stat.h>
#include <unistd.h>

namespace {

int number_in(const char* variable) { return static_cast<int>(std::strtol(std::getenv(variable), nullptr, 10)); }

bool is_chosen_call() {
  static std::atomic<int> calls = 0;
  return ++calls == number_in("SIGNAL_AT");
}

void send_signal() { ::kill(::getpid(), number_in("SIGNAL")); }

template <class Result, class... Arguments>
Result call_original(const char* name, Arguments... arguments) {
  return reinterpret_cast<Result (*)(Arguments...)>(::dlsym(RTLD_NEXT, name))(arguments...);
}

template <class Result, class... Arguments>
Result count_and_call(const char* name, Arguments... arguments) {
  if (is_chosen_call()) send_signal();
  return call_original<Result>(name, arguments...);
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names are reserved.
extern "C" {

ssize_t write(int file, const void* bytes, size_t count) {
  struct stat status{};
  const bool chosen =
      file > STDERR_FILENO && ::fstat(file, &status) == 0 && S_ISREG(status.st_mode) && is_chosen_call();
  const auto written = call_original<ssize_t>("write", file, bytes, chosen ? count / 2 : count);
  if (chosen) send_signal();
  return written;
}

ssize_t pwrite(int file, const void* bytes, size_t count, off_t offset) {
  return count_and_call<ssize_t>("pwrite", file, bytes, count, offset);
}

int ftruncate(int file, off_t size) noexcept { return count_and_call<int>("ftruncate", file, size); }

int rename(const char* from, const char* to) noexcept { return count_and_call<int>("rename", from, to); }
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
