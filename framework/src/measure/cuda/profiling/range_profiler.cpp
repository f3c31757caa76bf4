#include "measure/cuda/profiling/range_profiler.hpp"

#include <cupti_profiler_target.h>
#include <cupti_target.h>

#include <algorithm>
#include <optional>
#include <set>

#include "measure/cuda/profiling/attachment.hpp"
#include "measure/cuda/profiling/driver_calls.hpp"
#include "measure/cuda/runtime/owners.hpp"
#include "support/text.hpp"

#if __has_include(<cupti_range_profiler.h>)
#include <cupti_profiler_host.h>
#include <cupti_range_profiler.h>
#endif

namespace cugate::core {
namespace {

constexpr const char* too_old = "hardware counters need the CUPTI of CUDA 12.6 Update 2 (12.6.80) or later";

}  // namespace

const char* start_profiling() {
  require_untimed_process();
  if (!cupti_is_recent()) throw error(too_old);
  load_perfworks();
  CUGATE_PARAMETERS(CUpti_Profiler_Initialize_Params, start, pPriv);
  CUGATE_CUPTI_CALL(cuptiProfilerInitialize, &start);
  CUGATE_PARAMETERS(CUpti_Device_GetChipName_Params, chip, pChipName);
  chip.deviceIndex = static_cast<std::size_t>(current_device());
  CUGATE_CUPTI_CALL(cuptiDeviceGetChipName, &chip);
  return chip.pChipName;
}

#if __has_include(<cupti_range_profiler.h>)

namespace {

using bytes = std::vector<std::uint8_t>;

CUcontext current_context() {
  CUcontext context = nullptr;
  CUGATE_DRIVER(cuCtxGetCurrent)(&context);
  return context;
}

struct pass_plan {
  CUpti_Profiler_Host_Object* host = nullptr;
  std::vector<const char*> metrics;
  bytes image;
};

pass_plan plan_passes(const char* chip, const std::vector<std::string>& wanted) {
  pass_plan plan;
  CUGATE_PARAMETERS(CUpti_Profiler_GetCounterAvailability_Params, available, pCounterAvailabilityImage);
  available.ctx = current_context();
  CUGATE_CUPTI_CALL(cuptiProfilerGetCounterAvailability, &available);
  bytes availability(available.counterAvailabilityImageSize);
  available.pCounterAvailabilityImage = availability.data();
  CUGATE_CUPTI_CALL(cuptiProfilerGetCounterAvailability, &available);

  CUGATE_PARAMETERS(CUpti_Profiler_Host_Initialize_Params, host, pHostObject);
  host.profilerType = CUPTI_PROFILER_TYPE_RANGE_PROFILER;
  host.pChipName = chip;
  host.pCounterAvailabilityImage = availability.data();
  CUGATE_CUPTI_CALL(cuptiProfilerHostInitialize, &host);
  plan.host = host.pHostObject;

  for (const auto& metric : wanted) {
    CUGATE_PARAMETERS(CUpti_Profiler_Host_GetMetricProperties_Params, known, metricType);
    known.pHostObject = plan.host;
    known.pMetricName = metric.c_str();
    const auto status = CUGATE_CUPTI(cuptiProfilerHostGetMetricProperties)(&known);
    if (status == CUPTI_ERROR_INVALID_METRIC_NAME) continue;  // this chip lacks it
    check_cupti(status, "cuptiProfilerHostGetMetricProperties");
    plan.metrics.push_back(metric.c_str());
  }
  // All in one call, or each would get a pass of its own.
  CUGATE_PARAMETERS(CUpti_Profiler_Host_ConfigAddMetrics_Params, add, numMetrics);
  add.pHostObject = plan.host;
  add.ppMetricNames = plan.metrics.data();
  add.numMetrics = plan.metrics.size();
  CUGATE_CUPTI_CALL(cuptiProfilerHostConfigAddMetrics, &add);

  CUGATE_PARAMETERS(CUpti_Profiler_Host_GetConfigImageSize_Params, size, configImageSize);
  size.pHostObject = plan.host;
  CUGATE_CUPTI_CALL(cuptiProfilerHostGetConfigImageSize, &size);
  plan.image.resize(size.configImageSize);
  CUGATE_PARAMETERS(CUpti_Profiler_Host_GetConfigImage_Params, image, pConfigImage);
  image.pHostObject = plan.host;
  image.configImageSize = plan.image.size();
  image.pConfigImage = plan.image.data();
  CUGATE_CUPTI_CALL(cuptiProfilerHostGetConfigImage, &image);
  return plan;
}

// Planning takes most of the time, so a plan is kept for the process's other measurements.
pass_plan& plan_for(const std::vector<std::string>& metrics) {
  static std::map<std::pair<std::string, std::vector<std::string>>, pass_plan> plans;
  const char* chip = start_profiling();
  auto& [key, plan] = *plans.try_emplace({chip, metrics}).first;
  if (plan.image.empty()) {
    stop_counting();  // CUPTI does not say which counters there are while a session has them
    plan = plan_passes(chip, key.second);
  }
  return plan;
}

// The launches that a pass counts, in order.
struct pass_launches {
  std::vector<std::string> symbols;
  std::vector<std::pair<std::size_t, std::size_t>> calls;
  bool has_graph = false;
};

// Is told of each launch of the body, before and after it, and says whether that is counted.
using launch_hook = std::function<bool(const char* symbol, bool is_done)>;

// Starting a pass costs as much as twenty launches in it, so all the calls share each. The first is already prepared.
pass_launches make_calls(const body_pass& pass, int times, const launch_hook& hook) {
  pass_launches made;
  for (int time = 0; time < times; ++time) {
    if (time > 0) pass.reset();  // CUPTI miscounts a pass that flushes
    const auto first = made.symbols.size();
    const driver_listener listener(
        [&](const CUpti_CallbackData& call) {
          made.has_graph = made.has_graph || graph_launched_by(call) != nullptr;
          if (launched_by(call) != nullptr && hook(call.symbolName, true)) made.symbols.emplace_back(call.symbolName);
        },
        [&](const CUpti_CallbackData& call) {
          if (launched_by(call) != nullptr) hook(call.symbolName, false);
        });
    pass.call();
    wait_for_device();
    made.calls.emplace_back(first, made.symbols.size());
  }
  return made;
}

// The kernels with the fewest launches, as many as can be counted in a second. The choice does not rest on times, so
// that a baseline and a later build make the same.
std::set<std::string, std::less<>> kernels_to_count(const std::vector<std::string>& launched) {
  constexpr std::size_t most_launches = 256;
  std::map<std::string, std::size_t> launches;
  for (const auto& symbol : launched) ++launches[symbol];
  std::multimap<std::size_t, std::string> by_launches;
  for (const auto& [symbol, number] : launches) by_launches.emplace(number, symbol);
  std::set<std::string, std::less<>> chosen;
  std::size_t total = 0;
  for (const auto& [number, symbol] : by_launches) {
    if ((total += number) <= most_launches) chosen.insert(symbol);
  }
  return chosen;
}

class counter_session {
 public:
  counter_session(pass_plan& plan, std::size_t most_launches) : plan_(plan), most_launches_(most_launches) {
    CUGATE_PARAMETERS(CUpti_RangeProfiler_Enable_Params, enable, pRangeProfilerObject);
    enable.ctx = context_;
    CUGATE_CUPTI_CALL(cuptiRangeProfilerEnable, &enable);
    profiler_ = enable.pRangeProfilerObject;
  }
  counter_session(const counter_session&) = delete;
  counter_session& operator=(const counter_session&) = delete;

