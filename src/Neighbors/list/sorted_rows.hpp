/// @file
/// Putting rows in order before they leave the search, and keeping only the nearest.
#pragma once

#include <vector>

#include <lanewise/Neighbors/list/list_sink.hpp>
#include <lanewise/Neighbors/search/tile_rows.hpp>
#include <lanewise/Sorting/ranked_sort.hpp>
#include <lanewise/Sorting/sort.hpp>

namespace lanewise::detail {

/// On a GPU, a row of shared memory holds at most `items` hits for each lane. When one fills up, it is sorted and keeps
/// its first half; the tile is then searched again for what comes after that.
struct WarpSortedRows {
  using Entry = Hit;
  static constexpr int min_blocks = 4;
  static constexpr int items = 16;

  SortKey last_key;

  LANEWISE_HOST_DEVICE static constexpr int shared_bytes(int lanes) {
    return tile_words(lanes, items) * int{sizeof(std::uint32_t)};
  }

  template <class Rows, class Search>
  LANEWISE_DEVICE void operator()(Rows& rows, std::byte* storage, Search search) const {
    Hit latest{};  // the last one written
    bool unfinished = true;
    LANEWISE_NO_UNROLL
    for (bool again = false;; again = true) {
      const int wanted = rows.sink.rules.nearest - rows.written;
      bool dropped = false;
      const auto sift = [&](auto& fresh) {
        if (again)
          fresh.sift(~0U, [&](Hit hit) { return unfinished && rows.sink.precedes(rows.row(), latest, hit, last_key); });
      };
      search(sift, [&](bool last) {
        const bool crowded = !last && rows.size > rows.capacity * 3 / 4;
        if (!last && !any(rows.warp, crowded)) return;
        sort(rows, reinterpret_cast<std::uint32_t*>(storage));
        dropped |= crowded && wanted > rows.capacity / 2;
        rows.size = smaller(rows.size, dropped ? rows.capacity / 2 : wanted);
      });
      unfinished = dropped;
      if (unfinished) latest = rows.entries(rows.own_row())[rows.size - 1];
      again = any(rows.warp, unfinished);
      rows.flush(!again);
      if (!again) return;
    }
  }

 private:
  /// The storage belongs to this warp alone, so its threads count from 0.
  template <class Context>
  struct LoneWarp : Context {
    [[nodiscard]] LANEWISE_DEVICE int thread() const { return Context::thread() & (Context::lanes - 1); }
  };

  /// As many rows as the lanes can hold are sorted side by side.
  template <class Rows>
  LANEWISE_DEVICE void sort(Rows& rows, std::uint32_t* storage) const {
    using Warp = LoneWarp<decltype(rows.warp)>;
    const Warp warp{rows.warp};

    const bool far = any(warp, rows.spread.far());
    sync_warp(warp);
    LANEWISE_NO_UNROLL
    for (int next_row = 0; next_row < Rows::queries;) {
      const int offered = next_row + lane(warp);
      const int its_size = shuffle(warp, rows.size, offered * Rows::group);
      const Packing<items> packing = Packing<items>::of(warp, offered < Rows::queries ? its_size : 0);
      const auto team = packing.team(warp, storage);
      const int served = smaller(next_row + packing.served, Rows::queries - 1);
      Hit* const hits = rows.entries(served);
      sort_by_keys(last_key, [&](SortKey key) {
        const auto row = rows.table.rows[served];
        rows.sink.with_keys(
            row, key, far, [&](auto key_of) { stage_keys<4>(team, hits, packing.length, key_of); },
            [&](auto key_of) { stage_keys<1>(team, hits, packing.length, key_of); });
        return sort_staged(team, hits, packing.length);
      });
      next_row += packing.taken;
    }
  }

  template <int Together, class Team, class KeyOf>
  LANEWISE_DEVICE static void stage_keys(const Team& team, const Hit* hits, int count, KeyOf key_of) {
    LANEWISE_NO_UNROLL
    for (int first = team.rank(); first < count; first += Together * team.size()) {
      std::uint32_t keys[Together];
      LANEWISE_UNROLL
      for (int i = 0; i < Together; ++i) keys[i] = key_of(hits[smaller(first + i * team.size(), count - 1)]);
      LANEWISE_UNROLL
      for (int i = 0; i < Together; ++i) team.slot(first + i * team.size()) = keys[i];
    }
  }

  /// Sorts a team's hits by the keys in its storage, and tells whether any keys in the warp tied.
  template <class Team>
  LANEWISE_DEVICE static bool sort_staged(const Team& team, Hit* hits, int count) {
    const int first = team.rank() * items;
    std::uint32_t keys[items];
    std::uint32_t ranks[items] = {};
    team.sync();
    team.load_blocked(keys);
    LANEWISE_UNROLL
    for (int i = 0; i < items; ++i) keys[i] = first + i < count ? keys[i] : ~0U;
    team.sync();
    ranked_sort(team, keys, ranks);
    const std::uint32_t following = team.adjacent(keys[0], keys[0]).after;
    bool tied = false;
    Hit sorted[items];
    LANEWISE_UNROLL
    for (int i = 0; i < items; ++i) {
      tied |= first + i + 1 < count && keys[i] == (i + 1 < items ? keys[(i + 1) % items] : following);
      sorted[i] = hits[first + i < count ? ranks[i] : 0];
    }
    team.sync();
    LANEWISE_UNROLL
    for (int i = 0; i < items; ++i) {
      if (first + i < count) hits[first + i] = sorted[i];
    }
    team.sync();
    return team.any(tied);
  }
};

/// On the CPU, a thread has its whole row at hand.
struct CpuSortedRows {
  SortKey last_key;

  template <class Sink>
  void operator()(const Sink& sink, const typename Sink::Row& row, std::span<Hit>& hits) const {
    thread_local std::vector<std::uint64_t> keys;
    thread_local std::vector<Hit> unsorted;
    keys.resize(hits.size());
    sort_by_keys(last_key, [&](SortKey key) {
      unsorted.assign(hits.begin(), hits.end());
      for (std::size_t i = 0; i < hits.size(); ++i) keys[i] = std::uint64_t{sink.key(row, hits[i], key)} << 32 | i;
      sort_on_this_thread(keys);
      bool tied = false;
      for (std::size_t i = 0; i < hits.size(); ++i) {
        hits[i] = unsorted[static_cast<std::uint32_t>(keys[i])];
        tied |= i > 0 && (keys[i] ^ keys[i - 1]) >> 32 == 0;
      }
      return tied;
    });
    hits = hits.first(smaller<std::size_t>(hits.size(), sink.rules.nearest));
  }
};

}  // namespace lanewise::detail
