#include "app/library/comparing/kernel_check.h"

#include <algorithm>

#include "app/library/comparing/comparing.h"
#include "app/library/open.h"
#include "ops/cpu/cpu_backend.h"
#include "ops/operators/output_error.h"

namespace voxscope {
namespace {

// An example that keeps one sign may have to, as logarithms and indices do.
SampleInput like(const Tensor& example) {
  if (is_complex(example.dtype()) || example.count() == 0)
    fail(ErrorCode::bad_argument, "an example is {} of shape {}; give real numbers", name(example.dtype()),
         describe(example.shape()));
  SampleInput input{example.shape()};
  const bool is_whole = !is_floating(example.dtype());
  if (is_whole) input.dtype = example.dtype();
  const auto [low, high] = std::ranges::minmax(example.values());
  if (!std::isfinite(high - low) || (!is_whole && (low == high || (low < 0 && high > 0)))) return input;
  input.factor = (high - low) / 22;
  input.shift = low - input.factor;
  return input;
}

OperatorSpec spec_of(const KernelCheck& check) {
  if (!check.reference) return operator_named(check.name);
  return {.name = check.name,
          .samples = {{.inputs = {std::from_range, check.examples | std::views::transform(like)}}}};
}

// float32 is first, so a failure in another dtype is likely to need it.
std::vector<DType> dtypes_of(const KernelCheck& check) {
  std::vector<DType> dtypes;
  for (const std::string& word : check.dtypes) {
    const std::optional<DType> dtype = dtype_named(word);
    if (!dtype || is_complex(*dtype))
      fail(ErrorCode::bad_argument, "dtypes has {:?}; use real types, such as float32 or int16", word);
    if (dtype == DType::bfloat16 && !check.takes_bfloat16)
      fail(ErrorCode::bad_argument, "NumPy has no bfloat16; use {} for PyTorch's tensors",
           option("device", "cpu"));
    dtypes.push_back(*dtype);
  }
  if (dtypes.empty() && check.reference) {
    const auto floating = std::ranges::find_if(check.examples, is_floating, &Tensor::dtype);
    return {(floating != check.examples.end() ? *floating : check.examples.at(0)).dtype()};
  }
  if (dtypes.empty()) dtypes = all_dtypes();
  if (!check.takes_bfloat16) std::erase(dtypes, DType::bfloat16);
  std::ranges::stable_partition(dtypes, [](DType dtype) { return dtype == DType::float32; });
  return dtypes;
}

struct Attempt {
  /// Why it failed or was skipped. Empty if it passed.
  std::string problem;
  bool skipped = false;
  /// Null unless the values are wrong.
  Tensor result;
  Tensor expected;
  double allowed = 0;

  bool failed() const { return !problem.empty() && !skipped; }
};

std::string wrong_form(const Tensor& result, const Tensor& expected) {
  // A total is one value, with an axis in CANN and without one in PyTorch.
  const bool is_total = result.rank() == 0 && expected.shape() == Shape{1};
  if (result.shape() != expected.shape() && !is_total)
    return text("has the wrong shape: {} in place of {}", describe(result.shape()),
                describe(expected.shape()));
  if (result.dtype() == expected.dtype()) return "";
  return text("has the wrong dtype: {} in place of {}", name(result.dtype()), name(expected.dtype()));
}

std::string wrong_value(const Tensor& result, const Tensor& expected, const OutputError& error) {
  Shape index;
  for (int axis = 0; const Index stride : row_major_strides(expected.shape()))
    index.push_back(error.worst / stride % expected.extent(axis++));
  const auto value = [&](const Tensor& tensor) {
    return describe_value(tensor.values()[error.worst], tensor.dtype());
  };
  return text("is {}{}, and should be {}{}", value(result),
              index.empty() ? "" : text(" at [{}]", join(index, ", ")), value(expected),
              error.allowed > 0 ? text(" within {:.2g}", error.allowed) : "");
}

// Shrinking has shown that the failure goes without these.
Words needs_of(const Choices& choices) {
  static const std::map<std::string, std::string> kinds_of_data{
      {"ties", "It takes equal values."},
      {"large-mean", "It takes values far from 0, so a sum may cancel or overflow, or a type be too narrow."},
      {"non-finite", "It takes NaN or infinity."}};
  Words needs;
  if (choices.contains("view"))
    needs.emplace_back("It takes a view, so a stride or the offset may be ignored.");
  if (choices.contains("data")) needs.push_back(kinds_of_data.at(choices.at("data")));
  return needs;
}

struct Checker {
  const KernelCheck& check;
  const Context& context;
  OperatorSpec spec = spec_of(check);

  std::pair<KernelReply, std::optional<Call>> expected_of(const HardCase& hard) const {
    if (check.reference) return {check.reference(hard), std::nullopt};
    const PreparedCall prepared = prepare(spec, hard.inputs, {hard.call.values}, context);
    execute(cpu_backend(), prepared.call, context);
    return {{prepared.outputs}, prepared.call};
  }

  OutputError error_of(HardCase hard, std::size_t output, const Tensor& result, const Tensor& expected,
                       bool exact) const {
    const OutputError strict = output_error(result, expected, exact, 0);
    if (!strict.is_wrong || exact) return strict;
    hard.inputs = hard.storages = magnitudes(hard.inputs);
    const std::vector<Tensor> sizes = expected_of(hard).first.outputs;
    return output_error(result, expected, exact,
                        least_scale(hard.inputs, output < sizes.size() ? sizes[output] : expected));
  }

