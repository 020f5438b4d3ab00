#include <gtest/gtest.h>

#include "edit_file/things.h"

namespace motu::edit_file {
namespace {

template <class Kind>
Kind edited_material(const Material& material, const char* set) {
  MaterialThing thing{material};
  const Json values = Json::parse(set);
  Fields fields(values, nullptr);
  thing.edit(fields);
  EXPECT_TRUE(fields.problems().empty()) << set;
  return std::get<Kind>(thing.material);
}

TEST(MaterialFields, HairShowsTheColourOfWhatItWasMadeFrom) {
  const auto hair = edited_material<HairMaterial>(DiffuseMaterial{{{0.8f, 0.1f, 0.2f}}}, R"({"kind": "hair"})");
  EXPECT_EQ(hair.pigment, HairMaterial::Pigment::reflectance);
  EXPECT_EQ(hair.reflectance.value, (Rgb{0.8f, 0.1f, 0.2f}));
}

TEST(MaterialFields, AMixKeepsItsPartsAndItsAmountIsNoColour) {
  const MixMaterial mix{MaterialId{3}, MaterialId{1}, {{0.01f, 0.01f, 0.01f}}};
  const auto halved = edited_material<MixMaterial>(mix, R"({"color": [0.5, 0.5, 0.5]})");
  EXPECT_EQ(halved.first, mix.first);
  EXPECT_EQ(halved.second, mix.second);
  EXPECT_EQ(halved.amount.value, (Rgb{0.5f, 0.5f, 0.5f}));
  EXPECT_EQ(edited_material<DiffuseMaterial>(mix, R"({"kind": "diffuse"})"), DiffuseMaterial{});
}

}  // namespace
}  // namespace motu::edit_file
