#include "widgets/lessons/cell_scene.h"

#include <vtkActor.h>
#include <vtkCamera.h>
#include <vtkDoubleArray.h>
#include <vtkGlyph3D.h>
#include <vtkPointData.h>
#include <vtkPolyDataMapper.h>
#include <vtkProperty.h>
#include <vtkRenderer.h>
#include <vtkSphereSource.h>
#include <vtkTubeFilter.h>

#include <QtMath>

#include "widgets/views/surface.h"
#include "widgets/words.h"

namespace voxscope {
namespace {

constexpr Vec3 middle{0.5, 0.5, 0.5};
constexpr Index3 corners{2, 2, 2};
constexpr double sum_ems = 5;

Vec3 sample_of(const Solution& solution, const Index3& output) {
  return {solution.sample_at(0, output[0]), solution.sample_at(1, output[1]),
          solution.sample_at(2, output[2])};
}

// A ball's volume shows its corner's weight.
double corner_radius(const Board& board, const Index3& corner) {
  return 0.02 + 0.085 * std::cbrt(weight_to_chosen(board, board.focus, {true, corner}).value_or(0));
}

// Balls, coarser ones for the many small dots, or tubes between pairs of points, in one colour.
class Shapes {
 public:
  enum class Kind { balls, dots, tubes };

  Shapes(vtkRenderer& renderer, Kind kind) {
    const vtkNew<vtkPolyDataMapper> mapper;
    mapper->ScalarVisibilityOff();
    if (kind != Kind::tubes) {
      const vtkNew<vtkSphereSource> ball;
      ball->SetRadius(1);
      ball->SetThetaResolution(kind == Kind::balls ? 20 : 7);
      ball->SetPhiResolution(kind == Kind::balls ? 12 : 5);
      const vtkNew<vtkGlyph3D> copies;
      copies->SetSourceConnection(ball->GetOutputPort());
      copies->SetInputData(data_);
      mapper->SetInputConnection(copies->GetOutputPort());
    } else {
      const vtkNew<vtkTubeFilter> tubes;
      tubes->SetInputData(data_);
      tubes->SetNumberOfSides(8);
      tubes->SetVaryRadiusToVaryRadiusByAbsoluteScalar();
      mapper->SetInputConnection(tubes->GetOutputPort());
    }
    actor_->SetMapper(mapper);
    actor_->GetProperty()->SetAmbient(0.45);
    actor_->GetProperty()->SetDiffuse(0.6);
    renderer.AddActor(actor_);
  }

  void restart(const QColor& colour) {
    data_->SetPoints(vtkNew<vtkPoints>());
    data_->SetLines(vtkNew<vtkCellArray>());
    data_->GetPointData()->SetScalars(vtkNew<vtkDoubleArray>());
    actor_->GetProperty()->SetColor(colour.redF(), colour.greenF(), colour.blueF());
    actor_->VisibilityOff();
  }

  vtkIdType add(const Vec3& point, double radius) {
    actor_->VisibilityOn();
    data_->GetPointData()->GetScalars()->InsertNextTuple1(radius);
    return data_->GetPoints()->InsertNextPoint(point.data());
  }

  void add(const Vec3& from, const Vec3& to, double radius) {
    if (length(to - from) > 1e-6) data_->GetLines()->InsertNextCell({add(from, radius), add(to, radius)});
  }

