#include "core/io/label_tables/label_names.h"

#include "core/io/image_file.h"
#include "tests/support/files.h"
#include "tests/support/tensors.h"

namespace voxscope::testing {
namespace {

void expect_names(const LabelNames& expected, std::initializer_list<const char*> tables) {
  for (const char* table : tables) {
    LabelNames names;
    EXPECT_EQ(error_of([&] { names = parse_label_names(table); }), "no error") << table;
    EXPECT_EQ(names, expected) << table;
  }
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
  EXPECT_THAT(error_of([] { parse_label_names("1\t\n2\t\t\t"); }), HasSubstr("no line"));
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

TEST(LabelTables, RowNumbersAreNotLabels) {
  expect_names(
      {{17, "Pons"}, {53, "Insula"}},
      {"\"\",\"id\",\"name\"\n\"1\",17,\"Pons\"\n\"2\",53,\"Insula\"\n",
       "\"id\" \"name\"\n\"1\" 17 \"Pons\"\n\"2\" 53 \"Insula\"\n", "id\tname\n1\t17\tPons\n2\t53\tInsula\n",
       "name\tid\n1\tPons\t17\n2\tInsula\t53\n", ",StructureName,LabelValue\n0,Pons,17\n1,Insula,53\n",
       "Unnamed: 0,roi_id,roi_name\n0,17,Pons\n1,53,Insula\n", "index,id,name\n0,17,Pons\n1,53,Insula\n",
       ",Kennung,Bezeichnung\n0,17,Pons\n1,53,Insula\n", ",name,r,g,b\n17,Pons,1,2,3\n53,Insula,4,5,6\n"});
}

TEST(LabelTables, NamesMayBeNumbers) {
  expect_names(
      {{1, "17"}, {2, "44"}},
      {"index\tname\tcolor\n1\t17\t#ff0000\n2\t44\t#00ff00\n", "id,colour,name\n1,red,17\n2,tan,44\n",
       "1,17,#ff0000\n2,44,#00ff00\n", "1 17 255 0 0 255\n2 44 0 255 0 255\n",
       "1 255 0 0 1 1 1 \"17\"\n2 0 255 0 1 1 1 \"44\"\n", "1 17 #ff0000\n2 44 #00ff00\n"});
}

TEST(LabelTables, NamesMayEndInNumbers) {
  expect_names({{1, "Lobule 1"}, {2, "Lobule 2"}},
               {"1 Lobule 1\n2 Lobule 2\n", "id name\n1 Lobule 1\n2 Lobule 2\n",
                "1 Lobule 1 255 0 0\n2 Lobule 2 0 255 0\n", "1 Lobule 1 255 0 0 0\n2 Lobule 2 0 255 0 0\n",
                "1 Lobule 1 2001\n2 Lobule 2 2002\n", "1\tLobule 1\n2\t\tLobule 2\n"});
  expect_names({{1, "Lobule 1"}, {2, "Vermis"}},
               {"1 Lobule 1\n2 Vermis\n", "1 Lobule 1 9 9 9 0\n2 Vermis 8 8 8 0\n"});
}

TEST(LabelTables, OtherColumnsAndRowsAreLeftOut) {
  expect_names(
      {{1, "Pons"}, {2, "Insula"}},
      {"id,hemisphere,structure\n1,left,Pons\n2,right,Insula\n", "1,L,Pons\n2,R,Insula\n",
       "id hemisphere structure\n1 left Pons\n2 right Insula\n",
       "parent_id,id,short name,name\n7,1,P,Pons\n8,2,I,Insula\n",
       "id,name,voxels\n1,Pons,10\n2,Insula,20\nTotal,,30\n", "1,Pons,10\n2,Insula,20\n,All,30\n",
       "1 Pons\n2 Insula\n2 total\n", "Year,2019\nname,id\nPons,1\nInsula,2\n",
       "#id,side,name\n1,a,Pons\n2,b,Insula\n", "colour,id,name\n#ff0000,1,Pons\n#00ff00,2,Insula\n"});
}

TEST(LabelTables, QuotesHoldSeparatorsAndLineBreaks) {
  expect_names({{1, "Gyrus, \"first\" 2,part"}, {3, "Rückenmark"}},
               {"id,name\r\n1,\"Gyrus, \"\"first\"\"\r\n2,part\"\r\n3,Rückenmark\r\n"});
}

TEST(LabelTables, AMessageSaysWhatToMend) {
  for (const auto& [table, message] : std::initializer_list<std::pair<const char*, const char*>>{
           {"1,R\xfc"
            "ckenmark\n",
            "UTF-8"},
           {"id,name\n1,\"Pons\n2,Insula\n", "line 2: a quote is never closed"},
           {"0,17,Pons\n1,53,Insula\n", "column 1 or 2"},
           {"id,name,value\n1,Pons,17\n2,Insula,53\n", "\"id\" or \"value\""},
           {"1 Lobule 1\n2 Crus 2\n", "\"Lobule\" or \"Lobule 1\""},
           {"id,name\n1,Pons\n2,Gyrus, first\n", "line 3 has 3 columns"},
           {"id,name,r\n1,Pons,0\n2.5,Insula,0\n", "line 3: the label \"2.5\""},
           {"1 0 0 0\n0 1 0 0\n", "no line"},
           {"", "no line"}}) {
    EXPECT_THAT(error_of([&] { parse_label_names(table); }), HasSubstr(message)) << table;
  }
}

TEST(LabelTables, AMarkBetweenLabelAndNameIsNoPartOfEither) {
  expect_names({{1, "liver"}, {2, "left kidney"}},
               {"1 = liver\n2 = left kidney\n", "1=liver\n2=left kidney\n", "1: liver\n2: left kidney\n",
                "1 - liver\n2 - left kidney\n", "1 =liver\n2 -> \"left kidney\"\n"});
  expect_names({{1, "T1: a = b"}}, {"1 T1: a = b\n"});
}

class NamedOutput : public ::testing::Test {
 protected:
  NamedOutput() {
    labels.info.set_kind(Kind::labels, "a test");
    for (const auto& [label, name] : names) labels.info.meaning.segments.push_back({name, label});
  }

  auto write(const std::string& file, Overwrite overwrite = Overwrite::refuse) const {
    return texts_of(write_image(*array_source(labels), folder / file, overwrite));
  }

  ScratchFolder folder;
  LabelNames names{{1, "Lobule 1"}, {2, "a \"b\", c;\td"}, {200, "42"}};
  Image labels = row_image({0, 1, 2, 200}, DType::uint8);
};

TEST_F(NamedOutput, EveryFormatKeepsTheNames) {
  folder.write("a.txt", "1 older");
  for (const char* file : {"a.nii.gz", "a.mha", "a.mgz", "a.tif", "a.png", "a.npy"}) {
    EXPECT_THAT(write(file), IsEmpty()) << file;
    EXPECT_EQ(read_label_names(label_table_beside(folder / file).value()), names) << file;
  }
  write("b.nrrd");
  EXPECT_EQ(label_table_beside(folder / "b.nrrd"), std::nullopt);
  EXPECT_EQ(read_image(folder / "b.nrrd").info.meaning.segments.size(), 3);
}

TEST_F(NamedOutput, ATableIsReplacedLikeAnyOutput) {
  folder.write("a.nii.txt", "1 other");
  EXPECT_THAT(error_of([&] { write("a.nii"); }), AllOf(HasSubstr("a.nii.txt"), HasSubstr("--force")));
  EXPECT_THAT(folder.names(), ElementsAre("a.nii.txt"));
  write("a.nii", Overwrite::allow);
  EXPECT_EQ(read_label_names(folder / "a.nii.txt"), names);

  // One that is right already may hold more than names, and is shared with the gzipped twin.
  const std::string annotated = "# Mine\n" + file_bytes(folder / "a.nii.txt");
  folder.write("a.nii.txt", annotated);
  write("a.nii.gz");
  EXPECT_EQ(file_bytes(folder / "a.nii.txt"), annotated);
  labels.info.meaning.segments.pop_back();
  EXPECT_THAT(error_of([&] { write("a.nii.gz", Overwrite::allow); }), HasSubstr("belongs to a.nii"));
  labels.info.meaning.segments.clear();
  EXPECT_THAT(write("a.nii", Overwrite::allow), ElementsAre(HasSubstr("is left as it was")));
}

}  // namespace
}  // namespace voxscope::testing
