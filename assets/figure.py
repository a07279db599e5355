#!/usr/bin/env python3
"""Makes figure.glb: a skinned figure in a dress, with two clips. Run it with no arguments; it needs only Python.

The body is a smooth union of tapered capsules, meshed by surface nets. It stands on the origin, with Y up, and faces +Z.
"""
import itertools
import json
import math
import struct
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

Vector = tuple[float, float, float]
Quad = tuple[int, int, int, int]
# By joint: turns about X, Y and Z in radians. "travel" is how far the hips move, in metres.
Pose = dict[str, Vector]

CELL: float = 0.028  # of the body's mesh, m
EASE: float = 0.012  # between the body and the bodice, m
KEYS_A_SECOND: int = 30


class Bone(NamedTuple):
    name: str
    parent: str | None
    start: Vector  # its joint
    end: Vector
    radii: tuple[float, float]
    width: float = 1.0  # along X, as a multiple of its depth


def limbs(side: str, x: float) -> list[Bone]:
    return [
        Bone(f"thigh.{side}", "hips", (0.088 * x, 0.88, 0), (0.12 * x, 0.5, 0.01), (0.074, 0.052)),
        Bone(f"shin.{side}", f"thigh.{side}", (0.12 * x, 0.5, 0.01), (0.14 * x, 0.08, -0.015), (0.052, 0.034)),
        Bone(f"foot.{side}", f"shin.{side}", (0.14 * x, 0.06, -0.015), (0.145 * x, 0.035, 0.12), (0.04, 0.033)),
        Bone(f"arm.{side}", "chest", (0.16 * x, 1.39, 0), (0.4 * x, 1.27, -0.01), (0.045, 0.035)),
        Bone(f"forearm.{side}", f"arm.{side}", (0.4 * x, 1.27, -0.01), (0.67 * x, 1.14, 0.01), (0.035, 0.028)),
    ]


BONES: list[Bone] = [
    Bone("hips", None, (0, 0.95, -0.005), (0, 1.05, 0), (0.102, 0.085), 1.45),
    Bone("spine", "hips", (0, 1.06, 0), (0, 1.2, 0.005), (0.082, 0.092), 1.35),
    Bone("chest", "spine", (0, 1.22, 0.005), (0, 1.34, 0), (0.096, 0.092), 1.4),
    Bone("neck", "chest", (0, 1.43, -0.005), (0, 1.53, 0), (0.045, 0.04)),
    Bone("head", "neck", (0, 1.57, 0.015), (0, 1.62, 0.005), (0.072, 0.088), 0.88),
    *limbs("L", 1),
    *limbs("R", -1),
]
NAMES: list[str] = [bone.name for bone in BONES]


def along(start: Vector, way: Sequence[float], share: float) -> Vector:
    return (start[0] + way[0] * share, start[1] + way[1] * share, start[2] + way[2] * share)


def distance_to(bone: Bone, point: Vector) -> float:
    point, way = (point[0] / bone.width, point[1], point[2]), along(bone.end, bone.start, -1)
    share = sum(a * b for a, b in zip(along(point, bone.start, -1), way)) / math.hypot(*way) ** 2
    share = min(max(share, 0), 1)
    return math.dist(point, along(bone.start, way, share)) - bone.radii[0] - (bone.radii[1] - bone.radii[0]) * share


def depth(point: Vector, with_arms: bool = True) -> float:
    """Signed distance to the skin. Each side's limbs blend with the trunk, but not with the other side's."""
    far = ".R" if point[0] > 0 else ".L"
    bones = [bone for bone in BONES if not bone.name.endswith(far) and (with_arms or "arm" not in bone.name)]
    return -0.012 * math.log(sum(math.exp(-distance_to(bone, point) / 0.012) for bone in bones)) + 0.004


def onto_skin(point: Vector) -> Vector:
    for _ in range(3):
        here = depth(point)
        slope = [(depth(along(point, axis, 1e-4)) - here) / 1e-4 for axis in ((1, 0, 0), (0, 1, 0), (0, 0, 1))]
        point = along(point, slope, -here / max(math.hypot(*slope) ** 2, 0.5))
    return point


def body() -> tuple[list[Vector], list[Quad]]:
    """A vertex in each cell that the skin crosses, and a quad round each edge of the grid that it crosses."""
    nodes = itertools.product(range(-28, 29), range(-2, 65), range(-7, 9))
    inside = {node for node in nodes if depth(along((0, 0, 0), node, CELL)) < 0}
    cells: dict[tuple[int, ...], int] = {}
    quads: list[Quad] = []
    for node, axis, step in itertools.product(sorted(inside), range(3), (-1, 1)):
        other = tuple(at + step * (part == axis) for part, at in enumerate(node))
        if other not in inside:
            low, first, second = min(node, other), (axis + 1) % 3, (axis + 2) % 3
            offsets = [(1, 1), (0, 1), (0, 0), (1, 0)][::step]
            ring = [tuple(at - u * (part == first) - v * (part == second) for part, at in enumerate(low)) for u, v in offsets]
            a, b, c, d = (cells.setdefault(cell, len(cells)) for cell in ring)
            quads.append((a, b, c, d))
    points = [along((CELL / 2,) * 3, cell, CELL) for cell in cells]
    for _ in range(3):
        corners: list[list[Vector]] = [[] for _ in points]
        for quad in quads:
            for corner in quad:
                corners[corner] += [points[other] for other in quad]
        points = [onto_skin(along((0, 0, 0), [sum(part) for part in zip(*near)], 1 / len(near))) for near in corners]
    return points, quads


