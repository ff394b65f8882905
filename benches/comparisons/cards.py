"""Poker and dice against OpenSpiel: the trees, random profiles, exact solutions and CFR.

OpenSpiel works in floats. Where it disagrees, a walk of its own tree in exact arithmetic decides.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any

import pyspiel

from harness import EXAMPLES, Track, number

# By OpenSpiel's name of an information set, the probability of each of its actions.
Policy = dict[str, dict[int, Fraction]]

PROFILES = 5
TOLERANCE = 1e-9
KUHN_FOR_THREE = """game Kuhn {
  players P[1..3]
  chance a ~ uniform(1..4) seen by P[1]
  chance b ~ uniform([k for k in 1..4 if k != a]) seen by P[2]
  chance c ~ uniform([k for k in 1..4 if k != a and k != b]) seen by P[3]
  stage Turn(seat, left, bettors) {
    if left == 0 {
      let winner = [a, b, c][argmax(if len(bettors) == 0 then 1..3 else bettors, k => [a, b, c][k])]
      payoff P[i] = (if [a, b, c][i] == winner then 3 + len(bettors) else 0) - 1 - count(bettors, i)
    } else {
      P[seat] chooses move in {Pass, Bet}
      let opens = move == Bet and len(bettors) == 0
      play Turn(seat % 3 + 1, if opens then 2 else left - 1, if move == Bet then bettors + [seat] else bettors)
    }
  }
  play Turn(1, 3, [])
}
"""


@dataclass(frozen=True)
class Match:
    """One game in both tools. `word` is Selten's name for an action or a deal that follows a state."""

    theirs: str
    file: Path
    ours: str
    players: list[str]
    word: Callable[[Any, int], str]
    is_solved: bool = True


@dataclass(frozen=True)
class Infoset:
    player: int
    seen: list[str]
    actions: dict[int, str]


def kuhn_word(state: Any, action: int) -> str:
    if state.is_chance_node():
        return ["Jack", "Queen", "King"][action]
    return (["Fold", "Call"] if 1 in state.history()[2:] else ["Check", "Bet"])[action]


def dealt_or(*moves: str) -> Callable[[Any, int], str]:
    return lambda state, action: str(action + 1) if state.is_chance_node() else moves[action]


def matches(track: Track) -> Iterator[Match]:
    two, three = ["Ann", "Bob"], ["P[1]", "P[2]", "P[3]"]
    yield Match("kuhn_poker", EXAMPLES / "poker" / "kuhn_poker.game", "Kuhn", two, kuhn_word)
    file = track.write("kuhn.game", KUHN_FOR_THREE)
    yield Match("kuhn_poker(players=3)", file, "Kuhn", three, dealt_or("Pass", "Bet"), is_solved=False)
    file = EXAMPLES / "poker" / "leduc_poker.game"
    yield Match("leduc_poker", file, "Leduc", two, dealt_or("Fold", "Call", "Raise"))
    for faces in range(2, 7):
        word = dealt_or(*map(str, range(1, 2 * faces + 1)), "Liar")
        file = EXAMPLES / "learning" / "liars_dice.game"
        yield Match(f"liars_dice(dice_sides={faces})", file, f"Dice(faces = {faces})", two, word, faces <= 4)


def unfold(game: Any, match: Match) -> tuple[int, dict[str, Infoset]]:
    """The number of nodes, and the sets. The first deals are private, in the players' order."""
    infosets: dict[str, Infoset] = {}

    def walk(state: Any, words: list[str]) -> int:
        names = {action: match.word(state, action) for action in state.legal_actions()}
        if (player := state.current_player()) >= 0:
            seen = [words[player], *words[len(match.players) :]]
            infosets[state.information_state_string()] = Infoset(player, seen, names)
        return 1 + sum(walk(state.child(action), [*words, name]) for action, name in names.items())

    return walk(game.new_initial_state(), []), infosets


def exact_payoff(game: Any, policy: Policy, player: int, deviates: bool) -> Fraction:
    """What a player gets from the policy, or from a best response to it."""
    members: dict[str, list[tuple[Any, Fraction]]] = defaultdict(list)
    best: dict[str, int] = {}

    def odds(state: Any) -> dict[int, Fraction]:
        if state.is_chance_node():
            return {outcome: Fraction(p).limit_denominator(1000) for outcome, p in state.chance_outcomes()}
        return policy[state.information_state_string()]

    def gather(state: Any, reach: Fraction) -> None:
        if state.current_player() == player:
            members[state.information_state_string()].append((state, reach))
        for action in state.legal_actions():
            gather(state.child(action), reach if state.current_player() == player else reach * odds(state)[action])

    def worth(state: Any) -> Fraction:
        if state.is_terminal():
            return Fraction(state.returns()[player])
        if not deviates or state.current_player() != player:
            return sum((p * worth(state.child(action)) for action, p in odds(state).items()), Fraction(0))
        if (name := state.information_state_string()) not in best:
            best[name] = max(
                state.legal_actions(),
                key=lambda action: sum(reach * worth(member.child(action)) for member, reach in members[name]),
            )
        return worth(state.child(best[name]))

    gather(game.new_initial_state(), Fraction(1))
    return worth(game.new_initial_state())


