#pragma once

#include <optional>
#include <vector>

#include "core/data/exact_number.h"
#include "core/data/tensor.h"

// A scalar is rounded to a floating or complex tensor's dtype, and compared exactly with any other. NaN
// equals nothing, and `assume_unique` changes nothing.
namespace [[gnu::visibility("default")]] voxscope {

/// Whether any test element equals the scalar: `out` has rank 0.
struct IsInScalarTensor {
  std::optional<Scalar> element;
  Tensor test_elements;
  bool assume_unique = false;
  bool invert = false;
  Tensor out;
};

/// Whether each element equals the scalar.
struct IsInTensorScalar {
  Tensor element;
  std::optional<Scalar> test_element;
  bool assume_unique = false;
  bool invert = false;
  Tensor out;
};

/// Whether each element of a real tensor equals any of `values`. The output is bool or uint8.
struct IsInSet {
  Tensor input;
  std::vector<double> values;
  bool invert = false;
  Tensor output;
};

Shape output_shape(const IsInScalarTensor& call);
Shape output_shape(const IsInTensorScalar& call);

void validate(const IsInScalarTensor& call);
void validate(const IsInTensorScalar& call);
void validate(const IsInSet& call);

/// The one element of `dtype` that equals `scalar`, or a null tensor if there is none.
Tensor matching_element(const Scalar& scalar, DType dtype);

}  // namespace voxscope
