#pragma once

#include "widgets/session/session.h"

namespace voxscope {

/// The motion of the step that turns the selected layer, while its card is open.
struct EditedTurn {
  StepPlace step;
  /// Of that step's input.
  ImageInfo input;
  Geometry motion;
};

/// Absent if there is none, and unless the views show only its result.
std::optional<EditedTurn> edited_turn(const Session& session);

/// Adds a motion to the one that the step had, as angles and a shift. `pivot` keeps its place as they are
/// rounded.
void add_to_turn(Session& session, const EditedTurn& turn, const Geometry& further, const Vec3& pivot,
                 Document::Edit kind);

/// Waits for clicks in the slices, or with `Picking::nothing` stops.
void start_picking(Session& session, Picking picking);
/// Takes the next point, and after the last does what they were for.
void pick_point(Session& session, const Vec3& world, ViewIndex view);
/// What to click next. Empty if no click is awaited.
QString picking_prompt(const ViewSettings& view);

}  // namespace voxscope
