#include "core/io/dicom/pixels.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/data/error.h"
#include "core/io/dicom/codecs.h"
#include "core/io/files/bytes.h"
#include "core/io/files/raw_voxels.h"

namespace voxscope::dicom {
namespace {

// Pairs of pixels are stored as Y Y Cb Cr.
Tensor expand_422(const Tensor& stored, const SliceFile& file) {
  if (file.columns % 2 != 0)
    fail(ErrorCode::bad_file, "the header is corrupt: YBR_FULL_422 needs an even width");
  const Tensor planes(file.dtype, {3, file.rows * file.columns / 2, 2});
  const Shape pairs{1, planes.extent(1), 2};
  copy(stored.view(pairs, {0, 4, 1}), planes.slice(0, {0, 1}));
  for (const Index channel : {1, 2})
    copy(stored.view(pairs, {0, 4, 0}, channel + 1), planes.slice(0, {channel, channel + 1}));
  return planes.reshape({3, file.rows, file.columns});
}

Tensor read_native(InputFile& input, const Slice& slice) {
  const SliceFile& file = *slice.file;
  const Span span = slice.bytes[0];
  const bool big = file.data.byte_order == std::endian::big;
  // Big-endian files swap even bytes in pairs if they call them words, and a frame may start inside a pair.
  const bool in_pairs = big && file.data.in_words && size_of(file.dtype) == 1;
  const Index lead = in_pairs ? (span.begin - file.data.fragments[0].bytes.begin) % 2 : 0;
  const Index count = lead + span.size() / size_of(file.dtype);
  const Tensor all(file.dtype, {in_pairs ? count + count % 2 : count});
  input.skip(span.begin - lead);
  input.read(all.bytes());
  if (big) swap_bytes(all.bytes(), in_pairs ? DType::uint16 : file.dtype);

  const Tensor stored = all.slice(0, {lead, count});
  if (file.colours == Colours::ycbcr_422) return expand_422(stored, file);
  if (file.is_planar()) return stored.reshape({file.samples, file.rows, file.columns});
  return stored.reshape(file.shape()).permute({2, 0, 1}).contiguous();
}

Frame read_encapsulated(InputFile& input, const Slice& slice) {
  std::string bytes;
  for (const Span& span : slice.bytes) {
    input.skip(span.begin - input.position());
    bytes += input.read_text(span.size());
  }
  return decompress(bytes, *slice.file);
}

Tensor as_stored_planes(const Frame& frame, const SliceFile& file) {
  Tensor bits = frame.bits.permute({2, 0, 1}).contiguous();
  if (bits.dtype() == file.dtype) return bits;
  const Tensor pixels(file.dtype, bits.shape());
  if (bits.byte_size() == pixels.byte_size()) {
    std::memcpy(pixels.address(), bits.address(), bits.byte_size());
  } else {
    convert(bits, pixels);
  }
  return pixels;
}

// Bits outside those stored may hold anything, such as an overlay, and a sign is not extended into them.
void keep_stored_bits(const Tensor& pixels, const SliceFile& file) {
  const int allocated = static_cast<int>(8 * size_of(file.dtype));
  const int stored = file.data.shared.word(Tag::bits_stored, allocated);
  if (stored == allocated) return;
  const int high = file.codec == Codec::none ? file.data.shared.word(Tag::high_bit, 0) : 0;
  const int above = allocated - (high >= stored && high < allocated ? high + 1 : stored);
  visit_real(file.dtype, [&]<class T>(T) {
    if constexpr (std::is_integral_v<T>) {
      for (T& value : std::span(pixels.data<T>(), pixels.count()))
        value = static_cast<T>(value << above) >> (allocated - stored);
    }
  });
}

void ycbcr_to_rgb(const Tensor& planes) {
  if (planes.dtype() != DType::uint8) fail(ErrorCode::bad_file, "YBR colour is supported only with 8 bits");
  const Index count = planes.stride(0);
  const auto level = [](double value) {
    return static_cast<std::uint8_t>(std::clamp(value + 0.5, 0.0, 255.0));
  };
  for (auto* pixel = planes.data<std::uint8_t>(); pixel != planes.data<std::uint8_t>() + count; ++pixel) {
    const double luma = pixel[0];
    const double blue = pixel[count] - 128;
    const double red = pixel[2 * count] - 128;
    pixel[0] = level(luma + 1.402 * red);
    pixel[count] = level(luma - 0.344136 * blue - 0.714136 * red);
    pixel[2 * count] = level(luma + 1.772 * blue);
  }
}

// One channel for each of `tables`.
Tensor look_up(const Tensor& indices, const SliceFile& file, Tag descriptor, const std::vector<Tag>& tables) {
  const Elements& elements = file.data.shared;
  const Index entries = (elements.word(descriptor, 0, 0) + 0xffff) % 0x10000 + 1;  // 0 means 2^16.
  const int first_word = elements.word(descriptor, 0, 1);
  const double first =
      holds_exactly(file.dtype, DType::int8) ? static_cast<std::int16_t>(first_word) : first_word;
  const Tensor levels(file.decoded_dtype(), {std::ssize(tables), file.rows, file.columns});
  for (Index channel = 0; const Tag tag : tables) {
    const std::string table = elements.values.contains(tag) ? elements.values.at(tag) : "";
    if (std::ssize(table) < entries * size_of(levels.dtype()) || !is_integer(file.dtype)) {
      fail(ErrorCode::bad_file,
           "the palette or Modality LUT is missing, truncated or segmented, which is not supported");
    }
    // Entries of 8 bits may still take a word each.
    const bool words = std::ssize(table) >= 2 * entries;
    std::vector<double> values = indices.values();
    for (double& value : values) {
      const auto entry =
          static_cast<Index>(std::clamp<double>(value - first, 0, static_cast<double>(entries - 1)));
      const int level =
          words ? integer_at<std::uint16_t>(table, 2 * entry) : integer_at<std::uint8_t>(table, entry);
      value = levels.dtype() == DType::uint16 || level < 256 ? level : level >> 8;
    }
    from_doubles(values, levels.dtype(), levels.address(channel++ * levels.stride(0)));
  }
  return levels;
}

}  // namespace

Tensor read_pixels(const Slice& slice) {
  const SliceFile& file = *slice.file;
  return within(slice.file_name(), [&] {
    InputFile input(file.path, file.data.packing, file.data.start);
    const bool native = file.codec == Codec::none;
    const Frame frame = native ? Frame{.ycbcr = file.is_ycbcr()} : read_encapsulated(input, slice);
    Tensor pixels = native ? read_native(input, slice) : as_stored_planes(frame, file);
    keep_stored_bits(pixels, file);
    if (file.colours == Colours::palette)
      return look_up(pixels, file, Tag::palette_descriptor,
                     {Tag::palette_red, Tag::palette_green, Tag::palette_blue});
    if (file.has_modality_lut()) return look_up(pixels, file, Tag::lut_descriptor, {Tag::lut_data});
    if (frame.ycbcr) ycbcr_to_rgb(pixels);
    return pixels;
  });
}

}  // namespace voxscope::dicom
