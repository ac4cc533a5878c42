"""The shape and colouring of leaves."""

from dataclasses import dataclass

import numpy as np

from rgbdseg.synthetic.chance import Array, Rng, log_uniform, noise, pick, sometimes
from rgbdseg.synthetic.materials import as_texture, hsv
from rgbdseg.synthetic.mesh import Mesh, rotation, sheet

# Rows crowd towards both ends, where the outline turns fastest.
_ALONG = (1 - np.cos(np.linspace(0, np.pi, 25)))[:, None] / 2
_ACROSS = np.linspace(-1, 1, 9)[None, :]
_TEXTURE_SHAPE = (64, 49)


@dataclass(frozen=True)
class Species:
    """What the leaves of one plant have in common. Angles are in radians."""

    width: float = 0.55  # as a share of length
    base_taper: float = 0.65  # 0.5 gives a round end and 1 a pointed one
    tip_taper: float = 0.8
    lobes: int = 0
    lobe_depth: float = 0.0
    fold: float = 0.18  # of each half about the midrib
    cup: float = -0.1  # the edges curl up if positive
    droop: float = 0.7  # how far the midrib turns down from base to tip
    wave: float = 0.05
    hue: float = 105.0
    saturation: float = 0.62
    value: float = 0.55
    color_spread: float = 0.06  # between leaves
    veins: float = 0.18  # paler if positive
    mottle: float = 0.03
    variegation: float = 0.0
    gloss: float = 0.08


def random_species(rng: Rng) -> Species:
    """Anything from grass to lettuce, and mostly green."""
    lobes = int(sometimes(rng, 0.25, 2, 7))
    hue = pick(rng, {105.0: 0.76, 78.0: 0.12, 55.0: 0.03, 0.0: 0.05, 310.0: 0.04})
    return Species(
        width=rng.uniform(0.35, 0.95) if rng.random() < 0.85 else rng.uniform(0.1, 0.35),
        base_taper=rng.uniform(0.4, 1.1),
        tip_taper=rng.uniform(0.45, 1.1),
        lobes=lobes,
        lobe_depth=rng.uniform(0.08, 0.45) if lobes else 0.0,
        fold=sometimes(rng, 0.65, 0, 0.55),
        cup=rng.normal(0, 0.22),
        droop=rng.uniform(0, 1.3),
        wave=sometimes(rng, 0.55, 0.02, 0.18),
        hue=hue + rng.normal(0, 12),
        saturation=rng.uniform(0.38, 0.85),
        value=rng.uniform(0.3, 0.78),
        color_spread=log_uniform(rng, 0.012, 0.17),
        veins=sometimes(rng, 0.75, 0.04, 0.45) * (1 if rng.random() < 0.8 else -0.7),
        mottle=sometimes(rng, 0.75, 0.01, 0.09),
        variegation=sometimes(rng, 0.12, 0.3, 0.9),
        gloss=sometimes(rng, 0.6, 0.02, 0.3),
    )


def blade(rng: Rng, species: Species, length: float, rise: float, twist: float = 0.25) -> Mesh:
    """A blade that leaves the origin along x, `rise` radians above the level."""
    t, s = _ALONG, _ACROSS
    outline = t**species.base_taper * (1 - t) ** species.tip_taper
    outline = outline * (1 - species.lobe_depth * np.sin(np.pi * species.lobes * t) ** 2)
    half = outline / outline.max() * length * species.width * rng.uniform(0.85, 1.15) / 2
    phases = rng.uniform(0, 2 * np.pi, 3)
    side = half * s * (1 + 0.04 * np.sin(11 * t + phases[2] + s))
    ripple = np.sin(rng.uniform(8, 20) * t + np.where(s < 0, phases[0], phases[1]))
    curl = species.cup + rng.normal(0, 0.08) + species.wave * ripple
    lift = np.abs(side) * species.fold * rng.uniform(0.6, 1.4) + curl * side**2 / half.max()
    lift = lift + side * t * rng.normal(0, twist)

    heading = -species.droop * rng.uniform(0.5, 1.5) * t
    steps = length * np.diff(t, axis=0, prepend=0)
    x = np.cumsum(steps * np.cos(heading), axis=0) - lift * np.sin(heading)
    z = np.cumsum(steps * np.sin(heading), axis=0) + lift * np.cos(heading)
    y = side + length * rng.normal(0, 0.07) * t**2
    mesh = sheet(np.stack([x, y, z], axis=-1))
    uv = np.stack([0.5 + 0.45 * side / half.max(), 0.001 + 0.998 * t + 0 * s], axis=-1)
    turn = rotation("y", -rise) @ rotation("x", rng.normal(0, twist))
    return Mesh(mesh.vertices, uv.reshape(-1, 2), mesh.triangles).moved(turn=turn)


class LeafPainter:
    """Paints the leaves of one plant: the same veins, in slightly different greens."""

    def __init__(self, rng: Rng, species: Species) -> None:
        self._rng = rng
        self._species = species
        self._along = np.linspace(0, 1, _TEXTURE_SHAPE[0])[:, None]
        across = np.abs(np.linspace(-1, 1, _TEXTURE_SHAPE[1]))[None, :]
        midrib = np.exp(-((across / rng.uniform(0.03, 0.08)) ** 2)) * (1 - 0.6 * self._along)
        ribs = np.cos(np.pi * rng.uniform(4, 9) * (self._along - rng.uniform(0.1, 0.4) * across))
        self._veins = species.veins * np.maximum(midrib, sometimes(rng, 0.7, 0.1, 0.6) * ribs**16)
        self._pale_zone = rng.choice([-3.0, 0.0, 3.0]) * (across - 0.5)

    def color(self) -> Array:
        """The ground colour of one more leaf."""
        species = self._species
        hue, saturation, value = self._rng.normal(0, species.color_spread, 3)
        return hsv(
            species.hue + 70 * hue,
            species.saturation * (1 + 0.7 * saturation),
            species.value * (1 + value),
        )

    def texture(self, color: Array) -> Array:
        """A blade in that colour."""
        rng, species = self._rng, self._species
        blotches = noise(rng, _TEXTURE_SHAPE, rng.uniform(3, 14))
        gradient = rng.normal(0, 1.5 * species.mottle) * (self._along - 0.5)
        shade = 1 + species.mottle * blotches + gradient + 0.6 * self._veins
        pale = 0.35 * np.maximum(self._veins, 0)
        if species.variegation:
            pale = pale + species.variegation * np.clip(2 * (0.7 * blotches + self._pale_zone) - 1, 0, 1)
        leaf = color * shade[..., None]
        return as_texture(leaf + pale[..., None] * ((215, 225, 165) - leaf))
