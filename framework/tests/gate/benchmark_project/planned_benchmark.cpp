// A Google Benchmark program with scripted manual times. Each line of PLAN_google is a name, a tab, and either
// microseconds or a mishap. Each process that measures adds a line to PROCESS_LOG, with what it ran.
#include <benchmark/benchmark.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <iostream>
#include <set>
#include <sstream>
#include <string>

namespace {

std::set<std::string> ran;

void follow(benchmark::State& state, const std::string& name, const std::string& step) {
  ran.insert(name);
  if (step == "crash") std::abort();
  if (step == "hang") pause();
  if (step == "hang in company" && ran.size() > 1) pause();
  if (step == "crash in company" && ran.size() > 1) std::abort();
  if (step == "throw") state.SkipWithError("no memory");
  const double us = step.find("company") == std::string::npos ? std::atof(step.c_str()) : 100;
  while (state.KeepRunning()) state.SetIterationTime(us * 1e-6);
}

}  // namespace

int main(int argc, char** argv) {
  std::cout << "A banner, as many programs print" << std::endl;
  std::istringstream plan(std::getenv("PLAN_google"));
  for (std::string name, step; std::getline(plan, name, '\t') && std::getline(plan, step);) {
    benchmark::RegisterBenchmark(name.c_str(), follow, name, step)->UseManualTime();
  }
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 1;
  benchmark::RunSpecifiedBenchmarks();
  if (ran.empty()) return 0;
  std::ofstream log(std::getenv("PROCESS_LOG"), std::ios::app);
  log << "google";
  for (const auto& name : ran) log << '\t' << name;
  log << '\n';
}
