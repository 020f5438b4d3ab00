"""A Hydra host without a GPU, which hydra.py runs. It writes a stage, edits it or renders it, and prints JSON."""

import json
import random
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from pxr import CameraUtil, Gf, Sdf, Usd, UsdGeom, UsdImagingGL, UsdLux, UsdRender, UsdShade, Vt

TRIALS = 15
SIDE = 1000.0


def add_mesh(stage: Any, path: str, grid: Any, color: tuple[float, float, float]) -> Any:  # noqa: ANN401
    """`grid` holds rows of points."""
    rows, columns = grid.shape[:2]
    first = (np.arange(rows - 1)[:, None] * columns + np.arange(columns - 1)).ravel()
    mesh = UsdGeom.Mesh.Define(stage, path)
    mesh.CreateSubdivisionSchemeAttr("none")
    mesh.CreatePointsAttr(Vt.Vec3fArray.FromNumpy(grid.reshape(-1, 3)))
    mesh.CreateFaceVertexCountsAttr([4] * len(first))
    mesh.CreateFaceVertexIndicesAttr(
        np.stack([first, first + columns, first + columns + 1, first + 1], 1).ravel().tolist()
    )
    material = UsdShade.Material.Define(stage, f"/Looks/{mesh.GetPrim().GetName()}")
    shader = UsdShade.Shader.Define(stage, material.GetPath().AppendChild("Surface"))
    shader.CreateIdAttr("UsdPreviewSurface")
    shader.CreateInput("diffuseColor", Sdf.ValueTypeNames.Color3f).Set(color)
    material.CreateSurfaceOutput().ConnectToSource(shader.ConnectableAPI(), "surface")
    UsdShade.MaterialBindingAPI.Apply(mesh.GetPrim()).Bind(material)
    return mesh


def lathe(profile: Callable[[Any], Any], bottom: float, top: float, steps: int) -> Any:  # noqa: ANN401
    """A lumpy surface about the y axis, whose radius is `profile` of a share of its height."""
    share, turn = np.meshgrid(np.linspace(0, 1, steps), np.linspace(0, 2 * np.pi, steps), indexing="ij")
    radius = profile(share) * (1 + 0.2 * np.sin(7 * turn) * np.sin(20 * share))
    return np.stack([radius * np.cos(turn), bottom + (top - bottom) * share, radius * np.sin(turn)], 2)


def write(file: str, instances: int, width: int, height: int, samples: int) -> None:
    """Trees of two meshes and stones of one, on rolling ground."""
    stage, rng = Usd.Stage.CreateNew(file), np.random.default_rng(1)
    UsdGeom.SetStageUpAxis(stage, "Y")

    def on_ground(x: Any, z: Any) -> Any:  # noqa: ANN401
        return np.stack([x, 6 * np.sin(x / 40) * np.cos(z / 55), z], -1)

    line = np.linspace(-SIDE / 2, SIDE / 2, 300)
    add_mesh(stage, "/Ground", on_ground(*np.meshgrid(line, line)), (0.3, 0.25, 0.15))
    add_mesh(stage, "/Tower", lathe(lambda h: 6 - 4 * h, -5, 30, 100), (0.7, 0.7, 0.7)).AddTranslateOp().Set(
        (0, 0, 380)
    )
    meadow = UsdGeom.PointInstancer.Define(stage, "/Meadow")
    meadow.AddTranslateOp().Set((0, 0, 0))
    UsdGeom.Xform.Define(stage, "/Meadow/Tree")
    add_mesh(stage, "/Meadow/Tree/Trunk", lathe(lambda h: 0.06 + 0 * h, 0, 1, 8), (0.3, 0.2, 0.1))
    add_mesh(stage, "/Meadow/Tree/Crown", lathe(lambda h: 0.5 * (1 - h), 0.6, 2.5, 30), (0.1, 0.4, 0.1))
    add_mesh(stage, "/Meadow/Stone", lathe(lambda h: 0.3 * np.sin(np.pi * h), -0.1, 0.3, 12), (0.5, 0.5, 0.5))
    meadow.CreatePrototypesRel().SetTargets(["/Meadow/Tree", "/Meadow/Stone"])
    meadow.CreateProtoIndicesAttr(Vt.IntArray.FromNumpy(rng.integers(0, 2, instances, dtype=np.int32)))
    meadow.CreatePositionsAttr(Vt.Vec3fArray.FromNumpy(on_ground(*rng.uniform(-SIDE / 2, SIDE / 2, (2, instances)))))
    meadow.CreateScalesAttr(Vt.Vec3fArray.FromNumpy(rng.uniform(0.6, 1.4, (instances, 3))))
    half_turn, zero = rng.uniform(0, np.pi, instances), np.zeros(instances)
    turns = np.stack([zero, np.sin(half_turn), zero, np.cos(half_turn)], 1)
    meadow.CreateOrientationsAttr(Vt.QuathArray.FromNumpy(turns.astype(np.float16)))

    UsdLux.DomeLight.Define(stage, "/Sky").CreateColorAttr((0.4, 0.5, 0.7))
    sun = UsdLux.DistantLight.Define(stage, "/Sun")
    sun.CreateIntensityAttr(3e4)
    sun.AddRotateXYZOp().Set((-40, 50, 0))
    lamp = UsdLux.SphereLight.Define(stage, "/Lamp")
    lamp.CreateIntensityAttr(500)
    lamp.CreateColorAttr((1, 0.7, 0.4))
    lamp.AddTranslateOp().Set((15, 15, 410))
    camera = UsdGeom.Camera.Define(stage, "/Camera")
    camera.CreateFocalLengthAttr(30)
    camera.CreateHorizontalApertureAttr(36)
    camera.CreateVerticalApertureAttr(36 * height / width)
    camera.AddTranslateOp().Set((0, 30, 470))
    camera.AddRotateXOp().Set(-15)
    settings = UsdRender.Settings.Define(stage, "/Render/Settings")
    settings.CreateResolutionAttr(Gf.Vec2i(width, height))
    settings.CreateCameraRel().SetTargets(["/Camera"])
    settings.GetPrim().CreateAttribute("motu:samplesPerPixel", Sdf.ValueTypeNames.Int).Set(samples)
    stage.Save()


