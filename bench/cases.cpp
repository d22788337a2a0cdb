#include "bench/cases.h"

#include <benchmark/benchmark.h>

#include <cstring>
#include <fstream>
#include <random>

#include "core/data/context.h"

namespace voxscope::bench {
namespace {

void forget_peak_memory() {
  std::ofstream("/proc/self/clear_refs") << 5;
}

double peak_megabytes() {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "VmHWM:") {
  }
  double kilobytes = 0;
  status >> kilobytes;
  return kilobytes / 1024;
}

void in_blocks(const Tensor& bytes, const std::function<void(std::byte*, Index)>& touch) {
  const std::vector<Span> blocks = pieces({0, bytes.count()}, Index{2} << 20);
  parallel_for(std::ssize(blocks), {},
               [&](Index i) { touch(bytes.address(blocks[i].begin), blocks[i].size()); });
}

}  // namespace

Tensor noise(const Shape& shape) {
  Tensor tensor(DType::float32, shape);
  std::minstd_rand random(1);
  for (float& value : std::span(tensor.data<float>(), tensor.count()))
    value = static_cast<float>(random()) * 0x1p-31F;
  return tensor;
}

void add(const std::string& name, const Prepare& prepare) {
  const auto measure = [prepare](benchmark::State& state) {
    const std::function<void()> work = prepare();
    work();
    forget_peak_memory();
    while (state.KeepRunning()) work();
    state.counters["peak_mb"] = peak_megabytes();
  };
  benchmark::RegisterBenchmark(name, measure)
      ->Iterations(1)
      ->Repetitions(7)
      ->UseRealTime()
      ->Unit(benchmark::kMillisecond);
}

void add_memory_limit(const std::string& name, Index input_bytes, Index output_bytes) {
  add(name + "/limit", [=] {
    const auto fill = [](std::byte* block, Index size) { std::memset(block, 1, size); };
    const Tensor input(DType::uint8, {input_bytes});
    in_blocks(input, fill);
    return [=] {
      in_blocks(input,
                [](std::byte* block, Index size) { benchmark::DoNotOptimize(std::memchr(block, 0, size)); });
      in_blocks(Tensor(DType::uint8, {output_bytes}), fill);
    };
  });
}

}  // namespace voxscope::bench
