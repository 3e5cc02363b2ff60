/// @file
/// The kernels of a generated sort, and the launches that sort an array with them. Every target follows this plan.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <lanewise/Generator/shape.hpp>

namespace lanewise::generator {

/// The most elements in an array or a matrix. Kernels index with 32 bits, and look up to twice as far.
inline constexpr std::int64_t max_elements = std::int64_t{1} << 30;

/// A matrix whose rows are each sorted by themselves. A plain array is one row.
struct Extent {
  std::int64_t stride = 0;  ///< the elements in a row
  std::int64_t rows = 1;
};

/// The last argument of every kernel; in GLSL, its push constants.
struct Job {
  std::uint32_t rows = 0;
  std::uint32_t stride = 0;
  std::uint32_t counted = 0;      ///< 1 if the buffer of counts says how much of each row to sort
  std::uint32_t first_block = 0;  ///< added to the number of each block
  std::uint32_t row_blocks = 1;   ///< the blocks that work on each row
  std::uint32_t span = 0;         ///< the threads that hold a row, as a power of two
  std::uint32_t gap = 0;          ///< the tiles between the keys that a thread merges
  std::uint32_t flip = 0;         ///< 0 for a half merge
};

struct Kernel {
  enum class Role { sort, clean, merge };
  Role role;
  std::string name;
  int ways;  ///< the tiles that it works across
};

/// A launch must see all that the one before it wrote.
struct Launch {
  std::size_t kernel;  ///< its place in kernels_of()
  std::uint32_t blocks;
  Job job;
};

std::vector<Kernel> kernels_of(const Shape& shape);

/// The launches that sort each row in place: none if there is nothing to do.
/// @throws InvalidInput if the extent is negative or over max_elements.
std::vector<Launch> plan_launches(const Shape& shape, Extent extent, bool counted = false);

/// Launches that touch no key, but set the status word if the sub-groups are not those of the shape.
std::vector<Launch> plan_probe(const Shape& shape);

}  // namespace lanewise::generator
