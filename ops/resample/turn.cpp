#include "ops/resample/turn.h"

#include <cmath>
#include <numbers>

#include "core/data/registration.h"

namespace voxscope {
namespace {

constexpr double radians = std::numbers::pi / 180;

}  // namespace

Geometry turn_about(const Vec3& axis, double degrees, const Vec3& centre) {
  // A quarter turn must blend nothing.
  const auto exact = [&](double value) { return std::fmod(degrees, 90) == 0 ? std::round(value) : value; };
  const double cosine = exact(std::cos(std::fmod(degrees, 360) * radians));
  const double sine = exact(std::sin(std::fmod(degrees, 360) * radians));
  const Vec3 unit = normalized(axis);
  Geometry turn;
  for (Vec3& v : turn.axes) v = cosine * v + sine * cross(unit, v) + (1 - cosine) * dot(unit, v) * unit;
  turn.origin = centre - turn.to_world(centre);
  return turn;
}

Geometry turn_by(const Vec3& degrees, const Vec3& centre) {
  Geometry turn;
  for (int axis = 0; axis < 3; ++axis)
    turn = compose(turn_about(lps_basis[axis], degrees[axis], centre), turn);
  return turn;
}

Vec3 angles_of(const Geometry& motion) {
  const auto& [x, y, z] = motion.axes;
  const double level = std::hypot(x[0], x[1]);
  // With x upright, the first and the last turn are about one axis.
  const bool is_locked = level < 1e-9;
  return (1 / radians) * Vec3{is_locked ? std::atan2(-z[1], y[1]) : std::atan2(y[2], z[2]),
                              std::atan2(-x[2], level), is_locked ? 0 : std::atan2(x[1], x[0])};
}

Geometry onto_midline(const Vec3& ac, const Vec3& pc, const Vec3& midline) {
  const Vec3 across = cross(pc - ac, midline - ac);
  if (!(length(across) > 1e-3 * length(pc - ac) * length(midline - ac))) {
    fail(ErrorCode::bad_argument,
         "ac, pc and midline lie in one line, so they fix no plane; give three points apart, with midline "
         "above the others");
  }
  const Vec3 x = normalized(across);
  const Vec3 y = normalized(pc - ac);
  return inverse_of({{x, y, cross(x, y)}, ac});
}

}  // namespace voxscope
