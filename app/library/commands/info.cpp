#include <algorithm>

#include <nlohmann/json.hpp>

#include "app/library/commands/commands.h"
#include "core/base/text.h"
#include "ops/measure/finite_range.h"
#include "ops/measure/report.h"

namespace voxscope {
namespace {

Table segment_table(const ImageInfo& info) {
  Table table{.columns = {"layer", "label", "name"}};
  for (const Segment& segment : info.meaning.segments)
    table.rows.push_back({segment.layer, label_cell(segment.label), segment.name});
  return table;
}

std::string describe_channels(const ImageInfo& info) {
  if (info.colour) return " (colour)";
  if (info.meaning.is_tensor()) return " (tensors)";
  if (info.meaning.components != Components::vector) return "";
  return text(" (vectors in {})", Geometry{.axes = *info.meaning.basis}.orientation_code());
}

Json as_json(const OpenedImage& image, const FiniteRange& summary) {
  const ImageInfo& info = image.source->info();
  const Meaning& meaning = info.meaning;
  Json json = grid_json(info);
  json.update({
      {"kind_reason", info.kind_reason},
      {"kind_certain", info.kind_certain},
      {"axes", info.array_axes.letters.empty() ? Json() : Json(info.array_axes.letters)},
      {"axes_certain", !info.array_axes.in_doubt},
      {"unit", meaning.unit.empty() ? Json() : Json(meaning.unit)},
      {"background", meaning.background_of(0)},
      {"padding", meaning.padding ? Json(meaning.padding->value) : Json()},
      {"segments", to_json(segment_table(info))},
      {"orientation", info.oriented ? Json(info.geometry.orientation_code()) : Json()},
      {"time_step", info.frames > 1 && info.frame_step > 0 ? Json(info.frame_step) : Json()},
      {"min", summary.min},
      {"max", summary.max},
      {"mean", summary.mean},
      {"nan", summary.nan_count},
      {"inf", summary.infinity_count},
  });
  json.update(to_json(image.notices));
  return json;
}

std::string as_text(const ImageInfo& info, const FiniteRange& summary) {
  std::string lines;
  const auto line = [&](std::string_view label, const std::string& value) {
    lines += text("{:<13}{}\n", label, value);
  };
  for (const auto& [label, value] : header_fields(info)) line(label, value);
  line("values", text("{:.7g} to {:.7g}{}, mean {:.7g}", summary.min, summary.max,
                      info.meaning.unit.empty() ? "" : ' ' + info.meaning.unit, summary.mean));
  if (summary.nan_count + summary.infinity_count > 0) {
    line("not finite", text("{} NaN, {} infinite", summary.nan_count, summary.infinity_count));
  }
  return info.meaning.segments.empty() ? lines : lines + '\n' + to_text(segment_table(info));
}

// A column that would be empty is left out.
Table member_table(const std::vector<Member>& members) {
  Table table{.columns = {"member", "description", "modality", "size", "frames", "files", "problem"}};
  const auto words = [](const std::string& given) { return given.empty() ? Cell() : Cell(given); };
  for (const Member& member : members) {
    table.rows.push_back({member.name, words(member.description), words(member.modality),
                          words(member.header ? describe_size(member.header->size) : ""),
                          member.header ? Cell(member.header->frames) : Cell(), member.files,
                          words(member.problem)});
  }
  for (Index column = std::ssize(table.columns) - 1; column > 0; --column) {
    if (std::ranges::any_of(table.rows, [&](const auto& row) { return row[column] != Cell(); })) continue;
    table.columns.erase(table.columns.begin() + column);
    for (std::vector<Cell>& row : table.rows) row.erase(row.begin() + column);
  }
  return table;
}

bool show_members(const Settings& given, Console& console) {
  const std::string path = given.words("input");
  const ReadOptions reading = chosen_reading(given);
  std::vector<Member> members = list_members(path, reading, console.task("Reading"));
  if (members.empty()) {
    const ImageFile file = open_file(path, reading, console.task("Reading"));
    members.push_back({.header = file.header, .files = std::ssize(file.files)});
  }
  const Table table = member_table(members);
  reply_with(table, console);
  return true;
}

bool info(const Settings& given, Console& console) {
  if (given.is_on("members")) return show_members(given, console);
  const OpenedImage image = open_input(given.value("input"), chosen_reading(given), console);
  const FiniteRange summary = finite_range_of(*image.source, console.task("Measuring"));
  console.reply([&] { return as_json(image, summary); },
                [&] { return as_text(image.source->info(), summary); });
  return true;
}

}  // namespace

std::vector<std::pair<std::string, std::string>> header_fields(const ImageInfo& info) {
  std::vector<std::pair<std::string, std::string>> fields;
  const auto line = [&](const std::string& label, const std::string& value) {
    fields.emplace_back(label, value);
  };
  line("size", describe_size(info.size));
  if (info.frames > 1) {
    line("frames", info.frame_step > 0 ? text("{}, {:.6g} s apart", info.frames, info.frame_step)
                                       : text("{}", info.frames));
  }
  if (info.channels > 1) line("channels", text("{}{}", info.channels, describe_channels(info)));
  if (!info.meaning.gradients.empty())
    line("gradients",
         text("b up to {:.6g}", std::ranges::max(info.meaning.gradients, {}, &Gradient::b_value).b_value));
  if (info.array_axes.in_doubt)
    line("axes", text("tzyx, which is a guess; {} takes the second as channels", option("axes", "tcyx")));
  line("dtype", name(info.dtype));
  line("kind", describe_kind(info));
  line("spacing", describe_spacing(info));
  line("origin", join(info.geometry.origin, ", ") + (info.oriented ? " mm (LPS)" : " mm"));
  line("orientation", (info.oriented ? info.geometry.orientation_code() : "unknown") +
                          (info.geometry.is_sheared() ? ", sheared" : ""));
  for (int axis = 0; axis < 3 && info.oriented; ++axis) {
    const Vec3 unit = normalized(info.geometry.axes[axis]) + Vec3{};
    line(text("  {} axis", "xyz"[axis]), text("{:7.4f} {:7.4f} {:7.4f}", unit[0], unit[1], unit[2]));
  }
  if (info.meaning.background != std::vector{0.0}) line("background", join(info.meaning.background, ", "));
  if (info.meaning.padding) line("padding", text("{:.7g}", info.meaning.padding->value));
  return fields;
}

Command info_command() {
  Command command{
      .name = "info",
      .topic = Topic::looking,
      .summary = "Show an image's grid, type, kind and range of values",
      .description = "Positions are LPS millimetres. The range and the mean cover the finite values.",
      .parameters = {image_argument("input", "IN", "The image."),
                     flag_option(
                         "members",
                         "List the images in it, such as the series of a DICOM folder, from their headers."),
                     json_option()},
      .examples = {{"t1.nii.gz", "a summary to read"},
                   {"photo.npy --axes yxc --json", "a colour array, for a script"},
                   {"dicom_folder --members", "the names that --member takes"}},
      .keys = {{"size, frames, channels, dtype", "The size is [x, y, z]."},
               {"kind, kind_reason, kind_certain", "image or labels, why, and false if the voxels fit both."},
               {"axes, axes_certain",
                "The letters of a bare array, or null; false if four axes were guessed."},
               {"unit, background, padding",
                "A unit such as HU, the value that fills by default, and DICOM's padding value. Each may be "
                "null."},
               {"segments", "The layer, label and name of each named structure."},
               {"spacing, origin, direction",
                "The origin is the first voxel's centre. The direction is nine numbers, row by row, whose "
                "columns are the voxel axes."},
               {"orientation", "The side that each axis points to, such as RAS, or null."},
               {"time_step", "Seconds between frames, or null."},
               {"min, max, mean, nan, inf", "Of the finite values, and counts of the others."},
               {"member, description, modality, files, problem",
                "With --members, a row for each, with its size and frames."},
               {"warnings, notices", "Sentences, and the same with their codes."}},
      .run = info};
  add_reading(command.parameters);
  return command;
}

}  // namespace voxscope
