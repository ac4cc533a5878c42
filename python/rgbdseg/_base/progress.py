"""Progress bars, which are drawn in a terminal only: in a log or a pipe they are noise."""

from __future__ import annotations

from typing import TYPE_CHECKING, NoReturn

if TYPE_CHECKING:
    from tqdm import tqdm


def progress_bar(total: int | None, unit: str, *, shown: bool = True) -> tqdm[NoReturn]:
    from tqdm import tqdm

    return tqdm(total=total, unit=unit, disable=None if shown else True)
