"""The games of `survey.py`: each shape at a textbook's size, and at about ten and a hundred times that."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random

Payoff = Callable[[Random], object]


@dataclass(frozen=True)
class Shape:
    """`script` writes a game of a size. Its last game is the one asked about, and `P` is a profile of it."""

    name: str
    sizes: tuple[int, ...]
    script: Callable[[Random, int], str]
    queries: str


ANY = "show; info"
PROFILES = "expected profile=P; verify nash profile=P; best_response player=ME profile=P"
FILES = 'save file="out.game"; save file="out.efg"; draw file="out.svg"'
TABLES = f"""{ANY}; {PROFILES}; {FILES}; save file="out.nfg"
    equilibria; equilibria one; equilibria pure; equilibria strong; equilibria undominated; equilibria maximize=sum
    dominated; dominated weak; eliminate; eliminate weak; rationalizable; maxmin; minmax; pareto; potential
    correlated; correlated coarse; correlated corners; anarchy; anarchy pure; qre; qre lambda=1/100; folk
    regret T=1000; regret T=1000 method=swap; dynamics best_response; dynamics fictitious T=1000; dynamics replicator
    explain equilibria one; explain eliminate"""
BIMATRICES = f"{TABLES}; equilibria perfect; commit player=Row; spe one"
TREES = f"""{ANY}; {FILES}; spe; spe one; spe pure; spe outcomes; equilibria; equilibria one; equilibria pure
    pbe one; pbe pure; sequential one; regret T=100; explain spe one; commit player=Ann
    expected profile=(spe one).equilibria[1]; verify spe profile=(spe one).equilibria[1]"""
STATES = f"{ANY}; mpe; explain mpe"


def whole(random: Random) -> int:
    return random.randrange(1000)


def tied(random: Random) -> int:
    return random.randrange(2)


def fraction(random: Random) -> str:
    return f"{random.randrange(1000)}/{random.randrange(1, 1000)}"


def long(random: Random) -> int:
    return random.randrange(10**30)


def rows(random: Random, height: int, width: int, payoff: Payoff) -> str:
    return str([[payoff(random) for _ in range(width)] for _ in range(height)]).replace("'", "")


def uniform_profile(height: int, width: int) -> str:
    return f"let ME = Row\nlet P = {{Row: uniform(1..{height}), Col: uniform(1..{width})}}\n"


def bimatrix(payoff: Payoff, height: int = 0) -> Callable[[Random, int], str]:
    def script(random: Random, size: int) -> str:
        row, col = (rows(random, height or size, size, payoff) for _ in range(2))
        return f"{uniform_profile(height or size, size)}let G = bimatrix({row}, {col})"

    return script


def curved(random: Random, size: int) -> str:
    """Three rows, and columns that are each the best reply to some belief."""
    points = [divmod(place, 500) for place in random.sample(range(500**2), size)]
    col = [[2000 * (a * x + b * y) - x * x - y * y for x, y in points] for a, b in ((0, 0), (1, 0), (0, 1))]
    return f"{uniform_profile(3, size)}let G = bimatrix({rows(random, 3, size, whole)}, {col})"


def matrix(payoff: Payoff) -> Callable[[Random, int], str]:
    return lambda random, size: f"{uniform_profile(size, size)}let G = matrix({rows(random, size, size, payoff)})"


def noise(random: Random) -> str:
    """A function from whole numbers to payoffs that look random."""
    return (
        f"let noise(k) = (k * k * {random.randrange(10**3, 10**4)} + k * {random.randrange(10**6)}) % 999983 % 1000\n"
    )


def rules(text: str) -> Callable[[Random, int], str]:
    """A game whose text reads its size from `N`."""
    return lambda random, size: f"let N = {size}\n{noise(random)}{text}"


def hidden_moves(payoffs: str) -> Callable[[Random, int], str]:
    return rules(f"""game G {{
      players Ann, Bob
      chance c ~ uniform(1..N) seen by Ann
      chance d ~ uniform(1..N) seen by Bob
      Ann chooses a in 1..2
      Bob chooses b in 1..2
      let k = ((c * N + d) * 2 + a) * 2 + b
      {payoffs}
    }}""")


def walk(moves: str, discount: str, players: str) -> Callable[[Random, int], str]:
    """States in a line, where news travels slowly."""
    return rules(f"""game G {{
      {players}
      discount {discount}
      state S(k in 1..N) {{
        {moves}
        transition mix(1/4 + noise(k + 7 * move) / 2000, S(max(1, k - 1)), S(min(N, k + 1)))
      }}
    }}""")


ALONE = "Me chooses move in 1..3; payoff noise(3 * k + move)"
BOTH = "simultaneously { Ann chooses a in 1..2; Bob chooses b in 1..2 }; let move = 2 * a + b"
DILEMMA = """game Stage {
      players Row, Col
      payoffs { | C | D | X; C | 4, 4 | 0, 5 | 0, 0; D | 5, 0 | 1, 1 | 0, 0; X | 0, 0 | 0, 0 | 3, 3 }
    }
    strategy Punish(k = 2) {
      Nice: C -> if other != C then Angry(1) else Nice
      Angry(t in 1..k): D -> if t == k then Nice else Angry(t + 1)
    }
    let ME = Row
    let P = {Row: Punish(k = N), Col: Punish(k = N)}
