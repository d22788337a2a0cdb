#pragma once

#include <QLineF>
#include <QObject>
#include <memory>

#include "core/document/document.h"
#include "widgets/scene/preview.h"
#include "widgets/session/worker.h"

namespace voxscope {

enum class Comparison { after, before, side_by_side, wipe };
enum class VolumeStyle { automatic, soft, bone, skin, brightest, hidden };

/// How the views look at the document. It is not undone.
struct ViewSettings {
  Comparison comparison = Comparison::after;
  /// From the left edge, as a share of a view's width.
  double wipe = 0.5;
  bool patient_planes = false;
  bool labels = true;
  bool crosshair = true;
  VolumeStyle volume_style = VolumeStyle::automatic;
  bool planes_in_3d = false;
  /// A left drag draws the profile's line instead of moving the crosshair.
  bool drawing_line = false;
  ViewIndex line_view = axial_view;
  /// In the coordinates of that view's plane. Null if there is none.
  QLineF line;

  Side side() const { return comparison == Comparison::before ? before_side : after_side; }
};

/// A place in a view that the probe reads.
struct ProbePoint {
  ViewIndex view;
  Side side;
  Vec3 world;
};

/// What the views and panels share: the document, the crosshair, and the latest frame computed from them.
class Session : public QObject {
  Q_OBJECT

 public:
  Session();

  const Document& document() const { return document_; }
  const Layers& layers() const { return document_.layers(); }
  void edit(const std::string& title, const std::function<void(Layers&)>& change,
            Document::Edit kind = Document::Edit::single);
  /// Does nothing if the layer is gone.
  void edit_layer(LayerId id, const std::string& title, const std::function<void(Layer&)>& change,
                  Document::Edit kind = Document::Edit::single);
  void end_gesture() { document_.end_gesture(); }
  void undo();
  void redo();
  void reset(Layers layers, const Vec3& cursor);
  void mark_saved(const Layer& layer);

  /// Null only if there are no layers.
  const Layer* selected() const;
  void select(LayerId id);

  const Vec3& cursor() const { return cursor_; }
  /// Keeps the crosshair within some layer.
  void move_cursor(const Vec3& world);
  /// The point under the pointer, or else the crosshair.
  ProbePoint probe_point() const;
  void hover(const std::optional<ProbePoint>& point);

  const ViewSettings& view() const { return view_; }
  void change_view(const std::function<void(ViewSettings&)>& change);
  void set_viewport(ViewIndex view, const Viewport& viewport);

  /// Where every step is asked to run.
  Device device() const { return device_; }
  void choose_device(Device device);

  /// Trails the document until `is_current`.
  const Frame& frame() const { return *frame_; }
  bool is_current() const { return !preview_worker_.busy(); }
  /// The selected layer in the frame, or null.
  const ShownLayer* shown_selection() const;
  /// Whether the layer is visible and not hidden with all labels.
  bool is_drawn(const ShownLayer& shown, Side side) const;

  const std::shared_ptr<Evaluator>& evaluator() const { return evaluator_; }
  Worker& preview_worker() { return preview_worker_; }

 Q_SIGNALS:
  /// The document or the selection.
  void layers_changed();
  void frame_changed();
  /// After `frame_changed`, if a step or an image in the frame is not the same as before.
  void results_changed();
  void view_changed();
  void probe_moved();
  void failed(const QString& message);

 private:
  void after_edit();
  void request_frame();
  void accept(std::shared_ptr<const Frame> frame);

  Document document_;
  LayerId selected_ = no_layer;
  Vec3 cursor_{};
  std::optional<ProbePoint> hovered_;
  ViewSettings view_;
  Device device_ = Device::automatic;
  std::array<Viewport, slice_view_count> viewports_;
  std::shared_ptr<const Frame> frame_ = std::make_shared<Frame>();
  std::shared_ptr<Evaluator> evaluator_;
  std::shared_ptr<Previewer> previewer_;
  Worker preview_worker_;
};

/// The centre of the voxel in the middle of an image.
Vec3 middle_voxel(const ImageInfo& info);

}  // namespace voxscope
