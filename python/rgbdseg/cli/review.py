"""Open a result or a batch in the browser, to check it and correct it.

The page shows the picture, the 3-D points and the table. Saving a frame marks it as checked and brings the
tables up to date. A rerun of the batch keeps checked frames, and `rgbdseg train` learns from them. Only this
machine can reach the page.

examples:
  rgbdseg review out
  rgbdseg review out --least-confident
  rgbdseg review out --frames moved/my_frames
"""

import argparse
import threading
import webbrowser
from pathlib import Path

from rgbdseg._base.checks import check_integer
from rgbdseg._base.extras import require
from rgbdseg.batch import open_results
from rgbdseg.cli.inputs import add_input_options, input_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("output", type=Path, metavar="OUT", help="what `rgbdseg segment` wrote")
    parser.add_argument(
        "--least-confident", action="store_true", help="begin with the least confident frames"
    )
    parser.add_argument("--port", type=int, default=0, metavar="N", help="default: any free one")
    parser.add_argument("--no-browser", action="store_true", help="only print the page's address")
    parser.add_argument(
        "--frames",
        type=Path,
        metavar="DIR",
        help="the batch's input, if it was moved or 0.1.0 made the batch",
    )
    add_input_options(parser)


def run(args: argparse.Namespace) -> None:
    port, reading = check_integer("--port", args.port, 0, 65535), input_options(args)
    results = open_results(args.output, args.frames, **reading)
    asked = results[0] if len(results) == 1 else None
    if asked and asked.batch:  # saving one frame of a batch writes the tables of all
        results = open_results(asked.batch, args.frames, **reading)
    require("nicegui", "rgbdseg review", extra="review")
    from rgbdseg.review.desk import Desk
    from rgbdseg.review.server import serve

    desk = Desk(results)
    order = desk.order(by_confidence=args.least_confident)
    first = next(n for n in order if asked is None or results[n].folder.samefile(asked.folder))

    def announce(address: str) -> None:
        print(f"review: {address}\nPress Ctrl-C to stop.", flush=True)
        if not args.no_browser:  # some browsers do not return until they are closed
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

    serve(desk, port=port, first=first, by_confidence=args.least_confident, on_ready=announce)
