/// @file
/// One pass over a full neighbour list: each atom sums its pair forces in a fixed order, and uses them at once.
///
/// A consumer has `sites()`, the positions to read, or null if the pass is to be skipped; `wants_energy`; and
/// `operator()(atom, site, AtomTotals)`.
#pragma once

#include <lanewise/Accelerator/launch.hpp>
#include <lanewise/Accelerator/memory_access.hpp>
#include <lanewise/Forces/lennard_jones_term.hpp>
#include <lanewise/Neighbors/verlet_list.hpp>

namespace lanewise {

/// The force on an atom, and its half of its pairs' energy and virial.
struct AtomTotals {
  Vec3d force;
  double energy;
  double virial;
};

/// A pair potential over a list.
template <class PairGeometry, class Terms>
struct PairField {
  using Geometry = PairGeometry;
  using Real = typename Geometry::Real;
  using Site = typename Geometry::Site;

  struct Sum {
    Vec3<Real> force;
    Real energy;
    Real virial;

    LANEWISE_HOST_DEVICE Sum operator+(const Sum& other) const {
      return {force + other.force, energy + other.energy, virial + other.virial};
    }
  };

  Geometry geometry;
  Terms terms;
  Real cutoff_square;
  VerletView list;
  int atoms;

  /// What one entry adds; nothing unless it is `listed`.
  [[nodiscard]] LANEWISE_HOST_DEVICE Sum pair(const Site& own, const Site& other, int image, bool listed) const {
    const Vec3<Real> separation = geometry.separation(own, other, image);
    const Real square = dot(separation, separation);
    const PairValue<Real> value = terms.between(own.type, other.type)(square);
    const bool interacts = listed & (square < cutoff_square);
    const Real scale = interacts ? value.force_over_distance : 0;
    return {-scale * separation, interacts ? value.energy : 0, scale * square};
  }

  [[nodiscard]] LANEWISE_HOST_DEVICE AtomTotals totals(const Sum& sum) const {
    return {geometry.to_world(sum.force), 0.5 * sum.energy, 0.5 * sum.virial};
  }
};

namespace detail {

template <class Field, class Consumer>
struct WarpPairPass {
  static constexpr int max_threads = constants::block_threads<constants::BlockSize::medium>;
  static constexpr int min_blocks = Field::Geometry::needs_images ? 1 : 2;

  Field field;
  Consumer consumer;
  int group_bits;  ///< an atom has 2^group_bits lanes

  template <class Context>
  LANEWISE_DEVICE void operator()(Context context) const {
    using Sum = typename Field::Sum;
    const typename Field::Site* const sites = consumer.sites();
    if (sites == nullptr) return;
    const int group = 1 << group_bits;
    const int member = context.thread() & (group - 1);
    const auto wanted = static_cast<int>(global_thread(context) >> group_bits);
    const int atom = smaller(wanted, field.atoms - 1);
    const typename Field::Site own = sites[atom];

    // The list comes from far away, so each quad is asked for a turn ahead.
    const EntryQuad* quad = field.list.neighbors + field.list.quad(atom, member);
    const std::int64_t stride = field.list.quad(0, group);
    int left = field.list.counts[atom] - 4 * member;
    EntryQuad coming{};
    if (left > 0) coming = load_streaming(quad);
    Sum sum{};
    LANEWISE_NO_UNROLL
    for (; left > 0; left -= 4 * group) {
      const EntryQuad entries = coming;
      EntryQuad images{};
      if constexpr (Field::Geometry::needs_images)
        images = load_streaming(field.list.images + (quad - field.list.neighbors));
      quad += stride;
      if (left > 4 * group) coming = load_streaming(quad);
      typename Field::Site others[4];
      LANEWISE_UNROLL
      for (int i = 0; i < 4; ++i) others[i] = sites[static_cast<unsigned>(entries.entry[i])];
      LANEWISE_UNROLL
      for (int i = 0; i < 4; ++i) sum = sum + field.pair(own, others[i], images.entry[i], i < left);
    }
    for (int mask = 1; mask < group; mask *= 2) {
      sum.force += shuffle_xor(context, sum.force, mask);
      if constexpr (Consumer::wants_energy) {
        sum.energy += shuffle_xor(context, sum.energy, mask);
        sum.virial += shuffle_xor(context, sum.virial, mask);
      }
    }
    if (member == 0 && wanted < field.atoms) consumer(atom, own, field.totals(sum));
  }
};

/// Copies a batch of neighbours side by side, so that the compiler can vectorise their terms.
template <class Field, class Consumer>
struct CpuPairPass {
  static constexpr int cpu_grain = 128;

