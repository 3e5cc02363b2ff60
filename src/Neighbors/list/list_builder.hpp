/// @file
/// What stands behind a NeighborList of either precision: its memory, and the order of its work.
#pragma once

#include <lanewise/Neighbors/list/list_array.hpp>
#include <lanewise/Neighbors/list/list_kernels.hpp>
#include <lanewise/Neighbors/list/list_rules.hpp>

namespace lanewise::detail {

class ListBuilder {
 public:
  ListBuilder(Stream stream, const NeighborOptions& options, bool is_double, ArrayAllocator allocate);

  void enqueue(const AtomInput& atoms, const AtomInput* queries, const CellInput& cells);

  /// Waits and checks. After an overflow it grows the arrays, and then repeats the last search or throws ListOverflow.
  void finish(bool repeat);

  void renew_arrays() { renews_ = true; }

  [[nodiscard]] const ListRules& rules() const { return rules_; }
  [[nodiscard]] const ListArrays& arrays() const { return job_.sink.out; }
  [[nodiscard]] std::int64_t pairs() const { return seen_.pairs; }
  [[nodiscard]] std::int64_t searches() const {
    return rules_.options().skin > 0 ? seen_.searches + seen_.searching : updates_;
  }

 private:
  void drop_arrays();
  void size_rows(int rows, int atoms);
  void size_entries(int stride, std::int64_t capacity);
  void search(const std::optional<Grid>& only, const GridRequest& request);
  void fill();
  void find_rows(const ListSink<true>& sink, int longest, RowOrder order);
  /// Throws for bad input. Returns false if a system was too crowded for the way it was binned.
  bool read_status();
  void forget_last_search();

  template <class Visitor>
  void with_kernels(Visitor visitor);

  Stream stream_;
  ListRules rules_;
  ListJob job_{};
  ListStatus seen_{};
  std::int64_t updates_ = 0;
  bool met_crowded_system_ = false;
  Buffer<ListStatus> status_;
  Buffer<Grid> grids_;
  Buffer<Strain> strains_;
  Buffer<bool> served_;
  Bins points_;
  Bins queries_;
  ArrayAllocator allocate_;
  bool renews_ = false;
  ListArray<int> counts_{allocate_};
  ListArray<std::int64_t> offsets_{allocate_};
  ListArray<int> centers_{allocate_};
  ListArray<int> neighbors_{allocate_};
  ListArray<Vec3i> shifts_{allocate_};
  ListArray<std::byte> vectors_{allocate_};
  ListArray<std::byte> distances_{allocate_};
};

}  // namespace lanewise::detail
