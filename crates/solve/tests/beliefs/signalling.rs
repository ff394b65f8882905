//! Signalling games, against the definition checked directly on grids of profiles.

use selten_game::tree::Tree;
use selten_math::lp::{Program, Relation};
use selten_math::{Control, Rational};
use selten_solve::beliefs::signalling::{Classification, Criterion, Kind, Signalling};
use selten_solve::beliefs::{Concept, Mix, Request, solve, support};

use crate::beliefs::criteria::meets;
use crate::beliefs::games::{Shape, Signals, build, grid, q, seeded};
use selten_solve::set::EquilibriumSet;
use selten_verify::beliefs::Equilibrium;

fn answer(tree: &Tree, request: Request) -> (EquilibriumSet<Equilibrium>, Classification) {
    let solution = solve(tree, request, &Control::default()).unwrap();
    (solution.0, solution.1.unwrap())
}

fn total(terms: impl Iterator<Item = Rational>) -> Rational {
    terms.sum()
}

/// The definition, written for this one shape of game.
fn is_equilibrium(game: &Signals, sends: &[Mix], replies: &[Mix]) -> bool {
    let types = 0..game.prior.len();
    let signals = 0..sends.len();
    let worth = |t: usize, m: usize, player: usize| {
        total(
            game.payoffs[t][m]
                .iter()
                .zip(&*replies[m])
                .map(|(u, p)| &u[player] * p),
        )
    };
    let sender_is_content = |t: usize| {
        signals.clone().all(|m| {
            sends[m][t].is_zero()
                || signals
                    .clone()
                    .all(|other| worth(t, m, 0) >= worth(t, other, 0))
        })
    };
    let receiver_is_content = |m: usize| {
        let mut beliefs = Program::new();
        beliefs.variables(types.len());
        let sent = total(types.clone().map(|t| &game.prior[t] * &sends[m][t]));
        beliefs.constrain(
            types.clone().map(|t| (t, q(1, 1))),
            Relation::Equal,
            q(1, 1),
        );
        for t in types
            .clone()
            .filter(|&t| sent.is_positive() || game.prior[t].is_zero())
        {
            let posterior = (&game.prior[t] * &sends[m][t])
                .checked_div(&sent)
                .unwrap_or_default();
            beliefs.constrain([(t, q(1, 1))], Relation::Equal, posterior);
        }
        for a in 0..replies[m].len() {
            beliefs.constrain(
                types
                    .clone()
                    .map(|t| (t, &game.payoffs[t][m][a][1] - worth(t, m, 1))),
                Relation::AtMost,
                q(0, 1),
            );
        }
        beliefs
            .feasible_point(&Control::default())
            .unwrap()
            .is_some()
    };
    types.clone().all(sender_is_content) && signals.clone().all(receiver_is_content)
}

pub fn in_hull(point: &[Rational], corners: &[Vec<Rational>]) -> bool {
    let mut mixture = Program::new();
    let shares = mixture.variables(corners.len());
    mixture.constrain(
        shares.map(|share| (share, q(1, 1))),
        Relation::Equal,
        q(1, 1),
    );
    for (place, value) in point.iter().enumerate() {
        mixture.constrain(
            corners
                .iter()
                .map(|corner| corner[place].clone())
                .enumerate(),
            Relation::Equal,
            value.clone(),
        );
    }
    mixture
        .feasible_point(&Control::default())
        .unwrap()
        .is_some()
}

fn flat(mixes: &[Mix]) -> Vec<Rational> {
    mixes.iter().flat_map(|mix| mix.iter().cloned()).collect()
}

/// Whether a family has this path of play, and, if its payoffs are fixed and `wholly`, these replies off it.
fn in_a_family(
    classification: &Classification,
    sends: &[Mix],
    replies: &[Mix],
    wholly: bool,
) -> bool {
    classification.families.iter().any(|family| {
        let on_path: Vec<Mix> = family.sent.iter().map(|&m| replies[m].clone()).collect();
        let fixed = wholly
            && family
                .replies
                .iter()
                .all(|point| point[0] == family.replies[0][0]);
        in_hull(
            &flat(sends),
            &family
                .sends
                .iter()
                .map(|corner| flat(corner))
                .collect::<Vec<_>>(),
        ) && in_hull(
            &flat(&on_path),
            &family
                .replies
                .iter()
                .map(|point| flat(&point[1..]))
                .collect::<Vec<_>>(),
        ) && family.unsent.iter().filter(|_| fixed).all(|(m, ways)| {
            ways.iter().any(|way| {
                in_hull(
                    &replies[*m],
                    &way.replies.iter().map(|r| r.to_vec()).collect::<Vec<_>>(),
                )
            })
        })
    })
}

