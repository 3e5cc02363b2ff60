/// @file
/// The search of systems so small that bins would cost a GPU more than they save. A group of lanes takes a query, and
/// each lane a share of the system's atoms. A loop without branches settles the atoms that have one image nearby and
/// leave no doubt. The rest wait for a walk through their images.
#pragma once

#include <lanewise/Neighbors/search/image_walk.hpp>
#include <lanewise/Neighbors/search/tile_rows.hpp>
#include <lanewise/Neighbors/search/warp_tiles.hpp>

namespace lanewise::detail {

/// One lane's part in the search for a query. Its atoms lie a group apart.
template <class Rows>
class UnbinnedLane {
  using Sink = std::remove_cvref_t<decltype(Rows::sink)>;
  using Ballot = typename decltype(Rows::warp)::Ballot;
  static constexpr int group = Rows::group;

 public:
  static constexpr int together = Rows::queries == 1 ? 4 : 2;

  LANEWISE_DEVICE UnbinnedLane(const SearchSpace& space, const GridShape& grid, const typename Sink::Row& row,
                               Rows& rows)
      : points_{space.points},
        rows_{rows},
        walk_{grid, space.queries.points[row.sorted].local},
        sure_square_{rows.sink.filters() ? -1 : 1 + Probe::sure_hit / grid.score_scale},
        suspect_fields_{ShiftSpread::suspect_fields(grid)},
        itself_{unhoisted(space.same_set ? row.atom : -1)},
        least_{unhoisted(rows.sink.halves() ? row.atom : 0)},
        next_{grid.first_atom + lane<group>(rows.warp)},
        last_{grid.first_atom + grid.atoms - 1},
        row_start_{unhoisted(static_cast<int>(rows.entries(rows.own_row()) - rows.entries(0)))},
        earlier_lanes_{(Ballot{1} << lane(rows.warp)) - (Ballot{1} << rows.own_row() * group)},
        group_lanes_{~Ballot{0} >> (8 * sizeof(Ballot) - group) << rows.own_row() * group} {
    if (!rows.live || grid.atoms == 0) {
      next_ = 1;
      last_ = 0;  // which idle lanes read
    } else if (2 * grid.atoms <= group) {
      share_layers(grid.atoms);
    }
  }

  [[nodiscard]] LANEWISE_DEVICE bool has_untested() const { return next_ <= last_; }
  [[nodiscard]] LANEWISE_DEVICE bool has_waiting() const { return waiting_ != 0; }
  [[nodiscard]] LANEWISE_DEVICE bool must_walk() const { return waiting_ >= 1U << (32 - together); }

  /// Tests the next atoms.
  LANEWISE_DEVICE void test() {
    Point points[together];
    int wraps[together];
    LANEWISE_UNROLL
    for (int i = 0; i < together; ++i) {
      const auto sorted = static_cast<unsigned>(smaller(next_ + i * group, last_));
      points[i] = points_.points[sorted];
      wraps[i] = points_.wraps[sorted];
    }
    LANEWISE_UNROLL
    for (int i = 0; i < together; ++i, next_ += group) {
      const ImageWalk::Image image = walk_.lowest(points[i].local);
      const Hit hit{next_, walk_.code(image) - wraps[i]};
      const bool wanted = (next_ <= last_) & (next_ >= least_);
      const bool near = wanted & (image.square() < 1) & (next_ != itself_);
      if (near) rows_.spread.meet(hit.code);
      const bool alone = walk_.is_alone(image);
      const bool doubtful = in_doubt(image);
      const bool waits = (wanted & !alone) | (near & doubtful);
      waiting_ = 2 * waiting_ + (waits ? 1 : 0);
      append(near & !waits, hit);
    }
  }

  /// Tests the next image of an atom that waits, if one does.
  LANEWISE_DEVICE void walk() {
    const int bit = highest_bit(waiting_ | 1);
    const bool active = has_waiting();
    const int atom = active ? next_ - (bit + 1) * group : last_;
    const ImageWalk::Image image = walk_.image(points_.points[static_cast<unsigned>(atom)].local, steps_);
    const int code = walk_.code(image);
    const Hit hit{atom, code - points_.wraps[static_cast<unsigned>(atom)]};
    bool near = active & (image.square() < 1) & ((atom != itself_) | (code != ShiftCode::zero));
    if (near) rows_.spread.meet(hit.code);
    const bool doubtful = in_doubt(image);
    const bool halves = rows_.sink.halves();
    if (near & (doubtful | (halves & (atom <= least_))))
      near = (!halves || rows_.sink.in_half(rows_.row(), hit)) && rows_.sink.accepts(rows_.row(), hit);
    if (!walk_.advance(image, layers_, steps_) || !active) {
      steps_ = {};
      waiting_ &= ~(1U << bit);
    }
    append(near, hit);
  }

