/// @file
/// A warp fetches the atoms around a tile, and stages those within reach of the tile's box in shared memory.
#pragma once

#include <lanewise/Neighbors/search/warp_tiles.hpp>

namespace lanewise::detail {

/// A candidate as seen from the centre of the tile's box.
struct alignas(16) Candidate {
  Vec3f place;
  float square;
};

/// What a Hit holds: the sorted index or the input's number, and the image alone or less the atom's wrap.
template <bool SortedIndex, bool LessWrap>
struct HitForm {
  static constexpr bool sorted_index = SortedIndex;
  static constexpr bool less_wrap = LessWrap;

  /// A search may pass over some of the sorted atoms.
  LANEWISE_DEVICE static constexpr bool wants(unsigned /*sorted*/) { return true; }
};

/// A warp's shared memory for its candidates: a ring in which one step is tested while the next fills, and a longer
/// one of `Steps` steps for their hits.
template <int Lanes, int Queries, int Steps>
struct CandidateStorage {
  static constexpr int fetches = 2;  ///< by each lane at once
  static constexpr int step = fetches * Lanes;
  static constexpr int ring = 2 * step;
  static constexpr int slots = Steps * step;

  /// A run, as the lanes that fetch its atoms need it.
  struct alignas(16) Source {
    Vec3f shift;
    int offset;  ///< from an atom's number in the round to its sorted index
  };

  TileFrame frame;
  Source sources[Lanes];
  Candidate candidates[ring];
  Hit hits[slots];
  int codes[Lanes];
  int rests[Lanes];     ///< of each lane's column: the first bin that no run has taken
  int selves[Queries];  ///< the number under which each query was staged itself, if it was
};

/// The runs come in rounds of one for each lane, and the lanes share each round's atoms evenly.
template <class Context, class Storage, class Form>
class CandidateStream {
  static constexpr int lanes = Context::lanes;
  static constexpr int queries = sizeof(Storage::selves) / sizeof(int);
  using Ballot = typename Context::Ballot;

 public:
  /// An atom on its way from device memory.
  struct Fetched {
    Point point;
    int wrap;
    int run;
  };
  using Batch = Fetched[Storage::fetches];

  /// The warp's queries are the sorted ones from `first` on.
  LANEWISE_DEVICE CandidateStream(const Context& context, const SearchSpace& space, Storage& storage, int first,
                                  Form form)
      : form_{form},
        context_{context},
        space_{space},
        storage_{storage},
        first_own_{space.same_set ? first : INT_MIN / 2} {
    sync_warp(context_);
    if (lane(context_) < queries) storage_.selves[lane(context_)] = -1;
  }

  /// How many candidates have been staged in all.
  [[nodiscard]] LANEWISE_DEVICE int staged() const { return staged_; }

  /// Starts to load the next atoms, and tells whether there were any. It loads either way: a batch that might keep its
  /// old values would hold its registers all around the caller's loop.
  LANEWISE_DEVICE bool fetch(Batch& batch) {
    bool found = true;
    LANEWISE_NO_UNROLL
    while (found && done_ >= atoms_) found = start_round();
    const int own = lane(context_);
    LANEWISE_UNROLL
    for (Fetched& atom : batch) {
      const auto start = static_cast<unsigned>(run_start_ - done_);
      const Ballot starts = merge_bits(context_, start < lanes ? Ballot{1} << start : 0);
      const int run = last_run_ + count_ones(starts & ((Ballot{2} << own) - 1));
      const unsigned sorted = found ? storage_.sources[run].offset + smaller(done_ + own, atoms_ - 1) : 0;
      atom = {space_.points.points[sorted], Form::less_wrap ? space_.points.wraps[sorted] : 0, run};
      last_run_ += count_ones(starts);
      done_ += lanes;
    }
    return found;
  }

  /// Adds the near atoms of a batch to the ring, which must have room for a step. Each lane notes the codes it meets.
  LANEWISE_DEVICE void stage(const Batch& batch, ShiftSpread& spread) {
    const Ballot earlier_lanes = (Ballot{1} << lane(context_)) - 1;
    const Box box = storage_.frame.box;
    LANEWISE_UNROLL
    for (int turn = 0; turn < Storage::fetches; ++turn) {
      const Fetched& atom = batch[turn];
      const int in_round = done_ + (turn - Storage::fetches) * lanes + lane(context_);
      const auto source = storage_.sources[atom.run];
      const auto sorted = static_cast<unsigned>(source.offset + in_round);
      const int image = storage_.codes[atom.run];
      const Vec3f place = atom.point.local + source.shift;
      const bool wanted = form_.wants(sorted);
      const bool is_near = box.reaches(place) & (in_round < atoms_) & wanted;
      const Ballot near = ballot(context_, is_near);
      const int number = staged_ + count_ones(near & earlier_lanes);
      staged_ += count_ones(near);
      if (is_near) {
        const auto slot = static_cast<unsigned>(number);
        spread.meet(image - atom.wrap);
        storage_.candidates[slot % Storage::ring] = {place, dot(place, place)};
        storage_.hits[slot % Storage::slots] = {Form::sorted_index ? static_cast<int>(sorted) : atom.point.atom,
                                                image - atom.wrap};
      }
      const unsigned query = sorted - first_own_;
      if (is_near & (query < queries) & (image == ShiftCode::zero)) storage_.selves[query] = number;
    }
  }

 private:
  LANEWISE_DEVICE bool start_round() {
    if (first_column_ < 0) return false;
    const Stencil stencil{storage_.frame.grid, storage_.frame.box};
    ColumnScan scan = stencil.column(first_column_ + lane(context_));
    if (resuming_) scan.next = storage_.rests[lane(context_)];
    const Run run = scan.done() ? Run{} : stencil.take_run(scan, space_.points.starts);
    storage_.rests[lane(context_)] = scan.next;
    resuming_ = any(context_, !scan.done());
    if (!resuming_) first_column_ = first_column_ + lanes < stencil.columns() ? first_column_ + lanes : -1;
    const int through = inclusive_scan(context_, run.length);
    const int slot = count_ones(ballot(context_, run.length > 0) & ((Ballot{1} << lane(context_)) - 1));
    sync_warp(context_);
    if (run.length > 0) {
      storage_.sources[slot] = {run.shift, run.begin - (through - run.length)};
      storage_.codes[slot] = run.code;
    }
    sync_warp(context_);
    run_start_ = run.length > 0 ? through - run.length : -1;
    atoms_ = shuffle(context_, through, lanes - 1);
    done_ = 0;
    last_run_ = -1;
    return true;
  }

  Form form_;
  Context context_;
  const SearchSpace& space_;

  Storage& storage_;
  int first_own_;
  int first_column_ = 0;   // negative after the last
  bool resuming_ = false;  // a column has runs left
  int atoms_ = 0;          // in this round
  int done_ = 0;
  int run_start_ = 0;
  int last_run_ = 0;
  int staged_ = 0;
};

}  // namespace lanewise::detail
