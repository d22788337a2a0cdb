#include <nlohmann/json.hpp>

#include "cli_fixture.h"

namespace voxscope::testing {
namespace {

TEST_F(CommandLine, NeverTakesTheEmulatorForAnNpu) {
  put("in.npy", row_image({1.5, 2, 4}));
  for (const std::string cann : {"$PWD", "$(dirname \"$(command -v voxscope)\")/../cann-emulator"}) {
    const std::string program = "VOXSCOPE_CANN=" + cann + " voxscope ";
    const auto devices = nlohmann::json::parse(output_of(program + "devices --json"));
    EXPECT_EQ(devices.at(1).at("name"), "ascend");
    EXPECT_EQ(devices.at(1).at("available"), false);
    EXPECT_EQ(devices.at(2).at("available"), true);
    EXPECT_THAT(refusal_of(program + "resample in.npy refused.npy --scale 2 --device ascend"),
                HasSubstr(cann == "$PWD" ? "not found" : "not an NPU"));
    EXPECT_THAT(output_of(program + "op var --in in.npy --out v.npy --force --json"), HasSubstr("\"cpu\""));
  }
}

TEST_F(CommandLine, SaysWhereEachStepRan) {
  put("in.npy", row_image({10.5, 20.5}));
  EXPECT_THAT(run("voxscope resample in.npy a.npy --scale 2 --device emulator --save-pipeline p.json").out,
              HasSubstr("resample ran on emulator"));
  EXPECT_THAT(get("a.npy").voxels.values(), ElementsAre(10.5, 13, 18, 20.5));
  EXPECT_THAT(file_bytes(folder / "p.json"), Not(HasSubstr("emulator")));
  EXPECT_THAT(run("VOXSCOPE_EMULATOR_FAULT=memory voxscope run p.json in.npy b.npy --device emulator").out,
              AllOf(HasSubstr("on the CPU, because"), HasSubstr("207001")));
  EXPECT_EQ(file_bytes(folder / "b.npy"), file_bytes(folder / "a.npy"));
  EXPECT_THAT(output_of("voxscope op var --in in.npy --out v.npy --json --device emulator"),
              HasSubstr("\"emulator\""));
  EXPECT_THAT(refusal_of("voxscope op kthvalue --in in.npy --out k.npy -k 9 --device emulator"),
              HasSubstr("161002"));
}

TEST_F(CommandLine, PrintsOneJsonValueAfterAFallback) {
  put("in.npy", row_image({10.5, 20.5}, DType::float64));
  const auto report =
      nlohmann::json::parse(output_of("voxscope op var --in in.npy --out v.npy --json --device emulator"));
  EXPECT_EQ(report.at("device"), "cpu");
  EXPECT_THAT(report.at("device_reason").get<std::string>(), HasSubstr("not float64"));
  EXPECT_EQ(output_of("voxscope stats in.npy --json --device emulator"),
            output_of("voxscope stats in.npy --json"));
}

TEST_F(CommandLine, SelfTestFailsOnAWrongResult) {
  EXPECT_THAT(output_of("voxscope selftest --device emulator"), HasSubstr(" 0 failed"));
  const Finished wrong = run("VOXSCOPE_EMULATOR_FAULT=result voxscope selftest --device emulator");
  EXPECT_EQ(wrong.code, 1);
  EXPECT_THAT(wrong.out, HasSubstr("FAIL"));
}

}  // namespace
}  // namespace voxscope::testing
