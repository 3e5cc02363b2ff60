/// @file
/// Teams: the threads that hold one tile between them. Exchanges and sorts are written once over this interface.
///
/// - `rank()`: this thread's number in the team. It holds the positions from `rank() * Items` on.
/// - `size()`, and `span()`: at least the size, and the same for all threads that run in step.
/// - `unrolls`: whether its merge stages are so few that unrolling them costs no instruction cache.
/// - `meet<Flip>(items, mask, keep)`: a merge stage, which in a block is between warps; calls `keep(own, other, lower,
/// present)`.
/// - `any`, `reduce`, `adjacent`, `sync`: collectives over the team.
/// - `slot(position)`, `store_blocked`, `load_blocked`: its part of a TileStorage.
#pragma once

#include <lanewise/Accelerator/block.hpp>
#include <lanewise/Sorting/tile_storage.hpp>

namespace lanewise::detail {

/// The last item of the thread before, and the first of the thread after.
template <class T>
struct Adjacent {
  T before;
  T after;
};

/// A merge stage inside a warp; `fetch(item)` shuffles from the partner.
template <bool Flip, class Item, int Items, class Fetch, class Keep>
LANEWISE_DEVICE void meet_in_warp(Item (&items)[Items], Fetch fetch, Keep keep, bool lower, bool present) {
  LANEWISE_UNROLL
  for (int i = 0; i < (Flip ? (Items + 1) / 2 : Items); ++i) {
    const int opposite = Flip ? Items - 1 - i : i;
    const Item other = fetch(items[opposite]);
    if (opposite != i) keep(items[opposite], fetch(items[i]), lower, present);
    keep(items[i], other, lower, present);
  }
}

/// A logical warp. Without storage it can sort by network, but not gather.
template <class Context, int Width, int Items>
class WarpTeam {
 public:
  static constexpr bool unrolls = Width * Items <= 256 && Items <= 32;

  LANEWISE_DEVICE explicit WarpTeam(const Context& context, std::uint32_t* storage = nullptr)
      : context_{context}, storage_{storage} {}

  LANEWISE_DEVICE int rank() const { return lane<Width>(context_); }
  LANEWISE_DEVICE static constexpr int span() { return Width; }
  LANEWISE_DEVICE static constexpr int size() { return Width; }

  LANEWISE_DEVICE void sync() const { sync_warp<Width>(context_); }

  /// Logical warps that promise to stay in step must also branch together.
  LANEWISE_DEVICE bool any(bool vote) const {
    return lanewise::any<(requires { Context::in_step; }) ? 0 : Width>(context_, vote);
  }

  template <class T, class Operation>
  LANEWISE_DEVICE T reduce(T value, Operation operation) const {
    return lanewise::reduce<Width>(context_, value, operation);
  }

  template <class T>
  LANEWISE_DEVICE Adjacent<T> adjacent(const T& first, const T& last) const {
    return {shuffle<Width>(context_, last, rank() - 1), shuffle<Width>(context_, first, rank() + 1)};
  }

  template <bool Flip, class Item, class Keep>
  LANEWISE_DEVICE void meet(Item (&items)[Items], int mask, Keep keep) const {
    const auto fetch = [&](const Item& item) { return shuffle_xor<Width>(context_, item, mask); };
    meet_in_warp<Flip>(items, fetch, keep, rank() < (rank() ^ mask), true);
  }

  LANEWISE_DEVICE std::uint32_t& slot(unsigned position) const {
    return words().of_warp(context_.thread()).within_warp(position);
  }
  LANEWISE_DEVICE void store_blocked(const std::uint32_t (&items)[Items]) const {
    words().store_blocked(context_.thread(), items);
  }
  LANEWISE_DEVICE void load_blocked(std::uint32_t (&items)[Items]) const {
    words().load_blocked(context_.thread(), items);
  }

 protected:
  LANEWISE_DEVICE const Context& context() const { return context_; }

 private:
  LANEWISE_DEVICE TileWords<Items, Width> words() const { return TileWords<Items, Width>{storage_}; }

  Context context_;
  std::uint32_t* storage_;
};

/// One of several runs of lanes, each of any length, that share a warp and work in step.
template <class Context, int Items>
class PackedTeam : public WarpTeam<Context, Context::lanes, Items> {
  using Warp = WarpTeam<Context, Context::lanes, Items>;

