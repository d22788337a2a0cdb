#include "core/io/properties.h"

#include <algorithm>
#include <utility>

#include "core/base/text.h"

namespace voxscope {
namespace {

struct Wording {
  const char* name;
  /// An extension that keeps it, or empty.
  std::string_view keeper;
};

// In the order of Property.
constexpr std::array<Wording, 11> wordings{{{"spacing", ".nii.gz"},
                                            {"origin", ".nii.gz"},
                                            {"orientation", ".nii.gz"},
                                            {"time step", ".nii.gz"},
                                            {"kind of statistic", ".nii.gz"},
                                            {"slice timing", ".nii.gz"},
                                            {"diffusion gradients", ".nii.gz"},
                                            {"directions of the components", ".nrrd"},
                                            {"names and colours of the segments", ".seg.nrrd"},
                                            {"palette", "an 8-bit .png or .tif"},
                                            {"padding value", ""}}};

}  // namespace

bool has(const ImageInfo& info, Property property) {
  const Geometry plain;
  const Meaning& meaning = info.meaning;
  switch (property) {
    case Property::spacing:
      return info.has_spacing && length(info.geometry.spacing() - plain.spacing()) > 1e-9;
    case Property::origin:
      return info.has_spacing && info.geometry.origin != plain.origin;
    case Property::orientation:
      return info.oriented || info.geometry.direction() != plain.direction();
    case Property::time_step:
      return info.frames > 1 && info.frame_step > 0;
    case Property::intent:
      return info.nifti.intent_code >= 2 && info.nifti.intent_code <= 24;
    case Property::slice_timing:
      return info.nifti.slice_code != 0 || info.nifti.slice_duration > 0;
    case Property::gradients:
      return std::ssize(meaning.gradients) == info.frames;
    case Property::basis:
      return meaning.basis.value_or(lps_basis) != lps_basis;
    case Property::segments:
      return info.kind == Kind::labels && !meaning.segments.empty();
    case Property::palette:
      return info.kind == Kind::labels && !meaning.palette.empty();
    case Property::padding:
      return meaning.padding.has_value();
  }
  std::unreachable();
}

Notices dropped_notices(const ImageInfo& info, const std::string& format, const std::vector<Property>& kept) {
  Notices notices;
  std::vector<std::string> names;
  for (std::size_t i = 0; i < wordings.size(); ++i) {
    const auto property = static_cast<Property>(i);
    const auto& [name, keeper] = wordings[i];
    if (has(info, property) && !std::ranges::contains(kept, property)) names.emplace_back(name);
    if (names.empty() || (i + 1 < wordings.size() && wordings[i + 1].keeper == keeper)) continue;
    notices.emplace_back(
        NoticeCode::not_kept,
        text("{} does not keep the {}", format, either(std::exchange(names, {}))) +
            (keeper.empty() ? text(", so {:.7g} will be read as data", info.meaning.padding->value)
                            : text("; {} would", keeper)));
  }
  return notices;
}

}  // namespace voxscope
