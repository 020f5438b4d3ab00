#include "fuzz/build.h"
#include "fuzz/files.h"
#include "fuzz/samples.h"
#include "fuzz/target.h"
#include "motu/import_moana.h"

namespace motu::fuzz {
namespace {

const std::string island_camera = R"({"eye": [0, 0, 5], "look": [0, 0, 0], "up": [0, 1, 0], "fov": 60})";

const std::string island_of_a_mesh = R"({"name": "a", "matFile": "m.json", "geomObjFile": "island/a.obj",
"transformMatrix": [1,0,0,0, 0,1,0,0, 0,0,1,0, 2,0,0,1],
"instancedCopies": {"b": {"transformMatrix": null}}}
==== m.json
{"leaf": {"type": "thin", "baseColor": [0.1, 0.5, 0.2], "roughness": 0.3, "alpha": 0.5, "colorMap": "maps"},
"bark": {"ior": 1.3, "refractive": true, "scatterDistance": [1, 0, 0], "assignment": ["stem", "xgHair"]}}
==== a.obj
# A comment
v 0 0 0
v 1 0 0
v 1 1 0.5
v 0 1 0
v 2 0.5 0
vn 0 0 1
vt 0 1
g fern
usemtl leaf
f 1 2 3 4
f 2//1 5//1 3//1
o stem
usemtl
f -1/1/1 -2/1/1 -3/1/1 -4/1/1 -5/1/1
)";

const std::string island_of_scatters = R"({"instancedPrimitiveJsonFiles": {
"xgStones": {"type": "archive", "jsonFile": "s.json", "archives": ["a.obj"], "motu": {"litBy": 3}},
"xgTrees": {"type": "element", "jsonFile": "t.json", "element": "a", "variants": ["tall"]}},
"variants": {"tall": {"geomObjFile": "a.obj"}}}
==== s.json
{"a.obj": {
"s0": [1,0,0,0, 0,1,0,0, 0,0,1,0, 2,0,0,1],
"s1": [0,2,0,0, 1,0,0,0, 0,0,1e-2,0, -5,0,0,1]}}
==== t.json
{"tall": {"t0": [1,0,0,0, 0,1,0,0, 0,0,1,0, 0,9,0,1]}}
==== a.obj
v 0 0 0
v 1 0 0
v 1 1 0
f 1 2 3
)";

const std::string island_of_curves = R"({"instancedPrimitiveJsonFiles": {
"xgHair": {"type": "curve", "jsonFile": "c.json", "widthRoot": 0.1, "widthTip": 0.02, "degrees": 3, "faceCamera": true},
"xgGrass": {"type": "curve", "jsonFile": "d.json", "degrees": 2,
"motu": {"pinned": false, "widths": true, "normals": true, "likePbrt": true, "image": "sky.ppm"}}}}
==== c.json
[[[0, 0, 0], [0, 1, 0], [1, 2, 0.5]],
[[1, 0, 0], [1, 1, 0]]]
==== d.json
[[[0,0,0, 0.1, 0,0,1], [0,1,0, 0.1, 0,0,1], [1,2,0, 0.05, 0,1,1], [1,3,0, 0.01, 0,0,1]]]
)";

const std::string island_of_lights = R"({}
==== json/cameras/shotCam.json
{"eye": [0, 0, 5], "look": [0, 0, 0], "up": [0, 1, 0], "fov": 60, "ratio": 2, "lensRadius": 0.1,
"centerOfInterest": 4, "screenwindow": [-1, 0.5, -0.4, 0.4]}
==== json/lights/lights.json
{"sun": {"type": "quad", "color": [1, 0.9, 0.8, 1], "exposure": 3, "width": 2, "height": 1, "motu": {"channels": 2},
"translationMatrix": [1,0,0,0, 0,1,0,0, 0,0,1,0, 0,9,0,1]},
"sky": {"type": "dome", "map": "sky.ppm", "envmapCamera": "sky.ppm",
"translationMatrix": [0,0,1,0, 0,1,0,0, -1,0,0,0, 0,0,0,1]}}
)";

void read_island_input(std::string_view input) {
  static const std::string ptex = sample_ptex();
  SceneFolder folder(input, "json/a/a.json");
  folder.add("json/cameras/a.json", island_camera);
  // Writing files takes much of the time.
  if (input.find("maps") != std::string_view::npos) folder.add("maps/fern.ptx", ptex);
  if (input.find("sky.ppm") != std::string_view::npos) folder.add("sky.ppm", sample_ppm);
  build_scene(
      [&](SceneSink& sink, Diagnostics& diagnostics) { import_moana(folder.path(), sink, diagnostics, folder); });
}

}  // namespace

Target island_target() {
  return {read_island_input,
          {island_of_a_mesh, island_of_scatters, island_of_curves, island_of_lights},
          literals_in("src/import/moana")};
}

}  // namespace motu::fuzz
