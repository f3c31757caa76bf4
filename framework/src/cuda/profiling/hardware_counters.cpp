#include <cugate/error.hpp>

#include "cuda/profiling/cupti_library.hpp"
#include "cuda/profiling/diagnosis.hpp"

#if __has_include(<cupti_range_profiler.h>)

#include <cupti_profiler_host.h>
#include <cupti_profiler_target.h>
#include <cupti_range_profiler.h>
#include <cupti_target.h>

#include <cmath>
#include <vector>

#include "cuda/runtime/owners.hpp"
#include "support/text.hpp"

// Each of these calls takes one struct, which starts with its own size.
#define CUGATE_PARAMETERS(type, name) \
  type name{};                        \
  (name).structSize = type##_STRUCT_SIZE

namespace cugate::core {
namespace {

constexpr std::size_t most_kernels = 256;

struct counter {
  const char* name;
  const char* metric;  // as ncu calls it
};

// The first weighs each kernel's share in the others.
constexpr std::array<counter, 7> counters = {{
    {"", "gpu__time_duration.sum"},
    {"dram_bytes_per_s", "dram__bytes.sum.per_second"},
    {"dram_peak_percent", "dram__throughput.avg.pct_of_peak_sustained_elapsed"},
    {"l1_hit_percent", "l1tex__t_sector_hit_rate.pct"},
    {"l2_hit_percent", "lts__t_sector_hit_rate.pct"},
    {"load_efficiency_percent", "smsp__sass_average_data_bytes_per_sector_mem_global_op_ld.pct"},
    {"store_efficiency_percent", "smsp__sass_average_data_bytes_per_sector_mem_global_op_st.pct"},
}};

using bytes = std::vector<std::uint8_t>;

class counter_session {
 public:
  counter_session() {
    for (const auto& wanted : counters) metrics_.push_back(wanted.metric);
  }
  counter_session(const counter_session&) = delete;
  counter_session& operator=(const counter_session&) = delete;

  ~counter_session() {
    CUGATE_PARAMETERS(CUpti_RangeProfiler_Disable_Params, target);
    target.pRangeProfilerObject = profiler_;
    if (profiler_ != nullptr) disable_(&target);
    CUGATE_PARAMETERS(CUpti_Profiler_Host_Deinitialize_Params, host);
    host.pHostObject = host_;
    if (host_ != nullptr) deinitialise_(&host);
  }

  void open() {
    CUGATE_PARAMETERS(CUpti_Profiler_Initialize_Params, start);
    CUGATE_CUPTI_CALL(cuptiProfilerInitialize, &start);
    CUGATE_DRIVER(cuCtxGetCurrent)(&context_);
    plan_passes();

    CUGATE_PARAMETERS(CUpti_RangeProfiler_Enable_Params, enable);
    enable.ctx = context_;
    CUGATE_CUPTI_CALL(cuptiRangeProfilerEnable, &enable);
    profiler_ = enable.pRangeProfilerObject;
    make_data_image();
  }

  // A range for each kernel. The body is run again for each pass, reset and flush included, so that a cold
  // measurement's counters are cold too.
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
      pass.call();
      wait_for_device();
      CUGATE_CUPTI_CALL(cuptiRangeProfilerStop, &stop);
    }
    CUGATE_PARAMETERS(CUpti_RangeProfiler_DecodeData_Params, decode);
    decode.pRangeProfilerObject = profiler_;
    CUGATE_CUPTI_CALL(cuptiRangeProfilerDecodeData, &decode);
    if (decode.numOfRangeDropped > 0) throw error(formatted("the body launches more than {} kernels", most_kernels));
  }

  std::map<std::string, double> evaluate() {
    CUGATE_PARAMETERS(CUpti_RangeProfiler_GetCounterDataInfo_Params, info);
    info.pCounterDataImage = data_.data();
    info.counterDataImageSize = data_.size();
    CUGATE_CUPTI_CALL(cuptiRangeProfilerGetCounterDataInfo, &info);
    if (info.numTotalRanges == 0) throw error("the body launches no kernel");

    std::array<double, counters.size()> sums{};
    std::array<double, counters.size()> weights{};
    for (std::size_t range = 0; range < info.numTotalRanges; ++range) {
      const auto values = values_of(range);
      for (std::size_t i = 1; i < values.size(); ++i) {
        if (!std::isfinite(values[i])) continue;  // a ratio of no accesses
        sums.at(i) += values[i] * values[0];
        weights.at(i) += values[0];
      }
    }
    std::map<std::string, double> found;
    for (std::size_t i = 1; i < counters.size(); ++i) {
      if (weights.at(i) > 0) found[counters.at(i).name] = round_to_digits(sums.at(i) / weights.at(i), 4);
    }
    return found;
  }

