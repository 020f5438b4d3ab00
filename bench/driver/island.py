"""The whole island: writing, importing, reopening and rendering it, all through the command line."""

import json
import time
from dataclasses import dataclass, field
from statistics import geometric_mean

from . import island_peers
from .report import Goal, Report, Row
from .sandbox import Sandbox, bytes_in, memory_cgroup, sandbox
from .workspace import BenchError, Options, progress

CAMERAS = "shot,beach,palms,birdseye"
GB = 1e9


@dataclass
class Figures:
    """Of one island, by the names that its table gives them."""

    counts: dict[str, int] = field(default_factory=dict)
    values: dict[str, float] = field(default_factory=dict)


def _large_size(options: Options) -> str:
    """A small picture would touch little of the scene."""
    return f"{4 * options.size[0]}x{4 * options.size[1]}"


def _counts(box: Sandbox, scene: object) -> dict[str, int]:
    info = json.loads(box.motu("info", scene, "--json"))
    unique = {f"unique {kind}": info["unique"][kind] for kind in ["quads", "shapes", "curve_segments"]}
    counts = {"instances": info["instances"], **unique, "instanced quads": info["instanced"]["quads"]}
    return {name.replace("_", " "): round(count) for name, count in counts.items()} | {"objects": len(info["objects"])}


def nanoseconds_a_ray(box: Sandbox, scene: object) -> float:
    frames = ["--camera", CAMERAS, "--size", _large_size(box.options), "--warmup", 2, "--measure", box.options.repeats]
    views = json.loads(box.motu("bench", scene, *frames, "--no-denoise", "--json"))["cameras"]
    return geometric_mean(1e9 / view["rays_per_second"] for view in views)