  Attempt attempt(const HardCase& hard) const {
    context.check_stop();
    const auto [right, call] = expected_of(hard);
    if (!right.problem.empty()) return {"the reference " + right.problem, true};
    if (std::ranges::any_of(right.outputs, is_complex, &Tensor::dtype))
      fail(ErrorCode::bad_argument, "the reference returns complex numbers; return their two parts");
    const auto [outputs, problem, skips] = check.kernel(hard);
    if (!problem.empty()) return {"the kernel " + problem, skips};
    if (outputs.size() != right.outputs.size()) {
      return {text("the number of outputs is {} in place of {}{}", outputs.size(), right.outputs.size(),
                   spec.outputs.empty() ? "" : ": " + join(spec.outputs, " and "))};
    }
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      const std::string subject = call ? text("the output {:?}", spec.outputs[i]) : text("output {}", i);
      const Tensor& expected = right.outputs[i];
      if (const std::string form = wrong_form(outputs[i], expected); !form.empty())
        return {text("{} {}", subject, form)};
      if (call && spec.outputs[i] == "indices") accept_ties(*call, outputs[i]);
      const OutputError error = error_of(hard, i, outputs[i], expected, call && picks(*call));
      if (error.is_wrong) {
        return {text("{} {}", subject, wrong_value(outputs[i], expected, error)), false,
                outputs[i].reshape(expected.shape()), expected, error.allowed};
      }
    }
    return {};
  }

  Words ignored_parameters(const HardCase& hard, const Attempt& failed) const {
    Words causes;
    for (const Parameter& parameter : spec.parameters) {
      HardCase without = hard;
      if (!failed.result || without.call.values.erase(parameter.name) == 0) continue;
      try {
        const Tensor other = expected_of(without).first.outputs[0];
        if (wrong_form(failed.result, other).empty() &&
            !output_error(failed.result, other, false, 0).is_wrong)
          causes.push_back(text("It is what the operator gives without {}.", option(parameter.name)));
      } catch (const Error& error) {
        // The call may need that parameter.
        if (error.code() == ErrorCode::cancelled) throw;
      }
    }
    return causes;
  }

  // Too few values fit many causes by chance.
  Words patterns_in(const HardCase& hard, const Attempt& failed) const {
    if (!failed.result || failed.result.count() < 12) return {};
    const auto image = [](const Tensor& tensor) { return array_image(tensor, "", true).source; };
    try {
      const ComparisonResult found =
          compare_images(image(failed.result), image(failed.expected), {0, failed.allowed}, context);
      Words causes = found.causes.empty() ? Words{} : explanation_of(found.comparison, found.causes);
      if (hard.inputs.size() != 1 || hard.call.values.contains("layout")) return causes;
      const SourcePtr input = image(hard.inputs[0]);
      const BothIdentified both =
          identify_both({input, input}, image(failed.result), image(failed.expected), context);
      if (both.result.convention && both.tells_them_apart()) causes.insert(causes.begin(), verdict_of(both));
      return causes;
    } catch (const Error& error) {
      // Not every tensor can be taken for an image.
      if (error.code() == ErrorCode::cancelled) throw;
      return {};
    }
  }

  void report(const HardCase& first, const Attempt& first_attempt, KernelFinding& found) const {
    Attempt last = first_attempt;
    found.failure = shrunk(spec, first, [&](const HardCase& smaller) {
      const Attempt made = attempt(smaller);
      if (made.failed()) last = made;
      return made.failed();
    });
    found.text = text("{} fails {}: {}.\n", spec.name, describe(found.failure->call), last.problem);
    Words causes = ignored_parameters(*found.failure, last);
    if (causes.empty()) causes = patterns_in(*found.failure, last);
    causes.append_range(needs_of(found.failure->choices));
    if (const Words earlier = causes.empty() ? patterns_in(first, first_attempt) : Words{}; !earlier.empty())
      causes.push_back(text("Before shrinking, {}: {}", describe(first.call), earlier[0]));
    for (const std::string& cause : causes) found.text += text("cause  {}\n", cause);
    found.text += text("needs  {}\n", describe(found.failure->choices));
  }
};

}  // namespace

KernelFinding check_kernel(const KernelCheck& check, const Context& context) {
  const Checker checker{check, context};
  KernelFinding found;
  std::string first_skip;
  const auto visit = [&](const HardCase& hard) {
    const Attempt made = checker.attempt(hard);
    if (made.failed()) checker.report(hard, made, found);
    if (made.skipped && found.skipped++ == 0) first_skip = made.problem;
    found.passed += made.problem.empty() ? 1 : 0;
    return !found.failure;
  };
  if (!check.only.empty()) {
    const std::optional<HardCase> hard = hard_case(checker.spec, parse_choices(check.only));
    if (!hard || hard->choices != parse_choices(check.only))
      fail(ErrorCode::bad_argument,
           "case is {:?}, which {} does not have; give one that a failure has printed", check.only,
           check.name);
    visit(*hard);
  }
  for (const DType dtype : check.only.empty() ? dtypes_of(check) : std::vector<DType>{}) {
    const Index before = found.passed + found.skipped;
    const bool is_main = dtype == DType::float32 || check.dtypes.size() == 1 || check.reference;
    const Index count = is_main ? 1000 : (is_floating(dtype) ? 600 : 100);
    for_each_hard_case(checker.spec, dtype, check.seed, count, visit);
    if (found.failure) break;
    if (!check.dtypes.empty() && found.passed + found.skipped == before)
      fail(ErrorCode::bad_argument, "dtypes has {}, which {} does not take; leave it out", name(dtype),
           check.name);
  }
  if (found.failure) return found;
  found.text = text("{}: {} cases passed, and {} were skipped{}.", check.name, found.passed, found.skipped,
                    first_skip.empty() ? "" : ", the first since " + first_skip);
  return found;
}

}  // namespace voxscope