 public:
  static constexpr bool unrolls = false;

  /// `span` is at least the size of every team in the warp.
  LANEWISE_DEVICE PackedTeam(const Context& context, std::uint32_t* storage, int first_lane, int size, int span)
      : Warp{context, storage}, first_lane_{first_lane}, size_{size}, span_{span} {}

  LANEWISE_DEVICE int rank() const { return Warp::rank() - first_lane_; }
  LANEWISE_DEVICE int span() const { return span_; }
  LANEWISE_DEVICE int size() const { return size_; }
  LANEWISE_DEVICE std::uint32_t& slot(unsigned position) const { return Warp::slot(first_lane_ * Items + position); }

  /// The positions, as this team counts them, of a lane's items when they are striped over the whole warp.
  struct WarpStripes {
    unsigned first;
    LANEWISE_DEVICE unsigned operator[](int item) const { return first + item * Context::lanes; }
  };
  LANEWISE_DEVICE WarpStripes warp_stripes() const {
    return {static_cast<unsigned>(Warp::rank() - first_lane_ * Items)};
  }

  template <class T, class Operation>
  LANEWISE_DEVICE T reduce(T value, Operation operation) const {
    if (span_ == 1) return value;
    for (int distance = 1; distance < span_; distance *= 2) {
      const T later = shuffle(this->context(), value, Warp::rank() + distance);
      if (rank() + distance < size_) value = operation(value, later);
    }
    return shuffle(this->context(), value, first_lane_);
  }

  template <bool Flip, class Item, class Keep>
  LANEWISE_DEVICE void meet(Item (&items)[Items], int mask, Keep keep) const {
    const int partner = rank() ^ mask;
    const bool present = partner < size_;
    // In a half stage, a lane without a partner harmlessly meets itself.
    const int source = first_lane_ + (present ? partner : rank());
    const auto fetch = [&](const Item& item) { return shuffle(this->context(), item, source); };
    meet_in_warp<Flip>(items, fetch, keep, rank() < partner, present || !Flip);
  }

 private:
  int first_lane_;
  int size_;
  int span_;
};

/// How sequences of any lengths that fit a warp share its lanes, in a team each.
template <int Items>
struct Packing {
  int taken;   ///< how many of the sequences have found room
  int served;  ///< the one that this lane works on
  int length;  ///< of that one; 0 for a lane that is left over, which forms a team alone
  int first_lane;

  /// Lane i offers sequence i. The first that does not fit, or `refuses`, ends those taken.
  template <class Context>
  LANEWISE_DEVICE static Packing of(const Context& warp, int offered_length, bool refuses = false) {
    const int own = lane(warp);
    const int lanes_through = inclusive_scan(warp, lanes_for(offered_length));
    const auto left_over = ballot(warp, lanes_through > Context::lanes || refuses);
    const int taken = left_over != 0 ? lowest_bit(left_over) : Context::lanes;
    int served = 0;
    LANEWISE_UNROLL
    for (int step = Context::lanes / 2; step > 0; step /= 2)
      served += shuffle(warp, lanes_through, served + step - 1) <= own ? step : 0;
    const int team_end = shuffle(warp, lanes_through, served);
    const int length = shuffle(warp, offered_length, served);
    const bool serves = served < taken && own < team_end;
    return {taken, served, serves ? length : 0, serves ? team_end - lanes_for(length) : own};
  }

  template <class Context>
  LANEWISE_DEVICE PackedTeam<Context, Items> team(const Context& warp, std::uint32_t* storage) const {
    const int size = larger(lanes_for(length), 1);
    return {warp, storage, first_lane, size, reduce(warp, size, Maximum{})};
  }

 private:
  LANEWISE_DEVICE static int lanes_for(unsigned length) { return static_cast<int>(divide_up(length, Items)); }
};

/// A whole block.
template <class Context, int Threads, int Items>
class BlockTeam {
  static constexpr int lanes = Context::lanes;

 public:
  static constexpr bool unrolls = false;

  LANEWISE_DEVICE BlockTeam(const Context& context, std::uint32_t* storage)
      : context_{context}, storage_{storage}, words_{storage} {}

