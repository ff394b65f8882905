//! Builds each player's [`Treeplex`] from a tree.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::quad::LANES;
use super::treeplex::{Bundle, Term, Treeplex};
use crate::learning::scale::Scale;
use selten_game::tree::{Node, SequenceForm, Tree};
use selten_math::{Control, Rational, Result, vector};

/// Slot 0 is the empty sequence. This one is the parent of the lanes that hold no set, and is never reached.
const NOWHERE: u32 = 1;
const NODES_BETWEEN_CHECKS: usize = 1 << 14;

/// One for each player.
pub fn treeplexes(tree: &Tree, control: &Control) -> Result<Vec<Treeplex>> {
    let form = SequenceForm::new(tree, control)?;
    let plays = Plays::new(tree, &form, control)?;

    // A player's terms name the others' slots, so all the slots come first.
    let mut slots = Vec::new();
    let mut treeplexes = Vec::new();
    for player in 0..tree.players().len() {
        let (bundles, own_slots) = bundles(&form, &plays, player);
        let quads = bundles.last().map_or(1, |bundle| bundle.quads.end);
        let scale = Scale::of(tree.payoff_vectors().map(|payoffs| &payoffs[player]))?;
        treeplexes.push(Treeplex {
            bundles,
            moves: moves(tree, &form, &own_slots, player),
            ends: vec![0; quads as usize],
            terms: Vec::new(),
            tuples: Vec::new(),
            offset: scale.normalize(&Rational::ZERO).clamp(0.0, 1.0),
            scale,
            bound_factor: bound_factor(&form, &plays, player),
        });
        slots.push(own_slots);
    }

    for (player, treeplex) in treeplexes.iter_mut().enumerate() {
        control.check()?;
        let entries = entries(treeplex, tree, &plays, &slots, player);
        add_terms(treeplex, entries);
    }
    Ok(treeplexes)
}

/// The plays of a tree in floats.
struct Plays {
    players: usize,
    /// By leaf: its node and chance's probability of it.
    leaves: Vec<(usize, f64)>,
    /// By leaf, by player.
    sequences: Vec<u32>,
    /// By set: the sum of chance's probabilities of its nodes.
    weights: Vec<f64>,
}

impl Plays {
    fn new(tree: &Tree, form: &SequenceForm, control: &Control) -> Result<Plays> {
        let players = tree.players().len();
        let mut plays = Plays {
            players,
            leaves: Vec::new(),
            sequences: Vec::new(),
            weights: vec![0.0; tree.infoset_count()],
        };

        // The nodes come depth first. For each one above the current one, these hold chance's probability of it and
        // the players' sequences.
        let mut path: Vec<(usize, f64)> = Vec::new();
        let mut sequences = vec![0; players];
        for node in 0..tree.node_count() {
            if node % NODES_BETWEEN_CHECKS == 0 {
                control.check()?;
            }

            // Go back to the parent, and take the move that leads here.
            let mut chance = 1.0;
            if let Some((parent, action)) = tree.parent(node) {
                while path.pop_if(|(above, _)| *above != parent).is_some() {}
                chance = path[path.len() - 1].1;
                let start = path.len() * players;
                sequences.truncate(start);
                sequences.extend_from_within(start - players..);
                match tree.node(parent) {
                    Node::Decision { player, infoset } => {
                        let sequence = form.sequences(infoset).start + action;
                        sequences[start + player] = sequence as u32;
                    }
                    Node::Chance(lottery) => chance *= lottery.probabilities[action].to_f64(),
                    Node::Leaf(_) => {}
                }
            }

            match tree.node(node) {
                Node::Decision { infoset, .. } => plays.weights[infoset] += chance,
                Node::Leaf(_) if chance > 0.0 => {
                    plays.leaves.push((node, chance));
                    plays.sequences.extend(&sequences[path.len() * players..]);
                }
                _ => {}
            }
            path.push((node, chance));
        }
        Ok(plays)
    }

    /// By leaf: each player's sequence.
    fn sequences(&self) -> impl Iterator<Item = &[u32]> {
        self.sequences.chunks_exact(self.players)
    }
}

