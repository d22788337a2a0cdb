#include <cmath>
#include <numeric>

#include "core/base/text.h"
#include "core/data/axis_order.h"
#include "core/io/dicom/write.h"
#include "core/io/files/output_file.h"
#include "dicom_fixture.h"
#include "tests/support/program.h"

namespace voxscope::testing {
namespace {

using dicom::Object;

Tensor voxels_of(const Source& source) {
  return source.read(source.info().region(), {});
}

class DicomStructures : public ::testing::Test {
 protected:
  OpenedImage open(const std::vector<Roi>& rois, const std::string& member = "") const {
    return read_file(write_anew(folder, "rs.dcm", structure_set(rois).file()), {.member = member});
  }

  /// The voxels of each slice of 12 x 12 pixels of 1 mm.
  Values areas(const std::vector<Roi>& rois, Index slices, double first_z, double step) const {
    const Geometry geometry = Geometry{}.sampled({0, 0, first_z}, {1, 1, step});
    const Values all = voxels_of(*open(rois).source->drawn_on({{12, 12, slices}, geometry})).values();
    Values sums(slices);
    for (std::size_t i = 0; i < all.size(); ++i) sums[i / 144] += all[i];
    return sums;
  }

  static Roi box(const Values& heights) {
    Roi roi{"box"};
    for (const double z : heights) roi.contours.push_back(square(0.5, 2.5, z));
    return roi;
  }

