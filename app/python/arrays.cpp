// Arrays in and out, without a copy.

#include <nanobind/ndarray.h>

#include <algorithm>
#include <ranges>

#include "app/python/engine.h"

namespace voxscope::python {
namespace {

using Array = nb::ndarray<nb::ro, nb::device::cpu>;

nb::dlpack::dtype dlpack_type(DType dtype) {
  using enum nb::dlpack::dtype_code;
  nb::dlpack::dtype_code code = name(dtype).starts_with('u') ? UInt : Int;
  if (dtype == DType::boolean) code = Bool;
  if (is_floating(dtype)) code = dtype == DType::bfloat16 ? Bfloat : Float;
  if (is_complex(dtype)) code = Complex;
  return {static_cast<std::uint8_t>(code), static_cast<std::uint8_t>(8 * size_of(dtype)), 1};
}

DType dtype_of(const Array& array) {
  static const std::vector<DType> dtypes = all_dtypes();
  if (const auto found = std::ranges::find(dtypes, array.dtype(), dlpack_type); found != dtypes.end())
    return *found;
  fail(ErrorCode::bad_argument, "the array's dtype is not supported; use one of at most 64 bits");
}

// A Tensor has no negative strides, so such an array is copied.
Tensor tensor_of(const Array& array, bool is_bfloat16) {
  const DType dtype = is_bfloat16 ? DType::bfloat16 : dtype_of(array);
  const Shape shape(array.shape_ptr(), array.shape_ptr() + array.ndim());
  if (array.size() == 0) return {dtype, shape};
  Shape strides(array.stride_ptr(), array.stride_ptr() + array.ndim());
  auto* first = static_cast<std::byte*>(const_cast<void*>(array.data()));
  std::vector<int> mirrored;
  for (int axis = 0; axis < std::ssize(shape); ++axis) {
    if (strides[axis] >= 0) continue;
    first += strides[axis] * (shape[axis] - 1) * size_of(dtype);
    strides[axis] = -strides[axis];
    mirrored.push_back(axis);
  }
  Tensor view = Tensor::wrap(dtype, shape, strides, {std::make_shared<Array>(array), first});
  if (mirrored.empty()) return view;
  const Tensor forwards(dtype, shape);
  copy(view, forwards, mirrored);
  return forwards;
}

template <class Framework>
nb::ndarray<Framework> array_of(const Tensor& tensor, DType dtype) {
  const std::vector<std::size_t> shape(std::from_range, tensor.shape());
  const nb::capsule owner(new Tensor(tensor), [](void* held) noexcept { delete static_cast<Tensor*>(held); });
  return {tensor.address(), shape.size(), shape.data(), owner, tensor.strides().data(), dlpack_type(dtype)};
}

Voxels from_array(const Tensor& array, const std::string& axes, bool is_batch) {
  const OpenedImage image = array_image(array, axes, is_batch);
  warn(image.notices);
  return {image.source};
}

// `read` takes a start and a stop for each of the array's axes, and returns a Tensor.
Voxels from_slices(const nb::callable& read, const std::string& dtype, const Shape& shape,
                   const std::string& axes) {
  if (!dtype_named(dtype)) fail(ErrorCode::bad_argument, "the array's dtype is {}; use numbers", dtype);
  const OpenedImage image = array_image(*dtype_named(dtype), shape, axes, false,
                                        [reader = shared(read)](const std::vector<Span>& box) {
                                          std::vector<std::pair<Index, Index>> spans;
                                          for (const Span& span : box)
                                            spans.emplace_back(span.begin, span.end);
                                          const nb::gil_scoped_acquire gil;
                                          return nb::cast<Tensor>((*reader)(spans));
                                        });
  warn(image.notices);
  return {image.source};
}

std::vector<double> checked(const std::string& keyword, std::vector<double> numbers,
                            const std::vector<std::size_t>& counts, const Range& range,
                            const std::string& form) {
  if (!std::ranges::contains(counts, numbers.size()) ||
      !std::ranges::all_of(numbers, [&](double number) { return range.contains(number); }))
    fail(ErrorCode::bad_argument, "{} is {}; use {}", keyword, describe(Value{numbers}), form);
  return numbers;
}

Voxels placed(const Voxels& image, const std::optional<Numbers>& spacing,
              const std::optional<Numbers>& origin, const std::optional<Numbers>& direction) {
  ImageInfo info = image.source->info();
  info.geometry = {};
  if (spacing || origin || direction) info.array_axes.in_doubt = false;
  const std::size_t fewest = info.size[2] > 1 ? 3 : 2;
  Numbers steps = checked("spacing", spacing.value_or(Numbers{1}), {1, fewest, 3}, Range::positive(),
                          "millimetres above 0: one number, or (x, y, z)");
  steps.resize(3, steps.size() == 1 ? steps[0] : 1);
  if (origin)
    std::ranges::copy(checked("origin", *origin, {fewest, 3}, {}, "(x, y, z) in millimetres"),
                      info.geometry.origin.begin());
  if (direction) {
    const Numbers cells = checked("direction", *direction, {fewest * fewest, 9}, {}, "a 3 x 3 matrix");
    const std::size_t side = cells.size() == 4 ? 2 : 3;
    for (std::size_t i = 0; i < cells.size(); ++i) info.geometry.axes[i % side][i / side] = cells[i];
    for (const Vec3& axis : info.geometry.axes) {
      if (std::abs(length(axis) - 1) > 1e-3)
        fail(ErrorCode::bad_argument,
             "direction has a column of length {:.6g}; give unit vectors, and their lengths as spacing",
             length(axis));
    }
    info.oriented = side == 3;
  }
  for (int axis = 0; axis < 3; ++axis) info.geometry.axes[axis] = steps[axis] * info.geometry.axes[axis];
  within("direction", [&] { check_geometry(info.geometry); });
  return {with_info(image.source, info)};
}

Voxels described(const Voxels& image, double frame_step, const std::vector<int>& space_codes,
                 const std::map<Index, std::string>& names) {
  ImageInfo info = image.source->info();
  info.frame_step = frame_step;
  if (!space_codes.empty())
    std::tie(info.nifti.sform_code, info.nifti.qform_code) = std::pair(space_codes.at(0), space_codes.at(1));
  for (const auto& [label, title] : names)
    info.meaning.segments.push_back({title, static_cast<double>(label)});
  return {with_info(image.source, info)};
}

}  // namespace

void bind_arrays(nb::module_& module) {
  const nb::class_<Voxels> voxels(module, "Voxels");
  nb::class_<Tensor>(module, "Tensor")
      .def_prop_ro("is_bfloat16", [](const Tensor& tensor) { return tensor.dtype() == DType::bfloat16; })
      .def(
          "bits",
          [](const Tensor& tensor) {
            return array_of<nb::numpy>(tensor,
                                       tensor.dtype() == DType::bfloat16 ? DType::uint16 : tensor.dtype());
          },
          nb::rv_policy::reference)
      .def(
          "dlpack", [](const Tensor& tensor) { return array_of<nb::array_api>(tensor, tensor.dtype()); },
          nb::rv_policy::reference);
  module.def("tensor_of", tensor_of, nb::arg("array").noconvert(), nb::arg("is_bfloat16"));
  module.def("described", described);
  module.def("from_array", from_array);
  module.def("from_slices", from_slices);
  module.def("placed", placed, nb::arg("image"), nb::arg("spacing").none(), nb::arg("origin").none(),
             nb::arg("direction").none());
}

}  // namespace voxscope::python
