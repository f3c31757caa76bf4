// The module cugate._engine. python/cugate/_engine.pyi says what each of its names is for.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/set.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include "front/roles/session.hpp"

namespace cugate::python {

namespace nb = nanobind;

/// From a cugate._cases.Case.
core::chosen_test test_from(nb::handle described);

/// Null if this build has no CUDA.
detail::gpu_services* gpu_services();

/// From now on. Frames of the packages `libraries` are never named.
void name_lines_in_python(const core::name_set& libraries);
/// By file and function, the line at which torch.compile ended a graph.
using graph_break_lines = std::map<std::pair<std::string, std::string>, int>;
void note_graph_breaks(const graph_break_lines& lines);

void bind_measuring(nb::module_& module);
void bind_roles(nb::module_& module);
void bind_suite(nb::module_& module);

}  // namespace cugate::python
