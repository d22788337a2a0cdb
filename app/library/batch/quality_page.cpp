#include "app/library/batch/quality_page.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "app/library/html.h"
#include "app/library/open.h"
#include "app/library/snapshot/snapshot.h"
#include "core/data/error.h"
#include "core/io/files/input_file.h"
#include "ops/filters/onto_grid.h"
#include "ops/measure/statistics.h"
#include "ops/sources/masks.h"

namespace voxscope {
namespace {

constexpr std::string_view style = R"(
section { display: flex; flex-wrap: wrap; gap: 8px 24px; margin-top: 14px; padding: 14px 16px; background: #101114;
  border-left: 4px solid #3b8d66; border-radius: 6px }
section.failed, section.lost { border-color: #e0605a } section.unusual, section.warned { border-color: #dba642 }
section > div { flex: 1 1 340px; overflow-wrap: anywhere } img { max-width: 100%; align-self: start }
p, dl { margin: 6px 0 } dt { font-weight: 600 } dd { margin: 0 0 6px } dd, body > p { color: #9da3ad }
.failed p, .lost p { color: #f2a09b } .unusual p, .warned p { color: #e8c47d }
)";

void add(CaseFinding& finding, Concern found, std::string note) {
  finding.concern = std::min(finding.concern, found);
  finding.notes.push_back(std::move(note));
}

double median_of(std::vector<double> values) {
  std::ranges::nth_element(values, values.begin() + std::ssize(values) / 2);
  return values[values.size() / 2];
}

struct Measured {
  std::size_t index;
  double value;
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
    CaseFinding& finding = findings[i] = {i, plan.cases[i].id};
    const auto [result, record] = state_of(plan, i, results[i]);
    if (result.status == CaseStatus::failed) {
      add(finding, Concern::failed, result.error);
      continue;
    }
    finding.picture = case_file(plan, plan.cases[i], ".jpg");
    for (auto role = plan.roles.begin(); const RoleRecord& found : record.roles) {
      for (const Notice& notice : about(plan.has_table() ? *role++ : "", found.notices)) {
        const Severity severity = notice.kind().severity;
        if (severity != Severity::info)
          add(finding, severity == Severity::loss ? Concern::lost : Concern::warned, notice.text);
      }
    }
    if (record.has_empty_labels) add(finding, Concern::lost, "No voxel has a label");
    for (const auto& [name, value, slack] : record.measures) measures[name].push_back({i, value, slack});
  }
  for (const auto& [measure, cases] : measures) find_outliers(measure, cases, findings);
  std::ranges::stable_sort(findings, {}, &CaseFinding::concern);
  return findings;
}

std::string section_of(const BatchPlan& plan, const CaseFiles& one, const CaseFinding& finding) {
  constexpr std::array classes{"failed", "lost", "unusual", "warned", "fine"};
  std::string html = text("<section class=\"{}\"><div><h2>{}</h2>\n",
                          classes.at(std::to_underlying(finding.concern)), escaped(one.id));
  for (const std::string& note : finding.notes)
    html += text("<p>{}</p>\n", escaped(with_options_spelt(note, as_flag)));
  if (finding.concern == Concern::failed) return html + "</div></section>\n";
  html += "<dl>";
  const CaseRecord record = read_record(plan, one).value();
  for (auto role = plan.roles.begin(); const RoleRecord& found : record.roles) {
    html +=
        text("<dt>{}</dt><dd>from {}<br>to {}</dd>", escaped(plan.has_table() ? *role++ : name(found.kind)),
             escaped(found.input_grid), escaped(found.grid));
  }
  const std::string picture = InputFile(finding.picture).read_rest(slab_bytes);
  return html +
         text(
             "</dl></div><img alt=\"Slices\" loading=\"lazy\" src=\"data:image/jpeg;base64,{}\"></section>\n",
             base64(picture));
}

}  // namespace

void take_snapshot(const BatchPlan& plan, const CaseFiles& one, CaseRecord& record, const Context& context) {
  const auto output = [&](std::size_t role) {
    const bool labels = record.roles[role].kind == Kind::labels;
    return open_image(one.outputs[role], {.kind = labels ? std::optional(Kind::labels) : std::nullopt},
                      context)
        .source;
  };
  const SourcePtr scan = output(0);
  SnapshotOptions options{.height = 220};
  for (std::size_t role = 1; role < record.roles.size() && !options.labels; ++role) {
    if (record.roles[role].kind == Kind::labels) options.labels = output(role);
  }
  write_image(*array_source(snapshot(scan, options, context)), case_file(plan, one, ".jpg"), Overwrite::allow,
              context);

  const auto note = [&](const std::string& name, double value, double slack) {
    if (std::isfinite(value + slack)) record.measures.push_back({name, value, slack});
  };
  const RoleRecord& first = record.roles.front();
  const Moments all = measure(*scan, {}, context).moments;
  const double deviation = std::sqrt(all.variance(0));
  note("field of view (litres)", first.input_mm3 / 1e6, first.input_mm3 / 2e6);
  note("voxel volume (mm³)", first.voxel_mm3, 2 * first.voxel_mm3);
  note("mean value", all.mean, deviation);
  if (!options.labels) return;
  const SourcePtr mask = moved_onto(scan->info(), mask_of(options.labels), context);
  const auto [label, inside] = measure_labels(*scan, *mask, {}, context).back();
  const auto voxels = static_cast<double>(inside.moments.count + inside.not_finite) /
                      (scan->info().frames * scan->info().channels);
  const double millilitres = label * voxels * scan->info().geometry.voxel_volume() / 1000;
  note("labelled volume (ml)", millilitres, millilitres / 2);
  record.has_empty_labels = label == 0;
  // Labels that lie beside their organ change this, and little else.
  if (label == 1) note("mean value under the labels", inside.moments.mean, deviation / 2);
}

std::vector<CaseFinding> Batch::worst_first(std::span<const CaseResult> results) const {
  return findings_of(*plan_, results);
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
  const std::vector<CaseFinding> findings = findings_of(plan, results);
  file.write_text(text("{}<h1>{} case{}</h1>\n<p>{}. The worst come first.</p>\n",
                       page_start("Voxscope: cases", style), findings.size(), findings.size() == 1 ? "" : "s",
                       describe(findings)));
  for (const CaseFinding& finding : findings)
    file.write_text(section_of(plan, plan.cases[finding.index], finding));
}

}  // namespace voxscope
