"""Scoring a method on labelled frames, and tuning its settings on them."""

from functools import partial

from rgbdseg._base.submodules import load_submodule

__getattr__ = partial(load_submodule, __name__)
