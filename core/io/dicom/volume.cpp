#include "core/io/dicom/volume.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <limits>

#include "core/io/dicom/pixels.h"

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
  if (unchanged && (stack.even || stack.info.colour)) return {decoded};
  if (whole && stack.even) return {DType::int16, DType::int32, DType::float64};
  return {narrow ? DType::float32 : DType::float64};
}

struct Decoded {
  const Slice& slice;
  Tensor pixels = read_pixels(slice);

  void rescaled(Index first, std::span<double> values) const {
    to_doubles(pixels.dtype(), pixels.address(first), values);
    for (double& value : values) value = value * slice.slope + slice.intercept;
  }
};

// Returns false if a value does not fit. `upper` is needed only with a `weight` above 0.
bool fill_slice(const Tensor& target, const Decoded& lower, const Decoded* upper, double weight) {
  const DType dtype = target.dtype();
  if (weight == 0 && lower.pixels.dtype() == dtype && lower.slice.slope == 1 && lower.slice.intercept == 0) {
    copy(lower.pixels, target);
    return true;
  }
  const auto [lowest, highest] = visit_real(dtype, []<class T>(T) -> std::pair<double, double> {
    if constexpr (std::is_integral_v<T>)
      return {std::numeric_limits<T>::min(), static_cast<double>(std::numeric_limits<T>::max())};
    return {-INFINITY, INFINITY};
  });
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
        for (Index i = 0; i < part.size(); ++i) values[i] += weight * (next[i] - values[i]);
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

// Fills the grid's slices from one stored position up to the next.
bool fill_interval(const Stack& stack, Index frame, Index position, const Tensor& voxels) {
  const double from = stack.places[position];
  const double to = position + 1 < std::ssize(stack.places) ? stack.places[position + 1] : from + 1;
  const Decoded lower{stack.positions[position][frame]};
  std::optional<Decoded> upper;
  for (auto z = static_cast<Index>(std::ceil(from)); static_cast<double>(z) < to; ++z) {
    const double weight = (static_cast<double>(z) - from) / (to - from);
    if (weight > 0 && !upper) upper.emplace(stack.positions[position + 1][frame]);
    const Tensor target =
        voxels.view(lower.pixels.shape(), {voxels.stride(channel_axis), voxels.stride(y_axis), 1},
                    frame * voxels.stride(frame_axis) + z * voxels.stride(z_axis));
    if (!fill_slice(target, lower, upper ? &*upper : nullptr, weight)) return false;
  }
  return true;
}

bool fill(const Stack& stack, const Tensor& voxels, const Context& context) {
  const Index positions = std::ssize(stack.positions);
  const Index count = positions * stack.info.frames;
  std::atomic<bool> fits = true;
  // In batches, since progress is reported from this thread.
  for (const Span& batch : pieces({0, count}, 16 * thread_count())) {
    parallel_for(batch.size(), context, [&](Index i) {
      if (fits && !fill_interval(stack, (batch.begin + i) / positions, (batch.begin + i) % positions, voxels))
        fits = false;
    });
    if (!fits) return false;
    context.report(static_cast<double>(batch.end) / static_cast<double>(count));
  }
  return true;
}

}  // namespace

Image read_volume(const Stack& stack, const Context& context) {
  // Only decoding shows whether a compressed slice is as large as its header claims.
  const Slice& first = stack.positions[0][0];
  if (first.file->codec != Codec::none && stack.info.byte_size() > 0x1p28) read_pixels(first);

  Image image{.info = stack.info, .warnings = stack.warnings};
  for (const DType dtype : candidate_dtypes(stack)) {
    image.info.dtype = dtype;
    const Tensor voxels(dtype, image.info.shape());
    if (!fill(stack, voxels, context)) continue;
    image.voxels = voxels;
    break;
  }
  return image;
}

}  // namespace voxscope::dicom
