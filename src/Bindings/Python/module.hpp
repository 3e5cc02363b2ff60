/// @file
/// The parts of the module `lanewise._native`. Its interface is in `lanewise/_native.pyi`.
#pragma once

#include <nanobind/nanobind.h>

namespace lanewise::python {

void bind_neighbors(nanobind::module_& module);
void bind_sorts(nanobind::module_& module);

}  // namespace lanewise::python
