"""The page in a real browser. With RGBDSEG_SCREENSHOTS set to a folder, pictures of it go there."""

import csv
import os
import re
import signal
import sys
from pathlib import Path

import pytest

from review.browsing import CHROMIUM, PATIENCE_MS, click, press, served, visit, window
from review.pixels import largest
from rgbdseg.batch import open_results
from sensors.needs import need

pytest.importorskip("nicegui")
expect = pytest.importorskip("playwright.sync_api").expect
need(CHROMIUM, "Chromium")
expect.set_options(timeout=PATIENCE_MS)

AWKWARD_NAME = "<b id=bold>`${1}`&amp;" if sys.platform != "win32" else "`${1}`&amp;"
# Where the 3-D view shows the mean of the points that it marks as selected.
SELECTED_POINT = """() => {
  const view = getElement(document.querySelector(".nicegui-scene"));
  const points = view.scene?.children.find((child) => child.material?.color.getHex() === 0x00e5ff);
  const positions = points?.geometry.attributes.position;
  if (!positions?.count) return null;
  const sum = view.camera.position.clone().setScalar(0);
  for (let n = 0; n < positions.count; n++) sum.add(sum.clone().fromBufferAttribute(positions, n));
  const at = sum.divideScalar(positions.count).project(view.camera);
  const box = view.$el.getBoundingClientRect();
  return [box.x + (box.width * (1 + at.x)) / 2, box.y + (box.height * (1 - at.y)) / 2];
}"""


@pytest.fixture(scope="module")
def browser():
    with window((1280, 720)) as context:
        yield context


@pytest.fixture
def tab(browser):
    """It must raise no error, and ask nothing of any other server."""
    page, faults, hosts = browser.new_page(), [], set()
    page.on("pageerror", lambda error: faults.append(error.message))
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("request", lambda request: hosts.update(re.findall(r"^\w+://([^:/]+)", request.url)))
    yield page
    for page in browser.pages:
        page.close()
    assert [fault for fault in faults if "net::ERR_" not in fault] == []  # the server stops first
    assert hosts == {"127.0.0.1"}


def photograph(tab, name):
    if folder := os.environ.get("RGBDSEG_SCREENSHOTS"):
        tab.wait_for_timeout(500)
        tab.screenshot(path=Path(folder, f"{name}.png"))


def expect_ids(tab, ids):
    """In the picture and in the table."""
    for selector in (".objects text:not(.rank)", ".table td:first-child"):
        expect(tab.locator(selector)).to_have_text([str(id) for id in sorted(ids)])


def selected_ids(tab):
    return tab.locator(".table tr.selected td:first-child")


def table(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def test_seeing_correcting_and_saving_objects(make_batch, browser, tab):
    out = make_batch(["1", AWKWARD_NAME], size=(320, 240))
    result = open_results(out)[0].load()
    ids = {record["id"] for record in result.measure()}
    (one, here), (other, there), (third, yonder) = largest(result, 3)
    with served(out) as server:
        visit(tab, server.address)
        expect_ids(tab, ids)
        expect(tab.locator(".objects .rank")).to_have_text(["1st", "2nd", "3rd"])

        click(tab, here)
        expect(selected_ids(tab)).to_have_text([str(one)])
        point = tab.wait_for_function(SELECTED_POINT).json_value()
        photograph(tab, "objects")
        tab.locator(".table td:first-child", has_text=re.compile(f"^{other}$")).click()
        expect(selected_ids(tab)).to_have_text([str(other)])
        assert tab.locator("path.selected").evaluate(
            "(path, [x, y]) => path.isPointInFill({x, y})", list(there)
        )
        tab.mouse.click(*point)
        expect(selected_ids(tab)).to_have_text([str(one)])

        press(tab, "Merge")
        click(tab, here)
        click(tab, there)
        expect_ids(tab, ids - {other})
        press(tab, "Undo")
        expect_ids(tab, ids)
        press(tab, "Redo")
        press(tab, "Split")
        click(tab, here)
        click(tab, there)
        new = max(stored.inventory().index["largest_id"] for stored in open_results(out)) + 1
        ids = ids - {other} | {new}
        expect_ids(tab, ids)
        press(tab, "Remove")
        click(tab, yonder)
        expect_ids(tab, ids - {third})
        tab.keyboard.press("a")
        click(tab, yonder)
        expect_ids(tab, ids)

        press(tab, "Next frame")
        expect(tab.locator(".frames")).to_contain_text(AWKWARD_NAME)
        expect(tab.locator("#bold")).to_have_count(0)
        expect(tab.locator(".progress")).to_have_text("0 of 2 checked, 1 unsaved")
        if sys.platform != "win32":
            server.send_signal(signal.SIGINT)
            assert server.stderr.readline() + server.stderr.readline().split(".")[0] == "\nunsaved: 1"

        second = visit(browser.new_page(), server.address)
        expect_ids(second, ids)
        with (out / "segments.csv").open("a") as file:
            file.write("a note\n")
        press(second, "Save and next")
        expect(second.locator(".question")).to_contain_text("segments.csv")
        photograph(second, "question")
        press(second, "Replace it")
        expect(second.locator(".frames")).to_contain_text(AWKWARD_NAME)
        second.close()
        expect(tab.locator(".progress")).to_have_text("1 of 2 checked")
        press(tab, "Save as checked")
        expect(tab.locator(".status")).to_have_text("Checked")
        if sys.platform != "win32":
            server.send_signal(signal.SIGINT)
            assert (server.wait(), server.stderr.read()) == (0, "")
    assert {int(row["id"]) for row in table(out / "segments.csv") if row["frame"] == "1"} == ids
    assert [stored.inventory().checked for stored in open_results(out)] == [True, True]


def test_plants_and_a_frame_that_cannot_be_shown(make_batch, tab):
    out = make_batch(["1", "2"], method="leaves", size=(320, 240))
    (out / "2/labels.png").write_bytes(b"damaged")
    result = open_results(out)[0].load()
    leaf, pixel = largest(result, 1)[0]
    with served(out) as server:
        visit(tab, server.address)
        click(tab, pixel)
        tab.get_by_label("Plant", exact=True).fill("77")
        press(tab, "Move to plant")
        press(tab, "Plants")
        plants = {*result.regroup([leaf], 77).plant_of.tolist()} - {0}
        expect_ids(tab, plants)
        click(tab, pixel)
        expect(selected_ids(tab)).to_have_text(["77"])
        photograph(tab, "plants")
        tab.keyboard.press("c")
        expect(tab.locator(".fault")).to_contain_text("labels.png")
        tab.keyboard.press("ArrowLeft")
        expect(tab.locator(".status")).to_have_text("Checked")
    assert {int(row["plant_id"]) for row in table(out / "plants.csv") if row["frame"] == "1"} == plants
