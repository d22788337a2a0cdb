#include "widgets/panels/layer_list.h"

#include <QBoxLayout>

#include "core/base/text.h"
#include "ops/analysis/compare/tensor_axes.h"
#include "widgets/panels/controls.h"
#include "widgets/session/edits.h"
#include "widgets/theme.h"

namespace voxscope {

LayerList::LayerList(Session& session)
    : session_(session),
      list_(new QListWidget),
      facts_(make_label("layer facts", "quiet")),
      warnings_(make_label("layer warnings", "warning")) {
  list_->setAccessibleName("Layers");
  list_->setIconSize({16, 16});
  list_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  list_->setTextElideMode(Qt::ElideMiddle);
  connect(list_, &QListWidget::currentRowChanged, [this](int row) {
    if (row >= 0) session_.select(layer_in(row));
  });
  connect(list_, &QListWidget::itemChanged, [this](const QListWidgetItem* item) {
    session_.edit_layer(layer_in(list_->row(item)), "Show or hide layer",
                        [&](Layer& layer) { layer.display.visible = item->checkState() == Qt::Checked; });
  });

  auto* buttons = new QWidget;
  auto* column = new QVBoxLayout(buttons);
  column->setContentsMargins({});
  column->setSpacing(0);
  column->addWidget(make_button("up", "Raise layer", [this] { move_selected(1); }));
  column->addWidget(make_button("down", "Lower layer", [this] { move_selected(-1); }));
  column->addWidget(make_button("close", "Close layer", [this] {
    if (session_.selected() != nullptr) close_layer(session_, session_.selected()->id);
  }));

  list_->setFixedHeight(std::max(84, buttons->sizeHint().height()));
  QWidget* row = make_row({list_, buttons});
  row->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);

  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins({});
  for (QWidget* part : std::initializer_list<QWidget*>{row, facts_, warnings_}) layout->addWidget(part);
  for (const auto signal : {&Session::layers_changed, &Session::view_changed})
    connect(&session, signal, this, [this] { refresh(); });
  refresh();
}

void LayerList::select_at(const QPoint& global) {
  const QPoint point = list_->viewport()->mapFromGlobal(global);
  if (!list_->isVisible() || !list_->viewport()->rect().contains(point)) return;
  if (const QListWidgetItem* item = list_->itemAt(point)) session_.select(layer_in(list_->row(item)));
}

void LayerList::refresh() {
  const Layers& layers = session_.layers();
  const QSignalBlocker silent(list_);
  while (list_->count() > std::ssize(layers)) delete list_->takeItem(list_->count() - 1);
  while (list_->count() < std::ssize(layers)) list_->addItem(QString());
  for (int row = 0; row < list_->count(); ++row) {
    const Layer& layer = *find_layer(layers, layer_in(row));
    QListWidgetItem& item = *list_->item(row);
    const QString icon_name = layer.warnings.empty() ? qt(name(layer.source->info().kind)) : "warning";
    if (item.data(Qt::UserRole) != icon_name) item.setIcon(icon(icon_name));
    item.setData(Qt::UserRole, icon_name);
    const bool is_reference = session_.pairing() && session_.pairing()->against == Counterpart{layer.id};
    item.setText(qt(layer.name()) + (is_reference ? " (reference)" : ""));
    item.setToolTip("<p>" + qt(layer.origin.path.empty() ? layer.name() : layer.origin.path).toHtmlEscaped() +
                    "</p>");
    item.setCheckState(layer.display.visible ? Qt::Checked : Qt::Unchecked);
    if (&layer == session_.selected()) list_->setCurrentRow(row);
  }

  const Layer* layer = session_.selected();
  QStringList warnings;
  if (layer != nullptr) {
    for (const std::string& warning : layer->warnings) warnings << sentence(warning) + '.';
  }
  say(warnings_, warnings.join('\n'));
  if (layer == nullptr) return say(facts_, "");
  const ImageInfo& info = layer->source->info();
  const QString shape = qt(text("{}, with axes N, C, {}:\n{}\n", name(info.dtype),
                                is_network_tensor(info) ? "D, H, W" : "z, y, x", join(info.shape(), " × ")));
  const char* kind =
      !info.kind_certain ? "Labels or an image" : (info.kind == Kind::labels ? "Labels" : "An image");
  say(facts_, (layer->is_array ? shape : "") + qt(text("{}, because {}.", kind, info.kind_reason)));
}

void LayerList::move_selected(int upwards) {
  if (session_.selected() == nullptr) return;
  const LayerId id = session_.selected()->id;
  const Index from = session_.selected() - session_.layers().data();
  session_.select(id);
  session_.edit("Move layer", [&](Layers& layers) {
    std::swap(layers[from], layers[std::clamp<Index>(from + upwards, 0, std::ssize(layers) - 1)]);
  });
}

LayerId LayerList::layer_in(int row) const {
  return session_.layers().at(session_.layers().size() - 1 - row).id;
}

}  // namespace voxscope
