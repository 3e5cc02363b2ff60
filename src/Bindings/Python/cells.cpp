#include "cells.hpp"

#include <lanewise/Accelerator/buffer.hpp>
#include <lanewise/Accelerator/dispatch.hpp>
#include <lanewise/Accelerator/peek.hpp>

#include "kernels.hpp"

namespace lanewise::python {
namespace {

/// `reach(array)` gives an array's data where the reader of the result can get at it.
template <class Reach>
CellArrays cell_arrays(const Array& cell, const Array& pbc, bool periodic, Reach reach) {
  return {.vectors = cell.is_valid() ? reach(cell) : nullptr,
          .is_double = cell.itemsize() == 8,
          .vectors_stride = cell.ndim() == 3 ? 9 : 0,
          .periodic = pbc.is_valid() ? static_cast<const bool*>(reach(pbc)) : nullptr,
          .periodic_stride = pbc.ndim() == 2 ? 3 : 0,
          .axis_stride = pbc.ndim() > 0 ? 1 : 0,
          .all_periodic = periodic};
}

}  // namespace

CellReader::CellReader(const Array& cell, const Array& pbc, bool periodic, std::int64_t systems)
    : cell_{cell}, pbc_{pbc}, periodic_{periodic}, systems_{systems} {
  if (cell.is_valid() && !has_shape(cell, {3, 3}) && !has_shape(cell, {systems, 3, 3})) {
    refuse_shape(cell, "cell", "(3, 3) or (" + std::to_string(systems) + ", 3, 3)");
  }
  if (pbc.ndim() > 0 && !has_shape(pbc, {3}) && !has_shape(pbc, {systems, 3})) {
    refuse_shape(pbc, "pbc", "(3,) or (" + std::to_string(systems) + ", 3)");
  }
  if (periodic && !cell.is_valid()) throw InvalidInput{"pbc is true, but there is no cell"};
}

Cell CellReader::on_host(Stream& stream) const {
  alignas(double) std::array<std::byte, sizeof(Cell::vectors)> vectors;
  std::array<std::byte, sizeof(Cell::periodic)> periodic;

  const CellArrays arrays = cell_arrays(cell_, pbc_, periodic_, [&](const Array& array) -> const void* {
    if (is_on_host(array)) return array.data();
    if (&array == &cell_) {
      detail::peek_words(stream, array.data(), vectors.data(), array.nbytes());
      return vectors.data();
    }
    lanewise::copy(stream, elements<std::byte>(array), std::span{periodic.data(), array.nbytes()});
    stream.synchronize();
    return periodic.data();
  });
  return arrays.of(0);
}

std::span<const Cell> CellReader::on_device(Stream& stream, BlockCache& blocks) {
  const auto take = [&](std::size_t bytes) { return held_.emplace_back(blocks.take(bytes)).get(); };
  const Platform platform = stream.device().platform;
  const CellArrays arrays = cell_arrays(cell_, pbc_, periodic_, [&](const Array& array) -> const void* {
    if (platform == Platform::cpu || !is_on_host(array)) return array.data();
    const std::span target{take(array.nbytes()), array.nbytes()};
    lanewise::copy(stream, elements<std::byte>(array), target);
    return target.data();
  });
  const std::span cells{reinterpret_cast<Cell*>(take(systems_ * sizeof(Cell))), static_cast<std::size_t>(systems_)};
  dispatch(platform, [&]<Platform P>() { Kernels<P>::pack_cells(stream, arrays, cells); });
  return cells;
}

}  // namespace lanewise::python
