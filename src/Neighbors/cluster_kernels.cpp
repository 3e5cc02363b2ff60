#include <lanewise/Neighbors/cluster_list.hpp>
#include <lanewise/Neighbors/search/candidate_stream.hpp>
#include <lanewise/Neighbors/search/cpu_search.hpp>

namespace lanewise {
namespace detail {
namespace {

/// Of two clusters, one lists their pairs. Going by parity as well as order gives each about half of its own.
LANEWISE_HOST_DEVICE bool owns_pairs(unsigned first, unsigned other) {
  const unsigned difference = first ^ other;
  return difference < cluster_size || (first < other) != ((difference & cluster_size) != 0);
}

/// A member of the cluster, as a tile's tests need it.
struct alignas(16) Member {
  Vec3f weights;
  float constant;   ///< infinite unless it is in the tile
  int lowest;       ///< its excluded atoms lie from here
  unsigned spread;  ///< to this many further
  int atom;
};

struct ClusterJob {
  SearchSpace space;
  ClusterView list;
  ExclusionView exclusions;
  VerletStatus* status;

  [[nodiscard]] LANEWISE_HOST_DEVICE Member member(int sorted, const Probe& probe, bool live) const {
    const int atom = space.points.points[sorted].atom;
    Member found{probe.weights, live ? probe.constant : INFINITY, -1, 0, atom};
    if (atom >= exclusions.atoms) return found;
    const int begin = exclusions.offsets[atom];
    const int end = exclusions.offsets[atom + 1];
    if (begin == end) return found;
    found.lowest = exclusions.entries[begin] / 2;
    found.spread = exclusions.entries[end - 1] / 2 - found.lowest;
    return found;
  }

  /// A bit for each member within reach of a candidate.
  LANEWISE_HOST_DEVICE static unsigned within_reach(const Member* members, float scale, Vec3f place, float square) {
    unsigned near = 0;
    LANEWISE_UNROLL
    for (int i = cluster_size - 1; i >= 0; --i) {
      const Member member = members[i];
      near =
          near << 1 | reinterpret<unsigned>(Probe{member.weights, member.constant, scale}.score(place, square)) >> 31;
    }
    return near;
  }

  LANEWISE_HOST_DEVICE static int image_of(Hit hit) { return hit.code - ShiftCode::zero + ClusterFrame::no_shift; }

  /// Of the members `near` a candidate, those whose pair with it the cluster from `first` on lists.
  [[nodiscard]] LANEWISE_HOST_DEVICE unsigned refine(const Member* members, int first, Hit hit, unsigned near) const {
    const auto place_in_cluster = static_cast<unsigned>(hit.index - first);
    if (place_in_cluster < cluster_size && hit.code <= ShiftCode::zero)
      near &= hit.code == ShiftCode::zero ? (1U << place_in_cluster) - 1 : 0;
    const int other = space.points.order[hit.index];
    unsigned suspects = 0;
    LANEWISE_UNROLL
    for (int i = 0; i < cluster_size; ++i)
      suspects |= static_cast<unsigned>(other - members[i].lowest) <= members[i].spread ? 1U << i : 0;
    LANEWISE_NO_UNROLL
    for (suspects &= near; suspects != 0; suspects &= suspects - 1) {
      const int i = lowest_bit(suspects);
      if (exclusions.excludes(members[i].atom, other, true) && is_as_given(first + i, hit)) near ^= 1U << i;
    }
    return near;
  }

  /// The number of a new tile, which lies past the capacity if the list is full.
  [[nodiscard]] LANEWISE_HOST_DEVICE int open_tile() const {
    const int tile = atomic_add(&list.frame->tiles, 1);
    if (tile >= list.capacity) atomic_max(&status->needed_capacity, tile + 1);
    return tile;
  }

  LANEWISE_HOST_DEVICE void close_tile(int tile, int first, int size) const {
    if (tile >= 0 && tile < list.capacity) list.tiles[tile] = {first / cluster_size, size};
  }

