"""The slow steps, which run beside the page and may have to ask the user something."""

from __future__ import annotations

import asyncio

from nicegui import ui

from rgbdseg._base.arrays import Mask
from rgbdseg._base.overwriting import CURE
from rgbdseg.methods import sam
from rgbdseg.results.conduction import Pixel
from rgbdseg.review.desk import Desk, Draft


async def save(desk: Desk, draft: Draft) -> bool:
    """Whether the frame was saved. If not, its corrections stay, unless the user chose to drop them."""
    try:
        await asyncio.to_thread(desk.save, draft)
    except FileExistsError as error:
        reason = str(error).removesuffix(f": {CURE}").encode(errors="replace").decode()
        answer = await _ask(f"{reason}. Saving would replace it.", "Drop my corrections", "Replace it")
        if answer == "Drop my corrections":
            desk.discard(draft)
        if answer != "Replace it":
            return False
        await asyncio.to_thread(desk.save, draft, overwrite=True)
    desk.changed(draft)
    return True


async def sam_masks(draft: Draft, pixel: Pixel) -> list[Mask] | None:
    """None if the user would rather not download the model."""

    def masks() -> list[Mask]:
        return list(sam.masks_at(draft.embedding, pixel, draft.current.result.frame.shape))

    try:
        return await asyncio.to_thread(masks)
    except sam.NotDownloaded:
        question = (
            f"SAM 2 needs the model {sam.MODEL} from Hugging Face, which is about 180 MB. No picture is sent."
        )
        if await _ask(question, "Download it") is None:
            return None
    await asyncio.to_thread(sam.download)
    return await asyncio.to_thread(masks)


async def _ask(question: str, *answers: str) -> str | None:
    with ui.dialog() as dialog, ui.card():
        ui.label(question).classes("question")
        with ui.row().classes("self-end"):
            ui.button("Cancel", on_click=dialog.close).props("flat no-caps")
            for answer in answers:
                ui.button(answer, on_click=lambda answer=answer: dialog.submit(answer)).props("flat no-caps")
    chosen: str | None = await dialog
    dialog.delete()
    return chosen
