"""Agent logit equilibria and fitted values of λ against Gambit's, on small random signalling games and tables."""

import numpy as np
import pygambit

from harness import Track, mixes, nfg, number
from races.beliefs import signalling_game

# Gambit corrects each point of a branch to about this.
ACCURACY = 1e-5


def agents_agree(track: Track) -> bool:
    size, precision = int(track.random.integers(2, 4)), track.random.choice([0.01, 0.05, 0.2])
    script = signalling_game(size, 99, int(track.random.integers(10**9)))
    tree = track.folder / "signals.efg"
    run = track.run_once(track.write("signals.game", script), f'save file="{tree}"', f"qre lambda={precision}")
    ours = [float(number(p)) for own in run.answer["strategies"].values() for mix in own.values() for p in mix.values()]
    game = pygambit.read_efg(str(tree))
    found = pygambit.qre.logit_solve_lambda(game, [precision])[0]
    theirs = [found[place] for place in range(len(found))]
    if not (agree := np.allclose(ours, theirs, atol=ACCURACY)):
        print(f"the agents differ at λ = {precision} in {script}", flush=True)
    return agree


def fits_agree(track: Track) -> bool:
    """Gambit stops at the first peak, as it may never reach the end of a branch with ties. No peak is above Selten's."""
    payoffs = track.payoffs(2, *track.random.integers(2, 6, 2), below=100)
    file = track.write("game.nfg", nfg(*payoffs))
    truth = mixes(track.run_once(file, "qre lambda=0.04").answer["strategies"])
    counts = [(1 + track.random.multinomial(200, np.array(mix, dtype=float))).tolist() for mix in truth]
    data = ", ".join(f"P{player}: {dict(enumerate(own, 1))}" for player, own in enumerate(counts, 1))
    ours = track.run_once(file, f"qre data={{{data}}}").answer
    observed = pygambit.Game.from_arrays(*payoffs).mixed_strategy_profile(data=counts)
    found = pygambit.qre.logit_estimate(observed, local_max=True)
    lead = float(ours["log_likelihood"] - found.log_like)
    if abs(lead) > ACCURACY:
        print(f"Selten's fit leads by {lead:g} on {payoffs.tolist()} with {counts}", flush=True)
    return lead >= -ACCURACY


def compare(track: Track, count: int) -> bool:
    agents = sum(agents_agree(track) for _ in range(count))
    fits = sum(fits_agree(track) for _ in range(count))
    print(f"of {count} games each, the agent logit equilibrium agrees in {agents}, and the fit in {fits}")
    return agents == fits == count
