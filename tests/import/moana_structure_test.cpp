// Elements, copies, archives and variants, and what an import says of its files.
#include <tbb/global_control.h>

#include "import/moana_fixture.h"

namespace motu::testing {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::UnorderedElementsAre;

constexpr const char* bud_set =
    R"("instancedPrimitiveJsonFiles": {"xgBuds": {"type": "archive", "jsonFile": "json/buds.json", "archives": ["obj/bud.obj"]}})";

class MoanaStructure : public MoanaImport {
 protected:
  MoanaStructure() {
    write_mesh("obj/bud.obj", "bud");
    write("json/buds.json", fmt::format(R"({{"obj/bud.obj": {{"a": {}, "b": {}}}}})", at_x(1), at_x(2)));
  }

  /// isFern scatters variants of isCedar.
  void write_cedars(const std::string& entry, const std::string& file) {
    write_mesh("obj/cedar.obj", "cedar");
    write_mesh("obj/bonsai.obj", "bonsai");
    write_element("isCedar", fmt::format(R"("geomObjFile": "obj/cedar.obj", "transformMatrix": {},
        "variants": {{"bonsaiA": {{"geomObjFile": "obj/bonsai.obj", {}}}, "unused": {{"geomObjFile": "obj/none.obj"}}}})",
                                         at_x(1000), bud_set));
    write_set(R"("type": "element")" + entry, file);
  }
};

TEST_F(MoanaStructure, ACopyReplacesTheMatrixAndSharesTheObjects) {
  write_element("isFern", fmt::format(R"("geomObjFile": "obj/fern.obj", "transformMatrix": {}, {},
      "instancedCopies": {{"isFern2": {{"name": "isFern2", "transformMatrix": {}}}}})",
                                      at_x(10), bud_set, at_x(70)));
  read();
  EXPECT_THAT(shown(), UnorderedElementsAre("fern_geo@10", "bud@11", "bud@12", "fern_geo@70", "bud@71", "bud@72"));
  EXPECT_THAT(sink->object_names, ElementsAre("world", "isFern", "isFern/bud"));
  EXPECT_EQ(sink->instances.size(), 4);
  EXPECT_THAT(diagnostics.entries(), IsEmpty());
}

TEST_F(MoanaStructure, AMatrixHasItsAxesInRowsAndActsAfterItsInstances) {
  write_element("isFern", fmt::format(R"("transformMatrix": [2,3,0,0, 0,1,0,0, 0,0,1,0, 5,6,7,1], {})", bud_set));
  read();
  EXPECT_THAT(shown(), UnorderedElementsAre("bud@7", "bud@9"));
  EXPECT_EQ(sink->instances.back().transform.point({1, 0, 0}), (Vec3d{7, 9, 7}));
}

TEST_F(MoanaStructure, ACopyInheritsWhatItLeavesOutAndNothingIsReadTwice) {
  write_mesh("obj/posed.obj", "posed");
  write("json/other.json", fmt::format(R"({{"obj/bud.obj": {{"a": {}}}}})", at_x(5)));
  write_element("isFern", fmt::format(R"("geomObjFile": "obj/fern.obj", {}, "instancedCopies": {{
      "posed": {{"geomObjFile": "obj/posed.obj", "transformMatrix": {}}},
      "sparse": {{"transformMatrix": {},
                  "instancedPrimitiveJsonFiles": {{"xgBuds": {{"type": "archive", "jsonFile": "json/other.json"}}}}}},
      "empty": {{"transformMatrix": {}, "instancedPrimitiveJsonFiles": {{}}}}}})",
                                      bud_set, at_x(100), at_x(200), at_x(300)));
  read();
  EXPECT_THAT(shown(), UnorderedElementsAre("fern_geo@0", "bud@1", "bud@2", "posed@100", "bud@101", "bud@102",
                                            "fern_geo@200", "bud@205", "fern_geo@300", "bud@301", "bud@302"));
  EXPECT_EQ(sink->shapes.size(), 3);
  EXPECT_EQ(std::ranges::count_if(sink->instances, [](auto& each) { return each.parent != ObjectId::world; }), 3);
  EXPECT_THAT(findings(Finding::note), ElementsAre(HasSubstr("empty list of primitives")));
}

TEST_F(MoanaStructure, ANullMatrixMovesNothingAndAMissingOneIsInherited) {
  write_element("isFern", fmt::format(R"("geomObjFile": "obj/fern.obj", "transformMatrix": {},
      "instancedCopies": {{"a": {{"transformMatrix": null}}, "b": {{}}}})",
                                      at_x(3)));
  read();
  EXPECT_THAT(shown(), UnorderedElementsAre("fern_geo@3", "fern_geo@0", "fern_geo@3"));
}

