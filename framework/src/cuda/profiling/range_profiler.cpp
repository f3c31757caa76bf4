#include "cuda/profiling/range_profiler.hpp"

#include <cupti_profiler_target.h>
#include <cupti_target.h>

#include "cuda/profiling/attachment.hpp"
#include "cuda/profiling/driver_calls.hpp"
#include "cuda/runtime/owners.hpp"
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
  CUGATE_PARAMETERS(CUpti_Profiler_Initialize_Params, start);
  CUGATE_CUPTI_CALL(cuptiProfilerInitialize, &start);
  CUGATE_PARAMETERS(CUpti_Device_GetChipName_Params, chip);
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
  CUGATE_PARAMETERS(CUpti_Profiler_GetCounterAvailability_Params, available);
  available.ctx = current_context();
  CUGATE_CUPTI_CALL(cuptiProfilerGetCounterAvailability, &available);
  bytes availability(available.counterAvailabilityImageSize);
  available.pCounterAvailabilityImage = availability.data();
  CUGATE_CUPTI_CALL(cuptiProfilerGetCounterAvailability, &available);

  CUGATE_PARAMETERS(CUpti_Profiler_Host_Initialize_Params, host);
  host.profilerType = CUPTI_PROFILER_TYPE_RANGE_PROFILER;
  host.pChipName = chip;
  host.pCounterAvailabilityImage = availability.data();
  CUGATE_CUPTI_CALL(cuptiProfilerHostInitialize, &host);
  plan.host = host.pHostObject;

  for (const auto& metric : wanted) {
    CUGATE_PARAMETERS(CUpti_Profiler_Host_GetMetricProperties_Params, known);
    known.pHostObject = plan.host;
    known.pMetricName = metric.c_str();
    if (CUGATE_CUPTI(cuptiProfilerHostGetMetricProperties)(&known) == CUPTI_SUCCESS)
      plan.metrics.push_back(metric.c_str());
  }
  // All in one call, or each would get a pass of its own.
  CUGATE_PARAMETERS(CUpti_Profiler_Host_ConfigAddMetrics_Params, add);
  add.pHostObject = plan.host;
  add.ppMetricNames = plan.metrics.data();
  add.numMetrics = plan.metrics.size();
  CUGATE_CUPTI_CALL(cuptiProfilerHostConfigAddMetrics, &add);

  CUGATE_PARAMETERS(CUpti_Profiler_Host_GetConfigImageSize_Params, size);
  size.pHostObject = plan.host;
  CUGATE_CUPTI_CALL(cuptiProfilerHostGetConfigImageSize, &size);
  plan.image.resize(size.configImageSize);
  CUGATE_PARAMETERS(CUpti_Profiler_Host_GetConfigImage_Params, image);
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
  if (plan.image.empty()) plan = plan_passes(chip, key.second);
  return plan;
}

bool launches_a_graph(const body_pass& pass) {
  bool found = false;
  pass.prepare();
  const driver_listener listener(
      [&found](const CUpti_CallbackData& call) { found = found || starts_with(call.functionName, "cuGraphLaunch"); });
  pass.call();
  wait_for_device();
  return found;
}

class counter_session {
 public:
  counter_session(pass_plan& plan, std::size_t most_launches) : plan_(plan), most_launches_(most_launches) {
    CUGATE_PARAMETERS(CUpti_RangeProfiler_Enable_Params, enable);
    enable.ctx = current_context();
    CUGATE_CUPTI_CALL(cuptiRangeProfilerEnable, &enable);
    profiler_ = enable.pRangeProfilerObject;
  }
  counter_session(const counter_session&) = delete;
  counter_session& operator=(const counter_session&) = delete;

  ~counter_session() {
    CUGATE_PARAMETERS(CUpti_RangeProfiler_Disable_Params, target);
    target.pRangeProfilerObject = profiler_;
    disable_(&target);
  }

  call_metrics read(const body_pass& pass) {
    make_data_image();
    collect(pass);
    return evaluate();
  }

 private:
  void collect(const body_pass& pass) {
    CUGATE_PARAMETERS(CUpti_RangeProfiler_Stop_Params, stop);
    stop.pRangeProfilerObject = profiler_;
    stop.targetNestingLevel = 1;
    constexpr int most_passes = 64;
    for (int passes = 0; stop.isAllPassSubmitted == 0; ++passes) {
      if (passes == most_passes) throw error("CUPTI keeps asking for another pass");
      pass.prepare();
      if (passes == 0) configure();
      CUGATE_PARAMETERS(CUpti_RangeProfiler_Start_Params, start);
      start.pRangeProfilerObject = profiler_;
      CUGATE_CUPTI_CALL(cuptiRangeProfilerStart, &start);
      const auto launched = launches_in(pass);
      CUGATE_CUPTI_CALL(cuptiRangeProfilerStop, &stop);
      if (passes > 0 && launched != symbols_) throw error("the body launches different kernels from call to call");
      symbols_ = launched;
    }
    CUGATE_PARAMETERS(CUpti_RangeProfiler_DecodeData_Params, decode);
    decode.pRangeProfilerObject = profiler_;
    CUGATE_CUPTI_CALL(cuptiRangeProfilerDecodeData, &decode);
    if (decode.numOfRangeDropped > 0) throw error(formatted("the body launches more than {} kernels", most_launches_));
  }