def float_payoff(game: Any, policy: Policy, player: int, deviates: bool) -> float:
    table = {name: [(action, float(p)) for action, p in mix.items()] for name, mix in policy.items()}
    root = game.new_initial_state()
    if deviates:
        return float(pyspiel.TabularBestResponse(game, player, table).value_from_state(root))
    return float(pyspiel.expected_returns(root, pyspiel.TabularPolicy(table), -1, True)[player])


def profile_text(match: Match, infosets: dict[str, Infoset], policy: Policy) -> str:
    def strategy(player: int) -> Iterator[str]:
        for name, infoset in infosets.items():
            if infoset.player == player:
                mix = ", ".join(f"{word}: {policy[name][action]}" for action, word in infoset.actions.items())
                yield f"({', '.join(infoset.seen)}): {{{mix}}}"

    return "{" + ", ".join(f"{who}: {{{', '.join(strategy(seat))}}}" for seat, who in enumerate(match.players)) + "}"


def read_profile(match: Match, infosets: dict[str, Infoset], profile: Any) -> Policy:
    def mix(infoset: Infoset) -> dict[int, Fraction]:
        written = profile[match.players[infoset.player]][", ".join(infoset.seen)]
        return {action: number(written[word]) for action, word in infoset.actions.items()}

    return {name: mix(infoset) for name, infoset in infosets.items()}


def random_policy(track: Track, infosets: dict[str, Infoset]) -> Policy:
    """Half of the actions are never played, so that many sets are not reached."""

    def mix(actions: list[int]) -> dict[int, Fraction]:
        weights = track.random.integers(-3, 4, len(actions)).clip(0).tolist()
        weights[track.random.integers(len(actions))] += 1
        return {action: Fraction(weight, sum(weights)) for action, weight in zip(actions, weights)}

    return {name: mix(list(infoset.actions)) for name, infoset in infosets.items()}


def disputes(track: Track, match: Match) -> Iterator[str | None]:
    """For each figure, who is wrong about it, if anyone."""
    game = pyspiel.load_game(match.theirs)
    nodes, infosets = unfold(game, match)
    seats = range(len(match.players))

    def ask(*lines: str) -> list[Any]:
        script = "\n".join([f'import "{match.file.as_posix()}"', f"let G = {match.ours}", *lines])
        return track.run_once(track.write("asked.game", script)).values

    def settle(ours: Fraction, figure: Callable[[Callable[..., Any]], Any], is_exact: bool = True) -> str | None:
        if abs(ours - figure(float_payoff)) <= TOLERANCE:
            return None
        return "OpenSpiel" if abs(ours - figure(exact_payoff)) <= (0 if is_exact else TOLERANCE) else "Selten"

    def gap(policy: Policy) -> Callable[[Callable[..., Any]], Any]:
        return lambda payoff: max(
            payoff(game, policy, seat, True) - payoff(game, policy, seat, False) for seat in seats
        )

    def paid(policy: Policy, seat: int, deviates: bool) -> Callable[[Callable[..., Any]], Any]:
        return lambda payoff: payoff(game, policy, seat, deviates)

    info, run = ask("info", "regret T=40 method=cfr_plus")
    yield None if (info["nodes"], info["infosets"]) == (nodes, len(infosets)) else "Selten"
    yield settle(number(run["nash_gap"]), gap(read_profile(match, infosets, run["average"])), is_exact=False)
    for policy in (random_policy(track, infosets) for _ in range(PROFILES)):
        replies = (f"(best_response player={who} profile=Given).payoff" for who in match.players)
        given = f"let Given = {profile_text(match, infosets, policy)}"
        payoffs, *best = ask(given, "(expected profile=Given).payoffs", *replies)
        for seat in seats:
            yield settle(number(payoffs[seat]), paid(policy, seat, False))
            yield settle(number(best[seat]), paid(policy, seat, True))
    if match.is_solved:
        (solved,) = ask("value")
        policy = read_profile(match, infosets, solved["strategies"])
        yield settle(number(solved["value"]), paid(policy, 0, False))
        yield settle(Fraction(0), gap(policy))


def compare(track: Track) -> bool:
    """Whether Selten was never wrong."""
    is_right = True
    for match in matches(track):
        wrong = list(disputes(track, match))
        ours, theirs = wrong.count("Selten"), wrong.count("OpenSpiel")
        print(
            f"{match.theirs}: {len(wrong)} figures; Selten was wrong in {ours}, and OpenSpiel in {theirs}", flush=True
        )
        is_right = is_right and ours == 0
    return is_right
