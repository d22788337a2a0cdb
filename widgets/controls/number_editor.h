#pragma once

#include "widgets/controls/parameter_editor.h"

namespace voxscope {

/// A field and a slider. Numbers for each axis get a field each, which a button links.
ParameterEditor* make_number_editor(const Parameter& parameter, const EditorActions& actions);

/// A parameter's value with its unit, as the window writes it for this image: "0.65 µm".
QString value_with_unit(const Parameter& parameter, const Value& value, const ImageInfo& input);

}  // namespace voxscope
