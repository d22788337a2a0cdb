#include "widgets/compare/dump_browser.h"

#include "core/base/text.h"
#include "widgets/session/edits.h"

namespace voxscope {
namespace {

QString unpaired_text(const DumpComparison& found) {
  QStringList lines;
  for (const auto& [side, names] :
       {std::pair{"result", &found.only_in_result}, {"reference", &found.only_in_reference}}) {
    if (names->empty()) continue;
    lines << qt(text("Only in the {}: {}{}.", side, names->front(),
                     names->size() > 1 ? text(" and {} more", names->size() - 1) : ""));
  }
  if (!found.skipped.empty())
    lines << qt(text("Skipped: {}, of which the first is {}.", found.skipped.size(), found.skipped[0].first));
  return lines.join('\n');
}

CompareOptions chosen_options(const Pairing& pairing) {
  return {pairing.rtol, pairing.atol, pairing.precision};
}

// The list marks the first, whose name is often too long for a line.
QString headline(const DumpComparison& found) {
  if (found.first_mismatch() == nullptr) return qt(verdict_of(found));
  const auto wrong = std::ranges::count(found.tensors, false, &TensorComparison::match);
  return qt(text("{} of {} tensors {}. ▶ marks the first{}.", wrong, found.tensors.size(),
                 wrong == 1 ? "differs" : "differ",
                 found.order == TensorOrder::recorded ? " to be computed" : ""));
}

}  // namespace

DumpBrowser::DumpBrowser(Session& session, Opener& opener, Worker& worker, Banner& banner)
    : session_(session),
      opener_(opener),
      worker_(worker),
      banner_(banner),
      panel_(new DumpPanel([this](std::size_t row) { open_pair(row); })),
      dock_(new QDockWidget("Tensors")) {
  dock_->setObjectName("Tensors");
  dock_->setWidget(panel_);
  dock_->setFeatures(QDockWidget::DockWidgetMovable | QDockWidget::DockWidgetClosable);
  opener.on_dumps([this](const Origin& result, const Origin& reference) { compare(result, reference); });
  QObject::connect(&session, &Session::layers_changed, dock_, [this] { tie_to_row(); }, Qt::QueuedConnection);
  // The list is judged by the same rule as the pair on show.
  QObject::connect(&session, &Session::view_changed, dock_, [this] {
    if (!dock_->isHidden() && session_.pairing() &&
        std::exchange(options_, chosen_options(*session_.pairing())) != options_)
      judge();
  });
}

void DumpBrowser::compare(const Origin& result, const Origin& reference) {
  sides_ = {{{result.path, result.read}, {reference.path, reference.read}}};
  row_ = no_row;
  judge();
}

std::optional<StoredDumps> DumpBrowser::stored() const {
  if (!sides_ || layers_.empty() || !session_.pairing() ||
      session_.pairing()->against != Counterpart{layers_[1]})
    return std::nullopt;
  const auto& [result, reference] = *sides_;
  return StoredDumps{{result.path, result.read}, {reference.path, reference.read}, row_};
}

void DumpBrowser::restore(const std::optional<StoredDumps>& dumps) {
  const LayerId* reference =
      session_.pairing() ? std::get_if<LayerId>(&session_.pairing()->against) : nullptr;
  if (!dumps || reference == nullptr) {
    sides_.reset();
    return dock_->hide();
  }
  options_ = chosen_options(*session_.pairing());
  layers_ = {session_.selected()->id, *reference};
  for (const Layer& layer : session_.layers()) {
    if (!std::ranges::contains(layers_, layer.id) && layer.origin.path.starts_with(dumps->result.path))
      layers_.push_back(layer.id);
  }
  compare(dumps->result, dumps->reference);
  row_ = dumps->row;
}

void DumpBrowser::judge() {
  worker_.enqueue("Comparing the dumps", [this, sides = *sides_, options = options_](const Context& context) {
    return [this, found = compare_dumps(sides[0], sides[1], {options}, context)] {
      found_ = found;
      panel_->show_dumps(headline(found_), unpaired_text(found_), found_);
      judged_ = {};
      if (stored()) change_pairing(session_, [](Pairing& pairing) { pairing.in_network = nullptr; });
      tie_to_row();
      dock_->show();
      dock_->raise();
      const TensorComparison* first = found_.first_mismatch();
      if (!found_.tensors.empty())
        panel_->pick(row_ < found_.tensors.size() ? row_
                                                  : (first != nullptr ? first - found_.tensors.data() : 0));
    };
  });
}

// The list's verdict holds for the pair on show while that is what was judged.
void DumpBrowser::tie_to_row() {
  if (!stored() || row_ >= found_.tensors.size()) return;
  const Layer* result = find_layer(session_.layers(), layers_[0]);
  const Layer* reference = find_layer(session_.layers(), layers_[1]);
  const bool is_plain = result != nullptr && reference != nullptr && result == session_.selected() &&
                        result->steps.empty() && reference->steps.empty();
  const TensorPair sources = is_plain ? TensorPair{result->source, reference->source} : TensorPair{};
  if (is_plain && !judged_[0]) judged_ = sources;
  const bool holds = is_plain && sources == judged_;
  if (holds != (session_.pairing()->in_network != nullptr)) {
    change_pairing(session_, [&](Pairing& pairing) {
      pairing.in_network = holds ? std::make_shared<TensorComparison>(found_.tensors[row_]) : nullptr;
    });
  }
  // A file was written anew.
  if (is_plain && !holds) judge();
}

QPixmap DumpBrowser::chart() const {
  return stored() ? panel_->chart() : QPixmap();
}

void DumpBrowser::open_pair(std::size_t row) {
  if (std::exchange(row_, row) == row) return;
  const TensorComparison& tensor = found_.tensors.at(row);
  if (tensor.unreadable) return banner_.show_message(sentence(tensor.verdict), Banner::Tone::problem);
  const auto origin_of = [](ComparedPath side) {
    // As in the list's verdict, a tensor is not looked at for its kind.
    if (!side.read.kind && !side.path.string().contains(".nii")) side.read.kind = Kind::image;
    return Origin{side.path.string(), side.read};
  };
  std::vector origins{origin_of(tensor.result), origin_of(tensor.reference)};
  constexpr int most_inputs = 4;
  for (const std::size_t input : tensor.inputs | std::views::take(most_inputs))
    origins.push_back(origin_of(found_.tensors[input].result));
  opener_.load_layers(origins, [this, row](Layers pair) {
    if (row != row_) return;
    for (std::size_t i = 2; i < pair.size(); ++i) {
      pair[i].title = text("The layer's input {}", i - 2);
      pair[i].display.visible = false;
    }
    Pairing pairing = session_.pairing().value_or(Pairing{});
    pairing.against = pair[1].id;
    pairing.input = no_layer;
    pairing.error_limit.reset();
    const std::vector<LayerId> old =
        std::exchange(layers_, {std::from_range, pair | std::views::transform(&Layer::id)});
    pairing.in_network = nullptr;
    replace_layers(session_, old, std::move(pair));
    session_.select(layers_[0]);
    judged_ = {};
    session_.set_pairing(pairing);
    tie_to_row();
  });
}

}  // namespace voxscope