"""
AUCTIONS = f"{ANY}; auction bid; auction payment; auction revenue; auction reserve; explain auction bid"

SHAPES = [
    Shape("table", (3, 30, 300), bimatrix(whole), BIMATRICES),
    Shape("ties", (3, 30, 300), bimatrix(tied), BIMATRICES),
    Shape("thin", (3, 30, 300), bimatrix(whole, height=3), BIMATRICES),
    Shape("curved", (3, 30, 300), curved, BIMATRICES),
    Shape("fractions", (3, 30, 300), bimatrix(fraction), BIMATRICES),
    Shape("digits", (3, 30, 300), bimatrix(long), BIMATRICES),
    *(
        Shape(f"zero_sum_{payoff.__name__}", (3, 30, 300), matrix(payoff), "value; equilibria; equilibria one; anarchy")
        for payoff in (whole, tied, fraction, long)
    ),
    Shape(
        "three_players",
        (2, 5, 20),
        rules("""game G {
          players A, B, C
          simultaneously { A chooses a in 1..N; B chooses b in 1..N; C chooses c in 1..N }
          let k = 3 * ((a * N + b) * N + c)
          payoff noise(k), noise(k + 1), noise(k + 2)
        }
        let ME = A
        let P = {A: uniform(1..N), B: uniform(1..N), C: uniform(1..N)}"""),
        TABLES,
    ),
    Shape(
        "family",
        (4, 40, 400),
        rules("""game G {
          players F[1..N]
          simultaneously { F[i] chooses q[i] in 0..1 }
          payoff F[i] = noise(2 * sum(q) + q[i])
        }
        let ME = F[1]
        let P = {F[k]: uniform(0..1) for k in 1..N}"""),
        f"{TABLES}; equilibria symmetric",
    ),
    Shape(
        "deep_tree",
        (6, 600, 60_000),
        rules("""game G {
          players Ann, Bob
          stage Turn(me, you, k) {
            me chooses { Take -> payoff noise(2 * k), noise(2 * k + 1); Pass -> if k == N { payoff 0, 0 } else { play Turn(you, me, k + 1) } }
          }
          play Turn(Ann, Bob, 1)
        }"""),
        TREES,
    ),
    Shape(
        "wide_tree",
        (3, 30, 300),
        rules("""game G {
          players Ann, Bob
          Ann chooses a in 1..N
          Bob chooses b in 1..N
          payoff noise(a * N + b), noise(b * N + a + N * N)
        }"""),
        TREES,
    ),
    Shape(
        "tied_tree",
        (2, 6, 20),
        rules("""game G {
          players Ann, Bob
          Ann chooses a in 1..N
          Bob chooses b in 1..N
          Ann chooses c in 1..2
          payoff noise((a * N + b) * 2 + c) % 2, noise(b * N + a + c * N * N) % 2
        }"""),
        TREES,
    ),
    Shape(
        "hidden", (2, 6, 20), hidden_moves("payoff noise(2 * k), noise(2 * k + 1)"), f"{TREES}; bne; pbe; sequential"
    ),
    Shape("poker", (2, 20, 200), hidden_moves("zero_sum; payoff noise(k) + 400 * a * sign(c - d)"), f"{TREES}; value"),
    Shape(
        "signalling",
        (2, 4, 8),
        rules("""game G {
          players Ann, Bob
          types Ann ~ uniform(1..N)
          Ann chooses m in 1..N
          Bob chooses a in 1..N
          let k = 2 * ((type(Ann) * N + m) * N + a)
          payoff noise(k), noise(k + 1)
        }"""),
        "pbe; pbe pure; pbe one; pbe intuitive; pbe d1; sequential; bne; bne one; explain pbe",
    ),
    *(
        Shape(
            name,
            (10, 1000, 100_000),
            walk(ALONE, discount, "players Me"),
            f"{STATES}; policy; policy method=value_iteration",
        )
        for name, discount in (("decisions", "9/10"), ("patient_decisions", "9999/10000"))
    ),
    *(
        Shape(
            name,
            (4, 100, 10_000),
            walk(f"{BOTH}; payoff noise(7 * k + move)", discount, "players Ann, Bob; zero_sum"),
            f"{STATES}; value",
        )
        for name, discount in (("duel", "9/10"), ("patient_duel", "9999/10000"))
    ),
    Shape(
        "rivals",
        (3, 30, 300),
        walk(f"{BOTH}; payoff noise(7 * k + move), noise(11 * k + move + 5)", "9/10", "players Ann, Bob"),
        f"{STATES}; mpe pure",
    ),
    Shape(
        "repeated",
        (2, 20, 200),
        rules(f"{DILEMMA}let G = repeated(Stage, discount = 9/10)"),
        f"""{ANY}; {PROFILES}; verify spe profile=P; patience profile=P; explain patience profile=P; folk
        tournament strategies=[Punish(k = k) for k in 1..N]""",
    ),
    Shape(
        "rounds",
        (2, 20, 200),
        rules(f"{DILEMMA}let G = repeated(Stage, rounds = N)"),
        f"{ANY}; {PROFILES}; verify spe profile=P; spe; spe one; spe pure; spe pure outcomes; equilibria one",
    ),
    Shape(
        "drivers",
        (10, 100, 1000),
        rules("""game G {
          players Driver[1..N]
          network { S -> A: load; S -> B: N / 2 + load / 3; A -> B: 1; A -> T: N / 2; B -> T: load^2 / N; S -> T: 2 * N }
          Driver[i] travels from S to T
        }"""),
        f"{ANY}; equilibria pure; equilibria one; equilibria symmetric; anarchy pure; potential; dynamics best_response",
    ),
    Shape(
        "bidders",
        (3, 30, 300),
        rules("game G { players B[1..N]; types B[i] ~ beta(2, 3); auction first_price reserve=1/5 }"),
        AUCTIONS,
    ),
    Shape(
        "unequal_bidders",
        (2, 5, 10),
        rules("game G { players B[1..N]; types B[i] ~ power(1 + i / 2); auction first_price }"),
        AUCTIONS,
    ),
    Shape(
        "discrete_bids",
        (2, 5, 12),
        rules("game G { players B[1..2]; types B[i] ~ uniform(1..N); auction first_price bids=0..N - 1 }"),
        f"{ANY}; bne; bne one; bne pure; bne pure symmetric; regret T=100",
    ),
    Shape(
        "firms",
        (2, 20, 200),
        rules("""game G {
          players Firm[1..N]
          simultaneously { Firm[i] chooses q[i] in interval(0, 1000) }
          payoff Firm[i] = q[i] * (2000 - sum(q) - noise(i))
        }
        let ME = Firm[1]
        let P = {Firm[k]: 1 for k in 1..N}"""),
        f"{ANY}; {PROFILES}; equilibria; spe; explain equilibria",
    ),
    Shape(
        "parameter",
        (2, 4, 8),
        rules("""game G(x = 0) {
          players Row, Col
          simultaneously { Row chooses a in 1..N; Col chooses b in 1..N }
          let k = 3 * (a * N + b)
          payoff noise(k) + x * noise(k + 1), noise(k + 2)
        }"""),
        "equilibria vary=x from=0 to=1; equilibria pure vary=x from=0 to=1",
    ),
    Shape(
        "data",
        (100, 10_000, 100_000),
        lambda random, size: f"let rounds = {rows(random, size, 5, tied)}",
        """rounds; regret of losses(rounds); regret of gains(rounds) method=swap
        regret of losses(rounds) played=[1 for k in rounds]; regret of advice(rounds, [k[1] for k in rounds])""",
    ),
]