 private:
  vtkNew<vtkPolyData> data_;
  vtkNew<vtkActor> actor_;
};

}  // namespace

Vec3 CellCamera::right() const {
  return {std::cos(qDegreesToRadians(turn_degrees)), 0, std::sin(qDegreesToRadians(turn_degrees))};
}

Vec3 CellCamera::down() const {
  const double tilt = qDegreesToRadians(tilt_degrees);
  return std::cos(tilt) * Vec3{0, 1, 0} - std::sin(tilt) * cross(right(), {0, 1, 0});
}

QPointF CellCamera::project(const Vec3& point) const {
  return centre + edge * QPointF(dot(point - middle, right()), dot(point - middle, down()));
}

std::optional<Vec3> cell_point(const Board& board) {
  const Exercise& exercise = board.exercise;
  if (exercise.point || !exercise.chosen || exercise.chosen->in_input) return exercise.point;
  return sample_of(board.solutions[board.focus], exercise.chosen->index);
}

struct CellScene::Parts {
  Surface* surface = nullptr;
  vtkNew<vtkRenderer> renderer;
  Shapes edges{*renderer, Shapes::Kind::tubes};
  Shapes guides{*renderer, Shapes::Kind::tubes};
  Shapes corners{*renderer, Shapes::Kind::balls};
  Shapes samples{*renderer, Shapes::Kind::dots};
  Shapes point{*renderer, Shapes::Kind::balls};
};

CellScene::CellScene(QWidget* parent) : parts_(std::make_unique<Parts>()) {
  parts_->surface = new Surface(parent);
  parts_->surface->renderWindow()->AddRenderer(parts_->renderer);
  parts_->renderer->SetBackgroundAlpha(1);
  parts_->renderer->GetActiveCamera()->ParallelProjectionOn();
}

CellScene::~CellScene() {
  // Its buffers go while it still has its context.
  delete parts_->surface;
}

QWidget* CellScene::widget() const {
  return parts_->surface;
}

QImage CellScene::picture() const {
  return parts_->surface->grabFramebuffer();
}

void CellScene::show(const Board& board, const CellCamera& camera, const Inks& inks) {
  Parts& parts = *parts_;
  parts.edges.restart(inks.wash(inks.quiet, 0.8));
  parts.guides.restart(inks.output);
  parts.corners.restart(inks.input);
  parts.samples.restart(inks.output);
  parts.point.restart(inks.output);
  for (Index i = 0; i < count_of(corners); ++i) {
    const Index3 corner = index_at(i, corners);
    parts.corners.add(to_vec3(corner), corner_radius(board, corner));
    for (int axis = 0; axis < 3; ++axis) {
      Vec3 end = to_vec3(corner);
      end[axis] = 1;
      parts.edges.add(to_vec3(corner), end, 0.005);
    }
  }
  const Index3& outputs = board.exercise.to;
  for (Index i = 0; i < count_of(outputs) && !board.exercise.point; ++i) {
    const Place place{false, index_at(i, outputs)};
    parts.samples.add(sample_of(board.solutions[board.focus], place.index),
                      0.009 + 0.04 * std::cbrt(weight_to_chosen(board, board.focus, place).value_or(0)));
  }
  if (const std::optional<Vec3> point = cell_point(board)) {
    parts.point.add(*point, 0.045);
    // Lines to the faces give the point its depth.
    for (int axis = 0; axis < 3; ++axis) {
      Vec3 from = *point;
      Vec3 to = *point;
      from[axis] = std::min(0.0, from[axis]);
      to[axis] = std::max(1.0, to[axis]);
      parts.guides.add(from, to, 0.004);
    }
  }

  const QPointF shift = (QRectF(widget()->geometry()).center() - camera.centre) / camera.edge;
  const Vec3 focus = middle + shift.x() * camera.right() + shift.y() * camera.down();
  vtkCamera* view = parts.renderer->GetActiveCamera();
  view->SetFocalPoint(focus.data());
  view->SetPosition((focus - 5 * cross(camera.right(), camera.down())).data());
  view->SetViewUp((-1 * camera.down()).data());
  view->SetParallelScale(widget()->height() / camera.edge / 2);
  view->SetClippingRange(2, 8);
  parts.renderer->SetBackground(inks.paper.redF(), inks.paper.greenF(), inks.paper.blueF());
  parts.surface->invalidate();
}

void frame_cell(CellCamera& camera, const QRectF& area, double em) {
  const QRectF free = area.adjusted(0, 2 * em, 0, -sum_ems * em);
  camera.centre = free.center();
  camera.edge = std::max(1.0, std::min(free.width(), free.height()) / 2.05);
}

void draw_cell_labels(Sheet& sheet, QRectF area, const Board& board, const CellCamera& camera) {
  const std::size_t methods = board.solutions.size();
  const std::vector<QRectF> titles = columns_of(sheet.cut_top(area, 2), methods, sheet.em);
  const std::vector<QRectF> sums = columns_of(sheet.cut_bottom(area, sum_ems), methods, sheet.em);
  for (std::size_t method = 0; method < methods; ++method) {
    sheet.write(titles[method], qt(describe(board.exercise.methods[method], board.exercise)),
                method == board.focus ? sheet.inks.text : sheet.inks.quiet, 1.1, Sheet::Weight::bold);
    sheet.write_sum(sums[method], board, method);
  }

  const auto box_at = [](QPointF centre, double width, double height) {
    return QRectF(centre.x() - width / 2, centre.y() - height / 2, width, height);
  };
  for (Index i = 0; i < count_of(board.exercise.to) && !board.exercise.point; ++i) {
    const Index3 output = index_at(i, board.exercise.to);
    const QPointF centre = camera.project(sample_of(board.solutions[board.focus], output));
    sheet.cells.push_back({{false, output}, board.focus, box_at(centre, 12, 12)});
  }
  for (int axis = 0; axis < 3; ++axis) {
    const Vec3 beside =
        std::array<Vec3, 3>{{{0.5, 1.08, -0.04}, {-0.06, 0.5, -0.04}, {0.97, 0.93, 0.6}}}[axis];
    sheet.write(box_at(camera.project(beside), sheet.em, 1.5 * sheet.em), QString(QChar("xyz"[axis])),
                sheet.inks.quiet);
  }
  for (Index i = 0; i < count_of(corners); ++i) {
    const Place place{true, index_at(i, corners)};
    const QPointF ball = camera.project(to_vec3(place.index));
    const std::optional<double> weight = weight_to_chosen(board, board.focus, place);
    const QString words =
        (weight ? qt(plain_number(*weight)) + " × " : "") + cell_text(board, board.focus, place);
    const double width = (0.6 * words.size() + 0.6) * sheet.em;
    const double away = camera.edge * corner_radius(board, place.index) + width / 2 + 2;
    const QPointF centre = ball + QPointF(ball.x() < camera.centre.x() ? -away : away, 0);
    sheet.tag(centre, words, sheet.inks.input);
    sheet.cells.push_back(
        {place, board.focus, box_at(centre, std::max(width, 3 * sheet.em), 1.5 * sheet.em)});
  }
}

}  // namespace voxscope
