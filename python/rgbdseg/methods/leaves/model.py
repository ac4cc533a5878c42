"""A model for leaves: the convolutional network, and the merge engine's model that it guides."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from rgbdseg.methods.leaves.network import LeafNetwork
from rgbdseg.methods.merge.model import Model
from rgbdseg.methods.model_files import Arrays, StoredModel


@dataclass(frozen=True, eq=False, repr=False)
class LeafModel(StoredModel):
    network: LeafNetwork
    engine: Model
    kind: ClassVar[str] = "leaves"

    def to_arrays(self) -> dict[str, Any]:
        return {**self.engine.to_arrays(), "onnx": np.frombuffer(self.network.onnx, np.uint8)}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> LeafModel:
        return cls(LeafNetwork.checked(arrays["onnx"].tobytes()), Model.from_arrays(arrays, guided=True))
