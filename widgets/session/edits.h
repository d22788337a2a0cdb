#pragma once

#include "app/library/scene.h"
#include "widgets/session/session.h"

// Changes that more than one control makes.
namespace voxscope {

/// Gives newly opened layers their first look and filters, and adds them. They replace an untouched phantom.
void add_layers(Session& session, Layers opened);

/// Puts `opened` in the place of the layers `old`. If nothing else is open, it is no step to undo, so that
/// the old voxels are let go.
void replace_layers(Session& session, const std::vector<LayerId>& old, Layers opened);

void close_layer(Session& session, LayerId id);

/// Puts a copy with the same steps above the layer.
void duplicate_layer(Session& session, LayerId id);

/// By so many places towards the top.
void move_layer(Session& session, LayerId id, int upwards);

/// Makes a layer end on the grid that another has in its file.
void put_on_grid_of(Session& session, LayerId id, const Layer& other);

/// Appends a filter to the selected layer, with settings that suit what it will be given, and collapses the
/// other cards. It takes the place of starting steps that were never touched.
void add_step(Session& session, const FilterSpec& filter, const Use* use = nullptr);

/// Collapses the cards of a layer, but for the one at `open`.
void collapse_steps(Session& session, LayerId id, std::optional<std::size_t> open = {});

/// Shows the selected layer by every method. If it is not resampled yet, it is enlarged.
void compare_methods(Session& session);
void pick_method(Session& session, const std::string& method);

/// Moves the crosshair to a label, and shows the input if it is only there.
void go_to_label(Session& session, const LabelPlace& place);

/// Of the selected layer, or of the first with intensities if that holds labels. Null if there is none.
const ShownLayer* contrast_target(const Session& session);
void set_window(Session& session, const std::optional<ValueRange>& window,
                Document::Edit kind = Document::Edit::single);

/// Of every label map.
void change_label_opacity(Session& session, double change);

/// Makes a layer the reference. Unless another is selected, the last of its shape becomes the result, and one
/// of another size is taken for the input.
void compare_with(Session& session, LayerId reference);

/// Does nothing outside a comparison.
void change_pairing(Session& session, const std::function<void(Pairing&)>& change);

void select_neighbour(Session& session, int direction);

}  // namespace voxscope
