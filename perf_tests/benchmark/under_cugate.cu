// Prints "workload way microseconds" for each way of measuring that compare.py sets beside nvbench.
#include <cugate/gpu.cuh>
#include <iostream>

#include "workloads.hpp"

int main() {
  for (const auto& name : workload_names()) {
    const auto made = make_workload(name);
    const auto print = [&name](const char* way, const cugate::measurement& taken) {
      std::cout << name << ' ' << way << ' ' << taken.time().count() << '\n';
    };
    const auto print_cold = [&print](const auto& work) {
      print("cold", cugate::cold(work));
      print("cold_memset", cugate::cold(work.flush(cugate::flush::memset)));
    };
    const auto work = cugate::workload([&made](cugate::launch& on) { made.run(on.stream()); });
    if (made.reset) {
      print_cold(work.reset([&made](cugate::launch& on) { made.reset(on.stream()); }));
      continue;
    }
    print_cold(work);
    print("hot", cugate::hot(work));
    if (name == "empty" || name == "copy_1MiB") {
      print("hot_graph", cugate::hot(work.method(cugate::method::graph_replay)));
      print("cold_cupti", cugate::cold(work.method(cugate::method::cupti)));
    }
  }
}
