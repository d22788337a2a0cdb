#include <nlohmann/json.hpp>

#include "app/cli/options.h"
#include "core/data/error.h"
#include "core/pipeline/json.h"
#include "ops/analysis/explain.h"

namespace voxscope::cli {
namespace {

constexpr double longest_axis = 1 << 20;

Parameter triple(const std::string& name, const std::string& help, double least) {
  return {.name = name,
          .help = help,
          .type = ParameterType::per_axis,
          .range = Range::counting(least, longest_axis)};
}

const Parameter from_size = triple("from", "The input's size.", 1);
const Parameter to_size = triple("to", "The output's size.", 1);
const Parameter at_voxel =
    triple("at", "The output voxel, counted from 0; with --backward, the input voxel.", 0);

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

ExitCode explain_voxel(const Arguments& arguments, Console& console) {
  const Resizing resizing{
      arguments.has("--convention") ? convention_named(arguments.one("--convention")) : Convention::linear,
      arguments.triple(from_size, 1), arguments.triple(to_size, 1)};
  const Explanation explanation =
      explain(resizing, arguments.triple(at_voxel, 0), arguments.has("--backward"));
  if (arguments.has("--json")) {
    console.result(to_text(json_of(resizing, explanation)));
    return done;
  }
  const int axes = axes_in_use(resizing.from, resizing.to);
  console.result(text("{} to {}, by {}\n{}:\n  {}\n", describe_size(resizing.from),
                      describe_size(resizing.to), title(resizing.convention), heading_of(explanation, axes),
                      written_out(explanation, axes)));
  if (!explanation.taps.empty()) console.result('\n' + to_text(tap_table(explanation)));
  return done;
}

}  // namespace

Command explain_command() {
  std::vector<std::string> conventions;
  for (const Convention convention : all_conventions) conventions.push_back(name(convention));
  return {
      .name = "explain",
      .summary = "List the voxels that one voxel is made from, with their weights",
      .description =
          "The weights come from the tables that the kernels run on. No file is read. A maximum has a "
          "window but no weights.",
      .options = {option_for(from_size),
                  option_for(to_size),
                  option_for(at_voxel),
                  {"--convention", "NAME", "One of " + either(conventions) + ". The default is linear."},
                  {"--backward", "",
                   "List the outputs that read an input voxel, which its gradient comes from."},
                  json_option()},
      .examples = {{"--from 2,1,1 --to 4,1,1 --at 1,0,0", "0.75 of the first input and 0.25 of the second"},
                   {"--from 9 --to 3 --at 0 --backward", "a corner that no output reads"}},
      .run = explain_voxel};
}

}  // namespace voxscope::cli
