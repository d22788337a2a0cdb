#include <tiffio.h>

#include "peers.h"

namespace voxscope::testing {
namespace {

using TiffFile = std::unique_ptr<TIFF, void (*)(TIFF*)>;

// Pages of 20 x 18 pixels that count up through the file, written by libtiff.
class Tiff : public ::testing::Test {
 protected:
  static constexpr Index area = Index{20} * 18;

  std::filesystem::path write(int pages, const std::function<void(TIFF*, int page)>& adjust = nullptr) const {
    const TiffFile tiff(TIFFOpen((folder / "a.tif").c_str(), mode), TIFFClose);
    for (int page = 0; page < pages; ++page) {
      TIFFSetField(tiff.get(), TIFFTAG_IMAGEWIDTH, 20);
      TIFFSetField(tiff.get(), TIFFTAG_IMAGELENGTH, 18);
      TIFFSetField(tiff.get(), TIFFTAG_BITSPERSAMPLE, static_cast<int>(8 * size_of(dtype)));
      TIFFSetField(tiff.get(), TIFFTAG_SAMPLEFORMAT,
                   is_floating(dtype) ? SAMPLEFORMAT_IEEEFP : SAMPLEFORMAT_UINT);
      TIFFSetField(tiff.get(), TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
      TIFFSetField(tiff.get(), TIFFTAG_XRESOLUTION, 2.0);
      TIFFSetField(tiff.get(), TIFFTAG_YRESOLUTION, 4.0);
      if (page == 0) TIFFSetField(tiff.get(), TIFFTAG_IMAGEDESCRIPTION, description.c_str());
      if (adjust) adjust(tiff.get(), page);
      write_pixels(tiff.get(), page);
      TIFFWriteDirectory(tiff.get());
    }
    return folder / "a.tif";
  }

  void write_pixels(TIFF* tiff, int page) const {
    Values values = counting(area * 4, static_cast<double>(page * area));
    if (dtype == DType::uint8) {
      for (double& value : values) value = static_cast<int>(value) % 256;
    }
    if (TIFFIsTiled(tiff) == 0) {
      std::string bytes = bytes_of(values, dtype);
      for (std::uint32_t strip = 0; strip < TIFFNumberOfStrips(tiff); ++strip) {
        TIFFWriteEncodedStrip(tiff, strip, &bytes[strip * TIFFStripSize(tiff)], TIFFStripSize(tiff));
      }
      return;
    }
    for (int tile = 0; tile < 4; ++tile) {
      Values square;
      for (int i = 0; i < 256; ++i)
        square.push_back(values[(tile / 2 * 16 + i / 16) * 20 + tile % 2 * 16 + i % 16]);
      TIFFWriteEncodedTile(tiff, tile, bytes_of(square, dtype).data(), 256 * size_of(dtype));
    }
  }

  /// The page that each plane came from, in the order (frames, channels, slices).
  static Values page_numbers(const Image& image) {
    Values numbers = image.voxels.slice(y_axis, {0, 1}).slice(x_axis, {0, 1}).values();
    for (double& number : numbers) number /= area;
    return numbers;
  }

  ScratchFolder folder;
  const char* mode = "w";
  DType dtype = DType::uint16;
  std::string description;
};

TEST_F(Tiff, ASavedArrayKeepsItsAxes) {
  description = R"({"shape": [2, 3, 18, 20]})";
  const Image unnamed = read_image(write(6));
  EXPECT_THAT(unnamed.voxels.shape(), ElementsAre(2, 1, 3, 18, 20));
  EXPECT_EQ(page_numbers(unnamed), counting(6));
  EXPECT_THAT(texts_of(unnamed.notices), ElementsAre(AllOf(HasSubstr("4 axes"), HasSubstr("(frames, z)"))));
  description = R"({"shape": [1, 6, 18, 20]})";
  EXPECT_THAT(texts_of(read_image(write(6)).notices), IsEmpty());

  description = R"({"shape": [3, 2, 18, 20], "axes": "ZCYX"})";
  const Image named = read_image(write(6));
  EXPECT_THAT(named.voxels.shape(), ElementsAre(1, 2, 3, 18, 20));
  EXPECT_THAT(page_numbers(named), ElementsAre(0, 2, 4, 1, 3, 5));
  EXPECT_THAT(texts_of(named.notices), IsEmpty());

  for (const char* slices :
       {R"({"shape": [1, 6, 18, 20, 1]})", R"({"shape": [2, 2, 18, 20]})", R"({"shape": [2,)"}) {
    description = slices;
    EXPECT_EQ(read_image(write(6)).info.size[2], 6) << slices;
  }
}

TEST_F(Tiff, PagesAreSlicesInEveryStorage) {
  for (const char* chosen : {"wl", "wb", "w8"}) {
    for (const int compression :
         {COMPRESSION_NONE, COMPRESSION_LZW, COMPRESSION_ADOBE_DEFLATE, COMPRESSION_PACKBITS}) {
      for (const bool tiled : {false, true}) {
        mode = chosen;
        const Image image = read_image(write(3, [&](TIFF* tiff, int) {
          TIFFSetField(tiff, TIFFTAG_COMPRESSION, compression);
          TIFFSetField(tiff, tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, tiled ? 16 : 6);
          if (tiled) TIFFSetField(tiff, TIFFTAG_TILEWIDTH, 16);
        }));
        EXPECT_TRUE(
            same_bits(image.voxels, Tensor::of(DType::uint16, {1, 1, 3, 18, 20}, counting(3 * area))));
        EXPECT_EQ(image.info.geometry, Geometry{}) << "a print resolution is not a spacing";
      }
    }
  }
}

TEST_F(Tiff, ReadsHalfFloatsPlanarColourAndPackedBits) {
  dtype = DType::float16;
  EXPECT_TRUE(
      same_bits(read_image(write(1)).voxels, Tensor::of(DType::float32, {1, 1, 1, 18, 20}, counting(area))));
  dtype = DType::uint16;
  const Image colour = read_image(write(1, [](TIFF* tiff, int) {
    TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, 3);
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_RGB);
    TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_SEPARATE);
  }));
  EXPECT_EQ(colour.voxels.values(), counting(3 * area));
  EXPECT_TRUE(colour.info.colour);
  // The bytes are 00 00 01 00 02 00.
  const Image packed =
      read_image(write(1, [](TIFF* tiff, int) { TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 12); }));
  EXPECT_THAT(packed.voxels.slice(y_axis, {0, 1}).slice(x_axis, {0, 4}).values(),
              ElementsAre(0, 1, 0, 0x200));
}