 private:
  /// Lanes that would have no atom take turns with the others at the layers of images.
  LANEWISE_DEVICE void share_layers(int atoms) {
    const int layers = group / atoms;
    const int layer = lane<group>(rows_.warp) / atoms;
    next_ += group - layer * atoms;
    waiting_ = layer < layers ? 1 : 0;
    layers_ = static_cast<float>(layers);
    steps_.z = static_cast<float>(layer);
  }

  LANEWISE_DEVICE void append(bool is_hit, Hit hit) {
    const Ballot hits = ballot(rows_.warp, is_hit);
    const int place = unhoisted(row_start_ + rows_.size + count_ones(hits & earlier_lanes_));
    if (is_hit) rows_.entries(0)[place] = hit;
    rows_.size += count_ones(hits & group_lanes_);
  }

  [[nodiscard]] LANEWISE_DEVICE bool in_doubt(const ImageWalk::Image& image) const {
    return (image.square() > sure_square_) | ((rows_.spread.bits & suspect_fields_) != 0);
  }

  const BinsView& points_;  // their sorted indices are the input's numbers
  Rows& rows_;
  ImageWalk walk_;
  float sure_square_;
  int suspect_fields_;
  int itself_;
  int least_;  // the first atom that the row can hold
  int next_;
  int last_;
  int row_start_;
  Ballot earlier_lanes_;  // of its group
  Ballot group_lanes_;
  unsigned waiting_ = 0;  // bit i stands for the atom i + 1 turns before the next
  Vec3f steps_{};
  float layers_ = 1;
};

/// `Sink` is an exact one.
template <class Sink, int Queries>
struct UnbinnedSearch {
  static constexpr int max_threads = constants::block_threads<constants::BlockSize::tiny>;
  static constexpr int min_blocks = Queries == 1 ? 4 : 6;
  static constexpr int capacity = 512 / Queries;

  struct Storage {
    RowTable<Sink, Queries> table;
    Hit entries[Queries * row_pitch(capacity)];
  };

  SearchSpace space;
  Sink sink;

  template <class Context>
  LANEWISE_DEVICE void operator()(Context context) const {
    using Rows = TileRows<Context, Sink, Queries, Hit>;
    const int count = space.queries.input.count;
    const auto own = static_cast<int>(global_thread(context) / Rows::group);
    if (sink.idle()) return;
    const typename Sink::Row row = sink.open(smaller(own, count - 1));
    const GridShape& grid = space.grids[row.system];
    const bool live = own < count && grid.unbinned;
    if (!any(context, live)) return;

    Storage& storage = shared<Storage>(context)[warp_index(context)];
    Rows rows{InStep{context}, sink, storage.table, nullptr, storage.entries, capacity, live, {}};
    if (lane<Rows::group>(context) == 0) storage.table.rows[rows.own_row()] = row;
    rows.spread = ShiftSpread::around(shuffle(context, row.wrap, 0));
    rows.spread.meet(ShiftCode::zero - row.wrap);
    sync_warp(context);

    UnbinnedLane<Rows> share{space, grid, row, rows};
    const auto crowded = [&] { return rows.size > capacity - share.together * Rows::group; };
    LANEWISE_NO_UNROLL
    for (bool done = false; !done;) {
      LANEWISE_NO_UNROLL
      while (any(context, share.has_untested()) && !any(context, share.must_walk() || crowded())) share.test();
      LANEWISE_NO_UNROLL
      while (any(context, share.has_waiting()) && !any(context, crowded())) share.walk();
      done = !any(context, share.has_untested() || share.has_waiting());
      if (done || any(context, crowded())) rows.flush(done);
    }
  }
};

/// Queues the search of the systems that were left unbinned.
template <Platform P, class Sink>
void launch_unbinned_search(Stream& stream, const SearchSpace& space, const Sink& sink) {
  const Device& device = stream.device();
  const int count = space.queries.input.count;
  const auto run = [&]<int Queries>() {
    using Kernel = UnbinnedSearch<Sink, Queries>;
    launch<P>(stream,
              shape_for_warps(device, divide_up(count, Queries), sizeof(typename Kernel::Storage), Kernel::max_threads),
              Kernel{space, sink});
  };
  // While the device has room for a warp for each query, that is the quickest.
  count <= 16 * device.multiprocessors ? run.template operator()<1>() : run.template operator()<4>();
}

}  // namespace lanewise::detail
