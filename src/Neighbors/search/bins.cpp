#include <lanewise/Accelerator/dispatch.hpp>
#include <lanewise/Neighbors/search/bins.hpp>

namespace lanewise::detail {

const BinsView& Bins::prepare(Stream& stream, const AtomInput& input, int systems, Contents contents) {
  const auto room = [&](auto& buffer, bool wanted, int size) {
    if (wanted) buffer.grow(stream, size);
    return wanted ? buffer.data() : nullptr;
  };
  room(keys_, true, 2 * input.count);  // as found, and sorted
  view_ = {input,
           room(order_, true, input.count),
           room(points_, true, input.count),
           room(wraps_, true, input.count),
           room(sites_, contents.sites, input.count),
           room(systems_, input.offsets != nullptr, input.count),
           room(starts_, contents.starts, table_entries(input.count, systems))};
  return view_;
}

void Bins::sort(Stream& stream, const Grids& grids, FirstFault* bad_atom) {
  dispatch(stream.device().platform, [&]<Platform P>() { sort_on<P>(stream, grids, bad_atom); });
}

Grid plan_grid_or_throw(const Cell& cell, const GridRequest& request, int atoms) {
  cell.validate();
  Grid grid;
  const GridFault fault = plan_grid(cell, request, 0, 0, atoms, grid);
  if (fault == GridFault::too_many_pairs) {
    throw InvalidInput{"the cell is so small beside the cutoff that the list cannot fit in memory: each of " +
                       std::to_string(atoms) + " atoms would have more than " +
                       std::to_string(static_cast<std::int64_t>(request.most_pairs_per_atom)) + " neighbours"};
  }
  if (fault == GridFault::too_many_images) {
    throw InvalidInput{"the cell is too small or too skewed for the cutoff: it would take shifts of more than " +
                       std::to_string(ShiftCode::max_image) + " cell vectors between atoms in one cell"};
  }
  return grid;
}

void refuse_position(const std::string& name, Vec3d position) {
  if (!std::isfinite(position.x) || !std::isfinite(position.y) || !std::isfinite(position.z)) {
    throw InvalidInput{name + " has a coordinate that is not finite"};
  }
  throw InvalidInput{name + " lies too far from the origin: its shift is too large to represent (the limit is 2^28 cells)"};
}

}  // namespace lanewise::detail
