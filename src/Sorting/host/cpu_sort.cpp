// The CPU platform: Highway's vqsort on unsigned elements that rise in the order wanted. Short segments go to a thread
// each; the threads split a long one among themselves by sampled pivots.
#include <algorithm>
#include <cstring>
#include <numeric>
#include <vector>

#include <hwy/contrib/sort/vqsort.h>
#include <omp.h>

#include <lanewise/Accelerator/cpu_launch.hpp>
#include <lanewise/Accelerator/host_queue.hpp>
#include <lanewise/Sorting/host/job.hpp>
#include <lanewise/Sorting/network.hpp>

namespace lanewise::detail {
namespace {

/// A longer segment is worth the work of several threads.
constexpr std::int64_t longest_for_one_thread = 1 << 16;

/// Up to here, a network is quicker than a call of vqsort.
constexpr int longest_for_a_network = 32;

template <class Element>
void vector_sort(Element* elements, std::int64_t count) {
  static constexpr auto networks = []<int... Less>(std::integer_sequence<int, Less...>) {
    return std::array<std::span<const Comparator>, sizeof...(Less) + 1>{{{}, network<NetworkKind::sort, Less + 1>...}};
  }(std::make_integer_sequence<int, longest_for_a_network>{});
  if (count <= longest_for_a_network) {
    for (const Comparator wires : networks[count]) {
      const Element low = elements[wires.low];
      const Element high = elements[wires.high];
      if constexpr (std::is_integral_v<Element>) {
        const Element swapped = (low ^ high) & -Element{high < low};  // a branch here would be mispredicted
        elements[wires.low] = low ^ swapped;
        elements[wires.high] = high ^ swapped;
      } else if (high < low) {
        std::swap(elements[wires.low], elements[wires.high]);
      }
    }
    return;
  }
  thread_local const hwy::Sorter sorter;
  sorter(elements, count, hwy::SortAscending{});
}

/// An element is a key's code or, where ties matter, its digest above its position in the segment.
template <class Bits, class Element>
struct CpuSorter {
  static constexpr bool placed = sizeof(Element) > sizeof(Bits);

  JobOrder<Bits> order;
  SortArrays in;
  SortArrays out;
  int value_bytes;

  [[nodiscard]] Element element(std::int64_t begin, std::int64_t position) const {
    if constexpr (!placed) {
      return order.codec.encode(static_cast<const Bits*>(in.keys)[begin + position]);
    } else if constexpr (sizeof(Element) == 8) {
      return Element{order.digest_at(in.keys, begin + position)} << 32 | position;
    } else {
      return {.lo = static_cast<std::uint64_t>(position), .hi = order.digest_at(in.keys, begin + position)};
    }
  }

  /// Sorts elements of the segment at `begin`, and writes their keys and values from `target` on.
  void finish(Element* elements, std::int64_t count, std::int64_t begin, std::int64_t target) const {
    vector_sort(elements, count);
    for (std::int64_t i = 0; i < count; ++i) {
      if constexpr (!placed) {
        static_cast<Bits*>(out.keys)[target + i] = order.codec.decode(elements[i]);
      } else if constexpr (sizeof(Element) == 8) {
        move_item<Bits>(in, begin + static_cast<std::uint32_t>(elements[i]), out, target + i, value_bytes);
      } else {
        move_item<Bits>(in, begin + elements[i].lo, out, target + i, value_bytes);
      }
    }
  }

  void sort_alone(Segment segment, Element* elements) const {
    const std::int64_t count = segment.end - segment.begin;
    for (std::int64_t i = 0; i < count; ++i) elements[i] = element(segment.begin, i);
    finish(elements, count, segment.begin, segment.begin);
  }

