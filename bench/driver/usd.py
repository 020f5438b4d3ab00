"""The island as USD against its pbrt form, in turn, with one of them on disk at a time."""

import time

from .island import GB, nanoseconds_a_ray
from .report import Goal, Report, Row
from .sandbox import bytes_in, sandbox
from .workspace import Options, progress

# The most that USD may take of pbrt's figure. Packed bytes and rays get 2% and 5% for the form of curves and for noise.
BOUNDS = {
    "first import, s": 1,
    "first import, peak GB": 1,
    "packed scene, GB": 1.02,
    "reopening warm, s": 1,
    "time for a ray, ns": 1.05,
}


def _measure_form(options: Options, form: str, flags: list[str]) -> dict[str, float]:
    values: dict[str, float] = {}

    def note(name: str, value: float) -> None:
        values[name] = value
        progress(f"island at {options.scale:g} as {form}: {name} = {value:.4g}")

    tiny: list[object] = ["--size", "8x8", "--spp", 1]
    with sandbox(options) as box:
        progress(f"island at {options.scale:g} as {form}: writing")
        start = time.monotonic()
        scene = box.write_demo(options.scale, *flags, form=form)
        note("writing, s", time.monotonic() - start)
        note("files, GB", bytes_in(box.scene_folder) / GB)

        first = box.render(scene, *tiny, cache="miss")
        note("first import, s", first["load_seconds"])
        note("first import, peak GB", first["peak_bytes"] / GB)
        note("packed scene, GB", first["scene_bytes"] / GB)
        reopened = [box.render(scene, *tiny, cache="hit") for _ in range(options.repeats)]
        note("reopening warm, s", min(stats["load_seconds"] for stats in reopened))
        note("time for a ray, ns", nanoseconds_a_ray(box, scene))
    return values


def _compare(options: Options, report: Report, weather: str, flags: list[str]) -> None:
    pbrt, usd = (_measure_form(options, form, flags) for form in ["pbrt-v4", "usd"])
    rows: list[Row] = [{"measure": k, "pbrt-v4": pbrt[k], "usd": usd[k], "ratio": usd[k] / pbrt[k]} for k in usd]
    report.add_table(f"usd_{weather}", f"The {weather} island at scale {options.scale:g} as pbrt-v4 and as USD", rows)
    title = f"{weather} island at {options.scale:g} as USD"
    report.goals.append(Goal(f"{title}: writing, s", usd["writing, s"], 300, at_most=True))
    for name, bound in BOUNDS.items():
        report.goals.append(Goal(f"{title}, against pbrt: {name}", usd[name] / pbrt[name], bound, at_most=True))


def measure(options: Options, report: Report) -> None:
    """What moves in a stage is not cached but read for each frame, so the wind matters to reopening."""
    _compare(options, report, "windy", [])
    _compare(options, report, "still", ["--no-wind"])
