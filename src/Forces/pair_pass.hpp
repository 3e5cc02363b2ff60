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

  /// The value of an entry at this square distance; zero unless it is `listed` and within the cutoff.
  [[nodiscard]] LANEWISE_HOST_DEVICE PairValue<Real> value(int own_type, int other_type, Real square,
                                                           bool listed) const {
    const PairValue<Real> found = terms.between(own_type, other_type)(square);
    const bool interacts = listed & (square < cutoff_square);
    return {interacts ? found.force_over_distance : 0, interacts ? found.energy : 0};
  }

  /// What one entry adds.
  [[nodiscard]] LANEWISE_HOST_DEVICE Sum pair(const Site& own, const Site& other, int image, bool listed) const {
    const Vec3<Real> separation = geometry.separation(own, other, image);
    const Real square = dot(separation, separation);
    const PairValue<Real> found = value(own.type, other.type, square, listed);
    return {-found.force_over_distance * separation, found.energy, found.force_over_distance * square};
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

/// Takes a batch of neighbours through one short vector loop after another, so that many turns of each overlap.
template <class Field, class Consumer>
struct CpuPairPass {
  static constexpr int cpu_grain = 128;

  Field field;
  Consumer consumer;

  void operator()(std::int64_t index) const {
    const Site* const sites = consumer.sites();
    const auto atom = static_cast<int>(index);
    const Site own = sites[atom];
    const int count = field.list.counts[atom];
    Real sums[5][width] = {};
    for (int first = 0; first < count; first += batch) {
      const int size = smaller(batch, count - first);
      const int padded = round_up(size, width);
      const std::int64_t quad = field.list.quad(atom, first / 4);  // the CPU's rows are contiguous
      Batch pairs;
      const int filled = round_up(size, 4);
      for (int i = 0; i < filled; i += 4) {
        for (int k = 0; k < 4; ++k) {
          pairs.others[i + k] = sites[field.list.neighbors[quad + i / 4].entry[k]];
          if constexpr (needs_images) pairs.images[i + k] = field.list.images[quad + i / 4].entry[k];
        }
      }
      for (int k = 0; k < 4; ++k) {
        pairs.others[filled + k] = own;
        if constexpr (needs_images) pairs.images[filled + k] = 0;
      }
      LANEWISE_SIMD()
      for (int i = 0; i < padded; ++i) separate(own, pairs, i);
      LANEWISE_SIMD()
      for (int i = 0; i < padded; ++i) evaluate(own.type, pairs, i, i < size);
      for (int i = 0; i < padded; i += width) {
        LANEWISE_SIMD()
        for (int k = 0; k < width; ++k) {
          sums[0][k] -= pairs.scales[i + k] * pairs.separations[0][i + k];
          sums[1][k] -= pairs.scales[i + k] * pairs.separations[1][i + k];
          sums[2][k] -= pairs.scales[i + k] * pairs.separations[2][i + k];
          if constexpr (Consumer::wants_energy) {
            sums[3][k] += pairs.energies[i + k];
            sums[4][k] += pairs.scales[i + k] * pairs.squares[i + k];
          }
        }
      }
    }
    typename Field::Sum sum{};
    for (int k = 0; k < width; ++k)
      sum = sum + typename Field::Sum{{sums[0][k], sums[1][k], sums[2][k]}, sums[3][k], sums[4][k]};
    consumer(atom, own, field.totals(sum));
  }

 private:
  using Real = typename Field::Real;
  using Site = typename Field::Site;
  static constexpr bool needs_images = Field::Geometry::needs_images;
  static constexpr int width = 8;
  static constexpr int batch = 128;

  struct alignas(64) Batch {
    Real separations[3][batch], squares[batch], scales[batch], energies[batch];
    Site others[batch + 4];
    int types[batch], images[batch + 4];
  };

  // Functions of their own, because GCC does not vectorise structures that are declared in an OpenMP loop.

  void separate(const Site& own, Batch& pairs, int i) const {
    const Vec3<Real> separation = field.geometry.separation(own, pairs.others[i], needs_images ? pairs.images[i] : 0);
    pairs.separations[0][i] = separation.x;
    pairs.separations[1][i] = separation.y;
    pairs.separations[2][i] = separation.z;
    pairs.squares[i] = dot(separation, separation);
    pairs.types[i] = pairs.others[i].type;
  }

  void evaluate(int own_type, Batch& pairs, int i, bool listed) const {
    const PairValue<Real> found = field.value(own_type, pairs.types[i], pairs.squares[i], listed);
    pairs.scales[i] = found.force_over_distance;
    if constexpr (Consumer::wants_energy) pairs.energies[i] = found.energy;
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
