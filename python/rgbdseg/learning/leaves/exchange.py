"""The leaf network between PyTorch, which trains it, and ONNX, in which it is stored and run."""

from __future__ import annotations

import copy
import io
import threading
import warnings

import numpy as np
import onnx
import torch
from onnx import numpy_helper
from torch import Tensor, nn
from torch.nn.utils.fusion import fuse_conv_bn_eval

from rgbdseg.learning.leaves.architecture import LeafNet, Unit
from rgbdseg.methods.leaves.channels import INPUTS, SIDE_MULTIPLE

_HALF = ".half"
_EXPORTING = threading.Lock()  # the exporter keeps its state in globals


def to_onnx(network: LeafNet) -> bytes:
    """With batch normalisation folded in. Weights are stored in half precision, and used in single."""
    folded = _folded(network)
    stream, sizes = io.BytesIO(), {2: "rows", 3: "columns"}
    with _EXPORTING, warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # the newer exporter needs another package
        torch.onnx.export(
            folded, (torch.zeros(1, INPUTS, 2 * SIDE_MULTIPLE, 2 * SIDE_MULTIPLE),), stream,  # type: ignore[arg-type]
            input_names=["planes"], output_names=["answers"], opset_version=13, dynamo=False,
            dynamic_axes={"planes": sizes, "answers": {axis: f"cell_{name}" for axis, name in sizes.items()}},
        )  # fmt: skip
    model = onnx.load_from_string(stream.getvalue())
    for tensor in model.graph.initializer:
        name, values = tensor.name, numpy_helper.to_array(tensor)
        if values.ndim == 4:
            tensor.CopyFrom(numpy_helper.from_array(values.astype(np.float16), name + _HALF))
            cast = onnx.helper.make_node("Cast", [tensor.name], [name], to=onnx.TensorProto.FLOAT)
            model.graph.node.insert(0, cast)
    return bytes(model.SerializeToString())


def from_onnx(stored: bytes, planes: Tensor) -> LeafNet:
    """The same function, ready to train on. Its batch normalisation is measured on the batch `planes`."""
    network = _folded(LeafNet())
    tensors = onnx.load_from_string(stored).graph.initializer
    network.load_state_dict(
        {t.name.removesuffix(_HALF): torch.tensor(numpy_helper.to_array(t)).float() for t in tensors}
    )
    units = [module for module in network.modules() if isinstance(module, Unit)]
    measured = {}

    def measure(conv: nn.Module, _: object, values: Tensor) -> None:
        measured[conv] = torch.var_mean(values, (0, 2, 3))

    hooks = [unit.conv.register_forward_hook(measure) for unit in units]
    with torch.no_grad():
        network(planes)
        for unit, hook in zip(units, hooks, strict=True):
            hook.remove()
            _unfold(unit, *measured[unit.conv])
    return network.eval()


def _folded(network: LeafNet) -> LeafNet:
    network = copy.deepcopy(network).eval()
    network.to(memory_format=torch.contiguous_format)  # type: ignore[call-overload]
    for unit in list(network.modules()):
        if isinstance(unit, Unit) and isinstance(unit.bn, nn.BatchNorm2d):
            unit.conv, unit.bn = fuse_conv_bn_eval(unit.conv, unit.bn), nn.Identity()
    return network


def _unfold(unit: Unit, variance: Tensor, mean: Tensor) -> None:
    """Filters get unit length, so that one learning rate suits them all."""
    conv, bn = unit.conv, nn.BatchNorm2d(len(mean), momentum=0.03)
    assert conv.bias is not None
    lengths = conv.weight.flatten(1).norm(dim=1) + 1e-8
    bn.running_mean, bn.running_var = (mean - conv.bias) / lengths, variance / lengths**2
    bn.weight.copy_(lengths * (bn.running_var + bn.eps).sqrt())
    bn.bias.copy_(mean)
    conv.weight.div_(lengths[:, None, None, None])
    conv.bias, unit.bn = None, bn
