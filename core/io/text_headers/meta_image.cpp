// ITK's MetaIO loses the field after a comment or a short list, reads "2,5" as 2 and a word as 0, and reports
// success each time. Catching those means parsing every field, so the header is parsed here alone.

#include <algorithm>
#include <cmath>

#include "core/data/error.h"
#include "core/io/arrays/array_axes.h"
#include "core/io/text_headers/payload.h"
#include "core/io/text_headers/text_header.h"
#include "core/io/units.h"

namespace voxscope {
namespace {

// MET_LONG has 32 bits on every system. A type is written under its first name.
constexpr std::array<std::pair<std::string_view, DType>, 12> type_names{{
    {"MET_UCHAR", DType::uint8},
    {"MET_CHAR", DType::int8},
    {"MET_USHORT", DType::uint16},
    {"MET_SHORT", DType::int16},
    {"MET_UINT", DType::uint32},
    {"MET_INT", DType::int32},
    {"MET_ULONG_LONG", DType::uint64},
    {"MET_LONG_LONG", DType::int64},
    {"MET_FLOAT", DType::float32},
    {"MET_DOUBLE", DType::float64},
    {"MET_ULONG", DType::uint32},
    {"MET_LONG", DType::int32},
}};

bool starts_as_meta_image(std::string_view head) {
  return std::ranges::any_of(split(without_byte_order_mark(head), '\n'), [](std::string_view line) {
    const std::string key = lowercase(trim(line.substr(0, line.find('='))));
    return line.contains('=') && (key == "objecttype" || key == "ndims");
  });
}

HeaderFields read_fields(InputFile& file) {
  HeaderFields fields;
  while (!fields.has("ElementDataFile")) {
    const std::optional<std::string> line = read_header_line(file);
    if (!line) fail(ErrorCode::bad_file, "the header is truncated: its last field must be ElementDataFile");
    const auto equals = line->find_first_of("=:");
    if (line->starts_with('#') || equals == std::string::npos) continue;
    fields.add(line->substr(0, equals), line->substr(equals + 1));
  }
  return fields;
}

// Several fields have more than one name.
std::string_view first_given(const HeaderFields& fields, const std::vector<std::string_view>& names) {
  const auto given = std::ranges::find_if(names, [&](std::string_view field) { return fields.has(field); });
  return given == names.end() ? names.front() : *given;
}

bool flag(const HeaderFields& fields, std::string_view field, bool fallback) {
  const std::string value = fields.keyword(field);
  if (value.empty()) return fallback;
  if (!std::string_view("tf10").contains(value[0])) {
    fail(ErrorCode::bad_file, "the header's {} is malformed; it should be True or False", field);
  }
  return value[0] == 't' || value[0] == '1';
}

Payload payload_of(const HeaderFields& fields, Index rank, InputFile& file) {
  std::string type = lowercase(fields.value("ElementType"));
  if (type.ends_with("_array")) type.resize(type.rfind('_'));
  const auto* known =
      std::ranges::find_if(type_names, [&](const auto& row) { return lowercase(row.first) == type; });
  if (known == type_names.end())
    fail(ErrorCode::bad_file, "the data type {:?} is not supported", type.substr(0, 30));
  const bool big =
      flag(fields, first_given(fields, {"BinaryDataByteOrderMSB", "ElementByteOrderMSB"}), false);
  Payload payload{.encoding = {known->second, big ? std::endian::big : std::endian::little},
                  .shape = fields.integers("DimSize", rank, 1),
                  .is_text = !flag(fields, "BinaryData", true),
                  .packing = flag(fields, "CompressedData", false) ? Packing::wrapped : Packing::none};
  const bool local = fields.keyword("ElementDataFile") == "local";
  if (!local) payload.file_names = data_file_names(fields.value("ElementDataFile"), payload.shape, file);
  std::ranges::reverse(payload.shape);
  constexpr std::string_view channels = "ElementNumberOfChannels";
  payload.shape.push_back(fields.has(channels) ? fields.integers(channels, 1, 1)[0] : 1);
  if (fields.has("HeaderSize")) payload.skipped_bytes = fields.integers("HeaderSize", 1, -1)[0];
  // It counts from the start of the file, and so takes in this header.
  if (local && payload.skipped_bytes > 0)
    payload.skipped_bytes = std::max<Index>(0, payload.skipped_bytes - file.position());
  return payload;
}

void set_geometry(ImageInfo& info, const HeaderFields& fields, Index rank) {
  const auto spacing = within("spacing", [&] {
    return fields.numbers(first_given(fields, {"ElementSpacing", "ElementSize"}), rank, 1);
  });
  const auto origin = fields.numbers(first_given(fields, {"Offset", "Origin", "Position"}), rank, 0);
  const std::string_view matrix_field = first_given(fields, {"TransformMatrix", "Rotation", "Orientation"});
  const auto matrix = fields.numbers(matrix_field, rank * rank, 0);
  const double unit = millimetres_in(fields.keyword("DistanceUnits")).value_or(1);
  const Index spatial = std::min<Index>(rank, 3);
  for (Index axis = 0; axis < spatial; ++axis) {
    // One below 0 reverses its axis.
    if (!(std::abs(spacing[axis]) > 0)) {
      fail(ErrorCode::bad_file, "the spacing along {} is {}; it must be a length", "xyz"[axis],
           spacing[axis]);
    }
    Vec3& step = info.geometry.axes[axis];
    if (fields.has(matrix_field)) std::copy_n(&matrix[axis * rank], spatial, step.begin());
    step = spacing[axis] * unit * step;
    info.geometry.origin[axis] = origin[axis] * unit;
  }
  complete_axes(info.geometry, spatial);
  if (rank == 4 && std::isfinite(spacing[3]) && spacing[3] > 0 && flag(fields, "TimeStepKnown", true)) {
    info.frame_step = spacing[3];
  }
  // ITK writes "????" for every 4D image, whatever it knows.
  info.oriented = rank >= 3 && fields.has(matrix_field) && fields.keyword("AnatomicalOrientation") != "???";
}

ImageFile open_meta_image(const std::filesystem::path& path, const ReadOptions& /*options*/,
                          const Context& /*context*/) {
  InputFile file(path);
  const HeaderFields fields = read_fields(file);
  const Index rank = fields.integers("NDims", 1, 1)[0];
  if (rank > 4) fail(ErrorCode::bad_file, "it has {} axes; at most 4 are supported, and channels", rank);
  const Payload payload = payload_of(fields, rank, file);
  auto [info, axes, notices, named] =
      array_layout(payload.encoding.dtype, payload.shape, std::string("tzyxc").substr(4 - rank));
  set_geometry(info, fields, rank);
  info.colour = info.dtype == DType::uint8 && (info.channels == 3 || info.channels == 4);
  if (info.channels == std::min<Index>(rank, 3) && rank > 1 && is_floating(info.dtype)) {
    info.meaning.components = Components::vector;
    info.meaning.basis = lps_basis;
  }
  return payload_file(file, payload, info, axes);
}

// MetaImage names the side that each axis starts from.
std::string orientation_letters(const ImageInfo& info) {
  if (!info.oriented) return "???";
  return info.geometry.sampled({}, {-1, -1, -1}).orientation_code() + (info.frames > 1 ? "?" : "");
}

Written write_meta_image(const Source& source, DType dtype, Sink& sink, const Context& context) {
  const ImageInfo& info = source.info();
  const Index rank = info.frames > 1 ? 4 : 3;
  Shape sizes(rank, info.frames);
  std::vector<double> spacing(rank, info.frame_step > 0 ? info.frame_step : 1);
  std::vector<double> origin(rank);
  std::vector<double> matrix(rank * rank);
  matrix.back() = 1;
  for (int axis = 0; axis < 3; ++axis) {
    sizes[axis] = info.size[axis];
    spacing[axis] = info.geometry.spacing()[axis];
    origin[axis] = info.geometry.origin[axis];
    std::ranges::copy(normalized(info.geometry.axes[axis]), &matrix[axis * rank]);
  }
  sink.write_text(
      text("ObjectType = Image\nNDims = {}\nBinaryData = True\nBinaryDataByteOrderMSB = False\n"
           "CompressedData = False\nTransformMatrix = {}\nOffset = {}\nAnatomicalOrientation = {}\n"
           "ElementSpacing = {}\n{}DimSize = {}\nElementNumberOfChannels = {}\nElementType = {}\n"
           "ElementDataFile = LOCAL\n",
           rank, exact_numbers(matrix, " "), exact_numbers(origin, " "), orientation_letters(info),
           exact_numbers(spacing, " "), rank == 4 && info.frame_step == 0 ? "TimeStepKnown = False\n" : "",
           join(sizes, " "), info.channels,
           std::ranges::find(type_names, dtype, &std::pair<std::string_view, DType>::second)->first));
  write_raw(source, dtype, ChannelOrder::within_voxels, sink, context);
  return {{Property::spacing, Property::origin, Property::orientation, Property::time_step}};
}

}  // namespace

Format meta_image_format() {
  return {.name = "MetaImage",
          .extensions = {".mha"},
          .detached_extensions = {".mhd"},
          .dtypes = c_dtypes(),
          .recognises = [](const Probe& probe) { return starts_as_meta_image(probe.head()); },
          .open = open_meta_image,
          .write = write_meta_image,
          .arrange = arranged_for_itk};
}

}  // namespace voxscope
