#include <gdcmSequenceOfItems.h>
#include <gdcmWriter.h>

#include <sstream>

#include "core/io/libraries.h"

namespace voxscope::libraries {
namespace {

gdcm::DataElement element_of(const Attribute& attribute) {
  gdcm::DataElement element(gdcm::Tag(attribute.tag));
  element.SetVR(gdcm::VR::GetVRType(std::string(attribute.type).c_str()));
  if (attribute.type == "SQ") {
    const gdcm::SmartPointer<gdcm::SequenceOfItems> sequence = new gdcm::SequenceOfItems;
    for (const std::vector<Attribute>& attributes : attribute.items) {
      gdcm::DataSet& item = sequence->AddNewUndefinedLengthItem().GetNestedDataSet();
      for (const Attribute& inner : attributes) item.Replace(element_of(inner));
    }
    element.SetValue(*sequence);
    element.SetVLToUndefined();
  } else if (!attribute.value.empty()) {
    std::string value = attribute.value;
    if (value.size() % 2 != 0) value += attribute.type == "UI" || attribute.type == "OB" ? '\0' : ' ';
    element.SetByteValue(value.data(), static_cast<std::uint32_t>(value.size()));
  }
  return element;
}

std::expected<std::string, std::string> encode_dicom(std::span<const Attribute> attributes, bool implicit) {
  try {
    gdcm::Writer writer;
    gdcm::File& file = writer.GetFile();
    file.GetHeader().SetDataSetTransferSyntax(implicit ? gdcm::TransferSyntax::ImplicitVRLittleEndian
                                                       : gdcm::TransferSyntax::ExplicitVRLittleEndian);
    for (const Attribute& attribute : attributes) {
      const gdcm::DataElement element = element_of(attribute);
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