  LANEWISE_DEVICE WarpTeam<Context, lanes, Items> warp() const {
    return WarpTeam<Context, lanes, Items>{context_, storage_};
  }

  LANEWISE_DEVICE int rank() const { return context_.thread(); }
  LANEWISE_DEVICE static constexpr int span() { return Threads; }
  LANEWISE_DEVICE static constexpr int size() { return Threads; }
  LANEWISE_DEVICE void sync() const { context_.barrier(); }
  LANEWISE_DEVICE bool any(bool vote) const { return context_.barrier_any(vote); }

  template <class T, class Operation>
  LANEWISE_DEVICE T reduce(T value, Operation operation) const {
    return block_reduce(context_, spare<T>(), value, operation);
  }

  template <class T>
  LANEWISE_DEVICE Adjacent<T> adjacent(const T& first, const T& last) const {
    Adjacent<T> found = warp().adjacent(first, last);
    Adjacent<T>* const edges = spare<Adjacent<T>>() + warp_index(context_);
    const bool opens = lane(context_) == 0 && rank() > 0;
    const bool closes = lane(context_) == lanes - 1 && rank() + 1 < context_.threads();
    if (opens) edges[-1].after = first;
    if (closes) edges[1].before = last;
    sync();
    if (opens) found.before = edges->before;
    if (closes) found.after = edges->after;
    sync();
    return found;
  }

  template <bool Flip, class Item, class Keep>
  LANEWISE_DEVICE void meet(Item (&items)[Items], int mask, Keep keep) const {
    const int partner = rank() ^ mask;
    const bool present = (Threads & (Threads - 1)) == 0 || partner < Threads;
    Item others[Items];
    LANEWISE_UNROLL
    for (int i = 0; i < Items; ++i) others[i] = items[i];
    for_each_plane(others, [&](std::uint32_t(&words)[Items]) {
      if (present) store_blocked(words);
      sync();
      if (present) words_.load_blocked(partner, words);
      sync();
    });
    if (!present) return;
    // A whole warp is on one side, so a branch can tell the compiler which.
    const auto keep_all = [&](auto lower) {
      LANEWISE_UNROLL
      for (int i = 0; i < Items; ++i) keep(items[i], others[Flip ? Items - 1 - i : i], lower, true);
    };
    rank() < partner ? keep_all(std::true_type{}) : keep_all(std::false_type{});
  }

  LANEWISE_DEVICE std::uint32_t& slot(unsigned position) const { return words_.at(position); }
  LANEWISE_DEVICE void store_blocked(const std::uint32_t (&items)[Items]) const { words_.store_blocked(rank(), items); }
  LANEWISE_DEVICE void load_blocked(std::uint32_t (&items)[Items]) const { words_.load_blocked(rank(), items); }
  LANEWISE_DEVICE TileWords<Items, lanes> words_of_warp(int number) const { return words_.of_warp(number * lanes); }

  /// Each half of this warp, in step with the other.
  LANEWISE_DEVICE auto half_warp() const { return WarpTeam<InStep<Context>, lanes / 2, Items>{InStep{context_}}; }

 private:
  template <class T>
  LANEWISE_DEVICE T* spare() const {
    static_assert(sizeof(T) <= 4 * lanes, "the spare storage has a word for each thread");
    return reinterpret_cast<T*>(storage_ + tile_words(Threads, Items));
  }

  Context context_;
  std::uint32_t* storage_;
  TileWords<Items, lanes> words_;
};

/// The team of a logical warp, on the caller's storage.
template <int Width, class Context, int Threads, int Items>
LANEWISE_DEVICE auto warp_team(const Context& context, TileStorage<Threads, Items>& storage) {
  return WarpTeam<Context, width_of<Width, Context>, Items>{context, storage.words};
}

/// The team of a whole block, on the caller's storage.
template <class Context, int Threads, int Items>
LANEWISE_DEVICE auto block_team(const Context& context, TileStorage<Threads, Items>& storage) {
  static_assert(Threads % Context::lanes == 0, "a block collective needs a whole number of warps");
  return BlockTeam<Context, Threads, Items>{context, storage.words};
}

}  // namespace lanewise::detail
