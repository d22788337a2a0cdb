#include "widgets/compare/error_charts.h"

#include <QGridLayout>
#include <algorithm>
#include <cmath>

#include "app/library/comparing/comparing.h"
#include "core/base/text.h"

namespace voxscope {
namespace {

// Where mismatches keep to a few slices, that axis tells most. A tie goes to the slowest spatial axis.
int telling_axis(const Comparison& comparison) {
  const auto spread = [&](int axis) {
    const std::vector<PartError>& slices = comparison.slices[axis];
    const auto faulty =
        std::ranges::count_if(slices, [](const PartError& slice) { return slice.mismatches > 0; });
    return slices.size() > 1 ? std::min(0.5, static_cast<double>(faulty) / static_cast<double>(slices.size()))
                             : 2;
  };
  return std::ranges::min({2, 1, 0, 3, 4}, {}, spread);
}

QString note_for(const Inspector& inspector) {
  const std::optional<Comparison>& comparison = inspector.findings().comparison;
  if (!comparison) return inspector.busy() ? "Comparing…" : "";
  return comparison->same_shape ? "No finite voxel differs." : "The shapes differ.";
}

}  // namespace

ErrorCharts::ErrorCharts(Session& session, Inspector& inspector)
    : session_(session),
      inspector_(inspector),
      axis_(make_choice("Slice axis", {},
                        [this](int /*choice*/) {
                          axis_chosen_ = true;
                          show_slices();
                        })),
      slices_(new BarChart("Error per slice", [this](std::size_t slice) { go_to(slice); })),
      histogram_(new BarChart("Error histogram", nullptr)) {
  const auto title = [](const QString& words) {
    QLabel* label = make_label(words, "quiet");
    label->setWordWrap(false);
    label->setText(words);
    return label;
  };
  slices_title_ = title("Error in each slice");
  axis_->setMinimumContentsLength(6);
  auto* grid = new QGridLayout(this);
  grid->setContentsMargins(10, 4, 10, 4);
  grid->setHorizontalSpacing(14);
  grid->setVerticalSpacing(3);
  grid->addWidget(make_row({slices_title_, axis_}), 0, 0);
  grid->addWidget(title("Voxels by error, on log scales"), 0, 1);
  grid->addWidget(slices_, 1, 0);
  grid->addWidget(histogram_, 1, 1);
  grid->setRowStretch(1, 1);
  grid->setColumnStretch(0, 3);
  grid->setColumnStretch(1, 2);
  setFixedHeight(134);

  connect(&session, &Session::scene_changed, this, [this] { show_slices(); });
  inspector.on_change([this] {
    if (const auto& comparison = inspector_.findings().comparison) offer_axes(*comparison);
    show_slices();
    show_histogram();
  });
}

std::array<Index, image_rank> ErrorCharts::position() const {
  const ShownLayer& shown = *session_.scene().compared();
  const ImageInfo& info = shown.sides[after_side].info();
  const Index3 voxel = nearest_voxel(info.geometry, session_.cursor());
  std::array at{voxel[0], voxel[1], voxel[2], shown.layer().display.channel, shown.layer().display.frame};
  for (int axis = 0; axis < image_rank; ++axis)
    at[axis] = std::clamp<Index>(at[axis], 0, info.shape()[tensor_axis(axis)] - 1);
  return at;
}

int ErrorCharts::axis() const {
  return axis_->currentData().toInt();
}

void ErrorCharts::go_to(std::size_t slice) {
  std::array<Index, image_rank> at = position();
  at[axis()] = static_cast<Index>(slice);
  inspector_.show_voxel({at[0], at[1], at[2]}, at[4], at[3]);
}

void ErrorCharts::offer_axes(const Comparison& comparison) {
  const int wanted = axis_chosen_ && comparison.slices[axis()].size() > 1 ? axis() : telling_axis(comparison);
  axis_->clear();
  for (int axis = 0; axis < image_rank; ++axis) {
    if (comparison.slices[axis].size() > 1 || axis == wanted)
      axis_->addItem(qt(axis_title(comparison.reference, tensor_axis(axis))), axis);
  }
  axis_->setCurrentIndex(axis_->findData(wanted));
}

void ErrorCharts::show_slices() {
  const std::optional<Comparison>& comparison = inspector_.findings().comparison;
  if (!comparison || !comparison->same_shape) return slices_->show_content({.note = note_for(inspector_)});
  const std::vector<PartError>& slices = comparison->slices[axis()];
  // The distance between two labels means nothing.
  const bool counted = !comparison->labels.empty();
  const auto height = [counted](const PartError& slice) {
    return counted ? slice.mismatches : slice.max_abs;
  };
  const double largest = height(std::ranges::max(slices, {}, height));
  slices_title_->setText(counted ? "Wrong voxels in each slice"
                                 : "Largest error in each slice; orange ones fail");
  BarChart::Content content{
      .top = short_number(largest),
      .first = "0",
      .last = QString::number(slices.size() - 1),
      .current = position()[axis()],
      .describe = [slices, name = axis_title(comparison->reference, tensor_axis(axis()))](std::size_t i) {
        return qt(text("{} = {}: {} fail, largest {:.3g}, mean {:.3g}", name, i, slices[i].mismatches,
                       slices[i].max_abs, slices[i].mean_abs()));
      }};
  for (const PartError& slice : slices)
    content.bars.push_back({largest > 0 ? height(slice) / largest : 0, slice.mismatches > 0});
  slices_->show_content(std::move(content));
}

void ErrorCharts::show_histogram() {
  const std::optional<Comparison>& comparison = inspector_.findings().comparison;
  if (!comparison || comparison->histogram.empty())
    return histogram_->show_content({.note = note_for(inspector_)});
  const std::vector<ErrorBin>& bins = comparison->histogram;
  const Index most = std::ranges::max(bins, {}, &ErrorBin::voxels).voxels;
  BarChart::Content content{
      .top = QString::number(most),
      .first = QString::number(bins.front().low, 'g', 3),
      .last = QString::number(bins.back().high, 'g', 3),
      .describe = [bins](std::size_t i) {
        return qt(text("{} from {:.3g} to {:.3g}", bins[i].voxels, bins[i].low, bins[i].high));
      }};
  for (const ErrorBin& bin : bins) content.bars.push_back({std::log1p(bin.voxels) / std::log1p(most)});
  histogram_->show_content(std::move(content));
}

}  // namespace voxscope
