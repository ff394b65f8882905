"""Auctions and continuous actions. No peer solves these, so the limits are those of a person waiting."""

import math
from collections.abc import Iterator
from fractions import Fraction

from harness import Limit, Track, number, race, require


def sale(bidders: int, values: str, auction: str) -> str:
    return f"game Sale {{ players Bidder[1..{bidders}]; types Bidder[i] ~ {values}; auction {auction} }}\n"


def unequal(values: list[str]) -> str:
    types = "\n".join(f"types Bidder[{index}] ~ {own}" for index, own in enumerate(values, 1))
    return f"game Sale {{\nplayers Bidder[1..{len(values)}]\n{types}\nauction first_price\n}}\n"


@race
def equal_bidders(track: Track) -> Iterator[Limit]:
    second_highest = {
        "uniform(0, 1)": 999 / 1001,
        "exponential(1)": sum(1 / rank for rank in range(2, 1001)),
        "power(1/2)": 1000 * 999 / (1001 * 1002),
    }
    for values, wanted in second_highest.items():
        run = track.run(track.write("sale.game", sale(1000, values, "first_price")), "auction revenue")
        require(math.isclose(number(run.answer["revenue"]), wanted, rel_tol=1e-9), "the revenue is wrong")
        yield Limit(f"auction revenue, 1000 bidders, {values}", run.seconds, 0.02)


@race
def unequal_bidders(track: Track) -> Iterator[Limit]:
    cases = [
        ["uniform(0, 1)", "uniform(0, 2)"],
        ["uniform(0, 1)", "uniform(1/2, 3/2)"],
        ["beta(2, 2)", "beta(2, 5)"],
        ["uniform(0, 1)", "uniform(0, 2)", "uniform(0, 3)"],
        [f"power({k})" for k in range(1, 6)],
    ]
    for values in cases:
        run = track.run(track.write("sale.game", unequal(values)), "auction bid")
        require(run.answer["error"] < 1e-7 and run.answer["gain"] < 1e-7, "the bids are not accurate")
        yield Limit(f"auction bid, {', '.join(values)}", run.seconds, 0.2)


@race
def cournot(track: Track) -> Iterator[Limit]:
    game = """game Cournot {
      players Firm[1..50]
      simultaneously { Firm[i] chooses q[i] in interval(0, 100) }
      payoff Firm[i] = q[i] * (100 - sum(q) - i / 7)
    }"""
    run = track.run(track.write("cournot.game", game), "equilibria")
    quantities = [Fraction(own) for own in run.answer["equilibria"][0]["strategies"].values()]
    price = 100 - sum(quantities)
    replies = [max(price - Fraction(firm, 7), Fraction(0)) for firm in range(1, 51)]
    require(run.answer["complete"] and quantities == replies, "a firm is not at its best response")
    yield Limit("equilibria of Cournot with 50 unequal firms", run.seconds, 1)


@race
def offers(track: Track) -> Iterator[Limit]:
    game = """game Offers {
      players Ann, Bob
      stage Round(me, you, t) {
        me chooses x in interval(0, 1)
        you chooses {
          Accept -> { payoff me = 0.9^(t - 1) * x; payoff you = 0.9^(t - 1) * (1 - x) }
          Reject -> if t == 100 { payoff 0, 0 } else { play Round(you, me, t + 1) }
        }
      }
      play Round(Ann, Bob, 1)
    }"""
    run = track.run(track.write("offers.game", game), "(spe outcomes).payoffs")
    share = (1 - Fraction(9, 10) ** 100) / Fraction(19, 10)
    require([Fraction(own) for own in run.answer[0]] == [share, 1 - share], "the split is not Ståhl's")
    yield Limit("spe of 100 rounds of continuous alternating offers", run.seconds, 1)
