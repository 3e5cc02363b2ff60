#include <atomic>
#include <mutex>
#include <tuple>

#include <nanobind/stl/string_view.h>

#include "arrays.hpp"
#include "cells.hpp"
#include "lent_list.hpp"
#include "module.hpp"
#include "recent.hpp"

namespace lanewise::python {
namespace {

using namespace nb::literals;

/// The enumerator whose name is `given`; `names` are in the order of the enumerators.
template <class Enum>
Enum named(std::string_view given, const char* option, std::initializer_list<std::string_view> names) {
  const auto found = std::find(names.begin(), names.end(), given);
  if (found != names.end()) return static_cast<Enum>(found - names.begin());
  std::string choices;
  for (const std::string_view name : names) choices.append(choices.empty() ? "'" : ", '").append(name).append("'");
  throw InvalidInput{std::string{option} + " must be one of " + choices + ", not '" + std::string{given} + "'"};
}

template <class T>
std::vector<T> unpacked(const nb::bytes& bytes) {
  const auto* const first = static_cast<const T*>(bytes.data());
  return {first, first + bytes.size() / sizeof(T)};
}

/// The atoms, or the queries, with the names of their arguments.
struct AtomArrays {
  const Array& positions;
  const Array& offsets;
  const Array& types;
  std::array<const char*, 3> names;

  void check(const Place& place, bool typed) const {
    if (!has_shape(positions, {any_extent, 3})) refuse_shape(positions, names[0], "(n, 3)");
    if (offsets.is_valid() && (offsets.ndim() != 1 || offsets.size() == 0)) {
      refuse_shape(offsets, names[1], "(systems + 1,)");
    }
    if (types.is_valid() != typed) {
      throw InvalidInput{std::string{names[2]} + " must be given if the cutoff is a matrix, and only then"};
    }
    if (typed && !has_shape(types, {positions.shape_ptr()[0]})) {
      refuse_shape(types, names[2], "(" + std::to_string(positions.shape(0)) + ",)");
    }
    require_at(place, positions, names[0]);
    require_at(place, offsets, names[1]);
    require_at(place, types, names[2]);
  }

  template <class Real>
  [[nodiscard]] AtomSet<Real> as() const {
    return {elements<Vec3<Real>>(positions), elements<int>(offsets), elements<int>(types)};
  }
};

/// A set of options, with a list for each of the last places and precisions that it was used with.
class Search {
 public:
  Search(double cutoff, const nb::bytes& type_cutoffs, double skin, bool half, std::string_view layout,
         std::string_view order, int nearest, bool shifts, bool vectors, bool distances, const nb::bytes& exclusions)
      : options_{.cutoff = cutoff,
                 .skin = skin,
                 .half = half,
                 .layout = named<ListLayout>(layout, "layout", {"rows", "pairs", "matrix", "compact"}),
                 .order = named<RowOrder>(order, "order", {"as_found", "by_index", "by_distance"}),
                 .nearest = nearest,
                 .shifts = shifts,
                 .vectors = vectors,
                 .distances = distances,
                 .type_cutoffs = unpacked<double>(type_cutoffs),
                 .exclusions = unpacked<std::array<int, 2>>(exclusions)} {
    list_at<double>(workspace_at({}));  // refuses bad options now, not at the first update
  }

