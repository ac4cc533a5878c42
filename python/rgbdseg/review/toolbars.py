"""The buttons above the picture, and those around the table."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from nicegui import ui

from rgbdseg.review.hand import TOOLS, Hand

Action = Callable[[Hand], object]
Act = Callable[[Action], None]

_KEYS: dict[str, Action] = {
    **{tool.key: partial(Hand.take, tool=name) for name, tool in TOOLS.items()},
    "z": lambda hand: hand.clicks.pop() if hand.clicks else hand.desk.undo(hand.draft),
    "y": lambda hand: hand.desk.redo(hand.draft),
    "delete": lambda hand: hand.remove(hand.selection),
    "escape": Hand.cancel,
}


class Toolbar:
    def __init__(self, act: Act) -> None:
        self._act = act
        with ui.element().classes("bar"):
            self._tools = {name: self._button(name, tool.icon, tool.key) for name, tool in TOOLS.items()}
            ui.space()
            self._undo, self._redo = self._button("Undo", "undo", "z"), self._button("Redo", "redo", "y")

    def press(self, key: str) -> None:
        if key in _KEYS:
            self._act(_KEYS[key])

    def show(self, hand: Hand) -> None:
        for name, button in self._tools.items():
            button.classes(**{"add" if name == hand.tool else "remove": "active"})
        self._undo.enabled, self._redo.enabled = (
            bool(hand.draft.earlier or hand.clicks),
            bool(hand.draft.later),
        )

    def _button(self, name: str, icon: str, key: str) -> ui.button:
        button = ui.button(name, icon=icon, color=None, on_click=partial(self.press, key))
        return button.props(f'flat dense no-caps title="Key: {key.upper()}"')


class TableBar:
    """The count above the table, and for leaves the choice of what it lists."""

    def __init__(self, act: Act) -> None:
        def show_plants(hand: Hand) -> None:
            hand.by_plant, hand.selection, hand.clicks = bool(self._kind.value), [], []

        with ui.element().classes("bar"):
            self._kind = ui.toggle(
                {False: "Leaves", True: "Plants"}, value=False, on_change=partial(act, show_plants)
            )
            self._kind.props("dense unelevated no-caps padding='2px 10px'")
            self._count = ui.label().classes("muted count")

    def show(self, hand: Hand) -> None:
        count, selected = (len(hand.rows_of(ids)) for ids in (hand.draft.current.records, hand.selection))
        plural = hand.noun if count == 1 else f"{hand.noun}s".replace("leafs", "leaves")
        self._count.text = f"{count} {plural}" + f", {selected} selected" * (selected > 0)
        self._kind.visible, self._kind.value = hand.result.of_leaves, hand.by_plant


class SelectionBar:
    def __init__(self, act: Act) -> None:
        def button(name: str, action: Action) -> ui.button:
            return ui.button(name, on_click=partial(act, action)).props("flat dense no-caps")

        def move(hand: Hand) -> None:
            hand.move_to_plant(hand.selection, int(self._plant.value) if self._plant.value else None)

        with ui.element().classes("bar"):
            self._merge = button("Merge selected", lambda hand: hand.merge(hand.selection))
            self._remove = button("Remove selected", lambda hand: hand.remove(hand.selection))
            ui.space()
            self._move = button("Move to plant", move)
            self._plant = ui.number(placeholder="new", min=1, precision=0)
            self._plant.props("dense outlined aria-label=Plant").classes("plant")

    def show(self, hand: Hand) -> None:
        selected = len(hand.rows_of(hand.selection))
        self._merge.enabled = selected > 1
        self._remove.enabled = self._move.enabled = selected > 0
        self._move.visible = self._plant.visible = hand.result.of_leaves
