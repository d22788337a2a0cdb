// Opening images, setting steps up, and reading, saving and comparing their results.

#include <nlohmann/json.hpp>

#include "app/library/compare.h"
#include "app/library/compare_options.h"
#include "app/library/open.h"
#include "app/library/run.h"
#include "app/library/snapshot.h"
#include "app/library/text_files.h"
#include "app/python/engine.h"
#include "core/io/arrays/array_axes.h"
#include "core/pipeline/evaluator.h"
#include "ops/devices/devices.h"
#include "ops/filters/filters.h"

namespace voxscope::python {
namespace {

namespace fs = std::filesystem;

/// JSON, and the same for people.
using Finding = std::pair<nb::str, nb::str>;

nb::str description(const Voxels& image) {
  const ImageInfo& info = image.source->info();
  Json names = Json::array();
  for (const Segment& segment : info.meaning.segments) names.push_back({segment.label, segment.name});
  return for_python(Json{{"shape", array_shape(info)},
                         {"axes", array_letters(info)},
                         {"own_axes", info.array_axes.letters},
                         {"dtype", name(info.dtype)},
                         {"spacing", Numbers(std::from_range, info.geometry.spacing())},
                         {"origin", Numbers(std::from_range, info.geometry.origin)},
                         {"direction", info.geometry.direction()},
                         {"oriented", info.oriented},
                         {"colour", info.colour},
                         {"frame_step", info.frame_step},
                         {"kind", name(info.kind)},
                         {"label_names", names},
                         {"summary", describe_grid(info)}});
}

Voxels read_voxels(const ImageFile& file, const fs::path& path, const Keywords& reading) {
  const std::optional<Kind> kind = reading_from(reading).kind;
  const OpenedImage image = released([&](const Context& context) {
    OpenedImage stored = file.read(context);
    stored.source = recognised(stored.source, kind, context);
    return stored;
  });
  warn(image.warnings, path);
  return {image.source};
}

Step make_step(const std::string& id, const Keywords& keywords, const std::string& device,
               const std::string& output, const fs::path& folder) {
  const FilterSpec& filter = filter_named(id);
  if (!output.empty() && !std::ranges::contains(filter.extra_outputs, output, &ExtraOutput::name))
    fail(ErrorCode::bad_argument, "output is {:?}; use {:?}", output, filter.extra_outputs.at(0).name);
  Pipeline steps{{&filter, complete(filter, settings_from(filter.parameters, keywords)), true, output,
                  device_named(device)}};
  for (auto& [name, value] : steps[0].settings.values) {
    if (auto* transforms = std::get_if<Transforms>(&value)) {
      for (TransformArgument& transform : *transforms) transform.path = folder / transform.path;
    }
  }
  return steps[0];
}

Pipeline opened_steps(Pipeline steps) {
  warn(released([&](const Context& context) { return open_arguments(steps, context); }));
  return steps;
}

SourcePtr source_of(const std::optional<Voxels>& image) {
  return image ? image->source : nullptr;
}

// Steps that read the one before them in overlapping blocks would compute them again without a cache.
Voxels set_up(const std::optional<Voxels>& input, const Pipeline& steps) {
  if (steps.empty()) return input.value();
  const std::vector<Outcome> outcomes = released([&](const Context& context) {
    const Index cache_bytes = steps.size() > 1 ? std::min(context.memory_limit() / 8, Index{256} << 20) : 0;
    return Evaluator(cache_bytes, on_device).run(steps, source_of(input), context);
  });
  for (const Outcome& outcome : outcomes) warn(outcome.warnings);
  return {outcomes.back().image};
}

// The caller may write to it, so it is never a view of what a Source holds.
Tensor copy_of(const Source& source, const Region& region, const Context& context) {
  context.require_memory(static_cast<double>(voxel_count(region)) * size_of(source.info().dtype),
                         "the array");
  const Tensor voxels(source.info().dtype, shape_of(region));
  fill_in_slabs(source, region, voxels, context);
  return voxels;
}

Tensor read_region(const Voxels& image, const std::vector<std::pair<Index, Index>>& spans) {
  Region region;
  for (int axis = 0; axis < image_rank; ++axis) region[axis] = {spans.at(axis).first, spans.at(axis).second};
  return released([&](const Context& context) { return copy_of(*image.source, region, context); });
}

JobResult run_job(const Job& job) {
  JobResult result = released([&](const Context& context) { return run(job, context); });
  warn(result.warnings);
  for (const StepResult& step : result.steps) {
    if (!step.device_reason.empty()) warn({where_it_ran(step)});
  }
  return result;
}

Tensor compute(const std::optional<Voxels>& input, const Pipeline& steps) {
  Tensor array;
  const auto take = [&](const Source& result, const Context& context) {
    array = copy_of(result, result.info().region(), context).reshape(array_shape(result.info()));
  };
  run_job({.steps = steps, .input = source_of(input), .take = take});
  return array;
}

void save(const std::optional<Voxels>& input, const Pipeline& steps, const fs::path& path, bool force) {
  const Overwrite overwrite = force ? Overwrite::allow : Overwrite::refuse;
  check_image_output(path, overwrite);
  run_job({steps, source_of(input), path, overwrite});
}

CompareOptions tolerances(const Keywords& keywords) {
  return compare_options_from(settings_from(compare_parameters(), keywords));
}

Finding finding_of(const auto& found) {
  warn(found.warnings);
  return {for_python(to_json(found)), for_python(std::string_view(to_text(found)))};
}

void bind_comparisons(nb::module_& module) {
  module.def(
      "compare",
      [](const Voxels& result, const Voxels& reference, const std::optional<Voxels>& input,
         const Keywords& keywords) {
        const CompareOptions options = tolerances(keywords);
        return finding_of(released([&](const Context& context) {
          return compare_images(result.source, reference.source, options, context, source_of(input));
        }));
      },
      nb::arg("result"), nb::arg("reference"), nb::arg("input").none(), nb::arg("keywords"));
  module.def("compare_files",
             [](const fs::path& result, const fs::path& reference, const Keywords& keywords) {
               const CompareOptions options = tolerances(keywords);
               return std::visit([](const auto& found) { return finding_of(found); },
                                 released([&](const Context& context) {
                                   return compare_files({result}, {reference}, options, context);
                                 }));
             });
  module.def("identify", [](const Voxels& input, const Voxels& output) {
    const Identification found =
        released([&](const Context& context) { return identify(input.source, output.source, context); });
    return Finding{for_python(to_json(found)), for_python(std::string_view(verdict_of(found)))};
  });
}

}  // namespace

void bind_images(nb::module_& module) {
  const nb::arg input = nb::arg("input").none();
  const nb::arg steps = nb::arg("steps");
  const nb::class_<Step> step(module, "Step");
  nb::class_<ImageFile>(module, "File")
      .def_prop_ro("header", [](const ImageFile& file) { return Voxels{grid_source(file.header)}; })
      .def("read", read_voxels);
  module.def("open_file", [](const fs::path& path, const Keywords& keywords) {
    const ReadOptions reading = reading_from(keywords);
    return released([&](const Context& context) { return open_file(path, reading, context); });
  });
  module.def("recognised", [](const Voxels& image, const Keywords& keywords) {
    const std::optional<Kind> kind = reading_from(keywords).kind;
    return Voxels{released([&](const Context& context) { return recognised(image.source, kind, context); })};
  });
  module.def("with_names_beside", [](const Voxels& image, const fs::path& path) {
    const OpenedImage named = with_names_beside({image.source}, path);
    warn(named.warnings, path);
    return Voxels{named.source};
  });
  module.def("description", description);
  module.def("make_step", make_step);
  module.def("load_pipeline", [](const fs::path& path) {
    const Recipe recipe = load_recipe(path);
    return std::pair{recipe.steps, std::pair{recipe.kind ? name(*recipe.kind) : "", recipe.axes}};
  });
  module.def("opened_steps", opened_steps);
  module.def("set_up", set_up, input, steps);
  module.def("read_region", read_region);
  module.def("compute", compute, input, steps);
  module.def("save", save, input, steps, nb::arg("path"), nb::arg("force"));
  module.def(
      "measure",
      [](const std::optional<Voxels>& image, const Pipeline& pipeline, bool report) {
        return for_python(
            to_json(run_job({.steps = pipeline, .input = source_of(image), .report_wanted = report})));
      },
      input, steps, nb::arg("report"));
  module.def("snapshot", [](const Voxels& image) {
    return Voxels{
        array_source(released([&](const Context& context) { return snapshot(image.source, {}, context); }))};
  });
  bind_comparisons(module);
}

}  // namespace voxscope::python
