// The search where atoms have so few neighbours that a tile would leave most of a warp idle. A thread takes a query,
// and leaves it to the search by tiles if it meets a crowd.
#include <lanewise/Accelerator/launch.hpp>
#include <lanewise/Neighbors/list/list_kernels.hpp>
#include <lanewise/Neighbors/search/stencil.hpp>

namespace lanewise::detail {
namespace {

/// For one system, which has bins and atoms.
template <class Sink>
struct SparseSearch {
  static constexpr int max_threads = constants::block_threads<constants::BlockSize::tiny>;
  static constexpr int min_blocks = 6;
  static constexpr int most_hits = 32;
  static constexpr int most_work = 160;  ///< candidates, runs and columns

  Sink sink;
  std::optional<SortKey> last_key;

  template <class Context>
  LANEWISE_DEVICE void operator()(Context context) const {
    const SearchSpace& space = sink.space;
    const auto query = static_cast<int>(global_thread(context));
    if (sink.idle()) return;
    const bool tries = !clustered(context);
    if (query >= space.queries.input.count) return;

    Hit hits[most_hits];
    unsigned doubts = 0;
    int size = tries ? gather(query, hits, doubts) : crowded;
    space.served[query] = size != crowded;
    if (size == crowded) return;

    const typename Sink::Row row = sink.open(query);
    ShiftSpread spread = ShiftSpread::around(row.wrap);
    size = settle(row, hits, size, doubts, spread);
    if (last_key) sort(row, hits, size);
    const Piece piece = sink.place(row, 0, smaller(size, sink.rules.nearest), true);
    sink.write([&](auto visit) { visit(row, piece, [&](int place) { return hits[place]; }, RowShare<1>{}); }, spread);
  }

 private:
  static constexpr int crowded = -1;

  [[nodiscard]] LANEWISE_DEVICE const GridShape& grid() const { return sink.space.grids[0]; }

  /// Whether a sample of the queries has many more atoms in the bins beside them than the table has on average. All
  /// warps agree, since a few that tried would take as long as all.
  template <class Context>
  [[nodiscard]] LANEWISE_DEVICE bool clustered(const Context& context) const {
    constexpr int bins = 7;
    constexpr float most_excess = 3;  // the query itself, and what five neighbours add
    const BinsView& queries = sink.space.queries;
    const auto sample = (2 * lane(context) + 1) * std::int64_t{queries.input.count} / (2 * Context::lanes);
    const int first = larger(grid().entry_of(grid().bin_of(queries.points[sample].local)) - bins / 2, 0);
    const int* const starts = sink.space.points.starts;
    const int nearby = smaller(starts[smaller(first + bins, grid().table_size)] - starts[first], most_hits);
    const float excess = static_cast<float>(reduce(context, nearby)) / Context::lanes - most_excess;
    return excess * static_cast<float>(grid().table_size) > bins * static_cast<float>(grid().atoms);
  }

  /// Notes the sorted index and the image of each atom within reach, and returns their number or `crowded`. `doubts`
  /// gets a bit for each that rounding may have let in.
  LANEWISE_DEVICE int gather(int query, Hit* hits, unsigned& doubts) const {
    const BinsView& bins = sink.space.points;
    const Stencil stencil{grid(), Box::between(grid(), sink.space.queries.points[query].local, {}, {})};
    const Probe probe = Probe::at(grid(), {});
    int size = 0;
    int work = stencil.columns();
    LANEWISE_NO_UNROLL
    for (int column = 0; column < stencil.columns(); ++column) {
      LANEWISE_NO_UNROLL
      for (ColumnScan scan = stencil.column(column); !scan.done();) {
        const Run run = stencil.take_run(scan, bins.starts);
        work += run.length + 1;
        if (work > most_work) return crowded;
        const int skipped = sink.space.same_set && run.code == ShiftCode::zero ? query : -1;
        constexpr int together = 4;

        LANEWISE_NO_UNROLL
        for (int first = run.begin, end = first + run.length; first < end; first += together) {
          if (size > most_hits - together) return crowded;
          Point points[together];
          LANEWISE_UNROLL
          for (int i = 0; i < together; ++i) points[i] = bins.points[smaller(first + i, end - 1)];
          LANEWISE_UNROLL
          for (int i = 0; i < together; ++i) {
            const Vec3f place = points[i].local + run.shift;
            const float score = probe.score(place, dot(place, place));
            if ((score >= 0) | (first + i >= end) | (first + i == skipped)) continue;
            doubts |= score > Probe::sure_hit ? 1U << size : 0;
            hits[size++] = {first + i, run.code};
          }
        }
      }
    }
    return size;
  }

  /// Puts the hits into the sink's form, and returns how many it keeps.
  LANEWISE_DEVICE int settle(const typename Sink::Row& row, Hit* hits, int size, unsigned doubts,
                             ShiftSpread& spread) const {
    const BinsView& bins = sink.space.points;
    int kept = 0;
    LANEWISE_NO_UNROLL
    for (int place = 0; place < size; ++place) {
      const auto [sorted, image] = hits[place];
      const Hit hit{Sink::wants_sorted_index ? sorted : bins.points[sorted].atom, image - bins.wraps[sorted]};
      spread.meet(hit.code);
      const bool in_doubt = (doubts >> place & 1) != 0 || sink.filters() || spread.suspect(grid());
      if ((!sink.halves() || sink.in_half(row, hit)) && (!in_doubt || sink.accepts(row, hit))) hits[kept++] = hit;
    }
    return kept;
  }

  LANEWISE_DEVICE void sort(const typename Sink::Row& row, Hit* hits, int size) const {
    LANEWISE_NO_UNROLL
    for (int next = 1; next < size; ++next) {
      const Hit hit = hits[next];
      int place = next;
      LANEWISE_NO_UNROLL
      for (; place > 0 && sink.precedes(row, hit, hits[place - 1], *last_key); --place) hits[place] = hits[place - 1];
      hits[place] = hit;
    }
  }
};

}  // namespace

template <Platform P>
void search_sparse(Stream& stream, const ListSink<true>& sink, std::optional<SortKey> last_key) {
  if constexpr (P != Platform::cpu) {
    visit_sink(sink, last_key == distance_key, [&]<class Sink>(const Sink& lean) {
      constexpr int threads = SparseSearch<Sink>::max_threads;
      launch<P>(stream, {divide_up(sink.space.queries.input.count, threads), threads, 0, true},
                SparseSearch<Sink>{lean, last_key});
    });
  }
}

template void search_sparse<compiled_platform>(Stream&, const ListSink<true>&, std::optional<SortKey>);

}  // namespace lanewise::detail
