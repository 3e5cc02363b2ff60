// Separate objects on several threads and streams at once.
#include <algorithm>
#include <future>

#include "strain/jobs.hpp"
#include "support/support.hpp"

using namespace lanewise;
using namespace lanewise::test;

BOOST_AUTO_TEST_CASE(threads_with_their_own_streams_get_the_results_of_one_thread) {
  const std::vector<Job> jobs = strain_jobs();
  Device chosen = device();
  if (chosen.platform == Platform::cpu) chosen.multiprocessors = 2;
  // The threads go first, so that they also race to load the kernels.
  const auto all_from = [&](std::size_t first) {
    Stream stream{chosen};
    std::vector<std::vector<double>> results(jobs.size());
    for (std::size_t turn = 0; turn < jobs.size(); ++turn) {
      const std::size_t job = (first + turn) % jobs.size();
      results[job] = jobs[job].run(stream, once);
    }
    return results;
  };
  std::vector<std::future<std::vector<std::vector<double>>>> threads(chosen.platform == Platform::cpu ? 3 : 12);
  for (std::size_t thread = 0; thread < threads.size(); ++thread)
    threads[thread] = std::async(std::launch::async, all_from, thread / 2 * 5);
  for (const auto& thread : threads) thread.wait();
  const auto expected = all_from(0);
  for (auto& thread : threads) {
    const auto results = thread.get();
    for (std::size_t job = 0; job < jobs.size(); ++job)
      BOOST_TEST((results[job] == expected[job]), jobs[job].name << " changed beside other threads");
  }
}
