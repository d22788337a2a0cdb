#include "widgets/session/edited_turn.h"

#include <cmath>
#include <numbers>

namespace voxscope {
namespace {

// To so many decimals, since a drag should not leave sixteen.
Numbers rounded(const Vec3& numbers, double decimals) {
  const double power = std::pow(10, decimals);
  Numbers kept;
  for (const double number : numbers) kept.push_back(std::round(number * power) / power + 0.0);
  return kept;
}

double decimals_for(const ImageInfo& input) {
  return std::ceil(1.5 - std::log10(std::ranges::min(input.geometry.spacing())));
}

void set_motion(Session& session, const EditedTurn& turn, const Settings& motion, Document::Edit kind) {
  const auto change = [&](Layer& layer) {
    if (turn.step.position >= layer.steps.size() || !layer.steps[turn.step.position].filter->motion) return;
    Step& step = layer.steps[turn.step.position];
    for (const char* name : {"rotate", "shift", "about", "ac", "pc", "midline"})
      step.settings.values[name] =
          motion.has(name) ? motion.value(name) : step.filter->parameter(name)->default_value;
  };
  session.edit_layer(turn.step.layer, "Align", change, kind);
}

void set_midline(Session& session, const EditedTurn& turn, const std::vector<Vec3>& points) {
  try {
    onto_midline(points[0], points[1], points[2]);
  } catch (const Error& error) {
    Q_EMIT session.failed(error.what());
    return;
  }
  Settings motion;
  for (const auto& [name, point] : std::views::zip(std::array{"ac", "pc", "midline"}, points))
    motion.values[name] = rounded(inverse_of(turn.motion).to_world(point), decimals_for(turn.input));
  set_motion(session, turn, motion, Document::Edit::single);
  session.place_cursor({});
}

// A line that is nearly level, such as a horizon, becomes level.
void set_upright(Session& session, const EditedTurn& turn, const std::vector<Vec3>& ends,
                 const ViewPlane& plane) {
  if (length(ends[1] - ends[0]) == 0) return;
  const Vec3 line = normalized(ends[1] - ends[0]);
  const bool is_level = std::abs(dot(line, plane.right)) > std::cos(std::numbers::pi / 6);
  const Vec3 target = towards(is_level ? plane.right : plane.up, line);
  const Vec3 axis = cross(line, target);
  const Vec3 middle = 0.5 * (ends[0] + ends[1]);
  if (length(axis) < 1e-9) return;
  const double degrees = std::atan2(length(axis), dot(line, target)) * 180 / std::numbers::pi;
  add_to_turn(session, turn, turn_about(axis, degrees, middle), middle, Document::Edit::single);
  session.place_cursor(middle);
}

}  // namespace

std::optional<EditedTurn> edited_turn(const Session& session) {
  const ShownLayer* shown = session.shown_selection();
  if (shown == nullptr || session.scene().compared_layer != no_layer || session.question() ||
      session.view().arrangement == Arrangement::before)
    return std::nullopt;
  const Layer& layer = *session.selected();
  for (std::size_t i = std::min(layer.steps.size(), shown->result.places.size()); i-- > 0;) {
    const Step& step = layer.steps[i];
    if (!step.enabled || !step.filter->motion || session.view().collapsed.contains({layer.id, i})) continue;
    EditedTurn turn{{layer.id, i}, shown->result.input_of(shown->result.places[i])->info()};
    try {
      turn.motion = step.filter->motion(complete(*step.filter, step.settings), turn.input);
    } catch (const Error&) {
      // Its card says what is wrong, and a drag starts afresh.
      turn.motion = {};
    }
    return turn;
  }
  return std::nullopt;
}

void add_to_turn(Session& session, const EditedTurn& turn, const Geometry& further, const Vec3& pivot,
                 Document::Edit kind) {
  const Geometry motion = compose(further, turn.motion);
  Numbers angles = rounded(angles_of(motion), 2);
  const Vec3 held = inverse_of(motion).to_world(pivot);
  const Vec3 shift = pivot - turn_by({angles[0], angles[1], angles[2]}, centre_of(turn.input)).to_world(held);
  const auto thin = std::ranges::find_last(turn.input.size, 1);
  if (!thin.empty())
    angles = {angles[turn.input.geometry.nearest_patient_axes()[thin.begin() - turn.input.size.begin()]]};
  set_motion(session, turn, {{{"rotate", angles}, {"shift", rounded(shift, decimals_for(turn.input))}}},
             kind);
}

void start_picking(Session& session, Picking picking) {
  session.change_view([&](ViewSettings& view) {
    view.picking = picking;
    view.picked.clear();
  });
}

void pick_point(Session& session, const Vec3& world, ViewIndex view) {
  session.move_cursor(world);
  session.change_view([&](ViewSettings& settings) { settings.picked.push_back(world); });
  const ViewSettings now = session.view();
  if (now.picked.size() < (now.picking == Picking::line ? 2 : 3)) return;
  if (now.picking == Picking::angle)
    return session.change_view([](ViewSettings& settings) { settings.picking = Picking::nothing; });
  start_picking(session, Picking::nothing);
  if (const std::optional<EditedTurn> turn = edited_turn(session)) {
    now.picking == Picking::line ? set_upright(session, *turn, now.picked, session.scene().planes[view])
                                 : set_midline(session, *turn, now.picked);
  }
}

QString picking_prompt(const ViewSettings& view) {
  static const std::map<Picking, QStringList> prompts{
      {Picking::midline, {"Click AC", "Click PC", "Click the midline above them"}},
      {Picking::line, {"Click one end of the line", "Click its other end"}},
      {Picking::angle, {"Click one arm of the angle", "Click its corner", "Click its other arm"}}};
  return view.picking == Picking::nothing ? "" : prompts.at(view.picking).value(std::ssize(view.picked));
}

}  // namespace voxscope
