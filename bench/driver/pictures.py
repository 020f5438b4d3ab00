"""Reading, comparing and showing linear RGB pictures."""

import struct
import zlib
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


def block_difference(a: Picture, b: Picture, block: int = 8) -> float:
    """The mean absolute difference between means of blocks, which hold little noise, as a share of the mean."""
    rows, columns = a.shape[0] // block, a.shape[1] // block
    blocks = (a - b)[: rows * block, : columns * block].reshape(rows, block, columns, block, 3)
    return float(np.abs(blocks.mean(axis=(1, 3))).mean() / b.mean())


def write_png(path: Path, picture: Picture) -> None:
    def chunk(kind: bytes, data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    rows = (picture.clip(0, 1) ** (1 / 2.2) * 255).round().astype(np.uint8)
    header = struct.pack(">IIBBBBB", picture.shape[1], picture.shape[0], 8, 2, 0, 0, 0)
    pixels = zlib.compress(b"".join(b"\0" + row.tobytes() for row in rows))
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", pixels) + chunk(b"IEND", b""))
