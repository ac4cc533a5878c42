"""Training models. It needs PyTorch: `pip install ".[train]"`."""

from rgbdseg.learning.training import train
from rgbdseg.methods.merge.features import Feature, Stage, list_features

__all__ = ["Feature", "Stage", "list_features", "train"]
