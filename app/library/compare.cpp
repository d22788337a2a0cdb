#include "app/library/compare.h"

namespace voxscope {

ComparisonResult compare_images(const SourcePtr& result, const SourcePtr& reference,
                                const CompareOptions& options, const Context& context) {
  ComparisonResult found{compare(result, reference, options, context)};
  found.causes = find_causes(result, reference, found.comparison, context);
  return found;
}

}  // namespace voxscope
