"""The leaf network as it is stored, and running it with ONNX Runtime."""

from __future__ import annotations

import os
from dataclasses import dataclass
from typing import Any

import numpy as np

from rgbdseg._base.arrays import Floats
from rgbdseg._base.caching import cached_property
from rgbdseg.methods.leaves import channels

_LARGE_INPUT = 500_000  # in pixels; the memory for a larger one is given back afterwards


@dataclass(frozen=True, eq=False, repr=False)
class LeafNetwork:
    """A convolutional network in ONNX, with the inputs and outputs of `channels`."""

    onnx: bytes

    @classmethod
    def checked(cls, onnx: bytes) -> LeafNetwork:
        model, side = cls(onnx), channels.SIDE_MULTIPLE
        try:
            answers = model.run(np.zeros((channels.INPUTS, side, side), np.float32), threads=1)
        except Exception as error:  # ONNX Runtime's errors share no other base
            raise ValueError(f"its network does not run: {error}") from None
        if answers.shape != (channels.OUTPUTS, side // channels.CELL, side // channels.CELL):
            raise ValueError("its network has other outputs than a leaf network")
        if not np.isfinite(answers).all():
            raise ValueError("some of its weights are not finite")
        return model

    def run(self, planes: Floats, threads: int) -> Floats:
        """(OUTPUTS, H/2, W/2) for (INPUTS, H, W). The number of threads does not change the result."""
        import onnxruntime

        options = onnxruntime.RunOptions()
        if planes[0].size > _LARGE_INPUT:
            options.add_run_config_entry("memory.enable_memory_arena_shrinkage", "cpu:0")
        answers: Floats = self._session(threads).run(None, {"planes": planes[None]}, options)[0][0]
        return answers

    def __reduce__(self) -> tuple[type[LeafNetwork], tuple[bytes]]:
        return LeafNetwork, (self.onnx,)

    @cached_property
    def _sessions(self) -> dict[tuple[int, int], Any]:
        return {}

    def _session(self, threads: int) -> Any:
        import onnxruntime

        # A forked child has its parent's sessions without their threads, so it makes its own.
        key = os.getpid(), threads
        if key not in self._sessions:
            options = onnxruntime.SessionOptions()
            options.intra_op_num_threads, options.log_severity_level = threads, 4
            options.enable_mem_pattern = False  # it would keep a plan for every size of window
            options.add_session_config_entry("session.force_spinning_stop", "1")  # idle between frames
            self._sessions[key] = onnxruntime.InferenceSession(self.onnx, options, ["CPUExecutionProvider"])
        return self._sessions[key]
