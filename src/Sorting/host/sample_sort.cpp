// Whole arrays of up to a few million keys, where launches and latency set the time. One launch sorts tiles and a
// random sample; in the second, each block cuts its bucket out of every tile and sorts it into place.
#include <lanewise/Accelerator/launch.hpp>
#include <lanewise/Sorting/host/block_tile.hpp>
#include <lanewise/Sorting/host/counting_sort.hpp>
#include <lanewise/Sorting/host/tuning.hpp>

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
  void* samples;  ///< a tile of them
  int count;
  int tile;

  template <class Context>
  LANEWISE_DEVICE void operator()(Context context) const {
    const int begin = context.block() * tile;
    if (begin < count)
      return sorter.sort(
          context, smaller(tile, count - begin), in, begin, [](int position) { return position; }, out, begin);
    // A sample comes from a scrambled place in its stretch of the array, so that no period in the input fools it.
    const auto source = [stretch = static_cast<unsigned>(count / tile)](unsigned position) {
      return position * stretch + ((position * position * 0x9E3779B1U >> 16) * stretch >> 16);
    };
    Sorter{sorter.order, 0}.sort(context, tile, in, 0, source, {samples, nullptr}, 0);
  }
};

/// A place in the sorted order, as seen by the thread that looks after one tile.
struct Cut {
  int own;      ///< the keys of its tile that go before the place
  int earlier;  ///< the same, summed over the earlier tiles
  int total;    ///< the same, summed over all tiles
};

/// For each of two pivots, the keys below it and the keys that tie with it.
struct Tally {
  int below[2];
  int tied[2];

  LANEWISE_DEVICE Tally operator+(const Tally& other) const {
    return {{below[0] + other.below[0], below[1] + other.below[1]}, {tied[0] + other.tied[0], tied[1] + other.tied[1]}};
  }
};

/// Thread t looks after the sorted tile t.
template <class Bits, int Threads>
struct SortBuckets {
  using Sorter = typename SortTiles<Bits, Threads>::Sorter;
  static constexpr int items = SortTiles<Bits, Threads>::items;
  static constexpr int max_threads = SortTiles<Bits, Threads>::max_threads;

  Sorter sorter;
  SortArrays tiles;
  SortArrays out;
  const void* samples;
  int count;
  int tile;
  int tile_count;
  float samples_per_bucket;
  int mean_bucket;
  int capacity;

  /// After the sorter's comes each position's source.
  static constexpr std::size_t shared_bytes(int keys) { return Sorter::shared_bytes(keys) + sizeof(int) * keys; }

  template <class Context>
  LANEWISE_DEVICE void operator()(Context context) const {
    Bits pivots[2];
    int targets[2];
    LANEWISE_UNROLL
    for (int side = 0; side < 2; ++side) {
      const int edge = context.block() + side;
      const bool last = edge == context.blocks();
      const Bits sample =
          sorter.order.digest_at(samples, last ? 0 : static_cast<int>(static_cast<float>(edge) * samples_per_bucket));
      pivots[side] = edge == 0 ? 0 : (last ? ~Bits{0} : sample);
      targets[side] = last ? count : edge * mean_bucket;
    }
    Cut cuts[2];
    find_cuts(context, pivots, targets, cuts);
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
        targets[1] = begin.total + capacity;
        find_cuts(context, pivots, targets, cuts);
        stop = cuts[1];
      }
    }
  }

 private:
  /// Cuts at each pivot. Keys that tie with it go before the cut, in order, until its total reaches the target.
  template <class Context>
  LANEWISE_DEVICE void find_cuts(const Context& context, const Bits (&pivots)[2], const int (&targets)[2],
                                 Cut (&cuts)[2]) const {
    const int first = context.thread() * tile;
    const int length = larger(smaller(tile, count - first), 0);
    const auto key = [&](int position) { return sorter.order.digest_at(tiles.keys, first + position); };
    Tally own{};
    if (length > 0) {
      for (int step = (1 << significant_bits(static_cast<unsigned>(tile - 1))) / 2; step > 0; step /= 2) {
        LANEWISE_UNROLL
        for (int side = 0; side < 2; ++side) {
          const int probe = smaller(own.below[side] + step, length - 1);
          own.below[side] = key(larger(probe - 1, 0)) < pivots[side] ? probe : own.below[side];
        }
      }
      LANEWISE_UNROLL
      for (int side = 0; side < 2; ++side) {
        if (key(own.below[side]) < pivots[side]) ++own.below[side];
        // Ties are few as a rule, so the search for their end starts small.
        const auto ties_through = [&](int ties) {
          return own.below[side] + ties <= length && key(own.below[side] + ties - 1) == pivots[side];
        };
        int step = 1;
        for (; ties_through(own.tied[side] + step); step *= 2) own.tied[side] += step;
        while ((step /= 2) > 0) own.tied[side] += ties_through(own.tied[side] + step) ? step : 0;
      }
    }
    const PrefixSum<Tally> sums = block_prefix_sum(context, shared<Tally>(context), own, tile_count);
    LANEWISE_UNROLL
    for (int side = 0; side < 2; ++side) {
      const int taken = larger(smaller(targets[side] - sums.total.below[side], sums.total.tied[side]), 0);
      const int taken_earlier = smaller(taken, sums.before.tied[side]);
      cuts[side] = {own.below[side] + smaller(taken - taken_earlier, own.tied[side]),
                    sums.before.below[side] + taken_earlier, sums.total.below[side] + taken};
    }
  }

  /// A pivot that at least halves the longest piece, or else leaves a part that fits.
  template <class Context>
  LANEWISE_DEVICE Bits middle_of_longest_piece(const Context& context, const Cut& begin, const Cut& end) const {
    const std::int64_t middle = context.thread() * tile + (begin.own + end.own) / 2;
    const std::int64_t length = end.own - begin.own;
    const std::int64_t longest = block_reduce(context, shared<std::int64_t>(context), length << 32 | middle, Maximum{});
    return sorter.order.digest_at(tiles.keys, static_cast<int>(longest));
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
  const auto sort_tiles = [&](int blocks, int tile, SortArrays out, void* samples) {
    launch<P>(stream, {blocks, threads, sorter.shared_bytes(round_up(tile, 16)), true},
              SortTiles<Bits, Threads>{sorter, job.in, out, samples, count, tile});
  };
  if (count <= smaller(capacity, Tuning::most_in_one_block)) {
    sort_tiles(1, count, job.out, nullptr);
    return true;
  }
  const int blocks = static_cast<int>(waves) * wave;
  const int tile = round_up(larger(divide_up(count, blocks - 1), Tuning::smallest_tile), 32);
  const int tiles = divide_up(count, tile);
  const int buckets = smaller(blocks, divide_up(count, Tuning::smallest_bucket));
  const auto [keys, values, samples] =
      scratch_pieces(stream, {job.count * job.key_bytes, job.count * job.value_bytes, tile * job.key_bytes});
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
                    count / buckets,
                    capacity});
  return true;
}

template <Platform P, class Bits>
bool sort_in_order(Stream& stream, const SortJob& job, const JobOrder<Bits>& order) {
  using constants::BlockSize;
  using Tuning = SortTuning<Bits>;
  if (job.count <= Tuning::most_counted && !job.keys_in_place() && !job.values_in_place()) {
    sort_by_counting<P>(stream, job, order);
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
