#include "widgets/files/transform_opener.h"

#include <algorithm>

#include "app/library/open.h"
#include "app/library/text_files.h"
#include "ops/filters/filters.h"
#include "widgets/files/dialogs.h"
#include "widgets/words.h"

namespace voxscope {
namespace {

// Null if it takes none.
const Parameter* transform_parameter(const Step& step) {
  const std::vector<Parameter>& parameters = step.filter->parameters;
  const auto found = std::ranges::find(parameters, ParameterType::transforms, &Parameter::type);
  return found == parameters.end() ? nullptr : &*found;
}

// A field goes first and an affine last, as ANTs wants them from the moving image to the fixed one.
Transforms extended(Transforms chain, const Transforms& more) {
  for (const TransformArgument& transform : more)
    chain.insert(sources_in(Transforms{transform}).empty() ? chain.end() : chain.begin(), transform);
  return chain;
}

}  // namespace

TransformOpener::TransformOpener(QWidget* window, Session& session, Worker& worker, Banner& banner)
    : window_(window), session_(session), worker_(worker), banner_(banner) {
  QObject::connect(&session, &Session::transform_files_wanted, window, [this](const StepPlace& place) {
    add(place, ask_files_to_open(window_, "Add a transform",
                                 {"Transforms (*.mat *.tfm *.txt *.h5 *.lta *.nii *.nii.gz *.nrrd *.mha)",
                                  "All files (*)"}));
  });
  QObject::connect(&session, &Session::transforms_wanted, window,
                   [this](const StepPlace& place, const Transforms& chain) {
                     open(place, chain, [](const Transforms&, const Transforms& opened) { return opened; });
                   });
}

void TransformOpener::add_to_selected(const QStringList& paths) {
  const Layer* layer = session_.selected();
  if (layer == nullptr)
    return banner_.show_message("Open an image first, and then its transform.", Banner::Tone::problem);
  StepPlace place{layer->id, layer->steps.size()};
  for (std::size_t i = 0; i < layer->steps.size(); ++i) {
    if (layer->steps[i].enabled && transform_parameter(layer->steps[i]) != nullptr) place.position = i;
  }
  add(place, paths);
}

void TransformOpener::add(const StepPlace& place, const QStringList& paths) {
  Transforms transforms;
  for (const QString& path : paths) {
    TransformArgument& transform = transforms.emplace_back(absolute_name(path.toStdString()));
    if (!is_bare_matrix_file(transform.path)) continue;
    transform.convention = ask_convention(window_, transform.path);
    if (transform.convention == MatrixConvention::unstated) return;
  }
  if (!transforms.empty()) open(place, transforms, extended);
}

void TransformOpener::open(const StepPlace& place, const Transforms& transforms,
                           const std::function<Transforms(Transforms, const Transforms&)>& combine) {
  worker_.enqueue("Opening the transform", [=, this](const Context& context) {
    Transforms ready;
    for (const TransformArgument& one : transforms)
      ready.push_back(one.registration ? one : open_transform(one, context));
    return [=, this] {
      banner_.hide();
      session_.edit_layer(place.layer, "Change transform", [&](Layer& layer) {
        const bool is_there = place.position < layer.steps.size() &&
                              transform_parameter(layer.steps[place.position]) != nullptr;
        Step& step =
            is_there ? layer.steps[place.position] : layer.steps.emplace_back(&filter_named("resample"));
        const std::string& name = transform_parameter(step)->name;
        step.settings.values[name] = combine(step.settings.transforms(name), ready);
      });
    };
  });
}

}  // namespace voxscope
