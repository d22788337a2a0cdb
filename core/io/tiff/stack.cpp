#include "core/io/tiff/stack.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>
#include <pugixml.hpp>

#include "core/data/error.h"
#include "core/io/text_headers/text_header.h"
#include "core/io/units.h"

namespace voxscope::tiff {
namespace {

std::vector<Index> in_order(Index count) {
  std::vector<Index> pages(count);
  std::ranges::iota(pages, 0);
  return pages;
}

double planes_of(const Stack& stack) {
  return claimed_bytes(DType::uint8, {stack.frames, stack.slices, stack.channels});
}

void require_pages(double planes, Index pages) {
  if (planes <= static_cast<double>(pages)) return;
  fail(ErrorCode::bad_file,
       "the file is truncated, or is one of several: its description has {:.0f} planes, and it has {} pages",
       planes, pages);
}

Index count_field(const HeaderFields& fields, std::string_view field, Index fallback, Index lowest = 1) {
  return fields.has(field) ? fields.integers(field, 1, lowest)[0] : fallback;
}

void read_imagej_scale(const HeaderFields& fields, const Tags& tags, Stack& stack) {
  const std::string unit = fields.keyword("unit");
  if (millimetres_in(unit)) {
    for (int axis = 0; axis < 3; ++axis) {
      const double step = axis == 2 ? std::abs(fields.numbers("spacing", 1, 1)[0])
                                    : 1 / (tags.resolution[axis] > 0 ? tags.resolution[axis] : 1);
      const std::string own_unit = fields.keyword(text("{}unit", "xyz"[axis]));
      stack.spacing[axis] = step * millimetres_in(own_unit).value_or(*millimetres_in(unit));
    }
  } else if (!unit.empty() && !unit.starts_with("pixel")) {
    stack.notices.emplace_back(NoticeCode::uncertain_geometry,
                               "ImageJ's unit is not a known length, so the spacing is taken as 1 mm");
  }
  const double time_unit = fields.has("tunit") ? seconds_in(fields.value("tunit")).value_or(0) : 1;
  stack.frame_step = fields.numbers("finterval", 1, 0)[0] * time_unit;
}

Stack imagej_stack(const Tags& tags, const std::vector<Page>& pages) {
  HeaderFields fields;
  for (const std::string_view line : split(tags.description, '\n')) {
    if (line.contains('=')) fields.add(line.substr(0, line.find('=')), line.substr(line.find('=') + 1));
  }
  Stack stack{.frames = count_field(fields, "frames", 1),
              .channels = count_field(fields, "channels", 1),
              .described = true};
  const Index images = count_field(fields, "images", std::ssize(pages));
  stack.slices = count_field(fields, "slices", std::max<Index>(1, images / stack.frames / stack.channels));
  if (planes_of(stack) != static_cast<double>(images) || images < std::ssize(pages)) {
    fail(ErrorCode::bad_file,
         "the ImageJ description is inconsistent: {} channels, {} slices and {} frames, in {} images on {} "
         "pages",
         stack.channels, stack.slices, stack.frames, images, pages.size());
  }
  if (images == 1 || pages.size() > 1 || tags.plain_offset < 0) {
    require_pages(planes_of(stack), std::ssize(pages));
    stack.pages = in_order(images);
  }
  read_imagej_scale(fields, tags, stack);
  if (fields.has("cf")) {
    stack.offset_binary = pages[0].dtype == DType::uint16 && fields.value("cf") == "0" &&
                          fields.numbers("c0", 1, 0)[0] == -32768 && fields.numbers("c1", 1, 0)[0] == 1;
    if (!stack.offset_binary)
      stack.notices.emplace_back(NoticeCode::uncertain_values,
                                 "the values are as stored, without ImageJ's calibration function");
  }
  return stack;
}

// Whatever their namespace prefix.
std::vector<pugi::xml_node> children_named(const pugi::xml_node& parent, std::string_view wanted) {
  std::vector<pugi::xml_node> found;
  for (const pugi::xml_node& child : parent.children()) {
    const std::string_view full = child.name();
    if (full.substr(full.find(':') + 1) == wanted) found.push_back(child);
  }
  return found;
}

HeaderFields attributes_of(const pugi::xml_node& node) {
  HeaderFields fields;
  for (const pugi::xml_attribute& attribute : node.attributes())
    fields.add(attribute.name(), attribute.value());
  return fields;
}

// Follows the TiffData elements, each of which lays a run of pages along the planes.
std::vector<Index> ome_pages(const pugi::xml_node& pixels, const Stack& stack, Index page_count) {
  const std::string order = attributes_of(pixels).keyword("DimensionOrder");
  if (!order.starts_with("xy") || !std::ranges::is_permutation(order, std::string_view("xyzct"))) {
    fail(ErrorCode::bad_file, "the OME description is corrupt: its DimensionOrder is not like XYZCT");
  }
  const std::map<char, Index> extents{{'z', stack.slices}, {'c', stack.channels}, {'t', stack.frames}};
  std::map<char, Index> strides;
  Index planes = 1;
  for (const char letter : order.substr(2)) {
    strides[letter] = planes;
    planes *= extents.at(letter);
  }
  const std::vector<pugi::xml_node> runs = children_named(pixels, "TiffData");
  std::vector<Index> stored = runs.empty() ? in_order(planes) : std::vector<Index>(planes, -1);
  for (const pugi::xml_node& run : runs) {
    const HeaderFields fields = attributes_of(run);
    Index first = 0;
    for (const auto& [letter, extent] : extents) {
      first += std::min(count_field(fields, text("First{}", letter), 0, 0), extent) * strides[letter];
    }
    const Index page = count_field(fields, "IFD", 0, 0);
    const Index count = count_field(fields, "PlaneCount", fields.has("IFD") ? 1 : page_count, 0);
    for (Index i = 0; i < std::min({count, planes - first, page_count - page}); ++i)
      stored[first + i] = page + i;
  }
  // Planes in different files share page numbers.
  std::vector<Index> sorted = stored;
  std::ranges::sort(sorted);
  if (sorted[0] < 0 || std::ranges::adjacent_find(sorted) != sorted.end()) {
    fail(ErrorCode::bad_file,
         "some of its planes are missing, or are in other files; save it as one OME-TIFF");
  }
  std::vector<Index> pages;
  for (Index plane = 0; plane < planes; ++plane) {
    pages.push_back(
        stored[plane % stack.channels * strides['c'] + plane / stack.channels % stack.slices * strides['z'] +
               plane / stack.channels / stack.slices * strides['t']]);
  }
  return pages;
}

Stack ome_stack(const Tags& tags, const std::vector<Page>& pages) {
  pugi::xml_document document;
  const bool parsed = document.load_string(tags.description.c_str());
  const std::vector<pugi::xml_node> images = children_named(document.document_element(), "Image");
  if (!parsed || images.empty() || children_named(images[0], "Pixels").empty()) {
    fail(ErrorCode::bad_file,
         "the OME description is corrupt, or is in another file; save it as one OME-TIFF");
  }
  const pugi::xml_node pixels = children_named(images[0], "Pixels")[0];
  const HeaderFields fields = attributes_of(pixels);
  Stack stack{.frames = count_field(fields, "SizeT", 1),
              .slices = count_field(fields, "SizeZ", 1),
              .channels = divide_up(count_field(fields, "SizeC", 1), pages[0].samples),
              .described = true};
  require_pages(planes_of(stack), std::ssize(pages));
  stack.pages = ome_pages(pixels, stack, std::ssize(pages));
  for (int axis = 0; axis < 3; ++axis) {
    const std::string size = text("PhysicalSize{}", "XYZ"[axis]);
    const std::optional<double> unit =
        millimetres_in(fields.has(size + "Unit") ? fields.value(size + "Unit") : "um");
    if (fields.has(size) && unit) {
      stack.spacing[axis] = fields.numbers(size, 1, 1)[0] * *unit;
    } else if (axis == 2 && stack.spacing[0] != 1) {
      stack.spacing[2] = stack.spacing[0];
      if (stack.slices > 1)
        stack.notices.emplace_back(NoticeCode::uncertain_geometry,
                                   "the OME description has no z spacing, so that of x is used");
    }
  }
  const double time_unit =
      fields.has("TimeIncrementUnit") ? seconds_in(fields.value("TimeIncrementUnit")).value_or(0) : 1;
  stack.frame_step = fields.numbers("TimeIncrement", 1, 0)[0] * time_unit;
  if (images.size() > 1)
    stack.notices.emplace_back(NoticeCode::set_aside,
                               text("the file holds {} images; this is the first", images.size()));
  return stack;
}

// tifffile notes the shape of the array that it saved, and sometimes the letters of its axes.
void follow_saved_shape(const nlohmann::json& notes, const Page& page, Stack& stack) {
  Shape shape = notes.at("shape");
  while (shape.size() > 2 && shape.back() == 1 && page.width > 1) shape.pop_back();
  shape.resize(std::max<Index>(0, std::ssize(shape) - (page.samples > 1 ? 3 : 2)));
  // A file may hold several arrays, and the note is about the first.
  if (shape.empty() || std::ranges::min(shape) < 1 || claimed_bytes(DType::uint8, shape) != planes_of(stack))
    return;

  std::string letters = lowercase(notes.value("axes", "")).substr(0, shape.size());
  const bool named = std::ranges::count_if(std::string_view("tcz"), [&](char letter) {
                       return letters.contains(letter);
                     }) == std::ssize(shape);
  if (!named) {
    if (std::ranges::max(shape) == stack.slices) return;
    const bool fits = shape.size() <= 3;
    letters = shape.size() == 2 ? "tz" : "tcz";
    stack.notices.emplace_back(
        NoticeCode::uncertain_axes,
        text("it was saved from an array of {} axes with no known names, so its pages are read as {}; save "
             "it as ImageJ or OME-TIFF to name them",
             notes.at("shape").size(),
             fits ? (shape.size() == 2 ? "(frames, z)" : "(frames, channels, z)") : "slices"));
    if (!fits) return;
  }
  const Shape strides = row_major_strides(shape);
  const auto along = [&](const Shape& values, char letter) {
    return letters.contains(letter) ? values[letters.find(letter)] : 1;
  };
  stack.frames = along(shape, 't');
  stack.slices = along(shape, 'z');
  stack.channels = along(shape, 'c');
  for (Index& plane : stack.pages) {
    plane = plane % stack.channels * along(strides, 'c') +
            plane / stack.channels % stack.slices * along(strides, 'z') +
            plane / stack.channels / stack.slices * along(strides, 't');
  }
}

Stack plain_stack(const Tags& tags, const std::vector<Page>& pages) {
  Stack stack{.slices = std::ssize(pages), .pages = in_order(std::ssize(pages))};
  if (!tags.description.starts_with("{\"shape\":")) return stack;
  try {
    follow_saved_shape(nlohmann::json::parse(tags.description), pages[0], stack);
  } catch (const nlohmann::json::exception&) {
    stack.notices.emplace_back(NoticeCode::uncertain_axes,
                               "the shape in its description is corrupt, so the pages are read as slices");
  }
  return stack;
}

}  // namespace

Stack describe_stack(const Tags& tags, const std::vector<Page>& pages) {
  if (tags.description.starts_with("ImageJ=")) return imagej_stack(tags, pages);
  if (tags.description.contains("<OME") || tags.description.contains(":OME ")) return ome_stack(tags, pages);
  return plain_stack(tags, pages);
}

std::string imagej_description(const ImageInfo& info, std::string_view unit) {
  const Index channels = info.colour ? 1 : info.channels;
  return text(
      "ImageJ=1.54\nimages={}\nchannels={}\nslices={}\nframes={}\nhyperstack=true\n{}unit={}\nspacing={}\n{}",
      channels * info.size[2] * info.frames, channels, info.size[2], info.frames,
      channels > 1 ? "mode=grayscale\n" : "", unit, info.geometry.spacing()[2] / *millimetres_in(unit),
      info.frame_step > 0 ? text("finterval={}\n", info.frame_step) : "");
}

}  // namespace voxscope::tiff
