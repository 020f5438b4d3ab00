"""The Hydra delegate: what an edit costs among a million instances, and its speed beside the command line's."""

import json
import sys
from pathlib import Path
from statistics import median

from .report import Goal, Report, Row
from .sandbox import sandbox
from .workspace import Options, progress, run

INSTANCES = 1_000_000
WIDTH, HEIGHT, SAMPLES = 640, 360, 32
# Those that have a target. The others are listed for what they show.
QUICK_EDITS = ["move a mesh", "move one point", "a material's colour", "a lamp's colour", "move a lamp", "turn the sun"]


def measure(options: Options, report: Report) -> None:
    def host(*words: object) -> str:
        """In a process of its own, as USD reads its environment once."""
        settings = [f"PXR_PLUGINPATH_NAME={options.build / 'hydra'}", f"PXR_WORK_THREAD_LIMIT={options.threads}"]
        return run("env", *settings, sys.executable, Path(__file__).with_name("hydra_host.py"), *words)

    with sandbox(options) as box:
        stage = box.folder / "meadow.usdc"
        progress("hydra: writing the stage")
        host("write", stage, INSTANCES, WIDTH, HEIGHT, SAMPLES)

        progress("hydra: editing")
        rows: list[Row] = []
        for change, trials in json.loads(host("edit", stage)).items():
            delegate = [1e3 * trial["delegate"] for trial in trials]
            whole = median(1e3 * trial["whole"] for trial in trials)
            rows.append(
                {"change": change, "median_ms": median(delegate), "most_ms": max(delegate), "with_USD_ms": whole}
            )
            if change in QUICK_EDITS:
                report.goals.append(Goal(f"hydra: {change}, median ms", median(delegate), 10, at_most=True))
        report.add_table("hydra_edits", f"In the delegate, among {INSTANCES:,} instances, while it renders", rows)

        progress("hydra: rendering")
        seconds: dict[str, list[float]] = {"motu render": [], "batch": [], "interactive": []}
        for _ in range(options.repeats):
            seconds["motu render"].append(box.render(stage, cache="off")["render_seconds"])
            for mode in ["batch", "interactive"]:
                seconds[mode].append(json.loads(host(mode, stage)))
        own = min(seconds["motu render"])
        rows = [{"through": way, "seconds": min(times), "ratio": min(times) / own} for way, times in seconds.items()]
        report.add_table("hydra_rendering", f"The same stage at {WIDTH}x{HEIGHT} with {SAMPLES} samples", rows)
        for row in rows[1:]:
            report.goals.append(
                Goal(f"hydra: {row['through']} time over motu render's", row["ratio"], 1.05, at_most=True)
            )
