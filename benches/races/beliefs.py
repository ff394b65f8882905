"""Signalling games, sequential equilibria, persuasion and `vary=`."""

import random
from collections.abc import Iterator
from fractions import Fraction
from functools import partial

import numpy as np
import pygambit
from scipy import optimize, sparse

from harness import EXAMPLES, Limit, Ratio, Track, number, race, require, timed


def signalling_game(size: int, highest: int, seed: int) -> str:
    draw = random.Random(seed)
    sides = range(size)
    sender, receiver = ([[[draw.randint(0, highest) for _ in sides] for _ in sides] for _ in sides] for _ in range(2))
    return f"""
        let u = {sender}
        let v = {receiver}
        game Signals {{
          players Sender, Receiver
          types Sender ~ uniform(1..{size})
          Sender chooses m in 1..{size}
          Receiver chooses a in 1..{size}
          payoff u[type(Sender)][m][a], v[type(Sender)][m][a]
        }}
    """


@race
def signalling(track: Track) -> Iterator[Limit]:
    for name, highest in (("payoffs to 999", 999), ("payoffs of 0 and 1", 1)):
        runs = [track.run(track.write("signals.game", signalling_game(3, highest, seed)), "pbe") for seed in range(5)]
        require(all(run.answer["complete"] and run.answer["count"] > 0 for run in runs), "an answer is not complete")
        yield Limit(f"`pbe`, 3 types, signals and replies, {name}, worst of 5", max(run.seconds for run in runs), 1)
    run = track.run(next(EXAMPLES.rglob("spence.game")), "pbe pure outcomes of Spence")
    require(run.answer["complete"] and run.answer["count"] == 9, "Spence's model has 9 pure outcomes")
    yield Limit("`pbe pure outcomes`, Spence with 11 levels and 11 wages", run.seconds, 1)


@race
def pure_signalling(track: Track) -> Iterator[Limit]:
    for name, highest in (("payoffs to 999", 999), ("payoffs to 9", 9), ("payoffs of 0 and 1", 1)):
        scripts = [signalling_game(8, highest, int(seed)) for seed in track.random.integers(10**9, size=5)]
        runs = [track.run(track.write("signals.game", script), "(pbe pure outcomes).complete") for script in scripts]
        # With payoffs of 0 and 1 there are millions of outcomes, and the list is cut short.
        require(highest == 1 or all(run.answer for run in runs), "an answer is not complete")
        work = f"`pbe pure outcomes`, 8 types, signals and replies, {name}, worst of 5"
        yield Limit(work, max(run.seconds for run in runs), 1)


def chain_store(entrants: str, entrant: str, tough: Fraction, monopoly: int) -> str:
    return f"""
        game Chain {{
          players Incumbent, {entrants}
          types Incumbent ~ {{Tough: {tough}, Weak: {1 - tough}}}
          for town in 1..8 {{
            {entrant} chooses move in {{Out, In}}
            if move == Out {{
              payoff Incumbent = {monopoly}
            }} else {{
              Incumbent chooses reply in if type(Incumbent) == Tough then {{Fight}} else {{Fight, Share}}
              payoff Incumbent = if reply == Fight then -1 else 0
              payoff {entrant} = if reply == Fight then -1 else 1
            }}
            continue
          }}
        }}
        let found = sequential one
    """


@race
def one_sequential(track: Track) -> Iterator[Limit]:
    is_right = "found.exact and (verify sequential profile=found.equilibria[1]).holds"
    rivals = (("one entrant", "Rival", "Rival"), ("an entrant each", "Rival[1..8]", "Rival[town]"))
    for name, entrants, entrant in rivals:
        runs = []
        for _ in range(5):
            tough = Fraction(1, int(track.random.integers(3, 1000)))
            script = chain_store(entrants, entrant, tough, int(track.random.integers(2, 6)))
            runs.append(track.run(track.write("chain.game", script), is_right))
        require(all(run.answer for run in runs), "an answer is not a sequential equilibrium")
        work = f"`sequential one`, the chain store with eight towns and {name}, worst of 5"
        yield Limit(work, max(run.seconds for run in runs), 1)

    rules = next(EXAMPLES.rglob("leduc_poker.game")).read_text().partition("let leduc")[0]
    run = track.run(track.write("leduc.game", rules), "(sequential one).equilibria[1].payoffs[Ann]")
    require(abs(number(run.answer) + 0.085606424078) < 1e-9, "Leduc poker has another value")
    yield Limit("`sequential one`, Leduc poker", run.seconds, 5)


