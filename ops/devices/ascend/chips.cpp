#include "ops/devices/ascend/chips.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <utility>

#include "core/base/text.h"

namespace voxscope::ascend {
namespace {

constexpr unsigned bit(DType dtype) {
  return 1U << std::to_underlying(dtype);
}

constexpr unsigned f16 = bit(DType::float16);
constexpr unsigned f64 = bit(DType::float64);
constexpr unsigned u8 = bit(DType::uint8);
constexpr unsigned i16 = bit(DType::int16);
constexpr unsigned ieee = f16 | bit(DType::float32);
constexpr unsigned floats = ieee | bit(DType::bfloat16);
constexpr unsigned counts = u8 | bit(DType::int8) | bit(DType::int32);
constexpr unsigned ints = counts | i16 | bit(DType::int64);
constexpr unsigned wide = bit(DType::uint16) | bit(DType::uint32) | bit(DType::uint64);
constexpr unsigned cast = f64 | ints | wide | bit(DType::boolean);

struct Row {
  std::string_view operation;
  /// In the order of Chip.
  std::array<unsigned, 4> dtypes;
};

// The dtypes that both the vendor's documentation and its source allow: none if the chip lacks the operator.
constexpr auto table = std::to_array<Row>({
    {"UpsampleNearest2d", {f16 | f64 | u8, f16 | f64 | u8, floats | f64 | u8, floats | f64 | u8}},
    {"UpsampleNearest3d", {ieee | f64, ieee, floats | f64, floats | f64 | u8}},
    {"UpsampleNearestExact2d", {0, ieee, floats | u8, floats}},
    {"UpsampleNearestExact3d", {0, ieee, floats, floats}},
    {"UpsampleBilinear2d", {ieee | f64, ieee | f64, floats | f64, floats | f64}},
    {"UpsampleTrilinear3d", {ieee | f64, ieee, floats | f64, floats}},
    {"UpsampleNearest2dBackward", {f16, f16, floats, floats}},
    {"UpsampleNearest3dBackward", {ieee | f64, 0, floats | f64, floats | f64}},
    {"UpsampleTrilinear3dBackward", {ieee | f64, ieee | f64, floats | f64, 0}},
    {"AdaptiveAvgPool2d", {ieee, ieee, floats, floats}},
    {"AdaptiveAvgPool3d", {0, ieee, floats, floats}},
    {"AdaptiveMaxPool2d", {ieee | f64, 0, floats | f64, floats | f64}},
    {"AdaptiveMaxPool3d", {0, 0, floats, floats}},
    {"Var", {ieee, 0, floats, floats}},
    {"VarCorrection", {ieee, ieee, floats, floats}},
    {"Kthvalue", {ieee | ints, ieee | ints, floats | ints, floats | ints | wide}},
    {"IsInScalarTensor", {ieee | f64 | ints, 0, floats | f64 | ints, 0}},
    {"IsInTensorScalar", {ieee | f64 | ints, 0, floats | f64 | ints, floats | f64 | ints}},
    {"KlDiv", {ieee, ieee, floats, floats}},
    {"KlDivBackward", {0, 0, floats, floats}},
    {"Linspace",
     {ieee | f64 | counts, ieee | f64 | counts, floats | f64 | counts | i16, floats | f64 | counts | i16}},
    {"GridSampler3D", {ieee | f64, 0, floats | f64, floats | f64}},
    {"Cast", {ieee | cast, ieee | cast, floats | cast, floats | cast}},
});

// In the order of DType.
constexpr std::array codes{ACL_BOOL,   ACL_UINT8, ACL_INT8,   ACL_UINT16,    ACL_INT16,
                           ACL_UINT32, ACL_INT32, ACL_UINT64, ACL_INT64,     ACL_FLOAT16,
                           ACL_BF16,   ACL_FLOAT, ACL_DOUBLE, ACL_COMPLEX64, ACL_COMPLEX128};

}  // namespace

Chip chip_named(std::string_view soc) {
  if (soc.starts_with("Ascend950") || soc.starts_with("Ascend350")) return Chip::ascend950;
  if (soc.starts_with("Ascend910_93")) return Chip::a2;
  // Without the digit, a 910B is of the first generation.
  if (soc.starts_with("Ascend910B") && soc.size() > 10 && std::isdigit(soc[10]) != 0) return Chip::a2;
  if (soc == "Ascend910A" || soc == "Ascend910B" || soc.starts_with("Ascend910Pr")) return Chip::ascend910;
  if (soc.starts_with("Ascend310P")) return Chip::ascend310p;
  return soc.starts_with("Ascend310B") ? Chip::ascend310b : Chip::unknown;
}

std::string dtype_objection(std::string_view operation, DType dtype, Chip chip) {
  const auto* row = std::ranges::find(table, operation, &Row::operation);
  unsigned taken = 0;
  if (row != table.end() && chip == Chip::unknown) {
    taken = operation == "Cast" ? ieee | cast : ieee;
  } else if (row != table.end() && chip != Chip::ascend310b) {
    taken = row->dtypes.at(std::to_underlying(chip));
  }
  if ((taken & bit(dtype)) != 0) return "";
  std::vector<std::string> names;
  for (const aclDataType code : codes) {
    if ((taken & bit(*dtype_coded(code))) != 0) names.push_back(name(*dtype_coded(code)));
  }
  if (names.empty()) return text("this chip has no {}", operation);
  return text("on this chip {} takes {}, and not {}", operation, either(names), name(dtype));
}

aclDataType code_of(DType dtype) {
  return codes.at(std::to_underlying(dtype));
}

std::optional<DType> dtype_coded(aclDataType code) {
  const auto* found = std::ranges::find(codes, code);
  if (found == codes.end()) return std::nullopt;
  return static_cast<DType>(found - codes.begin());
}

}  // namespace voxscope::ascend
