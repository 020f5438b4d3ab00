"""Baking: its rays a second against rendering's, and its efficiency against Cycles'."""

import json
from pathlib import Path
from typing import Any

from .bake_scenes import BakeScene, bake_scenes
from .efficiency import REFERENCE_FACTOR, REFERENCE_SEED, Trial
from .pictures import brightness_change, read_pfm
from .renderers import MAX_DEPTH
from .report import Goal, Report, Row
from .workspace import Options, progress, run

SIDE, SAMPLES = 256, 16


class Bakery:
    """One scene, for both programs."""

    def __init__(self, options: Options, scene: BakeScene) -> None:
        self._options = options
        self._pbrt, self._arrays = (options.work_file("bake", scene.name + end) for end in (".pbrt", ".npz"))
        scene.write_pbrt(self._pbrt)
        scene.write_arrays(self._arrays)
        self.output = options.work_file("bake", "map.pfm")

    def motu(self, command: str, spp: int, seed: int) -> dict[str, Any]:
        """Returns what --stats wrote."""
        options, stats = self._options, self._options.work_file("stats.json")
        words = [command, self._pbrt, *["--object", "target"] * (command == "bake"), "-o", self.output, "--no-cache"]
        words += ["--size", f"{SIDE}x{SIDE}", "--spp", spp, "--seed", seed, "--max-depth", MAX_DEPTH, "--stats", stats]
        run(options.program("motu"), *words, "--threads", options.threads, "--target", options.targets[0])
        result: dict[str, Any] = json.loads(stats.read_text())
        return result

    def cycles(self, spp: int, seed: int, light_tree: bool) -> float:
        """The seconds beyond those of a bake at one sample, which hold its start-up and the building of its trees."""
        answer = self._options.work_file("bake", "answer.json")
        job = {"seed": seed, "light_tree": light_tree, "output": str(self.output)}
        request = {"scene": str(self._arrays), "side": SIDE, "depth": MAX_DEPTH, "threads": self._options.threads}
        request |= {"answer": str(answer), "jobs": [job | {"spp": samples} for samples in (1, 1, spp)]}
        run(self._options.bpy, Path(__file__).with_name("cycles_baker.py"), json.dumps(request))
        _, start_up, whole = json.loads(answer.read_text())
        return float(whole - start_up)


def _ray_rates(options: Options, scene: BakeScene, bakery: Bakery) -> Row:
    rates: dict[str, list[float]] = {"render": [], "bake": []}
    for seed in range(options.repeats):
        for command, found in rates.items():
            stats = bakery.motu(command, 4 * SAMPLES, seed)
            found.append(stats["rays"] / stats["render_seconds"] / 1e6)
    render, bake = max(rates["render"]), max(rates["bake"])
    return {"scene": scene.name, "render_Mrays/s": render, "bake_Mrays/s": bake, "ratio": bake / render}


def _race(options: Options, scene: BakeScene, bakery: Bakery) -> Row:
    progress(f"{scene.name}: baking references")
    bakery.motu("bake", REFERENCE_FACTOR * SAMPLES, REFERENCE_SEED)
    own_reference = read_pfm(bakery.output)
    bakery.cycles(REFERENCE_FACTOR * SAMPLES, REFERENCE_SEED, False)
    their_reference = read_pfm(bakery.output)
    own: list[Trial] = []
    by_setting: dict[bool, list[Trial]] = {False: [], True: []}
    for seed in range(REFERENCE_SEED + 1, REFERENCE_SEED + 1 + options.repeats):
        own.append(Trial.of(bakery.motu("bake", SAMPLES, seed)["render_seconds"], bakery.output, own_reference))
        for light_tree, trials in by_setting.items():
            trials.append(Trial.of(bakery.cycles(SAMPLES, seed, light_tree), bakery.output, their_reference))
    ours = Trial.summary(own)
    theirs = min(map(Trial.summary, by_setting.values()), key=lambda trial: trial.seconds * trial.error)
    return {
        "scene": scene.name,
        "time_ratio": theirs.seconds / ours.seconds,
        "error_ratio": theirs.error / ours.error,
        "efficiency_ratio": theirs.seconds * theirs.error / (ours.seconds * ours.error),
        "brightness_%": 100 * brightness_change(own_reference, their_reference),
    }


def measure(options: Options, report: Report) -> None:
    bakeries = [(scene, Bakery(options, scene)) for scene in bake_scenes()]
    rates = [_ray_rates(options, *each) for each in bakeries]
    report.add_table("bake_rays", "Baking against rendering", rates)
    report.goals.append(Goal("baking's rays a second over rendering's", min(row["ratio"] for row in rates), 0.8))
    if options.bpy:
        races = [_race(options, *each) for each in bakeries]
        report.add_table("bake_efficiency", f"Baking against Cycles at {SAMPLES} samples a texel", races)
        report.goals.append(Goal("efficiency over Cycles' baking", min(row["efficiency_ratio"] for row in races), 3))
