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
  return lines.join('\n');
}

// The list marks the first, whose name is often too long for a line.
QString headline(const DumpComparison& found) {
  if (found.first_mismatch() == nullptr) return qt(verdict_of(found));
  const auto wrong = std::ranges::count(found.tensors, false, &TensorComparison::match);
  return qt(text("{} of {} tensors {}. ▶ marks the first{}.", wrong, found.tensors.size(),
                 wrong == 1 ? "differs" : "differ", found.in_execution_order ? " to be computed" : ""));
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
  // The list is judged by the same rule as the pair on show.
  QObject::connect(&session, &Session::view_changed, dock_, [this] {
    const std::optional<Pairing>& pairing = session_.pairing();
    if (!dock_->isHidden() && pairing && std::exchange(options_, pairing->options()) != options_) judge();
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
  options_ = session_.pairing()->options();
  layers_ = {session_.selected()->id, *reference};
  compare(dumps->result, dumps->reference);
  row_ = dumps->row;
}

void DumpBrowser::judge() {
  worker_.enqueue("Comparing the dumps", [this, sides = *sides_, options = options_](const Context& context) {
    return [this, found = compare_dumps(sides[0], sides[1], options, context)] {
      found_ = found;
      std::vector<DumpPanel::Row> rows;
      for (const TensorComparison& tensor : found_.tensors)
        rows.push_back({tensor.name, tensor.verdict, tensor.match, tensor.relative_error});
      panel_->show_dumps(headline(found_), unpaired_text(found_), std::move(rows));
      dock_->show();
      dock_->raise();
      const TensorComparison* first = found_.first_mismatch();
      if (!found_.tensors.empty())
        panel_->pick(row_ < found_.tensors.size() ? row_
                                                  : (first != nullptr ? first - found_.tensors.data() : 0));
    };
  });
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
  opener_.load_layers({origin_of(tensor.result), origin_of(tensor.reference)}, [this](Layers pair) {
    Pairing pairing = session_.pairing().value_or(Pairing{});
    pairing.against = pair[1].id;
    pairing.input = no_layer;
    pairing.error_limit.reset();
    const std::vector<LayerId> old = std::exchange(layers_, {pair[0].id, pair[1].id});
    replace_layers(session_, old, std::move(pair));
    session_.select(layers_[0]);
    session_.set_pairing(pairing);
  });
}

}  // namespace voxscope
