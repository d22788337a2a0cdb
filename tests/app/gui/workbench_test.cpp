#include <QAbstractButton>
#include <QApplication>
#include <QHeaderView>
#include <QScrollArea>
#include <QSlider>

#include "ops/filters/filters.h"
#include "tests/support/program.h"
#include "widgets/controls/controls.h"
#include "widgets/controls/table_view.h"
#include "window_fixture.h"

namespace voxscope::testing {
namespace {

std::vector<std::string> step_ids(const Driver& user) {
  std::vector<std::string> ids;
  for (const Step& step : user.session().selected()->steps) ids.push_back(step.filter->id);
  return ids;
}

TEST_F(Workbench, WithNoFileThePhantomInvitesOneAndGivesWayToIt) {
  user.window().start({});
  user.wait_until_idle();
  EXPECT_THAT(said("banner"), HasSubstr("phantom"));
  EXPECT_GT(colour_at(coronal_view, marker).red(), colour_at(coronal_view, {-38, 0, 12}).red());
  user.answer({Driver::with_file(put("scan.nii", head()))});
  user.press(Qt::Key_O, Qt::ControlModifier);
  user.wait_until_idle();
  ASSERT_EQ(user.session().layers().size(), 1U);
  EXPECT_EQ(user.session().layers()[0].name(), "scan.nii");
}

TEST_F(Workbench, EveryFilterWorksAsSoonAsItIsAdded) {
  user.drop({put("scan.nii", head())});
  user.drop({put("scores.nii", image_of(random_tensor(random, DType::float32, {2, 1, 6, 7, 8})))});
  user.drop({put("atlas.nii", atlas())});
  for (const FilterSpec& filter : all_filters()) {
    const auto suits = [&](const Layer& layer) {
      return !filter.suits || filter.suits(layer.source->info());
    };
    user.select_layer(qt(std::ranges::find_if(user.session().layers(), suits)->name()));
    user.action(qt(filter.title))->trigger();
    QWidget* card = user.find("Step 1");
    if (filter.id == "relabel") user.type("Map", "2=1", card);
    if (filter.id == "pick") user.type("Frames", "1", card);
    for (const Parameter& parameter : filter.parameters) {
      if (parameter.positional || parameter.name == "with")
        user.choose(qt(parameter.label), "scan.nii", card);
    }
    user.wait_for_scene();
    EXPECT_EQ(user.window().problem().toStdString(), "") << filter.id;
    EXPECT_THAT(user.all("step outcome", card), Not(IsEmpty())) << filter.id;
    EXPECT_LE(card->minimumSizeHint().width(), card->parentWidget()->parentWidget()->width() - 20)
        << filter.id << " fits its panel";
    user.click("Remove step", card);
  }
}

TEST_F(Workbench, StepsAreReorderedSwitchedOffRemovedAndUndone) {
  user.drop({put("scan.nii", head())});
  user.choose("Grid", "Scale");
  user.type("Scale", "0.5");
  user.action("Crop")->trigger();
  user.wait_for_scene();
  user.type("Size x", "10");
  const auto width = [&] {
    user.wait_for_scene();
    return result().size[0];
  };
  EXPECT_EQ(width(), 10);
  user.click("Move earlier", user.find("Step 2"));
  EXPECT_THAT(step_ids(user), ElementsAre("crop", "resample"));
  EXPECT_EQ(width(), 5);
  user.click("Use step", user.find("Step 1"));
  EXPECT_EQ(width(), 20);
  user.click("Remove step", user.find("Step 2"));
  EXPECT_EQ(width(), 40);
  for (const Index earlier : {20, 5, 10}) {
    user.click("Undo");
    EXPECT_EQ(width(), earlier);
  }
  user.click("Redo");
  EXPECT_EQ(width(), 5);

  auto& slider = dynamic_cast<QSlider&>(*user.find("Scale slider"));
  Driver::drag(&slider, Driver::handle_of(slider), Driver::handle_of(slider) + QPoint(slider.width() / 3, 0));
  EXPECT_GT(width(), 10);
  user.click("Undo");
  EXPECT_EQ(width(), 5) << "a drag is one step to undo";
}

TEST_F(Workbench, BadInputIsExplainedAndChangesNothing) {
  user.drop({put("scan.nii", head())});
  const Layers layers = user.session().layers();
  for (const char* bad : {"0", "-1", "nan", "two"}) {
    user.type("Spacing", bad);
    EXPECT_THAT(said("step error"), AllOf(HasSubstr(bad), HasSubstr("above 0")));
  }
  user.drop({folder.write("<b>cut.nii", file_bytes(folder / "scan.nii").substr(0, 999))});
  EXPECT_THAT(said("banner"), AllOf(HasSubstr("<b>cut.nii"), HasSubstr("truncated")));
  EXPECT_TRUE(user.session().layers() == layers);

  const std::string input = file_bytes(folder / "scan.nii");
  user.answer({Driver::with_file(folder / "scan.nii")});
  user.click("Save result…");
  EXPECT_THAT(said("banner"), HasSubstr("not replaced"));
  folder.write("old.nii", "precious");
  {
    user.answer({Driver::with_file(folder / "old.nii")});
    const FullDisk full(20'000);
    user.click("Save result…");
    user.wait_until_idle();
  }
  EXPECT_THAT(said("banner"), HasSubstr("cannot be written"));
  EXPECT_EQ(file_bytes(folder / "old.nii"), "precious");
  EXPECT_TRUE(file_bytes(folder / "scan.nii") == input);
  EXPECT_THAT(folder.names(), ElementsAre("<b>cut.nii", "old.nii", "scan.nii"));
}

TEST_F(Workbench, ALongSaveCanBeCancelledOrClosedOnWithNothingLeftBehind) {
  user.drop({put("scan.nii", head())});
  user.type("Spacing", "0.22");
  user.choose("Method", "cubic");
  const auto start_saving = [&] {
    user.answer({Driver::with_file(folder / "huge.nii.gz")});
    user.click("Save result…");
    user.wait_for([&] { return said("activity").starts_with("Saving"); });
  };
  start_saving();
  user.click("Cancel");
  user.wait_for([&] { return !said("activity").starts_with("Saving"); });
  EXPECT_THAT(said("banner"), HasSubstr("cancelled"));
  start_saving();
  user.click("Close layer");
  user.answer({Driver::with_button("Close")});
  EXPECT_TRUE(user.window().close());
  user.close_window();
  EXPECT_THAT(folder.names(), ElementsAre("scan.nii"));
}

TEST_F(Workbench, AWorkspaceComesBackWholeAndAsksForWhatHasMoved) {
  user.drop({put("scan.nii", head()), put("atlas.nii", atlas())});
  user.type("Spacing", "8");
  user.choose("Colours", "Ocean");
  Driver::wheel(user.view(axial_view), 1);
  user.wait_for_scene();
  user.answer({Driver::with_button("Cancel")});
  EXPECT_FALSE(user.window().close());
  const QImage picture = user.canvas(axial_view);
  user.answer({Driver::with_button("Save"), Driver::with_file(folder / "study")});
  EXPECT_TRUE(user.window().close());
  user.close_window();

  run_shell(folder.path(), "mkdir moved && mv *.nii moved");
  user = Driver(true);
  EXPECT_EQ(recent_files().value(0), qt(folder / "study.voxscope"));
  user.answer({Driver::with_button("Open"), Driver::with_file(folder / "moved/scan.nii")});
  user.drop({folder / "study.voxscope"});
  EXPECT_EQ(user.session().layers().size(), 2U);
  EXPECT_EQ(user.canvas(axial_view), picture);
}

TEST_F(Workbench, TheVersionOneWorkspaceOpens) {
  put("scan.nii.gz", head());
  put("atlas.nii.gz", atlas());
  std::filesystem::copy_file(project_folder() / "tests/fixtures/workspace_v1.voxscope",
                             folder / "old.voxscope");
  user.drop({folder / "old.voxscope"});
  ASSERT_EQ(user.session().scene().layers.size(), 2U) << said("banner");
  EXPECT_EQ(user.session().scene().layers[1].sides[after_side].info().size, (Index3{25, 30, 25}));
  EXPECT_EQ(user.session().layers()[0].display.window, (ValueRange{100, 900}));
  EXPECT_TRUE(user.session().layers()[1].display.outline);
}

TEST_F(Workbench, TheVersionTwoWorkspaceOpensBeforeTheFilesThatComeWithIt) {
  put("scan.nii.gz", head());
  put("atlas.nii.gz", atlas());
  std::filesystem::copy_file(project_folder() / "tests/fixtures/workspace_v2.voxscope",
                             folder / "old.voxscope");
  user.drop({put("more.nii", head()), folder / "old.voxscope"});
  const Layers& layers = user.session().layers();
  ASSERT_EQ(layers.size(), 3U) << said("banner");
  EXPECT_EQ(layers[1].name(), "Regions");
  EXPECT_EQ(layers[1].steps.back().settings.words("method"), "vote");
  EXPECT_EQ(layers[1].display.labels, (LabelChoice{{37}, true}));
  EXPECT_EQ(user.session().view().arrangement, Arrangement::wipe);
  EXPECT_TRUE(user.session().view().cut_in_3d);
}

TEST_F(Workbench, TheVersionThreeWorkspaceOpens) {
  put("scan.nii.gz", head());
  put("atlas.nii.gz", atlas());
  std::filesystem::copy_file(project_folder() / "tests/fixtures/workspace_v3.voxscope",
                             folder / "old.voxscope");
  user.drop({folder / "old.voxscope"});
  const Layers& layers = user.session().layers();
  ASSERT_EQ(layers.size(), 2U) << said("banner");
  EXPECT_THAT(layers[0].steps.at(1).roles, ElementsAre(layers[0].role()));
  EXPECT_THAT(user.session().scene().layers[1].result.outcomes.back().method, HasSubstr("vote"));
}

TEST_F(Workbench, APathThatGoesUpFromALinkLeadsWhereItDoesInTheShell) {
  create_directories(folder / "study/scans");
  create_directory_symlink(folder / "study/scans", folder / "link");
  put("scan.nii", head());
  put("study/scan.nii", materialize(*head_phantom({20, 24, 20})));
  user.drop({folder / "link/../scan.nii"});
  EXPECT_EQ(result().size, (Index3{20, 24, 20}));
}

TEST_F(Workbench, StatisticsSortAndAreSavedWithThePicture) {
  Image scan = atlas();
  scan.voxels = Tensor(scan.info.dtype = DType::float32, scan.info.shape());
  fill_with(scan.voxels, 0.5);
  user.drop({put("scan.nii", scan), put("atlas.nii", atlas())});
  user.show_page("Statistics");
  user.wait_until_idle();
  QHeaderView* header = dynamic_cast<QTableView&>(*user.find("Statistics")).horizontalHeader();
  QTest::mouseClick(header->viewport(), Qt::LeftButton, {}, {header->sectionPosition(1) + 10, 5});
  user.answer({Driver::with_file(folder / "table.csv")});
  user.action("Save table")->trigger();
  EXPECT_THAT(file_bytes(folder / "table.csv"),
              ::testing::ContainsRegex("^label,count[^\n]*\n9,1,0,125,0.5,"));

  user.answer({Driver::with_file(folder / "views.png")});
  user.action("Save picture")->trigger();
  user.wait_until_idle();
  EXPECT_EQ(QImage(qt(folder / "views.png")).size(), user.window().views().size());
}

TEST_F(Workbench, ANumberAtTheEdgeOfANarrowTableKeepsItsLastDigit) {
  const auto picture_of = [](Index number) {
    TableView view("Volumes");
    view.show_table({{"label", "volume_after_mm3"}, {{Index{1}, number}}});
    view.resize(view.columnWidth(0) + view.columnWidth(1) - 20, 150);
    return view.grab().toImage();
  };
  EXPECT_NE(picture_of(195890), picture_of(195891));
}

TEST_F(Workbench, BareVoxelsAreOpenedOnceTheirShapeIsGiven) {
  user.answer({[&](QWidget* dialog) {
    user.choose("Element type", "uint8", dialog);
    user.type("Shape", "2, 3", dialog);
  }});
  user.drop({folder.write("dump.bin", "abcdef")});
  ASSERT_NE(user.session().shown_selection(), nullptr) << said("banner");
  EXPECT_EQ(result().size, (Index3{3, 2, 1}));
}

TEST_F(Workbench, AFolderOfSeveralSeriesOffersAChoice) {
  const std::filesystem::path series = corpus_folder() / "samples/dicom/three_series";
  if (!std::filesystem::exists(series)) GTEST_SKIP() << "the corpus is not here";
  user.answer({[&](QWidget* dialog) {
    const QAbstractItemModel& rows = *qobject_cast<QAbstractItemView*>(user.find("Series", dialog))->model();
    EXPECT_TRUE(rows.index(1, 3).data().toString().endsWith(" × 4"));
    const QImage picture = rows.index(1, 0).data(Qt::DecorationRole).value<QIcon>().pixmap(64).toImage();
    EXPECT_GT(qGray(picture.pixel(32, 32)), 0);
    QTest::keyClick(user.find("Series", dialog), Qt::Key_Down);
    Driver::with_button("Open")(dialog);
  }});
  user.drop({series});
  ASSERT_NE(user.session().shown_selection(), nullptr) << said("banner");
  EXPECT_EQ(result().size[2], 4) << "the second largest";
}

TEST_F(Workbench, AResultIsSavedAsADicomSeries) {
  const std::filesystem::path scan = put("scan.nii", head());
  user.drop({scan});
  user.answer({[&](QWidget* dialog) {
    EXPECT_FALSE(user.find("Keep the patient", dialog)->isEnabled());
    user.choose("Modality", "CT", dialog);
    Driver::with_button("Save")(dialog);
  }});
  user.action("Save as DICOM")->trigger();
  user.wait_until_idle();
  const std::vector<Member> saved = list_members(scan.parent_path() / "scan_dicom");
  ASSERT_EQ(saved.size(), 1) << said("banner");
  EXPECT_EQ(saved[0].modality, "CT");
  EXPECT_EQ(saved[0].header->size, result().size);
}

TEST_F(Workbench, EveryControlHasANameAndTheKeyboardReachesIt) {
  user.drop({put("scan.nii", head()), put("atlas.nii", atlas())});
  EXPECT_EQ(user.window().size(), QSize(1366, 768));
  QSet<QWidget*> reached;
  QStringList order;
  user.find("Layers", user.all("Layers").front())->setFocus();
  for (int i = 0; i < 120; ++i) {
    user.press(Qt::Key_Tab);
    reached << QApplication::focusWidget();
    order << QApplication::focusWidget()->accessibleName();
  }
  const QStringList as_seen{"Kind",         "Opacity",      "Darkest value", "Axial view", "3D view",
                            "Coronal view", "Add filter",   "Grid",          "Spacing x",  "Spacing z",
                            "Method",       "Save result…", "Results"};
  EXPECT_TRUE(std::ranges::is_sorted(as_seen, {}, [&](const QString& name) { return order.indexOf(name); }))
      << order.join(", ").toStdString();
  user.press(Qt::Key_E, Qt::ControlModifier);
  EXPECT_EQ(QApplication::focusWidget()->accessibleName(), "Spacing x");
  for (QWidget* widget : user.window().findChildren<QWidget*>()) {
    if (!widget->isVisible() || !widget->isEnabled() || (widget->focusPolicy() & Qt::TabFocus) == 0 ||
        widget->focusProxy() != nullptr)
      continue;
    EXPECT_NE(widget->accessibleName().toStdString(), "") << widget->metaObject()->className();
    EXPECT_TRUE(reached.contains(widget)) << widget->accessibleName().toStdString();
  }
}

TEST_F(Workbench, TheLightThemeIsLight) {
  const auto lightness = [&] { return user.window().grab().toImage().pixelColor(700, 760).lightness(); };
  EXPECT_LT(lightness(), 60);
  user.action("Light theme")->trigger();
  EXPECT_GT(lightness(), 200);
  user.action("Light theme")->trigger();
}

TEST_F(Workbench, TheProgramTakesScreenshotsAndSurvivesWithoutOpenGlOrADisplay) {
  put("scan.nii", head());
  EXPECT_EQ(run_shell(folder.path(), "voxscope-gui scan.nii --screenshot drawn.png").code, 0);
  const QImage drawn(qt(folder / "drawn.png"));
  EXPECT_GT(qGray(drawn.pixel(drawn.width() / 3, drawn.height() / 3)), 60);
  for (const std::string without : {"QT_QPA_PLATFORM=offscreen", "QT_XCB_GL_INTEGRATION=none"}) {
    const Finished blank =
        run_shell(folder.path(), without + " voxscope-gui scan.nii --screenshot blank.png");
    EXPECT_EQ(blank.code, 2) << without;
    EXPECT_THAT(blank.err, HasSubstr("no OpenGL"));
    EXPECT_FALSE(exists(folder / "blank.png"));
  }
  const Finished missing = run_shell(folder.path(), "voxscope-gui absent.nii --screenshot error.png");
  EXPECT_EQ(missing.code, 2);
  EXPECT_THAT(missing.err, HasSubstr("missing"));
  folder.write("fill.json",
               R"({"format": "voxscope-pipeline", "version": 1, "steps": [{"filter": "fill-slices"}]})");
  EXPECT_THAT(run_shell(folder.path(), "voxscope-gui scan.nii --pipeline fill.json --screenshot no.png").err,
              AllOf(HasSubstr("must be a label map"), Not(HasSubstr("‹"))));
  EXPECT_EQ(
      run_shell(folder.path(), "mkdir gone && cd gone && rmdir ../gone && voxscope-gui a.nii --screenshot " +
                                   (folder / "gone.png").string())
          .code,
      2);
  const Finished headless = run_shell(folder.path(), "env -u DISPLAY voxscope-gui");
  EXPECT_EQ(headless.code, 2);
  EXPECT_THAT(headless.err, HasSubstr("DISPLAY"));
}

}  // namespace
}  // namespace voxscope::testing
