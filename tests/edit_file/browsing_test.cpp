#include "edit_file/yard.h"

namespace motu::testing {
namespace {

std::vector<std::string> labels_of(const Json& rows) {
  std::vector<std::string> labels;
  for (const Json& row : rows) labels.push_back(row.at("label").get<std::string>());
  return labels;
}

std::string fact_of(const Json& description, const std::string& label) {
  for (const Json& fact : description.at("facts"))
    if (fact.at("label") == label) return fact.at("text").get<std::string>();
  return "";
}

/// Checks that all below `node` can be described, and is where `locate` says. Returns how many targets there are.
int walk_outliner(const EditSession& session, const Json& node, const Json& path) {
  int targets = 0;
  const Json page = session.rows({{"node", node}});
  for (std::size_t i = 0; i < page["rows"].size(); ++i) {
    const Json& row = page["rows"][i];
    EXPECT_EQ(session.rows({{"node", node}, {"offset", i}, {"limit", 1}})["rows"], Json::array({row}));
    Json here = path;
    here.push_back(Json{{"node", node}, {"index", i}});
    if (row.contains("target")) {
      ++targets;
      EXPECT_EQ(session.describe(row["target"])["kind"], row["kind"]);
      const bool is_listed_twice = node == json(R"({"section": "edits"})") ||
                                   (node == json(R"({"section": "shapes"})") && row["kind"] == "lamp");
      if (!is_listed_twice) {
        EXPECT_EQ(session.locate(row["target"])["path"], here) << row;
      }
    }
    if (!row.contains("node")) continue;
    EXPECT_EQ(session.rows({{"node", row["node"]}, {"limit", 0}})["total"], row["children"]);
    targets += walk_outliner(session, row["node"], here);
  }
  return targets;
}

TEST(Outliner, ListsAndLocatesEverything) {
  const EditSession session(build_yard(), EditList::read(MOTU_SAMPLES "/version_1.json"));
  // A camera, 8 lights, 6 materials, 2 textures, 2 shapes and 20 edits; 3 rows, 10 pairs, and the shapes of 9 of them.
  EXPECT_EQ(walk_outliner(session, nullptr, Json::array()), 39 + 3 + 10 + 27);
  EXPECT_THAT(labels_of(session.rows(json(R"({"node": {"section": "lights"}})"))["rows"]),
              ::testing::ElementsAre("distant", "point", "point (2)", "spot", "sky", "key", "rim", "bulb"));
  EXPECT_EQ(session.markers()["markers"].size(), 7);
  EXPECT_EQ(session.markers()["markers"][3]["form"], "sky");
}

TEST(Outliner, JumpsAmongManyRows) {
  Diagnostics diagnostics;
  SceneBuilder builder(diagnostics);
  const MaterialId material = builder.add_material(DiffuseMaterial{}, "m");
  const ObjectId tuft = builder.add_object("Tuft");
  for (int i = 0; i < 3000; ++i)
    builder.add_sphere(tuft, 0.1, Transform::translate({0, 1. * i, 0}),
                       {.material = material, .name = i / 100 % 2 ? "Blade" : "root"});
  for (int i = 0; i < 20000; ++i) builder.add_instance(ObjectId::world, tuft, Transform::translate({1. * i, 0, 0}));
  const EditSession session(builder.finish());

  const Json group = session.rows(json(R"({"node": {"section": "instances"}})"))["rows"].at(0);
  const Json last = session.rows({{"node", group["node"]}, {"offset", 19998}});
  EXPECT_THAT(labels_of(last["rows"]), ::testing::ElementsAre("Tuft 19998", "Tuft 19999"));
  EXPECT_TRUE(session.rows({{"node", group["node"]}, {"offset", 1e12}})["rows"].empty());

  const Json found = session.search({{"text", "bLA"}, {"offset", 1234}, {"limit", 1}});
  EXPECT_EQ(found["counts"], json(R"({"shape": 1500})"));
  EXPECT_EQ(found["rows"][0]["target"], json(R"({"shape": ["Blade", 1234], "object": "Tuft"})"));
  EXPECT_EQ(session.highlight(found["rows"][0]["target"])->shape, 2534);
  EXPECT_EQ(session.locate(found["rows"][0]["target"])["path"].back()["index"], 2534);
  EXPECT_EQ(session.search({{"text", "T"}})["counts"], json(R"({"object": 1, "shape": 1500})"));
  EXPECT_EQ(session.search({{"text", "rootblade"}})["total"], 0) << "a match stays within one name";
}

TEST(Inspector, DescribesAPick) {
  EditSession session(build_yard());
  const Pick hit = pick(session.scene(), yard_view(), 0.5, 0.5).value();
  const Json description = session.describe(hit);
  EXPECT_EQ(description["target"],
            json(R"({"shape": "ball", "object": "pair", "instance": [["row", 0], ["pair", 1]]})"));
  EXPECT_EQ(fact_of(description, "Object"), "pair");
  EXPECT_EQ(fact_of(description, "Instance"), "row 0 / pair 1");
  EXPECT_EQ(fact_of(description, "Material"), "clay");
  EXPECT_EQ(fact_of(description, "Source file"), "pair.pbrt");
  EXPECT_EQ(fact_of(description, "Face"), "0");
  EXPECT_THAT(labels_of(description["sections"]), ::testing::ElementsAre("ball", "clay", "pair 1"));
  EXPECT_THAT(labels_of(description["parents"]), ::testing::ElementsAre("row 0", "pair 1"));
  EXPECT_EQ(session.highlight(description["target"]), (Highlight{hit.instance, 1, hit.shape}));
  EXPECT_EQ(session.highlight(description["parents"][0]["target"])->instance_count, 4);

  act(session, R"({"op": "duplicate", "target": {"instance": [["row", 0]]}, "name": "twin"},
                  {"op": "remove", "target": {"instance": [["row", 0]]}})");
  EXPECT_FALSE(session.highlight(description["target"]));
  EXPECT_EQ(session.describe(pick(session.scene(), yard_view(), 0.5, 0.5).value())["target"],
            json(R"({"shape": "ball", "object": "pair", "added": "twin", "instance": [["pair", 1]]})"));
  const Json lamp =
      act(session, R"({"op": "add", "kind": "sphere", "set": {"position": [0, 0.5, -4], "seen_by_camera": true}})");
  EXPECT_EQ(session.describe(pick(session.scene(), yard_view(), 0.5, 0.5).value())["target"], lamp);
}

TEST(Inspector, ShowsTexturesAndWhatWasSet) {
  EditSession session(build_yard());
  const Json plastic = session.search({{"text", "<b>"}})["rows"].at(0)["target"];
  EXPECT_EQ(field_of(session.describe(plastic), "color")["texture"]["label"], "checker");
  EXPECT_EQ(field_of(session.describe(plastic), "roughness")["value"].dump(), "0.1");
  set_fields(session, plastic.dump(), R"({"color": [1, 0, 0]})");
  EXPECT_FALSE(field_of(session.describe(plastic), "color").contains("texture"));
  EXPECT_EQ(field_of(session.describe(plastic), "color")["edited"], true);
  EXPECT_EQ(field_of(session.describe(plastic), "shape_colors")["value"], false);
  EXPECT_THAT(session.describe(json(R"({"shape": "floor"})"))["sections"][1]["notes"].dump(),
              HasSubstr("its own colour"));
}

TEST(Inspector, SaysThatAHollowShapeShowsNoMaterial) {
  Diagnostics diagnostics;
  SceneBuilder builder(diagnostics);
  builder.add_sphere(ObjectId::world, 1, {},
                     {.material = builder.add_material(DiffuseMaterial{}, "unseen"),
                      .name = "fog",
                      .media = {.back = builder.add_medium({}), .hollow = true}});
  const EditSession session(builder.finish());
  EXPECT_THAT(session.describe(json(R"({"shape": "fog"})"))["sections"][0]["notes"].dump(),
              HasSubstr("only bounds a medium"));
}

}  // namespace
}  // namespace motu::testing
