#include "vesin_peer.hpp"

#if defined(LANEWISE_WITH_VESIN)
#include <vesin.h>
#endif

#include <iostream>

#include <lanewise/Accelerator/buffer.hpp>

#include "bench.hpp"

namespace lanewise::bench {

std::optional<PeerResult> time_vesin([[maybe_unused]] Stream& stream, [[maybe_unused]] const Scene& scene,
                                     [[maybe_unused]] double cutoff) {
#if defined(LANEWISE_WITH_VESIN)
  const Device& device = stream.device();
  if (device.platform != Platform::cpu && device.platform != Platform::cuda) return std::nullopt;
  const VesinDevice place{device.platform == Platform::cpu ? VesinCPU : VesinCUDA, device.index};
  const Buffer<Vec3d> positions = upload(stream, scene.positions);
  const Buffer<Cell> cells = upload(stream, scene.cells);
  VesinOptions options{};
  options.cutoff = cutoff;
  options.full = options.return_shifts = true;
  if (place.type == VesinCPU) options.n_threads = device.multiprocessors;
  VesinNeighborList list;
  std::int64_t pairs = 0;
  const auto search = [&] {
    pairs = 0;
    for (std::size_t system = 0; system < cells.size(); ++system) {
      const char* message = nullptr;
      using Triples = const double(*)[3];
      const Cell* const cell = cells.data() + system;
      if (vesin_neighbors(reinterpret_cast<Triples>(positions.data() + scene.offsets[system]),
                          scene.offsets[system + 1] - scene.offsets[system], reinterpret_cast<Triples>(&cell->vectors),
                          reinterpret_cast<const bool*>(&cell->periodic), place, nullptr, options, &list,
                          &message) != VESIN_SUCCESS) {
        throw InvalidInput{message};
      }
      pairs += static_cast<std::int64_t>(list.length);
    }
  };
  std::optional<PeerResult> result;
  try {
    const double microseconds = median_microseconds([&] { return host_seconds(search); });
    result = {microseconds, pairs};
  } catch (const InvalidInput& refusal) {
    std::cerr << "Skipped vesin: " << refusal.what() << '\n';
  }
  vesin_free(&list);
  return result;
#else
  return std::nullopt;
#endif
}

}  // namespace lanewise::bench
