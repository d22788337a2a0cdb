#pragma once

#include "core/document/label_colours.h"
#include "core/document/layer.h"

// How a slice becomes pixels, in the window and in a snapshot.
namespace voxscope {

/// Neither is in the grey, diverging or heat colours.
constexpr Rgba nan_colour{255, 60, 240, 255};
constexpr Rgba infinity_colour{40, 255, 120, 255};

const ColourTable& colours_of(ColourMap map);

/// Where one image meets one view's plane.
struct Slice {
  /// From (column, row, 0) to the world.
  Geometry geometry;
  /// Contiguous (channels, rows, columns).
  Tensor values;
  /// Each cell is a voxel. Otherwise the plane cuts the voxels aslant or they are very many: the cells are
  /// then the pixels of a view, and `outside` lies beyond the image.
  bool of_voxels = true;
  /// Of a label map with overlapping segments: every layer, of which `values` is one.
  Tensor layers;
  static constexpr double outside = std::numeric_limits<double>::lowest();

  Index columns() const { return values.extent(2); }
  Index rows() const { return values.extent(1); }
  /// One value for each channel, or a null tensor outside the image.
  Tensor cell_at(const Vec3& world) const;
  std::vector<double> values_at(const Vec3& world) const;
};

/// How values become colours.
struct Paint {
  bool labels = false;
  bool outline = false;
  ColourMap colour_map = ColourMap::grey;
  ValueRange window;
  /// The values that an overlay lets through, with both ends.
  std::optional<ValueRange> clear;
  /// NaN and infinity get colours of their own. Otherwise NaN is clear, and infinity ends the scale.
  bool marks_non_finite = false;
  ColourTable palette = label_colours();
  LabelChoice shown_labels;
  /// For outlining a slice's layers. Absent for the one that `palette` is for.
  std::vector<std::optional<ColourTable>> layer_palettes;
  /// The side of a checkerboard's squares, of which every other one is clear. Zero for none.
  double square_mm = 0;

  /// Of an intensity.
  Rgba colour_of(double value) const;
  /// The same for paints that colour one image alike.
  std::string key() const;
};

/// A slice, ready to draw.
struct Picture {
  Slice slice;
  /// Row by row.
  std::vector<Rgba> pixels;
  /// Lines along the borders of labels: two ends of (column, row, 0) for each, and their colours.
  std::vector<float> border_ends;
  std::vector<Rgba> border_colours;
};

using PicturePtr = std::shared_ptr<const Picture>;

Picture paint_slice(Slice slice, const Paint& paint, const Context& context);

}  // namespace voxscope
