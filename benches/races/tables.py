"""Two-player tables: equilibria, values and correlation, and the time to start and to read."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pygambit
from quantecon import game_theory
from scipy import optimize, sparse

from harness import Limit, Matrix, Ratio, Track, is_nash, mixes, nfg, number, race, require, timed


def quantecon_game(row: Matrix, col: Matrix) -> Any:
    return game_theory.NormalFormGame([game_theory.Player(own.astype(float)) for own in (row, col.T)])


def table(cells: list[list[str]]) -> str:
    header = "".join(f" | C{column}" for column in range(len(cells[0])))
    rows = "\n".join(f"R{index} | {' | '.join(row)}" for index, row in enumerate(cells))
    return f"game Race {{\nplayers Row, Col\npayoffs {{\n{header}\n{rows}\n}}\n}}\n"


@race
def all_nash(track: Track) -> Iterator[Ratio]:
    row, col = track.payoffs(14, 14), track.payoffs(14, 14)
    run = track.run(track.write("game.nfg", nfg(row, col)), "equilibria")
    game_theory.vertex_enumeration(quantecon_game(row[:3, :3], col[:3, :3]))
    found, seconds = timed(partial(game_theory.vertex_enumeration, quantecon_game(row, col)))
    ours = [mixes(equilibrium["strategies"]) for equilibrium in run.answer["equilibria"]]
    points = np.array([x + y for x, y in ours], dtype=float)
    require(run.answer["complete"] and all(is_nash(row, col, x, y) for x, y in ours), "a listed profile is wrong")
    for theirs in found:
        require(np.abs(points - np.concatenate(theirs)).max(axis=1).min() < 1e-7, "an equilibrium is missing")
    yield Ratio("equilibria, 14×14", "QuantEcon", seconds, run.seconds, 5)


@race
def one_nash(track: Track) -> Iterator[Ratio]:
    ours = theirs = 0.0
    game_theory.lemke_howson(quantecon_game(track.payoffs(3, 3), track.payoffs(3, 3)), capping=10)
    for _ in range(5):
        row, col = track.payoffs(2, 500, 500, below=10**6)
        run = track.run(track.write("game.nfg", nfg(row, col)), "equilibria one")
        require(is_nash(row, col, *mixes(run.answer["equilibria"][0]["strategies"])), "this is no equilibrium")
        ours += run.solve_seconds
        theirs += timed(partial(game_theory.lemke_howson, quantecon_game(row, col), capping=10))[1]
    yield Ratio("equilibria one, five 500×500, solving", "QuantEcon", theirs, ours, 2)


@race
def zero_sum_exact(track: Track) -> Iterator[Ratio]:
    row = track.payoffs(60, 60)
    file = track.write("game.nfg", nfg(row, -row))
    run, game = track.run(file, "value"), pygambit.read_nfg(str(file))
    found, seconds = timed(lambda: pygambit.nash.lp_solve(game, rational=True))
    require(found.equilibria[0].payoff("P1") == number(run.answer["value"]), "the values differ")
    yield Ratio("value, 60×60", "Gambit", seconds, run.seconds, 1000)


@race
def zero_sum(track: Track) -> Iterator[Ratio]:
    size = 1000
    row = track.payoffs(size, size)
    run = track.run(track.write("game.nfg", nfg(row, -row)), "value")
    found, seconds = timed(lambda: optimize.linprog(-np.ones(size), row + 1.0, np.ones(size), method="highs-ipm"))
    require(run.answer["exact"] and abs(-1 / found.fun - 1 - number(run.answer["value"])) < 1e-5, "the values differ")
    yield Ratio("value, 1000×1000", "HiGHS", seconds, run.seconds, 2)


@race
def correlated(track: Track) -> Iterator[Ratio]:
    size = 40
    row = track.payoffs(size, size)
    col = 999 - row + track.payoffs(size, size, below=250)
    run = track.run(track.write("game.nfg", nfg(row, col)), "correlated")
    advice = sparse.eye(size, format="csr")
    by_row = [sparse.kron(advice[i], np.delete(row - row[i], i, axis=0)) for i in range(size)]
    by_col = [sparse.kron(np.delete(col.T - col.T[j], j, axis=0), advice[j]) for j in range(size)]
    gains = sparse.vstack(by_row + by_col, format="csr")
    gains.eliminate_zeros()
    program = (-(row + col).ravel(), gains, np.zeros(gains.shape[0]), np.ones((1, size * size)), [1])
    found, seconds = timed(lambda: optimize.linprog(*program, method="highs-ipm"))
    require(abs(found.fun + sum(map(number, run.answer["payoffs"]))) < 1e-4, "the welfare differs")
    yield Ratio("correlated, 40×40", "HiGHS", seconds, run.seconds, 2)


@race
def start(track: Track) -> Iterator[Limit]:
    run = track.run(track.write("battle.game", table([["2, 1", "0, 0"], ["0, 0", "1, 2"]]) + "equilibria\n"))
    require(run.answer["count"] == 3, "the battle of the sexes has three equilibria")
    yield Limit("start, solve a 2×2 game, exit", run.seconds, 0.010)


@race
def reading(track: Track) -> Iterator[Limit]:
    row, col = track.payoffs(2, 1000, 1000)
    pairs = [[f"{a}, {b}" for a, b in zip(*lines)] for lines in zip(row.tolist(), col.tolist())]
    track.write("table.csv", "".join(",".join(map(str, line)) + "\n" for line in row.tolist()))
    outcomes = "".join(f'{{ "" {pair} }}\n' for column in zip(*pairs) for pair in column)
    listed = (
        f'NFG 1 R "" {{ "P1" "P2" }} {{ 1000 1000 }}\n{{\n{outcomes}}}\n{" ".join(map(str, range(1, 10**6 + 1)))}\n'
    )
    files = {
        ".nfg with outcomes": (track.write("outcomes.nfg", listed), '{"P1": 1000, "P2": 999}'),
        ".game": (track.write("table.game", table(pairs)), "{Row: R999, Col: C998}"),
        ".nfg": (track.write("table.nfg", nfg(row, col)), '{"P1": 1000, "P2": 999}'),
        ".csv": (track.write("csv.game", 'let game = matrix(load("table.csv"))\n'), "{Row: 1000, Col: 999}"),
    }
    for kind, (file, profile) in files.items():
        query = f"(expected profile={profile}).payoffs"
        run = track.run(file, query)
        require(run.answer[0] == row[999, 998], f"the {kind} file was misread")
        yield Limit(f"1000×1000 from {kind}", run.seconds, 0.3)
        yield Limit(f"1000×1000 from {kind}", track.peak_megabytes(file, query), 150, "MB")
