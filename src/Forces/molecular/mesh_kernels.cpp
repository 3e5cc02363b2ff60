#include <lanewise/Forces/molecular/mesh.hpp>

namespace lanewise::detail {
namespace {

/// The mesh points around one atom.
template <class Real, int Order>
struct Footprint {
  Vec3i first;
  Spline<Real, Order> x, y, z;

  LANEWISE_HOST_DEVICE static int first_point(Real fraction, int size, Real& past) {
    const Real scaled = (fraction - std::floor(fraction)) * static_cast<Real>(size);
    const int point = smaller(larger(static_cast<int>(scaled), 0), size - 1);
    past = scaled - static_cast<Real>(point);
    return point;
  }

  LANEWISE_HOST_DEVICE static Footprint of(const MeshJob<Real>& job, Vec3<Real> position) {
    const Vec3<Real> fractions = job.frame->reciprocal.project(position);
    Vec3<Real> past;
    const Vec3i points{first_point(fractions.x, job.size.x, past.x), first_point(fractions.y, job.size.y, past.y),
                       first_point(fractions.z, job.size.z, past.z)};
    return {points, Spline<Real, Order>::at(past.x), Spline<Real, Order>::at(past.y), Spline<Real, Order>::at(past.z)};
  }

  LANEWISE_HOST_DEVICE static unsigned wrapped(int point, int size) { return point < size ? point : point - size; }

  /// Calls `visit(i, j, index)` with the index of each row along z.
  template <class Visit>
  LANEWISE_HOST_DEVICE void for_each_row(const MeshJob<Real>& job, Visit visit) const {
    LANEWISE_UNROLL
    for (int i = 0; i < Order; ++i) {
      const unsigned plane = wrapped(first.x + i, job.size.x) * job.size.y * job.row;
      LANEWISE_UNROLL
      for (int j = 0; j < Order; ++j) visit(i, j, plane + wrapped(first.y + j, job.size.y) * job.row);
    }
  }

  /// Without an index into the array, which would take it out of registers.
  LANEWISE_HOST_DEVICE static Real pick(const Real (&values)[Order], int k) {
    Real found = 0;
    LANEWISE_UNROLL
    for (int i = 0; i < Order; ++i) found = i == k ? values[i] : found;
    return found;
  }

  /// The force on a charge where the potential has this slope along the mesh's axes.
  LANEWISE_HOST_DEVICE static Vec3<Real> force(const MeshJob<Real>& job, Real charge, Vec3<Real> slope) {
    const Vec3<Real> size = job.size.template as<Real>();
    return -charge * job.frame->reciprocal.combine({slope.x * size.x, slope.y * size.y, slope.z * size.z});
  }
};

template <class Real>
LANEWISE_HOST_DEVICE typename MeshJob<Real>::Charge to_charge(Real scaled) {
  using Charge = typename MeshJob<Real>::Charge;
  return static_cast<Charge>(static_cast<std::make_signed_t<Charge>>(std::rint(scaled)));
}

/// A thread for each of an atom's points along z. A block's atoms lie close together as a rule. It then sums their
/// charges in a window of shared memory first, which takes a fifth of the atomics on device memory.
template <class Real, int Order>
struct SpreadCharges : MeshJob<Real> {
  using Word = typename MeshJob<Real>::Charge;
  static constexpr int block_atoms = 64;
  static constexpr int max_threads = block_atoms * Order;
  static constexpr int window_points = 6144;

  /// Of the atoms' first points, from that of the block's first atom.
  struct alignas(16) Bounds {
    int below[3];
    int above[3];
  };
  static constexpr std::size_t shared_bytes = sizeof(Bounds) + window_points * sizeof(Word);