def _render_within_half(box: Sandbox, scene: object, flags: list[object], expected: bytes) -> float:
    """The seconds that it takes from a cold page cache, or infinity if it fails."""
    assert box.options.cgroup
    box.evict_cache()
    try:
        with memory_cgroup(box.options.cgroup, bytes_in(box.cache) // 2) as group:
            seconds: float = box.render(scene, *flags, cache="hit", cgroup=group)["wall_seconds"]
    except (BenchError, OSError) as error:
        progress(f"the render in a cgroup failed: {error}")
        return float("inf")
    if box.picture.read_bytes() != expected:
        raise BenchError("the render in a cgroup gave another picture")
    return seconds


def _measure_scale(options: Options, scale: float, in_cgroup: bool) -> Figures:
    figures = Figures()
    values = figures.values

    def note(name: str, value: float) -> None:
        values[name] = float(value)
        progress(f"island at {scale:g}: {name} = {value:.4g}")

    small: list[object] = ["--size", options.size_text, "--spp", 1]
    large: list[object] = ["--size", _large_size(options), "--spp", options.spp]
    with sandbox(options) as box:
        progress(f"island at {scale:g}: writing")
        start = time.monotonic()
        scene = box.write_demo(scale)
        note("writing, s", time.monotonic() - start)
        note("files, GB", bytes_in(scene.parent) / GB)

        first = box.render(scene, *small, cache="miss")
        uncached = box.picture.read_bytes()
        note("first import, s", first["load_seconds"])
        note("first import until the cache is written, s", first["wall_seconds"])
        note("first import, peak GB", first["peak_bytes"] / GB)
        note("packed scene, GB", first["scene_bytes"] / GB)
        note("cache entry, GB", bytes_in(box.cache) / GB)

        box.evict_cache()
        note("reopening cold, s", box.render(scene, *small, cache="hit")["load_seconds"])
        note("cached bits differ", box.picture.read_bytes() != uncached)
        box.evict_cache()
        note("render from a cold disk, s", box.render(scene, *large, cache="hit")["wall_seconds"])
        usual = box.render(scene, *large, cache="hit")
        picture = box.picture.read_bytes()
        note("render, s", usual["wall_seconds"])
        note("render, peak GB", usual["peak_bytes"] / GB)
        note("render, texture cache GB", usual["texture_cache"]["peak_bytes"] / GB)

        reopened = [box.render(scene, "--size", "8x8", "--spp", 1, cache="hit") for _ in range(options.repeats)]
        note("reopening warm, s", min(stats["load_seconds"] for stats in reopened))
        note("reopening warm until 8x8 pixels are written, s", min(stats["wall_seconds"] for stats in reopened))
        note("time for a ray, ns", nanoseconds_a_ray(box, scene))
        if in_cgroup:
            note("render cold in half the memory, s", _render_within_half(box, scene, large, picture))

        figures.counts = _counts(box, scene) | {
            "Ptex files": len(list(scene.parent.rglob("*.ptx"))),
            "scene files": len(list(scene.parent.rglob("*.pbrt"))),
        }
    return figures


def _measure_size(options: Options, report: Report) -> None:
    scales = [options.scale / 10, options.scale]
    tenth, full = (_measure_scale(options, s, s == options.scale and options.cgroup is not None) for s in scales)
    small, large = (f"scale {scale:g}" for scale in scales)
    rows: list[Row] = [{"measure": k, small: f"{tenth.counts[k]:,}", large: f"{n:,}"} for k, n in full.counts.items()]
    rows += [{"measure": k, small: tenth.values.get(k, ""), large: value} for k, value in full.values.items()]
    report.add_table("island", f"The island as pbrt-v4; renders are {_large_size(options)}, {options.spp} spp", rows)

    values = full.values
    goals: list[tuple[str, float, float]] = [
        (name, values[name], bound)
        for name, bound in [
            ("writing, s", 300),
            ("files, GB", 20),
            ("first import, peak GB", 12),
            ("reopening warm, s", 1),
            ("cached bits differ", 0),
        ]
    ]
    besides_textures = values["render, peak GB"] - values["render, texture cache GB"]
    goals.append(("render, peak GB besides the texture cache", besides_textures, 8))
    for name, bound in [("first import, s", 12), ("first import, peak GB", 12), ("time for a ray, ns", 1.3)]:
        goals.append((f"growth from a tenth: {name}", values[name] / tenth.values[name], bound))
    if options.cgroup:
        slowdown = values["render cold in half the memory, s"] / values["render, s"]
        goals.append(("render cold in half the memory, against the usual time", slowdown, 5))
    else:
        progress("without --cgroup, the render in half the memory is not measured")
    for name, value, bound in goals:
        report.goals.append(Goal(f"island at {options.scale:g}: {name}", value, bound, at_most=True))


def _measure_spheres(options: Options, report: Report) -> None:
    def grid(count: int, pitch: int, directive: str) -> str:
        places = (f"{i % 100 * pitch} {i // 100 * pitch} 0" for i in range(count))
        return "".join(f"AttributeBegin Translate {place} {directive} AttributeEnd\n" for place in places)

    rows: list[Row] = []
    with sandbox(options) as box:
        scene = box.folder / "spheres.pbrt"
        for spheres, instances in [(10_000, 1), (1, 10_000), (10_000, 10_000)]:
            group, copies = grid(spheres, 3, 'Shape "sphere"'), grid(instances, 300, 'ObjectInstance "group"')
            scene.write_text(f'WorldBegin\nLightSource "infinite"\nObjectBegin "group"\n{group}ObjectEnd\n{copies}')
            loads = [box.render(scene, "--size", "8x8", "--spp", 1, cache="off") for _ in range(3 * options.repeats)]
            milliseconds = 1e3 * min(stats["load_seconds"] for stats in loads)
            rows.append({"spheres": spheres, "instances": instances, "load_ms": milliseconds})
    report.add_table("island_spheres", "Instances of a group of spheres", rows)
    ratio = rows[2]["load_ms"] / (rows[0]["load_ms"] + rows[1]["load_ms"])
    report.goals.append(Goal("10,000 instances of 10,000 spheres, against the sum of each", ratio, 2, at_most=True))


def _measure_dense(options: Options, report: Report) -> None:
    """Generated in memory, since the files would take 50 GB. So its Ptex files are in memory too."""
    scene = f"demo:{options.scale:g}:dense"
    progress(f"{scene}: loading")
    with sandbox(options) as box:
        try:
            stats = box.render(scene, "--size", _large_size(options), "--spp", 1, cache="miss")
        except BenchError as error:
            progress(str(error))
            report.goals.append(Goal(f"{scene} renders", 0, 1))
            return
        row: Row = {name: f"{count:,}" for name, count in _counts(box, scene).items()}
    row |= {"generating_and_loading_s": stats["load_seconds"], "peak_GB": stats["peak_bytes"] / GB}
    row |= {"packed_GB": stats["scene_bytes"] / GB, "ns_a_ray": 1e9 * stats["render_seconds"] / stats["rays"]}
    report.add_table("island_dense", scene, [row])
    report.goals.append(Goal(f"{scene} renders", 1, 1))


PARTS = {
    "size": _measure_size,
    "pbrt": island_peers.race_pbrt,
    "ospray": island_peers.race_ospray,
    "spheres": _measure_spheres,
    "dense": _measure_dense,
}


def measure(options: Options, report: Report) -> None:
    for part in options.parts:
        PARTS[part](options, report)
