"""Matte scenes to bake, as arrays that motu and Cycles both get. z is up."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.float64]


@dataclass(frozen=True)
class Sheet:
    """A grid of quads, whose uvs fill the unit square."""

    name: str
    points: Points  # Rows along v, columns along u, xyz.
    albedo: float = 0.6
    radiance: float = 0

    def arrays(self) -> dict[str, NDArray[np.generic]]:
        rows, columns, _ = self.points.shape
        first = np.arange(rows * columns).reshape(rows, columns)[:-1, :-1].reshape(-1, 1)
        corners = first + np.array([0, 1, columns + 1, 0, columns + 1, columns])
        uvs = np.stack(np.meshgrid(np.linspace(0, 1, columns), np.linspace(0, 1, rows)), axis=2)
        return {
            "positions": self.points.reshape(-1, 3),
            "corners": corners.ravel(),
            "uvs": uvs.reshape(-1, 2),
            "look": np.array([self.albedo, self.radiance]),
        }


@dataclass(frozen=True)
class BakeScene:
    name: str
    sheets: list[Sheet]  # The first is baked.
    sky: float
    eye: str  # A camera's place, for comparing with a render.

    def write_pbrt(self, path: Path) -> None:
        def numbers(values: NDArray[np.generic]) -> str:
            return " ".join(map(str, values.ravel().tolist()))

        lines = [f'LookAt {self.eye} 0 0 0 0 0 1 Camera "perspective" "float fov" 50 Film "rgb" WorldBegin']
        lines += [f'LightSource "infinite" "rgb L" [{f"{self.sky} " * 3}]'] * (self.sky > 0)
        for sheet in self.sheets:
            arrays = sheet.arrays()
            lines += [
                f'AttributeBegin MakeNamedMaterial "{sheet.name}" "string type" "diffuse"',
                f'"rgb reflectance" [{f"{sheet.albedo} " * 3}] NamedMaterial "{sheet.name}"',
                f'AreaLightSource "diffuse" "rgb L" [{f"{sheet.radiance} " * 3}]' * (sheet.radiance > 0),
                f'Shape "trianglemesh" "point3 P" [{numbers(arrays["positions"])}]',
                f'"integer indices" [{numbers(arrays["corners"])}] "point2 uv" [{numbers(arrays["uvs"])}] AttributeEnd',
            ]
        path.write_text("\n".join(lines))

    def write_arrays(self, path: Path) -> None:
        arrays = {f"{i}/{key}": value for i, sheet in enumerate(self.sheets) for key, value in sheet.arrays().items()}
        np.savez(path, allow_pickle=False, sky=self.sky, count=len(self.sheets), **arrays)


def _grid(side: int, place: Callable[[Points, Points], list[Points]]) -> Points:
    """`place` takes u and v from -1 to 1."""
    u, v = np.meshgrid(np.linspace(-1, 1, side + 1), np.linspace(-1, 1, side + 1))
    return np.stack(place(u, v), axis=2)


def _balls(count: int, low: float, high: float) -> list[Sheet]:
    """They hang above the floor, since the two programs treat buried texels differently."""

    def unit(u: Points, v: Points) -> list[Points]:
        ring = np.cos(v * np.pi / 2)
        return [ring * np.cos(u * np.pi), ring * np.sin(u * np.pi), np.sin(v * np.pi / 2)]

    random = np.random.default_rng(1)
    centres = random.uniform([-0.85, -0.85, low], [0.85, 0.85, high], (count, 3))
    return [Sheet(f"ball{i}", _grid(32, unit) * random.uniform(0.02, 0.08) + at) for i, at in enumerate(centres)]


def bake_scenes() -> list[BakeScene]:
    dunes = _grid(256, lambda u, v: [u, v, 0.05 * np.sin(9 * u + 2 * np.sin(5 * v)) + 0.01 * np.sin(40 * v)])
    room = [
        Sheet("target", _grid(32, lambda u, v: [u, v, 0 * u])),
        Sheet("ceiling", _grid(1, lambda u, v: [v, u, 0 * u + 1])),
        Sheet("west", _grid(1, lambda u, v: [0 * u - 1, u, (v + 1) / 2]), 0.3),
        Sheet("east", _grid(1, lambda u, v: [0 * u + 1, v, (u + 1) / 2])),
        Sheet("south", _grid(1, lambda u, v: [v, 0 * u - 1, (u + 1) / 2])),
        Sheet("north", _grid(1, lambda u, v: [u, 0 * u + 1, (v + 1) / 2]), 0.8),
        Sheet("lamp", _grid(1, lambda u, v: [0.15 * v + 0.3, 0.15 * u, 0 * u + 0.999]), 0, 30),
    ]
    return [
        BakeScene("dunes", [Sheet("target", dunes), *_balls(150, 0.15, 0.4)], 1, "0 -0.8 1.4"),
        BakeScene("room", room + _balls(40, 0.09, 0.6), 0, "0 -0.9 0.8"),
    ]
