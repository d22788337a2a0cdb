#include "ops/analysis/recognise.h"

#include <algorithm>
#include <cmath>

#include "ops/filters/phantom.h"
#include "tests/filter_support/filters.h"

namespace voxscope::testing {
namespace {

Kind kind_of(const Image& image) {
  return recognise_kind(*array_source(image)).kind;
}

Image changed(const Image& image, DType dtype, const std::function<double(double)>& change) {
  Values values = image.voxels.values();
  std::ranges::transform(values, values.begin(), change);
  return image_of(Tensor::of(dtype, image.info.shape(), values));
}

Image scan() {
  return materialize(*head_phantom({48, 56, 48}));
}

TEST(Recognise, RegionsOfWholeNumbersAreLabelsInAnyDtypeAndLayout) {
  Random random(12);
  for (const DType dtype : number_dtypes()) {
    Image labels =
        random_labels(random, {20, 18, pick(random, 0, 1) == 0 ? 1 : 12}, pick(random, 1, 30), dtype);
    labels.voxels = scattered(random, labels.voxels);
    EXPECT_EQ(kind_of(labels), Kind::labels) << name(dtype);
  }
  EXPECT_EQ(kind_of(random_labels(random, {30, 30, 30}, 400, DType::uint16)), Kind::labels);
}

TEST(Recognise, MasksAreLabels) {
  EXPECT_EQ(kind_of(changed(scan(), DType::uint8, [](double v) { return v > 500 ? 255 : 0; })), Kind::labels);
  EXPECT_EQ(kind_of(changed(scan(), DType::float32, [](double v) { return v > 500 ? 1 : NAN; })),
            Kind::labels);
  EXPECT_EQ(kind_of(changed(scan(), DType::uint8, [](double) { return 0; })), Kind::labels);
}

TEST(Recognise, ASmallStructureOrAFewPointsInALargeVolumeAreFound) {
  const Image image = image_of(Tensor(DType::uint8, {1, 1, 200, 200, 200}));
  std::ranges::fill(image.voxels.bytes(), std::byte{0});
  std::uint8_t* inside = image.voxels.data<std::uint8_t>() + 4'060'300;
  for (int point = 1; point <= 3; ++point) inside[point * 1010] = point;
  EXPECT_EQ(kind_of(image), Kind::labels);
  std::fill_n(inside, 4, 7);
  EXPECT_EQ(kind_of(image), Kind::labels);
}

TEST(Recognise, LabelsInALaterFrameAreFoundWhateverTheStrideOfTheOneChannel) {
  Random random(16);
  // As a .npy file and a NIfTI file lay them out.
  for (const Tensor& series : {Tensor(DType::float32, {2, 12, 18, 20}).insert_axis(channel_axis),
                               Tensor(DType::float32, {1, 2, 12, 18, 20}).permute({1, 0, 2, 3, 4})}) {
    fill_with(series, 0);
    copy(random_labels(random, {20, 18, 12}, 5, DType::float32).voxels, series.slice(frame_axis, {1, 2}));
    EXPECT_EQ(kind_of(image_of(series)), Kind::labels);
  }
}

TEST(Recognise, ScansAreImagesEvenWhenMaskedSaturatedOrCoarse) {
  EXPECT_EQ(kind_of(scan()), Kind::image);
  EXPECT_EQ(kind_of(changed(scan(), DType::int16, [](double v) { return v > 750 ? v : 0; })), Kind::image);
  EXPECT_EQ(kind_of(changed(scan(), DType::int16, [](double v) { return std::clamp(v, 400.0, 600.0); })),
            Kind::image);
  const Image bytes = changed(scan(), DType::uint8, [](double v) { return v / 10; });
  EXPECT_EQ(kind_of(filtered("resample", bytes, {{"scale", Numbers{4}}, {"dtype", "same"}})), Kind::image);
}

TEST(Recognise, RepeatingASliceKeepsItsKind) {
  const auto repeated = [](const Image& image) {
    const Tensor& slice = image.voxels;
    return image_of(
        slice.view({1, 1, 6, slice.extent(y_axis), slice.extent(x_axis)}, {0, 0, 0, slice.stride(y_axis), 1})
            .contiguous());
  };
  Random random(15);
  EXPECT_EQ(kind_of(repeated(image_of(random_tensor(random, DType::int8, {1, 1, 1, 30, 30})))), Kind::image);
  EXPECT_EQ(kind_of(repeated(random_labels(random, {60, 60, 1}, 50, DType::uint8))), Kind::labels);
}

TEST(Recognise, SlopesNoiseAndFractionsAreImages) {
  Values slope;
  for (int i = 0; i < 64 * 64; ++i) slope.push_back(3 * (i % 64));
  EXPECT_EQ(kind_of(image_of(Tensor::of(DType::uint8, {1, 1, 4, 16, 64}, slope))), Kind::image);
  Random random(13);
  EXPECT_EQ(kind_of(image_of(random_tensor(random, DType::uint8, {1, 1, 8, 8, 8}))), Kind::image);
  EXPECT_EQ(kind_of(row_image({9, 0, 0, 9, 0, 0, 9, 0, 0})), Kind::image);
  EXPECT_EQ(kind_of(row_image({0, 10, 20, 30})), Kind::image);
  EXPECT_EQ(kind_of(row_image({0.5, 0.5, 0.5, 2, 2, 2})), Kind::image);
}

}  // namespace
}  // namespace voxscope::testing
