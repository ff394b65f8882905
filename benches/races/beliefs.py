"""Signalling games and `vary=`, against a person waiting at a prompt."""

import random
from collections.abc import Iterator

from harness import EXAMPLES, Limit, Track, race, require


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
