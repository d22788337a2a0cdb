#include <algorithm>

#include "core/base/paths.h"
#include "core/data/error.h"
#include "core/io/format.h"
#include "core/io/label_tables/label_names.h"

namespace voxscope {
namespace {

namespace fs = std::filesystem;

LabelNames names_of(const ImageInfo& info) {
  LabelNames names;
  for (const Segment& segment : info.meaning.segments) {
    if (!trim(segment.name).empty()) names.emplace(segment.label, trim(segment.name));
  }
  return names;
}

std::string table_of(const LabelNames& names) {
  std::string table = "id\tname\n";
  for (const auto& [label, name] : names) {
    table += text("{:.0f}\t\"", label);
    for (const char letter : name) table.append(letter == '"' ? 2 : 1, letter);
    table += "\"\n";
  }
  return table;
}

bool gives(const LabelNames& names, const std::function<LabelNames()>& read) {
  try {
    return read() == names;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

bool names_fit_a_table(const ImageInfo& info) {
  // A table has no layers.
  if (!has(info, Property::segments) || info.channels > 1) return false;
  const LabelNames names = names_of(info);
  return gives(names, [&] { return parse_label_names(table_of(names)); });
}

std::vector<Sidecar> label_sidecars(const ImageInfo& info, const fs::path& image, Notices& notices) {
  // A reader looks here first, so no older table can hide this one.
  const fs::path path = without_gzip(image) += ".txt";
  const std::optional<fs::path> found = label_table_beside(image);
  const std::string name = path.filename();
  if (!names_fit_a_table(info)) {
    if (found == path && info.kind == Kind::labels)
      notices.emplace_back(NoticeCode::stale_side_file,
                           name + " is left as it was, and will name the labels of this image");
    return {};
  }
  if (std::ranges::any_of(info.meaning.segments,
                          [](const Segment& segment) { return segment.colour.has_value(); }))
    notices.emplace_back(NoticeCode::not_kept,
                         name + " keeps the names of the segments, and not their colours; .seg.nrrd would");
  const LabelNames names = names_of(info);
  if (found == path && gives(names, [&] { return read_label_names(path); })) return {};
  const fs::path twin = without_gzip(image) == image ? fs::path(image) += ".gz" : without_gzip(image);
  if (std::error_code unreadable; found == path && exists(twin, unreadable)) {
    fail(ErrorCode::bad_argument, "its label names would replace {}, which belongs to {}; use another name",
         name, twin.filename().string());
  }
  return {{path, table_of(names)}};
}

}  // namespace voxscope
