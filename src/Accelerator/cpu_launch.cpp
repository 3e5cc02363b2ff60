#include <exception>

#include <lanewise/Accelerator/cpu_launch.hpp>

namespace lanewise::detail {

bool has_wide_vectors() {
#if defined(__x86_64__)
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2");
#else
  return false;
#endif
}

void run_tasks(int threads, std::int64_t count, const std::function<void(std::int64_t)>& task) {
  if (threads == 1 || count <= 1) {
    for (std::int64_t index = 0; index < count; ++index) task(index);
    return;
  }
  std::exception_ptr failure;
#pragma omp parallel for num_threads(threads) schedule(guided)
  for (std::int64_t index = 0; index < count; ++index) {
    try {
      task(index);
    } catch (...) {
#pragma omp critical(lanewise_task_failure)
      failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace lanewise::detail