/// Whether the profile lies in the convex hull of the corners of one component.
pub fn in_a_component(listing: &EquilibriumSet<Equilibrium>, profile: &[Rational]) -> bool {
    let mut components = vec![Vec::new(); listing.components.count()];
    for (corner, found) in listing.corners.iter().enumerate() {
        components[listing.components.of(corner)].push(found.assessment.profile.clone());
    }
    components.iter().any(|corners| in_hull(profile, corners))
}

/// The numbers of types, messages and replies.
const GRID_SIZES: [[usize; 3]; 8] = [
    [2, 2, 2],
    [2, 2, 2],
    [2, 2, 3],
    [3, 2, 2],
    [2, 3, 2],
    [3, 1, 2],
    [2, 1, 3],
    [2, 2, 1],
];

#[test]
fn the_answer_has_just_the_equilibria_on_a_grid() {
    let control = &Control::default();
    let mut members = 0;
    let mut refined_away = 0;
    for seed in 0..64 {
        let sizes = GRID_SIZES[seed as usize % 8];
        let game = Signals::random(&mut seeded(seed), sizes, 2 + seed as i64 % 5);
        let tree = &game.tree();
        let shape = Signalling::recognise(tree).unwrap();
        let criteria = [None, Some(Criterion::Intuitive), Some(Criterion::D1)];
        let answers = criteria.map(|criterion| {
            let request = Request {
                criterion,
                ..Request::default()
            };
            answer(tree, request)
        });
        for (listing, _) in &answers {
            assert!(
                listing.is_complete() && !listing.corners.is_empty(),
                "seed {seed}"
            );
            for found in &listing.corners {
                let (sends, replies) = shape.split(tree, &found.assessment.profile);
                assert!(is_equilibrium(&game, &sends, &replies), "seed {seed}");
            }
        }
        for (number, profile) in grid(tree, 2).into_iter().enumerate() {
            let (sends, replies) = shape.split(tree, &profile);
            let wanted = is_equilibrium(&game, &sends, &replies);
            if !wanted && number % 16 != 0 {
                continue;
            }
            members += usize::from(wanted);
            for concept in [Concept::Weak, Concept::Perfect, Concept::Sequential] {
                assert_eq!(
                    support(tree, &profile, concept, control).unwrap().holds(),
                    wanted,
                    "seed {seed}"
                );
            }
            for (criterion, (listing, classification)) in criteria.iter().zip(&answers) {
                let stays =
                    wanted && criterion.is_none_or(|criterion| meets(tree, &profile, criterion));
                refined_away += usize::from(wanted && !stays);
                assert!(
                    !stays || in_a_component(listing, &profile),
                    "seed {seed}, {criterion:?}"
                );
                let listed = in_a_family(classification, &sends, &replies, true);
                let varies = classification
                    .families
                    .iter()
                    .any(|f| f.replies.iter().any(|point| point[0] != f.replies[0][0]));
                assert!(
                    listed == stays || (listed && varies),
                    "seed {seed}, {criterion:?}, {profile:?}"
                );
            }
        }
    }
    assert!(
        members > 200 && refined_away > 5,
        "{members} members, {refined_away} refined away"
    );
}

#[test]
fn pure_and_outcomes_agree_with_the_whole_answer() {
    for seed in 0..60 {
        let game = Signals::random(
            &mut seeded(seed),
            [2 + seed as usize % 2, 3, 2],
            2 + seed as i64 % 7,
        );
        let tree = &game.tree();
        let shape = Signalling::recognise(tree).unwrap();
        let mut wanted = grid(tree, 1);
        wanted.retain(|profile| {
            let (sends, replies) = shape.split(tree, profile);
            is_equilibrium(&game, &sends, &replies)
        });
        let profiles = |request| {
            Vec::from_iter(
                answer(tree, request)
                    .0
                    .corners
                    .into_iter()
                    .map(|found| found.into_inner().assessment.profile),
            )
        };
        assert_eq!(
            profiles(Request {
                pure: true,
                ..Request::default()
            }),
            wanted,
            "seed {seed}"
        );
        let mut paths: Vec<_> = wanted.iter().map(|profile| tree.outcome(profile)).collect();
        paths.sort();
        paths.dedup();
        if game.prior.iter().all(Rational::is_positive) {
            assert_eq!(
                profiles(Request {
                    pure: true,
                    outcomes: true,
                    ..Request::default()
                })
                .len(),
                paths.len()
            );
        }
        let few = answer(
            tree,
            Request {
                outcomes: true,
                ..Request::default()
            },
        )
        .0;
        let all = answer(tree, Request::default()).0;
        assert!(
            few.components.count() <= all.components.count()
                && few.corners.len() <= all.corners.len(),
            "seed {seed}"
        );
    }
}

