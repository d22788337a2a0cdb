#include <array>
#include <utility>

#include "core/data/error.h"

namespace voxscope {

std::span<const NoticeKind> notice_kinds() {
  using enum Severity;
  static constexpr auto kinds = std::to_array<NoticeKind>({
      {"no-orientation", warning, "An image does not say how the patient lay"},
      {"uncertain-geometry", warning,
       "A spacing or a position was assumed, or the header contradicts itself"},
      {"uncertain-axes", warning, "An array's axes were assumed"},
      {"uncertain-values", warning, "The values' type or scale may be another"},
      {"missing-slices", warning, "A folder may lack slices"},
      {"uneven-slices", warning, "Slices were interpolated onto an even spacing"},
      {"set-aside", warning, "Some images of the file or folder were not read"},
      {"gradients-left-out", warning, "Diffusion gradients were not read or not kept"},
      {"no-label-names", warning, "The table beside a label map cannot be read"},
      {"left-out", warning, "A flag, or a row or a column of the table of cases, was not used"},
      {"unlike-column", warning, "An image does not look like the kind of its column"},
      {"shared-file", warning, "Every case goes through the same registration"},
      {"labels-passed-by", info, "A step for intensities left a label map as it was"},
      {"labels-blended", warning, "A method that was asked for made an image of a label map"},
      {"grid-of-first-role", info, "A step's own grid gave way to the first role's"},
      {"lost-labels", loss, "A label has no voxel left"},
      {"clipped", warning, "Values did not fit the type"},
      {"not-clipped", warning, "Both percentiles fall on one value"},
      {"not-finite", warning, "A result is infinite in places"},
      {"no-overlap", warning, "The new grid lies wholly outside the input"},
      {"outside-image", warning, "Part of a structure lies outside the image that it is measured on"},
      {"folds", warning, "A displacement field turns space inside out"},
      {"ran-on-cpu", warning, "The device that was asked for left a step to the CPU"},
      {"not-kept", warning, "The output's format has no place for something"},
      {"inexact-values", warning, "The output's format changed values"},
      {"tilted-slices", warning, "Many programs refuse the output's sheared grid"},
      {"stale-side-file", warning, "A file beside the output belongs to another image"},
  });
  static_assert(kinds.size() == std::to_underlying(NoticeCode::stale_side_file) + 1);
  return kinds;
}

std::string name(Severity severity) {
  return std::array{"info", "warning", "loss"}.at(std::to_underlying(severity));
}

Notices about(const std::string& subject, Notices notices) {
  for (Notice& notice : notices) notice.text.insert(0, subject.empty() ? "" : subject + ": ");
  return notices;
}

std::vector<std::string> warnings_in(const Notices& notices) {
  std::vector<std::string> texts;
  for (const Notice& notice : notices) {
    if (notice.kind().severity != Severity::info) texts.push_back(notice.text);
  }
  return texts;
}

}  // namespace voxscope
