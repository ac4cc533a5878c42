"""How long a correction takes to show in `rgbdseg review`, in Chromium. It needs Playwright.

The time runs from the last click of a correction to the first frame that the browser paints with the new
outlines, and to the first with the new table. Each correction is undone again, and nothing is saved.
"""

import argparse
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np

from corrections import click as inner_pixel
from rgbdseg.batch import open_results

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from review.browsing import click, served, visit, window

WATCH = """() => {
  let start;
  const changes = { childList: true, characterData: true, subtree: true };
  const begin = (event) => (start = event.timeStamp);
  for (const kind of ["click", "keydown"]) addEventListener(kind, begin, true);
  const painted = (selector) => new Promise((resolve) => {
    const observer = new MutationObserver(() => {
      observer.disconnect();
      // A message that is posted while a frame is prepared arrives once that frame has been painted.
      const channel = new MessageChannel();
      channel.port1.onmessage = () => resolve(performance.now() - start);
      requestAnimationFrame(() => channel.port2.postMessage(0));
    });
    observer.observe(document.querySelector(selector), changes);
  });
  window.shown = Promise.all([painted(".objects svg"), painted(".count")]);
}"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", help="what `rgbdseg segment` wrote; its first frame is used")
    parser.add_argument("--repeats", type=int, default=10)
    args = parser.parse_args()
    result, random = open_results(args.output)[0].load(), np.random.default_rng(0)
    largest = [record["id"] for record in sorted(result.measure(), key=lambda record: -record["area_px"])][:6]
    times = defaultdict(list)
    with served(args.output) as server, window() as browser:
        tab = visit(browser.new_page(), server.address)
        tab.wait_for_timeout(3000)

        def timed(name: str, action, *arguments) -> None:
            tab.wait_for_timeout(400)
            tab.evaluate(WATCH)
            action(*arguments)
            times[name].append(tab.evaluate("window.shown"))

        for _ in range(args.repeats):
            one, other = (result.objects == id for id in random.choice(largest, 2, replace=False))
            for name, key, places in (
                ("merge", "m", [one, other]),
                ("split", "s", [one, one]),
                ("remove", "r", [one]),
                ("add", "a", [(result.objects == 0) & (result.labels > 0)]),
            ):
                tab.keyboard.press(key)
                for place in places[:-1]:
                    click(tab, inner_pixel(place, random))
                timed(name, click, tab, inner_pixel(places[-1], random))
                timed("undo", tab.keyboard.press, "z")
    print(f"{result.frame.shape[1]}x{result.frame.shape[0]}, {result.is_object.sum()} objects")
    for name, values in times.items():
        (picture, table), slowest = np.median(values, axis=0), np.max(values, axis=0)[0]
        print(f"{name}: picture {picture:.0f} ms (slowest {slowest:.0f}), table {table:.0f} ms")


if __name__ == "__main__":
    main()
