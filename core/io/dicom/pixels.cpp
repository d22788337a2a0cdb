#include "core/io/dicom/pixels.h"

#include <algorithm>
#include <cstring>
#include <ranges>

#include "core/data/error.h"
#include "core/io/dicom/decompress.h"
#include "core/io/dicom/lookup.h"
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

Span pixel_bytes(const SliceFile& file) {
  return {file.data->fragments.front().bytes.begin, file.data->fragments.back().bytes.end};
}

Tensor as_stored_planes(const Frame& frame, const SliceFile& file) {
  Tensor bits = frame.planes.contiguous();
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
  const int stored = file.elements().word(Tag::bits_stored, allocated);
  if (stored == allocated || file.one_bit) return;
  const int high = file.codec == Codec::none ? file.elements().word(Tag::high_bit, 0) : 0;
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

}  // namespace

PixelReader::PixelReader(const Stack& stack, const Context& context) {
  std::map<const SliceFile*, Index> first_frames;
  std::vector<const SliceFile*> files;
  Index total = 0;
  for (const Slice& slice : stack.positions | std::views::join) {
    const SliceFile* file = slice.file.get();
    if (file->data->packing == Packing::none) continue;
    if (first_frames.try_emplace(file, slice.frame).first->second == slice.frame) continue;
    if (!shifts_.try_emplace(file, total - pixel_bytes(*file).begin).second) continue;
    files.push_back(file);
    total += pixel_bytes(*file).size();
  }
  if (files.empty()) return;
  // The volume needs as much again.
  if (context.reserve(2 * static_cast<double>(total))) {
    memory_ = Tensor(DType::uint8, {total});
  } else {
    scratch_ = std::make_shared<DiskFile>(static_cast<double>(total));
  }
  parallel_for(std::ssize(files), context,
               [&](Index i) { within(files[i]->name(), [&] { inflate(*files[i], context); }); });
}

void PixelReader::inflate(const SliceFile& file, const Context& context) const {
  InputFile input(file.path, file.data->packing, file.data->start);
  input.skip(pixel_bytes(file).begin);
  std::vector<std::byte> buffer;
  for (const Span& piece : pieces(pixel_bytes(file), Index{1} << 20)) {
    context.check_stop();
    const Index offset = piece.begin + shifts_.at(&file);
    if (memory_) {
      input.read(memory_.bytes().subspan(offset, piece.size()));
    } else {
      buffer.resize(piece.size());
      input.read(buffer);
      scratch_->write(offset, buffer);
    }
  }
}

void PixelReader::fetch(const SliceFile& file, Index begin, std::span<std::byte> bytes) const {
  const auto shift = shifts_.find(&file);
  if (shift == shifts_.end()) {
    InputFile input(file.path, file.data->packing, file.data->start);
    input.skip(begin);
    input.read(bytes);
  } else if (memory_) {
    std::ranges::copy(memory_.bytes().subspan(begin + shift->second, bytes.size()), bytes.begin());
  } else {
    scratch_->read(begin + shift->second, bytes);
  }
}

Tensor PixelReader::read_native(const Slice& slice) const {
  const SliceFile& file = *slice.file;
  const Span span = slice.bytes[0];
  const bool big = file.data->byte_order == std::endian::big;
  // Big-endian files swap even bytes in pairs if they call them words, and a frame may start inside a pair.
  const bool in_pairs = big && file.data->in_words && size_of(file.dtype) == 1;
  if (in_pairs && pixel_bytes(file).size() % 2 != 0)
    fail(ErrorCode::bad_file, "the pixel data are truncated: they end within a word");
  const Index lead = in_pairs ? (span.begin - pixel_bytes(file).begin) % 2 : 0;
  const Index count = lead + span.size() / size_of(file.dtype);
  const Tensor all(file.dtype, {in_pairs ? count + count % 2 : count});
  fetch(file, span.begin - lead, all.bytes());
  if (big) swap_bytes(all.bytes(), in_pairs ? DType::uint16 : file.dtype);

  const Tensor stored = all.slice(0, {lead, count});
  if (file.one_bit) return unpack_bits(stored.bytes(), slice.first_bit, file);
  if (file.colours == Colours::ycbcr_422) return expand_422(stored, file);
  return as_planes(stored, file, file.is_planar());
}

std::string PixelReader::read_fragments(const Slice& slice) const {
  const Index begin = slice.bytes.front().begin;
  std::string bytes(slice.bytes.back().end - begin, '\0');
  fetch(*slice.file, begin, std::as_writable_bytes(std::span(bytes)));
  // Closes the gaps that the fragments' headers leave.
  Index size = 0;
  for (const Span& span : slice.bytes) {
    std::memmove(bytes.data() + size, bytes.data() + span.begin - begin, span.size());
    size += span.size();
  }
  bytes.resize(size);
  return bytes;
}

Tensor PixelReader::read(const Slice& slice) const {
  const SliceFile& file = *slice.file;
  return within(file.name(), [&] {
    const Frame frame = file.codec == Codec::none ? Frame{read_native(slice), file.is_ycbcr()}
                                                  : decompress(read_fragments(slice), file);
    Tensor pixels = as_stored_planes(frame, file);
    if (!frame.is_final) keep_stored_bits(pixels, file);
    if (file.colours == Colours::palette) return palette_colours(pixels, file);
    if (file.has_modality_lut() || slice.value_table != nullptr) return table_values(pixels, slice);
    if (frame.ycbcr) ycbcr_to_rgb(pixels);
    return pixels;
  });
}

}  // namespace voxscope::dicom
