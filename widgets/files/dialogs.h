#pragma once

#include <QWidget>
#include <optional>

#include "app/library/scene.h"
#include "core/io/image_file.h"

// Questions that the window asks. Each returns nothing if it is cancelled.
namespace voxscope {

/// Name filters for a file dialog.
QStringList image_filters(bool for_writing);

QStringList ask_files_to_open(QWidget* parent, const QString& title, const QStringList& filters);
QString ask_folder(QWidget* parent, const QString& title);
/// Replacing a file that exists has been confirmed. A name with no extension gets that of `suggestion`.
QString ask_file_to_save(QWidget* parent, const QString& title, const QString& suggestion,
                         const QStringList& filters);

struct SeriesOutput {
  std::string path;
  std::optional<dicom::Modality> modality;
  bool keeps_patient = false;
  dicom::Object object = dicom::Object::series;
};
/// With `has_labels` and a patient, it may also be one file that belongs to the scan's study.
std::optional<SeriesOutput> ask_series_output(QWidget* parent, const QString& folder, bool has_patient,
                                              bool has_labels);

/// In LPS millimetres. The user may also type a voxel of `grid`.
std::optional<Vec3> ask_position(QWidget* parent, const ImageInfo& grid);
void show_table(QWidget* parent, const QString& title, Table table);

/// For a layer whose voxels fit both kinds.
std::optional<Kind> ask_kind(QWidget* parent, const Layer& layer);
/// For a bare 4 x 4 matrix. Unstated if it is cancelled.
MatrixConvention ask_convention(QWidget* parent, const std::filesystem::path& file);
/// Whether an image of vectors is a displacement field for the `target`, and not a layer of its own.
bool ask_if_transform(QWidget* parent, const Layer& vectors, const Layer& target);
std::optional<ReadOptions> ask_raw_layout(QWidget* parent, const std::filesystem::path& file);
/// Says that an input of a workspace has moved, and asks where to.
QString ask_new_place(QWidget* parent, const std::filesystem::path& missing);

enum class UnsavedChoice { save, discard, cancel };
UnsavedChoice ask_about_unsaved_work(QWidget* parent);

bool ask_to_stop(QWidget* parent, const std::string& task);

void show_shortcuts(QWidget* parent, const QList<QAction*>& actions);
void show_about(QWidget* parent);

}  // namespace voxscope
