#include "ops/operators/operator_spec.h"

#include <algorithm>
#include <charconv>
#include <utility>

#include "core/data/error.h"

namespace voxscope {
namespace {

std::optional<Index> parse_integer(std::string_view words) {
  Index number = 0;
  const auto [end, status] = std::from_chars(words.begin(), words.end(), number);
  return status == std::errc{} && end == words.end() ? std::optional(number) : std::nullopt;
}

std::optional<Scalar> parse_complex(std::string_view words) {
  for (std::size_t cut = 0; cut < words.size(); ++cut) {
    if (cut > 0 && words[cut] != '+' && words[cut] != '-') continue;
    const std::optional<double> real = cut == 0 ? 0.0 : parse_number(words.substr(0, cut));
    const std::optional<double> imaginary = parse_number(words.substr(cut));
    if (real && imaginary) return Scalar{*real, *imaginary, DType::complex128};
  }
  return std::nullopt;
}

std::optional<Scalar> parse_scalar(std::string_view typed) {
  const std::string words = lowercase(typed);
  if (words == "true" || words == "false") return Scalar{words == "true" ? 1.0 : 0.0, 0, DType::boolean};
  if (const auto whole = parse_integer(words)) return Scalar{*whole, 0, DType::int64};
  if (const auto real = parse_number(words)) return Scalar{*real};
  if (!words.ends_with('j') && !words.ends_with('i')) return std::nullopt;
  return parse_complex(std::string_view(words).substr(0, words.size() - 1));
}

}  // namespace

// Every dtype holds the whole numbers, and some of them are tied.
Tensor sample_tensor(const SampleInput& input, DType dtype) {
  std::vector<double> values(element_count(input.shape));
  for (Index i = 0; double& value : values) {
    ++i;
    value = static_cast<double>((i * i / 3 + 7 * i) % 23 + 1) * input.factor + input.shift;
  }
  return Tensor::of(dtype, input.shape, values);
}

std::string describe(const SampleCall& call) {
  Words shapes;
  for (const SampleInput& input : call.inputs) shapes.push_back(describe(input.shape));
  std::string words = shapes.empty() ? "with" : text("on {} with", join(shapes, " and "));
  for (const auto& [name, value] : call.values)
    words += text(" {}", option(name, value == Value{true} ? "" : describe(value)));
  return call.values.empty() ? words + " the defaults" : words;
}

Tensor Operands::output(DType dtype, const Shape& shape) {
  auto bytes = static_cast<double>(size_of(dtype));
  for (const Index extent : shape) bytes *= static_cast<double>(extent);
  for (const Tensor& earlier : outputs) bytes += static_cast<double>(earlier.byte_size());
  context.require_memory(bytes, "a result of shape " + describe(shape));
  return outputs.emplace_back(dtype, shape);
}

Scalar Operands::scalar(const std::string& name) const {
  if (const std::optional<Scalar> scalar = parse_scalar(values.choice(name))) return *scalar;
  fail(ErrorCode::bad_argument, "{} is {:?}; use a number such as 3, 0.5 or 1+2j, or true or false",
       option(name), values.choice(name));
}

const OperatorSpec& operator_named(const std::string& name) {
  std::vector<std::string> names;
  for (const OperatorSpec& spec : all_operators()) {
    if (spec.name == name) return spec;
    names.push_back(spec.name);
  }
  fail(ErrorCode::bad_argument, "there is no operator {:?}; the nearest is {}", name,
       nearest_name(name, names));
}

PreparedCall prepare(const OperatorSpec& spec, const std::vector<Tensor>& inputs, const Settings& values,
                     const Context& context) {
  if (inputs.size() != spec.inputs.size()) {
    fail(inputs.size() < spec.inputs.size() ? ErrorCode::missing_argument : ErrorCode::bad_argument,
         "the number of inputs is {}; give {}", inputs.size(),
         spec.inputs.empty() ? "none" : join(spec.inputs, ", "));
  }
  const Settings completed = complete(spec.parameters, values);
  Operands operands{inputs, completed, context};
  Call call = spec.make(operands);
  std::visit([](const auto& operation) { validate(operation); }, call);
  return {std::move(call), std::move(operands.outputs)};
}

std::optional<PreparedCall> prepare(const OperatorSpec& spec, const SampleCall& sample, DType dtype) {
  std::vector<Tensor> inputs;
  for (const SampleInput& input : sample.inputs) {
    if (!is_floating(dtype) && input.is_bounded()) return std::nullopt;
    inputs.push_back(sample_tensor(input, dtype));
  }
  Settings values{sample.values};
  if (inputs.empty()) values.values["dtype"] = name(dtype);
  try {
    return prepare(spec, inputs, values, {});
  } catch (const Error&) {
    // Every operator takes float32, so there the sample itself is at fault.
    if (dtype == DType::float32) throw;
    return std::nullopt;
  }
}

}  // namespace voxscope
