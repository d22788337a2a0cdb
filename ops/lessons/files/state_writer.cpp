#include <nlohmann/json.hpp>

#include "core/base/paths.h"
#include "ops/lessons/files/state_json.h"

namespace voxscope {
namespace {

template <class Triple>
Json per_axis(const Triple& numbers, int axes) {
  return axes == 1 ? Json(numbers[0]) : Json(std::vector(numbers.begin(), numbers.begin() + axes));
}

Json nested(std::span<const double> values, const Index3& size, int axis) {
  if (axis < 0) return values[0];
  Json list = Json::array();
  const std::size_t step = values.size() / size[axis];
  for (std::size_t i = 0; i < values.size(); i += step)
    list.push_back(nested(values.subspan(i, step), size, axis - 1));
  return list;
}

Json method_json(const Method& method) {
  Json entry{{"convention", name(method)}};
  if (method.kernel != nullptr && method.convention == Convention::linear_antialias)
    entry["antialias"] = true;
  if (method.by_scale) entry["by_scale"] = true;
  if (method.dtype != DType::float32) entry["dtype"] = name(method.dtype);
  if (method.edge != Edge::repeat) entry["edge"] = edge_names()[std::to_underlying(method.edge)];
  if (method.width != 1) entry["width"] = method.width;
  if (method.in_light) entry["light"] = true;
  if (method.slices != 1) entry["slices"] = method.slices;
  return entry.size() == 1 ? entry.front() : entry;
}

void write_array(const ArrayExercise& exercise, Json& state) {
  const int axes = exercise.axes;
  if (!exercise.values.empty()) state["values"] = nested(exercise.values, exercise.given_size(), axes - 1);
  if (exercise.pattern != TestPattern::none) {
    state["pattern"] = exercise.pattern == TestPattern::stripes ? "stripes" : "zone-plate";
    state["shift"] = exercise.shift;
  }
  if (exercise.backward || exercise.values.empty()) state["from"] = per_axis(exercise.from, axes);
  if (exercise.scale) {
    state["scale"] = *exercise.scale;
  } else if (!exercise.backward) {
    state["to"] = per_axis(exercise.to, axes);
  }
  if (exercise.backward) state["backward"] = true;
  if (exercise.labels) state["labels"] = true;
  if (exercise.point) {
    state["point"] = per_axis(*exercise.point, axes);
  } else if (exercise.chosen) {
    state[exercise.chosen->in_input ? "input" : "output"] = per_axis(exercise.chosen->index, axes);
  }
}

void write_kernel(const KernelExercise& exercise, Json& state) {
  if (exercise.frequency) {
    state["frequency"] = *exercise.frequency;
    state["from"] = exercise.wave_length;
  } else {
    state["values"] = exercise.values;
  }
  state["point"] = exercise.point;
}

void write_picture(const PictureExercise& exercise, const std::filesystem::path& folder, Json& state) {
  const LessonPicture& picture = *exercise.picture;
  if (picture.name.empty()) {
    state["file"] = absolute_name(picture.file).lexically_proximate(folder).string();
  } else {
    state["picture"] = picture.name;
  }
  if (picture.slice_count > 1) {
    state["plane"] = plane_names()[std::to_underlying(picture.plane)];
    state["slice"] = picture.slice;
  }
  if (exercise.from != picture.size()) state["from"] = per_axis(exercise.from, 2);
  if (exercise.degrees == 0) {
    state["to"] = per_axis(exercise.to, 2);
  } else {
    state["degrees"] = exercise.degrees;
    state["turns"] = exercise.turns;
  }
  if (exercise.magnifier) state["magnifier"] = per_axis(*exercise.magnifier, 2);
  if (exercise.spectrum) state["spectrum"] = true;
}

}  // namespace

const std::vector<std::string>& view_names() {
  static const std::vector<std::string> all{"row", "grid", "cell", "statistics", "kernel", "picture"};
  return all;
}

Json to_json(const Exercise& exercise, const std::filesystem::path& folder) {
  Json state{{"view", view_names()[std::to_underlying(stage_of(exercise))]}};
  if (const auto* array = std::get_if<ArrayExercise>(&exercise)) write_array(*array, state);
  if (const auto* row = std::get_if<StatisticsExercise>(&exercise))
    state.update({{"values", row->values}, {"k", row->k}, {"offset", row->offset}});
  if (const auto* kernel = std::get_if<KernelExercise>(&exercise)) write_kernel(*kernel, state);
  if (const auto* picture = std::get_if<PictureExercise>(&exercise)) write_picture(*picture, folder, state);
  for (const Method& method : methods_of(exercise)) state["methods"].push_back(method_json(method));
  return state;
}

}  // namespace voxscope
