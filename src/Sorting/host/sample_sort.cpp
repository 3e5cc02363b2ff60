// Whole arrays of up to a few million keys, where launches and latency set the time. One launch sorts tiles and a
// random sample; in the second, each block cuts its bucket out of every tile and sorts it into place.
#include <lanewise/Accelerator/launch.hpp>
#include <lanewise/Sorting/host/block_tile.hpp>
#include <lanewise/Sorting/host/counting_sort.hpp>
#include <lanewise/Sorting/host/range_sort.hpp>

namespace lanewise::detail {
namespace {

/// Block b sorts tile b. A block past the last tile sorts the samples.
template <class Bits, int Threads>
struct SortTiles {
  static constexpr int items = SortTuning<Bits>::sample_items;
  static constexpr int max_threads = Threads;
  static constexpr int min_blocks = 1;
  using Sorter = BlockTileSorter<Bits, max_threads, items>;

  Sorter sorter;
  SortArrays in;
  SortArrays out;
  SortArrays samples;  ///< a tile of them, with their positions
  int count;
  int tile;

  template <class Context>
  LANEWISE_DEVICE void operator()(Context context) const {
    const int begin = context.block() * tile;
    if (begin < count)
      return sorter.sort(
          context, smaller(tile, count - begin), in, begin, [](int position) { return position; }, out, begin);
    const auto source = [stretch = count / tile](unsigned position) { return sample_position(position, stretch); };
    Sorter{sorter.order, sizeof(int)}.sort(context, tile, {in.keys, nullptr}, 0, source, samples, 0);
  }
};

/// A place in the sorted order, as seen by the thread that looks after one tile.
struct Cut {
  int own;      ///< the keys of its tile that go before the place
  int earlier;  ///< the same, summed over the earlier tiles
  int total;    ///< the same, summed over all tiles
};

/// The keys before each of two pivots.
struct Tally {
  int before[2];

  LANEWISE_DEVICE Tally operator+(const Tally& other) const {
    return {{before[0] + other.before[0], before[1] + other.before[1]}};
  }
};

/// Thread t looks after the sorted tile t. Keys that tie go by their positions among the tiles, so a pivot can part
/// them.
template <class Bits, int Threads>
struct SortBuckets {
  using Sorter = typename SortTiles<Bits, Threads>::Sorter;
  using Pivot = PlacedDigest<Bits>;
  static constexpr int items = SortTiles<Bits, Threads>::items;
  static constexpr int max_threads = SortTiles<Bits, Threads>::max_threads;

  Sorter sorter;
  SortArrays tiles;
  SortArrays out;
  SortArrays samples;
  int count;
  int tile;
  int tile_count;
  float samples_per_bucket;
  int capacity;

  /// After the sorter's comes each position's source.
  static constexpr std::size_t shared_bytes(int keys) { return Sorter::shared_bytes(keys) + sizeof(int) * keys; }

  template <class Context>
  LANEWISE_DEVICE void operator()(Context context) const {
    Pivot pivots[2];
    LANEWISE_UNROLL
    for (int side = 0; side < 2; ++side) {
      const int edge = context.block() + side;
      const bool last = edge == context.blocks();
      const int number = last ? 0 : static_cast<int>(static_cast<float>(edge) * samples_per_bucket);
      const Pivot sample = pivot_near(number);
      pivots[side] = edge == 0 ? Pivot{} : (last ? Pivot{static_cast<Bits>(count), ~Bits{0}} : sample);
    }
    Cut cuts[2];
    find_cuts(context, pivots, cuts);
    Cut begin = cuts[0];
    const Cut end = cuts[1];
    // A bucket that exceeds the capacity is sorted in parts.
    LANEWISE_NO_UNROLL
    for (Cut stop = end; begin.total < end.total;) {
      if (stop.total - begin.total <= capacity) {
        sort_between(Unhoisted{context}, begin, stop);
        begin = stop;
        stop = end;
        context.barrier();
      } else {
        pivots[1] = middle_of_longest_piece(context, begin, stop);
        find_cuts(context, pivots, cuts);
        stop = cuts[1];
      }
    }
  }

 private:
  /// A sample or, if a long run of its ties ends within half a bucket, that end: a bucket of two runs sorts slowly.
  LANEWISE_DEVICE Pivot pivot_near(int number) const {
    const int reach = static_cast<int>(samples_per_bucket / 2);
    const Bits digest = sorter.order.digest_at(samples.keys, number);
    const bool ties_before = sorter.order.digest_at(samples.keys, larger(number - reach, 0)) == digest;
    const bool ties_after = sorter.order.digest_at(samples.keys, smaller(number + reach, tile - 1)) == digest;
    const unsigned position = static_cast<const unsigned*>(samples.values)[number];
    return {ties_before == ties_after ? position : (ties_before ? static_cast<unsigned>(count) : 0U), digest};
  }

  LANEWISE_DEVICE Pivot key_at(int position) const {
    return {static_cast<Bits>(position), sorter.order.digest_at(tiles.keys, position)};
  }

  template <class Context>
  LANEWISE_DEVICE void find_cuts(const Context& context, const Pivot (&pivots)[2], Cut (&cuts)[2]) const {
    const int first = context.thread() * tile;
    const int length = smaller(tile, count - first);
    Tally own{};
    if (length > 0) {
      for (int step = 1 << highest_bit(tile); step > 0; step /= 2) {
        LANEWISE_UNROLL
        for (int side = 0; side < 2; ++side) {
          const int probe = smaller(own.before[side] + step, length);
          own.before[side] = key_at(first + probe - 1) < pivots[side] ? probe : own.before[side];
        }
      }
    }
    const PrefixSum<Tally> sums = block_prefix_sum(context, shared<Tally>(context), own, tile_count);
    LANEWISE_UNROLL
    for (int side = 0; side < 2; ++side)
      cuts[side] = {own.before[side], sums.before.before[side], sums.total.before[side]};
  }

