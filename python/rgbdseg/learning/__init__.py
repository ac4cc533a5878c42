"""Training models for the merge method. It needs PyTorch: `pip install ".[train]"`."""

from rgbdseg.learning.training import train

__all__ = ["train"]
