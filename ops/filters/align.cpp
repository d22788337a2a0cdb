#include <algorithm>

#include "core/data/components.h"
#include "core/data/field_of_view.h"
#include "ops/filters/filters.h"
#include "ops/resample/motion.h"
#include "ops/resample/resample_grid.h"
#include "ops/resample/turn.h"

namespace voxscope {
namespace {

constexpr std::array point_names{"ac", "pc", "midline"};
// Those that mean what they do for resample.
constexpr std::array sampling_names{"method", "label-method", "antialias", "fill", "dtype"};
// NIfTI's code for a space that is no longer the scanner's.
constexpr int aligned_space = 2;

bool has_points(const Settings& settings) {
  return std::ranges::any_of(point_names, [&](const char* name) { return settings.has(name); });
}

bool samples(const Settings& settings) {
  return !settings.is_on("header-only");
}

bool is_zero(const Settings& settings, const std::string& name) {
  return !settings.has(name) ||
         std::ranges::all_of(settings.numbers(name), [](double one) { return one == 0; });
}

Vec3 point_from(const Settings& settings, const std::string& name, const ImageInfo& input) {
  if (!settings.has(name))
    fail(ErrorCode::missing_argument, "{} is missing; ac, pc and midline go together", option(name));
  const Numbers& given = settings.numbers(name);
  if (given.size() == 1 && given[0] != 0)
    fail(ErrorCode::bad_argument, "{} is {}; use x,y,z in millimetres", name, given[0]);
  return {given[0], given[given.size() > 1 ? 1 : 0],
          given.size() == 2 ? (name == "shift" ? 0 : centre_of(input)[2]) : given.back()};
}

Vec3 chosen_angles(const Settings& settings, const ImageInfo& input) {
  const Numbers& given = settings.numbers("rotate");
  const auto thin = std::ranges::find_last(input.size, 1);
  Vec3 angles{};
  if (given.size() == 3) return settings.per_axis("rotate");
  if (given.size() == 1 && !thin.empty()) {
    angles[input.geometry.nearest_patient_axes()[thin.begin() - input.size.begin()]] = given[0];
  } else if (!is_zero(settings, "rotate")) {
    fail(ErrorCode::bad_argument, "rotate is {}; use {}", settings.words("rotate"),
         thin.empty() ? "an angle about each of x, y and z, such as 0,0,15" : "one angle for a picture");
  }
  return angles;
}

Geometry chosen_motion(const Settings& settings, const ImageInfo& input) {
  Geometry motion;
  if (has_points(settings)) {
    if (!is_zero(settings, "rotate") || !is_zero(settings, "shift") || settings.has("about"))
      fail(ErrorCode::bad_argument,
           "ac, pc and midline take the place of rotate, about and shift; give one kind");
    const Vec3 ac = point_from(settings, "ac", input);
    const Vec3 pc = point_from(settings, "pc", input);
    motion = onto_midline(ac, pc, point_from(settings, "midline", input));
  } else {
    motion = turn_by(chosen_angles(settings, input),
                     settings.has("about") ? point_from(settings, "about", input) : centre_of(input));
    motion.origin = motion.origin + point_from(settings, "shift", input);
  }
  if (input.size[2] == 1 && !input.oriented && motion.axes[2][2] < 1 - 1e-9)
    fail(ErrorCode::bad_argument, "a picture turns only in its plane; give {} one angle", option("rotate"));
  return motion;
}

ImageInfo in_aligned_space(ImageInfo info) {
  if (info.oriented) info.nifti.sform_code = info.nifti.qform_code = aligned_space;
  // The extents of bare arrays are matched by this, and a scan's file was in another space.
  info.stored_grid = info.has_spacing ? std::nullopt : std::optional(info.stored_grid.value_or(info.grid()));
  return info;
}

Outcome with_new_header(const SourcePtr& input, const Geometry& motion) {
  const ImageInfo& before = input->info();
  if (!before.oriented)
    fail(ErrorCode::bad_argument, "the input has no orientation to change; leave out {}",
         option("header-only"));
  Outcome outcome{.method = "only the header changes", .motion = Motion{motion}};
  ImageInfo after = in_aligned_space(before);
  after.geometry = compose(motion, before.geometry);
  outcome.notices = turn_directions(*outcome.motion, after);
  outcome.image = with_vectors_in(with_info(input, after), before.meaning.basis.value_or(lps_basis));
  return outcome;
}

Outcome align(const SourcePtr& input, const Settings& settings, const Context& context) {
  const Geometry motion = chosen_motion(settings, input->info());
  if (!samples(settings)) return with_new_header(input, motion);
  ImageInfo straight = straight_around(in_aligned_space(input->info()), motion);
  if (settings.has("spacing")) {
    const ResampleGrid grid =
        resample_grid(straight, {{{"spacing", settings.value("spacing")}, {"anchor", "center"}}});
    std::tie(straight.size, straight.geometry) = std::tie(grid.size, grid.geometry);
  }
  const FilterSpec& resample = filter_named("resample");
  Settings onto{{{"like", ImageArgument{"the straight grid", grid_source(straight)}},
                 {"transform", moves_of(filter_named("align"), settings, input->info())}}};
  for (const char* name : sampling_names) onto.values[name] = settings.value(name);
  // A turn alone loses no detail to average over.
  if (!settings.has("spacing")) onto.values["antialias"] = false;
  Outcome outcome = resample.apply(input, complete(resample, onto), context);
  constexpr std::string_view through = ", through an affine transform";
  outcome.method.erase(outcome.method.find(through), through.size());
  return outcome;
}

Parameter point(const std::string& name, const std::string& label, const std::string& help) {
  return {.name = name,
          .label = label,
          .help = help,
          .type = ParameterType::per_axis,
          .unit = "mm",
          .range = {-1e9, 1e9},
          .is_point = true};
}

}  // namespace

FilterSpec resample_filter();

FilterSpec align_filter() {
  const FilterSpec resample = resample_filter();
  std::vector<Parameter> parameters{
      {.name = "rotate",
       .label = "Rotate",
       .help = "Turn right-handed about the fixed LPS axes: x, then y, then z. One number turns a picture "
               "clockwise.",
       .type = ParameterType::per_axis,
       .unit = "degrees",
       .default_value = Numbers{0},
       .range = {-1e6, 1e6},
       .applies =
           [](const Settings& settings) { return !has_points(settings) || !is_zero(settings, "rotate"); }},
      {.name = "shift",
       .label = "Shift",
       .help = "Move along the LPS axes, after the turn.",
       .type = ParameterType::per_axis,
       .unit = "mm",
       .default_value = Numbers{0},
       .range = {-1e9, 1e9},
       .applies =
           [](const Settings& settings) { return !has_points(settings) || !is_zero(settings, "shift"); }},
      point("about", "About", "The point in LPS to turn about. By default the image's centre."),
      point("ac", "AC",
            "In place of those: the point that goes to the origin, such as the anterior commissure."),
      point("pc", "PC", "The point that comes to lie straight behind it."),
      point("midline", "Midline", "A point above those two, which comes to lie in the plane x = 0."),
      {.name = "header-only",
       .label = "Header only",
       .help = "Leave the voxels as they are, and say that they lie elsewhere.",
       .type = ParameterType::flag,
       .default_value = false,
       .suits = [](const ImageInfo& input) { return input.oriented; }},
      *resample.parameter("spacing")};
  for (const char* name : sampling_names) parameters.push_back(*resample.parameter(name));
  for (Parameter& parameter : std::span(parameters).last(1 + sampling_names.size())) {
    parameter.group = "";
    parameter.applies = [needs_spacing = parameter.name == "antialias"](const Settings& settings) {
      return samples(settings) && (!needs_spacing || settings.has("spacing"));
    };
  }
  return {
      .id = "align",
      .title = "Align",
      .topic = Topic::grids,
      .summary = "Turn and shift a scan, by angles or by three points",
      .other_names = "rotate, turn, tilt, oblique, AC-PC, ACPC, straighten, level, shift, translate, rigid",
      .description =
          "The anatomy moves rigidly, and is interpolated once, onto a straight grid that holds all of it. A "
          "quarter turn blends nothing. Vectors and diffusion gradients turn too.",
      .keeps_quantity = true,
      .resamples = true,
      .effect =
          [](const Settings& settings) {
            return samples(settings) ? Effect::interpolation : Effect::placement;
          },
      .motion = chosen_motion,
      .suit_kind = resample.suit_kind,
      .input_use =
          [](const Settings& settings) { return samples(settings) ? InputUse::repeatedly : InputUse::once; },
      .parameters = parameters,
      .examples = {{"t1.nii.gz turned.nii.gz --rotate 10,0,-5 --save-transform turn.tfm",
                    "with a transform for ITK"},
                   {"t1.nii.gz acpc.nii.gz --ac 0,-2,1 --pc 1,23,-3 --midline 2,10,40", "straighten a head"},
                   {"photo.png level.png --rotate -3", "level a photograph"}},
      .apply = align};
}

}  // namespace voxscope