  call_metrics evaluate() {
    CUGATE_PARAMETERS(CUpti_RangeProfiler_GetCounterDataInfo_Params, info);
    info.pCounterDataImage = data_.data();
    info.counterDataImageSize = data_.size();
    CUGATE_CUPTI_CALL(cuptiRangeProfilerGetCounterDataInfo, &info);
    // Ranges are known only by their order, so they stay unnamed if there is not one for each launch.
    call_metrics launches(info.numTotalRanges);
    for (std::size_t range = 0; range < launches.size(); ++range) {
      if (symbols_.size() == launches.size()) launches[range].symbol = symbols_[range];
      const auto values = values_of(range);
      for (std::size_t i = 0; i < values.size(); ++i) launches[range].values[plan_.metrics[i]] = values[i];
    }
    return launches;
  }

  static std::vector<std::string> launches_in(const body_pass& pass) {
    std::vector<std::string> symbols;
    const driver_listener listener([&symbols](const CUpti_CallbackData& call) {
      if (launched_by(call) != nullptr) symbols.emplace_back(call.symbolName);
    });
    pass.call();
    wait_for_device();
    return symbols;
  }

  void make_data_image() {
    CUGATE_PARAMETERS(CUpti_RangeProfiler_GetCounterDataSize_Params, size);
    size.pRangeProfilerObject = profiler_;
    size.pMetricNames = plan_.metrics.data();
    size.numMetrics = plan_.metrics.size();
    size.maxNumOfRanges = most_launches_;
    size.maxNumRangeTreeNodes = most_launches_;
    CUGATE_CUPTI_CALL(cuptiRangeProfilerGetCounterDataSize, &size);
    data_.resize(size.counterDataSize);
    CUGATE_PARAMETERS(CUpti_RangeProfiler_CounterDataImage_Initialize_Params, image);
    image.pRangeProfilerObject = profiler_;
    image.counterDataSize = data_.size();
    image.pCounterData = data_.data();
    CUGATE_CUPTI_CALL(cuptiRangeProfilerCounterDataImageInitialize, &image);
  }

  void configure() {
    CUGATE_PARAMETERS(CUpti_RangeProfiler_SetConfig_Params, config);
    config.pRangeProfilerObject = profiler_;
    config.configSize = plan_.image.size();
    config.pConfig = plan_.image.data();
    config.counterDataImageSize = data_.size();
    config.pCounterDataImage = data_.data();
    config.range = CUPTI_AutoRange;
    config.replayMode = CUPTI_UserReplay;
    config.maxRangesPerPass = most_launches_;
    config.numNestingLevels = 1;
    config.minNestingLevel = 1;
    config.targetNestingLevel = 1;
    CUGATE_CUPTI_CALL(cuptiRangeProfilerSetConfig, &config);
  }

  std::vector<double> values_of(std::size_t range) {
    std::vector<double> values(plan_.metrics.size());
    CUGATE_PARAMETERS(CUpti_Profiler_Host_EvaluateToGpuValues_Params, evaluate);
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
  pass_plan& plan_;
  CUpti_RangeProfiler_Object* profiler_ = nullptr;
  std::size_t most_launches_;
  std::vector<std::string> symbols_;  // of the launches in a pass
  bytes data_;
};

}  // namespace

std::vector<call_metrics> read_metrics(const body_pass& pass, const std::vector<std::string>& metrics,
                                       std::size_t most_launches, int times) {
  try {
    cupti_symbol("cuptiRangeProfilerEnable");  // the version does not tell 12.6.80 from the updates before it
  } catch (const error& failure) {
    throw error(formatted("{}; {}", failure.what(), too_old));
  }
  if (launches_a_graph(pass)) throw error("CUPTI cannot count the kernels of a CUDA graph one by one");
  counter_session session(plan_for(metrics), most_launches);
  std::vector<call_metrics> calls;
  while (static_cast<int>(calls.size()) < times) calls.push_back(session.read(pass));
  return calls;
}

#else

std::vector<call_metrics> read_metrics(const body_pass& /*pass*/, const std::vector<std::string>& /*metrics*/,
                                       std::size_t /*most_launches*/, int /*times*/) {
  throw error(too_old);
}

#endif

}  // namespace cugate::core
