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
           room(points_, true, input.count + max_overread),
           room(wraps_, contents.wraps, input.count + max_overread),
           room(far_wraps_, contents.wraps, input.count),
           room(sites_, contents.sites, input.count),
           room(systems_, input.offsets != nullptr, input.count),
           room(starts_, contents.starts, table_entries(input.count, systems))};
  return view_;
}

void Bins::sort(Stream& stream, const Grids& grids, AtomFaults* bad_atom) {
  dispatch(stream.device().platform, [&]<Platform P>() { sort_on<P>(stream, grids, bad_atom); });
}

GridRequest grid_request(const Device& device, double cutoff, std::size_t pair_bytes) {
  return {cutoff,
          pair_bytes > 0 ? static_cast<double>(device.memory_bytes) / static_cast<double>(pair_bytes) : HUGE_VAL,
          max_search_atoms};
}

Grid plan_grid_or_throw(const Cell& cell, const GridRequest& request, int atoms, int queries) {
  cell.validate();
  Grid grid;
  const GridFault fault = plan_grid(cell, request, 0, 0, atoms, queries, grid);
  if (fault != GridFault::none) throw InvalidInput{"the system" + describe(fault)};
  return grid;
}

}  // namespace lanewise::detail
