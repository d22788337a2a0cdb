#include "core/io/format.h"

#include "core/data/components.h"

namespace voxscope {

Probe::Probe(std::filesystem::path path, ReadOptions options)
    : path_(std::move(path)), options_(std::move(options)) {
  std::error_code unreadable;
  is_folder_ = is_directory(path_, unreadable);
}

// Read only when asked for, since bare voxels may start as gzip does and then fail to inflate.
std::string_view Probe::head() const {
  if (head_.empty() && !is_folder_) head_ = InputFile(path_).head();
  return head_;
}

ImageFile raw_image_file(ImageInfo header, const RawArray& array, Notices notices) {
  header.dtype = decoded_dtype(array.encoding);
  return {header, std::move(notices), {array.path}, [header, array](const Context& context) {
            InputFile file(array.path, array.packing);
            file.skip(array.offset);
            return OpenedImage{open_raw(file, array.encoding, header, array.axes, context)};
          }};
}

std::vector<DType> c_dtypes() {
  std::vector<DType> dtypes = number_dtypes();
  std::erase_if(dtypes, [](DType dtype) { return is_floating(dtype) && size_of(dtype) == 2; });
  return dtypes;
}

SourcePtr arranged_for_itk(const SourcePtr& image) {
  return with_tensors_as(with_vectors_in(image, lps_basis), Components::upper_triangle);
}

}  // namespace voxscope
