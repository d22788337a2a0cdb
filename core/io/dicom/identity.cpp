#include "core/io/dicom/identity.h"

#include <algorithm>
#include <chrono>
#include <cmath>

#include "core/base/text.h"

namespace voxscope::dicom {
namespace {

Component component_named(std::string_view word) {
  if (word == "M" || word == "MAGNITUDE") return Component::magnitude;
  if (word == "P" || word == "PHASE") return Component::phase;
  if (word == "R" || word == "REAL") return Component::real;
  if (word == "I" || word == "IMAGINARY") return Component::imaginary;
  return Component::unstated;
}

Component component_of(const Elements& elements, std::string_view type) {
  if (elements.words(Tag::modality) != "MR") return Component::unstated;
  std::vector<std::string_view> words = split(type, '\\');
  words.insert(words.begin(), elements.words(Tag::complex_component));
  for (const std::string_view word : words) {
    if (component_named(word) != Component::unstated) return component_named(word);
  }
  constexpr std::array ge_components{Component::magnitude, Component::phase, Component::real,
                                     Component::imaginary};
  const int code = elements.word(Tag::ge_component, -1);
  return code >= 0 && code < std::ssize(ge_components) ? ge_components[code] : Component::unstated;
}

std::vector<double> numbers_of(const Elements& elements, std::initializer_list<Tag> tags) {
  std::vector<double> all;
  for (const Tag tag : tags) all.append_range(elements.numbers(tag));
  return all;
}

double first_of(const Elements& elements, std::initializer_list<Tag> tags, double fallback = absent) {
  const std::vector<double> all = numbers_of(elements, tags);
  return all.empty() ? fallback : all[0];
}

void read_diffusion(const Elements& elements, Contrast& contrast) {
  double b_value =
      first_of(elements, {Tag::uih_b_value, Tag::b_value, Tag::siemens_b_value, Tag::philips_b_value}, 0);
  std::vector<double> direction =
      numbers_of(elements, {Tag::gradient, Tag::siemens_gradient, Tag::uih_gradient, Tag::philips_gradient_x,
                            Tag::philips_gradient_y, Tag::philips_gradient_z});
  // GE's other sequences use these elements for other things. Some add 10^9 to the b-value.
  const std::string_view sequence = elements.words(Tag::scanning_sequence);
  if (sequence.contains("EP") && sequence.contains("SE")) {
    if (b_value == 0) b_value = std::fmod(elements.number(Tag::ge_b_value, 0), 1e9);
    direction.append_range(
        numbers_of(elements, {Tag::ge_gradient_x, Tag::ge_gradient_y, Tag::ge_gradient_z}));
  }
  // Philips writes 7.23e75 for a value that it does not have.
  contrast.b_value = b_value > 0 && b_value < 1e9 ? std::round(b_value) : 0;
  if (contrast.b_value == 0 || direction.size() < 3) return;
  for (int axis = 0; axis < 3; ++axis) contrast.gradient[axis] = std::round(100 * direction[axis]);
}

double clock_of(const Elements& elements) {
  const std::string_view both = elements.words(Tag::frame_date_time);
  if (both.size() > 8) return seconds_of(both.substr(0, 8), both.substr(8));
  return seconds_of(elements.words(Tag::acquisition_date), elements.words(Tag::acquisition_time));
}

}  // namespace

double seconds_of(std::string_view date, std::string_view time) {
  const double clock =
      time.size() < 6 ? -1 : parse_number(time.substr(0, time.find_first_of("+-"))).value_or(-1);
  if (!(clock >= 0 && clock < 24'00'00)) return absent;
  const int minutes = static_cast<int>(clock) / 100;
  const int minutes_of_day = minutes / 100 * 60 + minutes % 100;
  const double seconds = 60.0 * minutes_of_day + (clock - 100.0 * minutes);
  const double day = parse_number(date).value_or(0);
  if (!(day > 0 && day < 1e8)) return seconds;
  const auto digits = static_cast<int>(day);
  const std::chrono::year_month_day calendar =
      std::chrono::year(digits / 10'000) / (digits / 100 % 100) / (digits % 100);
  if (!calendar.ok()) return seconds;
  return seconds + 86'400 * static_cast<double>(std::chrono::sys_days(calendar).time_since_epoch().count());
}

Identity identify(const Elements& elements) {
  Identity identity{.dimensions = elements.numbers(Tag::dimension_indices),
                    .coil = elements.words(Tag::siemens_coil),
                    .stack = elements.words(Tag::stack_id),
                    .echo_planar = elements.words(Tag::scanning_sequence).contains("EP") ||
                                   elements.words(Tag::echo_planar) == "YES"};
  std::array<double, clue_count>& clues = identity.clues;
  clues[by_time] = first_of(elements, {Tag::temporal_index, Tag::temporal_position});
  clues[by_diffusion_order] = first_of(elements, {Tag::philips_diffusion_order});
  clues[by_b_number] = first_of(elements, {Tag::philips_b_number});
  clues[by_gradient_number] = first_of(elements, {Tag::philips_gradient_number});
  clues[by_acquisition] = first_of(elements, {Tag::acquisition_number});
  clues[by_phase] = first_of(elements, {Tag::philips_phase});
  // In echo-planar imaging, Trigger Time may be a slice's time within its volume.
  clues[by_delay] =
      identity.echo_planar
          ? absent
          : first_of(elements, {Tag::frame_reference_time, Tag::trigger_delay, Tag::trigger_time}) / 1000;
  clues[by_echo] = first_of(elements, {Tag::echo_number});
  clues[by_echo_time] = first_of(elements, {Tag::effective_echo_time, Tag::echo_time});
  clues[by_inversion_time] = first_of(elements, {Tag::inversion_time});
  clues[by_clock] = clock_of(elements);
  clues[by_image_index] = first_of(elements, {Tag::image_index});
  clues[by_instance] = first_of(elements, {Tag::instance_number});

  Contrast& contrast = identity.contrast;
  contrast.type = elements.words(elements.either(Tag::frame_type, Tag::image_type));
  contrast.component = component_of(elements, contrast.type);
  contrast.time = std::max(clues[by_time], 0.0);
  contrast.echo = std::max(clues[by_echo], 1.0);
  contrast.spin_label = elements.words(Tag::philips_spin_label);
  read_diffusion(elements, contrast);
  return identity;
}

}  // namespace voxscope::dicom
