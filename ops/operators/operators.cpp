// Every operator. No two axes of a sample are alike, so that a mix-up shows.

#include <algorithm>
#include <utility>

#include "core/base/text.h"
#include "ops/operators/drawn_calls.h"
#include "ops/operators/onnx_resize.h"

namespace voxscope {
namespace {

constexpr Range whole_numbers = Range::counting(-0x1p53);

Parameter flag(const std::string& name, const std::string& help) {
  return {.name = name, .help = help, .type = ParameterType::flag, .default_value = false};
}

Parameter choice(const std::string& name, const std::string& help, const std::string& usual,
                 const Words& choices) {
  return {
      .name = name, .help = help, .type = ParameterType::choice, .default_value = usual, .choices = choices};
}

Parameter integer(const std::string& name, const std::string& help, const Value& usual = {}) {
  return {.name = name,
          .help = help,
          .default_value = usual,
          .range = whole_numbers,
          .required = usual == Value{}};
}

Parameter integers(const std::string& name, const std::string& help, bool required = true) {
  return {
      .name = name, .help = help, .type = ParameterType::list, .range = whole_numbers, .required = required};
}

Parameter scalar(const std::string& name, const std::string& help) {
  return {.name = name, .help = help, .type = ParameterType::text, .required = true, .placeholder = "NUMBER"};
}

Numbers listed(const Shape& shape) {
  return {std::from_range, shape};
}

Parameter output_size() {
  return integers("output-size", "The forward call's spatial extents, as [D,]H,W.");
}

Parameter scales() {
  return {.name = "scales",
          .help = "Magnifications that move the samples, as [D,]H,W.",
          .type = ParameterType::list};
}

Parameter align_corners() {
  return flag("align-corners", "Match the centres of the first and last samples.");
}

Parameter layout() {
  return choice("layout", "The order of the axes: auto is channels first.", "auto",
                {"auto", "NCHW", "NHWC", "NCDHW", "NDHWC", "NCL", "ND"});
}

Parameter keepdim() {
  return flag("keepdim", "Keep the reduced axes, with extent 1.");
}

std::vector<Parameter> isin_parameters() {
  return {scalar("value", "The scalar, such as 3, 0.5 or 1+2j."), flag("invert", "Negate the answer.")};
}

std::vector<Parameter> kl_parameters() {
  return {choice("reduction", "How the terms are combined.", "mean", {"none", "mean", "sum", "batchmean"}),
          flag("log-target", "The target holds logarithms too.")};
}

Layouts layouts_of(const Operands& in) {
  return {layout_named(in.values.choice("layout")).value_or(Layout::untagged)};
}

// The choices are in the order of the enumeration.
template <class Enum>
Enum chosen(const Parameter& parameter, const Operands& in) {
  return static_cast<Enum>(std::ranges::find(parameter.choices, in.values.choice(parameter.name)) -
                           parameter.choices.begin());
}

template <class Operator>
Call with_outputs(Operator call, Operands& in, DType dtype, Tensor Operator::* output = &Operator::out,
                  Tensor Operator::* indices = nullptr) {
  const Shape shape = output_shape(call);
  call.*output = in.output(dtype, shape);
  if (indices != nullptr) call.*indices = in.output(DType::int64, shape);
  return call;
}

// The input, the spatial size and the output of a resizing sample.
struct Resizing {
  Shape from;
  Shape size;
  Shape to;
};

Resizing resizing(int axes) {
  return axes == 2 ? Resizing{{2, 3, 5, 7}, {8, 4}, {2, 3, 8, 4}}
                   : Resizing{{2, 3, 4, 5, 7}, {3, 8, 4}, {2, 3, 3, 8, 4}};
}

Resizing large_resizing(int axes) {
  return axes == 2 ? Resizing{{1, 4, 384, 512}, {768, 1024}, {1, 4, 768, 1024}}
                   : Resizing{{1, 1, 64, 80, 96}, {128, 160, 192}, {1, 1, 128, 160, 192}};
}

// On an A2, planes from 8 by 16 with scales run kernels of their own.
Resizing scaled_planes() {
  return {{1, 2, 9, 17}, {15, 22}, {1, 2, 15, 22}};
}

Numbers plane_scales() {
  return {1.7, 1.3};
}

std::vector<SampleCall> with_and_without(const std::string& name, const SampleCall& sample) {
  std::vector<SampleCall> both{sample, sample};
  both[1].values[name] = true;
  return both;
}

OperatorSpec upsample(const std::string& name, const std::string& method, UpsampleMode mode, int axes) {
  const auto [from, size, to] = resizing(axes);
  std::vector<SampleCall> samples{{{{from}}, {{"output-size", listed(size)}}}};
  if (mode == UpsampleMode::linear) samples = with_and_without("align-corners", samples[0]);
  if (axes == 3)
    samples.push_back({{{from}}, {{"output-size", listed(size)}, {"scales", Numbers{0.8, 1.7, 0.6}}}});
  if (axes == 2 && mode != UpsampleMode::nearest)
    samples.push_back({{{scaled_planes().from}},
                       {{"output-size", listed(scaled_planes().size)}, {"scales", plane_scales()}}});
  const Resizing large = large_resizing(axes);
  return {name,
          text("Resize {} axes by {}", axes, method),
          {"self"},
          {"out"},
          {output_size(), scales(), align_corners(), layout()},
          [=](Operands& in) {
            return with_outputs(
                Upsample{mode, axes, in.inputs[0], in.shape("output-size"), in.values.flag("align-corners"),
                         in.numbers("scales"), layouts_of(in)},
                in, in.inputs[0].dtype());
          },
          samples,
          SampleCall{{{large.from}}, {{"output-size", listed(large.size)}}},
          upsample_calls(mode, axes, false)};
}

OperatorSpec upsample_backward(const std::string& forward, UpsampleMode mode, int axes) {
  const auto sample = [](const Resizing& sizes) {
    return SampleCall{{{sizes.to}},
                      {{"output-size", listed(sizes.size)}, {"input-size", listed(sizes.from)}}};
  };
  std::vector samples{sample(resizing(axes))};
  if (mode == UpsampleMode::linear) samples = with_and_without("align-corners", samples[0]);
  if (axes == 2) samples.emplace_back(sample(scaled_planes())).values["scales"] = plane_scales();
  return {forward + "_backward",
          "The transpose of " + forward,
          {"grad_out"},
          {"grad_input"},
          {output_size(), integers("input-size", "The forward call's input, as N,C,[D,]H,W in any layout."),
           scales(), align_corners(), layout()},
          [=](Operands& in) {
            return with_outputs(
                UpsampleBackward{mode, axes, in.inputs[0], in.shape("output-size"), in.shape("input-size"),
                                 in.values.flag("align-corners"), in.numbers("scales"), layouts_of(in)},
                in, in.inputs[0].dtype(), &UpsampleBackward::grad_input);
          },
          samples,
          sample(large_resizing(axes)),
          upsample_calls(mode, axes, true)};
}

template <class Pool>
OperatorSpec pool(int axes, Tensor Pool::* indices = nullptr) {
  const bool maximum = indices != nullptr;
  OperatorSpec spec{text("adaptive_{}_pool{}d", maximum ? "max" : "avg", axes),
                    text("Resize {} axes by the {} of each window", axes, maximum ? "maximum" : "mean"),
                    {"self"},
                    {"out"},
                    {output_size(), layout()},
                    [=](Operands& in) {
                      return with_outputs(Pool{axes, in.inputs[0], in.shape("output-size"), layouts_of(in)},
                                          in, in.inputs[0].dtype(), &Pool::out, indices);
                    },
                    {{{{resizing(axes).from}}, {{"output-size", listed(resizing(axes).size)}}}}};
  // An NPU has other kernels for maxima in equal windows, and for the mean of everything.
  const Shape divisible = axes == 2 ? Shape{2, 3, 6, 8} : Shape{2, 3, 4, 6, 8};
  const Shape divisors = axes == 2 ? Shape{3, 2} : Shape{2, 3, 2};
  spec.samples.push_back({{{divisible}}, {{"output-size", listed(maximum ? divisors : Shape(axes, 1))}}});
  const Resizing large = large_resizing(axes);
  spec.timed = {{{large.to}}, {{"output-size", listed(Shape(large.from.begin() + 2, large.from.end()))}}};
  spec.draw = pool_calls(axes);
  if (maximum) spec.outputs.emplace_back("indices");
  return spec;
}

OperatorSpec grid_sampler() {
  const Parameter mode = choice("mode", "How a value is found.", "linear", {"linear", "nearest"});
  const Parameter padding =
      choice("padding", "What lies beyond the input.", "zeros", {"zeros", "border", "reflection"});
  const std::vector<SampleInput> inputs{{{1, 2, 4, 5, 7}}, {{1, 2, 3, 4, 3}, 3.0 / 32, -1.140625}};
  return {"grid_sampler3d",
          "Sample a volume at the positions in a grid",
          {"input", "grid"},
          {"out"},
          {mode, padding, align_corners(), layout()},
          [=](Operands& in) {
            return with_outputs(
                GridSample{in.inputs[0], in.inputs[1], chosen<GridMode>(mode, in),
                           chosen<GridPadding>(padding, in), in.values.flag("align-corners"), layouts_of(in)},
                in, in.inputs[0].dtype());
          },
          {{inputs, {{"padding", "border"}}}, {inputs, {{"padding", "border"}, {"mode", "nearest"}}}},
          SampleCall{{{{1, 1, 64, 80, 96}}, {{1, 64, 80, 96, 3}, 1.0 / 12, -1}}, {{"padding", "border"}}},
          grid_sampler_calls()};
}

std::vector<SampleInput> block() {
  return {SampleInput{{3, 40, 5}}};
}

SampleInput large_block(double factor = 1) {
  return {{128, 128, 128}, factor};
}

OperatorSpec var() {
  return {"var",
          "The variance over some axes",
          {"self"},
          {"out"},
          {integers("dim", "The axes to reduce, or else all.", false),
           integer("correction", "Taken from the count before dividing.", 1.0), keepdim()},
          [](Operands& in) {
            return with_outputs(Var{in.inputs[0], in.shape("dim"), in.values.integer("correction"),
                                    in.values.flag("keepdim")},
                                in, in.inputs[0].dtype());
          },
          {{block(), {{"dim", Numbers{0, -1}}, {"keepdim", true}}}, {block(), {{"correction", 0.0}}}},
          SampleCall{{large_block()}, {{"dim", Numbers{0}}}},
          var_calls()};
}

OperatorSpec kthvalue() {
  return {
      "kthvalue",
      "The k-th smallest value along an axis",
      {"self"},
      {"values", "indices"},
      {integer("k", "The rank, counted from 1."), integer("dim", "The axis to rank along.", -1.0), keepdim()},
      [](Operands& in) {
        return with_outputs(Kthvalue{in.inputs[0], in.values.integer("k"), in.values.integer("dim"),
                                     in.values.flag("keepdim")},
                            in, in.inputs[0].dtype(), &Kthvalue::values, &Kthvalue::indices);
      },
      {{block(), {{"k", 17.0}, {"dim", 1.0}}}},
      SampleCall{{large_block()}, {{"k", 64.0}, {"dim", 0.0}}},
      kthvalue_calls()};
}

OperatorSpec isin_tensor_scalar() {
  return {"isin_tensor_scalar",
          "Whether each element equals a scalar",
          {"element"},
          {"out"},
          isin_parameters(),
          [](Operands& in) {
            return with_outputs(
                IsInTensorScalar{in.inputs[0], in.scalar("value"), false, in.values.flag("invert")}, in,
                DType::boolean);
          },
          with_and_without("invert", {block(), {{"value", "8"}}}),
          SampleCall{{large_block()}, {{"value", "24"}}},
          isin_calls()};
}

OperatorSpec isin_scalar_tensor() {
  return {"isin_scalar_tensor",
          "Whether any element equals a scalar",
          {"test_elements"},
          {"out"},
          isin_parameters(),
          [](Operands& in) {
            return with_outputs(
                IsInScalarTensor{in.scalar("value"), in.inputs[0], false, in.values.flag("invert")}, in,
                DType::boolean);
          },
          with_and_without("invert", {block(), {{"value", "8"}}}),
          SampleCall{{large_block()}, {{"value", "24"}}},
          isin_calls()};
}

OperatorSpec kl_div() {
  const std::vector<SampleInput> inputs{{{4, 6}, -0.125}, {{4, 6}, 1.0 / 32}};
  return {"kl_div",
          "The Kullback-Leibler divergence from log-probabilities",
          {"self", "target"},
          {"out"},
          kl_parameters(),
          [](Operands& in) {
            const Tensor& self = in.inputs[0];
            const Tensor& target = in.inputs[1];
            return with_outputs(
                KlDiv{self, target, chosen<Reduction>(kl_parameters()[0], in), in.values.flag("log-target")},
                in, holds_exactly(self.dtype(), target.dtype()) ? self.dtype() : target.dtype());
          },
          {{inputs, {{"reduction", "none"}}}, {inputs, {{"reduction", "batchmean"}, {"log-target", true}}}},
          SampleCall{{large_block(-0.125), large_block(1.0 / 32)}},
          kl_div_calls(false)};
}

OperatorSpec kl_div_backward() {
  const SampleInput logs{{4, 6}, -0.125};
  const SampleInput target{{4, 6}, 1.0 / 32};
  return {"kl_div_backward",
          "The gradient of kl_div by self",
          {"grad_output", "self", "target"},
          {"out"},
          kl_parameters(),
          [](Operands& in) {
            return with_outputs(
                KlDivBackward{in.inputs[0], in.inputs[1], in.inputs[2],
                              chosen<Reduction>(kl_parameters()[0], in), in.values.flag("log-target")},
                in, in.inputs[1].dtype());
          },
          {{{logs, logs, target}, {{"reduction", "none"}}},
           {{SampleInput{{1}}, logs, target}, {{"log-target", true}}}},
          SampleCall{{SampleInput{{1}}, large_block(-0.125), large_block(1.0 / 32)}},
          kl_div_calls(true)};
}

OperatorSpec linspace() {
  Parameter dtype = choice("dtype", "The type of the result.", "float32", {});
  for (const DType each : all_dtypes()) dtype.choices.push_back(name(each));
  return {"linspace",
          "Evenly spaced values that include both ends",
          {},
          {"out"},
          {scalar("start", "The first value."), scalar("end", "The last value."),
           integer("steps", "How many values."), dtype},
          [=](Operands& in) {
            return with_outputs(Linspace{in.scalar("start"), in.scalar("end"), in.values.integer("steps")},
                                in, chosen<DType>(dtype, in));
          },
          {SampleCall{{}, {{"start", "2"}, {"end", "99"}, {"steps", 13.0}}}},
          SampleCall{{}, {{"start", "2"}, {"end", "99"}, {"steps", 0x1p21}}},
          linspace_calls()};
}

}  // namespace

const std::vector<OperatorSpec>& all_operators() {
  using enum UpsampleMode;
  static const std::vector<OperatorSpec> operators{
      upsample("upsample_nearest2d", "the sample at or before each position", nearest, 2),
      upsample("upsample_nearest3d", "the sample at or before each position", nearest, 3),
      upsample("upsample_nearest_exact2d", "the nearest sample", nearest_exact, 2),
      upsample("upsample_nearest_exact3d", "the nearest sample", nearest_exact, 3),
      upsample("upsample_bilinear2d", "linear interpolation", linear, 2),
      upsample("upsample_trilinear3d", "linear interpolation", linear, 3),
      upsample_backward("upsample_nearest2d", nearest, 2),
      upsample_backward("upsample_nearest3d", nearest, 3),
      upsample_backward("upsample_trilinear3d", linear, 3),
      pool<AdaptiveAvgPool>(2),
      pool<AdaptiveAvgPool>(3),
      pool(2, &AdaptiveMaxPool::indices),
      pool(3, &AdaptiveMaxPool::indices),
      onnx_resize(),
      grid_sampler(),
      var(),
      kthvalue(),
      isin_tensor_scalar(),
      isin_scalar_tensor(),
      kl_div(),
      kl_div_backward(),
      linspace(),
  };
  return operators;
}

}  // namespace voxscope
