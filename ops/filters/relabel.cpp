#include <algorithm>
#include <map>

#include "ops/cpu/ballot.h"
#include "ops/sources/label_boxes.h"
#include "ops/sources/results.h"

namespace voxscope {
namespace {

struct Relabelling {
  /// By layer and label. A number stands for that label in any layer, which is -1.
  std::map<std::pair<Index, double>, double> changes;
  bool drops_rest = false;

  std::optional<double> change_of(Index layer, double label) const {
    for (const Index where : {layer, Index{-1}}) {
      if (const auto found = changes.find({where, label}); found != changes.end() && !std::isnan(label))
        return found->second;
    }
    return drops_rest ? std::optional(0.0) : std::nullopt;
  }
};

std::pair<Index, double> label_called(std::string_view typed, const Meaning& meaning) {
  if (const std::optional<double> number = parse_number(typed);
      number && Range::counting(-0x1p53).contains(*number))
    return {-1, *number};
  Words names;
  for (const Segment& segment : meaning.segments) {
    if (lowercase(names.emplace_back(segment.name)) == lowercase(typed))
      return {segment.layer, segment.label};
  }
  fail(ErrorCode::bad_argument, "no label is called {:?}; use a whole number{}", typed,
       names.empty() ? ", since the labels have no names"
                     : text(" or a name, such as {}", nearest_name(typed, names)));
}

Relabelling chosen_changes(const Settings& settings, const Meaning& meaning) {
  Relabelling all{.drops_rest = settings.flag("drop-rest")};
  // A name may hold commas, and a number cannot.
  for (std::string_view rest = trim(settings.choice("map")); !rest.empty();) {
    const std::size_t equals = rest.find('=');
    if (equals == std::string_view::npos)
      fail(ErrorCode::bad_argument, "map has {:?}; use OLD=NEW, such as 3=1,4=1, or name a table", rest);
    const std::size_t end = std::min(rest.size(), rest.find(',', equals));
    const std::string_view old = trim(rest.substr(0, equals));
    const double anew = label_called(trim(rest.substr(equals + 1, end - equals - 1)), meaning).second;
    if (all.changes.try_emplace(label_called(old, meaning), anew).first->second != anew)
      fail(ErrorCode::bad_argument, "map gives {} two new numbers; give it one", old);
    rest = trim(rest.substr(std::min(rest.size(), end + 1)));
  }
  return all;
}

void rename_segments(Meaning& meaning, const Relabelling& how) {
  const std::vector<Rgba> palette = meaning.palette;
  for (std::size_t label = palette.size(); label-- > 1;) {
    const double anew = how.change_of(0, static_cast<double>(label)).value_or(0);
    if (anew > 0 && anew < static_cast<double>(palette.size()))
      meaning.palette[static_cast<std::size_t>(anew)] = palette[label];
  }
  for (Segment segment : std::exchange(meaning.segments, {})) {
    const std::optional<double> anew = how.change_of(segment.layer, segment.label);
    if (anew == 0) continue;
    segment.label = anew.value_or(segment.label);
    const auto merged = std::ranges::find_if(meaning.segments, [&](const Segment& other) {
      return other.label == segment.label && other.layer == segment.layer;
    });
    if (merged == meaning.segments.end()) {
      meaning.segments.push_back(segment);
      continue;
    }
    constexpr std::size_t longest_name = 60;
    if (!merged->name.ends_with("..."))
      merged->name += merged->name.size() < longest_name ? " + " + segment.name : " + ...";
    merged->terminology.clear();
  }
}

DType dtype_for(DType dtype, const Relabelling& how) {
  for (const DType wider : {dtype, DType::uint8, DType::uint16, DType::int16, DType::int32}) {
    const auto fits = [&](double label) { return cast_value(label, wider) == label; };
    if (holds_exactly(wider, dtype) && std::ranges::all_of(how.changes | std::views::values, fits))
      return wider;
  }
  return is_floating(dtype) ? DType::float64 : DType::int64;
}

// What is not changed keeps its bits, so that 64-bit labels never pass through a double.
void change_labels(const Relabelling& how, Index layer, const Tensor& voxels) {
  const Tensor labels = voxels.contiguous();
  cpu::visit_bits(labels.dtype(), [&]<class Bits>(Bits) {
    std::array<std::optional<std::pair<Bits, Bits>>, 256> recent{};
    for (Bits& bits : std::span(labels.data<Bits>(), labels.count())) {
      auto& known = recent[bits % 251];
      if (!known || known->first != bits) {
        double label = 0;
        to_doubles(labels.dtype(), &bits, {&label, 1});
        const std::optional<double> anew = how.change_of(layer, label);
        known.emplace(bits, anew ? *Tensor::of(labels.dtype(), {}, {*anew}).data<Bits>() : bits);
      }
      bits = known->second;
    }
  });
  if (!voxels.is_contiguous()) copy(labels, voxels);
}

Outcome relabel(const SourcePtr& input, const Settings& settings, const Context& /*context*/) {
  ImageInfo after = input->info();
  require_labels(after, "the input");
  if (after.colour) fail(ErrorCode::bad_argument, "the labels are colours, and have no numbers to change");
  const Relabelling how = chosen_changes(settings, after.meaning);
  after.dtype = dtype_for(after.dtype, how);
  after.set_kind(Kind::labels, "it was relabelled");
  rename_segments(after.meaning, how);
  const auto fill = [how, wide = cast_source(input, after.dtype)](const Region& region, const Tensor& voxels,
                                                                  const Context& context) {
    wide->fill(region, voxels, context);
    for_each_part(region, voxels, std::min(voxel_count(box_of(region)), Index{1} << 19), context,
                  [&](const Region& part, const Tensor& share) {
                    change_labels(how, part[channel_axis].begin, share);
                  });
  };
  return {computed_source(after, fill), text("{} renumbered", how.changes.size())};
}

}  // namespace

FilterSpec relabel_filter() {
  return {
      .id = "relabel",
      .title = "Relabel",
      .topic = Topic::labels,
      .summary = "Merge, renumber or drop labels",
      .other_names = "remap, merge, renumber, replace",
      .description =
          "All change at once, so two can swap. Names and colours follow, and the type widens if it must.",
      .is_for_labels = true,
      .suits = [](const ImageInfo& input) { return input.kind == Kind::labels; },
      .input_use = always<InputUse::once>,
      .parameters =
          {{.name = "map",
            .label = "Map",
            .help = "Each label, by number or name, and its new number. Or a table with those two columns.",
            .type = ParameterType::text,
            .takes_table = true,
            .required = true,
            .placeholder = "OLD=NEW,..."},
           {.name = "drop-rest",
            .label = "Drop the rest",
            .help = "Turn every label that is not listed into 0.",
            .type = ParameterType::flag,
            .default_value = false}},
      .examples = {{"atlas.nii.gz merged.nii.gz --map 3=1,4=1,9=0", "merge two, and drop one"},
                   {"atlas.nii.gz one.nii.gz --map 2=1 --drop-rest", "a mask of one label"}},
      .apply = relabel};
}

}  // namespace voxscope