class Host:
    def __init__(self, file: str, is_interactive: bool) -> None:
        self.stage = Usd.Stage.Open(file)
        width, height = self.stage.GetAttributeAtPath("/Render/Settings.resolution").Get()
        choice = UsdImagingGL.Engine.Parameters()
        choice.rendererPluginId, choice.gpuEnabled = "HdMotuRendererPlugin", False
        self.engine, self.parameters = UsdImagingGL.Engine(choice), UsdImagingGL.RenderParams()
        self.engine.SetRendererSetting("enableInteractive", is_interactive)
        self.engine.SetRendererAov("color")
        self.engine.SetCameraPath("/Camera")
        self.engine.SetRenderBufferSize(Gf.Vec2i(width, height))
        self.engine.SetFraming(CameraUtil.Framing(Gf.Rect2i(Gf.Vec2i(0, 0), width, height)))

    def draw(self) -> dict[str, Any]:
        self.engine.Render(self.stage.GetPseudoRoot(), self.parameters)
        return dict(self.engine.GetRenderStats())

    def render_seconds(self) -> float:
        """An interactive host draws 30 times a second."""
        stats = self.draw()
        while not self.engine.IsConverged():
            time.sleep(1 / 30)
            stats = self.draw()
        return float(stats["totalClockTime"])


def time_edits(host: Host) -> dict[str, list[dict[str, float]]]:
    """Each interrupts the rendering of the one before."""
    rng = random.Random(1)

    def color(_: object) -> object:
        return Gf.Vec3f(rng.random(), rng.random(), rng.random())

    def nudge(value: Any) -> object:  # noqa: ANN401
        return value + type(value)(0, rng.random(), 0)

    def nudge_one(points: Any) -> object:  # noqa: ANN401
        moved = np.array(points)
        moved[rng.randrange(len(moved)), 1] += 1
        return Vt.Vec3fArray.FromNumpy(moved)

    edits: dict[str, tuple[str, Callable[[Any], object]]] = {
        "move a mesh": ("/Tower.xformOp:translate", nudge),
        "move one point": ("/Meadow.positions", nudge_one),
        "a material's colour": ("/Looks/Crown/Surface.inputs:diffuseColor", color),
        "a lamp's colour": ("/Lamp.inputs:color", color),
        "move a lamp": ("/Lamp.xformOp:translate", nudge),
        "turn the sun": ("/Sun.xformOp:rotateXYZ", nudge),
        "move the instancer": ("/Meadow.xformOp:translate", nudge),
        "deform a mesh of 10,000 quads": ("/Tower.points", nudge_one),
        "deform a prototype": ("/Meadow/Stone.points", nudge_one),
    }
    host.draw()
    results: dict[str, list[dict[str, float]]] = {change: [] for change in edits}
    for change, (path, revise) in edits.items():
        attribute, start = host.stage.GetAttributeAtPath(path), time.monotonic()
        while len(results[change]) < TRIALS and (len(results[change]) < 3 or time.monotonic() < start + 3):
            time.sleep(rng.uniform(0.02, 0.1))
            attribute.Set(revise(attribute.Get()))
            before = time.perf_counter()
            stats = host.draw()
            results[change].append({"delegate": stats["motu:updateSeconds"], "whole": time.perf_counter() - before})
            if stats["motu:packings"] != 1:
                sys.exit(f"{change} had the whole scene packed again: {stats['motu:messages']}")
    return results


def main() -> None:
    task, file, *numbers = sys.argv[1:]
    if task == "write":
        write(file, *map(int, numbers))
    else:
        host = Host(file, is_interactive=task != "batch")
        print(json.dumps(time_edits(host) if task == "edit" else host.render_seconds()))


if __name__ == "__main__":
    main()
