#include "app/library/scene/layer_case.h"

#include <algorithm>
#include <locale>

#include "app/library/scene/layer_methods.h"

namespace voxscope {
namespace {

bool is_role_name(const std::string& name) {
  const auto plain = [](char letter) {
    return std::isalnum(letter, std::locale::classic()) || letter == '_';
  };
  return !name.empty() && name != "id" && std::ranges::all_of(name, plain);
}

// Its title if that will do, and otherwise "image", "labels", "image2" and so on.
const std::string& add_role(LayerCase& made, const std::string& title, const Origin& origin,
                            const SourcePtr& image) {
  std::vector<Role>& roles = made.subject.roles;
  const std::string usual = roles.empty() ? first_role : name(image->info().kind);
  const std::string stem = is_role_name(title) ? lowercase(title) : usual;
  std::string role = stem;
  for (int count = 2; std::ranges::contains(roles, role, &Role::name); ++count)
    role = text("{}{}", stem, count);
  made.origins.push_back(origin);
  return roles.emplace_back(role, image).name;
}

std::size_t steps_before_leaders(const Pipeline& own) {
  const std::optional<std::size_t> last = resampling_step(own);
  return last ? *last + 1 : 0;
}

void add_steps(LayerCase& made, const Layer& layer, std::size_t begin, std::size_t end) {
  for (std::size_t position = begin; position < end; ++position) {
    made.owners.push_back({layer.id, position});
    Step& step = made.subject.steps.emplace_back(layer.steps[position]);
    const Words wanted = layer.id == made.layers[0] ? step.roles : Words{layer.role()};
    step.roles.clear();
    for (const LayerId id : made.layers) {
      if (std::ranges::contains(wanted, std::to_string(id))) step.roles.push_back(made.role_of(id));
    }
    // The layers that it was for have left the case.
    step.enabled &= wanted.empty() || !step.roles.empty();
  }
}

// Empty if the image stays a file, as a template does.
std::string role_for(LayerCase& made, const Layers& layers, std::size_t index, const ImageArgument& image,
                     bool grid_only) {
  const auto is_it = [&](const Origin& origin) {
    return !image.path.empty() && origin.path == image.path && origin.read.member == image.read.member;
  };
  for (std::size_t role = 0; role < made.origins.size(); ++role) {
    // By now, the step's own layer is no longer what its file holds.
    const bool has_changed = role < made.layers.size() && made.layers[role] == made.owners[index].layer &&
                             made.owners[index].position > 0;
    if (is_it(made.origins[role]) && !has_changed) return made.subject.roles[role].name;
  }
  const auto open = std::ranges::find_if(layers, is_it, &Layer::origin);
  const bool has_moved =
      std::ranges::any_of(std::span(made.subject.steps).first(index), [](const Step& step) {
        return step.enabled && (step.settings.has("transform") || step.filter->motion ||
                                effect_of(*step.filter, step.settings) == Effect::placement);
      });
  if (open == layers.end() || grid_only || has_moved || !image.source) return "";
  return add_role(made, open->title, {image.path, image.read}, image.source);
}

void name_images_by_role(LayerCase& made, const Layers& layers) {
  Pipeline& steps = made.subject.steps;
  for (std::size_t index = 0; index < steps.size(); ++index) {
    for (auto& [name, value] : steps[index].settings.values) {
      auto* image = std::get_if<ImageArgument>(&value);
      if (image == nullptr || !steps[index].enabled) continue;
      const std::string role =
          role_for(made, layers, index, *image, steps[index].filter->parameter(name)->grid_only);
      if (!role.empty()) *image = {'@' + role};
    }
  }
  // A layer that follows none only lends its file, and keeps its values.
  const auto lent = std::span(made.subject.roles).subspan(made.layers.size());
  if (std::ranges::all_of(lent, [](const Role& role) { return role.image->info().kind == Kind::labels; }))
    return;
  for (Step& step : steps) {
    if (!step.roles.empty() || effect_of(*step.filter, step.settings) != Effect::values) continue;
    for (const LayerId id : made.layers) step.roles.push_back(made.role_of(id));
  }
}

// Those that `case_of` would put back in the same order.
void hand_over_own_steps(Pipeline& steps, Layer& follower) {
  const auto is_own = [&](const Step& step) { return step.roles == Words{follower.role()}; };
  const auto is_for_another = [&](const Step& step) {
    return step.roles.size() == 1 && step.roles[0] != std::to_string(follower.follows);
  };
  const auto take = [&](std::size_t begin, std::size_t end) {
    const auto taken =
        std::ranges::stable_partition(steps.begin() + begin, steps.begin() + end, std::not_fn(is_own));
    follower.steps.append_range(taken);
    steps.erase(taken.begin(), taken.end());
  };
  std::size_t head = 0;
  for (std::size_t i = 0; i < steps.size() && is_for_another(steps[i]); ++i) {
    if (is_own(steps[i]) && steps[i].enabled && steps[i].filter->resamples) head = i + 1;
  }
  take(0, head);
  std::size_t tail = steps.size();
  while (tail > 0 && is_for_another(steps[tail - 1]) && !steps[tail - 1].filter->resamples) --tail;
  take(tail, steps.size());
  for (Step& step : follower.steps) step.roles.clear();
}

}  // namespace

const std::string& LayerCase::role_of(LayerId layer) const {
  return subject.roles.at(std::ranges::find(layers, layer) - layers.begin()).name;
}

LayerCase case_of(const Layers& layers, const Layer& layer) {
  const Layer* followed = leader_of(layers, layer);
  const Layer& leader = followed != nullptr ? *followed : layer;
  std::vector<const Layer*> members{&leader};
  for (const Layer& other : layers) {
    if (const Layer* its = leader_of(layers, other); its != nullptr && its->id == leader.id)
      members.push_back(&other);
  }
  LayerCase made;
  for (const Layer* member : members) {
    add_role(made, member->title, member->origin, member->source);
    made.layers.push_back(member->id);
  }
  const auto followers = std::span(members).subspan(1);
  for (const Layer* one : followers) add_steps(made, *one, 0, steps_before_leaders(one->steps));
  add_steps(made, leader, 0, leader.steps.size());
  for (const Layer* one : followers)
    add_steps(made, *one, steps_before_leaders(one->steps), one->steps.size());
  name_images_by_role(made, layers);
  return made;
}

Recipe recipe_of(const LayerCase& made) {
  Recipe recipe = recipe_of(made.subject, made.origins[0].read);
  for (std::size_t role = 1; role < recipe.roles.size(); ++role) {
    const ReadOptions& read = made.origins[role].read;
    recipe.roles[role].read = {.axes = read.axes, .kind = read.kind, .suv = read.suv};
  }
  return recipe;
}

void apply_recipe(Layers& layers, LayerId leader, const Recipe& recipe) {
  const auto layer_with = [&](LayerId id) -> Layer& { return *std::ranges::find(layers, id, &Layer::id); };
  layer_with(leader).follows = no_layer;
  layer_with(leader).steps.clear();
  if (recipe.kind) override_kind(layer_with(leader), *recipe.kind);
  const LayerCase made = case_of(layers, layer_with(leader));
  std::vector<ExpectedRole> roles = roles_of(made.subject);
  roles.resize(made.layers.size());
  Pipeline steps = steps_for(recipe, roles);
  const auto layer_for = [&](const std::string& role) -> const Layer& {
    for (const LayerId id : made.layers) {
      if (made.role_of(id) == role) return layer_with(id);
    }
    fail(ErrorCode::bad_argument,
         "the pipeline needs a layer for {:?}; open one, and under Grid match it to {}", role,
         layer_with(leader).name());
  };
  for (Step& step : steps) {
    for (std::string& role : step.roles) role = layer_for(role).role();
    for (auto& [name, value] : step.settings.values) {
      auto* image = std::get_if<ImageArgument>(&value);
      if (image == nullptr || image->role().empty()) continue;
      const Layer& named = layer_for(image->role());
      *image = {named.origin.path, named.source, named.origin.read};
    }
  }
  for (const LayerId id : made.layers | std::views::drop(1)) {
    layer_with(id).steps.clear();
    hand_over_own_steps(steps, layer_with(id));
  }
  layer_with(leader).steps = steps;
  layer_with(leader).display.window.reset();
}

std::vector<LayerId> possible_leaders(const Layers& layers, const Layer& layer) {
  std::vector<LayerId> leaders;
  for (const Layer& other : layers) {
    if (other.follows == layer.id) return {};
    if (other.id != layer.id && other.follows == no_layer) leaders.push_back(other.id);
  }
  return leaders;
}

}  // namespace voxscope
