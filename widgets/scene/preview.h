#pragma once

#include <array>
#include <chrono>
#include <map>

#include "app/library/scene.h"
#include "widgets/scene/slice.h"

namespace voxscope {

/// In a comparison, the reference comes before and the result after. Only then is there an error.
/// Methods that are shown side by side take the numbers from `side_count` on.
enum Side : int { before_side, after_side, error_side, side_count };

constexpr Side method_side(std::size_t method) {
  return static_cast<Side>(side_count + method);
}

/// A predicted label map and the true one, and the colours of their outlines.
using ScoredPair = std::array<LayerId, 2>;
constexpr std::array<Rgba, 2> scored_colours{{{255, 150, 40, 255}, {60, 220, 130, 255}}};

struct PreviewRequest {
  Layers layers;
  Vec3 cursor{};
  bool patient_planes = false;
  std::array<Viewport, slice_view_count> viewports;
  Device device = Device::automatic;
  /// The layer that the pairing and the question are about.
  LayerId selected = no_layer;
  std::optional<Pairing> pairing;
  std::optional<VoxelQuestion> question;
  /// The view in which to show that layer by every method, if any.
  std::optional<ViewIndex> methods_view;
  bool neurological = false;
  std::optional<ScoredPair> scored;
};

/// A layer's input or its result, as it is shown.
struct ShownImage {
  SourcePtr source;
  std::shared_ptr<const Contrast> contrast;
  Paint paint;
  /// Null where the plane misses the image, and for a hidden layer.
  std::array<PicturePtr, slice_view_count> pictures;

  const ImageInfo& info() const { return source->info(); }
};

struct ShownLayer {
  LayerResult result;
  /// With no error, that side repeats the result, without its pictures.
  std::array<ShownImage, side_count> sides;

  /// The result by each of the frame's methods.
  std::vector<ShownImage> by_method;

  const Layer& layer() const { return result.layer; }
  /// A method that it was not computed by gives its result.
  const ShownImage& on(Side side) const {
    if (side < side_count) return sides[side];
    return side - side_count < std::ssize(by_method) ? by_method[side - side_count] : sides[after_side];
  }
  bool has_labels() const { return sides[after_side].paint.labels; }
};

/// All that the views need for one state of the document.
struct Scene {
  std::vector<ShownLayer> layers;
  Vec3 cursor{};
  std::array<ViewPlane, slice_view_count> planes;
  /// What each view fits: the first layer's input, so that no filter makes the picture jump.
  std::array<QRectF, slice_view_count> bounds;
  /// The same, where a turn by hand has taken its middle.
  std::array<QRectF, slice_view_count> moved_bounds;
  std::optional<ScoredPair> scored;
  /// The one view that a 2D image needs.
  std::optional<ViewIndex> only_view;
  /// The same for the results alone. The other views would show a projection as stripes.
  std::optional<ViewIndex> only_result_view;
  /// Some picture is made of a viewport's pixels, so zooming and panning need another frame.
  bool follows_viewports = false;
  /// Spent on reading the voxels of slices.
  std::chrono::duration<double, std::milli> compute_time{};

  /// Null outside a comparison.
  std::shared_ptr<const ImagePair> pair;
  /// Empty unless methods are shown side by side, and then the only view that is drawn.
  std::vector<std::string> methods;
  std::optional<ViewIndex> methods_view;
  /// The layer that either is about. No other is drawn.
  LayerId compared_layer = no_layer;
  bool has_error = false;
  std::optional<ExplainedVoxel> explained;

  /// Null if there is none.
  const ShownLayer* find(LayerId id) const;
  const ShownLayer* compared() const { return find(compared_layer); }
  /// The layer that sets the planes. There must be one.
  const ShownLayer& base() const { return compared_layer != no_layer ? *compared() : layers.front(); }
  bool shows(const Layer& layer) const {
    return compared_layer != no_layer ? layer.id == compared_layer : layer.display.visible;
  }
  /// Whether a layer counts for the views' extent, even if it is hidden.
  bool holds(const Layer& layer) const { return compared_layer == no_layer || layer.id == compared_layer; }
  /// Whether another visible layer lies beneath.
  bool is_overlay(const Layer& layer) const;
  /// The topmost layer on show that holds labels, or that holds none, unless `preferred` is such a one.
  const ShownLayer* topmost(bool labels, LayerId preferred = no_layer) const;
  double opacity_of(const ShownLayer& shown) const;
};

/// Makes frames, and remembers their parts so that only what changed is computed. For one thread at a time.
class Previewer {
 public:
  explicit Previewer(Evaluator& evaluator) : evaluator_(evaluator) {}

  Scene make(const PreviewRequest& request, const Context& context);

 private:
  /// `beneath` is the lowest visible layer under it, or null.
  ShownLayer show(LayerResult result, const Layer* beneath, const Context& context);
  void show_methods(Scene& scene, ShownLayer& shown, const PreviewRequest& request, const Context& context);
  void show_pair(Scene& scene, ShownLayer& shown, const Pairing& pairing, const Context& context);
  std::shared_ptr<const Contrast> contrast_of(const Source& source, Display display, const Context& context);
  void draw(Scene& scene, const PreviewRequest& request, const Context& context);

  Evaluator& evaluator_;
  PairMaker pairs_;
  LruCache<std::shared_ptr<const Contrast>> contrasts_{256};
  /// Those of the last frame.
  std::map<std::string, PicturePtr> pictures_;
  /// While a step is refused, its layer keeps showing the result from before.
  std::map<LayerId, SourcePtr> last_results_;
};

}  // namespace voxscope
