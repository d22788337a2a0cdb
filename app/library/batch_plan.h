#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace voxscope {

struct BatchItem {
  std::filesystem::path input;
  std::filesystem::path output;
};

struct BatchLayout {
  std::filesystem::path folder;
  /// Repeat the inputs' folders below the deepest one that they share.
  bool keep_folders = false;
  /// For every output, or empty to keep each input's where that format can be written.
  std::string extension;
};

/// Pairs each input with its output, sorted by input. Refuses two inputs with one output, and an output that
/// is an input or is also read.
std::vector<BatchItem> plan_batch(const std::vector<std::string>& inputs,
                                  const std::vector<std::string>& also_read, const BatchLayout& layout);

/// Every Nth item, for "I/N". Shard 0 is shard N, so job arrays may count from 0 or from 1.
std::vector<BatchItem> shard_of(const std::vector<BatchItem>& items, const std::string& shard);

}  // namespace voxscope
