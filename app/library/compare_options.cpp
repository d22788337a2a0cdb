#include "app/library/compare_options.h"

namespace voxscope {

const std::vector<Parameter>& compare_parameters() {
  static const std::vector<Parameter> parameters{
      {.name = "rtol",
       .help =
           "The error allowed, as a share of each reference value. The default follows the coarser dtype.",
       .range = {.min = 0}},
      {.name = "atol",
       .help =
           "The error allowed on top of that. The default follows the coarser dtype and the spread of the "
           "reference's values.",
       .range = {.min = 0}},
      {.name = "precision",
       .help = "The type that the values were computed in, if the files hold a finer one.",
       .type = ParameterType::choice,
       .choices = {"bfloat16", "float16", "float32"}}};
  return parameters;
}

CompareOptions compare_options_from(const Settings& settings) {
  CompareOptions options;
  if (settings.has("rtol")) options.rtol = settings.number("rtol");
  if (settings.has("atol")) options.atol = settings.number("atol");
  if (settings.has("precision")) options.precision = dtype_named(settings.choice("precision"));
  return options;
}

}  // namespace voxscope
