// Segments of any lengths. One launch sorts those that fit a warp, as many side by side as there are lanes for, and
// queues the others by length; a launch for each queue follows.
#include <lanewise/Accelerator/launch.hpp>
#include <lanewise/Sorting/host/tile_queue.hpp>

namespace lanewise::detail {
namespace {

constexpr int most_queues = SortTuning<BareOrder>::segment_tiles.size();

template <class Order>
struct SortPackedSegments {
  static constexpr int items = SortTuning<Order>::packed_items;
  static constexpr int max_threads = SortTuning<Order>::packed_threads;
  static constexpr int min_blocks = SortTuning<Order>::wide ? 4 : (Order::ranked ? 5 : 8);

  TileSorter<Order> sorter;
  SortArrays in;
  SortArrays out;
  Segments segments;
  std::int64_t count;
  std::int64_t segments_per_warp;
  TileQueue queues[most_queues];
  int queue_count;
  int* fault;

  template <class Context>
  LANEWISE_DEVICE void operator()(Context context) const {
    std::int64_t next = global_thread(context) / Context::lanes * segments_per_warp;
    const std::int64_t end = smaller(next + segments_per_warp, segments.size());
    while (next < end) next += sort_some(context, next, end);
  }

 private:
  /// A lane's items are a row; one word says where it starts, relative to the warp's first segment, and its length.
  static constexpr int row_length_bits = std::bit_width(unsigned{items});
  static constexpr std::int64_t reach = std::int64_t{1} << (30 - row_length_bits);

  struct Route {
    static constexpr int absent = -(1 << 30);
    std::int64_t origin;
    int offsets[items];

    LANEWISE_DEVICE bool live(int item) const { return offsets[item] != absent; }
    LANEWISE_DEVICE std::int64_t source(int item) const { return origin + offsets[item]; }
    LANEWISE_DEVICE std::int64_t target(int item) const { return source(item); }
  };

  /// Deals with the segments from `next` on that fill the warp once, and returns how many those are.
  template <class Context>
  LANEWISE_DEVICE int sort_some(const Context& context, std::int64_t next, std::int64_t end) const {
    constexpr int lanes = Context::lanes;
    const int own = lane(context);
    Segment segment{0, 0};
    if (next + own < end && !segments.find(next + own, count, segment)) store_relaxed(fault, 1);
    const bool is_long = segment.end - segment.begin > lanes * items;
    const int length = is_long ? 0 : static_cast<int>(segment.end - segment.begin);

    const auto nonempty = ballot(context, length > 0);
    const std::int64_t origin = shuffle(context, segment.begin, nonempty != 0 ? lowest_bit(nonempty) : 0);
    const std::int64_t offset = segment.begin - origin;
    const int lanes_through = inclusive_scan(context, divide_up(length, items));
    const auto left_over =
        ballot(context, lanes_through > lanes || (length > 0 && (offset < -reach || offset > reach)));
    const int taken = left_over != 0 ? lowest_bit(left_over) : lanes;
    if (is_long && own < taken) enqueue(segment);
    if (nonempty == 0) return taken;

    // Each lane finds the segment that it serves. Lanes that serve none form empty teams of one.
    int served = 0;
    LANEWISE_UNROLL
    for (int step = lanes / 2; step > 0; step /= 2)
      served += shuffle(context, lanes_through, served + step - 1) <= own ? step : 0;
    const int team_end = shuffle(context, lanes_through, served);
    const int served_length = shuffle(context, length, served);
    const int team_offset = shuffle(context, static_cast<int>(offset), served);
    const bool serves = served < taken && own < team_end;
    const int team_length = serves ? served_length : 0;
    const int size = serves ? divide_up(team_length, items) : 1;
    const int first_lane = serves ? team_end - size : own;
    int span = 1;
    while (any(context, size > span)) span *= 2;

    const int skipped = (own - first_lane) * items;
    const int row =
        (serves ? team_offset + skipped : 0) * (1 << row_length_bits) + smaller(team_length - skipped, items);
    Route route{origin, {}};
    LANEWISE_UNROLL
    for (int i = 0; i < items; ++i) {
      const unsigned position = i * lanes + own;
      const int other_row = shuffle(context, row, static_cast<int>(position / items));
      const int column = static_cast<int>(position % items);
      route.offsets[i] =
          column < (other_row & ((1 << row_length_bits) - 1)) ? (other_row >> row_length_bits) + column : Route::absent;
    }
    const PackedTeam<Context, items> team{context, shared<std::uint32_t>(context), first_lane, size, span};
    sorter.template sort<items>(context, team, team_length, route, in, out);
    return taken;
  }

