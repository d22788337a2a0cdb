#include "bench/cases.h"

#include <benchmark/benchmark.h>

#include <chrono>
#include <cstring>
#include <fstream>
#include <random>

#include "core/io/arrays/npy.h"
#include "ops/cpu/flat.h"
#include "ops/sources/sources.h"

namespace voxscope::bench {
namespace {

std::filesystem::path results_folder;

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

// Other work on the machine only ever adds time. The rule is that of `best_ms` in run.py.
double best_seconds(const std::function<void()>& work) {
  double best = INFINITY;
  double total = 0;
  for (int run = 0; run < 2 || (run < 30 && total < 0.7); ++run) {
    const auto start = std::chrono::steady_clock::now();
    work();
    const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    best = std::min(best, seconds);
    total += seconds;
  }
  return best;
}

void in_blocks(const Tensor& bytes, const std::function<void(std::byte*, Index)>& touch) {
  cpu::for_each_piece(bytes.count(), Index{2} << 20, {},
                      [&](Span block) { touch(bytes.address(block.begin), block.size()); });
}

std::function<void()> memory_traffic(Index input_bytes, Index output_bytes) {
  const auto fill = [](std::byte* block, Index size) { std::memset(block, 1, size); };
  const Tensor input(DType::uint8, {input_bytes});
  in_blocks(input, fill);
  return [=] {
    in_blocks(input,
              [](std::byte* block, Index size) { benchmark::DoNotOptimize(std::memchr(block, 0, size)); });
    in_blocks(Tensor(DType::uint8, {output_bytes}), fill);
  };
}

void save(const std::string& name, const Tensor& tensor) {
  std::ofstream file(results_folder / (name + ".npy"), std::ios::binary);
  file << npy_header(tensor.dtype(), tensor.shape());
  file.write(tensor.contiguous().data<char>(), tensor.byte_size());
}

std::function<void()> prepare_peer(const Case& contest, const std::string& name) {
  const Tensor input = contest.input();
  const Tensor ours = contest.ours(input);
  const Peer& peer = contest.peers.at(name);
  if (!results_folder.empty()) {
    Tensor theirs(ours.dtype(), ours.shape());
    if (!input.is_contiguous()) theirs = channels_last(theirs);
    std::memcpy(theirs.address(), peer(input, ours).get(), theirs.byte_size());
    save(name, theirs);
  }
  return [=] { peer(input, ours); };
}

}  // namespace

Tensor noise(const Shape& shape) {
  return noise(shape, DType::float32, 1);
}

Tensor noise(const Shape& shape, DType dtype, float highest) {
  const Tensor floats(DType::float32, shape);
  cpu::for_each_piece(floats.count(), cpu::task_length, {}, [&](Span part) {
    std::minstd_rand random(std::mt19937(part.begin)());
    for (float& value : std::span(floats.data<float>() + part.begin, part.size()))
      value = static_cast<float>(random()) * 0x1p-31F * highest;
  });
  Tensor values = dtype == DType::float32 ? floats : Tensor(dtype, shape);
  if (dtype != DType::float32) dispatch(Cast{floats, values}, {});
  return values;
}

Tensor channels_last(const Tensor& tensor) {
  return tensor.permute({0, 2, 3, 4, 1}).contiguous().permute({0, 4, 1, 2, 3});
}

void add(const std::string& name, const Prepare& prepare) {
  const auto measure = [prepare](benchmark::State& state) {
    const std::function<void()> work = prepare();
    forget_peak_memory();
    while (state.KeepRunning()) state.SetIterationTime(best_seconds(work));
    state.counters["peak_mb"] = peak_megabytes();
  };
  benchmark::RegisterBenchmark(name, measure)->Iterations(1)->UseManualTime()->Unit(benchmark::kMillisecond);
}

void add_memory_limit(const std::string& name, Index input_bytes, Index output_bytes) {
  add(name + "/limit", [=] { return memory_traffic(input_bytes, output_bytes); });
}

void add(const Case& contest) {
  add(contest.name + "/voxscope", [=] {
    const Tensor input = contest.input();
    if (!results_folder.empty()) {
      save("input", input);
      save("voxscope", contest.ours(input));
    }
    return [=] { contest.ours(input); };
  });
  const auto prepare_limit = [=] {
    const Tensor input = contest.input();
    const Tensor ours = contest.ours(input);
    return memory_traffic(input.byte_size(), ours.byte_size() + contest.index_bytes * ours.count());
  };
  if (contest.has_limit) add(contest.name + "/limit", prepare_limit);
  for (const auto& [name, peer] : contest.peers)
    add(contest.name + "/" + name, [=] { return prepare_peer(contest, name); });
}

void save_results_in(const std::filesystem::path& folder) {
  results_folder = folder;
}

}  // namespace voxscope::bench
