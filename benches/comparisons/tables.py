"""Extreme equilibria against Gambit and lrsnash. A disputed profile is tested in exact arithmetic."""

import subprocess
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import pygambit

from harness import Matrix, Track, is_nash, mixes, nfg

Profile = tuple[tuple[Fraction, ...], tuple[Fraction, ...]]

# Games are drawn, and handed to one process of Selten, this many at a time.
BATCH = 500


@dataclass
class Tally:
    games: int = 0
    degenerate: int = 0
    equilibria: int = 0
    ours_wrong: int = 0
    theirs_wrong: int = 0


def draw(track: Track) -> tuple[Matrix, Matrix]:
    """Few distinct payoffs make ties, and some games repeat actions or are zero-sum."""
    random = track.random
    rows, columns = random.integers(1, 7, 2)
    row, col = track.payoffs(2, rows, columns, below=int(random.choice([2, 2, 3, 3, 4, 6, 1000])))
    if random.random() < 0.2:
        repeats = np.ix_(random.integers(0, rows, rows), random.integers(0, columns, columns))
        row, col = row[repeats], col[repeats]
    return (row, -row) if random.random() < 0.1 else (row, col)


def by_gambit(track: Track, row: Matrix, col: Matrix) -> set[Profile]:
    game = pygambit.read_nfg(str(track.write("game.nfg", nfg(row, col))))
    found = pygambit.nash.enummixed_solve(game, rational=True).equilibria
    first, second = (list(player.strategies) for player in game.players)
    return {(tuple(Fraction(e[s]) for s in first), tuple(Fraction(e[s]) for s in second)) for e in found}


def by_lrsnash(track: Track, row: Matrix, col: Matrix, program: str) -> set[Profile]:
    numbers = " ".join(map(str, [*row.shape, *row.ravel(), *col.ravel()]))
    done = subprocess.run([program, track.write("game.txt", numbers)], capture_output=True, text=True, check=True)
    # Each of the first player's strategies follows the second player's that go with it. A payoff ends each line.
    found: set[Profile] = set()
    partners: list[tuple[Fraction, ...]] = []
    for words in map(str.split, done.stdout.splitlines()):
        if words[:1] == ["2"]:
            partners.append(tuple(map(Fraction, words[1:-1])))
        elif words[:1] == ["1"]:
            found |= {(tuple(map(Fraction, words[1:-1])), partner) for partner in partners}
            partners = []
    return found


def rank(rows: list[list[Fraction]]) -> int:
    rows = [row for row in rows if any(row)]
    if not rows:
        return 0
    first, *rest = rows
    column = next(index for index, entry in enumerate(first) if entry)
    return 1 + rank([[a - row[column] / first[column] * b for a, b in zip(row, first)] for row in rest])


def replies(payoffs: Matrix, mix: tuple[Fraction, ...]) -> list[int]:
    """The rows that are best against a mix of the columns."""
    paid = [sum(int(entry) * p for entry, p in zip(line, mix)) for line in payoffs]
    return [index for index, own in enumerate(paid) if own == max(paid)]


def is_extreme(row: Matrix, col: Matrix, profile: Profile) -> bool:
    """An equilibrium in which the other's indifferences leave each strategy no freedom on its support."""

    def is_fixed(payoffs: Matrix, mix: tuple[Fraction, ...]) -> bool:
        support, best = [index for index, p in enumerate(mix) if p], replies(payoffs, mix)
        ties = [[Fraction(int(payoffs[reply, j] - payoffs[best[0], j])) for j in support] for reply in best]
        return rank([*ties, [Fraction(1)] * len(support)]) == len(support)

    return is_nash(row, col, *profile) and is_fixed(col.T, profile[0]) and is_fixed(row, profile[1])


def is_degenerate(row: Matrix, col: Matrix, found: set[Profile]) -> bool:
    """Whether a pure strategy, or one of an equilibrium, has more best responses than it uses actions."""
    has_tie = any((own == own.max(axis=0)).sum(axis=0).max() > 1 for own in (row, col.T))
    pairs = [pair for x, y in found for pair in ((col.T, x), (row, y))]
    return has_tie or any(len(replies(payoffs, mix)) > sum(map(bool, mix)) for payoffs, mix in pairs)


def compare(track: Track, count: int, lrsnash: str | None) -> Tally:
    tally = Tally()
    while tally.games < count:
        games = [draw(track) for _ in range(min(BATCH, count - tally.games))]
        script = "".join(f"equilibria of bimatrix({row.tolist()}, {col.tolist()})\n" for row, col in games)
        for (row, col), answer in zip(games, track.run_once(track.write("games.game", script)).values, strict=True):
            listed = [mixes(equilibrium["strategies"]) for equilibrium in answer["equilibria"]]
            ours = {(tuple(x), tuple(y)) for x, y in listed}
            peers = {"Gambit": by_gambit(track, row, col)}
            if lrsnash:
                peers["lrsnash"] = by_lrsnash(track, row, col, lrsnash)
            truth = ours
            if any(theirs != ours for theirs in peers.values()):
                truth = {profile for profile in ours.union(*peers.values()) if is_extreme(row, col, profile)}
            is_wrong = ours != truth or len(listed) != len(ours) or not answer["complete"]
            wrong = ["Selten"] * is_wrong + [name for name, theirs in peers.items() if theirs != truth]
            if wrong:
                print(f"{' and '.join(wrong)} wrong on bimatrix({row.tolist()}, {col.tolist()})", flush=True)
            tally.games += 1
            tally.degenerate += is_degenerate(row, col, truth)
            tally.equilibria += len(truth)
            tally.ours_wrong += is_wrong
            tally.theirs_wrong += len(wrong) > is_wrong
    return tally
