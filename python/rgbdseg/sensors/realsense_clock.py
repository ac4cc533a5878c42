"""One timeline for a RealSense's streams, whichever clocks stamp them."""

from __future__ import annotations

from typing import Any


class Timeline:
    """Seconds since the first image.

    A stream is stamped by the camera's clock or by one of two on the host (its timestamp domain), and can
    change over as it runs. The depth's clock rules. An image on another is placed by its time of arrival.
    """

    def __init__(self, title: str) -> None:
        self._title = title
        self._domain: Any = None
        self._origin = 0.0
        self._arrival_origin: float | None = None

    def seconds(self, stamp: float, domain: Any, arrival: float | None, *, is_depth: bool) -> float:
        """`stamp` is in seconds on the clock `domain`, and `arrival` in seconds on the host, if known."""
        if self._domain is None:
            self._domain, self._origin = domain, stamp
        if domain != self._domain:
            if arrival is None or self._arrival_origin is None:
                raise ValueError(
                    f"{self._title} has timestamps from two clocks (the domains {self._domain.name} and "
                    f"{domain.name}), and no times of arrival to relate them: record it again with "
                    "global_time_enabled the same on both sensors"
                )
            if not is_depth:
                return arrival - self._arrival_origin
            self._domain, self._origin = domain, stamp - (arrival - self._arrival_origin)
        seconds = stamp - self._origin
        self._arrival_origin = None if arrival is None else arrival - seconds
        return seconds
