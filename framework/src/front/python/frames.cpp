// Python's frames, for the lines that a failure names. It runs inside the driver's callbacks, so it runs no bytecode.
#include "front/python/binding.hpp"

#ifdef CUGATE_WITH_CUDA

#include <frameobject.h>

#include <csignal>

#include "measure/cuda/profiling/host_stacks.hpp"
#include "measure/cuda/profiling/stack_sampler.hpp"

namespace cugate::python {
namespace {

PyThreadState* bodys_thread = nullptr;
core::name_set library_packages;
graph_break_lines graph_breaks;

// The engine's sampler has the one above it. Python runs this one's handler between two instructions.
int sample_signal() { return SIGRTMAX - 4; }

std::string text_or_empty(nb::handle text) {
  const char* characters = text.is_valid() ? PyUnicode_AsUTF8(text.ptr()) : nullptr;
  if (characters == nullptr) PyErr_Clear();
  return characters != nullptr ? characters : "";
}

template <class Object>
nb::object owned(Object* made) {
  return nb::steal(reinterpret_cast<PyObject*>(made));
}

// Up to ours, which called the body. The attribute f_code would run audit hooks, and PyTorch's dependencies add one.
std::vector<core::frame> users_frames(PyThreadState* thread) {
  std::vector<core::frame> frames;
  for (auto at = owned(PyThreadState_GetFrame(thread)); at.is_valid() && !at.is_none(); at = at.attr("f_back")) {
    const auto module = text_or_empty(PyDict_GetItemString(nb::object(at.attr("f_globals")).ptr(), "__name__"));
    const auto package = module.substr(0, module.find('.'));
    if (package == "cugate") break;
    auto* const frame = reinterpret_cast<PyFrameObject*>(at.ptr());
    const auto code = owned(PyFrame_GetCode(frame));
    const auto file = text_or_empty(nb::object(code.attr("co_filename")));
    if (library_packages.count(package) != 0 || file.empty() || file.front() == '<') continue;
    const auto function = text_or_empty(nb::object(code.attr("co_name")));
    int line = std::max(PyFrame_GetLineNumber(frame), 0);
    // In PyTorch 2.11, the code that torch.compile writes for a function is all on its first line.
    if (line == nb::cast<int>(code.attr("co_firstlineno")))
      line = core::value_in(graph_breaks, std::pair(file, function)).value_or(line);
    frames.push_back({function.empty() || function.front() == '<' ? "" : function, {file, line}});
  }
  return frames;
}

std::vector<core::frame> current_frames() {
  const nb::gil_scoped_acquire gil;  // PyTorch gives it up around each operation
  const nb::error_scope exception_in_flight;
  const bool collected = PyGC_Disable() != 0;
  auto frames = users_frames(PyThreadState_Get());
  // Autograd launches from a thread of its own, while the body waits in backward().
  if (frames.empty()) frames = users_frames(bodys_thread);
  if (collected) PyGC_Enable();
  return frames;
}

}  // namespace

void name_lines_in_python(const core::name_set& libraries) {
  bodys_thread = PyThreadState_Get();
  library_packages = libraries;
  const auto take_sample = [](nb::handle /*number*/, nb::handle /*frame*/) { core::take_language_sample(); };
  nb::module_::import_("signal").attr("signal")(sample_signal(), nb::cpp_function(take_sample));
  core::set_language({current_frames, [] { PyErr_SetInterruptEx(sample_signal()); }});
}

void note_graph_breaks(const graph_break_lines& lines) { graph_breaks = lines; }

}  // namespace cugate::python

#else

void cugate::python::note_graph_breaks(const graph_break_lines& /*lines*/) {}
void cugate::python::name_lines_in_python(const core::name_set& /*libraries*/) {}

#endif