  ScratchFolder folder;
};

TEST_F(DicomStructures, ContoursOfAPlaneCombineByXorButACopyDoesNotCancel) {
  for (const char* type : {"CLOSED_PLANAR", "CLOSEDPLANAR_XOR"}) {
    EXPECT_THAT(
        areas({{"ring", {square(0.5, 8.5, 2), square(2.5, 6.5, 2), square(0.5, 8.5, 2)}, type}}, 3, 0, 2),
        ElementsAre(0, 64 - 16, 0));
  }
  // Edges through centres are half-open.
  EXPECT_THAT(areas({{"exact", {square(1, 4, 0)}}}, 1, 0, 1), ElementsAre(9));
}

TEST_F(DicomStructures, PlanesReachHalfwayAndGapsStay) {
  EXPECT_THAT(areas({box({2, 4, 6})}, 8, 0.5, 1), ElementsAre(0, 4, 4, 4, 4, 4, 4, 0));
  EXPECT_THAT(areas({box({0, 2, 8, 14})}, 8, 0, 2), ElementsAre(4, 4, 0, 0, 4, 0, 0, 4));
  // A scan whose slices thicken has no gaps.
  EXPECT_EQ(areas({box({0, 1, 2, 3, 6, 9, 12})}, 14, 0, 1), Values(14, 4));
}

TEST_F(DicomStructures, APrismIsTheSameSolidOnAnyGridAndInAnyRegion) {
  const Geometry own = oblique_geometry();
  const Vec3 u = normalized(own.axes[0]);
  const Vec3 v = normalized(own.axes[1]);
  const Geometry frame{{u, v, cross(u, v)}, {1.13, 2.07, -0.31}};
  Roi prism{"prism"};
  for (const double z : {0, 2, 4})
    prism.contours.push_back(
        {frame.to_world({0, 0, z}), frame.to_world({9, 0, z}), frame.to_world({0, 6, z})});
  const SourcePtr source = open({prism}).source;
  const ImageInfo cube{.size = {30, 31, 32},
                       .geometry = Geometry{}.sampled({-11, -11, -11}, {0.8, 0.8, 0.8})};
  for (const AxisOrder& order :
       {AxisOrder{}, AxisOrder{{2, 0, 1}, {true, false, false}}, AxisOrder{{1, 2, 0}}}) {
    const Grid grid = reordered(cube, order).grid();
    Values expected;
    for (Index i = 0; i < 30 * 31 * 32; ++i) {
      const Index3 voxel{i % grid.size[0], i / grid.size[0] % grid.size[1], i / grid.size[0] / grid.size[1]};
      const Vec3 p = frame.to_index(grid.geometry.to_world(to_vec3(voxel)));
      expected.push_back(p[0] > 0 && p[1] > 0 && p[0] / 9 + p[1] / 6 < 1 && std::abs(p[2] - 2) < 3 ? 1 : 0);
    }
    ASSERT_GT(std::reduce(expected.begin(), expected.end()), 200);
    const SourcePtr drawn = source->drawn_on(grid);
    EXPECT_EQ(voxels_of(*drawn).values(), expected);
    const Region part{{{0, 1}, {0, 1}, {9, 20}, {12, 25}, {14, 22}}};
    EXPECT_TRUE(same_bits(drawn->read(part, {}), voxels_of(*drawn).crop(part)));
  }
}

TEST_F(DicomStructures, NamesAndColoursStayAndOnlyOverlapsMakeLayers) {
  const Roi body{"body", {square(0.5, 8.5, 0)}};
  const OpenedImage apart = open({body, {"mark", {{{1, 1, 0}}}, "POINT"}, {"next", {square(8.5, 10, 0)}}});
  EXPECT_THAT(texts_of(apart.notices), ElementsAre(HasSubstr("mark")));
  const Segment last = apart.source->info().meaning.segments.at(1);
  EXPECT_EQ(std::tuple(apart.source->info().channels, last.name, last.label), std::tuple(1, "next", 3));
  EXPECT_TRUE(near(*last.colour, {1, 0, 3.0 / 255}, 1e-9));

  const std::vector<Roi> nested{body, {"Tumour", {square(2.5, 4.5, 0)}}};
  EXPECT_EQ(open(nested).source->info().meaning.segment(1, 1)->name, "Tumour");
  const Values picked = voxels_of(*open(nested, "tumour").source).values();
  EXPECT_EQ(std::reduce(picked.begin(), picked.end()), 4);
  EXPECT_THAT(error_of([&] { open(nested, "liver"); }), HasSubstr("body, Tumour"));
}

TEST_F(DicomStructures, AloneItTakesTheGridOfTheScanThatItCites) {
  create_directory(folder / "ct");
  for (const int z : {0, 2, 4}) folder.write(text("ct/{}", z), Dicom::slice(z, z).file());
  folder.write("other", Dicom::slice(9, 9).set(Dicom::series, "UI", "1.2.4").file());
  const SourcePtr labels = open({{"all", {square(0, 30, 2)}}}).source;
  EXPECT_EQ(labels->info().geometry, open_file(folder / "ct").header.geometry);
  EXPECT_THAT(first_pixels({labels->info(), voxels_of(*labels)}), ElementsAre(0, 1, 0));
}

TEST_F(DicomStructures, WhatIsBeyondTheLimitsOrCorruptIsRefused) {
  const auto error = [&](const std::vector<Roi>& rois) { return error_of([&] { open(rois); }); };
  EXPECT_THAT(error(std::vector(1025, box({0}))), HasSubstr("may be 1024"));
  EXPECT_THAT(error({{"vast", {square(0, 5000, 0)}}}), HasSubstr("3000 mm"));
  EXPECT_THAT(error({{"wrong", {square(0, NAN, 0)}}}), HasSubstr("a contour of wrong is corrupt"));
  EXPECT_THAT(error({{"line", {square(0, 5, 0)}, "OPEN_PLANAR"}}), HasSubstr("line"));
  std::string separators;
  separators.resize(30'000'000, '\\');
  const Dicom contour = Dicom().set(0x3006'0050, "OB", separators);
  const Dicom many =
      structure_set({box({0})}).set_items(0x3006'0039, {Dicom().set_items(0x3006'0040, {contour})});
  EXPECT_THAT(error_of_all({many}), HasSubstr("may have 10000000"));
}

class DicomLabels : public ::testing::TestWithParam<Object> {
 protected:
  // Noise has holes, islands in them, and pieces that touch at a corner. No frame is a whole number of bytes.
  DicomLabels() {
    dicom::write_series(*array_source(labels), folder / "ct", {.modality = dicom::Modality::ct});
    Random random{3};
    Values values;
    for (Index i = 0; i < labels.voxels.count(); ++i) {
      const Index z = i / (19 * 21);
      values.push_back(z % 2 == 0 && z != 4 ? pick_from<double>(random, {0, 1, 1, 1, 1, 1, 2}) : 0);
    }
    labels.voxels = Tensor::of(DType::uint8, labels.voxels.shape(), values);
    labels.info.kind = Kind::labels;
    labels.info.meaning.segments = {{.name = "肝脏", .colour = Vec3{0.8, 0.4, 0.2}}};
  }

  Notices write(const SourcePtr& source) const {
    OutputGroup files(Overwrite::allow);
    Notices notices =
        dicom::write_labels(*source, out, {.patient_from = folder / "ct", .object = GetParam()}, files);
    files.commit();
    return notices;
  }

