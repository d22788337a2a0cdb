#include "core/io/dicom/volume.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>

#include "core/io/dicom/lookup.h"
#include "core/io/dicom/pixels.h"
#include "core/io/dicom/segmentation.h"
#include "core/io/files/volume_store.h"

namespace voxscope::dicom {
namespace {

constexpr Index chunk_values = 2048;

// The types to try, in order. A CT's header allows values that int16 cannot hold, but its pixels seldom have
// any, and int32 would take twice the memory.
std::vector<DType> candidate_dtypes(const Stack& stack) {
  const DType decoded = decoded_dtype(stack.positions[0][0]);
  bool unchanged = true;
  bool whole = true;
  bool narrow = true;
  for (const std::vector<Slice>& repeats : stack.positions) {
    for (const Slice& slice : repeats) {
      unchanged &= slice.slope == 1 && slice.intercept == 0 && decoded_dtype(slice) == decoded;
      whole &= is_integer(decoded_dtype(slice)) && slice.slope == std::floor(slice.slope) &&
               slice.intercept == std::floor(slice.intercept);
      narrow &= holds_exactly(DType::float32, decoded_dtype(slice));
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
  /// Contiguous.
  Tensor pixels;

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

// Remembers the latest frame, which in a mosaic holds the next slice too.
class Decoder {
 public:
  Decoder(const Stack& stack, const PixelReader& reader) : stack_(stack), reader_(reader) {}

  Decoded decode(const Slice& slice) {
    if (latest_ == nullptr || latest_->file != slice.file || latest_->frame != slice.frame)
      frame_ = reader_.read(slice);
    latest_ = &slice;
    const Tensor own = frame_.view({frame_.extent(0), slice.rows, slice.columns},
                                   row_major_strides(frame_.shape()), slice.first_pixel);
    if (!slice.upside_down) return {stack_, slice, own.contiguous()};
    const Tensor upright(own.dtype(), own.shape());
    copy(own, upright, {1});
    return {stack_, slice, upright};
  }

 private:
  const Stack& stack_;
  const PixelReader& reader_;
  const Slice* latest_ = nullptr;
  Tensor frame_;
};

// Fills the grid's slices from one stored position up to the next.
bool fill_interval(const Stack& stack, Index frame, Index position, Decoder& decoder,
                   const VolumeStore& store) {
  const double from = stack.places[position];
  const double to = position + 1 < std::ssize(stack.places) ? stack.places[position + 1] : from + 1;
  const Decoded lower = decoder.decode(stack.positions[position][frame]);
  std::optional<Decoded> upper;
  for (auto z = static_cast<Index>(std::ceil(from)); static_cast<double>(z) < to; ++z) {
    const double weight = (static_cast<double>(z) - from) / (to - from);
    if (weight > 0 && !upper) upper.emplace(decoder.decode(stack.positions[position + 1][frame]));
    const Tensor target = store.slice(frame, z);
    if (!fill_slice(target, lower, upper ? &*upper : nullptr, weight)) return false;
    store.keep(frame, z, target);
  }
  return true;
}

bool fill(const Stack& stack, const PixelReader& reader, const VolumeStore& store, const Context& context) {
  const Index positions = std::ssize(stack.positions);
  const std::vector<Span> runs = pieces({0, positions}, stack.positions[0][0].is_tile() ? positions : 1);
  return run_all(std::ssize(runs) * stack.info.frames, context, [&](Index i) {
    Decoder decoder(stack, reader);
    const Span run = runs[i % std::ssize(runs)];
    for (Index position = run.begin; position < run.end; ++position) {
      if (!fill_interval(stack, i / std::ssize(runs), position, decoder, store)) return false;
    }
    return true;
  });
}

}  // namespace

OpenedImage open_volume(const Stack& stack, const Context& context) {
  const PixelReader reader(stack, context);
  // Only decoding shows whether a compressed slice is as large as its header claims.
  const Slice& first = stack.positions[0][0];
  if (first.file->codec != Codec::none && stack.info.byte_size() > 0x1p28) reader.read(first);
  if (stack.segmentation) return {open_segmentation(stack, reader, context), stack.notices};

  ImageInfo info = stack.info;
  for (const DType dtype : candidate_dtypes(stack)) {
    info.dtype = dtype;
    info.meaning.padding = padding_in(dtype, stack.info.meaning.padding);
    const VolumeStore store(info, context);
    if (fill(stack, reader, store, context)) return {store.source(), stack.notices};
  }
  throw std::logic_error("the widest type holds every value");
}

Image read_middle_slice(const Stack& stack, const Context& context) {
  const std::vector<Slice>& middle = stack.positions[stack.positions.size() / 2];
  Stack one{.info = stack.info,
            .positions = {stack.segmentation ? middle : std::vector{middle[0]}},
            .places = {0},
            .rewrites_padding = stack.rewrites_padding,
            .segmentation = stack.segmentation};
  one.info.frames = 1;
  one.info.size[2] = 1;
  one.info.geometry.origin = stack.info.geometry.to_world({0, 0, stack.places[stack.places.size() / 2]});
  const SourcePtr source = open_volume(one, context).source;
  return {source->info(), source->read(source->info().region(), context)};
}

}  // namespace voxscope::dicom
