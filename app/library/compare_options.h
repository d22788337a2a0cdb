#pragma once

#include "core/pipeline/parameter.h"
#include "ops/analysis/compare/tolerance.h"

// CompareOptions as parameters, from which the flags and the keywords come.
namespace voxscope {

const std::vector<Parameter>& compare_parameters();

/// From checked settings.
CompareOptions compare_options_from(const Settings& settings);

}  // namespace voxscope
