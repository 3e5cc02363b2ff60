/// @file
/// A NeighborList whose results Python can keep.
#pragma once

#include <chrono>

#include <lanewise/Accelerator/buffer.hpp>
#include <lanewise/Neighbors/neighbor_list.hpp>

#include "workspace.hpp"

namespace lanewise::python {

/// The arrays of a list, each with a share of its memory; null where the options do not ask for one.
struct ListResult {
  std::size_t rows;
  std::size_t stride;
  std::size_t entries;
  int compact_bits;
  double seconds;  ///< of the library's update, against which the benchmark measures what Python adds
  Block centers, neighbors, shifts, vectors, distances, counts, offsets;
};

inline bool is_matrix(const NeighborOptions& options) {
  return options.layout == ListLayout::matrix || options.layout == ListLayout::compact;
}

template <class Real>
class LentList {
 public:
  /// `options` must outlive the list.
  LentList(const Workspace& workspace, const NeighborOptions& options)
      : options_{options},
        stream_{workspace.separate_stream()},
        blocks_{workspace.blocks},
        list_{stream_, options, [this](std::size_t bytes) { return take(bytes); }} {}
  LentList(const LentList&) = delete;
  LentList& operator=(const LentList&) = delete;

  [[nodiscard]] Stream& stream() { return stream_; }
  [[nodiscard]] std::int64_t searches() const { return list_.searches(); }

  /// With `independent`, later updates leave the result alone. That takes a copy only under a skin, where the list
  /// needs its arrays again.
  ListResult update(const NeighborInput<Real>& input, bool independent) {
    const auto start = std::chrono::steady_clock::now();
    const NeighborView<Real> view = list_.update(input);
    const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - start;
    const bool copies = independent && options_.skin > 0;
    const auto hand_out = [&]<class T>(bool wanted, const T* data, std::size_t size) -> Block {
      if (!wanted) return {};
      if (size == 0) return blocks_->take(0);
      if (!copies) return owner_of(data);
      Block copy = blocks_->take(size * sizeof(T));
      lanewise::copy(stream_, std::span{data, size}, std::span{reinterpret_cast<T*>(copy.get()), size});
      return copy;
    };
    const auto rows = static_cast<std::size_t>(view.rows);
    const auto entries = static_cast<std::size_t>(view.entries);
    ListResult result{rows,
                      static_cast<std::size_t>(view.stride),
                      entries,
                      view.compact.field_bits,
                      spent.count(),
                      hand_out(options_.layout == ListLayout::pairs, view.centers, entries),
                      hand_out(true, view.neighbors, entries),
                      hand_out(options_.shifts && options_.layout != ListLayout::compact, view.shifts, entries),
                      hand_out(options_.vectors, view.vectors, entries),
                      hand_out(options_.distances, view.distances, entries),
                      hand_out(true, view.counts, rows),
                      hand_out(!is_matrix(options_), view.offsets, rows + 1)};
    if (independent && !copies) {
      list_.renew_arrays();
      // The list is done with them, and must not hold them until an update that may never come.
      for (const auto& array : arrays_) {
        if (const auto block = array.lock()) block->reset();
      }
    }
    return result;
  }

 private:
  Block take(std::size_t bytes) {
    std::erase_if(arrays_, [](const auto& array) { return array.expired(); });
    const auto block = std::make_shared<Block>(blocks_->take(bytes));
    arrays_.push_back(block);
    return {block, block->get()};
  }

  Block owner_of(const void* data) const {
    for (const auto& array : arrays_) {
      if (const auto block = array.lock(); block && block->get() == data) return *block;
    }
    throw Error{"handing out a neighbour list: an array is not from the list's allocator"};
  }

  const NeighborOptions& options_;
  Stream stream_;
  std::shared_ptr<BlockCache> blocks_;
  std::vector<std::weak_ptr<Block>> arrays_;  // the list's shares of its arrays
  NeighborList<Real> list_;
};

}  // namespace lanewise::python
