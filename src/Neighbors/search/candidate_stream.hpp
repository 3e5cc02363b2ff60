/// @file
/// A warp fetches the atoms around a tile, and stages those within reach of the tile's box in shared memory.
#pragma once

#include <lanewise/Accelerator/pipes.hpp>
#include <lanewise/Neighbors/search/tile_rows.hpp>

namespace lanewise::detail {

/// A candidate as seen from the tile's origin.
struct alignas(16) Candidate {
  Vec3f place;
  float square;
};

/// A warp's shared memory for its candidates. An odd share for each lane of a group keeps the lanes in different banks.
template <int Lanes, int Queries>
struct CandidateStorage {
  static constexpr int most_for_a_lane = Queries == 4 ? 21 : 31;
  static constexpr int capacity = most_for_a_lane * Lanes / Queries;

  /// A run, as the lanes that fetch its atoms need it.
  struct alignas(16) Fetch {
    Vec3f shift;
    int offset;  ///< from an atom's number in the round to its sorted index
  };

  Fetch fetches[Lanes];
  Candidate candidates[capacity];
  Hit hits[capacity];
  int codes[Lanes];
  int selves[Queries];  ///< where each query is staged itself, if it is
};

/// The runs come in rounds of one for each lane, and the lanes share each round's atoms evenly.
template <class Context, class Sink, int Queries>
class CandidateStream {
  static constexpr int lanes = Context::lanes;
  using Ballot = typename Context::Ballot;

 public:
  using Storage = CandidateStorage<lanes, Queries>;

  /// `query` is this lane's, seen from `origin`. The tile's queries are the sorted ones from `first` on.
  LANEWISE_DEVICE CandidateStream(const Context& context, const SearchSpace& space, const Grid& grid, int first,
                                  Vec3f origin, Vec3f query)
      : context_{context},
        space_{space},
        grid_{grid},
        first_own_{space.same_set ? first : INT_MIN / 2},
        origin_{origin} {
    Vec3f low = query;
    Vec3f high = query;
    LANEWISE_UNROLL
    for (int mask = lanes / Queries; mask < lanes; mask *= 2) {
      const Vec3f other_low = shuffle_xor(context, low, mask);
      const Vec3f other_high = mask == lanes / Queries ? other_low : shuffle_xor(context, high, mask);
      low = least_of(low, other_low);
      high = greatest_of(high, other_high);
    }
    box_ = Box::between(low, high);
  }

  /// Whether the last call of stage() came to the end.
  [[nodiscard]] LANEWISE_DEVICE bool exhausted() const { return next_column_ < 0; }

  /// The bits by which any of this lane's codes so far differed from the code of no shift.
  [[nodiscard]] LANEWISE_DEVICE int shifted_bits() const { return shifted_bits_; }

  /// Stages candidates until the storage is nearly full or there are no more, and returns how many it holds.
  LANEWISE_DEVICE int stage(Storage& storage) {
    const int own = lane(context_);
    const Ballot earlier_lanes = (Ballot{1} << own) - 1;
    const float limit = grid_.scan_radius * grid_.scan_radius;
    if (own < Queries) storage.selves[own] = -1;
    sync_warp(context_);
    int staged = 0;
    LANEWISE_NO_UNROLL
    while (staged <= Storage::capacity - lanes && (done_ < atoms_ || start_round(storage))) {
      if (done_ >= atoms_) continue;
      // Each fetch is under way while the one before it is staged.
      Fetched coming = fetch(storage);
      LANEWISE_NO_UNROLL
      do {
        const auto [point, shift, sorted, image_code, wrap, runs] = coming;
        const bool exists = done_ + own < atoms_;
        runs_begun_ += runs;
        done_ += lanes;
        if (done_ < atoms_) coming = fetch(storage);
        const int code = image_code - wrap;
        shifted_bits_ |= code ^ ShiftCode::zero;
        const Vec3f place = point.local + shift;
        const bool is_near = box_.square_gap(place) < limit && exists;
        const Ballot near = ballot(context_, is_near);
        const int slot = staged + count_ones(near & earlier_lanes);
        staged += count_ones(near);
        if (is_near) {
          storage.candidates[slot] = {place, dot(place, place)};
          storage.hits[slot] = {Sink::wants_sorted_index ? static_cast<int>(sorted) : point.atom, code};
        }
        const unsigned query = sorted - first_own_;
        if (is_near && query < Queries && image_code == ShiftCode::zero) storage.selves[query] = slot;
      } while (done_ < atoms_ && staged <= Storage::capacity - lanes);
    }
    return staged;
  }

 private:
  struct Fetched {
    Point point;
    Vec3f shift;
    unsigned sorted;
    int image_code;
    int wrap;
    int runs;  ///< that begin among the warp's atoms
  };

  /// This lane's atom among the round's next ones.
  LANEWISE_DEVICE Fetched fetch(const Storage& storage) const {
    const int own = lane(context_);
    const auto start = static_cast<unsigned>(run_start_ - done_);
    const Ballot starts = merge_bits(context_, start < lanes ? Ballot{1} << start : 0);
    const int run = runs_begun_ + count_ones(starts & ((Ballot{2} << own) - 1)) - 1;
    const auto source = storage.fetches[run];
    const auto sorted = static_cast<unsigned>(source.offset + smaller(done_ + own, atoms_ - 1));
    return {space_.points.points[sorted],
            source.shift,
            sorted,
            storage.codes[run],
            Sink::exact ? space_.points.wraps[sorted] : 0,
            count_ones(starts)};
  }

  LANEWISE_DEVICE bool start_round(Storage& storage) {
    const Vec3f centre = origin_ + box_.centre;
    const Stencil stencil{grid_, origin_, centre - box_.half, centre + box_.half};
    if (!any(context_, !scan_.done())) {
      if (next_column_ >= stencil.columns()) {
        next_column_ = -1;
        return false;
      }
      scan_ = stencil.column(next_column_ + lane(context_));
      next_column_ += lanes;
    }
    const Run run = scan_.done() ? Run{} : stencil.take_run(scan_, space_.points.starts);
    const int through = inclusive_scan(context_, run.length);
    const int slot = count_ones(ballot(context_, run.length > 0) & ((Ballot{1} << lane(context_)) - 1));
    sync_warp(context_);
    if (run.length > 0) {
      storage.fetches[slot] = {run.shift, run.begin - (through - run.length)};
      storage.codes[slot] = run.code;
    }
    sync_warp(context_);
    run_start_ = run.length > 0 ? through - run.length : -1;
    atoms_ = shuffle(context_, through, lanes - 1);
    done_ = runs_begun_ = 0;
    return true;
  }

  Context context_;
  const SearchSpace& space_;
  const Grid& grid_;
  int first_own_;
  Vec3f origin_;
  Box box_{};
  ColumnScan scan_;
  int next_column_ = 0;
  int atoms_ = 0;  // in this round
  int done_ = 0;
  int run_start_ = 0;
  int runs_begun_ = 0;
  int shifted_bits_ = 0;
};

}  // namespace lanewise::detail
