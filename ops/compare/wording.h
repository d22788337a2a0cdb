#pragma once

#include "core/base/table.h"
#include "ops/compare/causes/causes.h"

// A comparison in words, tables and JSON, the same in the window and on the command line.
namespace voxscope {

/// One sentence that starts with "Match" or "Mismatch". Its rule is in `comparison.tolerance`.
std::string verdict_of(const Comparison& comparison);

/// The evidence of each cause, once. For a mismatch with no cause, a sentence that says so.
std::vector<std::string> explanation_of(const Comparison& comparison, const std::vector<Cause>& causes);

/// What to try next, as sentences that may advise an `option`.
std::vector<std::string> advice_for(const Comparison& comparison, const std::vector<Cause>& causes,
                                    bool has_input = false);

/// "x=3, y=0, z=17", with the frame and the channel if the image has several. For a network's tensor, its
/// index.
std::string describe_place(const VoxelError& voxel, const ImageInfo& info);

/// With every digit that tells it from its neighbours in `dtype`.
std::string describe_value(const ExactNumber& value, DType dtype);

/// Columns "metric" and "value", with names for people. No rows if the shapes differ.
Table metrics_table(const Comparison& comparison);
Table dice_table(const Comparison& comparison);

/// What `compare --json` prints.
Json to_json(const Comparison& comparison, const std::vector<Cause>& causes);

}  // namespace voxscope
