"""OpenCV's graph segmentation (Felzenszwalb and Huttenlocher 2004)."""

from dataclasses import dataclass

import cv2
import numpy as np

from rgbdseg import Frame
from rgbdseg._base.arrays import Labels


@dataclass(frozen=True)
class Graph:
    """The defaults, on colour alone, are the reference for speed.

    Depth is a fourth channel of `depth_weight` levels a metre. Colour is RGB, or Lab if `lightness`,
    the weight of L against a and b, is given.
    """

    sigma: float = 0.5
    k: float = 500
    min_size: int = 20
    depth_weight: float = 0
    lightness: float | None = None

    def __call__(self, frame: Frame) -> Labels:
        if not hasattr(cv2, "ximgproc"):
            raise SystemExit(
                "this OpenCV lacks ximgproc: use an environment made from bench/requirements.txt"
            )
        image = frame.color
        if self.lightness is not None:
            image = cv2.cvtColor(image, cv2.COLOR_RGB2Lab) * np.float32([self.lightness, 1, 1])
        if self.depth_weight and frame.depth is not None:
            image = np.dstack((image, np.nan_to_num(frame.depth) * np.float32(self.depth_weight)))
        graph = cv2.ximgproc.segmentation.createGraphSegmentation(self.sigma, self.k, self.min_size)
        return graph.processImage(image) + 1
