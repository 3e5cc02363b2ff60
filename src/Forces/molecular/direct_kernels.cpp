#include <atomic>

#include <lanewise/Accelerator/pipes.hpp>
#include <lanewise/Forces/molecular/direct.hpp>

namespace lanewise::detail {
namespace {

/// A warp takes a tile. Every lane holds the whole cluster, and takes one entry after another.
template <class Real, bool WantsEnergy>
struct WarpDirectPass : DirectJob<Real> {
  static constexpr int max_threads = constants::block_threads<constants::BlockSize::tiny>;
  static constexpr int min_blocks = sizeof(Real) == 4 ? 4 : 2;

  using DirectJob<Real>::list;

  TotalSums* sums;

  template <class Context>
  LANEWISE_DEVICE void operator()(Context context) const {
    const auto number = static_cast<int>(global_thread(context) / Context::lanes);
    if (number >= smaller(list.frame->tiles, list.capacity)) return;
    const ClusterTile tile = list.tiles[number];
    const ChargedSite<Real>* const sites = this->atoms.template sites_as<Real>();
    const ClusterEntry* const entries = unhoisted(list.entries + std::int64_t{number} * ClusterTile::capacity);
    const std::uint8_t* const images = unhoisted(list.images + std::int64_t{number} * ClusterTile::capacity);
    const auto entry_at = [&](unsigned place) {
      return place < static_cast<unsigned>(tile.size) ? Entry{entries[place], images[place]} : Entry{};
    };
    const auto other_of = [&](Entry entry) {
      return Other{sites[entry.pairs.atom()], list.frame->template shift<Real>(entry.image),
                   this->atoms.site_types[entry.pairs.atom()]};
    };
    Entry entry = entry_at(lane(context));
    Entry next_entry = entry_at(lane(context) + Context::lanes);

    // The arrays of sites are padded to whole clusters.
    ChargedSite<Real> members[cluster_size];
    unsigned rows[cluster_size];
    Vec3<Real> forces[cluster_size] = {};
    LANEWISE_UNROLL
    for (int i = 0; i < cluster_size; ++i) {
      members[i] = sites[tile.cluster * cluster_size + i];
      members[i].charge *= static_cast<Real>(constants::coulomb);
      rows[i] = this->atoms.site_types[tile.cluster * cluster_size + i] * this->types;
    }
    Other other = other_of(entry);
    double totals[3] = {};
    // Entries are fetched two turns ahead, and their sites one.
    LANEWISE_NO_UNROLL
    for (int first = 0; first < tile.size; first += Context::lanes) {
      const ClusterEntry pairs = entry.pairs;
      const Vec3<Real> position = other.site.position + other.shift;
      const Real charge = other.site.charge;
      const ForceCoefficients<Real>* const column = unhoisted(this->coefficients + other.type);
      entry = next_entry;
      other = other_of(entry);
      next_entry = entry_at(first + 2 * Context::lanes + lane(context));
      Vec3<Real> on_other{};
      Real energies[3] = {};
      LANEWISE_UNROLL
      for (int i = 0; i < cluster_size; ++i) {
        const Vec3<Real> apart = position - members[i].position;
        const Real square = dot(apart, apart);
        const PairEnergies<Real> found =
            this->pair(square, column[rows[i]], members[i].charge * charge,
                       (pairs.word & unhoisted(1 << i)) != 0);  // hidden, it is tested in one instruction
        on_other += found.force_over_distance * apart;
        forces[i] -= found.force_over_distance * apart;
        energies[0] += found.lj;
        energies[1] += found.coulomb;
        energies[2] += found.force_over_distance * square;
      }
      if (!(on_other == Vec3<Real>{})) this->atoms.forces.add(pairs.atom(), on_other);
      LANEWISE_UNROLL
      for (int i = 0; i < 3; ++i) totals[i] += energies[i];
    }
    add_to_members(context, tile.cluster * cluster_size, forces);
    if constexpr (WantsEnergy) {
      constexpr Total kinds[] = {lj_total, coulomb_total, virial_total};
      LANEWISE_UNROLL
      for (int i = 0; i < 3; ++i) {
        const double total = reduce(context, totals[i]);
        if (lane(context) == 0) sums->add(number, kinds[i], total);
      }
    }
  }

 private:
  struct Entry {
    ClusterEntry pairs;
    int image;
  };

  struct Other {
    ChargedSite<Real> site;
    Vec3<Real> shift;
    unsigned type;
  };

