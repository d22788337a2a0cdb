#include "ops/devices/ascend/estimate.h"

#include <algorithm>

#include "core/base/text.h"
#include "ops/devices/ascend/limits.h"

namespace voxscope::ascend {
namespace {

// Assumed of an NPU, each for a second.
constexpr double link_bytes = 12e9;
constexpr double memory_bytes = 400e9;
constexpr double sorted_elements = 4e9;
constexpr double gathered_elements = 8e9;

// The host's side of a copy, which is one thread's work. A download also touches new pages.
constexpr double staged_up_bytes = 4e9;
constexpr double staged_down_bytes = 3e9;
constexpr double launch_seconds = 100e-6;
constexpr double row_seconds = 60e-9;

// The host has a scan to read and a file to write too, and the assumptions may be wrong.
constexpr double largest_host_share = 0.4;

struct Work {
  /// On one thread.
  double cpu_nanoseconds = 0;
  /// The float32 elements that the device reads and writes in order, sorts, and reads from anywhere.
  double streamed = 0;
  double sorted = 0;
  double gathered = 0;
  double launches = 2;
  /// Those for which the host makes a table entry.
  double rows = 0;
};

double count(const Tensor& tensor) {
  return static_cast<double>(tensor.count());
}

Work resizing(const Tensor& input, const Tensor& output) {
  return {.cpu_nanoseconds = 0.5 * count(input) + 0.7 * count(output),
          .streamed = 2 * (count(input) + count(output))};
}

Work ranking(double lines, double length, DType dtype) {
  const double each = 0.4 * static_cast<double>(size_of(dtype));
  return {.cpu_nanoseconds = each * lines * length,
          .streamed = 4 * lines * length,
          .sorted = lines * length,
          .launches = 6};
}

// As by tables, which is the slower of the two ways.
Work work_of(const MapAxes& call) {
  Work work = resizing(call.input, call.output);
  for (const AxisMap& map : call.maps) {
    const auto taps = static_cast<double>(map.most_taps());
    work.streamed += (2 + 10 * (taps - 1)) * count(call.output);
    work.launches += 6 * taps - 4;
  }
  return work;
}

Work work_of(const SamplePoints& call) {
  const double points = count(call.output);
  const bool linear = call.how.kernel->blends();
  return {.cpu_nanoseconds = (linear ? 6.5 : 3) * points,
          .streamed = 2 * count(call.input) + (linear ? 12 : 20) * points,
          .gathered = (linear ? 8 : 1) * points,
          .launches = 20,
          .rows = call.points.listed ? points : points / static_cast<double>(call.points.size[0])};
}

Work work_of(const WindowMax& call) {
  return resizing(call.input, call.output);
}

Work work_of(const KthOverAxes& call) {
  const double lines = count(call.values ? call.values : call.indices);
  return ranking(lines, count(call.input) / lines, call.input.dtype());
}

// The CPU slides its windows, so its time grows with their face, and the device's with their volume.
Work work_of(const WindowKth& call) {
  const double lines = count(call.values ? call.values : call.indices);
  const auto length = static_cast<double>(element_count(call.window));
  Work work = ranking(lines, length, call.input.dtype());
  work.cpu_nanoseconds = lines * (20 + 2 * length / static_cast<double>(std::ranges::max(call.window)));
  return work;
}

Work work_of(const WindowVar& call) {
  return {.cpu_nanoseconds = 6 * count(call.output),
          .streamed = 4 * count(call.output) * static_cast<double>(element_count(call.window)),
          .launches = 6};
}

Work work_of(const IsInSet& call) {
  const auto values = static_cast<double>(call.values.size());
  return {.cpu_nanoseconds = 0.6 * count(call.input),
          .streamed = (2 + 2 * values) * count(call.input),
          .launches = 6 + 2 * values};
}

Work work_of(const Cast& call) {
  return {.cpu_nanoseconds = 0.1 * count(call.input), .streamed = 12 * count(call.input), .launches = 12};
}

Work work_of(const Kthvalue& call) {
  return ranking(count(call.values), count(call.self) / std::max(1.0, count(call.values)), call.self.dtype());
}

Work work_of(const GridSample& call) {
  return {.cpu_nanoseconds = 60 * count(call.out),
          .streamed = 4 * count(call.out),
          .gathered = 8 * count(call.out)};
}

// The other operators pass once over their tensors.
Work work_of(const auto& call) {
  const Operation operation = operation_of(call);
  double elements = 0;
  for (const Tensor& tensor : operation.inputs) elements += count(tensor);
  for (const Tensor& tensor : operation.outputs) elements += count(tensor);
  return {.cpu_nanoseconds = 0.8 * elements, .streamed = 2 * elements};
}

std::string milliseconds(double seconds) {
  return seconds < 0.01 ? text("{:.2g} ms", 1000 * seconds) : text("{:.0f} ms", 1000 * seconds);
}

}  // namespace

void Estimate::add(const Call& call) {
  const Work work = std::visit([](const auto& each) { return work_of(each); }, call);
  cpu_seconds_ += 1e-9 * work.cpu_nanoseconds;
  host_seconds_ += work.launches * launch_seconds + work.rows * row_seconds;
  device_seconds_ +=
      4 * work.streamed / memory_bytes + work.sorted / sorted_elements + work.gathered / gathered_elements;
}

void Estimate::add_copies(Index uploaded_bytes, Index downloaded_bytes) {
  const auto up = static_cast<double>(uploaded_bytes);
  const auto down = static_cast<double>(downloaded_bytes);
  copied_bytes_ += uploaded_bytes + downloaded_bytes;
  host_seconds_ += up / staged_up_bytes + down / staged_down_bytes;
  device_seconds_ += (up + down) / link_bytes;
}

std::string Estimate::objection(int threads) const {
  const double cpu = cpu_seconds(threads);
  if (npu_seconds() >= cpu) {
    return text("it should take {} there, and {} on the NPU with {} to copy", milliseconds(cpu),
                milliseconds(npu_seconds()), byte_count(copied_bytes_));
  }
  if (host_seconds_ < largest_host_share * cpu) return "";
  return text("it should take {} there, and copying {} for the NPU would take the host {}", milliseconds(cpu),
              byte_count(copied_bytes_), milliseconds(host_seconds_));
}

Estimate estimate_of(const Call& call) {
  const auto bytes_of = [](const std::vector<Tensor>& tensors) {
    Index bytes = 0;
    for (const Tensor& tensor : tensors) bytes += tensor.byte_size();
    return bytes;
  };
  const Operation operation = operation_of(call);
  Estimate estimate;
  estimate.add(call);
  estimate.add_copies(bytes_of(operation.inputs), bytes_of(operation.outputs));
  return estimate;
}

}  // namespace voxscope::ascend
