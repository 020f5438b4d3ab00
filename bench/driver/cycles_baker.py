"""Bakes irradiance with Cycles. It runs under a Python that has `bpy`, and writes the seconds that each job took."""

import json
import sys
import time
from pathlib import Path
from typing import Any

import bpy
import numpy as np


def add_object(arrays: Any, index: int) -> Any:  # noqa: ANN401
    positions, corners, uvs, look = (arrays[f"{index}/{key}"] for key in ("positions", "corners", "uvs", "look"))
    mesh = bpy.data.meshes.new("mesh")
    mesh.from_pydata(positions.tolist(), [], corners.reshape(-1, 3).tolist())
    mesh.uv_layers.new().data.foreach_set("uv", uvs[corners].ravel())
    material = bpy.data.materials.new("material")
    material.use_nodes = True
    albedo, radiance = look
    nodes = material.node_tree.nodes
    shader = nodes.new("ShaderNodeEmission" if radiance else "ShaderNodeBsdfDiffuse")
    shader.inputs["Color"].default_value = (*[radiance or albedo] * 3, 1)
    material.node_tree.links.new(shader.outputs[0], nodes["Material Output"].inputs["Surface"])
    material.cycles.emission_sampling = "FRONT"
    mesh.materials.append(material)
    added = bpy.data.objects.new("object", mesh)
    bpy.context.scene.collection.objects.link(added)
    return added


def main(request: dict[str, Any]) -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene, arrays, side = bpy.context.scene, np.load(request["scene"]), request["side"]
    target, *_ = (add_object(arrays, index) for index in range(arrays["count"]))
    target.select_set(True)
    bpy.context.view_layer.objects.active = target
    image = bpy.data.images.new("map", side, side, float_buffer=True)
    nodes = target.active_material.node_tree.nodes
    nodes.active = nodes.new("ShaderNodeTexImage")
    nodes.active.image = image
    scene.world = bpy.data.worlds.new("world")
    scene.world.use_nodes = True
    scene.world.node_tree.nodes["Background"].inputs["Color"].default_value = (*[float(arrays["sky"])] * 3, 1)

    scene.render.engine, scene.render.threads_mode, scene.render.threads = "CYCLES", "FIXED", request["threads"]
    cycles = scene.cycles
    cycles.use_adaptive_sampling = cycles.use_denoising = False
    cycles.sample_clamp_indirect = 0
    cycles.max_bounces = cycles.diffuse_bounces = request["depth"] - 1  # Its count leaves out the baked surface.
    seconds = []
    for job in request["jobs"]:
        cycles.samples, cycles.seed, cycles.use_light_tree = job["spp"], job["seed"], job["light_tree"]
        start = time.monotonic()
        bpy.ops.object.bake(type="DIFFUSE", pass_filter={"DIRECT", "INDIRECT"}, margin=0)
        seconds.append(time.monotonic() - start)
        irradiance = np.pi * np.array(image.pixels).reshape(side, side, 4)[..., :3]
        Path(job["output"]).write_bytes(f"PF\n{side} {side}\n-1\n".encode() + irradiance.astype("<f4").tobytes())
    Path(request["answer"]).write_text(json.dumps(seconds))


if __name__ == "__main__":
    main(json.loads(sys.argv[1]))
