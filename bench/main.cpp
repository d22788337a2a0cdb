// Takes Google Benchmark's flags, and two settings from the environment:
//   VOXSCOPE_BENCH_RESULTS  a folder for each case's input and results
//   VOXSCOPE_BENCH_VECTORS  an instruction set to use instead of the best

#include <benchmark/benchmark.h>

#include <cstdlib>

#include "bench/cases.h"
#include "core/base/text.h"
#include "core/data/context.h"
#include "ops/cpu/cpu_backend.h"

int main(int argc, char** argv) {
  using namespace voxscope;
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  if (const char* folder = std::getenv("VOXSCOPE_BENCH_RESULTS")) bench::save_results_in(folder);
  const char* vectors = std::getenv("VOXSCOPE_BENCH_VECTORS");
  const std::string wanted = vectors != nullptr ? vectors : instruction_set();

  std::vector<std::string> available;
  for_each_instruction_set([&] { available.push_back(instruction_set()); });
  benchmark::AddCustomContext("instruction_sets", join(available, " "));
  benchmark::AddCustomContext("threads", std::to_string(voxscope::Context{}.threads()));
  for_each_instruction_set([&] {
    if (instruction_set() == wanted) benchmark::RunSpecifiedBenchmarks();
  });
}
