#pragma once

#include "widgets/session/session.h"

// Changes that more than one control makes.
namespace voxscope {

/// Gives newly opened layers their first look and filters, and adds them. They replace an untouched phantom.
void add_layers(Session& session, Layers opened);

/// Puts `opened` in the place of the layers `old`. If nothing else is open, it is no step to undo, so that
/// the old voxels are let go.
void replace_layers(Session& session, const std::vector<LayerId>& old, Layers opened);

void close_layer(Session& session, LayerId id);

/// Appends a filter to the selected layer, with settings that suit what it will be given.
void add_step(Session& session, const FilterSpec& filter);

/// Of the selected layer, or of the first with intensities if that holds labels. Null if there is none.
const ShownLayer* contrast_target(const Session& session);
void set_window(Session& session, const std::optional<Window>& window,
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