TEST_F(Tiff, ImageJGivesAxesSpacingAndSign) {
  description =
      "ImageJ=1.53\nimages=12\nchannels=2\nslices=3\nframes=2\nunit=\\u00B5m\nspacing=3\nfinterval=40\ntunit="
      "ms\n";
  const Image image = read_image(write(12));
  EXPECT_THAT(page_numbers(image), ElementsAre(0, 2, 4, 1, 3, 5, 6, 8, 10, 7, 9, 11));
  EXPECT_TRUE(near(image.info.geometry.spacing(), {0.0005, 0.00025, 0.003}, 1e-15));
  EXPECT_DOUBLE_EQ(image.info.frame_step, 0.04);
  EXPECT_THAT(read_error(write(11)), HasSubstr("truncated"));
  description = "ImageJ=1.53\ncf=0\nc0=-32768.0\nc1=1.0\n";
  EXPECT_TRUE(same_bits(read_image(write(1)).voxels,
                        Tensor::of(DType::int16, {1, 1, 1, 18, 20}, counting(area, -32768))));
}

TEST_F(Tiff, ImageJMayPutEverySliceBehindOnePage) {
  const auto with_room_for = [&](int slices) {
    // The pixels follow the 8-byte header, and then the page is made to describe only the first slice's.
    write(1, [&](TIFF* tiff, int) { TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, 18 * slices); });
    const TiffFile tiff(TIFFOpen((folder / "a.tif").c_str(), "r+"), TIFFClose);
    TIFFSetField(tiff.get(), TIFFTAG_IMAGELENGTH, 18);
    TIFFRewriteDirectory(tiff.get());
    return folder / "a.tif";
  };
  description = "ImageJ=1.53\nimages=4\n";
  EXPECT_EQ(read_image(with_room_for(4)).voxels.values(), counting(4 * area));
  EXPECT_THAT(read_error(with_room_for(2)), HasSubstr("truncated"));
}

