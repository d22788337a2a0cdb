#include "ops/ascend/self_test.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <mutex>

#include "core/data/error.h"
#include "ops/ascend/limits.h"
#include "ops/cpu/cpu_backend.h"

namespace voxscope::ascend {
namespace {

// Whole numbers from 1 to 23 in no order, so that every dtype holds them and some are tied.
Tensor sample(DType dtype, const Shape& shape, double factor = 1, double shift = 0) {
  std::vector<double> values(element_count(shape));
  for (Index i = 0; double& value : values) {
    ++i;
    value = static_cast<double>((i * i / 3 + 7 * i) % 23 + 1) * factor + shift;
  }
  return Tensor::of(dtype, shape, values);
}

// Each is made afresh, since it holds its outputs. No two axes are alike, so that a mix-up shows.
std::vector<Call> cases(DType dtype) {
  std::vector<Call> calls;
  const auto blank = [&](const Shape& shape) { return Tensor(dtype, shape); };
  const auto positions = [](const Shape& shape) { return Tensor(DType::int64, shape); };
  for (const int axes : {2, 3}) {
    const Shape from = axes == 2 ? Shape{2, 3, 5, 7} : Shape{2, 3, 4, 5, 7};
    const Shape to = axes == 2 ? Shape{2, 3, 8, 4} : Shape{2, 3, 3, 8, 4};
    const Shape size(to.begin() + 2, to.end());
    const Tensor self = sample(dtype, from);
    for (const UpsampleMode mode :
         {UpsampleMode::nearest, UpsampleMode::nearest_exact, UpsampleMode::linear}) {
      for (const bool aligned : {false, true}) {
        if (aligned && mode != UpsampleMode::linear) continue;
        calls.emplace_back(Upsample{mode, axes, self, size, aligned, {}, {}, blank(to)});
        if (mode == UpsampleMode::nearest_exact || (mode == UpsampleMode::linear && axes == 2)) continue;
        calls.emplace_back(
            UpsampleBackward{mode, axes, sample(dtype, to), size, from, aligned, {}, {}, blank(from)});
      }
      if (axes == 3) calls.emplace_back(Upsample{mode, 3, self, size, false, {0.8, 1.7, 0.6}, {}, blank(to)});
    }
    calls.emplace_back(AdaptiveAvgPool{axes, self, size, {}, blank(to)});
    calls.emplace_back(AdaptiveMaxPool{axes, self, size, {}, blank(to), positions(to)});
  }
  const Tensor block = sample(dtype, {3, 40, 5});
  calls.emplace_back(Var{block, {0, -1}, 1, true, blank({1, 40, 1})});
  calls.emplace_back(Var{block, {}, 0, false, blank({})});
  calls.emplace_back(Kthvalue{block, 17, 1, false, blank({3, 5}), positions({3, 5})});
  for (const bool invert : {false, true}) {
    calls.emplace_back(IsInScalarTensor{Scalar{8}, block, false, invert, Tensor(DType::boolean, {})});
    calls.emplace_back(
        IsInTensorScalar{block, Scalar{8}, false, invert, Tensor(DType::boolean, block.shape())});
  }
  calls.emplace_back(Linspace{Scalar{2}, Scalar{99}, 13, blank({13})});
  if (!is_floating(dtype)) return calls;
  const Tensor logs = sample(dtype, {4, 6}, -0.125);
  const Tensor target = sample(dtype, {4, 6}, 1.0 / 32);
  calls.emplace_back(KlDiv{logs, target, Reduction::none, false, blank({4, 6})});
  calls.emplace_back(KlDiv{logs, target, Reduction::batchmean, true, blank({1})});
  calls.emplace_back(KlDivBackward{logs, logs, target, Reduction::none, false, blank({4, 6})});
  calls.emplace_back(KlDivBackward{sample(dtype, {1}), logs, target, Reduction::mean, true, blank({4, 6})});
  for (const GridMode mode : {GridMode::linear, GridMode::nearest}) {
    calls.emplace_back(GridSample{sample(dtype, {1, 2, 4, 5, 7}),
                                  sample(dtype, {1, 2, 3, 4, 3}, 3.0 / 32, -1.140625),
                                  mode,
                                  GridPadding::border,
                                  false,
                                  {},
                                  blank({1, 2, 2, 3, 4})});
  }
  return calls;
}

bool is_valid(const Call& call) {
  try {
    std::visit([](const auto& operation) { validate(operation); }, call);
    return true;
  } catch (const Error&) {
    return false;
  }
}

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

void compare(const Backend& backend, const Call& call, const Call& reference, Trial& trial) {
  const Operation actual = operation_of(call);
  try {
    execute(backend, call);
  } catch (const Error& error) {
    trial.verdict = Verdict::fail;
    trial.reason = error.what();
    return;
  }
  execute(cpu_backend(), reference);
  for (auto output = actual.outputs.begin(); const Tensor& expected : operation_of(reference).outputs) {
    const double error = difference(*output++, expected);
    trial.error = std::max(trial.error, error);
    if (error <= tolerance_for(actual.name, expected.dtype())) continue;
    trial.verdict = Verdict::fail;
    trial.reason = text("the {} result differs from the CPU's", name(expected.dtype()));
  }
}

// Of every operator if `only` is empty.
std::vector<Trial> trials(const Backend& backend, DType dtype, const std::string& only) {
  const std::vector<Call> calls = cases(dtype);
  const std::vector<Call> references = cases(dtype);
  std::vector<Trial> done;
  for (std::size_t i = 0; i < calls.size(); ++i) {
    const std::string operation = operation_of(calls[i]).name;
    if ((!only.empty() && operation != only) || !is_valid(calls[i])) continue;
    auto trial = std::ranges::find(done, operation, &Trial::operation);
    const auto supported = backend.supports(calls[i]);
    if (trial == done.end()) {
      trial = done.insert(trial, {operation, dtype, supported ? Verdict::pass : Verdict::left_to_cpu, 0,
                                  supported.error_or("")});
    }
    if (supported) compare(backend, calls[i], references[i], *trial);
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
