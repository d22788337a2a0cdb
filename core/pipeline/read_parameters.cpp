#include "core/pipeline/read_parameters.h"

#include <algorithm>

#include "core/base/text.h"

namespace voxscope {

const std::vector<Parameter>& read_parameters() {
  static const std::vector<Parameter> parameters = [] {
    std::vector<std::string> dtypes;
    for (const DType dtype : number_dtypes()) dtypes.push_back(name(dtype));
    return std::vector<Parameter>{
        {.name = "kind",
         .help = "Treat the input as intensities or as labels, whatever it looks like.",
         .type = ParameterType::choice,
         .choices = {"image", "labels"}},
        {.name = "axes",
         .help = "Name an array's axes, slowest first, from t (frames), c (channels), z, y and x: yxc.",
         .type = ParameterType::text},
        {.name = "member",
         .help = "The image to read, if there are several: a tensor of an archive, a volume of a DICOM "
                 "folder, a series' UID, or a structure's name.",
         .type = ParameterType::text},
        {.name = "suv", .help = "Read a DICOM PET series as body-weight SUV.", .type = ParameterType::flag},
        {.name = "raw-shape",
         .help = "Read a file with no header as an array of this shape, slowest axis first: Z,Y,X.",
         .type = ParameterType::list,
         .range = Range::counting(1)},
        {.name = "raw-dtype",
         .help = "Its little-endian elements.",
         .type = ParameterType::choice,
         .choices = dtypes},
        {.name = "bits-of",
         .help = "The type of an array whose bits were saved as integers of the same width.",
         .type = ParameterType::choice,
         .choices = {"bfloat16", "float16", "float32"}},
        {.name = "stored-layout",
         .help = "The Ascend layout that an array is stored in.",
         .type = ParameterType::choice,
         .choices = {"NC1HWC0", "NDC1HWC0", "FRACTAL_NZ"}},
        {.name = "true-shape",
         .help = "The shape of such an array without its padding: N,C,H,W.",
         .type = ParameterType::list,
         .range = Range::counting(1)}};
  }();
  return parameters;
}

ReadOptions read_options_from(const Settings& settings, ReadOptions options) {
  if (settings.has("kind")) options.kind = settings.choice("kind") == "labels" ? Kind::labels : Kind::image;
  if (settings.has("axes")) options.axes = settings.choice("axes");
  if (settings.has("member")) options.member = settings.choice("member");
  if (settings.has("suv")) options.suv = settings.flag("suv");
  if (settings.has("raw-shape")) options.raw_shape.assign_range(settings.numbers("raw-shape"));
  if (settings.has("raw-dtype")) options.raw_dtype = dtype_named(settings.choice("raw-dtype"));
  if (settings.has("bits-of")) options.bits_of = dtype_named(settings.choice("bits-of"));
  if (settings.has("stored-layout")) options.stored_layout = settings.choice("stored-layout");
  if (settings.has("true-shape")) options.true_shape.assign_range(settings.numbers("true-shape"));
  return options;
}

Settings settings_of(const ReadOptions& options) {
  Settings settings;
  if (options.kind) settings.values["kind"] = name(*options.kind);
  if (!options.axes.empty()) settings.values["axes"] = options.axes;
  if (!options.member.empty()) settings.values["member"] = options.member;
  if (options.suv) settings.values["suv"] = true;
  if (!options.raw_shape.empty()) settings.values["raw-shape"] = Numbers(std::from_range, options.raw_shape);
  if (options.raw_dtype) settings.values["raw-dtype"] = name(*options.raw_dtype);
  if (options.bits_of) settings.values["bits-of"] = name(*options.bits_of);
  if (!options.stored_layout.empty()) settings.values["stored-layout"] = options.stored_layout;
  if (!options.true_shape.empty())
    settings.values["true-shape"] = Numbers(std::from_range, options.true_shape);
  return settings;
}

std::string with_read_options_of(const std::string& name, const std::string& message) {
  return with_options_spelt(message, [&](std::string_view advised, std::string_view value) {
    const bool reads = std::ranges::contains(read_parameters(), advised, &Parameter::name);
    return option(text("{}{}", reads ? name + '-' : "", advised), value);
  });
}

}  // namespace voxscope
