#include <cmath>
#include <nlohmann/json.hpp>

#include "core/base/paths.h"
#include "core/data/error.h"
#include "ops/lessons/files/state_json.h"

namespace voxscope {
namespace {

constexpr std::size_t longest_list = 128;

// Puts the place before the message of a check that does not know it.
void at(const JsonPlace& place, const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    place.refuse(error.what());
  }
}

bool is_set(const JsonPlace& place, const std::string& key) {
  return place.has(key) && place[key].flag();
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
  for (int axis = 0; axis < axes; ++axis) index[axis] = whole_number(numbers[axis], 0, longest_list);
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

void refuse_both(const JsonPlace& place, const std::string& one, const std::string& other) {
  if (place.has(one) && place.has(other))
    place.refuse(text("{:?} and {:?} exclude each other; keep one", one, other));
}

std::vector<double> row_from(const JsonPlace& place) {
  std::vector<double> values;
  Index3 size{};
  read_nested(place["values"], 0, size, values);
  return values;
}

void read_values(const JsonPlace& place, ArrayExercise& exercise) {
  Index3 size{1, 1, 1};
  std::fill_n(size.begin(), exercise.axes, 0);
  read_nested(place["values"], exercise.axes - 1, size, exercise.values);
  (exercise.backward ? exercise.to : exercise.from) = size;
}

void read_arrays(const JsonPlace& place, ArrayExercise& exercise) {
  refuse_both(place, "values", "pattern");
  refuse_both(place, "values", "shift");
  refuse_both(place, "to", "scale");
  if (place.has("pattern")) {
    exercise.pattern = TestPattern(1 + place["pattern"].one_of({"stripes", "zone-plate"}));
    if (place.has("shift")) exercise.shift = whole_number(place["shift"], -128, 128);
  } else {
    refuse_both(place, "values", exercise.backward ? "to" : "from");
    read_values(place, exercise);
  }
  if (exercise.backward || place.has("pattern")) exercise.from = size_from(place["from"], exercise.axes);
  if (place.has("scale")) {
    at(place["scale"], [&, scale = place["scale"].number()] { scale_by(exercise, scale); });
  } else if (!exercise.backward) {
    exercise.to = size_from(place["to"], exercise.axes);
  }
}

// One coordinate for each axis, from 0 to 1.
Vec3 point_from(const JsonPlace& place, int axes) {
  const std::vector<JsonPlace> parts = place.items(3);
  if (std::ssize(parts) != axes) place.refuse_type(axes == 2 ? "[x, y]" : "[x, y, z]");
  Vec3 point{};
  for (int axis = 0; axis < axes; ++axis) point[axis] = parts[axis].number(0, 1);
  return point;
}

ArrayExercise array_from(const JsonPlace& place, int axes) {
  ArrayExercise exercise{.axes = axes, .values = {}};
  std::vector<std::string> keys{"view",  "values",  "pattern",  "shift",  "from",  "to",
                                "scale", "methods", "backward", "labels", "input", "output"};
  if (exercise.is_cell()) keys.emplace_back("point");
  place.allow_only(keys);
  exercise.backward = is_set(place, "backward");
  exercise.labels = is_set(place, "labels");
  read_arrays(place, exercise);
  refuse_both(place, "input", "output");
  for (const std::string side : {"input", "output"}) {
    refuse_both(place, side, "point");
    if (place.has(side))
      exercise.chosen = CellAddress{side == "input", index_from(place[side], exercise.axes)};
  }
  if (place.has("point")) exercise.point = point_from(place["point"], 3);
  return exercise;
}

StatisticsExercise statistics_from(const JsonPlace& place) {
  place.allow_only({"view", "values", "k", "offset"});
  StatisticsExercise exercise{.values = row_from(place)};
  exercise.k = place.has("k") ? whole_number(place["k"], 1, longest_list) : exercise.median_rank();
  if (place.has("offset")) exercise.offset = place["offset"].number();
  return exercise;
}

KernelExercise kernel_from(const JsonPlace& place) {
  place.allow_only({"view", "values", "frequency", "from", "point", "methods"});
  refuse_both(place, "values", "frequency");
  refuse_both(place, "values", "from");
  KernelExercise exercise{.values = {}};
  if (place.has("frequency")) {
    exercise.frequency = place["frequency"].number(0, highest_frequency);
    exercise.wave_length = size_from(place["from"], 1)[0];
  } else {
    exercise.values = row_from(place);
  }
  exercise.point = place["point"].number(-0.5, exercise.end());
  return exercise;
}

PictureExercise picture_view_from(const JsonPlace& place, LessonPicturePtr picture) {
  PictureExercise exercise{std::move(picture)};
  refuse_both(place, "to", "degrees");
  exercise.from = place.has("from") ? size_from(place["from"], 2) : exercise.picture->size();
  exercise.to = place.has("to") ? size_from(place["to"], 2) : exercise.from;
  if (place.has("degrees") || place.has("turns")) exercise.degrees = place["degrees"].number(-360, 360);
  if (place.has("turns")) exercise.turns = whole_number(place["turns"], 1, most_turns);
  if (place.has("magnifier")) exercise.magnifier = point_from(place["magnifier"], 2);
  exercise.spectrum = is_set(place, "spectrum");
  return exercise;
}

Method method_named(const JsonPlace& place) {
  std::vector<Method> methods = method_families();
  methods.append_range(
      std::array<Method, 2>{{{Convention::linear_align_corners}, {Convention::linear_antialias}}});
  std::vector<std::string> names;
  for (const Method& method : methods) names.push_back(name(method));
  return methods[place.one_of(names)];
}

Method method_with_options(const JsonPlace& place, Stage stage) {
  if (stage == Stage::kernel) {
    place.allow_only({"convention", "edge", "width"});
  } else if (stage == Stage::picture) {
    place.allow_only({"convention", "antialias", "light", "slices"});
  } else {
    place.allow_only({"convention", "antialias", "by_scale", "dtype"});
  }
  Method method = method_named(place["convention"]);
  if (is_set(place, "antialias")) {
    if (method.convention != Convention::linear)
      place["antialias"].refuse(text("{} cannot be widened; use linear or a longer kernel", name(method)));
    method.convention = Convention::linear_antialias;
  }
  method.by_scale = is_set(place, "by_scale");
  method.in_light = is_set(place, "light");
  std::vector<std::string> dtypes;
  for (const DType dtype : taught_dtypes()) dtypes.push_back(name(dtype));
  if (place.has("dtype")) method.dtype = taught_dtypes()[place["dtype"].one_of(dtypes)];
  if (place.has("edge")) method.edge = Edge(place["edge"].one_of(edge_names()));
  if (place.has("slices")) method.slices = whole_number(place["slices"], 1, most_slices);
  if (place.has("width"))
    method.width = place["width"].number(1, kernel_of(method).blends() ? widest_kernel : 1);
  return method;
}

}  // namespace

Index whole_number(const JsonPlace& place, double min, double max) {
  if (place.number(min, max) != std::floor(place.number())) place.refuse_type("a whole number");
  return static_cast<Index>(place.number());
}

Exercise StateReader::read(const JsonPlace& place) {
  if (!place.value().is_object()) place.refuse_type("an object in { }");
  const auto stage = Stage(place["view"].one_of(view_names()));
  if (stage > Stage::statistics) require_version_2(place["view"], place["view"].value().dump());
  Exercise exercise;
  if (stage <= Stage::cell) exercise = array_from(place, std::to_underlying(stage) + 1);
  if (stage == Stage::statistics) exercise = statistics_from(place);
  if (stage == Stage::kernel) exercise = kernel_from(place);
  if (stage == Stage::picture) {
    place.allow_only({"view", "picture", "file", "plane", "slice", "from", "to", "degrees", "turns",
                      "magnifier", "spectrum", "methods"});
    exercise = picture_view_from(place, picture_from(place));
  }
  if (std::vector<Method>* methods = editable_methods(exercise))
    *methods = methods_from(place["methods"], stage);
  at(place, [&] { check(exercise); });
  return exercise;
}

void StateReader::require_version_2(const JsonPlace& place, const std::string& what) const {
  if (version_ < 2) place.refuse(what + R"( is unknown to version 1; set "version" to 2)");
}

std::vector<Method> StateReader::methods_from(const JsonPlace& place, Stage stage) const {
  std::vector<Method> methods;
  for (const JsonPlace& item : place.items(most_methods)) {
    const Method method = item.value().is_string() ? method_named(item) : method_with_options(item, stage);
    if (method.kernel != nullptr) require_version_2(item, text("{:?}", name(method)));
    if (item.has("antialias")) require_version_2(item, R"("antialias")");
    if (methods.size() == 2) require_version_2(item, "a third method");
    methods.push_back(method);
  }
  return methods;
}

LessonPicturePtr StateReader::picture_from(const JsonPlace& place) {
  refuse_both(place, "picture", "file");
  const Plane plane = place.has("plane") ? Plane(place["plane"].one_of(plane_names())) : Plane::axial;
  const auto slice = place.has("slice") ? std::optional(whole_number(place["slice"], 0, 1e9)) : std::nullopt;
  LessonPicturePtr picture;
  if (!place.has("file")) {
    const std::string& name = picture_names()[place["picture"].one_of(picture_names())];
    at(place, [&] { picture = named_picture(name, plane, slice); });
    return picture;
  }
  const std::filesystem::path file = normal_path(folder_ / place["file"].string());
  if (!open_) place["file"].refuse("only a lesson in a file can name a picture's file");
  SourcePtr& image = images_[file];
  if (!image) at(place["file"], [&] { image = open_(file); });
  at(place, [&] { picture = own_picture(file, image, plane, slice); });
  return picture;
}

}  // namespace voxscope