def dress(around: int = 48, rows: int = 26, top: float = 1.29, waist: float = 1.07, hem: float = 0.5) -> tuple[list[Vector], list[Quad]]:
    """A fitted bodice, and a skirt that flares from the waist."""

    def reach(height: float, way: Vector) -> float:
        return next(r / 1000 for r in range(400, 0, -1) if depth(along((0, height, 0), way, r / 1000), False) < EASE)

    points: list[Vector] = []
    for row, column in itertools.product(range(rows), range(around)):
        height, angle = top + (hem - top) * row / (rows - 1), math.tau * column / around
        way, drop = (math.sin(angle), 0.0, math.cos(angle)), max(waist - height, 0)
        points.append(along((0, height, 0), way, reach(max(height, waist), way) + 0.62 * drop))
    beside = [(at, at - at % around + (at + 1) % around) for at in range(around * (rows - 1))]
    return points, [(at, at + around, right + around, right) for at, right in beside]


def weights(point: Vector, bones: list[Bone]) -> list[tuple[int, float]]:
    """The four nearest bones. A limb has no hold on the other side of the body."""
    sides = {".L": min(max(0.5 + point[0] / 0.04, 0), 1), ".R": min(max(0.5 - point[0] / 0.04, 0), 1)}
    pulls = [(sides.get(bone.name[-2:], 1) * math.exp(-distance_to(bone, point) / 0.016), NAMES.index(bone.name)) for bone in bones]
    pulls = (sorted(pulls, reverse=True) + [(0, 0)] * 4)[:4]
    return [(joint if pull > 0 else 0, pull / sum(pull for pull, _ in pulls)) for pull, joint in pulls]


def dance(share: float) -> Pose:
    """Four steps on the spot, and a twirl."""
    beat, turned = math.sin(2 * math.tau * share), min(max((share - 0.5) / 0.42, 0), 1)
    twirl = math.sin(math.pi * turned) ** 2
    pose: Pose = {
        "travel": (0.07 * beat * (1 - twirl), 0, 0),
        "hips": (0, 0.3 * beat * (1 - twirl) + math.tau * turned - math.sin(math.tau * turned), 0.06 * beat * (1 - twirl)),
        "spine": (0, -0.15 * beat, -0.08 * beat * (1 - twirl)),
        "head": (0, -0.2 * beat * (1 - twirl), 0),
    }
    for side, x in (("L", 1), ("R", -1)):
        lift = max(-x * beat, 0) ** 2 * (1 - twirl)
        pose[f"thigh.{side}"] = (-0.75 * lift, 0, -0.1 * beat * (1 - twirl) - 0.03 * x)
        pose[f"shin.{side}"] = (1.1 * lift, 0, 0)
        pose[f"arm.{side}"] = (0, -0.2 * x, x * (0.8 * twirl - 0.1) + 0.25 * beat * (1 - twirl))
        pose[f"forearm.{side}"] = (0, -0.4 * x, x * (0.3 + 0.7 * twirl))
    return pose


def run(share: float) -> Pose:
    """One stride of each leg, on the spot."""
    angle = math.tau * share
    pose: Pose = {
        "travel": (0, -0.03 - 0.025 * math.cos(2 * angle), 0),
        "hips": (0.05, -0.1 * math.sin(angle), 0),
        "spine": (0.1, 0.25 * math.sin(angle), 0),
    }
    for side, x in (("L", 1), ("R", -1)):
        pose[f"thigh.{side}"] = (-0.25 - 0.6 * x * math.sin(angle), 0, -0.03 * x)
        pose[f"shin.{side}"] = (0.8 + 0.65 * x * math.cos(angle + 0.4), 0, 0)
        pose[f"arm.{side}"] = (0.55 * x * math.sin(angle), 0, -0.7 * x)
        pose[f"forearm.{side}"] = (0, -1.4 * x, 0)
    return pose


def quaternion(angles: Vector) -> list[float]:
    """A turn about Z, then X, then Y."""
    (sx, sy, sz), (cx, cy, cz) = ([part(angle / 2) for angle in angles] for part in (math.sin, math.cos))
    return [cy * sx * cz + sy * cx * sz, sy * cx * cz - cy * sx * sz, cy * cx * sz - sy * sx * cz, cy * cx * cz + sy * sx * sz]


