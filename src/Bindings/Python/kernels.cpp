#include "kernels.hpp"

#include <lanewise/Accelerator/launch.hpp>

namespace lanewise::python {
namespace {

struct PackCells {
  CellArrays from;
  Cell* cells;

  LANEWISE_HOST_DEVICE void operator()(std::int64_t system) const { cells[system] = from.of(system); }
};

template <class Word>
struct KeepUnsorted {
  SortOutput array;
  Segments segments;
  bool adjacent;
  std::int64_t workers;

  LANEWISE_HOST_DEVICE void operator()(std::int64_t worker) const {
    Segment first{};
    Segment last{};
    if (adjacent && segments.size() > 0) {
      segments.find(0, array.size, first);
      segments.find(segments.size() - 1, array.size, last);
    }
    keep(worker, first.begin);
    keep(last.end + worker, array.size);
  }

  LANEWISE_HOST_DEVICE void keep(std::int64_t begin, std::int64_t end) const {
    const auto* const input = static_cast<const Word*>(array.input);
    for (std::int64_t index = begin; index < end; index += workers) {
      static_cast<Word*>(array.output)[index] = input != nullptr ? input[index] : static_cast<Word>(index);
    }
  }
};

}  // namespace

template <Platform P>
void Kernels<P>::pack_cells(Stream& stream, const CellArrays& from, std::span<Cell> cells) {
  for_each<P>(stream, std::ssize(cells), PackCells{from, cells.data()});
}

template <Platform P>
void Kernels<P>::keep_unsorted(Stream& stream, const SortOutput& array, const Segments& segments, bool adjacent) {
  constexpr std::int64_t most_workers = P == Platform::cpu ? 1 : 1 << 19;
  const std::int64_t workers = std::min(array.size, most_workers);
  if (array.element_bytes == 4) {
    for_each<P>(stream, workers, KeepUnsorted<std::uint32_t>{array, segments, adjacent, workers});
  } else {
    for_each<P>(stream, workers, KeepUnsorted<std::uint64_t>{array, segments, adjacent, workers});
  }
}

template struct Kernels<compiled_platform>;

}  // namespace lanewise::python
