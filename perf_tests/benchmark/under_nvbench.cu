#include <nvbench/nvbench.cuh>

#include "workloads.hpp"

void reference(nvbench::state& state) {
  const auto made = make_workload(state.get_string("workload"));
  if (!made.reset) {
    state.exec([&made](nvbench::launch& on) { made.run(on.get_stream()); });
    return;
  }
  state.exec(nvbench::exec_tag::timer, [&made](nvbench::launch& on, auto& timer) {
    made.reset(on.get_stream());
    timer.start();
    made.run(on.get_stream());
    timer.stop();
  });
}

NVBENCH_BENCH(reference).add_string_axis("workload", workload_names());
