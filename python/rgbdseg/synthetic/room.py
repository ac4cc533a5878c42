"""The closed shell around every scene, which gives each pixel something to see."""

import numpy as np
from numpy.typing import ArrayLike

from rgbdseg.synthetic import materials
from rgbdseg.synthetic.chance import Array, Rng
from rgbdseg.synthetic.mesh import Mesh, sheet
from rgbdseg.synthetic.thing import Thing


def tiled_in_metres(mesh: Mesh, tile: float) -> Mesh:
    """The mesh with a texture that repeats every `tile` metres, on level and upright faces."""
    x, y, z = mesh.vertices.T / tile
    return Mesh(mesh.vertices, np.column_stack([x + z * 0.5, y + z]), mesh.triangles)


def shell(rng: Rng, low: ArrayLike, high: ArrayLike, floor: Array, tile: float) -> list[Thing]:
    """Floor, four walls and ceiling between two opposite corners. The floor comes first."""
    (left, front, bottom), (right, back, top) = np.asarray(low), np.asarray(high)
    ground, ceiling = (
        sheet([[(x, y, z) for x in (left, right)] for y in (front, back)]) for z in (bottom, top)
    )
    paint = materials.mottled(rng, materials.pale_color(rng), rng.uniform(0, 0.015))
    if rng.random() < 0.2:
        paint = materials.furnishing(rng)
    corners = [(left, front), (left, back), (right, back), (right, front)]
    walls = [
        sheet([[(*corners[i - 1], z), (*corners[i], z)] for z in (bottom, top)]).tiled(3) for i in range(4)
    ]
    parts = [(tiled_in_metres(ground, tile), floor), *((mesh, paint) for mesh in (*walls, ceiling))]
    return [Thing([part], gloss=0.03, casts_shadow=False) for part in parts]
