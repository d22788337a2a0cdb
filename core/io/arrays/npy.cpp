#include "core/io/arrays/npy.h"

#include <algorithm>
#include <cmath>

#include "core/data/error.h"
#include "core/io/arrays/array_axes.h"
#include "core/io/files/bytes.h"
#include "core/io/files/raw_voxels.h"
#include "core/io/tensors/blocked_layouts.h"

namespace voxscope {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::uint32_t max_header_bytes = 1 << 16;

constexpr std::array<std::pair<std::string_view, DType>, 14> type_codes{{
    {"b1", DType::boolean},
    {"u1", DType::uint8},
    {"i1", DType::int8},
    {"u2", DType::uint16},
    {"i2", DType::int16},
    {"u4", DType::uint32},
    {"i4", DType::int32},
    {"u8", DType::uint64},
    {"i8", DType::int64},
    {"f2", DType::float16},
    {"f4", DType::float32},
    {"f8", DType::float64},
    {"c8", DType::complex64},
    {"c16", DType::complex128},
}};

// The header is a Python dictionary, such as {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }.
std::string read_dictionary(const std::function<std::string(Index)>& read_text) {
  const std::string start = read_text(8);
  if (!start.starts_with(magic)) fail(ErrorCode::bad_file, "is not a NumPy .npy file");
  const auto length = integer_at<std::uint32_t>(read_text(start[6] == 1 ? 2 : 4), 0);
  if (length > max_header_bytes)
    fail(ErrorCode::bad_file, "the header is corrupt: it claims {} bytes", length);
  std::string dictionary = read_text(length);
  std::ranges::replace(dictionary, '"', '\'');
  return dictionary;
}

// Everything after "'key':".
std::string_view value_of(std::string_view dictionary, std::string_view key) {
  const auto colon = dictionary.find(':', dictionary.find(text("'{}'", key)));
  if (colon == std::string_view::npos)
    fail(ErrorCode::bad_file, "the header is corrupt: it has no '{}'", key);
  return trim(dictionary.substr(colon + 1));
}

Encoding parse_encoding(std::string_view value) {
  const std::string_view descr =
      value.starts_with('\'') ? value.substr(1, value.find('\'', 1) - 1) : "record";
  const std::string_view code = descr.substr(std::min(descr.find_first_not_of("<>|="), descr.size()));
  if (code == "V2") return {.dtype = DType::bfloat16};
  const auto* type = std::ranges::find(type_codes, code, &std::pair<std::string_view, DType>::first);
  if (type == type_codes.end()) {
    fail(ErrorCode::bad_file, "the data type {:?}{} is not supported; save an array of numbers",
         descr.substr(0, 16), code == "O" ? " (pickled objects)" : "");
  }
  return {.dtype = type->second,
          .byte_order = descr.starts_with('>') ? std::endian::big : std::endian::little};
}

Shape parse_shape(std::string_view value) {
  if (!value.starts_with('(') || !value.contains(')'))
    fail(ErrorCode::bad_file, "the header's shape is corrupt");
  Shape shape;
  for (std::string_view item : split(value.substr(1, value.find(')') - 1), ',')) {
    if (item.empty()) continue;
    if (item.ends_with('L')) item.remove_suffix(1);  // Written by Python 2.
    const double extent = parse_number(item).value_or(-1);
    if (!(extent >= 0 && extent < 0x1p53) || extent != std::floor(extent)) {
      fail(ErrorCode::bad_file, "the header's shape is corrupt: {:?} is not a length", item);
    }
    shape.push_back(static_cast<Index>(extent));
  }
  return shape;
}

TensorList list_npy(const std::filesystem::path& path, const Context& /*context*/) {
  InputFile file(path);
  StoredTensor tensor = parse_npy_header([&](Index count) { return file.read_text(count); });
  tensor.file = path;
  tensor.offset = file.position();
  tensor.packing = Packing::detect;
  return {{tensor}};
}

Written write_npy_image(const Source& source, DType dtype, Sink& sink, const Context& context) {
  sink.write_text(npy_header(dtype, array_shape(source.info())));
  write_raw(source, dtype, ChannelOrder::within_frames, sink, context);
  return {};
}

}  // namespace

StoredTensor parse_npy_header(const std::function<std::string(Index count)>& read_text) {
  const std::string dictionary = read_dictionary(read_text);
  StoredTensor tensor{.encoding = parse_encoding(value_of(dictionary, "descr")),
                      .shape = parse_shape(value_of(dictionary, "shape")),
                      .is_batch = false,
                      .column_major = value_of(dictionary, "fortran_order").starts_with("True")};
  if (tensor.encoding.dtype == DType::bfloat16) {
    tensor.is_batch = true;
    tensor.notices.emplace_back(
        NoticeCode::uncertain_values,
        text("NumPy does not record the type of these 2-byte values, so they are read as bfloat16; {} says "
             "otherwise",
             option("bits-of")));
  }
  return tensor;
}

Tensor read_npy(InputFile& file, const Context& context) {
  const StoredTensor tensor = parse_npy_header([&](Index count) { return file.read_text(count); });
  if (!tensor.column_major) return read_raw(file, tensor.encoding, tensor.shape, context);
  return with_axes_reversed(
      read_raw(file, tensor.encoding, {tensor.shape.rbegin(), tensor.shape.rend()}, context));
}

std::string npy_header(DType dtype, const Shape& shape) {
  const auto* type = std::ranges::find(type_codes, dtype, &std::pair<std::string_view, DType>::second);
  if (type == type_codes.end()) fail(ErrorCode::bad_argument, ".npy cannot hold {}", name(dtype));
  std::string dictionary =
      text("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}{}), }}", size_of(dtype) == 1 ? '|' : '<',
           type->first, join(shape, ", "), shape.size() == 1 ? "," : "");
  constexpr Index prefix_bytes = 10;
  const Index length = divide_up(prefix_bytes + std::ssize(dictionary) + 1, 64) * 64 - prefix_bytes;
  dictionary.resize(length - 1, ' ');
  const std::string version_and_length{1, 0, static_cast<char>(length & 0xff),
                                       static_cast<char>(length >> 8)};
  return std::string(magic) + version_and_length + dictionary + '\n';
}

Format npy_format() {
  Format format = tensor_format<list_npy>(
      {.name = "NumPy",
       .extensions = {".npy"},
       .recognises = [](const Probe& probe) { return probe.head().starts_with(magic); },
       .write = write_npy_image});
  format.list_members = nullptr;
  for (const auto& [code, dtype] : type_codes) format.dtypes.push_back(dtype);
  return format;
}

}  // namespace voxscope
