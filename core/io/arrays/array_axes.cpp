#include "core/io/arrays/array_axes.h"

#include <algorithm>

#include "core/data/error.h"

namespace voxscope {
namespace {

constexpr std::string_view axis_letters = "tczyx";

std::string default_axes(const Shape& shape) {
  constexpr std::array by_rank{"", "x", "yx", "zyx", "tzyx", "tczyx"};
  if (shape.size() >= by_rank.size()) {
    fail(ErrorCode::bad_file, "the array has shape {}; an image has at most 5 axes", describe(shape));
  }
  return by_rank[shape.size()];
}

void check_axes(const std::string& axes, const Shape& shape) {
  const bool valid = std::ranges::all_of(axes, [&](char letter) {
    return axis_letters.contains(letter) && std::ranges::count(axes, letter) == 1;
  });
  if (!valid || axes.size() != shape.size()) {
    fail(ErrorCode::bad_argument,
         "{} is {:?}, and the array has shape {}; give each axis its own letter from x, y, z, t (frames) "
         "and c (channels), such as yxc",
         option("axes"), axes, describe(shape));
  }
}

}  // namespace

ArrayLayout array_layout(DType dtype, const Shape& shape, const std::string& axes, bool is_batch) {
  if (std::ranges::contains(shape, 0))
    fail(ErrorCode::bad_file, "the array is empty: its shape is {}", describe(shape));
  if (is_complex(dtype)) {
    fail(ErrorCode::bad_file,
         "the data type {} is not supported in an image; save the magnitude or the real part", name(dtype));
  }
  const bool has_four = axes.empty() && shape.size() == 4;
  const bool in_doubt = has_four && !is_batch && shape[1] > 1;
  std::string named = has_four && !in_doubt ? "tcyx" : (axes.empty() ? default_axes(shape) : lowercase(axes));
  check_axes(named, shape);
  const bool channels_last = named.ends_with('c');

  ArrayLayout layout{.info = {.dtype = dtype, .array_axes = {named, !axes.empty(), in_doubt}},
                     .letters = named};
  Shape extents;
  for (int axis = 0; const char letter : axis_letters) {
    extents.push_back(named.find(letter) < shape.size() ? shape[named.find(letter)] : 1);
    if (!named.contains(letter)) named += letter;
    layout.axes[named.find(letter)] = axis++;
  }
  layout.info.set_shape(extents);
  layout.info.colour = channels_last && (layout.info.channels == 3 || layout.info.channels == 4);
  if (axes.empty() && shape.size() == 3 && (shape[2] == 3 || shape[2] == 4) &&
      std::min(shape[0], shape[1]) > 16) {
    layout.notices.emplace_back(NoticeCode::uncertain_axes,
                                text("shape {} is read as (z, y, x); for a colour picture use {}",
                                     describe(shape), option("axes", "yxc")));
  }
  return layout;
}

Image image_from_array(Tensor array, const std::string& axes) {
  const ArrayLayout layout = array_layout(array.dtype(), array.shape(), axes);
  return {layout.info, as_image_axes(std::move(array), layout.axes), layout.notices};
}

std::string array_letters(const ImageInfo& info) {
  const std::string batch = info.array_axes.stated || info.oriented ? "" : info.array_axes.letters;
  if (info.array_axes.stated && info.array_axes.letters == "czyx" && info.frames == 1) return "czyx";
  if (batch == "tcyx" && info.size[2] == 1) return "tcyx";
  if (info.channels > 1 || (batch == "tczyx" && info.frames > 1)) return "tczyx";
  if (info.frames > 1) return "tzyx";
  return info.size[2] > 1 ? "zyx" : "yx";
}

Shape array_shape(const ImageInfo& info) {
  Shape shape;
  for (const char letter : array_letters(info)) shape.push_back(info.shape()[axis_letters.find(letter)]);
  return shape;
}

}  // namespace voxscope
