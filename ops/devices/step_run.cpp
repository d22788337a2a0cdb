#include "ops/devices/step_run.h"

#include <cmath>

#include "ops/devices/ascend/lowering.h"
#include "ops/devices/ascend/session.h"
#include "ops/devices/device_image.h"
#include "ops/sources/offload.h"
#include "ops/sources/piecewise.h"

namespace voxscope {
namespace {

bool is_lack_of_room(const Error& error) {
  const auto* of_device = dynamic_cast<const ascend::DeviceError*>(&error);
  return of_device != nullptr ? of_device->is_lack_of_memory() : error.code() == ErrorCode::too_large;
}

// Only CANN knows what an operator needs beside its tensors, so a slab that finds no room is halved and tried
// again. `work` also gets the most voxels that a slab may now have.
void in_slabs(const Region& all, const Context& context,
              const std::function<void(const Region& slab, Index most)>& work) {
  constexpr Index fewest = 256;
  Index most = std::clamp(context.memory_limit() / 128, fewest, Index{1} << 26);
  for (std::vector<Region> pending{all}; !pending.empty();) {
    const Region slab = pending.back();
    if (voxel_count(slab) > most) {
      pending.pop_back();
      pending.append_range(slabs(slab, most) | std::views::reverse);
      continue;
    }
    context.check_stop();
    try {
      work(slab, most);
      pending.pop_back();
    } catch (const Error& error) {
      if (!is_lack_of_room(error) || most <= fewest) throw;
      most = std::max(fewest, std::min(most, 2 * voxel_count(slab)) / 2);
    }
  }
}

// Its tensors have addresses, so that calls can be validated, and nothing behind them.
class Surveyor : public Offload {
 public:
  Surveyor(const StepImage& step, CallTotals& found) : step_(step), found_(found) {}

  const char* name() const override { return "survey"; }
  bool holds(const Tensor& /*tensor*/) const override { return true; }
  void copy(const Tensor& /*from*/, const Tensor& /*to*/, const std::vector<int>& /*mirrored*/,
            const Context& /*context*/) const override {}
  void fill(const Tensor& /*tensor*/, double /*value*/, const Context& /*context*/) const override {}

  void run(const Call& call, const Context& /*context*/) const override {
    ascend::require_lowering(call);
    found_.computes |= !ascend::only_moves(call);
    found_.estimate.add(call);
  }

  Tensor allocate(DType dtype, const Shape& shape, const Context& /*context*/) const override {
    ascend::require_device_size(shape);
    auto* first = reinterpret_cast<std::byte*>(next_address_);  // NOLINT(performance-no-int-to-ptr)
    next_address_ += 64 * divide_up(element_count(shape) * size_of(dtype), 64);
    return Tensor::wrap(dtype, shape, row_major_strides(shape), {first, [](std::byte*) {}});
  }

  Tensor fetch(const Source& source, const Region& region, const Context& context) const override {
    Tensor block = allocate(source.info().dtype, shape_of(region), context);
    found_.is_all_calls &= &source == step_.stand_in.get();
    found_.read_bytes += block.byte_size();
    return block;
  }

 private:
  const StepImage& step_;
  CallTotals& found_;
  mutable std::uintptr_t next_address_ = 4096;
};

class StepRun : public Offload {
 public:
  StepRun(const StepImage& step, const DeviceChoice& placement, Traffic& traffic)
      : step_(step), npu_(*placement.npu), checks_(placement.checks.get()), traffic_(traffic) {}

  const char* name() const override { return npu_.name(); }
  bool holds(const Tensor& tensor) const override { return npu_.holds(tensor); }

  void run(const Call& call, const Context& context) const override {
    if (!ascend::only_moves(call)) computed_ = true;
    if (const auto* sampling = std::get_if<SamplePoints>(&call)) note_fill(sampling->how.fill);
    const Context host = context.on(nullptr);
    ascend::run_lowered(call, lowering(host));
  }

  Tensor allocate(DType dtype, const Shape& shape, const Context& context) const override {
    return lowering(context).allocate(dtype, shape);
  }