/// A player's bundles, and the slot of each sequence.
fn bundles(form: &SequenceForm, plays: &Plays, player: usize) -> (Vec<Bundle>, Vec<u32>) {
    // By sequence: its length, and how many plays end in it.
    let count = form.sequence_count(player);
    let mut depths = vec![0; count];
    for &set in form.infosets(player) {
        let depth = depths[form.parent(set)] + 1;
        depths[form.sequences(set)].fill(depth);
    }
    let mut leaves = vec![0u32; count];
    for sequences in plays.sequences() {
        leaves[sequences[player] as usize] += 1;
    }

    // Sets with as many plays behind each action share a bundle, so that few terms are padding.
    let mut sets = form.infosets(player).to_vec();
    sets.sort_by_key(|&set| (shape(form, &depths, set), &leaves[form.sequences(set)]));
    let groups = sets.chunk_by(|&a, &b| shape(form, &depths, a) == shape(form, &depths, b));

    // Each set takes one lane of its bundle's quads.
    let mut slots = vec![0; count];
    let mut bundles = Vec::new();
    let mut first = 1;
    for members in groups.flat_map(|group| group.chunks(LANES)) {
        let mut parents = [NOWHERE; LANES];
        for (lane, &set) in members.iter().enumerate() {
            parents[lane] = slots[form.parent(set)];
            for (sequence, quad) in form.sequences(set).zip(first..) {
                slots[sequence] = quad * LANES as u32 + lane as u32;
            }
        }
        let end = first + form.sequences(members[0]).len() as u32;
        bundles.push(Bundle {
            quads: first..end,
            parents,
        });
        first = end;
    }
    (bundles, slots)
}

/// What the sets of a bundle share: their depth and their number of actions.
fn shape(form: &SequenceForm, depths: &[u32], set: usize) -> (u32, usize) {
    (depths[form.parent(set)], form.sequences(set).len())
}

/// See [`Treeplex::moves`].
fn moves(tree: &Tree, form: &SequenceForm, slots: &[u32], player: usize) -> Vec<(usize, usize)> {
    let mut moves = Vec::new();
    for set in tree.infosets_of(player) {
        for (number, sequence) in tree.moves(set).zip(form.sequences(set)) {
            moves.push((number, slots[sequence] as usize));
        }
    }
    moves
}

/// See [`Treeplex::bound_factor`].
fn bound_factor(form: &SequenceForm, plays: &Plays, player: usize) -> f64 {
    // By sequence: the same for the sets after it, found from the leaves up.
    let mut factors = vec![0.0; form.sequence_count(player)];
    for &set in form.infosets(player).iter().rev() {
        let actions = form.sequences(set).len();
        let own = if actions == 1 {
            0.0
        } else {
            plays.weights[set].min(1.0) * (actions as f64).sqrt()
        };
        factors[form.parent(set)] += own + vector::max(&factors[form.sequences(set)]);
    }
    factors[0]
}

/// One play's part of an entry in a player's payoff matrix.
#[derive(Clone, Copy)]
struct Entry {
    slot: u32,
    column: u32,
    payoff: f64,
}

/// An entry for each play. With several other players, this also numbers the tuples of their slots as columns.
fn entries(
    treeplex: &mut Treeplex,
    tree: &Tree,
    plays: &Plays,
    slots: &[Vec<u32>],
    player: usize,
) -> Vec<Entry> {
    let mut entries = Vec::with_capacity(plays.leaves.len());
    let mut tuples = IndexSet::<Vec<u32>, FxBuildHasher>::default();
    for (&(leaf, chance), sequences) in plays.leaves.iter().zip(plays.sequences()) {
        let Node::Leaf(payoffs) = tree.node(leaf) else {
            continue;
        };
        let column = if plays.players == 2 {
            slots[1 - player][sequences[1 - player] as usize]
        } else {
            let others = (0..plays.players).filter(|&other| other != player);
            let tuple = others.map(|other| slots[other][sequences[other] as usize]);
            let (column, _) = tuples.insert_full(tuple.collect());
            column as u32
        };
        let payoff = treeplex.scale.normalize(&payoffs[player]) - treeplex.offset;
        entries.push(Entry {
            slot: slots[player][sequences[player] as usize],
            column,
            payoff: chance * payoff,
        });
    }
    treeplex.tuples = tuples.into_iter().flatten().collect();
    entries
}

fn add_terms(treeplex: &mut Treeplex, mut entries: Vec<Entry>) {
    // Plays that differ only in chance's moves make one entry.
    entries.sort_by_key(|entry| (entry.slot, entry.column));
    entries.dedup_by(|entry, kept| {
        let is_same = entry.slot == kept.slot && entry.column == kept.column;
        if is_same {
            kept.payoff += entry.payoff;
        }
        is_same
    });
    entries.retain(|entry| entry.payoff != 0.0);

    // A quad has as many terms as the longest of its four rows, and the other rows are padded with zeros.
    let terms = &mut treeplex.terms;
    let mut entries = entries.into_iter().peekable();
    for (quad, end) in treeplex.ends.iter_mut().enumerate() {
        let mut next = [terms.len(); LANES];
        while let Some(entry) = entries.next_if(|entry| entry.slot as usize / LANES == quad) {
            let lane = entry.slot as usize % LANES;
            if next[lane] == terms.len() {
                terms.push(Term::default());
            }
            let term = &mut terms[next[lane]];
            term.columns[lane] = entry.column;
            term.payoffs[lane] = entry.payoff;
            next[lane] += 1;
        }
        *end = terms.len() as u32;
    }
}
