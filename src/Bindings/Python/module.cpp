#include "module.hpp"

#include <lanewise/Accelerator/dispatch.hpp>

#include "arrays.hpp"

using namespace lanewise;
using namespace lanewise::python;

namespace {

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const InvalidInput& error) {
    PyErr_SetString(PyExc_ValueError, error.what());
  } catch (const OutOfMemory& error) {
    PyErr_SetString(PyExc_MemoryError, error.what());
  }
}

nb::tuple built_platforms() {
  nb::list names;
  for (const Platform platform : {Platform::cpu, Platform::cuda, Platform::hip}) {
    if (is_built(platform)) names.append(nb::str{name_of(platform).data(), name_of(platform).size()});
  }
  return nb::tuple{names};
}

}  // namespace

NB_MODULE(_native, module) {  // NOLINT(performance-unnecessary-value-param)
  // Caches on the Python side hold lists until the process ends.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate);
  module.attr("version") = LANEWISE_VERSION;
  module.attr("platforms") = built_platforms();
  nb::enum_<Export>(module, "Export")
      .value("numpy", Export::numpy)
      .value("capsule", Export::capsule)
      .value("object", Export::object);
  module.def("set_cpu_threads", set_cpu_threads);
  module.def("release_workspaces", release_workspaces);
  bind_neighbors(module);
  bind_sorts(module);
}
