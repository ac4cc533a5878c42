"""The controls that step through the frames, and say which are checked or unsaved."""

from __future__ import annotations

from collections.abc import Callable

from nicegui import ui

from rgbdseg.review.desk import Desk


class Stepper:
    def __init__(self, desk: Desk, number: int, on_step: Callable[[], None], *, by_confidence: bool) -> None:
        self._desk, self._on_step = desk, on_step
        self.number, self._order = number, desk.order(by_confidence=by_confidence)
        self._state: object = None
        self._back = ui.button(icon="chevron_left", on_click=lambda: self.step(-1))
        self._list = ui.select({number: ""}, value=number, on_change=lambda event: self.go(event.value))
        self._list.props("dense outlined options-dense aria-label=Frame").classes("frames")
        self._on = ui.button(icon="chevron_right", on_click=lambda: self.step(1))
        self._back.props('flat round dense aria-label="Previous frame"')
        self._on.props('flat round dense aria-label="Next frame"')
        switch = ui.switch(
            "Least confident first", value=by_confidence, on_change=lambda event: self._sort(event.value)
        )
        switch.props("dense").set_visibility(len(desk.results) > 1)
        self._progress = ui.label().classes("muted progress")

    def go(self, number: int) -> None:
        if number != self.number:
            self.number = number
            self._on_step()

    def step(self, by: int) -> None:
        self.go(self._order[min(max(self._order.index(self.number) + by, 0), len(self._order) - 1)])

    def show(self) -> None:
        desk = self._desk
        if (state := (self.number, self._order, list(desk.checked), set(desk.unsaved))) == self._state:
            return
        self._state = state
        self._list.set_options({number: self._entry(number) for number in self._order}, value=self.number)
        self._back.enabled, self._on.enabled = self.number != self._order[0], self.number != self._order[-1]
        unsaved = f", {len(desk.unsaved)} unsaved" if desk.unsaved else ""
        self._progress.text = f"{sum(desk.checked)} of {len(desk.results)} checked{unsaved}"

    def _sort(self, by_confidence: bool) -> None:
        self._order = self._desk.order(by_confidence=by_confidence)
        if by_confidence:
            self.go(self._order[0])
        self.show()

    def _entry(self, number: int) -> str:
        desk = self._desk
        state = "checked" if desk.checked[number] else f"confidence {desk.confidences[number]:.2f}"
        return f"{desk.names[number]} · {'unsaved' if number in desk.unsaved else state}"
