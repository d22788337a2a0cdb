#include "widgets/files/opener.h"

#include <QFileInfo>
#include <QSettings>
#include <nlohmann/json.hpp>

#include "app/library/comparing/comparing.h"
#include "app/library/open.h"
#include "app/library/text_files.h"
#include "core/data/error.h"
#include "ops/filters/filters.h"
#include "widgets/files/dialogs.h"
#include "widgets/files/member_chooser.h"
#include "widgets/session/edits.h"
#include "widgets/words.h"

namespace voxscope {
namespace {

namespace fs = std::filesystem;

std::string absolute(const QString& path) {
  return absolute_name(path.toStdString());
}

// `four_axes` settles those of an array that leaves them in doubt, unless it is empty.
void load(Layer& layer, const Context& context, const std::string& four_axes = "") {
  Origin& origin = layer.origin;
  OpenedImage stored;
  if (origin.path.empty()) {
    stored.source = make_phantom(context);
  } else {
    ImageFile file = open_file(origin.path, origin.read, context);
    // A workspace from before version 3 took a framework's tensor as pictures.
    if (std::exchange(origin.read.for_comparing, false) && origin.read.axes.empty() &&
        file.header.array_axes.letters == "tcyx")
      origin.read.axes = "tcyx";
    if (file.header.array_axes.in_doubt && !four_axes.empty()) {
      origin.read.axes = four_axes;
      file = open_file(origin.path, origin.read, context);
    }
    layer.is_array = file.holds_arrays;
    if (!file.header.modality.empty()) layer.facts = series_facts(file.files.front());
    stored = file.read(context);
  }
  const OpenedImage opened = recognised(stored, origin.path, origin.read.kind, context);
  for (const Kind kind : {Kind::image, Kind::labels}) {
    layer.as_kind.at(std::to_underlying(kind)) =
        kind == origin.read.kind ? opened.source : recognised(stored, origin.path, kind, context).source;
  }
  layer.source = opened.source;
  layer.is_signed = layer.source->info().kind == Kind::image &&
                    measure_contrast(*layer.source, {}, context.silent()).is_signed;
  layer.notices = opened.notices;
  layer.notices.append_range(open_arguments(layer.steps, context));
}

std::vector<std::string*> paths_in(Workspace& workspace) {
  std::vector<std::string*> paths;
  for (Layer& layer : workspace.layers) {
    if (!layer.origin.path.empty()) paths.push_back(&layer.origin.path);
    for_each_path(layer.steps, [&](std::string& path, const Parameter&) {
      if (role_in(path).empty()) paths.push_back(&path);
    });
  }
  return paths;
}

bool has_header(const QString& path) {
  try {
    const Format* format = find_format({absolute(path), {}});
    return format != nullptr && format->holds_arrays;
  } catch (const Error&) {
    return false;
  }
}

// A warning, if a layer that is new is of another patient than one before it.
std::optional<std::string> mixed_patients(Layers open, const Layers& added) {
  const auto patient = [](const Layer& layer) {
    return layer.facts.patient_id.empty() ? layer.facts.patient_name : layer.facts.patient_id;
  };
  for (const Layer& layer : added) {
    for (const Layer& other : open) {
      if (!patient(layer).empty() && !patient(other).empty() && patient(layer) != patient(other))
        return text("These are two patients: {} is of {}, and {} of {}.", other.name(), patient(other),
                    layer.name(), patient(layer));
    }
    open.push_back(layer);
  }
  return std::nullopt;
}

bool is_there(const fs::path& path) {
  std::error_code unreadable;
  return fs::exists(path, unreadable);
}

}  // namespace

Opener::Opener(QWidget* window, Session& session, Worker& worker, Banner& banner,
               std::function<bool()> may_discard)
    : window_(window),
      session_(session),
      worker_(worker),
      banner_(banner),
      may_discard_(std::move(may_discard)),
      transforms_(window, session, worker, banner) {
  QObject::connect(&session, &Session::axes_wanted, window,
                   [this](LayerId id, const QString& letters) { change_axes(id, letters); });
  QObject::connect(&session, &Session::suv_wanted, window, [this](LayerId id, bool wanted) {
    // The box shows what the layer is, should the series be refused.
    Q_EMIT session_.layers_changed();
    read_again(id, "Change unit", [=](ReadOptions& read) { read.suv = wanted; });
  });
}

// It can be looked at meanwhile, so the question does not block.
void Opener::ask_axes(const Layer& layer) {
  QList<QAction*> answers;
  for (const auto& [title, letters] : {std::pair{"Volumes", "tzyx"}, {"Pictures with channels", "tcyx"}}) {
    answers << new QAction(title, &banner_);
    QObject::connect(answers.back(), &QAction::triggered, [this, id = layer.id, letters] {
      if (find_layer(session_.layers(), id) != nullptr) change_axes(id, letters);
    });
  }
  banner_.show_message(qt(layer.name() + " has four axes. Does it hold volumes, or pictures with channels?"),
                       Banner::Tone::notice, answers);
}

void Opener::change_axes(LayerId id, const QString& letters) {
  read_again(id, "Change axes", [&](ReadOptions& read) { read.axes = letters.toStdString(); });
}

void Opener::read_again(LayerId id, const std::string& title,
                        const std::function<void(ReadOptions&)>& change) {
  Origin origin = find_layer(session_.layers(), id)->origin;
  change(origin.read);
  load_layers({origin}, [=, this](Layers read) {
    session_.edit_layer(id, title, [&](Layer& layer) {
      if (layer.origin.read.suv != origin.read.suv)
        layer.display.window = layer.display.thresholds = std::nullopt;
      layer.origin = origin;
      layer.source = read[0].source;
      layer.as_kind = read[0].as_kind;
    });
    if (!origin.read.axes.empty()) session_.move_cursor(middle_voxel(read[0].source->info()));
  });
}

void Opener::open(const QStringList& paths, const ReadOptions& reading) {
  QStringList others = paths;
  others.removeIf(
      [](const QString& path) { return path.endsWith(workspace_extension, Qt::CaseInsensitive); });
  // A workspace replaces all layers, so the files that come with it wait for it.
  if (const auto workspace = std::ranges::mismatch(paths, others).in1; workspace != paths.end())
    return open_workspace(*workspace, [=, this] { open(others, reading); });
  std::vector<Origin> images;
  QStringList pipelines;
  QStringList transforms;
  for (const QString& path : paths) {
    const QFileInfo file(path);
    const QString suffix = file.isFile() ? file.suffix().toLower() : "";
    if (suffix == "json") {
      pipelines << path;
    } else if (suffix != "bin" && suffix != "raw" && is_transform_file(absolute(path))) {
      transforms << path;
    } else if ((suffix != "bin" && suffix != "raw") || has_header(path)) {
      images.push_back({absolute(path), reading});
    } else if (const auto layout = ask_raw_layout(window_, absolute(path))) {
      images.push_back({absolute(path), *layout});
    }
  }
  if (!images.empty()) open_images(images);
  for (const QString& path : pipelines) open_pipeline(path);
  if (transforms.empty()) return;
  // After the images that came with them.
  worker_.enqueue("Opening the transform", [=, this](const Context&) {
    return [=, this] { transforms_.add_to_selected(transforms); };
  });
}

void Opener::open_images(const std::vector<Origin>& origins) {
  // Arrays that are open together are there to be compared, so they share their axes.
  std::string four_axes = origins.size() > 1 ? "tcyx" : "";
  for (const Layer& layer : session_.layers()) {
    if (layer.is_array && layer.origin.read.axes.size() == 4) four_axes = layer.origin.read.axes;
  }
  worker_.enqueue("Opening " + Layer{.origin = origins.front()}.name(),
                  [this, origins, four_axes](const Context& context) -> Worker::Finish {
                    if (origins.size() == 2 && are_dumps({origins[0].path, origins[0].read},
                                                         {origins[1].path, origins[1].read}, context))
                      return [=, this] { on_dumps_(origins[0], origins[1]); };
                    Layers layers;
                    QStringList problems;
                    std::vector<MemberChoice> choices;
                    for (const Origin& origin : origins) {
                      try {
                        const auto members = origin.read.member.empty()
                                                 ? list_members(origin.path, origin.read, context)
                                                 : std::vector<Member>{};
                        if (members.size() > 1) {
                          choices.push_back(make_choice(origin, members, context));
                          continue;
                        }
                        Layer layer{.id = new_layer_id(), .origin = origin};
                        load(layer, context, four_axes);
                        layers.push_back(layer);
                      } catch (const Error& error) {
                        context.check_stop();
                        problems << error.what();
                      }
                    }
                    return [=, this] { finish_images(layers, problems, choices); };
                  });
}

void Opener::take_fields(Layers& opened) {
  std::erase_if(opened, [this](const Layer& layer) {
    const Layer* target = session_.selected();
    const bool is_field = layer.source->info().meaning.components == Components::vector &&
                          layer.source->info().frames == 1 && target != nullptr &&
                          !target->origin.path.empty() && ask_if_transform(window_, layer, *target);
    if (is_field) transforms_.add_to_selected({qt(layer.origin.path)});
    return is_field;
  });
}

void Opener::finish_images(Layers layers, const QStringList& problems,
                           const std::vector<MemberChoice>& choices) {
  take_fields(layers);
  QStringList messages = problems;
  for (const Layer& layer : layers) {
    remember_file(qt(layer.origin.path));
    for (const std::string& warning : warnings_in(layer.notices))
      messages << qt(layer.name() + ": " + warning);
  }
  if (const std::optional<std::string> mixed = mixed_patients(session_.layers(), layers))
    messages.prepend(qt(*mixed));
  banner_.hide();
  if (!messages.empty())
    banner_.show_message(messages.join('\n'),
                         problems.empty() ? Banner::Tone::notice : Banner::Tone::problem);
  for (Layer& layer : layers) {
    if (layer.source->info().kind_certain) continue;
    if (const std::optional<Kind> kind = ask_kind(window_, layer)) override_kind(layer, *kind);
  }
  add_layers(session_, layers);
  for (const Layer& layer : layers) {
    if (layer.source->info().array_axes.in_doubt && find_layer(session_.layers(), layer.id) != nullptr)
      ask_axes(layer);
  }
  for (const MemberChoice& choice : choices) {
    std::vector<Origin> chosen;
    for (const std::string& name : ask_members(window_, choice))
      chosen.emplace_back(choice.origin).read.member = name;
    if (!chosen.empty()) open_images(chosen);
  }
}

void Opener::load_layers(const std::vector<Origin>& origins, const std::function<void(Layers)>& then) {
  worker_.enqueue("Opening " + Layer{.origin = origins.front()}.name(), [=, this](const Context& context) {
    Layers layers;
    for (const Origin& origin : origins) load(layers.emplace_back(new_layer_id(), origin), context);
    return [=, this] {
      banner_.hide();
      then(layers);
    };
  });
}

void Opener::open_phantom(const std::function<void()>& then) {
  worker_.enqueue("Making the phantom", [=, this](const Context& context) {
    Layer layer{.id = new_layer_id()};
    load(layer, context);
    return [=, this] {
      add_layers(session_, {layer});
      then();
    };
  });
}

void Opener::open_pipeline(const QString& path) {
  worker_.enqueue("Opening the pipeline", [this, path](const Context& context) {
    Recipe recipe = load_recipe(absolute(path));
    const Notices notices = open_arguments(recipe.steps, context);
    return [=, this] {
      const Layer* selected = session_.selected();
      if (selected != nullptr && !recipe.roles.empty() && selected->follows != no_layer) {
        session_.select(selected->follows);
        selected = session_.selected();
      }
      if (selected == nullptr)
        return banner_.show_message("Open an image first, and then its pipeline.", Banner::Tone::problem);
      if (!recipe.axes.empty() && recipe.axes != selected->origin.read.axes) {
        return banner_.show_message(
            qt(text("This pipeline is for arrays with axes {}; use voxscope run.", recipe.axes)),
            Banner::Tone::problem);
      }
      if (!notices.empty()) banner_.show_message(qt(join(warnings_in(notices), "\n")), Banner::Tone::notice);
      const LayerId id = selected->id;
      Layers changed = session_.layers();
      try {
        apply_recipe(changed, id, recipe);
      } catch (const Error& error) {
        return banner_.show_message(sentence(error.what()), Banner::Tone::problem);
      }
      session_.edit("Open pipeline", [&](Layers& layers) { layers = changed; });
      for (const Layer& layer : changed) {
        if (layer.id == id || layer.follows == id) session_.mark_saved(layer);
      }
      if (recipe.steps.size() > 1) collapse_steps(session_, session_.selected()->id);
    };
  });
}

void Opener::reload(const Layer& layer, const std::function<void()>& then) {
  worker_.enqueue("Reloading " + layer.name(), [=, this](const Context& context) -> Worker::Finish {
    Layer fresh{.id = layer.id, .origin = {layer.origin.path, layer.origin.read}};
    try {
      within("The file changed, and the views still show what it held before", [&] { load(fresh, context); });
    } catch (const Error& error) {
      context.check_stop();
      return [this, message = qt(std::string(error.what()))] {
        banner_.show_message(message, Banner::Tone::problem);
        reload_problem_ = banner_.problem();
      };
    }
    return [=, this] {
      session_.reload(fresh);
      if (!reload_problem_.isEmpty() && banner_.problem() == std::exchange(reload_problem_, {}))
        banner_.hide();
      then();
    };
  });
}

void Opener::open_workspace(const QString& path, const std::function<void()>& then) {
  if (!may_discard_()) return;
  worker_.enqueue("Opening the workspace", [this, path, then](const Context&) {
    const fs::path file = absolute(path);
    const Json document = load_json(file);
    const Workspace workspace =
        within(file, [&] { return workspace_from(JsonPlace(document), all_filters(), folder_of(file)); });
    const JsonPlace top(document);
    const StoredView view = within(file, [&] {
      return top.has("view") ? view_from(top["view"], workspace.layers, folder_of(file)) : StoredView{};
    });
    return [=, this] { locate_and_load(workspace, view, path, then); };
  });
}

void Opener::locate_and_load(Workspace workspace, const StoredView& view, const QString& path,
                             const std::function<void()>& then) {
  // Files that moved together are asked for once.
  std::map<fs::path, fs::path> moved;
  for (std::string* stored : paths_in(workspace)) {
    const fs::path old = *stored;
    if (is_there(old)) continue;
    const bool followed =
        moved.contains(old.parent_path()) && is_there(moved[old.parent_path()] / old.filename());
    *stored = followed ? (moved[old.parent_path()] / old.filename()).string()
                       : ask_new_place(window_, old).toStdString();
    if (stored->empty())
      return banner_.show_message("The workspace was not opened, since it needs " + qt(old) + '.',
                                  Banner::Tone::problem);
    moved[old.parent_path()] = fs::path(*stored).parent_path();
  }
  worker_.enqueue("Opening the workspace", [this, workspace, view, path, then](const Context& context) {
    Layers layers = workspace.layers;
    for (Layer& layer : layers) load(layer, context);
    return [=, this, cursor = workspace.cursor] {
      banner_.hide();
      session_.reset(layers, cursor);
      on_workspace_(view);
      remember_file(qt(absolute(path)));
      then();
    };
  });
}

QStringList recent_files() {
  return QSettings().value("recent").toStringList();
}

void remember_file(const QString& path) {
  constexpr int most = 10;
  QStringList recent = recent_files();
  recent.removeAll(path);
  recent.prepend(path);
  QSettings().setValue("recent", recent.mid(0, most));
}

}  // namespace voxscope
