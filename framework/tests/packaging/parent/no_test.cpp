// Measures, and is no test.
#include <cugate/host.hpp>
#include <iostream>

int main() {
  std::cout << cugate::host::hot(cugate::workload([] { cugate::do_not_optimise(1); }).samples(3)).samples().size()
            << " samples\n";
}
