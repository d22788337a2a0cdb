#pragma once

#include "app/library/scene/layer_results.h"

// The methods that a layer could be resampled by.
namespace voxscope {

/// The last of the steps that resamples and is switched on.
std::optional<std::size_t> resampling_step(const Pipeline& steps);

/// "B-spline".
std::string method_title(const std::string& method);

/// The one that a step uses, with "auto" decided.
std::string method_in_use(const LayerResult& result, std::size_t step);

/// Makes the layer's last resampling use this method on an image of this kind. Labels share their leader's
/// step unless they have their own.
void set_method(Layers& layers, LayerId id, const std::string& method, Kind kind);

}  // namespace voxscope
