#include <nlohmann/json.hpp>

#include "app/library/commands/commands.h"
#include "core/base/table.h"
#include "core/data/error.h"
#include "ops/resample/explain.h"

namespace voxscope {
namespace {

constexpr double longest_axis = 1 << 20;

Json json_of(const Resizing& resizing, const Explanation& explanation) {
  Json taps = Json::array();
  for (const Tap& tap : explanation.taps) {
    const bool weighs = explanation.combination == Combination::sum;
    taps.push_back({{"index", tap.index}, {"weight", weighs ? Json(tap.weight) : Json()}});
  }
  return {{"convention", name(resizing.convention)},
          {"backward", explanation.backward},
          {"at", explanation.voxel},
          {"position", std::array<double, 3>(explanation.position)},
          {"taps", taps}};
}

bool explain_voxel(const Settings& given, Console& console) {
  const Resizing resizing{
      given.has("convention") ? convention_named(given.words("convention")) : Convention::linear,
      chosen_triple(given, "from", 1), chosen_triple(given, "to", 1)};
  const Explanation explanation = explain(resizing, chosen_triple(given, "at", 0), given.is_on("backward"));
  const int axes = axes_in_use(resizing.from, resizing.to);
  console.reply([&] { return json_of(resizing, explanation); },
                [&] {
                  return text("{} to {}, by {}\n{}:\n  {}\n", describe_size(resizing.from),
                              describe_size(resizing.to), title(resizing.convention),
                              heading_of(explanation, axes), written_out(explanation, axes)) +
                         (explanation.taps.empty() ? "" : '\n' + to_text(tap_table(explanation)));
                });
  return true;
}

}  // namespace

Command explain_command() {
  std::vector<std::string> conventions;
  for (const Convention convention : all_conventions) conventions.push_back(name(convention));
  return {
      .name = "explain",
      .topic = Topic::learning,
      .summary = "List the voxels that one voxel is made from, with their weights",
      .description =
          "The weights come from the tables that the kernels run on. No file is read. A maximum has a "
          "window but no weights.",
      .parameters = {triple_option("from", "The input's size.", 1, longest_axis),
                     triple_option("to", "The output's size.", 1, longest_axis),
                     triple_option("at",
                                   "The output voxel, counted from 0; with --backward, the input voxel.", 0,
                                   longest_axis),
                     {.name = "convention",
                      .help = "How the samples are placed and weighed.",
                      .type = ParameterType::choice,
                      .default_value = "linear",
                      .choices = conventions},
                     flag_option("backward",
                                 "List the outputs that read an input voxel, which its gradient comes from."),
                     json_option()},
      .examples = {{"--from 2,1,1 --to 4,1,1 --at 1,0,0", "0.75 of the first input and 0.25 of the second"},
                   {"--from 9 --to 3 --at 0 --backward", "a corner that no output reads"}},
      .keys = {{"convention, backward, at, position",
                "What was asked, and where that voxel lies in the other grid."},
               {"taps",
                "The index and weight of each, up to 100,000. A weight of zero is left out, and a maximum "
                "has null."}},
      .run = explain_voxel};
}

}  // namespace voxscope
