#include <lanewise/Neighbors/list/list_builder.hpp>
#include <lanewise/Neighbors/neighbor_list.hpp>

namespace lanewise {
namespace {

template <class Real>
detail::AtomInput checked_atoms(const AtomSet<Real>& set, const char* name, int systems, int types) {
  const auto refuse = [&](const std::string& why) {
    throw InvalidInput{std::to_string(set.positions.size()) + " " + name + why};
  };
  if (set.positions.size() > detail::max_search_atoms) refuse(" are more than the 2^29 that a search takes");
  if (systems == 0 && !set.positions.empty()) refuse(" have no cell");
  if (set.offsets.empty() ? systems > 1 : std::ssize(set.offsets) != systems + 1) {
    refuse(" have " + std::to_string(set.offsets.size()) + " offsets, but " + std::to_string(systems) +
           " cells need one more than that");
  }

  if (types > 0 && set.types.size() != set.positions.size())
    refuse(" have " + std::to_string(set.types.size()) + " types");
  return {set.positions.data(),
          sizeof(Real) == 8,
          static_cast<int>(set.positions.size()),
          set.offsets.empty() ? nullptr : set.offsets.data(),
          types > 0 ? set.types.data() : nullptr,
          types};
}

template <class Real>
NeighborView<Real> view_of(const detail::ListArrays& out, std::int64_t entries) {
  return {out.rows,
          out.stride,
          entries,
          out.counts,
          out.offsets,
          out.centers,
          out.neighbors,
          out.shifts,
          static_cast<const Vec3<Real>*>(out.vectors),
          static_cast<const Real*>(out.distances),
          out.compact};
}

template <class Real>
NeighborView<Real> finished_view(detail::ListBuilder& builder, bool repeat) {
  builder.finish(repeat);
  return view_of<Real>(builder.arrays(), builder.rules().is_matrix() ? builder.arrays().capacity : builder.pairs());
}

}  // namespace

template <class Real>
NeighborList<Real>::NeighborList(const Stream& stream, const NeighborOptions& options, ArrayAllocator allocate)
    : builder_{std::make_unique<detail::ListBuilder>(stream, options, sizeof(Real) == 8, std::move(allocate))} {}

template <class Real>
NeighborList<Real>::NeighborList(NeighborList&&) noexcept = default;

template <class Real>
NeighborList<Real>& NeighborList<Real>::operator=(NeighborList&&) noexcept = default;

template <class Real>
NeighborList<Real>::~NeighborList() = default;

template <class Real>
NeighborView<Real> NeighborList<Real>::enqueue(const NeighborInput<Real>& input) {
  detail::CellInput cells{{}, nullptr, 1};
  if (const auto* each = std::get_if<std::span<const Cell>>(&input.cells)) {
    if (each->size() > detail::max_search_systems) throw InvalidInput{"a batch has at most 2^24 systems"};
    cells = {{}, each->data(), static_cast<int>(each->size())};
  } else {
    cells.only = std::get<Cell>(input.cells);
    if (!input.atoms.offsets.empty() || (input.queries && !input.queries->offsets.empty())) {
      throw InvalidInput{"a batch needs a cell for each system, in device memory"};
    }
  }
  const int types = builder_->rules().pair_rules().types;
  const detail::AtomInput atoms = checked_atoms(input.atoms, "atoms", cells.systems, types);
  const detail::AtomInput queries =
      input.queries ? checked_atoms(*input.queries, "queries", cells.systems, types) : atoms;
  builder_->enqueue(atoms, input.queries ? &queries : nullptr, cells);
  return view_of<Real>(builder_->arrays(), builder_->arrays().capacity);
}

template <class Real>
NeighborView<Real> NeighborList<Real>::update(const NeighborInput<Real>& input) {
  enqueue(input);
  return finished_view<Real>(*builder_, true);
}

template <class Real>
NeighborView<Real> NeighborList<Real>::result() {
  return finished_view<Real>(*builder_, false);
}

template <class Real>
void NeighborList<Real>::renew_arrays() {
  builder_->renew_arrays();
}

template <class Real>
std::int64_t NeighborList<Real>::searches() const {
  return builder_->searches();
}

template class NeighborList<float>;
template class NeighborList<double>;

}  // namespace lanewise
