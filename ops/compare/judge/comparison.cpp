#include "ops/compare/judge/comparison.h"

#include <algorithm>
#include <atomic>
#include <cfloat>
#include <cstring>
#include <map>

#include "core/data/axis_order.h"
#include "core/data/components.h"
#include "core/data/error.h"
#include "core/data/exact_number.h"
#include "core/data/field_of_view.h"
#include "ops/compare/judge/hidden_faults.h"
#include "ops/compare/judge/pairs.h"
#include "ops/compare/judge/tensor_axes.h"
#include "ops/sources/results.h"

namespace voxscope {
namespace {

std::string describe_shape(const ImageInfo& info) {
  return describe_size(info.size) + " voxels" + (info.frames > 1 ? text(" in {} frames", info.frames) : "") +
         (info.channels > 1 ? text(" with {} channels", info.channels) : "");
}

std::string shape_difference(const ImageInfo& result, const ImageInfo& reference) {
  if (is_array(result) && is_array(reference) && array_shape_of(result) != array_shape_of(reference)) {
    return text("the result has shape {}, and the reference {}", describe(array_shape_of(result)),
                describe(array_shape_of(reference)));
  }
  return text("the result has {}, and the reference {}", describe_shape(result), describe_shape(reference));
}

std::string grid_difference(const ImageInfo& result, const ImageInfo& reference) {
  const Geometry& ours = result.geometry;
  const Geometry& theirs = reference.geometry;
  if (!has_grid(result) || !has_grid(reference)) return "";
  const double tolerance = grid_tolerance(theirs);
  std::vector<std::string> parts;
  const Vec3 spacing_gap = ours.spacing() - theirs.spacing();
  for (int axis = 0; axis < 3 && parts.empty(); ++axis) {
    if (std::abs(spacing_gap[axis]) * static_cast<double>(result.size[axis] - 1) > tolerance)
      parts.push_back(
          text("the spacing is {} against {}", describe_spacing(result), describe_spacing(reference)));
  }
  const double shift = largest_shift(ours, theirs, to_vec3(result.size));
  if (result.oriented == reference.oriented && shift > tolerance && !on_one_grid(reference, result)) {
    if (ours.orientation_code() != theirs.orientation_code())
      parts.push_back(
          text("the orientation is {} against {}", ours.orientation_code(), theirs.orientation_code()));
    if (length(ours.origin - theirs.origin) > tolerance)
      parts.push_back(
          text("the origin is ({}) against ({})", join(ours.origin, ", "), join(theirs.origin, ", ")));
    parts.push_back(text("voxels of one index lie up to {:.3g} mm apart", shift));
  }
  const auto [shorter, longer] = std::minmax(result.frame_step, reference.frame_step);
  if (result.frames > 1 && shorter > 0 && longer > 1.0001 * shorter)
    parts.push_back(
        text("frames are {:.6g} s apart against {:.6g} s", result.frame_step, reference.frame_step));
  return join(parts, "; ");
}

AxisOrder order_for(const ImageInfo& result, const ImageInfo& reference) {
  if (!has_grid(result) || !has_grid(reference) || result.oriented != reference.oriented) return {};
  return order_onto(result, reference).value_or(AxisOrder{});
}

using Overlaps = std::map<ExactNumber, LabelOverlap>;

Overlaps overlaps_in(const PairBlock& block) {
  Overlaps overlaps;
  block.for_each_run([&](const PairRun& run) {
    for (Index begin = 0, end = 0; begin < run.count && std::ssize(overlaps) <= Comparison::most_labels;
         begin = end) {
      ExactNumber ours = run.result[begin];
      ExactNumber theirs = run.reference[begin];
      end = begin + 1;
      if (std::max(std::abs(run.result[begin]), std::abs(run.reference[begin])) >= 0x1p53) {
        exact_values(block.result, inside(block.region, run.position(begin)), {&ours, 1});
        exact_values(block.reference, inside(block.region, run.position(begin)), {&theirs, 1});
      } else {
        while (end < run.count && run.result[end] == run.result[begin] &&
               run.reference[end] == run.reference[begin])
          ++end;
      }
      if (ours != 0 && std::isfinite(ours.to_double())) overlaps[ours].in_result += end - begin;
      if (theirs == 0 || !std::isfinite(theirs.to_double())) continue;
      overlaps[theirs].in_reference += end - begin;
      if (ours == theirs) overlaps[theirs].in_both += end - begin;
    }
  });
  return overlaps;
}

std::vector<LabelOverlap> label_overlaps(const Source& result, const Source& reference,
                                         const Context& context) {
  Overlaps all;
  for_each_pair_slab(result, reference, result.info().region(), context, [&](const auto& blocks) {
    std::vector<Overlaps> parts(blocks.size());
    parallel_for(std::ssize(blocks), context, [&](Index i) { parts[i] = overlaps_in(blocks[i]); });
    for (const auto& [label, part] : parts | std::views::join) {
      LabelOverlap& sum = all[label];
      sum = {label, sum.in_result + part.in_result, sum.in_reference + part.in_reference,
             sum.in_both + part.in_both};
    }
    return std::ssize(all) <= Comparison::most_labels;
  });
  if (std::ssize(all) > Comparison::most_labels) return {};
  std::vector<LabelOverlap> labels(std::from_range, all | std::views::values);
  std::ranges::stable_sort(labels, {}, &LabelOverlap::dice);
  return labels;
}

float error_at(const PairRun& run, Index i, ErrorKind kind, const cpu::UlpScale& ulp) {
  if (run.same(i)) return 0;
  const double reference = run.reference[i];
  double error = kind == ErrorKind::signed_error ? run.gap(i) : std::abs(run.gap(i));
  if (!std::isfinite(run.result[i]) || !std::isfinite(reference)) return static_cast<float>(error);
  if (kind == ErrorKind::relative) error = reference == 0 ? 1 : error / std::abs(reference);
  if (kind == ErrorKind::ulp) error /= ulp_at(reference, ulp);
  return static_cast<float>(std::clamp<double>(error, -FLT_MAX, FLT_MAX));
}

// Such as a bfloat16 result that was saved as float32. Whole numbers fit any type, and say nothing.
std::optional<DType> held_precision(const Source& result, const Source& reference,
                                    const Comparison& comparison, const Context& context) {
  if (size_of(comparison.tolerance.precision) <= 2 || comparison.voxels < 16) return {};
  for (const DType narrow : {DType::bfloat16, DType::float16}) {
    const auto fits = [&](double value) { return std::isnan(value) || rounded_to(narrow, value) == value; };
    for (const auto& [worst, side] :
         {std::pair{&VoxelError::result, &PairRun::result}, {&VoxelError::reference, &PairRun::reference}}) {
      if (!std::ranges::all_of(comparison.worst,
                               [&](const VoxelError& voxel) { return fits((voxel.*worst).to_double()); }))
        continue;
      std::atomic<Index> fractions = 0;
      const auto holds = [&](const PairRun& run) {
        const std::span values(run.*side, run.count);
        fractions += std::ranges::count_if(
            values, [](double value) { return std::abs(4 * value - std::trunc(4 * value)) > 0; });
        return std::ranges::all_of(values, fits);
      };
      if (all_runs(result, reference, context, holds) && fractions >= 8) return narrow;
    }
  }
  return {};
}

std::optional<Cause> hidden_fault(const Source& result, const Source& reference, const Comparison& comparison,
                                  const Context& context) {
  const auto is_nan = [](const PairRun& run) {
    return std::ranges::all_of(std::span(run.result, run.count),
                               [](double value) { return std::isnan(value); });
  };
  if (comparison.non_finite_matches == comparison.voxels && all_runs(result, reference, context, is_nan))
    return Cause{"non-finite", "Every value of both is NaN."};
  // Limits of the user's own are the whole rule.
  if (comparison.options.rtol || comparison.options.atol || comparison.options.noise > 0 ||
      comparison.tolerance.rtol == 0)
    return {};
  if (std::optional<Cause> flushed = flushed_values(result, reference, comparison, context)) return flushed;
  return one_sided_errors(result, reference, comparison, context);
}

Comparison judged(const SourcePtr& result, const SourcePtr& reference, Tolerance tolerance,
                  const ValueScales& survey, const CompareOptions& options, const Context& context) {
  const Region all = reference->info().region();
  Comparison comparison = options.brief
                              ? compare_planes(result, reference, tolerance, survey, context)
                              : compare_voxels(*result, *reference, all, tolerance, survey, context);
  // Where most voxels fail already, a few more would change nothing.
  if (!options.atol && options.noise == 0 && is_floating(tolerance.precision) && tolerance.rtol > 0 &&
      4 * comparison.mismatches < comparison.voxels) {
    if (const auto quiet = quiet_slices(*reference, comparison, context.silent()); !quiet.empty()) {
      tolerance.tighten(quiet, reference->info().shape());
      comparison =
          compare_voxels(*result, *reference, all, tolerance, survey, context.silent(), options.brief);
    }
  }
  comparison.options = options;
  if (comparison.mismatches == 0)
    comparison.hidden_fault = hidden_fault(*result, *reference, comparison, context.silent());
  if (!comparison.values_match() && is_floating(tolerance.precision) && !options.brief && options.noise == 0)
    comparison.held_precision = held_precision(*result, *reference, comparison, context.silent());
  return comparison;
}

ImageInfo if_uncertain(ImageInfo info, Kind kind) {
  if (!info.kind_certain) info.kind = kind;
  return info;
}

// Fractions come out of arithmetic, so they get its tolerance, however solid their regions are.
bool fractions_pose_as_labels(const Source& result, const Source& reference, const Context& context) {
  const auto may_be_labels = [](const ImageInfo& info) {
    return info.kind == Kind::labels || !info.kind_certain;
  };
  const auto may_pose = [](const ImageInfo& info) { return is_floating(info.dtype) && !info.kind_stated; };
  const ImageInfo& ours = result.info();
  const ImageInfo& theirs = reference.info();
  if (!may_be_labels(ours) || !may_be_labels(theirs) || !(may_pose(ours) || may_pose(theirs)) ||
      ours.shape() != theirs.shape())
    return false;
  const auto are_whole = [](const double* values, Index count) {
    // Most runs of a label map hold one value.
    if (std::memcmp(values, values + 1, (count - 1) * sizeof(double)) == 0) count = 1;
    for (Index i = 0; i < count; ++i) {
      if ((i == 0 || values[i] != values[i - 1]) && std::abs(values[i] - std::trunc(values[i])) > 0)
        return false;
    }
    return true;
  };
  return !all_runs(result, reference, context.silent(), [&](const PairRun& run) {
    return (!may_pose(ours) || are_whole(run.result, run.count)) &&
           (!may_pose(theirs) || are_whole(run.reference, run.count));
  });
}

SourcePtr as_intensities(const SourcePtr& image) {
  ImageInfo info = image->info();
  info.set_kind(Kind::image, "the values are not all whole numbers");
  return with_info(image, info);
}

}  // namespace

bool has_grid(const ImageInfo& info) {
  return info.oriented || (info.has_spacing && info.geometry != Geometry{});
}

SourcePtr aligned_with(const SourcePtr& result, const ImageInfo& reference) {
  SourcePtr aligned = with_axes_of(reordered(result, order_for(result->info(), reference)), reference);
  const Meaning& meaning = reference.meaning;
  if (meaning.components == Components::vector && meaning.basis)
    return with_vectors_in(aligned, *meaning.basis);
  const bool triangle =
      meaning.components == Components::lower_triangle || meaning.components == Components::upper_triangle;
  return triangle ? with_tensors_as(aligned, meaning.components) : aligned;
}

Comparison compare(const SourcePtr& result, const SourcePtr& reference, const CompareOptions& options,
                   const Context& context) {
  const SourcePtr aligned = aligned_with(result, reference->info());
  if (fractions_pose_as_labels(*aligned, *reference, context))
    return compare(as_intensities(result), as_intensities(reference), options, context);
  const ImageInfo& ours = aligned->info();
  const ImageInfo& theirs = reference->info();
  const ValueScales survey = value_scales_of(*reference, context);
  const auto tolerance_if = [&](Kind kind) {
    return tolerance_for(if_uncertain(ours, kind), if_uncertain(theirs, kind), survey, options);
  };
  const Tolerance tolerance = tolerance_if(Kind::image);
  if (ours.shape() != theirs.shape() || array_shapes_differ(ours, theirs))
    return {ours, theirs, options, tolerance, false, shape_difference(ours, theirs)};

  Comparison comparison = judged(aligned, reference, tolerance, survey, options, context);
  comparison.grid_difference =
      order_for(result->info(), theirs) == AxisOrder{}
          ? grid_difference(ours, theirs)
          : text("the same voxels are stored in another order, {} against {}, and were compared by position",
                 result->info().geometry.orientation_code(), theirs.geometry.orientation_code());
  if (const Tolerance strict = tolerance_if(Kind::labels);
      comparison.match() && strict.rule != tolerance.rule &&
      compare_voxels(*aligned, *reference, ours.region(), strict, survey, context.silent()).mismatches > 0) {
    within("they match as images, and not as label maps",
           [&] { certain_kind(ours.kind_certain ? theirs : ours); });
  }
  if (ours.kind == Kind::labels && theirs.kind == Kind::labels && !options.brief)
    comparison.labels = label_overlaps(*aligned, *reference, context.silent());
  return comparison;
}

SourcePtr error_map(const SourcePtr& result, const SourcePtr& reference, ErrorKind kind,
                    std::optional<DType> precision) {
  const SourcePtr aligned = aligned_with(result, reference->info());
  const ImageInfo& ours = aligned->info();
  const ImageInfo& theirs = reference->info();
  if (ours.shape() != theirs.shape())
    fail(ErrorCode::bad_argument, "an error map needs one shape, but {}", shape_difference(ours, theirs));
  const cpu::UlpScale ulp =
      ulp_scale(tolerance_for(ours, theirs, {.scales = {{}}}, {.precision = precision}).precision);
  const ImageInfo info = other_quantity(theirs, DType::float32, Kind::image, "an error");
  return computed_source(info, [=](const Region& region, const Tensor& voxels, const Context& context) {
    const auto fill_run = [&](const PairRun& run) {
      auto* errors = voxels.data<float>() + offset_of(voxels, inside(region, run.first));
      const Index stride = voxels.stride(x_axis);
      for (Index i = 0; i < run.count; ++i) errors[i * stride] = error_at(run, i, kind, ulp);
    };
    for_each_pair_slab(*aligned, *reference, region, context.silent(), [&](const auto& blocks) {
      parallel_for(std::ssize(blocks), context.silent(), [&](Index i) { blocks[i].for_each_run(fill_run); });
      return true;
    });
  });
}

}  // namespace voxscope
