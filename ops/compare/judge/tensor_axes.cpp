#include "ops/compare/judge/tensor_axes.h"

#include <algorithm>

#include "core/base/text.h"

namespace voxscope {
namespace {

constexpr std::string_view image_letters = "tczyx";

class View : public Source {
 public:
  View(const ImageInfo& info, std::function<Tensor(const Region&, const Context&)> read)
      : Source(info), read_(std::move(read)) {}

  Tensor read(const Region& region, const Context& context) const override { return read_(region, context); }
  void fill(const Region& region, const Tensor& voxels, const Context& context) const override {
    copy(read_(region, context), voxels);
  }

 private:
  std::function<Tensor(const Region&, const Context&)> read_;
};

Shape extents_along(const ImageInfo& info, const std::vector<int>& axes) {
  const Shape shape = info.shape();
  Shape extents;
  for (const int axis : axes) extents.push_back(shape[axis]);
  return extents;
}

std::vector<int> in_image_order(const ImageInfo& info) {
  std::vector<int> axes = array_axes_of(info);
  std::ranges::sort(axes);
  return axes;
}

// The last of `from` become the last of `to`. The axes that are left over have extent 1.
SourcePtr with_axes_moved(const SourcePtr& source, const std::vector<int>& from, const std::vector<int>& to,
                          const ArrayAxes& axes) {
  if (from == to) return source;
  std::vector<int> order(image_rank, -1);
  for (std::size_t i = 1; i <= std::min(from.size(), to.size()); ++i)
    order[to[to.size() - i]] = from[from.size() - i];
  for (int axis = 0; axis < image_rank; ++axis) {
    if (!std::ranges::contains(order, axis)) *std::ranges::find(order, -1) = axis;
  }
  const SourcePtr moved = permuted(source, order);
  ImageInfo info = moved->info();
  info.array_axes = axes;
  info.colour = false;
  info.meaning = {};
  return with_info(moved, info);
}

SourcePtr relettered(const SourcePtr& source, const ImageInfo& other) {
  return with_axes_moved(source, in_image_order(source->info()), in_image_order(other), other.array_axes);
}

}  // namespace

bool is_array(const ImageInfo& info) {
  const std::string& letters = info.array_axes.letters;
  const Shape shape = info.shape();
  for (int axis = 0; axis < image_rank; ++axis) {
    if (shape[axis] > 1 && !letters.contains(image_letters[axis])) return false;
  }
  return !letters.empty() && !info.oriented;
}

std::vector<int> array_axes_of(const ImageInfo& info) {
  std::vector<int> axes;
  for (const char letter : is_array(info) ? std::string_view(info.array_axes.letters) : image_letters)
    axes.push_back(static_cast<int>(image_letters.find(letter)));
  return axes;
}

Shape array_shape_of(const ImageInfo& info) {
  return extents_along(info, array_axes_of(info));
}

Shape without_leading_ones(Shape shape) {
  shape.erase(shape.begin(), std::ranges::find_if(shape, [](Index extent) { return extent != 1; }));
  return shape;
}

bool is_network_tensor(const ImageInfo& info) {
  return is_array(info) && info.array_axes.letters.size() >= 4;
}

std::string axis_title(const ImageInfo& info, int image_axis) {
  return is_network_tensor(info) ? std::string(1, "NCDHW"[image_axis]) : axis_name(image_axis);
}

std::string array_index(const ImageInfo& info, const Position& position) {
  Shape index;
  for (const int axis : array_axes_of(info)) index.push_back(position[axis]);
  return '[' + join(index, ", ") + ']';
}

SourcePtr view_source(const ImageInfo& info, std::function<Tensor(const Region&, const Context&)> read) {
  return std::make_shared<View>(info, std::move(read));
}

SourcePtr permuted(const SourcePtr& source, const std::vector<int>& order) {
  ImageInfo info = source->info();
  info.set_shape(extents_along(info, order));
  return view_source(info, [=](const Region& region, const Context& context) {
    Region from;
    for (int axis = 0; axis < image_rank; ++axis) from[order[axis]] = region[axis];
    return source->read(from, context).permute(order);
  });
}

SourcePtr with_axes_of(const SourcePtr& source, const ImageInfo& other) {
  const ImageInfo& own = source->info();
  const auto extents = [](const ImageInfo& info) {
    return without_leading_ones(extents_along(info, in_image_order(info)));
  };
  if (!is_array(own) || !is_array(other) || (own.array_axes.stated && other.array_axes.stated)) return source;
  return extents(own) == extents(other) ? relettered(source, other) : source;
}

SourcePtr with_letters_of(const SourcePtr& source, const ImageInfo& other) {
  const ArrayAxes& own = source->info().array_axes;
  const bool open = is_array(source->info()) && is_array(other) && !own.stated;
  return open && own.letters.size() == other.array_axes.letters.size() ? relettered(source, other) : source;
}

SourcePtr with_letters(const SourcePtr& source, const std::string& letters) {
  if (!is_array(source->info()) || source->info().array_axes.letters.size() != letters.size()) return source;
  const ImageInfo named{.array_axes = {letters, true}};
  return with_axes_moved(source, array_axes_of(source->info()), array_axes_of(named), named.array_axes);
}

bool array_shapes_differ(const ImageInfo& a, const ImageInfo& b) {
  return is_array(a) && is_array(b) && !a.array_axes.stated && !b.array_axes.stated &&
         without_leading_ones(array_shape_of(a)) != without_leading_ones(array_shape_of(b));
}

}  // namespace voxscope
