#include "core/io/transform_file.h"

#include "core/data/error.h"
#include "core/data/module.h"
#include "core/io/files/input_file.h"
#include "core/io/image_file.h"
#include "core/io/transforms/itk_transforms.h"
#include "core/io/transforms/matrix_text.h"

namespace voxscope {
namespace {

namespace fs = std::filesystem;

constexpr Index most_matrix_bytes = 1 << 20;

bool is_hdf5(std::string_view head) {
  return head.starts_with("\x89HDF\r\n");
}

bool is_itk(std::string_view head) {
  return is_hdf5(head) || is_itk_text(head) || is_matlab(head);
}

bool is_transform(std::string_view head) {
  return is_itk(head) ||
         (!head.contains('\0') && (is_lta(head) || is_bare_matrix(head) || foreign_transform(head)));
}

// Empty for a folder, or a file that cannot be read.
std::string head_of(const fs::path& path) {
  try {
    return std::string(InputFile(path).head());
  } catch (const Error&) {
    return "";
  }
}

Registration read_itk(InputFile& file, const Context& context) {
  const ItkFormat format = is_hdf5(file.head())
                               ? ItkFormat::hdf5
                               : (is_itk_text(file.head()) ? ItkFormat::text : ItkFormat::matlab);
  if (file.is_packed()) fail(ErrorCode::bad_file, "ITK reads no gzipped transform; unpack it first");
  std::vector<ItkOutline> outlines;
  if (format == ItkFormat::hdf5) {
    // ITK holds a field whole, twice over and in double.
    context.require_memory(4 * static_cast<double>(file.stored_size()), "a transform in HDF5");
  } else {
    outlines =
        (format == ItkFormat::text ? outline_itk_text : outline_matlab)(file.read_rest(most_matrix_bytes));
  }
  Registration registration;
  for (const ItkTransform& transform : module_table<ItkTransforms>().read(file.path(), format, outlines)) {
    if (!transform.unsupported.empty()) refuse_itk_type(transform.unsupported);
    check_affine(transform.affine);
    check_geometry(transform.field.info.geometry);
    registration.flat |= transform.dimensions == 2;
    registration.links.push_back(
        {transform.affine, transform.field.voxels ? array_source(transform.field) : nullptr});
  }
  return registration;
}

Registration read_matrix_or_itk(InputFile& file, MatrixConvention convention, const Context& context) {
  if (is_itk(file.head())) return read_itk(file, context);
  const std::string contents = file.read_rest(most_matrix_bytes);
  return is_lta(contents) ? parse_lta(contents) : parse_bare_matrix(contents, convention);
}

// `head` is the start of the file, where NiftyReg and SPM leave their marks.
void check_field(const ImageInfo& info, std::string_view head) {
  const int intent = info.nifti.intent_code;
  if ((intent >= 2006 && intent <= 2009) || intent == 2016 || intent == 2017) {
    fail(ErrorCode::bad_file,
         "it is {} of FSL's FNIRT or topup, which is not supported; convert it to an ITK displacement field, "
         "for "
         "instance with wb_command -convert-warpfield",
         intent == 2006 ? "a warp" : "a file of B-spline coefficients");
  }
  if (head.contains("NREG_TRANS")) {
    fail(ErrorCode::bad_file,
         "it holds NiftyReg's B-spline coefficients or positions, which are not supported; convert it to an "
         "ITK "
         "displacement field");
  }
  const std::size_t intent_name = info.nifti.version == 2 ? 508 : 328;
  if (info.nifti.version > 0 && head.size() > intent_name &&
      head.substr(intent_name).starts_with("Mapping")) {
    fail(ErrorCode::bad_file,
         "it is a deformation of SPM, which holds positions and no displacements, and is not supported; "
         "apply it with SPM's Normalise: Write, or convert it to an ITK displacement field");
  }
  if (info.channels == 1 && info.frames == 3) {
    fail(ErrorCode::bad_file,
         "it has three frames, as the warps of FNIRT and MRtrix have, whose conventions are not supported; "
         "give an "
         "ITK displacement field, which has three components in each voxel");
  }
  if (info.frames != 1 || info.colour || (info.channels != 3 && (info.channels != 2 || info.size[2] > 1))) {
    fail(ErrorCode::bad_file,
         "it is an image and no transform: a displacement field has three components in each voxel, or two "
         "in 2D");
  }
  if (!info.has_spacing && info.nifti.version == 0)
    fail(ErrorCode::bad_file, "it has no geometry, so where its displacements apply is not known");
}

Registration read_field(const fs::path& path, const Context& context) {
  const ImageFile file = open_file(path, {}, context);
  within(path.string(), [&] { check_field(file.header, head_of(file.files.front())); });
  const SourcePtr field = file.read(context).source;
  return {.links = {{.field = field}}, .flat = field->info().channels == 2};
}

}  // namespace

Registration read_registration(const fs::path& path, MatrixConvention convention, const Context& context) {
  std::optional<Registration> registration;
  within(path.string(), [&] {
    InputFile file(path);
    const std::string head(file.head());
    if (const auto foreign = head.contains('\0') ? std::nullopt : foreign_transform(head)) {
      fail(ErrorCode::bad_file, "it is a transform of {}, which is not supported; convert it for ITK with {}",
           foreign->program, foreign->converter);
    }
    if (convention != MatrixConvention::unstated && (is_itk(head) || !is_bare_matrix(head))) {
      fail(ErrorCode::bad_argument, "fsl: and ras: are for a bare 4 x 4 matrix in text, and this is none{}",
           is_transform(head) ? "; leave the prefix out" : "; FNIRT's warps are not supported");
    }
    if (is_transform(head)) registration = read_matrix_or_itk(file, convention, context);
  });
  return registration ? *registration : read_field(path, context);
}

bool is_transform_file(const fs::path& path) {
  return is_transform(head_of(path));
}

bool is_bare_matrix_file(const fs::path& path) {
  const std::string head = head_of(path);
  return !is_itk(head) && is_bare_matrix(head) && !foreign_transform(head);
}

}  // namespace voxscope
