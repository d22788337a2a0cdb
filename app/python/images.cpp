// Opening images, and reading their voxels.

#include <nlohmann/json.hpp>

#include "app/python/engine.h"

namespace voxscope::python {
namespace {

namespace fs = std::filesystem;

nb::str description(const Voxels& image) {
  const ImageInfo& info = image.source->info();
  const auto [letters, shape] = array_form(info);
  Json names = Json::array();
  for (const Segment& segment : info.meaning.segments) names.push_back({segment.label, segment.name});
  return for_python(Json{{"shape", shape},
                         {"axes", letters},
                         {"own_axes", info.array_axes.letters},
                         {"dtype", name(info.dtype)},
                         {"spacing", Numbers(std::from_range, info.geometry.spacing())},
                         {"origin", Numbers(std::from_range, info.geometry.origin)},
                         {"direction", info.geometry.direction()},
                         {"oriented", info.oriented},
                         {"colour", info.colour},
                         {"frame_step", info.frame_step},
                         {"space_codes", {info.nifti.sform_code, info.nifti.qform_code}},
                         {"has_directions", info.meaning.components != Components::unrelated},
                         {"kind", name(info.kind)},
                         {"label_names", names},
                         {"summary", describe_grid(info)}});
}

Voxels read_voxels(const ImageFile& file, const fs::path& path, const Keywords& reading) {
  const std::optional<Kind> kind = reading_from(reading).kind;
  const OpenedImage image =
      released([&](const Context& context) { return recognised(file.read(context), path, kind, context); });
  warn(about(path, image.notices));
  return {image.source};
}

Tensor read_region(const Voxels& image, const std::vector<std::pair<Index, Index>>& spans) {
  Region region;
  for (int axis = 0; axis < image_rank; ++axis) region[axis] = {spans.at(axis).first, spans.at(axis).second};
  return released([&](const Context& context) { return copy_of(*image.source, region, context); });
}

}  // namespace

Tensor copy_of(const Source& source, const Region& region, const Context& context) {
  context.require_memory(static_cast<double>(voxel_count(region)) * size_of(source.info().dtype),
                         "the array");
  const Tensor voxels(source.info().dtype, shape_of(region));
  fill_in_slabs(source, region, voxels, context);
  return voxels;
}

void bind_images(nb::module_& module) {
  nb::class_<ImageFile>(module, "File")
      .def_prop_ro("header", [](const ImageFile& file) { return Voxels{grid_source(file.header)}; })
      .def("read", read_voxels);
  module.def("open_file", [](const fs::path& path, const Keywords& keywords) {
    const ReadOptions reading = reading_from(keywords);
    return released([&](const Context& context) { return open_file(path, reading, context); });
  });
  module.def("recognised", [](const Voxels& image, const Keywords& keywords) {
    const std::optional<Kind> kind = reading_from(keywords).kind;
    return Voxels{released(
        [&](const Context& context) { return recognised({image.source}, {}, kind, context).source; })};
  });
  module.def("description", description);
  module.def("read_region", read_region);
}

}  // namespace voxscope::python