  LANEWISE_HOST_DEVICE void store(int tile, int place, Hit hit, unsigned near) const {
    if (tile >= list.capacity) return;
    const std::int64_t entry = std::int64_t{tile} * ClusterTile::capacity + place;
    list.entries[entry] = {static_cast<unsigned>(hit.index) << cluster_size | near};
    list.images[entry] = static_cast<std::uint8_t>(image_of(hit));
  }

 private:
  /// Whether this image of the candidate is the one in which the two positions were given. Any other is a cell away.
  [[nodiscard]] LANEWISE_HOST_DEVICE bool is_as_given(int sorted, Hit hit) const {
    const Grid& grid = list.frame->grid;
    const Point own = space.points.points[sorted];
    const Point other = space.points.points[hit.index];
    const Vec3d wraps = space.points.input.position(other.atom) - space.points.input.position(own.atom) -
                        list.frame->shifts[image_of(hit)];
    const Vec3f miss = grid.frame.project(wraps).as<float>() - (other.local - own.local);
    constexpr float well_below_a_cell = 0.1F;
    return dot(miss, miss) < well_below_a_cell * well_below_a_cell;
  }
};

struct OwnedHits : HitForm<true, false> {
  int first;

  [[nodiscard]] LANEWISE_DEVICE bool wants(unsigned sorted) const { return owns_pairs(first, sorted); }
};

/// A warp for each cluster, and a lane for each candidate.
struct WarpClusterSearch : ClusterJob {
  static constexpr int max_threads = constants::block_threads<constants::BlockSize::tiny>;
  static constexpr int min_blocks = 6;

  template <int Lanes>
  struct Storage {
    CandidateStorage<Lanes, cluster_size, 2> candidates;
    Member members[cluster_size];
  };

  template <class Context>
  LANEWISE_DEVICE void operator()(Context context) const {
    constexpr int lanes = Context::lanes;
    auto& storage = shared<Storage<lanes>>(context)[warp_index(context)];
    auto& staged = storage.candidates;
    const auto first = static_cast<int>(global_thread(context) / lanes) * cluster_size;
    const int own = first + lane(context) % cluster_size;
    const int query = smaller(own, list.atoms - 1);
    if (status->bad_atom.found()) return;
    int tile = -1;
    int filled = ClusterTile::capacity;
    for_each_tile(context, space, staged.frame, query, own < list.atoms, [&](int /*leader*/, bool live, Vec3f place) {
      const Probe probe = Probe::at(staged.frame.grid, place);
      if (lane(context) < cluster_size) storage.members[lane(context)] = member(query, probe, live);
      CandidateStream stream{context, space, staged, first, OwnedHits{{}, first}};
      ShiftSpread unused{};
      LANEWISE_NO_UNROLL
      for (int tested = 0;;) {
        typename decltype(stream)::Batch batch;
        const bool fetched = stream.fetch(batch);
        sync_warp(context);
        LANEWISE_NO_UNROLL
        for (; stream.staged() - tested >= (fetched ? lanes : 1); tested += lanes) {
          const unsigned slot = static_cast<unsigned>(tested + lane(context)) % staged.ring;
          unsigned near = 0;
          Hit hit{};
          if (tested + lane(context) < stream.staged()) {
            const Candidate candidate = staged.candidates[slot];
            hit = staged.hits[slot];
            near = refine(storage.members, first, hit,
                          within_reach(storage.members, probe.scale, candidate.place, candidate.square));
          }
          append(context, first, hit, near, tile, filled);
        }
        if (!fetched) return;
        sync_warp(context);
        stream.stage(batch, unused);
      }
    });
    if (lane(context) == 0) close_tile(tile, first, filled);
  }

 private:
  template <class Context>
  LANEWISE_DEVICE void append(const Context& context, int first, Hit hit, unsigned near, int& tile, int& filled) const {
    const auto kept = ballot(context, near != 0);
    const int place = filled + count_ones(kept & ((decltype(kept){1} << lane(context)) - 1));
    filled += count_ones(kept);
    if (near != 0 && place < ClusterTile::capacity) store(tile, place, hit, near);
    if (filled <= ClusterTile::capacity) return;
    if (lane(context) == 0) {
      close_tile(tile, first, ClusterTile::capacity);
      tile = open_tile();
    }
    tile = shuffle(context, tile, 0);
    filled -= ClusterTile::capacity;
    if (near != 0 && place >= ClusterTile::capacity) store(tile, place - ClusterTile::capacity, hit, near);
  }
};

struct CpuClusterSearch : ClusterJob {
  static constexpr int cpu_grain = 16;

