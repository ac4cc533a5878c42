"""How well a calibration fits what it was made from."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np


@dataclass
class Report:
    """`errors` maps each view or pair to its RMS errors in pixels; `rejected` maps the others to why."""

    errors: dict[str, dict[str, float]] = field(default_factory=dict)
    rejected: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def rms(self, kind: str = "transfer") -> float:
        """Over all that was kept. `kind` is "color" or "ir" for reprojection, or "transfer"."""
        return float(np.sqrt(np.mean([row[kind] ** 2 for row in self.errors.values() if kind in row])))

    def __str__(self) -> str:
        kinds = list(dict.fromkeys(kind for row in self.errors.values() for kind in row))
        rows = [*self.errors.items(), ("all", {kind: self.rms(kind) for kind in kinds})]
        title = "RMS error, px"
        width = max(map(len, [title, *self.errors]))
        lines = [title.ljust(width) + "".join(f"{kind:>10}" for kind in kinds)]
        for name, row in rows:
            cells = (f"{row[kind]:10.2f}" if kind in row else " " * 10 for kind in kinds)
            lines += [(name.ljust(width) + "".join(cells)).rstrip()]
        lines += [f"rejected {name}: {reason}" for name, reason in self.rejected.items()]
        return "\n".join(lines + [f"note: {note}" for note in self.notes])
