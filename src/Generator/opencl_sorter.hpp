/// @file
/// Sorting OpenCL buffers with generated kernels.
#pragma once

#include <memory>

#include <CL/cl.h>

#include <lanewise/Generator/generate.hpp>

namespace lanewise::generator {

/// A sort, built for the device of a command queue. One thread at a time may use it.
class OpenClSorter {
 public:
  struct Buffers {
    cl_mem keys = nullptr;
    cl_mem values = nullptr;
    cl_mem counts = nullptr;  ///< a `cl_int` for each row; without them, whole rows are sorted
  };

  /// Generates and builds a sort that suits the device. It may wait for the queue.
  /// @throws InvalidInput if the options cannot work on the device, and Error if OpenCL fails.
  explicit OpenClSorter(cl_command_queue queue, Options options = {});

  /// Builds a sort that is already generated.
  /// @throws InvalidInput if the device would run it in sub-groups of another size.
  OpenClSorter(cl_command_queue queue, const GeneratedSort& sort);

  /// Queues a sort in place, and does not wait. An out-of-order queue gets barriers around each launch.
  /// @throws InvalidInput if a buffer is missing or too small.
  void sort(const Buffers& buffers, Extent extent);

  [[nodiscard]] const Shape& shape() const { return shape_; }

 private:
  void enqueue(const std::vector<Launch>& launches, const Buffers& buffers);

  Shape shape_;
  std::shared_ptr<_cl_command_queue> queue_;
  bool out_of_order_ = false;
  std::shared_ptr<_cl_mem> status_;
  std::vector<std::shared_ptr<_cl_kernel>> kernels_;
};

}  // namespace lanewise::generator
