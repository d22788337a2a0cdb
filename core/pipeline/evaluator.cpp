#include "core/pipeline/evaluator.h"

#include <algorithm>

#include "core/data/error.h"

namespace voxscope {
namespace {

// A step may read its input's voxels more than once, so what happens there is kept out of the step's Tally.
class Uncounted : public Source {
 public:
  explicit Uncounted(SourcePtr source) : Source(source->info()), source_(std::move(source)) {}

  Tensor read(const Region& region, const Context& context) const override {
    return source_->read(region, {.stop = context.stop});
  }
  void fill(const Region& region, const Tensor& voxels, const Context& context) const override {
    source_->fill(region, voxels, {.stop = context.stop});
  }
  bool is_in_memory() const override { return source_->is_in_memory(); }

 private:
  SourcePtr source_;
};

std::string step_key(const FilterSpec& filter, const Settings& settings, const SourcePtr& input) {
  std::string key = text("{} {}", input ? input->id() : -1, filter.id);
  for (const auto& [name, value] : settings.values) {
    const auto* image = std::get_if<ImageArgument>(&value);
    if (image != nullptr && !image->source) fail(ErrorCode::bad_argument, "{} is not open", image->path);
    key += text(" {}={}", name, image != nullptr ? text("{}", image->source->id()) : describe(value));
  }
  return key;
}

}  // namespace

Outcome Evaluator::apply(const Step& step, const SourcePtr& input, const Context& context) {
  if (!step.enabled) return {.image = input};
  const FilterSpec& filter = *step.filter;
  const Settings settings = complete(filter, step.settings);
  const SourcePtr used = filter.role == FilterRole::generate ? nullptr : input;
  if (used) check_against(filter, settings, used->info());
  const std::string key = step_key(filter, settings, used);
  Outcome outcome = outcomes_.get(key, 1, [&] {
    return filter.apply(used ? std::make_shared<Uncounted>(used) : nullptr, settings, context);
  });
  if (filter.place && step.device != Device::cpu) {
    const auto budget = static_cast<double>(placed_bytes_);
    const auto bytes =
        static_cast<Index>(std::clamp(outcome.image->info().byte_size(), budget / most_outcomes, budget));
    outcome = placed_.get(text("{} {} on {}", key, outcome.image->id(), name(step.device)), bytes,
                          [&] { return filter.place(outcome, step.device, context); });
  }
  if (!step.output.empty()) outcome.image = outcome.extras.at(step.output);
  require_room_for(outcome.image->info());
  return outcome;
}

std::vector<Outcome> Evaluator::run(const Pipeline& pipeline, SourcePtr input, const Context& context) {
  std::vector<Outcome> outcomes;
  for (const Step& step : pipeline) {
    const std::string place =
        pipeline.size() == 1 ? step.filter->id : text("step {} ({})", outcomes.size() + 1, step.filter->id);
    outcomes.push_back(within(place, [&] { return apply(step, input, context); }));
    input = outcomes.back().image;
  }
  return outcomes;
}

Tensor Evaluator::read(const Source& source, const Region& region, const Context& context) {
  std::string key = text("{}", source.id());
  for (const Span& span : region) key += text(" {}:{}", span.begin, span.end);
  const DType dtype = source.info().dtype;
  return regions_.get(key, voxel_count(region) * size_of(dtype), [&] {
    Tensor voxels(dtype, shape_of(region));
    const std::vector<Region> boxes = slabs(region, slab_voxels(dtype));
    for (double done = 0; const Region& slab : boxes) {
      source.fill(slab, voxels.crop(relative_to(region, slab)), context.silent());
      context.report(++done / static_cast<double>(boxes.size()));
    }
    return voxels;
  });
}

}  // namespace voxscope
