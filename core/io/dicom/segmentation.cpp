#include "core/io/dicom/segmentation.h"

#include <algorithm>
#include <set>

#include "core/data/error.h"
#include "core/io/dicom/segments.h"
#include "core/io/files/volume_store.h"

namespace voxscope::dicom {
namespace {

// A channel for each segment multiplies what a small file can claim.
constexpr Index max_layers = 1024;

enum class Type { binary, fractional, label_map };

const SliceFile& file_of(const Stack& stack) {
  return *stack.positions[0][0].file;
}

Type type_of(const SliceFile& file) {
  const std::string_view stated = file.elements().words(Tag::segmentation_type);
  if (file.channels() == 1 &&
      (file.dtype == DType::uint8 || (file.dtype == DType::uint16 && stated == "LABELMAP"))) {
    if (stated == "BINARY" || (stated.empty() && file.one_bit)) return Type::binary;
    if (stated == "FRACTIONAL") return Type::fractional;
    if (stated == "LABELMAP") return Type::label_map;
  }
  fail(ErrorCode::bad_file,
       "a segmentation of type {:?} with {} pixels is not supported; convert it with highdicom",
       stated.substr(0, 16), name(file.dtype));
}

// Among the sorted segments. A frame need not name the only one.
Index segment_index(const Slice& slice, const std::vector<Segment>& segments) {
  if (segments.size() == 1 && !slice.elements->has(Tag::referenced_segment)) return 0;
  const int number = slice.elements->word(Tag::referenced_segment, -1);
  const auto found = std::ranges::lower_bound(segments, number, {}, &Segment::label);
  if (found == segments.end() || found->label != number || number == 0) {
    fail(ErrorCode::bad_file,
         "frame {} does not name one of the segments that (0062,0002) lists, from 1 on; export the "
         "segmentation again",
         slice.frame + 1);
  }
  return found - segments.begin();
}

void require_one_frame_each(const Stack& stack, Type type) {
  for (const std::vector<Slice>& frames : stack.positions) {
    std::set<Index> seen;
    for (const Slice& slice : frames) {
      if (slice.file->dtype != file_of(stack).dtype || slice.file->has_modality_lut())
        fail(ErrorCode::bad_file, "{} has a Modality LUT, or another depth than the rest of its segmentation",
             slice.file_name());
      if (seen.insert(type == Type::label_map ? 0 : segment_index(slice, stack.info.meaning.segments)).second)
        continue;
      fail(ErrorCode::bad_file,
           "frame {} repeats a segment at one position, as a segmentation of a film does, which is not "
           "supported; "
           "convert it with highdicom",
           slice.frame + 1);
    }
  }
}

// A label map names its background as padding, and may list it as a segment.
void describe_background(const SliceFile& file, Meaning& meaning) {
  const int stated = file.elements().word(Tag::padding_value, 0);
  const int background = file.dtype == DType::uint8 && stated > 255 ? 0 : stated;
  meaning.background = {static_cast<double>(background)};
  std::erase_if(meaning.segments, [&](const Segment& segment) {
    return segment.label == background &&
           (lowercase(segment.name) == "background" || segment.terminology.contains("DCM^125040^"));
  });
}

// Returns false where the segment overlaps one that is there.
template <class Label>
bool paint(const Tensor& mask, Label label, const Tensor& plane) {
  const auto* inside = mask.data<std::uint8_t>();
  bool overlaps = false;
  for (Label& voxel : std::span(plane.data<Label>(), plane.count())) {
    overlaps |= *inside != 0 && voxel != 0;
    voxel = *inside++ != 0 ? label : voxel;
  }
  return !overlaps;
}

void write_fractions(const Tensor& stored, const SliceFile& file, const Tensor& plane) {
  const auto largest = static_cast<float>(file.elements().word(Tag::largest_fraction, 255));
  std::ranges::transform(std::span(stored.data<std::uint8_t>(), stored.count()), plane.data<float>(),
                         [&](std::uint8_t level) { return static_cast<float>(level) / largest; });
}

// Adds one frame to a slice of the image that `info` describes.
bool draw(const Slice& slice, const Tensor& pixels, const Stack& stack, const ImageInfo& info,
          const Tensor& target) {
  const Type type = type_of(file_of(stack));
  if (type == Type::label_map) {
    copy(pixels, target);
    return true;
  }
  const Segment& segment = info.meaning.segments[segment_index(slice, stack.info.meaning.segments)];
  const Tensor plane = target.slice(0, {segment.layer, segment.layer + 1});
  if (type == Type::fractional) {
    write_fractions(pixels, file_of(stack), plane);
    return true;
  }
  if (plane.dtype() == DType::uint8) return paint(pixels, static_cast<std::uint8_t>(segment.label), plane);
  return paint(pixels, static_cast<std::uint16_t>(segment.label), plane);
}

// Null if segments that share a channel overlap.
SourcePtr try_to_fill(const Stack& stack, const ImageInfo& info, const PixelReader& reader,
                      const Context& context) {
  const VolumeStore store(info, context);
  const bool filled = run_all(info.size[2], context, [&](Index z) {
    const Tensor target = store.slice(0, z);
    fill_with(target, info.meaning.background[0]);
    const auto place = std::ranges::lower_bound(stack.places, static_cast<double>(z));
    if (*place == static_cast<double>(z)) {
      for (const Slice& slice : stack.positions[place - stack.places.begin()]) {
        if (!draw(slice, reader.read(slice), stack, info, target)) return false;
      }
    }
    store.keep(0, z, target);
    return true;
  });
  return filled ? store.source() : nullptr;
}

}  // namespace

ImageInfo in_layers(ImageInfo info) {
  info.channels = std::ssize(info.meaning.segments);
  if (info.channels > max_layers) {
    fail(ErrorCode::too_large,
         "its {} segments need a channel each, and there may be {}; export fewer at a time", info.channels,
         max_layers);
  }
  for (Index layer = 0; Segment& segment : info.meaning.segments) {
    segment.label = 1;
    segment.layer = layer++;
  }
  return info;
}

void describe_segmentation(Stack& stack) {
  const SliceFile& file = file_of(stack);
  const Type type = type_of(file);
  ImageInfo& info = stack.info;
  info.meaning.segments = listed_segments(file);
  info.meaning.background = {0};
  info.meaning.may_have_nan = false;
  require_one_frame_each(stack, type);
  if (type == Type::fractional) {
    if (file.elements().word(Tag::largest_fraction, 255) == 0)
      fail(ErrorCode::bad_file, "Maximum Fractional Value (0062,000E) is 0; export the segmentation again");
    info.channels = std::ssize(info.meaning.segments);
    info.dtype = DType::float32;
    return info.set_kind(Kind::image, "it is a fractional DICOM segmentation");
  }
  info.set_kind(Kind::labels, "it is a DICOM segmentation");
  if (type == Type::label_map) describe_background(file, info.meaning);
  const bool wide =
      type == Type::binary ? info.meaning.segments.back().label > 255 : file.dtype == DType::uint16;
  info.dtype = wide ? DType::uint16 : DType::uint8;
}

SourcePtr open_segmentation(const Stack& stack, const PixelReader& reader, const Context& context) {
  if (type_of(file_of(stack)) != Type::fractional) {
    // Only the pixels show whether segments overlap: the header's flag is often wrong or undefined.
    if (SourcePtr labels = try_to_fill(stack, stack.info, reader, context)) return labels;
  }
  return try_to_fill(stack, in_layers(stack.info), reader, context);
}

}  // namespace voxscope::dicom
