// Finding the layer that went wrong, from two dump folders to the element and its cause.

#include <QClipboard>
#include <QTreeWidget>

#include "core/base/text.h"
#include "core/io/arrays/npy.h"
#include "widgets/compare/channel_sheet.h"
#include "window_fixture.h"

namespace voxscope::testing {
namespace {

class DumpJob : public Workbench {
 public:
  std::filesystem::path put_array(const std::string& file, const Tensor& tensor) const {
    create_directories((folder / file).parent_path());
    return folder.write(file, npy_header(tensor.dtype(), tensor.shape()) +
                                  std::string(tensor.data<char>(), tensor.byte_size()));
  }
  std::filesystem::path put_dump(const std::string& side,
                                 const std::vector<std::pair<std::string, Tensor>>& layers) const {
    std::vector<std::string> entries;
    for (const auto& [name, tensor] : layers) {
      put_array(text("{}/step0/rank0/dump_tensor_data/{}.npy", side, name), tensor);
      entries.push_back(text(R"("{0}": {{"output": [{{"data_name": "{0}.npy"}}]}})", name));
    }
    folder.write(side + "/step0/rank0/dump.json",
                 R"({"task": "tensor", "data": {)" + join(entries, ",") + "}}");
    return folder / side;
  }
  static Tensor copy_of(const Tensor& tensor) {
    return Tensor::of(DType::float32, tensor.shape(), tensor.values());
  }
  Index channel() const { return user.session().selected()->display.channel; }

  Tensor right = random_tensor(random, DType::float32, {2, 24, 6, 8, 10});
};

TEST_F(DumpJob, TheFirstLayerToDifferOpensOnItsWorstChannel) {
  const Tensor wrong = copy_of(right);
  fill_with(right.crop({{{1, 2}, {17, 18}, {4, 5}, {5, 6}, {7, 8}}}), 900);
  fill_with(wrong.crop({{{1, 2}, {17, 18}, {3, 6}, {0, 8}, {0, 10}}}), 0);
  const Tensor narrow = copy_of(Tensor::of(DType::bfloat16, right.shape(), right.values()));
  user.drop({put_dump("npu", {{"relu", right}, {"upsample", wrong}, {"conv", narrow}}),
             put_dump("cpu", {{"relu", right}, {"upsample", right}, {"conv", right}, {"loss", right}})});
  user.wait_until_idle();
  auto& list = dynamic_cast<QTreeWidget&>(*user.find("Tensor list"));
  EXPECT_EQ(list.currentItem()->text(1), "upsample");
  EXPECT_EQ(list.currentItem()->data(0, Qt::AccessibleTextRole), "first mismatch");
  EXPECT_THAT(user.find("Error by layer")->accessibleDescription().toStdString(), HasSubstr("upsample"));
  EXPECT_EQ(said("unpaired tensors"), "Only in the reference: loss.");

  EXPECT_EQ(channel(), 17);
  EXPECT_THAT(probed(), HasSubstr("N, C, D, H, W [1, 17, 4, 5, 7]"));
  user.action("Copy the crosshair's index")->trigger();
  EXPECT_EQ(QGuiApplication::clipboard()->text(), "[1, 17, 4, 5, 7]");
  EXPECT_THAT(said("causes"), HasSubstr("all hold 0"));
  EXPECT_THAT(said("advice"), HasSubstr("last tile"));
  EXPECT_EQ(said("rule"), "");
  auto& sheet = dynamic_cast<ChannelSheet&>(*user.find("Errors by channel"));
  const QImage picture = sheet.grab().toImage();
  const auto brightness = [&](Index at) {
    return picture.pixelColor(sheet.area_of(at).bottomRight() - QPoint(6, 6)).value();
  };
  EXPECT_GT(brightness(17), brightness(16) + 40);
  QTest::mouseClick(&sheet, Qt::LeftButton, {}, sheet.area_of(3).center());
  EXPECT_EQ(channel(), 3);

  QTest::mouseClick(list.viewport(), Qt::LeftButton, {}, list.visualItemRect(list.topLevelItem(2)).center());
  user.wait_until_idle();
  EXPECT_EQ(user.session().layers().size(), 2);
  user.choose("Precision", "bfloat16");
  user.wait_until_idle();
  EXPECT_THAT(said("dump verdict"), HasSubstr("1 of 3 tensors differs"));
  EXPECT_EQ(list.currentItem()->text(1), "conv");
  EXPECT_THAT(said("verdict"), ::testing::StartsWith("Match"));

  reopen();
  EXPECT_THAT(said("dump verdict"), HasSubstr("1 of 3 tensors differs"));
  EXPECT_EQ(dynamic_cast<QTreeWidget&>(*user.find("Tensor list")).currentItem()->text(1), "conv");
  EXPECT_THAT(said("verdict"), ::testing::StartsWith("Match"));
}

TEST_F(DumpJob, AxesAreSetInPlace) {
  const Tensor batch = right.reshape({2, 24, 24, 20});
  const Tensor wrong = copy_of(batch);
  fill_with(wrong.slice(1, {17, 18}), 0);
  user.window().start({qt(put_array("npu.npy", wrong)), qt(put_array("cpu.npy", batch))});
  user.window().compare_last();
  user.wait_until_idle();
  EXPECT_EQ(channel(), 17) << "four axes open as NCHW";
  user.choose("Axes", "NDHW");
  user.wait_until_idle();
  EXPECT_THAT(user.all("Errors by channel"), IsEmpty());
  user.choose("Axes", "NCHW");
  user.wait_until_idle();
  EXPECT_EQ(channel(), 17);
  EXPECT_THAT(probed(), HasSubstr("N, C, H, W ["));
  EXPECT_EQ(user.all("Errors by channel").size(), 1);
}

}  // namespace
}  // namespace voxscope::testing
