"""A checksum inside a file, by which we know later that we wrote it and that nobody has changed it."""

import json
import struct
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rgbdseg._base.documents import encode_document, read_json

_KEY = "checksum"
_MARK = b"rgbdseg\0"
_PNG_END = b"\0\0\0\0IEND\xaeB`\x82"
_PNG_SEAL_BYTES, _TAIL_BYTES = 28, 16
_MOST_IMAGE_BYTES = 2**29


def seal_document(version: int, fields: Mapping[str, object]) -> bytes:
    """As `encode_document`, with a last field that depends on the values of all the others."""
    plain = json.loads(encode_document(version, fields, indent=None))
    return encode_document(version, {**plain, _KEY: _checksum(plain)})


def seal_of(document: Mapping[str, Any]) -> bool | None:
    """Whether the document is as it was sealed; None if it has no seal, as those of 0.1.0 have none."""
    if _KEY not in document:
        return None
    return bool(document[_KEY] == _checksum({key: value for key, value in document.items() if key != _KEY}))


def read_unedited(path: Path) -> dict[str, Any] | None:
    """A JSON document of ours that nobody changed. One without a seal must be laid out just as ours are."""
    try:
        document = read_json(path)
        intact = seal_of(document)
        if intact is None:
            intact = path.read_bytes() == encode_document(document["version"], document)
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return None
    return document if intact else None


def seal_image(data: bytes) -> bytes:
    """A PNG gets a text chunk. A TIFF gets a tail, which none of its offsets leads to."""
    seal = _MARK + b"%08x" % zlib.crc32(data)
    if not data.endswith(_PNG_END):
        return data + seal
    chunk = struct.pack(">I4s16sI", len(seal), b"tEXt", seal, zlib.crc32(b"tEXt" + seal))
    return data[: -len(_PNG_END)] + chunk + _PNG_END


def unsealed_image(data: bytes) -> bytes:
    """What `seal_image` was given."""
    if data.endswith(_PNG_END):
        return data[: -len(_PNG_END) - _PNG_SEAL_BYTES] + _PNG_END
    return data[:-_TAIL_BYTES]


def is_sealed_image(path: Path) -> bool:
    if path.stat().st_size > _MOST_IMAGE_BYTES:
        return False
    data = path.read_bytes()
    return seal_image(unsealed_image(data)) == data


def _checksum(document: Mapping[str, Any]) -> str:
    return f"{zlib.crc32(json.dumps(document, sort_keys=True).encode()):08x}"
