/// @file
/// From Python's `cell` and `pbc` to the library's cells. Either may be on the host when the atoms are on a GPU.
#pragma once

#include <variant>

#include <lanewise/Neighbors/cell.hpp>

#include "arrays.hpp"

namespace lanewise::python {

class CellReader {
 public:
  /// Without `pbc`, all axes are as `periodic` says.
  /// @throws InvalidInput if a shape does not suit the number of systems.
  CellReader(const Array& cell, const Array& pbc, bool periodic, std::int64_t systems);

  /// The cell of a single system. It waits if it has to read from a GPU.
  [[nodiscard]] Cell on_host(Stream& stream) const;

  /// A cell for each system. They last as long as this object.
  [[nodiscard]] std::span<const Cell> on_device(Stream& stream, BlockCache& blocks);

 private:
  const Array& cell_;
  const Array& pbc_;
  bool periodic_;
  std::int64_t systems_;
  std::vector<Block> held_;
};

}  // namespace lanewise::python
