#pragma once

#include "widgets/session/session.h"

namespace voxscope {

/// The box of the crop whose card is open.
struct EditedBox {
  StepPlace step;
  /// Of that step's input.
  Grid grid;
  /// Its voxels along x, y and z.
  std::array<Span, 3> spans;
};

/// Absent if there is none, and while the views compare or explain.
std::optional<EditedBox> edited_box(const Session& session);

/// As a part of a drag.
void set_box(Session& session, const EditedBox& box);

/// Whether a step's box is given by numbers, and not found from the image.
bool has_typed_box(const Step& step);

}  // namespace voxscope
