#pragma once

#include "core/base/index.h"
#include "core/data/geometry.h"
#include "core/io/dicom/tags.h"
#include "core/io/libraries.h"

// The attributes of a file that is written. Where a tag comes twice, the later value counts.
namespace voxscope::dicom {

using libraries::Attribute;
using Attributes = std::vector<Attribute>;

/// A random UUID as a number, which says nothing of the machine or the time.
std::string new_uid();

Attribute attribute(Tag tag, std::string_view type, std::string_view value);
Attribute word(Tag tag, Index number, std::string_view type = "US");
Attribute integer(Tag tag, Index number);
Attribute decimals(Tag tag, const std::vector<double>& numbers);
Attribute sequence(Tag tag, std::vector<Attributes> items);
/// A sequence with one item.
Attribute nested(Tag tag, Attributes item);
/// UTF-8 as a Long String, which has 64 bytes and no backslash.
Attribute long_string(Tag tag, std::string_view words);

/// The local date and time.
Attributes now(Tag date, Tag time);

Attribute position_of(const Geometry& geometry, Index z);
Attribute orientation_of(const Geometry& geometry);

/// The bytes of a whole file.
std::string encode(const Attributes& attributes, bool implicit = false);

}  // namespace voxscope::dicom
