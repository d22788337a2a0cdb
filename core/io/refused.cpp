// Formats that are known, and not read. Each is refused by its name, with what converts it.

#include <algorithm>

#include "core/base/paths.h"
#include "core/data/error.h"
#include "core/io/format.h"

namespace voxscope {
namespace {

struct Refusal {
  std::string_view name;
  std::string_view converter;
  /// A file has either the signature near its start, or one of the extensions.
  std::string_view signature;
  std::string_view extensions;
};

constexpr std::array<Refusal, 4> refusals{{
    {"MINC", "mnc2nii, or nibabel's nib-convert", "CDF\1", ".mnc,.mnc2"},
    {"AFNI", "3dAFNItoNIFTI", "-attribute\nname", ".head,.brik"},
    {"Philips PAR/REC", "dcm2niix", "# === DATA DESCRIPTION FILE", ".par,.rec"},
    {"ECAT", "dcm2niix", "MATRIX7", ".v"},
}};

const Refusal* refusal_for(const Probe& probe) {
  const std::string extension = lowercase(without_gzip(probe.path()).extension().string());
  const auto* found = std::ranges::find_if(refusals, [&](const Refusal& refusal) {
    return probe.head().substr(0, 40).contains(refusal.signature) ||
           std::ranges::contains(split(refusal.extensions, ','), extension);
  });
  return found == refusals.end() ? nullptr : found;
}

ImageFile refuse(const std::filesystem::path& path, const ReadOptions& options, const Context& /*context*/) {
  const Refusal* refusal = refusal_for({path, options});
  if (refusal == nullptr) refuse_changed_file();
  fail(ErrorCode::bad_file, "the {} format is not supported; convert it to NIfTI with {}", refusal->name,
       refusal->converter);
}

}  // namespace

Format refused_formats() {
  return {.recognises = [](const Probe& probe) { return refusal_for(probe) != nullptr; },
          .open = refuse,
          .has_signature = false};
}

}  // namespace voxscope
