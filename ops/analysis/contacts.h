#pragma once

#include <array>
#include <utility>
#include <vector>

#include "core/data/source.h"

// What label recognition looks at. Both functions read a slab at a time.
namespace voxscope {

/// NaN counts as whole, and an infinity does not.
bool holds_only_whole_numbers(const Source& image, const Context& context);

/// The values of two neighbouring voxels. NaN, which some tools write as the background of a label map, is
/// -0.5.
using Contact = std::pair<double, double>;
using ContactsByDirection = std::array<std::vector<Contact>, 3>;

/// From rows spread evenly over those in which anything happens.
ContactsByDirection sample_contacts(const Source& image, const Context& context);

}  // namespace voxscope
