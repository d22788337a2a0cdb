#include <cmath>
#include <nlohmann/json.hpp>

#include "app/library/commands/commands.h"
#include "app/library/voxscope.h"
#include "core/base/table.h"
#include "core/base/text.h"
#include "ops/cpu/cpu_backend.h"
#include "ops/devices/ascend/self_test.h"
#include "ops/devices/devices.h"

namespace voxscope {
namespace {

bool list_devices(const Settings& /*given*/, Console& console) {
  Json list = Json::array();
  Table table{.columns = {"name", "available", "reason"}};
  for (const auto& [device, available, reason] : device_statuses()) {
    list.push_back({{"name", name(device)}, {"available", available}, {"reason", reason}});
    table.rows.push_back({name(device), available ? "yes" : "no", reason});
  }
  console.reply([&] { return list; }, [&] { return to_text(table); });
  return true;
}

Table timing_table(const Backend& backend, const Context& context) {
  const auto milliseconds = [](double seconds) { return Cell{std::round(1e5 * seconds) / 100}; };
  Table table{.columns = {"operator", "device_ms", "cpu_ms", "expected_npu_ms", "expected_cpu_ms"}};
  for (const ascend::Timing& timing : ascend::timings(backend, context)) {
    table.rows.push_back({timing.operation, milliseconds(timing.device_seconds),
                          milliseconds(timing.cpu_seconds), milliseconds(timing.expected_npu_seconds),
                          milliseconds(timing.expected_cpu_seconds)});
  }
  return table;
}

// Never the CPU, which would pass against itself, nor an automatic device, which would hide what fails.
std::shared_ptr<const ascend::Npu> device_to_test(Device device) {
  const std::string advice = text("{} tests the back end without an NPU", option("device", "emulator"));
  if (device == Device::cpu)
    fail(ErrorCode::bad_argument, "the CPU is what a device is compared with; {}", advice);
  if (device != Device::emulator) {
    if (const DeviceStatus status = device_statuses().at(1); !status.available)
      fail(ErrorCode::system, "there is no NPU to test: {}; {}", status.reason, advice);
  }
  const DeviceChoice placement = choose_device(device == Device::emulator ? device : Device::ascend);
  if (!placement.npu) fail(ErrorCode::system, "a forked process has no device to test");
  return placement.npu;
}

bool test_device(const Settings& given, Console& console) {
  using ascend::TrialResult;
  const Device device = chosen_device(given);
  const std::shared_ptr<const ascend::Npu> npu = device_to_test(device);
  const Backend& backend = *npu;

  Table table{.columns = {"operator", "dtype", "result", "error", "reason"}};
  std::map<TrialResult, Index> counts;
  for (const ascend::Trial& trial : ascend::self_test(backend, console.task("Testing"))) {
    ++counts[trial.verdict];
    const bool skipped = trial.verdict == TrialResult::left_to_cpu;
    if (skipped && !given.is_on("all")) continue;
    table.rows.push_back({trial.operation, name(trial.dtype),
                          std::array{"pass", "FAIL", "left to the CPU"}.at(std::to_underlying(trial.verdict)),
                          skipped ? Cell{} : Cell{trial.error}, with_options_spelt(trial.reason, as_flag)});
  }
  const bool timed = given.is_on("time");
  const Table times = timed ? timing_table(backend, console.task("Timing")) : Table{};
  const auto as_json = [&] {
    Json json{{"device", backend.name()}, {"trials", to_json(table)}};
    if (timed) json["times"] = to_json(times);
    return json;
  };
  console.reply(as_json, [&] {
    const std::string caveat =
        device == Device::emulator ? "The emulator's times say nothing about an NPU.\n" : "";
    return text("voxscope {}: {} against the CPU ({})\n\n{}\n\n{} passed, {} failed, {} left to the CPU\n{}",
                version(), backend.name(), instruction_set(), trim(to_text(table)), counts[TrialResult::pass],
                counts[TrialResult::fail], counts[TrialResult::left_to_cpu],
                timed ? text("\n{}\n{}", trim(to_text(times)), caveat) : "");
  });
  return counts[TrialResult::fail] == 0 && counts[TrialResult::pass] > 0;
}

}  // namespace

Command devices_command() {
  return {.name = "devices",
          .topic = Topic::operators,
          .summary = "List the devices, or why one is not available",
          .description = "The Ascend back end is tested on the emulator, not on hardware.",
          .parameters = {json_option()},
          .examples = {{"--json", "for a script"}},
          .keys = {{"name, available, reason", "One row for each device."}},
          .run = list_devices};
}

Command selftest_command() {
  return {.name = "selftest",
          .topic = Topic::operators,
          .summary = "Check every operator of a device against the CPU",
          .description =
              "The exit code is 1 if any fails, or if none runs, and 2 if there is no device. The table "
              "names the first call that failed, and is fit to paste into a bug report.",
          .parameters =
              {flag_option("all", "Also list what the device leaves to the CPU, and why."),
               flag_option(
                   "time",
                   "Also time each operator on the device, with its copies, and on the CPU, beside what auto "
                   "expects."),
               device_parameter(), json_option()},
          .examples = {{"--device ascend", "the first thing to run on an NPU"},
                       {"--device ascend --time", "checks the estimate by which auto chooses"},
                       {"--device emulator", "the same back end, with no NPU"}},
          .keys = {{"device, trials, times",
                    "Its name, a row for each operator and dtype, and the table of --time."}},
          .run = test_device};
}

}  // namespace voxscope
