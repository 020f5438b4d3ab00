"""How motu uses threads and memory."""

from statistics import median

from .renderers import render_with_motu
from .report import Goal, Report, Row
from .workspace import Options, export, progress


def measure_scaling(options: Options, report: Report) -> None:
    """On the first view and target only: every render loads its scene again."""
    sources = options.sets + options.files + options.indoor
    scene = export(options, sources[0])
    camera, target = (options.cameras or scene.cameras)[0], options.targets[0]
    progress(f"{scene.name}/{camera}: rendering on one thread and on two")
    flags = {"camera": scene.camera_file(camera), "target": target, "spp": 4 * options.spp}
    seconds: dict[int, list[float]] = {1: [], 2: []}
    for _ in range(3 * options.repeats):
        for threads, times in seconds.items():
            stats = render_with_motu(options, scene, options.work_file("trial.pfm"), threads=threads, **flags)
            times.append(stats["render_seconds"])
    # The best times would not do: a shared host leaves one core alone more often than both.
    ratios = [one / two for one, two in zip(seconds[1], seconds[2], strict=True)]
    row: Row = {"view": f"{scene.name}/{camera}", "target": target, "pairs": len(ratios)}
    row |= {"least": min(ratios), "median": median(ratios), "most": max(ratios)}
    report.add_table("scaling", "Two threads against one", [row])
    report.goals.append(Goal("two threads against one, median", median(ratios), 1.9))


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
