#!/usr/bin/env python3
"""Compares answers with Gambit's and lrsnash's on small random tables, and with OpenSpiel's on poker and dice."""

import shutil
import sys
import tempfile
from pathlib import Path

import prepare


def main() -> int:
    parser = prepare.options(__doc__)
    parser.add_argument("--games", type=int, default=10_000, help="how many tables to draw (default: 10000)")
    arguments = parser.parse_args()
    prepare.enter(arguments)

    import numpy as np

    from comparisons import cards, logit, tables
    from harness import Track

    # Exact answers run to thousands of digits.
    sys.set_int_max_str_digits(0)
    lrsnash = shutil.which("lrsnash")
    print(
        f"seed {arguments.seed}"
        + ("" if lrsnash else "; lrsnash (Debian's lrslib) is not installed, so only Gambit is asked")
    )
    with tempfile.TemporaryDirectory() as folder:
        track = Track(arguments.binary, Path(folder), np.random.default_rng(arguments.seed))
        tally = tables.compare(track, arguments.games, lrsnash)
        print(f"{tally.games} games, {tally.degenerate} degenerate, {tally.equilibria} extreme equilibria")
        print(f"Selten was wrong in {tally.ours_wrong}, and a peer in {tally.theirs_wrong}")
        are_trees_right = cards.compare(track)
    are_logits_right = logit.compare(track, max(1, arguments.games // 50))
    return 0 if are_trees_right and are_logits_right and not tally.ours_wrong else 1


if __name__ == "__main__":
    sys.exit(main())
