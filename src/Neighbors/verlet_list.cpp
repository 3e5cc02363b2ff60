

#include <lanewise/Accelerator/dispatch.hpp>
#include <lanewise/Constants/warp.hpp>
#include <lanewise/Neighbors/verlet_list.hpp>

namespace lanewise {
namespace {

/// Whether a vector within reach spans less than half of each cell vector, so that wrapping finds it.
bool nearest_image_suffices(const detail::Grid& grid) {
  const auto& [a, b, c] = grid.exact_brick;
  const double largest_face = larger(larger(length(cross(a, b)), length(cross(b, c))), length(cross(c, a)));
  return grid.open_fields == 0 && a.x * b.y * c.z / largest_face > 2 * grid.scan_radius;
}

}  // namespace

VerletList::VerletList(Stream& stream, const Cell& cell, double reach, int atoms, bool force_images)
    : atoms_{atoms},
      grid_{detail::plan_grid_or_throw(cell, detail::grid_request(stream.device(), reach, sizeof(int)), atoms, atoms)},
      has_images_{force_images || !nearest_image_suffices(grid_)},
      stored_grid_{stream, 1},
      counts_{stream, static_cast<std::size_t>(atoms)} {
  bins_.prepare(stream, {.count = atoms}, 1, {.wraps = false, .sites = false, .starts = true});
  reserve(stream, 0);
}

void VerletList::sort(Stream& stream, std::span<const Vec3d> positions, VerletStatus* status) {
  if (std::ssize(positions) != atoms_) throw InvalidInput{"the list was made for another number of atoms"};
  bins_.prepare(stream, {.positions = positions.data(), .is_double = true, .count = atoms_}, 1,
                {.wraps = false, .sites = false, .starts = true});
  bins_.sort(stream, {stored_grid_.data(), 1, grid_, nullptr}, &status->bad_atom);
}

void VerletList::search(Stream& stream, VerletStatus* status) {
  dispatch(stream.device().platform, [&]<Platform P>() { search_on<P>(stream, status); });
}

void VerletList::reserve(Stream& stream, int entries) {
  // The longest row of a liquid wanders by a tenth or so.
  const int quads = entries == 0 ? 0 : 2 * divide_up(entries + entries / 8, 8);
  const std::int64_t rows = round_up(atoms_, constants::AmdCdnaWarp::size);
  view_ = {counts_.data()};  // without room, in case an allocation fails
  neighbors_.grow(stream, rows * quads);
  if (has_images_) images_.grow(stream, rows * quads);
  const bool interleaved = stream.device().platform != Platform::cpu;
  view_ = {counts_.data(), neighbors_.data(),       images_.data(),
           4 * quads,      interleaved ? 1 : quads, interleaved ? static_cast<int>(rows) : 1};
}

}  // namespace lanewise
