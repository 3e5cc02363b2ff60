#include <memory>

#include <lanewise/Accelerator/dispatch.hpp>
#include <lanewise/Neighbors/cluster_list.hpp>

namespace lanewise {
namespace {

constexpr detail::Bins::Contents bin_contents{.wraps = false, .sites = false, .starts = true};

}  // namespace

ClusterList::ClusterList(Stream& stream, const Cell& cell, double reach, int atoms,
                         std::span<const std::array<int, 2>> exclusions)
    : reach_{reach}, exclusions_{stream, exclusions}, frame_{stream, 1}, view_{.frame = frame_.data(), .atoms = atoms} {
  if (atoms < 0 || atoms > 1 << ClusterEntry::atom_bits) throw InvalidInput{"a cluster list has at most 2^24 atoms"};
  if (exclusions_.view().atoms > atoms) throw InvalidInput{"an exclusion names an atom past the last"};
  set_cell(stream, cell);
  bins_.prepare(stream, {.count = atoms}, 1, bin_contents);
}

void ClusterList::set_cell(Stream& stream, const Cell& cell) {
  using Frame = ClusterFrame;
  const auto frame = std::make_unique<Frame>();
  detail::Grid& grid = frame->grid;
  grid = detail::plan_grid_or_throw(cell, detail::grid_request(stream.device(), reach_, 0), view_.atoms, view_.atoms);
  const Vec3d farthest = detail::farthest_images(grid);
  if (farthest.x > Frame::reach_x || farthest.y > Frame::reach_y || farthest.z > Frame::reach_z)
    throw InvalidInput{"the cell is too small for the cutoff: repeat it, so that it is at least as wide as the cutoff"};
  // With these, the code of a hit counts through the table of shifts.
  constexpr Vec3i steps{1, 2 * Frame::reach_x + 1, (2 * Frame::reach_x + 1) * (2 * Frame::reach_y + 1)};
  grid.image_codes = steps;
  for (int image = 0; image < Frame::images; ++image) {
    const Vec3i cells{image % steps.y - Frame::reach_x, image % steps.z / steps.y - Frame::reach_y,
                      image / steps.z - Frame::reach_z};
    frame->shifts[image] = grid.cell.combine(grid.to_user.combine(cells.as<double>()));
    frame->float_shifts[image] = {frame->shifts[image].as<float>()};
  }
  lanewise::copy(stream, std::span{frame.get(), 1}, frame_);
  stream.synchronize();
}

void ClusterList::sort(Stream& stream, std::span<const Vec3d> positions, VerletStatus* status) {
  if (std::ssize(positions) != view_.atoms) throw InvalidInput{"the list was made for another number of atoms"};
  bins_.prepare(stream, {.positions = positions.data(), .is_double = true, .count = view_.atoms}, 1, bin_contents);
  bins_.sort(stream, {&view_.frame->grid, 1, std::nullopt, &view_.frame->no_faults}, &status->bad_atom);
}

void ClusterList::search(Stream& stream, VerletStatus* status) {
  dispatch(stream.device().platform, [&]<Platform P>() { search_on<P>(stream, status); });
}

void ClusterList::reserve(Stream& stream, int tiles) {
  const int capacity = tiles + tiles / 16 + 16;
  view_ = {.frame = view_.frame, .atoms = view_.atoms};
  tiles_.grow(stream, capacity);
  entries_.grow(stream, std::int64_t{capacity} * ClusterTile::capacity);
  images_.grow(stream, std::int64_t{capacity} * ClusterTile::capacity);
  view_ = {view_.frame, tiles_.data(), entries_.data(), images_.data(), capacity, view_.atoms};
}

}  // namespace lanewise
