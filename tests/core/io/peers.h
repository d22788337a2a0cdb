#pragma once

#include <bit>
#include <filesystem>
#include <string>

#include "core/io/image_file.h"
#include "tests/support/files.h"
#include "tests/support/tensors.h"

// Other libraries' readers and writers, and small things that every format's tests need.
namespace voxscope::testing {

using ::testing::Contains;

/// By zlib.
std::string gzipped(std::string_view bytes);
std::string zlib_packed(std::string_view bytes);

/// `first`, `first + 1` and so on.
Values counting(Index count, double first = 0);
std::string bytes_of(const Values& values, DType dtype, std::endian order = std::endian::little);

/// For loops: overwriting a file makes some file systems wait for the disk.
std::filesystem::path write_anew(const ScratchFolder& folder, const std::string& name,
                                 std::string_view bytes);

/// The message, without the path, with which reading fails. "no error" if it does not.
std::string read_error(const std::filesystem::path& path, const ReadOptions& options = {});

/// Noise with an oblique geometry.
Image oblique_image(DType dtype, const Shape& shape);
Image round_trip(const Image& image, const std::string& file_name);

::testing::AssertionResult same_place(const Geometry& actual, const Geometry& expected,
                                      double tolerance = 1e-9);

/// NIfTI, NRRD or MetaImage as ITK sees it, by the extension.
Image read_with_itk(const std::filesystem::path& path);
/// An int16 volume of one channel.
void write_with_itk(const Image& image, const std::filesystem::path& path, bool compressed);

}  // namespace voxscope::testing
