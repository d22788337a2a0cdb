#pragma once

#include "app/library/case.h"

// Which roles of a case take a step, and with which settings.
namespace voxscope {

/// Refuses a role that the case does not have.
std::size_t place_of(const Case& subject, const std::string& role);

/// Whether the step is switched on, and is for that role.
bool is_for(const Step& step, const std::string& role);

/// Refuses a step that names a role which is not there, or that has fixed numbers for roles of plainly
/// different quantities. It reads no voxel.
void check_step(const Case& subject, std::size_t index);

/// Refuses a step that has resized or blended along an axis that may hold channels. Before the step is set
/// up, `output` is null, and only a list for x and y is refused.
void check_axes(const Case& subject, const Step& step, const ImageInfo& input, const ImageInfo* output);

/// One for each value that a filter was called with, and that the others leave without effect.
Notices unused_settings(const Step& step);

/// The first of its parameters that is given as a number in the image's own unit, or null.
const Parameter* fixed_level(const Step& step);

/// Whether a role came as labels beside intensities that take the step too, for which its settings are meant.
bool only_goes_along(const Case& subject, const Step& step, std::size_t role);

/// Whether the step leaves the role, whose image is now `input`, as it is because that holds labels.
bool passes_by(const Case& subject, const Step& step, std::size_t role, const ImageInfo& input);

/// The step with completed settings that suit the role.
Step suited_to_role(const Case& subject, Step step, std::size_t role, const ImageInfo& input);

/// Puts back the defaults of those of these parameters that the step has.
void reset(Step& step, const Words& parameters);

}  // namespace voxscope
