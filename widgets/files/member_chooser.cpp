#include "widgets/files/member_chooser.h"

#include <QDialog>
#include <QDialogButtonBox>
#include <QHeaderView>
#include <QLabel>
#include <QPainter>
#include <QPushButton>
#include <QRegularExpression>
#include <QTreeWidget>
#include <QVBoxLayout>
#include <algorithm>
#include <cmath>

#include "core/data/error.h"
#include "widgets/units.h"
#include "widgets/words.h"

namespace voxscope {
namespace {

constexpr int picture_side = 64;
constexpr std::size_t most_pictures = 200;

// The first slice, on a black square, at twice the size that it is shown.
QImage picture_of(const Image& image) {
  const ImageInfo& info = image.info;
  const Index step = divide_up(std::max(info.size[0], info.size[1]), 8 * picture_side);
  const Shape shape{info.colour && info.channels >= 3 ? 3 : 1, divide_up(info.size[1], step),
                    divide_up(info.size[0], step)};
  const Shape& strides = image.voxels.strides();
  const std::vector<double> values =
      image.voxels.view(shape, {strides[channel_axis], step * strides[y_axis], step * strides[x_axis]})
          .values();
  std::vector<double> sorted = values;
  std::erase_if(sorted, [](double value) { return !std::isfinite(value); });
  std::ranges::sort(sorted);
  if (sorted.empty()) return {};
  const double low = sorted.front();
  // A few bright voxels must not darken the rest.
  const double most = sorted[(sorted.size() - 1) * 199 / 200];
  const double range = (most > low ? most : sorted.back()) - low;

  QImage slice(static_cast<int>(shape[2]), static_cast<int>(shape[1]), QImage::Format_RGB32);
  const Index area = shape[1] * shape[2];
  for (Index i = 0; i < area; ++i) {
    const auto level = [&](Index channel) {
      const double share = (values[channel % shape[0] * area + i] - low) / range;
      return share > 0 ? static_cast<int>(255 * std::min(share, 1.0)) : 0;
    };
    slice.setPixel(static_cast<int>(i % shape[2]), static_cast<int>(i / shape[2]),
                   qRgb(level(0), level(1), level(2)));
  }
  if (info.inverted) slice.invertPixels();

  QImage square(2 * picture_side, 2 * picture_side, QImage::Format_RGB32);
  square.fill(Qt::black);
  const Vec3 extent = info.geometry.sampled({}, to_vec3(info.size)).spacing();
  const QSize size = QSizeF(extent[0], extent[1]).scaled(square.size(), Qt::KeepAspectRatio).toSize();
  QPainter(&square).drawImage(picture_side - size.width() / 2, picture_side - size.height() / 2,
                              slice.scaled(size, Qt::IgnoreAspectRatio, Qt::SmoothTransformation));
  return square;
}

std::string size_of_member(const Member& member) {
  if (!member.header) return "cannot be read";
  const Index frames = member.header->frames;
  return describe_size(member.header->size) + (frames > 1 ? text(", {} frames", frames) : "");
}

QTreeWidget* make_list(const MemberChoice& choice) {
  const bool is_dicom = !choice.members.front().uid.empty();
  auto* list = new QTreeWidget;
  list->setAccessibleName("Series");
  list->setHeaderLabels(
      {is_dicom ? "Series" : "Name", "Description", "Modality", "Size", "Voxel", "Patient", "Study"});
  for (const int column : {2, 4, 5, 6}) list->setColumnHidden(column, !is_dicom);
  list->setSelectionMode(QAbstractItemView::ExtendedSelection);
  list->setRootIsDecorated(false);
  list->setIconSize({picture_side, picture_side});
  for (std::size_t i = 0; i < choice.members.size(); ++i) {
    const Member& member = choice.members[i];
    const SeriesFacts& facts = choice.facts[i];
    auto* row =
        new QTreeWidgetItem(list, {qt(member.name), qt(member.description), qt(member.modality),
                                   with_times(size_of_member(member)),
                                   member.header ? length_unit(*member.header).spacing(*member.header) : "",
                                   qt(facts.patient_name + '\n' + facts.patient_id).trimmed(),
                                   qt(facts.study).replace(QRegularExpression("^(\\S+) "), "\\1\n")});
    if (choice.pictures[i].isNull()) continue;
    // Or the selected row's picture would be tinted.
    QIcon icon(QPixmap::fromImage(choice.pictures[i]));
    icon.addPixmap(QPixmap::fromImage(choice.pictures[i]), QIcon::Selected);
    row->setIcon(0, icon);
    row->setSizeHint(1, {0, picture_side + 8});
  }
  list->header()->setStretchLastSection(false);
  list->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
  list->header()->setSectionResizeMode(1, QHeaderView::Stretch);
  list->setCurrentItem(list->topLevelItem(0));
  return list;
}

}  // namespace

MemberChoice make_choice(Origin origin, std::vector<Member> members, const Context& context) {
  std::vector<QImage> pictures(members.size());
  std::vector<SeriesFacts> facts(members.size());
  for (std::size_t i = 0; i < members.size(); ++i) {
    try {
      if (!members[i].first_file.empty()) facts[i] = series_facts(members[i].first_file);
      if (members[i].preview && i < most_pictures)
        pictures[i] = picture_of(members[i].preview(context.silent()));
    } catch (const Error&) {
      // Choosing that member will say what is wrong with it.
      context.check_stop();
    }
    context.report(static_cast<double>(i + 1) / static_cast<double>(members.size()));
  }
  return {std::move(origin), std::move(members), std::move(pictures), std::move(facts)};
}

Words ask_members(QWidget* parent, const MemberChoice& choice) {
  QDialog dialog(parent);
  dialog.setWindowTitle("Choose an image");
  auto* question = new QLabel(qt(text("{} holds {} images. Choose one, or several with Ctrl or Shift.",
                                      Layer{.origin = choice.origin}.name(), choice.members.size())));
  question->setTextFormat(Qt::PlainText);
  question->setWordWrap(true);
  QTreeWidget* list = make_list(choice);
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Open | QDialogButtonBox::Cancel);
  auto* layout = new QVBoxLayout(&dialog);
  for (QWidget* part : std::initializer_list<QWidget*>{question, list, buttons}) layout->addWidget(part);
  QObject::connect(buttons, &QDialogButtonBox::accepted, &dialog, &QDialog::accept);
  QObject::connect(buttons, &QDialogButtonBox::rejected, &dialog, &QDialog::reject);
  QObject::connect(list, &QTreeWidget::itemDoubleClicked, &dialog, &QDialog::accept);
  dialog.resize(list->isColumnHidden(5) ? 720 : 1040,
                150 + (picture_side + 8) * std::min(list->topLevelItemCount(), 6));
  if (dialog.exec() != QDialog::Accepted) return {};
  Words names;
  for (QTreeWidgetItem* row : list->selectedItems())
    names.push_back(choice.members[list->indexOfTopLevelItem(row)].name);
  return names;
}

}  // namespace voxscope
