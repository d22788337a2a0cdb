#pragma once

#include "app/library/run.h"

// What a destination's format asks of a result.
namespace voxscope {

/// `step`, with the type that a picture needs if its own was left to choose itself.
Step suited_to(const Destination& destination, Step step);

/// Whether the step names the type of its result.
bool asks_for_dtype(const Step& step);

/// NumPy and PyTorch make labels int64, and FSL and SPM read no more than 32 bits. So they are narrowed if
/// they fit.
DType dtype_to_write(const Source& result, const std::filesystem::path& path, const Context& context);

/// Writes the result and the extra outputs, whole or not at all.
Notices save(const SourcePtr& result, const std::map<std::string, SourcePtr>& extras,
             const Destination& destination, const Context& context);

}  // namespace voxscope
