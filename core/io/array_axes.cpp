#include "core/io/array_axes.h"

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
         "--axes is {:?}, and the array has shape {}; give each axis its own letter from x, y, z, t (frames) "
         "and c (channels), such as yxc",
         axes, describe(shape));
  }
}

}  // namespace

Image image_from_array(Tensor array, const std::string& axes) {
  const Shape shape = array.shape();
  if (array.count() == 0) fail(ErrorCode::bad_file, "the array is empty: its shape is {}", describe(shape));
  if (is_complex(array.dtype())) {
    fail(ErrorCode::bad_file,
         "the data type {} is not supported in an image; save the magnitude or the real part",
         name(array.dtype()));
  }
  std::string named = axes.empty() ? default_axes(shape) : lowercase(axes);
  check_axes(named, shape);
  const bool channels_last = named.ends_with('c');

  std::vector<int> order;
  for (const char letter : axis_letters) {
    if (!named.contains(letter)) {
      array = array.insert_axis(array.rank());
      named += letter;
    }
    order.push_back(static_cast<int>(named.find(letter)));
  }
  Image image = image_of(array.permute(order));
  image.info.colour = channels_last && (image.info.channels == 3 || image.info.channels == 4);
  if (axes.empty() && shape.size() == 3 && (shape[2] == 3 || shape[2] == 4) &&
      std::min(shape[0], shape[1]) > 16) {
    image.warnings.push_back(
        text("shape {} is read as (z, y, x); for a colour picture use --axes yxc", describe(shape)));
  }
  return image;
}

Shape array_shape(const ImageInfo& info) {
  const auto [x, y, z] = info.size;
  if (info.channels > 1) return info.shape();
  if (info.frames > 1) return {info.frames, z, y, x};
  return z > 1 ? Shape{z, y, x} : Shape{y, x};
}

}  // namespace voxscope