  /// Each stage of the sum halves the members that a lane looks after.
  template <class Context>
  LANEWISE_DEVICE void add_to_members(const Context& context, int first, Vec3<Real> (&forces)[cluster_size]) const {
    LANEWISE_UNROLL
    for (int half = cluster_size / 2; half > 0; half /= 2) {
      const bool upper = (lane(context) & half) != 0;
      LANEWISE_UNROLL
      for (int i = 0; i < half; ++i)
        forces[i] = select(upper, forces[i + half], forces[i]) +
                    shuffle_xor(context, select(upper, forces[i], forces[i + half]), half);
    }
    LANEWISE_UNROLL
    for (int mask = cluster_size; mask < Context::lanes; mask *= 2) forces[0] += shuffle_xor(context, forces[0], mask);
    if (lane(context) < cluster_size) this->atoms.forces.add(first + lane(context), forces[0]);
  }
};

/// A thread copies a tile's entries into plain arrays, and takes each member through them with vector instructions.
template <class Real, bool WantsEnergy>
class CpuDirectPass {
 public:
  CpuDirectPass(const DirectJob<Real>& job, ForceSums forces, TotalSums* sums)
      : job_{job}, forces_{forces}, sums_{sums} {}

  void operator()(int number) {
    const ClusterTile tile = job_.list.tiles[number];
    const ChargedSite<Real>* const sites = job_.atoms.template sites_as<Real>();
    const ClusterEntry* const entries = job_.list.entries + std::int64_t{number} * capacity;
    const std::uint8_t* const images = job_.list.images + std::int64_t{number} * capacity;
    const int padded = round_up(tile.size, width);
    for (int place = 0; place < padded; ++place) {
      const int source = smaller(place, tile.size - 1);
      const ChargedSite<Real> site = sites[entries[source].atom()];
      const Vec3<Real> position = site.position + job_.list.frame->template shift<Real>(images[source]);
      others_[0][place] = position.x;
      others_[1][place] = position.y;
      others_[2][place] = position.z;
      charges_[place] = site.charge;
      types_[place] = job_.atoms.site_types[entries[source].atom()];
      words_[place] = place < tile.size ? entries[source].word : 0;
      on_others_[0][place] = on_others_[1][place] = on_others_[2][place] = 0;
    }
    double totals[3] = {};
    unsigned done = 0;
    // Members of one type share their coefficients.
    const std::uint8_t* const member_types = job_.atoms.site_types + tile.cluster * cluster_size;
    for (int first = 0; first < cluster_size; ++first) {
      if ((done >> first & 1) != 0) continue;
      const ForceCoefficients<Real>* const row = job_.coefficients + member_types[first] * job_.types;
      for (int place = 0; place < padded; ++place) {
        repulsions_[place] = row[types_[place]].repulsion;
        attractions_[place] = row[types_[place]].attraction;
      }
      for (int member = first; member < cluster_size; ++member) {
        if (member_types[member] != member_types[first]) continue;
        done |= 1U << member;
        serve(tile.cluster * cluster_size + member, padded, totals);
      }
    }
    for (int place = 0; place < tile.size; ++place)
      add(entries[place].atom(), {on_others_[0][place], on_others_[1][place], on_others_[2][place]});
    if constexpr (WantsEnergy) {
      sums_->add(number, lj_total, totals[0]);
      sums_->add(number, coulomb_total, totals[1]);
      sums_->add(number, virial_total, totals[2]);
    }
  }

 private:
  static constexpr int capacity = ClusterTile::capacity;
  static constexpr int width = 8;

  void add(unsigned sorted, Vec3<Real> force) const {
    for (int axis = 0; axis < 3; ++axis) forces_.word(sorted, axis) += ForceSums::fixed(force[axis]);
  }

  // A function of its own, because GCC does not vectorise structures that are declared in an OpenMP loop.
  void evaluate(int place, Real charge, unsigned bit) {
    const PairEnergies<Real> found = job_.pair(squares_[place], {repulsions_[place], attractions_[place]},
                                               charge * charges_[place], (words_[place] & bit) != 0);
    scales_[place] = found.force_over_distance;
    if constexpr (WantsEnergy) {
      energies_[0][place] = found.lj;
      energies_[1][place] = found.coulomb;
      energies_[2][place] = found.force_over_distance * squares_[place];
    }
  }

