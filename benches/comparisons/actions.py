"""Two players choose from 0 to 3, and their payoffs have one formula up to a line and another past it.

Each best response lies on a few curves: an end, the line, or a first-order condition with its root squared away. SymPy
intersects the two players' curves, and every such point is held against both players' best deviations, to 60 digits.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise, product
from typing import Any

import mpmath
import sympy

from harness import Track, Wrong, number

mpmath.mp.dps = 60
ACTIONS = sympy.symbols("x y")
TOP = 3

# Numbers that are nearer than the first are equal. The second is how far from a jump a deviation is tried.
EQUAL, STEP = mpmath.mpf("1e-24"), mpmath.mpf("1e-20")

Point = tuple[Any, Any]


def real_roots(polynomial: Any, variable: Any) -> list[Any]:
    """Those from 0 to the top, of a polynomial whose coefficients are numbers."""
    coefficients = [mpmath.mpf(sympy.N(own, 60)) for own in sympy.Poly(polynomial, variable).all_coeffs()]
    while coefficients and abs(coefficients[0]) < EQUAL:
        coefficients.pop(0)
    if len(coefficients) < 2:
        return []
    roots = mpmath.polyroots(coefficients, maxsteps=2000, extraprec=600)
    reals = [mpmath.re(root) for root in roots if abs(mpmath.im(root)) < EQUAL]
    return [min(max(root, 0), TOP) for root in reals if -EQUAL < root < TOP + EQUAL]


class Game:
    def __init__(self, track: Track) -> None:
        self.random = track.random
        x, y = ACTIONS
        self.line = self.draw(1, 2) * x + self.draw(-2, 2) * y - self.draw(0, 4)
        self.formulas = [[self.formula(player) for _ in range(2)] for player in range(2)]
        self.functions = [[sympy.lambdify(ACTIONS, own, "mpmath") for own in sides] for sides in self.formulas]
        self.height = sympy.lambdify(ACTIONS, self.line, "mpmath")
        self.curves = [self.curves_of(player) for player in range(2)]

    def draw(self, low: int, high: int) -> int:
        return int(self.random.integers(low, high + 1))

    def formula(self, player: int) -> Any:
        own, other = ACTIONS[player], ACTIONS[1 - player]
        quadratic = own * (self.draw(-2, 2) + self.draw(-1, 1) * other - self.draw(0, 1) * own) + self.draw(0, 1)
        total = self.draw(1, 2) * own + self.draw(0, 2) * other
        # SymPy would take the root of a product apart, and leave an irrational coefficient.
        curved = [sympy.log(1 + total), sympy.sqrt(total if total.is_Add else own), own / (1 + total), 0][
            self.draw(0, 3)
        ]
        return quadratic + self.draw(-1, 4) * curved

    def script(self) -> str:
        payoffs = [f"(if {self.line} <= 0 then {below} else {above})" for below, above in self.formulas]
        moves = f"A chooses x in interval(0, {TOP}); B chooses y in interval(0, {TOP})"
        text = f"game G {{\n  players A, B\n  simultaneously {{ {moves} }}\n  payoff {', '.join(payoffs)}\n}}\n"
        return text.replace("**", "^").replace("log", "ln")

    def curves_of(self, player: int) -> set[Any]:
        """Irreducible polynomials. The flat stretches of a payoff are represented by their middle."""
        own = ACTIONS[player]
        polynomials = [own, own - TOP, 2 * own - TOP, self.line]
        for formula in self.formulas[player]:
            slope = sympy.diff(formula, own)
            for radicand in {power.base for power in slope.atoms(sympy.Pow) if not power.exp.is_integer}:
                root = sympy.Dummy(positive=True)
                powers = {sympy.sqrt(radicand): root, 1 / sympy.sqrt(radicand): 1 / root}
                above = sympy.numer(sympy.together(slope.xreplace(powers)))
                slope = sympy.resultant(above, root**2 - radicand, root)
            polynomials.append(sympy.numer(sympy.together(slope)))
        return {factor for each in polynomials for factor, _ in sympy.factor_list(each)[1]}

    def payoff(self, player: int, point: Point) -> Any:
        x, y = map(mpmath.mpf, point)
        return self.functions[player][int(self.height(x, y) > EQUAL)](x, y)

    def is_equilibrium(self, point: Point) -> bool:
        for player in range(2):
            other = {ACTIONS[1 - player]: sympy.Float(point[1 - player], 60)}
            peaks = sorted(root for own in self.curves[player] for root in real_roots(own.subs(other), ACTIONS[player]))
            beside = [min(max(peak + step, 0), TOP) for peak in peaks for step in (-STEP, 0, STEP)]
            for action in beside + [(low + high) / 2 for low, high in pairwise(peaks)]:
                changed = (point[0], action) if player else (action, point[1])
                if self.payoff(player, changed) > self.payoff(player, point) + EQUAL:
                    return False
        return True

    def candidates(self) -> Iterator[Point]:
        """A curve that both players have is sampled where it meets the others."""
        x, y = ACTIONS
        for first, second in product(*self.curves):
            if sympy.gcd(first, second) != 1 or not (first.has(y) or second.has(y)):
                continue
            for across in real_roots(sympy.sqf_part(sympy.resultant(first, second, y), x), x):
                slices = [own.subs(x, sympy.Float(across, 60)) for own in (first, second)]
                yield from ((across, up) for own in slices for up in real_roots(own, y))


def is_among(point: Point, points: list[Point]) -> bool:
    return any(abs(point[0] - own[0]) + abs(point[1] - own[1]) < 1e-9 for own in points)


def precisely(value: Any) -> Any:
    """A number of Selten's JSON."""
    if not isinstance(value, dict):
        return mpmath.mpf(number(value).numerator) / number(value).denominator
    polynomial = sympy.Poly(value["polynomial"][::-1], ACTIONS[0]).as_expr()
    return min(real_roots(polynomial, ACTIONS[0]), key=lambda root: abs(root - value["approx"]))


def verdict(track: Track, game: Game) -> str:
    answer = track.run_once(track.write("actions.game", game.script()), "equilibria pure").answer
    listed = [tuple(own["strategies"].values()) for own in answer["equilibria"]]
    if any(isinstance(action, float) for point in listed for action in point):
        return "approximate"
    ours = [(precisely(x), precisely(y)) for x, y in listed]
    if not all(game.is_equilibrium(point) for point in ours):
        raise Wrong("a listed profile is no equilibrium")
    if not answer["complete"]:
        return "not complete"
    if not answer["finite"]:
        return "with a continuum"
    if any(not is_among(point, ours) and game.is_equilibrium(point) for point in game.candidates()):
        raise Wrong("an equilibrium is missing")
    return "finite and complete"


def compare(track: Track, count: int) -> bool:
    tally: Counter[str] = Counter()
    for _ in range(count):
        game = Game(track)
        try:
            tally[verdict(track, game)] += 1
        except Wrong as fault:
            tally["wrong"] += 1
            print(f"{fault}:\n{game.script()}", flush=True)
    print(", ".join(f"{times} {kind}" for kind, times in tally.most_common()))
    return not tally["wrong"]
