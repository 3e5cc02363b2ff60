// Whole arrays of up to a few million keys, where launches and latency set the time. One launch sorts tiles and a
// random sample; in the second, each block cuts its bucket out of every tile and sorts it into place.
#include <lanewise/Accelerator/launch.hpp>
#include <lanewise/Sorting/host/counting_sort.hpp>
#include <lanewise/Sorting/host/staged_tile.hpp>
#include <lanewise/Sorting/host/tuning.hpp>

namespace lanewise::detail {
namespace {

template <class Order, int Items>
struct TileShape {
  using Tuning = SortTuning<Order>;
  static constexpr bool bulk = Items == Tuning::bulk_items;
  static constexpr int max_threads = (bulk ? Tuning::largest_tile : 4096) / Items;
  static constexpr int min_blocks = bulk && !Tuning::wide ? 2 : 1;
};

/// Block b sorts tile b. A block past the last tile sorts a tile of samples.
template <class Order, int Items>
struct SortTiles : TileShape<Order, Items> {
  TileSorter<Order> sorter;
  SortArrays in;
  SortArrays out;
  void* samples;
  int count;

  template <class Context>
  LANEWISE_DEVICE void operator()(Context context) const {
    const int tile = context.threads() * Items;
    const int begin = context.block() * tile;
    const bool sampling = begin >= count;
    // A sample comes from a scrambled place in its stretch of the array, so that no period in the input fools it.
    const unsigned stretch = sampling ? count / tile : 1;
    const auto source = [&](int position) {
      const unsigned scrambled = position * position * 0x9E3779B1U >> 16;
      return (sampling ? 0 : begin) + position * stretch + (scrambled * stretch >> 16);
    };
    TileSorter<Order> own = sorter;
    if (sampling) own.value_bytes = 0;
    own.template sort_in_block<Items>(context, sampling ? tile : smaller(tile, count - begin), source, in,
                                      sampling ? 0 : begin, sampling ? SortArrays{samples, nullptr} : out);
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

template <class Order, int Items>
struct SortBuckets : TileShape<Order, Items> {
  using Bits = typename Order::Bits;

  TileSorter<Order> sorter;
  SortArrays tiles;
  SortArrays out;
  const void* samples;
  int count;

  /// After the sorter's: each position's source, then two words for each thread.
  static constexpr std::size_t shared_bytes(int threads) {
    return tile_shared_bytes(threads, Items) + sizeof(int) * threads * (Items + 2);
  }

  template <class Context>
  LANEWISE_DEVICE void operator()(Context context) const {
    const int tile = context.threads() * Items;
    Bits pivots[2];
    int targets[2];
    LANEWISE_UNROLL
    for (int side = 0; side < 2; ++side) {
      const int edge = context.block() + side;
      const bool last = edge == context.blocks();
      const Bits sample = sorter.order.digest_at(samples, last ? 0 : edge * tile / context.blocks());
      pivots[side] = edge == 0 ? 0 : (last ? sorter.order.digest(~Bits{0}) : sample);
      targets[side] = last ? count : edge * (count / context.blocks());
    }
    Cut cuts[2];
    find_cuts(context, pivots, targets, cuts);
    Cut begin = cuts[0];
    const Cut end = cuts[1];
    // Buckets average half a tile. One that exceeds a tile is sorted in parts.
    LANEWISE_NO_UNROLL
    for (Cut stop = end; begin.total < end.total;) {
      if (stop.total - begin.total <= tile) {
        sort_between(context, begin, stop);
        begin = stop;
        stop = end;
        context.barrier();
      } else {
        pivots[1] = middle_of_longest_piece(context, begin, stop);
        targets[1] = begin.total + tile;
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
    const int tile = context.threads() * Items;
    const int first = context.thread() * tile;
    const int length = larger(smaller(tile, count - first), 0);
    const auto key = [&](int position) { return sorter.order.digest_at(tiles.keys, first + position); };
    Tally own{};
    if (length > 0) {
      for (int step = tile / 2; step > 0; step /= 2) {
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
    const PrefixSum<Tally> sums = block_prefix_sum(context, shared<Tally>(context), own);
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
    const std::int64_t middle = context.thread() * context.threads() * Items + (begin.own + end.own) / 2;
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
    const int tile = context.threads() * Items;
    int* const sources = shared<int>(context, tile_shared_bytes(context.threads(), Items));
    auto* const pieces = reinterpret_cast<Piece*>(sources + tile);
    pieces[context.thread()] = {static_cast<std::uint16_t>(end.earlier - begin.earlier),
                                static_cast<std::uint16_t>(end.own - begin.own), context.thread() * tile + begin.own};
    context.barrier();
    constexpr int helpers = 8;  // threads that list the sources of one piece
    for (int index = context.thread() / helpers; index * tile < count; index += context.threads() / helpers) {
      const Piece piece = pieces[index];
      for (int i = context.thread() % helpers; i < piece.length; i += helpers)
        sources[piece.position + i] = piece.source + i;
    }
    context.barrier();
    sorter.template sort_in_block<Items>(
        context, end.total - begin.total, [sources](int position) { return sources[position]; }, tiles, begin.total,
        out);
  }
};

template <Platform P, int Items, class Order>
void sort_through_tiles(Stream& stream, const SortJob& job, const Order& order, int tile) {
  const TileSorter<Order> sorter{order, job.value_bytes};
  const int count = static_cast<int>(job.count);
  const int threads = tile / Items;
  const std::size_t shared_bytes = tile_shared_bytes(threads, Items);
  if (count <= tile) {
    launch<P>(stream, {1, threads, shared_bytes}, SortTiles<Order, Items>{{}, sorter, job.in, job.out, nullptr, count});
    return;
  }
  const auto [keys, values, samples] =
      scratch_pieces(stream, {job.count * job.key_bytes, job.count * job.value_bytes, tile * job.key_bytes});
  launch<P>(stream, {divide_up(count, tile) + 1, threads, shared_bytes},
            SortTiles<Order, Items>{{}, sorter, job.in, {keys, values}, samples, count});
  using Buckets = SortBuckets<Order, Items>;
  launch<P>(stream, {divide_up(count, tile * knob("LW_FILL", 50) / 100), threads, Buckets::shared_bytes(threads)},
            Buckets{{}, sorter, {keys, values}, job.out, samples, count});
}

template <Platform P, class Order>
bool sort_in_order(Stream& stream, const SortJob& job, const Order& order) {
  using Tuning = SortTuning<Order>;
  if (job.count <= knob("LW_COUNTED", Tuning::most_counted) && !job.keys_in_place() && !job.values_in_place()) {
    sort_by_counting<P>(stream, job, order);
    return true;
  }
  const auto fits = [&](int tile) {
    return tile <= Tuning::largest_tile && SortBuckets<Order, Tuning::bulk_items>::shared_bytes(
                                               tile / Tuning::bulk_items) <= stream.device().shared_bytes;
  };
  int tile = job.count <= Tuning::largest_quick_tile ? Tuning::largest_quick_tile : Tuning::smallest_quick_tile;
  while (std::int64_t{tile} * tile < 2 * job.count * knob("LW_SAMPLES", Tuning::samples_per_bucket) && fits(2 * tile))
    tile *= 2;
  if (tile <= knob("LW_QUICK", Tuning::largest_quick_tile)) {
    sort_through_tiles<P, Tuning::quick_items>(stream, job, order, tile);
    return true;
  }
  // Each tile needs a thread to look after it.
  if (divide_up(job.count, tile) > smaller(tile / Tuning::bulk_items, Tuning::most_tiles)) return false;
  sort_through_tiles<P, Tuning::bulk_items>(stream, job, order, tile);
  return true;
}

}  // namespace

template <Platform P>
bool sample_sort(Stream& stream, const SortJob& job) {
  return visit_order(job, [&](const auto& order) { return sort_in_order<P>(stream, job, order); });
}

template bool sample_sort<compiled_platform>(Stream&, const SortJob&);

}  // namespace lanewise::detail
