#include "core/document/document.h"

#include "tests/support/tensors.h"

namespace voxscope::testing {
namespace {

TEST(Documents, AGestureIsOneStepAndANewEditDropsWhatWasUndone) {
  Document document;
  document.reset({{.id = 0}});
  const auto slide_to = [&](Index frame) {
    return document.edit(
        "Change frame", [&](Layers& layers) { layers[0].display.frame = frame; }, Document::Edit::gesture);
  };
  for (const Index frame : {1, 2, 3}) slide_to(frame);
  document.end_gesture();
  EXPECT_FALSE(slide_to(3));
  slide_to(4);
  document.undo();
  EXPECT_EQ(document.layers()[0].display.frame, 3);
  document.undo();
  EXPECT_EQ(document.layers()[0].display.frame, 0);
  EXPECT_EQ(document.undo_title(), "");
  slide_to(9);
  EXPECT_EQ(document.redo_title(), "");
}

TEST(Documents, OnlyChangedFiltersAreUnsavedWork) {
  Document document;
  document.reset({{.id = 0}});
  document.edit("Hide", [](Layers& layers) { layers[0].display.visible = false; });
  EXPECT_FALSE(document.has_unsaved_work());
  document.edit("Add", [](Layers& layers) { layers[0].steps.emplace_back(); });
  EXPECT_TRUE(document.has_unsaved_work());
  document.undo();
  EXPECT_FALSE(document.has_unsaved_work());
}

}  // namespace
}  // namespace voxscope::testing
