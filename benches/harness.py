"""What a race is written with. Each file in `races/` registers its own with `@race`."""

import json
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

T = TypeVar("T")
Matrix = NDArray[np.int64]

EXAMPLES = Path(__file__).resolve().parent.parent / "examples"
# Each side is timed this many times, or until it has taken this long, and its best time counts.
REPEATS = 5
ENOUGH_SECONDS = 2.0


class Wrong(Exception):
    """The answers disagree, or Selten gave none."""


@dataclass(frozen=True)
class Ratio:
    """The peer's time over Selten's should reach the target."""

    work: str
    peer: str
    peer_seconds: float
    seconds: float
    target: float

    def is_met(self) -> bool:
        return self.peer_seconds >= self.target * self.seconds

    def text(self) -> str:
        ratio = self.peer_seconds / self.seconds
        return f"{self.seconds:.4f} s; {self.peer} {self.peer_seconds:.3f} s; {ratio:.2f}× (target {self.target:g}×)"


@dataclass(frozen=True)
class Limit:
    """Where no peer does the job, a measure should stay within a limit."""

    work: str
    measured: float
    limit: float
    unit: str = "s"

    def is_met(self) -> bool:
        return self.measured <= self.limit

    def text(self) -> str:
        return f"{self.measured:.4g} {self.unit} (limit {self.limit:g} {self.unit})"


@dataclass(frozen=True)
class Run:
    """Selten's printed values as JSON, its time as a whole process, and the solving time that it reports."""

    values: list[Any]
    seconds: float
    solve_seconds: float

    @property
    def answer(self) -> Any:
        return self.values[-1]


@dataclass(frozen=True)
class Track:
    """What a race is given: the binary, a scratch folder and seeded random numbers."""

    binary: Path
    folder: Path
    random: np.random.Generator

    def write(self, name: str, text: str) -> Path:
        path = self.folder / name
        path.write_text(text, encoding="utf-8")
        return path

    def command(self, file: Path, *queries: str) -> list[str]:
        return [str(self.binary), str(file), "--json", "--time", *(word for query in queries for word in ("-e", query))]

    def run_once(self, file: Path, *queries: str) -> Run:
        start = time.perf_counter()
        done = subprocess.run(self.command(file, *queries), capture_output=True, stdin=subprocess.DEVNULL, check=False)
        seconds = time.perf_counter() - start
        require(done.returncode == 0, f"selten exited with {done.returncode}: {done.stderr.decode()[:500]}")
        solving = sum(float(figure) for figure in re.findall(r"solved in ([\d.]+) s", done.stderr.decode()))
        return Run([json.loads(line) for line in done.stdout.splitlines()], seconds, solving)

    def run(self, file: Path, *queries: str) -> Run:
        """Runs the queries on the file's last game, or the file itself if there are none. The best times count."""
        runs = [run for run, _ in repeated(lambda: self.run_once(file, *queries))]
        return Run(runs[0].values, min(run.seconds for run in runs), min(run.solve_seconds for run in runs))

    def peak_megabytes(self, file: Path, *queries: str) -> float:
        """The most memory that the process holds. A child inherits its parent's peak, so a small one starts it."""
        watcher = (
            "import resource, subprocess, sys;"
            "subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True);"
            "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
        )
        done = subprocess.run(
            [sys.executable, "-c", watcher, *self.command(file, *queries)], capture_output=True, check=False
        )
        require(done.returncode == 0, done.stderr.decode()[:500])
        return int(done.stdout) * (1 if sys.platform == "darwin" else 1024) / 1e6

    def payoffs(self, *shape: int, below: int = 1000) -> Matrix:
        return self.random.integers(0, below, shape)


Race = Callable[[Track], Iterable[Ratio | Limit]]
RACES: dict[str, Race] = {}


def race(function: Race) -> Race:
    """Registers a race under its function's name. It yields one result or more."""
    RACES[function.__name__] = function
    return function


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise Wrong(complaint)


def repeated(work: Callable[[], T]) -> Iterator[tuple[T, float]]:
    deadline = time.perf_counter() + ENOUGH_SECONDS
    for _ in range(REPEATS):
        start = time.perf_counter()
        result = work()
        yield result, time.perf_counter() - start
        if time.perf_counter() > deadline:
            return


def timed(solve: Callable[[], T]) -> tuple[T, float]:
    """A peer's answer and its best time. A peer that compiles on first use must be warmed beforehand."""
    return min(repeated(solve), key=lambda attempt: attempt[1])


def number(value: Any) -> Fraction:
    """A number of Selten's JSON. An irrational one is rounded."""
    return Fraction(value["approx"] if isinstance(value, dict) else value)


def mixes(strategies: dict[str, dict[str, Any]]) -> list[list[Fraction]]:
    """A profile of a table, by player and by action."""
    return [[number(probability) for probability in mix.values()] for mix in strategies.values()]


def is_nash(row: Matrix, col: Matrix, x: Sequence[Fraction], y: Sequence[Fraction]) -> bool:
    def responds(payoffs: Matrix, own: Sequence[Fraction], other: Sequence[Fraction]) -> bool:
        paid = [sum(int(line[j]) * p for j, p in enumerate(other) if p) for line in payoffs]
        best = max(paid)
        return sum(own) == 1 and min(own) >= 0 and all(u == best for u, p in zip(paid, own) if p)

    return responds(row, x, y) and responds(col.T, y, x)


def nfg(*payoffs: NDArray[Any]) -> str:
    """A Gambit file, from each player's payoffs by the players' actions."""
    players = " ".join(f'"P{player + 1}"' for player in range(len(payoffs)))
    sizes = " ".join(map(str, payoffs[0].shape))
    cells = np.stack([own.ravel(order="F") for own in payoffs], axis=1)
    return f'NFG 1 R "Race" {{ {players} }} {{ {sizes} }}\n\n{" ".join(map(str, cells.ravel().tolist()))}\n'
