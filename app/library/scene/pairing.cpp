#include "app/library/scene/pairing.h"

#include <algorithm>
#include <cmath>

#include "core/data/error.h"
#include "ops/compare/judge/tensor_axes.h"
#include "ops/contract/pool.h"
#include "ops/filters/filters.h"
#include "ops/sources/sources.h"

namespace voxscope {
namespace {

// Voxels are compared by index, so they are shown by index. Where that turns one image, no side is named.
void put_on_one_grid(SourcePtr& reference, SourcePtr& result) {
  if (reference->info().size != result->info().size) return;
  const ImageInfo& leader = has_grid(reference->info()) ? reference->info() : result->info();
  const Geometry geometry = leader.geometry;
  const bool oriented =
      leader.oriented && (!has_grid(result->info()) ||
                          result->info().geometry.orientation_code() == geometry.orientation_code());
  for (SourcePtr* image : {&reference, &result}) {
    ImageInfo info = (*image)->info();
    info.geometry = geometry;
    info.oriented = oriented;
    *image = with_info(*image, info);
  }
}

// The type that the starting steps give must not be taken for the file's.
SourcePtr subject_of(const LayerResult& result) {
  const Layer& layer = result.layer;
  Pipeline start = starting_steps(layer.source->info());
  // On the input's own grid, the fill has no effect.
  if (!layer.steps.empty()) start[0].settings.values["fill"] = layer.steps[0].settings.value("fill");
  const bool untouched = layer.follows == no_layer && layer.steps == start;
  return untouched ? layer.source : result.image();
}

const LayerResult* result_for(const std::vector<LayerResult>& results, LayerId id) {
  const auto found =
      std::ranges::find(results, id, [](const LayerResult& result) { return result.layer.id; });
  return found == results.end() ? nullptr : &*found;
}

std::optional<std::size_t> last_filter(const LayerResult& result) {
  for (std::size_t i = result.outcomes.size(); i-- > 0;) {
    if (result.steps[i].enabled && result.steps[i].filter->role != FilterRole::measure) return i;
  }
  return std::nullopt;
}

Variant variant_of(const LayerResult& result) {
  if (!result.error.empty())
    fail(ErrorCode::bad_argument, "{} has no result: {}", result.layer.name(), result.error);
  return {subject_of(result), result.layer.name()};
}

VariantPair variants(const LayerResult& selected, const LayerResult* reference, const Counterpart& against,
                     const Context& context) {
  const Variant own = variant_of(selected);
  if (reference == &selected)
    fail(ErrorCode::bad_argument, "this layer is the reference; select the layer to compare with it");
  if (reference != nullptr) return {own, variant_of(*reference)};
  if (std::holds_alternative<LayerId>(against)) fail(ErrorCode::bad_argument, "the reference is closed");
  const std::optional<std::size_t> last = last_filter(selected);
  if (!last) fail(ErrorCode::bad_argument, "this layer has no filter to run in two ways; add one");
  const Step& step = selected.steps[*last];
  if (const auto* device = std::get_if<Device>(&against))
    return on_two_devices(step, selected.input_of(*last), *device, Device::cpu, context);
  return in_two_precisions(step, selected.input_of(*last), std::get<DType>(against), context);
}

}  // namespace

std::shared_ptr<const ImagePair> PairMaker::pair(const std::vector<LayerResult>& results,
                                                 const LayerResult& selected, const Pairing& pairing,
                                                 const Context& context) {
  const auto* reference_id = std::get_if<LayerId>(&pairing.against);
  const LayerResult* reference = reference_id != nullptr ? result_for(results, *reference_id) : nullptr;
  const LayerResult* input = result_for(results, pairing.input);
  std::string key = std::visit(
      [&](auto against) { return text("{} {}", pairing.against.index(), static_cast<Index>(against)); },
      pairing.against);
  for (const LayerResult* part : {&selected, reference, input})
    key += part != nullptr ? text(" {} {}", part->image()->id(), part->error) : " none";

  key += ' ' + pairing.axes;
  if (key == key_) return pair_;

  ImagePair made;
  try {
    auto [result, against] = variants(selected, reference, pairing.against, context);
    made = {std::move(result), std::move(against),
            input != nullptr && input != &selected ? subject_of(*input) : nullptr};
    for (SourcePtr* image : {&made.result.image, &made.reference.image, &made.input}) {
      if (*image && !pairing.axes.empty()) *image = with_letters(*image, pairing.axes);
    }
  } catch (const Error& error) {
    context.check_stop();
    const Variant own{subject_of(selected), selected.layer.name()};
    made = {own, own, nullptr, error.what()};
  }
  const std::optional<std::size_t> last = last_filter(selected);
  if (last && selected.steps[*last].filter->is_backward_pass) {
    const auto* device = std::get_if<Device>(&pairing.against);
    made.backward = {selected.steps[*last], selected.input_of(*last)->info()};
    made.backward->first.device = device != nullptr ? *device : Device::cpu;
  }
  key_ = key;
  shown_.clear();
  return pair_ = std::make_shared<const ImagePair>(std::move(made));
}

std::array<SourcePtr, 3> PairMaker::shown(ErrorKind kind) {
  if (shown_.contains(kind)) return shown_[kind];
  SourcePtr reference = pair_->reference.image;
  SourcePtr result = aligned_with(pair_->result.image, reference->info());
  put_on_one_grid(reference, result);
  const bool comparable = pair_->refusal.empty() && result->info().shape() == reference->info().shape();
  return shown_[kind] = {reference, result, comparable ? error_map(result, reference, kind) : nullptr};
}

const std::vector<std::string>& error_titles() {
  static const std::vector<std::string> titles{"Difference", "Absolute error", "Relative error",
                                               "Error in ULP"};
  return titles;
}

bool has_channel_sheet(const ImageInfo& info) {
  return info.channels > 1 && info.channels <= 4096 && !info.colour;
}

Tensor channel_errors(const ImagePair& pair, const Context& context) {
  const SourcePtr errors = error_map(pair.result.image, pair.reference.image, ErrorKind::absolute);
  ImageInfo small = errors->info();
  const Index3 size =
      std::exchange(small.size, {std::min<Index>(small.size[0], 20), std::min<Index>(small.size[1], 20), 1});
  AxisMaps windows;
  for (int axis = 0; axis < 3; ++axis) windows[axis] = average_pool_map(size[axis], small.size[axis]);
  const SourcePtr pooled = maximised_source(errors, small, std::move(windows));
  const Tensor largest(DType::float32, {1, small.channels, 1, small.size[1], small.size[0]});
  fill_with(largest, 0);
  for (const Region& volume : slabs(small.region(), small.size[0] * small.size[1])) {
    float* pixel = largest.data<float>() + volume[channel_axis].begin * largest.stride(channel_axis);
    for (const double error : pooled->read(volume, context.silent()).values()) {
      if (std::isnan(error) || error > *pixel) *pixel = static_cast<float>(error);
      ++pixel;
    }
  }
  return largest;
}

double error_limit_for(const Comparison& comparison, ErrorKind kind) {
  if (!comparison.labels.empty()) return 1;  // One wrong label is as wrong as another.
  const Metrics& metrics = comparison.metrics;
  double limit = metrics.max_abs;
  // The largest few in a hundred may saturate.
  Index spare = (comparison.mismatches - comparison.non_finite_mismatches) / 50;
  for (const ErrorBin& bin : comparison.histogram | std::views::reverse) {
    limit = std::min(limit, bin.high);
    spare -= bin.voxels;
    if (spare < 0) break;
  }
  if (kind == ErrorKind::relative) limit = std::min(metrics.max_relative, 1.0);
  if (kind == ErrorKind::ulp) limit = std::min(metrics.max_ulp, std::max(4.0, 20 * metrics.mean_ulp));
  return limit > 0 && std::isfinite(limit) ? limit : 1;
}

}  // namespace voxscope
