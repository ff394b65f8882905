"""Input past each limit must be refused, and each solver must stop soon after Ctrl-C, under a cap on memory."""

import re
from collections.abc import Iterator
from random import Random

from harness import EXAMPLES, Limit, Track, nfg, race, require
from process import measure
from shapes import SHAPES

PAIR = "game G { players A, B\n"
PAST_A_LIMIT = {
    "brackets": "(" * 100_000 + "1" + ")" * 100_000,
    "operators": "1 + " * 100_000 + "1",
    "imports": 'import "step0.game"',
    "calls": "let f(x) = f(x) + 1\nf(1)",
    "stages": PAIR + "stage S(k) { play S(k + 1); payoff 0, 0 }\nplay S(0) }\ninfo",
    "digits of a power": "2^10^10",
    "digits of a product": "product(1..10^6)",
    "digits as written": "9" * 1_000_000,
    "items of a range": "1..10^12",
    "items of two loops": "[a + b for a in 1..10^5 for b in 1..10^5]",
    "items of lists in a list": "[[a + b for a in 1..10^5] for b in 1..10^5]",
    "depth of a value": "let wrap(k) = if k == 0 then 0 else [wrap(k - 1)]\nwrap(5000)",
    "degree": "game G { players A; A chooses x in interval(0, 1); payoff (1 + x)^100_000 }\nequilibria",
    "players": "game G { players P[1..10^7] }\ninfo",
    "cells": PAIR + "simultaneously { A chooses a in 1..10^5; B chooses b in 1..10^5 }; payoff a, b }\ninfo",
    "cells of a file": 'info of load("vast.nfg")',
    "bytes of a file": 'load("vast.csv")',
    "nodes": PAIR + "for k in 1..40 { A chooses x[k] in 0..1 }; payoff sum(x), 0 }\ninfo",
    "nodes, barely": PAIR + "A chooses a in 1..300; B chooses b in 1..300; A chooses c in 1..240; payoff a, c }\ninfo",
    "nodes with secrets": PAIR + "for k in 1..40 { A chooses x[k] in 0..1 seen by nobody }; payoff sum(x), 0 }\ninfo",
    "nodes of shared positions": (EXAMPLES / "trees" / "nim.game").read_text(encoding="utf-8").split("# The first")[0]
    + "regret T=1 of Nim(stones = 200)",
    "moves in a play": PAIR + "stage S(k) { A chooses x in 0..1; play S(k + 1) }\nplay S(0) }\ninfo",
    "steps without a move": PAIR + "stage S(k) { play S(k + 1) }\nplay S(0) }\ninfo",
    "states": PAIR + "discount 1/2; state S(k in 1..10^7) { payoff 0, 0; end } }\ninfo",
    "states of two indexes": PAIR + "discount 1/2; state S(j in 1..10^4, k in 1..10^4) { payoff 0, 0; end } }\ninfo",
    "states that pass a test": PAIR
    + "discount 1/2; state S(j in 1..10^4, k in 1..10^4 if j != k) { payoff 0, 0; end } }\ninfo",
    "rounds of a horizon": PAIR + "horizon 10^9; state S { payoff 0, 0; transition S } }\nmpe",
    "rounds of a repetition": "spe of repeated(matrix([[1, 0], [0, 1]]), rounds = 10^9)",
}

# These are found only by counting up to the limit.
COUNTED_TO_A_LIMIT = {
    "nodes with early ends": PAIR
    + """stage S(me, you, past) {
        me chooses x in 0..2
        if x == 0 or len(past) == 50 { payoff len(past), 0 } else { play S(you, me, past + [x]) }
      }
      play S(A, B, []) }\ninfo""",
    "different positions": PAIR
    + """stage S(k, heaps) {
        A chooses x in 1..40
        if k == 30 { payoff heaps[1], 0 } else { play S(k + 1, sort(heaps + [x])) }
      }
      play S(1, []) }\ninfo""",
}

