#pragma once

#include "widgets/scene/results.h"

// The methods that a layer could be resampled by.
namespace voxscope {

/// The last of the steps that resamples and is switched on.
std::optional<std::size_t> resampling_step(const Pipeline& steps);

/// Those that suit a kind, as the resample filter names them.
std::vector<std::string> methods_for(Kind kind);

/// "B-spline".
std::string method_title(const std::string& method);

/// The one that a step uses, with "auto" decided.
std::string method_in_use(const LayerResult& result, std::size_t step);

/// Sets that of the move to its leader's grid, or else that of its own last resampling step.
void set_method(Layer& layer, const std::string& method);

/// For each axis, the factor that methods are scored by a round trip through. It never enlarges: nearest
/// would come back from that exactly, however poor its picture. An enlargement is tried on the image shrunk
/// as much.
Numbers round_trip_scale(const ImageInfo& input, const ImageInfo& output);

}  // namespace voxscope
