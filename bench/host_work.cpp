// What a step on an NPU costs the host, beside the whole step on one thread of the CPU. The emulator stands
// in, with its kernels and copies switched off, so this says nothing about an NPU's own speed. Times are the
// process's CPU time. It exits with 1 if `auto` sends a step whose host work is not under half of the CPU's.

#include <cmath>
#include <cstdlib>
#include <ctime>
#include <iostream>

#include "bench/cases.h"
#include "core/base/text.h"
#include "core/data/field_of_view.h"
#include "ops/devices/devices.h"
#include "ops/filters/filters.h"

namespace voxscope::bench {
namespace {

struct DeviceCase {
  std::string name;
  DType dtype;
  Index side;
  std::string filter;
  decltype(Settings::values) settings;
};

SourcePtr cube(DType dtype, Index side) {
  Image image = image_of(noise({1, 1, side, side, side}, dtype, 4095));
  image.info.meaning.may_have_nan = false;
  return array_source(image);
}

ImageArgument turned_grid(Index side) {
  ImageInfo grid{.size = {side, side, side}};
  const Vec3 middle = centre_of(grid);
  const Vec3 x = normalized({1, 0.2, -0.2});
  const Vec3 y = normalized(cross({0.2, -0.2, 1}, x));
  grid.geometry.axes = {x, y, cross(x, y)};
  grid.geometry.origin = middle - centre_of(grid);
  return {.path = "turned", .source = grid_source(grid)};
}

std::vector<DeviceCase> cases() {
  using enum DType;
  return {
      {"resample --spacing 0.7", int16, 256, "resample", {{"spacing", Numbers{0.7}}}},
      {"resample --scale 1.5", float32, 192, "resample", {{"scale", Numbers{1.5}}}},
      {"resample, oblique", int16, 256, "resample", {{"like", turned_grid(256)}}},
      {"resample, oblique", float32, 256, "resample", {{"like", turned_grid(256)}}},
      {"pool --size 128", float32, 256, "pool", {{"size", Numbers{128}}}},
      {"select, 8 values", int16, 256, "select", {{"values", Numbers{1, 20, 300, 400, 500, 600, 700, 4000}}}},
      {"variance --radius 2", int16, 128, "variance", {{"radius", Numbers{2}}}},
      {"median --radius 1", int16, 192, "kth", {{"radius", Numbers{1}}, {"percentile", 50.0}}},
      {"median --radius 1", float32, 192, "kth", {{"radius", Numbers{1}}, {"percentile", 50.0}}},
      {"median --radius 2", int16, 128, "kth", {{"radius", Numbers{2}}, {"percentile", 50.0}}},
      {"median --radius 2", float32, 128, "kth", {{"radius", Numbers{2}}, {"percentile", 50.0}}},
      {"median --axis z", int16, 256, "kth", {{"axis", "z"}, {"percentile", 50.0}}},
      {"median --axis z", float32, 256, "kth", {{"axis", "z"}, {"percentile", 50.0}}}};
}

double best_milliseconds(const std::function<void()>& work) {
  double best = INFINITY;
  for (int run = 0; run < 5; ++run) {
    const std::clock_t start = std::clock();
    work();
    best = std::min(best, 1000.0 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
  }
  return best;
}

bool measure(const DeviceCase& each, Table& table) {
  const Context context{.resources = make_resources({.threads = 1})};
  const SourcePtr input = cube(each.dtype, each.side);
  const auto run_on = [&](const DeviceChoice& placement) {
    const Placer place = [&](const StepToPlace& step, const Context& limits) {
      return placed(step, placement, limits);
    };
    Outcome outcome =
        Evaluator(0, place).apply({&filter_named(each.filter), {each.settings}}, input, context);
    outcome.image->read(outcome.image->info().region(), context);
    return outcome;
  };
  const auto npu = choose_device(Device::emulator).npu;
  const bool sent = run_on({.npu = npu, .weighs = true}).device != "cpu";
  const auto traffic = run_on({npu, false}).traffic;
  const double cpu = best_milliseconds([&] { run_on({}); });
  const double host = best_milliseconds([&] { run_on({npu, false}); });
  table.rows.push_back({each.name, text("{}^3 {}", each.side, name(each.dtype)), std::round(cpu),
                        std::round(host), std::round(100 * host / cpu) / 100,
                        byte_count(traffic->uploaded_bytes.load()),
                        byte_count(traffic->downloaded_bytes.load()), sent ? "NPU" : "CPU"});
  return !sent || host < cpu / 2;
}

}  // namespace
}  // namespace voxscope::bench

int main() {
  using namespace voxscope;
  setenv("VOXSCOPE_EMULATOR_DRY", "1", 1);
  Table table{.columns = {"step", "input", "cpu_ms", "host_ms", "share", "uploaded", "downloaded", "auto"}};
  bool all_met = true;
  for (const bench::DeviceCase& each : bench::cases()) all_met &= bench::measure(each, table);
  shut_down_devices();
  std::cout << to_text(table);
  return all_met ? 0 : 1;
}
