#include <cmath>
#include <mutex>

#include "core/data/error.h"
#include "core/data/module.h"
#include "core/io/format.h"
#include "core/io/tiff/stack.h"
#include "core/io/tiff/write.h"

namespace voxscope {
namespace {

using namespace tiff;

bool starts_as_tiff(std::string_view head) {
  using std::string_view_literals::operator""sv;
  const std::string_view magic = head.substr(0, 4);
  return magic == "II*\0"sv || magic == "MM\0*"sv || magic == "II+\0"sv || magic == "MM\0+"sv;
}

// Changes the type of a plane's values from that stored to that of `plane`.
void read_converted(Pages& pages, Index page, const Tensor& plane) {
  const Tensor stored(pages.all()[page].dtype, plane.shape());
  const Tensor converted(plane.dtype(), plane.shape());
  pages.read(page, stored);
  convert(stored, converted, 1, stored.dtype() == DType::uint16 ? -32768 : 0);
  copy(converted, plane);
}

Tensor read_pages(Pages& pages, const Stack& stack, const Context& context) {
  const Page& first = pages.all()[0];
  for (const Index page : stack.pages) {
    if (pages.all()[page] == first) continue;
    fail(ErrorCode::bad_file,
         "page {} differs from the first in size or type, so the pages are not one stack", page + 1);
  }
  const DType widened = first.dtype == DType::float16 ? DType::float32 : first.dtype;
  const Shape shape{stack.frames, stack.channels * first.samples, stack.slices, first.height, first.width};
  context.require_memory(claimed_bytes(widened, shape), "a TIFF, which must be read whole,");
  const Tensor voxels(stack.offset_binary ? DType::int16 : widened, shape);
  for (Index i = 0; i < std::ssize(stack.pages); ++i) {
    const Index offset = i % stack.channels * first.samples * voxels.stride(channel_axis) +
                         i / stack.channels % stack.slices * voxels.stride(z_axis) +
                         i / stack.channels / stack.slices * voxels.stride(frame_axis);
    const Tensor plane = voxels.view({first.height, first.width, first.samples},
                                     {first.width, 1, voxels.stride(channel_axis)}, offset);
    if (plane.dtype() == first.dtype) {
      pages.read(stack.pages[i], plane);
    } else {
      read_converted(pages, stack.pages[i], plane);
    }
    context.report(static_cast<double>(i + 1) / static_cast<double>(stack.pages.size()));
  }
  return voxels;
}

Tensor read_behind_one_page(const std::filesystem::path& path, const Pages& pages, const Stack& stack,
                            const Context& context) {
  const Page& page = pages.all()[0];
  if (page.samples > 1 && stack.channels > 1) {
    fail(ErrorCode::bad_file,
         "channels of colour behind a single page are not supported; save it as OME-TIFF");
  }
  const ImageInfo info{.size = {page.width, page.height, stack.slices},
                       .frames = stack.frames,
                       .channels = stack.channels * page.samples};
  const StoredAxes order =
      stored_axes(page.samples > 1 ? ChannelOrder::within_voxels : ChannelOrder::within_slices);
  InputFile file(path);
  file.skip(pages.tags().plain_offset);
  const Encoding encoding{page.dtype, pages.tags().byte_order, 1, stack.offset_binary ? -32768.0 : 0};
  return as_image_axes(read_raw(file, encoding, stored_shape(info, order), context), order);
}

// As it is stored, before any orientation is applied.
ImageInfo stored_info(const Pages& pages, const Stack& stack) {
  const Page& first = pages.all()[0];
  ImageInfo info{.size = {first.width, first.height, stack.slices},
                 .frames = stack.frames,
                 .channels = stack.channels * first.samples,
                 .dtype = first.dtype,
                 .geometry = Geometry{}.sampled({}, stack.spacing),
                 .colour = first.colour && stack.channels == 1,
                 .inverted = first.white_is_zero};
  if (std::isfinite(stack.frame_step) && stack.frame_step > 0) info.frame_step = stack.frame_step;
  // ImageJ saves the colours of its display in the same way, so there a palette does not tell the kind.
  if (stack.described) info.meaning.palette = pages.tags().palette;
  return info;
}

ImageFile open_tiff(const std::filesystem::path& path, const ReadOptions& options,
                    const Context& /*context*/) {
  if (InputFile(path).is_packed())
    fail(ErrorCode::bad_file, "a gzipped TIFF is not supported; unpack it with gunzip first");
  const std::shared_ptr<Pages> pages = module_table<Codec>().open(path);
  const Stack stack = describe_stack(pages->tags(), pages->all());
  const auto read = [=, in_use = std::make_shared<std::mutex>()](const Context& context) {
    const std::scoped_lock lock(*in_use);
    Image image{stored_info(*pages, stack), stack.pages.empty()
                                                ? read_behind_one_page(path, *pages, stack, context)
                                                : read_pages(*pages, stack, context)};
    image.info.dtype = image.voxels.dtype();
    if (!stack.described && !pages->tags().palette.empty())
      image = apply_palette(std::move(image), pages->tags().palette, options);
    return OpenedImage{array_source(upright(std::move(image), pages->tags().orientation))};
  };
  return {upright(stored_info(*pages, stack), pages->tags().orientation), stack.notices, {}, read};
}

}  // namespace

Format tiff_format() {
  return {.name = "TIFF",
          .extensions = {".tif", ".tiff"},
          .dtypes = c_dtypes(),
          .recognises = [](const Probe& probe) { return starts_as_tiff(probe.head()); },
          .open = open_tiff,
          .write = write_stack};
}

}  // namespace voxscope
