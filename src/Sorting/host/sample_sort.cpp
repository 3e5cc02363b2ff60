// Whole arrays of up to about ten million keys, in two passes. One sorts tiles and a random sample; in the second, each
// block cuts its bucket out of every tile and sorts it into place.
#include <lanewise/Accelerator/launch.hpp>
#include <lanewise/Sorting/host/block_tile.hpp>
#include <lanewise/Sorting/host/counting_sort.hpp>
#include <lanewise/Sorting/host/range_sort.hpp>

namespace lanewise::detail {
namespace {

/// Blocks sort the tiles from the last down. A block before them sorts the samples, which takes the longest.
template <class Bits, int Threads>
struct SortTiles {
  static constexpr int items = SortTuning<Bits>::sample_items;
  static constexpr int max_threads = Threads;
  static constexpr int min_blocks = 1;
  using Sorter = BlockTileSorter<Bits, max_threads, items>;

  Sorter sorter;
  SortArrays in;
  SortArrays out;
  SortArrays samples;  ///< at most a tile of them, with their positions
  int count;
  int tile;
  int sample_count;

  static constexpr std::size_t shared_bytes(int keys) { return Sorter::shared_bytes(keys); }

  template <class Context>
  LANEWISE_DEVICE void operator()(Context context) const {
    const int begin = (context.blocks() - 1 - context.block()) * tile;
    if (begin < count)
      return sorter.sort(
          context, smaller(tile, count - begin), in, begin, [](int position) { return position; }, out, begin);
    const auto source = [stretch = count / sample_count](unsigned position) {
      return sample_position(position, stretch);
    };
    Sorter{sorter.order, sizeof(int)}.sort(context, sample_count, {in.keys, nullptr}, 0, source, samples, 0);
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

/// The sorted tiles, and the edges between buckets. Keys that tie go by their positions among the tiles, so a pivot can
/// part them.
template <class Bits>
struct SortedTiles {
  using Pivot = PlacedDigest<Bits>;

  JobOrder<Bits> order;
  SortArrays arrays;
  SortArrays samples;
  int count;
  int tile;
  int tile_count;
  int sample_count;
  int buckets;
  float samples_per_bucket;
  std::uint16_t* cuts;  ///< for each tile and edge, the keys before it; null if each bucket's block looks for its own

  [[nodiscard]] LANEWISE_DEVICE Pivot pivot_at(int edge) const {
    const bool last = edge == buckets;
    const Pivot sample = pivot_near(last ? 0 : static_cast<int>(static_cast<float>(edge) * samples_per_bucket));
    return edge == 0 ? Pivot{} : (last ? Pivot{static_cast<Bits>(count), ~Bits{0}} : sample);
  }

  [[nodiscard]] LANEWISE_DEVICE Pivot key_at(int position) const {
    return {static_cast<Bits>(position), order.digest_at(arrays.keys, position)};
  }

  /// Counts the keys of a tile that go before each pivot, from zero.
  template <int Pivots>
  LANEWISE_DEVICE void count_before(int number, const Pivot (&pivots)[Pivots], int (&before)[Pivots]) const {
    if (number >= tile_count) return;
    const int first = number * tile;
    const int length = smaller(tile, count - first);
    for (int step = 1 << highest_bit(tile); step > 0; step /= 2) {
      LANEWISE_UNROLL
      for (int side = 0; side < Pivots; ++side) {
        const int probe = smaller(before[side] + step, length);
        before[side] = key_at(first + probe - 1) < pivots[side] ? probe : before[side];
      }
    }
  }

 private:
  /// A sample or, if a long run of its ties ends within half a bucket, that end: a bucket of two runs sorts slowly.
  [[nodiscard]] LANEWISE_DEVICE Pivot pivot_near(int number) const {
    const int reach = static_cast<int>(samples_per_bucket / 2);
    const Bits digest = order.digest_at(samples.keys, number);
    const bool ties_before = order.digest_at(samples.keys, larger(number - reach, 0)) == digest;
    const bool ties_after = order.digest_at(samples.keys, smaller(number + reach, sample_count - 1)) == digest;
    const unsigned position = static_cast<const unsigned*>(samples.values)[number];
    return {ties_before == ties_after ? position : (ties_before ? static_cast<unsigned>(count) : 0U), digest};
  }
};

/// Fills the table of cuts. Neighbouring threads search one tile, so they share their loads.
template <class Bits>
struct CutTiles {
  SortedTiles<Bits> tiles;

  LANEWISE_DEVICE void operator()(std::int64_t index) const {
    const unsigned edges = tiles.buckets + 1;
    int before[1] = {};
    tiles.count_before(static_cast<unsigned>(index) / edges, {tiles.pivot_at(static_cast<unsigned>(index) % edges)},
                       before);
    tiles.cuts[index] = static_cast<std::uint16_t>(before[0]);
  }
};

/// Block b sorts bucket b. Its thread t looks after the sorted tile t.
template <class Bits, int Threads>
struct SortBuckets {
  using Sorter = typename SortTiles<Bits, Threads>::Sorter;
  using Pivot = PlacedDigest<Bits>;
  static constexpr int items = SortTuning<Bits>::sample_items;
  static constexpr int max_threads = Threads;
  static constexpr int min_blocks = 1;

  Sorter sorter;
  SortedTiles<Bits> tiles;
  SortArrays out;
  int capacity;

  /// After the sorter's comes each position's source.
  static constexpr std::size_t shared_bytes(int keys) { return Sorter::shared_bytes(keys) + sizeof(int) * keys; }

  template <class Context>
  LANEWISE_DEVICE void operator()(Context context) const {
    Tally own{};
    if (tiles.cuts == nullptr) {
      tiles.count_before(context.thread(), {tiles.pivot_at(context.block()), tiles.pivot_at(context.block() + 1)},
                         own.before);
    } else if (context.thread() < tiles.tile_count) {
      const std::uint16_t* const cut = tiles.cuts + context.thread() * (tiles.buckets + 1) + context.block();
      own = {{cut[0], cut[1]}};
    }
    Cut cuts[2];
    sum_cuts(context, own, cuts);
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
        int before[1] = {};
        tiles.count_before(context.thread(), {middle_of_longest_piece(context, begin, stop)}, before);
        sum_cuts(context, {{0, before[0]}}, cuts);
        stop = cuts[1];
      }
    }
  }

