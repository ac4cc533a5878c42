"""Score our methods beside their peers on a labelled set, in percent, averaged over frames."""

from fnmatch import fnmatchcase

import rgbdseg
from common import chosen_frames, limit_threads, make_parser
from peers import PEERS, SLOW_PEERS
from rgbdseg.methods import METHODS
from rgbdseg.metrics import mean_scores

COLUMNS = ("overlap_f", "boundary_f", "found_75", "grouping_f", "consensus")


def main() -> None:
    parser = make_parser(__doc__)
    names = [*PEERS, *METHODS]
    parser.add_argument(
        "--methods", nargs="+", choices=names, default=[n for n in names if n not in SLOW_PEERS]
    )
    parser.add_argument("--also", nargs="+", default=[], metavar="PATTERN", help="add rows for such frames")
    args = parser.parse_args()
    limit_threads(args.threads)
    frames = chosen_frames(args, labelled=True)
    groups = {p: [f.name for f in frames if fnmatchcase(f.name, p)] for p in (args.only, *args.also)}
    if not all(groups.values()):
        parser.error("a pattern of --also matches none of the frames")
    print(f"{'':14}{'frames':>16}" + "".join(f"{column:>12}" for column in COLUMNS))
    for method in args.methods:
        scores = rgbdseg.evaluate(frames, PEERS.get(method, method), threads=args.threads, strict=True).scores
        for pattern, members in groups.items():
            mean = mean_scores([scores[name] for name in members])
            figures = "".join(f"{100 * mean[column]:12.1f}" for column in COLUMNS)
            print(f"{method:14}{pattern:>11}{len(members):5}{figures}", flush=True)


if __name__ == "__main__":
    main()