TEST_F(MoanaStructure, AnElementScatterNestsVariantsHoweverItNamesTheirElement) {
  for (const char* entry :
       {R"(, "element": "isCedar", "variants": ["base", "bonsaiA"])", R"(, "variants": ["bonsaiA"])",
        R"(, "element": "json/isCedar/isCedar.json")", R"(, "variants": {"bonsaiA": {}})", ""}) {
    write_cedars(entry, fmt::format(R"({{"base": {{"a": {}}}, "bonsaiA": {{"b": {}, "c": {}}}, "unused": {{}}}})",
                                    at_x(10), at_x(20), at_x(30)));
    read();
    EXPECT_THAT(shown(), UnorderedElementsAre("cedar@1000", "cedar@10", "bonsai@20", "bud@21", "bud@22", "bonsai@30",
                                              "bud@31", "bud@32"))
        << entry;
    EXPECT_THAT(sink->object_names,
                UnorderedElementsAre("world", "isCedar", "isFern", "isCedar/bonsaiA", "isCedar/bud"));
    EXPECT_THAT(findings(Finding::missing_file), IsEmpty());
  }
}

TEST_F(MoanaStructure, RefusesAnUnknownVariantAndAnElementWithinItself) {
  write_cedars(R"(, "element": "isCedar")", fmt::format("{{\n\"bonsaiZ\": {{\"a\": {}}}}}", at_x(0)));
  EXPECT_THAT(refusal(), AllOf(HasSubstr("set.json:2: "), HasSubstr("bonsaiZ"), HasSubstr("bonsaiA")));
  write_cedars(R"(, "element": "isFern")", fmt::format(R"({{"base": {{"a": {}}}}})", at_x(0)));
  EXPECT_THAT(refusal(), HasSubstr("within itself"));
}

TEST_F(MoanaStructure, ListsEveryMissingFileAndUnknownTypeAndGoesOn) {
  write_element("isFern", R"("geomObjFile": "obj/gone.obj", "instancedPrimitiveJsonFiles": {
      "a": {"type": "archive", "jsonFile": "json/gone.json"}, "b": {"type": "archive", "jsonFile": "json/b.json"},
      "c": {"type": "element", "element": "isGone", "jsonFile": "json/b.json"}, "d": {"type": "spheres"}})");
  write("json/b.json", fmt::format(R"({{"obj/lost.obj": {{"a": {0}}}, "obj\/bud.obj": {{"a": {0}}}}})", at_x(4)));
  write("json/isHalf/materials.json", "{}");
  write("json/notes.txt", "");
  std::filesystem::remove(folder.path() / "json/lights/lights.json");
  read();
  EXPECT_THAT(shown(), ElementsAre("bud@4"));
  EXPECT_THAT(findings(Finding::missing_file),
              UnorderedElementsAre(EndsWith("gone.obj"), EndsWith("gone.json"), EndsWith("lost.obj"),
                                   EndsWith("isGone.json"), EndsWith("isHalf.json"), EndsWith("lights.json")));
  EXPECT_THAT(findings(Finding::unsupported), ElementsAre(HasSubstr("spheres")));
}

TEST_F(MoanaStructure, TellsTheLogOfAllThatBearsOnTheSceneAndNotOfTheCameras) {
  write_materials(R"("leaf": {"colorMap": "textures/isFern/Color/"})");
  write_ptex("textures/isFern/Color/bud.ptx", 1);
  write_element("isFern", fmt::format(R"("geomObjFile": "obj/gone.obj", {})", bud_set));
  read();
  std::map<std::filesystem::path, InputLog::Use> expected;
  for (const char* name : {"json", "json/isFern/isFern.json", "json/isFern/materials.json", "json/lights/lights.json",
                           "json/buds.json", "obj/bud.obj", "obj/gone.obj", "textures/isFern/Color"})
    expected[folder.path() / name] = InputLog::Use::contents;
  expected[folder.path() / "textures/isFern/Color/bud.ptx"] = InputLog::Use::presence;
  EXPECT_THAT(log->uses, ::testing::IsSupersetOf(expected));
  for (const auto& [path, use] : log->uses) EXPECT_THAT(path.string(), ::testing::Not(HasSubstr("cameras")));
  EXPECT_EQ(log->progress().known,
            file_size(folder.path() / "json/buds.json") + file_size(folder.path() / "obj/bud.obj"));
  EXPECT_EQ(log->progress().done, log->progress().known);
  EXPECT_THAT(settings.inputs, Contains(folder.path() / "obj/bud.obj"));
}

