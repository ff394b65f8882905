#!/usr/bin/env python3
"""Races Selten against the fastest other tools, on the same fresh inputs, and checks that the answers agree."""

import importlib
import sys
import tempfile
import zlib
from pathlib import Path

import prepare


def main() -> int:
    parser = prepare.options(__doc__)
    parser.add_argument("names", nargs="*", metavar="RACE", help="races, or files of races/ (default: all)")
    parser.add_argument("--list", action="store_true", help="name the races and stop")
    arguments = parser.parse_args()
    prepare.enter(arguments)

    import numpy as np

    from harness import RACES, Track, Wrong

    # Exact answers run to thousands of digits.
    sys.set_int_max_str_digits(0)
    for file in sorted((prepare.HERE / "races").glob("[!_]*.py")):
        importlib.import_module(f"races.{file.stem}")
    areas = {name: race.__module__.removeprefix("races.") for name, race in RACES.items()}
    if unknown := set(arguments.names) - {*areas, *areas.values()}:
        parser.error(f"no race is called {', '.join(sorted(unknown))}; there are {', '.join(RACES)}")
    chosen = [name for name in RACES if not arguments.names or {name, areas[name]} & set(arguments.names)]
    if arguments.list:
        print("\n".join(f"{areas[name]:<12} {name}" for name in chosen))
        return 0

    print(f"seed {arguments.seed}")
    failures = 0
    for name in chosen:
        # Each race has its own stream, so that one can be repeated without the others.
        random = np.random.default_rng([arguments.seed, zlib.crc32(name.encode())])
        with tempfile.TemporaryDirectory() as folder:
            try:
                for result in RACES[name](Track(arguments.binary, Path(folder), random)):
                    print(
                        f"{'met' if result.is_met() else 'MISSED':<7}{name:<16} {result.work}: {result.text()}",
                        flush=True,
                    )
                    failures += not result.is_met()
            except Wrong as fault:
                print(f"{'WRONG':<7}{name:<16} {fault}", flush=True)
                failures += 1
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
