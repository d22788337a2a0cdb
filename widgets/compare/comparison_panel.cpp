#include "widgets/compare/comparison_panel.h"

#include <QHeaderView>
#include <QStyle>
#include <QTabBar>
#include <cmath>

#include "app/library/comparing/comparing.h"
#include "app/library/scene.h"
#include "core/base/text.h"
#include "widgets/controls/array_orders.h"
#include "widgets/session/edits.h"

namespace voxscope {
namespace {

enum Page : int { verdict_page, metrics_page, dice_page };

constexpr std::array<std::optional<DType>, 4> precisions{std::nullopt, DType::bfloat16, DType::float16,
                                                         DType::float32};

QString computed_text(const BothIdentified& both) {
  const Identification& result = both.result;
  if (result.convention && result.all_tie()) return qt(verdict_of(result));
  if (!result.convention) return qt(verdict_of(both));
  return qt(text("{} The result's is used by {}.", verdict_of(both),
                 join(result.fits.front().operation.libraries, "; ")));
}

QString adjoint_text(const AdjointCheck& check) {
  return qt(
      text("The adjoint check {} on {}: ⟨Ax, y⟩ = {:.8g} and ⟨x, Aᵀy⟩ = {:.8g}, a relative gap of {:.1g}.",
           check.passed() ? "passes" : "FAILS", device_title(check.device).toStdString(), check.forward,
           check.backward, check.relative_gap));
}

QString worst_text(const Comparison& comparison, std::size_t rank) {
  if (comparison.worst.empty()) return {};
  const VoxelError& voxel = comparison.worst[rank];
  return qt(text("{} voxel, at {}: {} against {}.", rank == 0 ? "Worst" : text("Number {}", rank + 1),
                 describe_place(voxel, comparison.result),
                 describe_value(voxel.result, comparison.result.dtype),
                 describe_value(voxel.reference, comparison.reference.dtype)));
}

// A table of names usually lies beside the truth, and not beside a network's output.
const Layer& layer_with_names(const Session& session) {
  const LayerId* id = session.pairing() ? std::get_if<LayerId>(&session.pairing()->against) : nullptr;
  const Layer* reference = id != nullptr ? find_layer(session.layers(), *id) : nullptr;
  return reference != nullptr && !reference->source->info().meaning.segments.empty()
             ? *reference
             : session.scene().compared()->layer();
}

}  // namespace

ComparisonPanel::ComparisonPanel(Session& session, Inspector& inspector, QAction* worst, QAction* next_worst)
    : session_(session),
      inspector_(inspector),
      pages_(new QTabWidget),
      names_(make_label("compared names", "quiet")),
      verdict_(make_label("verdict", "task")),
      causes_(make_label("causes")),
      advice_(make_label("advice")),
      convention_(make_label("identified")),
      adjoint_(make_label("adjoint")),
      worst_(make_label("worst voxel", "quiet")),
      rule_(make_label("rule", "quiet")),
      refusal_(make_label("setting refusal", "error")),
      input_(make_choice("Input", {},
                         [this](int choice) {
                           change_pairing(session_, [&](Pairing& pairing) {
                             pairing.input = input_->itemData(choice).toLongLong();
                           });
                         })),
      error_kind_(make_choice("Error map", {},
                              [this](int kind) {
                                change_pairing(session_, [&](Pairing& pairing) {
                                  pairing.error_kind = ErrorKind(kind);
                                  pairing.error_limit.reset();
                                });
                              })),
      precision_(make_choice("Precision", {"As stored", "bfloat16", "float16", "float32"},
                             [this](int choice) {
                               change_pairing(session_, [&](Pairing& pairing) {
                                 pairing.precision = precisions.at(choice);
                               });
                             })),
      axes_(make_choice("Axes", {},
                        [this](int choice) {
                          change_pairing(session_, [&](Pairing& pairing) {
                            pairing.axes = axes_->itemData(choice).toString().toStdString();
                          });
                        })),
      show_rule_(new QToolButton),
      metrics_(new TableView("Metrics")),
      dice_(new TableView("Dice")) {
  for (const std::string& title : error_titles()) error_kind_->addItem(qt(title));
  set_plain_tooltip(input_,
                    "Name the layer that the result was resized from, to find out which convention did it.");
  set_plain_tooltip(precision_, "The type that the values were computed in, if the files hold a finer one.");
  show_rule_->setText("Show the rule");
  show_rule_->setAccessibleName("Show the rule");
  show_rule_->setCheckable(true);
  show_rule_->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
  connect(show_rule_, &QToolButton::toggled, this, [this] { show_findings(); });
  metrics_->horizontalHeader()->setMaximumSectionSize(210);
  pages_->tabBar()->setAccessibleName("Findings");
  pages_->tabBar()->setDrawBase(false);
  pages_->addTab(scrolling_column(
                     {verdict_, convention_, causes_, advice_, adjoint_, worst_, names_, show_rule_, rule_}),
                 "Verdict");
  pages_->addTab(page_of({metrics_}), "Metrics");
  pages_->addTab(page_of({dice_}), "Dice");
  pages_->addTab(make_settings_page(), "Settings");

  auto* choices = new QWidget;
  QFormLayout* form = make_form(choices);
  form->addRow("Input", input_);
  form->addRow("Map", error_kind_);
  form->addRow("Precision", precision_);
  form->addRow("Axes", axes_);
  QWidget* buttons =
      make_row({make_push_button(worst, "Worst voxel"), make_push_button(next_worst, "Next worst")});
  static_cast<QBoxLayout*>(buttons->layout())->setStretch(1, 1);
  form->addRow(buttons);
  choices->setContentsMargins(10, 0, 10, 8);
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins({});
  layout->addWidget(pages_, 1);
  layout->addWidget(choices);

  for (const auto signal : {&Session::layers_changed, &Session::view_changed})
    connect(&session, signal, this, [this] { show_pairing(); });
  inspector.on_change([this] { show_findings(); });
}

Table ComparisonPanel::table() const {
  return (pages_->currentIndex() == dice_page ? dice_ : metrics_)->table();
}

QString ComparisonPanel::summary() const {
  return QStringList{verdict_->text(), convention_->text(), causes_->text()}.join(' ').simplified();
}

QWidget* ComparisonPanel::make_settings_page() {
  auto* fields = new QWidget;
  QFormLayout& form = *make_form(fields);
  add_number(form, "Relative tolerance", &Pairing::rtol, true);
  add_number(form, "Absolute tolerance", &Pairing::atol, true);
  add_number(form, "End of the map", &Pairing::error_limit, false);
  QLabel* legend = make_label("legend", "quiet");
  legend->setText("In the views, NaN is magenta and infinity is green.");
  return scrolling_column({fields, refusal_, legend});
}

void ComparisonPanel::add_number(QFormLayout& form, const QString& name,
                                 std::optional<double> Pairing::* setting, bool takes_zero) {
  QLineEdit* field = make_field(name, [=, this](const QString& typed) {
    const std::optional<double> number = parse_number(typed.trimmed().toStdString());
    const bool valid = typed.trimmed().isEmpty() ||
                       (number && std::isfinite(*number) && (*number > 0 || (takes_zero && *number == 0)));
    change_pairing(session_, [&](Pairing& pairing) {
      if (valid) pairing.*setting = number;
    });
    if (!valid)
      say(refusal_,
          QString("%1 will not do: use a positive number such as 1e-3, or nothing.").arg(typed.left(40)));
  });
  field->setPlaceholderText("automatic");
  form.addRow(name, field);
  connect(&session_, &Session::view_changed, field, [=, this] {
    const std::optional<double> value = session_.pairing() ? (*session_.pairing()).*setting : std::nullopt;
    show_in(field, value ? QString::number(*value) : QString());
  });
}

void ComparisonPanel::show_pairing() {
  const std::optional<Pairing>& pairing = session_.pairing();
  if (!pairing) return;
  say(refusal_, "");
  error_kind_->setCurrentIndex(std::to_underlying(pairing->error_kind));
  precision_->setCurrentIndex(
      static_cast<int>(std::ranges::find(precisions, pairing->precision) - precisions.begin()));
  input_->clear();
  input_->addItem("None", qlonglong{no_layer});
  for (const Layer& layer : session_.layers()) {
    if (&layer != session_.selected()) input_->addItem(qt(layer.name()), qlonglong{layer.id});
  }
  input_->setCurrentIndex(std::max(0, input_->findData(qlonglong{pairing->input})));
}

void ComparisonPanel::offer_axes(const ImageInfo& reference) {
  offer_array_orders(*axes_, reference);
  static_cast<QFormLayout*>(axes_->parentWidget()->layout())->setRowVisible(axes_, axes_->count() > 0);
}

void ComparisonPanel::show_findings() {
  const ImagePair* pair = session_.scene().pair.get();
  if (pair == nullptr) return;
  const auto& [comparison, sheet, causes, computed, adjoint, problems] = inspector_.findings();
  offer_axes(pair->reference.image->info());
  const auto named = [](const Variant& variant) {
    return variant.name + ", " + name(variant.image->info().dtype);
  };
  say(names_, pair->refusal.empty()
                  ? qt("Result: " + named(pair->result) + "\nReference: " + named(pair->reference))
                  : "");
  const QString waiting = problems.empty() ? "Comparing…" : "Nothing was compared.";
  verdict_->setText(comparison              ? with_times(inspector_.verdict())
                    : pair->refusal.empty() ? waiting
                                            : "Nothing was compared: " + qt(pair->refusal) + '.');
  verdict_->setProperty("role", !comparison ? "task" : (inspector_.matches() ? "answer" : "fault"));
  verdict_->style()->polish(verdict_);

  QStringList reasons;
  if (comparison && inspector_.is_at_fault() && !causes && problems.empty()) reasons << "Looking for causes…";
  // A named convention is an answer, even where no other cause is.
  if (causes && inspector_.is_at_fault() && !(causes->empty() && computed && computed->result.convention)) {
    for (const std::string& reason : explanation_of(*comparison, *causes)) reasons << qt(reason);
  }
  for (const std::string& problem : problems) reasons << sentence(problem) + '.';
  say(causes_, reasons.join('\n'));
  QStringList advice;
  const bool knows_input =
      pair && (pair->input != nullptr || (session_.pairing() && session_.pairing()->in_network));
  for (const std::string& words : causes ? advice_for(*comparison, *causes, knows_input) : Words{})
    advice << message_text(words);
  say(advice_, advice.join('\n'));
  say(convention_, computed ? computed_text(*computed) : "");
  say(adjoint_, adjoint ? adjoint_text(*adjoint) : "");
  say(worst_, comparison ? worst_text(*comparison, inspector_.rank().value_or(0)) : "");
  show_rule_->setArrowType(show_rule_->isChecked() ? Qt::DownArrow : Qt::RightArrow);
  show_rule_->setVisible(comparison && comparison->same_shape);
  say(rule_,
      comparison && comparison->same_shape && show_rule_->isChecked() ? qt(comparison->tolerance.rule) : "");
  if (!comparison) return metrics_->show_table({});
  metrics_->show_table(metrics_table(*comparison));
  dice_->show_table(with_label_names(dice_table(*comparison), layer_with_names(session_)));
  pages_->setTabVisible(dice_page, !comparison->labels.empty());
}

}  // namespace voxscope
