// A series is not always one volume.

#include "core/base/text.h"
#include "dicom_fixture.h"

namespace voxscope::testing {
namespace {

constexpr std::uint32_t image_type = 0x0008'0008, sop_class = 0x0008'0016, modality = 0x0008'0060,
                        sequence = 0x0018'0020, repetition = 0x0018'0080, echo = 0x0018'0086,
                        trigger = 0x0018'1060, b_value = 0x0018'9087, series_number = 0x0020'0011,
                        acquisition = 0x0020'0012, time_index = 0x0020'0100;

Dicom mr(int number, double z, double value) {
  return Dicom::slice(number, z, value).set(modality, "CS", "MR").set(repetition, "DS", "2000");
}

Dicom pass(int number, double z, int which) {
  return Dicom::slice(number, z, 100 * which + z).set(acquisition, "IS", text("{}", which));
}

// Two frames of three slices, whose values are 1 and 2. The instance numbers disagree on which comes first.
std::vector<Dicom> jumbled(const std::function<void(Dicom&, int frame)>& mark) {
  std::vector<Dicom> files;
  for (int i = 0; const int number : {2, 1, 3, 4, 6, 5}) {
    const int z = i / 2;
    mark(files.emplace_back(mr(number, z, i % 2 + 1)), i % 2);
    ++i;
  }
  return files;
}

// Volumes of three slices, 3 mm apart, whose values are their time.
std::vector<Dicom> timed(int count, double drift = 0) {
  std::vector<Dicom> files;
  for (int i = 0; i < count; ++i) {
    const int time = i / 3;
    files.push_back(mr(i + 1, 3 * (i % 3) + drift * time, time).set(time_index, "IS", text("{}", time + 1)));
  }
  return files;
}

TEST(DicomVolumes, AFrameNeverMixesTwoKindsOfImage) {
  const std::vector<std::function<void(Dicom&, int)>> marks{
      [](Dicom& file, int frame) {
        file.set(image_type, "CS", frame == 0 ? R"(ORIGINAL\PRIMARY\M)" : R"(ORIGINAL\PRIMARY\P)");
      },
      [](Dicom& file, int frame) {
        file.set(image_type, "CS", frame == 0 ? R"(DERIVED\PRIMARY\F)" : R"(DERIVED\PRIMARY\W)");
      },
      [](Dicom& file, int frame) { file.set(echo, "IS", text("{}", frame + 1)); },
      [](Dicom& file, int frame) { file.set(0x0018'0081, "DS", text("{}", frame + 2.5)); },
      [](Dicom& file, int frame) { file.set(trigger, "DS", text("{}", 40 * frame)); },
      [](Dicom& file, int frame) { file.set(acquisition, "IS", text("{}", frame + 1)); },
      [](Dicom& file, int frame) {
        file.set(0x0008'0022, "DA", text("2019041{}", frame))
            .set(0x0008'0032, "TM", frame == 0 ? "235959" : "000001");
      },
      [](Dicom& file, int frame) { file.set_doubles(b_value, {1000.0 * frame}); },
      [](Dicom& file, int frame) {
        file.set_doubles(b_value, {800}).set_doubles(0x0018'9089, {1.0 * frame, 1.0 - frame, 0});
      },
      [](Dicom& file, int frame) {
        file.set(0x0043'0012, "LO", "GEMS_PARM_01").set_word(0x0043'122f, frame);
      },
      [](Dicom& file, int frame) {
        file.set(0x2001'0010, "LO", "Philips Imaging DD 001")
            .set(0x2001'1003, "FL", bytes_of({500.0 * frame}, DType::float32));
      }};
  for (std::size_t i = 0; i < marks.size(); ++i)
    EXPECT_THAT(first_pixels(read_all(jumbled(marks[i]))), ElementsAre(1, 1, 1, 2, 2, 2)) << i;
}

TEST(DicomVolumes, DiffusionKeepsTheOrderOfAcquisitionAndWarnsOfItsGradients) {
  std::vector<Dicom> files;
  for (int number = 0; const double weight : {0, 1000, 0, 500}) {
    for (const int z : {0, 1}) files.push_back(mr(++number, z, weight).set_doubles(b_value, {weight}));
  }
  const Image image = read_all(files);
  EXPECT_THAT(first_pixels(image), ElementsAre(0, 0, 1000, 1000, 0, 0, 500, 500));
  EXPECT_THAT(texts_of(image.notices), ElementsAre(HasSubstr("convert the series with dcm2niix")));
}

TEST(DicomVolumes, EnhancedFramesFollowTheirDimensionIndices) {
  const auto frame = [](int z, double volume) {
    return Dicom()
        .set_items(0x0020'9111,
                   {Dicom()
                        .set(0x0020'9128, "UL", bytes_of({volume}, DType::uint32))
                        .set(0x0020'9157, "UL", bytes_of({1, z + 1.0, 3 - volume}, DType::uint32))})
        .set_items(0x0020'9113, {Dicom().set(Dicom::position, "DS", text(R"(0\0\{})", z))});
  };
  Dicom file = mr(1, 0, 0)
                   .erase(repetition)
                   .set(Dicom::frames, "IS", "4")
                   .set_pixels({2, 1, 1, 2}, DType::uint8, 1, 1);
  file.set_items(0x5200'9229, {Dicom().set_items(0x0018'9112, {Dicom().set(repetition, "DS", "3000")})});
  const Image image =
      read_all({file.set_items(0x5200'9230, {frame(0, 1), frame(0, 2), frame(1, 2), frame(1, 1)})});
  EXPECT_THAT(image.voxels.values(), ElementsAre(1, 1, 2, 2));
  EXPECT_EQ(image.info.frame_step, 3);
  EXPECT_THAT(error_of_all({file.set(Dicom::frames, "IS", "150000")}), HasSubstr("describes 4 frames"));
}

TEST(DicomVolumes, OnlyFramesInTimeHaveATimeStep) {
  const auto step = [](const std::function<void(Dicom&, int)>& mark) {
    return read_all(jumbled(mark)).info.frame_step;
  };
  EXPECT_EQ(read_all(timed(6)).info.frame_step, 2);
  EXPECT_EQ(step([](Dicom& file, int frame) { file.set(trigger, "DS", text("{}", 40 * frame)); }), 0.04);
  EXPECT_EQ(step([](Dicom& file, int frame) {
              file.set(sequence, "CS", "EP").set(echo, "IS", text("{}", frame + 1));
            }),
            0);
}

TEST(DicomVolumes, OnlyTheLastVolumeMayBeIncomplete) {
  for (const bool numbered_only : {false, true}) {
    std::vector<Dicom> files = timed(8);
    for (Dicom& file : files) file.erase(numbered_only ? time_index : 0);
    const Image image = read_all(files);
    EXPECT_THAT(first_pixels(image), ElementsAre(0, 0, 0, 1, 1, 1));
    EXPECT_THAT(texts_of(image.notices), ElementsAre(HasSubstr("incomplete")));
    files.push_back(timed(9).back().erase(numbered_only ? time_index : 0));
    files.erase(files.begin() + 4);
    EXPECT_THAT(error_of_all(files), HasSubstr("missing"));
  }
}

TEST(DicomVolumes, ImagesThatNothingTellsApartAreRefused) {
  EXPECT_THAT(error_of_all(jumbled([](Dicom& file, int) { file.erase(0x0020'0013); })),
              HasSubstr("nothing in their headers"));
}

TEST(DicomVolumes, ASmallDriftKeepsTheFirstGrid) {
  const Image image = read_all(timed(9, 0.3));
  EXPECT_THAT(first_pixels(image), ElementsAre(0, 0, 0, 1, 1, 1, 2, 2, 2));
  EXPECT_TRUE(near(image.info.geometry.to_world({0, 0, 2}), {10, 20, 6}, 1e-12));
  EXPECT_THAT(texts_of(image.notices), ElementsAre(HasSubstr("0.6 mm")));
  EXPECT_THAT(error_of_all(timed(6, 1.5)), HasSubstr("several volumes"));
}

TEST(DicomVolumes, AcquisitionsThatContinueEachOtherAreOneVolume) {
  EXPECT_THAT(
      first_pixels(read_all({pass(1, 0, 1), pass(2, 2, 1), pass(3, 2, 2), pass(4, 4, 2), pass(5, 6, 3)})),
      ElementsAre(100, 102, 204, 306));
  std::vector files{pass(1, 0, 1), pass(2, 4, 1), pass(3, 2, 2), pass(4, 6, 2)};
  for (Dicom& file : files) file.set(modality, "CS", "MR").set(0x0018'0088, "DS", "2");
  EXPECT_THAT(first_pixels(read_all(files)), ElementsAre(100, 202, 104, 206));
}

TEST(DicomVolumes, PhasesOfACtWithDifferentLengthsAreMembers) {
  const ScratchFolder folder;
  for (int number = 0, phase = 1; phase <= 3; ++phase) {
    for (int z = 0; z < (phase == 1 ? 3 : 5); ++z, ++number)
      folder.write(text("{}", number), pass(number, z, phase).file());
  }
  Values firsts;
  for (const Member& member : list_members(folder.path()))
    firsts.push_back(first_pixels(read_image(folder.path(), {.member = member.name})).back());
  EXPECT_THAT(firsts, ElementsAre(102, 204, 304));
}

TEST(DicomVolumes, ReversedVolumesOfGeArePutUpright) {
  // The first pixel of the second row is 3.
  for (const auto& [mode, firsts] :
       std::map<std::string, Values>{{"0", {0, 0}}, {"1", {3, 3}}, {"2", {3, 0}}, {"3", {0, 3}}}) {
    std::vector files{mr(1, 0, 0), mr(2, 0, 0)};
    for (Dicom& file : files) file.set(0x0019'109c, "LO", "epi_pepolar").set(0x0019'10b3, "DS", mode);
    EXPECT_EQ(first_pixels(read_all(files)), firsts) << mode;
  }
}

TEST(DicomVolumes, TheTimeStepOfFmriFollowsItsMaker) {
  std::vector ge{mr(1, 0, 0), mr(2, 0, 0)};
  for (Dicom& file : ge)
    file.set(0x0018'0020, "CS", "EP\\GR").set(0x0043'107c, "FL", bytes_of({0.05}, DType::float32));
  EXPECT_NEAR(read_all(ge).info.frame_step, 2.05, 1e-9);
  std::vector<Dicom> philips;
  for (int time = 1; const char* delay : {"0", "0", "3999"}) {
    philips.push_back(mr(time, 0, 0)
                          .set(0x0018'0020, "CS", "GR")
                          .set(time_index, "IS", text("{}", time))
                          .set(0x0018'1060, "DS", delay));
    ++time;
  }
  EXPECT_EQ(read_all(philips).info.frame_step, 2);
}

TEST(DicomVolumes, PassesOverEveryThirdSliceAreNoDrift) {
  std::vector<Dicom> files;
  for (int z = 0; z < 6; ++z) {
    files.push_back(pass(z, z, z % 3 + 1)
                        .set(modality, "CS", "MR")
                        .set(sequence, "CS", "EP")
                        .set(0x0018'0088, "DS", "1"));
  }
  EXPECT_THAT(first_pixels(read_all(files)), ElementsAre(100, 201, 302, 103, 204, 305));
}

TEST(DicomVolumes, OverlappingAcquisitionsAreListedAndChosen) {
  const ScratchFolder folder;
  for (int i = 0; i < 6; ++i)
    folder.write(text("{}", i), pass(i, i, i % 2 + 1).set(series_number, "IS", "7").file());
  EXPECT_THAT(read_error(folder.path()), AllOf(HasSubstr("acquisition"), HasSubstr("7.1"), HasSubstr("7.2")));
  EXPECT_THAT(first_pixels(read_image(folder / "3")), ElementsAre(201, 203, 205));
  EXPECT_THAT(first_pixels(read_image(folder.path(), {.member = "7.1"})), ElementsAre(100, 102, 104));
  EXPECT_THAT(read_error(folder.path(), {.member = "8"}), HasSubstr("7.2"));
  EXPECT_THAT(open_file(folder.path(), {.member = "7.2"}).files,
              ElementsAre(folder / "1", folder / "3", folder / "5"));

  const std::vector<Member> all = list_members(folder.path());
  ASSERT_EQ(all.size(), 2);
  EXPECT_EQ(std::tuple(all[1].name, all[1].header->size, all[1].files),
            std::tuple("7.2", Index3{3, 2, 3}, 3));
  for (const char* other : {"1", "5"}) remove(folder / other);
  const Image middle = all[1].preview({});
  EXPECT_EQ(middle.voxels.values(), counting(6, 203));
  EXPECT_TRUE(near(middle.info.geometry.origin, {10, 20, 3}, 0));
}

TEST(DicomVolumes, SeriesThatShareANumberHaveNamesOfTheirOwn) {
  const ScratchFolder folder;
  for (const int i : {1, 2})
    folder.write(
        text("{}", i),
        pass(1, 0, i).set(series_number, "IS", "3").set(Dicom::series, "UI", text("1.{}", i)).file());
  Values found;
  for (const Member& series : list_members(folder.path()))
    found.append_range(first_pixels(read_image(folder.path(), {.member = series.name})));
  EXPECT_THAT(found, ElementsAre(100, 200));
}

TEST(DicomVolumes, TheStacksOfOneFileAreListed) {
  const auto frame = [](const char* orientation) {
    return Dicom().set_items(0x0020'9116, {Dicom().set(Dicom::orientation, "DS", orientation)});
  };
  Dicom file = mr(1, 0, 0).set(Dicom::frames, "IS", "2").set_pixels({5, 6}, DType::uint8, 1, 1);
  file.set_items(0x5200'9230, {frame(R"(1\0\0\0\1\0)"), frame(R"(0\1\0\0\0\-1)")});
  const ScratchFolder folder;
  const std::vector<Member> all = list_members(folder.write("a", file.file()));
  ASSERT_EQ(all.size(), 2);
  EXPECT_THAT(read_error(folder / "a"), HasSubstr("(0020,0037)"));
  EXPECT_THAT(read_image(folder / "a", {.member = all[1].name}).voxels.values(), ElementsAre(6));
}

TEST(DicomVolumes, EachDoseIsAVolume) {
  const ScratchFolder folder;
  for (const int beam : {1, 2})
    folder.write(text("{}", beam), Dicom::slice(beam, 0, beam).set(modality, "CS", "RTDOSE").file());
  EXPECT_EQ(list_members(folder.path()).size(), 2);
  EXPECT_THAT(first_pixels(read_image(folder / "2")), ElementsAre(2));
}

TEST(DicomVolumes, ObjectsThatAreNoImagesArePassedOver) {
  const auto object = [](const char* uid) {
    return mr(9, 0, 0).set(sop_class, "UI", uid).erase(Dicom::pixel_data);
  };
  EXPECT_THAT(first_pixels(read_all({object("1.3.46.670589.11.0.0.12.2"),
                                     object("1.2.840.10008.5.1.4.1.1.11.1"), mr(1, 0, 5), mr(2, 1, 6)})),
              ElementsAre(5, 6));
}

TEST(DicomVolumes, CapturesWithoutPositionsAreFrames) {
  const auto capture = [](int number) {
    return Dicom::slice(number, 0, number)
        .set(sop_class, "UI", "1.2.840.10008.5.1.4.1.1.7")
        .erase(Dicom::position);
  };
  const Image image = read_all({capture(3), capture(1), capture(2)});
  EXPECT_THAT(first_pixels(image), ElementsAre(1, 2, 3));
  EXPECT_EQ(image.info.frames, 3);
}

TEST(DicomVolumes, GatedSpectHasAFrameForEachPhase) {
  Dicom file = Dicom::slice(1, 0).set(Dicom::frames, "IS", "4").set_pixels({1, 3, 2, 4}, DType::uint16, 1, 1);
  file.set(modality, "CS", "NM").set(image_type, "CS", "RECON GATED TOMO").set(0x0018'0088, "DS", "4");
  file.set(0x0054'0070, "US", bytes_of({1, 2, 1, 2}, DType::uint16))
      .set(0x0054'0080, "US", bytes_of({1, 1, 2, 2}, DType::uint16));
  const Image image = read_all({file});
  EXPECT_THAT(image.voxels.values(), ElementsAre(1, 2, 3, 4));
  EXPECT_EQ(std::tuple(image.info.frames, image.info.geometry.spacing()[2]), std::tuple(2, 4));
}

}  // namespace
}  // namespace voxscope::testing
