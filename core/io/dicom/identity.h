#pragma once

#include <array>
#include <compare>
#include <limits>
#include <string_view>
#include <vector>

#include "core/io/dicom/elements.h"

// What an image is, apart from where it lies. Text refers to the file's elements.
namespace voxscope::dicom {

enum class Component { magnitude, unstated, phase, real, imaginary };

/// What every slice of one frame of a volume has in common. A frame never mixes two of these.
struct Contrast {
  Component component = Component::unstated;
  /// The temporal position.
  double time = 0;
  double echo = 0;
  /// These are rounded, so that they are equal throughout a volume.
  double b_value = 0;
  std::array<double, 3> gradient{};
  /// Image Type, which tells water from fat, or a map from the images that it was made of.
  std::string_view type;
  std::string_view spin_label;

  auto operator<=>(const Contrast&) const = default;
};

/// What orders the images at one position, weightiest first. These may differ from slice to slice of a frame.
enum Clue : std::size_t {
  by_time,
  by_diffusion_order,
  by_b_number,
  by_gradient_number,
  by_acquisition,
  by_phase,
  /// This and `by_clock` are in seconds.
  by_delay,
  by_echo,
  by_echo_time,
  by_inversion_time,
  by_clock,
  by_image_index,
  by_instance,
  clue_count,
};

constexpr double absent = -std::numeric_limits<double>::infinity();

struct Identity {
  Contrast contrast;
  /// An enhanced file's Dimension Index Values, which outweigh every clue.
  std::vector<double> dimensions;
  /// Each may be `absent`.
  std::array<double, clue_count> clues{};
  /// Siemens gives the images of uncombined coils one instance number.
  std::string_view coil;
  std::string_view stack;
  bool echo_planar = false;

  auto operator<=>(const Identity&) const = default;
};

Identity identify(const Elements& elements);

/// From "YYYYMMDD" and "HHMMSS.FFFFFF": seconds since 1970, or since midnight without a date. May be
/// `absent`.
double seconds_of(std::string_view date, std::string_view time);

}  // namespace voxscope::dicom
