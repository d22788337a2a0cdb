#include <fstream>

#include "core/io/arrays/npy.h"
#include "core/io/files/gzip_blocks.h"
#include "dicom_fixture.h"

namespace voxscope::testing {
namespace {

class OnDisk : public ::testing::Test {
 protected:
  std::filesystem::path put(const std::string& file, const Image& image) const {
    write_image(*array_source(image), folder / file, Overwrite::allow);
    return folder / file;
  }

  static OpenedImage on_disk(const std::filesystem::path& path, const ReadOptions& options = {}) {
    return read_file(path, options, in_tiny_memory());
  }
  static Tensor all_of(const Source& source) { return source.read(source.info().region(), {}); }

  void expect_regions(const std::filesystem::path& path, const Tensor& expected,
                      const ReadOptions& options = {}) {
    const SourcePtr source = on_disk(path, options).source;
    ASSERT_FALSE(source->is_in_memory()) << path;
    EXPECT_TRUE(same_bits(all_of(*source), expected)) << path;
    for (int trial = 0; trial < 40; ++trial) {
      Region region = source->info().region();
      for (Span& span : region) {
        if (pick(random, 0, 2) == 0) continue;
        span.begin = pick(random, 0, span.end - 1);
        span.end = pick(random, span.begin + 1, span.end);
      }
      const Tensor target = scattered(random, Tensor(expected.dtype(), shape_of(region)));
      source->fill(region, target, in_tiny_memory());
      ASSERT_TRUE(same_bits(target, expected.crop(region))) << path;
    }
  }