  /// Short loops, so that many turns of each overlap.
  void serve(int sorted, int padded, double (&totals)[3]) {
    const ChargedSite<Real> own = job_.atoms.template sites_as<Real>()[sorted];
    const Real x = own.position.x, y = own.position.y, z = own.position.z;
    const Real charge = own.charge * static_cast<Real>(constants::coulomb);
    const unsigned bit = 1U << sorted % cluster_size;
    LANEWISE_SIMD()
    for (int place = 0; place < padded; ++place) {
      const Real dx = others_[0][place] - x, dy = others_[1][place] - y, dz = others_[2][place] - z;
      squares_[place] = dx * dx + dy * dy + dz * dz;
    }
    LANEWISE_SIMD()
    for (int place = 0; place < padded; ++place) evaluate(place, charge, bit);
    Real fx = 0, fy = 0, fz = 0;
    LANEWISE_SIMD(reduction(+ : fx, fy, fz))
    for (int place = 0; place < padded; ++place) {
      const Real px = scales_[place] * (others_[0][place] - x);
      const Real py = scales_[place] * (others_[1][place] - y);
      const Real pz = scales_[place] * (others_[2][place] - z);
      on_others_[0][place] += px;
      on_others_[1][place] += py;
      on_others_[2][place] += pz;
      fx += px;
      fy += py;
      fz += pz;
    }
    add(sorted, {-fx, -fy, -fz});
    for (int i = 0; WantsEnergy && i < 3; ++i) {
      double total = 0;
      LANEWISE_SIMD(reduction(+ : total))
      for (int place = 0; place < padded; ++place) total += energies_[i][place];
      totals[i] += total;
    }
  }

  const DirectJob<Real> job_;
  const ForceSums forces_;
  TotalSums* const sums_;
  alignas(64) Real others_[3][capacity], on_others_[3][capacity], energies_[3][capacity];
  alignas(64) Real charges_[capacity], repulsions_[capacity],
      attractions_[capacity], squares_[capacity], scales_[capacity];
  alignas(64) unsigned types_[capacity], words_[capacity];
};

/// Each thread sums into forces of its own, which spares it atomics.
template <class Real, bool WantsEnergy>
void run_on_cpu(int teams, const DirectJob<Real>& job, TotalSums* sums) {
  const ForceSums all = job.atoms.forces;
  const std::int64_t words = std::int64_t{3} * all.stride;
  const int tiles = smaller(job.list.frame->tiles, job.list.capacity);
  constexpr int batch = 16;
  std::atomic<int> next = 0;
  parallel_ranges(teams, teams, 1, [&](std::int64_t team, std::int64_t /*end*/) {
    CpuDirectPass<Real, WantsEnergy> pass{job, {job.thread_forces + team * words, all.stride}, sums};
    for (int first = 0; (first = next.fetch_add(batch)) < tiles;) {
      for (int number = first; number < smaller(first + batch, tiles); ++number) pass(number);
    }
  });
  parallel_ranges(teams, words, 4096, [&](std::int64_t begin, std::int64_t end) {
    for (int team = 0; team < teams; ++team) {
      FixedWord* const own = job.thread_forces + team * words;
      for (std::int64_t word = begin; word < end; ++word) all.words[word] += std::exchange(own[word], 0);
    }
  });
}

template <Platform P, bool WantsEnergy, class Real>
void queue_pass(Stream& stream, const DirectJob<Real>& job, TotalSums* sums) {
  if constexpr (P == Platform::cpu) {
    launch_on_host(stream,
                   [=, teams = cpu_teams(stream.device())] { run_on_cpu<Real, WantsEnergy>(teams, job, sums); });
  } else {
    using Pass = WarpDirectPass<Real, WantsEnergy>;
    launch<P>(stream,
              {divide_up(job.list.capacity, Pass::max_threads / stream.device().lanes), Pass::max_threads,
               1024UL * knob("PAD", 0)},
              Pass{job, sums});
  }
}

}  // namespace

template <Platform P, class Real>
void add_direct_terms(Stream& stream, const DirectJob<Real>& job, TotalSums* sums) {
  if (sums != nullptr) return queue_pass<P, true>(stream, job, sums);
  queue_pass<P, false>(stream, job, sums);
}

template void add_direct_terms<compiled_platform>(Stream&, const DirectJob<float>&, TotalSums*);
template void add_direct_terms<compiled_platform>(Stream&, const DirectJob<double>&, TotalSums*);

}  // namespace lanewise::detail
