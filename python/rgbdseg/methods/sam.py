"""SAM 2.1 small on the CPU, which outlines the thing at a click or in a box. It needs the extra `sam`."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike

from rgbdseg._base.arrays import Bytes, Floats, Mask
from rgbdseg._base.extras import require

MODEL = "facebook/sam2.1-hiera-small"
_SIDE = 1024  # the model sees every picture stretched to this square
_MEAN, _DEVIATION = np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], np.float32)

Embedding = list[Any]  # of tensors


class NotDownloaded(OSError):
    """The model is not in Hugging Face's cache on this machine."""


def download() -> None:
    """Fetch the model into that cache. Nothing else here uses the network."""
    _load(local_files_only=False)


def embed(color: Bytes, *, bfloat16: bool = False) -> Embedding:
    """Run the encoder on an (H, W, 3) RGB picture. `bfloat16` is faster only on CPUs that have it."""
    torch, model = _require("torch"), _model()
    square = (cv2.resize(color, (_SIDE, _SIDE)) / np.float32(255) - _MEAN) / _DEVIATION
    with torch.inference_mode(), torch.autocast("cpu", torch.bfloat16, enabled=bfloat16):
        return list(model.get_image_embeddings(torch.from_numpy(square).permute(2, 0, 1)[None]))


def decode(
    embedding: Embedding, points: ArrayLike, kinds: ArrayLike, alternatives: bool = False
) -> tuple[Floats, Floats]:
    """Mask logits (N, M, 256, 256) and predicted IoU (N, M); M is 3 with `alternatives`, else 1.

    `points` is (N, P, 2): x and y as fractions of the picture. `kinds` is (N, P): 0 is off the object,
    1 is on it, and 2 and 3 are the top left and bottom right of its box.
    """
    torch = _require("torch")
    with torch.inference_mode():
        output = _model()(
            image_embeddings=[level.float() for level in embedding],  # bfloat16 would round the coordinates
            input_points=_SIDE * torch.tensor(np.asarray(points), dtype=torch.float32)[None],
            input_labels=torch.tensor(np.asarray(kinds))[None],
            multimask_output=alternatives,
        )
    return output.pred_masks[0].numpy(), output.iou_scores[0].numpy()


def masks_at(embedding: Embedding, pixel: tuple[int, int], shape: tuple[int, int]) -> Iterator[Mask]:
    """The (H, W) masks of what a click at (x, y) may mean, the likeliest first, each in one piece."""
    point = (np.array(pixel) + 0.5) / shape[::-1]
    logits, scores = decode(embedding, [[point]], [[1]], alternatives=True)
    for number in np.argsort(-scores[0]):
        mask = cv2.resize(logits[0, number], shape[::-1]) > 0
        if mask[pixel[::-1]]:
            pieces = cv2.connectedComponents(mask.view(np.uint8))[1]
            yield pieces == pieces[pixel[::-1]]


@cache
def _model() -> Any:
    try:
        return _load(local_files_only=True).eval()
    except OSError:
        raise NotDownloaded(f"{MODEL} has not been downloaded yet") from None


def _load(*, local_files_only: bool) -> Any:
    transformers = _require("transformers")
    transformers.logging.set_verbosity_error()  # it would warn that the checkpoint can do video too
    return transformers.Sam2Model.from_pretrained(MODEL, local_files_only=local_files_only)


def _require(module: str) -> Any:
    return require(module, "SAM 2", extra="sam")
