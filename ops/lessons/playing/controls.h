#pragma once

#include <algorithm>

#include "ops/lessons/figure_state.h"

// The controls under a figure. The window and the page each build their own from this list.
namespace voxscope {

struct Control {
  /// A `file` asks for a picture, which only a front end can do.
  enum class Kind { choice, field, tick, file };
  using Take = std::function<void(Exercise&, const std::string& entry)>;

  Kind kind = Kind::field;
  /// Of the three: what is given, the methods, and their options.
  int row = 0;
  /// No other has it.
  std::string name;
  /// What stands before it, if anything does.
  std::string label;
  /// A field's text, the choice that is made, or `ticked`. An entry is the same.
  std::string value;
  std::vector<std::string> choices;
  /// How wide a field is, and how far an arrow key moves its numbers, if at all.
  int letters = 0;
  double step = 0;
  /// Refuses an entry that makes no sense.
  Take take;
  /// The method that an entry turns to, if any.
  std::function<std::size_t(const std::string& entry)> focus;
};

constexpr auto ticked = "on";

/// Those that apply, in order.
std::vector<Control> controls_of(const FigureState& board);

/// Collects controls. Each `take` is given the view that it names.
class ControlList {
 public:
  void next_row() { ++row_; }

  template <class View>
  Control& field(const std::string& name, int letters, double step, const std::string& value,
                 std::function<void(View&, const std::string&)> take) {
    return add({.name = name, .label = name, .value = value, .letters = letters, .step = step},
               [take = std::move(take)](Exercise& next, const std::string& entry) {
                 take(view_in<View>(next), entry);
               });
  }

  template <class View>
  Control& tick(const std::string& name, bool on, std::function<void(View&, bool)> take) {
    return add({.kind = Control::Kind::tick, .name = name, .value = on ? ticked : ""},
               [take = std::move(take)](Exercise& next, const std::string& entry) {
                 take(view_in<View>(next), entry == ticked);
               });
  }

  template <class View>
  Control& choice(const std::string& name, const std::string& label, const std::vector<std::string>& choices,
                  std::size_t chosen, std::function<void(View&, std::size_t)> take) {
    return add({.kind = Control::Kind::choice,
                .name = name,
                .label = label,
                .value = choices.at(chosen),
                .choices = choices},
               [choices, take = std::move(take)](Exercise& next, const std::string& entry) {
                 demand(std::ranges::contains(choices, entry), "{:?} is not on offer; use {}", entry,
                        either(choices));
                 take(view_in<View>(next), position_in(choices, entry));
               });
  }

  Control& add(Control control, Control::Take take);

  template <class Item>
  static std::size_t position_in(const std::vector<Item>& items, const Item& item) {
    return std::ranges::find(items, item) - items.begin();
  }

  std::vector<Control> controls;

 private:
  template <class View>
  static View& view_in(Exercise& exercise) {
    if constexpr (std::is_same_v<View, Exercise>) {
      return exercise;
    } else {
      return std::get<View>(exercise);
    }
  }

  int row_ = 0;
};

void add_view_controls(ControlList& list, const Exercise& now);
void add_method_controls(ControlList& list, const FigureState& board);

}  // namespace voxscope
