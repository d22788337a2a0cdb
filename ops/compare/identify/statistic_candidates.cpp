#include <algorithm>
#include <cmath>

#include "core/base/text.h"
#include "ops/compare/identify/candidates.h"
#include "ops/compare/judge/tensor_axes.h"
#include "ops/sources/sources.h"

namespace voxscope {
namespace {

// The voxels in the axes of the array that they were read from.
Tensor as_array(const Source& source, const Context& context) {
  const ImageInfo& info = source.info();
  context.require_memory(info.byte_size(), "an image whose statistics are tried");
  const Tensor voxels = source.read(info.region(), context);
  Shape strides;
  for (const int axis : array_axes_of(info)) strides.push_back(voxels.stride(axis));
  return voxels.view(array_shape_of(info), strides);
}

// The reverse, for any tensor with as many elements.
SourcePtr as_image(const Tensor& values, ImageInfo info) {
  const Shape array_strides = row_major_strides(array_shape_of(info));
  Shape strides(image_rank, 1);
  for (std::size_t i = 0; const int axis : array_axes_of(info)) strides[axis] = array_strides[i++];
  info.dtype = values.dtype();
  return array_source({info, values.view(info.shape(), strides)});
}

// With or without keepdim. A file may drop leading ones.
bool leaves(const Shape& input, const std::vector<Index>& dim, const Shape& output) {
  Shape kept = input;
  Shape squeezed;
  for (Index axis = 0; axis < std::ssize(input); ++axis)
    std::ranges::contains(dim, axis) ? void(kept[axis] = 1) : squeezed.push_back(input[axis]);
  const auto is_output = [&](const Shape& shape) {
    const Shape bare = without_leading_ones(output);
    return without_leading_ones(shape) == bare && (output.size() <= shape.size() || bare.empty());
  };
  return is_output(kept) || is_output(squeezed);
}

class Statistics {
 public:
  Statistics(const SourcePtr& input, const Source& output, const Context& context)
      : context_(context), output_(output.info()), outputs_(as_array(output, context).contiguous()) {
    const DType dtype = input->info().dtype;
    input_ = as_array(
        *cast_source(input, holds_exactly(DType::float32, dtype) ? DType::float32 : DType::float64), context);
  }

  void add(const std::vector<Index>& dim, std::vector<Candidate>& candidates) const {
    std::vector<bool> chosen(input_.rank());
    for (const Index axis : dim) chosen[axis] = true;
    const Tensor lines = with_axes_first(input_, chosen);
    const std::string over = text("over dim {}", join(dim, ", "));
    const std::vector<Sample> samples = samples_of(lines, static_cast<int>(dim.size()));
    for (const Index correction : corrections(samples)) {
      for (const bool root : {false, true}) {
        candidates.push_back(
            {{root ? "deviation" : "variance",
              text("{} {} with correction {}", root ? "standard deviation" : "variance", over, correction),
              {text("PyTorch {}(correction={})", root ? "std" : "var", correction),
               text("NumPy {}(ddof={})", root ? "std" : "var", correction)},
              dim,
              {{"correction", correction}}},
             [=, *this] { return variance(dim, correction, root); }});
      }
    }
    for (const Index k : ranks(samples)) {
      candidates.push_back(
          {{"kthvalue",
            text("kthvalue {} with k = {} of {}", over, k, input_.count() / outputs_.count()),
            {"PyTorch kthvalue"},
            dim,
            {{"k", k}}},
           [=, *this] { return kth(lines, static_cast<int>(dim.size()), k); }});
    }
  }

 private:
  // An output, and the inputs that it would come from.
  struct Sample {
    double output = 0;
    std::vector<double> inputs;
  };

