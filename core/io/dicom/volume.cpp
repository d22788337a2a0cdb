#include "core/io/dicom/volume.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <limits>
#include <stdexcept>

#include "core/io/dicom/pixels.h"
#include "core/io/files/disk_voxels.h"

namespace voxscope::dicom {
namespace {

constexpr Index chunk_values = 2048;

// The types to try, in order. A CT's header allows values that int16 cannot hold, but its pixels seldom have
// any, and int32 would take twice the memory.
std::vector<DType> candidate_dtypes(const Stack& stack) {
  const DType decoded = stack.positions[0][0].file->decoded_dtype();
  bool unchanged = true;
  bool whole = true;
  bool narrow = true;
  for (const std::vector<Slice>& repeats : stack.positions) {
    for (const Slice& slice : repeats) {
      unchanged &= slice.slope == 1 && slice.intercept == 0 && slice.file->decoded_dtype() == decoded;
      whole &= is_integer(slice.file->dtype) && slice.slope == std::floor(slice.slope) &&
               slice.intercept == std::floor(slice.intercept);
      narrow &= holds_exactly(DType::float32, slice.file->dtype);
    }
  }
  unchanged &= !stack.rewrites_padding;
  if (unchanged && (stack.even || stack.info.colour)) return {decoded};
  if (whole && stack.even) return {DType::int16, DType::int32, DType::float64};
  return {narrow ? DType::float32 : DType::float64};
}

bool is_padding(const std::optional<Padding>& padding, double value) {
  return padding && value >= padding->low && value <= padding->high;
}

struct Decoded {
  const Stack& stack;
  const Slice& slice;
  Tensor pixels = read_pixels(slice);

  void rescaled(Index first, std::span<double> values) const {
    to_doubles(pixels.dtype(), pixels.address(first), values);
    for (double& value : values) value = value * slice.slope + slice.intercept;
    if (!stack.rewrites_padding) return;
    std::ranges::replace_if(
        values, [&](double value) { return is_padding(slice.padding, value); },
        stack.info.meaning.padding->value);
  }
};

// Padding is no measurement, so beside it the nearer slice is taken whole.
void blend(std::span<double> values, std::span<const double> next, double weight,
           const std::optional<Padding>& padding) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!is_padding(padding, values[i]) && !is_padding(padding, next[i])) {
      values[i] += weight * (next[i] - values[i]);
    } else if (weight > 0.5 || (weight == 0.5 && is_padding(padding, values[i]))) {
      values[i] = next[i];
    }
  }
}

std::pair<double, double> range_of(DType dtype) {
  return visit_real(dtype, []<class T>(T) -> std::pair<double, double> {
    if constexpr (std::is_integral_v<T>)
      return {std::numeric_limits<T>::min(), static_cast<double>(std::numeric_limits<T>::max())};
    return {-INFINITY, INFINITY};
  });
}

// As voxels of `dtype` hold it. None if they cannot, since no voxel is padding then.
std::optional<Padding> padding_in(DType dtype, std::optional<Padding> padding) {
  const auto [lowest, highest] = range_of(dtype);
  if (!padding || padding->high < lowest || padding->low > highest) return std::nullopt;
  for (double* value : {&padding->value, &padding->low, &padding->high})
    *value = dtype == DType::float32 ? static_cast<float>(*value) : std::clamp(*value, lowest, highest);
  return padding;
}

// Returns false if a value does not fit. `upper` is needed only with a `weight` above 0.
bool fill_slice(const Tensor& target, const Decoded& lower, const Decoded* upper, double weight) {
  const DType dtype = target.dtype();
  if (weight == 0 && lower.pixels.dtype() == dtype && lower.slice.slope == 1 && lower.slice.intercept == 0 &&
      !lower.stack.rewrites_padding) {
    copy(lower.pixels, target);
    return true;
  }
  const auto [lowest, highest] = range_of(dtype);
  const bool round = is_integer(dtype);
  const Index area = target.extent(1) * target.extent(2);
  std::array<double, chunk_values> own{};
  std::array<double, chunk_values> next{};
  for (Index channel = 0; channel < target.extent(0); ++channel) {
    for (const Span& part : pieces({0, area}, chunk_values)) {
      const std::span values(own.data(), part.size());
      lower.rescaled(channel * area + part.begin, values);
      if (weight > 0) {
        upper->rescaled(channel * area + part.begin, std::span(next).first(part.size()));
        blend(values, next, weight, lower.stack.info.meaning.padding);
        if (round)
          std::ranges::transform(values, values.begin(), [](double value) { return std::round(value); });
      }
      if (std::ranges::any_of(values, [&](double value) { return value < lowest || value > highest; }))
        return false;
      from_doubles(values, dtype, target.address(channel * target.stride(0) + part.begin));
    }
  }
  return true;
}

