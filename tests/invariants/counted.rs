//! On random rules, a Bayesian family that is stored by counts gives the answers of its tree.

use super::views::{Random, Twins};

/// None tells the members apart.
const READINGS: &[&str] = &[
    "sum(q)",
    "max(q)",
    "count(q, q[i])",
    "(if 2 in q then 1 else 0)",
    "sum([x * x for x in q])",
    "sum([q[j] for j in 1..n if j != i])",
    "sum([type(P[j]) * q[j] for j in 1..n])",
    "max([type(p) for p in P if p != P[i]])",
    "(if all([q[j] <= type(P[j]) for j in 1..n]) then 1 else 0)",
    "0",
];

const HELPERS: &str = "
let rounded(x) = round(x * 10^6)
let listed(r) = sort([[rounded(x) for x in e.payoffs] for e in r.equilibria])
let interims(r) = sort([[rounded(e.interim[P[2]][t]) for t in keys(e.interim[P[2]])] for e in r.equilibria])
let holds_all(r) = [e in r for e in (bne symmetric of Quick).equilibria]
let verdict(v) = (v.holds, v.gain, if v.holds then 0 else v.player)";

/// The rules as `Quick`, and as `Plain` with a step that names one member.
fn twins(players: usize, rules: &str) -> Twins {
    Twins::new(format!(
        "game Quick(n = {players}) {{ players P[1..n]; {rules} }}
         game Plain(n = {players}) {{ players P[1..n]; let one = P[1]; {rules} }}
         {HELPERS}"
    ))
}

/// Rules with just over 256 plays, the fewest that are counted, and whether chance moves after the types are drawn.
fn random_twins(seed: u64) -> (Twins, bool) {
    let mut random = Random::new(seed);
    let (players, types, actions) =
        [(4, 2, 2), (3, 3, 2), (3, 2, 3), (5, 1, 3)][random.between(0, 3)];
    let payoffs = [0, 1].map(|_| Vec::from_iter((0..types).map(|_| random.matrix(actions, 4))));
    let late = random.one_of(&["let c = 0", "let c = 1", "chance c ~ {0: 1/3, 1: 2/3}"]);
    let rules = format!(
        "chance s ~ {{1: 1/3, 2: 2/3}} {seen}
         let w = [1 + x for x in {weights:?}[s]]
         types P[i] ~ {{t: w[t] / sum(w) for t in 1..{types}}}
         simultaneously {{ P[i] chooses q[i] in 1..{actions} }}
         {late}
         payoff P[i] = {payoffs:?}[s][type(P[i])][q[i]][1 + (c + {reading}) % 4]",
        seen = random.one_of(&["seen by nobody", "seen by nobody", ""]),
        weights = random.matrix(2, types),
        reading = random.one_of(READINGS),
    );
    (twins(players, &rules), late.starts_with("chance"))
}

fn method(twins: &mut Twins, name: &str) -> String {
    let question = "(best_response of @ player=P[1] profile={p: (set => 1) for p in (info of @).players}).method";
    twins.answer(question, name).unwrap()
}

#[test]
fn symmetric_and_pure_equilibria_are_those_of_the_tree() {
    for seed in 0..16 {
        let (mut twins, _) = random_twins(seed);
        assert_eq!(method(&mut twins, "Quick"), "counts", "{}", twins.script);
        assert_ne!(method(&mut twins, "Plain"), "counts");
        twins.agree_on(&[
            "[(r.complete, r.finite, r.components, listed(r), interims(r), holds_all(r)) for r in [(bne symmetric of @)]]",
            "listed((bne pure of @))",
            "listed((bne pure symmetric of @))",
            "(verify bne of @ profile=(bne one of Quick).equilibria[1]).holds",
        ]);
    }
}

