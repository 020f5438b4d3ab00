"""Runs motu and its peers in turn on the same scenes, and prints the ratios."""

import argparse
import json
import os
import platform
import re
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from . import (
    bake,
    cluster,
    efficiency,
    features,
    hydra,
    island,
    lod,
    pbrt_agreement,
    pbrt_efficiency,
    resources,
    shot,
    traversal,
    usd,
    viewer,
)
from .report import Report
from .workspace import PUBLIC_SCENES, BenchError, Options

SECTIONS: dict[str, Callable[[Options, Report], None]] = {
    "traversal": traversal.measure,
    "efficiency": efficiency.measure,
    "scaling": resources.measure_scaling,
    "bytes": resources.measure_bytes,
    **{name: partial(features.measure, name) for name in features.NAMES},
    "island": island.measure,
    "usd": usd.measure,
    "shot": shot.measure,
    "hydra": hydra.measure,
    "viewer": viewer.measure,
    "cluster": cluster.measure,
    "lod": lod.measure,
    "bake": bake.measure,
    "pbrt-agreement": pbrt_agreement.measure,
    "pbrt-efficiency": pbrt_efficiency.measure,
}
USUAL_SECTIONS = list(SECTIONS)[: list(SECTIONS).index("island")]
SETS = ["leaves", "needles", "pebbles", "far", "island"]
INDOOR_FILES = ["classroom/scene-v4.pbrt", "dining-room/scene_pt.pbrt", "coffee/scene-v4.pbrt"]


def cpu_field(name: str) -> str:
    match = re.search(rf"^{name}\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return match[1] if match else ""


def cpu_name() -> str:
    """Virtual machines often hide the model's name, but not its numbers."""
    name = cpu_field("model name")
    return f"{name} (family {cpu_field('cpu family')}, model {cpu_field('model')})" if name else platform.machine()


def default_targets() -> list[str]:
    flags = cpu_field("flags").split()
    return [target for target, flag in [("avx512", "avx512vl"), ("avx2", "avx2")] if flag in flags] or ["portable"]


def names(text: str) -> list[str]:
    return text.split(",")


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of 1 or more")
    return int(text)


def size(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d+)x(\d+)", text)
    if not match or not all(8 <= int(side) <= 4096 for side in match.groups()):
        raise argparse.ArgumentTypeError(f"{text!r} is not WxH, with sides from 8 to 4096")
    return int(match[1]), int(match[2])


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    add = parser.add_argument
    add("files", nargs="*", type=Path, metavar="FILE.pbrt", help="scenes to measure; add --sets to keep the sets too")
    add("--sections", type=names, default=USUAL_SECTIONS, help=f"of {','.join(SECTIONS)}; default: those before island")
    add("--sets", type=names, help=f"some of {','.join(SETS)},indoor; NAME:0.1 has a tenth of the instances")
    add("--cameras", type=names, default=[], help="some of one scene's cameras")
    add("--targets", type=names, default=default_targets(), help="some of avx512,avx2,portable")
    add("--size", type=size, default="320x136", metavar="WxH", help="default: %(default)s")
    add("--spp", type=positive, default=8, help="samples a pixel; default: %(default)s")
    add("--repeats", type=positive, default=3, help="default: %(default)s")
    add("--threads", type=positive, default=len(os.sched_getaffinity(0)), help="default: %(default)s")
    add("--new-references", action="store_true", help="render motu's references again")
    add("--scale", type=float, default=1.0, help="of the demo in the later sections, 0.001 to 4; default: 1")
    add(
        "--parts",
        type=names,
        default=list(island.PARTS),
        help=f"of the island section: some of {','.join(island.PARTS)}",
    )
    add("--pbrt", type=Path, metavar="PROGRAM", help="pbrt-v4, for the island and pbrt sections")
    add("--pbrt-v3", type=Path, metavar="PROGRAM", help="pbrt-v3, for the pbrt sections")
    add("--bpy", type=Path, metavar="PYTHON", help="a Python that has bpy, for the bake section")
    add("--only", type=names, default=[], metavar="PARTS", help="the pbrt and lod scenes whose names hold one of these")
    add("--cgroup", type=Path, metavar="FOLDER", help="a memory cgroup for the island section to make its own in")
    add("--json", type=Path, metavar="FILE", help="default: build/bench-data/results.json")
    add("--build", type=Path, required=True, help=argparse.SUPPRESS)
    arguments = parser.parse_args()

    if arguments.sets is None:
        arguments.sets = [] if arguments.files else SETS + ["indoor"] * PUBLIC_SCENES.is_dir()
    for option, given, known in [
        ("--sections", arguments.sections, list(SECTIONS)),
        ("--parts", arguments.parts, list(island.PARTS)),
        ("--sets", [name.split(":")[0] for name in arguments.sets], [*SETS, "indoor"]),
        ("--targets", arguments.targets, sorted({*default_targets(), "portable"})),
    ]:
        if unknown := [name for name in given if name not in known]:
            parser.error(f"{option} has {unknown[0]!r}; expected some of {','.join(known)}")
    if not 0.001 <= arguments.scale <= 4:
        parser.error(f"--scale is {arguments.scale}; expected 0.001 to 4")
    if arguments.cgroup and not (arguments.cgroup / "cgroup.procs").exists():
        parser.error(f"--cgroup is {arguments.cgroup}, which is not a cgroup")
    for file in filter(None, [*arguments.files, arguments.pbrt, arguments.pbrt_v3, arguments.bpy]):
        if not file.is_file():
            parser.error(f"{file} is not a file")
    if arguments.json and not arguments.json.parent.is_dir():
        parser.error(f"--json is {arguments.json}, whose folder does not exist")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    options = Options(
        build=arguments.build.resolve(),
        sets=[name for name in arguments.sets if name != "indoor"],
        files=[str(file.resolve()) for file in arguments.files],
        indoor=[str(PUBLIC_SCENES / file) for file in INDOOR_FILES if "indoor" in arguments.sets],
        targets=arguments.targets,
        cameras=arguments.cameras,
        size=arguments.size,
        spp=arguments.spp,
        repeats=arguments.repeats,
        threads=arguments.threads,
        cpu=cpu_name(),
        new_references=arguments.new_references,
        scale=arguments.scale,
        parts=arguments.parts,
        pbrt=arguments.pbrt and arguments.pbrt.resolve(),
        pbrt_v3=arguments.pbrt_v3 and arguments.pbrt_v3.resolve(),
        bpy=arguments.bpy and arguments.bpy.absolute(),  # Following its link would leave a virtual environment.
        only=arguments.only,
        cgroup=arguments.cgroup,
    )
    print(f"{options.cpu}, {options.threads} threads, {options.size_text}, best of {options.repeats}", flush=True)
    report = Report()
    for section in arguments.sections:
        SECTIONS[section](options, report)
    report.add_table("goals", "Goals", [goal.row() for goal in report.goals])
    results = arguments.json or options.work_file("results.json")
    results.write_text(json.dumps({"options": vars(options)} | report.tables, indent=1, default=str))


if __name__ == "__main__":
    try:
        main()
    except BenchError as error:
        sys.exit(f"bench/run: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
