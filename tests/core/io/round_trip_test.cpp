#include <sys/inotify.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmath>
#include <csignal>
#include <locale>

#include "core/data/error.h"
#include "core/io/files/output_file.h"
#include "peers.h"

namespace voxscope::testing {
namespace {

constexpr std::array writable_names{"a.nii", "a.nii.gz", "a.nrrd", "a.mha",
                                    "a.tif", "a.npy",    "a.png",  "a.jpg"};

TEST(RoundTrip, VolumeFormatsKeepEveryDtypeAndAxis) {
  Random random(2);
  for (const std::string file_name :
       {"a.nii", "a.NII.GZ", "a.npy", "a.nrrd", "Jürgen 脑 50%d.MHA", "a.tiff"}) {
    for (const DType dtype : number_dtypes()) {
      const Shape shape{pick(random, 1, 3), pick(random, 1, 3), pick(random, 1, 4), 5, 7};
      const Image image = image_of(scattered(random, random_tensor(random, dtype, shape)));
      const Image back = round_trip(image, file_name);
      EXPECT_EQ(back.voxels.shape(), shape) << file_name;
      EXPECT_EQ(back.voxels.values(), image.voxels.values()) << file_name << ' ' << name(dtype);
      EXPECT_TRUE(back.info.dtype == dtype || (size_of(dtype) == 2 && back.info.dtype == DType::float32));
      EXPECT_FALSE(back.info.oriented) << file_name;
      EXPECT_EQ(back.info.frame_step, 0) << file_name;
    }
  }
}

TEST(RoundTrip, NanAndInfinitySurvive) {
  const Image image = row_image({NAN, INFINITY, -INFINITY, -0.0, 1});
  for (const char* file_name : {"a.nii", "a.nrrd", "a.mha", "a.tif", "a.npy"}) {
    EXPECT_TRUE(same_bits(round_trip(image, file_name).voxels, image.voxels)) << file_name;
  }
}

TEST(RoundTrip, ShearTimeStepAndColourSurvive) {
  Image image = oblique_image(DType::uint8, {2, 3, 4, 5, 6});
  image.info.geometry.axes[2] = image.info.geometry.axes[2] + 0.5 * image.info.geometry.axes[1];
  image.info.frame_step = 0.75;
  image.info.colour = true;
  for (const char* file_name : {"a.nii", "a.nrrd", "a.mha"}) {
    const Image back = round_trip(image, file_name);
    EXPECT_TRUE(same_place(back.info.geometry, image.info.geometry, 1e-6)) << file_name;
    EXPECT_TRUE(back.info.oriented && back.info.colour && back.info.frame_step == 0.75) << file_name;
    EXPECT_TRUE(same_bits(back.voxels, image.voxels));
    EXPECT_THAT(texts_of(back.notices), IsEmpty());
  }
}

TEST(RoundTrip, AVolumeOfManySlabsSurvivesCompression) {
  const Tensor row = Tensor::of(DType::int32, {4099}, counting(4099));
  const Image image = image_of(row.view({1, 1, 5, 1000, 1000}, {0, 0, 400, 1, 1}));
  for (const char* file_name : {"a.nii.gz", "a.nrrd"}) {
    const ScratchFolder folder;
    write_image(*array_source(image), folder / file_name);
    EXPECT_TRUE(same_bits(read_image(folder / file_name).voxels, image.voxels));
    EXPECT_TRUE(same_bits(read_with_itk(folder / file_name).voxels, image.voxels));
  }
}

TEST(Itk, ReadsWhatWeWrite) {
  const ScratchFolder folder;
  for (const Shape& shape :
       {Shape{1, 1, 4, 5, 6}, Shape{3, 1, 4, 5, 6}, Shape{1, 3, 4, 5, 6}, Shape{2, 2, 1, 5, 6}}) {
    for (const char* file_name : {"a.nii.gz", "a.nrrd", "a.mha"}) {
      SCOPED_TRACE(file_name + describe(shape));
      Image image = oblique_image(shape[0] == 1 ? DType::int16 : DType::float32, shape);
      image.info.frame_step = shape[0] > 1 ? 2.5 : 0;
      write_image(*array_source(image), folder / file_name, Overwrite::allow);
      const Image seen = read_with_itk(folder / file_name);
      EXPECT_TRUE(same_bits(seen.voxels, image.voxels));
      EXPECT_TRUE(same_place(seen.info.geometry, image.info.geometry, 1e-5));
      EXPECT_EQ(seen.info.frame_step, image.info.frame_step);
    }
  }
}

TEST(Itk, WritesWhatWeRead) {
  const Image image = oblique_image(DType::int16, {1, 1, 4, 5, 6});
  for (const char* file_name : {"a.nii.gz", "a.hdr", "a.img.gz", "a.nrrd", "a.nhdr", "a.mha", "a.mhd"}) {
    for (const bool compressed : {false, true}) {
      const ScratchFolder folder;
      write_with_itk(image, folder / file_name, compressed);
      const Image seen = read_image(folder / file_name);
      EXPECT_TRUE(same_bits(seen.voxels, image.voxels)) << file_name;
      EXPECT_TRUE(same_place(seen.info.geometry, image.info.geometry, 1e-5)) << file_name;
      EXPECT_THAT(texts_of(seen.notices), IsEmpty()) << file_name;
    }
  }
}

TEST(RoundTrip, ADecimalCommaLocaleChangesNothing) {
  struct Commas : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    char do_thousands_sep() const override { return '.'; }
    std::string do_grouping() const override { return "\3"; }
  };
  const Image image = oblique_image(DType::int16, {1, 1, 2, 2, 1200});
  const std::locale before = std::locale::global(std::locale(std::locale::classic(), new Commas));
  for (const char* file_name : {"a.nrrd", "a.mha", "a.tif"}) {
    EXPECT_TRUE(near(round_trip(image, file_name).info.geometry.spacing(), {0.9, 1.25, 2.5}, 1e-6))
        << file_name;
  }
  std::locale::global(before);
}

TEST(Write, SaysWhatIsDropped) {
  const ScratchFolder folder;
  Image image = oblique_image(DType::uint8, {1, 1, 1, 5, 6});
  const auto notices = [&](const char* file_name) {
    return texts_of(write_image(*array_source(image), folder / file_name));
  };
  EXPECT_THAT(notices("a.nrrd"), IsEmpty());
  EXPECT_THAT(notices("a.tif"), ElementsAre(HasSubstr("not keep the origin or orientation")));
  EXPECT_THAT(notices("a.npy"), ElementsAre(HasSubstr("spacing, origin or orientation")));
  EXPECT_THAT(notices("a.jpg"), ElementsAre(HasSubstr("spacing"), HasSubstr("exact values")));
  image.info.inverted = true;
  EXPECT_THAT(notices("a.nii"), ElementsAre(HasSubstr("negative")));
}

TEST(Write, RefusesWhatWouldChangeValuesOrLoseSlices) {
  const ScratchFolder folder;
  const auto error = [&](const Image& image, const char* file_name) {
    return error_of([&] { write_image(*array_source(image), folder / file_name); });
  };
  EXPECT_THAT(error(row_image({-1}, DType::int16), "a.png"), HasSubstr("cannot hold int16"));
  EXPECT_THAT(error(row_image({300}, DType::uint16), "a.jpg"), HasSubstr("cannot hold uint16"));
  EXPECT_THAT(error(oblique_image(DType::uint8, {1, 1, 2, 2, 2}), "a.png"), HasSubstr("2 slices"));
  Image labels = row_image({1}, DType::uint8);
  labels.info.kind = Kind::labels;
  EXPECT_THAT(error(labels, "a.jpg"), HasSubstr("label map"));
  EXPECT_THAT(error(labels, "a.mhd"), HasSubstr(".mha"));
  EXPECT_THAT(error(labels, "absent/a.nii"), HasSubstr("does not exist"));
  EXPECT_THAT(folder.names(), IsEmpty());
}

TEST(Write, ReplacesAFileOnlyWhenAsked) {
  const ScratchFolder folder;
  const auto path = folder.write("a.nii", "old");
  const SourcePtr source = array_source(row_image({7}));
  EXPECT_THAT(error_of([&] { write_image(*source, path); }), HasSubstr("--force"));
  EXPECT_EQ(file_bytes(path), "old");
  write_image(*source, path, Overwrite::allow);
  EXPECT_THAT(read_image(path).voxels.values(), ElementsAre(7));
}

TEST(Write, AFileThatAppearsMeanwhileIsNotReplaced) {
  const ScratchFolder folder;
  OutputFile file(folder / "a", Overwrite::refuse);
  file.write_text("ours");
  folder.write("a", "theirs");
  EXPECT_THAT(error_of([&] { file.commit(); }), HasSubstr("already exists"));
  EXPECT_EQ(file_bytes(folder / "a"), "theirs");
}

TEST(Write, ANewFileNeverHasAnotherName) {
  const ScratchFolder folder;
  OutputFile file(folder / "a", Overwrite::allow);
  if (!folder.names().empty()) GTEST_SKIP() << "this file system has no files without a name";
  const int watcher = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
  ASSERT_GE(inotify_add_watch(watcher, folder.path().c_str(), IN_CREATE), 0);
  file.commit();
  std::string events(1024, '\0');
  EXPECT_GT(read(watcher, events.data(), events.size()), 0);
  close(watcher);
  EXPECT_STREQ(&events[sizeof(inotify_event)], "a");
}

TEST(Write, AFullDiskLeavesTheOldFileWhole) {
  const SourcePtr source = array_source(oblique_image(DType::uint8, {1, 1, 1, 20, 20}));
  for (const char* file_name : writable_names) {
    const ScratchFolder folder;
    write_image(*source, folder / file_name);
    const auto size = static_cast<int>(file_size(folder / file_name));
    const auto path = folder.write(file_name, "old");
    for (const int room : {5, size - 1}) {
      const std::string message = error_of([&] {
        const FullDisk full(room);
        write_image(*source, path, Overwrite::allow);
      });
      EXPECT_THAT(message, HasSubstr("cannot be written: File too large")) << file_name;
      EXPECT_EQ(file_bytes(path), "old");
      EXPECT_THAT(folder.names(), ElementsAre(file_name));
    }
  }
}

TEST(Write, AKillOrACancelLeavesTheOldFileWhole) {
  const ScratchFolder folder;
  const auto path = folder.write("a.nii", "old");
  // The header is on disk by the time that the voxels are asked for.
  const SourcePtr fatal =
      computed_source({}, [](const Region&, const Tensor&, const Context&) { raise(SIGKILL); });
  const pid_t child = fork();
  if (child == 0) _exit(static_cast<int>(write_image(*fatal, path, Overwrite::allow).size()));
  int status = 0;
  waitpid(child, &status, 0);
  EXPECT_TRUE(WIFSIGNALED(status));
  EXPECT_EQ(file_bytes(path), "old");

  std::stop_source stop;
  stop.request_stop();
  EXPECT_THAT(error_of([&] {
                write_image(*array_source(row_image({1})), path, Overwrite::allow,
                            {.stop = stop.get_token()});
              }),
              HasSubstr("cancelled"));
  EXPECT_EQ(file_bytes(path), "old");
}

TEST(Read, RefusesEveryCutOfEveryFormatInSilence) {
  const ScratchFolder folder;
  const SourcePtr source = array_source(oblique_image(DType::uint8, {1, 1, 1, 6, 7}));
  ::testing::internal::CaptureStderr();
  for (const char* file_name : writable_names) {
    write_image(*source, folder / file_name);
    const std::string whole = file_bytes(folder / file_name);
    // TIFF may end with a byte of padding.
    for (std::size_t size = 0; size + 1 < whole.size(); ++size) {
      EXPECT_NE(read_error(write_anew(folder, "cut", whole.substr(0, size))), "no error")
          << file_name << ' ' << size;
    }
  }
  EXPECT_EQ(::testing::internal::GetCapturedStderr(), "");
}

TEST(Read, NamesWhatIsNotAnImage) {
  const ScratchFolder folder;
  EXPECT_THAT(read_error(folder / "a.nii"), HasSubstr("missing"));
  EXPECT_THAT(read_error(folder.write("a.nii", "")), HasSubstr("empty"));
  EXPECT_THAT(read_error(folder.write("a.nii.gz", "<html>Not found</html>")), HasSubstr("unknown format"));
  EXPECT_THAT(read_error(folder.path()), HasSubstr("no DICOM images"));
  EXPECT_THAT(list_members(folder.path()), IsEmpty());
  EXPECT_THAT(list_members(folder / "a.nii"), IsEmpty());
}

}  // namespace
}  // namespace voxscope::testing
