// ITK's NrrdIO reads the spacing "2,5" as 2 without complaint, follows the C locale, and overruns its stack
// on a line of 5000 letters. Catching those means parsing every field, so the header is parsed here alone.

#include <algorithm>
#include <cmath>

#include "core/data/error.h"
#include "core/io/arrays/array_axes.h"
#include "core/io/files/gzip_sink.h"
#include "core/io/text_headers/nrrd_keys.h"
#include "core/io/text_headers/payload.h"
#include "core/io/text_headers/text_header.h"
#include "core/io/units.h"

namespace voxscope {
namespace {

// The first spelling is the one written.
constexpr std::array<std::pair<std::string_view, DType>, 10> type_names{{
    {"uint8,uint8_t,uchar,unsigned char", DType::uint8},
    {"int8,int8_t,signed char", DType::int8},
    {"uint16,uint16_t,ushort,unsigned short,unsigned short int", DType::uint16},
    {"int16,int16_t,short,short int,signed short,signed short int", DType::int16},
    {"uint32,uint32_t,uint,unsigned int", DType::uint32},
    {"int32,int32_t,int,signed int", DType::int32},
    {"uint64,uint64_t,ulonglong,unsigned long long,unsigned long long int", DType::uint64},
    {"int64,int64_t,longlong,long long,long long int,signed long long,signed long long int", DType::int64},
    {"float", DType::float32},
    {"double", DType::float64},
}};

bool is_one_of(std::string_view word, std::string_view choices) {
  return std::ranges::contains(split(choices, ','), word);
}

HeaderFields read_fields(InputFile& file, nrrd::Keys& keys) {
  HeaderFields fields;
  read_header_line(file);
  for (auto line = read_header_line(file); line && !line->empty(); line = read_header_line(file)) {
    const auto colon = line->find(':');
    if (line->starts_with('#') || colon == std::string::npos) continue;
    if (line->substr(colon, 2) == ":=") {
      keys[std::string(trim(line->substr(0, colon)))] = trim(line->substr(colon + 2));
    } else {
      fields.add(line->substr(0, colon), line->substr(colon + 1));
    }
    // The names take the rest of the file.
    if (fields.has("data file") && (fields.value("data file") + ' ').starts_with("LIST ")) break;
  }
  return fields;
}

Payload payload_of(const HeaderFields& fields, InputFile& file) {
  const std::string type = lowercase(fields.value("type"));
  const auto* known =
      std::ranges::find_if(type_names, [&](const auto& row) { return is_one_of(type, row.first); });
  if (known == type_names.end())
    fail(ErrorCode::bad_file, "the data type {:?} is not supported", type.substr(0, 30));
  const std::string encoding = lowercase(fields.value("encoding"));
  Payload payload{.encoding = {.dtype = known->second},
                  .shape = fields.integers("sizes", fields.integers("dimension", 1, 1)[0], 1),
                  .is_text = is_one_of(encoding, "ascii,text,txt")};
  if (is_one_of(encoding, "gzip,gz")) payload.packing = Packing::wrapped;
  if (is_one_of(encoding, "bzip2,bz2")) payload.packing = Packing::bzip2;
  if (!payload.is_text && payload.packing == Packing::none && encoding != "raw") {
    fail(ErrorCode::bad_file, "the encoding {:?} is not supported; save it as raw, gzip, bzip2 or ascii",
         encoding.substr(0, 30));
  }
  if (payload.shape.size() > image_rank) {
    fail(ErrorCode::bad_file, "it has {} axes; at most 5 are supported", payload.shape.size());
  }
  if (fields.has("data file"))
    payload.file_names = data_file_names(fields.value("data file"), payload.shape, file);
  std::ranges::reverse(payload.shape);
  if (!payload.is_text && size_of(known->second) > 1 && !is_one_of(fields.keyword("endian"), "little,big")) {
    fail(ErrorCode::bad_file,
         "the header does not give the byte order; add \"endian: little\" or \"endian: big\"");
  }
  if (fields.keyword("endian") == "big") payload.encoding.byte_order = std::endian::big;
  if (fields.has("line skip")) payload.skipped_lines = fields.integers("line skip", 1, 0)[0];
  if (fields.has("byte skip")) {
    const Index skipped = fields.integers("byte skip", 1, -1)[0];
    (payload.packing != Packing::none ? payload.skipped_inflated_bytes : payload.skipped_bytes) = skipped;
  }
  return payload;
}

// The `count` items of a field: bare words, "quoted strings" or (vectors), without their marks. All are empty
// if the field is missing.
std::vector<std::string> items_of(const HeaderFields& fields, std::string_view field, Index count) {
  if (!fields.has(field)) return std::vector<std::string>(count);
  std::vector<std::string> items;
  const std::string line = fields.keyword(field);
  for (std::string_view rest = line; !rest.empty();) {
    const bool marked = rest[0] == '(' || rest[0] == '"';
    const auto end =
        std::min(marked ? rest.find(rest[0] == '(' ? ')' : '"', 1) : rest.find_first_of(" \t"), rest.size());
    items.emplace_back(rest.substr(0, end).substr(marked ? 1 : 0));
    rest = trim(rest.substr(std::min(end + 1, rest.size())));
  }
  if (std::ssize(items) != count) {
    fail(ErrorCode::bad_file, "the header's {} is malformed: it has {} items, and should have {}", field,
         items.size(), count);
  }
  return items;
}

double length_unit(const std::string& unit) {
  if (is_one_of(unit, ",???,pixel,pixels,voxel,voxels")) return 1;
  const std::optional<double> size = millimetres_in(unit);
  if (!size)
    fail(ErrorCode::bad_file, "the unit {:?} is not a known length; use m, cm, mm, um or nm",
         unit.substr(0, 30));
  return *size;
}

// The coordinates in which the directions and the origin are given.
struct Space {
  Index rank = 0;
  bool anatomical = false;
  /// Takes each coordinate to LPS millimetres, or to seconds. 0 if the time has no known unit.
  std::array<double, 4> factors{1, 1, 1, 1};

