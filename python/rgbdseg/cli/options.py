"""Options that several commands share."""

from __future__ import annotations

import argparse
import json
from pathlib import Path

from rgbdseg.methods import DEFAULT_METHOD, METHODS, build_method
from rgbdseg.methods.base import Method
from rgbdseg.methods.settings_files import name_of, read_settings, settings_of
from rgbdseg.results.picks import CUP_DIAMETER


def add_output(parser: argparse.ArgumentParser, what: str = "folder for the results") -> None:
    parser.add_argument(
        "-o", "--output", type=Path, default=Path("out"), metavar="DIR", help=f"{what} (default: out)"
    )
    add_overwrite(parser)


def add_overwrite(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--overwrite",
        action="store_true",
        help="replace what is in the way, even if it was edited or rgbdseg did not write it",
    )


def add_workspace(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--workspace", type=Path, metavar="FILE", help="what is known of the cell, from `rgbdseg workspace`"
    )


def add_cup(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--cup-diameter",
        type=float,
        default=CUP_DIAMETER,
        metavar="M",
        help="of the suction cup that picks are for, in metres (default: %(default)s)",
    )


def method_files(args: argparse.Namespace, method: Method) -> list[Path | None]:
    """The inputs that the method came from."""
    model = getattr(method, "model", None)
    return [args.settings, Path(model) if model else None]


def add_method(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("method")
    group.add_argument("--method", choices=METHODS, help=f"default: {DEFAULT_METHOD}")
    group.add_argument(
        "--settings", type=Path, metavar="FILE", help="a file from `rgbdseg tune`; other options override it"
    )
    group.add_argument(
        "--granularity",
        type=float,
        metavar="G",
        help="0 gives faces, 1 whole objects (the default), and up to 2 joins parts more readily",
    )
    group.add_argument("--model", metavar="FILE", help="a model from `rgbdseg train`")
    group.add_argument(
        "--set",
        action="append",
        default=[],
        type=_setting,
        metavar="NAME=VALUE",
        help="change one of the method's settings; may be repeated",
    )
    group.add_argument("--seed", type=int, default=0, help="for whatever is random (default: 0)")
    group.add_argument("--threads", type=int, metavar="N", help="default: the available cores")


def chosen_method(args: argparse.Namespace) -> Method:
    if args.settings is None:
        return build_method(args.method or DEFAULT_METHOD, given_settings(args))
    stored = read_settings(args.settings)
    name = name_of(stored)
    if args.method not in (None, name):
        raise ValueError(f"{args.settings} is for {name!r}, not {args.method!r}: leave out --method")
    return build_method(name, {**settings_of(stored), **given_settings(args)})


def given_settings(args: argparse.Namespace) -> dict[str, object]:
    """The settings named on the command line itself."""
    given = {name: vars(args)[name] for name in ("granularity", "model") if vars(args)[name] is not None}
    return {**dict(args.set), **given}


def _setting(text: str) -> tuple[str, object]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"expected NAME=VALUE, not {text!r}")
    try:
        return name, json.loads(value)
    except ValueError:
        return name, value
