"""The options of a run, its programs, and the scenes and results that it keeps on disk."""

import hashlib
import json
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

PUBLIC_SCENES = Path(__file__).resolve().parents[3] / "shared" / "scenes"


class BenchError(Exception):
    """A failure that its message explains."""


@dataclass(frozen=True)
class Options:
    build: Path
    sets: list[str]  # Names of generated sets.
    files: list[str]  # pbrt files.
    indoor: list[str]  # pbrt files for the traversal section alone.
    targets: list[str]
    cameras: list[str]  # Empty for all.
    size: tuple[int, int]
    spp: int
    repeats: int
    threads: int
    cpu: str
    new_references: bool
    scale: float  # For the island and viewer sections.
    parts: list[str]
    pbrt: Path | None
    pbrt_v3: Path | None
    bpy: Path | None  # A Python that has it.
    only: list[str]  # Parts of the names of the pbrt and lod sections' scenes. Empty for all.
    cgroup: Path | None

    @property
    def size_text(self) -> str:
        return f"{self.size[0]}x{self.size[1]}"

    def wants(self, scene_name: str) -> bool:
        return not self.only or any(part in scene_name for part in self.only)

    def program(self, name: str) -> Path:
        return self.build / "bin" / name

    def work_file(self, *parts: str) -> Path:
        path = self.build.joinpath("bench-data", *parts)
        path.parent.mkdir(parents=True, exist_ok=True)
        return path


@dataclass(frozen=True)
class Scene:
    """A scene that bench_export has written for both renderers."""

    name: str
    folder: Path
    digest: str  # Of every file in the folder.
    peer_digest: str  # Of the file that OSPRay reads.
    cameras: list[str]
    quads: int
    instances: int
    constant_sky: bool
    principled: bool
    panels: int  # Hidden quad lights, which OSPRay is given.
    lamps: int  # Emitting triangles and points besides those.

    def camera_file(self, name: str) -> Path:
        """Unlike the camera in scene.pbrt, it keeps its width at any picture size, as the peer's does."""
        if name not in self.cameras:
            raise BenchError(f"{self.name} has no camera {name!r}; expected some of {','.join(self.cameras)}")
        return self.folder / "cameras" / f"{name}.json"


def progress(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def complete(*command: object, timeout: float | None = None) -> subprocess.CompletedProcess[str]:
    words = [str(word) for word in command]
    result = subprocess.run(words, capture_output=True, text=True, check=False, timeout=timeout)
    if result.returncode:
        raise BenchError(f"`{' '.join(words)}` ended with status {result.returncode}:\n{result.stderr.strip()}")
    return result


def run(*command: object) -> str:
    """Returns the command's standard output."""
    return complete(*command).stdout


def key_of(*values: object) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()[:16]


def digest_of(paths: Iterable[Path]) -> str:
    def digest(path: Path) -> str:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    return key_of(*(digest(path) for path in sorted(paths) if path.is_file()))


def cached(path: Path, make: Callable[[Path], object], renew: bool = False) -> Path:
    """Has `make` write the file if there is none. An interrupted `make` leaves nothing under the final name."""
    if renew or not path.exists():
        unfinished = path.with_stem("unfinished")
        make(unfinished)
        unfinished.rename(path)
    return path


def name_of(source: str) -> str:
    """Scene files often share a name, so theirs include the folder's."""
    path = Path(source)
    return f"{path.parent.name}-{path.name.split('.')[0]}" if path.is_absolute() else source


def export(options: Options, source: str) -> Scene:
    """A generated set is written again only when its generator has changed. A file always is."""
    name, exporter = name_of(source), options.program("bench_export")
    folder = options.work_file("scenes", name)

    def write(summary_file: Path) -> None:
        progress(f"{name}: writing the scene")
        summary: dict[str, Any] = json.loads(run(exporter, source, folder))
        digests = {"digest": digest_of(folder.rglob("*")), "peer_digest": digest_of([folder / "scene.flat"])}
        summary_file.write_text(json.dumps(summary | digests))

    summary_file = folder / f"{digest_of([exporter])}.json"
    if folder.exists() and (Path(source).is_absolute() or not summary_file.exists()):
        shutil.rmtree(folder)
    return Scene(name, folder, **json.loads(cached(summary_file, write).read_text()))
