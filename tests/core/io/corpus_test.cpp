// Real and awkward files from outside the project, each with an answer that other readers agreed on.

#include <gdcmAttribute.h>
#include <gdcmReader.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/data/error.h"
#include "core/io/image_file.h"
#include "tests/support/files.h"
#include "tests/support/tensors.h"

namespace voxscope::testing {
namespace {

using Json = nlohmann::json;

Vec3 vec3(const Json& numbers) {
  return {numbers.get<std::array<double, 3>>()};
}

struct Summary {
  double min = INFINITY;
  double max = -INFINITY;
  double mean = 0;
  Index nan = 0;
  Index inf = 0;
};

Summary summarise(const Values& values) {
  Summary summary;
  for (const double value : values) {
    if (std::isfinite(value)) {
      summary.min = value < summary.min ? value : summary.min;
      summary.max = value > summary.max ? value : summary.max;
      summary.mean += value;
    } else {
      ++(std::isnan(value) ? summary.nan : summary.inf);
    }
  }
  summary.mean /= static_cast<double>(std::ssize(values) - summary.nan - summary.inf);
  return summary;
}

// In voxels, over the first frame and channel.
Vec3 centroid(const Values& values, const Index3& size, double lowest) {
  const auto [columns, rows, slices] = size;
  double x_sum = 0;
  double y_sum = 0;
  double z_sum = 0;
  double total = 0;
  const double* value = values.data();
  for (Index i = 0; i < columns * rows * slices; ++i) {
    const double weight = value[i] - lowest;
    const Index row = i / columns;
    const Index slice = row / rows;
    x_sum += weight * static_cast<double>(i % columns);
    y_sum += weight * static_cast<double>(row % rows);
    z_sum += weight * static_cast<double>(slice);
    total += weight;
  }
  return {x_sum / total, y_sum / total, z_sum / total};
}

// A picture with no spacing has pixels 1 mm wide, and as high as its Pixel Aspect Ratio says. GDCM reads
// that.
Json assumed_spacing(const std::filesystem::path& path) {
  gdcm::Reader reader;
  reader.SetFileName(path.c_str());
  gdcm::Attribute<0x0028, 0x0034> ratio{{1, 1}};
  if (path.extension() == ".dcm" && reader.Read()) ratio.SetFromDataSet(reader.GetFile().GetDataSet());
  return {1.0, static_cast<double>(ratio[0]) / ratio[1], 1.0};
}

void check_geometry(const ImageInfo& info, const Json& expected, const std::filesystem::path& path,
                    double tolerance) {
  EXPECT_EQ(info.frames, expected["frames"].get<Index>());
  EXPECT_EQ(info.channels, expected["channels"].get<Index>());
  for (int axis = 0; axis < 3; ++axis) {
    if (axis < 2 || !expected.contains("slice_origins")) {
      EXPECT_EQ(info.size[axis], expected["size"][axis].get<Index>());
    }
    const Json spacing =
        expected["spacing"].is_null() ? assumed_spacing(path)[axis] : expected["spacing"][axis];
    if (spacing.is_null()) continue;
    EXPECT_NEAR(info.geometry.spacing()[axis], spacing.get<double>(), tolerance * spacing.get<double>());
  }
  if (expected["origin"].is_null()) {
    EXPECT_FALSE(info.oriented);
    return;
  }
  EXPECT_TRUE(near(info.geometry.origin, vec3(expected["origin"]), 5 * tolerance));
  const std::array<double, 9> direction = info.geometry.direction();
  EXPECT_TRUE(
      near(Values(direction.begin(), direction.end()), expected["direction"].get<Values>(), tolerance));
}

void check_values(const Summary& summary, const Json& expected, double tolerance) {
  EXPECT_NEAR(summary.min, expected["min"].get<double>(), tolerance);
  EXPECT_NEAR(summary.max, expected["max"].get<double>(), tolerance);
  EXPECT_NEAR(summary.mean, expected["mean"].get<double>(), tolerance);
}

// The answers count each stored slice once, so only the grid and the range of values carry over.
void check_uneven(const Image& image, const Summary& summary, const Json& expected) {
  const Json& origins = expected["slice_origins"];
  const Geometry& geometry = image.info.geometry;
  double smallest = INFINITY;
  for (std::size_t i = 1; i < origins.size(); ++i)
    smallest = std::min(smallest, length(vec3(origins[i]) - vec3(origins[i - 1])));
  EXPECT_NEAR(geometry.spacing()[2], smallest, 0.05 * smallest);
  EXPECT_TRUE(near(geometry.to_world({0, 0, static_cast<double>(image.info.size[2] - 1)}),
                   vec3(origins.back()), 0.005));
  EXPECT_GE(summary.min, expected["min"].get<double>());
  EXPECT_LE(summary.max, expected["max"].get<double>());
  EXPECT_THAT(texts_of(image.notices), ::testing::Contains(HasSubstr("unevenly")));
}

void check_sample(const std::filesystem::path& path, const Json& expected) {
  const Image image = read_image(path, {.member = expected.value("series_uid", "")});
  check_geometry(image.info, expected, path, 1e-3);
  const Values values = image.voxels.values();
  const Summary summary = summarise(values);
  if (expected.contains("slice_origins")) return check_uneven(image, summary, expected);
  check_values(summary, expected, 1e-6 * (summary.max - summary.min));
  const Vec3 centre = centroid(values, image.info.size, summary.min);
  if (expected["centroid"].is_null()) {
    EXPECT_TRUE(near(centre, vec3(expected["centroid_voxel"]), 0.01));
  } else {
    EXPECT_TRUE(near(image.info.geometry.to_world(centre), vec3(expected["centroid"]), 0.01));
  }
}

void check_awkward(const std::filesystem::path& path, const Json& expected) {
  if (expected["expect"] == "error") {
    // Without the path, which often names the cause too.
    const std::string message = error_of([&] { read_image(path); });
    EXPECT_THAT(message.substr(std::min(message.size(), path.string().size())),
                HasSubstr(expected["cause"].get<std::string>()))
        << message;
    return;
  }
  const Image image = read_image(path);
  check_geometry(image.info, expected, path, 1e-6);
  const Values values = image.voxels.values();
  const Summary summary = summarise(values);
  const double tolerance = expected.value("tolerance", 1e-6);
  check_values(summary, expected, tolerance);
  EXPECT_NEAR(values[0], expected["first"].get<double>(), tolerance);
  EXPECT_EQ(summary.nan, expected["nan"].get<Index>());
  EXPECT_EQ(summary.inf, expected["inf"].get<Index>());
  EXPECT_TRUE(!expected.value("warns", false) || !image.notices.empty());
}

// The answers do not tell frames from channels. Those of a colour picture make one centroid together.
void check_scanner_file(const std::filesystem::path& path, const Json& expected) {
  if (expected["may_refuse"] == true) {
    const std::string message = error_of([&] { read_image(path); });
    EXPECT_THAT(message,
                ::testing::AnyOf("no error", AllOf(HasSubstr("convert"), Not(HasSubstr("unknown format")))));
    if (message != "no error") return;
  }
  const Image image = read_image(path);
  const ImageInfo& info = image.info;
  const Index voxels = info.size[0] * info.size[1] * info.size[2];
  ASSERT_EQ(voxels, expected["voxels"].get<Index>());
  EXPECT_EQ(info.frames * info.channels, expected["frames"].get<Index>() * expected["channels"].get<Index>());
  Values values = image.voxels.values();
  const Summary summary = summarise(values);
  check_values(summary, expected, 1e-6 * (summary.max - summary.min));
  for (Index i = voxels; info.colour && i < voxels * info.channels; ++i)
    values[i % voxels] += values[i] - summary.min;
  EXPECT_TRUE(near(info.geometry.to_world(centroid(values, info.size, summary.min)),
                   vec3(expected["centroid"]), 0.01));
  if (expected.contains("time_step")) {
    EXPECT_NEAR(info.frame_step, expected["time_step"].get<double>(), 1e-4);
  }
}

void check_all(const std::filesystem::path& list, void (*check)(const std::filesystem::path&, const Json&)) {
  if (!exists(list)) GTEST_SKIP() << list << " is not there; set VOXSCOPE_CORPUS";
  const Json cases = Json::parse(file_bytes(list));
  ASSERT_FALSE(cases.empty());
  for (const Json& expected : cases) {
    const std::string name = expected["path"];
    SCOPED_TRACE(name);
    EXPECT_THAT(error_of([&] { check(list.parent_path() / name, expected); }), HasSubstr("no error"));
  }
}

TEST(Corpus, RealFilesGiveTheAgreedAnswers) {
  check_all(corpus_folder() / "samples/expected.json", check_sample);
}

TEST(Corpus, AwkwardFilesAreReadOrRefusedWithTheCause) {
  check_all(corpus_folder() / "awkward/cases.json", check_awkward);
}

TEST(Corpus, ScannerFilesGiveTheAgreedAnswers) {
  check_all(corpus_folder() / "scanners/expected.json", check_scanner_file);
}

}  // namespace
}  // namespace voxscope::testing
