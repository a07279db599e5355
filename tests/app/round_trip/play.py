"""Plays a bake in Blender by the steps of docs/blender.md, and writes what Blender then holds as JSON.

blender --background --factory-startup --python play.py -- NAME FPS FRAME...

reads NAME.glb, NAME.obj and NAME.pc2, and writes NAME.json. Places are in Blender's world, where Z is up.
"""

import json
import sys
from pathlib import Path
from typing import Any

import bpy
import numpy

# Blender 3.4's glTF importer uses a name that NumPy 1.24 removed.
if "bool" not in vars(numpy):
    numpy.bool = bool


def start_empty(fps: int) -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.context.scene.render.fps = fps


def vertices_at(shown: bpy.types.Object, frame: int) -> list[list[float]]:
    bpy.context.scene.frame_set(frame)
    moved = shown.evaluated_get(bpy.context.evaluated_depsgraph_get())
    return [list(moved.matrix_world @ vertex.co) for vertex in moved.data.vertices]


def describe_material(material: bpy.types.Material) -> dict[str, Any]:
    nodes = material.node_tree.nodes
    return {
        "name": material.name,
        "cutoff": material.alpha_threshold if material.blend_method == "CLIP" else None,
        "colour": list(nodes["Principled BSDF"].inputs["Base Color"].default_value),
        "pictures": [list(node.image.size) for node in nodes if node.type == "TEX_IMAGE"],
        "is_two_sided": not material.use_backface_culling,
    }


def describe_meshes(frames: list[int]) -> list[dict[str, Any]]:
    def describe(shown: bpy.types.Object) -> dict[str, Any]:
        mesh = shown.data
        uvs = mesh.uv_layers[0].data if mesh.uv_layers else []
        return {
            "name": shown.name,
            "faces": len(mesh.polygons),
            "flat_faces": sum(not face.use_smooth for face in mesh.polygons),
            "corners": [[corner.vertex_index, list(uv.uv)] for corner, uv in zip(mesh.loops, uvs)],
            "materials": [describe_material(material) for material in mesh.materials],
            "frames": [vertices_at(shown, frame) for frame in frames],
        }

    return [describe(shown) for shown in sorted(bpy.data.objects, key=lambda shown: shown.name) if shown.type == "MESH"]


def main() -> None:
    name, *numbers = sys.argv[sys.argv.index("--") + 1 :]
    stem = Path(name).resolve()
    fps, *frames = map(int, numbers)

    start_empty(fps)
    bpy.ops.import_scene.gltf(filepath=f"{stem}.glb")
    animation = describe_meshes(frames)

    start_empty(fps)
    bpy.ops.wm.obj_import(filepath=f"{stem}.obj")
    cache = bpy.data.objects[0].modifiers.new("Drape", "MESH_CACHE")
    cache.cache_format = "PC2"
    cache.filepath = f"{stem}.pc2"
    Path(f"{stem}.json").write_text(json.dumps({"glb": animation, "pc2": describe_meshes(frames)}))


if __name__ == "__main__":
    main()
