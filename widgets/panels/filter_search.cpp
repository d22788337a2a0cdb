#include "widgets/panels/filter_search.h"

#include <QBoxLayout>
#include <QKeyEvent>
#include <algorithm>

#include "ops/filters/filters.h"
#include "widgets/controls/controls.h"

namespace voxscope {
namespace {

constexpr int no_match = 4;

// Its title comes first.
QStringList names_of(const FilterMatch& match) {
  const FilterSpec& filter = *match.filter;
  return qt(match.use != nullptr ? match.use->title + ", " + match.use->other_names
                                 : filter.title + ", " + filter.id + ", " + filter.other_names)
      .split(", ", Qt::SkipEmptyParts);
}

// Lower is better.
int distance_to(const FilterMatch& match, const QString& typed) {
  const QStringList names = names_of(match);
  if (typed.isEmpty() || names.contains(typed, Qt::CaseInsensitive)) return 0;
  if (names.front().startsWith(typed, Qt::CaseInsensitive)) return 1;
  if ((' ' + names.join(' ')).contains(' ' + typed, Qt::CaseInsensitive)) return 2;
  const QString all =
      names.join(' ') + ' ' + qt(match.use != nullptr ? "" : match.filter->summary) + " filter";
  const auto is_there = [&](const QString& word) { return all.contains(word, Qt::CaseInsensitive); };
  return std::ranges::all_of(typed.split(' '), is_there) ? 3 : no_match;
}

}  // namespace

FilterSearch::FilterSearch(QWidget* parent, std::function<void(const FilterMatch&)> on_pick)
    : QFrame(parent, Qt::Popup), on_pick_(std::move(on_pick)), field_(new QLineEdit), list_(new QListWidget) {
  setProperty("role", "popup");
  field_->setAccessibleName("Find a filter");
  field_->setPlaceholderText("Find a filter: median, MIP, resize…");
  list_->setAccessibleName("Found filters");
  list_->setFocusPolicy(Qt::NoFocus);
  QLabel* summary = make_label("filter summary", "quiet");
  summary->setFixedHeight(2 * fontMetrics().height() + 4);
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins(8, 8, 8, 6);
  for (QWidget* part : std::initializer_list<QWidget*>{field_, list_, summary}) layout->addWidget(part);
  connect(field_, &QLineEdit::textChanged, [this] { search(); });
  connect(field_, &QLineEdit::returnPressed, [this] { pick(list_->currentRow()); });
  connect(list_, &QListWidget::itemClicked, [this] { pick(list_->currentRow()); });
  connect(list_, &QListWidget::currentRowChanged, summary, [this, summary](int row) {
    if (row < 0) return summary->setText("No filter is called that.");
    const auto& [filter, use] = found_.at(row);
    summary->setText(
        qt(use != nullptr ? "Adds " + filter->title + ", set up for this." : filter->summary + '.'));
  });
}

void FilterSearch::pop_up(const QWidget& anchor, const ImageInfo& input) {
  offered_.clear();
  for (const FilterSpec& filter : all_filters()) {
    if (filter.suits && !filter.suits(input)) continue;
    offered_.push_back({&filter});
    for (const Use& use : filter.uses) offered_.push_back({&filter, &use});
  }
  field_->clear();
  search();
  resize(310, 420);
  move(anchor.mapToGlobal(QPoint(anchor.width() - width(), anchor.height() + 2)));
  show();
  field_->setFocus();
}

void FilterSearch::search() {
  const auto distance = [typed = field_->text().simplified()](const FilterMatch& match) {
    return distance_to(match, typed);
  };
  list_->setCurrentRow(-1);
  list_->clear();
  found_ = offered_;
  std::erase_if(found_, [&](const FilterMatch& match) { return distance(match) == no_match; });
  std::ranges::stable_sort(found_, {}, distance);
  for (const FilterMatch& match : found_) list_->addItem(names_of(match).front());
  list_->setCurrentRow(0);
}

void FilterSearch::pick(int row) {
  if (row < 0) return;
  hide();
  on_pick_(found_.at(row));
}

void FilterSearch::keyPressEvent(QKeyEvent* event) {
  const int step = event->key() == Qt::Key_Down ? 1 : (event->key() == Qt::Key_Up ? -1 : 0);
  if (step == 0 || found_.empty()) return QFrame::keyPressEvent(event);
  list_->setCurrentRow(std::clamp(list_->currentRow() + step, 0, list_->count() - 1));
}

}  // namespace voxscope
