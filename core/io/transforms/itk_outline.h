#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/base/index.h"

// ITK takes a transform that lacks a line as the identity, and trusts the lengths in a file. So a file is
// looked over before ITK reads it.
namespace voxscope {

enum class ItkFormat { text, matlab, hdf5 };

/// What a file says of one transform.
struct ItkOutline {
  /// Such as "AffineTransform_double_3_3".
  std::string type;
  Index parameters = -1;
  Index fixed_parameters = -1;
};

bool is_itk_text(std::string_view contents);
bool is_matlab(std::string_view contents);

/// Each refuses a damaged file, NaN, and a type that is not linear.
std::vector<ItkOutline> outline_itk_text(std::string_view contents);
std::vector<ItkOutline> outline_matlab(std::string_view contents);

[[noreturn]] void refuse_itk_type(std::string_view type);

}  // namespace voxscope
