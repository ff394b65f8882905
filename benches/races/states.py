"""Games with states: a large decision process, and a large zero-sum stochastic game."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from quantecon.markov import DiscreteDP
from scipy import optimize, sparse

from harness import Limit, Matrix, Ratio, Track, race, require, timed

SUCCESSORS = 3


def random_cells(track: Track, states: int, cells: int) -> Matrix:
    """A row for each cell of each state: its payoff, its successors, and their weights."""
    count = states * cells
    weights = track.random.integers(1, 10, (count, SUCCESSORS))
    rows = np.hstack([track.payoffs(count, 1), track.payoffs(count, SUCCESSORS, below=states), weights])
    track.write("cells.csv", "\n".join(",".join(map(str, row)) for row in rows.tolist()))
    return rows


def rules(heading: str, states: int, moves: str, cell: str) -> str:
    return f"""let cells = load("cells.csv")
game Race(patience = 99/100) {{
  {heading}
  discount patience
  state S(k in 0..{states - 1}) {{
    {moves}
    let c = cells[{cell}]
    let total = c[5] + c[6] + c[7]
    payoff c[1]
    transition mix(c[5] / total, S(c[2]), mix(c[6] / (c[6] + c[7]), S(c[3]), S(c[4])))
  }}
}}
"""


def transitions(rows: Matrix, states: int) -> sparse.csr_matrix:
    odds = rows[:, 4:] / rows[:, 4:].sum(axis=1, keepdims=True)
    places = (np.repeat(np.arange(len(rows)), SUCCESSORS), rows[:, 1:4].ravel())
    return sparse.csr_matrix((odds.ravel(), places), shape=(len(rows), states))


@race
def mdp_whole(track: Track) -> Iterator[Ratio]:
    states, actions = 100_000, 5
    rows = random_cells(track, states, actions)
    game = track.write("game.game", rules("players Me", states, "Me chooses a in 1..5", "5 * k + a"))
    run = track.run(game, "(policy).values")

    def build_and_solve() -> Any:
        places = np.repeat(np.arange(states), actions), np.tile(np.arange(actions), states)
        return DiscreteDP(rows[:, 0].astype(float), transitions(rows, states), 0.99, *places).solve("mpi")

    build_and_solve()
    found, seconds = timed(build_and_solve)
    require(np.abs(np.array(list(run.answer.values())) - found.v).max() < 1e-3, "the values differ")
    yield Ratio("policy, 100000 states, building included", "QuantEcon", seconds, run.seconds, 1)


def matrix_value(payoffs: np.ndarray) -> float:
    size = len(payoffs)
    floors, whole = np.hstack([-payoffs.T, np.ones((size, 1))]), [[1] * size + [0]]
    bounds = [(0, None)] * size + [(None, None)]
    return -float(optimize.linprog([0] * size + [-1], floors, np.zeros(size), whole, [1], bounds).fun)


@race
def zero_sum_states(track: Track) -> Iterator[Limit]:
    states, size = 10_000, 5
    rows = random_cells(track, states, size * size)
    moves = "simultaneously { Row chooses a in 1..5; Col chooses b in 1..5 }"
    game = track.write("game.game", rules("players Row, Col; zero_sum", states, moves, "25 * k + 5 * (a - 1) + b"))
    usual, patient = (
        track.run(game, f"let found = value of Race(patience = {discount})", "found.error", "found.values")
        for discount in (0.9, 0.9999)
    )
    values = np.array([pair[0] for pair in usual.answer.values()])
    worths = (rows[:, 0] + 0.9 * transitions(rows, states) @ values).reshape(states, size, size)
    require(all(abs(matrix_value(worths[k]) - values[k]) < 1e-6 for k in range(0, states, 100)), "a value is wrong")
    require(usual.values[0] <= 1e-9, f"the bound on the error is {usual.values[0]}")
    yield Limit("value, 10000 states, 5×5, to 1e-9", usual.seconds, 2)
    yield Limit("the same at a discount of 0.9999, over 0.9", patient.seconds / usual.seconds, 1.5, "times")
