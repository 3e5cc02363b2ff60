// Each macro picks a call that must not compile.
#include <lanewise/Accelerator/emulator.hpp>
#include <lanewise/Sorting/block_sort.hpp>
#include <lanewise/Sorting/sort.hpp>
#include <lanewise/Sorting/warp_sort.hpp>

void refused([[maybe_unused]] const lanewise::EmulatorContext<32>& warp, [[maybe_unused]] lanewise::Stream& stream) {
  [[maybe_unused]] int keys[4] = {};
#if defined(ODD_WIDTH)
  lanewise::warp_sort<12>(warp, keys);
#elif defined(TOO_WIDE)
  lanewise::warp_sort<64>(warp, keys);
#elif defined(TOO_MANY_ITEMS)
  int many[129] = {};
  lanewise::warp_sort(warp, many);
#elif defined(PART_OF_A_WARP)
  lanewise::TileStorage<48, 4> storage;
  lanewise::block_sort(warp, storage, keys);
#elif defined(COUNT_FOR_COMPARATOR)
  lanewise::warp_sort(warp, keys, 17);
#elif defined(SHORT_KEYS)
  lanewise::sort(stream, std::span<short>{});
#endif
}
