#include "core/base/text.h"
#include "core/io/transform_file.h"
#include "peers.h"

namespace voxscope::testing {
namespace {

std::string refusal_of(const std::filesystem::path& path) {
  return error_of([&] { read_registration(path); });
}

TEST(ForeignTransforms, AnAffineMayBeNamedAfterItsBaseClass) {
  const ScratchFolder folder;
  for (const char* precision : {"double", "float"}) {
    const std::string file = text(
        "#Insight Transform File V1.0\nTransform: MatrixOffsetTransformBase_{}_3_3\n"
        "Parameters: 0 -1 0 1 0 0 0 0 1 1 2 3\nFixedParameters: 10 0 0\n",
        precision);
    // A quarter turn about (10, 0, 0), and then the shift.
    EXPECT_TRUE(near(read_registration(folder.write("a", file)).links.at(0).affine.to_world({11, 0, 0}),
                     {11, 3, 3}, 1e-9));
  }
}

TEST(ForeignTransforms, OthersAreRefusedByName) {
  const ScratchFolder folder;
  for (const auto& [program, contents] :
       {std::pair{"AFNI",
                  "# 3dAllineate matrices (DICOM-to-DICOM, row-by-row):\n  1  0 0 2   0 1 0 3   0 0 1 4\n"},
        {"elastix", "// Rigid\n(Transform \"EulerTransform\")\n(NumberOfParameters 6)\n"},
        {"MINC",
         "MNI Transform File\n\nTransform_Type = Linear;\nLinear_Transform =\n 1 0 0 0\n 0 1 0 0\n 0 0 1 "
         "0;\n"}}) {
    const std::filesystem::path path = folder.write("a", contents);
    EXPECT_THAT(refusal_of(path), AllOf(HasSubstr(program), HasSubstr("convert it")));
    EXPECT_FALSE(is_bare_matrix_file(path));
  }
}

TEST(ForeignTransforms, ThePositionsOfSpmAreNotTakenForDisplacements) {
  const ScratchFolder folder;
  write_image(*array_source(oblique_image(DType::float32, {1, 3, 2, 2, 2})), folder / "field.nii");
  EXPECT_EQ(refusal_of(folder / "field.nii"), "no error");
  const std::string named = file_bytes(folder / "field.nii").replace(328, 7, "Mapping");
  EXPECT_THAT(refusal_of(folder.write("y_a.nii.gz", gzipped(named))), HasSubstr("SPM"));
}

TEST(ForeignTransforms, ADamagedHdf5FileIsNamed) {
  const ScratchFolder folder;
  const std::string sound = file_bytes(project_folder() / "tests/fixtures/transforms/composite.h5");
  // The marks of HDF5's lists of members, of their names, and of its heap of strings.
  for (const char* mark : {"TREE", "SNOD", "HEAP", "GCOL"}) {
    for (std::size_t at = sound.find(mark); at != std::string::npos; at = sound.find(mark, at + 1)) {
      const std::string message =
          refusal_of(write_anew(folder, "a.h5", std::string(sound).replace(at, 4, "????")));
      EXPECT_THAT(message, ::testing::AnyOf("no error", HasSubstr("a.h5: "))) << mark << at;
    }
  }
}

}  // namespace
}  // namespace voxscope::testing
