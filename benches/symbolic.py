#!/usr/bin/env python3
"""Compares the pure equilibria of random continuous games, with jumps, logarithms and roots, with SymPy's."""

import sys
import tempfile
from pathlib import Path

import prepare


def main() -> int:
    parser = prepare.options(__doc__)
    parser.add_argument("--games", type=int, default=300, help="how many games to draw (default: 300)")
    arguments = parser.parse_args()
    prepare.enter(arguments)

    import numpy as np

    from comparisons import actions
    from harness import Track

    print(f"seed {arguments.seed}")
    with tempfile.TemporaryDirectory() as folder:
        track = Track(arguments.binary, Path(folder), np.random.default_rng(arguments.seed))
        return 0 if actions.compare(track, arguments.games) else 1


if __name__ == "__main__":
    sys.exit(main())
