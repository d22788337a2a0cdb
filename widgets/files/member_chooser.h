#pragma once

#include <QImage>
#include <QWidget>

#include "app/library/scene.h"

namespace voxscope {

/// The images of a file or a folder that holds several.
struct MemberChoice {
  Origin origin;
  std::vector<Member> members;
  /// One for each member, or null if it has none.
  std::vector<QImage> pictures;
  std::vector<SeriesFacts> facts;
};

/// Decodes a slice of each member, so call it in the background.
MemberChoice make_choice(Origin origin, std::vector<Member> members, const Context& context);

/// The names of those that are chosen, which are none if the question is cancelled.
Words ask_members(QWidget* parent, const MemberChoice& choice);

}  // namespace voxscope
