"""Rays a second against Embree, from bench_traversal."""

import json
from statistics import geometric_mean

from .report import Goal, Report, Row
from .workspace import Options, name_of, progress, run


def _trace(options: Options, source: str) -> list[Row]:
    progress(f"{name_of(source)}: tracing")
    results = options.work_file("traversal.json")
    flags = ["--size", options.size_text, "--repeats", options.repeats, "--json", results]
    flags += [f"--target={target}" for target in options.targets] + [f"--camera={c}" for c in options.cameras]
    run(options.program("bench_traversal"), source, *flags)
    return [view | {"scene": name_of(source)} for view in json.loads(results.read_text())]


def _ratio(view: Row, kind: str = "overall") -> float:
    return float(view["motu"][kind] / view["embree"][kind]) if view["embree"][kind] else 0.0


def _speed_row(view: Row) -> Row:
    return {
        "view": f"{view['scene']}/{view['camera']}",
        "target": view["target"],
        "Embree_Mray/s": view["embree"]["overall"],
        "motu_Mray/s": view["motu"]["overall"],
        **{f"{kind}_ratio": _ratio(view, kind) for kind in ("camera", "bounce", "shadow")},
        "ratio": _ratio(view),
        "differ_%": 100 * view["differing"],
    }


def _build_row(view: Row) -> Row:
    return {
        "scene": view["scene"],
        "Embree_CPU-s": view["embree_build_seconds"],
        "motu_CPU-s": view["motu_build_seconds"],
        "Embree_MB": round(view["embree_bytes"] / 1e6),
        "motu_MB": round(view["motu_bytes"] / 1e6),
    }


def measure(options: Options, report: Report) -> None:
    outdoor, others = (
        [view for source in sources for view in _trace(options, source)]
        for sources in (options.sets, options.indoor + options.files)
    )
    views = sorted(outdoor + others, key=lambda view: options.targets.index(view["target"]))
    report.add_table("traversal", "Traversal against Embree, on one thread", [_speed_row(view) for view in views])
    builds = {view["scene"]: _build_row(view) for view in views if view["target"] == options.targets[0]}
    report.add_table("builds", "Building the trees", list(builds.values()))

    for target in options.targets:
        if ratios := [_ratio(view) for view in outdoor if view["target"] == target]:
            report.goals.append(Goal(f"traversal, {target}, geometric mean of the sets", geometric_mean(ratios), 2))
        if ratios := [_ratio(view) for view in others if view["target"] == target]:
            report.goals.append(Goal(f"traversal, {target}, worst scene file", min(ratios), 1))
