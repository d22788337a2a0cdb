#include "core/base/text.h"
#include "dicom_fixture.h"

namespace voxscope::testing {
namespace {

class DicomSeries : public ::testing::Test {
 protected:
  std::filesystem::path add(const Dicom& slice) {
    return folder.write(text("IM{}", 99 - added++), slice.file());
  }

  /// Slices whose first pixel is ten times their z.
  void add_at(const Values& heights) {
    for (const double z : heights) add(Dicom::slice(added, z, 10 * z));
  }

  Image read() const { return read_image(folder.path()); }
  std::string error() const { return read_error(folder.path()); }
  static Values corners(const Image& image) {
    return image.voxels.slice(y_axis, {0, 1}).slice(x_axis, {0, 1}).values();
  }

  ScratchFolder folder;
  int added = 0;
};

TEST_F(DicomSeries, SortsByPositionFromTheFolderOrAnyFile) {
  add_at({5, 0, 7.5, 2.5});
  folder.write("notes.txt", "not DICOM");
  folder.write("empty.log", "");
  for (const auto& path : {folder.path(), folder / "IM97"}) {
    const Image image = read_image(path);
    EXPECT_THAT(corners(image), ElementsAre(0, 25, 50, 75));
    EXPECT_TRUE(same_place(image.info.geometry,
                           {.axes = {{{0.5, 0, 0}, {0, 0.75, 0}, {0, 0, 2.5}}}, .origin = {10, 20, 0}}));
    EXPECT_TRUE(image.info.oriented);
    EXPECT_THAT(texts_of(image.notices), IsEmpty());
  }
}

TEST_F(DicomSeries, IsFoundInSubfoldersWhenTheTopHasNoImages) {
  create_directories(folder / "DICOM/1");
  folder.write("DICOM/1/a", Dicom::slice(1, 0).file());
  folder.write("DICOM/1/b", Dicom::slice(2, 1).file());
  EXPECT_EQ(read().info.size[2], 2);
}

TEST_F(DicomSeries, EveryPixelOfATiltedSagittalStackIsWhereItsHeaderSays) {
  for (int i = 0; i < 3; ++i) {
    add(Dicom::slice(i, 0, i)
            .set(Dicom::orientation, "DS", R"(0\1\0\0.6\0\-0.8)")
            .set(Dicom::position, "DS", text("{}\\20\\30", 2 * i)));
  }
  const Image image = read();
  EXPECT_THAT(corners(image), ElementsAre(2, 1, 0));
  EXPECT_TRUE(near(image.info.geometry.to_world({2, 1, 2}), {0.45, 21, 29.4}, 1e-12));
  EXPECT_TRUE(image.info.geometry.is_sheared());
}

TEST_F(DicomSeries, UnevenSlicesAreInterpolatedByTruePosition) {
  add_at({0, 2, 5, 8});
  const Image image = read();
  EXPECT_THAT(corners(image), ElementsAre(0, 20, 40, 60, 80));
  EXPECT_EQ(image.info.geometry.spacing()[2], 2);
  EXPECT_THAT(texts_of(image.notices), ElementsAre(HasSubstr("steps of 2, 3 mm")));
  add_at({8.01});
  EXPECT_THAT(error(), HasSubstr("too uneven"));
}

TEST_F(DicomSeries, RoundedPositionsAreStillEven) {
  add_at({0, 0.6, 1.3, 1.9, 2.5});
  EXPECT_THAT(corners(read()), ElementsAre(0, 6, 13, 19, 25));
  EXPECT_THAT(texts_of(read().notices), IsEmpty());
}

TEST_F(DicomSeries, PositionsRepeatedEquallyAreFramesAndOtherwiseAnError) {
  for (const int number : {4, 1, 3, 2}) {
    add(Dicom::slice(number, number % 2, number).set(0x0018'0020, "CS", "EP").set(0x0018'0080, "DS", "1500"));
  }
  EXPECT_THAT(read().voxels.shape(), ElementsAre(2, 1, 2, 2, 3));
  EXPECT_THAT(corners(read()), ElementsAre(2, 1, 4, 3));
  EXPECT_EQ(read().info.frame_step, 1.5);
  add(Dicom::slice(5, 0));
  EXPECT_THAT(error(), HasSubstr("duplicate"));
}

TEST_F(DicomSeries, CopiesAndLocalizersAreSetAside) {
  const auto localizer = add(Dicom::slice(9, 0)
                                 .set(Dicom::orientation, "DS", R"(0\1\0\0\0\-1)")
                                 .set_pixels({1}, DType::int16, 1, 1));
  for (const int number : {1, 2, 1, 2}) add(Dicom::slice(number, number));
  EXPECT_THAT(read().voxels.shape(), ElementsAre(1, 1, 2, 2, 3));
  EXPECT_THAT(texts_of(read().notices), ElementsAre(HasSubstr("copies"), HasSubstr("localizer")));
  EXPECT_EQ(read_image(localizer).voxels.count(), 1);
}

TEST_F(DicomSeries, SeveralSeriesAreListedAndChosenByUid) {
  add_at({0, 1});
  const auto other = add(Dicom::slice(7, 0, 70)
                             .set(Dicom::series, "UI", "1.2.4")
                             .set(0x0008'0005, "CS", "ISO_IR 100")
                             .set(0x0008'103e, "LO",
                                  "Sch\xe4"
                                  "del"));
  const std::vector<Member> all = list_members(folder.path());
  ASSERT_EQ(all.size(), 2);
  EXPECT_EQ(std::tuple(all[0].uid, all[0].modality, all[0].files, all[1].description),
            std::tuple("1.2.3", "CT", 2, "Schädel"));
  EXPECT_THAT(error(), AllOf(HasSubstr("--member"), HasSubstr("1.2.3  CT, 2 files"), HasSubstr("Schädel"),
                             Not(HasSubstr("Doe"))));
  EXPECT_THAT(corners(read_image(folder.path(), {.member = "1.2.4"})), ElementsAre(70));
  EXPECT_THAT(corners(read_image(other)), ElementsAre(70));
  EXPECT_THAT(read_error(folder.path(), {.member = "1.2.5"}), HasSubstr("no series 1.2.5"));
}

TEST_F(DicomSeries, TheTypeHoldsEverySlicesRescaledValues) {
  const auto check = [&](const char* slope, DType dtype, double corner) {
    folder.write(
        "b",
        Dicom::slice(2, 1, 1000).set(Dicom::slope, "DS", slope).set(Dicom::intercept, "DS", "-1024").file());
    EXPECT_EQ(read().info.dtype, dtype);
    EXPECT_THAT(corners(read()), ElementsAre(0, corner));
  };
  add(Dicom::slice(1, 0));
  check("1", DType::int16, -24);
  check("100", DType::int32, 98976);
  check("1e7", DType::float64, 1e10 - 1024);
  check("0.0625", DType::float32, -961.5);
}

TEST_F(DicomSeries, EnhancedFramesHaveTheirOwnPositionAndSlope) {
  for (const bool delimited : {true, false}) {
    const auto group = [&](std::uint32_t sequence, std::uint32_t tag, const std::string& value,
                           Dicom into = {}) {
      return into.set_items(sequence, {Dicom().set(tag, "DS", value)}, delimited);
    };
    const auto frame = [&](int z, int slope) {
      return group(0x0020'9113, Dicom::position, text("0\\0\\{}", z),
                   group(0x0028'9145, Dicom::slope, text("{}", slope)));
    };
    Dicom file = Dicom::slice(1, 0).erase(Dicom::position).erase(Dicom::pixel_spacing);
    file.set(Dicom::frames, "IS", "3").set_pixels({1, 1, 1}, DType::uint16, 1, 1);
    file.set_items(0x5200'9229, {group(0x0028'9110, Dicom::pixel_spacing, "2\\3")}, delimited);
    file.set_items(0x5200'9230, {frame(8, 5), frame(4, 6), frame(0, 7)}, delimited);
    for (const std::string& bytes : {file.file(), transcoded(file.file(), "1.2.840.10008.1.2")}) {
      const Image image = read_image(folder.write("a", bytes));
      EXPECT_THAT(image.voxels.values(), ElementsAre(7, 6, 5));
      EXPECT_TRUE(near(image.info.geometry.spacing(), {3, 2, 4}, 0));
    }
  }
}

TEST_F(DicomSeries, PlainFramesAreADoseGridOrAFilm) {
  Dicom file = Dicom::slice(1, 30).set(Dicom::frames, "IS", "3").set_pixels({2, 4, 6}, DType::uint16, 1, 1);
  const Image dose = read_image(folder.write(
      "a", Dicom(file).set(0x3004'000c, "DS", "0\\-3\\-6").set(0x3004'000e, "DS", "0.5").file()));
  EXPECT_THAT(dose.voxels.values(), ElementsAre(3, 2, 1));
  EXPECT_TRUE(near(dose.info.geometry.to_world({0, 0, 2}), {10, 20, 30}, 0));
  const Image film = read_image(folder.write(
      "a", file.erase(Dicom::position).erase(Dicom::orientation).set(0x0018'1063, "DS", "40").file()));
  EXPECT_EQ(std::tuple(film.info.frames, film.info.frame_step, film.info.oriented),
            std::tuple(3, 0.04, false));
}

TEST_F(DicomSeries, NuclearMedicineFramesAreSlicesOnlyOnceReconstructed) {
  Dicom file = Dicom::slice(1, 30).set(Dicom::frames, "IS", "2").set_pixels({1, 2}, DType::uint16, 1, 1);
  file.erase(Dicom::position).set_items(0x0054'0022, {Dicom().set(Dicom::position, "DS", R"(0\0\9)")});
  file.set(0x0008'0060, "CS", "NM").set(0x0018'0088, "DS", "-4");
  const auto of_type = [&](const char* type) {
    return folder.write("a", file.set(0x0008'0008, "CS", type).file());
  };
  EXPECT_THAT(read_image(of_type("RECON TOMO")).voxels.values(), ElementsAre(2, 1));
  EXPECT_TRUE(near(read().info.geometry.origin, {0, 0, 5}, 0));
  EXPECT_EQ(read_image(of_type("TOMO")).info.frames, 2);
  EXPECT_THAT(read_error(of_type("RECON GATED TOMO")), HasSubstr("gated"));
}

TEST_F(DicomSeries, InconsistentSlicesAreRefusedByName) {
  add_at({0, 1});
  const auto error_with = [&](const Dicom& slice) {
    folder.write("odd", slice.file());
    return error();
  };
  const auto names = [](const char* cause) { return AllOf(HasSubstr("odd"), HasSubstr(cause)); };
  EXPECT_THAT(error_with(Dicom::slice(3, 2).set(Dicom::pixel_spacing, "DS", "1\\1")), names("(0028,0030)"));
  EXPECT_THAT(error_with(Dicom::slice(3, 2).erase(Dicom::position)), names("(0020,0032)"));
  EXPECT_THAT(error_with(Dicom::slice(3, 2).set(Dicom::position, "DS", "10\\20\\2,5")), names("(0020,0032)"));
  EXPECT_THAT(error_with(Dicom::slice(3, 2).set(Dicom::position, "DS", "15\\20\\0.5")),
              names("off the line"));
  EXPECT_THAT(error_with(Dicom::slice(3, 2).set_pixels({1}, DType::int16, 1, 1)), names("size"));
  EXPECT_THAT(error_with(Dicom::slice(3, 2).set_pixels({1}, DType::int16, 2, 3)), names("truncated"));
  EXPECT_THAT(error_with(Dicom::slice(3, 2).set(0x0008'0008, "CS", "ORIGINAL\\MOSAIC")), names("mosaic"));
}

TEST_F(DicomSeries, TheLastSliceCutAnywhereIsAnErrorAndNotAShorterVolume) {
  add_at({0, 1});
  const std::string whole = Dicom::slice(3, 2).file();
  folder.write("last", "");
  EXPECT_THAT(texts_of(read().notices), ElementsAre(HasSubstr("last is empty")));
  for (std::size_t size = 132; size < whole.size(); ++size) {
    write_anew(folder, "last", whole.substr(0, size));
    EXPECT_THAT(error(), AllOf(HasSubstr("last"), HasSubstr("truncated"))) << size;
  }
}

TEST_F(DicomSeries, ASliceCutWithinItsPreambleIsNamedInAWarning) {
  add_at({0, 1});
  folder.write("README", "a short note");
  EXPECT_THAT(texts_of(read().notices), IsEmpty());
  for (std::size_t size = 1; size < 132; ++size) {
    write_anew(folder, "IM7", Dicom::slice(3, 2).file().substr(0, size));
    EXPECT_THAT(texts_of(read().notices), ElementsAre(HasSubstr("IM7 is too short"))) << size;
  }
  EXPECT_THAT(texts_of(read_image(folder / "IM99").notices), ElementsAre(HasSubstr("IM7 is too short")));
}

TEST_F(DicomSeries, AGzippedSliceThatIsCutIsNamedInAWarning) {
  add_at({0, 1});
  const std::string whole = gzipped(Dicom::slice(3, 2).file());
  folder.write("IM7", whole.substr(0, whole.size() / 2));
  EXPECT_THAT(texts_of(read().notices), ElementsAre(HasSubstr("IM7 is too short")));
}

TEST_F(DicomSeries, NoPatientDetailReachesAnOutput) {
  const SourcePtr source = array_source(read_image(add(Dicom::slice(1, 0))));
  for (const char* file_name : {"a.nii", "a.nrrd", "a.mha", "a.tif", "a.npy"}) {
    write_image(*source, folder / file_name);
    for (const char* detail : {"Doe", "ID4711", "19610523", "20190417"}) {
      EXPECT_THAT(file_bytes(folder / file_name), Not(HasSubstr(detail))) << file_name;
    }
  }
}

}  // namespace
}  // namespace voxscope::testing
