// Each of these adds one group of classes and functions to the module, from a unit of its own.
#pragma once

#include <nanobind/nanobind.h>

namespace ordstat {

void bind_sliding(nanobind::module_& module);
void bind_separate(nanobind::module_& module);
void bind_windows(nanobind::module_& module);
void bind_local(nanobind::module_& module);
void bind_indexes(nanobind::module_& module);
void bind_weights(nanobind::module_& module);
void bind_streams(nanobind::module_& module);

namespace python {
void bind_loops(nanobind::module_& module);
}  // namespace python

}  // namespace ordstat
