#include <cmath>

#include <lanewise/Forces/molecular/cmap.hpp>

namespace lanewise::detail {

std::vector<CmapKnot> cmap_knots(const CmapGrid& grid) {
  const int size = grid.size;
  // A spline's slopes s solve s[i-1] + 4 s[i] + s[i+1] = 3 (y[i+1] - y[i-1]). On an endless line, a value k points
  // ahead therefore adds -3 (sqrt(3) - 2)^k of itself, which is below rounding after 30 points.
  const auto slope = [&](int point, auto value_at) {
    constexpr int reach = 30;
    double sum = 0;
    double weight = -3;
    for (int ahead = 1; ahead <= reach; ++ahead) {
      weight *= std::sqrt(3.0) - 2;
      sum += weight * (value_at((point + ahead) % size) - value_at((point + reach * size - ahead) % size));
    }
    return sum;
  };
  std::vector<CmapKnot> knots(grid.energies.size());
  for (int index = 0; index < size * size; ++index) {
    const int phi = index / size;
    const int psi = index % size;
    knots[index] = {grid.energies[index], slope(phi, [&](int other) { return grid.energies[other * size + psi]; }),
                    slope(psi, [&](int other) { return grid.energies[phi * size + other]; }), 0};
  }
  for (int index = 0; index < size * size; ++index)
    knots[index].by_both = slope(index / size, [&](int other) { return knots[other * size + index % size].by_psi; });
  return knots;
}

}  // namespace lanewise::detail
