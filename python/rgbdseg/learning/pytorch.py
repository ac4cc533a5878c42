"""Getting PyTorch, which only training needs, and keeping it to one thread."""

from collections.abc import Iterator
from contextlib import contextmanager

from rgbdseg._base.extras import require

_CPU_BUILD = (
    "On Linux that fetches about 6 GB for GPUs, which training does not use. For PyTorch's CPU build, run "
    'pip install uv, and then uv pip install --torch-backend cpu ".[train]"'
)


def require_libraries(method: str, *, from_scratch: bool = False) -> None:
    require("torch", "training", extra="train", advice=_CPU_BUILD)
    if method == "leaves":
        for module in ("onnx", *(("huggingface_hub", "safetensors") if from_scratch else ())):
            require(module, "training for leaves", extra="train")


@contextmanager
def on_one_thread() -> Iterator[None]:
    """In short steps threads mostly wait for each other, and far longer on a busy machine."""
    import torch

    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)