  void sort_together(Segment segment, Element* elements, int threads) const {
    if (threads == 1) return sort_alone(segment, elements);
    const std::int64_t count = segment.end - segment.begin;
    const std::size_t buckets = std::bit_ceil(static_cast<unsigned>(threads));
    constexpr std::size_t samples_per_bucket = 512;
    std::vector<Element> samples(buckets * samples_per_bucket);
    for (std::size_t i = 0; i < samples.size(); ++i) {
      samples[i] = element(segment.begin, static_cast<std::int64_t>((i * 0x9E3779B97F4A7C15 >> 8) % count));
    }
    vector_sort(samples.data(), std::ssize(samples));
    std::vector<Element> pivots(buckets);
    for (std::size_t bucket = 0; bucket < buckets; ++bucket) pivots[bucket] = samples[bucket * samples_per_bucket];

    // Each thread counts its share's elements in each bucket, and then deals them out.
    const std::int64_t share = divide_up(count, threads);
    std::vector<std::int64_t> starts(buckets * threads + 1);
    const auto deal = [&](bool counting) {
      parallel_ranges(threads, count, share, [&](std::int64_t begin, std::int64_t end) {
        std::vector<std::int64_t> next(buckets);
        const auto start_of = [&](std::size_t bucket) -> std::int64_t& {
          return starts[bucket * threads + begin / share];
        };
        for (std::size_t bucket = 0; bucket < buckets; ++bucket) next[bucket] = start_of(bucket);
        const CpuSorter own = *this;
        for (std::int64_t i = begin; i < end; ++i) {
          const Element item = own.element(segment.begin, i);
          std::size_t bucket = 0;
          for (std::size_t step = buckets / 2; step > 0; step /= 2) bucket += step * !(item < pivots[bucket + step]);
          if (!counting) elements[next[bucket]] = item;
          ++next[bucket];
        }
        for (std::size_t bucket = 0; counting && bucket < buckets; ++bucket) start_of(bucket) = next[bucket];
      });
    };
    deal(true);
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), std::int64_t{0});
    deal(false);
    run_tasks(threads, static_cast<std::int64_t>(buckets), [&](std::int64_t bucket) {
      const std::int64_t start = starts[bucket * threads];
      finish(elements + start, starts[(bucket + 1) * threads] - start, segment.begin, segment.begin + start);
    });
  }
};

template <class Element, class Bits>
void sort_as(Stream& stream, const SortJob& job, const Segments& segments, const JobOrder<Bits>& order) {
  using Sorter = CpuSorter<Bits, Element>;
  const int threads = stream.device().multiprocessors;
  const std::int64_t room = smaller(longest_for_one_thread, job.count);
  const std::int64_t tasks = smaller<std::int64_t>(segments.size(), divide_up(job.count + 1, 4096));
  // Gathering by position needs the input to stay as it is.
  const std::int64_t key_bytes = Sorter::placed && job.keys_in_place() ? job.count * job.key_bytes : 0;
  const std::int64_t value_bytes = job.values_in_place() ? job.count * job.value_bytes : 0;
  const std::int64_t most_elements = larger(job.count, tasks > 1 ? room * threads : 0);
  const auto scratch = scratch_pieces(stream, {most_elements * std::int64_t{sizeof(Element)}, key_bytes, value_bytes});
  const Sorter sorter{order,
                      {key_bytes > 0 ? scratch[1] : job.in.keys, value_bytes > 0 ? scratch[2] : job.in.values},
                      job.out,
                      job.value_bytes};
  int* const fault = stream.queue().fault_flag(invalid_segments_message);

  launch_on_host(stream, [=] {
    if (key_bytes > 0) std::memcpy(sorter.in.keys, job.in.keys, key_bytes);
    if (value_bytes > 0) std::memcpy(sorter.in.values, job.in.values, value_bytes);
    auto* const elements = static_cast<Element*>(scratch[0]);
    int any_long = 0;
    parallel_ranges(
        threads, segments.size(), divide_up(segments.size(), tasks), [&](std::int64_t begin, std::int64_t end) {
          Element* const own = elements + (tasks > 1 && threads > 1 ? omp_get_thread_num() * room : 0);
          for (Segment segment{}; begin < end; ++begin) {
            if (!segments.find(begin, job.count, segment)) store_relaxed(fault, 1);
            segment.end - segment.begin <= room ? sorter.sort_alone(segment, own) : store_relaxed(&any_long, 1);
          }
        });
    for (std::int64_t index = 0; any_long != 0 && index < segments.size(); ++index) {
      Segment segment{};
      segments.find(index, job.count, segment);
      if (segment.end - segment.begin > room) sorter.sort_together(segment, elements, threads);
    }
  });
}

}  // namespace

void sort_on_this_thread(std::span<std::uint64_t> keys) { vector_sort(keys.data(), std::ssize(keys)); }

void sort_on_cpu(Stream& stream, const SortJob& job, const Segments& segments) {
  visit_order(job, [&]<class Bits>(const JobOrder<Bits>& order) {
    if (!job.ties_matter) return sort_as<Bits>(stream, job, segments, order);
    if constexpr (sizeof(Bits) == 4) {
      if (job.count >> 32 == 0) return sort_as<std::uint64_t>(stream, job, segments, order);
    }
    sort_as<hwy::uint128_t>(stream, job, segments, order);
  });
}

}  // namespace lanewise::detail
