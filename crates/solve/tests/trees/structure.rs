use selten_game::tree::{
    BuildError, Node, Positions, PositionsBuilder, SequenceForm, Tree, TreeBuilder,
};
use selten_game::{Label, Table};
use selten_math::{Control, Error, Integer, Rational};

use crate::trees::random::{self, SMALL, Shape};

#[test]
fn recall_and_subgames_match_their_definitions() {
    let mut forgetful = 0;
    let mut proper = 0;
    for seed in 0..300 {
        let tree = random::tree(
            seed,
            Shape {
                depth: 4,
                hidden: 25,
                forgetful: 15,
                ..SMALL
            },
        );
        let experience = |node, player| -> Vec<_> {
            let moves = tree
                .ancestors(node)
                .filter_map(|(above, action)| Some((tree.infoset_at(above)?, action)));
            moves
                .filter(|&(infoset, _)| tree.mover(infoset) == player)
                .collect()
        };
        let recall = (0..tree.infoset_count()).all(|set| {
            let first = experience(tree.first_member(set), tree.mover(set));
            tree.members(set)
                .all(|node| experience(node, tree.mover(set)) == first)
        });
        assert_eq!(tree.has_perfect_recall(), recall);
        let is_root = |&node: &usize| {
            let mut sets = tree
                .subtree(node)
                .filter_map(|below| tree.infoset_at(below));
            tree.subtree(node).len() > 1
                && tree
                    .infoset_at(node)
                    .is_none_or(|set| tree.members(set).len() == 1)
                && sets.all(|set| {
                    tree.members(set)
                        .all(|member| tree.subtree(node).contains(&member))
                })
        };
        let roots: Vec<usize> = [0]
            .into_iter()
            .chain((1..tree.node_count()).filter(is_root))
            .collect();
        assert_eq!(tree.subgame_roots(), roots);
        forgetful += usize::from(!recall);
        proper += roots.len() - 1;
    }
    assert!(forgetful > 20 && proper > 20);
}

#[test]
fn the_sequence_form_pays_what_the_tree_pays() {
    for seed in 0..100 {
        let players = 1 + seed as usize % 3;
        let tree = random::tree(
            seed,
            Shape {
                players,
                depth: 4,
                ..SMALL
            },
        );
        let form = SequenceForm::new(&tree, &Control::default()).unwrap();
        let profile = random::behaviour(seed, &tree);
        let plans: Vec<_> = (0..players)
            .map(|player| form.plan(&tree, player, &profile))
            .collect();
        let weight = |sequences: &[u32]| {
            sequences
                .iter()
                .zip(&plans)
                .map(|(&s, plan)| &plan[s as usize])
                .product::<Rational>()
        };
        let paid = |player: usize| {
            form.entries()
                .map(|(sequences, payoffs)| weight(sequences) * &payoffs[player])
                .sum()
        };
        assert_eq!(
            (0..players).map(paid).collect::<Vec<Rational>>(),
            tree.expected_payoffs(&profile, 0)
        );
        assert_eq!(
            tree.outcome(&form.behaviour(&tree, &plans)),
            tree.outcome(&profile)
        );
    }
}

#[test]
fn a_menu_may_be_reordered_but_not_changed() {
    let menu = |names: [&str; 2]| names.map(Label::text);
    let mut builder = TreeBuilder::new(Label::numbered(2));
    builder.decision(0, &Label::numbered(3), None).unwrap();
    for (actions, order) in [(["L", "R"], None), (["R", "L"], Some(vec![1, 0]))] {
        assert_eq!(builder.decision(1, &menu(actions), None), Ok(order));
        (0..2).for_each(|_| builder.leaf(&[Rational::ZERO, Rational::ONE]).unwrap());
    }
    let Err(BuildError::ActionMismatch(clash)) = builder.decision(1, &menu(["L", "M"]), None)
    else {
        panic!("no clash")
    };
    assert_eq!(
        (clash.earlier_play[0].index, builder.play()[0].index),
        (0, 2)
    );
}

#[test]
fn a_seen_pair_is_not_two_seen_values() {
    let pair = ["A", "B"].map(Label::text);
    let mut builder = TreeBuilder::new(Label::numbered(2));
    builder.decision(0, &Label::numbered(2), None).unwrap();
    for seen in [&[Label::sequence(&pair)][..], &pair] {
        for value in seen {
            builder.observe(1, value.clone());
        }
        builder.decision(1, &Label::numbered(1), None).unwrap();
        builder.leaf(&[Rational::ZERO, Rational::ONE]).unwrap();
    }
    let tree = builder.finish();
    assert_eq!(
        [1, 2].map(|set| tree.infoset_name(set).to_string()),
        ["((A, B))", "(A, B)"]
    );
}

#[test]
fn a_tables_cells_are_its_trees_leaves() {
    let payoffs = (0..3)
        .map(|player| {
            (0..12)
                .map(|cell| Rational::from(cell * 3 + player))
                .collect()
        })
        .collect();
    let table = Table::new(
        Label::numbered(3),
        [2, 3, 2].map(Label::numbered).into(),
        payoffs,
    )
    .unwrap();
    let tree = Tree::from_table(&table, &Control::default()).unwrap();
    assert_eq!(tree.infoset_count(), 3);
    for cell in 0..12 {
        let profile = tree.pure_behaviour(|player| table.action_at(cell, player));
        assert_eq!(
            tree.expected_payoffs(&profile, 0)[2],
            table.payoffs(2)[cell]
        );
    }
}

/// Players take up to three stones in turn, and whoever takes the last wins.
pub fn nim(stones: usize) -> Positions {
    let mut builder = PositionsBuilder::new(Label::numbered(2));
    let mut positions =
        vec![[-1, 1].map(|first| builder.leaf(&[first.into(), (-first).into()]).unwrap())];
    for left in 1..=stones {
        positions.push([0, 1].map(|mover| {
            let next: Vec<u32> = (1..=left.min(3))
                .map(|take| positions[left - take][1 - mover])
                .collect();
            builder
                .decision(mover, &Label::numbered(next.len()), &next)
                .unwrap()
        }));
    }
    builder.finish(positions[stones][0])
}

#[test]
fn shared_positions_count_and_expand_to_their_tree() {
    let control = Control::default();
    let size = nim(10).tree_size(&control).unwrap();
    let tree = nim(10).to_tree(&control).unwrap();
    // The plays are the compositions of 10 into parts of at most 3: a tribonacci number.
    assert_eq!(tree.leaves().count(), 274);
    assert_eq!(
        [size.nodes, size.infosets],
        [tree.node_count(), tree.infoset_count()].map(Integer::from)
    );
    assert!(
        tree.has_perfect_information()
            && nim(10).constant_sum(&control) == Ok(Some(Rational::ZERO))
    );
    assert!(matches!(nim(200).to_tree(&control), Err(Error::Limit(_))));
}

#[test]
fn running_payments_add_up_in_a_very_deep_game() {
    let mut builder = PositionsBuilder::new(Label::numbered(1));
    let stop = builder.leaf(&[Rational::ZERO]).unwrap();
    let root = (0..100_000).fold(stop, |next, _| {
        let paid = builder.paying(&[Rational::ONE], next).unwrap();
        builder
            .decision(0, &Label::numbered(2), &[stop, paid])
            .unwrap()
    });
    let tree = builder.finish(root).to_tree(&Control::default()).unwrap();
    assert_eq!(
        tree.node(tree.node_count() - 1),
        Node::Leaf(&[100_000.into()])
    );
    assert!(tree.has_perfect_recall() && tree.subgame_roots().len() == 100_000);
}
