// The fixture's calls, as those of the C++ API.
#include <cugate/assertions.hpp>
#include <cugate/error.hpp>
#include <cugate/host.hpp>

#ifdef CUGATE_WITH_CUDA
#include <cugate/gpu.cuh>
#endif

#include "drive/supervisor/gpu_access.hpp"
#include "front/api/series.hpp"
#include "front/python/binding.hpp"
#include "io/settings/settings.hpp"
#include "measure/backend/gpu_services.hpp"
#include "support/text.hpp"

namespace cugate::python {
namespace {

using core::formatted;
using seconds = std::chrono::duration<double>;
using counters = std::map<std::string, std::variant<double, std::tuple<double, std::string, std::string>>>;

template <class Value>
std::optional<Value> option(const nb::dict& options, const char* name) {
  if (!options.contains(name) || options[name].is_none()) return std::nullopt;
  Value value;
  if (nb::try_cast(options[name], value)) return value;
  throw error(formatted("{} cannot be {}", name, nb::repr(nb::object(options[name])).c_str()));
}

template <class Choice>
std::optional<Choice> choice(const nb::dict& options, const char* name, const std::vector<std::string>& words) {
  const auto word = option<std::string>(options, name);
  if (!word) return std::nullopt;
  const auto found = std::find(words.begin(), words.end(), *word);
  if (found == words.end()) throw error(formatted("{} is '{}'; use one of {}", name, *word, core::join(words, ", ")));
  return static_cast<Choice>(found - words.begin());
}

class python_timer final : public timer {
 public:
  explicit python_timer(nb::object own) : own_(std::move(own)) {}

  std::string id() const override { return nb::cast<std::string>(own_.attr("id")()); }
  void start() override { own_.attr("start")(); }
  duration stop() override { return seconds(nb::cast<double>(own_.attr("stop")())); }

