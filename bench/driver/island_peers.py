"""The first import of the island, against pbrt-v4 and OSPRay, at a scale that they can hold."""

import json
import os
import shutil
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from .renderers import Ospray, OsprayTuning
from .report import Goal, Report, Row
from .sandbox import Sandbox, bytes_in, sandbox, time_to_file
from .workspace import BenchError, Options, Scene, progress, run

SET_SCALE = 0.03  # That of bench_export's set `island`.


def _peer_scale(options: Options) -> float:
    return min(options.scale, 0.1)


def race_pbrt(options: Options, report: Report) -> None:
    """Each reads the same files from the page cache, and is timed until it has written one pixel."""
    if not options.pbrt:
        progress("without --pbrt, the import is not compared with pbrt-v4's")
        return
    scale, threads = _peer_scale(options), options.threads
    with sandbox(options) as box:
        progress(f"island at {scale:g}: racing pbrt-v4")
        scene, output = box.write_demo(scale, "--no-wind"), box.folder / "pixel.pfm"
        motu = [options.program("motu"), "render", "--no-cache", "--threads", threads, "--crop", "0,0,1,1", "-o"]
        pbrt = [options.pbrt, "--quiet", "--nthreads", threads, "--pixelbounds", "0,1,0,1", "--outfile"]
        trials: dict[str, list[tuple[float, int]]] = {"motu": [], "pbrt-v4": []}
        for _ in range(options.repeats):
            for results, command in zip(trials.values(), [motu, pbrt], strict=True):
                output.unlink(missing_ok=True)
                results.append(time_to_file([*command, output, "--spp", 1, scene], output))
    rows: list[Row] = [
        {"renderer": name, "first_pixel_s": min(results)[0], "peak_GB": min(results)[1] / 1e9}
        for name, results in trials.items()
    ]
    report.add_table("island_pbrt", f"The island at scale {scale:g} as pbrt-v4", rows)
    for name, key in [("time", "first_pixel_s"), ("memory", "peak_GB")]:
        report.goals.append(Goal(f"first import: pbrt-v4's {name} over motu's", rows[1][key] / rows[0][key], 4))


def _open_when_read(pipe: Path) -> int:
    """A plain open would wait for ever on a peer that failed to start."""
    for _ in range(600):
        with suppress(OSError):
            descriptor = os.open(pipe, os.O_WRONLY | os.O_NONBLOCK)
            os.set_blocking(descriptor, True)
            return descriptor
        time.sleep(0.05)
    raise BenchError("the OSPRay peer did not open its scene")


def _ospray_build_seconds(box: Sandbox, flat: Path, summary: dict[str, Any]) -> float:
    """The peer reads its arrays from a pipe, so that the clock can start when it has them all in memory."""
    pipe = box.folder / "scene.flat"
    os.mkfifo(pipe)
    scene = Scene("island", box.folder, digest="", peer_digest="", **summary)
    with Ospray(replace(box.options, size=(8, 8)), scene) as ospray:
        with flat.open("rb") as source, os.fdopen(_open_when_read(pipe), "wb") as sink:
            shutil.copyfileobj(source, sink, 1 << 20)
        start = time.monotonic()
        frame_seconds = ospray.render(scene.cameras[0], 1, OsprayTuning("hdri"), box.picture)
        seconds = time.monotonic() - start - frame_seconds
    pipe.unlink()
    return seconds


def race_ospray(options: Options, report: Report) -> None:
    scale = _peer_scale(options)
    with sandbox(options) as box:
        progress(f"island at {scale:g}: racing OSPRay's build")
        exported = box.folder / "export"
        summary = json.loads(run(options.program("bench_export"), f"island:{scale / SET_SCALE}", exported))
        flat = (exported / "scene.flat").rename(box.folder / "arrays")
        shutil.rmtree(exported)
        ospray = min(_ospray_build_seconds(box, flat, summary) for _ in range(options.repeats))
        rows: list[Row] = [{"renderer": "OSPRay", "from": "arrays in memory", "GB": flat.stat().st_size / 1e9}]
        rows[0]["seconds"] = ospray
        for form in ["pbrt-v3", "pbrt-v4"]:
            scene = box.write_demo(scale, "--no-wind", form=form)
            loads = [box.render(scene, "--size", "8x8", "--spp", 1, cache="off") for _ in range(options.repeats)]
            seconds = min(stats["load_seconds"] for stats in loads)
            rows.append({"renderer": "motu", "from": form, "GB": bytes_in(scene.parent) / 1e9, "seconds": seconds})
            report.goals.append(Goal(f"first import of {form}, against OSPRay's build", seconds / ospray, 1, True))
            shutil.rmtree(scene.parent)
    report.add_table("island_ospray", f"The island at scale {scale:g}, until a ray can be traced", rows)
