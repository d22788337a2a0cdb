#include <gdcmWriter.h>

#include <sstream>

#include "core/io/libraries.h"

namespace voxscope::libraries {
namespace {

std::expected<std::string, std::string> encode_dicom(std::span<const Attribute> attributes) {
  try {
    gdcm::Writer writer;
    gdcm::File& file = writer.GetFile();
    file.GetHeader().SetDataSetTransferSyntax(gdcm::TransferSyntax::ExplicitVRLittleEndian);
    for (const Attribute& attribute : attributes) {
      std::string value = attribute.value;
      if (value.size() % 2 != 0) value += attribute.type == "UI" ? '\0' : ' ';
      gdcm::DataElement element(gdcm::Tag(attribute.tag));
      element.SetVR(gdcm::VR::GetVRType(std::string(attribute.type).c_str()));
      if (!attribute.value.empty())
        element.SetByteValue(value.data(), static_cast<std::uint32_t>(value.size()));
      if (attribute.tag >> 16 == 2) {
        file.GetHeader().Replace(element);
      } else {
        file.GetDataSet().Replace(element);
      }
    }
    std::ostringstream bytes;
    writer.SetStream(bytes);
    if (!writer.Write()) return std::unexpected("GDCM refuses the attributes");
    return std::move(bytes).str();
  } catch (const gdcm::Exception& error) {
    return std::unexpected(error.GetDescription());
  }
}

}  // namespace
}  // namespace voxscope::libraries

const void* voxscope_module() {
  static const voxscope::libraries::DicomWriter table{voxscope::libraries::encode_dicom};
  return &table;
}