pub fn beer_quiche(strong: Rational) -> Tree {
    let prior = vec![strong.clone(), q(1, 1) - strong];
    Signals::new(prior, 2, 2, |t, m, a| {
        [(i64::from(t == m) + 2 * a).into(), i64::from(t != a).into()]
    })
    .tree()
}

#[test]
fn both_criteria_remove_pooling_on_quiche() {
    let tree = &beer_quiche(q(9, 10));
    let (listing, classification) = answer(tree, Request::default());
    assert_eq!((listing.corners.len(), listing.components.count()), (4, 2));
    assert!(
        classification
            .families
            .iter()
            .all(|family| family.kind == Kind::Pooling)
    );
    for criterion in [Criterion::Intuitive, Criterion::D1] {
        let (_, classification) = answer(
            tree,
            Request {
                criterion: Some(criterion),
                ..Request::default()
            },
        );
        let ([kept], [removed]) = (&classification.families[..], &classification.removals[..])
        else {
            panic!("one of each")
        };
        assert_eq!((&kept.sent, &removed.family.sent), (&vec![0], &vec![1]));
        assert_eq!(
            (
                &removed.objection.credible,
                &removed.objection.always_tempted
            ),
            (&vec![0], &vec![0])
        );
    }
}

/// Wages and abilities are 0 to 10, and the able pay a third as much for each year of study.
pub fn spence() -> Tree {
    let paid = |t: i64, m, a: i64| {
        [
            q(a, 1) - q(m, 1) * if t == 0 { q(3, 2) } else { q(1, 2) },
            q(-(a - 2 - 6 * t) * (a - 2 - 6 * t), 1),
        ]
    };
    Signals::new(vec![q(2, 3), q(1, 3)], 11, 11, paid).tree()
}

#[test]
fn d1_leaves_the_cheapest_separation_in_spence() {
    let tree = &spence();
    let request = Request {
        pure: true,
        outcomes: true,
        ..Request::default()
    };
    let sent = |request| {
        Vec::from_iter(
            answer(tree, request)
                .1
                .families
                .iter()
                .map(|f| f.sent.clone()),
        )
    };
    let separating = (4..=10).map(|years| vec![0, years]);
    assert_eq!(
        sent(request),
        Vec::from_iter(separating.chain([vec![0], vec![1]]))
    );
    assert_eq!(
        sent(Request {
            criterion: Some(Criterion::D1),
            ..request
        }),
        [vec![0, 4]]
    );
}

/// After a move without a choice the game is no signalling game, and is solved from its Nash equilibria.
#[test]
fn the_corners_are_those_of_the_faces_of_the_nash_set() {
    for seed in 0..40 {
        let range = if seed % 8 == 0 {
            i64::MAX
        } else {
            2 + seed as i64 % 6
        };
        let mut game = Signals::random(
            &mut seeded(seed),
            [[2, 2, 3], [2, 3, 2], [3, 2, 2]][seed as usize % 3],
            range,
        );
        game.prior = vec![q(1, game.prior.len() as i64); game.prior.len()];
        let direct = answer(&game.tree(), Request::default()).0;
        let disguised = build(2, &Shape::Move(1, 99, vec![game.shape()]));
        let request = Request {
            concept: Concept::Sequential,
            ..Request::default()
        };
        let (general, classification) = solve(&disguised, request, &Control::default()).unwrap();
        assert!(
            classification.is_none() && general.is_complete(),
            "seed {seed}: {:?}",
            general.completeness
        );
        let corners = |listing: &EquilibriumSet<Equilibrium>, skipped| {
            Vec::from_iter(
                listing
                    .corners
                    .iter()
                    .map(|e| e.assessment.profile[skipped..].to_vec()),
            )
        };
        assert_eq!(
            (corners(&direct, 0), &direct.components),
            (corners(&general, 1), &general.components),
            "seed {seed}"
        );
    }
}
