"""Progress bars, which are drawn in a terminal only: in a log or a pipe they are noise."""

from __future__ import annotations

import sys
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, NoReturn

if TYPE_CHECKING:
    from tqdm import tqdm


class _Unseen:
    """Stands in for tqdm, which takes longer to import than a frame takes to segment."""

    def update(self, n: float = 1) -> None: ...

    def set_postfix(self, **values: object) -> None: ...


def progress_bar(
    total: int | None, unit: str, *, shown: bool = True, leave: bool = True
) -> AbstractContextManager[tqdm[NoReturn] | _Unseen]:
    if not (shown and sys.stderr and sys.stderr.isatty()):
        return nullcontext(_Unseen())
    from tqdm import tqdm

    bar: AbstractContextManager[tqdm[NoReturn]] = tqdm(total=total, unit=unit, leave=leave)
    return bar
