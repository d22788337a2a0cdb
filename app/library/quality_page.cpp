#include "app/library/quality_page.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <ranges>

#include "app/library/case_record.h"
#include "app/library/open.h"
#include "app/library/snapshot.h"
#include "core/data/error.h"
#include "core/io/files/input_file.h"
#include "ops/filters/following.h"
#include "ops/sources/masks.h"
#include "ops/sources/measures.h"

namespace voxscope {
namespace {

constexpr std::string_view page_start = R"(<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>Voxscope: cases</title>
<style>
body { margin: 0 auto; padding: 24px; max-width: 1360px; background: #17191d; color: #dfe2e7; font: 15px/1.45 system-ui, sans-serif }
h1 { margin: 0; font-size: 22px } h2 { margin: 0 0 8px; font-size: 17px }
section { display: flex; flex-wrap: wrap; gap: 8px 24px; margin-top: 14px; padding: 14px 16px; background: #101114;
  border-left: 4px solid #3b8d66; border-radius: 6px }
section.failed, section.lost { border-color: #e0605a } section.unusual, section.warned { border-color: #dba642 }
section > div { flex: 1 1 340px; overflow-wrap: anywhere } img { max-width: 100%; align-self: start }
p, dl { margin: 6px 0 } dt { font-weight: 600 } dd { margin: 0 0 6px } dd, body > p { color: #9da3ad }
.failed p, .lost p { color: #f2a09b } .unusual p, .warned p { color: #e8c47d }
</style>
)";

void add(CaseFinding& finding, Concern found, std::string note) {
  finding.concern = std::min(finding.concern, found);
  finding.notes.push_back(std::move(note));
}

std::string escaped(std::string_view words) {
  std::string html;
  for (const char letter : printable(words))
    html += std::string_view("&<>\"'").contains(letter) ? text("&#{};", int{letter}) : std::string(1, letter);
  return html;
}

std::string base64(std::string_view bytes) {
  constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string words;
  for (std::size_t i = 0; i < bytes.size(); i += 3) {
    std::uint32_t group = 0;
    for (std::size_t j = i; j < i + 3; ++j)
      group = group << 8 | (j < bytes.size() ? static_cast<std::uint8_t>(bytes[j]) : 0);
    for (std::size_t j = 0; j < 4; ++j)
      words += i + j <= bytes.size() ? digits[group >> (18 - 6 * j) & 63] : '=';
  }
  return words;
}

double median_of(std::vector<double> values) {
  std::ranges::nth_element(values, values.begin() + std::ssize(values) / 2);
  return values[values.size() / 2];
}

struct Measured {
  std::size_t index;
  double value;
  /// A difference of less than this is no reason to look.
  double slack;
};

// Unusual is beyond five robust deviations from the median, which a few bad cases cannot drag along.
void find_outliers(const std::string& measure, const std::vector<Measured>& cases,
                   std::vector<CaseFinding>& findings) {
  if (cases.size() < 4) return;
  const auto median = [&](const auto& of) {
    return median_of({std::from_range, cases | std::views::transform(of)});
  };
  const double usual = median(&Measured::value);
  const double limit =
      std::max(5 * 1.4826 * median([&](const Measured& one) { return std::abs(one.value - usual); }),
               median(&Measured::slack));
  for (const Measured& one : cases) {
    if (std::abs(one.value - usual) > limit)
      add(findings[one.index], Concern::unusual,
          text("Unusual {}: {:.4g}, where the median is {:.4g}", measure, one.value, usual));
  }
}

std::vector<CaseFinding> findings_of(const BatchPlan& plan, std::span<const CaseResult> results) {
  std::vector<CaseFinding> findings(results.size());
  std::map<std::string, std::vector<Measured>> measures;
  for (std::size_t i = 0; i < results.size(); ++i) {
    findings[i].index = i;
    const std::optional<Json> record = read_record(plan, plan.cases[i], results[i]);
    if (!record) {
      add(findings[i], Concern::failed, results[i].error);
      continue;
    }
    for (auto role = plan.roles.begin(); const Json& found : record->at("roles")) {
      const std::string owner = role->empty() ? "" : *role + ": ";
      ++role;
      for (const std::string warning : found.at("result").at("warnings"))
        add(findings[i],
            warning.contains(" is lost") || warning.contains(" are lost") ? Concern::lost : Concern::warned,
            owner + warning);
    }
    for (const auto& [measure, numbers] : record->at("snapshot").items()) {
      if (measure.starts_with("labelled volume") && numbers.at(0) == 0)
        add(findings[i], Concern::lost, "No voxel has a label");
      if (numbers.at(0).is_number() && numbers.at(1).is_number())
        measures[measure].push_back({i, numbers.at(0), numbers.at(1)});
    }
  }
  for (const auto& [measure, cases] : measures) find_outliers(measure, cases, findings);
  return findings;
}

std::string section_of(const BatchPlan& plan, const Case& one, const CaseFinding& finding) {
  constexpr std::array classes{"failed", "lost", "unusual", "warned", "fine"};
  std::string html = text("<section class=\"{}\"><div><h2>{}</h2>\n",
                          classes.at(std::to_underlying(finding.concern)), escaped(one.id));
  for (const std::string& note : finding.notes)
    html += text("<p>{}</p>\n", escaped(with_options_spelt(note, as_flag)));
  if (finding.concern == Concern::failed) return html + "</div></section>\n";
  html += "<dl>";
  const Json record = read_record(plan, one).value();
  for (auto role = plan.roles.begin(); const Json& found : record.at("roles")) {
    html += text("<dt>{}</dt><dd>from {}<br>to {}</dd>",
                 escaped(role->empty() ? found.at("kind").get<std::string>() : *role),
                 escaped(found.at("input_grid").get<std::string>()),
                 escaped(found.at("grid").get<std::string>()));
    ++role;
  }
  const std::string picture = InputFile(snapshot_file(plan, one)).read_rest(slab_bytes);
  return html +
         text(
             "</dl></div><img alt=\"Slices\" loading=\"lazy\" src=\"data:image/jpeg;base64,{}\"></section>\n",
             base64(picture));
}

}  // namespace

Json take_snapshot(const BatchPlan& plan, const Case& one, const Json& record, const Context& context) {
  const Json& roles = record.at("roles");
  const auto output = [&](std::size_t role) {
    const bool labels = roles.at(role).at("kind") == "labels";
    return open_image(one.outputs[role], {.kind = labels ? std::optional(Kind::labels) : std::nullopt},
                      context)
        .source;
  };
  const SourcePtr scan = output(0);
  SnapshotOptions options{.height = 220};
  for (std::size_t role = 1; role < roles.size() && !options.labels; ++role) {
    if (roles[role].at("kind") == "labels") options.labels = output(role);
  }
  write_image(*array_source(snapshot(scan, options, context)), snapshot_file(plan, one), Overwrite::allow,
              context);

  // Each is its value and its slack.
  const auto with_half = [](double value) { return Json{value, value / 2}; };
  const Moments all = measure(*scan, {}, context).moments;
  const double deviation = std::sqrt(all.variance(0));
  Json measures{
      {"field of view (litres)", with_half(roles[0].at("input_mm3").get<double>() / 1e6)},
      {"voxel volume (mm³)", {roles[0].at("voxel_mm3"), 2 * roles[0].at("voxel_mm3").get<double>()}},
      {"mean value", {all.mean, deviation}}};
  if (!options.labels) return measures;
  const SourcePtr mask = landed_on(scan->info(), mask_of(options.labels), context);
  const LabelMeasures inside = measure_labels(*scan, *mask, {}, context).back();
  const auto voxels = static_cast<double>(inside.measures.moments.count + inside.measures.not_finite) /
                      (scan->info().frames * scan->info().channels);
  measures["labelled volume (ml)"] =
      with_half(inside.label * voxels * scan->info().geometry.voxel_volume() / 1000);
  // Labels that lie beside their organ change this, and little else.
  if (inside.label == 1)
    measures["mean value under the labels"] = {inside.measures.moments.mean, deviation / 2};
  return measures;
}

std::filesystem::path snapshot_file(const BatchPlan& plan, const Case& one) {
  return case_file(plan, one, ".jpg");
}

std::vector<CaseFinding> worst_first(const BatchPlan& plan, std::span<const CaseResult> results) {
  std::vector<CaseFinding> findings = findings_of(plan, results);
  std::ranges::stable_sort(findings, {}, &CaseFinding::concern);
  return findings;
}

std::string describe(std::span<const CaseFinding> findings) {
  std::vector<std::string> counts;
  for (int concern = 0; const char* words : {"failed", "lost labels", "unlike the rest", "with warnings",
                                             "with nothing to note"}) {
    if (const auto count = std::ranges::count(findings, Concern{concern++}, &CaseFinding::concern); count > 0)
      counts.push_back(text("{} {}", count, words));
  }
  return join(counts, ", ");
}

void write_quality_page(const BatchPlan& plan, std::span<const CaseResult> results, Sink& file) {
  const std::vector<CaseFinding> findings = worst_first(plan, results);
  file.write_text(text("{}<h1>{} case{}</h1>\n<p>{}. The worst come first.</p>\n", page_start,
                       findings.size(), findings.size() == 1 ? "" : "s", describe(findings)));
  for (const CaseFinding& finding : findings)
    file.write_text(section_of(plan, plan.cases[finding.index], finding));
}

}  // namespace voxscope
