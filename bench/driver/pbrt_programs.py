"""pbrt-v3 and pbrt-v4 through their command lines. Their own logs say when rendering began and ended."""

import re
from dataclasses import dataclass
from pathlib import Path

from .workspace import BenchError, Options, complete, progress

DAY = 24 * 3600


@dataclass(frozen=True)
class Pbrt:
    version: int
    program: Path
    threads: int

    @property
    def name(self) -> str:
        return f"pbrt-v{self.version}"

    def render(self, scene: Path, output: Path, seed: int = 0, timeout: float | None = None) -> float:
        """Returns the seconds between building the scene and writing the picture. pbrt-v3 has no seed."""
        output.unlink(missing_ok=True)
        flags = (
            ["--logtostderr", "--minloglevel", 0] if self.version == 3 else ["--log-level", "verbose", "--seed", seed]
        )
        # Without --quiet, pbrt-v4 would wait up to a quarter of a second for its progress bar.
        command = [self.program, "--quiet", "--nthreads", self.threads, "--outfile", output, *flags, scene]
        log = complete(*command, timeout=timeout).stderr
        start, end = self._times(log)
        if not (start and end and output.exists()):
            raise BenchError(f"{self.name} did not render {scene}:\n{log[-2000:]}")
        return (end[0] - start[0]) % DAY

    def _times(self, log: str) -> tuple[list[float], list[float]]:
        def seconds(clock: str) -> float:
            return sum(float(part) * 60.0**power for power, part in enumerate(reversed(clock.split(":"))))

        def times(message: str) -> list[float]:
            clock = r"^I\d+ ([\d:.]+)" if self.version == 3 else r"@ *([\d.]+)s"
            return [seconds(found) for found in re.findall(rf"{clock}.*{message}", log, re.MULTILINE)]

        if self.version == 3:
            return times("Starting image tile"), times("Rendering finished")
        return times("Memory used after scene creation"), times("Writing image with spp")


def given_programs(options: Options) -> dict[int, Pbrt]:
    """By version."""
    programs = {}
    for version, program, option in [(3, options.pbrt_v3, "--pbrt-v3"), (4, options.pbrt, "--pbrt")]:
        if program:
            programs[version] = Pbrt(version, program, options.threads)
        else:
            progress(f"without {option}, nothing is compared with pbrt-v{version}")
    return programs
