// One file to attach to a bug report.

#include <algorithm>

#include "app/library/comparing/layer_findings.h"
#include "app/library/html.h"
#include "app/library/voxscope.h"
#include "core/document/paint.h"
#include "core/io/pictures/picture.h"

namespace voxscope {
namespace {

constexpr std::string_view style = R"(
body { max-width: 1000px } h1, h2 { overflow-wrap: anywhere } td { overflow-wrap: break-word } td:first-child { overflow-wrap: anywhere } td:nth-child(2) { white-space: nowrap } p { margin: 6px 0 } .quiet, figcaption, th { color: #9da3ad }
section { margin-top: 16px; padding: 14px 16px; background: #101114; border-radius: 6px }
.fault { color: #f0b24a } .pictures { display: flex; gap: 12px; margin-top: 10px } figure { flex: 1; margin: 0 }
img { width: 100%; min-height: 24px; max-height: 420px; image-rendering: pixelated }
svg { width: 100% } text { fill: #9da3ad; font-size: 12px } line { stroke: #2c3038 }
table { border-collapse: collapse; width: 100% } td, th { padding: 2px 12px 2px 0; text-align: left; vertical-align: top }
)";
constexpr Index longest_side = 256;
constexpr std::size_t most_rows = 5000;

std::string paragraph(const std::string& words, std::string_view type = "") {
  return words.empty() ? ""
                       : text("<p class=\"{}\">{}</p>\n", type, escaped(with_options_spelt(words, as_flag)));
}

std::string png_of(const Tensor& values, const Paint& paint, const Context& context) {
  const std::vector<Rgba> colours = paint_slice({.values = values}, paint, context).pixels;
  const Tensor pixels(DType::uint8, {values.extent(1), values.extent(2), 4});
  std::ranges::copy(colours, pixels.data<Rgba>());
  TextSink file;
  std::ranges::find(formats(), "PNG", &Format::name)
      ->write(*array_source(image_from_pixels(pixels)), DType::uint8, file, context);
  return file.bytes;
}

ValueRange finite_ends(const Tensor& values) {
  ValueRange range{INFINITY, -INFINITY};
  for (const double value : values.values()) {
    if (std::isfinite(value)) range = {std::min(range.low, value), std::max(range.high, value)};
  }
  return range.low < range.high
             ? range
             : (range.low == range.high ? ValueRange{range.low - 1, range.low + 1} : ValueRange{});
}

std::string figures_of(const std::optional<TensorPictures>& pictures) {
  if (!pictures) return "";
  std::string html = "<div class=\"pictures\">";
  for (const auto [title, file] :
       std::views::zip(std::array{"Result", "Reference", "Error"}, pictures->files)) {
    html += text(
        "<figure><figcaption>{0}</figcaption><img alt=\"{0}\" src=\"data:image/png;base64,{1}\"></figure>",
        title, base64(file));
  }
  return html + "</div>\n" + paragraph(pictures->caption, "quiet");
}

std::string findings_of(const TensorComparison& tensor) {
  std::string html = tensor.computed ? paragraph(verdict_of(*tensor.computed)) : "";
  for (std::string said; const Cause& cause : tensor.causes) {
    if (std::exchange(said, cause.evidence) != cause.evidence) html += paragraph(cause.evidence);
  }
  for (const std::string& advice : tensor.advice) html += paragraph(advice);
  return html + figures_of(tensor.pictures);
}

std::string chart_of(const std::vector<TensorComparison>& tensors) {
  constexpr double left = 44;
  constexpr double width = 920;
  constexpr double height = 160;
  const auto top_of = [&](double error) { return 10 + height * (1 - chart_height(error)); };
  std::string svg = "<section><h2>Relative error by layer</h2><svg viewBox=\"0 0 968 180\" role=\"img\">";
  for (const double error : {1.0, 1e-2, 1e-4, 1e-6}) {
    svg += text("<text y=\"{0:.0f}\">{1:g}</text><line x1=\"44\" x2=\"964\" y1=\"{2:.0f}\" y2=\"{2:.0f}\"/>",
                top_of(error) + 4, error, top_of(error));
  }
  const double pitch = width / std::min(tensors.size(), most_rows);
  for (double x = left; const TensorComparison& tensor : tensors | std::views::take(most_rows)) {
    const auto bar = [&](double error, std::string_view colour) {
      return text(R"(<rect x="{:.2f}" y="{:.1f}" width="{:.2f}" height="{:.1f}" fill="{}"/>)", x,
                  top_of(error), std::max(1.0, 0.8 * pitch), height + 10 - top_of(error), colour);
    };
    const double error = tensor.match && std::isnan(tensor.relative_error) ? 0 : tensor.relative_error;
    svg += text("<g><title>{}</title>{}{}</g>\n", escaped(tensor.name),
                bar(error, tensor.at_fault ? "#f0b24a" : "#4fa8f5"),
                bar(std::min(tensor.inherited_error, error), "#49505c"));
    x += pitch;
  }
  return svg + "</svg>" +
         paragraph(
             "Grey is what the layers before had reached. A layer's own error is blue, or orange if it is a "
             "fault.",
             "quiet") +
         "</section>\n";
}

std::string table_of(const Table& table) {
  std::string html = "<section><table>\n<tr>";
  for (const std::string& column : table.columns) html += text("<th>{}</th>", escaped(column));
  for (const std::vector<Cell>& row : table.rows | std::views::take(most_rows)) {
    html += "</tr>\n<tr>";
    for (const Cell& cell : row) html += text("<td>{}</td>", escaped(describe(cell)));
  }
  return html + "</tr></table>" +
         paragraph(table.rows.size() > most_rows ? text("These are the first {}.", most_rows) : "") +
         "</section>\n";
}

std::string opening(const std::string& title, const std::string& verdict, bool match) {
  return page_start(title, style) +
         text("<h1 class=\"{}\">{}</h1>\n", match ? "" : "fault", escaped(verdict)) +
         paragraph(text("{}, by Voxscope {}", title, version()), "quiet");
}

}  // namespace

double chart_height(double error) {
  constexpr double decades = 8;
  return std::isnan(error) ? 1 : std::clamp(1 + std::log10(error) / decades, 0.0, 1.0);
}

std::optional<TensorPictures> pictures_of(const TensorPair& pair, const Comparison& comparison,
                                          const Context& context) {
  if (comparison.worst.empty()) return {};
  const VoxelError& worst = comparison.worst.front();
  Region region = region_at({worst.frame, worst.channel, worst.voxel[2], worst.voxel[1], worst.voxel[0]});
  for (const int axis : {y_axis, x_axis}) {
    const Index extent = comparison.reference.shape()[axis];
    const Index begin = std::clamp<Index>(region[axis].begin - longest_side / 2, 0,
                                          std::max<Index>(0, extent - longest_side));
    region[axis] = {begin, std::min(extent, begin + longest_side)};
  }
  const auto plane = [&](const SourcePtr& source) {
    return source->read(region, context).reshape({1, region[y_axis].size(), region[x_axis].size()});
  };
  const Tensor reference = plane(pair[1]);
  const Tensor error = plane(error_map(pair[0], pair[1], ErrorKind::signed_error));
  const Paint values{.window = finite_ends(reference), .marks_non_finite = true};
  const double limit = std::max(-finite_ends(error).low, finite_ends(error).high);
  const Paint errors{.colour_map = ColourMap::diverging, .window = {-limit, limit}, .marks_non_finite = true};
  return TensorPictures{
      {png_of(plane(aligned_with(pair[0], pair[1]->info())), values, context),
       png_of(reference, values, context), png_of(error, errors, context)},
      text("The slice through the worst value, at {}: {} against {}. Greys go from {:.3g} to {:.3g}, and "
           "errors to ±{:.3g}.",
           describe_place(worst, comparison.result), describe_value(worst.result, comparison.result.dtype),
           describe_value(worst.reference, comparison.reference.dtype), values.window.low, values.window.high,
           limit)};
}

std::string report_page(const DumpComparison& comparison, const std::string& title) {
  std::string html =
      opening(title, verdict_of(comparison), comparison.match()) + paragraph(reservation_of(comparison));
  if (!comparison.tensors.empty()) html += chart_of(comparison.tensors);
  Table table{.columns = {"Tensor", "Shape", "Verdict"}};
  for (const TensorComparison& tensor : comparison.tensors) {
    if (tensor.pictures || &tensor == comparison.first_mismatch())
      html += text("<section><h2>{}</h2>{}{}</section>\n", escaped(tensor.name),
                   paragraph(tensor.verdict, "fault"), findings_of(tensor));
    table.rows.push_back({tensor.name, describe(tensor.shape), with_options_spelt(tensor.verdict, as_flag)});
  }
  for (const std::string& name : comparison.only_in_result)
    table.rows.push_back({name, "", "Only in the result."});
  for (const std::string& name : comparison.only_in_reference)
    table.rows.push_back({name, "", "Only in the reference."});
  for (const auto& [name, reason] : comparison.skipped)
    table.rows.push_back({name, "", text("Skipped: {}.", reason)});
  return html + table_of(table);
}

std::string report_page(const ComparisonResult& found, const TensorPair& pair, const std::string& title,
                        const Context& context) {
  const Comparison& comparison = found.comparison;
  const TensorComparison tensor{.causes = found.causes,
                                .advice = advice_for(comparison, found.causes, found.computed.has_value()),
                                .computed = found.computed,
                                .pictures = pictures_of(pair, comparison, context)};
  return opening(title, verdict_of(comparison), found.match()) + paragraph(comparison.tolerance.rule) +
         text("<section>{}</section>\n", findings_of(tensor)) + table_of(metrics_table(comparison));
}

}  // namespace voxscope
