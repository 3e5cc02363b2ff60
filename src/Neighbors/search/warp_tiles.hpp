/// @file
/// How a warp deals its queries into tiles.
#pragma once

#include <lanewise/Accelerator/launch.hpp>
#include <lanewise/Accelerator/pipes.hpp>
#include <lanewise/Neighbors/search/stencil.hpp>

namespace lanewise::detail {

/// A tile's grid and box in shared memory, where they cost neither registers nor waits for device memory.
struct TileFrame {
  GridShape grid;
  Box box;
};

/// A warp whose queries span two columns takes twice as long, and a short launch ends with those warps. With a spare
/// warp for each column, the others keep to the column of their first query.
LANEWISE_DEVICE bool spares_serve(const SearchSpace& space, const GridShape& grid) {
  return static_cast<unsigned>(grid.separate_columns() - 1) < static_cast<unsigned>(space.spare_warps);
}

struct QueryRange {
  int first;
  int end;
};

/// The sorted queries of a warp that takes up to `most`. The spare warps come first.
LANEWISE_DEVICE QueryRange queries_of_warp(const SearchSpace& space, int warp, int most) {
  if (warp >= space.spare_warps) return {(warp - space.spare_warps) * most, space.queries.input.count};
  const GridShape& grid = space.grids[0];
  if (!spares_serve(space, grid) || warp >= grid.separate_columns()) return {};
  const int* const starts = space.points.starts + warp * grid.bins.x;
  return {starts[0], smaller(starts[grid.bins.x], round_up(starts[0], most))};
}

/// Calls `visit(leader, live, place)` for each tile among the warp's queries, with `frame` filled in. A lane names the
/// sorted `query` that it serves, if it `exists`. It is `live` if that is in the tile, whose first query the lane
/// `leader` serves, and then `place` is the query as seen from the centre of the box.
template <class Context, class Visit>
LANEWISE_DEVICE void for_each_tile(const Context& context, const SearchSpace& space, TileFrame& frame, int query,
                                   bool exists, Visit visit) {
  LANEWISE_NO_UNROLL
  for (auto waiting = ballot(context, exists); waiting != 0;) {
    const int leader = lowest_bit(waiting);
    const Vec3f place = space.queries.points[unhoisted(query)].local;
    const int system = space.queries.system_of(query);
    const int tile_system = shuffle(context, system, leader);
    struct alignas(16) [[gnu::may_alias]] Quad {
      int words[4];
    };
    sync_warp(context);
    for (unsigned quad = lane(context); quad < sizeof(GridShape) / sizeof(Quad); quad += Context::lanes)
      reinterpret_cast<Quad*>(&frame.grid)[quad] = reinterpret_cast<const Quad*>(space.grids + tile_system)[quad];
    sync_warp(context);

    const Vec3f lead = shuffle(context, place, leader);
    const bool live =
        (waiting >> lane(context) & 1) != 0 && system == tile_system && joins_tile(frame.grid, lead, place);
    waiting &= ~ballot(context, live || (spares_serve(space, frame.grid) && !share_column(frame.grid, lead, place)));
    const Vec3f offset = live ? place - lead : Vec3f{};
    // Positive floats order as their bits do.
    const auto extreme = [&](auto operation) {
      constexpr float lift = 2 * farthest_in_tile;
      const auto on = [&](float value) {
        return reinterpret<float>(reduce(context, reinterpret<int>(value + lift), operation)) - lift;
      };
      return Vec3f{on(offset.x), on(offset.y), on(offset.z)};
    };
    const Box box = Box::between(frame.grid, lead, extreme(Minimum{}), extreme(Maximum{}));
    if (lane(context) == 0) frame.box = box;
    sync_warp(context);
    visit(leader, live, (live ? place : lead) - box.centre);
  }
}

/// Calls `visitor.template operator()<Lanes>()` for a device's number of lanes.
template <int Lanes = constants::AmdCdnaWarp::size, class Visitor>
auto visit_lanes(int lanes, Visitor visitor) {
  if constexpr (Lanes > constants::IntelNarrowWarp::size) {
    if (lanes < Lanes) return visit_lanes<Lanes / 2>(lanes, visitor);
  }
  return visitor.template operator()<Lanes>();
}

/// A launch of `warps` warps that work alone, each on `warp_bytes` of shared memory.
inline LaunchShape shape_for_warps(const Device& device, int warps, int warp_bytes, int max_threads) {
  const int in_block = smaller<int>(smaller(max_threads / device.lanes, warps / device.multiprocessors + 1),
                                    static_cast<int>(device.shared_bytes / warp_bytes));
  return {divide_up(warps, in_block), in_block * device.lanes, static_cast<std::size_t>(in_block * warp_bytes), true};
}

}  // namespace lanewise::detail
