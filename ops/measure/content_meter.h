#pragma once

#include <limits>
#include <map>
#include <optional>

#include "core/data/exact_number.h"
#include "core/data/source.h"

namespace voxscope {

/// A label in one volume of an image: a layer of a segmentation, or a frame.
struct LayerLabel {
  Index layer = 0;
  ExactNumber label = 0;

  auto operator<=>(const LayerLabel&) const = default;
};

struct ContentOptions {
  /// Whether to find the lowest and the highest value.
  bool range = false;
  /// Values that the range leaves out, since they may be fill.
  std::vector<double> fills;
};

/// Where an image's content lies and how much of it there is. It adds up slabs, so it can look on
/// while the image is written.
class ContentMeter {
 public:
  /// Voxels outside any of `bounds` are fill, which is no content.
  explicit ContentMeter(const ImageInfo& image, const std::vector<Grid>& bounds = {},
                        ContentOptions options = {});

  void add(const Region& slab, const Tensor& voxels, const Context& context);
  /// Adds all of an image that counts.
  void add(const Source& image, const Context& context);

  /// Of all labels together, or else of the first volume, where a voxel weighs its distance from the
  /// background. Absent for an empty image.
  std::optional<Vec3> centroid() const;
  /// Of a label map: every value but 0 and NaN.
  const std::map<LayerLabel, Index>& labels() const { return totals_.labels; }
  /// Of the finite values that are data, if the options ask for them.
  double lowest() const { return totals_.lowest; }
  double highest() const { return totals_.highest; }
  /// NaN and padding.
  Index without_data() const { return totals_.without_data; }

 private:
  struct Totals {
    std::map<LayerLabel, Index> labels;
    Vec3 moment{};
    double mass = 0;
    Index without_data = 0;
    double lowest = std::numeric_limits<double>::infinity();
    double highest = -lowest;
  };

  class Tally;

  /// Often only the first volume matters.
  Region counted_part(Region region) const;
  Span inside(const Vec3& first, Index width) const;
  void add_range(const std::byte* row, Index width, Totals& totals) const;
  void add_row(const std::byte* row, Index width, const Vec3& first, Index layer, Tally& tally,
               Totals& totals) const;
  Totals count(const Region& box, const Tensor& voxels) const;

  ImageInfo image_;
  /// Each with the map from the image's indices to its own.
  std::vector<Grid> bounds_;
  ContentOptions options_;
  Totals totals_;
};

}  // namespace voxscope
