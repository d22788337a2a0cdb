#pragma once

#include "widgets/controls/parameter_editor.h"

namespace voxscope {

/// A chain of transforms, one above another, with buttons to add, invert, reorder and remove them.
ParameterEditor* make_transform_editor(const Parameter& parameter, const EditorActions& actions);

}  // namespace voxscope