  Field field;
  Consumer consumer;

  void operator()(std::int64_t index) const {
    using Real = typename Field::Real;
    const typename Field::Site* const sites = consumer.sites();
    const auto atom = static_cast<int>(index);
    const typename Field::Site own = sites[atom];
    constexpr int width = 8;
    constexpr int batch = 128;
    Real x[width] = {}, y[width] = {}, z[width] = {}, energy[width] = {}, virial[width] = {};
    const int count = field.list.counts[atom];
    for (int first = 0; first < count; first += batch) {
      const int size = smaller(batch, count - first);
      typename Field::Site others[batch];
      int images[batch];
      for (int i = 0; i < round_up(size, width); i += 4) {
        const std::int64_t quad = field.list.quad(atom, (first + smaller(i, size - 1)) / 4);
        for (int k = 0; k < 4; ++k) {
          others[i + k] = sites[field.list.neighbors[quad].entry[k]];
          if constexpr (Field::Geometry::needs_images) images[i + k] = field.list.images[quad].entry[k];
        }
      }
      for (int i = 0; i < size; i += width) {
        LANEWISE_SIMD(simdlen(width))
        for (int k = 0; k < width; ++k) {
          add(own, others[i + k], Field::Geometry::needs_images ? images[i + k] : 0, i + k < size, x[k], y[k], z[k],
              energy[k], virial[k]);
        }
      }
    }
    typename Field::Sum sum{};
    for (int k = 0; k < width; ++k) sum = sum + typename Field::Sum{{x[k], y[k], z[k]}, energy[k], virial[k]};
    consumer(atom, own, field.totals(sum));
  }

 private:
  /// A function of its own, because GCC does not vectorise structures that are declared in an OpenMP loop.
  template <class Site, class Real>
  void add(const Site& own, const Site& other, int image, bool listed, Real& x, Real& y, Real& z, Real& energy,
           Real& virial) const {
    const typename Field::Sum part = field.pair(own, other, image, listed);
    x += part.force.x;
    y += part.force.y;
    z += part.force.z;
    if constexpr (Consumer::wants_energy) {
      energy += part.energy;
      virial += part.virial;
    }
  }
};

}  // namespace detail

/// Queues a pass.
template <Platform P, class Field, class Consumer>
void pair_pass(Stream& stream, const Field& field, const Consumer& consumer) {
  const Device& device = stream.device();
  if constexpr (P == Platform::cpu) {
    using Pass = detail::CpuPairPass<Field, Consumer>;
    detail::launch_on_host(stream, [pass = Pass{field, consumer}, threads = device.multiprocessors] {
      if (pass.consumer.sites() == nullptr) return;
      detail::parallel_ranges(threads, pass.field.atoms, Pass::cpu_grain, [&](std::int64_t begin, std::int64_t end) {
        const Pass own = pass;
        for (std::int64_t atom = begin; atom < end; ++atom) own(atom);
      });
    });
  } else {
    // A small system spreads each atom over several lanes, to give the whole device work.
    constexpr int most_group_bits = 3;
    const std::int64_t enough_threads = std::int64_t{device.multiprocessors} * device.max_block_threads / 3;
    int group_bits = 0;
    while (group_bits < most_group_bits && (std::int64_t{field.atoms} << group_bits) < enough_threads) ++group_bits;
    // The warps of a larger block share more of their neighbours in the cache.
    const int threads = (std::int64_t{field.atoms} << group_bits) < enough_threads
                            ? constants::block_threads<constants::BlockSize::tiny>
                            : constants::block_threads<constants::BlockSize::medium>;
    launch<P>(stream, {divide_up(std::int64_t{field.atoms} << group_bits, threads), threads},
              detail::WarpPairPass<Field, Consumer>{field, consumer, group_bits});
  }
}

}  // namespace lanewise
