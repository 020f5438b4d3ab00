"""The later frames of a shot: the island as USD, under a layer in which 1% of its instances move."""

import json
import shutil
import sys
from pathlib import Path

from .island import GB
from .report import Goal, Report, Row
from .sandbox import Sandbox, Stats, sandbox
from .workspace import BenchError, Options, progress, run

FRAMES = 8
FORMS = {"instancers": "all points of a few instancers", "points": "a few points of every instancer"}


def _measure_form(box: Sandbox, island: Path, form: str) -> dict[str, float]:
    progress(f"shot at {box.options.scale:g}: {FORMS[form]}")
    layer = island.with_name(f"{form}.usdc")
    moving = int(run(sys.executable, Path(__file__).with_name("shot_layer.py"), island, layer, form))
    flags: list[object] = ["--size", box.options.size_text, "--spp", 1]
    files: list[object] = ["-o", box.folder / "#.pfm", "--stats", box.folder / "#.json"]
    box.motu("render", layer, *flags, "--frames", f"1:{FRAMES}", *files)
    frames: list[Stats] = [json.loads((box.folder / f"{n + 1}.json").read_text()) for n in range(FRAMES)]
    again = [box.render(layer, *flags, "--frames", FRAMES, cache="hit") for _ in range(box.options.repeats)]
    if box.picture.read_bytes() != (box.folder / f"{FRAMES}.pfm").read_bytes():
        raise BenchError(f"frame {FRAMES} has other bits in a new process")
    shutil.rmtree(box.cache)
    layer.unlink()
    return {
        "moving instances": moving,
        "first frame, s": frames[0]["load_seconds"],
        "a later frame, s": max(stats["load_seconds"] for stats in frames[1:]),
        "a later frame in a new process, s": min(stats["load_seconds"] for stats in again),
        "peak after 2 frames, GB": frames[1]["peak_bytes"] / GB,
        f"peak after {FRAMES} frames, GB": frames[-1]["peak_bytes"] / GB,
    }


def measure(options: Options, report: Report) -> None:
    with sandbox(options) as box:
        island = box.write_demo(options.scale, "--no-wind", form="usd")
        forms = {FORMS[form]: _measure_form(box, island, form) for form in FORMS}
    names = next(iter(forms.values()))
    rows: list[Row] = [{"measure": name} | {form: values[name] for form, values in forms.items()} for name in names]
    report.add_table("shot", f"Loading frames of the island at scale {options.scale:g}, as 1% of it moves", rows)
    for form, values in forms.items():
        for name in ["a later frame", "a later frame in a new process"]:
            share = values[f"{name}, s"] / values["first frame, s"]
            report.goals.append(Goal(f"shot, {form}: {name}, against the first", share, 0.1, at_most=True))
