#include "core/io/transforms/itk_outline.h"

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "core/data/error.h"
#include "core/io/transforms/matrix_text.h"

namespace voxscope {
namespace {

constexpr std::size_t most_transforms = 1000;

void add_transform(std::string_view type, std::vector<ItkOutline>& outlines) {
  if (type.contains("Spline") || type.contains("Field") || type.contains("Kernel")) refuse_itk_type(type);
  if (outlines.size() == most_transforms)
    fail(ErrorCode::too_large, "it holds more than {} transforms", most_transforms);
  outlines.push_back({std::string(type)});
}

std::vector<ItkOutline> completed(std::vector<ItkOutline> outlines) {
  if (outlines.empty()) fail(ErrorCode::bad_file, "it holds no transform");
  for (const ItkOutline& outline : outlines) {
    if (!outline.type.starts_with("Composite") &&
        std::min(outline.parameters, outline.fixed_parameters) < 0) {
      fail(ErrorCode::bad_file, "the {} of {:?} are missing, so the file is cut short or damaged",
           outline.parameters < 0 ? "parameters" : "fixed parameters", outline.type.substr(0, 80));
    }
  }
  return outlines;
}

// The start of a record of MATLAB's version 4.
struct MatlabHeader {
  std::uint32_t type;
  std::uint32_t rows;
  std::uint32_t columns;
  std::uint32_t imaginary;
  std::uint32_t name_length;

  // Type 0 is float64 and 10 is float32, both little-endian.
  bool is_real_column() const {
    return (type == 0 || type == 10) && columns == 1 && imaginary == 0 && name_length > 1 &&
           name_length < 256;
  }
};

MatlabHeader header_in(std::string_view contents) {
  MatlabHeader header{};
  if (contents.size() >= sizeof(header)) std::memcpy(&header, contents.data(), sizeof(header));
  return header;
}

}  // namespace

void refuse_itk_type(std::string_view type) {
  fail(ErrorCode::bad_file,
       "it holds {} ({:?}), which is not supported; turn it into a displacement field in an image file, as "
       "antsApplyTransforms -o [field.nii.gz,1] does",
       type.contains("BSpline") ? "B-spline coefficients" : "a transform that is not affine",
       type.substr(0, 80));
}

bool is_itk_text(std::string_view contents) {
  return contents.starts_with("#Insight Transform File");
}

bool is_matlab(std::string_view contents) {
  return header_in(contents).is_real_column();
}

std::vector<ItkOutline> outline_itk_text(std::string_view contents) {
  std::vector<ItkOutline> outlines;
  for (const std::string_view line : split(contents, '\n')) {
    if (line.empty() || line.starts_with('#')) continue;
    const std::string_view key = trim(line.substr(0, line.find(':')));
    const std::string_view value = line.contains(':') ? trim(line.substr(line.find(':') + 1)) : "";
    if (key == "Transform") {
      add_transform(value, outlines);
      continue;
    }
    if (outlines.empty() || (key != "Parameters" && key != "FixedParameters"))
      fail(ErrorCode::bad_file, "the line {:?} has no place in an ITK transform", line.substr(0, 40));
    Index& count = key == "Parameters" ? outlines.back().parameters : outlines.back().fixed_parameters;
    if (count >= 0) fail(ErrorCode::bad_file, "a transform has two lines of {}", key);
    count = std::ssize(finite_numbers(value));
  }
  return completed(std::move(outlines));
}

std::vector<ItkOutline> outline_matlab(std::string_view contents) {
  std::vector<ItkOutline> outlines;
  // Records come in pairs: the parameters under the type's name, and then the fixed ones.
  for (bool fixed = false; !contents.empty(); fixed = !fixed) {
    const MatlabHeader header = header_in(contents);
    const std::size_t bytes =
        sizeof(header) + header.name_length + std::size_t{header.rows} * (header.type == 0 ? 8 : 4);
    if (!header.is_real_column() || bytes > contents.size())
      fail(ErrorCode::bad_file, "a record of the MATLAB file is cut short or damaged");
    const std::string_view name = contents.substr(sizeof(header), header.name_length);
    if (name.find('\0') != name.size() - 1) fail(ErrorCode::bad_file, "a record's name is damaged");
    if (!fixed) add_transform(name.substr(0, name.size() - 1), outlines);
    (fixed ? outlines.back().fixed_parameters : outlines.back().parameters) = header.rows;
    contents.remove_prefix(bytes);
  }
  return completed(std::move(outlines));
}

}  // namespace voxscope
