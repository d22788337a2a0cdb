#pragma once

#include "ops/lessons/figures/figure.h"
#include "ops/lessons/playing/player.h"

namespace voxscope {

/// Draws a player's figure, and turns what the pointer and the keys do to it into edits.
class FigureInput {
 public:
  explicit FigureInput(LessonPlayer& player) : player_(player) {}

  /// From here on, points are those of this drawing.
  ink::Drawing draw(const ink::Rect& area, ink::FigureLook look);
  const ink::Targets& targets() const { return targets_; }
  ink::Rect area_of(const CellAddress& place, std::size_t method = 0) const;

  /// What a press would begin.
  enum class Grip { nothing, cell, handle, point, camera };
  Grip grip_at(ink::Point pixel) const;
  void press(ink::Point pixel);
  void drag(ink::Point pixel);

  /// Chooses the cell so many further on, going from the outputs to the inputs and back. Where there are no
  /// cells, it moves the point.
  void choose_neighbour(int steps);
  /// Does with the arrow keys what a drag or a click does.
  void steer(int across, int down);
  void choose(const std::optional<CellAddress>& place, std::size_t method);

  /// The chosen cell's value as text, if it can be typed over.
  std::optional<std::string> typed_value() const;
  /// Where that is done.
  ink::Rect typing_area() const;
  std::string type_value(const std::string& typed);

 private:
  const FigureState& board() const { return player_.board(); }
  std::optional<CellAddress> chosen() const;
  Index3 size_of(bool input) const;
  CellAddress first_result() const;
  const ink::CellArea* cell_at(ink::Point pixel) const;
  const ink::Handle* handle_at(ink::Point pixel) const;
  void drag_handle(ink::Point pixel);
  void drag_point(ink::Point pixel);
  void turn_camera(double across_degrees, double down_degrees);
  void steer_cells(int across, int down);

  LessonPlayer& player_;
  ink::Targets targets_;
  double em_ = 1;
  Grip grip_ = Grip::nothing;
  ink::Handle held_;
  ink::Point last_;
};

}  // namespace voxscope
