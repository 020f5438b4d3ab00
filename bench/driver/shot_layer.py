"""Writes a layer over a stage in which one instance in a hundred moves. It runs in a process of its own."""

import sys
from pathlib import Path

import numpy as np
from pxr import Sdf, Usd, UsdGeom, Vt

SHARE = 0.01
FIRST_FRAME, LAST_FRAME = 1, 100
TRAVEL = (20.0, 0.0, 10.0)


def _point_count(prim: Usd.Prim) -> int:
    return len(UsdGeom.PointInstancer(prim).GetPositionsAttr().Get())


def _instancers(root: Usd.Prim) -> list[Usd.Prim]:
    return [prim for prim in Usd.PrimRange(root) if prim.IsA(UsdGeom.PointInstancer)]


def _whole_instancers(counts: list[int], wanted: int) -> list[int]:
    """How many points of each move: all of the largest instancers that fit, and some of another for the rest."""
    moving = [0] * len(counts)
    by_size = sorted(range(len(counts)), key=lambda index: -counts[index])
    for index in by_size:
        if counts[index] <= wanted - sum(moving):
            moving[index] = counts[index]
    moving[by_size[0]] += wanted - sum(moving)
    return moving


def write_layer(scene: Path, output: Path, spread: bool) -> int:
    """With `spread`, some points of every instancer move; else all points of a few. Returns how many do."""
    stage = Usd.Stage.Open(str(scene))
    instancers = _instancers(stage.GetPseudoRoot())  # Those in prototypes cannot be overridden.
    counts = [_point_count(prim) for prim in instancers]
    nested = sum(_point_count(prim) for root in stage.GetPrototypes() for prim in _instancers(root))
    wanted = round(SHARE * (sum(counts) + nested))
    moving = [-(-count * wanted // sum(counts)) for count in counts] if spread else _whole_instancers(counts, wanted)

    layer = Sdf.Layer.CreateNew(str(output))
    source = stage.GetRootLayer().pseudoRoot
    for key in source.ListInfoKeys():
        layer.pseudoRoot.SetInfo(key, source.GetInfo(key))
    layer.subLayerPaths = [str(scene)]
    layer.startTimeCode, layer.endTimeCode = FIRST_FRAME, LAST_FRAME
    for prim, count in zip(instancers, moving, strict=True):
        if count == 0:
            continue
        first = UsdGeom.PointInstancer(prim).GetPositionsAttr().Get()
        last = np.array(first)
        last[np.arange(count) * len(last) // count] += TRAVEL
        spec = Sdf.CreatePrimInLayer(layer, prim.GetPath())
        path = Sdf.AttributeSpec(spec, "positions", Sdf.ValueTypeNames.Point3fArray).path
        layer.SetTimeSample(path, FIRST_FRAME, first)
        layer.SetTimeSample(path, LAST_FRAME, Vt.Vec3fArray.FromNumpy(last))
    layer.Save()
    return sum(moving)


if __name__ == "__main__":
    print(write_layer(Path(sys.argv[1]), Path(sys.argv[2]), spread=sys.argv[3] == "points"))
