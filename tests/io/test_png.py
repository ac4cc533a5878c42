import struct
import zlib

import cv2
import numpy as np
import pytest

from rgbdseg.io.images import read_image
from rgbdseg.io.png import SIGNATURE, decode_png, encode_png

RANDOM = np.random.default_rng(0)
KINDS = {3: b"\x08\x02\0\0\0", 2: b"\x10\0\0\0\0"}


def by_opencv(data):
    image = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED)
    return image[..., ::-1] if image.ndim == 3 else image


def chunk(kind, body):
    return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))


def noise_png(width, height, pixel_bytes, *, filters=5, rows_given=None):
    """Any bytes are a picture, once each row starts with the number of a filter."""
    rows = RANDOM.integers(256, size=(rows_given or height, 1 + width * pixel_bytes), dtype=np.uint8)
    rows[::2, 1:] %= 3  # for ties in Paeth's predictor
    rows[:, 0] = RANDOM.permutation(len(rows)) % filters
    stream = zlib.compress(rows.tobytes())
    chunks = [(b"IHDR", struct.pack(">II", width, height) + KINDS[pixel_bytes]), (b"tEXt", b"a\0b")]
    chunks += [(b"IDAT", stream[start : start + 999]) for start in range(0, len(stream), 999)]
    return SIGNATURE + b"".join(chunk(*parts) for parts in [*chunks, (b"IEND", b"")])


@pytest.mark.parametrize("pixel_bytes", KINDS)
@pytest.mark.parametrize("size", [(1, 1), (1, 10), (97, 1), (333, 200)])
def test_every_filter_is_read_as_libpng_reads_it(size, pixel_bytes):
    data = noise_png(*size, pixel_bytes)
    np.testing.assert_array_equal(decode_png(data), by_opencv(data), strict=True)


@pytest.mark.parametrize(("shape", "most"), [((40, 50, 3), 2**8), ((40, 50), 2**16), ((1, 1), 9)])
def test_libpng_reads_what_we_write(shape, most):
    image = RANDOM.integers(most, size=shape)[:, ::-1]
    np.testing.assert_array_equal(by_opencv(encode_png(image)), image)


def with_a_flipped_bit(place):
    data = bytearray(noise_png(30, 20, 3))
    data[place] ^= 1
    return bytes(data)


@pytest.mark.parametrize(
    "data",
    [
        with_a_flipped_bit(23),
        with_a_flipped_bit(48),
        with_a_flipped_bit(300),
        noise_png(30, 20, 2, filters=6),
        noise_png(30, 20, 2, rows_given=19),
    ],
    ids=["height", "length of a chunk", "pixels", "filter", "too few rows"],
)
def test_a_damaged_png_is_refused(tmp_path, data):
    (tmp_path / "a.png").write_bytes(data)
    with pytest.raises(ValueError, match=r"a\.png .*damaged"):
        read_image(tmp_path / "a.png")
