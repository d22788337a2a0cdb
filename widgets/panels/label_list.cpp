#include "widgets/panels/label_list.h"

#include <QBoxLayout>
#include <QColorDialog>
#include <QHeaderView>
#include <QMenu>

#include "widgets/controls/controls.h"
#include "widgets/session/edits.h"
#include "widgets/units.h"

namespace voxscope {

class LabelList::Model : public QAbstractTableModel {
 public:
  explicit Model(LabelList& owner) : QAbstractTableModel(&owner), owner_(owner) {}

  const LabelPlace& place(int row) const { return labels_->at(row); }

  /// Without an index, the rows of the same layer stay until there is one.
  void show(const Layer& layer, const ShownImage& image, const LabelIndex& index) {
    const bool other_rows =
        layer.id != layer_.id ||
        (index &&
         !(labels_ && std::ranges::equal(*index, *labels_, {}, &LabelPlace::label, &LabelPlace::label)));
    if (other_rows) beginResetModel();
    if (other_rows || index) {
      labels_ = index;
      info_ = image.info();
    }
    // Without its voxels, which a closed layer must let go of.
    layer_ = {.id = layer.id, .source = grid_source(layer.source->info()), .display = layer.display};
    palette_ = image.paint.palette;
    if (other_rows) endResetModel();
  }

  int rowCount(const QModelIndex& parent) const override {
    return parent.isValid() || !labels_ ? 0 : labels_->size();
  }
  int columnCount(const QModelIndex& /*parent*/) const override { return 2; }
  Qt::ItemFlags flags(const QModelIndex& index) const override {
    return QAbstractTableModel::flags(index) |
           (index.column() == 0 ? Qt::ItemIsUserCheckable : Qt::NoItemFlags);
  }

  QVariant data(const QModelIndex& index, int role) const override {
    const auto& [label, voxels, world] = place(index.row());
    if (index.column() == 1) {
      if (role == Qt::TextAlignmentRole) return QVariant(Qt::AlignRight | Qt::AlignVCenter);
      if (role == Qt::ForegroundRole) return owner_.palette().placeholderText();
      return role == Qt::DisplayRole ? (voxels == 0 ? "lost" : amount_text(info_, voxels)) : QVariant();
    }
    if (role == Qt::CheckStateRole) return layer_.display.labels.shows(label) ? Qt::Checked : Qt::Unchecked;
    const Rgba& colour = palette_[label_entry(label)];
    if (role == Qt::DecorationRole) return QColor(colour[0], colour[1], colour[2]);
    if (role != Qt::DisplayRole && role != Qt::ToolTipRole) return {};
    const QString name = (value_text({label}, info_.dtype) + ' ' + qt(layer_.label_name(label))).trimmed();
    return role == Qt::DisplayRole ? name : "<p>" + name.toHtmlEscaped() + "</p>";
  }

  bool setData(const QModelIndex& index, const QVariant& state, int /*role*/) override {
    owner_.ticked_ = true;
    owner_.choose([label = place(index.row()).label, &state](LabelChoice& choice) {
      choice.show(label, state == Qt::Checked);
    });
    return true;
  }

 private:
  LabelList& owner_;
  Layer layer_;
  ImageInfo info_;
  ColourTable palette_{};
  LabelIndex labels_;
};

LabelList::LabelList(Session& session, Measurer& measurer)
    : session_(session),
      measurer_(measurer),
      model_(new Model(*this)),
      found_(new QSortFilterProxyModel(this)),
      search_(new QLineEdit),
      list_(new QTableView),
      note_(make_label("label list note", "quiet")) {
  found_->setSourceModel(model_);
  found_->setFilterCaseSensitivity(Qt::CaseInsensitive);
  search_->setAccessibleName("Find a label");
  search_->setPlaceholderText("Find a label");
  connect(search_, &QLineEdit::textChanged, found_, &QSortFilterProxyModel::setFilterFixedString);
  connect(search_, &QLineEdit::returnPressed, [this] { Q_EMIT list_->activated(found_->index(0, 0)); });

  list_->setAccessibleName("Label list");
  list_->setModel(found_);
  list_->setIconSize({11, 11});
  list_->setMinimumHeight(120);
  list_->setShowGrid(false);
  list_->setWordWrap(false);
  list_->setTextElideMode(Qt::ElideMiddle);
  list_->setTabKeyNavigation(false);
  list_->setSelectionBehavior(QTableView::SelectRows);
  list_->setSelectionMode(QTableView::SingleSelection);
  list_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  list_->horizontalHeader()->hide();
  list_->horizontalHeader()->setSectionResizeMode(0, QHeaderView::Stretch);
  list_->setColumnWidth(1, fontMetrics().horizontalAdvance("0.888 ml") + 8);
  list_->verticalHeader()->hide();
  list_->verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 6);
  list_->setContextMenuPolicy(Qt::CustomContextMenu);
  connect(list_, &QWidget::customContextMenuRequested, [this](const QPoint& at) { show_menu(at); });
  const auto go = [this](const QModelIndex& index) {
    if (index.isValid()) go_to_label(session_, model_->place(found_->mapToSource(index).row()));
  };
  connect(list_, &QTableView::activated, go);
  // A click on a check box has changed the choice by now, and is no wish to go there.
  connect(list_, &QTableView::pressed, [this] { ticked_ = false; });
  connect(list_, &QTableView::clicked, [=, this](const QModelIndex& index) {
    if (!std::exchange(ticked_, false)) go(index);
  });