  ~counter_session() {
    CUGATE_PARAMETERS(CUpti_RangeProfiler_Disable_Params, target, pRangeProfilerObject);
    target.pRangeProfilerObject = profiler_;
    disable_(&target);
  }

  bool serves(const pass_plan& plan, std::size_t launches) const {
    return &plan == &plan_ && current_context() == context_ && launches <= most_launches_;
  }

  std::vector<call_metrics> read(const body_pass& pass, int times, const std::set<std::string, std::less<>>& kernels) {
    if (data_.empty()) size_data_image();
    clear_data_image();
    configure();
    return evaluate(collect(pass, times, kernels));
  }

 private:
  // A range holds whatever the device does meanwhile, so the device is idle at both of its ends. This runs within a
  // callback of the driver, which no exception may cross.
  CUptiResult mark_range(bool ends, std::size_t number) {
    synchronise_();
    if (ends) {
      CUGATE_PARAMETERS(CUpti_RangeProfiler_PopRange_Params, pop, pRangeProfilerObject);
      pop.pRangeProfilerObject = profiler_;
      return pop_(&pop);
    }
    const auto name = std::to_string(number);
    CUGATE_PARAMETERS(CUpti_RangeProfiler_PushRange_Params, push, pRangeName);
    push.pRangeProfilerObject = profiler_;
    push.pRangeName = name.c_str();
    return push_(&push);
  }

