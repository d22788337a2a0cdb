#pragma once

#include <functional>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include "ops/contract/backend.h"

namespace voxscope {

enum class OperatorType { flag, integer, integers, numbers, scalar, choice };

/// Not given, or a value of each OperatorType in turn. Unlike a filter's, integers and scalars are exact.
using OperatorValue =
    std::variant<std::monostate, bool, Index, Shape, std::vector<double>, Scalar, std::string>;
using OperatorValues = std::map<std::string, OperatorValue>;

struct OperatorParameter {
  /// The flag without its dashes.
  std::string name;
  OperatorType type = OperatorType::flag;
  std::string help;
  /// Without one, the parameter must be given.
  OperatorValue default_value;
  std::vector<std::string> choices;
};

/// What a Call is made from: as many inputs as the spec names, and completed values.
struct Operands {
  const std::vector<Tensor>& inputs;
  const OperatorValues& values;
  const Context& context;
  /// What `output` has allocated.
  std::vector<Tensor> outputs;

  template <class T>
  const T& get(const std::string& name) const {
    return std::get<T>(values.at(name));
  }
  /// Allocates the next output. Refuses one that does not fit the memory limit beside the others.
  Tensor output(DType dtype, const Shape& shape);
};

/// An input of the self-test: whole numbers from 1 to 23 in no order, times `factor`, plus `shift`.
struct SampleInput {
  Shape shape;
  double factor = 1;
  double shift = 0;
};

Tensor sample_tensor(const SampleInput& input, DType dtype);

/// A small call, which the self-test makes in every dtype that the operator takes.
struct SampleCall {
  std::vector<SampleInput> inputs;
  OperatorValues values;
};

/// All that a front end or the self-test needs to know about an operator.
struct OperatorSpec {
  std::string name;
  /// One line.
  std::string summary;
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  /// An operator with no input has a `dtype` among them.
  std::vector<OperatorParameter> parameters;
  /// It allocates the outputs in their order.
  std::function<Call(Operands& operands)> make;
  std::vector<SampleCall> samples;
  /// A call that is large enough to time. Without one, the first sample is timed.
  std::optional<SampleCall> timed;

  /// Null if there is none.
  const OperatorParameter* parameter(const std::string& wanted) const;
};

/// Every operator, in the order that help lists them.
const std::vector<OperatorSpec>& all_operators();

/// Refuses an unknown name, naming the nearest.
const OperatorSpec& operator_named(const std::string& name);

/// Reads what a user typed. A flag is on, whatever that is.
OperatorValue parse_value(const OperatorParameter& parameter, const std::string& typed);

/// The values with every default filled in. Refuses one that is missing, unknown or of the wrong type.
OperatorValues complete(const OperatorSpec& spec, OperatorValues values);

/// A valid call, and the outputs that it fills.
struct PreparedCall {
  Call call;
  std::vector<Tensor> outputs;
};

PreparedCall prepare(const OperatorSpec& spec, const std::vector<Tensor>& inputs,
                     const OperatorValues& values, const Context& context);

/// Nothing if the operator does not take that dtype.
std::optional<PreparedCall> prepare(const OperatorSpec& spec, const SampleCall& sample, DType dtype);

}  // namespace voxscope
