// A binary segmentation (PS3.3 A.51), since few viewers read the label map type.

#include <ranges>
#include <utility>

#include "core/io/dicom/label_objects.h"
#include "core/io/dicom/segments.h"

namespace voxscope::dicom {
namespace {

constexpr Tag plane_position{0x0020'9113};
constexpr Tag segment_identification{0x0062'000a};

Attribute code(Tag tag, std::string_view value, std::string_view meaning) {
  return nested(tag, {attribute(Tag::code_value, "SH", value), attribute(Tag::code_scheme, "SH", "DCM"),
                      attribute(Tag::code_meaning, "LO", meaning)});
}

std::string two_words(Index first, Index second) {
  return word(Tag::rows, first).value + word(Tag::rows, second).value;
}

// Frames are ordered by segment, and then by position.
Attributes dimension_attributes() {
  const Attribute organisation{0x0020'9164, "UI", new_uid()};
  const auto pointer = [](std::uint32_t own, Tag tag) {
    return Attribute{own, "AT", two_words(std::to_underlying(tag) >> 16, std::to_underlying(tag))};
  };
  const auto dimension = [&](Tag tag, Tag group) {
    return Attributes{organisation, pointer(0x0020'9165, tag), pointer(0x0020'9167, group)};
  };
  return {nested(Tag{0x0020'9221}, {organisation}),
          sequence(Tag{0x0020'9222}, {dimension(Tag::referenced_segment, segment_identification),
                                      dimension(Tag::position, plane_position)})};
}

Attribute shared_groups(const Geometry& geometry) {
  const Vec3 spacing = geometry.spacing();
  const double step = slice_step(geometry);
  return nested(Tag{0x5200'9229},
                {nested(Tag{0x0020'9116}, {orientation_of(geometry)}),
                 nested(Tag{0x0028'9110}, {decimals(Tag::pixel_spacing, {spacing[1], spacing[0]}),
                                           decimals(Tag::slice_thickness, {step}),
                                           decimals(Tag::spacing_between_slices, {step})})});
}

// `rank` counts the slices that have any frame, from 1.
Attributes frame_groups(const Stack& scan, Index number, Index z, Index rank) {
  Attributes source = citation_of(scan, z);
  source.push_back(code(Tag{0x0040'a170}, "121322", "Source image for image processing operation"));
  return {nested(Tag{0x0008'9124},
                 {nested(Tag{0x0008'2112}, source), code(Tag{0x0008'9215}, "113076", "Segmentation")}),
          nested(Tag{0x0020'9111}, {attribute(Tag::dimension_indices, "UL",
                                              two_words(number, 0) + two_words(rank, rank >> 16))}),
          nested(plane_position, {position_of(scan.info.geometry, z)}),
          nested(segment_identification, {word(Tag::referenced_segment, number)})};
}

// Bits run on from frame to frame, lowest first.
std::string pixel_bits(const std::vector<Mask>& masks, const Index3& size, const Context& context) {
  Index frames = 0;
  for (const Mask& mask : masks) frames += std::ssize(mask.slices);
  const Index bytes = divide_up(frames * size[0] * size[1], 8);
  if (frames > max_frames || bytes >= Index{1} << 31) {
    fail(ErrorCode::too_large,
         "a segmentation may have {} frames and 2 GB, and this needs {} and {}; choose some labels with "
         "select",
         max_frames, frames, byte_count(static_cast<double>(bytes)));
  }
  // GDCM holds copies of the bits and of each frame's groups.
  context.require_memory(static_cast<double>(4 * bytes + 8192 * frames),
                         "a DICOM segmentation, which is written whole,");
  std::string bits(bytes, '\0');
  for (Index frame = 0;
       const auto& [z, runs] : masks | std::views::transform(&Mask::slices) | std::views::join) {
    for (const auto& [y, x] : runs) {
      const Index row = (frame * size[1] + y) * size[0];
      for (Index bit = row + x.begin; bit < row + x.end; ++bit)
        bits[bit / 8] |= static_cast<char>(1 << bit % 8);
    }
    ++frame;
  }
  return bits;
}

}  // namespace

Attributes segmentation_attributes(const std::vector<Mask>& masks, const Stack& scan, const Study& study,
                                   const Context& context) {
  const Index3& size = scan.info.size;
  Attributes all = filing_attributes(study, 2000, "Voxscope segmentation");
  all.push_back({0x7fe0'0010, "OB", pixel_bits(masks, size, context)});
  std::map<Index, Index> ranks;
  for (const auto& [z, runs] : masks | std::views::transform(&Mask::slices) | std::views::join) ranks[z];
  for (Index rank = 0; auto& [z, own] : ranks) own = ++rank;
  std::vector<Attributes> segments;
  std::vector<Attributes> frames;
  for (const auto& [segment, slices] : masks) {
    segments.push_back(segment_attributes(segment));
    for (const auto& [z, runs] : slices)
      frames.push_back(frame_groups(scan, std::ssize(segments), z, ranks[z]));
  }
  all.append_range(dimension_attributes());
  all.append_range(now(Tag{0x0008'0023}, Tag{0x0008'0033}));  // Content Date and Time
  all.append_range(Attributes{
      attribute(Tag::image_type, "CS", R"(DERIVED\PRIMARY)"),
      attribute(Tag::sop_class, "UI", "1.2.840.10008.5.1.4.1.1.66.4"),
      attribute(Tag::modality, "CS", "SEG"),
      attribute(Tag::segmentation_type, "CS", "BINARY"),
      attribute(Tag::photometric, "CS", "MONOCHROME2"),
      word(Tag::samples_per_pixel, 1),
      word(Tag::rows, size[1]),
      word(Tag::columns, size[0]),
      word(Tag::bits_allocated, 1),
      word(Tag::bits_stored, 1),
      word(Tag::high_bit, 0),
      word(Tag::pixel_representation, 0),
      integer(Tag::frame_count, std::ssize(frames)),
      {0x0008'0070, "LO", "Voxscope"},      // Manufacturer
      {0x0008'1090, "LO", "Voxscope"},      // Model Name
      {0x0018'1000, "LO", "0"},             // Device Serial Number
      {0x0018'1020, "LO", "Voxscope"},      // Software Versions
      {0x0028'2110, "CS", "00"},            // Lossy Image Compression
      {0x0070'0080, "CS", "SEGMENTATION"},  // Content Label
      {0x0070'0081, "LO"},                  // Content Description
      {0x0070'0084, "PN"},                  // Content Creator's Name
      nested(Tag{0x0008'1115},              // Referenced Series
             {attribute(Tag::series_uid, "UI", scan.positions[0][0].elements->words(Tag::series_uid)),
              sequence(Tag{0x0008'114a}, citations_of(scan))}),
      shared_groups(scan.info.geometry),
      sequence(Tag::segments, std::move(segments))});
  all.push_back(sequence(Tag::per_frame_groups, std::move(frames)));
  return all;
}

}  // namespace voxscope::dicom
