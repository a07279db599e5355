"""An artist's own object in Blender, on its way out and back. Either way its corners are written to sheet.json.

-- export       saves it as sheet.obj and sheet.glb, with the default settings
-- play FRAME   plays sheet.pc2 on it, by the steps of docs/blender.md
"""

import json
import sys
from pathlib import Path

import bpy


def model_sheet() -> bpy.types.Object:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    mesh = bpy.data.meshes.new("Sheet")
    mesh.from_pydata([(0, 0, 0), (0.4, 0, 0), (0.5, 0.1, 0.7), (0, 0.2, 0.6)], [], [(0, 1, 2, 3)])
    sheet = bpy.data.objects.new("Sheet", mesh)
    bpy.context.collection.objects.link(sheet)
    sheet.location, sheet.rotation_euler, sheet.scale = (1, 2, 3), (0.1, 0.2, 0.3), (1, 2, 1.5)
    return sheet


def play(sheet: bpy.types.Object, frame: int) -> None:
    sheet.select_set(True)
    bpy.ops.object.transform_apply()
    cache = sheet.modifiers.new("Drape", "MESH_CACHE")
    cache.cache_format = "PC2"
    cache.filepath = str(Path("sheet.pc2").resolve())
    cache.forward_axis, cache.up_axis = "POS_Z", "NEG_Y"
    bpy.context.scene.frame_set(frame)


def main() -> None:
    task, *numbers = sys.argv[sys.argv.index("--") + 1 :]
    sheet = model_sheet()
    if task == "play":
        play(sheet, int(numbers[0]))
    else:
        bpy.ops.wm.obj_export(filepath=str(Path("sheet.obj").resolve()))
        bpy.ops.export_scene.gltf(filepath=str(Path("sheet.glb").resolve()))
    shown = sheet.evaluated_get(bpy.context.evaluated_depsgraph_get())
    corners = [list(shown.matrix_world @ vertex.co) for vertex in shown.data.vertices]
    Path("sheet.json").write_text(json.dumps(corners))


main()
