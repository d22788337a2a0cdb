#pragma once

#include <map>
#include <string>

#include "core/pipeline/filter_spec.h"
#include "tests/support/tensors.h"

namespace voxscope::testing {

using Given = std::map<std::string, Value>;

Outcome set_up(const std::string& filter, const Image& input, const Given& settings);

/// The whole of a Source, in memory.
Image materialize(const Source& source, const Context& context = {});

Image filtered(const std::string& filter, const Image& input, const Given& settings,
               const Context& context = {});

/// Whether random regions, random slab sizes and any number of threads all give the bits of the whole.
::testing::AssertionResult same_in_any_tiling(Random& random, const Source& source);

Image as_labels(Image image);

/// Whole numbers from 0 to `count`, in irregular cells.
Image random_labels(Random& random, const Index3& size, int count, DType dtype);

}  // namespace voxscope::testing
