#include <nlohmann/json.hpp>

#include "app/library/commands/commands.h"
#include "app/library/commands/outputs.h"
#include "app/library/comparing/comparing.h"
#include "app/library/text_files.h"

namespace voxscope {
namespace {

constexpr double longest_axis = 1 << 24;

// In the order of ErrorKind.
Words error_kinds() {
  return {"signed", "absolute", "relative", "ulp"};
}

// The flags without a prefix hold for every file, unless it has its own.
ComparedPath chosen_path(const Settings& given, const std::string& name, const std::string& of) {
  return {given.words(name), chosen_reading(given, chosen_reading(given), of)};
}

SourcePtr open_side(const Settings& given, const std::string& name, const std::string& of, Console& console) {
  if (const SourcePtr& image = given.image(name)) return image;
  const OpenedImage image = open_compared(chosen_path(given, name, of), of, console.task("Reading"));
  console.notify(image.notices);
  return image.source;
}

bool report(const auto& found, Console& console) {
  console.reply([&] { return to_json(found); }, [&] { return to_text(found); });
  return found.match();
}

// Without their folders, which may name a person.
std::string title_of(const Settings& given) {
  const auto name_of = [&](const char* side) { return identity_of(given.words(side)).filename().string(); };
  return text("{} against {}", name_of("result"), name_of("reference"));
}

void refuse_given(const Settings& given, const Words& names, const std::string& reason) {
  for (const std::string& name : names) {
    if (given.has(name)) fail(ErrorCode::bad_argument, "{} is for {}", option(name), reason);
  }
}

bool run_on_dumps(const std::array<ComparedPath, 2>& sides, const CompareOptions& compare,
                  const Settings& given, Console& console) {
  refuse_given(given, {"input", "error-map"}, "one pair of tensors; choose one with " + option("member"));
  DumpOptions options{
      .compare = compare, .skips = all_given(given, "skip"), .with_pictures = given.has("report")};
  for (const std::string& typed : all_given(given, "rename")) {
    const std::size_t equals = typed.find('=');
    if (equals == std::string::npos)
      fail(ErrorCode::bad_argument, "{} is {:?}; use OLD=NEW", option("rename"), typed);
    options.renames.emplace_back(typed.substr(0, equals), typed.substr(equals + 1));
  }
  const DumpComparison found = compare_dumps(sides[0], sides[1], options, console.task("Comparing"));
  console.notify(found.notices);
  if (given.has("report"))
    save_text(report_page(found, title_of(given)), given.words("report"), chosen_overwrite(given));
  return report(found, console);
}

bool run_compare(const Settings& given, Console& console) {
  CompareOptions options;
  if (given.has("rtol")) options.rtol = given.number("rtol");
  if (given.has("atol")) options.atol = given.number("atol");
  if (given.has("precision")) options.precision = dtype_named(given.choice("precision"));
  if (given.has("error") && !given.has("error-map"))
    fail(ErrorCode::bad_argument, "{} is for a map of the errors; add {}", option("error"),
         option("error-map"));
  check_outputs(given, {}, {}, {"error-map", "report"});
  if (given.has("report") && !lowercase(given.words("report")).ends_with(".html"))
    fail(ErrorCode::bad_argument, "{}: the report is a page, so its name must end in .html",
         given.words("report"));
  if (given.has("error-map")) check_image_output(given.words("error-map"), chosen_overwrite(given));

  const std::array sides{chosen_path(given, "result", ""), chosen_path(given, "reference", "reference")};
  if (!given.image("result") && !given.image("reference") &&
      are_dumps(sides[0], sides[1], console.task("Reading")))
    return run_on_dumps(sides, options, given, console);
  refuse_given(given, {"rename", "skip"}, "two dumps, and these are single images");
  const SourcePtr result = open_side(given, "result", "", console);
  const SourcePtr reference = open_side(given, "reference", "reference", console);
  const SourcePtr input = given.has("input") ? open_side(given, "input", "input", console) : nullptr;
  const ComparisonResult found = compare_images(result, reference, options, console.task("Comparing"), input);
  if (given.has("error-map")) {
    const Words kinds = error_kinds();
    const auto kind = static_cast<ErrorKind>(
        given.has("error") ? std::ranges::find(kinds, given.choice("error")) - kinds.begin() : 0);
    const Job job{{},
                  error_map(result, reference, kind, options.precision),
                  given.words("error-map"),
                  chosen_overwrite(given)};
    console.notify(about(job.output, run(job, console.task("Writing")).notices));
  }
  if (given.has("report")) {
    save_text(report_page(found, {result, reference}, title_of(given), console.task("Drawing")),
              given.words("report"), chosen_overwrite(given));
  }
  return report(found, console);
}

std::string as_text(const Identification& found) {
  std::string lines = verdict_of(found) + '\n';
  if (found.convention && !found.all_tie()) {
    for (const ConventionFit& fit : found.fits | std::views::take(found.ties.size() + 1))
      lines += text("\n{} is used by\n  {}\n", fit.operation.id, join(fit.operation.libraries, "\n  "));
    if (found.onnx) lines += text("\nONNX's Resize repeats it with\n  {}\n", describe(*found.onnx));
  }
  return lines + '\n' + to_text(fits_table(found));
}

bool run_identify(const Settings& given, Console& console) {
  const SourcePtr input = open_side(given, "input", "", console);
  const SourcePtr output = open_side(given, "output", "output", console);
  const Context context = console.task("Trying conventions");
  const Identification found =
      given.has("grid") ? identify_sampling(input, open_side(given, "grid", "grid", console), output, context)
                        : identify(input, output, context);
  console.reply([&] { return to_json(found); }, [&] { return as_text(found); });
  return found.convention.has_value();
}

bool run_adjoint(const Settings& given, Console& console) {
  const Index3 from = chosen_triple(given, "from", 1);
  const ImageInfo gradient{.size = chosen_triple(given, "to", 1)};
  require_room_for(gradient);
  Step step{.filter = &filter_named("upsample-backward"), .device = chosen_device(given)};
  step.settings.values = {{"size", Numbers(from.begin(), from.end())},
                          {"mode", given.has("mode") ? given.value("mode") : "linear"},
                          {"align-corners", given.is_on("align-corners")}};
  const AdjointCheck check = adjoint_check(step, gradient, console.task("Checking"));
  const Table table = adjoint_table(check);
  console.reply([&] { return to_json(table).front(); }, [&] { return to_text(table); });
  return check.passed();
}

}  // namespace

Command compare_command() {
  Command command{
      .name = "compare",
      .topic = Topic::operators,
      .summary = "Check a result against a reference, and say why they differ",
      .description =
          "Every voxel is judged, and nothing is resampled. Two folders or archives have their tensors "
          "paired by name, and the first whose error is more than rounding is named. The exit code is 0 for "
          "a match, and 1 if "
          "a voxel, the shape or the grid differs.",
      .parameters = {image_argument("result", "RESULT", "The image, archive or dump folder to check."),
                     image_argument("reference", "REFERENCE", "What it should be."),
                     {.name = "rtol",
                      .help = "The error allowed, as a share of each reference value. The default follows "
                              "the coarser dtype.",
                      .range = {.min = 0}},
                     {.name = "atol",
                      .help = "The error allowed on top of that. The default follows the coarser dtype and "
                              "the spread of the reference's values.",
                      .range = {.min = 0}},
                     {.name = "precision",
                      .help = "The type that the values were computed in, if the files hold a finer one.",
                      .type = ParameterType::choice,
                      .choices = {"bfloat16", "float16", "float32"}},
                     {.name = "input",
                      .help = "What both were computed from, to name the operation behind each.",
                      .type = ParameterType::image},
                     text_option("error-map", "FILE", "Also save the error of each voxel as an image."),
                     {.name = "error",
                      .help = "Which error that holds.",
                      .type = ParameterType::choice,
                      .default_value = "signed",
                      .choices = error_kinds()},
                     text_option("report", "FILE",
                                 "Also save the verdict, its cause and pictures as one .html page."),
                     repeated_option(
                         "rename", "OLD=NEW",
                         "For dumps: a part of the result's names, and what the reference has in its place."),
                     repeated_option(
                         "skip", "PATTERN",
                         "For dumps: leave out the names that hold this, where * stands for anything."),
                     force_option(),
                     json_option()},
      .examples = {{"npu.npy cpu.npy", "the verdict, its cause and the metrics"},
                   {"npu.npy cpu.npy --precision bfloat16", "a bfloat16 result that was saved as float32"},
                   {"npu_dump cpu_dump --report bug.html", "the layer that is at fault"},
                   {"npu.pt cpu.pt --input x.pt", "what each side computed"},
                   {"mask.nii.gz truth.nii.gz --json", "with Dice for each label, for a script"}},
      .keys =
          {{"match, verdict, rule", "True or false, and two sentences."},
           {"precision, rtol, atol", "The rule in numbers, with the largest atol of any frame or channel."},
           {"causes, evidence, advice",
            "Ids with the likeliest first, a sentence for each, and what to try next."},
           {"computed", "With --input: a verdict, and what identify finds for the result and the reference."},
           {"voxels, equal, mismatches, non_finite_mismatches, non_finite_matches", "Counts."},
           {"worst_voxel, worst",
            "[x, y, z], or null if all are equal; and the 100 worst with their values, NaN and infinity "
            "first."},
           {"max_abs, mean_abs, bias, rmse, euclidean, cosine",
            "Over the voxels where both are finite. The bias is the mean of result - reference."},
           {"max_rel, share_rel_under_0_001, share_rel_under_0_005",
            "Relative error. The largest skips the reference's zeros."},
           {"max_ulp, mean_ulp", "In units of the reference's last place, at the precision."},
           {"histogram_kl",
            "KL(reference, result) in nats, over 64 bins that span the reference, with half a count added to "
            "each."},
           {"border, interior, slices, channels", "The mismatches, max_abs and mean_abs of each part."},
           {"error_histogram", "Voxels by absolute error, in bins that double."},
           {"labels", "For label maps of up to 65,536 labels: each one's dice and voxels, the lowest first."},
           {"result, reference", "Their grids and dtypes."},
           {"first_mismatch, reservation",
            "For two dumps: the tensor to blame, and what rounding or an unknown order could hide."},
           {"order, in_execution_order",
            "What gave their order: recorded, archive, numbers, times or unknown; and whether it is the "
            "first."},
           {"only_in_result, only_in_reference, skipped",
            "Names, and for those that were skipped the reasons."},
           {"tensors",
            "Each pair's name, match, at_fault, verdict, causes, evidence, advice, computed, shape, "
            "mismatches, max_abs and cosine. Its relative_error is the RMSE over the reference's root mean "
            "square, beside its inherited_error and allowed_error."}},
      .run = run_compare};
  for (const char* of : {"", "reference", "input"}) add_reading(command.parameters, of);
  return command;
}

Command identify_command() {
  Command command{
      .name = "identify",
      .topic = Topic::operators,
      .summary = "Name the operation and convention that made an output from an input",
      .description =
          "The output may have been rounded to float16, bfloat16 or whole numbers. The exit "
          "code is 1 if no convention matches.",
      .parameters = {image_argument("input", "INPUT", "What went in."),
                     image_argument("output", "OUTPUT", "What came out."), json_option()},
      .examples = {{"input.npy theirs.npy", "the convention, and the libraries that use it"},
                   {"photo.png thumbnail.png --json", "for a script"}},
      .keys =
          {{"convention, verdict, libraries", "The id or null, a sentence, and who uses it."},
           {"parameters, rounding, scale",
            "Its arguments, how the output was rounded, and the scale factors if the sizes explain nothing."},
           {"max_abs, rmse", "What error is left."},
           {"onnx", "The attributes of a Resize that repeats the output, or null."},
           {"ties, runners_up", "Conventions that give the same values, and the rest with their errors."}},
      .run = run_identify};
  command.parameters.push_back({.name = "grid",
                                .help = "The positions of a grid_sampler3d, whose modes are then tried.",
                                .type = ParameterType::image});
  for (const char* of : {"", "output", "grid"}) add_reading(command.parameters, of);
  return command;
}

Command adjoint_command() {
  return {.name = "adjoint",
          .topic = Topic::operators,
          .summary = "Check that upsampling's backward pass is the transpose of its forward pass",
          .description =
              "On seeded noise x and y, <forward(x), y> must equal <x, backward(y)>. The backward pass "
              "runs on the chosen device. The exit code is 1 if they differ.",
          .parameters = {triple_option("from", "The size of the forward call's input.", 1, longest_axis),
                         triple_option("to", "The size of its output.", 1, longest_axis),
                         {.name = "mode",
                          .help = "The operator.",
                          .type = ParameterType::choice,
                          .default_value = "linear",
                          .choices = {"nearest", "nearest-exact", "linear"}},
                         *filter_named("upsample-backward").parameter("align-corners"),
                         device_parameter(),
                         json_option()},
          .examples = {{"--from 9,9,9 --to 20,20,13 --device ascend", "trilinear, on an NPU"},
                       {"--from 64,48 --to 30,20 --mode nearest", "in 2D"}},
          .keys = {{"forward, backward, relative_gap",
                    "The two inner products, and their gap, which fails above 1e-5."},
                   {"device, verdict", "Where the backward pass ran, and whether it passed."}},
          .run = run_adjoint};
}

}  // namespace voxscope
