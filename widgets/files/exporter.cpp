#include "widgets/files/exporter.h"

#include <QBuffer>
#include <QClipboard>
#include <QGuiApplication>
#include <nlohmann/json.hpp>

#include "app/library/case.h"
#include "app/library/scene.h"
#include "app/library/text_files.h"
#include "core/data/error.h"
#include "core/data/field_of_view.h"
#include "ops/filters/filters.h"
#include "widgets/files/dialogs.h"
#include "widgets/files/opener.h"
#include "widgets/words.h"

namespace voxscope {
namespace {

namespace fs = std::filesystem;

// A name beside the layer's file: "t1.nii.gz" and "_resampled.nii.gz" give "t1_resampled.nii.gz".
std::string beside(const Layer& layer, const std::string& ending) {
  if (layer.origin.path.empty()) return "phantom" + ending;
  return without_gzip(layer.origin.path).replace_extension().string() + ending;
}

bool is_dicom(const Origin& origin) {
  try {
    const Format* format = origin.path.empty() ? nullptr : find_format({origin.path, origin.read});
    return format != nullptr && format->name == "DICOM";
  } catch (const Error&) {
    return false;
  }
}

// The layer's own series, or that whose grid it is put on.
std::optional<Origin> series_of(const Layer& layer, const Layers& layers) {
  std::vector<Origin> origins{layer.origin};
  // Labels cite the slices of their scan.
  const bool has_labels = layer.source->info().kind == Kind::labels;
  if (const Layer* leader = leader_of(layers, layer))
    origins.insert(has_labels ? origins.begin() : origins.end(), leader->origin);
  for (const Step& step : layer.steps) {
    if (const auto* grid = std::get_if<ImageArgument>(&step.settings.value("like"));
        grid != nullptr && step.enabled)
      origins.push_back({grid->path, grid->read});
  }
  const auto found = std::ranges::find_if(origins, is_dicom);
  return found == origins.end() ? std::nullopt : std::optional(*found);
}

// A picture stays one. PNG holds no floats, so a step that makes another quantity needs TIFF.
std::string extension_for(const Layer& layer) {
  const ImageInfo& info = layer.source->info();
  const std::string own = lowercase(fs::path(layer.origin.path).extension().string());
  if (own.starts_with(".tif") && info.size[2] * info.frames == 1) return ".tif";
  if (info.size[2] * info.frames > 1 || layer.is_array ||
      !(info.colour || own == ".png" || own == ".bmp" || own.starts_with(".jp")))
    return ".nii.gz";
  const auto fits_png = [](const Step& step) {
    return step.filter->keeps_quantity || step.filter->picture_dtype != "same";
  };
  return std::ranges::all_of(layer.steps, fits_png) && can_store("a.png", info.dtype) ? ".png" : ".tif";
}

std::string output_beside(const Layer& layer) {
  const bool resamples =
      std::ranges::all_of(layer.steps, [](const Step& step) { return step.filter->resamples; });
  return beside(layer, (resamples ? "_resampled" : "_filtered") + extension_for(layer));
}

}  // namespace

Exporter::Exporter(QWidget* window, Session& session, Worker& worker, Banner& banner)
    : window_(window), session_(session), worker_(worker), banner_(banner) {}

void Exporter::save_result() {
  const Layer layer = *session_.selected();
  const std::string path =
      ask_path("Save the result of " + qt(layer.name()),
               outputs_.contains(layer.id) ? outputs_[layer.id] : output_beside(layer), image_filters(true));
  if (!path.empty()) save_to(layer, path, std::nullopt);
}

void Exporter::save_dicom() {
  const Layer layer = *session_.selected();
  const auto series = ask_series_output(window_, qt(absolute_name(beside(layer, "_dicom"))),
                                        series_of(layer, session_.layers()).has_value(),
                                        layer.source->info().kind == Kind::labels);
  if (series) save_to(layer, series->path, series);
}

void Exporter::save_all() {
  const fs::path folder = ask_folder(window_, "Choose a folder for every layer's result").toStdString();
  if (folder.empty()) return;
  std::set<fs::path> taken;
  for (const Layer& layer : session_.layers()) {
    // No question is asked, so nothing is replaced.
    const std::string name = fs::path(output_beside(layer)).filename();
    fs::path path = folder / name;
    std::error_code unreadable;
    for (int number = 2; exists(path, unreadable) || !taken.insert(path).second; ++number)
      path = folder / text("{}_{}{}", image_stem(name), number, name.substr(image_stem(name).size()));
    save_to(layer, path, std::nullopt);
  }
}

void Exporter::save_transform() {
  const LayerResult result = session_.shown_selection()->result;
  const std::string path =
      ask_path("Save the transform", beside(result.layer, ".tfm"), {"ITK transforms (*.tfm)"});
  if (path.empty()) return;
  attempt([&] {
    if (!result.error.empty()) fail(ErrorCode::bad_argument, "Nothing was saved: {}", result.error);
    if (std::ranges::any_of(result.outcomes,
                            [](const Outcome& step) { return step.motion && step.motion->deforms; }))
      fail(ErrorCode::bad_argument, "The steps hold a displacement field, which no matrix stands for");
    voxscope::save_transform(motion_of(result), result.layer.source->info(), path, Overwrite::allow);
    return "Saved " + qt(path);
  });
}

void Exporter::save_to(const Layer& layer, const std::string& path,
                       const std::optional<SeriesOutput>& series) {
  const std::string file_name = fs::path(path).filename();
  worker_.enqueue(
      "Saving " + file_name,
      [=, this, layers = session_.layers(), device = session_.device()](const Context& context) {
        const Layer* saved = find_layer(layers, layer.id);
        if (saved == nullptr) fail(ErrorCode::cancelled, "{} was closed, so nothing was saved", layer.name());
        LayerCase made = case_of(layers, *saved);
        for (Step& step : made.subject.steps) {
          step.device = device;
          step.enabled &= !measures(step);
        }
        // Only the dialog for a file has asked whether to replace it.
        Destination destination{path, series ? Overwrite::refuse : Overwrite::allow};
        if (series) destination.dicom = {.modality = series->modality, .object = series->object};
        if (const std::optional<Origin> patient =
                series && series->keeps_patient ? series_of(layer, layers) : std::nullopt)
          destination.dicom->patient_from =
              open_file(patient->path, patient->read, context.silent()).files.front();
        Words lines = warnings_in(within("Nothing was saved", [&] {
                                    return run(made.subject, made.role_of(layer.id), destination, context);
                                  }).notices);
        lines.insert(lines.begin(), "Saved " + path);
        return [=, this, saved = *saved] {
          if (!series) outputs_[saved.id] = path;
          session_.mark_saved(saved);
          banner_.show_message(qt(join(lines, "\n")), Banner::Tone::notice);
        };
      },
      Worker::Effect::writes);
}

void Exporter::copy_command() {
  attempt([&] {
    const Layer& layer = *session_.selected();
    // It writes where it is run: the input's folder may be someone else's.
    const std::string output = fs::path(output_beside(layer)).filename();
    const std::string command =
        command_text(case_of(session_.layers(), layer), layer.id,
                     output.starts_with('-') ? "./" + output : output, session_.device());
    QGuiApplication::clipboard()->setText(qt(command));
    constexpr std::size_t most_letters = 300;
    return command.size() > most_letters ? "Copied the command." : "Copied: " + qt(command);
  });
}

void Exporter::save_pipeline() {
  const Layers layers = session_.layers();
  const LayerCase made = case_of(layers, *session_.selected());
  const Recipe recipe = recipe_of(made);
  // Any refusal comes before a name is asked for.
  const bool ready = attempt([&] {
    within("The pipeline cannot be saved yet", [&] { return to_json(recipe, {}); });
    return QString();
  });
  const std::string path =
      ready ? ask_path("Save the pipeline", beside(*find_layer(layers, made.layers[0]), "_pipeline.json"),
                       {"Pipelines (*.json)"})
            : "";
  if (path.empty()) return;
  attempt([&] {
    save_recipe(recipe, path, Overwrite::allow);
    for (const LayerId id : made.layers) session_.mark_saved(*find_layer(layers, id));
    return "Saved " + qt(path);
  });
}

bool Exporter::save_workspace(const StoredView& view) {
  const std::string path =
      ask_path("Save the workspace", beside(session_.layers().front(), workspace_extension),
               {QString("Workspaces (*%1)").arg(workspace_extension)});
  return !path.empty() && attempt([&] {
    if (!lowercase(path).ends_with(workspace_extension))
      fail(ErrorCode::bad_argument, "A workspace's name must end in {}", workspace_extension);
    Json document = to_json(Workspace{session_.layers(), session_.cursor()}, folder_of(path));
    document["view"] = to_json(view, session_.layers(), folder_of(path));
    save_text(to_text(document), path, Overwrite::allow);
    for (const Layer& layer : session_.layers()) session_.mark_saved(layer);
    remember_file(qt(path));
    return "Saved " + qt(path);
  });
}

void Exporter::save_picture(const QPixmap& picture) {
  const std::string path =
      ask_path("Save a picture of the views", beside(*session_.selected(), "_views.png"), {"PNG (*.png)"});
  if (path.empty()) return;
  worker_.enqueue(
      "Saving the picture",
      [this, path, image = picture.toImage()](const Context&) {
        save_png(image, path, Overwrite::allow);
        return [=, this] { banner_.show_message("Saved " + qt(path), Banner::Tone::notice); };
      },
      Worker::Effect::writes);
}

void Exporter::save_table(const Table& table) {
  if (table.rows.empty())
    return banner_.show_message("There is no table to save: show Labels, Statistics, Profile or Time first.",
                                Banner::Tone::notice);
  const std::string path = ask_path("Save the table", beside(*session_.selected(), "_table.csv"),
                                    {"CSV (*.csv)", "JSON (*.json)"});
  if (path.empty()) return;
  attempt([&] {
    save_text(lowercase(path).ends_with(".json") ? to_text(to_json(table)) : to_csv(table), path,
              Overwrite::allow);
    return "Saved " + qt(path);
  });
}

void Exporter::save_comparison(const Json& report) {
  const std::string path =
      ask_path("Save the comparison", beside(*session_.selected(), "_comparison.json"), {"JSON (*.json)"});
  if (path.empty()) return;
  attempt([&] {
    save_text(to_text(report), path, Overwrite::allow);
    return "Saved " + qt(path);
  });
}

std::string Exporter::ask_path(const QString& title, const std::string& suggestion,
                               const QStringList& filters) {
  std::string path = ask_file_to_save(window_, title, qt(suggestion), filters).toStdString();
  for (const Layer& layer : session_.layers()) {
    if (std::error_code absent; !fs::equivalent(layer.origin.path, path, absent)) continue;
    banner_.show_message(qt(path) + " is open as an input, and was not replaced. Use another name.",
                         Banner::Tone::problem);
    return "";
  }
  return path;
}

bool Exporter::attempt(const std::function<QString()>& work) {
  try {
    if (const QString said = work(); !said.isEmpty()) banner_.show_message(said, Banner::Tone::notice);
    return true;
  } catch (const std::exception& error) {
    banner_.show_message(error.what(), Banner::Tone::problem);
    return false;
  }
}

void save_png(const QImage& picture, const std::string& path, Overwrite overwrite) {
  if (!lowercase(path).ends_with(".png"))
    fail(ErrorCode::bad_argument, "{}: a picture's name must end in .png", path);
  QBuffer png;
  picture.convertToFormat(QImage::Format_RGB32).save(&png, "PNG");
  save_text(std::string_view(png.data()), path, overwrite);
}

}  // namespace voxscope
