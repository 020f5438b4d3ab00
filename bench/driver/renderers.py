"""motu through its command line, and OSPRay through the peer program."""

import json
import subprocess
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

from .workspace import BenchError, Options, Scene, run

MAX_DEPTH = 5


def render_file_with_motu(options: Options, file: Path, output: Path, **flags: object) -> dict[str, Any]:
    """Returns what --stats wrote."""
    stats = options.work_file("stats.json")
    defaults = {"threads": options.threads, "stats": stats}
    words = [word for name, value in (defaults | flags).items() for word in (f"--{name}", value)]
    run(options.program("motu"), "render", file, "-o", output, "--no-cache", *words)
    result: dict[str, Any] = json.loads(stats.read_text())
    return result


def render_with_motu(options: Options, scene: Scene, output: Path, **flags: object) -> dict[str, Any]:
    """At the run's size and the usual depth, unless `flags` say otherwise."""
    defaults: dict[str, object] = {"size": options.size_text, "max-depth": MAX_DEPTH}
    return render_file_with_motu(options, scene.folder / "scene.pbrt", output, **(defaults | flags))


@dataclass(frozen=True)
class OsprayTuning:
    """The settings that change OSPRay's speed and noise, but not its picture."""

    sky: str  # "ambient" or "hdri".
    roulette_path_length: int = MAX_DEPTH
    light_samples: int = -1  # At the first bounce; -1 is as many as there are lights.
    limit_indirect: bool = True  # One light sample at later bounces.
    one_frame: bool = True  # All samples in one frame, or one sample a frame.

    def __str__(self) -> str:
        return " ".join(f"{name}={value}" for name, value in asdict(self).items())


class Ospray:
    """Holds one scene in a peer process, which sleeps while motu renders."""

    def __init__(self, options: Options, scene: Scene) -> None:
        self._size = options.size
        self._cameras = scene.cameras
        peer = options.build / "ospray-peer" / "ospray_peer"
        self._process = subprocess.Popen(
            [str(peer), f"--osp:num-threads={options.threads}", str(scene.folder / "scene.flat")],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        self._process.wait()

    def render(self, camera: str, spp: int, tuning: OsprayTuning, output: Path, reference: bool = False) -> float:
        """Returns the seconds that rendering took. A reference's samples are independent of any other render's."""
        request = {
            "camera": self._cameras.index(camera),
            "width": self._size[0],
            "height": self._size[1],
            "frames": 1 if tuning.one_frame else spp,
            "pixelSamples": spp if tuning.one_frame else 1,
            "maxPathLength": MAX_DEPTH,
            "roulettePathLength": tuning.roulette_path_length,
            "lightSamples": tuning.light_samples,
            "limitIndirectLightSamples": tuning.limit_indirect,
            "sky": tuning.sky,
            "reference": reference,
            "output": str(output),
        }
        assert self._process.stdin and self._process.stdout
        print(json.dumps(request), file=self._process.stdin, flush=True)
        reply = self._process.stdout.readline()
        if not reply:
            raise BenchError(f"the OSPRay peer ended with status {self._process.wait()}")
        return float(reply)