  QToolButton* all =
      make_button("eye", "Show all labels", [this] { choose([](LabelChoice& choice) { choice = {}; }); });
  QToolButton* only = make_button("filter", "Show only the labels found", [this] {
    choose([this](LabelChoice& choice) {
      choice = {search_->text().isEmpty() ? std::set<double>{} : found_labels(), true};
    });
  });
  set_plain_tooltip(only, "Show only the labels found. With nothing typed, hide all.");
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins({});
  layout->setSpacing(4);
  for (QWidget* part : std::initializer_list<QWidget*>{make_row({search_, only, all}), note_, list_})
    layout->addWidget(part);
  for (const auto signal : {&Session::layers_changed, &Session::results_changed})
    connect(&session, signal, this, [this] { refresh(); });
  measurer.on_change([this] { refresh(); });
  refresh();
}

std::set<double> LabelList::found_labels() const {
  std::set<double> labels;
  for (int row = 0; row < found_->rowCount(); ++row)
    labels.insert(model_->place(found_->mapToSource(found_->index(row, 0)).row()).label);
  return labels;
}

void LabelList::choose(const std::function<void(LabelChoice&)>& change) {
  if (const Layer* selected = session_.selected())
    session_.edit_layer(selected->id, "Show or hide labels",
                        [&](Layer& layer) { change(layer.display.labels); });
}

void LabelList::show_menu(const QPoint& at) {
  const QModelIndex index = found_->mapToSource(list_->indexAt(at));
  if (!index.isValid()) return;
  const LabelPlace place = model_->place(index.row());
  auto* menu = new QMenu(this);
  menu->setAttribute(Qt::WA_DeleteOnClose);
  menu->addAction("Go there", [=, this] { go_to_label(session_, place); });
  menu->addAction("Show only this",
                  [=, this] { choose([&](LabelChoice& choice) { choice = {{place.label}, true}; }); });
  menu->addAction("Show all", [this] { choose([](LabelChoice& choice) { choice = {}; }); });
  menu->addAction("Colour…", [=, this, layer = session_.selected()->id,
                              old = index.siblingAtColumn(0).data(Qt::DecorationRole)] {
    const QColor chosen = QColorDialog::getColor(old.value<QColor>(), this, "Colour of the label");
    if (!chosen.isValid()) return;
    session_.edit_layer(layer, "Change colour", [&](Layer& changed) {
      const auto level = [](int part) { return static_cast<std::uint8_t>(part); };
      changed.display.colours[place.label] = {level(chosen.red()), level(chosen.green()),
                                              level(chosen.blue()), 255};
    });
  });
  menu->popup(list_->viewport()->mapToGlobal(at));
}

void LabelList::refresh() {
  const ShownLayer* shown = session_.shown_selection();
  setVisible(shown != nullptr && shown->has_labels() && !shown->sides[after_side].info().colour);
  if (isHidden()) return;
  const LabelIndex index = measurer_.labels_of(shown->layer().id);
  model_->show(*session_.selected(), shown->sides[after_side], index);
  list_->viewport()->update();
  say(note_,
      index && index->empty() ? QString("It has no label, or more than %L1.").arg(most_listed_labels) : "");
}

}  // namespace voxscope
