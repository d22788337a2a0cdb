#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace voxscope {

using LabelNames = std::map<double, std::string>;

/// Reads a UTF-8 table with one label a line: its number and its name, among any other columns, between tabs,
/// semicolons, commas or spaces. This covers MRIcron, FreeSurfer, 3D Slicer, ITK-SNAP and BIDS tables.
/// A header says which columns those are. A table that could be read in two ways is refused.
LabelNames parse_label_names(std::string_view table);

/// For atlas.nii.gz: atlas.nii.txt or atlas.txt, or the same with .tsv, .csv or .ctbl, if there is one.
std::optional<std::filesystem::path> label_table_beside(const std::filesystem::path& image);

LabelNames read_label_names(const std::filesystem::path& table);

}  // namespace voxscope
