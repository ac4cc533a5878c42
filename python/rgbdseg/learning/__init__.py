"""Training models. It needs PyTorch: `pip install ".[train]"`."""

from rgbdseg.learning.teaching.finding import checked_results
from rgbdseg.learning.teaching.run import Teaching, teach
from rgbdseg.learning.training import train
from rgbdseg.methods.merge.features import Feature, Stage, list_features

__all__ = ["Feature", "Stage", "Teaching", "checked_results", "list_features", "teach", "train"]
