#include <cugate/error.hpp>

#include "drive/sources/pytest.hpp"
#include "front/python/binding.hpp"
#include "support/errors.hpp"

namespace cugate::python {

core::chosen_test test_from(nb::handle described) {
  const auto text = [&described](const char* field) { return nb::cast<std::string>(described.attr(field)); };
  const auto axes = nb::cast<std::map<std::string, core::axis_value>>(described.attr("axes"));
  core::chosen_test chosen{{text("name"), {core::pytest_kind, text("test"), axes, "", ""}},
                           {text("file"), nb::cast<int>(described.attr("line"))},
                           text("alone"),
                           nb::cast<std::optional<std::string>>(described.attr("unfit"))};
  core::respell_type_axis(chosen.test.id);
  return chosen;
}

}  // namespace cugate::python

NB_MODULE(_engine, module) {
  using namespace cugate::python;
  nb::set_leak_warnings(false);  // a worker's objects last as long as its process
  const nb::exception<cugate::error> error(module, "Error", PyExc_RuntimeError);
  const nb::exception<cugate::core::input_error> input_error(module, "InputError", PyExc_RuntimeError);
  module.def("name_lines_in_python", &name_lines_in_python);
  module.def("note_graph_breaks", &note_graph_breaks);
  bind_measuring(module);
  bind_roles(module);
  bind_suite(module);
}
