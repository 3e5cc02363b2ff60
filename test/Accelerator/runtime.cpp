// Devices, streams, buffers and graphs, on every platform.
#include <numeric>
#include <random>

#include <lanewise/Accelerator/scan.hpp>

#include "support/kernels.hpp"

using namespace lanewise;
using test::check_throws;

namespace {

struct AddIndex {
  int* values;
  LANEWISE_HOST_DEVICE void operator()(std::int64_t index) const { values[index] += static_cast<int>(index); }
};

struct Tally {
  int* sum_least_greatest;
  LANEWISE_HOST_DEVICE void operator()(std::int64_t index) const {
    atomic_add(&sum_least_greatest[0], static_cast<int>(index));
    atomic_min(&sum_least_greatest[1], static_cast<int>(index) - 5);
    atomic_max(&sum_least_greatest[2], static_cast<int>(index));
  }
};

struct Raise {
  int* flag;
  LANEWISE_HOST_DEVICE void operator()(std::int64_t /*index*/) const { *flag = 1; }
};

std::vector<int> multiples(int count, int factor) {
  std::vector<int> values(count);
  for (int i = 0; i < count; ++i) values[i] = factor * i;
  return values;
}

}  // namespace

BOOST_AUTO_TEST_CASE(devices_end_with_the_cpu_and_the_best_comes_first) {
  const std::vector<Device> all = devices();
  BOOST_TEST((all.back().platform == Platform::cpu));
  BOOST_TEST(best_device().name == all.front().name);
  for (const Device& device : all)
    BOOST_TEST((device.memory_bytes > 0 && device.multiprocessors > 0 && device.lanes > 0));
  check_throws<Error>([] { find_device(test::device().platform, 999); }, "device 999");
}

BOOST_AUTO_TEST_CASE(for_each_visits_each_index_once) {
  Stream stream{test::device()};
  for (const int count : {0, 1, 127, 128, 129, 10'001}) {
    Buffer<int> values = upload(stream, multiples(count, 1));
    for_each<compiled_platform>(stream, count, AddIndex{values.data()});
    BOOST_TEST(download(stream, values) == multiples(count, 2));
  }
}

BOOST_AUTO_TEST_CASE(atomics_lose_no_update) {
  Stream stream{test::device()};
  Buffer<int> tally = upload(stream, std::vector<int>(3));
  for_each<compiled_platform>(stream, 20'000, Tally{tally.data()});
  BOOST_TEST((download(stream, tally) == std::vector<int>{199'990'000, -5, 19'999}));
}

BOOST_AUTO_TEST_CASE(a_graph_runs_when_replayed_and_not_when_captured) {
  Stream stream{test::device()};
  Buffer<int> values = upload(stream, multiples(500, 0));
  Buffer<int> copied{stream, 500};
  const Graph graph = stream.capture([&] {
    for_each<compiled_platform>(stream, 500, AddIndex{values.data()});
    lanewise::copy(stream, values, copied);
  });
  BOOST_TEST(download(stream, values) == multiples(500, 0));
  for (int replay = 0; replay < 3; ++replay) graph.replay();
  BOOST_TEST(download(stream, copied) == multiples(500, 3));
}

BOOST_AUTO_TEST_CASE(a_failed_capture_leaves_the_stream_usable) {
  Stream stream{test::device()};
  check_throws<Error>([&] { stream.capture([&] { stream.synchronize(); }); }, "waiting for");
  BOOST_TEST(download(stream, upload(stream, multiples(9, 2))) == multiples(9, 2));
}

BOOST_AUTO_TEST_CASE(a_gate_is_read_when_the_kernel_runs) {
  Stream stream{test::device()};
  Buffer<int> values = upload(stream, multiples(300, 0));
  Buffer<int> gate = upload(stream, std::vector{0});
  const Graph graph = stream.capture([&] {
    stream.when(gate.data(), [&] { for_each<compiled_platform>(stream, 300, AddIndex{values.data()}); });
    for_each<compiled_platform>(stream, 1, Raise{gate.data()});
  });
  for (int replay = 0; replay < 3; ++replay) graph.replay();
  BOOST_TEST(download(stream, values) == multiples(300, 2));
}

BOOST_AUTO_TEST_CASE(an_event_orders_two_streams) {
  Stream first{test::device()};
  Stream second{test::device()};
  constexpr int count = 30'000;
  Buffer<int> values = upload(first, multiples(count, 0));
  const Event start = first.record();
  for (int pass = 0; pass < 5; ++pass) for_each<compiled_platform>(first, count, AddIndex{values.data()});
  const Event done = first.record();
  second.wait(done);
  BOOST_TEST(download(second, values) == multiples(count, 5));
  BOOST_TEST(done.seconds_since(start) > 0);
}

BOOST_AUTO_TEST_CASE(out_of_memory_names_the_size_and_the_device_stays_usable) {
  Stream stream{test::device()};
  check_throws<OutOfMemory>([&] { const Buffer<double> huge{stream, std::size_t{1} << 44}; }, "140737488355328 bytes");
  check_throws<OutOfMemory>([&] { const Buffer<double> huge{stream, std::size_t{1} << 62}; }, "out of memory");
  Buffer<int> values = upload(stream, multiples(10, 0));
  for_each<compiled_platform>(stream, 10, AddIndex{values.data()});
  BOOST_TEST(download(stream, values) == multiples(10, 1));
}

BOOST_AUTO_TEST_CASE(a_stream_counts_its_buffers) {
  Stream stream{test::device()};
  Buffer<int> kept{stream, 100};
  {
    const Buffer<double> passing{stream, 50};
    BOOST_TEST(stream.allocated_bytes() == 800U);
  }
  const Buffer<int> moved = std::move(kept);
  BOOST_TEST(stream.allocated_bytes() == 400U);
  BOOST_TEST(stream.peak_bytes() == 800U);
  check_throws<InvalidInput>([&] { lanewise::copy(stream, moved, std::vector<int>(7)); }, "100 elements");
}

BOOST_AUTO_TEST_CASE(a_fault_is_thrown_once_at_the_next_synchronisation) {
  Stream stream{test::device()};
  for_each<compiled_platform>(stream, 1, Raise{stream.queue().fault_flag("a planted fault")});
  check_throws<InvalidInput>([&] { stream.synchronize(); }, "a planted fault");
  BOOST_CHECK_NO_THROW(stream.synchronize());
}

BOOST_AUTO_TEST_CASE(prefix_sums_pass_32_bits) {
  Stream stream{test::device()};
  std::mt19937 random{1};
  for (const std::size_t size : {0, 1, 1023, 1024, 1025, 50'001, test::emulated() ? 7 : 3'000'001}) {
    std::vector<int> counts(size);
    for (int& count : counts) count = static_cast<int>(random() >> 2);
    std::vector<std::int64_t> expected(size + 1);
    std::inclusive_scan(counts.begin(), counts.end(), expected.begin() + 1, std::plus{}, std::int64_t{0});
    const Buffer<int> on_device = upload(stream, counts);
    Buffer<std::int64_t> offsets{stream, size + 1};
    prefix_sums(stream, on_device, offsets);
    BOOST_TEST(download(stream, offsets) == expected);
  }
}
