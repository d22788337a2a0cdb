// Generated from the specs, so that a new flag is tried without a new test.

#include <cmath>

#include "app/library/command.h"
#include "cli_fixture.h"

namespace voxscope::testing {
namespace {

using Flags = std::map<std::string, std::string>;

// Something of each kind that a flag may suit.
class EveryFlag : public CommandLine {
 public:
  void SetUp() override {
    const Image labels = random_labels(random, {14, 12, 10}, 3, DType::uint8);
    Image scan = image_of(random_tensor(random, DType::float32, labels.voxels.shape()));
    scan.info.oriented = true;
    scan.info.geometry = oblique_geometry();
    put("scan.nii", scan);
    Image atlas = labels;
    atlas.info.oriented = true;
    atlas.info.geometry = scan.info.geometry;
    fill_with(atlas.voxels.slice(x_axis, {0, 4}), 0);
    fill_with(atlas.voxels.slice(z_axis, {4, 7}), 0);
    put("labels.nii", atlas);
    put("series.nii", image_of(random_tensor(random, DType::float32, {3, 2, 10, 12, 14})));
    folder.write("shift.tfm",
                 "#Insight Transform File V1.0\nTransform: AffineTransform_double_3_3\nParameters: 1 0 0 0 1 "
                 "0 0 0 1 3 0 0\nFixedParameters: 0 0 0\n");
    output_of("voxscope resample labels.nii coarse.nii --scale 0.7 --kind labels");
  }

  /// What is printed and written. Absent if it is refused.
  std::optional<std::string> result_of(const FilterSpec& filter, const std::string& input,
                                       const Flags& flags) const {
    std::string line =
        "rm -f out.nrrd; voxscope " + filter.id + (filter.role == FilterRole::generate ? "" : ' ' + input);
    std::string options;
    for (const auto& [name, value] : flags) {
      const Parameter& parameter = *filter.parameter(name);
      (parameter.positional ? line : options) +=
          text(" {} {}", parameter.positional ? "" : flag_name(parameter), value);
    }
    const bool writes = filter.role != FilterRole::measure;
    const Finished finished =
        run(line + (writes ? " out.nrrd" : "") + options + (writes ? " && cksum out.nrrd" : ""));
    return finished.code == 0 ? std::optional(finished.out) : std::nullopt;
  }

  /// As they would be typed, the likeliest first.
  static Words values_for(const Parameter& parameter) {
    static const std::map<std::string, Words> particular{
        {"rotate", {"5,9,20"}},      {"shift", {"1,2,3"}},   {"about", {"9,0,0"}}, {"ac", {"0,1,2"}},
        {"pc", {"1,9,3"}},           {"midline", {"2,3,9"}}, {"map", {"1=2"}},     {"largest-gap", {"1"}},
        {"cubic-coeff-a", {"-0.4"}}, {"channels", {"1"}}};
    if (particular.contains(parameter.name)) return particular.at(parameter.name);
    switch (parameter.type) {
      case ParameterType::flag:
        return {""};
      case ParameterType::choice:
        return parameter.choices;
      case ParameterType::number:
        return {"3", "30", "0.3"};
      case ParameterType::per_axis:
        return {"3", "17", "0.7"};
      case ParameterType::list:
        return {"1,3", "2", "20,60"};
      case ParameterType::image:
        return {"labels.nii", "coarse.nii", "scan.nii"};
      case ParameterType::transforms:
        return {"shift.tfm"};
      default:
        return {"SPL", "LPS"};
    }
  }

  /// No flag, each flag alone, and then pairs: the company in which another flag may have an effect.
  static std::vector<Flags> company_for(const FilterSpec& filter, const Parameter& tried) {
    const Flags cubic{{"scale", "2"}, {"mode", "cubic"}, {"onnx", "half_pixel"}};
    // These would be found late, or need more than two.
    const std::map<std::string, Flags> known{
        {"cubic-coeff-a", cubic},
        {"exclude-outside", cubic},
        {"nearest-mode", {{"scale", "2"}, {"mode", "nearest"}, {"onnx", "asymmetric"}}},
        {"slices", {{"scale", "1.7"}, {"recipe", "nnunet"}}}};
    if (known.contains(tried.name)) return {known.at(tried.name)};
    std::vector<Flags> all{{}};
    for (int round = 0; round < 2; ++round) {
      for (const Flags& some : std::vector(all)) {
        for (const Parameter& other : filter.parameters) {
          if (&other == &tried || std::ssize(some) < round ||
              (!some.empty() && some.rbegin()->first >= other.name))
            continue;
          for (const std::string& value : values_for(other) | std::views::take(round == 0 ? 9 : 2))
            all.emplace_back(some)[other.name] = value;
        }
      }
    }
    return all;
  }

  /// Whether the program would get past its checks of the flags alone.
  static bool is_complete(const FilterSpec& filter, const Flags& flags) {
    std::map<std::string, std::string> typed = flags;
    for (auto& [name, value] : typed) {
      if (value.empty()) value = filter.parameter(name)->default_value == Value{true} ? "false" : "true";
    }
    return error_of([&] { make_step(filter.id, typed); }) == "no error";
  }

  /// Whether it is taken, and with `must_differ`, whether the result is then another.
  bool works(const FilterSpec& filter, const Parameter& parameter, const Words& values,
             bool must_differ) const {
    for (const Flags& company : company_for(filter, parameter)) {
      for (const std::string& value : values) {
        Flags flags = company;
        flags[parameter.name] = value;
        if (!is_complete(filter, flags)) continue;
        for (const std::string input : {"scan.nii", "labels.nii --kind labels", "series.nii"}) {
          const auto result = result_of(filter, input, flags);
          if (result && (!must_differ || result != result_of(filter, input, company))) return true;
        }
      }
    }
    return false;
  }
};

TEST_F(EveryFlag, OfAFilterChangesSomeResultAndEachChoiceGivesOne) {
  for (const FilterSpec& filter : all_filters()) {
    for (const Parameter& parameter : filter.parameters) {
      EXPECT_TRUE(works(filter, parameter, values_for(parameter), true))
          << filter.id << ' ' << parameter.name;
      if (parameter.type == ParameterType::per_axis) continue;
      for (const std::string& choice : parameter.choices)
        EXPECT_TRUE(works(filter, parameter, {choice}, false))
            << filter.id << ' ' << parameter.name << ' ' << choice;
    }
  }
}

// The files are missing, so a choice that is understood ends in the same way as any other of its flag.
TEST_F(EveryFlag, OfACommandUnderstandsEachOfItsChoices) {
  std::set<std::pair<std::string, Words>> tried;
  for (const Command& command : all_commands()) {
    std::string line = "voxscope " + command.name;
    for (const Parameter& parameter : command.parameters) {
      if (parameter.positional)
        line += ' ' + (parameter.choices.empty() ? "missing.npy" : parameter.choices[0]);
    }
    for (const Parameter& parameter : command.parameters) {
      if (parameter.type != ParameterType::choice || parameter.name == "device" ||
          !tried.emplace(parameter.name, parameter.choices).second)
        continue;
      const auto is_refused = [&](const std::string& choice) {
        return run(text("{} {} {}", line, flag_name(parameter), choice))
            .err.contains(either(parameter.choices));
      };
      EXPECT_TRUE(is_refused("nonsense")) << command.name << ' ' << parameter.name;
      for (const std::string& choice : parameter.choices)
        EXPECT_FALSE(is_refused(choice)) << command.name << ' ' << choice;
    }
  }
}

}  // namespace
}  // namespace voxscope::testing
