use selten_game::{Label, Table};
use selten_math::{Control, Rational};
use selten_solve::learning::{
    Beliefs, Ending, Gap, Length, Populations, Run, Start, Turn, best_response_dynamics,
    fictitious_play, replicator,
};

use crate::learning::{assert_near, certain, floats, gains, random, random_table, regrets, rows};

fn fictitious(table: &Table, beliefs: Beliefs, length: Length) -> (Run, Vec<Vec<usize>>) {
    let mut history = Vec::new();
    let mut observer = |actions: &[usize]| {
        history.push(actions.to_vec());
        Ok(())
    };
    (
        fictitious_play(
            table,
            beliefs,
            &[],
            length,
            Some(&mut observer),
            &Control::default(),
        )
        .unwrap(),
        history,
    )
}

fn with_common_payoffs(table: &Table) -> Table {
    let actions = table.sizes().into_iter().map(Label::numbered).collect();
    Table::new(
        table.players().to_vec(),
        actions,
        vec![table.payoffs(0).to_vec(); table.players().len()],
    )
    .unwrap()
}

#[test]
fn fictitious_play_follows_the_textbook_table() {
    let table = Table::matrix(rows(&[[1, -1], [-1, 1]])).unwrap();
    let mut beliefs = Beliefs::none(&table);
    beliefs.counts[0][1] = vec![Rational::new(3, 2), 2.into()];
    beliefs.counts[1][0] = vec![2.into(), Rational::new(3, 2)];
    let (run, history) = fictitious(&table, beliefs, Length::rounds(7));
    assert_eq!(
        history,
        [[1, 1], [1, 0], [1, 0], [0, 0], [0, 0], [0, 0], [0, 1]]
    );
    assert_eq!(run.average[0][0].as_rational(), Some(&Rational::new(4, 7)));
}

#[test]
fn fictitious_play_takes_the_first_best_reply_to_the_counts() {
    for seed in 0..60 {
        let table = random_table(&mut random(seed));
        let (run, history) = fictitious(&table, Beliefs::none(&table), Length::rounds(40));
        let sizes = table.sizes();
        let mut counts: Vec<_> = sizes.iter().map(|&size| vec![0.0; size]).collect();
        let mut rounds = vec![Vec::new(); sizes.len()];
        for actions in &history {
            let played: Vec<_> = actions
                .iter()
                .zip(&sizes)
                .map(|(&action, &size)| certain(action, size))
                .collect();
            for (player, &action) in actions.iter().enumerate() {
                let expected = gains(&table, player, &counts);
                assert_eq!(
                    expected
                        .iter()
                        .position(|gain| expected.iter().all(|other| other <= gain)),
                    Some(action)
                );
                rounds[player].push((played[player].clone(), gains(&table, player, &played)));
            }
            counts
                .iter_mut()
                .zip(actions)
                .for_each(|(counts, &action)| counts[action] += 1.0);
        }
        for (performance, rounds) in run.performances.into_iter().zip(&rounds) {
            let found = performance.regrets;
            assert_near(
                &floats(&[found.external, found.internal, found.swap]),
                &regrets(rounds),
                1e-9,
            );
        }
    }
}

#[test]
fn fictitious_play_that_has_settled_stays_there() {
    let mut settled = 0;
    for seed in 0..60 {
        let table = with_common_payoffs(&random_table(&mut random(seed)));
        let (run, history) = fictitious(&table, Beliefs::none(&table), Length::default());
        assert_eq!(run.ending, Ending::Converged);
        if run.rounds < 100 {
            let (_, longer) = fictitious(&table, Beliefs::none(&table), Length::rounds(200));
            assert!(
                longer[history.len()..]
                    .iter()
                    .all(|actions| Some(actions) == history.last()),
                "seed {seed}"
            );
            settled += 1;
        }
    }
    assert!(settled > 40);
}

