#include "widgets/views/picture_actor.h"

#include <vtkActor.h>
#include <vtkCellArray.h>
#include <vtkCellData.h>
#include <vtkFloatArray.h>
#include <vtkImageData.h>
#include <vtkMatrix4x4.h>
#include <vtkPlaneSource.h>
#include <vtkPointData.h>
#include <vtkPolyData.h>
#include <vtkPolyDataMapper.h>
#include <vtkProperty.h>
#include <vtkRenderer.h>
#include <vtkTexture.h>
#include <vtkUnsignedCharArray.h>

namespace voxscope {
namespace {

// VTK only reads what it is lent here.
vtkSmartPointer<vtkUnsignedCharArray> borrowed(const std::vector<Rgba>& colours) {
  auto array = vtkSmartPointer<vtkUnsignedCharArray>::New();
  array->SetNumberOfComponents(4);
  array->SetArray(const_cast<std::uint8_t*>(colours.front().data()), 4 * std::ssize(colours), 1);
  return array;
}

vtkSmartPointer<vtkPolyData> border_lines(const Picture& picture) {
  auto lines = vtkSmartPointer<vtkPolyData>::New();
  if (picture.border_colours.empty()) return lines;
  const vtkNew<vtkFloatArray> ends;
  ends->SetNumberOfComponents(3);
  ends->SetArray(const_cast<float*>(picture.border_ends.data()), std::ssize(picture.border_ends), 1);
  const vtkNew<vtkPoints> points;
  points->SetData(ends);
  const vtkNew<vtkCellArray> cells;
  for (vtkIdType end = 0; end < points->GetNumberOfPoints(); end += 2) cells->InsertNextCell({end, end + 1});
  lines->SetPoints(points);
  lines->SetLines(cells);
  lines->GetCellData()->SetScalars(borrowed(picture.border_colours));
  return lines;
}

}  // namespace

void place(vtkProp3D& actor, const Geometry& placement) {
  const vtkNew<vtkMatrix4x4> matrix;
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 3; ++column) matrix->SetElement(row, column, placement.axes[column][row]);
    matrix->SetElement(row, 3, placement.origin[row]);
  }
  actor.SetUserMatrix(matrix);
}

PictureActor::PictureActor(vtkRenderer* renderer)
    : renderer_(renderer),
      cells_(vtkSmartPointer<vtkActor>::New()),
      borders_(vtkSmartPointer<vtkActor>::New()) {
  for (vtkActor* actor : {cells_.Get(), borders_.Get()}) {
    actor->SetMapper(vtkNew<vtkPolyDataMapper>());
    actor->GetProperty()->LightingOff();
    // The opaque pass still blends, and in the order of the layers, which the translucent one does not.
    actor->ForceOpaqueOn();
    renderer->AddActor(actor);
  }
  const vtkNew<vtkPlaneSource> unit_square;
  unit_square->SetCenter(0.5, 0.5, 0);
  cells_->GetMapper()->SetInputConnection(unit_square->GetOutputPort());
  cells_->SetTexture(vtkNew<vtkTexture>());
  cells_->GetTexture()->SetColorModeToDirectScalars();
  cells_->GetTexture()->SetWrap(vtkTexture::ClampToEdge);
}

PictureActor::~PictureActor() {
  renderer_->RemoveActor(cells_);
  renderer_->RemoveActor(borders_);
}

void PictureActor::show(const PicturePtr& picture, const Geometry& placement, double opacity) {
  cells_->SetVisibility(picture ? 1 : 0);
  borders_->SetVisibility(picture && !picture->border_colours.empty() && opacity > 0 ? 1 : 0);
  if (!picture) return;
  if (picture != picture_) load(*picture);
  picture_ = picture;
  place(*cells_,
        placement.sampled({-0.5, -0.5, 0}, to_vec3({picture->slice.columns(), picture->slice.rows(), 1})));
  place(*borders_, placement.sampled({0, 0, 0.5}, {1, 1, 1}));
  cells_->GetProperty()->SetOpacity(opacity);
}

void PictureActor::load(const Picture& picture) {
  const vtkNew<vtkImageData> image;
  image->SetDimensions(picture.slice.columns(), picture.slice.rows(), 1);
  image->GetPointData()->SetScalars(borrowed(picture.pixels));
  cells_->GetTexture()->SetInputData(image);
  borders_->GetMapper()->SetInputDataObject(border_lines(picture));
}

}  // namespace voxscope
