#include "core/document/document.h"

#include "tests/support/files.h"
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

TEST(LabelTables, EachToolsLayoutGivesTheSameNames) {
  const LabelNames expected{{1, "Left lobe"}, {37, "Area 4 a"}};
  for (const char* table : {
           "1 Left lobe 2001\r\n37 Area 4 a 4101\r\n\r\n",
           "# id name R G B A\n  1   Left lobe  70 130 180 0\n 37   Area 4 a   1 2 3 0",
           "#\n    1   255  0  0   1  1  1   \"Left lobe\"\n   37   0  255  0   1  1  1   \"Area 4 a\"\n",
           "index\tabbreviation\tname\n1\tLL\tLeft lobe\n37\tA4\tArea 4 a\n",
           "\ufeff1;Left lobe;0,5\n37;Area 4 a;1,5\n",
           "My atlas\n\nname,id\n\"Left lobe\",1\nArea 4 a,37.0\n",
           ",label,name\n0,1,Left lobe\n1,37,Area 4 a\n",
       }) {
    EXPECT_EQ(parse_label_names(table), expected) << table;
  }
}

TEST(LabelTables, WhatIsAmbiguousOrNoTableIsRefused) {
  EXPECT_THAT(error_of([] { parse_label_names("1 a\n1 b\n"); }), HasSubstr("label 1 is called both"));
  EXPECT_THAT(error_of([] { parse_label_names("Scanned in 2019 by the lab.\n"); }), HasSubstr("no line"));
  EXPECT_THAT(error_of([] {
                parse_label_names(
                    std::string("\xff\xfe"
                                "1\0 \0a\0",
                                8));
              }),
              HasSubstr("UTF-8"));
}

TEST(LabelTables, AreFoundBesideTheirImageAlone) {
  const ScratchFolder folder;
  folder.write("atlas.tsv", "1\ta");
  EXPECT_EQ(label_table_beside(folder / "atlas.nii.gz"), folder / "atlas.tsv");
  EXPECT_EQ(label_table_beside(folder / "atlas.v2.nrrd"), std::nullopt);
}

}  // namespace
}  // namespace voxscope::testing
