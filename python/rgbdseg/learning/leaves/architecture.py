"""The leaf network in PyTorch: MobileNetV4-small (Qin et al. 2024), with a decoder to half resolution."""

from __future__ import annotations

from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.nn import functional

from rgbdseg.methods.leaves.channels import INPUTS, OUTPUTS

IMAGENET_WEIGHTS = "timm/mobilenetv4_conv_small.e2400_r224_in1k"
# For each bottleneck: the sides of its two depthwise filters (0 for none), its expansion and its outputs.
_BOTTLENECKS = (
    ((5, 5, 3, 96), *[(0, 3, 2, 96)] * 4, (3, 0, 4, 96)),
    ((3, 3, 6, 128), (5, 5, 4, 128), (0, 5, 4, 128), (0, 5, 3, 128), *[(0, 3, 4, 128)] * 2),
)


class Unit(nn.Module):
    """A convolution with its batch normalisation."""

    def __init__(
        self, inputs: int, outputs: int, side: int = 1, stride: int = 1, *, groups: int = 1, relu: bool = True
    ) -> None:
        super().__init__()
        self.conv = nn.Conv2d(inputs, outputs, side, stride, side // 2, groups=groups, bias=False)
        self.bn: nn.BatchNorm2d | nn.Identity = nn.BatchNorm2d(outputs, momentum=0.03)
        self.relu = relu
        # On a CPU, the gradients of the few 5×5 filters would take a quarter of all the time.
        self.conv.weight.requires_grad_(side < 5)

    def forward(self, values: Tensor) -> Tensor:
        if self.conv.groups > 1 and values.dtype != torch.float32:  # these are slower in half precision
            with torch.autocast("cpu", enabled=False):
                values = self.conv(values.float()).to(values.dtype)
        else:
            values = self.conv(values)
        normalised: Tensor = self.bn(values)
        return normalised.relu_() if self.relu else normalised


class Bottleneck(nn.Module):
    def __init__(self, inputs: int, first: int, middle: int, expansion: int, outputs: int) -> None:
        super().__init__()
        wide, self.residual = inputs * expansion, inputs == outputs
        self.dw_start = Unit(inputs, inputs, first, groups=inputs, relu=False) if first else nn.Identity()
        self.pw_exp = Unit(inputs, wide)
        stride = 1 if self.residual else 2
        self.dw_mid = Unit(wide, wide, middle, stride, groups=wide) if middle else nn.Identity()
        self.pw_proj = Unit(wide, outputs, relu=False)

    def forward(self, values: Tensor) -> Tensor:
        changed: Tensor = self.pw_proj(self.dw_mid(self.pw_exp(self.dw_start(values))))
        return values + changed if self.residual else changed


class Rise(nn.Module):
    """Doubles the resolution, and takes in the encoder's features of that resolution."""

    def __init__(self, coarse: int, fine: int, outputs: int, convolutions: int) -> None:
        super().__init__()
        self.coarse, self.fine = Unit(coarse, outputs, relu=False), Unit(fine, outputs, relu=False)
        self.mix = nn.Sequential(*(Unit(outputs, outputs, 3) for _ in range(convolutions)))

    def forward(self, coarse: Tensor, fine: Tensor) -> Tensor:
        raised = functional.interpolate(self.coarse(coarse), scale_factor=2.0)
        mixed: Tensor = self.mix((raised + self.fine(fine)).relu_())
        return mixed


class LeafNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.stem = Unit(INPUTS, 32, 3, 2)
        stages = [
            nn.Sequential(Unit(32, 32, 3, 2), Unit(32, 32)),
            nn.Sequential(Unit(32, 96, 3, 2), Unit(96, 64)),
        ]
        width = 64
        for first, *others in _BOTTLENECKS:
            blocks = Bottleneck(width, *first), *(Bottleneck(first[-1], *other) for other in others)
            stages.append(nn.Sequential(*blocks))
            width = first[-1]
        self.blocks = nn.ModuleList(stages)
        self.rises = nn.ModuleList(
            [Rise(128, 96, 96, 1), Rise(96, 64, 64, 2), Rise(64, 32, 32, 2), Rise(32, 32, 16, 1)]
        )
        # The last rise is narrow, for speed, so the coarser features get a way round it.
        self.head, self.coarse_head = nn.Conv2d(16, OUTPUTS, 1), nn.Conv2d(32, OUTPUTS, 1)

    def forward(self, planes: Tensor) -> Tensor:
        pyramid = [self.stem(planes)]
        for stage in self.blocks:
            pyramid.append(stage(pyramid[-1]))
        values = pyramid.pop()
        for rise in self.rises:
            coarser, values = values, rise(values, pyramid.pop())
        answers: Tensor = self.head(values)
        return answers + functional.interpolate(self.coarse_head(coarser), scale_factor=2.0)


def from_imagenet() -> LeafNet:
    """A new network whose encoder has learned from photographs. The weights are downloaded once."""
    from huggingface_hub import hf_hub_download
    from safetensors.torch import load_file

    network = LeafNet()
    _adopt(network, load_file(hf_hub_download(IMAGENET_WEIGHTS, "model.safetensors")))
    return network


def _adopt(network: LeafNet, published: Mapping[str, Tensor]) -> None:
    own = network.state_dict()
    for name, values in published.items():
        name = name.replace("conv_stem", "stem.conv").replace(".bn1.", ".bn.").replace("bn1.", "stem.bn.")
        if name == "stem.conv.weight":
            own[name] = torch.cat([values, 0.3 * values.std() * torch.randn_like(values)], dim=1)
        elif name in own:
            own[name] = values
    network.load_state_dict(own)
