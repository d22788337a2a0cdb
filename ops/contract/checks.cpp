#include "ops/contract/checks.h"

#include <algorithm>

#include "ops/contract/overlap.h"

namespace voxscope {

std::optional<int> status_of(const Error& error) {
  if (error.code() == ErrorCode::missing_argument) return 161001;
  if (error.code() == ErrorCode::bad_argument) return 161002;
  return std::nullopt;
}

DTypes floats_and(const DTypes& others) {
  DTypes dtypes{DType::float16, DType::bfloat16, DType::float32, DType::float64};
  dtypes.append_range(others);
  return dtypes;
}

DTypes real_dtypes() {
  DTypes dtypes = number_dtypes();
  dtypes.push_back(DType::boolean);
  return dtypes;
}

void require_present(std::initializer_list<Presence> arguments) {
  for (const Presence& argument : arguments) {
    if (!argument.present) fail(ErrorCode::missing_argument, "{} is missing", argument.name);
  }
}

void require_dtype(std::string_view argument, DType dtype, const DTypes& accepted) {
  if (std::ranges::contains(accepted, dtype)) return;
  std::vector<std::string> names;
  for (const DType each : accepted) names.push_back(name(each));
  fail(ErrorCode::bad_argument, "{} is {}; use {}", argument, name(dtype), either(names));
}

void require_input(std::string_view argument, const Tensor& tensor, const DTypes& accepted) {
  require_dtype(argument, tensor.dtype(), accepted);
  if (tensor.rank() > max_rank) {
    fail(ErrorCode::bad_argument, "{} has rank {}; use at most {}", argument, tensor.rank(), max_rank);
  }
}

void require_output(std::string_view argument, const Tensor& tensor, const DTypes& accepted,
                    const Shape& shape, const std::vector<Tensor>& others) {
  require_input(argument, tensor, accepted);
  if (tensor.shape() != shape) {
    fail(ErrorCode::bad_argument, "{} has shape {}; it must be {}", argument, describe(tensor.shape()),
         describe(shape));
  }
  if (overlaps_itself(tensor)) {
    fail(ErrorCode::bad_argument, "{} has shape {} and strides {}, so it overlaps itself", argument,
         describe(shape), describe(tensor.strides()));
  }
  if (std::ranges::any_of(others, [&](const Tensor& other) { return overlap(tensor, other); })) {
    fail(ErrorCode::bad_argument, "{} overlaps another argument; give it memory of its own", argument);
  }
}

int axis_named(Index dim, int rank) {
  const int axes = std::max(1, rank);
  if (dim < -axes || dim >= axes) {
    fail(ErrorCode::bad_argument, "dim is {}, but self has rank {}; use {} to {}", dim, rank, -axes,
         axes - 1);
  }
  return static_cast<int>(dim < 0 ? dim + axes : dim);
}

}  // namespace voxscope
