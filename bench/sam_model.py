"""SAM 2.1 small on the CPU, for the peer in peers/sam.py and for datasets/label_with_sam.py."""

from functools import cache

import cv2
import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from transformers import Sam2Model

MODEL = "facebook/sam2.1-hiera-small"
SIDE = 1024  # the model sees every picture stretched to this square
_MEAN, _DEVIATION = np.float32([0.485, 0.456, 0.406]), np.float32([0.229, 0.224, 0.225])

Embedding = list[torch.Tensor]


@cache
def _model() -> Sam2Model:
    return Sam2Model.from_pretrained(MODEL).eval()


@torch.inference_mode()
def embed(color: NDArray[np.uint8]) -> Embedding:
    """Run the encoder, in bfloat16, on an (H, W, 3) RGB picture."""
    square = (cv2.resize(color, (SIDE, SIDE)) / np.float32(255) - _MEAN) / _DEVIATION
    with torch.autocast("cpu", torch.bfloat16):
        return _model().get_image_embeddings(torch.from_numpy(square).permute(2, 0, 1)[None])


@torch.inference_mode()
def decode(
    embedding: Embedding, points: ArrayLike, kinds: ArrayLike, alternatives: bool = False
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Mask logits (N, M, 256, 256) and predicted IoU (N, M); M is 3 with `alternatives`, else 1.

    `points` is (N, P, 2): x and y as fractions of the picture. `kinds` is (N, P): 0 is off the object,
    1 is on it, and 2 and 3 are the top left and bottom right of its box.
    """
    output = _model()(
        image_embeddings=[level.float() for level in embedding],  # bfloat16 would round the coordinates
        input_points=SIDE * torch.tensor(np.asarray(points), dtype=torch.float32)[None],
        input_labels=torch.tensor(np.asarray(kinds))[None],
        multimask_output=alternatives,
    )
    return output.pred_masks[0].numpy(), output.iou_scores[0].numpy()