  template <class Context>
  LANEWISE_DEVICE void operator()(Context context) const {
    const ChargedSite<Real>* const sites = this->atoms.template sites_as<Real>() + context.block() * block_atoms;
    const int last = this->atoms.count - 1 - context.block() * block_atoms;
    const int number = context.thread() / Order;
    const int k = context.thread() % Order;
    const ChargedSite<Real> site = sites[smaller(number, last)];
    const Vec3i lead = Footprint<Real, Order>::of(*this, sites[0].position).first;
    Bounds& bounds = *shared<Bounds>(context);
    Word* const window = shared<Word>(context, sizeof(Bounds));
    if (context.thread() == 0) bounds = {};
    for (int point = context.thread(); point < window_points; point += max_threads) window[point] = 0;
    context.barrier();

    const auto around = Footprint<Real, Order>::of(*this, site.position);
    const Real charge = number <= last ? site.charge * this->charge_scale * around.pick(around.z.weights, k) : 0;
    const auto part = [&](int i, int j) { return to_charge(charge * around.x.weights[i] * around.y.weights[j]); };
    Vec3i offset = around.first - lead;
    LANEWISE_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const int points = this->size[axis];
      offset[axis] += 2 * offset[axis] > points ? -points : (2 * offset[axis] < -points ? points : 0);
      const int below = reduce(context, -offset[axis], Maximum{});
      const int above = reduce(context, offset[axis], Maximum{});
      if (lane(context) == 0) atomic_max(bounds.below + axis, below);
      if (lane(context) == 0) atomic_max(bounds.above + axis, above);
    }
    context.barrier();
    const Vec3i below{bounds.below[0], bounds.below[1], bounds.below[2]};
    const Vec3i extent = below + Vec3i{bounds.above[0] + Order, bounds.above[1] + Order, bounds.above[2] + Order};
    if (std::int64_t{extent.x} * extent.y * extent.z > window_points) {
      Word* const column = this->charges + around.wrapped(around.first.z + k, this->size.z);
      if (charge != 0)
        around.for_each_row(*this, [&](int i, int j, unsigned start) { atomic_add(column + start, part(i, j)); });
      return;
    }
    offset += below;
    Word* const corner = window + (offset.x * extent.y + offset.y) * extent.z + offset.z + k;
    LANEWISE_UNROLL
    for (int point = 0; point < Order * Order; ++point)
      atomic_add(corner + (point / Order * extent.y + point % Order) * extent.z, part(point / Order, point % Order));
    context.barrier();
    empty_window(context, window, lead - below, extent);
  }

 private:
  template <class Context>
  LANEWISE_DEVICE void empty_window(const Context& context, const Word* window, Vec3i origin, Vec3i extent) const {
    const auto into_mesh = [](int point, int points) {
      point += point < 0 ? points : (point < points ? 0 : -points);
      return point < points ? point : point - points;
    };
    // A warp takes a row of the window through all planes.
    LANEWISE_NO_UNROLL
    for (int y = warp_index(context); y < extent.y; y += max_threads / Context::lanes) {
      LANEWISE_NO_UNROLL
      for (int z = lane(context); z < extent.z; z += Context::lanes) {
        const Word* source = window + y * extent.z + z;
        const unsigned in_plane =
            into_mesh(origin.y + y, this->size.y) * this->row + into_mesh(origin.z + z, this->size.z);
        LANEWISE_NO_UNROLL
        for (int left = extent.x, plane = into_mesh(origin.x, this->size.x); left > 0;
             --left, source += extent.y * extent.z) {
          const Word sum = *source;
          if (sum != 0)
            atomic_add(this->charges + (in_plane + static_cast<unsigned>(plane * this->size.y * this->row)), sum);
          plane = plane + 1 < this->size.x ? plane + 1 : 0;
        }
      }
    }
  }
};

/// A CPU thread spreads onto its own planes, which spares it atomics.
template <class Real, int Order>
void spread_onto_planes(const MeshJob<Real>& job, int begin, int end) {
  using Around = Footprint<Real, Order>;
  constexpr int width = 8;  // a row is padded with zero weights to a whole vector
  for (const ChargedSite<Real>& site : std::span(job.atoms.template sites_as<Real>(), job.atoms.count)) {
    Real past;
    const int first = Around::first_point(dot(job.frame->reciprocal.x, site.position), job.size.x, past);
    const int after_begin = first - begin + (first < begin ? job.size.x : 0);
    // With a plane to spare, since the footprint may round another way.
    if (site.charge == 0 || (after_begin > end - begin && after_begin < job.size.x - Order)) continue;
    const Around around = Around::of(job, site.position);
    Real along_z[width] = {};
    for (int k = 0; k < Order; ++k) along_z[k] = site.charge * job.charge_scale * around.z.weights[k];
    const bool contiguous = around.first.z + Order <= job.size.z && around.first.z + width <= job.row;
    around.for_each_row(job, [&](int i, int j, unsigned start) {
      if (Around::wrapped(around.first.x + i, job.size.x) - begin >= static_cast<unsigned>(end - begin)) return;
      const Real weight = around.x.weights[i] * around.y.weights[j];
      auto* const row = job.charges + start;
      if (contiguous) {
        LANEWISE_SIMD()
        for (int k = 0; k < width; ++k) (row + around.first.z)[k] += to_charge(weight * along_z[k]);
      } else {
        for (int k = 0; k < Order; ++k)
          row[Around::wrapped(around.first.z + k, job.size.z)] += to_charge(weight * along_z[k]);
      }
    });
  }
}

template <class Real>
struct TakeCharges : MeshJob<Real> {
  static constexpr int cpu_grain = 1 << 14;

