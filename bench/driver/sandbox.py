"""motu with a folder and a scene cache of its own, which go when the measurement ends."""

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .workspace import BenchError, Options, run

Stats = dict[str, Any]


def bytes_in(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


@dataclass(frozen=True)
class Sandbox:
    options: Options
    folder: Path
    launcher: tuple[str, ...] = ()  # Such as mpiexec and its options.

    @property
    def cache(self) -> Path:
        return self.folder / "cache"

    @property
    def scene_folder(self) -> Path:
        return self.folder / "scene"

    @property
    def picture(self) -> Path:
        """That of the last render."""
        return self.folder / "picture.pfm"

    def command(self, *words: object, cgroup: Path | None = None) -> list[str]:
        join = ["sh", "-c", 'echo $$ > "$0" && exec "$@"', cgroup / "cgroup.procs"] if cgroup else []
        settings = [f"MOTU_CACHE_DIR={self.cache}", "MOTU_CACHE_GB=1000", "MOTU_CACHE_MIN_SECONDS=0"]
        program = ["env", "-u", "MOTU_SHARED_CACHE_DIR", *settings, *self.launcher, self.options.program("motu")]
        # On all cores motu chooses for itself, which for a paged scene is several threads a core.
        threads = ["--threads", self.options.threads] * (self.options.threads != len(os.sched_getaffinity(0)))
        return [str(word) for word in [*join, *program, *words, *threads]]

    def motu(self, *words: object, cgroup: Path | None = None) -> str:
        return run(*self.command(*words, cgroup=cgroup))

    def write_demo(self, scale: float, *flags: str, form: str = "pbrt-v4") -> Path:
        self.motu("demo", self.scene_folder, "--scale", scale, "--format", form, *flags)
        return self.scene_folder / ("usd/island.usda" if form == "usd" else "island.pbrt")

    def render(self, scene: object, *flags: object, cache: str, cgroup: Path | None = None) -> Stats:
        """What --stats wrote, and the `wall_seconds` of the process. `cache` is what must become of the cache."""
        file, start = self.folder / "stats.json", time.monotonic()
        uncached = ["--no-cache"] * (cache == "off")
        self.motu("render", scene, "-o", self.picture, "--stats", file, *flags, *uncached, cgroup=cgroup)
        stats: Stats = json.loads(file.read_text()) | {"wall_seconds": time.monotonic() - start}
        if stats["cache"] != cache:
            raise BenchError(f"the cache of {scene} was {stats['cache']!r}; expected {cache!r}. Is the disk full?")
        return stats

    def evict_cache(self) -> None:
        """Drops the scene cache's files, and no others, from the page cache."""
        for path in filter(Path.is_file, self.cache.rglob("*")):
            with path.open("rb") as file:
                os.fsync(file.fileno())
                os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


@contextmanager
def sandbox(options: Options) -> Iterator[Sandbox]:
    with tempfile.TemporaryDirectory(prefix="island-", dir=options.work_file("stats.json").parent) as folder:
        yield Sandbox(options, Path(folder))


@contextmanager
def memory_cgroup(parent: Path, limit: int) -> Iterator[Path]:
    """A new cgroup, of either version, whose memory and page cache together stay within `limit` bytes."""
    group = parent / f"motu-bench-{os.getpid()}"
    group.mkdir()
    try:
        (group / ("memory.max" if (group / "memory.max").exists() else "memory.limit_in_bytes")).write_text(str(limit))
        yield group
    finally:
        group.rmdir()


def time_to_file(command: list[object], output: Path) -> tuple[float, int]:
    """The seconds until the command creates `output`, and its peak resident bytes."""
    words, start, seconds = [str(word) for word in command], time.monotonic(), 0.0
    with tempfile.TemporaryFile("w+") as log, subprocess.Popen(words, stdout=log, stderr=log) as process:
        while True:
            ended, status, usage = os.wait4(process.pid, os.WNOHANG)
            if not seconds and output.exists():
                seconds = time.monotonic() - start
            if ended:
                break
            time.sleep(0.01)
        if status or not seconds:
            log.seek(0)
            code = os.waitstatus_to_exitcode(status)
            raise BenchError(f"`{' '.join(words)}` ended with status {code} and no picture:\n{log.read()[-2000:]}")
    return seconds, 1024 * usage.ru_maxrss
