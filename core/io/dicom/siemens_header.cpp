// After a count come that many fields: 64 bytes of name and five numbers, the fourth of which counts the
// items that follow. An item is four numbers that give its length, and then its text, padded to four bytes.

#include "core/io/dicom/siemens_header.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/data/error.h"
#include "core/data/region.h"
#include "core/io/files/bytes.h"

namespace voxscope::dicom {
namespace {

constexpr Index field_bytes = 84;
constexpr Index item_bytes = 16;

std::string_view take(std::string_view& bytes, Index count) {
  if (count < 0 || count > std::ssize(bytes)) {
    fail(ErrorCode::bad_file,
         "the Siemens header (0029,1010) is corrupt: it claims more than it holds; export the series again");
  }
  const std::string_view taken = bytes.substr(0, count);
  bytes.remove_prefix(count);
  return taken;
}

std::string_view up_to_null(std::string_view bytes) {
  return bytes.substr(0, bytes.find('\0'));
}

}  // namespace

SiemensHeader read_siemens_header(std::string_view bytes) {
  SiemensHeader header;
  if (bytes.empty()) return header;
  const bool second_version = bytes.starts_with("SV10");
  if (second_version) take(bytes, 8);
  const Index fields = integer_at<std::uint32_t>(take(bytes, 8), 0);
  // The first version adds the first field's count of items to every length.
  const Index excess = second_version ? 0 : integer_at<std::uint32_t>(bytes, 76);
  for (Index i = 0; i < fields; ++i) {
    const std::string_view field = take(bytes, field_bytes);
    std::vector<double> numbers;
    for (Index items = integer_at<std::uint32_t>(field, 76); items > 0; --items) {
      const Index stated = integer_at<std::uint32_t>(take(bytes, item_bytes), second_version ? 4 : 0);
      const Index size = std::max<Index>(stated - excess, 0);
      const std::optional<double> number = parse_number(trim(up_to_null(take(bytes, size))));
      if (number && std::isfinite(*number)) numbers.push_back(*number);
      take(bytes, std::min(4 * divide_up(size, 4) - size, std::ssize(bytes)));
    }
    const std::string_view name = up_to_null(field.substr(0, 64));
    if (name == "NumberOfImagesInMosaic" && !numbers.empty()) header.tile_count = numbers[0];
    if (name == "SliceNormalVector" && numbers.size() >= 3)
      header.normal = Vec3{numbers[0], numbers[1], numbers[2]};
  }
  return header;
}

}  // namespace voxscope::dicom
