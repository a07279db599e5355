"""Writes ring.obj: a curtain ring about the X axis, with a small eye linked through its foot.

Run it with Python. The origin is the point that the cloth hangs from, just under the eye.
"""

from math import cos, sin, tau
from pathlib import Path

# The radius of each loop and of its wire, in metres.
RING, RING_WIRE = 0.032, 0.0055
EYE, EYE_WIRE = 0.0105, 0.0025
# Left between the eye and the cloth, so that the two do not collide.
GAP = 0.0025

lines: list[str] = ["# Made by ring.py", "s 1"]


def add_loop(radius: float, wire: float, height: float, axis: str, segments: int, sides: int) -> None:
    first = 1 + sum(line.startswith("v ") for line in lines)
    for segment in range(segments):
        for side in range(sides):
            around, across = tau * segment / segments, tau * side / sides
            reach = radius + wire * cos(across)
            along, up, out = wire * sin(across), height + reach * cos(around), reach * sin(around)
            x, z = (along, out) if axis == "x" else (-out, along)
            lines.append(f"v {x:.5f} {up:.5f} {z:.5f}")
    for segment in range(segments):
        for side in range(sides):
            steps = [(0, 0), (1, 0), (1, 1), (0, 1)]
            corners = [first + (segment + i) % segments * sides + (side + j) % sides for i, j in steps]
            lines.append("f " + " ".join(map(str, corners)))


eye_height = GAP + EYE_WIRE + EYE
# The top of the eye rests on the inside of the ring's foot.
ring_height = eye_height + EYE - EYE_WIRE - RING_WIRE + RING
add_loop(EYE, EYE_WIRE, eye_height, "z", 10, 4)
add_loop(RING, RING_WIRE, ring_height, "x", 20, 6)
Path(__file__).with_suffix(".obj").write_text("\n".join(lines) + "\n")
print(f"the top of the rod goes {ring_height + RING - RING_WIRE:.4f} m above the origin")
