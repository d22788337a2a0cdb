#include "core/io/transforms/matrix_text.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/data/error.h"

namespace voxscope {
namespace {

using Lines = std::vector<std::string_view>;

constexpr std::string_view blanks = " \t\r";

// It is its own inverse.
const Geometry ras_to_lps{.axes = ras_basis};

// Without comments and empty lines.
Lines lines_of(std::string_view contents) {
  if (contents.starts_with("\xef\xbb\xbf")) contents.remove_prefix(3);
  Lines lines;
  for (const std::string_view line : split(contents, '\n')) {
    const std::string_view kept = trim(line.substr(0, line.find('#')));
    if (!kept.empty()) lines.push_back(kept);
  }
  return lines;
}

Geometry matrix_in(std::span<const std::string_view> lines) {
  if (lines.size() != 4) fail(ErrorCode::bad_file, "the matrix has {} rows; it must have 4", lines.size());
  Geometry matrix;
  for (int row = 0; row < 4; ++row) {
    const std::vector<double> numbers = finite_numbers(lines[row]);
    if (numbers.size() != 4)
      fail(ErrorCode::bad_file, "row {} of the matrix has {} numbers; it must have 4", row + 1,
           numbers.size());
    if (row == 3) {
      // FreeSurfer's float32 leaves 0.9999999 there.
      if (length({numbers[0], numbers[1], numbers[2]}) + std::abs(numbers[3] - 1) < 1e-4) break;
      fail(ErrorCode::bad_file, "the last row is {}; that of an affine matrix is 0 0 0 1",
           join(numbers, " "));
    }
    for (int column = 0; column < 3; ++column) matrix.axes[column][row] = numbers[column];
    matrix.origin[row] = numbers[3];
  }
  check_affine(matrix);
  return matrix;
}

Registration from_ras(const Geometry& pull) {
  const Geometry affine = compose(ras_to_lps, compose(pull, ras_to_lps));
  check_affine(affine);
  return {.links = {{affine}}};
}

// The lines "key = value" of one part of an LTA file.
class LtaKeys {
 public:
  explicit LtaKeys(std::span<const std::string_view> lines) {
    for (const std::string_view line : lines) {
      if (line.ends_with("volume info")) break;
      const std::size_t equals = line.find('=');
      if (equals != std::string_view::npos)
        values_.emplace(trim(line.substr(0, equals)), line.substr(equals + 1));
    }
  }

  double number(std::string_view key) const { return numbers(key, 1)[0]; }
  Vec3 vector(std::string_view key) const {
    const std::vector<double> three = numbers(key, 3);
    return {three[0], three[1], three[2]};
  }

 private:
  std::vector<double> numbers(std::string_view key, std::size_t count) const {
    const auto found = values_.find(key);
    if (found == values_.end()) fail(ErrorCode::bad_file, "the line \"{} = ...\" is missing", key);
    std::vector<double> given = finite_numbers(found->second);
    if (given.size() != count)
      fail(ErrorCode::bad_file, "{} has {} numbers; it must have {}", key, given.size(), count);
    return given;
  }

