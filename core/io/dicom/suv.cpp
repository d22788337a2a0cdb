// No message here quotes a weight, a height, a dose or a time, since those describe the patient.

#include "core/io/dicom/suv.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <ranges>

#include "core/io/dicom/description.h"

namespace voxscope::dicom {
namespace {

constexpr double hour = 3600;
constexpr double day = 24 * hour;

[[noreturn]] void refuse(std::string_view cause) {
  fail(ErrorCode::bad_file, "SUV cannot be computed: {}; export the series again, or read it without {}",
       cause, option("suv"));
}

double positive(const Elements& elements, Tag tag, std::string_view field) {
  const double number = elements.number(tag, 0);
  if (!(number > 0)) refuse(text("it has no {}", field));
  return number;
}

double known(double moment, std::string_view field) {
  if (moment == absent) refuse(text("it has no {}", field));
  return moment;
}

// A time may end at its minutes.
double moment_of(std::string_view date, std::string_view time) {
  return seconds_of(date, std::string(time) + (time.size() == 4 ? "00" : ""));
}

double moment_of(std::string_view both) {
  both = both.substr(0, both.find_first_of("+-"));
  return both.size() > 8 ? moment_of(both.substr(0, 8), both.substr(8)) : absent;
}

double acquisition_of(const Elements& elements) {
  return moment_of(elements.words(elements.either(Tag::acquisition_date, Tag::series_date)),
                   elements.words(Tag::acquisition_time));
}

bool is_dated(double moment) {
  return moment < 0 || moment >= day;
}

// Without both dates, it is the time within the day that begins at `least`.
double elapsed(double from, double to, double least) {
  const double seconds = to - from;
  return is_dated(from) && is_dated(to) ? seconds : seconds - day * std::floor((seconds - least) / day);
}

// In kilograms, of a patient of `kg` and `cm`. For neither sex it is the mean of both.
double reference_mass(std::string_view type, std::string_view sex, double kg, double cm) {
  const double squared = kg * kg / (cm * cm);
  const double mass_index = 1e4 * kg / (cm * cm);
  std::array<double, 2> by_sex{};
  if (type == "LBM" || type == "LBMJAMES128") {
    by_sex = {1.10 * kg - (type == "LBM" ? 120 : 128) * squared, 1.07 * kg - 148 * squared};
  } else if (type == "LBMJANMA") {
    by_sex = {9270 * kg / (6680 + 216 * mass_index), 9270 * kg / (8780 + 244 * mass_index)};
  } else if (type == "IBW") {
    by_sex = {48 + 1.06 * (cm - 152), 45.5 + 0.91 * (cm - 152)};
  } else {
    refuse("its SUV Type (0054,1006) is not BW, LBM, LBMJAMES128, LBMJANMA or IBW, as GML needs");
  }
  return sex == "M" ? by_sex[0] : sex == "F" ? by_sex[1] : (by_sex[0] + by_sex[1]) / 2;
}

class Converter {
 public:
  explicit Converter(Stack& stack) : notices_(stack.notices) {
    for (const Slice& slice : stack.positions | std::views::join) {
      const double moment = acquisition_of(*slice.elements);
      if (moment != absent && (first_ == absent || elapsed(first_, moment, -day / 2) < 0)) first_ = moment;
    }
  }

  /// From the slice's values to SUV.
  double factor(const Elements& elements) {
    const std::string_view units = elements.words(Tag::pet_units);
    const std::string_view type = elements.words(Tag::suv_type);
    if (units == "BQML") return per_activity(elements);
    if (units == "GML" && (type.empty() || type == "BW")) return 1;
    if (units == "GML" || units == "CM2ML") {
      const double kg = kilograms(elements);
      const double cm = centimetres(elements);
      // Du Bois' surface is in square metres, and SUV takes it in square centimetres.
      if (units == "CM2ML") return 1000 * kg / (1e4 * 0.007184 * std::pow(cm, 0.725) * std::pow(kg, 0.425));
      return kg / reference_mass(type, elements.words(Tag::sex), kg, cm);
    }
    if (units != "CNTS")
      refuse(text("its Units (0054,1001) are {:?}, and not BQML, GML, CM2ML or CNTS", units.substr(0, 16)));
    if (const double direct = elements.number(Tag::philips_suv_factor, 0); direct > 0) return direct;
    const double activity =
        positive(elements, Tag::philips_activity_factor,
                 "Philips scale factor, (7053,1000) or (7053,1009), which Units of CNTS need");
    return activity * per_activity(elements);
  }

