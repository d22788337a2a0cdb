// libtiff seeks while it writes, and a Sink cannot. Uncompressed pages have known sizes, so the file is laid
// out beforehand: the header, every page's pixels, and then the directories.

#include "core/io/tiff/write.h"

#include <tiff.h>

#include <algorithm>
#include <cmath>

#include "core/io/format.h"
#include "core/io/pictures/picture.h"
#include "core/io/tiff/stack.h"
#include "core/io/units.h"

namespace voxscope::tiff {
namespace {

std::string little_endian(std::uint64_t value, Index bytes) {
  return {reinterpret_cast<const char*>(&value), static_cast<std::size_t>(bytes)};
}

struct Entry {
  int tag;
  TIFFDataType type;
  Index count;
  std::string value;
};

Entry shorts(int tag, int value, Index count = 1) {
  Entry entry{tag, TIFF_SHORT, count, ""};
  for (Index i = 0; i < count; ++i) entry.value += little_endian(value, 2);
  return entry;
}

// `word` is 4 bytes, or 8 in BigTIFF.
Entry number(int tag, Index value, Index word = 4) {
  return {tag, word == 8 ? TIFF_LONG8 : TIFF_LONG, 1, little_endian(value, word)};
}

// 1 / step, over a power of ten so that a decimal step is exact.
Entry resolution(int tag, double step) {
  double pixels = 1e9;
  while (pixels > 1 && pixels * step > UINT32_MAX) pixels /= 10;
  const double units = std::clamp<double>(std::round(pixels * step), 1, UINT32_MAX);
  return {tag, TIFF_RATIONAL, 1,
          little_endian(std::llround(pixels), 4) + little_endian(std::llround(units), 4)};
}

// The directory that starts at `offset`, followed by the values that are too long for their entries.
std::string directory(const std::vector<Entry>& entries, Index offset, bool last, Index word) {
  std::string table = little_endian(entries.size(), word == 8 ? 8 : 2);
  const Index values_offset = offset + std::ssize(table) + std::ssize(entries) * (4 + 2 * word) + word;
  std::string values;
  for (const Entry& entry : entries) {
    table += little_endian(entry.tag, 2) + little_endian(entry.type, 2) + little_endian(entry.count, word);
    if (std::ssize(entry.value) <= word) {
      table += entry.value + std::string(word - entry.value.size(), '\0');
    } else {
      table += little_endian(values_offset + values.size(), word);
      values += entry.value + std::string(entry.value.size() % 2, '\0');
    }
  }
  return table + little_endian(last ? 0 : values_offset + values.size(), word) + values;
}

// All the reds, then the greens and the blues, in 16 bits.
Entry colour_map(Palette palette) {
  palette.resize(256);
  Entry entry{TIFFTAG_COLORMAP, TIFF_SHORT, 3 * 256, ""};
  for (int part = 0; part < 3; ++part) {
    for (const Rgba& colour : palette) entry.value += little_endian(257 * colour[part], 2);
  }
  return entry;
}

std::vector<Entry> page_entries(const ImageInfo& info, DType dtype, double unit) {
  const Index samples = info.colour ? info.channels : 1;
  const int integer_format = holds_exactly(dtype, DType::int8) ? SAMPLEFORMAT_INT : SAMPLEFORMAT_UINT;
  const Palette palette = palette_to_write(info, dtype);
  const int greys = palette.empty() ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_PALETTE;
  std::vector<Entry> entries{
      number(TIFFTAG_IMAGEWIDTH, info.size[0]),
      number(TIFFTAG_IMAGELENGTH, info.size[1]),
      number(TIFFTAG_ROWSPERSTRIP, info.size[1]),
      shorts(TIFFTAG_BITSPERSAMPLE, static_cast<int>(8 * size_of(dtype)), samples),
      shorts(TIFFTAG_SAMPLEFORMAT, is_floating(dtype) ? SAMPLEFORMAT_IEEEFP : integer_format, samples),
      shorts(TIFFTAG_SAMPLESPERPIXEL, static_cast<int>(samples)),
      shorts(TIFFTAG_COMPRESSION, COMPRESSION_NONE),
      shorts(TIFFTAG_PHOTOMETRIC, samples >= 3 ? PHOTOMETRIC_RGB : greys),
      resolution(TIFFTAG_XRESOLUTION, info.geometry.spacing()[0] / unit),
      resolution(TIFFTAG_YRESOLUTION, info.geometry.spacing()[1] / unit),
      shorts(TIFFTAG_RESOLUTIONUNIT, RESUNIT_NONE),
  };
  if (samples % 2 == 0) entries.push_back(shorts(TIFFTAG_EXTRASAMPLES, EXTRASAMPLE_UNASSALPHA));
  if (!palette.empty()) entries.push_back(colour_map(palette));
  return entries;
}

}  // namespace

Written write_stack(const Source& source, DType dtype, Sink& sink, const Context& context) {
  const ImageInfo& info = source.info();
  check_pixel_count(info.size[0], info.size[1]);
  const Index pages = info.frames * info.size[2] * (info.colour ? 1 : info.channels);
  const Index pixel_bytes = element_count(info.shape()) * size_of(dtype);
  constexpr Index most_directory_bytes = 2048;
  const Index word = pixel_bytes + (pages + 1) * most_directory_bytes > UINT32_MAX ? 8 : 4;
  const Index header_bytes = 2 * word;
  Index offset = header_bytes + pixel_bytes + pixel_bytes % 2;

  sink.write_text("II" + (word == 8 ? little_endian(43 | 8 << 16, 6) : little_endian(42, 2)) +
                  little_endian(offset, word));
  write_raw(source, dtype, info.colour ? ChannelOrder::within_voxels : ChannelOrder::within_slices, sink,
            context);

  const std::string_view unit = info.geometry.spacing()[0] < 0.01 ? "micron" : "mm";
  std::string directories(pixel_bytes % 2, '\0');
  for (Index page = 0; page < pages; ++page) {
    std::vector<Entry> entries = page_entries(info, dtype, *millimetres_in(unit));
    entries.push_back(number(TIFFTAG_STRIPOFFSETS, header_bytes + page * (pixel_bytes / pages), word));
    entries.push_back(number(TIFFTAG_STRIPBYTECOUNTS, pixel_bytes / pages, word));
    if (page == 0) {
      const std::string description = imagej_description(info, unit) + '\0';
      entries.push_back({TIFFTAG_IMAGEDESCRIPTION, TIFF_ASCII, std::ssize(description), description});
    }
    std::ranges::sort(entries, {}, &Entry::tag);
    const std::string bytes = directory(entries, offset, page + 1 == pages, word);
    directories += bytes;
    offset += std::ssize(bytes);
  }
  sink.write_text(directories);

  Written written{{Property::spacing, Property::time_step}};
  if (!palette_to_write(info, dtype).empty()) written.kept.push_back(Property::palette);
  return written;
}

}  // namespace voxscope::tiff
