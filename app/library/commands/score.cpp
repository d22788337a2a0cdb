#include <nlohmann/json.hpp>

#include "app/library/commands/commands.h"
#include "app/library/commands/outputs.h"
#include "app/library/text_files.h"
#include "ops/compare/scoring.h"

namespace voxscope {
namespace {

namespace fs = std::filesystem;

using Files = std::map<std::string, fs::path>;

// Empty unless it is a folder of volumes or pictures. A folder of DICOM files is one image.
Files cases_in(const ImageArgument& side) {
  Files files;
  if (std::error_code unreadable; side.source || !fs::is_directory(side.path, unreadable)) return files;
  for (const fs::path& file :
       fs::directory_iterator(side.path, fs::directory_options::skip_permission_denied)) {
    const std::string id = image_stem(file);
    const bool is_data = std::ranges::contains(Words{".img", ".raw", ".zraw"},
                                               lowercase(without_gzip(file).extension().string()));
    // nnU-Net keeps each case's probabilities beside its labels.
    if (id == file.filename() || id.starts_with('.') || is_data || file.extension() == ".npz") continue;
    const bool is_dicom = std::ranges::contains(Words{".dcm", ".dicom", ".ima"},
                                                lowercase(without_gzip(file).extension().string()));
    if (is_dicom && open_file(file).files.size() > 1) return {};
    if (const auto [other, is_new] = files.emplace(id, file); !is_new)
      fail(ErrorCode::bad_argument, "{} and {} are both the case {}; keep one", other->second.string(),
           file.string(), id);
  }
  return files;
}

void require_partners(const Files& files, const Files& others, const std::string& folder) {
  Words alone;
  for (const auto& [id, file] : files) {
    if (!others.contains(id)) alone.push_back(file.string());
  }
  if (alone.empty()) return;
  fail(ErrorCode::bad_argument,
       "{}{} has no partner of its name in {}; add one, which may be empty, or move it away", alone[0],
       alone.size() > 1 ? text(", like {} more,", alone.size() - 1) : "", folder);
}

ScoreOptions chosen_options(const Settings& given) {
  ScoreOptions options;
  if (given.has("tolerance")) options.tolerance_mm = given.number("tolerance");
  const Parameter labels{.name = "group", .type = ParameterType::list, .range = Range::counting(-0x1p53)};
  for (const std::string& typed : all_given(given, "group")) {
    const std::size_t equals = typed.rfind('=');
    if (equals == std::string::npos || equals == 0)
      fail(ErrorCode::bad_argument, "{} is {:?}; use NAME=1,2,3", option("group"), typed);
    options.groups.emplace_back(
        typed.substr(0, equals),
        parse_settings({labels}, {{"group", {typed.substr(equals + 1)}}}).numbers("group"));
  }
  return options;
}

bool run_score(const Settings& given, Console& console) {
  check_outputs(given, {}, {}, {"csv"});
  const ScoreOptions options = chosen_options(given);
  const ReadOptions reading = chosen_reading(given);
  std::vector<LabelScore> all;
  Table table{.columns = to_table(all).columns};
  table.columns.insert(table.columns.begin(), "id");
  const auto add = [&](const std::string& id, const ImageArgument& prediction, const ImageArgument& truth) {
    const SourcePtr ours = open_input(prediction, reading, console).source;
    const SourcePtr theirs = open_input(truth, chosen_reading(given, reading, "truth"), console).source;
    const std::vector<LabelScore> scores =
        within(prediction.path, [&] { return score_labels(ours, theirs, options, console.task("Scoring")); });
    all.append_range(scores);
    for (std::vector<Cell>& row : to_table(scores).rows) {
      row.insert(row.begin(), id);
      table.rows.push_back(std::move(row));
    }
  };
  const auto& prediction = std::get<ImageArgument>(given.value("prediction"));
  const auto& truth = std::get<ImageArgument>(given.value("truth"));
  const Files predictions = cases_in(prediction);
  const Files truths = cases_in(truth);
  require_partners(predictions, truths, truth.path);
  require_partners(truths, predictions, prediction.path);
  if (truths.empty()) add(image_stem(prediction.path), prediction, truth);
  for (const auto& [id, file] : truths) add(id, {predictions.at(id)}, {file});
  if (given.has("csv")) save_text(to_csv(table), given.words("csv"), chosen_overwrite(given));
  Table means = means_of(all);
  console.reply([&] { return Json{{"scores", to_json(table)}, {"means", to_json(means)}}; },
                [&] {
                  // With one case, each label's mean is its row.
                  Table shown = means;
                  if (truths.size() < 2) shown.rows.erase(shown.rows.begin(), shown.rows.end() - 1);
                  return to_text(table) +
                         "\nMeans. A missed or spurious structure has a Dice of 0, and no distances.\n" +
                         to_text(shown);
                });
  return true;
}

}  // namespace

Command score_command() {
  Command command{
      .name = "score",
      .topic = Topic::labels,
      .summary = "Score a segmentation against the truth: Dice, Hausdorff and surface Dice",
      .description =
          "Give two label maps, or two folders whose files are paired by name. Labels are matched by "
          "position. "
          "The numbers are MONAI's, and the exit code is 0 whatever they are.",
      .parameters = {image_argument("prediction", "PREDICTION",
                                    "The label map to score, or a folder of them."),
                     image_argument("truth", "TRUTH", "The true one, or a folder of them."),
                     {.name = "tolerance",
                      .help = "How far apart the surfaces may be, for surface Dice.",
                      .unit = "mm",
                      .default_value = 1.0,
                      .range = {0, 1e9}},
                     repeated_option("group", "NAME=1,2,3", "Also score the union of these labels."),
                     text_option("csv", "FILE", "Also save the scores as CSV."),
                     json_option(),
                     force_option()},
      .examples = {{"mask.nii.gz labels.nii.gz --group all=1,2,3", "each label, and three together"},
                   {"predicted truth --csv scores.csv", "a cohort"}},
      .keys =
          {{"scores",
            "For each case and label: id, label, name, dice, predicted_mm3, true_mm3, hausdorff_mm, hd95_mm, "
            "hd95_pooled_mm, assd_mm and surface_dice."},
           {"means",
            "For each label, and last for all: the cases, how many were missed or spurious, and the means."}},
      .run = run_score};
  for (const char* of : {"", "truth"}) add_reading(command.parameters, of);
  return command;
}

}  // namespace voxscope
