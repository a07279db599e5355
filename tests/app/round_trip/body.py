"""Writes body.json: the body's vertices at one frame, as Blender skins figure.glb and as it plays the bake in a.glb.

blender --background --factory-startup --python body.py -- FRAME
"""

import json
import sys
from pathlib import Path

import bpy

sys.dont_write_bytecode = True
sys.path.append(str(Path(__file__).parent))
from play import start_empty, vertices_at  # noqa: E402


def body_at(file: str, name: str, frame: int) -> list[list[float]]:
    start_empty(30)
    bpy.ops.import_scene.gltf(filepath=str(Path(file).resolve()))
    return vertices_at(bpy.data.objects[name], frame)


Path("body.json").write_text(json.dumps([body_at(*it, int(sys.argv[-1])) for it in (("figure.glb", "Body"), ("a.glb", "collider_0"))]))
