"""The options that say how to read a folder."""

import argparse
from typing import Any

from rgbdseg.io.dates import DATE_ORDERS


def add_folder_options(parser: argparse.ArgumentParser, *, labelled: bool = False) -> None:
    group = parser.add_argument_group("reading a folder")
    group.add_argument(
        "--ignore",
        action="append",
        default=[],
        metavar="NAME",
        help="pass over files and subfolders of this name, in which * stands for anything; may be repeated",
    )
    group.add_argument(
        "--date-order", choices=DATE_ORDERS, help="how to read dates in names such as 03-04-2024"
    )
    if labelled:
        group.add_argument(
            "--background",
            type=_ids,
            nargs="+",
            action="extend",
            default=[],
            metavar="IDS",
            help="label ids besides 0 that are background, such as 1,2 or 255, or a colour as 0xFFFFFF",
        )


def folder_options(args: argparse.Namespace) -> dict[str, Any]:
    """Keywords for `list_frames`."""
    return {
        "ignore": args.ignore,
        "date_order": args.date_order,
        "background": [one for ids in vars(args).get("background", ()) for one in ids],
    }


def _ids(text: str) -> list[int]:
    try:
        return [
            int(word) if word.isdecimal() else int(word.replace("#", "0x"), 0) for word in text.split(",")
        ]
    except ValueError:
        raise argparse.ArgumentTypeError(f"expected ids such as 1,2 or 0xFFFFFF, not {text!r}") from None
