"""Whether motu and pbrt make the same pictures of the small scenes in bench/pbrt."""

from pathlib import Path
from statistics import geometric_mean

import numpy as np

from .pbrt_programs import Pbrt, given_programs
from .pictures import BlockErrors, read_pfm, write_png
from .renderers import render_file_with_motu
from .report import Goal, Report, Row
from .workspace import BenchError, Options, progress

SCENES = Path(__file__).parents[1] / "pbrt"
LIMITS = {"brightness_%": 3, "typical_block_%": 4.5, "worst_blocks_%": 20}


def _compare(options: Options, pbrt: Pbrt, scene: Path, name: str) -> Row:
    output = options.work_file("trial.pfm")
    pbrt_seconds = pbrt.render(scene, output)
    theirs = read_pfm(output)
    motu_seconds = render_file_with_motu(options, scene, output, target=options.targets[0])["render_seconds"]
    ours = read_pfm(output)
    errors = BlockErrors.between(ours, theirs)
    picture = options.work_file("pictures", f"{name.replace('/', '-')}.png")
    write_png(picture, np.hstack([ours, theirs, 4 * np.abs(ours - theirs)]))
    return {
        "scene": name,
        "brightness_%": 100 * errors.brightness,
        "typical_block_%": 100 * errors.typical,
        "worst_blocks_%": 100 * errors.worst,
        "pbrt_s": pbrt_seconds,
        "motu_s": motu_seconds,
        "time_ratio": pbrt_seconds / motu_seconds,
    }


def measure(options: Options, report: Report) -> None:
    rows: list[Row] = []
    failures = 0
    for version, pbrt in given_programs(options).items():
        for scene in sorted(SCENES.glob(f"v{version}/*.pbrt")):
            name = f"v{version}/{scene.stem}"
            if not options.wants(name):
                continue
            progress(f"{name}: rendering with {pbrt.name} and motu")
            try:
                rows.append(_compare(options, pbrt, scene, name))
            except BenchError as error:
                progress(f"{name}: {error}")
                failures += 1
    caption = f"motu against pbrt at each scene's own settings; the pictures are in {options.work_file('pictures')}"
    report.add_table("pbrt_agreement", caption, rows)
    if rows or failures:
        report.goals.append(Goal("against pbrt, scenes that could not be compared", failures, 0, at_most=True))
    if rows:
        for column, limit in LIMITS.items():
            worst = max(rows, key=lambda row: abs(row[column]))
            name = f"against pbrt, {column.replace('_', ' ')}, on {worst['scene']}"
            report.goals.append(Goal(name, abs(worst[column]), limit, at_most=True))
        ratio = geometric_mean(row["time_ratio"] for row in rows)
        report.goals.append(Goal("pbrt's time over motu's at equal samples, geometric mean", ratio, 1))
