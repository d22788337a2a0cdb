// The tensor dumps of ATB and AIT: lines of key=value up to "$End=1", and then the elements.

#include <algorithm>
#include <map>

#include "core/data/error.h"
#include "core/io/tensors/stored_tensor.h"

namespace voxscope {
namespace {

constexpr std::string_view last_line = "$End=1\n";
constexpr Index most_header_bytes = 1 << 16;

using Keys = std::map<std::string_view, std::string_view>;

Shape numbers_of(const Keys& keys, std::string_view key) {
  if (!keys.contains(key)) fail(ErrorCode::bad_file, "the header has no {}", key);
  Shape numbers;
  for (const std::string_view item : split(keys.at(key), ',')) {
    if (item.empty()) continue;
    const double number = parse_number(item).value_or(-1);
    if (!(number >= 0 && number < 0x1p53) || number != std::floor(number))
      fail(ErrorCode::bad_file, "the header's {} has {:?}, which is not a whole number", key,
           item.substr(0, 16));
    numbers.push_back(static_cast<Index>(number));
  }
  return numbers;
}

template <class Meaning>
Meaning decoded(const Keys& keys, std::string_view key, const std::map<Index, Meaning>& codes) {
  const Shape code = numbers_of(keys, key);
  if (code.size() != 1 || !codes.contains(code[0])) {
    fail(ErrorCode::bad_file, "{} {:?} is not supported; those that are: {}", key, keys.at(key).substr(0, 16),
         join(codes | std::views::keys, ", "));
  }
  return codes.at(code[0]);
}

TensorList list_atb(const std::filesystem::path& path, const Context& /*context*/) {
  InputFile file(path, Packing::none);
  const std::string head = file.read_text(std::min(most_header_bytes, file.stored_size()));
  const std::size_t end = head.find(last_line);
  if (end == std::string::npos)
    fail(ErrorCode::bad_file, "the header has no $End=1 in its first {} bytes; dump it again", head.size());
  Keys keys;
  for (const std::string_view line : split(std::string_view(head).substr(0, end), '\n'))
    keys[line.substr(0, line.find('='))] = line.substr(line.find('=') + 1);
  if (keys.contains("data")) {
    return {{{.file = path,
              .problem =
                  text("it holds no values, and refers to {:?}; open that file", keys["data"].substr(0, 200)),
              .is_unsaved = true}}};
  }

  using enum DType;
  StoredTensor tensor{.file = path, .shape = numbers_of(keys, "dims")};
  tensor.encoding.dtype = decoded<DType>(keys, "dtype",
                                         {{0, float32},
                                          {1, float16},
                                          {2, int8},
                                          {3, int32},
                                          {4, uint8},
                                          {6, int16},
                                          {7, uint16},
                                          {8, uint32},
                                          {9, int64},
                                          {10, uint64},
                                          {11, float64},
                                          {12, boolean},
                                          {27, bfloat16}});
  if (keys.contains("format")) {
    tensor.layout = decoded<std::string>(keys, "format",
                                         {{0, "NCHW"},
                                          {1, "NHWC"},
                                          {2, "ND"},
                                          {3, "NC1HWC0"},
                                          {27, "NDHWC"},
                                          {29, "FRACTAL_NZ"},
                                          {30, "NCDHW"},
                                          {32, "NDC1HWC0"}});
  }
  check_tensor_shape(tensor.encoding.dtype, tensor.shape);
  tensor.offset = static_cast<Index>(end + last_line.size());
  const Shape place = keys.contains("$Object.data") ? numbers_of(keys, "$Object.data")
                                                    : Shape{0, file.stored_size() - tensor.offset};
  const Index bytes = element_count(tensor.shape) * size_of(tensor.encoding.dtype);
  if (place.size() != 2 || place[1] != bytes || tensor.offset + place[0] + bytes > file.stored_size()) {
    fail(ErrorCode::bad_file,
         "shape {} of {} takes {} bytes, which is not what the file holds; dump it again with its data",
         describe(tensor.shape), name(tensor.encoding.dtype), bytes);
  }
  tensor.offset += place[0];
  return {{tensor}};
}

bool is_atb(const Probe& probe) {
  const std::string_view head = probe.head();
  return head.starts_with("$Version=") || (head.contains("dims=") && head.contains(last_line));
}

}  // namespace

Format atb_format() {
  Format format = tensor_format<list_atb>({.name = "an ATB dump", .recognises = is_atb});
  format.list_members = nullptr;
  return format;
}

}  // namespace voxscope