  std::map<std::string_view, std::string_view> values_;
};

// From the voxels of the "src" or "dst" volume to RAS.
Geometry lta_volume(const Lines& lines, const std::string& side) {
  const std::string heading = side + " volume info";
  return within(heading, [&] {
    const auto start = std::ranges::find(lines, heading);
    if (start == lines.end())
      fail(ErrorCode::bad_file, "it is missing, and a matrix between voxels needs it");
    const LtaKeys keys({start + 1, lines.end()});
    if (keys.number("valid") != 1)
      fail(ErrorCode::bad_file, "it is marked as not valid, and a matrix between voxels needs it");
    const Vec3 spacing = keys.vector("voxelsize");
    Geometry volume{.axes = {spacing[0] * keys.vector("xras"), spacing[1] * keys.vector("yras"),
                             spacing[2] * keys.vector("zras")}};
    // FreeSurfer's centre is voxel n / 2, not (n - 1) / 2.
    volume.origin = keys.vector("cras") - volume.to_world(0.5 * keys.vector("volume"));
    check_geometry(volume);
    return volume;
  });
}

}  // namespace

std::vector<double> finite_numbers(std::string_view line) {
  std::vector<double> numbers;
  for (std::size_t start = line.find_first_not_of(blanks); start != std::string_view::npos;) {
    const std::size_t end = line.find_first_of(blanks, start);
    const std::string_view word = line.substr(start, end - start);
    const std::optional<double> number = parse_number(word);
    if (!number) fail(ErrorCode::bad_file, "{:?} is not a number", word.substr(0, 40));
    if (!std::isfinite(*number))
      fail(ErrorCode::bad_file, "it holds {}; every number must be finite",
           std::isnan(*number) ? "NaN" : "infinity");
    numbers.push_back(*number);
    start = line.find_first_not_of(blanks, end);
  }
  return numbers;
}

bool is_bare_matrix(std::string_view contents) {
  const Lines lines = lines_of(contents);
  return !lines.empty() && parse_number(lines[0].substr(0, lines[0].find_first_of(blanks)));
}

Registration parse_bare_matrix(std::string_view contents, MatrixConvention convention) {
  const Geometry matrix = matrix_in(lines_of(contents));
  if (convention == MatrixConvention::ras) return from_ras(matrix);
  if (convention == MatrixConvention::fsl) return {.links = {{inverse_of(matrix)}}, .in_scaled_voxels = true};
  fail(ErrorCode::bad_argument,
       "a bare 4 x 4 matrix does not say its convention; put fsl: before its name if FSL's FLIRT wrote it, "
       "or ras: "
       "if it maps RAS points of the output to the input, as greedy's and c3d's do");
}

std::optional<ForeignTransform> foreign_transform(std::string_view contents) {
  const Lines lines = lines_of(contents);
  if (lines.empty()) return std::nullopt;
  if (lines[0].starts_with("MNI Transform File"))
    return ForeignTransform{"MINC", "itk_convert_xfm, or FreeSurfer's lta_convert --inmni"};
  // Each of its lines is (Key value), or a comment.
  const auto first =
      std::ranges::find_if(lines, [](std::string_view line) { return !line.starts_with("//"); });
  if (first != lines.end() && first->starts_with('(') && first->contains(' ') &&
      contents.contains("Transform"))
    return ForeignTransform{"elastix", "transformix -def all, which writes a displacement field"};
  // The three rows of the matrix stand on one line.
  if (is_bare_matrix(contents) &&
      std::ranges::count_if(split(lines[0], ' '), std::not_fn(&std::string_view::empty)) == 12)
    return ForeignTransform{"AFNI", "the Python package nitransforms"};
  return std::nullopt;
}

bool is_lta(std::string_view contents) {
  const Lines lines = lines_of(contents);
  return !lines.empty() && lines[0].starts_with("type") && contents.contains("nxforms");
}

Registration parse_lta(std::string_view contents) {
  const Lines lines = lines_of(contents);
  const LtaKeys keys(lines);
  const double type = keys.number("type");
  if (type != 0 && type != 1) {
    fail(ErrorCode::bad_file,
         "the LTA type is {}; convert it to 0 (voxel to voxel) or 1 (RAS to RAS) with lta_convert", type);
  }
  if (keys.number("nxforms") != 1)
    fail(ErrorCode::bad_file, "it holds {} transforms; give each its own file", keys.number("nxforms"));
  const auto size = std::ranges::find_if(lines, [](std::string_view line) { return !line.contains('='); });
  if (size == lines.end() || finite_numbers(*size) != std::vector<double>{1, 4, 4})
    fail(ErrorCode::bad_file, "the line \"1 4 4\" before the matrix is missing");
  const Geometry pull = inverse_of(matrix_in({size + 1, size + std::min<Index>(5, lines.end() - size)}));
  if (type == 1) return from_ras(pull);
  return from_ras(compose(lta_volume(lines, "src"), compose(pull, inverse_of(lta_volume(lines, "dst")))));
}

}  // namespace voxscope
