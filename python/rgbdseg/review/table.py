"""The main columns of a frame's table of objects, leaves or plants."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from nicegui import events, ui

from rgbdseg.review.hand import Hand


class _Column(NamedTuple):
    title: str
    scale: float = 1
    decimals: int = 0

    def described(self, name: str) -> dict[str, object]:
        """The browser formats the numbers, so that it can still sort them."""
        text = f"(value) => value == null ? '' : (value * {self.scale}).toFixed({self.decimals})"
        return {"name": name, "field": name, "label": self.title, "sortable": True, ":format": text}


_COLUMNS = {
    "id": _Column("id"),
    "plant_id": _Column("plant"),
    "leaves": _Column("leaves"),
    "confidence": _Column("confidence", decimals=2),
    "area_px": _Column("pixels"),
    "area_m2": _Column("area, cm²", 1e4, 1),
    "length_m": _Column("length, mm", 1e3),
    "width_m": _Column("width, mm", 1e3),
    "height_m": _Column("height, mm", 1e3),
}
_PAGE_ROWS = 50  # in pages, since a table that scrolls virtually can leave out a row that has just come
_SCROLL_TO = """setTimeout(() => {{
  const table = getElement({}).$refs.qRef, at = table.filteredSortedRows.findIndex((row) => row.key === {});
  if (at < 0) return;
  table.setPagination({{ page: Math.floor(at / {rows}) + 1 }});
  const row = () => table.$el.querySelector("tbody").rows[at % {rows}];
  table.$nextTick(() => row()?.scrollIntoView({{ block: "nearest" }}));
}})"""


class TableView:
    def __init__(self, on_click: Callable[[int, bool], object]) -> None:
        """`on_click` gets the id of the row's object or plant, and whether Shift or Ctrl was held."""

        def clicked(event: events.GenericEventArguments) -> object:
            keys, row = event.args[:2]
            return on_click(int(row["key"]), any(keys.values()))

        self._table = ui.table(rows=[], columns=[], row_key="key", pagination=_PAGE_ROWS)
        self._table.props(
            f"dense flat color=primary hide-selected-banner :rows-per-page-options=[{_PAGE_ROWS}]"
        ).classes("table")
        self._table.on("rowClick", clicked, [["shiftKey", "ctrlKey", "metaKey"], ["key"]])
        self._shown: object = None
        self._selected: list[int] = []

    def show(self, hand: Hand) -> None:
        version, key = hand.draft.current, "plant_id" if hand.by_plant else "id"
        if self._shown != (version, key):
            self._shown = version, key
            records = version.plants if hand.by_plant else list(version.records.values())
            names = [name for name in _COLUMNS if any(record.get(name) is not None for record in records)]
            self._table.props["hide-bottom"] = len(records) <= _PAGE_ROWS
            self._table.columns = [_COLUMNS[name].described(name) for name in names]
            self._table.rows = [
                {"key": record[key], **{name: record[name] for name in names}} for record in records
            ]
        selected = hand.rows_of(hand.selection)
        if selected != self._selected:
            self._selected = selected
            self._table.selected = [{"key": key} for key in selected]
            if selected:
                self._table.client.run_javascript(
                    _SCROLL_TO.format(self._table.id, selected[-1], rows=_PAGE_ROWS)
                )
