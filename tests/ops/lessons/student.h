#pragma once

#include "ops/lessons/files/course.h"
#include "ops/lessons/playing/figure_input.h"
#include "ops/lessons/words/quotes.h"
#include "tests/support/tensors.h"

namespace voxscope::testing {

/// With letters of one width, and spectra that are left as pictures.
inline ink::FigureLook plain_look(bool large_type = false) {
  const auto width = [](const std::string& words, bool) {
    return 0.6 *
           static_cast<double>(std::ranges::count_if(words, [](char byte) { return (byte & 0xc0) != 0x80; }));
  };
  return {.toolkit = {width, [](std::span<std::complex<float>>, int) {}}, .large_type = large_type};
}

constexpr ink::Rect laptop_figure{0, 0, 960, 540};

/// Works a step through its controls and its figure, as the window and the page do.
class Student {
 public:
  Student(const Lesson& lesson, std::size_t step) : player(lesson, step) {
    player.reveal();
    wait();
  }

  Student& set(const std::string& control, const std::string& entry = ticked) {
    EXPECT_EQ(player.enter(control, entry), "") << control;
    return wait();
  }
  Student& click(const CellAddress& place) {
    input.draw(laptop_figure, plain_look());
    input.press(input.area_of(place).centre());
    return *this;
  }
  Student& output(Index x, Index y = 0) { return click({false, {x, y, 0}}); }
  Student& type(Index x, Index y, const std::string& value) {
    EXPECT_EQ(click({!board().array().backward, {x, y, 0}}).input.type_value(value), "");
    return *this;
  }
  /// To shares of a handle's width and height.
  Student& drag(std::size_t handle, double across, double down = 0.5) {
    input.draw(laptop_figure, plain_look());
    const ink::Rect area = input.targets().handles.at(handle).area;
    input.press(area.centre());
    input.drag(area.at(across, down));
    return *this;
  }

  const FigureState& board() const { return player.board(); }
  Values row(const std::string& quote) const { return quoted_numbers(quote, board()); }
  double operator[](const std::string& quote) const { return row(quote).at(0); }
  std::size_t links(std::size_t method = 0) const { return board().solutions.at(method).links.size(); }

  LessonPlayer player;
  FigureInput input{player};

 private:
  Student& wait() {
    while (player.is_turning()) player.turn();
    return *this;
  }
};

}  // namespace voxscope::testing
