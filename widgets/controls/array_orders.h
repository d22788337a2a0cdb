#pragma once

#include <QComboBox>

#include "core/data/image.h"

namespace voxscope {

/// Fills a box with the ways to name an array's axes, such as NCHW, and chooses its present one. Each item's
/// data is its letters from "tczyx". Anything but an array of three to five axes gets none.
void offer_array_orders(QComboBox& box, const ImageInfo& image);

}  // namespace voxscope
