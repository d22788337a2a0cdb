#include "ops/recognise/whole_labels.h"

#include <algorithm>

namespace voxscope {
namespace {

// Whether the values are among 256 that are spread evenly between two whole numbers.
bool came_from_bytes(const Fractions& fractions) {
  const auto is_whole = [](double value) { return std::abs(value - std::rint(value)) < 1e-3; };
  const double step = (fractions.high - fractions.low) / 255;
  return is_whole(fractions.low) && is_whole(fractions.high) &&
         std::ranges::all_of(fractions.values,
                             [&](double value) { return is_whole((value - fractions.low) / step); });
}

void round_into(const Tensor& from, const Tensor& to, const Context& context) {
  const std::vector<Span> parts = pieces({0, from.count()}, Index{1} << 16);
  parallel_for(std::ssize(parts), context, [&](Index part) {
    visit_real(from.dtype(), [&]<class T>(T) {
      const T* values = from.data<T>();
      T* rounded = to.data<T>();
      T latest{};
      T whole{};
      for (Index i = parts[part].begin; i < parts[part].end; ++i) {
        // Adding zero turns -0 into 0.
        if (values[i] != latest) whole = static_cast<T>(std::rint(static_cast<double>(values[i])) + 0.0);
        latest = values[i];
        rounded[i] = whole;
      }
    });
  });
}

}  // namespace

bool are_nearly_whole(const Fractions& fractions, double step) {
  if (fractions.furthest == 0) return true;
  const double largest = std::max(std::abs(fractions.low), std::abs(fractions.high));
  // Small values are no approximation of zero.
  if (largest < 0.5 || fractions.furthest >= 0.5) return false;
  const double range = std::max(largest, fractions.high - fractions.low);
  // A step of 1 or more cannot tell every whole number from the next, so rounding would invent ids.
  const auto fits = [&](double tried) { return tried < 1 && fractions.furthest <= tried / 2 + 2e-7 * range; };
  return fits(step) || fits(std::clamp(range / 32767, 2e-4, 0.5)) ||
         (came_from_bytes(fractions) && fits((fractions.high - fractions.low) / 255));
}

SourcePtr snapped(const SourcePtr& image) {
  ImageInfo info = image->info();
  info.meaning.value_step = 0;
  return computed_source(info, [image](const Region& region, const Tensor& voxels, const Context& context) {
    for (const Region& slab : slabs(region, slab_voxels(voxels.dtype()))) {
      const Tensor stored = image->read(slab, context.silent()).contiguous();
      const Tensor target = voxels.crop(relative_to(region, slab));
      const Tensor rounded = target.is_contiguous() ? target : Tensor(stored.dtype(), stored.shape());
      round_into(stored, rounded, context);
      if (!target.is_contiguous()) copy(rounded, target);
    }
  });
}

}  // namespace voxscope
