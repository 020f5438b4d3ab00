"""Reading, comparing and showing linear RGB pictures."""

import struct
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from .workspace import BenchError

Picture = NDArray[np.float64]  # Rows from the top, columns, RGB.


def read_pfm(path: Path) -> Picture:
    _, size, scale, data = path.read_bytes().split(b"\n", 3)
    width, height = map(int, size.split())
    picture = np.frombuffer(data, "<f4" if float(scale) < 0 else ">f4").reshape(height, width, 3)
    if not np.isfinite(picture).all():
        raise BenchError(f"{path} has pixels that are not finite")
    return picture[::-1].astype(np.float64)


def error_of(picture: Picture, reference: Picture) -> float:
    """The mean of (x - r)^2 / (r^2 + 0.01), less the worst 0.1% of pixels."""
    errors = np.sort(((picture - reference) ** 2 / (reference**2 + 0.01)).mean(axis=2), axis=None)
    return float(errors[: errors.size - errors.size // 1000].mean())


def brightness_change(picture: Picture, reference: Picture) -> float:
    luminance = np.array([0.2126, 0.7152, 0.0722])
    return float((picture @ luminance).mean() / (reference @ luminance).mean() - 1)


def _block_means(picture: Picture, block: int) -> Picture:
    rows, columns = picture.shape[0] // block, picture.shape[1] // block
    means: Picture = (
        picture[: rows * block, : columns * block].reshape(rows, block, columns, block, 3).mean(axis=(1, 3))
    )
    return means


def block_difference(a: Picture, b: Picture, block: int = 8) -> float:
    """The mean absolute difference between means of blocks, which hold little noise, as a share of the mean."""
    return float(np.abs(_block_means(a - b, block)).mean() / b.mean())


@dataclass(frozen=True)
class BlockErrors:
    """How two noisy pictures differ over blocks of pixels, with lamps and fireflies capped."""

    brightness: float  # Relative and signed.
    typical: float  # The mean relative error of a block.
    worst: float  # The relative error that one block in fifty exceeds.

    @staticmethod
    def between(picture: Picture, reference: Picture, block: int = 12) -> "BlockErrors":
        if picture.shape != reference.shape:
            raise BenchError(f"a picture has the shape {picture.shape}; expected {reference.shape}")
        ceiling = 4 * np.quantile(reference, 0.95, method="higher") or reference.max()
        ours, theirs = (_block_means(np.minimum(each, ceiling), block) for each in (picture, reference))
        errors = np.abs(ours - theirs) / (theirs.clip(0) + 0.2 * theirs.mean())
        worst = np.quantile(errors, 0.98, method="higher")
        return BlockErrors(float(ours.mean() / theirs.mean() - 1), float(errors.mean()), float(worst))


def write_png(path: Path, picture: Picture) -> None:
    def chunk(kind: bytes, data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    rows = (picture.clip(0, 1) ** (1 / 2.2) * 255).round().astype(np.uint8)
    header = struct.pack(">IIBBBBB", picture.shape[1], picture.shape[0], 8, 2, 0, 0, 0)
    pixels = zlib.compress(b"".join(b"\0" + row.tobytes() for row in rows))
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", pixels) + chunk(b"IEND", b""))
