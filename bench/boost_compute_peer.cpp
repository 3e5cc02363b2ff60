#include <boost/compute/algorithm/sort.hpp>
#include <boost/compute/algorithm/sort_by_key.hpp>

#include "generated_peers.hpp"

namespace lanewise::bench {

void boost_compute_sort(void* queue, void* keys, void* values, std::int64_t count) {
  namespace compute = boost::compute;
  compute::command_queue commands{static_cast<cl_command_queue>(queue)};
  const compute::buffer key_buffer{static_cast<cl_mem>(keys)};
  const compute::buffer value_buffer{static_cast<cl_mem>(values)};
  const auto first = compute::make_buffer_iterator<cl_uint>(key_buffer);
  if (values == nullptr) {
    compute::sort(first, first + count, commands);
  } else {
    compute::sort_by_key(first, first + count, compute::make_buffer_iterator<cl_uint>(value_buffer), commands);
  }
  commands.finish();
}

}  // namespace lanewise::bench
