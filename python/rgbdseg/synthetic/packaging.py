"""Printed textures: the panels, words, logos and pictures that make one object look like many."""

import cv2
import numpy as np

from rgbdseg.synthetic import materials
from rgbdseg.synthetic.chance import Array, Rng, noise

_SIDE = 128
_LETTERS = np.array(list("aaeeiioouubcdfghklmnprstvwz"))
_FONTS = (cv2.FONT_HERSHEY_SIMPLEX, cv2.FONT_HERSHEY_TRIPLEX, cv2.FONT_HERSHEY_SCRIPT_SIMPLEX)


def palette(rng: Rng, main: Array) -> Array:
    """(6, 3): the main colour, a shade of it, two accents, paper and ink."""
    shade = main * rng.uniform(0.55, 1.3) + rng.normal(0, 15, 3)
    accents = materials.any_color(rng), materials.any_color(rng)
    return np.clip([main, shade, *accents, (238, 236, 230), (28, 26, 32)], 0, 255)


def _ink(rng: Rng, colors: Array) -> list[float]:
    return [float(value) for value in colors[rng.integers(len(colors))]]


def _panel(rng: Rng, face: Array, colors: Array) -> None:
    """A band from edge to edge, sometimes slanted, or an inset rectangle."""
    x, y = rng.integers(-20, _SIDE - 20, 2).tolist()
    width, height = rng.integers(10, 70, 2).tolist()
    if rng.random() < 0.4:
        cv2.rectangle(face, (x, y), (x + width + 20, y + height), _ink(rng, colors), -1)
        return
    slant = int(rng.normal(0, 30)) if rng.random() < 0.3 else 0
    corners = np.array([(0, y), (_SIDE, y + slant), (_SIDE, y + slant + height), (0, y + height)])
    corners = corners[:, ::-1] if rng.random() < 0.25 else corners
    cv2.fillConvexPoly(face, corners.astype(np.int32), _ink(rng, colors), cv2.LINE_AA)


def _logo(rng: Rng, face: Array, colors: Array) -> None:
    centre, axes = rng.integers(15, _SIDE - 15, 2).tolist(), rng.integers(7, 36, 2).tolist()
    for thickness in (-1, 2):
        cv2.ellipse(face, centre, axes, 0, 0, 360, _ink(rng, colors), thickness, cv2.LINE_AA)


def _word(rng: Rng, face: Array, colors: Array) -> None:
    word = "".join(_LETTERS[rng.integers(len(_LETTERS), size=rng.integers(3, 9))])
    word = word.upper() if rng.random() < 0.4 else word.title()
    origin = int(rng.integers(2, 40)), int(rng.integers(18, _SIDE - 4))
    font, weight = _FONTS[rng.integers(len(_FONTS))], int(rng.integers(1, 4))
    cv2.putText(face, word, origin, font, rng.uniform(0.4, 1.1), _ink(rng, colors[2:]), weight, cv2.LINE_AA)


def _window(rng: Rng, face: Array, smallest: int, largest: int) -> Array:
    height, width = rng.integers(smallest, largest, 2)
    return face[rng.integers(_SIDE - height) :, rng.integers(_SIDE - width) :][:height, :width]


def _small_print(rng: Rng, face: Array, colors: Array) -> None:
    """Lines of text too small to read, or a bar code."""
    bar_code = rng.random() < 0.25
    window = _window(rng, face, 15, 40 if bar_code else 100)
    if bar_code or rng.random() < 0.4:
        window[:] = colors[4]
    if bar_code:
        window[2:-2, rng.random(window.shape[1]) < 0.45] = colors[5]
        return
    lines = np.arange(len(window))[:, None] % rng.integers(4, 8) < 2
    window[lines & (rng.random(window.shape[:2]) < 0.65)] = colors[5 if window.mean() > 110 else 4]


def _picture(rng: Rng, face: Array, colors: Array) -> None:
    """Shaded blobs of a few colours, in a frame or with a free outline."""
    window = _window(rng, face, 40, _SIDE - 1)
    shape = window.shape[:2]
    tones = np.array([materials.any_color(rng), colors[2], colors[1], materials.any_color(rng)])
    blobs = np.clip(noise(rng, shape, rng.uniform(5, 28)) + 2, 0, 3).astype(int)
    shading = 1 + rng.uniform(0.05, 0.25) * noise(rng, shape, rng.uniform(3, 10))
    inside = np.full(shape, rng.random() < 0.45, np.uint8)
    centre = (shape[1] // 2, shape[0] // 2)
    cv2.ellipse(inside, centre, centre, 0, 0, 360, (1,), -1)
    picture = materials.as_texture(tones.take(blobs, axis=0) * shading[..., None])
    np.copyto(window, picture, where=inside[..., None] > 0)


def printed(rng: Rng, colors: Array, busyness: float) -> Array:
    """One printed face; `busyness` runs from 0, bare, to about 1."""
    ground = colors[0] if rng.random() < 0.7 else np.array(_ink(rng, colors))
    fade = colors[1] if rng.random() < 0.3 else ground
    face = cv2.resize(materials.as_texture(np.array([[ground], [fade]])), (_SIDE, _SIDE))
    for draw, usual in ((_panel, 1.7), (_picture, 0.8), (_logo, 1), (_small_print, 1), (_word, 2)):
        for _ in range(rng.poisson(usual * busyness)):
            draw(rng, face, colors)
    return np.ascontiguousarray(np.rot90(face)) if rng.random() < 0.25 else face


def carton(rng: Rng, colors: Array) -> Array:
    """The three faces of a box, which differ but share their colours."""
    busyness = rng.uniform(0.5, 1.4) if rng.random() < 0.8 else rng.uniform(0, 0.3)
    return np.hstack([printed(rng, colors, busyness) for _ in range(3)])


def book(rng: Rng, colors: Array) -> Array:
    """Spine, page edges and cover, as the x, y and z faces of a box."""
    pages = materials.mottled(rng, colors[4] * rng.uniform(0.8, 1), 0.02, _SIDE // 2)
    spine = printed(rng, colors, 0.4) if rng.random() < 0.6 else pages
    return np.hstack([spine, pages, printed(rng, colors, rng.uniform(0.2, 1))])


def overprint(rng: Rng, image: Array, colors: Array) -> None:
    """Draws a large word, a logo and sometimes a band over an image of any size, in place."""
    layer: Array = np.zeros((_SIDE, _SIDE, 3), np.uint8)
    for draw in (_panel, _logo, _word)[rng.integers(3) :]:
        draw(rng, layer, colors)
    layer = cv2.resize(layer, image.shape[1::-1], interpolation=cv2.INTER_NEAREST)
    cv2.copyTo(layer, cv2.cvtColor(layer, cv2.COLOR_RGB2GRAY), image)