  /// Rows have an even length.
  LANEWISE_HOST_DEVICE void operator()(std::int64_t pair) const {
    using Word = typename MeshJob<Real>::Charge;
    const Word both[] = {this->charges[2 * pair], this->charges[2 * pair + 1]};
    LANEWISE_UNROLL
    for (int i = 0; i < 2; ++i) {
      this->values[2 * pair + i] =
          static_cast<Real>(static_cast<std::make_signed_t<Word>>(both[i])) * (1 / this->charge_scale);
      this->charges[2 * pair + i] = 0;
    }
  }
};

/// One of the waves that a real transform keeps.
struct Wave {
  Vec3i number;
  double square;    ///< of its wave vector
  double exponent;  ///< of its Gaussian

  template <class Real>
  LANEWISE_HOST_DEVICE static Wave at(const MeshJob<Real>& job, unsigned index) {
    const unsigned columns = job.row / 2;
    const Vec3i number =
        Vec3<unsigned>{index / columns / job.size.y, index / columns % job.size.y, index % columns}.as<int>();
    const auto nearest = [](int wave, int size) { return static_cast<double>(2 * wave > size ? wave - size : wave); };
    const Vec3d vector = job.frame->reciprocal.template as<double>().combine(
        {nearest(number.x, job.size.x), nearest(number.y, job.size.y), static_cast<double>(number.z)});
    const double width = std::numbers::pi / job.splitting;
    return {number, dot(vector, vector), width * width * dot(vector, vector)};
  }
};

template <class Real>
struct TabulateInfluence : MeshJob<Real> {
  LANEWISE_HOST_DEVICE void operator()(std::int64_t index) const {
    const Wave wave = Wave::at(*this, static_cast<unsigned>(index));
    const double modulus = this->moduli[wave.number.x] * this->moduli[this->size.x + wave.number.y] *
                           this->moduli[this->size.x + this->size.y + wave.number.z];
    const double factor = constants::coulomb * std::exp(-wave.exponent) /
                          (std::numbers::pi * this->frame->volume * wave.square * modulus);
    this->influence[index] = index == 0 ? 0 : static_cast<Real>(factor);
  }
};

template <class Real>
struct Convolve : MeshJob<Real> {
  static constexpr int cpu_grain = 1 << 13;

  LANEWISE_HOST_DEVICE void operator()(std::int64_t index, Totals& totals) const {
    const Real factor = this->influence[index];
    const Real real = this->values[2 * index];
    const Real imaginary = this->values[2 * index + 1];
    this->values[2 * index] = factor * real;
    this->values[2 * index + 1] = factor * imaginary;
    // Most waves stand for their mirror images too.
    const Wave wave = Wave::at(*this, static_cast<unsigned>(index));
    const double share = wave.number.z == 0 || 2 * wave.number.z == this->size.z ? 0.5 : 1;
    const double energy = share * factor * (real * real + imaginary * imaginary);
    totals.of[coulomb_total] += energy;
    totals.of[virial_total] += energy * (1 - 2 * wave.exponent);
  }
};

/// The potential along one of a footprint's lines in z, summed across x and y, and its slopes along those.
template <class Real>
struct LineSums {
  Real along_x, along_y, value;
};

template <class Real, int Order>
LANEWISE_HOST_DEVICE Vec3<Real> slope_from(const Footprint<Real, Order>& around, int k, LineSums<Real> sums) {
  const Real weight = around.pick(around.z.weights, k);
  return {sums.along_x * weight, sums.along_y * weight, sums.value * around.pick(around.z.slopes, k)};
}

/// A lane for each of an atom's points along z, and as many atoms as fit a warp.
template <class Real, int Order>
struct GatherForces : MeshJob<Real> {
  static constexpr int max_threads = constants::block_threads<constants::BlockSize::tiny>;

  template <class Context>
  LANEWISE_DEVICE void operator()(Context context) const {
    constexpr int warp_atoms = Context::lanes / Order;
    const int number = lane(context) / Order;
    const int k = lane(context) % Order;
    const int wanted = static_cast<int>(global_thread(context) / Context::lanes) * warp_atoms + number;
    const int sorted = smaller(wanted, this->atoms.count - 1);
    const ChargedSite<Real> site = this->atoms.template sites_as<Real>()[sorted];
    const auto around = Footprint<Real, Order>::of(*this, site.position);
    const Real* const column = this->values + around.wrapped(around.first.z + k, this->size.z);
    LineSums<Real> sums{};
    Real value = 0;
    Real along_y = 0;
    around.for_each_row(*this, [&](int i, int j, unsigned start) {
      value = (j > 0 ? value : 0) + around.y.weights[j] * column[start];
      along_y = (j > 0 ? along_y : 0) + around.y.slopes[j] * column[start];
      if (j < Order - 1) return;
      sums = {sums.along_x + around.x.slopes[i] * value, sums.along_y + around.x.weights[i] * along_y,
              sums.value + around.x.weights[i] * value};
    });
    Vec3<Real> slope = slope_from(around, k, sums);
    LANEWISE_UNROLL
    for (int distance = 1; distance < Order; distance *= 2) {
      const Vec3<Real> later = shuffle(context, slope, lane(context) + distance);
      if (k + distance < Order) slope += later;
    }
    if (k == 0 && number < warp_atoms && wanted == sorted)
      this->atoms.forces.add(sorted, around.force(*this, site.charge, slope));
  }
};

/// The CPU takes the points along z in one vector.
template <class Real, int Order>
struct CpuGatherForces : MeshJob<Real> {
  static constexpr int cpu_grain = 256;

