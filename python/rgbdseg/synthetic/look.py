"""The colour image: lamps, shading, and the flaws of a cheap camera."""

from dataclasses import dataclass

import cv2
import numpy as np

from rgbdseg.synthetic.capture import Capture
from rgbdseg.synthetic.chance import Array, Rng, log_uniform, noise, sometimes
from rgbdseg.synthetic.view import look_at, vga_scale

_LAMP_DISTANCE = 6.0
_SHADOW_MAP_SIDE = 512


@dataclass(frozen=True)
class Lamp:
    """A distant lamp. Angles are those of `look_at`; `softness` is None for no cast shadow."""

    pitch: float
    yaw: float
    power: float
    softness: float | None = None


@dataclass(frozen=True)
class Look:
    """Lighting and camera settings. Lengths are in pixels and noise is in grey levels."""

    lamps: tuple[Lamp, ...] = (Lamp(1.0, 0.9, 0.5, 0.012), Lamp(0.6, -0.9, 0.2))
    ambient: float = 0.35
    contact_darkening: float = 0.35
    highlights: float = 1.0
    shininess: float = 30.0
    contrast: float = 0.6  # the exponent from light to pixel value
    unevenness: float = 0.03
    vignette: float = 0.1
    gains: tuple[float, ...] = (1.0, 1.0, 1.0)
    haze: float = 0.0
    blur: float = 0.6
    chroma_blur: float = 0.8
    sharpening: float = 0.0
    noise: float = 2.0
    noise_grain: float = 1.0
    shadow_stride: int = 1  # cast shadows are worked out for one pixel in this many along each side


def random_look(rng: Rng, *, plain: bool = False) -> Look:
    """Any indoor look or, if `plain`, that of a simple Lambertian renderer."""
    ambient = rng.uniform(0.15, 0.6)
    softness = None if plain or rng.random() < 0.1 else log_uniform(rng, 0.003, 0.035)
    key_share = 1.0 if plain else rng.uniform(0.5, 0.9)
    key = Lamp(rng.uniform(0.55, 1.5), rng.normal(0, 1.3), 1.15 * (1 - ambient) * key_share, softness)
    if plain:
        return Look(
            (key,),
            ambient,
            contact_darkening=0,
            highlights=sometimes(rng, 0.3, 0.2, 1),
            contrast=rng.uniform(0.6, 1),
            unevenness=0,
            vignette=0,
            blur=sometimes(rng, 0.6, 0.4, 1),
            chroma_blur=0,
            noise=rng.uniform(0.5, 6),
        )
    fill = Lamp(rng.uniform(0.2, 1.2), rng.normal(0, 1.2), 1.3 * (1 - ambient) * (1 - key_share))
    exposure = log_uniform(rng, 0.45, 1.6) if rng.random() < 0.35 else rng.uniform(0.85, 1.15)
    return Look(
        (key, fill),
        ambient,
        contact_darkening=rng.uniform(0.1, 0.65),
        highlights=rng.uniform(0.2, 1.4),
        shininess=log_uniform(rng, 8, 120),
        contrast=rng.uniform(0.45, 0.85),
        unevenness=rng.uniform(0, 0.08),
        vignette=rng.uniform(0, 0.3),
        gains=tuple(exposure * np.exp(rng.normal(0, (0.06, 0.025, 0.08)))),
        haze=sometimes(rng, 0.45, 0, 0.17),
        blur=log_uniform(rng, 0.5, 1.3),
        chroma_blur=sometimes(rng, 0.7, 0.7, 1.8),
        sharpening=sometimes(rng, 0.3, 0.3, 1.3),
        noise=log_uniform(rng, 0.8, 5) if rng.random() < 0.88 else rng.uniform(5, 14),
        noise_grain=1.0 + sometimes(rng, 0.4, 0.6, 1.2),
    )


def photograph(capture: Capture, look: Look, rng: Rng, device: Rng) -> Array:
    """The RGB uint8 image of a capture. `device` draws what stays the same from frame to frame."""
    light, highlights = _illuminate(capture, look)
    shape = capture.depth.shape
    x, y = capture.view.rays
    light *= 1 - look.vignette * (x * x + y * y) / (x.max() ** 2 + y.max() ** 2)
    light *= 1 + look.unevenness * noise(device, shape, shape[0] / 2)
    shade = np.maximum(light, 1e-3) ** look.contrast
    glare = 255 * (highlights + look.haze)
    channels = [
        (channel * shade * (1 - look.haze) + glare) * float(gain)
        for channel, gain in zip(cv2.split(capture.albedo), look.gains, strict=True)
    ]
    return _develop(cv2.merge([cv2.convertScaleAbs(c) for c in channels]), look, rng)


