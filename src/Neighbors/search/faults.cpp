#include <lanewise/Neighbors/search/faults.hpp>
#include <lanewise/Neighbors/search/shift_code.hpp>

namespace lanewise::detail {

std::string describe(AtomFault fault) {
  if (fault == AtomFault::not_finite) return " has a coordinate that is not finite";
  if (fault == AtomFault::bad_type) return " has a type that the cutoffs by type do not cover";
  return " lies too far from the origin: its shift is too large to represent (the limit is 2^28 cells)";
}

std::string describe(GridFault fault) {
  if (fault == GridFault::bad_offsets) return " has invalid offsets: they must rise from 0 to the number of atoms";
  if (fault == GridFault::singular_cell)
    return " has a singular cell: its periodic vectors are zero, not finite or linearly dependent";
  if (fault == GridFault::too_many_pairs)
    return " has a cell so small beside the cutoff that the list cannot fit in memory";
  return " has a cell too small or too skewed for the cutoff: pairs within one cell would need shifts too large to "
         "represent (the limit is " +
         std::to_string(ShiftCode::max_image) + ")";
}

}  // namespace lanewise::detail