// Where the decoded slices go.
class Volume {
 public:
  Volume(const ImageInfo& info, const Context& context)
      : info_(info), room_(context.reserve(info.byte_size())) {
    if (room_) {
      voxels_ = Tensor(info.dtype, info.shape());
    } else {
      scratch_ = std::make_shared<DiskFile>(info.byte_size());
    }
  }

  /// Room for (channels, y, x), to fill and then to `keep`.
  Tensor slice(Index frame, Index z) const {
    const Shape shape{info_.channels, info_.size[1], info_.size[0]};
    if (scratch_) return {info_.dtype, shape};
    return voxels_.view(shape, {voxels_.stride(channel_axis), voxels_.stride(y_axis), 1},
                        frame * voxels_.stride(frame_axis) + z * voxels_.stride(z_axis));
  }
  void keep(Index frame, Index z, const Tensor& filled) const {
    if (scratch_) scratch_->write((frame * info_.size[2] + z) * filled.byte_size(), filled.bytes());
  }

  SourcePtr source() const {
    if (!scratch_) return array_source({info_, voxels_}, room_);
    return disk_source(
        info_, {scratch_, "the unpacked series", 0, {info_.dtype}, stored_axes(ChannelOrder::within_slices)});
  }

 private:
  ImageInfo info_;
  std::shared_ptr<void> room_;
  Tensor voxels_;
  DiskFilePtr scratch_;
};

// Fills the grid's slices from one stored position up to the next.
bool fill_interval(const Stack& stack, Index frame, Index position, const Volume& volume) {
  const double from = stack.places[position];
  const double to = position + 1 < std::ssize(stack.places) ? stack.places[position + 1] : from + 1;
  const Decoded lower{stack, stack.positions[position][frame]};
  std::optional<Decoded> upper;
  for (auto z = static_cast<Index>(std::ceil(from)); static_cast<double>(z) < to; ++z) {
    const double weight = (static_cast<double>(z) - from) / (to - from);
    if (weight > 0 && !upper) upper.emplace(stack, stack.positions[position + 1][frame]);
    const Tensor target = volume.slice(frame, z);
    if (!fill_slice(target, lower, upper ? &*upper : nullptr, weight)) return false;
    volume.keep(frame, z, target);
  }
  return true;
}

bool fill(const Stack& stack, const Volume& volume, const Context& context) {
  const Index positions = std::ssize(stack.positions);
  const Index count = positions * stack.info.frames;
  std::atomic<bool> fits = true;
  // In batches, since progress is reported from this thread.
  for (const Span& batch : pieces({0, count}, 16 * context.threads())) {
    parallel_for(batch.size(), context, [&](Index i) {
      if (fits && !fill_interval(stack, (batch.begin + i) / positions, (batch.begin + i) % positions, volume))
        fits = false;
    });
    if (!fits) return false;
    context.report(static_cast<double>(batch.end) / static_cast<double>(count));
  }
  return true;
}

}  // namespace

OpenedImage open_volume(const Stack& stack, const Context& context) {
  // Only decoding shows whether a compressed slice is as large as its header claims.
  const Slice& first = stack.positions[0][0];
  if (first.file->codec != Codec::none && stack.info.byte_size() > 0x1p28) read_pixels(first);

  ImageInfo info = stack.info;
  for (const DType dtype : candidate_dtypes(stack)) {
    info.dtype = dtype;
    info.meaning.padding = padding_in(dtype, stack.info.meaning.padding);
    const Volume volume(info, context);
    if (fill(stack, volume, context)) return {volume.source(), stack.warnings};
  }
  throw std::logic_error("the widest type holds every value");
}

}  // namespace voxscope::dicom
