// The decoder reports only its first warning, so a harmless one about the header would hide damage after it.
// It is therefore given a header with nothing to warn of.

#include "core/io/pictures/jpeg_stream.h"

#include "core/base/text.h"
#include "core/io/files/bytes.h"
#include "core/io/libraries.h"

namespace voxscope {
namespace {

using std::string_view_literals::operator""sv;

constexpr int start_of_scan = 0xda;

int byte_at(std::string_view bytes, Index offset) {
  return integer_at<std::uint8_t>(bytes, offset);
}

int word_at(std::string_view bytes, Index offset) {
  return integer_at<std::uint16_t>(bytes, offset, std::endian::big);
}

// Only YCbCr is ever subsampled.
std::optional<bool> colours_of_frame(std::string_view frame) {
  if (byte_at(frame, 6) == 'R' && byte_at(frame, 9) == 'G' && byte_at(frame, 12) == 'B') return false;
  return byte_at(frame, 7) == byte_at(frame, 10) ? std::nullopt : std::optional(true);
}

void read_application_segment(int marker, std::string_view content, JpegHeader& header) {
  if (marker == 0xe0 && content.starts_with("JFIF\0"sv)) header.ycbcr = true;
  if (marker == 0xee && content.starts_with("Adobe") && !header.ycbcr)
    header.ycbcr = byte_at(content, 11) != 0;
  if (marker == 0xe1 && content.starts_with("Exif\0\0"sv) && header.exif.empty())
    header.exif = content.substr(6);
}

// Damage can end a scan early too, but what is then left over is not one byte repeated.
bool is_about_padding(std::string_view warning, std::string_view scans) {
  constexpr std::string_view before = "Corrupt JPEG data: ";
  constexpr std::string_view after = " extraneous bytes before marker 0xd9";
  if (!warning.starts_with(before) || !warning.ends_with(after)) return false;
  warning = warning.substr(before.size(), warning.size() - before.size() - after.size());
  const auto count = static_cast<std::size_t>(parse_number(warning).value_or(0));
  scans = scans.substr(0, scans.find("\xff\xd9"));
  scans = scans.substr(0, scans.find_last_not_of('\xff') + 1);
  return count > 0 && count <= scans.size() &&
         scans.find_first_not_of(scans.back(), scans.size() - count) == std::string_view::npos;
}

}  // namespace

std::optional<JpegHeader> read_jpeg_header(std::string_view bytes) {
  if (!bytes.starts_with("\xff\xd8")) return std::nullopt;
  JpegHeader header;
  std::string_view frame;
  int process = 0;
  int marker = 0;
  for (bytes.remove_prefix(2); marker != start_of_scan;) {
    // Writers leave stray bytes between segments, and a marker may have any number of 0xff before it.
    const std::size_t at = bytes.find_first_not_of('\xff', bytes.find('\xff'));
    if (at == std::string_view::npos) return std::nullopt;
    bytes.remove_prefix(at - 1);
    marker = byte_at(bytes, 1);
    const std::string_view segment = bytes.substr(0, 2 + word_at(bytes, 2));
    if (segment.size() < 4) return std::nullopt;
    bytes.remove_prefix(segment.size());
    if (marker >= 0xe0) {
      read_application_segment(marker, segment.substr(4), header);
      continue;
    }
    header.tables += segment;
    if (process == 0 && "\xc0\xc1\xc2\xc3\xc9\xca"sv.contains(segment[1])) {
      process = marker;
      frame = segment.substr(4);
    }
  }
  header.scans = bytes;
  header.shape = {word_at(frame, 1), word_at(frame, 3), byte_at(frame, 5)};
  header.bits = byte_at(frame, 0);
  header.lossless = process == 0xc3;
  if (!header.ycbcr) header.ycbcr = colours_of_frame(frame);
  // A sequential scan holds every coefficient, but some writers leave zeros where it says so.
  if (process == 0xc0 || process == 0xc1) header.tables.replace(header.tables.size() - 3, 3, "\0\x3f\0"sv);
  // Each block of 8 x 8 pixels takes at least a bit.
  const Index room = 512 * (std::ssize(header.tables) + std::ssize(bytes));
  if (process == 0 || header.shape[0] * header.shape[1] > room) return std::nullopt;
  return header;
}

std::expected<Tensor, std::string> decode_jpeg_pixels(const JpegHeader& header, bool ycbcr) {
  if (header.shape[2] != 1 && header.shape[2] != 3) return std::unexpected("it is neither grey nor RGB");
  // TurboJPEG has no setting for a stream's colours, but it obeys Adobe's segment.
  std::string stream(
      "\xff\xd8\xff\xee\0\x0e"
      "Adobe\0\x64\0\0\0\0"sv);
  stream.append(1, ycbcr ? '\1' : '\0').append(header.tables).append(header.scans);
  Tensor pixels;
  const libraries::Outcome outcome =
      module_table<libraries::Jpeg>().decode(stream, [&](const libraries::Layout& layout) {
        pixels = Tensor(layout.bits > 8 ? DType::uint16 : DType::uint8,
                        {layout.rows, layout.columns, layout.samples});
        return pixels.bytes();
      });
  if (!outcome && !is_about_padding(outcome.error(), header.scans)) return std::unexpected(outcome.error());
  if (pixels.shape() != header.shape) return std::unexpected("it has two headers");
  return pixels;
}

}  // namespace voxscope
