#include "ops/lessons/lesson.h"

#include <cmath>
#include <nlohmann/json.hpp>

#include "core/data/error.h"

namespace voxscope {
namespace {

constexpr std::size_t most_steps = 100;
constexpr std::size_t longest_list = 128;

// Puts the place before the message of a check that does not know it.
void at(const JsonPlace& place, const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    if (error.code() == ErrorCode::bad_file) throw;
    place.refuse(error.what());
  }
}

std::string prose(const JsonPlace& place, std::size_t most_bytes) {
  const std::string words = place.string();
  if (trim(words).empty()) place.refuse("is empty; write something, or leave an optional key out");
  if (words.size() > most_bytes)
    place.refuse(text("has {} bytes, and at most {} are allowed", words.size(), most_bytes));
  return printable(words);
}

Index whole(const JsonPlace& place, double min, double max) {
  if (place.number(min, max) != std::floor(place.number())) place.refuse_type("a whole number");
  return static_cast<Index>(place.number());
}

// A row needs no brackets around its one number.
std::vector<JsonPlace> per_axis(const JsonPlace& place) {
  return place.value().is_array() ? place.items(3) : std::vector{place};
}

Index3 size_from(const JsonPlace& place, int axes) {
  std::vector<double> numbers;
  for (const JsonPlace& number : per_axis(place)) numbers.push_back(number.number());
  Index3 size{};
  at(place, [&] { size = exercise_size(numbers, axes); });
  return size;
}

Index3 index_from(const JsonPlace& place, int axes) {
  const std::vector<JsonPlace> numbers = per_axis(place);
  if (std::ssize(numbers) != axes)
    place.refuse_type(std::array{"one index", "[x, y]", "[x, y, z]"}.at(axes - 1));
  Index3 index{};
  for (int axis = 0; axis < axes; ++axis) index[axis] = whole(numbers[axis], 0, longest_list);
  return index;
}

// `size` starts at 0, and the first list of each depth sets it.
void read_nested(const JsonPlace& place, int axis, Index3& size, std::vector<double>& values) {
  if (axis < 0) return values.push_back(place.number());
  const std::vector<JsonPlace> items = place.items(longest_list);
  if (items.empty()) place.refuse("is empty; give at least one value");
  if (size[axis] == 0) size[axis] = std::ssize(items);
  if (size[axis] != std::ssize(items))
    place.refuse(text("has {} entries, but the first of its kind has {}", items.size(), size[axis]));
  for (const JsonPlace& item : items) read_nested(item, axis - 1, size, values);
}

template <class T>
T named(const JsonPlace& place, const std::vector<T>& choices) {
  std::vector<std::string> names;
  for (const T choice : choices) names.push_back(name(choice));
  return choices[place.one_of(names)];
}

Method method_from(const JsonPlace& place) {
  if (place.value().is_string()) return {named(place, taught_conventions())};
  place.allow_only({"convention", "by_scale", "dtype"});
  return {named(place["convention"], taught_conventions()), place.has("by_scale") && place["by_scale"].flag(),
          place.has("dtype") ? named(place["dtype"], taught_dtypes()) : DType::float32};
}

void refuse_both(const JsonPlace& place, const std::string& one, const std::string& other) {
  if (place.has(one) && place.has(other))
    place.refuse(text("{:?} and {:?} exclude each other; keep one", one, other));
}

void read_values(const JsonPlace& place, Exercise& exercise) {
  Index3 size{1, 1, 1};
  std::fill_n(size.begin(), exercise.axes(), 0);
  read_nested(place["values"], exercise.axes() - 1, size, exercise.values);
  (exercise.backward ? exercise.to : exercise.from) = size;
}

void read_arrays(const JsonPlace& place, Exercise& exercise) {
  refuse_both(place, "values", "pattern");
  refuse_both(place, "values", "shift");
  refuse_both(place, "to", "scale");
  if (place.has("pattern")) {
    exercise.pattern = TestPattern(1 + place["pattern"].one_of({"stripes", "zone-plate"}));
    if (place.has("shift")) exercise.shift = whole(place["shift"], -128, 128);
  } else {
    refuse_both(place, "values", exercise.backward ? "to" : "from");
    read_values(place, exercise);
  }
  if (exercise.backward || place.has("pattern")) exercise.from = size_from(place["from"], exercise.axes());
  if (place.has("scale")) {
    at(place["scale"], [&] { scale_by(exercise, place["scale"].number()); });
  } else if (!exercise.backward) {
    exercise.to = size_from(place["to"], exercise.axes());
  }
}

void read_resizing(const JsonPlace& place, Exercise& exercise) {
  std::vector<std::string> keys{"view",  "values",  "pattern",  "shift",  "from",  "to",
                                "scale", "methods", "backward", "labels", "input", "output"};
  if (exercise.stage == Stage::cell) keys.emplace_back("point");
  place.allow_only(keys);
  exercise.backward = place.has("backward") && place["backward"].flag();
  exercise.labels = place.has("labels") && place["labels"].flag();
  read_arrays(place, exercise);
  exercise.methods.clear();
  for (const JsonPlace& method : place["methods"].items(2)) exercise.methods.push_back(method_from(method));
  refuse_both(place, "input", "output");
  for (const std::string side : {"input", "output"}) {
    refuse_both(place, side, "point");
    if (place.has(side)) exercise.chosen = Place{side == "input", index_from(place[side], exercise.axes())};
  }
  if (!place.has("point")) return;
  const std::vector<JsonPlace> point = place["point"].items(3);
  if (point.size() != 3) place["point"].refuse_type("[x, y, z]");
  exercise.point = Vec3{point[0].number(0, 1), point[1].number(0, 1), point[2].number(0, 1)};
}

Exercise exercise_from(const JsonPlace& place) {
  if (!place.value().is_object()) place.refuse_type("an object in { }");
  Exercise exercise{.stage = Stage(place["view"].one_of({"row", "grid", "cell", "statistics"})),
                    .values = {}};
  if (exercise.stage == Stage::statistics) {
    place.allow_only({"view", "values", "k", "offset"});
    read_values(place, exercise);
    exercise.k = place.has("k") ? whole(place["k"], 1, longest_list) : (exercise.from[0] + 1) / 2;
    if (place.has("offset")) exercise.offset = place["offset"].number();
  } else {
    read_resizing(place, exercise);
  }
  at(place, [&] { check(exercise); });
  return exercise;
}

}  // namespace

Lesson parse_lesson(const JsonPlace& document) {
  constexpr std::size_t title_bytes = 200;
  constexpr std::size_t text_bytes = 4000;
  document.expect_format("voxscope-lesson", 1);
  document.allow_only({"format", "version", "title", "steps"});
  Lesson lesson{.title = prose(document["title"], title_bytes)};
  for (const JsonPlace& step : document["steps"].items(most_steps)) {
    step.allow_only({"title", "text", "try", "answer", "state"});
    const auto optional = [&](const std::string& key) {
      return step.has(key) ? prose(step[key], text_bytes) : "";
    };
    lesson.steps.push_back({prose(step["title"], title_bytes), prose(step["text"], text_bytes),
                            optional("try"), optional("answer"), exercise_from(step["state"])});
  }
  if (lesson.steps.empty()) document["steps"].refuse("is empty; give at least one step");
  return lesson;
}

}  // namespace voxscope
