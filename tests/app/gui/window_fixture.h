#pragma once

#include "app/library/open.h"
#include "ops/sources/phantom.h"
#include "tests/filter_support/filters.h"
#include "tests/gui_support/driver.h"
#include "tests/support/files.h"

namespace voxscope::testing {

class Workbench : public ::testing::Test {
 public:
  std::filesystem::path put(const std::string& file, const Image& image) const {
    write_image(*array_source(image), folder / file);
    return folder / file;
  }

  /// The phantom in voxels of 5 mm.
  static Image head() { return materialize(*head_phantom({40, 48, 40})); }

  /// Label 37 is a box around the phantom's marker, 2 lies opposite, and 9 is one voxel.
  static Image atlas() {
    Image labels{head_phantom({40, 48, 40})->info(), Tensor(DType::uint8, {1, 1, 40, 48, 40})};
    labels.info.dtype = DType::uint8;
    fill_with(labels.voxels, 0);
    fill_with(labels.voxels.crop({{{0, 1}, {0, 1}, {16, 28}, {18, 30}, {8, 16}}}), 37);
    fill_with(labels.voxels.crop({{{0, 1}, {0, 1}, {16, 28}, {18, 30}, {24, 32}}}), 2);
    fill_with(labels.voxels.crop({{{0, 1}, {0, 1}, {4, 5}, {4, 5}, {4, 5}}}), 9);
    return labels;
  }

  std::string said(const QString& label) const { return user.text(label).toStdString(); }
  std::string probed() const {
    return user.find("Probe", user.all("Probe").front())->accessibleDescription().toStdString();
  }
  const ImageInfo& result() const { return user.session().shown_selection()->sides[after_side].info(); }
  QColor colour_at(ViewIndex view, const Vec3& world) const {
    return user.canvas(view).pixelColor(user.pixel_of(view, world));
  }

  /// In LPS: the phantom's bright marker is 38 mm to the left and 12 mm up.
  static constexpr Vec3 marker{38, 0, 12};

  ScratchFolder folder;
  Driver user;
  Random random{30};
};

}  // namespace voxscope::testing
