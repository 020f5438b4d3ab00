"""Ranks on this machine against one process, and a model of more nodes. See docs/benchmarks.md."""

import json
import os
import re
import subprocess
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from statistics import median

from .report import Goal, Report, Row
from .sandbox import Sandbox, sandbox
from .viewer import TRIALS, WINDOW, Artist
from .viewer_client import viewer
from .workspace import BenchError, Options, progress, run


def _ranks(box: Sandbox, count: int) -> Sandbox:
    """Of one thread each, talking as the nodes of a cluster with fault tolerance do."""
    launcher = ["mpiexec", "-n", str(count), "--oversubscribe", "--bind-to", "none", "--with-ft", "ulfm"]
    launcher += ["--mca", "pml", "ob1", "--mca", "btl", "tcp,self", "--mca", "btl_tcp_if_include", "lo"]
    launcher += ["--allow-run-as-root"] * (os.geteuid() == 0)
    return replace(box, launcher=tuple(launcher), options=replace(box.options, threads=1))


def _proportional_bytes(pid: int) -> int:
    """Of a process and all below it."""
    total = 0
    with suppress(OSError):  # It has just ended.
        if match := re.search(r"^Pss: +(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text(), re.MULTILINE):
            total += 1024 * int(match[1])
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            total += sum(_proportional_bytes(int(child)) for child in children.read_text().split())
    return total


def _peak_proportional_bytes(command: list[str]) -> int:
    peak = 0
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        while process.poll() is None:
            peak = max(peak, _proportional_bytes(process.pid))
            time.sleep(0.5)
        if process.returncode:
            raise BenchError(f"`{' '.join(command)}` failed:\n{process.communicate()[1][-2000:]}")
    return peak


def _measure_speed(one: Sandbox, scene: str, report: Report) -> None:
    flags = ["--size", WINDOW, "--spp", 8, "--max-depth", 5]
    rows: list[Row] = []
    for _ in range(2 * one.options.repeats - 1):
        progress("cluster: one process of two threads, then two ranks of one")
        alone = one.render(scene, *flags, cache="hit")
        picture = one.picture.read_bytes()
        spread = _ranks(one, 2).render(scene, *flags, cache="hit")
        if one.picture.read_bytes() != picture:
            raise BenchError("two ranks gave another picture than one process")
        row = {"process_seconds": alone["render_seconds"], "ranks_seconds": spread["render_seconds"]}
        row["speed"] = alone["render_seconds"] / spread["render_seconds"]
        row["rays_traced_twice"] = spread["rays"] / alone["rays"] - 1
        rows.append(row | {"process_wall": alone["wall_seconds"], "ranks_wall": spread["wall_seconds"]})
    report.add_table("cluster_speed", f"Two ranks against two threads on {scene}", rows)
    report.goals.append(Goal("two ranks against two threads, median", median(row["speed"] for row in rows), 0.95))


def _measure_memory(one: Sandbox, scene: str, report: Report) -> None:
    progress("cluster: the memory of one process, then of four ranks and their launcher")
    words = ["render", scene, "-o", one.picture, "--size", WINDOW, "--spp", 8, "--max-depth", 5]
    alone, spread = (_peak_proportional_bytes(box.command(*words)) for box in (one, _ranks(one, 4)))
    row: Row = {"one_process_GB": alone / 1e9, "four_ranks_GB": spread / 1e9, "ratio": spread / alone}
    report.add_table("cluster_memory", f"Peak proportional set size on {scene}", [row])
    report.goals.append(Goal("memory of four ranks against one", spread / alone, 1.3, at_most=True))


def _measure_viewer(one: Sandbox, scene: str, report: Report) -> None:
    rows: list[Row] = []
    for name, box in [("one process", one), ("two ranks", _ranks(one, 2))]:
        progress(f"cluster: the viewer on {name}")
        with viewer(box, scene, "--size", WINDOW) as client:
            artist, row = Artist(client), Row(on=name)
            for change in (artist.move_camera, artist.recolor_material):
                waits = []
                for _ in range(TRIALS):
                    client.listen(0.1)
                    (kind, members), start = change(), time.monotonic()
                    waits.append(client.frame_of(client.ask(kind, **members)["view"])["arrived"] - start)
                row[f"{change.__name__}_ms"] = 1e3 * median(waits)
            rows.append(row | {"first_frame_width": client.frames[-1]["width"]})
    report.add_table("cluster_viewer", "From a request to its first frame, median", rows)


def measure(options: Options, report: Report) -> None:
    scene = f"demo:{options.scale:g}"
    with sandbox(replace(options, threads=2)) as one:
        progress(f"cluster: importing {scene}")
        one.render(scene, "--size", "16x16", "--spp", 1, cache="miss")
        _measure_speed(one, scene, report)
        _measure_memory(one, scene, report)
        _measure_viewer(one, scene, report)
        progress("cluster: the model")
        model = json.loads(run("env", f"MOTU_CACHE_DIR={one.cache}", options.program("bench_cluster_model"), scene))
    report.add_table("cluster_model", model["caption"], model["rows"])
