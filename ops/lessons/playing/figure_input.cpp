#include "ops/lessons/playing/figure_input.h"

#include <cmath>

namespace voxscope {
namespace {

using ink::Handle;
using ink::Point;

// So that a drag gives numbers that can be read and typed.
double rounded(double number, double parts) {
  return std::round(number * parts) / parts;
}

}  // namespace

ink::Drawing FigureInput::draw(const ink::Rect& area, ink::FigureLook look) {
  look.camera = targets_.camera;
  em_ = ink::type_size(area, look.large_type);
  ink::Figure figure = ink::draw_figure(area, board(), look);
  targets_ = std::move(figure.targets);
  return std::move(figure.drawing);
}

ink::Rect FigureInput::area_of(const CellAddress& place, std::size_t method) const {
  ink::Rect area;
  // Methods may share one drawing of what is given.
  for (const ink::CellArea& cell : targets_.cells) {
    if (cell.place == place && (area.width == 0 || cell.method == method)) area = cell.area;
  }
  return area;
}

const ink::CellArea* FigureInput::cell_at(Point pixel) const {
  for (const ink::CellArea& cell : targets_.cells | std::views::reverse) {
    if (cell.area.contains(pixel)) return &cell;
  }
  return nullptr;
}

const Handle* FigureInput::handle_at(Point pixel) const {
  const auto found = std::ranges::find_if(targets_.handles,
                                          [&](const Handle& handle) { return handle.area.contains(pixel); });
  return found == targets_.handles.end() ? nullptr : &*found;
}

FigureInput::Grip FigureInput::grip_at(Point pixel) const {
  if (const std::optional<Vec3> point = board().cell_point()) {
    const Point gap = targets_.camera.project(*point) - pixel;
    if (std::hypot(gap.x, gap.y) < std::max(18.0, 0.06 * targets_.camera.edge)) return Grip::point;
  }
  if (cell_at(pixel) != nullptr) return Grip::cell;
  if (handle_at(pixel) != nullptr) return Grip::handle;
  return stage_of(board().exercise) == Stage::cell ? Grip::camera : Grip::nothing;
}

void FigureInput::press(Point pixel) {
  last_ = pixel;
  grip_ = grip_at(pixel);
  if (grip_ == Grip::cell) choose(cell_at(pixel)->place, cell_at(pixel)->method);
  if (grip_ != Grip::handle) return;
  held_ = *handle_at(pixel);
  player_.focus_on(held_.method);
  drag_handle(pixel);
}

void FigureInput::drag(Point pixel) {
  const Point moved = pixel - std::exchange(last_, pixel);
  if (grip_ == Grip::point) drag_point(pixel);
  if (grip_ == Grip::handle) drag_handle(pixel);
  if (grip_ == Grip::camera) turn_camera(moved.x / 3, moved.y / 3);
}

void FigureInput::turn_camera(double across_degrees, double down_degrees) {
  targets_.camera.turn_degrees -= across_degrees;
  targets_.camera.tilt_degrees = std::clamp(targets_.camera.tilt_degrees + down_degrees, -85.0, 85.0);
}

void FigureInput::drag_handle(Point pixel) {
  const double across = std::clamp((pixel.x - held_.area.left) / held_.area.width, 0.0, 1.0);
  const double down = std::clamp((pixel.y - held_.area.top) / held_.area.height, 0.0, 1.0);
  const double number = rounded(std::lerp(held_.range.low, held_.range.high, across), 100);
  // A key may have gone to another step in the middle of the drag.
  player_.edit([&](Exercise& exercise) {
    if (auto* kernel = std::get_if<KernelExercise>(&exercise)) {
      if (held_.kind == Handle::Kind::point) kernel->point = std::clamp(number, -0.5, kernel->end());
      if (held_.kind == Handle::Kind::frequency && kernel->frequency) kernel->frequency = number;
    }
    auto* picture = std::get_if<PictureExercise>(&exercise);
    if (picture != nullptr && held_.kind == Handle::Kind::magnifier)
      picture->magnifier = Vec3{rounded(across, 1000), rounded(down, 1000)};
  });
}

void FigureInput::drag_point(Point pixel) {
  const std::optional<Vec3> from = board().cell_point();
  if (!from) return;
  // Against a face, the point slides along it to stay under the pointer, so every corner can be reached.
  const ink::CellCamera& camera = targets_.camera;
  Vec3 point = *from;
  for (int pass = 0; pass < 40; ++pass) {
    const Point gap = (1 / camera.edge) * (pixel - camera.project(point));
    point = point + gap.x * camera.right() + gap.y * camera.down();
    for (double& part : point) part = std::clamp(part, 0.0, 1.0);
  }
  for (double& part : point) part = rounded(part, 100);
  player_.edit([&](Exercise& exercise) {
    auto& cell = std::get<ArrayExercise>(exercise);
    cell.point = point;
    cell.chosen.reset();
  });
}

std::optional<CellAddress> FigureInput::chosen() const {
  if (const auto* array = board().as<ArrayExercise>()) return array->chosen;
  const auto* row = board().as<StatisticsExercise>();
  return row != nullptr && row->chosen ? std::optional(CellAddress{true, {*row->chosen, 0, 0}})
                                       : std::nullopt;
}

Index3 FigureInput::size_of(bool input) const {
  const auto* row = board().as<StatisticsExercise>();
  return row != nullptr ? Index3{input ? std::ssize(row->values) : 0, 1, 1} : board().array().size_of(input);
}

CellAddress FigureInput::first_result() const {
  return {board().as<StatisticsExercise>() != nullptr || board().array().backward};
}

void FigureInput::choose(const std::optional<CellAddress>& place, std::size_t method) {
  player_.focus_on(method);
  player_.edit([&](Exercise& exercise) {
    if (auto* array = std::get_if<ArrayExercise>(&exercise)) {
      array->chosen = place;
      array->point.reset();
    }
    if (auto* row = std::get_if<StatisticsExercise>(&exercise)) {
      const bool is_there = place && is_inside(place->index, size_of(true));
      row->chosen = is_there ? std::optional(place->index[0]) : std::nullopt;
    }
    auto* picture = std::get_if<PictureExercise>(&exercise);
    if (picture != nullptr && !place) picture->magnifier.reset();
  });
}

void FigureInput::choose_neighbour(int steps) {
  if (stage_of(board().exercise) >= Stage::kernel) return steer(steps, 0);
  const std::optional<CellAddress> place = chosen();
  if (!place) return choose(first_result(), board().focus);
  const Index inputs = count_of(size_of(true));
  const Index all = inputs + count_of(size_of(false));
  const Index next =
      (flat_index(place->index, size_of(place->in_input)) + (place->in_input ? 0 : inputs) + all + steps) %
      all;
  const bool is_input = next < inputs;
  choose(CellAddress{is_input, index_at(is_input ? next : next - inputs, size_of(is_input))}, board().focus);
}

void FigureInput::steer(int across, int down) {
  const Stage stage = stage_of(board().exercise);
  if (stage == Stage::cell) return turn_camera(10 * across, 10 * down);
  if (stage < Stage::kernel) return steer_cells(across, down);
  player_.edit([&](Exercise& exercise) {
    if (auto* kernel = std::get_if<KernelExercise>(&exercise)) {
      kernel->point = std::clamp(kernel->point + 0.25 * across, -0.5, kernel->end());
      if (kernel->frequency)
        kernel->frequency =
            std::clamp(rounded(*kernel->frequency - 0.05 * down, 1e4), 0.0, highest_frequency);
      return;
    }
    std::optional<Vec3>& magnifier = std::get<PictureExercise>(exercise).magnifier;
    magnifier = magnifier.value_or(Vec3{0.5, 0.5}) + 0.04 * Vec3{1.0 * across, 1.0 * down};
    for (double& share : *magnifier) share = std::clamp(rounded(share, 1000), 0.0, 1.0);
  });
}

// The inputs lie above a row's outputs, and to the left of a grid's.
void FigureInput::steer_cells(int across, int down) {
  if (!chosen()) return choose(first_result(), board().focus);
  CellAddress place = *chosen();
  const Index3 size = size_of(place.in_input);
  const bool is_grid = stage_of(board().exercise) == Stage::grid;
  const bool is_first = is_grid ? !board().array().is_result(place) : place.in_input;
  place.index = {place.index[0] + across, place.index[1] + down, 0};
  const int onwards = is_grid ? across : down;
  const Index3 other = size_of(!place.in_input);
  if (!is_inside(place.index, size)) {
    if (onwards != (is_first ? 1 : -1) || count_of(other) == 0) return;
    const auto level_with = [&](int axis) { return place.index[axis] * other[axis] / size[axis]; };
    place = {!place.in_input,
             is_grid ? Index3{is_first ? 0 : other[0] - 1, level_with(1), 0} : Index3{level_with(0), 0, 0}};
  }
  choose(place, board().focus);
}

std::optional<std::string> FigureInput::typed_value() const {
  const std::optional<CellAddress> place = chosen();
  if (!place) return std::nullopt;
  if (const auto* row = board().as<StatisticsExercise>())
    return text("{:.15g}", row->values[*row->chosen] + row->offset);
  const ArrayExercise& array = board().array();
  if (array.is_result(*place) || array.is_patterned()) return std::nullopt;
  return text("{:.15g}", array.values[flat_index(place->index, array.given_size())]);
}

ink::Rect FigureInput::typing_area() const {
  const ink::Rect cell = area_of(chosen().value_or(CellAddress{}), board().focus);
  return ink::Rect::around(cell.centre(), std::clamp(cell.width - 6, 4 * em_, 8 * em_), 2 * em_);
}

std::string FigureInput::type_value(const std::string& typed) {
  return player_.edit([&](Exercise& exercise) {
    demand(typed_value().has_value(), "choose one of the given cells first");
    const auto* row = board().as<StatisticsExercise>();
    const CellAddress place = *chosen();
    editable_values(exercise)->at(flat_index(place.index, size_of(place.in_input))) =
        typed_number(typed) - (row != nullptr ? row->offset : 0);
  });
}

}  // namespace voxscope
