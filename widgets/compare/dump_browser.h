#pragma once

#include <QDockWidget>

#include "app/library/comparing/comparing.h"
#include "widgets/compare/dump_panel.h"
#include "widgets/files/opener.h"
#include "widgets/files/stored_view.h"

namespace voxscope {

/// Compares two dumps, lists their tensors, and opens the pair that is picked.
class DumpBrowser {
 public:
  DumpBrowser(Session& session, Opener& opener, Worker& worker, Banner& banner);

  /// Hidden until there are dumps. The window takes it over.
  QDockWidget* dock() const { return dock_; }
  void compare(const Origin& result, const Origin& reference);
  bool is_open() const { return sides_.has_value(); }
  /// The error by layer. Null unless a pair of the dumps is being compared.
  QPixmap chart() const;

  /// Absent unless a pair of the dumps is being compared.
  std::optional<StoredDumps> stored() const;
  /// Lists the dumps again, of which the session is comparing that row. Without dumps, it closes the list.
  void restore(const std::optional<StoredDumps>& dumps);

 private:
  static constexpr std::size_t no_row = -1;

  void judge();
  void tie_to_row();
  void open_pair(std::size_t row);

  Session& session_;
  Opener& opener_;
  Worker& worker_;
  Banner& banner_;
  DumpPanel* panel_;
  QDockWidget* dock_;
  std::optional<std::array<ComparedPath, 2>> sides_;
  CompareOptions options_;
  DumpComparison found_;
  std::size_t row_ = no_row;
  /// Those of the pair on show and of its inputs, which the next replaces.
  std::vector<LayerId> layers_;
  TensorPair judged_;
};

}  // namespace voxscope
