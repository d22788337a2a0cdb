#include "ops/devices/ascend/self_test.h"

#include <algorithm>
#include <chrono>
#include <cmath>

#include "core/data/error.h"
#include "ops/cpu/cpu_backend.h"
#include "ops/devices/ascend/estimate.h"
#include "ops/devices/ascend/limits.h"
#include "ops/devices/ascend/lowering.h"
#include "ops/devices/ascend/step_samples.h"

namespace voxscope::ascend {
namespace {

double tolerance_for(const std::string& operation, DType dtype) {
  const bool picks = (operation.contains("Nearest") && !operation.contains("Backward")) ||
                     operation.contains("Max") || operation == "Kthvalue" || operation.contains("nearest") ||
                     operation.starts_with("kth");
  if (picks || !is_floating(dtype)) return 0;
  if (size_of(dtype) == 2) return dtype == DType::float16 ? 2e-3 : 1.6e-2;
  return dtype == DType::float32 ? 1e-4 : 1e-10;
}

double difference(const Tensor& actual, const Tensor& expected) {
  const std::vector<double> got = actual.values();
  double largest = 1;
  double worst = 0;
  for (auto value = got.begin(); const double wanted : expected.values()) {
    const double gap = std::abs(*value++ - wanted);
    largest = std::max(largest, std::abs(wanted));
    worst = std::isnan(gap) ? INFINITY : std::max(worst, gap);
  }
  return worst / largest;
}

// A Cast's input starts on the device, as in the middle of a chain, or it would never go there.
void run_on(const Backend& backend, Call call, const Context& context) {
  const auto* npu = dynamic_cast<const Npu*>(&backend);
  if (npu == nullptr) return execute(backend, call, context);
  const Lowering on{*npu, context};
  if (auto* cast = std::get_if<Cast>(&call)) cast->input = on.resident(cast->input);
  run_lowered(call, on);
}

void compare(const Backend& backend, const PreparedCall& actual, const PreparedCall& reference,
             Trial& trial) {
  Counters counted;
  Counters expected_counts;
  try {
    run_on(backend, actual.call, {.counters = &counted});
  } catch (const Error& error) {
    trial.verdict = error.code() == ErrorCode::bad_argument ? TrialResult::left_to_cpu : TrialResult::fail;
    trial.reason = error.what();
    return;
  }
  execute(cpu_backend(), reference.call, {.counters = &expected_counts});
  if (counted.clipped != expected_counts.clipped) {
    trial.verdict = TrialResult::fail;
    trial.reason = "the count of clipped values differs from the CPU's";
  }
  for (auto output = actual.outputs.begin(); const Tensor& expected : reference.outputs) {
    const double error = difference(*output++, expected);
    trial.error = std::max(trial.error, error);
    if (error <= tolerance_for(trial.operation, expected.dtype())) continue;
    trial.verdict = TrialResult::fail;
    trial.reason = text("the {} result differs from the CPU's", name(expected.dtype()));
  }
}

// Of every operator if `only` is empty.
std::vector<Trial> trials(const Backend& backend, DType dtype, const std::string& only) {
  std::vector<Trial> done;
  for (const OperatorSpec& spec : all_operators()) {
    for (const SampleCall& sample : spec.samples) {
      const std::optional<PreparedCall> actual = prepare(spec, sample, dtype);
      if (!actual) continue;
      std::string operation = operation_of(actual->call).name;
      if (operation.empty()) operation = spec.name;
      if (!only.empty() && operation != only) continue;
      auto trial = std::ranges::find(done, operation, &Trial::operation);
      const auto supported = backend.supports(actual->call);
      if (trial == done.end()) {
        trial =
            done.insert(trial, {operation, dtype, supported ? TrialResult::pass : TrialResult::left_to_cpu, 0,
                                supported.error_or("")});
      }
      if (supported) compare(backend, *actual, *prepare(spec, sample, dtype), *trial);
    }
  }
  return done;
}

// Of every kind of call if `like` is null.
std::vector<Trial> step_trials(const Backend& backend, DType dtype, const Call* like) {
  constexpr Index side = 8;
  const std::vector<StepSample> references = step_samples(dtype, side);
  std::vector<Trial> done;
  for (auto reference = references.begin(); const StepSample& sample : step_samples(dtype, side)) {
    if (like == nullptr || like->index() == sample.prepared.call.index())
      compare(backend, sample.prepared, reference->prepared, done.emplace_back(sample.name, dtype));
    ++reference;
  }
  return done;
}

// The one that decides which conversions a general call needs.
DType step_dtype(const Call& call) {
  const DType dtype = std::visit(
      []<class Kind>(const Kind& each) {
        if constexpr (std::is_same_v<Kind, Cast>) {
          return each.output.dtype();
        } else if constexpr (requires { each.input; }) {
          return each.input.dtype();
        } else {
          return DType::float32;
        }
      },
      call);
  return dtype == DType::boolean ? DType::uint8 : dtype;
}

// The first run makes plans and buffers that later ones reuse.
double best_seconds(const Backend& backend, const Call& call, const Context& context) {
  double best = INFINITY;
  for (int run = 0; run < 3; ++run) {
    const auto start = std::chrono::steady_clock::now();
    run_on(backend, call, context);
    best = std::min(best, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  return best;
}

}  // namespace

std::vector<Trial> self_test(const Backend& backend, const Context& context) {
  std::vector<Trial> all;
  for (const DType dtype : number_dtypes()) {
    context.check_stop();
    all.append_range(trials(backend, dtype, ""));
    all.append_range(step_trials(backend, dtype, nullptr));
  }
  std::ranges::stable_sort(all, {}, &Trial::operation);
  return all;
}

void FirstUseChecks::require(const Npu& npu, const Call& call) const {
  const Operation operation = operation_of(call);
  const bool is_step = operation.name.empty();
  const DType dtype = is_step ? step_dtype(call) : operation.dtype();
  const std::scoped_lock lock(mutex_);
  const std::pair key{is_step ? std::to_string(call.index()) : operation.name, dtype};
  if (!trials_.contains(key))
    trials_.emplace(key, is_step ? step_trials(npu, dtype, &call) : trials(npu, dtype, operation.name));
  for (const Trial& trial : trials_.at(key)) {
    // A step's sample may be refused for what this call does not need.
    if (trial.verdict == TrialResult::fail || (trial.verdict != TrialResult::pass && !is_step))
      decline(text("{} failed its check against the CPU: {}", trial.operation, trial.reason));
  }
}

std::vector<Timing> timings(const Backend& backend, const Context& context) {
  std::vector<Timing> all;
  const auto add = [&](const std::string& operation, const Call& call, const Estimate& estimate) {
    try {
      const double on_device = best_seconds(backend, call, context);
      all.push_back({operation, best_seconds(cpu_backend(), call, context), on_device,
                     estimate.cpu_seconds(context.threads()), estimate.npu_seconds()});
    } catch (const Error& error) {
      // The trials say what is left to the CPU, and what fails.
      if (error.code() == ErrorCode::cancelled) throw;
    }
  };
  for (const OperatorSpec& spec : all_operators()) {
    const Call call = prepare(spec, spec.timed ? *spec.timed : spec.samples.at(0), DType::float32)->call;
    const std::string operation = operation_of(call).name;
    add(operation.empty() ? spec.name : operation, call, estimate_of(call));
  }
  for (const auto& [operation, input, prepared] : step_samples(DType::float32, 80)) {
    Estimate estimate;
    estimate.add(prepared.call);
    estimate.add_copies(input.byte_size(), prepared.outputs.front().byte_size());
    add(operation, prepared.call, estimate);
  }
  return all;
}

}  // namespace voxscope::ascend
