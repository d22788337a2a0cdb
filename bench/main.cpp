#include <benchmark/benchmark.h>

#include <cmath>
#include <iostream>
#include <map>

#include "core/data/context.h"
#include "core/data/table.h"
#include "core/data/text.h"
#include "ops/cpu/cpu_backend.h"

namespace voxscope::bench {
namespace {

// Keeps each benchmark's best run, since other work on the machine only ever adds time.
class BestRuns : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& context) override {
    std::cout << text("{} threads, {}, {:.0f} MHz\n", thread_count(), instruction_set(),
                      context.cpu_info.cycles_per_second / 1e6);
    return true;
  }

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      if (run.run_type != Run::RT_Iteration) continue;
      const std::string& name = run.run_name.function_name;
      if (run.skipped != 0) {
        std::cerr << name << ": " << run.skip_message << '\n';
        continue;
      }
      const auto [best, is_new] = best_.try_emplace(name, run);
      if (is_new) names_.push_back(name);
      if (run.GetAdjustedRealTime() < best->second.GetAdjustedRealTime()) best->second = run;
    }
  }

  void Finalize() override {
    Table table{.columns = {"case", "contender", "best_ms", "times_voxscope", "peak_mb"}};
    for (const std::string& name : names_) {
      const Run& run = best_.at(name);
      const std::string family = name.substr(0, name.rfind('/'));
      const auto ours = best_.find(family + "/voxscope");
      const auto peak = run.counters.find("peak_mb");
      const double time = run.GetAdjustedRealTime();
      table.rows.push_back(
          {family, name.substr(family.size() + 1), std::round(10 * time) / 10,
           ours == best_.end() ? Cell{} : std::round(100 * time / ours->second.GetAdjustedRealTime()) / 100,
           peak == run.counters.end() ? Cell{} : std::round(peak->second.value)});
    }
    std::cout << to_text(table);
  }

 private:
  std::vector<std::string> names_;
  std::map<std::string, Run> best_;
};

}  // namespace
}  // namespace voxscope::bench

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  voxscope::bench::BestRuns reporter;
  benchmark::RunSpecifiedBenchmarks(&reporter);
}