  std::array<double, 4> parse(std::string vector, std::string_view field) const {
    std::ranges::replace(vector, ',', ' ');
    std::array<double, 4> converted{};
    std::ranges::transform(parse_numbers(vector, rank, field), factors, converted.begin(), std::multiplies{});
    return converted;
  }
};

Space space_of(const HeaderFields& fields) {
  Space space;
  if (std::string named = fields.keyword("space"); !named.empty()) {
    std::erase_if(named, [](char letter) { return letter == '-' || letter == ' '; });
    space.rank = named.ends_with("time") || is_one_of(named, "rast,last,lpst") ? 4 : 3;
    const bool ras = named.starts_with("ras") || named.starts_with("rightanteriorsuperior");
    const bool las = named.starts_with("las") || named.starts_with("leftanteriorsuperior");
    space.anatomical = ras || las || named.starts_with("lps") || named.starts_with("leftposteriorsuperior");
    if (!space.anatomical && !named.starts_with("scannerxyz") && !named.starts_with("3d")) {
      fail(ErrorCode::bad_file, "the space {:?} is not one that NRRD defines",
           fields.value("space").substr(0, 40));
    }
    space.factors = {ras ? -1.0 : 1.0, ras || las ? -1.0 : 1.0, 1, 1};
  } else if (fields.has("space directions")) {
    space.rank = fields.integers("space dimension", 1, 1)[0];
    if (space.rank > 4)
      fail(ErrorCode::bad_file, "its space has {} dimensions; at most 4 are supported", space.rank);
  }
  if (space.rank == 0 || !fields.has("space units")) return space;
  for (int i = 0; const std::string& unit : items_of(fields, "space units", space.rank)) {
    space.factors[i] *= i < 3 ? length_unit(unit) : seconds_in(unit).value_or(0);
    ++i;
  }
  return space;
}

// Teem holds a vector that is not there as NaN, and some programs write it so.
bool is_absent(std::string_view vector) {
  return vector == "none" || std::ranges::all_of(split(vector, ','), [](std::string_view part) {
           return part == "nan" || part == "-nan";
         });
}

struct Axis {
  std::string kind;
  std::string direction;
  std::string unit;
  double spacing = 0;
  double lowest = 0;
  bool node_centred = false;

