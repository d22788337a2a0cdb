#include "core/document/case_table.h"

#include "tests/support/tensors.h"

namespace voxscope::testing {
namespace {

TEST(CaseTables, AreReadAsSpreadsheetsAndRSaveThem) {
  for (const char* table : {
           "id,image,labels\n007,a.nii,b c.nii\n",
           "\xef\xbb\xbfID;Image;Labels;;\r\n\r\n;;;;\r\n007;a.nii;b c.nii;;\r\n",
           "sep=;\nMy cohort\nid;image;labels\n007; a.nii ;b c.nii",
           "\"\",\"id\",\"image\",\"labels\"\n\"1\",\"007\",\"a.nii\",\"b c.nii\"\n",
           "\"id\"\t\"image\"\t\"labels\"\n\"1\"\t\"007\"\t\"a.nii\"\t\"b c.nii\"\n",
           "Unnamed: 0,id,image,labels\n0,007,a.nii,b c.nii\n",
           "# from the archive\nimage,id,labels\na.nii,007,b c.nii\nimage,id,labels\n",
       }) {
    const CaseTable cases = parse_case_table(table);
    EXPECT_THAT(cases.roles, ElementsAre("image", "labels")) << table;
    ASSERT_EQ(cases.rows.size(), 1U) << table;
    EXPECT_EQ(cases.rows[0].id, "007");
    EXPECT_THAT(cases.rows[0].paths, ElementsAre("a.nii", "b c.nii"));
  }
}

TEST(CaseTables, WhatCouldGoWrongLaterIsRefusedWithItsLine) {
  const std::vector<std::pair<const char*, const char*>> refusals{
      {"name,image\na,a.nii", "the column id"},
      {"id,image\n", "no case"},
      {"id,image\na,1.nii\nA,2.nii", "line 3: the id \"A\" is repeated from line 2"},
      {"id,image\n../a,1.nii", "cannot name a file"},
      {"id,image\n..,1.nii", "cannot name a file"},
      {"id,image\n,1.nii", "the id is empty"},
      {"id,image\na,b,c.nii", "more fields"},
      {"id,image,Image\na,b,c", "two columns"},
      {"id,../image\na,b", "name it with letters"},
      {"id,image\na,\"b", "never closed"},
      {"id,image\n\xe9,b", "UTF-8"}};
  for (const auto& [table, cause] : refusals)
    EXPECT_THAT(error_of([&] { parse_case_table(table); }), HasSubstr(cause));
  EXPECT_THAT(texts_of(parse_case_table("id,image\na,1\n#b,2").notices), ElementsAre(HasSubstr("line 3")));
}

}  // namespace
}  // namespace voxscope::testing
