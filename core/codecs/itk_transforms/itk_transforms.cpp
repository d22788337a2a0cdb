#include "core/io/transforms/itk_transforms.h"

#include <hdf5.h>
#include <itkHDF5TransformIO.h>
#include <itkMatlabTransformIO.h>
#include <itkMatrixOffsetTransformBase.h>
#include <itkTransform.h>
#include <itkTransformFactory.h>
#include <itkTxtTransformIO.h>

#include <algorithm>
#include <mutex>

#include "core/data/error.h"
#include "core/data/module.h"

namespace voxscope {
namespace {

using Reader = itk::TransformIOBaseTemplate<double>;
using AnyTransform = Reader::TransformType;

Reader::Pointer reader_for(ItkFormat format) {
  if (format == ItkFormat::text) return itk::TxtTransformIOTemplate<double>::New().GetPointer();
  if (format == ItkFormat::matlab) return itk::MatlabTransformIOTemplate<double>::New().GetPointer();
  return itk::HDF5TransformIOTemplate<double>::New().GetPointer();
}

// c3d and ANTs name an affine transform after its base class, which ITK does not register by itself.
void register_transforms() {
  itk::TransformFactoryBase::GetFactory();
  itk::TransformFactory<itk::MatrixOffsetTransformBase<double, 2, 2>>::RegisterTransform();
  itk::TransformFactory<itk::MatrixOffsetTransformBase<double, 3, 3>>::RegisterTransform();
}

// Several of ITK's transforms read past the end of a list that is too short.
void check_lengths(const ItkOutline& outline) {
  std::string type = outline.type;
  if (const std::size_t at = type.find("_float_"); at != std::string::npos) type.replace(at, 7, "_double_");
  const itk::LightObject::Pointer made = itk::ObjectFactoryBase::CreateInstance(type.c_str());
  const auto* blank = dynamic_cast<const AnyTransform*>(made.GetPointer());
  if (blank == nullptr) fail(ErrorCode::bad_file, "ITK knows no transform {:?}", outline.type.substr(0, 80));
  // The factory counts a reference of its own, which ITK's readers drop in this way too.
  made->UnRegister();
  if (type.starts_with("Composite")) return;
  const auto parameters = static_cast<Index>(blank->GetNumberOfParameters());
  const auto centre = std::min<Index>(blank->GetFixedParameters().size(), blank->GetInputSpaceDimension());
  if (outline.parameters != parameters || outline.fixed_parameters < centre) {
    fail(ErrorCode::bad_file, "{} has {} parameters and {} fixed ones; it must have {} and {}", outline.type,
         outline.parameters, outline.fixed_parameters, parameters, centre);
  }
}

template <unsigned Dimensions>
Geometry affine_of(const AnyTransform& any) {
  const auto& transform = static_cast<const itk::Transform<double, Dimensions, Dimensions>&>(any);
  const auto moved = [&](Vec3 point) {
    const auto image = transform.TransformPoint(itk::Point<double, Dimensions>(point.data()));
    std::copy_n(image.begin(), Dimensions, point.begin());
    return point;
  };
  Geometry affine{.origin = moved({})};
  for (Vec3& axis : affine.axes) axis = moved(axis) - affine.origin;
  return affine;
}

// The fixed parameters are the size, the origin, the spacing and the direction by rows.
Image field_of(const AnyTransform& transform, Index dimensions) {
  const auto& fixed = transform.GetFixedParameters();
  const auto& vectors = transform.GetParameters();
  ImageInfo info{.channels = dimensions, .oriented = true};
  info.meaning.components = Components::vector;
  info.meaning.basis = lps_basis;
  for (Index axis = 0; axis < dimensions; ++axis) {
    info.size[axis] = static_cast<Index>(fixed[axis]);
    info.geometry.origin[axis] = fixed[dimensions + axis];
    for (Index row = 0; row < dimensions; ++row)
      info.geometry.axes[axis][row] = fixed[2 * dimensions + axis] * fixed[(3 + row) * dimensions + axis];
  }
  const Index voxels = info.size[0] * info.size[1] * info.size[2];
  if (voxels < 1 || static_cast<Index>(vectors.size()) != voxels * dimensions)
    fail(ErrorCode::bad_file, "its displacement field does not have the size that it states");
  const Tensor planes(DType::float32, info.shape());
  for (Index axis = 0; axis < dimensions; ++axis) {
    float* plane = planes.data<float>() + axis * voxels;
    for (Index i = 0; i < voxels; ++i) plane[i] = static_cast<float>(vectors[i * dimensions + axis]);
  }
  return {info, planes};
}

ItkTransform converted(const AnyTransform& transform) {
  const unsigned dimensions = transform.GetInputSpaceDimension();
  if (dimensions != transform.GetOutputSpaceDimension() || dimensions < 2 || dimensions > 3) {
    fail(ErrorCode::bad_file, "it maps {} dimensions to {}; only 2D and 3D transforms are supported",
         dimensions, transform.GetOutputSpaceDimension());
  }
  ItkTransform result{.dimensions = static_cast<int>(dimensions)};
  const auto category = transform.GetTransformCategory();
  if (category == AnyTransform::TransformCategoryEnum::Linear) {
    result.affine = dimensions == 2 ? affine_of<2>(transform) : affine_of<3>(transform);
  } else if (category == AnyTransform::TransformCategoryEnum::DisplacementField) {
    result.field = field_of(transform, dimensions);
  } else {
    result.unsupported = transform.GetTransformTypeAsString();
  }
  return result;
}

std::vector<ItkTransform> read_with_itk(const std::filesystem::path& path, ItkFormat format) {
  const Reader::Pointer reader = reader_for(format);
  reader->SetFileName(path);
  reader->Read();
  auto& stored = reader->GetTransformList();
  const bool composite =
      !stored.empty() && stored.front()->GetTransformTypeAsString().starts_with("Composite");
  if (composite) stored.pop_front();
  if (stored.empty() || (!composite && stored.size() > 1)) {
    fail(ErrorCode::bad_file, "it holds {} transforms and no composite of them; give a file with one",
         stored.size());
  }
  std::vector<ItkTransform> transforms;
  // The last of a composite acts first.
  for (; !stored.empty(); stored.pop_back()) transforms.push_back(converted(*stored.back()));
  return transforms;
}

std::vector<ItkTransform> read(const std::filesystem::path& path, ItkFormat format,
                               const std::vector<ItkOutline>& outlines) {
  // Neither HDF5 nor ITK's factories may be used by two threads.
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  static std::once_flag registered;
  std::call_once(registered, register_transforms);
  // HDF5 would print its stack of errors, besides throwing.
  if (format == ItkFormat::hdf5) H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  try {
    for (const ItkOutline& outline : outlines) check_lengths(outline);
    return read_with_itk(path, format);
  } catch (const itk::ExceptionObject& error) {
    // It starts with the class and the address of the object.
    std::string_view cause = error.GetDescription();
    if (const std::size_t at = cause.find("): "); at != std::string_view::npos) cause.remove_prefix(at + 3);
    fail(ErrorCode::bad_file, "ITK cannot read it as a transform: {}",
         printable(cause.substr(0, std::min<std::size_t>(cause.find('\n'), 200))));
  } catch (const Error&) {
    throw;
  } catch (...) {
    // HDF5's exceptions have no standard base, and a damaged length is asked of the allocator.
    fail(ErrorCode::bad_file,
         "ITK cannot read it as a transform: it is damaged; copy or make the file again");
  }
}

}  // namespace
}  // namespace voxscope

const void* voxscope_module() {
  static constexpr voxscope::ItkTransforms table{voxscope::read};
  return &table;
}
