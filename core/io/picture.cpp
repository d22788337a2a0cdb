// PNG and JPEG, decoded and encoded in memory: OpenCV's file functions accept a cut JPEG and hide a full
// disk.

#include <opencv2/core.hpp>
#include <opencv2/imgcodecs.hpp>

#include "core/data/error.h"
#include "core/io/format.h"
#include "core/io/raw_voxels.h"

namespace voxscope {
namespace {

constexpr Index max_file_bytes = Index{1} << 30;

// OpenCV keeps colours as BGR.
int opencv_channel(int channel, int channels) {
  return channels >= 3 && channel < 3 ? 2 - channel : channel;
}

Image decode(InputFile& file, int flags) {
  std::string bytes = file.read_rest(max_file_bytes);
  cv::Mat pixels;
  try {
    pixels = cv::imdecode(cv::Mat(1, static_cast<int>(bytes.size()), CV_8U, bytes.data()), flags);
  } catch (const cv::Exception& error) {
    fail(ErrorCode::bad_file, "the picture cannot be decoded: {}", error.err);
  }
  if (pixels.empty())
    fail(ErrorCode::bad_file, "the picture is truncated or corrupt; copy or download it again");

  const int channels = pixels.channels();
  const DType dtype = pixels.depth() == CV_16U ? DType::uint16 : DType::uint8;
  Image image = image_of(Tensor(dtype, {1, channels, 1, pixels.rows, pixels.cols}));
  image.info.colour = channels > 1;
  for (int channel = 0; channel < channels; ++channel) {
    cv::Mat plane(pixels.size(), pixels.depth(),
                  image.voxels.slice(channel_axis, {channel, channel + 1}).address());
    cv::extractChannel(pixels, plane, opencv_channel(channel, channels));
  }
  return image;
}

void encode(const Source& source, DType dtype, const std::string& extension, const std::vector<int>& settings,
            Sink& sink, const Context& context) {
  const ImageInfo& info = source.info();
  const Tensor voxels = source.read(info.region(), context).contiguous();
  const int channels = static_cast<int>(info.channels);
  std::vector<cv::Mat> planes(channels);
  for (int channel = 0; channel < channels; ++channel) {
    planes[opencv_channel(channel, channels)] =
        cv::Mat(static_cast<int>(info.size[1]), static_cast<int>(info.size[0]),
                dtype == DType::uint16 ? CV_16U : CV_8U,
                voxels.slice(channel_axis, {channel, channel + 1}).address());
  }
  cv::Mat pixels;
  cv::merge(planes, pixels);
  std::vector<std::uint8_t> bytes;
  if (!cv::imencode(extension, pixels, bytes, settings))
    fail(ErrorCode::system, "the picture cannot be encoded");
  sink.write(std::as_bytes(std::span(bytes)));
}

void require_picture(const ImageInfo& info, std::string_view format, Index max_side, bool has_alpha) {
  if (info.size[2] > 1 || info.frames > 1) {
    fail(ErrorCode::bad_argument,
         "{} holds one 2D picture, and this has {} slices and {} frames; save as .nii.gz", format,
         info.size[2], info.frames);
  }
  if (info.channels != 1 && info.channels != 3 && !(info.channels == 4 && has_alpha)) {
    fail(ErrorCode::bad_argument, "{} cannot hold {} channels; save as .nii.gz", format, info.channels);
  }
  constexpr Index max_pixels = Index{1} << 30;  // OpenCV reads no more.
  if (std::max(info.size[0], info.size[1]) > max_side || info.size[0] * info.size[1] > max_pixels) {
    fail(ErrorCode::too_large,
         "{} pixels is too large for {} (at most {} a side and 2^30 in all); save as .nii.gz",
         describe_size(info.size), format, max_side);
  }
}

std::vector<std::string> write_png(const Source& source, DType dtype, Sink& sink, const Context& context) {
  require_picture(source.info(), "PNG", 1'000'000, true);
  encode(source, dtype, ".png", {}, sink, context);
  return beyond_voxels(source.info());
}

std::vector<std::string> write_jpeg(const Source& source, DType dtype, Sink& sink, const Context& context) {
  require_picture(source.info(), "JPEG", 65'500, false);
  if (source.info().kind == Kind::labels) {
    fail(ErrorCode::bad_argument,
         "JPEG would change the values of a label map; save as .png, or use --kind image");
  }
  encode(source, dtype, ".jpg", {cv::IMWRITE_JPEG_QUALITY, 95}, sink, context);
  std::vector<std::string> dropped = beyond_voxels(source.info());
  dropped.emplace_back("exact values");
  return dropped;
}

}  // namespace

Format png_format() {
  return {.name = "PNG",
          .extensions = {".png"},
          .dtypes = {DType::uint8, DType::uint16},
          .recognises = [](std::string_view head) { return head.starts_with("\x89PNG"); },
          .read = [](InputFile& file, const ReadOptions&,
                     const Context&) { return decode(file, cv::IMREAD_UNCHANGED); },
          .write = write_png};
}

Format jpeg_format() {
  return {.name = "JPEG",
          .extensions = {".jpg", ".jpeg"},
          .dtypes = {DType::uint8},
          .recognises = [](std::string_view head) { return head.starts_with("\xff\xd8\xff"); },
          // These flags apply the EXIF rotation, which IMREAD_UNCHANGED ignores.
          .read = [](InputFile& file, const ReadOptions&,
                     const Context&) { return decode(file, cv::IMREAD_ANYDEPTH | cv::IMREAD_ANYCOLOR); },
          .write = write_jpeg};
}

}  // namespace voxscope
