// Reading from a warm page cache, beside ITK's readers.

#include <gdcmImageWriter.h>
#include <itkGDCMImageIO.h>
#include <itkGDCMSeriesFileNames.h>
#include <itkImageFileReader.h>
#include <itkImageSeriesReader.h>
#include <itkNiftiImageIO.h>
#include <unistd.h>

#include <random>

#include "bench/cases.h"
#include "core/base/text.h"
#include "core/io/image_file.h"

namespace voxscope::bench {
namespace {

namespace fs = std::filesystem;

constexpr const char* template_path = "/usr/share/mricron/templates/ch2better.nii.gz";

// 300 uncompressed CT slices of 512 x 512, with 12 bits and an intercept as scanners write them.
class CtSeries {
 public:
  CtSeries() : folder_(fs::temp_directory_path() / text("voxscope-bench-{}", getpid())) {
    fs::create_directory(folder_);
    std::minstd_rand random(1);
    std::vector<std::uint16_t> pixels(Index{side} * side);
    for (int z = 0; z < 300; ++z) {
      for (std::uint16_t& pixel : pixels) pixel = random() % 4096;
      write_slice(z, pixels);
    }
  }
  ~CtSeries() { fs::remove_all(folder_); }

  static const fs::path& folder() {
    static const CtSeries series;
    return series.folder_;
  }

 private:
  static constexpr unsigned side = 512;

  void write_slice(int z, const std::vector<std::uint16_t>& pixels) const {
    gdcm::ImageWriter writer;
    const auto set = [&](const gdcm::Tag& tag, gdcm::VR type, const std::string& even_length_value) {
      gdcm::DataElement element(tag, 0, type);
      element.SetByteValue(even_length_value.data(), static_cast<std::uint32_t>(even_length_value.size()));
      writer.GetFile().GetDataSet().Insert(element);
    };
    set({0x08, 0x60}, gdcm::VR::CS, "CT");
    set({0x20, 0x0e}, gdcm::VR::UI, "1.2.34");
    gdcm::Image& image = writer.GetImage();
    image.SetNumberOfDimensions(2);
    image.SetColumns(side);
    image.SetRows(side);
    image.SetPixelFormat(gdcm::PixelFormat(1, 16, 12, 11));
    image.SetPhotometricInterpretation(gdcm::PhotometricInterpretation::MONOCHROME2);
    image.SetOrigin(2, 1.25 * z);
    image.SetIntercept(-1024);
    image.GetDataElement().SetByteValue(reinterpret_cast<const char*>(pixels.data()), 2 * side * side);
    writer.SetFileName((folder_ / text("{}.dcm", z)).c_str());
    if (!writer.Write()) throw std::runtime_error("the DICOM series cannot be written");
  }

  fs::path folder_;
};

void read_nifti_with_itk() {
  const auto reader = itk::ImageFileReader<itk::Image<std::uint8_t, 3>>::New();
  reader->SetImageIO(itk::NiftiImageIO::New());
  reader->SetFileName(template_path);
  reader->Update();
}

// Finding and sorting the files is part of the work on both sides.
void read_dicom_with_itk(const fs::path& folder) {
  const auto names = itk::GDCMSeriesFileNames::New();
  names->SetDirectory(folder);
  const auto reader = itk::ImageSeriesReader<itk::Image<std::int16_t, 3>>::New();
  reader->SetImageIO(itk::GDCMImageIO::New());
  reader->SetFileNames(names->GetInputFileNames());
  reader->MetaDataDictionaryArrayUpdateOff();
  reader->Update();
}

const bool registered = [] {
  if (fs::exists(template_path)) {
    add("file/read_nifti/voxscope", [] { return [] { read_image(template_path); }; });
    add("file/read_nifti/ITK", [] { return read_nifti_with_itk; });
  }
  add("file/read_dicom/voxscope", [] { return [folder = CtSeries::folder()] { read_image(folder); }; });
  add("file/read_dicom/ITK", [] { return [folder = CtSeries::folder()] { read_dicom_with_itk(folder); }; });
  return true;
}();

}  // namespace
}  // namespace voxscope::bench
