#include "widgets/session/edited_box.h"

#include <algorithm>

namespace voxscope {
namespace {

// What was typed may reach beyond the image.
std::array<Span, 3> spans_of(const Settings& settings, const Index3& size) {
  std::array<Span, 3> spans;
  for (int axis = 0; axis < 3; ++axis) {
    const auto given = [&](const char* name, Index otherwise) {
      return settings.has(name) ? static_cast<Index>(settings.per_axis(name)[axis]) : otherwise;
    };
    const Index start = std::min(given("start", 0), size[axis] - 1);
    spans[axis] = {start, std::min(size[axis], start + given("size", size[axis]))};
  }
  return spans;
}

}  // namespace

bool has_typed_box(const Step& step) {
  return step.enabled && step.filter->keeps_box && step.filter->parameter("start")->applies(step.settings);
}

std::optional<EditedBox> edited_box(const Session& session) {
  const ShownLayer* shown = session.shown_selection();
  if (shown == nullptr || session.scene().compared_layer != no_layer || session.question())
    return std::nullopt;
  const Layer& layer = *session.selected();
  for (std::size_t i = std::min(layer.steps.size(), shown->result.places.size()); i-- > 0;) {
    if (!has_typed_box(layer.steps[i]) || session.view().collapsed.contains({layer.id, i})) continue;
    const Grid grid = shown->result.input_of(shown->result.places[i])->info().grid();
    return EditedBox{{layer.id, i}, grid, spans_of(layer.steps[i].settings, grid.size)};
  }
  return std::nullopt;
}

void set_box(Session& session, const EditedBox& box) {
  Numbers start;
  Numbers size;
  for (const Span& span : box.spans) {
    start.push_back(span.begin);
    size.push_back(span.size());
  }
  const auto change = [&](Layer& layer) {
    if (box.step.position >= layer.steps.size() || !has_typed_box(layer.steps[box.step.position])) return;
    auto& values = layer.steps[box.step.position].settings.values;
    values["start"] = start;
    values["size"] = size;
  };
  session.edit_layer(box.step.layer, "Drag the box", change, Document::Edit::gesture);
}

}  // namespace voxscope
