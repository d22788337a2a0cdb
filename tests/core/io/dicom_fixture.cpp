#include "dicom_fixture.h"

#include <gdcmImageChangeTransferSyntax.h>
#include <gdcmImageReader.h>
#include <gdcmWriter.h>

#include <sstream>
#include <stdexcept>

#include "core/base/text.h"

namespace voxscope::testing {
namespace {

constexpr const char* ct_class = "1.2.840.10008.5.1.4.1.1.2";
constexpr std::uint32_t undefined_length = 0xffff'ffff;

std::string little_endian(std::size_t value, std::size_t bytes) {
  return {reinterpret_cast<const char*>(&value), bytes};
}

std::string header(std::uint32_t tag, const std::string& type, std::size_t length) {
  const std::string start = little_endian(tag >> 16, 2) + little_endian(tag, 2) + type;
  if (type.empty()) return start + little_endian(length, 4);
  return start + (type[0] == 'O' || type == "SQ" ? little_endian(length << 16, 6) : little_endian(length, 2));
}

std::string wrapped(std::uint32_t tag, const std::string& type, const std::string& content,
                    std::uint32_t closing, bool delimited) {
  if (!delimited) return header(tag, type, content.size()) + content;
  return header(tag, type, undefined_length) + content + header(closing, "", 0);
}

}  // namespace

Dicom Dicom::slice(int number, double z, double first) {
  return Dicom()
      .set(0x0008'0016, "UI", ct_class)
      .set(0x0008'0018, "UI", text("1.2.3.{}", number))
      .set(0x0008'0020, "DA", "20190417")
      .set(0x0008'0060, "CS", "CT")
      .set_items(0x0008'1140, {Dicom().set(position, "DS", "9\\9\\9")})
      .set(0x0010'0010, "PN", "Doe^Jane")
      .set(0x0010'0020, "LO", "ID4711")
      .set(0x0010'0030, "DA", "19610523")
      .set(0x0018'0050, "DS", "7")
      .set(series, "UI", "1.2.3")
      .set(0x0020'0013, "IS", text("{}", number))
      .set(position, "DS", text("10\\20\\{}", z))
      .set(orientation, "DS", R"(1\0\0\0\1\0)")
      .set(pixel_spacing, "DS", "0.75\\0.5")
      .set_pixels(counting(6, first), DType::int16, 2, 3);
}

Dicom& Dicom::set(std::uint32_t tag, const std::string& type, std::string value) {
  if (value.size() % 2 != 0) value += type == "UI" || type[0] == 'O' ? '\0' : ' ';
  encoded_[tag] = header(tag, type, value.size()) + value;
  return *this;
}

Dicom& Dicom::set_word(std::uint32_t tag, int value) {
  return set(tag, "US", little_endian(value, 2));
}

Dicom& Dicom::set_items(std::uint32_t tag, const std::vector<Dicom>& items, bool delimited) {
  std::string content;
  for (const Dicom& item : items)
    content += wrapped(0xfffe'e000, "", item.elements(), 0xfffe'e00d, delimited);
  encoded_[tag] = wrapped(tag, "SQ", content, 0xfffe'e0dd, delimited);
  return *this;
}

Dicom& Dicom::set_pixels(const Values& values, DType dtype, int rows, int columns, int samples) {
  const int bits = static_cast<int>(8 * size_of(dtype));
  if (samples > 1) set_word(0x0028'0006, 0);
  return set_word(0x0028'0002, samples)
      .set(photometric, "CS", samples == 1 ? "MONOCHROME2" : "RGB")
      .set_word(0x0028'0010, rows)
      .set_word(0x0028'0011, columns)
      .set_word(0x0028'0100, bits)
      .set_word(0x0028'0101, bits)
      .set_word(0x0028'0102, bits - 1)
      .set_word(0x0028'0103, name(dtype).starts_with("int") ? 1 : 0)
      .set(pixel_data, bits == 8 ? "OB" : "OW", bytes_of(values, dtype));
}

Dicom& Dicom::set_doubles(std::uint32_t tag, const Values& values) {
  return set(tag, "FD", bytes_of(values, DType::float64));
}

Dicom& Dicom::set_fragments(const std::string& syntax_uid, const std::vector<std::string>& fragments) {
  syntax_ = syntax_uid;
  std::string content = header(0xfffe'e000, "", 0);
  for (std::string fragment : fragments) {
    fragment.resize(fragment.size() + fragment.size() % 2);
    content += header(0xfffe'e000, "", fragment.size()) + fragment;
  }
  encoded_[pixel_data] = wrapped(pixel_data, "OB", content, 0xfffe'e0dd, true);
  return *this;
}

Dicom& Dicom::erase(std::uint32_t tag) {
  encoded_.erase(tag);
  return *this;
}

std::string Dicom::elements() const {
  std::string bytes;
  for (const auto& [tag, element] : encoded_) bytes += element;
  return bytes;
}

std::string Dicom::file() const {
  const std::string meta =
      Dicom().set(0x0002'0002, "UI", ct_class).set(0x0002'0010, "UI", syntax_).elements();
  return std::string(128, '\0') + "DICM" + header(0x0002'0000, "UL", 4) + little_endian(meta.size(), 4) +
         meta + elements();
}

Image read_all(const std::vector<Dicom>& files) {
  const ScratchFolder folder;
  for (int number = 0; const Dicom& file : files) folder.write(text("{}", number++), file.file());
  return read_image(folder.path());
}

std::string error_of_all(const std::vector<Dicom>& files) {
  return error_of([&] { read_all(files); });
}

Values first_pixels(const Image& image) {
  return image.voxels.slice(y_axis, {0, 1}).slice(x_axis, {0, 1}).values();
}

std::string siemens_header(const std::map<std::string, std::vector<std::string>>& fields) {
  const auto numbers = [](const Values& values) { return bytes_of(values, DType::uint32); };
  std::string bytes = "SV10\4\3\2\1" + numbers({static_cast<double>(fields.size()), 77});
  for (const auto& [name, items] : fields) {
    const auto count = static_cast<double>(items.size());
    bytes += name + std::string(64 - name.size(), '\0') + numbers({count, 0, 0, count, 77});
    for (const std::string& item : items) {
      const auto size = static_cast<double>(item.size() + 1);
      bytes += numbers({size, size, 77, size}) + item + std::string(4 - item.size() % 4, '\0');
    }
  }
  return bytes;
}

Dicom siemens_mosaic(const std::string& normal_x) {
  return Dicom::slice(1, 30)
      .set(0x0008'0008, "CS", R"(ORIGINAL\PRIMARY\M\MOSAIC)")
      .set(0x0008'0060, "CS", "MR")
      .set(0x0018'0088, "DS", "4")
      .set(Dicom::orientation, "DS", R"(0\1\0\0\0\-1)")
      .set(0x0029'0011, "LO", "SIEMENS CSA HEADER")
      .set(
          0x0029'1110, "OB",
          siemens_header({{"NumberOfImagesInMosaic", {"3 "}}, {"SliceNormalVector", {normal_x, "0", "0.0"}}}))
      .set_pixels(counting(8), DType::int16, 2, 4);
}

Dicom uih_grid() {
  std::vector<Dicom> tiles;
  for (int i = 0; i < 5; ++i) tiles.push_back(Dicom().set(Dicom::position, "DS", text(R"(1\2\{})", -3 * i)));
  return Dicom::slice(1, 0)
      .erase(Dicom::position)
      .set(0x0008'0008, "CS", R"(ORIGINAL\PRIMARY\M\VFRAME)")
      .set(0x0065'0010, "LO", "Image Private Header")
      .set(0x0065'1050, "DS", "5")
      .set_items(0x0065'1051, tiles, false);
}

Dicom segmentation(const std::string& type, const std::vector<std::pair<double, int>>& frames,
                   const std::string& pixels) {
  const auto code = [](const char* value, const char* meaning) {
    return Dicom()
        .set(0x0008'0100, "SH", value)
        .set(0x0008'0102, "SH", "SCT")
        .set(0x0008'0104, "LO", meaning);
  };
  // sRGB's pure red is (53.24, 80.09, 67.20) in CIELab.
  const Dicom liver = Dicom()
                          .set_items(0x0062'0003, {code("85756007", "Tissue")})
                          .set_word(0x0062'0004, 1)
                          .set(0x0062'0005, "LO", "liver")
                          .set(0x0062'000d, "US", bytes_of({34891, 53479, 50166}, DType::uint16))
                          .set_items(0x0062'000f, {code("10200004", "Liver")});
  std::vector<Dicom> groups;
  for (const auto& [z, segment] : frames) {
    groups.push_back(Dicom()
                         .set_items(0x0020'9113, {Dicom().set(Dicom::position, "DS", text(R"(0\0\{})", z))})
                         .set_items(0x0062'000a, {Dicom().set_word(0x0062'000b, segment)}));
  }
  Dicom file = Dicom::slice(1, 0).erase(Dicom::position).set_pixels({0}, DType::uint8, 3, 3);
  if (type == "BINARY") file.set_word(0x0028'0100, 1).set_word(0x0028'0101, 1).set_word(0x0028'0102, 0);
  return file
      .set(0x0008'0016, "UI",
           type == "LABELMAP" ? "1.2.840.10008.5.1.4.1.1.66.7" : "1.2.840.10008.5.1.4.1.1.66.4")
      .set(0x0008'0060, "CS", "SEG")
      .set(0x0018'0088, "DS", "2")
      .set(Dicom::frames, "IS", text("{}", frames.size()))
      .set(0x0062'0001, "CS", type)
      .set_items(0x0062'0002, {liver, Dicom().set_word(0x0062'0004, 2).set(0x0062'0005, "LO", "tumour")})
      .set_items(0x5200'9230, groups)
      .set(Dicom::pixel_data, "OB", pixels);
}

Dicom structure_set(const std::vector<Roi>& rois) {
  std::vector<Dicom> names;
  std::vector<Dicom> shapes;
  for (const auto& [name, contours, type] : rois) {
    const std::string number = text("{}", names.size() + 1);
    names.push_back(
        Dicom().set(0x3006'0022, "IS", number).set(0x3006'0024, "UI", "1.2.9").set(0x3006'0026, "LO", name));
    std::vector<Dicom> items;
    for (const std::vector<Vec3>& contour : contours) {
      std::vector<std::string> points;
      for (const Vec3& point : contour)
        points.push_back(text("{:.9f}\\{:.9f}\\{:.9f}", point[0], point[1], point[2]));
      items.push_back(Dicom().set(0x3006'0042, "CS", type).set(0x3006'0050, "DS", join(points, "\\")));
    }
    // In the reverse order, since only the number joins the two lists.
    shapes.insert(shapes.begin(), Dicom()
                                      .set(0x3006'002a, "IS", "255\\0\\" + number)
                                      .set_items(0x3006'0040, items)
                                      .set(0x3006'0084, "IS", number));
  }
  const Dicom study = Dicom().set_items(0x3006'0014, {Dicom().set(Dicom::series, "UI", "1.2.3")});
  return Dicom()
      .set(0x0008'0016, "UI", "1.2.840.10008.5.1.4.1.1.481.3")
      .set_items(0x3006'0010, {Dicom().set_items(0x3006'0012, {study})})
      .set_items(0x3006'0020, names)
      .set_items(0x3006'0039, shapes, false);
}

std::vector<Vec3> square(double low, double high, double z) {
  return {{low, low, z}, {high, low, z}, {high, high, z}, {low, high, z}};
}

std::string transcoded(const std::string& file, const std::string& syntax_uid) {
  std::istringstream input(file);
  std::ostringstream output;
  gdcm::ImageReader reader;
  reader.SetStream(input);
  if (!reader.Read()) throw std::runtime_error("GDCM cannot read the fixture");
  gdcm::ImageChangeTransferSyntax change;
  change.SetTransferSyntax(gdcm::TransferSyntax::GetTSType(syntax_uid.c_str()));
  change.SetInput(reader.GetImage());
  if (!change.Change()) throw std::runtime_error("GDCM cannot encode " + syntax_uid);
  // The plain writer leaves every other element as it is.
  gdcm::DataElement pixels = change.GetOutput().GetDataElement();
  pixels.SetTag({0x7fe0, 0x10});
  pixels.SetVR(pixels.GetByteValue() == nullptr
                   ? gdcm::VR(gdcm::VR::OB)
                   : reader.GetFile().GetDataSet().GetDataElement(pixels.GetTag()).GetVR());
  reader.GetFile().GetDataSet().Replace(pixels);
  reader.GetFile().GetHeader().Clear();
  reader.GetFile().GetHeader().SetDataSetTransferSyntax(change.GetTransferSyntax());
  gdcm::Writer writer;
  writer.SetStream(output);
  writer.SetFile(reader.GetFile());
  if (!writer.Write()) throw std::runtime_error("GDCM cannot write " + syntax_uid);
  return output.str();
}

}  // namespace voxscope::testing
