#pragma once

#include <variant>

#include "app/library/comparing/comparing.h"
#include "app/library/scene/layer_results.h"

namespace voxscope {

/// Another layer; or the layer's own last filter, run on a device against the CPU or in a narrow type against
/// float32.
using Counterpart = std::variant<LayerId, Device, DType>;

/// What the selected layer is compared with, and how.
struct Pairing {
  Counterpart against;
  /// The layer that the result is thought to be resized from.
  LayerId input = no_layer;
  ErrorKind error_kind = ErrorKind::signed_error;
  /// Automatic if absent.
  std::optional<double> rtol;
  std::optional<double> atol;
  std::optional<double> error_limit;
  std::optional<DType> precision;
  /// What the axes of arrays of that rank are taken to be, from "tczyx". Empty: as they were read.
  std::string axes;

  /// For two tensors of a network: how they were judged among the rest.
  std::shared_ptr<const TensorComparison> in_network;

  CompareOptions options() const {
    return {.rtol = rtol, .atol = atol, .precision = precision, .noise = in_network ? in_network->noise : 0};
  }
};

/// A Pairing's images, set up. No voxel is computed until it is read.
struct ImagePair {
  Variant result;
  Variant reference;
  /// Null if none is named.
  SourcePtr input;
  /// Why there is nothing to compare, in which case both images are the layer's own. Otherwise empty.
  std::string refusal;
  /// The layer's last filter if that is a backward pass, with the gradient that it takes.
  std::optional<std::pair<Step, ImageInfo>> backward;
};

/// Remembers the last pair, so that its images stay the same Sources.
class PairMaker {
 public:
  std::shared_ptr<const ImagePair> pair(const std::vector<LayerResult>& results, const LayerResult& selected,
                                        const Pairing& pairing, const Context& context);

  /// That pair's reference, result and error as the views show them. The error is null if the shapes differ.
  std::array<SourcePtr, 3> shown(ErrorKind kind);

  /// Lets go of the images.
  void forget() { *this = {}; }

 private:
  std::string key_;
  std::shared_ptr<const ImagePair> pair_;
  std::map<ErrorKind, std::array<SourcePtr, 3>> shown_;
};

/// "Difference", "Absolute error" and so on, in the order of ErrorKind.
const std::vector<std::string>& error_titles();

/// Whether there are several channels, and few enough to show a picture of each.
bool has_channel_sheet(const ImageInfo& info);

/// The largest absolute error through the frames and slices of each channel, in a few pixels.
Tensor channel_errors(const ImagePair& pair, const Context& context);

/// Where an error map's colours should end, so that a few wild voxels do not hide the other faults.
double error_limit_for(const Comparison& comparison, ErrorKind kind);

}  // namespace voxscope
