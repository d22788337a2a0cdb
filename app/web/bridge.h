#pragma once

#include "ops/lessons/playing/figure_input.h"

namespace voxscope {

/// Plays lessons for the page. Requests and replies are JSON, and page/types.d.ts lists them.
class Bridge {
 public:
  explicit Bridge(ink::Toolkit toolkit) : toolkit_(std::move(toolkit)) {}

  /// `bytes` are those of a lesson's file or of a picture. A request that fails gives a "refusal".
  std::string send(std::string_view request, std::string_view bytes);

 private:
  Json serve(const JsonPlace& request, std::string_view bytes);
  void open(const JsonPlace& request, std::string_view bytes);
  std::string act(const std::string& action, const JsonPlace& request);
  Json view(const JsonPlace& request);

  ink::Toolkit toolkit_;
  /// The pictures that came with the page, by the names that its lessons give them.
  std::map<std::string, SourcePtr> images_;
  LessonPlayer player_{{.steps = {{}}}};
  FigureInput input_{player_};
  /// The script reads its pixels where they lie.
  ink::Drawing drawing_;
};

Json reply_of(const ink::Drawing& drawing);
Json reply_of(const ink::Rect& area);
Json reply_of(const Phrase& phrase);
Json reply_of(const Control& control);

}  // namespace voxscope
