"""Running `rgbdseg review`, and using its page in Chromium."""

import shutil
import subprocess
import sys
from contextlib import contextmanager

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
PATIENCE_MS = 120_000


@contextmanager
def served(*words):
    """The command's process, with the `address` that it printed."""
    command = [sys.executable, "-m", "rgbdseg", "review", "--no-browser", *map(str, words)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as server:
        try:
            line = server.stdout.readline()
            assert line.startswith("review: "), server.stderr.read()
            server.address = line.split()[1]
            yield server
        finally:
            server.kill()


@contextmanager
def window(size=(1440, 860)):
    """A browser context, whose `new_page` opens a tab."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=["--enable-unsafe-swiftshader"])
        context = browser.new_context(viewport=dict(zip(("width", "height"), size, strict=True)))
        context.set_default_timeout(PATIENCE_MS)
        yield context
        browser.close()


def visit(tab, address):
    tab.goto(address)
    tab.wait_for_function("window.did_handshake && document.querySelector('.photo img')?.naturalWidth")
    return tab


def screen_point(tab, pixel):
    """Where the middle of a pixel of the frame is."""
    photo = tab.locator(".photo img").first
    box, width = photo.bounding_box(), photo.evaluate("image => image.naturalWidth")
    return [box[axis] + (at + 0.5) * box["width"] / width for axis, at in zip("xy", pixel, strict=True)]


def click(tab, pixel):
    tab.mouse.click(*screen_point(tab, pixel))


def press(tab, name):
    tab.get_by_role("button", name=name, exact=True).click()