  LANEWISE_DEVICE void enqueue(Segment segment) const {
    TileQueue chosen = queues[0];
    LANEWISE_UNROLL
    for (int queue = 1; queue < most_queues; ++queue) {
      if (queue < queue_count && segment.end - segment.begin > chosen.tile) chosen = queues[queue];
    }
    if (!chosen.push(segment)) store_relaxed(fault, 1);
  }
};

template <Platform P, class Order>
void sort_in_order(Stream& stream, const SortJob& job, const Segments& segments, const Order& order) {
  using Tuning = SortTuning<Order>;
  using Packed = SortPackedSegments<Order>;
  using Queued = SortQueuedTiles<Order>;
  const Device& device = stream.device();
  const std::int64_t longest = segments.stride() >= 0 ? smaller(segments.stride(), job.count) : job.count;
  Packed packed{{order, job.value_bytes}, job.in, job.out, segments, job.count};
  packed.fault = stream.queue().fault_flag(invalid_segments_message);

  std::int64_t covered = device.lanes * Packed::items;
  std::int64_t queued_tiles = 0;
  for (const int tile : Tuning::segment_tiles) {
    if (longest <= covered || Queued::shared_bytes(tile / Queued::items) > device.shared_bytes) break;
    // A segment has one tile that is part full, and any number of full ones.
    const std::int64_t capacity = smaller(segments.size(), job.count / covered) + job.count / tile;
    packed.queues[packed.queue_count++] = {nullptr, nullptr, capacity, tile};
    queued_tiles += capacity;
    covered = tile;
  }
  const std::int64_t merged = longest > covered ? job.count : 0;
  const auto [counters, tiles, spare_keys, spare_values, unwanted_keys] =
      scratch_pieces(stream, {packed.queue_count * std::int64_t{sizeof(QueueCounters)},
                              queued_tiles * std::int64_t{sizeof(QueuedTile)}, merged * job.key_bytes,
                              merged * job.value_bytes, job.out.keys == nullptr ? merged * job.key_bytes : 0});
  const std::span queues{packed.queues, static_cast<std::size_t>(packed.queue_count)};
  const std::span all_counters{static_cast<QueueCounters*>(counters), queues.size()};
  zero(stream, all_counters);
  auto* next_tiles = static_cast<QueuedTile*>(tiles);
  for (std::size_t queue = 0; queue < queues.size(); ++queue) {
    queues[queue].counters = &all_counters[queue];
    queues[queue].tiles = std::exchange(next_tiles, next_tiles + queues[queue].capacity);
  }

  // A warp takes several loads of segments, unless that would leave part of the device idle.
  const std::size_t shared_bytes = tile_shared_bytes(Packed::max_threads, Packed::items);
  const int block_warps = Packed::max_threads / device.lanes;
  const std::int64_t segment_lanes = job.count / segments.size() / Packed::items + 1;
  const std::int64_t load = larger<std::int64_t>(device.lanes / segment_lanes, 1);
  const std::int64_t device_warps = block_warps * resident_blocks<P, Packed>(device, Packed::max_threads, shared_bytes);
  packed.segments_per_warp =
      std::clamp(segments.size() / device_warps, load, load * knob("LW_ROUNDS", Tuning::packed_rounds));
  launch<P>(stream,
            {divide_up(segments.size(), packed.segments_per_warp * block_warps), Packed::max_threads, shared_bytes},
            packed);

  for (const TileQueue& queue : queues) {
    const int threads = queue.tile / Queued::items;
    const int blocks = resident_blocks<P, Queued>(device, threads, Queued::shared_bytes(threads));
    const SortArrays out{job.out.keys != nullptr ? job.out.keys : unwanted_keys, job.out.values};
    launch<P>(stream, {smaller<std::int64_t>(blocks, queue.capacity), threads, Queued::shared_bytes(threads)},
              Queued{packed.sorter, queue, job.in, out, {spare_keys, spare_values}});
  }
}

}  // namespace

template <Platform P>
void sort_segments(Stream& stream, const SortJob& job, const Segments& segments) {
  visit_order(job, [&](const auto& order) { sort_in_order<P>(stream, job, segments, order); });
}

template void sort_segments<compiled_platform>(Stream&, const SortJob&, const Segments&);

}  // namespace lanewise::detail