  nb::tuple update(std::uintptr_t stream, Export form, const Array& positions, const Array& cell, const Array& pbc,
                   bool periodic, const Array& offsets, const Array& types, const Array& queries,
                   const Array& query_offsets, const Array& query_types, bool independent, bool waits) {
    const Workspace workspace = workspace_at(place_of(positions, stream));
    const AtomArrays atoms{positions, offsets, types, {"positions", "offsets", "types"}};
    const AtomArrays asking{queries, query_offsets, query_types, {"queries", "query_offsets", "query_types"}};
    const bool typed = !options_.type_cutoffs.empty();
    atoms.check(workspace.place, typed);
    if (queries.is_valid()) {
      asking.check(workspace.place, typed);
    } else if (query_offsets.is_valid() || query_types.is_valid()) {
      throw InvalidInput{"query_offsets and query_types need queries"};
    }
    CellReader cells{cell, pbc, periodic, offsets.is_valid() ? offsets.shape_ptr()[0] - 1 : 1};
    const ListResult result = positions.itemsize() == 8
                                  ? search<double>(workspace, atoms, asking, cells, independent, waits)
                                  : search<float>(workspace, atoms, asking, cells, independent, waits);
    seconds_ = result.seconds;
    return exported(result, {form, workspace.place}, positions.dtype());
  }

  [[nodiscard]] std::int64_t searches() const { return searches_; }
  [[nodiscard]] double seconds() const { return seconds_; }

 private:
  template <class Real>
  using Lists = Recent<Place, std::unique_ptr<LentList<Real>>, 4>;

  template <class Real>
  LentList<Real>& list_at(const Workspace& workspace) {
    return *std::get<Lists<Real>>(lists_).get(workspace.place,
                                              [&] { return std::make_unique<LentList<Real>>(workspace, options_); });
  }

  template <class Real>
  ListResult search(const Workspace& workspace, const AtomArrays& atoms, const AtomArrays& asking, CellReader& cells,
                    bool independent, bool waits) {
    const nb::gil_scoped_release unlocked;
    const std::scoped_lock lock{mutex_};
    LentList<Real>& list = list_at<Real>(workspace);
    NeighborInput<Real> input{atoms.as<Real>()};
    if (asking.positions.is_valid()) input.queries = asking.as<Real>();
    if (atoms.offsets.is_valid()) {
      input.cells = cells.on_device(list.stream(), *workspace.blocks);
    } else {
      input.cells = cells.on_host(list.stream());
    }
    const std::int64_t before = list.searches();
    ListResult result = list.update(input, independent);
    searches_ += list.searches() - before;
    if (waits) list.stream().synchronize();
    return result;
  }

  [[nodiscard]] nb::tuple exported(const ListResult& result, const Exporter& give, nb::dlpack::dtype real) const {
    const std::array<std::size_t, 3> matrix{result.rows, result.stride, 3};
    const std::array<std::size_t, 2> flat{result.entries, 3};
    using Shape = std::span<const std::size_t>;
    const Shape triples = is_matrix(options_) ? Shape{matrix} : Shape{flat};
    const Shape entries = triples.first(triples.size() - 1);
    const auto integer = nb::dtype<int>();
    return nb::make_tuple(
        nb::make_tuple(give(result.centers, integer, entries), give(result.neighbors, integer, entries),
                       give(result.shifts, integer, triples), give(result.vectors, real, triples),
                       give(result.distances, real, entries), give(result.counts, integer, std::array{result.rows}),
                       give(result.offsets, nb::dtype<std::int64_t>(), std::array{result.rows + 1})),
        result.compact_bits);
  }

  NeighborOptions options_;
  std::mutex mutex_;
  std::tuple<Lists<float>, Lists<double>> lists_;
  std::atomic<std::int64_t> searches_ = 0;
  double seconds_ = 0;
};

}  // namespace

void bind_neighbors(nb::module_& module) {
  nb::class_<Search>(module, "Search")
      .def(nb::init<double, const nb::bytes&, double, bool, std::string_view, std::string_view, int, bool, bool, bool,
                    const nb::bytes&>())
      .def("update", &Search::update, "stream"_a, "form"_a, "positions"_a, "cell"_a.none(), "pbc"_a.none(),
           "periodic"_a, "offsets"_a.none(), "types"_a.none(), "queries"_a.none(), "query_offsets"_a.none(),
           "query_types"_a.none(), "independent"_a, "waits"_a)
      .def_prop_ro("searches", &Search::searches)
      .def_prop_ro("seconds", &Search::seconds);
}

}  // namespace lanewise::python
