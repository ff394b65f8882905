#!/usr/bin/env python3
"""Times every query on many shapes and sizes of game, as a script, with --json, in the REPL and from the library."""

import argparse
import os
import re
import secrets
import sys
import tempfile
from collections import Counter
from pathlib import Path
from random import Random

import prepare
from process import Timing, measure
from shapes import SHAPES, Shape

TEXTBOOK_SECONDS = 0.1
STOP_SECONDS = 0.2
# A run that outlasts its timeout by this much is killed.
HANG_SECONDS = 5


def verdict(run: Timing, opening: float, timeout: float, is_textbook: bool) -> str:
    """`opening` is the time to start and to read the file, during which no timeout runs."""
    if run.status not in (0, 1, 3):
        return "CRASHED" if run.seconds < timeout + HANG_SECONDS else "HUNG"
    if run.is_stopped:
        # The printing of a finished answer has a timeout of its own.
        spent = sum(map(float, re.findall(r"(?:built|solved) in ([\d.]+)", run.errors)))
        return "LATE" if run.seconds - opening - spent > timeout + STOP_SECONDS else "stopped"
    if run.seconds - opening > 2 * timeout + STOP_SECONDS:
        return "LATE"
    if run.status != 0:
        return "refused"
    return "slow" if is_textbook and run.seconds > TEXTBOOK_SECONDS else "answered"


def survey(shape: Shape, arguments: argparse.Namespace, folder: Path, tally: Counter[str]) -> None:
    timeout, file = arguments.timeout, folder / "game.game"
    queries = [query.strip() for query in re.split(r"[;\n]", shape.queries) if re.search(arguments.queries, query)]
    for size in shape.sizes:
        file.write_text(shape.script(Random(arguments.seed), size) + "\n", encoding="utf-8")
        script = [str(arguments.binary), str(file), "--time", "--timeout", str(timeout)]
        patience = timeout + HANG_SECONDS
        opening = measure([*script, "-e", "0"], patience).seconds
        for query in queries:
            runs = {"script": measure([*script, "-e", query], patience)}
            if runs["script"].status == 0:
                runs["json"] = measure([*script, "--json", "-e", query], patience)
            if runs["script"].status == 0 and arguments.library:
                runs["repl"] = measure([*script, "-i"], patience, f"{query}\n:quit\n")
                runs["library"] = measure([str(arguments.library), str(file), query], patience)
            verdicts = [verdict(run, opening, timeout, size == shape.sizes[0]) for run in runs.values()]
            worst = min(verdicts, key=lambda word: (not word.isupper(), word == "answered"))
            tally[worst] += 1
            times = ", ".join(f"{name} {run.seconds:.3f}" for name, run in runs.items())
            memory = max(run.megabytes for run in runs.values())
            reason = re.search(r"(?im)^error: (.*)", runs["script"].errors) if worst == "refused" else None
            print(
                f"{worst:<9}{shape.name} {size}: {query}: {times} s, {memory:.0f} MB{f'; {reason[1]}' if reason else ''}",
                flush=True,
            )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="SHAPE", help="shapes of shapes.py (default: all)")
    parser.add_argument("--queries", default="", help="only the queries that match this regular expression")
    parser.add_argument("--timeout", type=float, default=1, help="seconds for each query (default: 1)")
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**9), help="repeat a run")
    parser.add_argument("--binary", type=Path, help="the selten to run; then only scripts and --json are timed")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - {shape.name for shape in SHAPES}:
        parser.error(f"no shape is called {', '.join(sorted(unknown))}")
    programs = (arguments.binary.resolve(), None) if arguments.binary else prepare.build_both_interfaces()
    arguments.binary, arguments.library = programs

    print(f"seed {arguments.seed}")
    tally: Counter[str] = Counter()
    for shape in SHAPES:
        if not arguments.names or shape.name in arguments.names:
            with tempfile.TemporaryDirectory() as folder:
                os.chdir(folder)
                survey(shape, arguments, Path(folder), tally)
    print(", ".join(f"{count} {word}" for word, count in tally.most_common()))
    return 1 if any(word.isupper() for word in tally) else 0


if __name__ == "__main__":
    sys.exit(main())
