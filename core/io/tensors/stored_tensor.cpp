#include "core/io/tensors/stored_tensor.h"

#include <algorithm>
#include <numeric>

#include "core/data/error.h"
#include "core/io/arrays/array_axes.h"
#include "core/io/tensors/blocked_layouts.h"

namespace voxscope {
namespace {

namespace fs = std::filesystem;

std::string stated_axes(const std::string& layout, std::size_t rank) {
  if (layout == "NHWC" && rank == 4) return "tyxc";
  return layout == "NDHWC" && rank == 5 ? "tzyxc" : "";
}

Tensor read_elements(const StoredTensor& tensor, const Context& context) {
  if (tensor.read) return tensor.read(context);
  InputFile file(tensor.file, tensor.packing);
  file.skip(tensor.offset);
  if (!tensor.column_major) return read_raw(file, tensor.encoding, tensor.shape, context);
  return with_axes_reversed(
      read_raw(file, tensor.encoding, {tensor.shape.rbegin(), tensor.shape.rend()}, context));
}

DType real_dtype(const StoredTensor& tensor, const ReadOptions& options) {
  const DType stored = tensor.encoding.dtype;
  if (!options.bits_of) return stored;
  // It may be given for a whole dump, whose other tensors have types of their own.
  const bool holds_bits = is_integer(stored) || (stored == DType::bfloat16 && !tensor.notices.empty());
  return holds_bits && size_of(stored) == size_of(*options.bits_of) ? *options.bits_of : stored;
}

Tensor with_dtype(const Tensor& bits, DType dtype) {
  if (bits.dtype() == dtype) return bits;
  return Tensor::wrap(dtype, bits.shape(), bits.strides(), {std::make_shared<Tensor>(bits), bits.address()});
}

StoredTensor folded(const StoredTensor& tensor) {
  StoredTensor real = tensor;
  if (const DType dtype = tensor.encoding.dtype; is_complex(dtype)) {
    real.encoding.dtype = dtype == DType::complex64 ? DType::float32 : DType::float64;
    real.shape.push_back(2);
  }
  Shape& shape = real.shape;
  for (; shape.size() > image_rank; shape.erase(shape.begin())) shape[1] *= shape[0];
  shape.insert(shape.begin(), image_rank - shape.size(), 1);
  real.read = [tensor, dtype = real.encoding.dtype, shape](const Context& context) {
    const auto elements = std::make_shared<Tensor>(read_elements(tensor, context).contiguous());
    return Tensor::wrap(dtype, shape, row_major_strides(shape), {elements, elements->address()});
  };
  return real;
}

// The formats with "fn" have no infinity. Those with "uz" have no negative zero, and a bias that is one
// higher.
double float8_value(int bits, int fraction_bits, std::string_view type) {
  const int fraction = bits & ((1 << fraction_bits) - 1);
  const int exponent = (bits & 0x7f) >> fraction_bits;
  const double sign = bits >= 0x80 ? -1 : 1;
  if (type.ends_with("uz") ? bits == 0x80 : (bits & 0x7f) == 0x7f) return NAN;
  if (type == "float8_e5m2" && exponent == 31) return fraction == 0 ? sign * INFINITY : NAN;
  const int bias = (1 << (6 - fraction_bits)) - (type.ends_with("uz") ? 0 : 1);
  return sign * std::ldexp(fraction + (exponent > 0 ? 1 << fraction_bits : 0),
                           std::max(exponent, 1) - bias - fraction_bits);
}

std::string names_of(const TensorList& list) {
  constexpr std::size_t most = 40;
  const std::size_t count = list.tensors.size();
  return join(list.tensors | std::views::take(most) | std::views::transform(&StoredTensor::name), ", ") +
         (count > most ? text(" and {} more", count - most) : "");
}

}  // namespace

void check_tensor_shape(DType dtype, const Shape& shape) {
  if (std::ssize(shape) > most_tensor_axes)
    fail(ErrorCode::too_large, "a tensor has {} axes; the limit is {}", shape.size(), most_tensor_axes);
  Shape at_least_one;
  for (const Index extent : shape) at_least_one.push_back(std::max<Index>(extent, 1));
  if (std::ranges::any_of(shape, [](Index extent) { return extent < 0; }) ||
      claimed_bytes(dtype, at_least_one) > 0x1p48)
    fail(ErrorCode::bad_file, "a tensor claims the shape {}, which none can have", describe(shape));
}

bool widen_float8(StoredTensor& tensor, std::string_view type) {
  if (!type.starts_with("float8_e4m3") && !type.starts_with("float8_e5m2")) return false;
  const int fraction_bits = type[10] - '0';
  std::array<float, 256> values{};
  for (int bits = 0; float& value : values)
    value = static_cast<float>(float8_value(bits++, fraction_bits, type));
  tensor.read = [values, narrow = tensor](const Context& context) {
    const Tensor bits = read_elements(narrow, context).contiguous();
    const Tensor wide(DType::float32, bits.shape());
    std::ranges::transform(bits.bytes(), wide.data<float>(),
                           [&](std::byte one) { return values[std::to_integer<int>(one)]; });
    return wide;
  };
  tensor.encoding = {DType::float32};
  tensor.narrow_epsilon = std::ldexp(1, -fraction_bits);
  return true;
}

bool needs_folding(const StoredTensor& tensor) {
  return is_complex(tensor.encoding.dtype) ||
         (tensor.shape.size() > image_rank && !is_blocked_layout(tensor.layout));
}

ImageFile tensor_image_file(const StoredTensor& tensor, const ReadOptions& options) {
  if (!tensor.problem.empty()) throw Error(ErrorCode::bad_file, tensor.problem);
  if (needs_folding(tensor) && options.stored_layout.empty() &&
      (options.for_comparing || options.axes == "tczyx"))
    return tensor_image_file(folded(tensor), options);
  const std::string layout = options.stored_layout.empty() ? tensor.layout : options.stored_layout;
  const bool blocked = is_blocked_layout(layout);
  const Shape shape = blocked ? unblocked_shape(layout, tensor.shape, options.true_shape) : tensor.shape;
  const std::string stated =
      options.axes.empty() ? stated_axes(layout, shape.size()) : lowercase(options.axes);
  const DType dtype = real_dtype(tensor, options);
  ArrayLayout array = array_layout(dtype, shape, stated,
                                   (tensor.is_batch && options.for_comparing) || blocked || layout == "NCHW");
  // A layout that a file records is a network's, and not a picture's.
  if (options.axes.empty()) array.info.colour = false;
  if (!options.bits_of) array.notices.append_range(tensor.notices);
  if (!blocked && !tensor.read) {
    if (tensor.column_major) std::ranges::reverse(array.axes);
    const Encoding encoding{dtype, tensor.encoding.byte_order};
    return raw_image_file(array.info, {tensor.file, tensor.packing, tensor.offset, encoding, array.axes},
                          array.notices);
  }
  const auto read = [=](const Context& context) {
    context.require_memory(claimed_bytes(dtype, tensor.shape), "a tensor that must be read whole");
    Tensor elements = with_dtype(read_elements(tensor, context), dtype);
    if (blocked) elements = unblocked(layout, elements, shape);
    return OpenedImage{array_source({array.info, as_image_axes(elements, array.axes)})};
  };
  return {array.info, array.notices, {tensor.file}, read};
}

ImageFile open_member(const TensorList& list, const ReadOptions& options, const Context& context) {
  if (list.tensors.empty()) fail(ErrorCode::bad_file, "it holds no tensor");
  // A lone tensor has no name, so a member that was meant for the other file of a pair does no harm.
  const bool is_only = list.tensors.size() == 1 && (options.member.empty() || list.tensors[0].name.empty());
  const auto chosen =
      is_only ? list.tensors.begin() : std::ranges::find(list.tensors, options.member, &StoredTensor::name);
  if (chosen == list.tensors.end()) {
    fail(options.member.empty() ? ErrorCode::missing_argument : ErrorCode::bad_argument,
         "{}; give {} one of {}",
         options.member.empty() ? text("it holds {} tensors", list.tensors.size())
                                : text("it holds no tensor {:?}", options.member),
         option("member"), names_of(list));
  }
  return chosen->is_image ? open_tensor(*chosen, options, context) : tensor_image_file(*chosen, options);
}

std::vector<Member> members_of(const TensorList& list) {
  std::vector<Member> members;
  for (const StoredTensor& tensor : list.tensors) {
    Member& member = members.emplace_back(tensor.name, describe(tensor.shape));
    try {
      member.header = open_tensor(tensor, {}).header;
    } catch (const Error& error) {
      member.problem = error.what();
    }
  }
  return members;
}

bool may_hold_tensors(const fs::path& path) {
  try {
    const Probe probe(path, {});
    if (probe.is_folder()) return is_tensor_folder(path, true);
    const Format* format = find_format(probe);
    return format != nullptr && format->list_members != nullptr && format->list_tensors != nullptr;
  } catch (const Error&) {
    return false;  // Opening it as an image says why.
  }
}

TensorList list_tensors(const fs::path& path, const Context& context) {
  return within(path.string(), [&] {
    const Probe probe(path, {});
    if (probe.is_folder()) return list_folder(path, context);
    const Format* format = find_format(probe);
    if (format != nullptr && format->list_tensors != nullptr) return format->list_tensors(path, context);
    return TensorList{{{.file = path, .is_image = true}}};
  });
}

ImageFile open_tensor(const StoredTensor& tensor, const ReadOptions& options, const Context& context) {
  if (tensor.is_image) {
    ReadOptions own = options;
    own.member.clear();
    return open_file(tensor.file, own, context);
  }
  return checked_file(tensor.file, true, [&] { return tensor_image_file(tensor, options); });
}

}  // namespace voxscope
