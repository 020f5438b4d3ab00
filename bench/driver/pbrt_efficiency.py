"""Efficiency against pbrt-v4, and on its own files pbrt-v3, over a folder of public scenes."""

import csv
import json
import math
import subprocess
import time
from copy import deepcopy
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import geometric_mean

from . import pbrt_text
from .efficiency import REFERENCE_FACTOR, REFERENCE_SEED, Trial
from .pbrt_programs import Pbrt, given_programs
from .pbrt_text import Statement
from .pictures import BlockErrors, read_pfm
from .renderers import render_file_with_motu
from .report import Goal, Report, Row
from .workspace import PUBLIC_SCENES, BenchError, Options, cached, digest_of, key_of, progress

# By version. The search starts from the first of each.
SAMPLERS = {3: ["halton", "sobol", "02sequence"], 4: ["zsobol", "sobol", "paddedsobol", "halton"]}
LIGHT_SAMPLERS = {3: ["power", "spatial"], 4: ["bvh", "power"]}
LIGHT_SAMPLER_PARAMETER = {3: "lightsamplestrategy", 4: "lightsampler"}


@dataclass(frozen=True)
class PublicScene:
    """A row of scenes.tsv."""

    name: str
    file: Path
    version: int
    size: tuple[int, int]
    reference: Path  # By pbrt of that version.
    reference_spp: int


def public_scenes() -> list[PublicScene]:
    table = PUBLIC_SCENES / "scenes.tsv"
    if not table.is_file():
        raise BenchError(f"{table} is missing; expected the list of the public scenes")
    return [
        PublicScene(
            row["name"],
            PUBLIC_SCENES / row["name"] / row["file"],
            int(row["dialect"].removeprefix("v")),
            (int(row["width"]), int(row["height"])),
            PUBLIC_SCENES / row["name"] / "reference.pfm",
            int(row["reference_spp"]),
        )
        for row in csv.DictReader(table.read_text().splitlines(), delimiter="\t")
    ]


class Contest:
    """One scene in the dialect of one pbrt, with each program's reference and pbrt's best settings."""

    def __init__(self, options: Options, scene: PublicScene, pbrt: Pbrt) -> None:
        self._options, self._pbrt = options, pbrt
        self.name = f"{scene.name} against {pbrt.name}"
        self._output = options.work_file("trial.pfm")
        is_native = scene.version == pbrt.version
        self._statements = (
            pbrt_text.read(scene.file) if is_native else pbrt_text.upgraded(options, scene.file, pbrt.program)
        )
        film = pbrt_text.find(self._statements, "Film").parameters
        film |= {f"{axis}resolution": ("integer", [str(side)]) for axis, side in zip("xy", scene.size, strict=True)}
        film.pop("filename", None)
        if pbrt.version == 4:
            has_media = any(statement.directive == "MakeNamedMedium" for statement in self._statements)
            pbrt_text.find(self._statements, "Integrator").words[1:] = ['"volpath"' if has_media else '"path"']
        self._motu_file = pbrt_text.write(options.work_file("pbrt", f"{scene.name}-{pbrt.name}.pbrt"), self._statements)
        self._defaults = SAMPLERS[pbrt.version][0], LIGHT_SAMPLERS[pbrt.version][0]

        key = key_of(digest_of([self._motu_file]), options.spp, REFERENCE_FACTOR)
        motu_reference = options.work_file("references", f"motu-{key}.pfm")
        self.motu_reference = read_pfm(cached(motu_reference, self._render_motu_reference, options.new_references))
        if is_native and scene.reference_spp >= REFERENCE_FACTOR * options.spp:
            self.pbrt_reference = read_pfm(scene.reference)
        else:
            pbrt_reference = options.work_file("references", f"pbrt-{key}.pfm")
            self.pbrt_reference = read_pfm(cached(pbrt_reference, self._render_pbrt_reference))
        tuning = options.work_file("references", f"tuning-{key_of(key, options.cpu, options.threads)}.json")
        self.tuning: list[str] = json.loads(cached(tuning, self._tune_pbrt).read_text())

    def try_motu(self, seed: int) -> Trial:
        return Trial.of(self._render_motu(self._output, self._options.spp, seed), self._output, self.motu_reference)

    def try_pbrt(self, sampler: str, light_sampler: str, seed: int, timeout: float | None = None) -> Trial:
        file = self._pbrt_file(sampler, light_sampler, self._options.spp)
        return Trial.of(self._pbrt.render(file, self._output, seed, timeout), self._output, self.pbrt_reference)

    def _render_motu(self, output: Path, spp: int, seed: int) -> float:
        flags = {"spp": spp, "seed": seed, "target": self._options.targets[0]}
        return float(render_file_with_motu(self._options, self._motu_file, output, **flags)["render_seconds"])

    def _pbrt_file(self, sampler: str, light_sampler: str, spp: int) -> Path:
        statements = [deepcopy(statement) for statement in self._statements if statement.directive != "Sampler"]
        statements.insert(0, Statement(["Sampler", f'"{sampler}"'], {"pixelsamples": ("integer", [str(spp)])}))
        integrator = pbrt_text.find(statements, "Integrator")
        integrator.words[1:] = integrator.words[1:] or ['"path"']
        integrator.parameters[LIGHT_SAMPLER_PARAMETER[self._pbrt.version]] = ("string", [f'"{light_sampler}"'])
        return pbrt_text.write(self._options.work_file("pbrt", "trial.pbrt"), statements)

    def _render_motu_reference(self, path: Path) -> None:
        progress(f"{self.name}: rendering motu's reference")
        self._render_motu(path, REFERENCE_FACTOR * self._options.spp, REFERENCE_SEED)

    def _render_pbrt_reference(self, path: Path) -> None:
        progress(f"{self.name}: rendering pbrt's reference")
        self._pbrt.render(self._pbrt_file(*self._defaults, REFERENCE_FACTOR * self._options.spp), path, REFERENCE_SEED)

    def _tune_pbrt(self, path: Path) -> None:
        """Finds the best sampler, and then the best light sampler for it."""
        progress(f"{self.name}: searching for pbrt's best settings")
        timeout: float | None = None

        @cache
        def cost(sampler: str, light_sampler: str) -> float:
            try:
                trial = self.try_pbrt(sampler, light_sampler, REFERENCE_SEED + 1, timeout)
            except subprocess.TimeoutExpired:
                return math.inf
            return trial.seconds * trial.error

        start = time.monotonic()
        cost(*self._defaults)
        timeout = 1 + 5 * (time.monotonic() - start)  # pbrt-v3's grid of thousands of lights takes many minutes.
        sampler = min(SAMPLERS[self._pbrt.version], key=lambda name: cost(name, self._defaults[1]))
        light_sampler = min(LIGHT_SAMPLERS[self._pbrt.version], key=lambda name: cost(sampler, name))
        path.write_text(json.dumps([sampler, light_sampler]))


