"""The files that frames, cameras and labels come in."""

from functools import partial

from rgbdseg._base.submodules import load_submodule

__getattr__ = partial(load_submodule, __name__)
