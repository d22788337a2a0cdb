#include "app/library/scene/command_text.h"

#include <algorithm>
#include <locale>
#include <nlohmann/json.hpp>

#include "app/library/running/role_rules.h"
#include "core/pipeline/pipeline_json.h"
#include "core/pipeline/read_parameters.h"
#include "ops/filters/filters.h"

namespace voxscope {
namespace {

using Words = std::vector<std::string>;

Words reading_flags(const ReadOptions& options, const std::string& prefix = "") {
  Words words;
  for (const auto& [name, value] : settings_of(options).values) {
    words.push_back(text("--{}{}", prefix, name));
    if (!std::holds_alternative<bool>(value)) words.push_back(describe(value));
  }
  return words;
}

Words filter_words(const Step& step, const Origin& origin, const std::string& output) {
  const FilterSpec& filter = *step.filter;
  const Settings settings = complete(filter, step.settings);
  Words words{filter.id};
  Words flags;
  if (filter.role != FilterRole::generate) {
    words.push_back(origin.path);
    flags = reading_flags(origin.read);
  }
  for (const Parameter& parameter : filter.parameters) {
    const Value& value = settings.value(parameter.name);
    if (value == parameter.default_value || (parameter.applies && !parameter.applies(settings))) continue;
    if (const auto* transforms = std::get_if<Transforms>(&value)) {
      for (const TransformArgument& transform : *transforms)
        flags.append_range(Words{flag_name(parameter), describe(transform)});
      continue;
    }
    if (!parameter.positional) flags.push_back(flag_name(parameter));
    if (parameter.type != ParameterType::flag)
      (parameter.positional ? words : flags).push_back(describe(value));
    if (const auto* image = std::get_if<ImageArgument>(&value))
      flags.append_range(reading_flags(image->read, parameter.name + '-'));
  }
  words.push_back(output);
  words.append_range(flags);
  return words;
}

bool names_a_role(Pipeline steps) {
  bool found = false;
  for_each_path(steps, [&](const std::string& path, const Parameter&) { found |= !role_in(path).empty(); });
  return found;
}

void keep_first_role(LayerCase& made) {
  Pipeline& steps = made.subject.steps;
  const Role& first = made.subject.roles[0];
  std::erase_if(steps, [&](const Step& step) {
    return !is_for(step, first.name) ||
           (only_goes_along(made.subject, step, 0) && passes_by(made.subject, step, 0, first.image->info()));
  });
  for (Step& step : steps) step.roles.clear();
  made.subject.roles.resize(1);
  made.origins.resize(1);
}

std::string quoted_line(Words words) {
  for (std::string& word : words) word = shell_quoted(word);
  return join(words, " ");
}

}  // namespace

std::string shell_quoted(const std::string& word) {
  const auto plain = [](char letter) {
    return std::isalnum(letter, std::locale::classic()) || std::string_view("_-+.,/").contains(letter);
  };
  if (!word.empty() && std::ranges::all_of(word, plain)) return word;
  std::string quoted = "'";
  for (const char letter : word) quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
  return quoted + "'";
}

std::string command_text(LayerCase made, LayerId layer, const std::string& output, Device device) {
  const std::string where = device == Device::automatic ? "" : " --device " + name(device);
  Case& subject = made.subject;
  Pipeline& steps = subject.steps;
  std::erase_if(steps, [](const Step& step) { return !step.enabled || measures(step); });
  const bool is_alone = layer == made.layers[0] && !names_a_role(steps);
  if (is_alone) keep_first_role(made);
  if (steps.empty()) steps.push_back({&filter_named("convert")});
  const Origin& origin = made.origins[0];
  const ImageInfo& input = subject.roles[0].image->info();
  const bool single =
      is_alone && steps.size() == 1 && steps[0].output.empty() && !passes_by(subject, steps[0], 0, input);
  if (std::ranges::contains(made.origins, "", &Origin::path) &&
      !(single && steps[0].filter->role == FilterRole::generate))
    fail(ErrorCode::bad_argument,
         "the phantom is in no file for a command to read; save it and open that file");
  // A filter that is called by itself does as it is told, even to labels.
  if (single)
    return "voxscope " +
           quoted_line(filter_words(suited_to_role(subject, steps[0], 0, input), origin, output)) + where;

  Recipe whole = recipe_of(made);
  Words arguments{origin.path, output};
  arguments.append_range(reading_flags(origin.read));
  for (std::size_t role = 1; role < whole.roles.size(); ++role) {
    whole.roles[role].read = made.origins[role].read;
    arguments.append_range(Words{"--with", whole.roles[role].name + '=' + made.origins[role].path});
  }
  if (layer != made.layers[0]) arguments.append_range(Words{"--role", made.role_of(layer)});
  const std::string recipe = to_json(whole, {}).dump(-1, ' ', false, Json::error_handler_t::replace);
  return text(R"(steps=$(mktemp) && printf %s {} >"$steps" && voxscope run "$steps" {})",
              shell_quoted(recipe), quoted_line(arguments) + where);
}

}  // namespace voxscope
