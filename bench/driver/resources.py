"""How motu uses threads and memory."""

from .renderers import render_with_motu
from .report import Goal, Report, Row
from .workspace import Options, export, progress


def measure_scaling(options: Options, report: Report) -> None:
    """On the first view and target only: every render loads its scene again."""
    sources = options.sets + options.files + options.indoor
    scene = export(options, sources[0])
    camera, target = (options.cameras or scene.cameras)[0], options.targets[0]
    progress(f"{scene.name}/{camera}: rendering on one thread and on two")
    flags = {"camera": scene.camera_file(camera), "target": target, "spp": 8 * options.spp}
    seconds: dict[int, list[float]] = {1: [], 2: []}
    for _ in range(options.repeats):
        for threads, times in seconds.items():
            stats = render_with_motu(options, scene, options.work_file("trial.pfm"), threads=threads, **flags)
            times.append(stats["render_seconds"])
    one, two = min(seconds[1]), min(seconds[2])
    row = {"view": f"{scene.name}/{camera}", "target": target, "one_thread_s": one, "two_threads_s": two}
    report.add_table("scaling", "Two threads against one", [row | {"ratio": one / two}])
    report.goals.append(Goal("two threads against one", one / two, 1.9))


def measure_bytes(options: Options, report: Report) -> None:
    rows: list[Row] = []
    for source, budget in [("quads", 48), ("instances", 80)]:
        scene = export(options, source)
        progress(f"{scene.name}: packing")
        count: int = getattr(scene, source)
        packed = render_with_motu(options, scene, options.work_file("trial.pfm"), size="16x16", spp=1)["scene_bytes"]
        rows.append({"scene": source, "count": count, "scene_bytes": packed, "bytes_each": packed / count})
        report.goals.append(Goal(f"bytes for each of a million {source}", packed / count, budget, at_most=True))
    report.add_table("bytes", "The packed scene", rows)