#[test]
fn fictitious_play_converges_in_zero_sum_games_and_not_in_shapleys() {
    let pennies = Table::matrix(rows(&[[3, -1], [-2, 1]])).unwrap();
    let (run, _) = fictitious(&pennies, Beliefs::none(&pennies), Length::default());
    assert_eq!(run.ending, Ending::Converged);
    assert_near(&floats(&run.average[1]), &[2.0 / 7.0, 5.0 / 7.0], 0.01);
    let row = [[1, 0, 0], [0, 1, 0], [0, 0, 1]];
    let col = [[0, 1, 0], [0, 0, 1], [1, 0, 0]];
    let shapley = Table::bimatrix(rows(&row), rows(&col)).unwrap();
    let (run, _) = fictitious(&shapley, Beliefs::none(&shapley), Length::rounds(20_000));
    assert!(run.ending == Ending::Finished && run.nash_gap.to_f64() > 0.05);
}

#[test]
fn best_responses_rest_at_an_equilibrium_of_a_potential_game_and_cycle_in_pennies() {
    let control = &Control::default();
    for seed in 0..60 {
        let table = with_common_payoffs(&random_table(&mut random(seed)));
        let start = vec![0; table.players().len()];
        let run = best_response_dynamics(&table, &start, Length::default(), None, control).unwrap();
        let last: Vec<_> = run.last.iter().map(|mix| floats(mix)).collect();
        assert_eq!(run.ending, Ending::Converged);
        assert!((0..last.len()).all(|own| regrets(&[(
            last[own].clone(),
            gains(&table, own, &last)
        )])[0]
            == 0.0));
    }
    let pennies = Table::matrix(rows(&[[3, -1], [-2, 1]])).unwrap();
    for (length, rounds) in [(Length::default(), 4), (Length::rounds(11), 11)] {
        let run = best_response_dynamics(&pennies, &[0, 0], length, None, control).unwrap();
        assert_eq!(
            (run.ending, run.rounds),
            (
                Ending::Cycle {
                    first: 0,
                    period: 4
                },
                rounds
            )
        );
    }
}

#[test]
fn the_replicator_follows_the_logistic_curve() {
    let table = Table::new(
        vec!["Alone".into()],
        vec![Label::numbered(2)],
        rows(&[[8, 0]]),
    )
    .unwrap();
    let start = Start {
        is_uniform: true,
        ..Start::default()
    };
    let run = replicator(
        &table,
        Populations::Separate,
        &start,
        Some(0.1),
        Length::rounds(21),
        None,
        &Control::default(),
    )
    .unwrap();
    assert_near(
        &[run.last[0][0].to_f64()],
        &[1.0 / (1.0 + (-2.0f64).exp())],
        1e-12,
    );
}

#[test]
fn the_replicator_orbits_in_pennies_and_settles_in_coordination() {
    let pennies = Table::matrix(rows(&[[3, -1], [-2, 1]])).unwrap();
    let control = &Control::default();
    let mut entropies = Vec::new();
    let mut observer = |turns: &[Turn]| {
        let equilibrium = [[3.0, 4.0], [2.0, 5.0]].into_iter().flatten();
        entropies.push(
            turns
                .iter()
                .flat_map(|turn| turn.mix)
                .zip(equilibrium)
                .map(|(x, e)| e * x.ln())
                .sum::<f64>(),
        );
        Ok(())
    };
    let run = replicator(
        &pennies,
        Populations::Separate,
        &Start::default(),
        None,
        Length::default(),
        Some(&mut observer),
        control,
    )
    .unwrap();
    assert!(
        matches!(
            run.ending,
            Ending::Cycle {
                period: 50..200,
                ..
            }
        ) && run.gap(Gap::Nash).to_f64() < 0.02
    );
    assert_near(&entropies, &vec![entropies[0]; entropies.len()], 1e-5);
    let coordination = Table::bimatrix(rows(&[[2, 0], [0, 1]]), rows(&[[2, 0], [0, 1]])).unwrap();
    for (first, end) in [(0.4, 1.0), (0.3, 0.0), (0.0, 0.0)] {
        let start = Start {
            mixes: vec![Some(vec![first, 1.0 - first]); 2],
            ..Start::default()
        };
        let run = replicator(
            &coordination,
            Populations::Separate,
            &start,
            None,
            Length::default(),
            None,
            control,
        )
        .unwrap();
        assert_eq!(run.ending, Ending::Converged);
        assert_near(&[run.last[0][0].to_f64()], &[end], 1e-8);
    }
}
