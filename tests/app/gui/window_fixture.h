#pragma once

#include <QTextDocumentFragment>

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
  /// The plan without its markup, and with a space between the cells of its table.
  std::string plan() const {
    return QTextDocumentFragment::fromHtml(user.text("plan")).toPlainText().simplified().toStdString();
  }
  std::string described(const QString& name, QWidget* within = nullptr) const {
    return user.find(name, within)->accessibleDescription().toStdString();
  }
  /// Saves a workspace, and opens it in a new window.
  void reopen() {
    user.answer({Driver::with_file(folder / "kept.voxscope")});
    user.action("Save workspace")->trigger();
    user.restart({});
    user.drop({folder / "kept.voxscope"});
  }
  std::string probed() const {
    return user.find("Probe", user.all("Probe").front())->accessibleDescription().toStdString();
  }
  const ImageInfo& result() const { return user.session().shown_selection()->sides[after_side].info(); }
  QColor colour_at(ViewIndex view, const Vec3& world) const {
    return user.canvas(view).pixelColor(user.pixel_of(view, world));
  }

  /// On the phantom's grid, with the value that `at` gives each position and frame.
  static Image drawn(const std::function<double(const Vec3&, Index)>& at, Index frames = 1,
                     DType dtype = DType::float32) {
    ImageInfo info{.size = {40, 48, 40},
                   .frames = frames,
                   .dtype = dtype,
                   .geometry = head_phantom({40, 48, 40})->info().geometry,
                   .oriented = true};
    Values values;
    for (Index i = 0; i < voxel_count(info.region()); ++i)
      values.push_back(
          at(info.geometry.to_world(to_vec3({i % 40, i / 40 % 48, i / (40 * 48) % 40})), i / (40 * 48 * 40)));
    return {info, Tensor::of(dtype, info.shape(), values)};
  }
  static bool is_grey(const QColor& colour) {
    return colour.red() == colour.green() && colour.green() == colour.blue();
  }

  /// In LPS: the phantom's bright marker is 38 mm to the left and 12 mm up.
  static constexpr Vec3 marker{38, 0, 12};

  ScratchFolder folder;
  Driver user;
  Random random{30};
};

}  // namespace voxscope::testing
