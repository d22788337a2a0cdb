#include <bzlib.h>
#include <sys/stat.h>

#include "peers.h"

namespace voxscope::testing {
namespace {

const Geometry plain{.axes = {{{0.5, 0, 0}, {0, 0.75, 0}, {0, 0, 2.5}}}, .origin = {10, 20, 30}};

class TextHeader : public ::testing::Test {
 protected:
  Image read(const std::string& bytes) const { return read_image(folder.write("a", bytes)); }
  std::string error(const std::string& bytes) const { return read_error(folder.write("a", bytes)); }

  ScratchFolder folder;
  const std::string voxels = bytes_of(counting(12), DType::int16);
};

using Nrrd = TextHeader;
using MetaImage = TextHeader;

std::string nrrd(const std::string& fields, const std::string& encoding = "raw") {
  return "NRRD0004\n# a comment: with a colon\ntype: short\nendian: little\nnote:=a: b\nencoding: " +
         encoding + "\n" + fields + "\n\n";
}

std::string bzipped(std::string bytes) {
  std::string packed(1000, '\0');
  unsigned size = packed.size();
  BZ2_bzBuffToBuffCompress(packed.data(), &size, bytes.data(), bytes.size(), 1, 0, 0);
  return packed.substr(0, size);
}

const std::string volume = "dimension: 3\nsizes: 3 2 2\n";
const std::string directions =
    "space directions: (0.5,0,0) (0, 0.75, 0) (0,0,2.5)\nspace origin: (10,20,30)\n";

TEST_F(Nrrd, ConvertsEachSpaceAndUnitToLpsMillimetres) {
  const auto geometry = [&](const std::string& fields) {
    return read(nrrd(volume + directions + fields) + voxels).info.geometry;
  };
  EXPECT_TRUE(same_place(geometry("space: LPS"), plain));
  EXPECT_TRUE(near(geometry("space: right-anterior-superior").to_world({2, 0, 0}), {-11, -20, 30}, 0));
  EXPECT_TRUE(near(geometry("space: left-anterior-superior").to_world({2, 4, 0}), {11, -23, 30}, 0));
  EXPECT_TRUE(near(geometry("space: LPS\nspace units: \"µm\" \"cm\" \"microns\"").to_world({2, 4, 2}),
                   {0.011, 230, 0.035}, 1e-12));
  EXPECT_FALSE(read(nrrd(volume + directions + "space: scanner-xyz") + voxels).info.oriented);
  EXPECT_THAT(error(nrrd(volume + directions + "space: LPS\nspace units: \"ell\" \"ell\" \"ell\"") + voxels),
              HasSubstr("\"ell\""));
}

TEST_F(Nrrd, ReadsTimeAsFramesAndOtherAxesAsChannels) {
  const Image timed = read(nrrd("dimension: 4\nsizes: 3 2 1 2\nspace: right-anterior-superior-time\n"
                                "space directions: (1,0,0,0) (0,1,0,0) (0,0,1,0) (0,0,0,2)") +
                           voxels);
  EXPECT_THAT(timed.voxels.shape(), ElementsAre(2, 1, 1, 2, 3));
  EXPECT_EQ(timed.info.frame_step, 2);
  EXPECT_EQ(timed.info.geometry.orientation_code(), "RAS");

  const std::string space = "dimension: 4\nsizes: 3 2 1 2\nspace: LPS\nspace directions: ";
  const Image first = read(nrrd(space + "none (1,0,0) (0,1,0) (0,0,1)") + voxels);
  EXPECT_THAT(first.voxels.values(), ElementsAre(0, 3, 6, 9, 1, 4, 7, 10, 2, 5, 8, 11));
  EXPECT_FALSE(first.info.colour);
  EXPECT_THAT(read(nrrd(space + "(1,0,0) (0,1,0) (0,0,1) none\nkinds: domain domain domain list") + voxels)
                  .voxels.shape(),
              ElementsAre(1, 2, 1, 2, 3));
}

TEST_F(Nrrd, ReadsSpacingsAndPlanesInSpace) {
  const Image old = read(
      nrrd(volume + "spacings: 0.5 0.75 2.5\naxis mins: 9.75 20 28.75\ncenters: cell node cell") + voxels);
  EXPECT_TRUE(same_place(old.info.geometry, plain));
  const Image sagittal =
      read(nrrd("dimension: 2\nsizes: 4 3\nspace: LPS\nspace directions: (0,2,0) (0,0,3)") + voxels);
  EXPECT_TRUE(near(sagittal.info.geometry.axes[2], {1, 0, 0}, 0));
}

TEST_F(Nrrd, ReadsEachEncodingAndSkip) {
  folder.write("däta file.raw", "a line\nxyz" + voxels);
  folder.write("b.gz", gzipped("xyz" + voxels));
  const std::string detached = volume + "data file: däta file.raw\n";
  for (const std::string& bytes :
       {nrrd(volume + "content: a", "gzip") + gzipped(voxels),
        nrrd(volume + "content: a", "ASCII") + "0 1 2 3\n4 5 6 7\r\n8\t9 10 11\n",
        nrrd(detached + "line skip: 1\nbyte skip: 3"), nrrd(detached + "byteskip: -1"),
        nrrd(volume + "datafile: b.gz\nbyte skip: 3", "gz"),
        "NRRD0004\r\ntype: int16\r\nendian: big\r\nencoding: raw\r\ndimension: 1\r\nsizes: 12\r\n\r\n" +
            bytes_of(counting(12), DType::int16, std::endian::big)}) {
    EXPECT_EQ(read(bytes).voxels.values(), counting(12)) << bytes;
  }
}

TEST_F(TextHeader, EveryLayoutStreamsAndNamesItsFiles) {
  folder.write("s02.raw", voxels.substr(0, 12));
  folder.write("s04.raw", voxels.substr(12));
  folder.write("a b.gz", gzipped("xy" + voxels.substr(0, 12)));
  folder.write("c.gz", gzipped("wxyz" + voxels.substr(12)));
  const std::string meta_image = "NDims = 3\nDimSize = 3 2 2\nElementType = MET_SHORT\n";
  std::string padded = meta_image + "HeaderSize = 200\nElementDataFile = LOCAL\n";
  padded.resize(200, 'x');
  for (const auto& [bytes, files] : std::vector<std::pair<std::string, std::size_t>>{
           {nrrd(volume + "content: a") + voxels, 1},
           {nrrd(volume + "content: a", "bzip2") + bzipped(voxels.substr(0, 5)) + bzipped(voxels.substr(5)),
            1},
           {nrrd(volume + "byte skip: -1", "gzip") + gzipped("xyz" + voxels), 1},
           {nrrd(volume + "data file: s%02d.raw 2 4 2"), 3},
           {nrrd(volume + "byte skip: -1\ndata file: LIST\na b.gz\nc.gz", "gzip"), 3},
           {meta_image + "ElementDataFile = LIST 2D\ns02.raw\ns04.raw\n", 3},
           {meta_image + "ElementDataFile = s%02d.raw 2 4 2\n", 3},
           {padded + voxels, 1}}) {
    const ImageFile file = open_file(write_anew(folder, "a", bytes));
    EXPECT_EQ(file.files.size(), files) << bytes;
    EXPECT_FALSE(file.read(in_tiny_memory()).source->is_in_memory()) << bytes;
    for (const Context& context : {Context{}, in_tiny_memory()})
      EXPECT_EQ(file.read(context).source->read(file.header.region(), {}).values(), counting(12)) << bytes;
  }
}

TEST_F(Nrrd, AVectorOfNanIsNone) {
  EXPECT_THAT(read(nrrd("dimension: 4\nsizes: 3 2 1 2\nspace: LPS\nspace directions: (nan,nan,nan) (1,0,0) "
                        "(0,1,0) (0,0,1)") +
                   voxels)
                  .voxels.shape(),
              ElementsAre(1, 3, 2, 1, 2));
}

TEST_F(Nrrd, RefusesWithTheCause) {
  EXPECT_THAT(error(nrrd(volume + "spacings: 1 0 1") + voxels), HasSubstr("spacing along y"));
  EXPECT_THAT(error(nrrd(volume + "space: LPS\nspace directions: (0,5,0,0) (0,1,0) (0,0,1)") + voxels),
              HasSubstr("malformed"));
  EXPECT_THAT(error(nrrd(volume + "sizes: 2 2 3") + voxels), HasSubstr("twice"));
  EXPECT_THAT(error(nrrd("dimension: 3\nsizes: 30000 30000 30000") + voxels), HasSubstr("truncated"));
  EXPECT_THAT(error(nrrd(volume + "content: a", "hex") + voxels), HasSubstr("\"hex\" is not supported"));
  EXPECT_THAT(error(nrrd(volume + "content: a", "bzip2") + voxels), HasSubstr("corrupt"));
  EXPECT_THAT(error(nrrd(volume + "content: a", "bzip2") + bzipped(voxels).substr(0, 30)),
              HasSubstr("truncated"));
  EXPECT_THAT(error(nrrd(volume + "content: a", "ascii") + "0 1 2 3 4 5 6 7 8 9 10 70000"),
              HasSubstr("value 12"));
  EXPECT_THAT(error(nrrd(volume + "data file: ")), HasSubstr("names no data file"));
  EXPECT_THAT(error(nrrd(volume + "data file: absent.raw")),
              AllOf(HasSubstr("absent.raw"), HasSubstr("missing")));
  EXPECT_THAT(error(nrrd(volume + "data file: s%d.raw 1 2 1")),
              AllOf(HasSubstr("s1.raw"), HasSubstr("missing")));
  EXPECT_THAT(error(nrrd(volume + "data file: s%d.raw 1 2000000000 1")), HasSubstr("200000"));
  ASSERT_EQ(mkfifo((folder / "pipe").c_str(), 0600), 0);
  EXPECT_THAT(error(nrrd(volume + "data file: pipe")), HasSubstr("not a regular file"));
}

std::string meta(const std::string& fields, const std::string& data_file = "LOCAL") {
  return "ObjectType = Image\nNDims = 3\nDimSize = 3 2 2\nElementType = MET_SHORT\n" + fields +
         "\nElementDataFile = " + data_file + "\n";
}

TEST_F(MetaImage, SkipsCommentsAndKnowsEachNameOfAField) {
  EXPECT_TRUE(same_place(
      read(meta("# a note\r\nElementSpacing = 0.5 0.75 2.5\r\nOffset = 10 20 30\r") + voxels).info.geometry,
      plain));
  EXPECT_TRUE(
      same_place(read(meta("ElementSize=.5 .75 2.5e+000\nPosition=10 20 30") + voxels).info.geometry, plain));
}

TEST_F(MetaImage, EachRowOfTheMatrixIsAnAxis) {
  const Image image = read(
      "NDims = 2\nDimSize = 4 3\nTransformMatrix = 0 1 -1 0\nElementSpacing = 2 3\nElementType = MET_SHORT\n"
      "ElementDataFile = LOCAL\n" +
      voxels);
  EXPECT_TRUE(same_place(image.info.geometry, {.axes = {{{0, 2, 0}, {-3, 0, 0}, {0, 0, 1}}}}));
  EXPECT_FALSE(image.info.oriented);
}

TEST_F(MetaImage, ANegativeSpacingReversesItsAxisAsInItk) {
  const auto path = folder.write("a.mha", meta("ElementSpacing = 1 -2 3\nOffset = 10 20 30") + voxels);
  EXPECT_TRUE(near(read_image(path).info.geometry.to_world({1, 1, 1}), {11, 18, 33}, 0));
}

TEST_F(MetaImage, ReadsEachEncodingAndSkip) {
  folder.write("b c.raw", "xyz" + voxels);
  for (const std::string& bytes :
       {meta("CompressedData = True") + zlib_packed(voxels), meta("HeaderSize = 3", "b c.raw"),
        meta("HeaderSize = -1", "b c.raw"), meta("BinaryData = False") + "0 1 2 3 4 5 6 7 8 9 10 11",
        meta("ElementByteOrderMSB = True") + bytes_of(counting(12), DType::int16, std::endian::big)}) {
    EXPECT_EQ(read(bytes).voxels.values(), counting(12)) << bytes;
  }
  EXPECT_THAT(texts_of(read(meta("") + voxels + voxels).notices), Contains(HasSubstr("24 bytes follow")));
}

TEST_F(MetaImage, RefusesWithTheCause) {
  EXPECT_THAT(error(meta("ElementSpacing = 1 1 2,5") + voxels),
              AllOf(HasSubstr("spacing"), HasSubstr("2,5")));
  EXPECT_THAT(error(meta("ElementSpacing = 1 1 0") + voxels), HasSubstr("spacing along z"));
  EXPECT_THAT(error(meta("", "LIST") + "a.raw\n"), HasSubstr("need 2 data files"));
  EXPECT_THAT(error(meta("CompressedData = True") + zlib_packed(voxels.substr(2))), HasSubstr("truncated"));
  std::string damaged = zlib_packed(voxels);
  damaged.back() ^= 1;
  EXPECT_THAT(error(meta("CompressedData = True") + damaged), HasSubstr("corrupt"));
}

TEST(NrrdGradients, AWeightingWithoutADirectionIsNotLostInSilence) {
  const ScratchFolder folder;
  Image series = oblique_image(DType::int16, {3, 1, 2, 2, 2});
  series.info.meaning.gradients = {{0, {}}, {1000, {1, 0, 0}}, {1000, {}}};
  EXPECT_THAT(texts_of(write_image(*array_source(series), folder / "a.nrrd")),
              ElementsAre(HasSubstr("1 of the frames will be read as b = 0")));
  series.info.meaning.gradients[2].b_value = 0;
  EXPECT_THAT(write_image(*array_source(series), folder / "b.nrrd"), IsEmpty());
}

}  // namespace
}  // namespace voxscope::testing
