#!/usr/bin/env python3
"""Compares all extreme equilibria of many small random games, most of them degenerate, with Gambit's and lrsnash's."""

import shutil
import sys
import tempfile
from pathlib import Path

import prepare


def main() -> int:
    parser = prepare.options(__doc__)
    parser.add_argument("--games", type=int, default=10_000, help="how many games to draw (default: 10000)")
    arguments = parser.parse_args()
    prepare.enter(arguments)

    import numpy as np

    from comparison import compare
    from harness import Track

    lrsnash = shutil.which("lrsnash")
    print(
        f"seed {arguments.seed}"
        + ("" if lrsnash else "; lrsnash (Debian's lrslib) is not installed, so only Gambit is asked")
    )
    with tempfile.TemporaryDirectory() as folder:
        track = Track(arguments.binary, Path(folder), np.random.default_rng(arguments.seed))
        tally = compare(track, arguments.games, lrsnash)
    print(f"{tally.games} games, {tally.degenerate} degenerate, {tally.equilibria} extreme equilibria")
    print(f"Selten was wrong in {tally.ours_wrong}, and a peer in {tally.theirs_wrong}")
    return 1 if tally.ours_wrong else 0


if __name__ == "__main__":
    sys.exit(main())