def _illuminate(capture: Capture, look: Look) -> tuple[Array, Array]:
    """Diffuse light and highlights, both (H, W)."""
    view = capture.view
    normals = capture.normals
    upward = normals @ view.to_camera[:3, 2].astype(np.float32)
    light = look.ambient * (0.85 + 0.15 * upward)
    highlights = np.zeros_like(light)
    distance = float(np.median(capture.depth[::16, ::16]))
    centre = view.pose[:3, 3] + distance * view.pose[:3, 2]
    reach = 1.3 * distance * max(view.size) / view.intrinsics[0]
    for lamp in look.lamps:
        source = look_at(
            centre,
            _LAMP_DISTANCE,
            lamp.pitch,
            lamp.yaw,
            size=(_SHADOW_MAP_SIDE, _SHADOW_MAP_SIDE),
            focal=_SHADOW_MAP_SIDE * _LAMP_DISTANCE / (1.6 * reach),
        )
        to_lamp = (view.to_camera[:3, :3] @ -source.pose[:3, 2]).astype(np.float32)
        incidence = np.maximum(normals @ to_lamp, 0)
        lit: Array | float = 1.0
        if lamp.softness is not None:
            lit = cv2.blur(capture.lit_from(source, lamp.softness, look.shadow_stride), (2, 2))
            lit = cv2.resize(lit, view.size)
        light += lamp.power * incidence * lit
        if look.highlights and lamp is look.lamps[0]:
            mirrored = 2 * incidence * capture.facing - capture.towards_camera(*to_lamp)
            gloss = capture.per_pixel([look.highlights * thing.gloss for thing in capture.things])
            highlights = gloss * lit * np.exp(np.maximum(look.shininess * (mirrored - 1), -20))
    if look.contact_darkening:
        light *= 1 - look.contact_darkening * _enclosure(capture)
    return light, highlights


def _enclosure(capture: Capture) -> Array:
    """How deep in a crease each pixel lies, 0 to 1, worked out at half size.

    On a plane, inverse depth is the mean of that at two opposite neighbours. In a hollow it is less.
    """
    depth = np.ascontiguousarray(capture.depth[::2, ::2])
    height, width = depth.shape
    radii = np.geomspace(1.5, 16, 14) * vga_scale(capture.view.size)
    margin = int(radii[-1]) + 1
    inverse = np.pad(1 / depth, margin, mode="reflect", reflect_type="odd")
    total = np.zeros_like(depth)
    for turn, radius in enumerate(radii.tolist()):
        dx, dy = round(radius * np.cos(1.94 * turn)), round(radius * np.sin(1.94 * turn))
        ahead = inverse[margin + dy :, margin + dx :][:height, :width]
        behind = inverse[margin - dy :, margin - dx :][:height, :width]
        slope = np.maximum((ahead + behind) * depth - 2, 0) * (capture.view.intrinsics[0] / (2 * radius))
        total += slope / (1 + 0.12 * slope * slope)  # something far in front shades little
    return (cv2.resize(cv2.blur(total, (3, 3)), capture.view.size) * (1.3 / len(radii))).clip(max=1)


def _develop(image: Array, look: Look, rng: Rng) -> Array:
    """Blur, colour bleeding, sharpening halos and noise."""
    if look.blur:
        image = cv2.GaussianBlur(image, (0, 0), look.blur)
    if look.chroma_blur:
        luma, *chroma = cv2.split(cv2.cvtColor(image, cv2.COLOR_RGB2YCrCb))
        bled = [cv2.GaussianBlur(channel, (0, 0), look.chroma_blur) for channel in chroma]
        image = cv2.cvtColor(cv2.merge([luma, *bled]), cv2.COLOR_YCrCb2RGB)
    if look.sharpening:
        soft = cv2.GaussianBlur(image, (0, 0), 1.5)
        image = cv2.addWeighted(image, 1 + look.sharpening, soft, -look.sharpening, 0)
    grain = noise(rng, image.shape, look.noise_grain)
    return cv2.addWeighted(image, 1, grain, look.noise, 0, dtype=cv2.CV_8U)
