// Changes to yard.usda, each of which shows in its picture. A mesh that starts to emit gets another place in the light
// trees than a fresh load gives it, and so other noise: those changes take more samples.
#pragma once
#include <ostream>

namespace motu::testing {

struct Change {
  const char* name;
  /// The most shapes and instances that it may pack.
  int shapes, instances;
  const char* layer;

  friend void PrintTo(const Change& change, std::ostream* out) { *out << change.name; }
};

inline constexpr Change changes[] = {
    {"MovedMesh", 0, 0, R"(over "Pebble" { double3 xformOp:translate = (0.5, 1, 1) })"},
    {"MovedPoints", 0, 0, R"(over "Beads" { double3 xformOp:translate = (2, 1, 1)
        uniform token[] xformOpOrder = ["xformOp:translate"] })"},
    {"MirroredCurves", 0, 0, R"(over "Hose" { float3 xformOp:scale = (-1, 1, 1)
        uniform token[] xformOpOrder = ["xformOp:scale"] })"},
    {"FlattenedMesh", 0, 0, R"(over "Pebble" { float3 xformOp:scale = (0, 0, 0)
        uniform token[] xformOpOrder = ["xformOp:scale"] })"},
    {"DeformedMesh", 1, 0, R"(over "Pebble" { point3f[] points = [(-1, 0, 1), (1, 0, 1), (1, 0, -1), (-1, 0, -1),
        (-2, 3, 1), (2, 3, 1), (1, 2, -1), (-1, 2, -1)] })"},
    {"Creases", 1, 0, R"(over "Pebble" { int[] creaseIndices = [4, 5, 6, 7, 4]
        int[] creaseLengths = [5]
        float[] creaseSharpnesses = [10] })"},
    {"Radius", 1, 0, R"(over "Ball" { double radius = 1.2 })"},
    {"Widths", 1, 0, R"(over "Hose" { float[] widths = [0.8] (interpolation = "constant") })"},
    {"Subset", 2, 0, R"(over "Floor" { over "Lawn" { int[] indices = [1] } })"},
    {"Hidden", 0, 0, R"(over "Pebble" { token visibility = "invisible" })"},
    {"HiddenFromCamera", 0, 0, R"(over "Pebble" { int primvars:motu:visibility:camera = 0 })"},
    {"Removed", 0, 0, R"(over "Pebble" (active = false) {})"},
    {"Purpose", 1, 0, R"(over "Guide" { uniform token purpose = "default" })"},
    {"Added", 2, 0, R"(def Capsule "New" { double3 xformOp:translate = (1, 2, 2)
        uniform token[] xformOpOrder = ["xformOp:translate"] }
        def Plane "Sheet" { double3 xformOp:translate = (-2, 2, 1)
        uniform token[] xformOpOrder = ["xformOp:translate"] })"},

    {"MaterialColor", 0, 0,
     R"(over "Looks" { over "Red" { over "Surface" { color3f inputs:diffuseColor = (0, 0, 1) } } })"},
    {"MaterialGlows", 2, 6,
     R"(over "Looks" { over "Red" { over "Surface" { color3f inputs:emissiveColor = (0, 1, 0) } } }
        over "Render" { over "Settings" { int motu:samplesPerPixel = 256 } })"},
    {"MaterialDisplaces", 2, 6, R"(over "Looks" { over "Red" {
        token outputs:displacement.connect = </Looks/Red/Surface.outputs:displacement>
        over "Surface" { float inputs:displacement = 0.4
        token outputs:displacement } } })"},
    {"StandardSurface", 0, 0, R"(over "Looks" { over "Red" {
        token outputs:mtlx:surface.connect = </Looks/Red/Other.outputs:out>
        def Shader "Other" { uniform token info:id = "ND_standard_surface_surfaceshader"
        color3f inputs:base_color = (0.1, 0.2, 0.9)
        token outputs:out } } })"},
    {"OpenPbr", 0, 0, R"(over "Looks" { over "Red" {
        token outputs:mtlx:surface.connect = </Looks/Red/Other.outputs:out>
        def Shader "Other" { uniform token info:id = "ND_open_pbr_surface_surfaceshader"
        color3f inputs:base_color = (0.9, 0.9, 0.1)
        token outputs:out } } })"},
    {"DisneyBsdf", 0, 0, R"(over "Looks" { over "Red" {
        token outputs:ri:surface.connect = </Looks/Red/Other.outputs:out>
        def Shader "Other" { uniform token info:id = "PxrDisneyBsdf"
        color3f inputs:baseColor = (0.1, 0.9, 0.9)
        token outputs:out } } })"},
    {"MaterialRemoved", 0, 0, R"(over "Looks" { over "Red" (active = false) {} })"},
    {"Binding", 0, 0, R"(over "Pebble" { rel material:binding = </Looks/Green> })"},
    {"DisplayColor", 0, 0, R"(over "Ball" { color3f[] primvars:displayColor = [(0, 0, 1)] })"},
    {"FaceColors", 2, 0, R"(over "Floor" {
        color3f[] primvars:displayColor = [(1, 0, 0), (0, 0, 1), (0, 0, 0)] (interpolation = "uniform") })"},

    {"MovedPoint", 0, 0, R"(over "Rows" { point3f[] positions = [(-3, 0, 0), (1.5, 0, 4), (3, 0, 0)] })"},
    {"MovedInnerPoint", 0, 0, R"(over "Rows" { over "Prototypes" { over "Row" {
        point3f[] positions = [(-1, 0.4, 0), (0, 1.5, 1), (1, 0.4, 0)] } } })"},
    {"MovedInstancer", 0, 0, R"(over "Rows" { double3 xformOp:translate = (0, 1, -2) })"},
    {"TurnedPoints", 0, 6, R"(over "Rows" {
        quath[] orientations = [(0.707, 0, 0.707, 0), (1, 0, 0, 0), (0.707, 0, 0, 0.707)]
        float3[] scales = [(1, 1, 1), (0, 0, 0), (2, 2, 2)] })"},
    {"OtherPrototypes", 0, 6, R"(over "Rows" { int[] protoIndices = [1, 0, 1] })"},
    {"InvisibleIds", 0, 6, R"(over "Rows" { int64[] invisibleIds = [0] })"},
    {"HiddenInstancer", 0, 0, R"(over "Rows" { token visibility = "invisible" })"},
    {"RemovedInstancer", 0, 0, R"(over "Rows" (active = false) {})"},
    {"PrototypeShape", 1, 6, R"(over "Rows" { over "Prototypes" { over "Hat" { double radius = 2 } } })"},
    {"HiddenInPrototype", 0, 0, R"(over "Stool" { over "Seat" { token visibility = "invisible" } })"},
    {"HiddenBesideAChange", 2, 2, R"(over "Stool" { over "Seat" { token visibility = "invisible" }
        over "Knob" { double radius = 0.6 } })"},
    {"PrototypeBinding", 0, 0, R"(over "Rows" { over "Prototypes" { over "Row" { over "Prototypes" { over "Crate" {
        rel material:binding = </Looks/Green> } } } } })"},
    {"MovedNativeInstance", 0, 0, R"(over "First" { double3 xformOp:translate = (1, 2, 2.5) })"},
    {"HiddenNativeInstance", 0, 1, R"(over "First" { token visibility = "invisible" })"},
    {"NativeInstanceColor", 2, 2, R"(over "First" { color3f[] primvars:displayColor = [(0, 1, 1)] })"},

    {"LampColor", 0, 0, R"(over "Lights" { over "Panel" { color3f inputs:color = (0, 2, 2) } })"},
    {"MovedLamp", 0, 0, R"(over "Lights" { over "Panel" { double3 xformOp:translate = (-3, 3, 3) } })"},
    {"LampSize", 1, 0, R"(over "Lights" { over "Panel" { float inputs:width = 3 } })"},
    {"HiddenLamp", 0, 0, R"(over "Lights" { over "Panel" { token visibility = "invisible" } })"},
    {"AddedLamp", 1, 0, R"(over "Lights" { def SphereLight "Bulb" { float inputs:intensity = 30
        double3 xformOp:translate = (-3, 6, 3)
        uniform token[] xformOpOrder = ["xformOp:translate"] } })"},
    {"TurnedSun", 0, 0, R"(over "Lights" { over "Sun" { float3 xformOp:rotateXYZ = (-30, 60, 0) } })"},
    {"SkyColor", 0, 0, R"(over "Lights" { over "Sky" { color3f inputs:color = (0.8, 0.3, 0.1) } })"},
    {"NoLights", 0, 0, R"(over "Lights" (active = false) {})"},
    {"LightLink", 7, 13, R"(over "Lights" { over "Sun" { uniform bool collection:lightLink:includeRoot = false
        rel collection:lightLink:includes = [</Pebble>, </First>, </Rows>] } })"},
    {"ShadowLink", 9, 8, R"(over "Lights" { over "Sun" { rel collection:shadowLink:excludes = </Pebble> } })"},
    {"Backdrop", 0, 0, R"(over "Lights" { def DomeLight "Backdrop" { color3f inputs:color = (0.9, 0.2, 0.2)
        uniform bool collection:lightLink:includeRoot = false } })"},
    {"SkyHiddenByAPrimvar", 0, 0, R"(over "Lights" { over "Sky" { bool primvars:motu:visibility:camera = 0 } })"},
    {"MeshLight", 1, 0, R"(over "Pebble" (prepend apiSchemas = ["MeshLightAPI"]) { float inputs:intensity = 8
        bool inputs:normalize = true
        uniform token light:materialSyncMode = "independent" }
        over "Render" { over "Settings" { int motu:samplesPerPixel = 256 } })"},

    {"Lens", 0, 0, R"(over "Camera" { float focalLength = 30
        float horizontalApertureOffset = 5
        float exposure = 0.5 })"},
    {"Orthographic", 0, 0, R"(over "Camera" { token projection = "orthographic"
        float horizontalAperture = 120
        float verticalAperture = 90 })"},
    {"Clipping", 0, 0, R"(over "Camera" { float2 clippingRange = (10.5, 13) })"},
    {"Bounces", 0, 0, R"(over "Render" { over "Settings" { int motu:maxDepth = 0 } })"},
    {"MotionBlur", 3, 6, R"(over "Camera" { double shutter:open = -0.5
        double shutter:close = 0.5 }
        over "Ball" { double3 xformOp:translate.timeSamples = { -1: (-2.5, 0.7, -2), 1: (-2.5, 2.7, 2) } }
        over "Hose" { point3f[] points.timeSamples = {
            -1: [(1, 0, 2), (2, 1, 2), (3, 1, 2), (4, 0, 2), (1, 0, 3), (2, 0, 3), (3, 0, 3), (4, 0, 3)],
            1: [(1, 2, 2), (2, 3, 2), (3, 3, 2), (4, 2, 2), (1, 0, 3), (2, 0, 3), (3, 0, 3), (4, 0, 3)] } }
        over "Rows" { point3f[] positions.timeSamples = { 0: [(-3, 0, 0), (0, 0, 0), (3, 0, 0)] }
            vector3f[] velocities.timeSamples = { 0: [(0, 48, 0), (72, 0, 0), (0, 0, 0)] } })"},
};

}  // namespace motu::testing
