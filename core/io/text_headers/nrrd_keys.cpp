#include "core/io/text_headers/nrrd_keys.h"

#include <algorithm>
#include <cmath>

#include "core/data/error.h"
#include "core/io/text_headers/text_header.h"

namespace voxscope::nrrd {
namespace {

constexpr std::string_view terminology_tag = "TerminologyEntry:";

std::string unescaped(std::string_view stored) {
  std::string words;
  for (std::size_t i = 0; i < stored.size(); ++i) {
    const bool escape = stored.substr(i).starts_with("\\n") || stored.substr(i).starts_with("\\\\");
    words += escape && stored[++i] == 'n' ? '\n' : stored[i];
  }
  return words;
}

// A line break in a name must not start a field of its own.
std::string escaped(std::string_view words) {
  std::string stored;
  for (const char letter : words) {
    if (letter == '\\' || letter == '\n') stored += '\\';
    stored += letter == '\n' ? 'n' : (letter == '\r' || letter == '\0' ? ' ' : letter);
  }
  return stored;
}

std::string value_of(const Keys& keys, const std::string& key) {
  const auto found = keys.find(key);
  return found == keys.end() ? "" : unescaped(found->second);
}

std::vector<double> numbers_of(const Keys& keys, const std::string& key, Index count) {
  std::vector<double> numbers = parse_numbers(value_of(keys, key), count, key);
  if (!std::ranges::all_of(numbers, [](double number) { return std::isfinite(number); }))
    fail(ErrorCode::bad_file, "the header's {} is malformed; its numbers must be finite", key);
  return numbers;
}

Segment read_segment(const Keys& keys, Index number, Index layers) {
  const auto key = [&](const char* field) { return text("Segment{}_{}", number, field); };
  Segment segment{.name = value_of(keys, key("Name")), .id = value_of(keys, key("ID"))};
  if (keys.contains(key("LabelValue"))) segment.label = numbers_of(keys, key("LabelValue"), 1)[0];
  // Before Slicer 4.11, each segment had a layer to itself.
  const double layer =
      keys.contains(key("Layer")) ? numbers_of(keys, key("Layer"), 1)[0] : std::min(number, layers - 1);
  if (layer < 0 || layer >= static_cast<double>(layers))
    fail(ErrorCode::bad_file, "the header's {} is {}, and the layers are 0 to {}", key("Layer"), layer,
         layers - 1);
  segment.layer = static_cast<Index>(layer);
  if (keys.contains(key("Color")))
    std::ranges::copy(numbers_of(keys, key("Color"), 3), segment.colour.emplace().begin());
  const std::string tags = value_of(keys, key("Tags"));
  for (const std::string_view tag : split(tags, '|')) {
    if (tag.starts_with(terminology_tag)) segment.terminology = tag.substr(terminology_tag.size());
  }
  return segment;
}

// A matrix is the outer product of its vector, so any column that is not zero lies along that.
Vec3 vector_of_matrix(const std::vector<double>& m) {
  const std::array<Vec3, 3> columns{{{m[0], m[1], m[2]}, {m[1], m[3], m[4]}, {m[2], m[4], m[5]}}};
  const Vec3 longest = std::ranges::max(columns, {}, length);
  return length(longest) == 0 ? longest : std::sqrt(std::abs(m[0] + m[3] + m[5])) * normalized(longest);
}

}  // namespace

void read_segments(const Keys& keys, ImageInfo& info) {
  for (const char* key : {"Segmentation_MasterRepresentation", "Segmentation_SourceRepresentation"}) {
    if (value_of(keys, key).starts_with("Fractional"))
      return info.set_kind(Kind::image, "it is a fractional segmentation");
  }
  for (Index i = 0; keys.contains(text("Segment{}_ID", i)) || keys.contains(text("Segment{}_Name", i)); ++i)
    info.meaning.segments.push_back(read_segment(keys, i, info.channels));
  if (!info.meaning.segments.empty()) info.set_kind(Kind::labels, "it has a table of segments");
}

std::string segment_lines(const ImageInfo& info) {
  std::string lines;
  for (Index number = 0; const Segment& segment : info.meaning.segments) {
    const auto add = [&](const char* field, const std::string& value) {
      lines += text("Segment{}_{}:={}\n", number, field, escaped(value));
    };
    if (const std::optional<Vec3>& colour = segment.colour) add("Color", join(*colour, " "));
    add("Extent", text("0 {} 0 {} 0 {}", info.size[0] - 1, info.size[1] - 1, info.size[2] - 1));
    add("ID", segment.id.empty() ? text("Segment_{}", number + 1) : segment.id);
    add("LabelValue", text("{}", segment.label));
    add("Layer", text("{}", segment.layer));
    add("Name", segment.name);
    if (!segment.terminology.empty()) add("Tags", text("{}{}|", terminology_tag, segment.terminology));
    ++number;
  }
  return lines +
         "Segmentation_ContainedRepresentationNames:=Binary labelmap|\n"
         "Segmentation_MasterRepresentation:=Binary labelmap\n";
}

bool is_diffusion(const Keys& keys) {
  return keys.contains("DWMRI_b-value");
}

// The header has one b-value, and each frame's is that times the square of its vector's length.
std::vector<Gradient> read_gradients(const Keys& keys, Index frames, const Basis& basis) {
  const double b_value = numbers_of(keys, "DWMRI_b-value", 1)[0];
  std::vector<Gradient> gradients;
  double repeats = 0;
  for (Index frame = 0; frame < frames; ++frame) {
    const auto key = [&](const char* field) { return text("DWMRI_{}_{:04}", field, frame); };
    if (--repeats > 0 && !keys.contains(key("gradient"))) {
      gradients.push_back(gradients.back());
      continue;
    }
    Vec3 vector{};
    if (keys.contains(key("B-matrix"))) {
      vector = vector_of_matrix(numbers_of(keys, key("B-matrix"), 6));
    } else {
      std::ranges::copy(numbers_of(keys, key("gradient"), 3), vector.begin());
    }
    const double strength = dot(vector, vector);
    gradients.push_back(
        {b_value * strength, strength == 0 ? vector : normalized(Geometry{.axes = basis}.to_world(vector))});
    repeats = keys.contains(key("NEX")) ? numbers_of(keys, key("NEX"), 1)[0] : 1;
  }
  return gradients;
}

std::string gradient_lines(const std::vector<Gradient>& gradients) {
  const double b_value = std::ranges::max(gradients, {}, &Gradient::b_value).b_value;
  std::string lines = text("modality:=DWMRI\nDWMRI_b-value:={}\n", b_value);
  for (Index frame = 0; const Gradient& gradient : gradients) {
    const bool weighted = gradient.b_value > 0 && length(gradient.direction) > 0;
    const Vec3 v = weighted ? std::sqrt(gradient.b_value / b_value) * normalized(gradient.direction) : Vec3{};
    lines += text("DWMRI_gradient_{:04}:={}\n", frame++, exact_numbers({v[0], v[1], v[2]}, " "));
  }
  return lines;
}

}  // namespace voxscope::nrrd