  std::vector<Sample> samples_of(const Tensor& lines, int axes) const {
    const Index count = outputs_.count();
    const Index taken =
        std::clamp<Index>((1 << 20) / (lines.count() / count), 1, std::min<Index>(count, 512));
    std::vector<Sample> samples;
    for (Index i = 0; i < taken; ++i) {
      const Index output = (2 * i + 1) * count / (2 * taken);
      Tensor line = lines;
      for (Index axis = lines.rank() - 1, rest = output; axis >= axes;
           rest /= lines.extent(static_cast<int>(axis--))) {
        const Index at = rest % lines.extent(static_cast<int>(axis));
        line = line.slice(static_cast<int>(axis), {at, at + 1});
      }
      Sample sample{ExactNumber::at(outputs_.dtype(), outputs_.address(output)).to_double(), line.values()};
      const auto is_finite = [](double value) { return std::isfinite(value); };
      if (is_finite(sample.output) && std::ranges::all_of(sample.inputs, is_finite))
        samples.push_back(std::move(sample));
    }
    return samples;
  }

  // The two usual ones, and any other that the outputs suggest.
  static std::vector<Index> corrections(const std::vector<Sample>& samples) {
    double squares = 0;
    double outputs = 0;
    double count = 0;
    for (const auto& [output, inputs] : samples) {
      count = static_cast<double>(inputs.size());
      const double mean = std::ranges::fold_left(inputs, 0.0, std::plus{}) / count;
      for (const double value : inputs) squares += (value - mean) * (value - mean);
      outputs += output;
    }
    const double suggested = std::round(count - squares / outputs);
    if (suggested >= 2 && suggested <= 8 && suggested < count) return {1, 0, static_cast<Index>(suggested)};
    return {1, 0};
  }

  // The one whose values come nearest, which allows for rounding and for ties.
  static std::vector<Index> ranks(std::vector<Sample> samples) {
    if (samples.empty()) return {};
    std::vector<double> errors(samples[0].inputs.size());
    for (auto& [output, inputs] : samples) {
      std::ranges::sort(inputs);
      for (std::size_t i = 0; i < inputs.size(); ++i) errors[i] += std::abs(inputs[i] - output);
    }
    return {1 + (std::ranges::min_element(errors) - errors.begin())};
  }

  SourcePtr variance(const std::vector<Index>& dim, Index correction, bool root) const {
    Var call{input_, dim, correction};
    const Tensor values = call.out = Tensor(input_.dtype(), output_shape(call));
    dispatch(call, context_);
    SourcePtr image = as_image(values, output_);
    if (!root) return image;
    return pointwise_source(image, values.dtype(), [](std::span<double> numbers, Index /*channel*/) {
      for (double& number : numbers) number = std::sqrt(number);
    });
  }

  SourcePtr kth(const Tensor& lines, int axes, Index k) const {
    const Tensor values(lines.dtype(), {lines.shape().begin() + axes, lines.shape().end()});
    dispatch(KthOverAxes{lines, axes, k, values}, context_);
    return as_image(values, output_);
  }

  Context context_;
  ImageInfo output_;
  Tensor outputs_;
  Tensor input_;
};

}  // namespace

std::vector<Candidate> statistic_candidates(const SourcePtr& input, const Source& output,
                                            const Context& context) {
  const Shape from = array_shape_of(input->info());
  const bool both_arrays = is_array(input->info()) && is_array(output.info());
  // An image's five axes stand for an array of any rank.
  const Shape to =
      both_arrays ? array_shape_of(output.info()) : without_leading_ones(array_shape_of(output.info()));
  std::optional<Statistics> statistics;
  std::vector<Candidate> candidates;
  for (unsigned chosen = 1; chosen < 1U << from.size(); ++chosen) {
    std::vector<Index> dim;
    for (Index axis = 0; axis < std::ssize(from); ++axis) {
      if ((chosen >> axis & 1) != 0) dim.push_back(axis);
    }
    // An axis of one value changes nothing, but it may be dropped with the others.
    std::vector<Index> long_axes = dim;
    std::erase_if(long_axes, [&](Index axis) { return from[axis] == 1; });
    const auto is_listed = [&](const Candidate& other) { return other.operation.dim == long_axes; };
    if (long_axes.empty() || !leaves(from, dim, to) || std::ranges::any_of(candidates, is_listed)) continue;
    if (!statistics) statistics.emplace(input, output, context);
    statistics->add(long_axes, candidates);
  }
  return candidates;
}

}  // namespace voxscope
