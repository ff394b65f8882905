"""Games of three or more players, and congestion."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pygambit
from numpy.typing import NDArray

from harness import EXAMPLES, Limit, Ratio, Track, mixes, nfg, race, require, timed

GAMES = 5


def flat(strategies: dict[str, dict[str, Any]]) -> NDArray[np.float64]:
    return np.array([probability for mix in mixes(strategies) for probability in mix], dtype=float)


def flat_gambit(game: Any, profile: Any) -> NDArray[np.float64]:
    return np.array([profile[strategy] for player in game.players for strategy in player.strategies], dtype=float)


@race
def three_players(track: Track) -> Iterator[Ratio]:
    ours = theirs = 0.0
    exact = 0
    for _ in range(GAMES):
        payoffs = track.payoffs(3, 4, 4, 4)
        run = track.run(track.write("game.nfg", nfg(*payoffs)), "equilibria")
        game = pygambit.Game.from_arrays(*payoffs)
        found, seconds = timed(partial(pygambit.nash.enumpoly_solve, game))
        points = np.array([flat(equilibrium["strategies"]) for equilibrium in run.answer["equilibria"]])
        require(run.answer["complete"] and len(points) % 2 == 1, "the list is not complete")
        for profile in found.equilibria:
            require(np.abs(points - flat_gambit(game, profile)).max(axis=1).min() < 1e-5, "an equilibrium is missing")
        ours, theirs, exact = ours + run.seconds, theirs + seconds, exact + run.answer["exact"]
    yield Ratio(f"equilibria, {GAMES} of 4×4×4, {exact} wholly exact", "Gambit", theirs, ours, 5)


@race
def logit(track: Track) -> Iterator[Ratio]:
    ours = theirs = 0.0
    for _ in range(GAMES):
        payoffs = track.payoffs(5, 5, 5, 5, 5, 5)
        run = track.run(track.write("game.nfg", nfg(*payoffs)), "qre")
        game = pygambit.Game.from_arrays(*payoffs)
        found, seconds = timed(partial(pygambit.nash.logit_solve, game))
        apart = np.abs(flat(run.answer["strategies"]) - flat_gambit(game, found.equilibria[0])).max()
        require(apart < 1e-4, "the branches end at different equilibria")
        ours, theirs = ours + run.seconds, theirs + seconds
    yield Ratio(f"qre, {GAMES} of five players with five actions", "Gambit", theirs, ours, 10)


@race
def qre_fit(track: Track) -> Iterator[Ratio]:
    payoffs = track.payoffs(2, 20, 20, below=100)
    file = track.write("game.nfg", nfg(*payoffs))
    truth = mixes(track.run_once(file, "qre lambda=0.15").answer["strategies"])
    counts = [track.random.multinomial(1000, np.array(mix, dtype=float)).tolist() for mix in truth]
    data = ", ".join(f"P{player}: {dict(enumerate(own, 1))}" for player, own in enumerate(counts, 1))
    run = track.run(file, f"qre data={{{data}}}")
    observed = pygambit.Game.from_arrays(*payoffs).mixed_strategy_profile(data=counts)
    found, seconds = timed(partial(pygambit.qre.logit_estimate, observed))
    require(abs(run.answer["lambda"] - found.lam) < 1e-4 * found.lam, "the fitted λ differs")
    yield Ratio("qre data=, 20×20 with 1,000 plays", "Gambit", seconds, run.seconds, 15)


@race
def braess(track: Track) -> Iterator[Limit]:
    queries = ("equilibria pure", "dynamics best_response", "anarchy pure")
    run = track.run(EXAMPLES / "congestion" / "braess.game", *queries)
    require(run.values[1]["converged"] and run.answer["ratio"] == "256/207", "the price of anarchy is 256/207")
    yield Limit("Braess with 4,000 drivers: equilibria, dynamics and anarchy", run.seconds, 1)


@race
def jury(track: Track) -> Iterator[Limit]:
    run = track.run(EXAMPLES / "bayesian" / "large_jury.game", "bne symmetric of LargeJury(n = 100, needed = 100)")
    require(run.answer["complete"] and run.answer["count"] == 2, "there are two symmetric equilibria")
    convicts = run.answer["equilibria"][1]["strategies"]["Juror[1]"]["Doubt"]["Convict"]["approx"]
    require(abs(convicts - 0.9414) < 1e-4, "one who doubts convicts with probability 0.9414")
    yield Limit("bne symmetric, 100 jurors", run.seconds, 0.2)