 private:
  void warn(const char* words) {
    const Notice notice{NoticeCode::uncertain_values, words};
    if (!std::ranges::contains(notices_, notice)) notices_.push_back(notice);
  }

  double kilograms(const Elements& elements) {
    const double weight = positive(elements, Tag::weight, "Patient's Weight (0010,1030)");
    if (weight <= 1000) return weight;
    warn("the patient's weight is over 1,000, so it is taken as grams");
    return weight / 1000;
  }

  double centimetres(const Elements& elements) {
    const double height = positive(elements, Tag::height, "Patient's Size (0010,1020)");
    if (height <= 3) return 100 * height;
    warn("the patient's height is over 3, so it is taken as centimetres");
    return height;
  }

  // The moment at which the slice's values were the true activity. `rate` is that of decay, per second.
  double reference_time(const Elements& elements, double rate) const {
    const std::string_view correction = elements.words(Tag::decay_correction);
    if (correction == "START") {
      if (const double own = moment_of(elements.words(Tag::ge_scan_date_time)); own != absent) return own;
      // A series that was reconstructed later may carry the time of that.
      const double series = moment_of(elements.words(Tag::series_date), elements.words(Tag::series_time));
      if (series != absent && (first_ == absent || elapsed(series, first_, -day / 2) >= 0)) return series;
    } else if (correction != "NONE") {
      refuse("its Decay Correction (0054,1102) is not START, ADMIN or NONE");
    }
    const double decay =
        rate * positive(elements, Tag::frame_duration, "Actual Frame Duration (0018,1242)") / 1000;
    const double average = known(acquisition_of(elements), "Acquisition Time (0008,0032)") +
                           std::log(decay / -std::expm1(-decay)) / rate;
    if (correction == "NONE") return average;
    return average -
           known(elements.number(Tag::frame_reference_time, absent), "Frame Reference Time (0054,1300)") /
               1000;
  }

  double per_activity(const Elements& elements) {
    const double grams = 1000 * kilograms(elements);
    const Elements& tracer =
        elements.items(Tag::tracers).empty() ? elements : elements.items(Tag::tracers)[0];
    double dose = positive(tracer, Tag::injected_dose, "Radionuclide Total Dose (0018,1074)");
    if (dose < 1e4) {
      warn("the injected dose is under 10,000, so it is taken as MBq");
      dose *= 1e6;
    }
    if (elements.words(Tag::decay_correction) == "ADMIN") return grams / dose;
    const double half_life = positive(tracer, Tag::half_life, "Radionuclide Half Life (0018,1075)");
    double injection = moment_of(tracer.words(Tag::injection_date_time));
    if (injection == absent)
      injection = known(moment_of("", tracer.words(Tag::injection_time)),
                        "time of injection, (0018,1078) or (0018,1072)");
    const double reference = reference_time(elements, std::numbers::ln2 / half_life);
    // A dynamic scan starts a little before its injection.
    const double seconds = elapsed(injection, reference, -hour);
    if (!(seconds >= -hour && seconds < 20 * half_life))
      refuse(
          "its injection is over an hour after the scan or 20 half-lives before it, as when only some dates "
          "are anonymised");
    if (half_life > day / 4 && !(is_dated(injection) && is_dated(reference)))
      warn(
          "the tracer lasts for days and a date is missing, so the injection is taken to be within a day of "
          "the scan");
    return grams / (dose * std::exp2(-seconds / half_life));
  }

  Notices& notices_;
  /// The earliest acquisition.
  double first_ = absent;
};

}  // namespace

void convert_to_suv(Stack& stack) {
  Converter converter(stack);
  for (Slice& slice : stack.positions | std::views::join) {
    if (slice.file->channels() > 1) refuse("it is a colour picture");
    const double factor = converter.factor(*slice.elements);
    if (!(factor > 0 && std::isfinite(factor))) refuse("its weight, height or dose is absurd");
    slice.slope *= factor;
    slice.intercept *= factor;
    slice.padding = padding_of(slice);
    slice.unit = "g/ml";
  }
  stack.info.meaning = {};
  stack.rewrites_padding = false;
  describe_values(stack);
  stack.info.meaning.window.reset();
}

}  // namespace voxscope::dicom