  void operator()(std::int64_t sorted) const {
    constexpr int width = 8;
    const ChargedSite<Real> site = this->atoms.template sites_as<Real>()[sorted];
    const auto around = Footprint<Real, Order>::of(*this, site.position);
    const bool contiguous = around.first.z + Order <= this->size.z && around.first.z + width <= this->row;
    Real sums[3][width] = {};
    around.for_each_row(*this, [&](int i, int j, unsigned start) {
      const Real along_x = around.x.slopes[i] * around.y.weights[j];
      const Real along_y = around.x.weights[i] * around.y.slopes[j];
      const Real weight = around.x.weights[i] * around.y.weights[j];
      const auto add = [&](int k, Real value) {
        sums[0][k] += along_x * value;
        sums[1][k] += along_y * value;
        sums[2][k] += weight * value;
      };
      const Real* const line = this->values + start;
      if (contiguous) {
        LANEWISE_SIMD()
        for (int k = 0; k < width; ++k) add(k, (line + around.first.z)[k]);
      } else {
        for (int k = 0; k < Order; ++k) add(k, line[around.wrapped(around.first.z + k, this->size.z)]);
      }
    });
    Vec3<Real> slope{};
    for (int k = 0; k < Order; ++k) slope += slope_from(around, k, {sums[0][k], sums[1][k], sums[2][k]});
    const Vec3<Real> force = around.force(*this, site.charge, slope);
    for (int axis = 0; axis < 3; ++axis) this->atoms.forces.word(sorted, axis) += ForceSums::fixed(force[axis]);
  }
};

template <class Visitor>
void visit_order(int order, Visitor visitor) {
  order == EwaldSettings::usual_order ? visitor.template operator()<EwaldSettings::usual_order>()
                                      : visitor.template operator()<EwaldSettings::high_order>();
}

}  // namespace

template <Platform P, class Real>
void MeshKernels<P, Real>::tabulate_influence(Stream& stream, const MeshJob<Real>& job) {
  for_each<P>(stream, job.reals() / 2, TabulateInfluence<Real>{job});
}

template <Platform P, class Real>
void MeshKernels<P, Real>::spread(Stream& stream, const MeshJob<Real>& job) {
  visit_order(job.order, [&]<int Order>() {
    if constexpr (P == Platform::cpu) {
      launch_on_host(stream, [job, threads = stream.device().multiprocessors] {
        parallel_ranges(threads, job.size.x, divide_up(job.size.x, threads), [&](std::int64_t begin, std::int64_t end) {
          spread_onto_planes<Real, Order>(MeshJob<Real>{job}, static_cast<int>(begin), static_cast<int>(end));
        });
      });
    } else {
      using Kernel = SpreadCharges<Real, Order>;
      launch<P>(stream, {divide_up(job.atoms.count, Kernel::block_atoms), Kernel::max_threads, Kernel::shared_bytes},
                Kernel{job});
    }
  });
  for_each<P>(stream, job.reals() / 2, TakeCharges<Real>{job});
}

template <Platform P, class Real>
void MeshKernels<P, Real>::convolve(Stream& stream, const MeshJob<Real>& job, TotalSums* sums) {
  sum_each_if_wanted<P>(stream, job.reals() / 2, Convolve<Real>{job}, sums);
}

template <Platform P, class Real>
void MeshKernels<P, Real>::gather(Stream& stream, const MeshJob<Real>& job) {
  visit_order(job.order, [&]<int Order>() {
    if constexpr (P == Platform::cpu) {
      for_each<P>(stream, job.atoms.count, CpuGatherForces<Real, Order>{job});
    } else {
      using Kernel = GatherForces<Real, Order>;
      const int lanes = stream.device().lanes;
      launch<P>(
          stream,
          {divide_up(job.atoms.count, Kernel::max_threads / lanes * (lanes / Order)), Kernel::max_threads, 0, true},
          Kernel{job});
    }
  });
}

template struct MeshKernels<compiled_platform, float>;
template struct MeshKernels<compiled_platform, double>;

}  // namespace lanewise::detail
