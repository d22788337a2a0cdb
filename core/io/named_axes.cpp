#include "core/io/named_axes.h"

#include <algorithm>

#include "core/io/arrays/array_axes.h"

namespace voxscope {
namespace {

ImageInfo with_frames_as_channels(ImageInfo info) {
  std::swap(info.frames, info.channels);
  info.frame_step = 0;
  info.meaning.gradients.clear();
  return info;
}

// NumPy's order and nibabel's are both fine, since the header says where each voxel lies.
bool describes(const std::string& letters, const ImageInfo& info) {
  std::string spatial = letters;
  std::erase_if(spatial, [](char letter) { return letter == 't' || letter == 'c'; });
  const std::vector<std::string> orders{"zyx", "xyz", "yx", "xy"};
  const auto names = [&](char letter, Index extent) {
    const Index count = std::ranges::count(letters, letter);
    return count == 1 || (count == 0 && extent == 1);
  };
  return std::ranges::contains(orders, spatial) && names('z', info.size[2]) && names('t', info.frames) &&
         names('c', info.channels);
}

}  // namespace

ImageFile with_axes_named(ImageFile file, const ReadOptions& options) {
  const std::string letters = lowercase(options.axes);
  if (describes(letters, file.header)) return file;
  if (file.header.channels > 1 || !describes(letters, with_frames_as_channels(file.header))) {
    if (options.for_comparing) return file;
    fail(ErrorCode::bad_argument,
         "{} is {:?}, and the header says {}; leave it out, or give {} to take frames as channels",
         option("axes"), options.axes, array_letters(file.header), option("axes", "czyx"));
  }
  file.header = with_frames_as_channels(file.header);
  file.read = [read = file.read](const Context& context) {
    OpenedImage image = read(context);
    image.source =
        computed_source(with_frames_as_channels(image.source->info()),
                        [frames = image.source](Region region, const Tensor& voxels, const Context& filling) {
                          std::swap(region[frame_axis], region[channel_axis]);
                          copy(frames->read(region, filling).permute({1, 0, 2, 3, 4}), voxels);
                        });
    return image;
  };
  return file;
}

}  // namespace voxscope