  void operator()(std::int64_t cluster) const {
    if (status->bad_atom.found()) return;
    CpuCandidates& candidates = thread_candidates();
    const Grid& grid = list.frame->grid;
    const int first = static_cast<int>(cluster) * cluster_size;
    const int end = smaller(first + cluster_size, list.atoms);
    int tile = -1;
    int filled = ClusterTile::capacity;
    for (int begin = first; begin < end;) {
      const auto [size, box] = tile_from(space, begin, end - begin);
      Member members[cluster_size];
      for (int sorted = first; sorted < first + cluster_size; ++sorted) {
        const int query = smaller(sorted, end - 1);
        const bool live = sorted >= begin && sorted < begin + size;
        members[sorted - first] =
            member(query, Probe::at(grid, live ? space.points.points[query].local - box.centre : Vec3f{}), live);
      }
      ShiftSpread unused{};
      candidates.stage(space, {&grid, box, begin, true, false}, unused);
      mark_near(members, grid.score_scale, first, candidates);
      int kept = 0;
      for (int i = 0; i < candidates.count; ++i) {
        candidates.codes[kept] = i;
        kept += candidates.chosen[i] != 0 ? 1 : 0;
      }
      for (const int i : std::span(candidates.codes.data(), kept)) {
        const unsigned near = refine(members, first, candidates.hits[i], candidates.chosen[i]);
        if (near == 0) continue;
        if (filled == ClusterTile::capacity) {
          close_tile(std::exchange(tile, open_tile()), first, std::exchange(filled, 0));
        }
        store(tile, filled++, candidates.hits[i], near);
      }
      begin += size;
    }
    close_tile(tile, first, filled);
  }

 private:
  static void mark_near(const Member* members, float scale, int first, CpuCandidates& candidates) {
    const float *x = candidates.x.data(), *y = candidates.y.data(), *z = candidates.z.data();
    const float* const squares = candidates.squares.data();
    const int* const sorted = candidates.indices.data();
    int* const near = candidates.chosen.data();
    const int count = candidates.count;
    std::fill_n(near, count, 0);
    for (int member = 0; member < cluster_size; ++member) {
      const Probe probe{members[member].weights, members[member].constant, scale};
      for (int i = 0; i < count; ++i) near[i] |= probe.score({x[i], y[i], z[i]}, squares[i]) < 0 ? 1 << member : 0;
    }
    for (int i = 0; i < count; ++i) near[i] = owns_pairs(first, sorted[i]) ? near[i] : 0;
  }
};

struct ClearTiles {
  ClusterFrame* frame;

  LANEWISE_HOST_DEVICE void operator()(std::int64_t /*index*/) const { frame->tiles = 0; }
};

}  // namespace
}  // namespace detail

template <Platform P>
void ClusterList::search_on(Stream& stream, VerletStatus* status) {
  using namespace detail;
  const ClusterJob job{{&view_.frame->grid, bins_.view(), bins_.view(), false}, view_, exclusions_.view(), status};
  const int clusters = divide_up(view_.atoms, cluster_size);
  for_each<P>(stream, 1, ClearTiles{view_.frame});
  if constexpr (P == Platform::cpu) {
    for_each<P>(stream, clusters, CpuClusterSearch{job});
  } else {
    const auto bytes =
        visit_lanes(stream.device().lanes, [&]<int Lanes>() { return int{sizeof(WarpClusterSearch::Storage<Lanes>)}; });
    launch<P>(stream, shape_for_warps(stream.device(), clusters, bytes, WarpClusterSearch::max_threads),
              WarpClusterSearch{job});
  }
}

template void ClusterList::search_on<compiled_platform>(Stream&, VerletStatus*);

}  // namespace lanewise