  /// A pivot that halves the longest piece.
  template <class Context>
  LANEWISE_DEVICE Pivot middle_of_longest_piece(const Context& context, const Cut& begin, const Cut& end) const {
    const std::int64_t middle = context.thread() * tile + (begin.own + end.own) / 2;
    const std::int64_t length = end.own - begin.own;
    return key_at(
        static_cast<int>(block_reduce(context, shared<std::int64_t>(context), length << 32 | middle, Maximum{})));
  }

  template <class Context>
  LANEWISE_DEVICE void sort_between(const Context& context, const Cut& begin, const Cut& end) const {
    struct Piece {
      std::uint16_t position;
      std::uint16_t length;
      int source;
    };
    int* const sources = shared<int>(context, Sorter::shared_bytes(capacity));
    auto* const pieces = shared<Piece>(context);
    if (context.thread() < tile_count)
      pieces[context.thread()] = {static_cast<std::uint16_t>(end.earlier - begin.earlier),
                                  static_cast<std::uint16_t>(end.own - begin.own), context.thread() * tile + begin.own};
    context.barrier();
    constexpr int helpers = 8;  // threads that list the sources of one piece
    for (int index = context.thread() / helpers; index < tile_count; index += max_threads / helpers) {
      const Piece piece = pieces[index];
      for (int i = context.thread() % helpers; i < piece.length; i += helpers)
        sources[piece.position + i] = piece.source + i;
    }
    context.barrier();
    sorter.sort(
        context, end.total - begin.total, tiles, 0, [sources](int position) { return sources[position]; }, out,
        begin.total);
  }
};

template <Platform P, int Threads, class Bits>
bool sort_through_tiles(Stream& stream, const SortJob& job, const JobOrder<Bits>& order) {
  using Tuning = SortTuning<Bits>;
  using Buckets = SortBuckets<Bits, Threads>;
  const Device& device = stream.device();
  constexpr int threads = Buckets::max_threads;
  int capacity = threads * Buckets::items;
  while (Buckets::shared_bytes(capacity) > device.shared_bytes) capacity -= threads / 2;
  // Blocks come in waves of one for each multiprocessor, unless there are too few of those to matter.
  const int wave = larger(device.multiprocessors, 32);
  const auto waves =
      static_cast<std::int64_t>(std::ceil(static_cast<double>(job.count) / (wave * capacity * Tuning::bucket_fill)));
  if (waves > Tuning::most_waves || waves * wave > threads) return false;

  const int count = static_cast<int>(job.count);
  const typename Buckets::Sorter sorter{order, job.value_bytes};
  const auto sort_tiles = [&](int blocks, int tile, SortArrays out, SortArrays samples) {
    launch<P>(stream, {blocks, threads, sorter.shared_bytes(round_up(tile, 16)), true},
              SortTiles<Bits, Threads>{sorter, job.in, out, samples, count, tile});
  };
  if (count <= smaller(capacity, Tuning::most_in_one_block)) {
    sort_tiles(1, count, job.out, {});
    return true;
  }
  const int blocks = static_cast<int>(waves) * wave;
  const int tile = round_up(larger(divide_up(count, blocks - 1), Tuning::smallest_tile), 32);
  const int tiles = divide_up(count, tile);
  const int buckets = smaller(blocks, divide_up(count, Tuning::smallest_bucket));
  const auto [keys, values, sample_keys, sample_positions] = scratch_pieces(
      stream,
      {job.count * job.key_bytes, job.count * job.value_bytes, tile * job.key_bytes, tile * std::int64_t{sizeof(int)}});
  const SortArrays samples{sample_keys, sample_positions};
  sort_tiles(tiles + 1, tile, {keys, values}, samples);
  launch<P>(stream, {buckets, threads, Buckets::shared_bytes(capacity), true},
            Buckets{sorter,
                    {keys, values},
                    job.out,
                    samples,
                    count,
                    tile,
                    tiles,
                    static_cast<float>(tile) / static_cast<float>(buckets),
                    capacity});
  return true;
}

template <Platform P, class Bits>
bool sort_in_order(Stream& stream, const SortJob& job, const JobOrder<Bits>& order) {
  using constants::BlockSize;
  using Tuning = SortTuning<Bits>;
  if (job.count <= SortOwnRange<Bits>::most_keys && !job.keys_in_place() && !job.values_in_place()) {
    job.count <= Tuning::most_counted ? sort_by_counting<P>(stream, job, order) : sort_by_ranges<P>(stream, job, order);
    return true;
  }
  return (job.count <= Tuning::most_for_small_blocks &&
          sort_through_tiles<P, constants::block_threads<BlockSize::small>>(stream, job, order)) ||
         sort_through_tiles<P, constants::block_threads<BlockSize::large>>(stream, job, order);
}

}  // namespace

template <Platform P>
bool sample_sort(Stream& stream, const SortJob& job) {
  return visit_order(job, [&](const auto& order) { return sort_in_order<P>(stream, job, order); });
}

template bool sample_sort<compiled_platform>(Stream&, const SortJob&);

}  // namespace lanewise::detail
