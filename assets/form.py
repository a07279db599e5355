"""Writes form.obj: a dress form with short arms, the size of a woman 1.66 m tall who faces +Z.

Run it with Python and NumPy. The form is a blend of rounded solids, meshed by surface nets (Gibson, 1998).
"""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

CELL = 0.022
# Height, half width, half depth and centre along Z of the torso, in metres.
TORSO = np.array([
    [0.76, 0.150, 0.085, 0.000], [0.86, 0.172, 0.112, -0.005], [0.96, 0.145, 0.098, 0.005], [1.05, 0.122, 0.086, 0.012],
    [1.13, 0.132, 0.097, 0.016], [1.21, 0.148, 0.114, 0.020], [1.29, 0.148, 0.092, 0.000], [1.35, 0.120, 0.060, -0.012],
])


def limb(points: Array, start: list[float], end: list[float], radii: list[float]) -> Array:
    """About the distance from a capsule that tapers."""
    offsets, axis = points - start, np.subtract(end, start)
    share = np.clip(offsets @ axis / (axis @ axis), 0, 1)
    return np.linalg.norm(offsets - share[..., None] * axis, axis=-1) - np.interp(share, [0, 1], radii)


def torso(points: Array) -> Array:
    x, y, z = np.moveaxis(points, -1, 0)
    # The mean of shifted profiles has no corners.
    width, depth, centre = (np.mean([np.interp(y + shift, TORSO[:, 0], column) for shift in np.linspace(-0.04, 0.04, 9)], 0) for column in TORSO.T[1:])
    beyond = y - np.clip(y, 0.83, 1.32)
    return (np.sqrt((x / width) ** 2 + ((z - centre) / depth) ** 2 + (beyond / 0.07) ** 2) - 1) * depth


def distance(points: Array) -> Array:
    mirrored = points.copy()
    mirrored[..., 0] = abs(points[..., 0])
    parts = [
        torso(points),
        limb(points, [0, 1.36, -0.02], [0, 1.46, -0.01], [0.05, 0.046]),
        limb(mirrored, [0.03, 1.35, -0.02], [0.16, 1.315, -0.015], [0.035, 0.042]),
        limb(mirrored, [0.165, 1.31, -0.015], [0.42, 1.095, -0.01], [0.044, 0.035]),
        limb(mirrored, [0.09, 0.8, 0], [0.105, 0.4, 0.005], [0.078, 0.048]),
        limb(mirrored, [0.105, 0.4, 0.005], [0.11, 0.02, 0], [0.044, 0.032]),
    ]
    softness = 0.008
    return -softness * np.log(np.sum(np.exp(-np.array(parts) / softness), 0))


def surface() -> tuple[Array, list[list[int]]]:
    """A vertex in each cell that the surface crosses, and a quad round each edge of the grid that it crosses."""
    axes = [np.arange(-23, 24) * CELL, np.arange(-3, 72) * CELL, np.arange(-9, 10) * CELL]
    grid = np.stack(np.meshgrid(*axes, indexing="ij"), -1)
    is_inside, numbers, quads = distance(grid) < 0, {}, []
    for axis in range(3):
        first, second = np.eye(3, dtype=int)[[(axis + 1) % 3, (axis + 2) % 3]]
        for node in np.argwhere(is_inside != np.roll(is_inside, -1, axis)):
            cells = [tuple(cell) for cell in (node - first - second, node - second, node, node - first)]
            quad = [numbers.setdefault(cell, len(numbers)) for cell in cells]
            quads.append(quad if is_inside[tuple(node)] else quad[::-1])
    points = np.array([grid[cell] for cell in numbers]) + CELL / 2
    for _ in range(8):
        slope = np.stack([distance(points + 1e-4 * step) - distance(points) for step in np.eye(3)], -1) / 1e-4
        points -= slope * (distance(points) / (slope**2).sum(-1))[:, None]
    return points, quads


def main() -> None:
    points, quads = surface()
    lines = ["# Made by form.py", *("v %.4f %.4f %.4f" % tuple(point) for point in points), "s 1"]
    lines += ["f " + " ".join(str(corner + 1) for corner in quad) for quad in quads]
    Path(__file__).with_suffix(".obj").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
