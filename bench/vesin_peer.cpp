#include "vesin_peer.hpp"

#if defined(LANEWISE_WITH_VESIN)
#include <vesin.h>
#endif

#include <lanewise/Accelerator/error.hpp>

#include "bench.hpp"

namespace lanewise::bench {

std::optional<PeerResult> time_vesin([[maybe_unused]] const Scene& scene, [[maybe_unused]] double cutoff,
                                     [[maybe_unused]] int threads) {
#if defined(LANEWISE_WITH_VESIN)
  VesinOptions options{};
  options.cutoff = cutoff;
  options.full = options.return_shifts = true;
  options.n_threads = threads;
  VesinNeighborList list;
  const std::size_t atoms = scene.positions.size() / scene.systems;
  std::int64_t pairs = 0;
  const auto search = [&] {
    pairs = 0;
    for (int system = 0; system < scene.systems; ++system) {
      const char* message = nullptr;
      using Triples = const double(*)[3];
      if (vesin_neighbors(reinterpret_cast<Triples>(&scene.positions[system * atoms]), atoms,
                          reinterpret_cast<Triples>(scene.cell.vectors.data()), scene.cell.periodic.data(),
                          {VesinCPU, 0}, nullptr, options, &list, &message) != VESIN_SUCCESS) {
        throw Error{std::string{"searching with vesin: "} + message};
      }
      pairs += static_cast<std::int64_t>(list.length);
    }
  };
  const double microseconds = median_microseconds([&] { return host_seconds(search); });
  vesin_free(&list);
  return PeerResult{microseconds, pairs};
#else
  return std::nullopt;
#endif
}

}  // namespace lanewise::bench
