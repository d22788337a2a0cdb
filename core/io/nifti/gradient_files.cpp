#include "core/io/nifti/gradient_files.h"

#include <algorithm>
#include <cmath>

#include "core/base/paths.h"
#include "core/data/error.h"
#include "core/io/text_headers/text_header.h"

namespace voxscope {
namespace {

namespace fs = std::filesystem;

using Rows = std::vector<std::vector<double>>;

fs::path beside(const fs::path& image, const char* extension) {
  return without_gzip(image).replace_extension(extension);
}

bool is_there(const fs::path& path) {
  std::error_code unreadable;
  return is_regular_file(path, unreadable);
}

// FSL's vectors lie along the voxel axes, with x reversed if those are right-handed.
Geometry fsl_axes(const Geometry& geometry) {
  const auto& [x, y, z] = geometry.axes;
  return geometry.sampled({}, {dot(cross(x, y), z) > 0 ? -1.0 : 1.0, 1, 1});
}

Rows read_rows(const fs::path& path) {
  constexpr Index max_bytes = Index{4} << 20;
  return within(path.filename().string(), [&] {
    std::string all(without_byte_order_mark(InputFile(path).read_rest(max_bytes)));
    std::ranges::replace_if(all, [](char letter) { return letter == '\t' || letter == ','; }, ' ');
    std::ranges::replace(all, '\r', '\n');
    Rows rows;
    for (const std::string_view line : split(all, '\n')) {
      if (line.empty() || line.starts_with('#')) continue;
      rows.emplace_back();
      for (const std::string_view word : split(line, ' ')) {
        if (word.empty()) continue;
        const std::optional<double> number = parse_number(word);
        if (!number || std::isinf(*number))
          fail(ErrorCode::bad_file, "{:?} is not a number", word.substr(0, 30));
        // Some converters write NaN as the direction of an unweighted frame.
        rows.back().push_back(std::isnan(*number) ? 0 : *number);
      }
    }
    return rows;
  });
}

// `count` rows with a number for each frame, however the file is turned.
Rows read_table(const fs::path& path, Index count, Index frames) {
  Rows rows = read_rows(path);
  const auto is_shaped = [&](Index height, Index width) {
    return std::ssize(rows) == height &&
           std::ranges::all_of(rows, [&](const auto& row) { return std::ssize(row) == width; });
  };
  if (is_shaped(count, frames)) return rows;
  if (!is_shaped(frames, count)) {
    fail(ErrorCode::bad_file, "{} should have {} for each of the {} frames", path.filename().string(),
         count == 1 ? "a number" : "three numbers", frames);
  }
  Rows turned(count);
  for (const std::vector<double>& row : rows) {
    for (Index i = 0; i < count; ++i) turned[i].push_back(row[i]);
  }
  return turned;
}

std::vector<Sidecar> files_for(const ImageInfo& info, const std::vector<Gradient>& gradients,
                               const fs::path& image) {
  const Geometry axes = fsl_axes(info.geometry);
  Rows rows(4);
  for (const Gradient& gradient : gradients) {
    const Vec3 along = axes.direction_along_axes(gradient.direction);
    // Beyond this lies the rounding of the header.
    for (int axis = 0; axis < 3; ++axis) rows[axis].push_back(std::round(along[axis] * 1e7) / 1e7 + 0.0);
    rows[3].push_back(*parse_number(text("{:.8g}", gradient.b_value)));
  }
  const auto line = [&](int row) { return exact_numbers(rows[row], " ") + '\n'; };
  return {{beside(image, ".bval"), line(3)}, {beside(image, ".bvec"), line(0) + line(1) + line(2)}};
}

}  // namespace

std::vector<fs::path> gradient_files_beside(const fs::path& image) {
  std::vector<fs::path> files{beside(image, ".bval"), beside(image, ".bvec")};
  std::erase_if(files, [](const fs::path& file) { return !is_there(file); });
  return files;
}

std::vector<Gradient> read_gradients_beside(const fs::path& image, const ImageInfo& info, Notices& notices) {
  if (gradient_files_beside(image).empty()) return {};
  try {
    const Rows b_values = read_table(beside(image, ".bval"), 1, info.frames);
    const Rows vectors = read_table(beside(image, ".bvec"), 3, info.frames);
    const Geometry axes = fsl_axes(info.geometry);
    std::vector<Gradient> gradients;
    for (Index i = 0; i < info.frames; ++i)
      gradients.push_back(
          {b_values[0][i], axes.direction_from_axes({vectors[0][i], vectors[1][i], vectors[2][i]})});
    return gradients;
  } catch (const Error& error) {
    notices.emplace_back(NoticeCode::gradients_left_out,
                         text("the diffusion gradients are left out: {}", error.what()));
    return {};
  }
}

std::vector<Sidecar> gradient_sidecars(const ImageInfo& info, const fs::path& image, Notices& notices) {
  const bool taken = is_there(beside(image, ".bvec"));
  const std::string name = beside(image, ".bvec").filename();
  if (!has(info, Property::gradients)) {
    if (taken)
      notices.emplace_back(NoticeCode::stale_side_file,
                           name + " is left as it was, and does not belong to this image");
    return {};
  }
  std::vector<Sidecar> files = files_for(info, info.meaning.gradients, image);
  Notices unread;
  if (std::ranges::equal(files, files_for(info, read_gradients_beside(image, info, unread), image), {},
                         &Sidecar::content, &Sidecar::content))
    return {};
  const fs::path twin = without_gzip(image) == image ? fs::path(image) += ".gz" : without_gzip(image);
  if (taken && is_there(twin)) {
    fail(ErrorCode::bad_argument, "its gradients would replace {}, which belongs to {}; use another name",
         name, twin.filename().string());
  }
  return files;
}

}  // namespace voxscope