#[test]
fn any_profile_fares_as_it_does_in_the_tree() {
    for seed in 100..130 {
        let (mut twins, has_late_chance) = random_twins(seed);
        let profile = format!(
            "{{P[k]: (set => if set in [1, (2, 1)] or k % 3 == {} then {{1: 1/(k + 1), 2: k/(k + 1)}} else 1 + k % 2) for k in 1..len((info of @).players)}}",
            seed % 3
        );
        let questions = [
            "(expected of @ profile=#).payoffs",
            "(expected of @ profile=# given={P[1]: 1, P[3]: 1}).payoffs",
            "sort([(p.s, p.q, odds[p]) for odds in [(expected of @ profile=# given={P[2]: 1}).outcome] for p in keys(odds)])",
            "[(r.payoff, r.strategy) for r in [(best_response of @ player=P[2] profile=#)]]",
            "verdict((verify bne of @ profile=#))",
            "verdict((verify nash of @ profile=#))",
        ];
        let questions = questions.map(|question| question.replace('#', &profile));
        twins.agree_on(&questions.each_ref().map(String::as_str));
        if !has_late_chance {
            twins.agree_on(&["[(f.nodes, f.infosets, f.subgames, f.zero_sum, f.perfect_information) for f in [(info of @)]]"]);
        }
    }
}

#[test]
fn menus_signals_and_types_without_a_chance_are_those_of_the_tree() {
    let games = [
        "types P[i] ~ uniform(1..3)
         simultaneously { P[i] chooses q[i] in 1..type(P[i]) }
         payoff P[i] = q[i] * (9 - sum(q))",
        "chance { Wet: 1/2 -> reveal 7 to everyone; Dry: 1/2 -> reveal 8 to everyone }
         types P[i] ~ {1: 1/2, 2: 1/2}
         chance news ~ {0: 1/4, 1: 3/4}
         simultaneously { P[i] chooses q[i] in 1..2 }
         payoff P[i] = if q[i] == 1 then 3 + news - count(q, 1) else type(P[i])",
        "types P[i] ~ {1: 1/2, 2: 1/2, 3: 0}
         simultaneously { P[i] chooses q[i] in 1..2 }
         let values = [type(P[j]) for j in 1..n]
         payoff P[i] = if q[i] == 1 then sum(values) / count(q, 1) else 2",
        "types P[i] ~ {1: 1/3, 2: 2/3}
         simultaneously { P[i] chooses q[i] in 1..3 }
         payoff P[i] = n * q[i] * type(P[i]) - sum([q[j] * type(P[j]) for j in 1..n])",
    ];
    for rules in games {
        let mut twins = twins(4, rules);
        assert_eq!(method(&mut twins, "Quick"), "counts", "{rules}");
        twins.agree_on(&[
            "[(r.complete, r.components, listed(r)) for r in [(bne symmetric of @)]]",
            "[(f.nodes, f.subgames, f.zero_sum) for f in [(info of @)]]",
        ]);
    }
}

#[test]
fn rules_that_may_tell_the_members_apart_are_not_counted() {
    let readings = [
        "q[1]",
        "type(P[2])",
        "sum([j * q[j] for j in 1..n])",
        "sum([q[j] for j in 2..n])",
        "sum([q[j] for j in 1..n if j < i])",
        "sum([q[j] for n in [2] for j in 1..n])",
        "sum([k for k in 1..n if k != i])",
        "[q[j] for j in 1..n][1]",
        "sum([[q[j]] for j in 1..n])[1]",
        "sum([[x] for x in q])[1]",
        "values[1]",
        "count([p for p in P], P[1])",
    ];
    for reading in readings {
        let rules = format!(
            "types P[i] ~ uniform(1..2)
             simultaneously {{ P[i] chooses q[i] in 1..2 }}
             let values = [type(p) for p in P]
             payoff P[i] = {reading}"
        );
        assert_ne!(
            method(&mut twins(5, &rules), "Quick"),
            "counts",
            "{reading}"
        );
    }

    // Neither may chance give each member something of their own, or show them the others' types.
    let rules = [
        "for k in 1..n { chance x[k] ~ {k: 1} }; types P[i] ~ uniform(1..2); # payoff P[i] = x[i]",
        "types P[i] ~ uniform(1..2); reveal sum([type(p) for p in P]) to everyone; # payoff P[i] = q[i]",
    ];
    for rules in rules {
        let rules = rules.replace('#', "simultaneously { P[i] chooses q[i] in 1..2 };");
        assert_ne!(method(&mut twins(5, &rules), "Quick"), "counts", "{rules}");
    }
}