  void copy(const Tensor& from, const Tensor& to, const std::vector<int>& mirrored,
            const Context& context) const override {
    const ascend::Lowering on = lowering(context);
    Tensor turned = from;
    for (const int axis : mirrored)
      turned =
          on.picked(turned, axis,
                    {std::from_range, std::views::iota(Index{0}, from.extent(axis)) | std::views::reverse});
    on.store(turned, to);
  }

  void fill(const Tensor& tensor, double value, const Context& context) const override {
    note_fill(value);
    lowering(context).fill(tensor, value);
  }

  Tensor fetch(const Source& source, const Region& region, const Context& context) const override {
    if (&source != step_.stand_in.get()) return read_whole(source, region, context);
    return input_ ? input_.crop(region)
                  : read_whole(*step_.input, region, context.on(nullptr).counting_in(nullptr));
  }

  StepVoxels compute(const CallTotals& surveyed, const Context& context) {
    const ImageInfo& info = step_.image->info();
    const DeviceImage* earlier = as_device_image(step_.input);
    if (earlier != nullptr) input_ = earlier->voxels_on(&npu_);
    const bool continues = static_cast<bool>(input_);
    // Slabs that overlap would send some voxels again.
    if (!input_ && surveyed.is_all_calls &&
        static_cast<double>(surveyed.read_bytes) > step_.input->info().byte_size() &&
        has_room_for(step_.input->info()))
      upload_input(context);
    StepVoxels result{surveyed.is_all_calls && has_room_for(info)
                          ? allocate(info.dtype, info.shape(), context)
                          : Tensor(info.dtype, info.shape())};
    in_slabs(info.region(), context, [&](const Region& slab, Index most) {
      most_ = most;
      Counters counters;
      fill_block(*step_.image, slab, result.voxels.crop(slab), context.on(this).counting_in(&counters));
      npu_.wait();
      result.clipped += counters.clipped;
    });
    if (continues) earlier->mark_passed_on();
    result.computed = computed_;
    result.has_special_fill = has_special_fill_;
    return result;
  }

 private:
  ascend::Lowering lowering(const Context& context) const {
    return {npu_, context, {&traffic_.uploaded_bytes, &traffic_.downloaded_bytes}, checks_, most_};
  }

  // The rest is for the slabs.
  bool has_room_for(const ImageInfo& image) const {
    return element_count(image.shape()) < ascend::most_device_elements &&
           image.byte_size() <= static_cast<double>(npu_.free_bytes()) / 3;
  }

  void upload_input(const Context& context) {
    const ImageInfo& info = step_.input->info();
    const ascend::Lowering on = lowering(context);
    input_ = on.allocate(info.dtype, info.shape());
    for_each_slab(*step_.input, info.region(), context,
                  [&](const Region& slab, const Tensor& voxels) { on.store(voxels, input_.crop(slab)); });
  }

  void note_fill(double value) const {
    if (!std::isfinite(value)) has_special_fill_ = true;
  }

  const StepImage& step_;
  const ascend::Npu& npu_;
  const ascend::FirstUseChecks* checks_;
  Traffic& traffic_;
  /// All of the input, if it is on the device.
  Tensor input_;
  Index most_ = 1;
  // A Source on the host may make its calls from several threads.
  mutable std::atomic<bool> computed_ = false;
  mutable std::atomic<bool> has_special_fill_ = false;
};

}  // namespace

CallTotals survey(const StepImage& step, const Context& context) {
  CallTotals all;
  in_slabs(step.image->info().region(), context, [&](const Region& slab, Index /*most*/) {
    CallTotals further = all;
    const Surveyor surveyor(step, further);
    read_block(*step.image, slab, context.on(&surveyor));
    all = further;
  });
  return all;
}

StepVoxels compute_on_device(const StepImage& step, const CallTotals& surveyed, const DeviceChoice& placement,
                             Traffic& traffic, const Context& context) {
  return StepRun(step, placement, traffic).compute(surveyed, context.on(nullptr).counting_in(nullptr));
}

}  // namespace voxscope
