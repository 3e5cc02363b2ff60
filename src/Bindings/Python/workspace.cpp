#include "workspace.hpp"

#include <thread>

#include <lanewise/Accelerator/error.hpp>
#include <lanewise/Accelerator/queue.hpp>

#include "recent.hpp"

namespace lanewise::python {
namespace {

int cpu_threads = 0;

/// Never destroyed: at exit, the GPU's runtime may be gone first.
auto& workspaces() {
  static auto* const all = new Recent<std::pair<Place, std::thread::id>, Workspace, 32>;
  return *all;
}

Stream stream_at(const Device& device, const Place& place) {
  if (place.platform == Platform::cpu) return Stream{device};
  return {device, reinterpret_cast<void*>(place.stream)};  // NOLINT(performance-no-int-to-ptr)
}

Workspace make_workspace(const Place& place) {
  Device device = find_device(place.platform, place.device);
  if (place.threads > 0) device.multiprocessors = place.threads;
  return {place, stream_at(device, place), std::make_shared<BlockCache>(stream_at(device, place))};
}

}  // namespace

Stream Workspace::separate_stream() const { return stream_at(stream.device(), place); }

Workspace workspace_at(Place place) {
  if (place.platform == Platform::cpu) place = {.threads = cpu_threads};
  const Workspace& found = workspaces().get({place, std::this_thread::get_id()}, [&] { return make_workspace(place); });
  // A replay would write to blocks that have gone to other results.
  if (found.stream.queue().capturing()) throw Error{"a graph cannot capture a call of Lanewise from Python"};
  return found;
}

void set_cpu_threads(int threads) {
  if (threads < 0) throw InvalidInput{"the number of threads must not be negative"};
  cpu_threads = threads;
}

void release_workspaces() {
  for (const auto& [key, workspace] : workspaces().entries) workspace.blocks->clear();
  workspaces().entries.clear();
}

}  // namespace lanewise::python
