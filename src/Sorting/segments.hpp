/// @file
/// The ways to say where an array's segments lie.
#pragma once

#include <concepts>
#include <cstdint>
#include <string>

#include <lanewise/Accelerator/buffer.hpp>
#include <lanewise/Accelerator/intrinsics.hpp>

namespace lanewise {

/// A Buffer, span, vector or array of 32- or 64-bit integers.
template <class Range>
concept IndexRange =
    std::integral<ElementOf<Range>> && (sizeof(ElementOf<Range>) == 4 || sizeof(ElementOf<Range>) == 8);

/// The positions from `begin` up to `end`.
struct Segment {
  std::int64_t begin;
  std::int64_t end;
};

/// A view of disjoint segments, described by integers in device memory. Segments may be empty.
class Segments {
 public:
  /// Segment s runs from `offsets[s]` to `offsets[s + 1]`. The first offset need not be 0.
  template <IndexRange Range>
  static Segments offsets(const Range& offsets) {
    if (offsets.size() == 0) return full_rows(0, 0);
    return {offsets.data(), offsets.data() + 1, static_cast<std::int64_t>(offsets.size()) - 1, no_stride};
  }

  /// Segment s runs from `begins[s]` to `ends[s]`, in any order and with gaps.
  template <IndexRange Begins, IndexRange Ends>
  static Segments ranges(const Begins& begins, const Ends& ends) {
    static_assert(std::is_same_v<ElementOf<Begins>, ElementOf<Ends>>, "begins and ends have one integer type");
    if (begins.size() != ends.size()) {
      throw InvalidInput{"segments have " + std::to_string(begins.size()) + " begins but " +
                         std::to_string(ends.size()) + " ends"};
    }
    return {begins.data(), ends.data(), static_cast<std::int64_t>(begins.size()), no_stride};
  }

  /// Segment s is the first `counts[s]` elements of row s of a matrix with `stride` columns.
  template <IndexRange Range>
  static Segments rows(const Range& counts, std::int64_t stride) {
    return {decltype(counts.data()){}, counts.data(), static_cast<std::int64_t>(counts.size()), checked(stride)};
  }

  /// Each row of a matrix, whole.
  static Segments full_rows(std::int64_t rows, std::int64_t stride) {
    constexpr const int* none = nullptr;
    return {none, none, checked(rows), checked(stride)};
  }

  [[nodiscard]] LANEWISE_HOST_DEVICE std::int64_t size() const { return size_; }

  /// The columns of a matrix; negative for the other forms.
  [[nodiscard]] std::int64_t stride() const { return stride_; }

  /// Sets `segment` to the one with this `index`, or to an empty one if that does not lie within its row and within
  /// an array of `limit` elements. Tells whether it does.
  LANEWISE_HOST_DEVICE bool find(std::int64_t index, std::int64_t limit, Segment& segment) const {
    const bool in_rows = stride_ != no_stride;
    const std::int64_t last = ends_ != nullptr ? read(ends_, index) : stride_;
    const std::int64_t first = in_rows ? 0 : read(begins_, index);
    const std::int64_t origin = in_rows ? index * stride_ : 0;
    const bool valid = first >= 0 && first <= last && last <= limit - origin && (!in_rows || last <= stride_);
    segment = valid ? Segment{origin + first, origin + last} : Segment{0, 0};
    return valid;
  }

 private:
  static constexpr std::int64_t no_stride = -1;

  template <class Index>
  Segments(const Index* begins, const Index* ends, std::int64_t size, std::int64_t stride)
      : begins_{begins},
        ends_{ends},
        size_{size},
        stride_{stride},
        wide_{sizeof(Index) == 8},
        signed_{std::is_signed_v<Index>} {}

  static std::int64_t checked(std::int64_t extent) {
    if (extent < 0) throw InvalidInput{"a matrix cannot have " + std::to_string(extent) + " rows or columns"};
    return extent;
  }

  [[nodiscard]] LANEWISE_HOST_DEVICE std::int64_t read(const void* array, std::int64_t index) const {
    if (wide_) return static_cast<const std::int64_t*>(array)[index];
    const std::int32_t word = static_cast<const std::int32_t*>(array)[index];
    return signed_ ? std::int64_t{word} : std::int64_t{static_cast<std::uint32_t>(word)};
  }

  const void* begins_;
  const void* ends_;
  std::int64_t size_;
  std::int64_t stride_;
  bool wide_;
  bool signed_;
};

}  // namespace lanewise
