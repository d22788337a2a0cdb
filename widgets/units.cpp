#include "widgets/units.h"

#include <QRegularExpression>
#include <set>

#include <QStringList>
#include <algorithm>

#include "app/library/comparing/comparing.h"
#include "widgets/words.h"

namespace voxscope {
namespace {

QString three_digits(double number) {
  return short_number(QString::number(number, 'g', 3).toDouble());
}

}  // namespace

QString LengthUnit::length(double millimetres) const {
  return short_number(millimetres * per_mm) + ' ' + name;
}

QString LengthUnit::spacing(const ImageInfo& info) const {
  QStringList steps;
  for (int axis = 0; axis < (info.size[2] > 1 ? 3 : 2); ++axis)
    steps << three_digits(info.geometry.spacing()[axis] * per_mm);
  return (steps.count(steps.front()) == steps.size() ? steps.front() : steps.join(" × ")) + ' ' + name;
}

LengthUnit length_unit(const ImageInfo& info) {
  if (!has_grid(info)) return {"px"};
  // By the file's own grid, so that the unit holds still while a spacing is dragged.
  const double finest = std::ranges::min(info.stored_grid.value_or(info.grid()).geometry.spacing());
  if (finest < 2e-5) return {"nm", 1e6};
  return finest < 2e-2 ? LengthUnit{"µm", 1e3} : LengthUnit{};
}

std::optional<Vec3> parse_position(const QString& typed, const ImageInfo& grid) {
  static const QRegularExpression part(R"(([LRPASI]?)\s*([-+]?\d*\.?\d+))",
                                       QRegularExpression::CaseInsensitiveOption);
  const bool is_voxel = typed.trimmed().startsWith('[');
  Vec3 numbers = is_voxel ? Vec3{} : grid.geometry.origin;
  std::set<qsizetype> axes;
  for (const QRegularExpressionMatch& match : part.globalMatch(typed)) {
    const qsizetype side = match.captured(1).isEmpty()
                               ? 2 * std::ssize(axes)
                               : QString("LRPASI").indexOf(match.captured(1).toUpper());
    if (side >= 6 || !axes.insert(side / 2).second) return std::nullopt;
    numbers[side / 2] =
        (side % 2 == 0 ? 1 : -1) * match.captured(2).toDouble() / (is_voxel ? 1 : length_unit(grid).per_mm);
  }
  if (axes.size() < (grid.size[2] > 1 ? 3 : 2)) return std::nullopt;
  return is_voxel ? grid.geometry.to_world(numbers) : numbers;
}

QString amount_text(const ImageInfo& info, Index voxels) {
  const LengthUnit unit = length_unit(info);
  if (!has_grid(info)) return QString::number(voxels) + " px";
  const auto& [x, y, z] = info.geometry.axes;
  const double squared = static_cast<double>(voxels) * unit.per_mm * unit.per_mm;
  if (info.size[2] == 1) return three_digits(squared * length(cross(x, y))) + ' ' + unit.name + "²";
  const double volume = squared * unit.per_mm * info.geometry.voxel_volume();
  return unit.per_mm == 1 && volume >= 100 ? three_digits(volume / 1000) + " ml"
                                           : three_digits(volume) + ' ' + unit.name + "³";
}

}  // namespace voxscope
