"""Learning: CFR+ on poker and on liar's dice, and Hedge on a table."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import LiteEFG
import numba
import numpy as np
import pyspiel
from LiteEFG.baselines import CFRplus
from numpy.typing import NDArray

from harness import EXAMPLES, Limit, Ratio, Track, mixes, nfg, race, require, timed

Floats = NDArray[np.float64]


def example(name: str) -> Any:
    return next(EXAMPLES.rglob(name))


@race
def cfr_leduc(track: Track) -> Iterator[Ratio]:
    rounds = 10_000
    run = track.run(example("*leduc*.game"), f"(regret T={rounds} method=cfr_plus).nash_gap")
    poker = LiteEFG.OpenSpielEnv(pyspiel.load_game("leduc_poker"), traverse_type="Enumerate")

    def solve(graph: Any) -> float:
        for _ in range(rounds):
            graph.update_graph(poker)
            poker.update_strategy(graph.current_strategy())
        return float(max(poker.exploitability(graph.current_strategy(), "linear-avg-iterate")))

    graph = CFRplus.graph()
    poker.set_graph(graph)
    gap, seconds = timed(partial(solve, graph))
    require(0 < run.answer < max(3 * gap, 1e-4), f"the gap is {run.answer}, and LiteEFG's is {gap}")
    yield Ratio("CFR+ on Leduc poker, T=10000", "LiteEFG", seconds, run.seconds, 100)


@race
def cfr_liars_dice(track: Track) -> Iterator[Ratio]:
    rounds, sample = 600, 30

    def query(count: int) -> str:
        return f"(regret of Dice(faces = 6) T={count} method=cfr_plus).nash_gap"

    run, early = (
        track.run(example("liars_dice.game"), query(rounds)),
        track.run_once(example("liars_dice.game"), query(sample)),
    )
    dice = pyspiel.load_game("liars_dice")
    solver = pyspiel.CFRPlusSolver(dice)
    # Every round is the same work, so the peer plays a twentieth of them.
    _, seconds = timed(lambda: [solver.evaluate_and_update_policy() for _ in range(sample)])
    both = pyspiel.nash_conv(dice, solver.average_policy())
    require(0.4 * both < early.answer < 1.1 * both, f"the gap is {early.answer}, and OpenSpiel's two add up to {both}")
    require(run.answer < early.answer / 10, "the gap does not fall")
    work = f"CFR+ on liar's dice, T={rounds}"
    yield Ratio(work, f"OpenSpiel, from {sample} rounds,", seconds * rounds / sample, run.seconds, 100)


@numba.njit  # type: ignore[untyped-decorator]
def numba_hedge(gains: Floats, rounds: int) -> Floats:
    """The joint play of two Hedges that start uniform, on gains from 0 to 1."""
    size, block = len(gains), 500
    rate = np.sqrt(8 * np.log(size) / rounds)
    row, col, joint = np.zeros(size), np.zeros(size), np.zeros((size, size))
    rows, cols = np.empty((block, size)), np.empty((block, size))
    for step in range(rounds):
        x, y = np.exp(rate * (row - row.max())), np.exp(rate * (col - col.max()))
        x /= x.sum()
        y /= y.sum()
        row += gains @ y
        col -= x @ gains
        rows[step % block], cols[step % block] = x, y
        if step % block == block - 1:
            joint += rows.T @ cols
    return joint / rounds


@race
def hedge(track: Track) -> Iterator[Ratio]:
    rounds, payoffs = 100_000, track.payoffs(100, 100)
    run = track.run(track.write("game.nfg", nfg(payoffs, -payoffs)), f"regret T={rounds} start=uniform")
    gains = (payoffs - payoffs.min()) / np.ptp(payoffs)
    numba_hedge(gains, 500)
    joint, seconds = timed(partial(numba_hedge, gains, rounds))
    ours = np.array(list(run.answer["joint"].values())).reshape(joint.shape)
    require(np.abs(ours - joint).sum() < 1e-4, "the joint play differs")
    require(
        np.allclose(np.array(mixes(run.answer["average"])[0], dtype=float), ours.sum(axis=1)), "the average differs"
    )
    yield Ratio("Hedge, 100×100, T=100000", "Numba", seconds, run.seconds, 2)


@race
def long_runs(track: Track) -> Iterator[Limit]:
    game = track.write("game.nfg", nfg(*track.payoffs(2, 3, 3)))
    for method in ("hedge", "optimistic", "regret_matching", "swap", "exp3"):
        yield Limit(f"{method}, 3×3, T=1000000", track.run(game, f"regret T=1000000 method={method}").seconds, 0.2)
    short, long = (track.peak_megabytes(game, f"regret T={rounds}") for rounds in (1000, 10**7))
    yield Limit("memory for T=10000000 over that for T=1000", long - short, 1, "MB")