TEST_F(Tiff, OmeGivesAxesSpacingAndTheOrderOfPages) {
  const auto ome = [](const std::string& children) {
    return "<?xml version='1.0'?><OME xmlns='x'><Image><Pixels DimensionOrder='XYZTC' SizeZ='2' SizeT='2' "
           "SizeC='2' "
           "PhysicalSizeX='500' PhysicalSizeY='2' PhysicalSizeYUnit='mm' PhysicalSizeZ='300' "
           "PhysicalSizeZUnit='nm'>" +
           children + "</Pixels></Image></OME>";
  };
  description = ome("<TiffData/>");
  const Image image = read_image(write(8));
  EXPECT_THAT(page_numbers(image), ElementsAre(0, 1, 4, 5, 2, 3, 6, 7));
  EXPECT_TRUE(near(image.info.geometry.spacing(), {0.5, 2, 0.0003}, 1e-15));
  description = ome("<TiffData IFD='4' PlaneCount='4'/><TiffData FirstC='1' IFD='0' PlaneCount='4'/>");
  EXPECT_THAT(page_numbers(read_image(write(8))), ElementsAre(4, 5, 0, 1, 6, 7, 2, 3));
  description = ome("<TiffData IFD='0' PlaneCount='4'/><TiffData FirstC='1' IFD='0' PlaneCount='4'/>");
  EXPECT_THAT(read_error(write(8)), HasSubstr("other files"));
}

TEST_F(Tiff, ThumbnailsAreSkippedAndOtherUnlikePagesRefused) {
  const auto with_small_page = [&](int subfile_type) {
    return write(2, [&](TIFF* tiff, int page) {
      if (page == 0) return;
      TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, 5);
      TIFFSetField(tiff, TIFFTAG_SUBFILETYPE, subfile_type);
    });
  };
  EXPECT_EQ(read_image(with_small_page(FILETYPE_REDUCEDIMAGE)).voxels.values(), counting(area));
  EXPECT_THAT(read_error(with_small_page(0)), HasSubstr("page 2 differs"));
}

TEST_F(Tiff, ACutAnywhereInAStackIsRefused) {
  dtype = DType::uint8;
  const std::string whole = file_bytes(
      write(3, [](TIFF* tiff, int) { TIFFSetField(tiff, TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE); }));
  for (std::size_t size = 8; size < whole.size(); ++size) {
    EXPECT_THAT(read_error(write_anew(folder, "cut.tif", whole.substr(0, size))), HasSubstr("truncated"))
        << size;
  }
}

TEST_F(Tiff, WeWriteAnImageJHyperstack) {
  Image image = image_of(Tensor::of(DType::uint16, {1, 2, 3, 1, 1}, counting(6)));
  image.info.geometry = Geometry{}.sampled({}, {0.5, 0.25, 2.5});
  EXPECT_THAT(write_image(*array_source(image), folder / "a.tif"), IsEmpty());
  const TiffFile tiff(TIFFOpen((folder / "a.tif").c_str(), "r"), TIFFClose);
  const char* written = "";
  float per_unit = 0;
  TIFFGetField(tiff.get(), TIFFTAG_IMAGEDESCRIPTION, &written);
  TIFFGetField(tiff.get(), TIFFTAG_YRESOLUTION, &per_unit);
  EXPECT_THAT(written,
              AllOf(HasSubstr("images=6\nchannels=2\nslices=3\n"), HasSubstr("unit=mm\nspacing=2.5\n")));
  EXPECT_EQ(per_unit, 4);
  std::vector<std::uint16_t> pages;
  do {
    TIFFReadScanline(tiff.get(), &pages.emplace_back(), 0);
  } while (TIFFReadDirectory(tiff.get()) != 0);
  EXPECT_THAT(pages, ElementsAre(0, 3, 1, 4, 2, 5));
}

}  // namespace
}  // namespace voxscope::testing
