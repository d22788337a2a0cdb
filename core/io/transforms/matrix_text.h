#pragma once

#include <optional>
#include <string_view>

#include "core/data/registration.h"

// The matrices in text that ITK does not read.
namespace voxscope {

/// Whether the first word that is not in a comment is a number.
bool is_bare_matrix(std::string_view contents);
/// Four rows of four numbers. Refuses an unstated convention.
Registration parse_bare_matrix(std::string_view contents, MatrixConvention convention);

/// The program whose transform this is, if it is known and not read, and what converts it.
struct ForeignTransform {
  std::string_view program;
  std::string_view converter;
};
std::optional<ForeignTransform> foreign_transform(std::string_view contents);

bool is_lta(std::string_view contents);
/// FreeSurfer's, between voxels or between RAS points.
Registration parse_lta(std::string_view contents);

/// The finite numbers between white space. Refuses any other word.
std::vector<double> finite_numbers(std::string_view line);

}  // namespace voxscope
