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
#include "ops/operators/hard_cases.h"
#include "ops/operators/output_error.h"

namespace voxscope::ascend {
namespace {

// A Cast's input starts on the device, as in the middle of a chain, or it would never go there.
void run_on(const Backend& backend, Call call, const Context& context) {
  const auto* npu = dynamic_cast<const Npu*>(&backend);
  if (npu == nullptr) return execute(backend, call, context);
  const Lowering on{*npu, context};
  if (auto* cast = std::get_if<Cast>(&call)) cast->input = on.resident(cast->input);
  run_lowered(call, on);
}

// Indices must be the CPU's even in a tie, since a step may run on either.
Trial compared(const Backend& backend, const PreparedCall& actual, const PreparedCall& reference, Trial trial,
               double least_scale = 1) {
  const auto ended = [&](TrialResult verdict, const std::string& reason) {
    return Trial{trial.operation, trial.dtype, verdict, trial.error, reason};
  };
  Counters counted;
  Counters expected_counts;
  try {
    run_on(backend, actual.call, {.counters = &counted});
  } catch (const Error& error) {
    return ended(error.code() == ErrorCode::bad_argument ? TrialResult::left_to_cpu : TrialResult::fail,
                 error.what());
  }
  execute(cpu_backend(), reference.call, {.counters = &expected_counts});
  for (auto output = actual.outputs.begin(); const Tensor& expected : reference.outputs) {
    const OutputError error = output_error(*output++, expected, picks(reference.call), least_scale);
    trial.error = std::max(trial.error, error.share);
    if (error.is_wrong)
      return ended(TrialResult::fail, text("the {} result differs from the CPU's", name(expected.dtype())));
  }
  if (counted.clipped == expected_counts.clipped) return trial;
  return ended(TrialResult::fail, "the count of clipped values differs from the CPU's");
}

std::string operation_name(const OperatorSpec& spec, const Call& call) {
  const std::string operation = operation_of(call).name;
  return operation.empty() ? spec.name : operation;
}

// An operation's row has its first failure, and otherwise passes if any call does.
void add_call(const Backend& backend, const OperatorSpec& spec, DType dtype,
              const std::function<PreparedCall()>& prepared, const std::string& described,
              std::vector<Trial>& rows, double least_scale = 1) {
  const PreparedCall actual = prepared();
  Trial trial{operation_name(spec, actual.call), dtype};
  const auto row = std::ranges::find(rows, trial.operation, &Trial::operation);
  if (row != rows.end() && row->verdict == TrialResult::fail) return;
  if (const auto supported = backend.supports(actual.call)) {
    trial = compared(backend, actual, prepared(), trial, least_scale);
  } else {
    trial = {trial.operation, dtype, TrialResult::left_to_cpu, 0, supported.error()};
  }
  if (trial.verdict == TrialResult::fail) trial.reason += text(", in {} {}", spec.name, described);
  if (row == rows.end()) return rows.push_back(trial);
  trial.error = std::max(trial.error, row->error);
  if (trial.verdict != TrialResult::left_to_cpu) *row = trial;
}

// Of every operator if `only` is empty.
std::vector<Trial> trials(const Backend& backend, DType dtype, const std::string& only) {
  std::vector<Trial> rows;
  for (const OperatorSpec& spec : all_operators()) {
    for (const SampleCall& sample : spec.samples) {
      const std::optional<PreparedCall> call = prepare(spec, sample, dtype);
      if (call && (only.empty() || operation_name(spec, call->call) == only))
        add_call(backend, spec, dtype, [&] { return *prepare(spec, sample, dtype); }, describe(sample), rows);
    }
  }
  return rows;
}

void add_hard_cases(const Backend& backend, DType dtype, std::vector<Trial>& rows, const Context& context) {
  for (const OperatorSpec& spec : all_operators()) {
    for_each_hard_case(spec, dtype, 0, dtype == DType::float32 ? 40 : 8, [&](const HardCase& hard) {
      const PreparedCall sizing = prepare(spec, magnitudes(hard.inputs), {hard.call.values}, context);
      context.check_stop();
      execute(cpu_backend(), sizing.call);
      add_call(
          backend, spec, dtype, [&] { return prepare(spec, hard.inputs, {hard.call.values}, context); },
          text("{}, the case \"{}\"", describe(hard.call), describe(hard.choices)), rows,
          least_scale(hard.inputs, sizing.outputs.front()));
      return true;
    });
  }
}

// Of every kind of call if `like` is null.
std::vector<Trial> step_trials(const Backend& backend, DType dtype, const Call* like) {
  constexpr Index side = 8;
  const std::vector<StepSample> references = step_samples(dtype, side);
  std::vector<Trial> done;
  for (auto reference = references.begin(); const StepSample& sample : step_samples(dtype, side)) {
    if (like == nullptr || like->index() == sample.prepared.call.index())
      done.push_back(compared(backend, sample.prepared, reference->prepared, {sample.name, dtype}));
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
    std::vector<Trial> rows = trials(backend, dtype, "");
    add_hard_cases(backend, dtype, rows, context);
    all.append_range(rows);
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
    add(operation_name(spec, call), call, estimate_of(call));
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