 private:
  nb::object own_;
};

detail::workload_spec spec_from(const nb::callable& body, const nb::dict& options) {
  detail::workload_spec spec;
  spec.body = [body](launch* /*on*/, stopwatch* /*watch*/) { body(); };
  spec.repeat = [body](std::size_t calls) {
    for (; calls > 0; --calls) body();
  };
  if (const auto reset = option<nb::callable>(options, "reset")) {
    spec.reset = [reset](launch* /*on*/) { (*reset)(); };
    spec.resets_on_host = true;
  }
  spec.elements = option<double>(options, "elements");
  spec.bytes_read = option<double>(options, options.contains("bytes") ? "bytes" : "bytes_read");
  spec.bytes_written = option<double>(options, "bytes_written");
  spec.flops = option<double>(options, "flops");
  spec.samples = option<std::size_t>(options, "samples");
  if (const auto cap = option<double>(options, "max_time")) spec.max_time = seconds(*cap);
  spec.percentile = option<double>(options, "percentile");
  if (const auto own = option<nb::object>(options, "timer")) spec.timer = std::make_shared<python_timer>(*own);
  spec.method = choice<method>(options, "method", {"events", "graph_replay", "cupti", "wall_clock"});
  if (spec.method == method::graph_replay) {
    // The engine quotes what ended a capture, which would be the whole stack.
    spec.body = [body](launch* /*on*/, stopwatch* /*watch*/) {
      try {
        body();
      } catch (const nb::python_error& failure) {
        throw error(nb::repr(failure.value()).c_str());
      }
    };
  }
  spec.flush = choice<flush>(options, "flush", {"read", "memset"});
  if (const auto stream = option<std::uintptr_t>(options, "stream"))
    spec.stream = reinterpret_cast<CUstream_st*>(*stream);  // NOLINT(performance-no-int-to-ptr)
  spec.gate_kernel = option<bool>(options, "gate_kernel").value_or(true);
  spec.hardware_counters = option<bool>(options, "hardware_counters").value_or(false);
  return spec;
}

detail::series_handle judged_as(detail::series_handle taken, const nb::dict& options, bool names_cache) {
  if (const auto share = option<double>(options, "tolerance")) taken = with_tolerance(taken, percent(*share), {});
  if (const auto limit = option<std::pair<double, double>>(options, "host_limit"))
    taken = with_host_limit(taken, limit->first, seconds(limit->second));
  if (const auto why = option<std::string>(options, "advisory")) taken = with_advisory(taken, *why);
  if (option<bool>(options, "each_kernel") == true) taken = with_each_kernel(taken);
  if (option<bool>(options, "each_range") == true) taken = with_each_range(taken);
  for (const auto& [name, given] : option<counters>(options, "counter").value_or(counters{})) {
    if (const auto* note = std::get_if<double>(&given)) {
      taken = with_counter(taken, name, *note);
      continue;
    }
    const auto& [value, better, unit] = std::get<1>(given);
    if (better != "lower_is_better" && better != "higher_is_better")
      throw error(formatted("the counter '{}' is '{}'; use lower_is_better or higher_is_better", name, better));
    taken =
        with_gated_counter(taken, name, value, better == "lower_is_better" ? lower_is_better : higher_is_better, unit);
  }
  if (const auto label = option<std::string>(options, "label")) taken = with_label(taken, *label, names_cache);
  return taken;
}

// What Python knows of the body and the engine cannot see. A pool serves a warm call without the driver.
detail::series_handle with_facts(const detail::series_handle& taken, nb::handle facts) {
  auto copy = std::make_shared<detail::series_list>(*taken);
  for (auto& part : copy->parts) {
    for (auto& series : part.series)
      series.software.versions.merge(nb::cast<std::map<std::string, std::string>>(facts.attr("versions")));
    const auto memory = nb::cast<std::optional<std::pair<double, double>>>(facts.attr("pool_bytes"));
    if (!memory) continue;
    auto& values = part.series.front().runs_to_change().front().values;
    values[core::quantity_kind::peak_memory] += memory->first;
    values[core::quantity_kind::kept_memory] = std::max(values[core::quantity_kind::kept_memory], memory->second);
    auto& seen = part.series.front().profile;
    if (!seen || memory->first == 0 || core::process_settings().purpose != core::purpose::explain) continue;
    using python_line = std::tuple<std::string, std::string, std::int64_t>;
    if (const auto found = nb::cast<std::optional<python_line>>(facts.attr("peak_line")())) {
      const auto& [function, file, line] = *found;
      seen->callers.push_back({"", function, file, line, 1, "", core::pool_peak});
    }
  }
  return copy;
}

detail::backend& backend_for([[maybe_unused]] bool on_gpu) {
#ifdef CUGATE_WITH_CUDA
  if (on_gpu) return detail::gpu_backend();
#endif
  return detail::host_backend();
}

void measure_body(const std::string& how, bool on_gpu, const nb::callable& body, const nb::dict& options,
                  nb::handle facts) {
  const auto spec = spec_from(body, options);
  const auto state = how == "hot" ? detail::cache::hot : how == "cold" ? detail::cache::cold : detail::cache::sustained;
  const auto taken = how == "measure" ? measure_both_on(backend_for(on_gpu), spec, !spec.reset)
                                      : measure_on(backend_for(on_gpu), state, {spec});
  const auto file = nb::cast<std::string>(facts.attr("file"));
  expect_no_regression(detail::site{file.c_str(), nb::cast<int>(facts.attr("line")), "Python " PY_VERSION, true},
                       cold_and_hot(judged_as(with_facts(taken, facts), options, how == "measure")));
}

// A GPU that is there and that we cannot use must not pass for a machine without one.
std::optional<std::string> why_no_gpu() {
  const auto why = gpu_services() != nullptr ? gpu_services()->unavailable() : "it was built without CUDA";
  if (!why) return std::nullopt;
  try {
    core::identify_gpu(0);
  } catch (const core::no_gpu& absence) {
    return absence.what();
  }
  throw error(
      formatted("cugate cannot use this machine's GPU ({}). Install it again, with an nvcc on PATH that is "
                "no newer than the driver",
                *why));
}

}  // namespace

detail::gpu_services* gpu_services() {
#ifdef CUGATE_WITH_CUDA
  return &detail::cuda_services();
#else
  return nullptr;
#endif
}

void bind_measuring(nb::module_& module) {
  module.def("measure", &measure_body);
  module.def("why_no_gpu", &why_no_gpu);
}

}  // namespace cugate::python
