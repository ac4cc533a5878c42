"""One tab: its layout, and the wires between its controls and its three views."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from nicegui import events, ui

from rgbdseg._base.errors import one_line
from rgbdseg.results.conduction import Pixel
from rgbdseg.review import dialogs
from rgbdseg.review.cloud import CloudView
from rgbdseg.review.desk import Desk
from rgbdseg.review.hand import Hand
from rgbdseg.review.picture import PictureView
from rgbdseg.review.stepper import Stepper
from rgbdseg.review.table import TableView
from rgbdseg.review.toolbars import SelectionBar, TableBar, Toolbar

_STYLE = Path(__file__).with_name("page.css")
_HEAD_START = 0.01  # seconds in which the picture is sent, before measuring holds up the server


class Page:
    """`hand` is None while the frame cannot be opened."""

    def __init__(self, desk: Desk, number: int, *, by_confidence: bool) -> None:
        self._desk, self._client = desk, ui.context.client
        self._hand: Hand | None = None
        self._acting, self._waiting_for = False, ""
        ui.add_css(_STYLE)
        ui.colors(
            primary="#4c9aff", positive="#2e9e6b", warning="#f5b041", dark="#1e232b", dark_page="#14171c"
        )
        with ui.element("header"):
            ui.label("rgbdseg").classes("brand")
            self._stepper = Stepper(desk, number, self._open, by_confidence=by_confidence)
            ui.space()
            self._status = ui.badge().props("outline").classes("status")
            self._save_buttons = [
                ui.button("Save as checked", on_click=partial(self._save, 0)).props("outline no-caps"),
                ui.button("Save and next", on_click=partial(self._save, 1)).props("unelevated no-caps"),
            ]
            self._save_buttons[1].tooltip("Key: C").set_visibility(len(desk.results) > 1)
        self._fault = ui.label().classes("fault")
        with ui.element().classes("panes") as self._main:
            with ui.element("section").classes("left"):
                self._toolbar, self._picture = Toolbar(self._act), PictureView(self._click)
                with ui.element().classes("bar"):
                    self._hint = ui.label().classes("hint")
                    self._outlines = ui.switch("Outlines", value=True).props('dense title="Key: H"')
                    self._outlines.on_value_change(
                        lambda event: self._picture.show_outlines(bool(event.value))
                    )
            with ui.element("section").classes("right"):
                cloud, bar = CloudView(self._click_point), TableBar(self._act)
                table, selection = TableView(self._click_row), SelectionBar(self._act)
        self._measured_views = bar, table, selection, cloud
        ui.keyboard(self._press, ignore=["input", "select", "textarea"])
        desk.watchers.append(self._show)
        self._client.on_delete(lambda: desk.watchers.remove(self._show))
        self._open()

    def _open(self) -> None:
        number, earlier = self._stepper.number, self._hand
        try:
            self._hand = Hand(self._desk, self._desk.open(number))
        except (OSError, ValueError, KeyError, TypeError) as error:
            self._hand, self._fault.text = None, f"This frame cannot be shown: {_text(error)}"
        if self._hand and earlier:
            self._hand.tool, self._hand.by_plant = (
                earlier.tool,
                earlier.by_plant and self._hand.result.of_leaves,
            )
        self._client.run_javascript(f"history.replaceState(null, '', '?frame={number}')")
        self._show()

    def _show(self) -> None:
        if self._acting:
            return
        self._stepper.show()
        hand = self._hand
        self._main.visible = self._status.visible = hand is not None
        self._fault.visible = hand is None
        for button in self._save_buttons:
            button.enabled = hand is not None and not self._waiting_for
        if hand is None:
            return
        hand.draft = self._desk.in_use(hand.draft.number) or hand.draft  # it may have been read again
        hand.forget_what_is_gone()
        self._picture.show(hand)
        self._toolbar.show(hand)
        asyncio.get_running_loop().call_later(_HEAD_START, self._show_measurements)
        self._hint.text = self._waiting_for or hand.hint
        number = hand.draft.number
        if number in self._desk.unsaved:
            self._status.text, color = "Unsaved", "warning"
        else:
            self._status.text, color = (
                ("Checked", "positive") if self._desk.checked[number] else ("Not checked", "grey")
            )
        self._status.props(f"color={color}")

    def _show_measurements(self) -> None:
        if self._hand is not None and self._show in self._desk.watchers:  # the tab may have closed
            for view in self._measured_views:
                view.show(self._hand)

    def _act(self, action: Callable[[Hand], object]) -> None:
        """The page is drawn once, after all that the action changes."""
        if self._hand is not None:
            with self._reported():
                self._acting = True
                try:
                    action(self._hand)
                finally:
                    self._acting = False

    @contextmanager
    def _reported(self, waiting_for: str = "") -> Iterator[None]:
        if waiting_for:
            self._waiting_for = waiting_for
            self._show()
        try:
            yield
        except (OSError, ValueError, TypeError, ImportError) as error:
            ui.notify(_text(error), type="warning", multi_line=True)
        finally:
            if waiting_for:
                self._waiting_for = ""
            self._show()

    async def _click(self, pixel: Pixel, adding: bool) -> None:
        hand = self._hand
        if hand is None or hand.tool != "SAM":
            self._act(lambda hand: hand.click(pixel, adding=adding))
        elif not self._waiting_for:
            with self._reported("SAM 2 is at work. The first click on a frame takes some seconds."):
                if (
                    not hand.offer_next(pixel)
                    and (masks := await dialogs.sam_masks(hand.draft, pixel)) is not None
                ):
                    hand.offer(pixel, masks)

    def _click_point(self, pixel: Pixel | None, adding: bool) -> None:
        self._act(lambda hand: hand.select(hand.ids_at(pixel) if pixel else [], adding=adding))

    def _click_row(self, id: int, adding: bool) -> None:
        self._act(lambda hand: hand.select(hand.leaves_of(id) if hand.by_plant else [id], adding=adding))

    async def _save(self, step: int) -> None:
        if self._hand is not None and not self._waiting_for:
            draft = self._hand.draft
            with self._reported("Saving the frame and the tables."):
                if await dialogs.save(self._desk, draft) and self._stepper.number == draft.number:
                    self._stepper.step(step)

    async def _press(self, event: events.KeyEventArguments) -> None:
        key, is_chord = (
            event.key.name.lower(),
            event.modifiers.ctrl or event.modifiers.meta or event.modifiers.alt,
        )
        if not event.action.keydown or (is_chord and key not in "zy"):
            return
        if key in ("arrowleft", "arrowright"):
            self._stepper.step(1 if key == "arrowright" else -1)
        elif key == "h":
            self._outlines.value = not self._outlines.value
        elif key == "c" and not event.action.repeat:
            await self._save(1)
        else:
            self._toolbar.press("y" if key == "z" and event.modifiers.shift else key)


def _text(error: Exception) -> str:
    return one_line(error).encode(errors="replace").decode()