# A shape of the survey at a size beyond its own, and queries that are then slow.
ENDLESS = [
    ("table", 1000, "equilibria; equilibria perfect; maxmin; dominated; dynamics replicator; regret T=10^9"),
    ("table", 400, "qre; regret T=10^9 method=swap; equilibria maximize=sum; commit player=Row; folk"),
    ("table", 60, "correlated; equilibria maximize=sum method=milp; dynamics fictitious T=10^9"),
    ("ties", 1000, "equilibria; eliminate weak; equilibria undominated; show"),
    ("ties", 30, "equilibria; equilibria perfect; correlated corners; anarchy"),
    ("curved", 400, "correlated"),
    ("fractions", 300, "equilibria one; maxmin; commit player=Row"),
    ("three_players", 30, "equilibria; equilibria one; correlated; qre"),
    ("family", 150, "equilibria symmetric"),
    ("wide_tree", 4000, "info"),
    ("deep_tree", 1000, "commit player=Ann; equilibria pure"),
    ("hidden", 24, "spe; spe pure; pbe; sequential"),
    ("hidden", 300, "equilibria one; sequential one; regret T=10^6"),
    ("poker", 600, "value; sequential one"),
    ("signalling", 12, "pbe; pbe pure; pbe d1"),
    ("decisions", 2_000_000, "policy"),
    ("patient_decisions", 50_000, "policy method=value_iteration"),
    ("patient_duel", 10_000, "value method=shapley"),
    ("rivals", 480, "mpe; mpe pure"),
    ("repeated", 700, "verify spe profile=P; tournament strategies=[Punish(k = k) for k in 1..N]"),
    ("rounds", 2000, "spe pure outcomes; verify nash profile=P"),
    ("drivers", 100_000, "equilibria pure; anarchy pure; dynamics best_response"),
    ("unequal_bidders", 40, "auction bid; auction reserve"),
    ("firms", 600, "equilibria"),
    ("parameter", 12, "equilibria vary=x from=0 to=1"),
]
INTERRUPTS = (0.9, 2.1)
TIMES = r"built in ([\d.]+) s, solved in ([\d.]+) s"


@race
def refusals(track: Track) -> Iterator[Limit]:
    for step in range(150):
        track.write(f"step{step}.game", f'import "step{step + 1}.game"')
    track.write("vast.nfg", nfg(*track.payoffs(2, 2, 2)).replace("{ 2 2 }", "{ 100000 100000 }"))
    with (track.folder / "vast.csv").open("wb") as file:
        file.truncate(10**10)
    for scripts, seconds in ((PAST_A_LIMIT, 1), (COUNTED_TO_A_LIMIT, 60)):
        for limit, script in scripts.items():
            run = measure([str(track.binary), str(track.write("game.game", script))], patience=10 * seconds)
            require(run.status == 3 and "limit" in run.errors, f"{limit}: status {run.status}, {run.errors[:300]}")
            yield Limit(limit, run.seconds, seconds)


@race
def stops(track: Track) -> Iterator[Limit]:
    scripts = {shape.name: shape.script for shape in SHAPES}
    for name, size, queries in ENDLESS:
        file = track.write("game.game", scripts[name](Random(int(track.random.integers(10**9))), size))
        for query in queries.split("; "):
            # Otherwise a search that would take hours is refused.
            command = [str(track.binary), str(file), "--unlimited", "-e", query]
            runs = {moment: measure(command, patience=moment + 5, interrupt=moment) for moment in INTERRUPTS}
            for run in runs.values():
                require(run.status in (0, 3), f"{query} on {name} {size}: status {run.status}, {run.errors[:300]}")
            yield Limit(f"{query}, on {name} {size}", max(0, *(run.seconds - at for at, run in runs.items())), 0.2)


@race
def scripts(track: Track) -> Iterator[Limit]:
    slowest = []
    for file in sorted((EXAMPLES.parent / "tests" / "acceptance").glob("*.game")):
        run = min(
            (measure([str(track.binary), str(file), "--time"], patience=60) for _ in range(3)),
            key=lambda one: one.seconds,
        )
        require(run.status == 0, f"{file.name}: {run.errors[-300:]}")
        queries = [float(built) + float(solved) for built, solved in re.findall(TIMES, run.errors)]
        slowest.append((run.seconds, max(queries, default=0), file.name))
    whole, query = max(slowest), max(slowest, key=lambda times: times[1])
    yield Limit(f"the slowest script, {whole[2]}", whole[0], 2)
    yield Limit(f"the slowest query, in {query[2]}", query[1], 0.1)
