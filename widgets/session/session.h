#pragma once

#include <QLineF>
#include <QObject>
#include <memory>

#include "app/library/scene.h"
#include "widgets/scene/preview.h"
#include "widgets/session/worker.h"

namespace voxscope {

enum class Arrangement { after, before, side_by_side, wipe, error, methods };
enum class VolumeStyle { automatic, soft, bone, skin, brightest, hidden };

/// What casts the 3D view's rays. Automatic is the graphics card, unless OpenGL is drawn in software.
enum class RayCaster { automatic, gpu, cpu };

/// What the next clicks in the slices mark.
enum class Picking { nothing, midline, line, angle };

/// How the views look at the document. It is not undone.
struct ViewSettings {
  Arrangement arrangement = Arrangement::after;
  /// From the left edge, as a share of a view's width.
  double wipe = 0.5;
  bool patient_planes = false;
  /// The patient's left is on the left.
  bool neurological = false;
  bool labels = true;
  bool crosshair = true;
  VolumeStyle volume_style = VolumeStyle::automatic;
  bool planes_in_3d = false;
  bool cut_in_3d = false;
  RayCaster ray_caster = RayCaster::automatic;
  ViewIndex methods_view = axial_view;
  /// The steps whose cards show only one line.
  std::set<StepPlace> collapsed;
  /// A left drag draws a new box for the crop that is open.
  bool drawing_box = false;
  /// A left drag draws the profile's line instead of moving the crosshair.
  bool drawing_line = false;
  ViewIndex line_view = axial_view;
  /// In the coordinates of that view's plane. Null if there is none.
  QLineF line;
  Picking picking = Picking::nothing;
  /// The points so far. Those of an angle stay on show.
  std::vector<Vec3> picked;
  std::optional<ScoredPair> scored;

  /// The image that the crosshair steps through. An error lies on the same voxels as its result.
  Side side() const { return arrangement == Arrangement::before ? before_side : after_side; }
};

/// A place in a view that the probe reads.
struct ProbePoint {
  ViewIndex view;
  Side side;
  Vec3 world;
};

/// How well a method did on a round trip.
struct MethodScore {
  QString words;
  bool best = false;
};

/// What the views and panels share: the document, the crosshair, and the latest frame computed from them.
class Session : public QObject {
  Q_OBJECT

 public:
  explicit Session(const Limits& limits);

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
  /// Gives a layer the voxels that its file now holds, which is no step to undo.
  void reload(const Layer& fresh);

  /// Null only if there are no layers.
  const Layer* selected() const;
  void select(LayerId id);

  const Vec3& cursor() const { return cursor_; }
  /// Keeps the crosshair within some layer.
  void move_cursor(const Vec3& world);
  /// Anywhere, for a scene that is yet to come.
  void place_cursor(const Vec3& world);
  /// The point under the pointer, or else the crosshair.
  ProbePoint probe_point() const;
  void hover(const std::optional<ProbePoint>& point);

  const ViewSettings& view() const { return view_; }
  void change_view(const std::function<void(ViewSettings&)>& change);
  void set_viewport(ViewIndex view, const Viewport& viewport);

  /// Where every step is asked to run.
  Device device() const { return device_; }
  void choose_device(Device device);

  /// Absent unless the selected layer is being compared. Comparing and explaining a voxel each take
  /// the views, so starting one ends the other.
  const std::optional<Pairing>& pairing() const { return pairing_; }
  void set_pairing(const std::optional<Pairing>& pairing);
  /// Holds unless the pairing gives a limit of its own.
  void suggest_error_limit(double limit);
  /// "Before" and "After", or "Reference", "Result" and the error's name.
  std::string side_title(Side side) const;

  /// Absent unless the voxel at the crosshair is being explained.
  const std::optional<VoxelQuestion>& question() const { return question_; }
  void set_question(const std::optional<VoxelQuestion>& question);

  /// By method. Empty while they are being measured.
  const std::map<std::string, MethodScore>& method_scores() const { return method_scores_; }
  void set_method_scores(std::map<std::string, MethodScore> scores);

  /// What the next frame is made from.
  PreviewRequest request() const;
  /// Trails the document until `is_current`.
  const Scene& scene() const { return *scene_; }
  bool is_current() const { return !preview_worker_.busy(); }
  /// The one view to show, if the images on show are flat.
  std::optional<ViewIndex> only_view() const;
  /// What a view fits.
  QRectF bounds(ViewIndex view) const;
  /// The selected layer in the frame, or null.
  const ShownLayer* shown_selection() const;
  /// Whether the layer is visible and not hidden with all labels.
  bool is_drawn(const ShownLayer& shown, Side side) const;

  const std::shared_ptr<Evaluator>& evaluator() const { return evaluator_; }
  /// What all the window's work shares.
  const std::shared_ptr<Resources>& resources() const { return resources_; }
  Worker& preview_worker() { return preview_worker_; }
  /// For a Worker, whose errors then become `failed`.
  std::function<void(const std::string&)> error_handler();

 Q_SIGNALS:
  /// The document or the selection.
  void layers_changed();
  void scene_changed();
  /// After `scene_changed`, if a step or an image in the frame is not the same as before.
  void results_changed();
  void view_changed();
  void probe_moved();
  void failed(const QString& message);
  /// The application reads files, so it answers these two: by asking for more transforms for a step, and by
  /// opening a chain and giving it to the step.
  void transform_files_wanted(const StepPlace& place);
  void transforms_wanted(const StepPlace& place, const Transforms& chain);
  /// It answers these too, by reading a layer's file again in another way.
  void axes_wanted(LayerId layer, const QString& letters);
  void suv_wanted(LayerId layer, bool wanted);

 private:
  void after_edit();
  void change_mode(bool was_plain);
  void request_scene();
  void accept(std::shared_ptr<const Scene> scene);

  Document document_;
  LayerId selected_ = no_layer;
  Vec3 cursor_{};
  std::optional<ProbePoint> hovered_;
  ViewSettings view_;
  Device device_ = Device::automatic;
  std::optional<Pairing> pairing_;
  double suggested_error_limit_ = 1;
  std::optional<VoxelQuestion> question_;
  std::map<std::string, MethodScore> method_scores_;
  std::array<Viewport, slice_view_count> viewports_;
  std::shared_ptr<const Scene> scene_ = std::make_shared<Scene>();
  std::shared_ptr<Resources> resources_;
  std::shared_ptr<Evaluator> evaluator_;
  std::shared_ptr<Previewer> previewer_;
  Worker preview_worker_;
};

/// The centre of the voxel in the middle of an image.
Vec3 middle_voxel(const ImageInfo& info);

}  // namespace voxscope
