#include "core/pipeline/evaluator.h"

#include <algorithm>
#include <utility>

#include "core/data/error.h"
#include "core/pipeline/tiled.h"

namespace voxscope {
namespace {

// A file may change under its name, so what was read stands for it.
std::string key_of(const Value& value) {
  if (const auto* image = std::get_if<ImageArgument>(&value)) {
    if (!image->source) fail(ErrorCode::bad_argument, "{} is not open", image->path);
    return text("{}", image->source->id());
  }
  std::string key = describe(value);
  for (const TransformLink& link : links_in(value)) {
    key += text(" {}", link.field ? link.field->id() : -1);
    for (const Vec3& v : {link.affine.axes[0], link.affine.axes[1], link.affine.axes[2], link.affine.origin})
      key += text(" {} {} {}", v[0], v[1], v[2]);
  }
  return key;
}

std::string step_key(const Step& step, const Settings& settings, const SourcePtr& input,
                     std::vector<Index>& inputs) {
  if (input) inputs.push_back(input->id());
  std::string key = text("{} {} on {}", input ? input->id() : -1, step.filter->id, name(step.device));
  for (const auto& [name, value] : settings.values) {
    key += text(" {}={}", name, key_of(value));
    for (const SourcePtr& source : sources_in(value)) inputs.push_back(source->id());
  }
  return key;
}

// A device computes its results whole. Any other step holds tables, which grow with its sides.
Index bytes_held(const Outcome& outcome) {
  const ImageInfo& info = outcome.image->info();
  const Index tables = (Index{16} << 10) + 128 * (info.size[0] + info.size[1] + info.size[2]);
  const Index cells =
      outcome.table ? std::ssize(outcome.table->rows) * std::ssize(outcome.table->columns) : 0;
  return tables + cells * Index{sizeof(Cell)} +
         (outcome.device == "cpu" ? 0 : static_cast<Index>(info.byte_size()));
}

// A registration, or a new geometry, is how an image leaves its frame.
void check_frames(const FilterSpec& filter, const Settings& settings, const ImageInfo& input) {
  if (settings.has("transform") || effect_of(filter, settings) == Effect::placement) return;
  for (const auto& [name, value] : settings.values) {
    if (const auto* image = std::get_if<ImageArgument>(&value); image != nullptr && image->source)
      require_same_frame(input, image->source->info());
  }
}

// Shapes are drawn faster than a tile is found, and must stay shapes.
bool is_worth_tiling(const Source& source) {
  return !source.is_in_memory() && !source.drawn_on(source.info().grid());
}

// Small, so that a slice needs little beside itself.
Shape tile_for(const ImageInfo& info) {
  return info.size[2] > 1 ? Shape{1, 1, 16, 32, 64} : Shape{1, 1, 1, 128, 256};
}

}  // namespace

Evaluator::Evaluator(Index cache_bytes, Placer place)
    : caches_(cache_bytes > 0),
      place_(std::move(place)),
      steps_(std::max(cache_bytes, slab_bytes)),
      regions_(std::make_shared<LruCache<Tensor>>(cache_bytes)) {}

Outcome Evaluator::apply(const Step& step, const SourcePtr& input, const Context& context) {
  if (!step.enabled) return {.image = input};
  if (!place_ && step.device != Device::cpu && step.device != Device::automatic)
    fail(ErrorCode::bad_argument, "this Evaluator has no Placer, so it cannot use {}", name(step.device));
  const FilterSpec& filter = *step.filter;
  const Settings settings = complete(filter, step.settings);
  const SourcePtr used = filter.role == FilterRole::generate ? nullptr : input;
  if (used) check_against(filter, settings, used->info());
  if (used) check_frames(filter, settings, used->info());
  std::vector<Index> inputs;
  const auto set_up = [&] {
    // A step may read its input's voxels more than once, so what happens there is not counted with it.
    SourcePtr given = used ? counted_in(used, nullptr) : nullptr;
    // Without tiles, each of a chain of steps that read their input repeatedly would multiply the time.
    if (used && caches_ && is_worth_tiling(*used) && input_use_of(filter, settings) == InputUse::repeatedly)
      given = tiled(given, tile_for(given->info()), regions_);
    Outcome outcome = filter.apply(given, settings, context);
    const auto again = [&](const SourcePtr& stand_in) { return filter.apply(stand_in, settings, context); };
    if (place_ && step.device != Device::cpu) outcome = place_({outcome, step.device, used, again}, context);
    if (outcome.image == given) outcome.image = input;
    return SetUp{outcome, inputs};
  };
  Outcome outcome = steps_
                        .get(step_key(step, settings, used, inputs), set_up,
                             [](const SetUp& made) { return bytes_held(made.outcome); })
                        .outcome;
  if (!step.output.empty()) outcome.image = outcome.extras.at(step.output);
  require_room_for(outcome.image->info());
  return outcome;
}

std::vector<Outcome> Evaluator::run(const Pipeline& pipeline, SourcePtr input, const Context& context) {
  std::vector<Outcome> outcomes;
  for (const Step& step : pipeline) {
    outcomes.push_back(
        within(describe_step(pipeline, outcomes.size()), [&] { return apply(step, input, context); }));
    input = outcomes.back().image;
  }
  return outcomes;
}

Tensor Evaluator::read(const Source& source, const Region& region, const Context& context) {
  return read_through(*regions_, source, region, context);
}

void Evaluator::keep_only(std::set<Index> inputs) {
  const auto is_live = [&](const SetUp& step) {
    return std::ranges::all_of(step.inputs, [&](Index id) { return inputs.contains(id); });
  };
  for (std::size_t known = SIZE_MAX; std::exchange(known, inputs.size()) != inputs.size();) {
    steps_.for_each([&](const SetUp& step) {
      if (!is_live(step)) return;
      inputs.insert(step.outcome.image->id());
      for (const auto& [name, extra] : step.outcome.extras) inputs.insert(extra->id());
    });
  }
  steps_.erase_if(std::not_fn(is_live));
}

}  // namespace voxscope