  ScratchFolder folder;
  std::filesystem::path out = folder / "labels.dcm";
  Image labels = oblique_image(DType::uint8, {1, 1, 7, 19, 21});
};

TEST_P(DicomLabels, ComeBackExactlyFromAnyAxisOrder) {
  EXPECT_THAT(write(reordered(array_source(labels), {{1, 2, 0}, {true, false, true}})), IsEmpty());
  const Image back = read_image(out);
  EXPECT_TRUE(same_bits(back.voxels, labels.voxels));
  EXPECT_TRUE(same_place(back.info.geometry, labels.info.geometry, 1e-6));
  EXPECT_EQ(back.info.frame_of_reference.uid, open_file(folder / "ct").header.frame_of_reference.uid);
  const std::vector<Segment>& segments = back.info.meaning.segments;
  EXPECT_EQ(std::tuple(segments.at(0).name, segments.at(1).name), std::tuple("肝脏", "Label 2"));
  EXPECT_TRUE(near(*segments[0].colour, {0.8, 0.4, 0.2}, 1e-3));
}

TEST_P(DicomLabels, ZeroIsNoStructureWhereNanSurroundsTheLabels) {
  Values values = labels.voxels.values();
  values[19 * 21] = NAN;
  Image floats{labels.info, Tensor::of(DType::float32, labels.info.shape(), values)};
  floats.info.dtype = DType::float32;
  floats.info.meaning.background = {NAN};
  write(array_source(floats));
  EXPECT_TRUE(same_bits(read_image(out).voxels, labels.voxels));
}

TEST_P(DicomLabels, LayersThatOverlapComeBack) {
  Values values(2 * labels.voxels.count(), 1);
  values[30] = values[values.size() - 40] = 0;
  labels.info.channels = 2;
  labels.voxels = Tensor::of(DType::uint8, labels.info.shape(), values);
  write(array_source(labels));
  EXPECT_TRUE(same_bits(read_image(out).voxels, labels.voxels));
}

TEST_P(DicomLabels, OnlySegmentsAreRenumbered) {
  labels.voxels = Tensor::of(DType::uint8, labels.info.shape(), Values(labels.voxels.count(), 7));
  const bool is_segmentation = GetParam() == Object::segmentation;
  EXPECT_EQ(write(array_source(labels)).size(), is_segmentation ? 1 : 0);
  EXPECT_EQ(read_image(out).voxels.values(), Values(labels.voxels.count(), is_segmentation ? 1 : 7));
}

TEST_P(DicomLabels, WhatDoesNotBelongToTheScanIsRefused) {
  const auto error = [&](const std::function<void(ImageInfo&)>& change) {
    Image changed = labels;
    change(changed.info);
    return error_of([&] { write(array_source(changed)); });
  };
  EXPECT_THAT(error([](ImageInfo& info) { info.geometry.origin[0] += 5; }), HasSubstr("--like"));
  EXPECT_THAT(error([](ImageInfo& info) { info.frame_of_reference.uid = "1.2"; }),
              HasSubstr("frame of reference"));
  EXPECT_THAT(error([](ImageInfo& info) { info.kind = Kind::image; }), HasSubstr("is for labels"));
  EXPECT_THAT(folder.names(), ElementsAre("ct"));
  out = folder / "ct/000002.dcm";
  EXPECT_THAT(error([](ImageInfo&) {}), HasSubstr("is a slice of the scan"));
}

TEST_P(DicomLabels, TheValidatorFindsNoError) {
  if (run_shell(folder.path(), "type dciodvfy").code != 0)
    GTEST_SKIP() << "dciodvfy, of dicom3tools, is not installed";
  labels.info.meaning.segments[0].terminology =
      "~SCT^123037004^Anatomical Structure~SCT^64033007^Kidney~SCT^7771000^Left~~^^~^^";
  write(array_source(labels));
  EXPECT_THAT(run_shell(folder.path(), "dciodvfy labels.dcm").err,
              AllOf(HasSubstr(GetParam() == Object::segmentation ? "Segmentation" : "RTStructureSet"),
                    Not(HasSubstr("Error"))));
}

INSTANTIATE_TEST_SUITE_P(Objects, DicomLabels,
                         ::testing::Values(Object::segmentation, Object::structure_set));

}  // namespace
}  // namespace voxscope::testing
