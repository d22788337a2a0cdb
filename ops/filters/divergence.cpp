#include <cmath>

#include "core/data/error.h"
#include "ops/cpu/flat.h"
#include "ops/cpu/formula_rows.h"
#include "ops/measure/statistics.h"
#include "ops/sources/results.h"
#include "ops/sources/sources.h"

namespace voxscope {
namespace {

// An image as probabilities: (value + epsilon) / total.
class Distribution {
 public:
  Distribution(SourcePtr image, double epsilon, const std::string& title, const Context& context)
      : image_(std::move(image)), epsilon_(epsilon) {
    const Statistics measures = measure(*image_, {}, context);
    if (measures.not_finite > 0) {
      fail(ErrorCode::bad_argument, "{} has {} values that are NaN or infinite; a distribution has none",
           title, measures.not_finite);
    }
    if (measures.min + epsilon < 0) {
      fail(ErrorCode::bad_argument,
           "{} goes down to {:.7g}, and a probability cannot be negative; raise every value with an epsilon "
           "of at least {}",
           title, measures.min, -measures.min);
    }
    total_ = (measures.moments.mean + epsilon) * static_cast<double>(measures.moments.count);
    if (!(total_ > 0) || std::isinf(total_)) {
      fail(ErrorCode::bad_argument, "{} sums to {}; a distribution needs a finite sum above 0", title,
           total_);
    }
  }

  /// Contiguous float64.
  Tensor read(const Region& region, const Context& context) const {
    Tensor values(DType::float64, shape_of(region));
    dispatch(Cast{image_->read(region, context), values}, context);
    cpu::for_each_run(values.count(), context, [&](Span run) {
      for (double& value : std::span(values.data<double>() + run.begin, run.size())) {
        value = (value + epsilon_) / total_;
      }
    });
    return values;
  }

 private:
  SourcePtr image_;
  double epsilon_;
  double total_ = 0;
};

// Where P is 0 the divergence is 0 whatever Q is, but the operator would multiply 0 by the logarithm of 0.
void take_logarithms(const Tensor& q, const Tensor& p, const Context& context) {
  cpu::for_each_run(q.count(), context, [&](Span run) {
    for (Index i = run.begin; i < run.end; ++i) {
      if (p.data<double>()[i] == 0) q.data<double>()[i] = 1;
    }
    cpu::log_row(q.data<double>() + run.begin, run.size());
  });
}

SourcePtr divergence_map(const Distribution& p, const Distribution& q, ImageInfo info, bool gradient) {
  info.dtype = DType::float64;
  return computed_source(info, [=](const Region& region, const Tensor& voxels, const Context& context) {
    for (const Region& box : slabs(region, slab_voxels(DType::float64))) {
      const Tensor target = p.read(box, context);
      const Tensor out = voxels.crop(relative_to(region, box));
      if (gradient) {
        // The gradient needs only the shape of log Q.
        const Tensor one = Tensor::of(DType::float64, {}, {1});
        dispatch(KlDivBackward{one, target, target, Reduction::sum, false, out}, context);
        continue;
      }
      const Tensor log_q = q.read(box, context);
      take_logarithms(log_q, target, context);
      dispatch(KlDiv{log_q, target, Reduction::none, false, out}, context);
    }
  });
}

SourcePtr second_image(const Settings& settings, const ImageInfo& input) {
  if (!settings.has("q")) {
    ImageInfo flat = input;
    flat.dtype = DType::uint8;
    return array_source({flat, broadcast_to(Tensor::of(flat.dtype, {}, {1}), flat.shape())});
  }
  SourcePtr q = on_grid_of(input, settings.image("q"), "Q");
  const ImageInfo& other = q->info();
  if (other.shape() != input.shape()) {
    fail(ErrorCode::bad_argument,
         "Q has {} frames of {} channels, and the input {} of {}; they must be equal", other.frames,
         other.channels, input.frames, input.channels);
  }
  return q;
}

Outcome divergence(const SourcePtr& input, const Settings& settings, const Context& context) {
  const ImageInfo& before = input->info();
  const SourcePtr second = second_image(settings, before);
  const Distribution p(input, settings.number("epsilon"), "P", context);
  const Distribution q(second, settings.number("epsilon"), "Q", context);
  const bool gradient = settings.flag("gradient");
  const ImageInfo after = other_quantity(before, blended_dtype(before.dtype), Kind::image,
                                         gradient ? "a gradient" : "a divergence");
  const SourcePtr map = divergence_map(p, q, after, gradient);
  if (gradient) return {cast_source(map, after.dtype), "the derivative by log Q"};

  const Statistics terms = measure(*map, {}, context);
  const double total =
      terms.not_finite > 0 ? INFINITY : terms.moments.mean * static_cast<double>(terms.moments.count);
  Outcome outcome{cast_source(map, after.dtype), text("P log(P / Q){}, {:.6g} nats in all",
                                                      settings.has("q") ? "" : " with Q uniform", total)};
  if (terms.not_finite > 0) {
    outcome.notices.emplace_back(
        NoticeCode::not_finite,
        text("{} voxels are infinite, because only Q is 0 there; an epsilon avoids that", terms.not_finite));
  }
  return outcome;
}

}  // namespace

FilterSpec divergence_filter() {
  return {
      .id = "divergence",
      .title = "KL divergence",
      .topic = Topic::operators,
      .summary = "Map the Kullback-Leibler divergence of one image from another",
      .other_names = "KL, relative entropy",
      .description =
          "The input P and the image Q are each divided by their sum. The map is P log(P / Q), so it adds up "
          "to the divergence; it is 0 where P is 0, and infinite where only Q is. Both must lie on one grid.",
      .input_use = always<InputUse::repeatedly>,
      .parameters =
          {
              {.name = "q",
               .label = "Q",
               .help = "The image to compare with. In the window, Q is uniform until one is chosen.",
               .type = ParameterType::image,
               .positional = true},
              {.name = "epsilon",
               .label = "Epsilon",
               .help =
                   "Added to every value of both images first, to fill empty voxels or lift negative ones.",
               .default_value = 0.0,
               .range = {.min = 0}},
              {.name = "gradient",
               .label = "Gradient",
               .help = "Give the derivative of the divergence by log Q instead, which is -P.",
               .type = ParameterType::flag,
               .default_value = false},
          },
      .examples = {{"truth.nii.gz predicted.nii.gz kl.nii.gz", "where the prediction falls short"},
                   {"p.npy q.npy grad.npy --gradient", "what a network that outputs log Q would receive"}},
      .apply = divergence,
  };
}

}  // namespace voxscope