  bool has_direction() const { return !direction.empty() && !is_absent(direction); }
};

std::vector<Axis> axes_of(const HeaderFields& fields, Index rank) {
  const auto kinds = items_of(fields, "kinds", rank);
  const auto directions = items_of(fields, "space directions", rank);
  const auto units = items_of(fields, "units", rank);
  const auto centres = items_of(fields, fields.has("centers") ? "centers" : "centerings", rank);
  const auto spacings = fields.numbers("spacings", rank, NAN);
  const auto lowest = fields.numbers("axis mins", rank, NAN);
  std::vector<Axis> axes;
  for (Index i = 0; i < rank; ++i) {
    axes.push_back({kinds[i], directions[i], units[i], spacings[i], lowest[i], centres[i] == "node"});
  }
  return axes;
}

// A letter from "xyztc" for each axis, fastest first.
std::string axis_letters(const std::vector<Axis>& axes) {
  const bool some_spacing =
      std::ranges::any_of(axes, [](const Axis& axis) { return !std::isnan(axis.spacing); });
  std::string letters;
  for (const Axis& axis : axes) {
    const bool unstated = is_one_of(axis.kind, ",???,none");
    const bool domain = axis.direction.empty() ? is_one_of(axis.kind, "domain,space") ||
                                                     (unstated && !(some_spacing && std::isnan(axis.spacing)))
                                               : axis.has_direction();
    const std::string_view choices = axis.kind == "time" ? "t" : (domain ? "xyzt" : "ct");
    const auto unused = choices.find_first_not_of(letters);
    if (unused == std::string_view::npos) {
      fail(ErrorCode::bad_file,
           "its axes are not supported: an image has three in space, frames and channels");
    }
    letters += choices[unused];
  }
  return letters;
}

void set_geometry(ImageInfo& info, const HeaderFields& fields, const std::vector<Axis>& axes,
                  const std::string& letters) {
  const Space space = space_of(fields);
  Index directed = 0;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const Axis& axis = axes[i];
    const auto step =
        axis.has_direction() ? space.parse(axis.direction, "space directions") : std::array<double, 4>{};
    const int xyz = letters[i] - 'x';
    if (letters[i] == 't') {
      const double unit = axis.unit.empty() ? 1 : seconds_in(axis.unit).value_or(0);
      const double seconds = axis.has_direction() ? step[3] : axis.spacing * unit;
      if (std::isfinite(seconds) && seconds > 0) info.frame_step = seconds;
    } else if (xyz >= 0 && axis.has_direction()) {
      info.geometry.axes[xyz] = {step[0], step[1], step[2]};
      ++directed;
    } else if (xyz >= 0 && !std::isnan(axis.spacing)) {
      const double unit = length_unit(axis.unit);
      info.geometry.axes[xyz][xyz] = axis.spacing * unit;
      if (!std::isnan(axis.lowest))
        info.geometry.origin[xyz] = (axis.lowest + (axis.node_centred ? 0 : axis.spacing / 2)) * unit;
    }
  }
  if (directed > 0) complete_axes(info.geometry, directed);
  if (space.rank > 0 && fields.has("space origin") && !is_absent(items_of(fields, "space origin", 1)[0])) {
    const auto origin = space.parse(items_of(fields, "space origin", 1)[0], "space origin");
    info.geometry.origin = {origin[0], origin[1], origin[2]};
  }
  info.oriented = space.anatomical && directed > 0;
}

// What the components of vectors, tensors and gradients refer to.
Basis basis_of(const HeaderFields& fields) {
  Space space = space_of(fields);
  for (double& factor : space.factors) factor = std::copysign(1, factor);
  const bool stated = space.rank > 0 && fields.has("measurement frame");
  const auto columns =
      stated ? items_of(fields, "measurement frame", space.rank) : std::vector<std::string>{};
  Basis basis = lps_basis;
  for (int axis = 0; axis < 3; ++axis) {
    basis[axis][axis] = space.factors[axis];
    if (axis >= std::ssize(columns) || is_absent(columns[axis])) continue;
    const auto column = space.parse(columns[axis], "measurement frame");
    basis[axis] = {column[0], column[1], column[2]};
  }
  within("measurement frame", [&] { check_geometry({.axes = basis}); });
  return basis;
}

// The first spelling is the one written.
constexpr std::array<std::tuple<std::string_view, Index, Components>, 5> component_kinds{{
    {"vector,3-vector,covariant-vector,3-gradient,3-normal,normal", 3, Components::vector},
    {"vector,2-vector,covariant-vector", 2, Components::vector},
    {"3D-symmetric-matrix", 6, Components::upper_triangle},
    {"3D-masked-symmetric-matrix", 7, Components::masked_triangle},
    {"3D-matrix", 9, Components::matrix},
}};

void read_meaning(ImageInfo& info, const HeaderFields& fields, const nrrd::Keys& keys,
                  const std::string& channel_kind) {
  info.colour = (info.channels == 3 || info.channels == 4) &&
                is_one_of(channel_kind, "rgb-color,rgba-color,3-color,4-color");
  for (const auto& [names, channels, components] : component_kinds) {
    // Values without a sign point nowhere.
    if (!is_one_of(channel_kind, lowercase(names)) || channels != info.channels ||
        !holds_exactly(info.dtype, DType::int8))
      continue;
    info.meaning.components = components;
    info.meaning.basis = basis_of(fields);
  }
  if (info.meaning.is_tensor()) info.set_kind(Kind::image, "it holds tensors");
  nrrd::read_segments(keys, info);
  if (!nrrd::is_diffusion(keys)) return;
  info.meaning.gradients = nrrd::read_gradients(keys, info.frames, basis_of(fields));
  info.set_kind(Kind::image, "it is a diffusion series");
}

ImageFile open_nrrd(const std::filesystem::path& path, const ReadOptions& /*options*/,
                    const Context& /*context*/) {
  InputFile file(path);
  nrrd::Keys keys;
  const HeaderFields fields = read_fields(file, keys);
  const Payload payload = payload_of(fields, file);
  const std::vector<Axis> axes = axes_of(fields, std::ssize(payload.shape));
  std::string letters = axis_letters(axes);
  if (nrrd::is_diffusion(keys) && !letters.contains('t')) std::ranges::replace(letters, 'c', 't');
  auto [info, stored, notices, named] =
      array_layout(payload.encoding.dtype, payload.shape, {letters.rbegin(), letters.rend()});
  set_geometry(info, fields, axes, letters);
  check_geometry(info.geometry);
  if (lowercase(file.path().filename().string()).contains(".seg.n"))
    info.set_kind(Kind::labels, "its name says so");
  read_meaning(info, fields, keys, letters.contains('c') ? axes[letters.find('c')].kind : "");
  return payload_file(file, payload, info, stored);
}

std::string channel_kind(const ImageInfo& info) {
  if (info.colour && info.channels > 2) return info.channels == 3 ? "RGB-color" : "RGBA-color";
  for (const auto& [names, channels, components] : component_kinds) {
    if (components == info.meaning.components) return std::string(split(names, ',')[0]);
  }
  return info.kind == Kind::labels ? "list" : "vector";
}

bool writes_gradients(const ImageInfo& info) {
  return has(info, Property::gradients) && info.channels == 1;
}

std::string meaning_lines(const ImageInfo& info) {
  std::string lines;
  if (info.frames == 1 ? info.meaning.is_tensor() && info.meaning.basis : writes_gradients(info)) {
    lines = "measurement frame:";
    for (const Vec3& v : info.meaning.basis.value_or(lps_basis))
      lines += text(" ({})", exact_numbers({v[0], v[1], v[2]}, ","));
    lines += '\n';
  }
  if (writes_gradients(info) && has(info, Property::time_step))
    lines += text("spacings: nan nan nan {}\n", info.frame_step);
  if (writes_gradients(info)) lines += nrrd::gradient_lines(info.meaning.gradients);
  return has(info, Property::segments) ? lines + nrrd::segment_lines(info) : lines;
}

// Frames are a fourth dimension of the space, since ITK reads any other kind of axis as channels. Those of a
// diffusion series are a list, as 3D Slicer wants them.
std::string nrrd_header(const ImageInfo& info, DType dtype) {
  const bool timed = info.frames > 1 && !writes_gradients(info);
  const auto vector = [&](const Vec3& v, double seconds) {
    return "(" + exact_numbers({v[0], v[1], v[2]}, ",") + (timed ? text(",{})", seconds) : ")");
  };
  Shape sizes;
  std::vector<std::string> kinds;
  std::vector<std::string> directions;
  const auto add_axis = [&](Index size, const std::string& kind, const std::string& direction) {
    sizes.push_back(size);
    kinds.push_back(kind);
    directions.push_back(direction);
  };
  if (info.channels > 1) add_axis(info.channels, channel_kind(info), "none");
  for (int axis = 0; axis < 3; ++axis)
    add_axis(info.size[axis], "domain", vector(info.geometry.axes[axis], 0));
  if (timed) add_axis(info.frames, "time", vector({}, info.frame_step > 0 ? info.frame_step : 1));
  if (!timed && info.frames > 1) add_axis(info.frames, "list", "none");

  const auto* type = std::ranges::find(type_names, dtype, &std::pair<std::string_view, DType>::second);
  const std::string space = info.oriented ? text("space: left-posterior-superior{}", timed ? "-time" : "")
                                          : text("space dimension: {}", timed ? 4 : 3);
  const std::string_view time_unit = info.frame_step > 0 ? " \"s\"" : " \"frame\"";
  return text(
      "NRRD0004\ntype: {}\ndimension: {}\n{}\nsizes: {}\nspace directions: {}\nkinds: {}\nendian: little\n"
      "encoding: gzip\nspace units: \"mm\" \"mm\" \"mm\"{}\nspace origin: {}\n{}\n",
      split(type->first, ',')[0], sizes.size(), space, join(sizes, " "), join(directions, " "),
      join(kinds, " "), timed ? time_unit : "", vector(info.geometry.origin, 0), meaning_lines(info));
}

Written write_nrrd(const Source& source, DType dtype, Sink& sink, const Context& context) {
  sink.write_text(nrrd_header(source.info(), dtype));
  GzipSink gzip(sink, context);
  write_raw(source, dtype, ChannelOrder::within_voxels, gzip, context);
  gzip.finish();
  using enum Property;
  Written written{{spacing, origin, orientation, time_step, segments}};
  if (source.info().frames == 1) written.kept.push_back(basis);
  if (!writes_gradients(source.info())) return written;
  written.kept.push_back(gradients);
  // NRRD has a frame's b-value only as the length of its vector.
  const Index undirected = std::ranges::count_if(
      source.info().meaning.gradients,
      [](const Gradient& gradient) { return gradient.b_value > 0 && length(gradient.direction) == 0; });
  if (undirected > 0) {
    written.notices.emplace_back(
        NoticeCode::not_kept,
        text("NRRD does not keep a b-value without a direction, so {} of the frames will be read as b = 0; "
             ".nii.gz would keep it",
             undirected));
  }
  return written;
}

}  // namespace

Format nrrd_format() {
  return {.name = "NRRD",
          .extensions = {".nrrd"},
          .detached_extensions = {".nhdr"},
          .dtypes = c_dtypes(),
          .recognises =
              [](const Probe& probe) { return without_byte_order_mark(probe.head()).starts_with("NRRD00"); },
          .open = open_nrrd,
          .write = write_nrrd,
          .arrange = arranged_for_itk,
          .sidecars = nullptr,
          .compresses = true};
}

}  // namespace voxscope
