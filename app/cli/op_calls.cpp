#include "app/cli/op_calls.h"

#include <algorithm>
#include <charconv>

#include "core/data/error.h"

namespace voxscope::cli {
namespace {

using Inputs = std::vector<Tensor>;

[[noreturn]] void refuse(const Arguments& arguments, const std::string& flag, std::string_view expected) {
  fail(ErrorCode::bad_argument, "{} is {:?}; use {}", flag, arguments.one(flag), expected);
}

std::optional<Index> parse_integer(std::string_view words) {
  Index number = 0;
  const auto [end, status] = std::from_chars(words.begin(), words.end(), number);
  return status == std::errc{} && end == words.end() ? std::optional(number) : std::nullopt;
}

template <class Number>
std::optional<std::vector<Number>> given_list(const Arguments& arguments, const std::string& flag,
                                              std::optional<Number> (*parse)(std::string_view)) {
  if (!arguments.has(flag)) return std::nullopt;
  std::vector<Number> numbers;
  for (const std::string_view item : split(arguments.one(flag), ',')) {
    const std::optional<Number> number = parse(item);
    if (!number)
      refuse(arguments, flag, std::is_integral_v<Number> ? "whole numbers, such as 2,3" : "numbers");
    numbers.push_back(*number);
  }
  return numbers;
}

std::optional<Shape> given_integers(const Arguments& arguments, const std::string& flag) {
  return given_list(arguments, flag, parse_integer);
}

Index given_integer(const Arguments& arguments, const std::string& flag, std::optional<Index> fallback = {}) {
  if (!arguments.has(flag) && !fallback) fail(ErrorCode::missing_argument, "{} is missing", flag);
  const std::optional<Index> number = arguments.has(flag) ? parse_integer(arguments.one(flag)) : fallback;
  if (!number) refuse(arguments, flag, "a whole number");
  return *number;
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

std::optional<Scalar> given_scalar(const Arguments& arguments, const std::string& flag) {
  if (!arguments.has(flag)) return std::nullopt;
  const std::string words = lowercase(arguments.one(flag));
  if (words == "true" || words == "false") return Scalar{words == "true" ? 1.0 : 0.0, 0, DType::boolean};
  if (const auto whole = parse_integer(words)) return Scalar{*whole, 0, DType::int64};
  if (const auto real = parse_number(words)) return Scalar{*real};
  if (words.ends_with('j') || words.ends_with('i')) {
    if (const auto complex = parse_complex(std::string_view(words).substr(0, words.size() - 1)))
      return complex;
  }
  refuse(arguments, flag, "a number such as 3, 0.5 or 1+2j, or true or false");
}

Layouts given_layouts(const Arguments& arguments) {
  if (!arguments.has("--layout")) return {};
  const std::optional<Layout> layout = layout_named(arguments.one("--layout"));
  if (!layout) refuse(arguments, "--layout", "NCHW, NHWC, NCDHW, NDHWC, NCL or ND");
  return {*layout};
}

std::vector<double> given_scales(const Arguments& arguments) {
  return given_list(arguments, "--scales", parse_number).value_or(std::vector<double>{});
}

Reduction given_reduction(const Arguments& arguments) {
  if (!arguments.has("--reduction")) return Reduction::mean;
  const std::vector<std::string> names{"none", "mean", "sum", "batchmean"};
  const auto found = std::ranges::find(names, arguments.one("--reduction"));
  if (found == names.end()) refuse(arguments, "--reduction", either(names));
  return static_cast<Reduction>(found - names.begin());
}

template <class Operator>
Prepared allocated(Operator call, Tensor Operator::* output, DType dtype,
                   Tensor Operator::* indices = nullptr) {
  const Shape shape = output_shape(call);
  std::vector<Tensor> outputs{call.*output = Tensor(dtype, shape)};
  if (indices != nullptr) outputs.push_back(call.*indices = Tensor(DType::int64, shape));
  return {std::move(call), outputs};
}

NamedOperator upsample(const std::string& name, UpsampleMode mode, int axes) {
  return {name,
          1,
          1,
          {"--output-size", "--scales", "--align-corners", "--layout"},
          [=](const Inputs& in, const Arguments& arguments) {
            return allocated(
                Upsample{mode, axes, in[0], given_integers(arguments, "--output-size"),
                         arguments.has("--align-corners"), given_scales(arguments), given_layouts(arguments)},
                &Upsample::out, in[0].dtype());
          }};
}

NamedOperator upsample_backward(const std::string& name, UpsampleMode mode, int axes) {
  return {name,
          1,
          1,
          {"--output-size", "--input-size", "--scales", "--align-corners", "--layout"},
          [=](const Inputs& in, const Arguments& arguments) {
            return allocated(
                UpsampleBackward{mode, axes, in[0], given_integers(arguments, "--output-size"),
                                 given_integers(arguments, "--input-size"), arguments.has("--align-corners"),
                                 given_scales(arguments), given_layouts(arguments)},
                &UpsampleBackward::grad_input, in[0].dtype());
          }};
}

template <class Pool>
NamedOperator pool(const std::string& name, int axes, Tensor Pool::* indices = nullptr) {
  return {name,
          1,
          indices != nullptr ? 2U : 1U,
          {"--output-size", "--layout"},
          [=](const Inputs& in, const Arguments& arguments) {
            return allocated(
                Pool{axes, in[0], given_integers(arguments, "--output-size"), given_layouts(arguments)},
                &Pool::out, in[0].dtype(), indices);
          }};
}

Prepared var(const Inputs& in, const Arguments& arguments) {
  return allocated(Var{in[0], given_integers(arguments, "--dim").value_or(Shape{}),
                       given_integer(arguments, "--correction", 1), arguments.has("--keepdim")},
                   &Var::out, in[0].dtype());
}

Prepared kthvalue(const Inputs& in, const Arguments& arguments) {
  return allocated(Kthvalue{in[0], given_integer(arguments, "-k"), given_integer(arguments, "--dim", -1),
                            arguments.has("--keepdim")},
                   &Kthvalue::values, in[0].dtype(), &Kthvalue::indices);
}

Prepared isin_tensor_scalar(const Inputs& in, const Arguments& arguments) {
  return allocated(
      IsInTensorScalar{in[0], given_scalar(arguments, "--value"), false, arguments.has("--invert")},
      &IsInTensorScalar::out, DType::boolean);
}

Prepared isin_scalar_tensor(const Inputs& in, const Arguments& arguments) {
  return allocated(
      IsInScalarTensor{given_scalar(arguments, "--value"), in[0], false, arguments.has("--invert")},
      &IsInScalarTensor::out, DType::boolean);
}

Prepared kl_div(const Inputs& in, const Arguments& arguments) {
  const DType widest = holds_exactly(in[0].dtype(), in[1].dtype()) ? in[0].dtype() : in[1].dtype();
  return allocated(KlDiv{in[0], in[1], given_reduction(arguments), arguments.has("--log-target")},
                   &KlDiv::out, widest);
}

Prepared kl_div_backward(const Inputs& in, const Arguments& arguments) {
  return allocated(
      KlDivBackward{in[0], in[1], in[2], given_reduction(arguments), arguments.has("--log-target")},
      &KlDivBackward::out, in[1].dtype());
}

Prepared linspace(const Inputs& /*in*/, const Arguments& arguments) {
  return allocated(Linspace{given_scalar(arguments, "--start"), given_scalar(arguments, "--end"),
                            given_integer(arguments, "--steps")},
                   &Linspace::out, given_dtype(arguments).value_or(DType::float32));
}

}  // namespace

std::vector<NamedOperator> named_operators() {
  using enum UpsampleMode;
  return {
      upsample("upsample_nearest2d", nearest, 2),
      upsample("upsample_nearest3d", nearest, 3),
      upsample("upsample_nearest_exact2d", nearest_exact, 2),
      upsample("upsample_nearest_exact3d", nearest_exact, 3),
      upsample("upsample_bilinear2d", linear, 2),
      upsample("upsample_trilinear3d", linear, 3),
      upsample_backward("upsample_nearest2d_backward", nearest, 2),
      upsample_backward("upsample_nearest3d_backward", nearest, 3),
      upsample_backward("upsample_trilinear3d_backward", linear, 3),
      pool<AdaptiveAvgPool>("adaptive_avg_pool2d", 2),
      pool<AdaptiveAvgPool>("adaptive_avg_pool3d", 3),
      pool("adaptive_max_pool2d", 2, &AdaptiveMaxPool::indices),
      pool("adaptive_max_pool3d", 3, &AdaptiveMaxPool::indices),
      {"var", 1, 1, {"--dim", "--correction", "--keepdim"}, var},
      {"kthvalue", 1, 2, {"-k", "--dim", "--keepdim"}, kthvalue},
      {"isin_tensor_scalar", 1, 1, {"--value", "--invert"}, isin_tensor_scalar},
      {"isin_scalar_tensor", 1, 1, {"--value", "--invert"}, isin_scalar_tensor},
      {"kl_div", 2, 1, {"--reduction", "--log-target"}, kl_div},
      {"kl_div_backward", 3, 1, {"--reduction", "--log-target"}, kl_div_backward},
      {"linspace", 0, 1, {"--start", "--end", "--steps"}, linspace},
  };
}

std::vector<Option> operator_options() {
  std::vector<Option> options{
      {"--output-size", "[D,]H,W", "Upsampling and pooling: the forward call's spatial extents."},
      {"--input-size", "N,C,[D,]H,W", "Backward upsampling: the forward call's input, channels first."},
      {"--scales", "[D,]H,W", "Upsampling: magnifications that move the samples. Default: unset."},
      {"--align-corners", "", "Linear upsampling: match the first and last samples."},
      {"--layout", "NAME", "NCHW, NHWC, NCDHW, NDHWC, NCL or ND. Default: channels first."},
      {"--dim", "A[,B...]", "The axes of var (default: all), or the axis of kthvalue (default: the last)."},
      {"--correction", "N", "var: taken from the count before dividing. Default: 1."},
      {"--keepdim", "", "var and kthvalue: keep the reduced axes, with extent 1."},
      {"-k", "N", "kthvalue: the rank, counted from 1."},
      {"--value", "NUMBER", "isin: the scalar, such as 3, 0.5 or 1+2j."},
      {"--invert", "", "isin: negate the answer."},
      {"--reduction", "NAME", "kl_div: none, mean, sum or batchmean. Default: mean."},
      {"--log-target", "", "kl_div: the target holds logarithms too."},
      {"--start", "NUMBER", "linspace: the first value."},
      {"--end", "NUMBER", "linspace: the last value."},
      {"--steps", "N", "linspace: how many values."},
  };
  for (Option& option : options) option.group = "Operator parameters";
  return options;
}

std::optional<DType> given_dtype(const Arguments& arguments) {
  if (!arguments.has("--dtype")) return std::nullopt;
  const std::optional<DType> dtype = dtype_named(arguments.one("--dtype"));
  if (!dtype) refuse(arguments, "--dtype", "a name such as int16, float32 or bfloat16");
  return dtype;
}

}  // namespace voxscope::cli