 private:
  template <class Context>
  LANEWISE_DEVICE void sum_cuts(const Context& context, const Tally& own, Cut (&cuts)[2]) const {
    const PrefixSum<Tally> sums = block_prefix_sum(context, shared<Tally>(context), own, tiles.tile_count);
    LANEWISE_UNROLL
    for (int side = 0; side < 2; ++side)
      cuts[side] = {own.before[side], sums.before.before[side], sums.total.before[side]};
  }

  /// A pivot that halves the longest piece.
  template <class Context>
  LANEWISE_DEVICE Pivot middle_of_longest_piece(const Context& context, const Cut& begin, const Cut& end) const {
    const std::int64_t middle = context.thread() * tiles.tile + (begin.own + end.own) / 2;
    const std::int64_t length = end.own - begin.own;
    return tiles.key_at(
        static_cast<int>(block_reduce(context, shared<std::int64_t>(context), length << 32 | middle, Maximum{})));
  }

  template <class Context>
  LANEWISE_DEVICE void sort_between(const Context& context, const Cut& begin, const Cut& end) const {
    struct Piece {
      std::uint16_t first;
      std::uint16_t end;
      int offset;  ///< from a position in the bucket to its source
    };
    int* const sources = shared<int>(context, Sorter::shared_bytes(capacity));
    auto* const pieces = shared<Piece>(context);
    // A tile's piece is broken at each multiple of `longest`, which has a slot of its own, so that the threads share
    // the work even if a few tiles fill the bucket.
    constexpr unsigned longest = 128;
    const int size = end.total - begin.total;
    if (context.thread() < tiles.tile_count) {
      const unsigned first = end.earlier - begin.earlier;
      const unsigned stop = first + end.own - begin.own;
      const int offset = context.thread() * tiles.tile + begin.own - static_cast<int>(first);
      const auto piece = [&](unsigned from, unsigned limit) {
        return Piece{static_cast<std::uint16_t>(from), static_cast<std::uint16_t>(smaller(limit, stop)), offset};
      };
      pieces[context.thread()] = piece(first, round_up(first, longest));
      LANEWISE_NO_UNROLL
      for (unsigned from = round_up(first, longest); from < stop; from += longest)
        pieces[tiles.tile_count + from / longest] = piece(from, from + longest);
    }
    context.barrier();
    constexpr int helpers = 8;  // threads that list the sources of one piece
    const int piece_count = tiles.tile_count + divide_up<unsigned>(size, longest);
    LANEWISE_NO_UNROLL
    for (int index = context.thread() / helpers; index < piece_count; index += max_threads / helpers) {
      const Piece piece = pieces[index];
      LANEWISE_NO_UNROLL
      for (int position = piece.first + context.thread() % helpers; position < piece.end; position += helpers)
        sources[position] = piece.offset + position;
    }
    context.barrier();
    sorter.sort(
        context, size, tiles.arrays, 0, [sources](int position) { return sources[position]; }, out, begin.total);
  }
};

/// The keys that a block of `Kernel` can take on a device.
template <class Kernel>
int capacity_of(const Device& device) {
  int capacity = Kernel::max_threads * Kernel::items;
  while (Kernel::shared_bytes(capacity) > device.shared_bytes) capacity -= Kernel::max_threads / 2;
  return capacity;
}

template <Platform P, int Threads, class Bits>
bool sort_through_tiles(Stream& stream, const SortJob& job, const JobOrder<Bits>& order, bool vendor_can) {
  using Tuning = SortTuning<Bits>;
  using Tiles = SortTiles<Bits, Threads>;
  using Buckets = SortBuckets<Bits, Threads>;
  const Device& device = stream.device();
  const int largest_tile = capacity_of<Tiles>(device);
  const int capacity = capacity_of<Buckets>(device);
  if (job.count > std::int64_t{Threads} * largest_tile) return false;
  const int count = static_cast<int>(job.count);
  // Blocks come in waves of one for each multiprocessor, unless there are too few of those to matter.
  const int wave = larger(device.multiprocessors, 32);
  const int waves = static_cast<int>(std::ceil(count / (wave * capacity * Tuning::bucket_fill)));
  if (vendor_can && waves > Tuning::most_waves(job.end_bit - job.begin_bit)) return false;

  const typename Tiles::Sorter sorter{order, job.value_bytes};
  const auto sort_tiles = [&](int blocks, const Tiles& kernel) {
    launch<P>(stream, {blocks, Threads, Tiles::shared_bytes(round_up(kernel.tile, 16)), true}, kernel);
  };
  if (count <= smaller(capacity, Tuning::most_in_one_block)) {
    sort_tiles(1, {sorter, job.in, job.out, {}, count, count, 0});
    return true;
  }
  const int most_tiles = smaller(round_up(divide_up(count, largest_tile) + 1, wave) - 1, Threads);
  const int tile = round_up(larger(divide_up(count, most_tiles), Tuning::smallest_tile), 32);
  const int tile_count = divide_up(count, tile);
  const int buckets = smaller(waves * wave, divide_up(count, Tuning::smallest_bucket));
  const int sample_count = smaller(tile, Tuning::samples_per_bucket * buckets);
  // One wave of buckets finds its cuts sooner than a launch of their own would.
  const int cut_count = waves > 1 ? tile_count * (buckets + 1) : 0;
  const auto [keys, values, sample_keys, sample_positions, cuts] = scratch_pieces(
      stream, {job.count * job.key_bytes, job.count * job.value_bytes, std::int64_t{sample_count} * job.key_bytes,
               sample_count * std::int64_t{sizeof(int)}, cut_count * std::int64_t{sizeof(std::uint16_t)}});
  const SortedTiles<Bits> tiles{order,
                                {keys, values},
                                {sample_keys, sample_positions},
                                count,
                                tile,
                                tile_count,
                                sample_count,
                                buckets,
                                static_cast<float>(sample_count) / static_cast<float>(buckets),
                                static_cast<std::uint16_t*>(cuts)};
  sort_tiles(tile_count + 1, {sorter, job.in, tiles.arrays, tiles.samples, count, tile, sample_count});
  if (cut_count > 0) for_each<P>(stream, cut_count, CutTiles<Bits>{tiles});
  launch<P>(stream, {buckets, Threads, Buckets::shared_bytes(capacity), true},
            Buckets{sorter, tiles, job.out, capacity});
  return true;
}

template <Platform P, class Bits>
bool sort_in_order(Stream& stream, const SortJob& job, const JobOrder<Bits>& order, bool vendor_can) {
  using constants::BlockSize;
  using Tuning = SortTuning<Bits>;
  if (job.count <= SortOwnRange<Bits>::most_keys && !job.keys_in_place() && !job.values_in_place()) {
    job.count <= Tuning::most_counted ? sort_by_counting<P>(stream, job, order) : sort_by_ranges<P>(stream, job, order);
    return true;
  }
  return (job.count <= Tuning::most_for_small_blocks &&
          sort_through_tiles<P, constants::block_threads<BlockSize::small>>(stream, job, order, vendor_can)) ||
         sort_through_tiles<P, constants::block_threads<BlockSize::large>>(stream, job, order, vendor_can);
}

}  // namespace

template <Platform P>
bool sample_sort(Stream& stream, const SortJob& job, bool vendor_can) {
  return visit_order(job, [&](const auto& order) { return sort_in_order<P>(stream, job, order, vendor_can); });
}

template bool sample_sort<compiled_platform>(Stream&, const SortJob&, bool);

}  // namespace lanewise::detail