 private:
  void plan_passes() {
    CUGATE_PARAMETERS(CUpti_Device_GetChipName_Params, chip);
    chip.deviceIndex = static_cast<std::size_t>(current_device());
    CUGATE_CUPTI_CALL(cuptiDeviceGetChipName, &chip);

    CUGATE_PARAMETERS(CUpti_Profiler_GetCounterAvailability_Params, available);
    available.ctx = context_;
    CUGATE_CUPTI_CALL(cuptiProfilerGetCounterAvailability, &available);
    bytes availability(available.counterAvailabilityImageSize);
    available.pCounterAvailabilityImage = availability.data();
    CUGATE_CUPTI_CALL(cuptiProfilerGetCounterAvailability, &available);

    CUGATE_PARAMETERS(CUpti_Profiler_Host_Initialize_Params, host);
    host.profilerType = CUPTI_PROFILER_TYPE_RANGE_PROFILER;
    host.pChipName = chip.pChipName;
    host.pCounterAvailabilityImage = availability.data();
    CUGATE_CUPTI_CALL(cuptiProfilerHostInitialize, &host);
    host_ = host.pHostObject;

    CUGATE_PARAMETERS(CUpti_Profiler_Host_ConfigAddMetrics_Params, add);
    add.pHostObject = host_;
    add.ppMetricNames = metrics_.data();
    add.numMetrics = metrics_.size();
    CUGATE_CUPTI_CALL(cuptiProfilerHostConfigAddMetrics, &add);

    CUGATE_PARAMETERS(CUpti_Profiler_Host_GetConfigImageSize_Params, size);
    size.pHostObject = host_;
    CUGATE_CUPTI_CALL(cuptiProfilerHostGetConfigImageSize, &size);
    plan_.resize(size.configImageSize);
    CUGATE_PARAMETERS(CUpti_Profiler_Host_GetConfigImage_Params, image);
    image.pHostObject = host_;
    image.configImageSize = plan_.size();
    image.pConfigImage = plan_.data();
    CUGATE_CUPTI_CALL(cuptiProfilerHostGetConfigImage, &image);
  }

  void make_data_image() {
    CUGATE_PARAMETERS(CUpti_RangeProfiler_GetCounterDataSize_Params, size);
    size.pRangeProfilerObject = profiler_;
    size.pMetricNames = metrics_.data();
    size.numMetrics = metrics_.size();
    size.maxNumOfRanges = most_kernels;
    size.maxNumRangeTreeNodes = most_kernels;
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
    config.configSize = plan_.size();
    config.pConfig = plan_.data();
    config.counterDataImageSize = data_.size();
    config.pCounterDataImage = data_.data();
    config.range = CUPTI_AutoRange;
    config.replayMode = CUPTI_UserReplay;
    config.maxRangesPerPass = most_kernels;
    config.numNestingLevels = 1;
    config.minNestingLevel = 1;
    config.targetNestingLevel = 1;
    CUGATE_CUPTI_CALL(cuptiRangeProfilerSetConfig, &config);
  }

  std::vector<double> values_of(std::size_t range) {
    std::vector<double> values(metrics_.size());
    CUGATE_PARAMETERS(CUpti_Profiler_Host_EvaluateToGpuValues_Params, evaluate);
    evaluate.pHostObject = host_;
    evaluate.pCounterDataImage = data_.data();
    evaluate.counterDataImageSize = data_.size();
    evaluate.rangeIndex = range;
    evaluate.ppMetricNames = metrics_.data();
    evaluate.numMetrics = metrics_.size();
    evaluate.pMetricValues = values.data();
    CUGATE_CUPTI_CALL(cuptiProfilerHostEvaluateToGpuValues, &evaluate);
    return values;
  }

  decltype(&cuptiRangeProfilerDisable) disable_ = CUGATE_CUPTI(cuptiRangeProfilerDisable);
  decltype(&cuptiProfilerHostDeinitialize) deinitialise_ = CUGATE_CUPTI(cuptiProfilerHostDeinitialize);
  std::vector<const char*> metrics_;
  CUcontext context_ = nullptr;
  CUpti_Profiler_Host_Object* host_ = nullptr;
  CUpti_RangeProfiler_Object* profiler_ = nullptr;
  bytes plan_;
  bytes data_;
};

}  // namespace

std::map<std::string, double> hardware_counters_of(const body_pass& pass) {
  counter_session session;
  session.open();
  session.collect(pass);
  return session.evaluate();
}

}  // namespace cugate::core

#else

std::map<std::string, double> cugate::core::hardware_counters_of(const body_pass& /*pass*/) {
  throw error("they need the CUPTI of CUDA 12.6 or later");
}

#endif
