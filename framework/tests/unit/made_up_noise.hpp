// Random numbers for the simulations.
#pragma once

#include <array>
#include <cmath>
#include <random>

namespace cugate::core {

// Built on the engine alone, whose output the standard fixes, so that every standard library draws the same numbers.
class chance {
 public:
  double uniform() { return (static_cast<double>(engine_() >> 11) + 0.5) * 0x1p-53; }
  double normal() {
    const double radius = std::sqrt(-2 * std::log(uniform()));
    return radius * std::cos(2 * M_PI * uniform());
  }

 private:
  std::mt19937_64 engine_{1};
};

struct noise {
  const char* name;
  double (*draw)(chance&);  // of a process, in units of its ordinary deviation
};

inline double heavy_tailed(chance& random) {  // Student's t with three degrees of freedom
  double squares = 0;
  for (int i = 0; i < 3; ++i) squares += std::pow(random.normal(), 2);
  return random.normal() / std::sqrt(squares / 3);
}

// A slow mode of a fifth of all processes, far enough out to look like a regression, and rare enough that one baseline
// in nine has never met it.
inline double with_a_slow_mode(chance& random) {
  const double mode = random.uniform() < 0.2 ? 12 : 0;
  return mode + random.normal();
}

constexpr std::array<noise, 3> noises = {{{"Normal", [](chance& random) { return random.normal(); }},
                                          {"HeavyTailed", heavy_tailed},
                                          {"TwoModes", with_a_slow_mode}}};

}  // namespace cugate::core
