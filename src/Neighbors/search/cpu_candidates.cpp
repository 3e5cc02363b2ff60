// Highway compiles this file once for each instruction set, and picks one at run time.
#include <utility>

#include <lanewise/Accelerator/memory_access.hpp>
#include <lanewise/Neighbors/search/cpu_candidates.hpp>

// These would add to the build, and gain nothing on vectors of eight.
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_AVX3 | HWY_AVX3_DL)
#undef HWY_TARGET_INCLUDE
// NOLINTNEXTLINE(bugprone-macro-parentheses): it names a file
#define HWY_TARGET_INCLUDE <lanewise/Neighbors/search/cpu_candidates.cpp>
#include <hwy/foreach_target.h>  // IWYU pragma: keep
//
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace lanewise::detail::HWY_NAMESPACE {
namespace {

namespace simd = hwy::HWY_NAMESPACE;
using Floats = simd::CappedTag<float, max_overread>;
using Ints = simd::RebindToSigned<Floats>;

/// The numbers of the set bits of each byte. With GCC, the Compress of Highway 1.0 copies its own table on every call.
alignas(64) constexpr auto set_bits = [] {
  std::array<std::array<std::int32_t, max_overread>, 1 << max_overread> table{};
  for (std::size_t mask = 0; mask < table.size(); ++mask) {
    for (int bit = 0, place = 0; bit < max_overread; ++bit) {
      if ((mask >> bit & 1) != 0) table[mask][place++] = bit;
    }
  }
  return table;
}();

HWY_INLINE unsigned bits_of(simd::Mask<Floats> mask) {
  std::array<std::uint8_t, 8> bytes{};
  simd::StoreMaskBits(Floats{}, mask, bytes.data());
  return bytes[0];
}

/// The gap of Box::reaches() on one axis.
HWY_INLINE auto outside(simd::Vec<Floats> offset, float room) {
  const Floats floats;
  const auto scale = simd::Set(floats, Box::gap_scale);
  return simd::Max(simd::MulSub(simd::Abs(offset), scale, simd::Set(floats, Box::gap_scale * room)),
                   simd::Zero(floats));
}

/// Lists the tile's runs, and makes room for all of their atoms.
HWY_FLATTEN void find_runs(CpuCandidates& all, const SearchSpace& space, const CpuCandidates::Tile& tile) {
  const Stencil stencil{*tile.grid, tile.box};
  all.runs.clear();
  std::size_t room = max_overread;
  for (int column = 0; column < stencil.columns(); ++column) {
    for (ColumnScan scan = stencil.column(column); !scan.done();) {
      const Run run = all.runs.emplace_back(stencil.take_run(scan, space.points.starts));
      prefetch(space.points.points + run.begin);
      room += run.length;
    }
  }
  if (room > all.x.size()) all.resize(2 * room);
}

void stage_runs(CpuCandidates& all, const SearchSpace& space, const CpuCandidates::Tile& tile, ShiftSpread& spread) {
  find_runs(all, space, tile);
  const Floats floats;
  const Ints ints;
  const auto lanes = static_cast<int>(simd::Lanes(floats));
  float *const x = all.x.data(), *const y = all.y.data(), *const z = all.z.data();
  int *const indices = all.indices.data(), *const codes = all.codes.data();
  const Point* const points = space.points.points;
  const int* const wraps = tile.less_wraps ? space.points.wraps : nullptr;
  const bool sorted_indices = tile.sorted_indices;
  const Vec3f half = tile.box.half;
  const auto limit = simd::Set(floats, tile.box.limit);
  const auto unshifted = simd::Set(ints, spread.unshifted);
  auto differences = simd::Zero(ints);
  int count = 0;
  for (const Run run : all.runs) {
    const int end = run.begin + run.length;
    const int first_own = space.same_set && run.code == ShiftCode::zero ? tile.first : INT_MIN / 2;
    for (int first = run.begin; first < end; first += lanes) {
      simd::Vec<Floats> px, py, pz, atoms;
      simd::LoadInterleaved4(floats, &points[first].local.x, px, py, pz, atoms);
      px = simd::Add(px, simd::Set(floats, run.shift.x));
      py = simd::Add(py, simd::Set(floats, run.shift.y));
      pz = simd::Add(pz, simd::Set(floats, run.shift.z));
      const auto gx = outside(px, half.x), gy = outside(py, half.y), gz = outside(pz, half.z);
      const auto gap = simd::MulAdd(gz, gz, simd::MulAdd(gy, gy, simd::Mul(gx, gx)));
      const auto near = simd::And(simd::Lt(gap, limit), simd::FirstN(floats, end - first));
      const auto near_ints = simd::RebindMask(ints, near);
      const auto code =
          simd::Sub(simd::Set(ints, run.code), wraps != nullptr ? simd::LoadU(ints, wraps + first) : simd::Zero(ints));
      differences = simd::Or(differences, simd::IfThenElseZero(near_ints, simd::Xor(code, unshifted)));
      const unsigned kept = bits_of(near);
      if (first + lanes > first_own && first < first_own + CpuCandidates::tile_queries) {
        // The queries themselves are always near.
        const int last = smaller(smaller(first + lanes, end), first_own + CpuCandidates::tile_queries);
        for (int own = larger(first, first_own); own < last; ++own)
          all.selves[own - first_own] = count + count_ones(kept & ((1U << (own - first)) - 1));
      }
      const auto order = simd::SetTableIndices(floats, set_bits[kept].data());
      const auto keep = [&](auto values, auto* array) HWY_ATTR {
        const simd::DFromV<decltype(values)> tag;
        simd::StoreU(simd::BitCast(tag, simd::TableLookupLanes(simd::BitCast(floats, values), order)), tag,
                     array + count);
      };
      keep(px, x);
      keep(py, y);
      keep(pz, z);
      keep(sorted_indices ? simd::Iota(ints, first) : simd::BitCast(ints, atoms), indices);
      keep(code, codes);
      count += count_ones(kept);
    }
  }

  float* const squares = all.squares.data();
  int* const hits = &all.hits.data()->index;
  for (int first = 0; first < count; first += lanes) {
    const auto px = simd::LoadU(floats, x + first), py = simd::LoadU(floats, y + first),
               pz = simd::LoadU(floats, z + first);
    const auto square = simd::MulAdd(pz, pz, simd::MulAdd(py, py, simd::Mul(px, px)));
    simd::StoreU(square, floats, squares + first);
    simd::StoreInterleaved2(simd::LoadU(ints, indices + first), simd::LoadU(ints, codes + first), ints,
                            hits + 2 * first);
  }
  for (float* const array : {x, y, z}) simd::StoreU(simd::Zero(floats), floats, array + count);
  simd::StoreU(simd::Set(floats, INFINITY), floats, squares + count);
  all.count = count;
  std::array<int, max_overread> bits{};
  simd::StoreU(differences, ints, bits.data());
  for (const int lane_bits : bits) spread.bits |= lane_bits;
}

template <bool Keep>
HWY_INLINE CpuCandidates::Tally test_all(CpuCandidates& all, const Probe& probe) {
  const Floats floats;
  const Ints ints;
  const auto lanes = static_cast<int>(simd::Lanes(floats));
  const float *const x = all.x.data(), *const y = all.y.data(), *const z = all.z.data(),
                     *const squares = all.squares.data();
  int* const chosen = all.chosen.data();
  const auto wx = simd::Set(floats, probe.weights.x), wy = simd::Set(floats, probe.weights.y),
             wz = simd::Set(floats, probe.weights.z);
  const auto scale = simd::Set(floats, probe.scale), constant = simd::Set(floats, probe.constant);
  auto closest = simd::Zero(ints);  // as an integer, the least is the negative score nearest to zero
  auto firsts = simd::Zero(ints);
  auto tallies = simd::Zero(ints);
  std::ptrdiff_t hits = 0;
  for (int first = 0, count = all.count; first < count; first += lanes) {
    const auto at = [&](const float* array) HWY_ATTR { return simd::LoadU(floats, array + first); };
    const auto score = simd::BitCast(
        ints,
        simd::MulAdd(wz, at(z),
                     simd::MulAdd(wy, at(y), simd::MulAdd(wx, at(x), simd::MulAdd(scale, at(squares), constant)))));
    closest = simd::Min(closest, score);
    if constexpr (Keep) {
      const unsigned hit = bits_of(simd::MaskFromVec(simd::BitCast(floats, simd::BroadcastSignBit(score))));
      simd::StoreU(simd::Add(simd::Load(ints, set_bits[hit].data()), firsts), ints, chosen + hits);
      hits += count_ones(hit);
      firsts = simd::Add(firsts, simd::Set(ints, lanes));
    } else {
      tallies = simd::Sub(tallies, simd::BroadcastSignBit(score));
    }
  }
  if (!Keep) hits = simd::GetLane(simd::SumOfLanes(ints, tallies));
  const Hit* const staged = all.hits.data();
  Hit* const found = all.found.data();
  HWY_UNROLL(4)
  for (std::ptrdiff_t i = 0; i < (Keep ? hits : 0); ++i) found[i] = staged[chosen[i]];
  return {static_cast<int>(hits),
          !simd::AllFalse(ints, simd::Lt(closest, simd::Set(ints, reinterpret<int>(Probe::sure_hit))))};
}

CpuCandidates::Tally test_query(CpuCandidates& all, const Probe& probe, bool keep) {
  return keep ? test_all<true>(all, probe) : test_all<false>(all, probe);
}

}  // namespace
}  // namespace lanewise::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lanewise::detail {

HWY_EXPORT(stage_runs);
HWY_EXPORT(test_query);

void CpuCandidates::resize(std::size_t room) {
  for (auto* array : {&indices, &codes, &chosen}) array->resize(room);
  for (auto* array : {&hits, &found}) array->resize(room);
  for (auto* array : {&squares, &z, &y, &x}) array->resize(room);  // x last, since its size stands for all
}

void CpuCandidates::stage(const SearchSpace& space, const Tile& tile, ShiftSpread& spread) {
  selves.fill(-1);
  HWY_DYNAMIC_DISPATCH(stage_runs)(*this, space, tile, spread);
}

CpuCandidates::Tally CpuCandidates::test(int member, const Probe& probe, bool keep) {
  float& own = squares[selves[member] >= 0 ? selves[member] : count];
  const float square = std::exchange(own, INFINITY);
  const Tally tally = HWY_DYNAMIC_DISPATCH(test_query)(*this, probe, keep);
  own = square;
  return tally;
}

}  // namespace lanewise::detail
#endif
