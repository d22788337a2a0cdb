#include "ops/ascend/self_test.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <mutex>

#include "core/data/error.h"
#include "ops/ascend/limits.h"
#include "ops/cpu/cpu_backend.h"
#include "ops/operators/operator_spec.h"

namespace voxscope::ascend {
namespace {

double tolerance_for(const std::string& operation, DType dtype) {
  const bool picks = (operation.contains("Nearest") && !operation.contains("Backward")) ||
                     operation.contains("Max") || operation == "Kthvalue";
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

void compare(const Backend& backend, const PreparedCall& actual, const PreparedCall& reference,
             Trial& trial) {
  try {
    execute(backend, actual.call);
  } catch (const Error& error) {
    trial.verdict = Verdict::fail;
    trial.reason = error.what();
    return;
  }
  execute(cpu_backend(), reference.call);
  for (auto output = actual.outputs.begin(); const Tensor& expected : reference.outputs) {
    const double error = difference(*output++, expected);
    trial.error = std::max(trial.error, error);
    if (error <= tolerance_for(trial.operation, expected.dtype())) continue;
    trial.verdict = Verdict::fail;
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
        trial = done.insert(trial, {operation, dtype, supported ? Verdict::pass : Verdict::left_to_cpu, 0,
                                    supported.error_or("")});
      }
      if (supported) compare(backend, *actual, *prepare(spec, sample, dtype), *trial);
    }
  }
  return done;
}

class CheckedBackend : public Backend {
 public:
  explicit CheckedBackend(std::shared_ptr<const Backend> backend) : backend_(std::move(backend)) {}

  const char* name() const override { return backend_->name(); }
  void run(const Call& call, const Context& context) const override { backend_->run(call, context); }

  std::expected<void, std::string> supports(const Call& call) const override {
    if (auto supported = backend_->supports(call); !supported) return supported;
    const Operation operation = operation_of(call);
    const std::scoped_lock lock(mutex_);
    std::vector<Trial>& known = trials_[{operation.name, operation.dtype()}];
    if (known.empty()) known = trials(*backend_, operation.dtype(), operation.name);
    if (known.at(0).verdict == Verdict::pass) return {};
    return std::unexpected(text("{} failed its check against the CPU: {}", operation.name, known[0].reason));
  }

 private:
  std::shared_ptr<const Backend> backend_;
  mutable std::mutex mutex_;
  mutable std::map<std::pair<std::string, DType>, std::vector<Trial>> trials_;
};

}  // namespace

std::vector<Trial> self_test(const Backend& backend, const Context& context) {
  std::vector<Trial> all;
  for (const DType dtype : number_dtypes()) {
    context.check_stop();
    all.append_range(trials(backend, dtype, ""));
  }
  std::ranges::stable_sort(all, {}, &Trial::operation);
  return all;
}

std::unique_ptr<Backend> checked_at_first_use(std::shared_ptr<const Backend> backend) {
  return std::make_unique<CheckedBackend>(std::move(backend));
}

}  // namespace voxscope::ascend
