#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/data/error.h"
#include "core/data/tensor.h"

// The rules that operators share. Each refusal names the argument as the operator's struct does.
namespace voxscope {

constexpr int max_rank = 8;

/// CANN's number for a refusal: 161001 for a missing argument and 161002 for a bad one. Any other error has
/// none.
std::optional<int> status_of(const Error& error);

using DTypes = std::vector<DType>;

/// float16, bfloat16, float32 and float64, followed by `others`.
DTypes floats_and(const DTypes& others = {});
/// The number types and bool.
DTypes real_dtypes();

struct Presence {
  std::string_view name;
  bool present;

  template <class Nullable>
  Presence(std::string_view argument, const Nullable& value) : name(argument), present(value) {}
};

void require_present(std::initializer_list<Presence> arguments);
void require_dtype(std::string_view argument, DType dtype, const DTypes& accepted);

/// A tensor of an accepted dtype and rank.
void require_input(std::string_view argument, const Tensor& tensor, const DTypes& accepted);

/// A tensor of an accepted dtype and exactly this shape, which overlaps neither itself nor any of `others`.
void require_output(std::string_view argument, const Tensor& tensor, const DTypes& accepted,
                    const Shape& shape, const std::vector<Tensor>& others);

/// The axis that `dim` names, counting from the end if it is negative. Rank 0 is treated as rank 1.
int axis_named(Index dim, int rank);

}  // namespace voxscope