class File:
    def __init__(self) -> None:
        self.data: bytes = b""
        self.views: list[dict[str, int]] = []
        self.accessors: list[dict[str, Any]] = []

    def add(self, rows: Sequence[Sequence[float]], code: str = "f", target: int | None = None) -> int:
        """Adds an accessor, of the type that `code` means to `struct`."""
        row_format = struct.Struct(f"<{len(rows[0])}{code}")
        packed = b"".join(row_format.pack(*row) for row in rows)
        self.views.append({"buffer": 0, "byteOffset": len(self.data), "byteLength": len(packed)} | ({"target": target} if target else {}))
        self.data += packed + bytes(-len(packed) % 4)
        columns = list(zip(*row_format.iter_unpack(packed)))
        self.accessors.append({
            "bufferView": len(self.views) - 1,
            "componentType": {"f": 5126, "H": 5123, "B": 5121}[code],
            "type": {1: "SCALAR", 3: "VEC3", 4: "VEC4", 16: "MAT4"}[len(columns)],
            "count": len(rows),
            "min": [min(column) for column in columns],
            "max": [max(column) for column in columns],
        })
        return len(self.accessors) - 1

    def mesh(self, points: list[Vector], quads: list[Quad], bones: list[Bone], material: int) -> dict[str, Any]:
        normals: list[Vector] = [(0, 0, 0)] * len(points)
        for a, b, c, d in quads:
            u, v = along(points[c], points[a], -1), along(points[d], points[b], -1)
            for corner in (a, b, c, d):
                normals[corner] = along(normals[corner], [u[i - 2] * v[i - 1] - u[i - 1] * v[i - 2] for i in range(3)], 1)
        pulls = [weights(point, bones) for point in points]
        attributes = {
            "POSITION": self.add(points, "f", 34962),
            "NORMAL": self.add([along((0, 0, 0), normal, 1 / math.hypot(*normal)) for normal in normals], "f", 34962),
            "JOINTS_0": self.add([[joint for joint, _ in own] for own in pulls], "B", 34962),
            "WEIGHTS_0": self.add([[weight for _, weight in own] for own in pulls], "f", 34962),
        }
        indices = self.add([[corner] for a, b, c, d in quads for corner in (a, b, c, a, c, d)], "H", 34963)
        return {"primitives": [{"attributes": attributes, "indices": indices, "material": material}]}

    def clip(self, name: str, seconds: float, pose_at: Callable[[float], Pose]) -> dict[str, Any]:
        keys = round(seconds * KEYS_A_SECOND)
        poses, times = [pose_at(key / keys) for key in range(keys + 1)], self.add([[key / KEYS_A_SECOND] for key in range(keys + 1)])
        tracks = [(0, "translation", self.add([along(BONES[0].start, pose["travel"], 1) for pose in poses]))]
        for joint in (joint for joint in NAMES if joint in poses[0]):
            tracks.append((NAMES.index(joint), "rotation", self.add([quaternion(pose[joint]) for pose in poses])))
        return {
            "name": name,
            "samplers": [{"input": times, "output": values} for _, _, values in tracks],
            "channels": [{"sampler": at, "target": {"node": node, "path": path}} for at, (node, path, _) in enumerate(tracks)],
        }


def joint_node(bone: Bone) -> dict[str, Any]:
    origin = BONES[NAMES.index(bone.parent)].start if bone.parent else (0, 0, 0)
    children = [index for index, other in enumerate(BONES) if other.parent == bone.name]
    return {"name": bone.name, "translation": along(bone.start, origin, -1)} | ({"children": children} if children else {})


def material(name: str, colour: Vector) -> dict[str, Any]:
    surface = {"baseColorFactor": [*colour, 1], "metallicFactor": 0, "roughnessFactor": 0.85}
    return {"name": name, "doubleSided": True, "pbrMetallicRoughness": surface}


def main() -> None:
    file, count = File(), len(BONES)
    unbinding = [[1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, *along((0, 0, 0), bone.start, -1), 1] for bone in BONES]
    document = {
        "asset": {"version": "2.0", "generator": "Drape's assets/figure.py"},
        "scene": 0,
        "scenes": [{"nodes": [0, count, count + 1]}],
        "nodes": [*map(joint_node, BONES), {"name": "Body", "mesh": 0, "skin": 0}, {"name": "Dress", "mesh": 1, "skin": 0}],
        "skins": [{"joints": list(range(count)), "inverseBindMatrices": file.add(unbinding)}],
        "meshes": [file.mesh(*body(), BONES, 0), file.mesh(*dress(), BONES[:3], 1)],
        "materials": [material("Skin", (0.55, 0.5, 0.42)), material("Cotton", (0.02, 0.25, 0.3))],
        "animations": [file.clip("Dance", 4, dance), file.clip("Run", 0.7, run)],
        "accessors": file.accessors,
        "bufferViews": file.views,
        "buffers": [{"byteLength": len(file.data)}],
    }
    text = json.dumps(document, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(file.data), b"BIN\0") + file.data
    Path(__file__).with_suffix(".glb").write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks)


if __name__ == "__main__":
    main()
