#include "app/library/comparing/comparing.h"

#include "app/library/compare.h"
#include "app/library/open.h"
#include "core/data/error.h"
#include "core/pipeline/read_parameters.h"
#include "ops/compare/judge/tensor_axes.h"
#include "ops/compare/wording.h"

namespace voxscope {

ComparisonResult compare_images(const SourcePtr& result, const SourcePtr& reference,
                                const CompareOptions& options, const Context& context,
                                const SourcePtr& input) {
  ComparisonResult found{compare(result, reference, options, context)};
  found.causes = find_causes(result, reference, found.comparison, context);
  if (input) found.computed = identify_both({input, input}, result, reference, context);
  return found;
}

ReadOptions reading_for(const ComparedPath& side) {
  ReadOptions read = side.read;
  if (!read.raw_dtype && read.raw_shape.empty()) return read;
  // Bare voxels may start as some format does by chance, but then they have just the size that was given.
  std::error_code unreadable;
  if (read.raw_dtype &&
      claimed_bytes(*read.raw_dtype, read.raw_shape) == static_cast<double>(file_size(side.path, unreadable)))
    return read;
  read.raw_dtype.reset();
  read.raw_shape.clear();
  return within(side.path.string(), [&] { return find_format({side.path, read}); }) != nullptr ? read
                                                                                               : side.read;
}

OpenedImage open_compared(const ComparedPath& side, const std::string& name, const Context& context) {
  ReadOptions read = reading_for(side);
  read.for_comparing = true;
  OpenedImage image = as_image_of(name, [&] { return open_image(side.path, read, context); });
  return {image.source, about(side.path, image.notices)};
}

Verdict judge(const SourcePtr& result, const SourcePtr& reference, std::optional<double> rtol,
              std::optional<double> atol, const Context& context) {
  const ComparisonResult found = compare_images(result, reference, {rtol, atol}, context);
  return {found.match(),
          {std::from_range, found.causes | std::views::transform(&Cause::id)},
          with_options_spelt(to_text(found), as_flag)};
}

}  // namespace voxscope