def _race(options: Options, scene: PublicScene, pbrt: Pbrt) -> Row:
    contest = Contest(options, scene, pbrt)
    progress(f"{contest.name}: rendering in turn")
    sampler, light_sampler = contest.tuning
    seeds = range(REFERENCE_SEED + 1, REFERENCE_SEED + 1 + options.repeats)
    pairs = [(contest.try_pbrt(sampler, light_sampler, seed), contest.try_motu(seed)) for seed in seeds]
    theirs, ours = (Trial.summary(list(trials)) for trials in zip(*pairs, strict=True))
    return {
        "scene": scene.name,
        "pbrt_settings": f"{sampler}, {light_sampler}",
        "pbrt_s": theirs.seconds,
        "motu_s": ours.seconds,
        "pbrt_error": theirs.error,
        "motu_error": ours.error,
        "time_ratio": theirs.seconds / ours.seconds,
        "error_ratio": theirs.error / ours.error,
        "efficiency_ratio": theirs.seconds * theirs.error / (ours.seconds * ours.error),
        "brightness_%": 100 * BlockErrors.between(contest.motu_reference, contest.pbrt_reference).brightness,
        "drift_%": 100 * ours.drift,
    }


def measure(options: Options, report: Report) -> None:
    for version, pbrt in sorted(given_programs(options).items(), reverse=True):
        scenes = [scene for scene in public_scenes() if scene.version <= version and options.wants(scene.name)]
        rows = [_race(options, scene, pbrt) for scene in scenes]
        caption = f"Efficiency against {pbrt.name} at {options.spp} samples a pixel, with {options.targets[0]}"
        report.add_table(f"pbrt_v{version}_efficiency", caption, rows)
        if ratios := [row["efficiency_ratio"] for row in rows]:
            mean, least = (4, 2) if version == 4 else (1, 1)
            report.goals.append(Goal(f"efficiency over {pbrt.name}'s, geometric mean", geometric_mean(ratios), mean))
            report.goals.append(Goal(f"efficiency over {pbrt.name}'s, worst scene", min(ratios), least))
