"""What --lod gains in speed and costs in error and memory, at several biases."""

from statistics import geometric_mean

import numpy as np

from .pictures import block_difference, brightness_change, read_pfm, write_png
from .report import Goal, Report, Row
from .sandbox import Sandbox, sandbox
from .workspace import Options, export, progress

BIASES = [1, 2, 4, 8]
USUAL_BIAS = 4
DEMO_CAMERAS = ["shot", "beach", "palms", "grass", "birdseye", "lagoon"]
SETS = ["leaves", "needles"]
SAMPLES = 64


def _measure_view(box: Sandbox, scene: object, camera: object, name: str) -> list[Row]:
    """Each render is from the cache, and has the same seed, so that most of the noise is the same too."""
    options = box.options
    view = ["--camera", camera, "--size", options.size_text, "--spp", SAMPLES, "--target", options.targets[0]]
    seconds: dict[int, list[float]] = {}
    pictures = {}
    for _ in range(options.repeats):
        for bias in [0, *BIASES]:
            stats = box.render(scene, *view, *["--lod", "--lod-bias", bias] * (bias > 0), cache="hit")
            seconds.setdefault(bias, []).append(stats["render_seconds"])
            pictures[bias] = read_pfm(box.picture)
    fine, coarse = pictures[0], pictures[USUAL_BIAS]
    side_by_side = np.concatenate([fine, coarse, 8 * np.abs(coarse - fine)], axis=1)
    write_png(options.work_file("pictures", f"lod-{name.replace('/', '-')}.png"), side_by_side)
    return [
        {
            "view": name,
            "bias": bias,
            "speed_ratio": min(seconds[0]) / min(seconds[bias]),
            "block_error_%": 100 * block_difference(pictures[bias], fine, 16),
            "brightness_%": 100 * brightness_change(pictures[bias], fine),
        }
        for bias in BIASES
    ]


def measure(options: Options, report: Report) -> None:
    scenes: dict[str, tuple[object, dict[str, object]]] = {}
    if options.wants("demo"):
        scenes["demo"] = f"demo:{options.scale}", {camera: camera for camera in DEMO_CAMERAS}
    for name in filter(options.wants, SETS):
        scene = export(options, name)
        scenes[name] = scene.folder / "scene.pbrt", {camera: scene.camera_file(camera) for camera in scene.cameras}

    views: list[Row] = []
    costs: list[Row] = []
    for name, (source, cameras) in scenes.items():
        progress(f"{name}: rendering with and without stand-ins")
        with sandbox(options) as box:
            fine, coarse = (box.render(source, "--size", "8x8", *flag, cache="miss") for flag in ([], ["--lod"]))
            more = 100 * (coarse["scene_bytes"] / fine["scene_bytes"] - 1)
            costs.append(
                {
                    "scene": name,
                    "more_memory_%": more,
                    "load_s": fine["load_seconds"],
                    "with_lod_s": coarse["load_seconds"],
                }
            )
            for camera, argument in cameras.items():
                views += _measure_view(box, source, argument, f"{name}/{camera}")
    report.add_table("lod", f"--lod against full geometry, at {SAMPLES} samples a pixel", views)
    report.add_table("lod_cost", "What stand-ins cost", costs)
    if usual := [row for row in views if row["bias"] == USUAL_BIAS]:
        report.goals += [
            Goal("speed with --lod, geometric mean", geometric_mean(row["speed_ratio"] for row in usual), 1.5),
            Goal("block error with --lod, worst view, %", max(row["block_error_%"] for row in usual), 2, at_most=True),
            Goal("more memory with --lod, %", max(row["more_memory_%"] for row in costs), 25, at_most=True),
        ]
