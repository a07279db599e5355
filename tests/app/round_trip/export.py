"""Saves one sheet from Blender as sheet.obj and sheet.glb with the default settings, and its corners as sheet.json."""

import json
from pathlib import Path

import bpy


def main() -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    mesh = bpy.data.meshes.new("Sheet")
    mesh.from_pydata([(0, 0, 0), (0.4, 0, 0), (0.5, 0.1, 0.7), (0, 0.2, 0.6)], [], [(0, 1, 2, 3)])
    sheet = bpy.data.objects.new("Sheet", mesh)
    bpy.context.collection.objects.link(sheet)
    sheet.location, sheet.rotation_euler, sheet.scale = (1, 2, 3), (0.1, 0.2, 0.3), (1, 2, 1.5)
    bpy.context.view_layer.update()

    bpy.ops.wm.obj_export(filepath=str(Path("sheet.obj").resolve()))
    bpy.ops.export_scene.gltf(filepath=str(Path("sheet.glb").resolve()))
    Path("sheet.json").write_text(json.dumps([list(sheet.matrix_world @ vertex.co) for vertex in mesh.vertices]))


main()
