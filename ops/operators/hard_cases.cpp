#include "ops/operators/hard_cases.h"

#include <algorithm>
#include <cmath>

#include "core/data/error.h"
#include "ops/operators/drawn_calls.h"
#include "ops/operators/output_error.h"

namespace voxscope {
namespace {

// In any one tensor. A case then takes a millisecond or so.
constexpr double most_elements = 1 << 14;

bool is_small(const Shape& shape) {
  double count = 1;
  for (const Index extent : shape) count *= static_cast<double>(extent);
  return count <= most_elements;
}

// Far enough from 0 that a difference of squares loses its digits, that a short sum overflows float16, and
// that an integer does not fit a narrower type.
double large_mean(DType dtype) {
  if (dtype == DType::float16) return 2000;
  if (is_floating(dtype)) return dtype == DType::float64 ? 2e5 : 200;
  const int bits = 8 * static_cast<int>(size_of(dtype)) - (name(dtype).starts_with('u') ? 0 : 1);
  return std::ldexp(1, std::min(bits, 52)) - 4;
}

// `unit` is from 0 up to 1.
double hard_value(const SampleInput& input, DType dtype, const std::string& data, double unit) {
  if (input.is_bounded()) return std::floor(23 * unit + 1) * input.factor + input.shift;
  if (dtype == DType::boolean) return std::floor(2 * unit);
  if (data == "ties") return std::floor(3 * unit);
  if (data == "large-mean") return large_mean(dtype) + 4 * unit - 2;
  if (!is_floating(dtype)) return std::floor(100 * unit) - (name(dtype).starts_with('u') ? 0 : 50);
  if (data == "non-finite" && unit < 0.3)
    return std::array{NAN, INFINITY, -INFINITY}.at(static_cast<int>(unit * 10));
  return 4 * unit - 2;
}

// A view, and its storage. What lies between the elements would show in a result.
std::pair<Tensor, Tensor> viewed(const Tensor& dense, const std::string& view) {
  const int rank = dense.rank();
  std::vector<int> fastest_first(std::from_range, std::views::iota(0, rank) | std::views::reverse);
  if (view == "transposed") std::ranges::reverse(fastest_first);
  if (view == "channels-last" && rank > 2)
    std::rotate(fastest_first.begin(), fastest_first.end() - 2, fastest_first.end() - 1);
  Shape strides(rank);
  Index length = view == "every-other" ? 2 : 1;
  for (const int axis : fastest_first) {
    strides[axis] = length;
    length *= dense.extent(axis) + (view == "cropped" && axis >= rank - 2 ? 1 : 0);
  }
  const Index offset = view == "offset" || view == "cropped" ? 3 : 0;
  const Tensor storage(dense.dtype(), {offset + length});
  fill_with(storage, dense.dtype() == DType::boolean ? 1 : 77);
  const Tensor input = storage.view(dense.shape(), strides, offset);
  copy(dense, input);
  return {input, storage};
}

Settings any_options(const OperatorSpec& spec, Draw& draw) {
  Settings chosen;
  for (const Parameter& parameter : spec.parameters) {
    const Value& usual = parameter.default_value;
    if (parameter.type == ParameterType::flag) {
      chosen.values[parameter.name] = draw.flag(parameter.name) != (usual == Value{true});
    } else if (parameter.type == ParameterType::choice && parameter.name != "dtype") {
      Words words = parameter.choices;
      std::ranges::stable_partition(words, [&](const std::string& word) { return Value{word} == usual; });
      chosen.values[parameter.name] = draw.option(parameter.name, words);
    }
  }
  return chosen;
}

SampleCall any_call(const OperatorSpec& spec, DType dtype, Draw& draw) {
  const Settings chosen = any_options(spec, draw);
  SampleCall call = spec.draw ? spec.draw(draw, chosen) : varied_sample(draw, spec.samples);
  for (const auto& [name, value] : chosen.values) call.values[name] = value;
  if (call.inputs.empty()) call.values["dtype"] = name(dtype);
  std::erase_if(call.values, [&](const auto& entry) {
    return entry.second == parameter_named(spec.parameters, entry.first).default_value;
  });
  return call;
}

// Only what picks values has one right answer for NaN and infinity.
bool is_valid(const OperatorSpec& spec, const HardCase& made, bool is_finite) {
  if (!spec.make) return is_finite;
  try {
    const PreparedCall prepared = prepare(spec, made.inputs, {made.call.values}, {});
    return (is_finite || picks(prepared.call)) &&
           std::ranges::all_of(prepared.outputs, is_small, &Tensor::shape);
  } catch (const Error&) {
    return false;
  }
}

std::optional<HardCase> drawn_case(const OperatorSpec& spec, DType dtype, Draw draw) {
  HardCase made{.call = any_call(spec, dtype, draw)};
  if (!draw.is_fair() || !std::ranges::all_of(made.call.inputs, is_small, &SampleInput::shape))
    return std::nullopt;
  const std::string data = draw.option("data", {"noise", "ties", "large-mean", "non-finite"});
  const std::string view =
      draw.option("view", {"dense", "offset", "cropped", "every-other", "channels-last", "transposed"});
  std::mt19937_64 random(draw.number("values", 0, 999));
  for (const SampleInput& input : made.call.inputs) {
    const DType own = input.dtype.value_or(dtype);
    if (!is_floating(own) && !input.dtype && input.is_bounded()) return std::nullopt;
    std::vector<double> values(element_count(input.shape));
    for (double& value : values)
      value = hard_value(input, own, data, static_cast<double>(random() >> 11) * 0x1p-53);
    if (!is_floating(own))
      std::ranges::transform(values, values.begin(), [](double value) { return std::round(value); });
    const auto [tensor, storage] = viewed(Tensor::of(own, input.shape, values), view);
    made.inputs.push_back(tensor);
    made.storages.push_back(storage);
  }
  if (!is_valid(spec, made, data != "non-finite")) return std::nullopt;
  made.choices = draw.made();
  made.choices["dtype"] = name(dtype);
  made.simpler = draw.simpler();
  return made;
}

}  // namespace

void for_each_hard_case(const OperatorSpec& spec, DType dtype, Index seed, Index count,
                        const std::function<bool(const HardCase&)>& visit) {
  if (is_complex(dtype) || (spec.make && !prepare(spec, spec.samples.at(0), dtype))) return;
  std::mt19937_64 random(seed * 16 + std::to_underlying(dtype));
  for (Index done = 0, tries = 0; done < count && tries < 200 * count; ++tries) {
    const std::optional<HardCase> made = drawn_case(spec, dtype, Draw(random, done < count / 5));
    if (made && !visit(*made)) return;
    done += made ? 1 : 0;
  }
}

std::optional<HardCase> hard_case(const OperatorSpec& spec, const Choices& choices) {
  const std::optional<DType> dtype =
      choices.contains("dtype") ? dtype_named(choices.at("dtype")) : std::nullopt;
  return dtype && !is_complex(*dtype) ? drawn_case(spec, *dtype, Draw(choices)) : std::nullopt;
}

HardCase shrunk(const OperatorSpec& spec, HardCase failing,
                const std::function<bool(const HardCase&)>& fails) {
  // It goes round the simpler choices until a whole round has changed nothing.
  for (std::size_t next = 0, in_vain = 0; in_vain < failing.simpler.size();) {
    next %= failing.simpler.size();
    Choices choices = failing.choices;
    choices[failing.simpler[next].first] = failing.simpler[next].second;
    if (std::optional<HardCase> smaller = hard_case(spec, choices); smaller && fails(*smaller)) {
      failing = *std::move(smaller);
      in_vain = 0;
    } else {
      ++next;
      ++in_vain;
    }
  }
  return failing;
}

}  // namespace voxscope
