// Segments of any lengths. One launch sorts those that fit a warp and queues the others by length; a launch for each
// queue follows.
#include <lanewise/Accelerator/launch.hpp>
#include <lanewise/Sorting/host/packed_segments.hpp>

namespace lanewise::detail {
namespace {

/// Calls `visit.template operator()<Kernel>(tile)` for the queues that the device has the shared memory for.
template <class Bits, int Index = 0, class Visit>
void for_each_queue(const Device& device, Visit visit) {
  if constexpr (Index < most_tile_queues) {
    constexpr int tile = SortTuning<Bits>::segment_tiles[Index];
    if (SortQueuedTiles<Bits, tile>::shared_bytes > device.shared_bytes) return;
    visit.template operator()<SortQueuedTiles<Bits, tile>>(tile);
    for_each_queue<Bits, Index + 1>(device, visit);
  }
}

/// Sets up a queue for each size of tile that segments longer than `covered` may need. Returns the arrays that merges
/// alternate between.
template <class Bits>
std::array<SortArrays, 2> prepare_queues(Stream& stream, const SortJob& job, std::int64_t covered,
                                         PackedJob<Bits>& packed) {
  const Segments& segments = packed.segments;
  const std::int64_t longest = segments.stride() >= 0 ? smaller(segments.stride(), job.count) : job.count;
  std::int64_t queued_tiles = 0;
  for_each_queue<Bits>(stream.device(), [&]<class Kernel>(int tile) {
    if (longest <= covered || tile <= covered) return;
    // A segment has one tile that is part full, and any number of full ones.
    const std::int64_t capacity = smaller(segments.size(), job.count / covered) + job.count / tile;
    packed.queues[packed.queue_count++] = {nullptr, nullptr, capacity, tile};
    queued_tiles += capacity;
    covered = tile;
  });
  const std::int64_t merged = longest > covered ? job.count : 0;
  const auto [counters, tiles, spare_keys, spare_values, unwanted_keys] =
      scratch_pieces(stream, {packed.queue_count * std::int64_t{sizeof(QueueCounters)},
                              queued_tiles * std::int64_t{sizeof(QueuedTile)}, merged * job.key_bytes,
                              merged * job.value_bytes, job.out.keys == nullptr ? merged * job.key_bytes : 0});
  const std::span all_counters(static_cast<QueueCounters*>(counters), packed.queue_count);
  zero(stream, all_counters);
  auto* next_tiles = static_cast<QueuedTile*>(tiles);
  for (int index = 0; index < packed.queue_count; ++index) {
    TileQueue& queue = packed.queues[index];
    queue.counters = &all_counters[index];
    queue.tiles = std::exchange(next_tiles, next_tiles + queue.capacity);
  }
  return {{{job.out.keys != nullptr ? job.out.keys : unwanted_keys, job.out.values}, {spare_keys, spare_values}}};
}

template <Platform P, class Bits, bool Ranked, int Items>
void sort_packed_then_queued(Stream& stream, const SortJob& job, const Segments& segments) {
  using Packed = SortPackedSegments<Bits, Ranked, Items>;

  const Device& device = stream.device();
  Packed packed{{JobOrder<Bits>::of(job), job.in, job.out, job.value_bytes, segments, job.count}};

  packed.fault = stream.queue().fault_flag(invalid_segments_message);
  const std::array<SortArrays, 2> merged = prepare_queues(stream, job, device.lanes * Items, packed);

  // A warp takes several loads of segments, unless that would leave part of the device idle.
  const std::size_t shared_bytes = sizeof(TileStorage<Packed::max_threads, Items>);
  const int block_warps = Packed::max_threads / device.lanes;
  const std::int64_t load = larger<std::int64_t>(device.lanes / (job.count / segments.size() / Items + 1), 1);
  const std::int64_t device_warps = block_warps * resident_blocks<P, Packed>(device, Packed::max_threads, shared_bytes);
  packed.segments_per_warp = std::clamp(segments.size() / device_warps, load, load * SortTuning<Bits>::packed_rounds);
  launch<P>(stream,
            {divide_up(segments.size(), packed.segments_per_warp * block_warps), Packed::max_threads, shared_bytes},
            packed);

  for (const TileQueue& queue : std::span(packed.queues, packed.queue_count)) {
    for_each_queue<Bits>(device, [&]<class Kernel>(int tile) {
      if (tile != queue.tile) return;
      const int blocks = resident_blocks<P, Kernel>(device, Kernel::max_threads, Kernel::shared_bytes);
      launch<P>(stream,
                {smaller<std::int64_t>(blocks, queue.capacity), Kernel::max_threads, Kernel::shared_bytes, true},
                Kernel{{packed.order, job.value_bytes}, queue, job.in, merged[0], merged[1]});
    });
  }
}

template <Platform P, class Bits, bool Ranked>
void sort_by_mean_length(Stream& stream, const SortJob& job, const Segments& segments) {
  constexpr int usual = SortTuning<Bits>::packed_items;
  constexpr int longer = SortTuning<Bits>::longer_packed_items;
  const std::int64_t mean = job.count / segments.size();
  const auto fit_in_a_warp = [&](int items) { return stream.device().lanes / divide_up(mean + mean / 16 + 1, items); };
  // Longer rows cost more for each load, so they must pack more than that many more segments.
  if (fit_in_a_warp(longer) * usual > fit_in_a_warp(usual) * longer) {
    sort_packed_then_queued<P, Bits, Ranked, longer>(stream, job, segments);
  } else {
    sort_packed_then_queued<P, Bits, Ranked, usual>(stream, job, segments);
  }
}

}  // namespace

template <Platform P>
void sort_segments(Stream& stream, const SortJob& job, const Segments& segments) {
  if (job.key_bytes == 8) return sort_by_mean_length<P, std::uint64_t, true>(stream, job, segments);
  if (job.ties_matter) return sort_by_mean_length<P, std::uint32_t, true>(stream, job, segments);
  sort_by_mean_length<P, std::uint32_t, false>(stream, job, segments);
}

template void sort_segments<compiled_platform>(Stream&, const SortJob&, const Segments&);

}  // namespace lanewise::detail
