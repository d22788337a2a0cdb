#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/pipeline/parameter.h"
#include "ops/contract/backend.h"

namespace voxscope {

/// What a Call is made from: as many inputs as the spec names, and completed values.
struct Operands {
  const std::vector<Tensor>& inputs;
  const Settings& values;
  const Context& context;
  /// What `output` has allocated.
  std::vector<Tensor> outputs;

  // A list that is not given is empty.
  Numbers numbers(const std::string& name) const {
    return values.has(name) ? values.numbers(name) : Numbers{};
  }
  Shape shape(const std::string& name) const { return {std::from_range, numbers(name)}; }
  /// It is given as text, so that it stays exact and may be complex.
  Scalar scalar(const std::string& name) const;
  /// Allocates the next output. Refuses one that does not fit the memory limit beside the others.
  Tensor output(DType dtype, const Shape& shape);
};

/// An input of the self-test: whole numbers from 1 to 23 in no order, times `factor`, plus `shift`.
struct SampleInput {
  Shape shape;
  double factor = 1;
  double shift = 0;
  /// If it is not that of the call.
  std::optional<DType> dtype;

  /// Whether its values must stay in that range. Otherwise a hard case has any.
  bool is_bounded() const { return factor != 1 || shift != 0; }
};

Tensor sample_tensor(const SampleInput& input, DType dtype);

/// A small call, which the self-test makes in every dtype that the operator takes.
struct SampleCall {
  std::vector<SampleInput> inputs;
  std::map<std::string, Value> values;
};

/// "on (2, 3, 5, 7) with --output-size 8,4".
std::string describe(const SampleCall& call);

class Draw;

/// Gives the shapes and numbers of a hard case, whose flags and choices have been `chosen`. A call that the
/// operator refuses is dropped.
using CallDrawer = std::function<SampleCall(Draw& draw, const Settings& chosen)>;

/// All that a front end or the self-test needs to know about an operator.
struct OperatorSpec {
  std::string name;
  /// One line.
  std::string summary;
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  /// An operator with no input has a `dtype` among them.
  std::vector<Parameter> parameters;
  /// It allocates the outputs in their order.
  std::function<Call(Operands& operands)> make;
  std::vector<SampleCall> samples;
  /// A call that is large enough to time. Without one, the first sample is timed.
  std::optional<SampleCall> timed;
  /// Without one, the hard cases are the samples with inputs of other extents.
  CallDrawer draw;
};

/// Every operator, in the order that help lists them.
const std::vector<OperatorSpec>& all_operators();

/// Refuses an unknown name, naming the nearest.
const OperatorSpec& operator_named(const std::string& name);

/// A valid call, and the outputs that it fills.
struct PreparedCall {
  Call call;
  std::vector<Tensor> outputs;
};

PreparedCall prepare(const OperatorSpec& spec, const std::vector<Tensor>& inputs, const Settings& values,
                     const Context& context);

/// Nothing if the operator does not take that dtype.
std::optional<PreparedCall> prepare(const OperatorSpec& spec, const SampleCall& sample, DType dtype);

}  // namespace voxscope
