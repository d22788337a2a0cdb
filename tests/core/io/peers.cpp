#include "peers.h"

#include <itkMetaImageIO.h>
#include <itkNiftiImageIO.h>
#include <itkNrrdImageIO.h>
#include <zlib.h>

#include <algorithm>

namespace voxscope::testing {
namespace {

std::string deflated(std::string_view bytes, int window_bits) {
  std::string packed(bytes.size() * 2 + 100, '\0');
  z_stream stream{};
  deflateInit2(&stream, 6, Z_DEFLATED, window_bits, 8, Z_DEFAULT_STRATEGY);
  stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data()));
  stream.avail_in = bytes.size();
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = packed.size();
  deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

itk::ImageIOBase::Pointer itk_io(const std::filesystem::path& path) {
  itk::ImageIOBase::Pointer io = itk::NiftiImageIO::New().GetPointer();
  if (path.extension() == ".nrrd" || path.extension() == ".nhdr") io = itk::NrrdImageIO::New();
  if (path.extension() == ".mha" || path.extension() == ".mhd") io = itk::MetaImageIO::New();
  io->SetFileName(path);
  return io;
}

void select_everything(itk::ImageIOBase& io) {
  itk::ImageIORegion region(io.GetNumberOfDimensions());
  for (unsigned axis = 0; axis < io.GetNumberOfDimensions(); ++axis)
    region.SetSize(axis, io.GetDimensions(axis));
  io.SetIORegion(region);
}

}  // namespace

std::string gzipped(std::string_view bytes) {
  return deflated(bytes, 31);
}

std::string zlib_packed(std::string_view bytes) {
  return deflated(bytes, 15);
}

Values counting(Index count, double first) {
  Values values(count);
  for (double& value : values) value = first++;
  return values;
}

std::string bytes_of(const Values& values, DType dtype, std::endian order) {
  const Tensor tensor = Tensor::of(dtype, {std::ssize(values)}, values);
  std::string bytes(tensor.data<char>(), tensor.byte_size());
  for (auto at = bytes.begin(); order == std::endian::big && at != bytes.end(); at += size_of(dtype))
    std::reverse(at, at + size_of(dtype));
  return bytes;
}

std::filesystem::path write_anew(const ScratchFolder& folder, const std::string& name,
                                 std::string_view bytes) {
  remove(folder / name);
  return folder.write(name, bytes);
}

std::string read_error(const std::filesystem::path& path, const ReadOptions& options) {
  const std::string message = error_of([&] { read_image(path, options); });
  return message.starts_with(path.string()) ? message.substr(path.string().size()) : message;
}

Image oblique_image(DType dtype, const Shape& shape) {
  Random random(1);
  Image image = image_of(random_tensor(random, dtype, shape));
  image.info.geometry = oblique_geometry();
  image.info.oriented = true;
  return image;
}

Image round_trip(const Image& image, const std::string& file_name) {
  const ScratchFolder folder;
  write_image(*array_source(image), folder / file_name);
  return read_image(folder / file_name);
}

::testing::AssertionResult same_place(const Geometry& actual, const Geometry& expected, double tolerance) {
  const auto numbers = [](const Geometry& geometry) {
    Values all(geometry.origin.begin(), geometry.origin.end());
    for (const Vec3& axis : geometry.axes) all.insert(all.end(), axis.begin(), axis.end());
    return all;
  };
  return near(numbers(actual), numbers(expected), tolerance);
}

Image read_with_itk(const std::filesystem::path& path) {
  const itk::ImageIOBase::Pointer io = itk_io(path);
  io->ReadImageInformation();
  select_everything(*io);
  const auto extent = [&](unsigned axis) -> Index {
    return axis < io->GetNumberOfDimensions() ? io->GetDimensions(axis) : 1;
  };
  const std::string type = itk::ImageIOBase::GetComponentTypeAsString(io->GetComponentType());
  const std::string family =
      type == "float" || type == "double" ? "float" : (type.starts_with("unsigned") ? "uint" : "int");
  const Tensor voxels(*dtype_named(family + std::to_string(8 * io->GetComponentSize())),
                      {extent(3), extent(2), extent(1), extent(0), io->GetNumberOfComponents()});
  io->Read(voxels.address());
  Image image = image_of(voxels.permute({0, 4, 1, 2, 3}));
  for (unsigned axis = 0; axis < 3; ++axis) {
    const std::vector<double> direction = io->GetDirection(axis);
    image.info.geometry.axes[axis] = io->GetSpacing(axis) * Vec3{direction[0], direction[1], direction[2]};
    image.info.geometry.origin[axis] = io->GetOrigin(axis);
  }
  if (image.info.frames > 1) image.info.frame_step = io->GetSpacing(3);
  return image;
}

void write_with_itk(const Image& image, const std::filesystem::path& path, bool compressed) {
  const itk::ImageIOBase::Pointer io = itk_io(path);
  const Geometry& geometry = image.info.geometry;
  io->SetNumberOfDimensions(3);
  io->SetPixelTypeInfo(image.voxels.data<std::int16_t>());
  io->SetUseCompression(compressed);
  for (unsigned axis = 0; axis < 3; ++axis) {
    const Vec3 direction = normalized(geometry.axes[axis]);
    io->SetDimensions(axis, image.info.size[axis]);
    io->SetSpacing(axis, geometry.spacing()[axis]);
    io->SetOrigin(axis, geometry.origin[axis]);
    io->SetDirection(axis, std::vector<double>(direction.begin(), direction.end()));
  }
  select_everything(*io);
  io->Write(image.voxels.address());
}

}  // namespace voxscope::testing
