// Transforms that are in no file.

#include "app/library/operators.h"
#include "app/library/text_files.h"
#include "app/python/engine.h"

namespace voxscope::python {
namespace {

// The first three rows of a 4 x 4 matrix.
TransformArgument from_matrix(const Numbers& cells) {
  Geometry affine;
  for (int cell = 0; cell < 12; ++cell)
    (cell % 4 == 3 ? affine.origin : affine.axes[cell % 4])[cell / 4] = cells.at(cell);
  return within("transform", [&] { return transform_of(no_file, {affine}); });
}

void save_motion(const Case& subject, const std::string& role, const std::filesystem::path& path,
                 bool force) {
  check_transform_output(path);
  const Report report = released(
      [&](const Context& context) { return *run(subject, role, {.report_wanted = true}, context).report; });
  const Motion motion = report.motion.value_or(Motion{});
  if (motion.deforms)
    fail(ErrorCode::bad_argument, "the steps hold a displacement field, which no matrix stands for");
  save_transform(motion.affine, report.before, path, force ? Overwrite::allow : Overwrite::refuse);
}

}  // namespace

void bind_transforms(nb::module_& module) {
  const nb::class_<TransformArgument> transform(module, "Transform");
  module.def("transform_from_path", [](const std::string& typed) { return parse_transform(typed); });
  module.def("transform_from_matrix", from_matrix);
  module.def("transform_from_field", [](const Voxels& field) {
    return released(
        [&](const Context& context) { return transform_of(no_file, {.field = field.source}, context); });
  });
  module.def("save_transform", save_motion);
  module.def("thick_axis", [](const Numbers& old, const Numbers& anew, bool forced) {
    const Vec3 before{old.at(0), old.at(1), old.at(2)};
    return forced ? coarsest_axis(before) : thick_axis(before, {anew.at(0), anew.at(1), anew.at(2)});
  });
}

}  // namespace voxscope::python
