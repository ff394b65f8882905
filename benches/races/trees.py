"""Trees: poker in sequence form, a game built from its rules, and the memory of a large tree."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pyspiel
from scipy import optimize, sparse

from harness import EXAMPLES, Limit, Ratio, Track, number, race, require, timed

WIDE_TREE = """game Wide {{
  players Ann, Bob
  Ann chooses a in 1..10 {seen}
  Bob chooses b in 1..10
  Ann chooses c in 1..10
  Bob chooses d in 1..10
  Ann chooses e in 1..10
  Bob chooses f in 1..10
  Ann chooses g in 1..9
  let code = (((((a * 10 + b) * 10 + c) * 10 + d) * 10 + e) * 10 + f) * 10 + g
  payoff code * code % 1009, code * code % 997
}}
"""


def sequence_form_program(game: Any) -> dict[str, Any]:
    """The first player's linear program, whose variables are a plan and a value for each of the other's sets."""
    infosets: list[dict[str, tuple[int, range]]] = [{}, {}]
    counts = [1, 1]
    payoffs: dict[tuple[int, int], float] = defaultdict(float)

    def walk(state: Any, first: int, second: int, chance: float) -> None:
        if state.is_terminal():
            payoffs[first, second] += chance * state.returns()[0]
        elif state.is_chance_node():
            for outcome, probability in state.chance_outcomes():
                walk(state.child(outcome), first, second, chance * probability)
        else:
            player, actions, name = state.current_player(), state.legal_actions(), state.information_state_string()
            if name not in infosets[player]:
                infosets[player][name] = ((first, second)[player], range(counts[player], counts[player] + len(actions)))
                counts[player] += len(actions)
            for action, sequence in zip(actions, infosets[player][name][1]):
                walk(state.child(action), first if player else sequence, sequence if player else second, chance)

    def flows(player: int) -> Any:
        matrix = sparse.lil_matrix((len(infosets[player]) + 1, counts[player]))
        matrix[0, 0] = 1
        for row, (parent, sequences) in enumerate(infosets[player].values(), 1):
            matrix[row, parent], matrix[row, list(sequences)] = -1, 1
        return matrix.tocsr()

    walk(game.new_initial_state(), 0, 0, 1.0)
    own, other = flows(0), flows(1)
    paid = sparse.coo_matrix((list(payoffs.values()), tuple(zip(*payoffs))), shape=counts)
    values = other.shape[0]
    return {
        "c": -np.eye(1, counts[0] + values, counts[0])[0],
        "A_ub": sparse.hstack([-paid.T, other.T]).tocsr(),
        "b_ub": np.zeros(counts[1]),
        "A_eq": sparse.hstack([own, sparse.csr_matrix((own.shape[0], values))]).tocsr(),
        "b_eq": np.eye(1, own.shape[0])[0],
        "bounds": [(0, None)] * counts[0] + [(None, None)] * values,
    }


@race
def leduc_exact(track: Track) -> Iterator[Ratio]:
    run = track.run(EXAMPLES / "poker" / "leduc_poker.game", "value")
    program = sequence_form_program(pyspiel.load_game("leduc_poker"))
    solved, seconds = timed(partial(optimize.linprog, **program, method="highs-ds"))
    require(run.answer["exact"] and abs(number(run.answer["value"]) + solved.fun) < 1e-9, "the values differ")
    yield Ratio("value of Leduc poker, solving", "HiGHS", seconds, run.solve_seconds, 1)


@race
def tic_tac_toe(track: Track) -> Iterator[Ratio]:
    # The rules as one would first write them, with no help in spotting equal positions.
    rules = (EXAMPLES / "trees" / "tic_tac_toe.game").read_text(encoding="utf-8")
    require("sort(mine + [square])" in rules, "the example no longer sorts the squares")
    run = track.run(track.write("game.game", rules.replace("sort(mine + [square])", "mine + [square]")), "value")
    game = pyspiel.load_game("tic_tac_toe")
    policy = pyspiel.UniformPolicy()
    _, seconds = timed(lambda: pyspiel.expected_returns(game.new_initial_state(), policy, -1, False))
    require(run.answer["value"] == 0, "the game is not a draw")
    yield Ratio("value of tic-tac-toe, from its rules", "OpenSpiel", seconds, run.seconds, 0.25)


@race
def large_tree(track: Track) -> Iterator[Limit]:
    for work, seen in (("of perfect information", ""), ("with a hidden move", "seen by nobody")):
        file = track.write("game.game", WIDE_TREE.format(seen=seen))
        nodes = track.run_once(file, "info").answer["nodes"]
        require(nodes == 10_111_111, f"the tree has {nodes} nodes")
        yield Limit(f"10 million nodes, {work}", track.peak_megabytes(file, "info") * 1e6 / nodes, 64, "bytes a node")
