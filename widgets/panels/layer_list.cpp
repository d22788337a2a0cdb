#include "widgets/panels/layer_list.h"

#include <QBoxLayout>
#include <QMenu>

#include "app/library/comparing/comparing.h"
#include "core/base/text.h"
#include "widgets/controls/controls.h"
#include "widgets/session/edits.h"
#include "widgets/theme.h"

namespace voxscope {
namespace {

constexpr QLatin1StringView reference_mark(" (reference)");

}  // namespace

LayerList::LayerList(Session& session)
    : session_(session),
      list_(new QListWidget),
      facts_(make_label("layer facts", "quiet")),
      notices_(make_label("layer warnings", "warning")) {
  list_->setAccessibleName("Layers");
  list_->setIconSize({16, 16});
  list_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  list_->setTextElideMode(Qt::ElideMiddle);
  connect(list_, &QListWidget::currentRowChanged, [this](int row) {
    if (row >= 0) session_.select(layer_in(row));
  });
  connect(list_, &QListWidget::itemChanged, [this](const QListWidgetItem* item) { take_change(*item); });
  list_->setContextMenuPolicy(Qt::CustomContextMenu);
  connect(list_, &QWidget::customContextMenuRequested, [this](const QPoint& at) {
    select_at(list_->viewport()->mapToGlobal(at));
    show_menu(list_->viewport()->mapToGlobal(at));
  });

  const auto on_selected = [this](const std::function<void(LayerId)>& act) {
    return [=, this] {
      if (session_.selected() != nullptr) act(session_.selected()->id);
    };
  };
  QToolButton* more = make_button("more", "Layer actions", [] {});
  connect(more, &QToolButton::clicked,
          [=, this] { show_menu(more->mapToGlobal(more->rect().bottomLeft())); });
  QWidget* buttons = make_row(
      {new QWidget,
       make_button("up", "Raise layer", on_selected([this](LayerId id) { move_layer(session_, id, 1); })),
       make_button("down", "Lower layer", on_selected([this](LayerId id) { move_layer(session_, id, -1); })),
       more,
       make_button("close", "Close layer", on_selected([this](LayerId id) { close_layer(session_, id); }))});
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins({});
  layout->setSpacing(2);
  for (QWidget* part : std::initializer_list<QWidget*>{list_, buttons, facts_, notices_})
    layout->addWidget(part);
  for (const auto signal : {&Session::layers_changed, &Session::view_changed})
    connect(&session, signal, this, [this] { refresh(); });
  refresh();
}

void LayerList::select_at(const QPoint& global) {
  const QPoint point = list_->viewport()->mapFromGlobal(global);
  if (!list_->isVisible() || !list_->viewport()->rect().contains(point)) return;
  if (const QListWidgetItem* item = list_->itemAt(point)) session_.select(layer_in(list_->row(item)));
}

void LayerList::take_change(const QListWidgetItem& item) {
  constexpr int longest_name = 200;
  const Layer& changed = *find_layer(session_.layers(), layer_in(list_->row(&item)));
  const bool visible = item.checkState() == Qt::Checked;
  if (visible != changed.display.visible)
    return session_.edit_layer(changed.id, "Show or hide layer",
                               [&](Layer& layer) { layer.display.visible = visible; });
  const std::string title = item.text().remove(reference_mark).simplified().left(longest_name).toStdString();
  if (title != changed.name())
    session_.edit_layer(changed.id, "Rename layer", [&](Layer& layer) { layer.title = title; });
  refresh();
}

void LayerList::show_menu(const QPoint& global) {
  if (session_.selected() == nullptr) return;
  const LayerId id = session_.selected()->id;
  auto* menu = new QMenu(this);
  menu->setAttribute(Qt::WA_DeleteOnClose);
  // The layers may change while the menu is open.
  connect(&session_, &Session::layers_changed, menu, &QMenu::close);
  menu->addAction("Rename", [this] { list_->editItem(list_->currentItem()); });
  menu->addAction("Duplicate", [=, this] { duplicate_layer(session_, id); });
  menu->addAction("Show only this", [=, this] {
    session_.edit("Show one layer", [&](Layers& layers) {
      for (Layer& layer : layers) layer.display.visible = layer.id == id;
    });
  });
  menu->addSeparator();
  QMenu* grids = menu->addMenu("Put on the file grid of");
  for (const Layer& other : session_.layers()) {
    if (other.id != id && !other.origin.path.empty())
      grids->addAction(qt(other.name()).replace("&", "&&"),
                       [=, this] { put_on_grid_of(session_, id, other); });
  }
  grids->menuAction()->setVisible(!grids->isEmpty());
  menu->addAction("Use as the reference", [=, this] { compare_with(session_, id); })
      ->setVisible(session_.layers().size() > 1);
  menu->addSeparator();
  menu->addAction("Close", [=, this] { close_layer(session_, id); });
  menu->popup(global);
}

void LayerList::refresh() {
  const Layers& layers = session_.layers();
  const QSignalBlocker silent(list_);
  while (list_->count() > std::ssize(layers)) delete list_->takeItem(list_->count() - 1);
  while (list_->count() < std::ssize(layers)) list_->addItem(QString());
  for (int row = 0; row < list_->count(); ++row) {
    const Layer& layer = *find_layer(layers, layer_in(row));
    QListWidgetItem& item = *list_->item(row);
    const QString icon_name = layer.notices.empty() ? qt(name(layer.source->info().kind)) : "warning";
    if (item.data(Qt::UserRole) != icon_name) item.setIcon(icon(icon_name));
    item.setData(Qt::UserRole, icon_name);
    const bool is_reference = session_.pairing() && session_.pairing()->against == Counterpart{layer.id};
    item.setText(qt(layer.name()) + (is_reference ? reference_mark : QLatin1StringView()));
    item.setFlags(item.flags() | Qt::ItemIsEditable);
    item.setToolTip("<p>" + qt(layer.origin.path.empty() ? layer.name() : layer.origin.path).toHtmlEscaped() +
                    "</p>");
    item.setCheckState(layer.display.visible ? Qt::Checked : Qt::Unchecked);
    if (&layer == session_.selected()) list_->setCurrentRow(row);
  }
  constexpr int most_rows = 8;
  list_->setFixedHeight(std::clamp(list_->count(), 1, most_rows) * std::max(list_->sizeHintForRow(0), 22) +
                        2 * list_->frameWidth() + 2);
  if (list_->count() <= most_rows) list_->scrollToTop();
  show_facts();
}

void LayerList::show_facts() {
  const Layer* layer = session_.selected();
  QStringList notices;
  if (layer != nullptr) {
    for (const std::string& warning : warnings_in(layer->notices)) notices << sentence(warning) + '.';
  }
  say(notices_, notices.join('\n'));
  if (layer == nullptr) return say(facts_, "");
  const ImageInfo& info = layer->source->info();
  std::vector<std::string> axes;
  for (const int axis : array_axes_of(info)) axes.push_back(axis_title(info, axis));
  const QString shape = qt(
      text("{}, with axes {}:\n{}\n", name(info.dtype), join(axes, ", "), join(array_shape_of(info), " × ")));
  const char* kind =
      !info.kind_certain ? "Labels or an image" : (info.kind == Kind::labels ? "Labels" : "An image");
  say(facts_, (layer->is_array ? shape : "") + qt(text("{}, because {}.", kind, info.kind_reason)));
}

LayerId LayerList::layer_in(int row) const {
  return session_.layers().at(session_.layers().size() - 1 - row).id;
}

}  // namespace voxscope
