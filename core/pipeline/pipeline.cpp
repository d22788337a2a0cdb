#include "core/pipeline/pipeline.h"

#include "core/data/error.h"

namespace voxscope {

Device device_named(const std::string& word) {
  std::vector<std::string> names;
  for (const Device device : {Device::automatic, Device::cpu, Device::ascend, Device::emulator}) {
    if (names.emplace_back(name(device)) == word) return device;
  }
  fail(ErrorCode::bad_argument, "device is {:?}; use {}", word, either(names));
}

bool resamples(const Pipeline& steps) {
  return std::ranges::any_of(steps, [](const Step& step) { return step.enabled && step.filter->resamples; });
}

bool measures(const Step& step) {
  return step.enabled && step.filter->role == FilterRole::measure;
}

void for_each_path(Pipeline& steps, const std::function<void(std::string&, const Parameter&)>& visit) {
  for (Step& step : steps) {
    for (const Parameter& parameter : step.filter->parameters) {
      if (!step.settings.has(parameter.name)) continue;
      Value& value = step.settings.values[parameter.name];
      if (auto* image = std::get_if<ImageArgument>(&value)) visit(image->path, parameter);
      if (auto* pairs = std::get_if<std::string>(&value);
          pairs != nullptr && parameter.takes_table && !pairs->contains('='))
        visit(*pairs, parameter);
      if (auto* transforms = std::get_if<Transforms>(&value)) {
        for (TransformArgument& transform : *transforms) visit(transform.path, parameter);
      }
    }
  }
}

void rename_roles(Pipeline& steps, const std::map<std::string, std::string>& names) {
  for (Step& step : steps) {
    for (std::string& role : step.roles) role = names.contains(role) ? names.at(role) : role;
  }
  for_each_path(steps, [&](std::string& path, const Parameter&) {
    if (names.contains(role_in(path))) path = '@' + names.at(role_in(path));
  });
}

std::string describe_step(const Pipeline& pipeline, std::size_t index) {
  const std::string& id = pipeline[index].filter->id;
  return pipeline.size() == 1 ? id : text("step {} ({})", index + 1, id);
}

}  // namespace voxscope