@race
def vary(track: Track) -> Iterator[Limit]:
    seconds = []
    for seed in range(3):
        draw = random.Random(seed)
        cells = [[[draw.randint(0, 999) for _ in range(4)] for _ in range(4)] for _ in range(4)]
        rows = (
            f"{number} | " + " | ".join(f"{a} + {b - a} * x, {c} + {d - c} * x" for a, b, c, d in row)
            for number, row in enumerate(cells, 1)
        )
        text = "game Blend(x = 0) {\nplayers Row, Col\npayoffs {\n| 1 | 2 | 3 | 4\n" + "\n".join(rows) + "\n}\n}\n"
        run = track.run(track.write("blend.game", text), "equilibria vary=x from=0 to=1")
        spans = [regime for regime in run.answer["regimes"] if regime["from"] != regime["to"]]
        require(all(regime["count"] % 2 == 1 for regime in spans), "a generic game has an odd number of equilibria")
        seconds.append(run.seconds)
    yield Limit("`vary=`, 4×4 with every payoff linear in the parameter, worst of 3", max(seconds), 1)


@race
def agent_logit(track: Track) -> Iterator[Ratio]:
    tree = track.folder / "signals.efg"
    script = signalling_game(5, 99, int(track.random.integers(10**9)))
    track.run_once(track.write("signals.game", script), f'save file="{tree}"')
    run = track.run(track.folder / "signals.game", "qre")
    game = pygambit.read_efg(str(tree))
    found, seconds = timed(partial(pygambit.nash.logit_solve, game))
    theirs = [found.equilibria[0][action] for player in game.players for action in player.actions]
    ours = [number(p) for own in run.answer["strategies"].values() for mix in own.values() for p in mix.values()]
    # Gambit stops once the gains are small, when a reply off the path may still be moving.
    require(np.abs(np.array(ours, dtype=float) - theirs).max() < 0.05, "the branches end at different equilibria")
    yield Ratio("qre, 5 types, signals and replies", "Gambit", seconds, run.seconds, 100)


@race
def persuasion(track: Track) -> Iterator[Ratio]:
    states, actions = 500, 20
    sender, receiver = track.payoffs(2, states, actions)
    script = f"""
        let u = {sender.tolist()}
        let v = {receiver.tolist()}
        game Persuasion {{
          players Sender, Receiver
          chance s ~ uniform(1..{states}) seen by nobody
          Receiver chooses a in 1..{actions}
          payoff u[s][a], v[s][a]
        }}
    """
    run = track.run(track.write("persuasion.game", script), "(correlated bayes maximize=u => u[Sender]).objective")
    advice = sparse.eye(actions, format="csr")
    by_advice = [sparse.kron(np.delete(receiver.T - receiver.T[a], a, axis=0), advice[a]) for a in range(actions)]
    gains = sparse.vstack(by_advice, format="csr")
    totals = sparse.kron(sparse.eye(states), np.ones((1, actions)), format="csr")
    program = (-sender.ravel(), gains, np.zeros(gains.shape[0]), totals, np.full(states, 1 / states))
    attempts = [timed(partial(optimize.linprog, *program, method=method)) for method in ("highs-ds", "highs-ipm")]
    found, seconds = min(attempts, key=lambda attempt: attempt[1])
    require(abs(found.fun + number(run.answer)) < 1e-5, "the sender's payoff differs")
    work = f"correlated bayes, {states} states and {actions} actions, solving ({run.seconds:.3f} s in all)"
    yield Ratio(work, "HiGHS", seconds, run.solve_seconds, 2)
