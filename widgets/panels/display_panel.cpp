#include "widgets/panels/display_panel.h"

#include <QBoxLayout>
#include <QMenu>
#include <cmath>

#include "app/library/comparing/comparing.h"
#include "core/base/text.h"
#include "widgets/charts/histogram.h"
#include "widgets/controls/array_orders.h"
#include "widgets/session/edits.h"

namespace voxscope {
namespace {

// Short enough for its field, where a number that is cut would read as another.
QString limit_text(double value) {
  if (value == 0 || (std::abs(value) >= 0.01 && std::abs(value) < 1e7))
    return QString::number(value, 'g', std::abs(value) < 1 ? 4 : (std::abs(value) < 1e5 ? 5 : 7));
  return QString::number(value, 'e', 2).replace("e-0", "e-").replace("e+0", "e").replace("e+", "e");
}

}  // namespace

DisplayPanel::DisplayPanel(Session& session)
    : session_(session),
      form_(make_form(this)),
      kind_(make_choice("Kind", {"Image", "Labels"},
                        [this](int choice) {
                          session_.edit_layer(session_.selected()->id, "Change kind", [&](Layer& layer) {
                            override_kind(layer, static_cast<Kind>(choice));
                          });
                        })),
      outline_(new QCheckBox("Outlines")),
      suv_(new QCheckBox("Body-weight SUV")),
      limit_error_(make_label("contrast error", "error")) {
  set_plain_tooltip(kind_, "Labels are never blended, and each gets a colour.");
  kind_->setPlaceholderText("Choose one");
  form_->addRow("Kind", kind_);
  axes_ = make_choice("Array axes", {}, [this](int choice) {
    Q_EMIT session_.axes_wanted(session_.selected()->id, axes_->itemData(choice).toString());
  });
  set_plain_tooltip(axes_, "What the array's axes are, slowest first. Filters never blend across N or C.");
  form_->addRow("Axes", axes_);
  opacity_ = add_scale("Opacity", [](Display& display, int percent) { display.opacity = percent / 100.0; });
  frame_ = add_scale("Frame", [](Display& display, int frame) { display.frame = frame; });
  add_player();
  channel_ = add_scale("Channel", [](Display& display, int channel) { display.channel = channel; });
  outline_->setAccessibleName("Outlines");
  set_plain_tooltip(outline_, "Draw the borders of the labels, so that the scan shows through.");
  connect(outline_, &QCheckBox::clicked, [this](bool on) {
    change_display("Change outlines", [&](Display& display) { display.outline = on; });
  });
  form_->addRow(" ", outline_);
  suv_->setAccessibleName("SUV");
  connect(suv_, &QCheckBox::clicked,
          [this](bool on) { Q_EMIT session_.suv_wanted(session_.selected()->id, on); });
  form_->addRow(" ", suv_);
  add_contrast_rows();
  add_overlay_rows();
  form_->addRow(limit_error_);
  for (const auto signal : {&Session::layers_changed, &Session::scene_changed})
    connect(&session, signal, this, [this] { refresh(); });
  connect(&session, &Session::layers_changed, this, [this] { form_->setRowVisible(limit_error_, false); });
  form_->setRowVisible(limit_error_, false);
  refresh();
}

DisplayPanel::Scale DisplayPanel::add_scale(const QString& name,
                                            const std::function<void(Display&, int)>& apply) {
  const auto move = [=, this](int position) {
    change_display(
        "Change " + name.toLower().toStdString(), [&](Display& display) { apply(display, position); },
        Document::Edit::gesture);
  };
  Scale scale{make_slider(name, move, [this] { session_.end_gesture(); }),
              make_label(name + " value", "quiet")};
  scale.value->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
  scale.value->setWordWrap(false);
  scale.value->setMinimumWidth(fontMetrics().horizontalAdvance("100%"));
  scale.row = make_row({scale.slider, scale.value});
  form_->addRow(name, scale.row);
  return scale;
}

void DisplayPanel::add_player() {
  play_ = make_button("play", "Play the frames", [] {});
  play_->setCheckable(true);
  frame_.row->layout()->addWidget(play_);
  player_.setInterval(100);
  player_.callOnTimeout([this] {
    // A slow frame is waited for, so that none is skipped.
    if (!session_.is_current()) return;
    change_display(
        "Change frame",
        [&](Display& display) { display.frame = (display.frame + 1) % (frame_.slider->maximum() + 1); },
        Document::Edit::gesture);
  });
  connect(play_, &QToolButton::toggled, [this](bool on) {
    on ? player_.start() : player_.stop();
    session_.end_gesture();
  });
}

void DisplayPanel::show_scale(const Scale& scale, Index position, Index count, const QString& words,
                              const QString& title) {
  form_->setRowVisible(scale.row, count > 1);
  if (!title.isEmpty()) static_cast<QLabel*>(form_->labelForField(scale.row))->setText(title);
  show_in(scale.slider, position, count - 1);
  scale.value->setText(words);
}

void DisplayPanel::add_contrast_rows() {
  colour_map_ = make_choice("Colours", {}, [this](int map) {
    change_display("Change colours",
                   [&](Display& display) { display.colour_map = static_cast<ColourMap>(map); });
  });
  for (const std::string& name : colour_map_names()) colour_map_->addItem(sentence(name));
  form_->addRow("Colours", colour_map_);
  histogram_ = new Histogram(session_);
  form_->addRow(histogram_);

  low_ = make_field("Darkest value", [this](const QString& typed) { take_limit(&ValueRange::low, typed); });
  high_ =
      make_field("Brightest value", [this](const QString& typed) { take_limit(&ValueRange::high, typed); });
  for (QLineEdit* limit : {low_, high_}) set_plain_tooltip(limit, limit->accessibleName());
  QToolButton* presets = make_button("contrast", "Contrast presets", [] {});
  presets->setMenu(make_contrast_menu(session_, presets));
  presets->setPopupMode(QToolButton::InstantPopup);
  limits_ = make_row({low_, high_, presets});
  static_cast<QBoxLayout*>(limits_->layout())->setStretch(1, 1);
  form_->addRow("Window", limits_);
}

void DisplayPanel::add_overlay_rows() {
  below_ = make_field("Negative threshold",
                      [this](const QString& typed) { take_threshold(&ValueRange::low, typed); });
  above_ =
      make_field("Threshold", [this](const QString& typed) { take_threshold(&ValueRange::high, typed); });
  set_plain_tooltip(below_, "Negative values are drawn below this.");
  set_plain_tooltip(above_, "Values are drawn above this.");
  thresholds_ = make_row({below_, above_});
  thresholds_->setFocusProxy(nullptr);
  static_cast<QBoxLayout*>(thresholds_->layout())->setStretch(1, 1);
  form_->addRow("Threshold", thresholds_);
  const auto slide = [this](int percent) {
    const ShownLayer* shown = session_.shown_selection();
    if (shown == nullptr) return;
    const Paint& paint = shown->sides[after_side].paint;
    const bool centred = is_centred(paint.colour_map);
    const double level =
        QString::number(std::lerp(centred ? 0 : paint.window.low, paint.window.high, percent / 100.0), 'g', 3)
            .toDouble();
    change_display(
        "Change threshold", [&](Display& display) { display.thresholds = {centred ? -level : 0, level}; },
        Document::Edit::gesture);
  };
  threshold_slider_ = make_slider("Threshold slider", slide, [this] { session_.end_gesture(); });
  form_->addRow(" ", threshold_slider_);

  checkerboard_ = new QCheckBox("Checkerboard");
  checkerboard_->setAccessibleName("Checkerboard");
  set_plain_tooltip(checkerboard_,
                    "Show this layer in every other square. Where it fits what is beneath, edges run on "
                    "across the squares.");
  connect(checkerboard_, &QCheckBox::clicked, [this](bool on) {
    change_display("Change checkerboard", [&](Display& display) {
      display.checkerboard = on;
      // Edges are easiest to follow between two grey images.
      if (display.colour_map == (on ? ColourMap::heat : ColourMap::grey))
        display.colour_map = on ? ColourMap::grey : ColourMap::heat;
    });
  });
  form_->addRow(" ", checkerboard_);
}

// The field says which side it is for, so a sign may be left out.
void DisplayPanel::take_threshold(double ValueRange::* side, const QString& typed) {
  const ShownLayer* shown = session_.shown_selection();
  if (shown == nullptr || !shown->sides[after_side].paint.clear) return;
  const Paint& paint = shown->sides[after_side].paint;
  const double number = parse_number(typed.toStdString()).value_or(NAN);
  ValueRange thresholds = session_.selected()->display.thresholds.value_or(
      ValueRange{std::isinf(paint.clear->low) ? 0 : paint.clear->low, paint.clear->high});
  thresholds.*side =
      is_centred(paint.colour_map) ? std::copysign(number, side == &ValueRange::low ? -1 : 1) : number;
  if (typed.isEmpty() || std::isfinite(number)) {
    return change_display("Change threshold", [&](Display& display) {
      display.thresholds = typed.isEmpty() ? std::nullopt : std::optional(thresholds);
    });
  }
  limit_error_->setText(
      QString("%1 will not do: use a number, or nothing for the automatic threshold.").arg(typed.left(40)));
  form_->setRowVisible(limit_error_, true);
  refresh();
}

void DisplayPanel::refresh_overlay(const ShownLayer& shown) {
  const Paint& paint = shown.sides[after_side].paint;
  const bool has_threshold = paint.clear && !paint.labels && !shown.sides[after_side].info().colour;
  for (QWidget* row : std::initializer_list<QWidget*>{thresholds_, threshold_slider_})
    form_->setRowVisible(row, has_threshold);
  form_->setRowVisible(checkerboard_, session_.scene().is_overlay(shown.layer()));
  checkerboard_->setChecked(session_.selected()->display.checkerboard);
  if (!has_threshold) return;
  const bool centred = is_centred(paint.colour_map);
  const ValueRange thresholds = session_.selected()->display.thresholds.value_or(*paint.clear);
  below_->setVisible(centred);
  show_in(below_, limit_text(thresholds.low));
  show_in(above_, limit_text(thresholds.high));
  const double start = centred ? 0 : paint.window.low;
  show_in(threshold_slider_,
          qRound(100 * std::clamp((thresholds.high - start) / (paint.window.high - start), 0.0, 1.0)), 100);
}

void DisplayPanel::change_display(const std::string& title, const std::function<void(Display&)>& change,
                                  Document::Edit kind) {
  if (const Layer* selected = session_.selected())
    session_.edit_layer(selected->id, title, [&](Layer& layer) { change(layer.display); }, kind);
}

void DisplayPanel::take_limit(double ValueRange::* limit, const QString& typed) {
  const ShownLayer* target = contrast_target(session_);
  // The frame may not show the other limit yet, if that was typed a moment ago.
  const Layer* layer = target != nullptr ? find_layer(session_.layers(), target->layer().id) : nullptr;
  if (layer == nullptr) return;
  ValueRange window = layer->display.window.value_or(target->sides[after_side].paint.window);
  window.*limit = parse_number(typed.toStdString()).value_or(NAN);
  const bool valid = window.high > window.low && std::isfinite(window.high - window.low);
  if (valid) set_window(session_, window);
  limit_error_->setText(QString("%1 will not do: use two numbers, the lower first.").arg(typed.left(40)));
  form_->setRowVisible(limit_error_, !valid);
  if (!valid) refresh();
}

void DisplayPanel::refresh() {
  const Layer* layer = session_.selected();
  const ShownLayer* shown = session_.shown_selection();
  setHidden(layer == nullptr);
  if (layer == nullptr) return;
  const ImageInfo& info = shown != nullptr ? shown->sides[after_side].info() : layer->source->info();
  const Display& display = layer->display;
  const bool labels = info.kind == Kind::labels;
  kind_->setCurrentIndex(layer->source->info().kind_certain ? std::to_underlying(layer->source->info().kind)
                                                            : -1);
  const int percent = qRound(100 * display.opacity);
  const bool comparing = session_.scene().pair != nullptr;
  show_scale(opacity_, percent,
             session_.scene().compared_layer != no_layer ||
                     (shown != nullptr && shown->sides[after_side].paint.square_mm > 0)
                 ? 1
                 : 101,
             QString("%1%").arg(percent));
  const Index frame = std::min(display.frame, info.frames - 1);
  const Index channel = std::min(display.channel, info.channels - 1);
  show_scale(frame_, frame, info.frames, QString::number(frame), is_network_tensor(info) ? "N" : "Frame");
  show_scale(channel_, channel, info.colour && !comparing && !session_.question() ? 1 : info.channels,
             QString::number(channel),
             is_network_tensor(info) ? "C"
             : labels                ? "Layer"
                                     : "Channel");
  offer_array_orders(*axes_, layer->source->info());
  form_->setRowVisible(axes_, axes_->count() > 0 && !comparing);
  if (info.frames == 1) play_->setChecked(false);
  suv_->setChecked(layer->origin.read.suv);
  form_->setRowVisible(suv_, layer->source->info().modality == "PT");
  outline_->setChecked(display.outline);
  colour_map_->setCurrentIndex(std::to_underlying(display.colour_map));
  form_->setRowVisible(outline_, labels);
  form_->setRowVisible(colour_map_, !labels && !info.colour && !comparing);
  for (QWidget* row : {histogram_, limits_}) form_->setRowVisible(row, !labels);
  if (shown == nullptr) return;
  refresh_overlay(*shown);
  const ValueRange window = display.window.value_or(shown->sides[after_side].paint.window);
  show_in(low_, limit_text(window.low));
  show_in(high_, limit_text(window.high));
}

QMenu* make_contrast_menu(Session& session, QWidget* parent) {
  auto* menu = new QMenu("&Contrast", parent);
  menu->addAction("Automatic", [&session] { set_window(session, std::nullopt); });
  menu->addSeparator();
  for (const WindowPreset& preset : ct_presets()) {
    menu->addAction(qt("CT " + lowercase(preset.name)),
                    [&session, &preset] { set_window(session, preset.window); });
  }
  QObject::connect(menu, &QMenu::aboutToShow, [menu, &session] {
    const ShownLayer* target = contrast_target(session);
    const ShownImage* image = target != nullptr ? &target->sides[after_side] : nullptr;
    for (QAction* preset : menu->actions().mid(2))
      preset->setVisible(image != nullptr && (image->contrast->is_ct || image->info().meaning.unit == "HU"));
  });
  return menu;
}

}  // namespace voxscope
