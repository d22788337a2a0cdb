#include <algorithm>
#include <cmath>
#include <ranges>

#include "../core/io/dicom_fixture.h"
#include "core/base/text.h"
#include "core/io/dicom/siemens_header.h"
#include "core/io/dicom/structure_set.h"
#include "core/io/format.h"
#include "core/io/pictures/jpeg_stream.h"
#include "harness.h"

namespace voxscope::testing {
namespace {

Context limited() {
  return {.resources = make_resources({.memory_bytes = Index{1} << 30, .threads = 1})};
}

using Seeds = std::vector<std::string>;

void check(const Image& image) {
  require(image.voxels.shape() == image.info.shape() && image.voxels.dtype() == image.info.dtype,
          "the voxels are as described");
  require(image.voxels.count() > 0, "an image has voxels");
  require(std::ranges::all_of(image.info.geometry.spacing(), [](double step) { return std::isnormal(step); }),
          "every spacing is a length");
  require(std::isfinite(image.info.frame_step) && image.info.frame_step >= 0, "the time step is a time");
  // Walks the strides.
  image.voxels.contiguous();
}

FuzzTarget file_target(const std::string& name, const std::function<Seeds()>& seeds) {
  return {seeds, [name](std::string_view bytes) {
            static const ScratchFolder folder;
            // For headers that keep their voxels in other files.
            static const std::array voxels{folder.write("a.img", std::string(256, '\1')),
                                           folder.write("s1", "abcd"), folder.write("s2", "efgh")};
            const std::filesystem::path path = write_anew(folder, "a.hdr", bytes);
            // Each target keeps to its own format.
            const Format* format = find_format({path, {}});
            if (format != nullptr && format->name == name) check(read_image(path, {}, limited()));
          }};
}

Seeds written_as(const std::string& name, const std::vector<Image>& images) {
  Seeds seeds;
  const ScratchFolder folder;
  for (const Image& image : images) {
    write_image(*array_source(image), folder / name, Overwrite::allow);
    seeds.push_back(file_bytes(folder / name));
  }
  return seeds;
}

// Small images of several types and ranks, as we write them.
Seeds written(const std::string& name, Seeds others = {}) {
  std::vector images{
      oblique_image(DType::uint8, {1, 3, 1, 2, 3}), oblique_image(DType::int16, {1, 1, 2, 2, 3}),
      oblique_image(DType::float32, {2, 1, 2, 1, 2}), oblique_image(DType::int64, {2, 2, 1, 2, 1})};
  for (Image& image : images) {
    image.info.colour = image.info.channels == 3;
    image.info.nifti.version = image.info.frames > 1 ? 2 : 1;
  }
  others.append_range(written_as(name, images));
  return others;
}

Seeds nifti_seeds() {
  Seeds seeds = written("a.nii");
  seeds.push_back(seeds[1].substr(0, 344) + std::string("ni1\0", 4));
  seeds.back().replace(108, 4, 4, '\0');
  // Big-endian Analyze: 2 x 2 int16 pixels.
  std::string analyze(348, '\0');
  analyze.replace(0, 4, bytes_of({348}, DType::int32, std::endian::big));
  analyze.replace(40, 6, bytes_of({2, 2, 2}, DType::int16, std::endian::big));
  analyze.replace(70, 4, bytes_of({4, 16}, DType::int16, std::endian::big));
  analyze.replace(76, 12, bytes_of({1, 1, 1}, DType::float32, std::endian::big));
  seeds.push_back(analyze);
  seeds.append_range(written("a.nii.gz"));
  return seeds;
}

Seeds npy_seeds() {
  const std::string header = "{'descr': '>f8', 'fortran_order': True, 'shape': (2L, 1, 3), }\n";
  return written("a.npy", {"\x93NUMPY" + bytes_of({2, 0}, DType::uint8) +
                           bytes_of({static_cast<double>(header.size())}, DType::uint32) + header +
                           std::string(48, '\1')});
}

Seeds nrrd_seeds() {
  // "ab", from bzip2.
  const std::string packed(
      "\102\132\150\071\061\101\131\046\123\131\351\223\375\315\000\000\000\001\000"
      "\060\000\040\000\041\000\202\261\167\044\123\205\011\016\231\077\334\320",
      37);
  return written(
      "a.nrrd",
      {("NRRD0004\n# a\ntype: float\ndimension: 2\nsizes: 2 2\nspacings: 1 2.5\naxis mins: 0 -1\n"
        "centers: node cell\nunits: \"cm\" \"um\"\nencoding: ascii\nkey:=value\n\n1 2,3 nan\n"),
       ("NRRD0005\ntype: short\ndimension: 3\nsizes: 2 2 2\nspace: RAS\nkinds: list domain space\n"
        "space directions: none (1,0,0) (0,1,0)\nspace origin: (1,2,3)\nendian: big\nencoding: raw\n"
        "line skip: 0\nbyte skip: -1\ndata file: a.img\n"),
       "NRRD0005\ntype: uchar\ndimension: 3\nsizes: 2 2 2\nencoding: raw\ndata file: LIST 2\ns1\ns2\n",
       "NRRD0005\ntype: uchar\ndimension: 3\nsizes: 2 2 2\nencoding: raw\ndata file: s%01d 2 1 -1\n",
       "NRRD0005\ntype: uchar\ndimension: 1\nsizes: 2\nencoding: bzip2\nbyte skip: -1\n\n" + packed});
}

Seeds meta_image_seeds() {
  return written("a.mha",
                 {"NDims = 2\nDimSize = 2 2\nElementSize = 1 2\nOrigin = 1 2\nDistanceUnits = cm\n"
                  "BinaryData = False\nElementType = MET_INT\nElementDataFile = LOCAL\n1 2 3 4\n",
                  "NDims = 1\nDimSize = 4\nElementByteOrderMSB = True\nHeaderSize = -1\nRotation = -1\n"
                  "ElementType = MET_DOUBLE_ARRAY\nElementDataFile = a.img\n",
                  "NDims = 2\nDimSize = 2 2\nCompressedData = True\nElementType = MET_UCHAR\n"
                  "ElementDataFile = LOCAL\n" +
                      zlib_packed("abcd")});
}

Seeds mgh_seeds() {
  return written_as("a.mgh", {oblique_image(DType::uint8, {1, 1, 2, 2, 3}),
                              oblique_image(DType::float32, {2, 1, 2, 1, 2})});
}

Seeds png_seeds() {
  Image mask = oblique_image(DType::uint8, {1, 1, 1, 20, 20});
  mask.info.kind = Kind::labels;
  mask.info.meaning.palette = {{1, 2, 3, 0}, {4, 5, 6, 255}};
  return written_as("a.png", {mask, oblique_image(DType::uint16, {1, 3, 1, 2, 2})});
}

Seeds slice_name_seeds() {
  return {"z1\nz2\nz10", "z1_c1\nz1_c2\nz2_c1\nz2_c2", "01\n02\n3"};
}

// One input is the names of a folder's files, a line each.
void read_slices(std::string_view bytes) {
  static const std::string slice = png_seeds().back();
  const ScratchFolder folder;
  for (const std::string_view line : split(bytes, '\n') | std::views::take(8)) {
    std::string name(line.substr(0, 200));
    std::erase_if(name, [](char letter) { return letter == '/' || letter == '\0'; });
    folder.write(name + ".png", slice);
  }
  for (const Member& member : list_members(folder.path(), {}, limited()))
    check(read_image(folder.path(), {.member = member.name}, limited()));
}

// One input is a folder: its files, with this between them.
constexpr std::string_view next_file = "\nNEXT\n";

std::string folder_of(const std::vector<Dicom>& files) {
  return join(std::views::transform(files, &Dicom::file), next_file);
}

Seeds dicom_seeds() {
  const auto at = [](int number, double z) { return Dicom::slice(number, z); };
  const auto timed = [&](int number, double z, const char* time) {
    return at(number, z).set(0x0020'0100, "IS", time).set(0x0018'0080, "DS", "2000");
  };
  const auto film = [&] {
    return at(1, 0).set_pixels(counting(8), DType::uint16, 2, 2).set(Dicom::frames, "IS", "2");
  };
  const auto placed = [](const char* position) {
    return Dicom().set_items(0x0020'9113, {Dicom().set(Dicom::position, "DS", position)}, false);
  };
  Dicom palette =
      at(1, 0).set_pixels({0, 1, 1, 0}, DType::uint8, 2, 2).set(Dicom::photometric, "CS", "PALETTE COLOR");
  for (std::uint32_t colour = 1; colour <= 3; ++colour) {
    palette.set(0x0028'1100 + colour, "US", bytes_of({2, 0, 16}, DType::uint16))
        .set(0x0028'1200 + colour, "OW", bytes_of({0, 9000.0 * colour}, DType::uint16));
  }
  const Dicom table = Dicom()
                          .set(0x0028'3002, "US", bytes_of({2, 0, 16}, DType::uint16))
                          .set(0x0028'3006, "OW", bytes_of({5, 9}, DType::uint16));
  Seeds seeds{
      folder_of(
          {at(1, 0), at(2, 2).set(Dicom::slope, "DS", "0.5"), at(3, 4).set(Dicom::intercept, "DS", "-1024")}),
      folder_of({timed(1, 0, "1"), timed(2, 2, "1"), timed(3, 0, "2"), timed(4, 2, "2")}),
      film().set(0x3004'000c, "DS", "0\\3").set(0x3004'000e, "DS", "0.01").file(),
      film().erase(Dicom::position).set_items(0x5200'9230, {placed("0\\0\\0"), placed("0\\0\\2")}).file(),
      at(1, 0)
          .set_pixels(counting(12), DType::uint8, 2, 2, 3)
          .set(Dicom::photometric, "CS", "YBR_FULL")
          .file(),
      at(1, 0)
          .set_items(0x0028'3000, {table})
          .set(0x0008'0005, "CS", "ISO_IR 100")
          .set(0x0008'103e, "LO", "T\xe9te")
          .file(),
      palette.file(),
      at(1, 0).elements()};
  // Implicit, deflated, big-endian and run-length encoded.
  for (const std::string syntax : {"", ".1.99", ".2", ".5"})
    seeds.push_back(transcoded(at(1, 0).file(), "1.2.840.10008.1.2" + syntax));
  return seeds;
}

Seeds scanner_seeds() {
  const auto echo = [](int number, double z, int acquisition, const char* type) {
    return Dicom::slice(number, z)
        .set(0x0008'0008, "CS", type)
        .set(0x0008'0032, "TM", text("10150{}", acquisition))
        .set(0x0008'0060, "CS", "MR")
        .set(0x0018'0020, "CS", "EP")
        .set_doubles(0x0018'9087, {1000})
        .set(0x0020'0012, "IS", text("{}", acquisition));
  };
  const Dicom mapping = Dicom().set_doubles(0x0040'9212, {0.5, 2}).set_word(0x0040'9216, 1);
  const Dicom region = Dicom()
                           .set_word(0x0018'6024, 3)
                           .set_word(0x0018'6026, 3)
                           .set_doubles(0x0018'602c, {0.1})
                           .set_doubles(0x0018'602e, {0.1});
  Dicom palette = Dicom::slice(1, 0).set(Dicom::photometric, "CS", "PALETTE COLOR");
  palette.set(0x0028'1101, "US", bytes_of({4, 0, 16}, DType::uint16));
  for (std::uint32_t colour = 1; colour <= 3; ++colour)
    palette.set(0x0028'1220 + colour, "OW", bytes_of({0, 1, 5, 1, 2, 9, 2, 1, 0, 0}, DType::uint16));
  return {siemens_mosaic("1").file(),
          uih_grid().file(),
          palette.file(),
          Dicom::slice(1, 0)
              .erase(Dicom::pixel_spacing)
              .set_items(0x0018'6011, {region})
              .set_items(0x0040'9096, {mapping})
              .file(),
          folder_of({echo(1, 0, 1, "M"), echo(2, 0, 1, "P"), echo(3, 2, 1, "M"), echo(4, 2, 1, "P")}),
          folder_of({echo(1, 0, 1, "M"), echo(2, 2, 1, "M"), echo(3, 0.1, 2, "M"), echo(4, 2.1, 2, "M"),
                     echo(5, 0.1, 3, "M")})};
}

Seeds segmentation_seeds() {
  const std::string inflatable = zlib_packed("\x11\x01");
  const std::string runs = bytes_of({1, 64}, DType::uint32) + std::string(56, '\0') + "\1\x11\1";
  const Dicom one = segmentation("BINARY", {{0, 1}}, "\x11\x01");
  return {
      segmentation("BINARY", {{0, 1}, {4, 2}, {0, 2}}, "\x11\x07\x05\x01").file(),
      segmentation("FRACTIONAL", {{0, 1}, {2, 2}}, std::string(18, 'a')).file(),
      segmentation("LABELMAP", {{0, 1}, {6, 1}}, std::string(18, '\2')).file(),
      Dicom(one).set_fragments("1.2.840.10008.1.2.8.1", {inflatable.substr(2, inflatable.size() - 6)}).file(),
      Dicom(one).set_fragments("1.2.840.10008.1.2.5", {runs}).file()};
}

Seeds structure_seeds() {
  const Roi ring{"ring", {square(0.5, 8.5, 0), square(2.5, 6.5, 0), square(1, 7, 2), square(1, 7, 8)}};
  const Roi leaning{"\x1b$B;3\x1b(B\xe4", {{{0, 0, 0}, {4, 0, 3}, {0, 5, 1}}}, "CLOSEDPLANAR_XOR"};
  return {structure_set({ring}).file(),
          structure_set({ring, {"inner", {square(1, 2, 0)}}, {"mark", {{{1, 1, 1}}}, "POINT"}}).file(),
          structure_set({leaning}).set(0x0008'0005, "CS", "ISO 2022 IR 100\\ISO 2022 IR 87").file()};
}

// A few points span a grid of gigabytes, so they are drawn on a small one.
void read_structures(std::string_view bytes) {
  static const ScratchFolder folder;
  const SourcePtr labels =
      dicom::open_structure_set(write_anew(folder, "rs.dcm", bytes), "", limited()).read(limited()).source;
  check_geometry(labels->info().geometry);
  const SourcePtr drawn = labels->drawn_on({{9, 8, 7}, {.axes = oblique_geometry().axes}});
  check({drawn->info(), drawn->read(drawn->info().region(), limited())});
}

Seeds siemens_seeds() {
  const std::string header =
      siemens_header({{"NumberOfImagesInMosaic", {"3", ""}}, {"SliceNormalVector", {"0", "0.6", "0.8"}}});
  // The first version has no mark.
  return {header, siemens_header({{"Empty", {}}, {"NumberOfImagesInMosaic", {"3"}}}).substr(8)};
}

void read_private_header(std::string_view bytes) {
  require(std::isfinite(dicom::read_siemens_header(bytes).tile_count.value_or(0)), "a count is a number");
}

Seeds jpeg_seeds() {
  const ScratchFolder folder;
  Seeds seeds;
  for (const Index channels : {1, 3}) {
    write_image(*array_source(oblique_image(DType::uint8, {1, channels, 1, 9, 10})), folder / "a.jpg",
                Overwrite::allow);
    seeds.push_back(file_bytes(folder / "a.jpg"));
  }
  const std::string lossless = transcoded(Dicom::slice(1, 0).file(), "1.2.840.10008.1.2.4.70");
  seeds.push_back(lossless.substr(lossless.find("\xff\xd8\xff")));
  return seeds;
}

void read_jpeg_stream(std::string_view bytes) {
  const std::optional<JpegHeader> header = read_jpeg_header(bytes);
  if (!header) return;
  const auto pixels = decode_jpeg_pixels(*header, header->ycbcr.value_or(false));
  require(!pixels || pixels->shape() == header->shape, "the pixels are as described");
}

void read_series(std::string_view bytes) {
  const ScratchFolder folder;
  for (int number = 0; const auto file : std::views::split(bytes, next_file) | std::views::take(8))
    folder.write(text("{}.dcm", number++), std::string_view(file));
  // On one thread, coverage depends on the input alone.
  check(read_image(folder.path(), {}, limited()));
}

}  // namespace

std::map<std::string, FuzzTarget> fuzz_targets() {
  return {{"nifti", file_target("NIfTI", nifti_seeds)},
          {"npy", file_target("NumPy", npy_seeds)},
          {"nrrd", file_target("NRRD", nrrd_seeds)},
          {"metaimage", file_target("MetaImage", meta_image_seeds)},
          {"mgh", file_target("MGH", mgh_seeds)},
          {"png", file_target("PNG", png_seeds)},
          {"slice-names", {slice_name_seeds, read_slices}},
          {"dicom", {dicom_seeds, read_series}},
          {"dicom-scanners", {scanner_seeds, read_series}},
          {"dicom-seg", {segmentation_seeds, read_series}},
          {"dicom-rtstruct", {structure_seeds, read_structures}},
          {"siemens-header", {siemens_seeds, read_private_header}},
          {"jpeg", {jpeg_seeds, read_jpeg_stream}}};
}

}  // namespace voxscope::testing
