#pragma once

#include <cmath>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/io/image_file.h"
#include "core/pipeline/pipeline.h"

namespace voxscope {

/// The values that are drawn darkest and brightest.
struct ValueRange {
  double low = 0;
  double high = 1;

  bool operator==(const ValueRange&) const = default;
};

enum class ColourMap { grey, inverted, heat, ocean, diverging, blue_red };

/// In the order of ColourMap.
std::vector<std::string> colour_map_names();

/// Whether zero is in the middle of its colours.
constexpr bool is_centred(ColourMap map) {
  return map >= ColourMap::diverging;
}

/// Which labels are drawn: all but those listed, or only those.
struct LabelChoice {
  std::set<double> listed;
  bool only = false;

  bool shows(double label) const { return (!std::isnan(label) && listed.contains(label)) == only; }
  void show(double label, bool shown);
  bool operator==(const LabelChoice&) const = default;
};

/// How a layer is drawn. None of it changes a voxel.
struct Display {
  bool visible = true;
  double opacity = 1;
  ColourMap colour_map = ColourMap::grey;
  /// Automatic if absent.
  std::optional<ValueRange> window;
  /// For labels: borders instead of filled regions.
  bool outline = false;
  Index frame = 0;
  Index channel = 0;
  /// An overlay is clear from the low one, which is not above zero, to the high one. Automatic if absent.
  std::optional<ValueRange> thresholds;
  /// An overlay covers every other square, and is opaque there.
  bool checkerboard = false;
  LabelChoice labels;
  /// Moves each label on to another's colour, so that two label maps differ.
  int colour_shift = 0;
  /// Those that the user chose, by label.
  std::map<double, Rgba> colours;

  bool operator==(const Display&) const = default;
};

/// What a layer was opened from, which is enough to open it again.
struct Origin {
  /// Absolute, or empty for the phantom.
  std::string path;
  /// Its kind is set only if the user has chosen one.
  ReadOptions read;

  bool operator==(const Origin&) const = default;
};

using LayerId = Index;
constexpr LayerId no_layer = -1;
constexpr std::size_t max_layers = 32;

/// One open image with its filters. Cheap to copy: the voxels are shared.
struct Layer {
  LayerId id = no_layer;
  Origin origin;
  SourcePtr source;
  /// What `source` is when the user chooses each Kind.
  std::array<SourcePtr, 2> as_kind;
  Notices notices;
  /// Where they name roles, those are the ids of layers.
  Pipeline steps;
  /// The first layer of its case, whose steps it takes too, and on whose grid it ends.
  LayerId follows = no_layer;
  Display display;
  /// From a file of bare numbers, which is more likely an operator's tensor than a scan.
  bool is_array = false;
  /// Its values lie on both sides of a background of zero, as those of a statistical map do.
  bool is_signed = false;
  /// What the user calls it. Empty for the name of its file.
  std::string title;
  /// Read from a DICOM file, and never saved.
  SeriesFacts facts;

  std::string name() const;
  std::string role() const { return std::to_string(id); }
  /// Empty if the label has none.
  std::string label_name(double label) const;
  bool operator==(const Layer&) const = default;
};

/// Treats the voxels as `kind`, whatever they were recognised as.
void override_kind(Layer& layer, Kind kind);

/// Drawn in order, the last on top.
using Layers = std::vector<Layer>;

/// Null if there is none.
const Layer* find_layer(const Layers& layers, LayerId id);

/// The layer that `layer` follows, if it is there and follows no other itself.
const Layer* leader_of(const Layers& layers, const Layer& layer);

}  // namespace voxscope
