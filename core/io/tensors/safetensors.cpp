// The length of a JSON header, the header, and then the elements of each tensor in row-major order.

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "core/data/error.h"
#include "core/io/files/bytes.h"
#include "core/io/tensors/stored_tensor.h"

namespace voxscope {
namespace {

constexpr std::uint64_t most_header_bytes = 32 << 20;
constexpr std::size_t deepest_nesting = 8;

Shape whole_numbers(const nlohmann::json& entry, const char* key) {
  const auto is_count = [](const nlohmann::json& number) {
    return number.is_number_unsigned() && number < Index{1} << 53;
  };
  if (!entry.contains(key) || !entry[key].is_array() || !std::ranges::all_of(entry[key], is_count))
    fail(ErrorCode::bad_file, "its {} is not a list of whole numbers", key);
  return entry[key].get<Shape>();
}

void describe_entry(const nlohmann::json& entry, Index start, Index file_bytes, StoredTensor& tensor) {
  using enum DType;
  static const std::map<std::string, DType> dtypes{
      {"BOOL", boolean}, {"U8", uint8},      {"I8", int8},       {"U16", uint16},
      {"I16", int16},    {"U32", uint32},    {"I32", int32},     {"U64", uint64},
      {"I64", int64},    {"F16", float16},   {"BF16", bfloat16}, {"F32", float32},
      {"F64", float64},  {"C64", complex64}, {"F8_E4M3", uint8}, {"F8_E5M2", uint8}};
  const std::string code =
      entry.contains("dtype") && entry["dtype"].is_string() ? entry["dtype"].get<std::string>() : "";
  if (!dtypes.contains(code))
    fail(ErrorCode::bad_file, "the data type {:?} is not supported; save it as float32", code.substr(0, 16));
  tensor.encoding.dtype = dtypes.at(code);
  const Shape shape = whole_numbers(entry, "shape");
  check_tensor_shape(tensor.encoding.dtype, shape);
  tensor.shape = shape;
  const Shape ends = whole_numbers(entry, "data_offsets");
  if (ends.size() != 2 || ends[1] - ends[0] != element_count(shape) * size_of(tensor.encoding.dtype))
    fail(ErrorCode::bad_file, "its data_offsets {} do not fit its shape {}", describe(ends), describe(shape));
  if (start + ends[1] > file_bytes)
    fail(ErrorCode::bad_file, "the file is truncated; copy or download it again");
  tensor.offset = start + ends[0];
  widen_float8(tensor, code == "F8_E4M3" ? "float8_e4m3fn" : (code == "F8_E5M2" ? "float8_e5m2" : ""));
}

// The parser could watch the depth, but its time would then grow with the square of the tensors.
void check_nesting(std::string_view json) {
  bool quoted = false;
  for (std::size_t i = 0, depth = 0; i < json.size(); ++i) {
    if (json[i] == '"') quoted = !quoted;
    if (quoted && json[i] == '\\') ++i;
    if (quoted) continue;
    if ((json[i] == ']' || json[i] == '}') && depth > 0) --depth;
    if ((json[i] == '[' || json[i] == '{') && ++depth > deepest_nesting)
      fail(ErrorCode::too_large, "the header nests more than {} deep", deepest_nesting);
  }
}

TensorList list_safetensors(const std::filesystem::path& path, const Context& /*context*/) {
  InputFile file(path, Packing::none);
  const auto length = integer_at<std::uint64_t>(file.read_text(8), 0);
  if (length > most_header_bytes)
    fail(ErrorCode::too_large, "the header claims {} bytes; the limit is {}", length, most_header_bytes);
  const std::string json = file.read_text(static_cast<Index>(length));
  check_nesting(json);
  const auto header = nlohmann::json::parse(json, nullptr, false);
  if (!header.is_object()) fail(ErrorCode::bad_file, "the header is not a JSON object; save the file again");
  TensorList list;
  for (const auto& [name, entry] : header.items()) {
    if (name == "__metadata__") continue;
    StoredTensor& tensor = list.tensors.emplace_back(name, path, name);
    try {
      describe_entry(entry, file.position(), file.stored_size(), tensor);
    } catch (const Error& error) {
      tensor.problem = error.what();
    }
  }
  std::ranges::sort(list.tensors, in_natural_order, &StoredTensor::name);
  list.order = sort_by_numbers(list.tensors) ? TensorOrder::numbers : TensorOrder::unknown;
  return list;
}

bool is_safetensors(const Probe& probe) {
  const std::string_view head = probe.head();
  return head.size() >= 10 && integer_at<std::uint32_t>(head, 4) == 0 && head[8] == '{' &&
         std::string_view("\"} \n").contains(head[9]);
}

}  // namespace

Format safetensors_format() {
  return tensor_format<list_safetensors>(
      {.name = "safetensors", .extensions = {".safetensors"}, .recognises = is_safetensors});
}

}  // namespace voxscope