  ScratchFolder folder;
  Random random{10};
};

TEST_F(OnDisk, AnyRegionHoldsWhatWasWritten) {
  Image colour = oblique_image(DType::uint8, {2, 3, 4, 9, 11});
  colour.info.colour = true;
  // The last has rows so long that the gaps between their parts are not worth reading.
  for (const Image& image : {oblique_image(DType::int16, {2, 2, 5, 7, 9}), colour,
                             oblique_image(DType::float64, {1, 1, 3, 4, 1500})}) {
    for (const char* file : {"a.nii", "a.nii.gz", "a.npy"}) expect_regions(put(file, image), image.voxels);
  }
}

TEST_F(OnDisk, ArraysKeepTheirByteOrderAndAxes) {
  const Tensor stored = Tensor::of(DType::int32, {1, 1, 5, 6, 7}, counting(210));
  std::string header = npy_header(DType::int32, {7, 6, 5});
  header.replace(header.find("False"), 5, "True ").replace(header.find('<'), 1, ">");
  expect_regions(folder.write("f.npy", header + bytes_of(counting(210), DType::int32, std::endian::big)),
                 stored.permute({0, 1, 4, 3, 2}));
  expect_regions(folder.write("a.raw", bytes_of(counting(210), DType::int32)),
                 stored.permute({0, 4, 1, 2, 3}),
                 {.axes = "yxc", .raw_shape = {5, 6, 7}, .raw_dtype = DType::int32});
}

TEST_F(OnDisk, ScaledValuesAreScaledOnEveryRead) {
  std::string bytes =
      file_bytes(put("a.nii", image_of(Tensor::of(DType::int16, {1, 1, 2, 3, 4}, counting(24)))));
  constexpr int scl_slope = 112;
  bytes.replace(scl_slope, 8, bytes_of({1, -0.5}, DType::float32));
  const Tensor expected = Tensor::of(DType::float32, {1, 1, 2, 3, 4}, counting(24, -0.5));
  expect_regions(folder.write("b.nii", bytes), expected);
  expect_regions(folder.write("b.nii.gz", gzipped(bytes)), expected);
}

TEST_F(OnDisk, ASeriesWithAGapIsInterpolatedAsInMemory) {
  for (const int z : {0, 1, 2, 4, 5}) folder.write(std::to_string(z), Dicom::slice(z, z, 6 * z).file());
  expect_regions(folder.path(), Tensor::of(DType::float32, {1, 1, 6, 2, 3}, counting(36)));
}

TEST_F(OnDisk, CutsAcrossTheRowsAreRightInEitherDirection) {
  const Image image = oblique_image(DType::float32, {2, 1, 64, 64, 50});
  const auto path = put("a.nii", image);
  const SourcePtr source = on_disk(path).source;
  for (const Index frame : {0, 1}) {
    for (const Index x : {0, 2, 14, 15, 30, 47, 46, 33, 20, 3, 0}) {
      const Region cut{{{frame, frame + 1}, {0, 1}, {x, 64}, {0, 60}, {x, x + 3}}};
      ASSERT_TRUE(same_bits(source->read(cut, in_tiny_memory()), image.voxels.crop(cut))) << x;
    }
  }
}

TEST_F(OnDisk, AFileThatChangesIsAnErrorAndOneThatIsReplacedStaysAsItWas) {
  const Image image = oblique_image(DType::int16, {1, 1, 4, 5, 6});
  const auto path = folder / "a.nii";
  const std::vector<std::function<void()>> changes{
      [&] { resize_file(path, 400); },
      [&] { std::fstream(path, std::ios::in | std::ios::out).seekp(400) << "other"; }};
  for (const auto& change : changes) {
    put("a.nii", image);
    last_write_time(path, last_write_time(path) - std::chrono::seconds(1));
    const SourcePtr source = on_disk(path).source;
    change();
    EXPECT_THAT(error_of([&] { all_of(*source); }), HasSubstr("a.nii: the file changed"));
  }
  const SourcePtr source = on_disk(put("a.nii", image)).source;
  put("a.nii", row_image({1}));
  EXPECT_TRUE(same_bits(all_of(*source), image.voxels));
}

TEST_F(OnDisk, AGzippedFileIsInflatedAndCheckedWhenItIsOpened) {
  const Image image = oblique_image(DType::int16, {1, 1, 14, 15, 16});
  const auto path = put("a.nii.gz", image);
  std::string bytes = file_bytes(path);
  const SourcePtr source = on_disk(path).source;
  resize_file(path, bytes.size() - 100);
  EXPECT_TRUE(same_bits(all_of(*source), image.voxels)) << "so it is never read again";
  EXPECT_THAT(error_of([&] { on_disk(path); }), HasSubstr("truncated"));
  bytes[bytes.size() - 6] ^= 1;
  EXPECT_THAT(error_of([&] { on_disk(folder.write("b.nii.gz", bytes)); }), HasSubstr("checksum"));
}

TEST_F(OnDisk, OurBlocksAreInflatedApartAndAnythingElseInOrder) {
  const Tensor noise(DType::uint8, {1, 1, 40, 400, 400});
  for (std::byte& value : noise.bytes()) value = static_cast<std::byte>(random());
  const std::string joint = std::string(gzip_block_end).append(gzip_block_start);
  for (const bool has_false_joint : {false, true}) {
    // Noise is stored as it is, so this stands in the file too.
    if (has_false_joint) std::ranges::copy(joint, noise.data<char>() + 5 * gzip_block_bytes + 99);
    const auto path = put("a.nii.gz", image_of(noise));
    EXPECT_TRUE(same_bits(read_image(path).voxels, noise));
    EXPECT_TRUE(same_bits(all_of(*on_disk(path).source), noise));
    std::string bytes = file_bytes(path);
    GzipBlocks blocks(InputFile(path).keep_open(), {std::ssize(gzip_header), std::ssize(bytes)});
    const Index apart = blocks.read(Tensor(DType::uint8, {2 * noise.count()}).bytes(), {});
    EXPECT_EQ(apart / gzip_block_bytes, has_false_joint ? 5 : noise.count() / gzip_block_bytes);

    InputFile two(folder.write("two.gz", bytes + gzipped("more")));
    EXPECT_TRUE(two.read_rest(2 * noise.count()).ends_with("more"));
    EXPECT_THAT(error_of([&] { read_image(folder.write("cut.nii.gz", bytes.substr(0, bytes.size() / 2))); }),
                HasSubstr("truncated"));
    bytes[bytes.size() / 4] ^= 1;
    EXPECT_THAT(error_of([&] { read_image(folder.write("bad.nii.gz", bytes)); }), HasSubstr("corrupt"));
  }
}

TEST_F(OnDisk, AResultBeyondTheFreeSpaceIsRefusedBeforeItIsComputed) {
  const SourcePtr huge = computed_source({.size = {1 << 20, 1 << 20, 1 << 20}}, [](auto&&...) { FAIL(); });
  EXPECT_THAT(error_of([&] { write_image(*huge, folder / "a.npy"); }), HasSubstr("free"));
  EXPECT_THAT(folder.names(), IsEmpty());
}

TEST_F(OnDisk, SeveralSlabsPackToTheSameBytesOnAnyThreads) {
  const Tensor plane = random_tensor(random, DType::uint8, {251, 257});
  const Image image = image_of(plane.view({1, 1, 300, 251, 257}, {0, 0, 0, 257, 1}));
  for (const int threads : {1, 3})
    write_image(*array_source(image), folder / (std::to_string(threads) + ".nii.gz"), Overwrite::refuse,
                on_threads(threads));
  EXPECT_TRUE(file_bytes(folder / "1.nii.gz") == file_bytes(folder / "3.nii.gz"));
  EXPECT_TRUE(same_bits(read_with_itk(folder / "3.nii.gz").voxels, image.voxels));
}

}  // namespace
}  // namespace voxscope::testing