TEST_F(MoanaStructure, ALongScatterFileIsTheSameOnAnyThreadsInAnyLayout) {
  constexpr int count = 20'000;
  write_mesh("obj/seed.obj", "seed");
  for (const char* gap : {"", "\r\n            "}) {
    std::string text = "\xEF\xBB\xBF{";
    for (int i = 0; i < count; ++i) {
      const bool starts_model = i % 7 == 0 || i > count / 2;
      if (i > 0) text += starts_model ? "}," : ",";
      if (starts_model) text += i % 2 ? R"("obj/bud.obj":{)" : R"("obj/seed.obj": {)";
      // Each name ends with what a matrix ends with.
      text += fmt::format(R"({0}"a\"[1], ":{0}{1}{0})", gap, at_x(i));
    }
    write_set(R"("type": "archive")", text + "}}\n");
    for (const int threads : {1, 4}) {
      const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
      read();
      ASSERT_EQ(sink->instances.size(), count + 1);
      for (int i = 0; i < count; ++i) {
        ASSERT_EQ(sink->instances[i].transform.translation.x, i);
        ASSERT_EQ(sink->object_names[static_cast<int>(sink->instances[i].object)],
                  (i > count / 2 ? i : i - i % 7) % 2 ? "isFern/bud" : "isFern/seed");
      }
    }
  }
}

TEST_F(MoanaStructure, TheFirstMistakeInALongFileIsNamedByItsLine) {
  std::string text = "{\"obj/bud.obj\": {\n";
  for (int line = 2; line < 30'000; ++line)
    text += fmt::format("\"a\": {},\n", line == 17'001 || line > 25'000 ? "[1, 2, oops]" : at_x(line));
  write_set(R"("type": "archive")", text);
  for (const int threads : {1, 4}) {
    const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
    EXPECT_THAT(refusal(), HasSubstr("set.json:17001: found \"oops],\"; expected a matrix"));
  }
}

TEST_F(MoanaStructure, RefusesBadScatterFiles) {
  const std::string good = fmt::format(R"({{"obj/bud.obj": {{"a": {0}, "b": {0}}}}})", at_x(1));
  for (std::size_t length = 0; length < good.size(); ++length) {
    write_set(R"("type": "archive")", good.substr(0, length));
    EXPECT_THAT(refusal(), HasSubstr("set.json:1: found the end of the file")) << length;
  }
  for (const auto& [text, message] : std::map<std::string, std::string>{
           {good + "{}", "expected the end of the file"},
           {"[]", "expected a brace"},
           {R"({"obj/bud.obj": {"a": [1,0,0,5, 0,1,0,0, 0,0,1,0, 0,0,0,1]}})", "found 5, 0, 0 and 1"},
           {R"({"obj/bud.obj": {"a": [1,0,0, 0,1,0, 0,0,1, 0,0,0]}})", "16 numbers"},
           {R"({"obj\q": {}})", "escapes"}}) {
    write_set(R"("type": "archive")", text);
    EXPECT_THAT(refusal(), HasSubstr(message)) << text;
  }
}

TEST_F(MoanaStructure, RefusesBadElementFilesByKeyAndValue) {
  for (const auto& [members, message] : std::map<std::string, std::string>{
           {R"("instancedCopies": {"b": {"transformMatrix": [1, 2]}})",
            R"(isFern.json: "instancedCopies.b.transformMatrix" is [1,2]; expected 16 numbers)"},
           {R"("geomObjFile": 7)", R"("geomObjFile" is 7; expected a string)"},
           {R"("instancedPrimitiveJsonFiles": {"a": {"type": "curve"}})", R"(a.jsonFile" is missing)"},
           {"\n\n,", "line 3"},
           {R"("variants": [[[1]]])", "is [[...]]; expected an object"},
           {"\"variants\": " + std::string(100'000, '[') + std::string(100'000, ']'), "at most 64 levels"}}) {
    write_element("isFern", members);
    EXPECT_THAT(refusal(), HasSubstr(message));
  }
  std::filesystem::remove_all(folder.path() / "json/isFern");
  EXPECT_THAT(refusal(), HasSubstr("no elements"));
  std::filesystem::remove_all(folder.path() / "json");
  EXPECT_THAT(refusal(), HasSubstr("expected a Moana Island"));
}

}  // namespace
}  // namespace motu::testing