  pass_launches collect(const body_pass& pass, int times, const std::set<std::string, std::less<>>& kernels) {
    CUGATE_PARAMETERS(CUpti_RangeProfiler_Stop_Params, stop, isAllPassSubmitted);
    stop.pRangeProfilerObject = profiler_;
    stop.targetNestingLevel = 1;
    constexpr int most_passes = 64;
    pass_launches first;
    for (int passes = 0; stop.isAllPassSubmitted == 0; ++passes) {
      if (passes == most_passes) throw error("CUPTI keeps asking for another pass");
      pass.prepare();
      CUGATE_PARAMETERS(CUpti_RangeProfiler_Start_Params, start, pRangeProfilerObject);
      start.pRangeProfilerObject = profiler_;
      CUGATE_CUPTI_CALL(cuptiRangeProfilerStart, &start);
      std::size_t marks = 0;
      auto status = CUPTI_SUCCESS;
      const auto made = make_calls(pass, times, [&](const char* symbol, bool is_done) {
        if (kernels.count(symbol) == 0) return false;
        if (status == CUPTI_SUCCESS) status = mark_range(is_done, marks++);
        return true;
      });
      check_cupti(status, "cuptiRangeProfilerPushRange");
      CUGATE_CUPTI_CALL(cuptiRangeProfilerStop, &stop);
      if (passes == 0) first = made;
      if (made.symbols != first.symbols) throw error("the body launches different kernels from call to call");
    }
    CUGATE_PARAMETERS(CUpti_RangeProfiler_DecodeData_Params, decode, numOfRangeDropped);
    decode.pRangeProfilerObject = profiler_;
    CUGATE_CUPTI_CALL(cuptiRangeProfilerDecodeData, &decode);
    return first;
  }

  std::vector<call_metrics> evaluate(const pass_launches& made) {
    CUGATE_PARAMETERS(CUpti_RangeProfiler_GetCounterDataInfo_Params, info, numTotalRanges);
    info.pCounterDataImage = data_.data();
    info.counterDataImageSize = data_.size();
    CUGATE_CUPTI_CALL(cuptiRangeProfilerGetCounterDataInfo, &info);
    // Ranges are known only by their order.
    if (info.numTotalRanges != made.symbols.size()) throw error("CUPTI did not count each launch once");
    std::vector<call_metrics> calls;
    for (const auto& [first, end] : made.calls) {
      auto& launches = calls.emplace_back();
      for (auto range = first; range < end; ++range) {
        auto& launch = launches.emplace_back(launch_metrics{made.symbols[range], {}});
        const auto values = values_of(range);
        for (std::size_t i = 0; i < values.size(); ++i) launch.values[plan_.metrics[i]] = values[i];
      }
    }
    return calls;
  }

  void size_data_image() {
    CUGATE_PARAMETERS(CUpti_RangeProfiler_GetCounterDataSize_Params, size, counterDataSize);
    size.pRangeProfilerObject = profiler_;
    size.pMetricNames = plan_.metrics.data();
    size.numMetrics = plan_.metrics.size();
    size.maxNumOfRanges = most_launches_;
    size.maxNumRangeTreeNodes = most_launches_;
    CUGATE_CUPTI_CALL(cuptiRangeProfilerGetCounterDataSize, &size);
    data_.resize(size.counterDataSize);
  }

  void clear_data_image() {
    CUGATE_PARAMETERS(CUpti_RangeProfiler_CounterDataImage_Initialize_Params, image, pCounterData);
    image.pRangeProfilerObject = profiler_;
    image.counterDataSize = data_.size();
    image.pCounterData = data_.data();
    CUGATE_CUPTI_CALL(cuptiRangeProfilerCounterDataImageInitialize, &image);
  }

