#include <algorithm>
#include <cmath>

#include "core/base/text.h"
#include "core/pipeline/filter_spec.h"
#include "ops/sources/phantom.h"
#include "ops/sources/sources.h"
#include "ops/sources/zone_plate.h"

namespace voxscope {
namespace {

// From 0 to 1 at each voxel.
using Level = std::function<double(const Index3& voxel)>;

int chosen_axis(const Settings& settings) {
  return settings.choice("axis").front() - 'x';
}

Level level_of(const Settings& settings, const Index3& size) {
  const std::string& type = settings.choice("type");
  if (type == "zone-plate") return [=](const Index3& voxel) { return zone_plate_at(voxel, size); };
  if (type == "impulse") {
    const Index3 middle{size[0] / 2, size[1] / 2, size[2] / 2};
    return [=](const Index3& voxel) { return voxel == middle ? 1.0 : 0.0; };
  }
  const Index width = settings.integer("width");
  if (type == "stripes") {
    return [=, axis = chosen_axis(settings)](const Index3& voxel) { return voxel[axis] / width % 2; };
  }
  return [=](const Index3& voxel) { return (voxel[0] / width + voxel[1] / width + voxel[2] / width) % 2; };
}

std::function<bool(const Settings&)> only_for(const Words& types) {
  return [types](const Settings& settings) { return std::ranges::contains(types, settings.words("type")); };
}

bool has_levels(const Settings& settings) {
  return !settings.words("type").starts_with("phantom");
}

SourcePtr drawn(const ImageInfo& info, const Settings& settings) {
  return computed_source(info, [level = level_of(settings, info.size), start = settings.number("start"),
                                end = settings.number("end")](const Region& region, const Tensor& voxels,
                                                              const Context& context) {
    const Index height = region[y_axis].size();
    parallel_for(region[z_axis].size() * height, context, [&](Index row) {
      const Span z{row / height, row / height + 1};
      const Span y{row % height, row % height + 1};
      const Tensor line = voxels.slice(z_axis, z).slice(y_axis, y);
      std::vector<double> values;
      for (Index x = region[x_axis].begin; x < region[x_axis].end; ++x) {
        values.push_back(std::lerp(
            start, end, level({x, region[y_axis].begin + y.begin, region[z_axis].begin + z.begin})));
      }
      copy(Tensor::of(line.dtype(), line.shape(), values), line);
    });
  });
}

SourcePtr ramp(const ImageInfo& info, const Settings& settings, const Context& context) {
  const int axis = chosen_axis(settings);
  Shape shape(image_rank, 1);
  shape[tensor_axis(axis)] = info.size[axis];
  const Tensor line(info.dtype, shape);
  dispatch(Linspace{Scalar{settings.number("start")}, Scalar{settings.number("end")}, info.size[axis], line},
           context);
  return array_source({info, broadcast_to(line, info.shape())});
}

Outcome pattern(const SourcePtr& /*input*/, const Settings& settings, const Context& context) {
  const std::string& type = settings.choice("type");
  Vec3 size = settings.per_axis("size");
  if (settings.numbers("size").size() == 2) size[2] = 1;
  const DType natural = has_levels(settings) ? DType::float32 : DType::int16;
  const DType dtype = chosen_dtype(settings, natural, natural);
  ImageInfo info{.size = result_size(size), .dtype = dtype, .kind_reason = "it is a generated pattern"};
  require_room_for(info);
  if (type == "phantom") return {cast_source(head_phantom(info.size), dtype), "a made-up head"};
  if (type == "phantom-labels")
    return {cast_source(head_phantom(info.size, Kind::labels), dtype), "the tissues of a made-up head"};
  info.dtype = holds_exactly(DType::float32, dtype) ? DType::float32 : DType::float64;
  return {cast_source(type == "ramp" ? ramp(info, settings, context) : drawn(info, settings), dtype),
          text("{} from {} to {}", type, settings.number("start"), settings.number("end"))};
}

Parameter pattern_dtype() {
  Parameter dtype = dtype_parameter("");
  dtype.help =
      "The output's type: auto is int16 for the phantom and float32 for the rest. Integers are rounded.";
  std::erase(dtype.choices, "same");
  return dtype;
}

}  // namespace

FilterSpec pattern_filter() {
  // The distance between two such values still fits float32.
  constexpr Range values{-1e38, 1e38};
  return {
      .id = "pattern",
      .title = "Pattern",
      .topic = Topic::looking,
      .summary = "Make a ramp, a test pattern, or a head phantom and its labels",
      .other_names = "generate, checkerboard, synthetic",
      .description =
          "An impulse shows a filter's weights, a ramp its shift, and stripes or a zone plate its "
          "aliasing. Voxels are 1 mm, but the phantom always spans 200 x 240 x 200 mm and has "
          "intensities of its own.",
      .role = FilterRole::generate,
      .effect = always<Effect::grid>,
      .parameters =
          {
              {.name = "type",
               .label = "Pattern",
               .help = "What to draw.",
               .type = ParameterType::choice,
               .default_value = "phantom",
               .choices = {"phantom", "phantom-labels", "ramp", "impulse", "stripes", "checkerboard",
                           "zone-plate"}},
              {.name = "size",
               .label = "Size",
               .help = "The number of voxels. Two numbers make a 2D image.",
               .type = ParameterType::per_axis,
               .default_value = Numbers{128},
               .range = Range::counting(1)},
              {.name = "start",
               .label = "Start",
               .help = "The ramp's first value, or the background.",
               .default_value = 0.0,
               .range = values,
               .applies = has_levels},
              {.name = "end",
               .label = "End",
               .help = "The ramp's last value, or the foreground.",
               .default_value = 1.0,
               .range = values,
               .applies = has_levels},
              {.name = "axis",
               .label = "Axis",
               .help = "The axis along which a ramp or stripes change.",
               .type = ParameterType::choice,
               .default_value = "x",
               .choices = {"x", "y", "z"},
               .applies = only_for({"ramp", "stripes"})},
              {.name = "width",
               .label = "Width",
               .help = "The width of a stripe or a square.",
               .unit = "voxels",
               .default_value = 8.0,
               .range = Range::counting(1),
               .applies = only_for({"stripes", "checkerboard"})},
              pattern_dtype(),
          },
      .examples = {{"head.nii.gz", "a scan to try things on"},
                   {"tissues.nii.gz --type phantom-labels", "five of its tissues, with their names"},
                   {"ramp.npy --type ramp --size 5,1 --start 1 --end 5", "1, 2, 3, 4, 5"},
                   {"rings.png --type zone-plate --size 512,512 --end 255 --dtype uint8",
                    "a test of aliasing"}},
      .apply = pattern,
  };
}

}  // namespace voxscope