  void configure() {
    CUGATE_PARAMETERS(CUpti_RangeProfiler_SetConfig_Params, config, targetNestingLevel);
    config.pRangeProfilerObject = profiler_;
    config.configSize = plan_.image.size();
    config.pConfig = plan_.image.data();
    config.counterDataImageSize = data_.size();
    config.pCounterDataImage = data_.data();
    config.range = CUPTI_UserRange;
    config.replayMode = CUPTI_UserReplay;
    config.maxRangesPerPass = most_launches_;
    config.numNestingLevels = 1;
    config.minNestingLevel = 1;
    config.targetNestingLevel = 1;
    CUGATE_CUPTI_CALL(cuptiRangeProfilerSetConfig, &config);
  }

  std::vector<double> values_of(std::size_t range) {
    std::vector<double> values(plan_.metrics.size());
    CUGATE_PARAMETERS(CUpti_Profiler_Host_EvaluateToGpuValues_Params, evaluate, pMetricValues);
    evaluate.pHostObject = plan_.host;
    evaluate.pCounterDataImage = data_.data();
    evaluate.counterDataImageSize = data_.size();
    evaluate.rangeIndex = range;
    evaluate.ppMetricNames = plan_.metrics.data();
    evaluate.numMetrics = plan_.metrics.size();
    evaluate.pMetricValues = values.data();
    CUGATE_CUPTI_CALL(cuptiProfilerHostEvaluateToGpuValues, &evaluate);
    return values;
  }

  decltype(&cuptiRangeProfilerDisable) disable_ = CUGATE_CUPTI(cuptiRangeProfilerDisable);
  decltype(&cuptiRangeProfilerPushRange) push_ = CUGATE_CUPTI(cuptiRangeProfilerPushRange);
  decltype(&cuptiRangeProfilerPopRange) pop_ = CUGATE_CUPTI(cuptiRangeProfilerPopRange);
  CUresult (*synchronise_)() = reinterpret_cast<CUresult (*)()>(driver_symbol("cuCtxSynchronize"));
  pass_plan& plan_;
  CUcontext context_ = current_context();
  CUpti_RangeProfiler_Object* profiler_ = nullptr;
  std::size_t most_launches_;
  bytes data_;
};

// A session takes 0.2 s to begin, so it is kept for the next body. It must end before its context does.
std::optional<counter_session>& kept_session() {
  static auto* const only = new std::optional<counter_session>;
  return *only;
}

}  // namespace

std::vector<call_metrics> read_metrics(const body_pass& pass, const std::vector<std::string>& metrics, int times) {
  try {
    cupti_symbol("cuptiRangeProfilerEnable");  // the version does not tell 12.6.80 from the updates before it
  } catch (const error& failure) {
    throw error(formatted("{}; {}", failure.what(), too_old));
  }
  pass.prepare();
  const auto rehearsed = make_calls(pass, 1, [](const char* /*symbol*/, bool /*is_done*/) { return true; });
  if (rehearsed.has_graph) throw error("CUPTI cannot count the kernels of a CUDA graph one by one");
  const auto kernels = kernels_to_count(rehearsed.symbols);
  if (kernels.empty() && !rehearsed.symbols.empty()) throw error("each of its kernels is launched too often to count");
  const auto launches = static_cast<std::size_t>(
      times * std::count_if(rehearsed.symbols.begin(), rehearsed.symbols.end(),
                            [&kernels](const std::string& symbol) { return kernels.count(symbol) != 0; }));
  auto& plan = plan_for(metrics);
  auto& session = kept_session();
  before_a_context_ends(stop_counting);
  if (!session || !session->serves(plan, launches)) session.emplace(plan, launches + 16);
  try {
    return session->read(pass, times, kernels);
  } catch (...) {
    session.reset();  // it may be in the middle of its passes
    throw;
  }
}

void stop_counting() { kept_session().reset(); }

#else

std::vector<call_metrics> read_metrics(const body_pass& /*pass*/, const std::vector<std::string>& /*metrics*/,
                                       int /*times*/) {
  throw error(too_old);
}

void stop_counting() {}

#endif

}  // namespace cugate::core
