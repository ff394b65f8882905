//! What Bayes' rule lets the mover at each set infer from a profile.
//!
//! One pass down the tree gives each node a weight, the product of the positive probabilities above it, and its latest
//! surprise, a branch of probability 0. With perfect recall the mover's own moves are a common factor at a set, so the
//! weights are right up to scale. The rule itself is stated at [`selten_verify::beliefs::Arrival`].

use selten_game::tree::{Node, Tree};
use selten_math::linear::normalised;
use selten_math::{Control, Rational, Result};
use selten_verify::beliefs::{Belief, Concept};

/// What the strategies say of the belief at a set of several nodes.
#[derive(Clone, Debug)]
pub struct Inference {
    pub infoset: usize,
    pub on_path: bool,
    /// By node, up to a common factor.
    pub weights: Vec<Rational>,
    /// For each node that can be believed in: the others' surprises since the paths into the set parted, sorted.
    /// A move has its own number, and an outcome of chance a number after all the moves.
    pub surprises: Vec<Option<Vec<usize>>>,
    /// The places of nodes that keep the ratios of their weights. A node in no group gets probability 0.
    pub groups: Vec<Vec<usize>>,
    pub link: Option<Link>,
}

/// An earlier set whose belief carries over.
#[derive(Clone, Debug)]
pub struct Link {
    pub from: usize,
    /// For each node: the place of the node above it in that set, and the probability of coming from there.
    steps: Vec<(usize, Rational)>,
}

/// How a profile leads to each node that is no leaf.
struct Reach<'a> {
    tree: &'a Tree,
    profile: &'a [Rational],
    weights: Vec<Rational>,
    /// The node after the latest surprise at or above it, or the root if there is none.
    entries: Vec<usize>,
}

/// By set, for those of several nodes.
pub fn inferences(
    tree: &Tree,
    profile: &[Rational],
    concept: Concept,
    control: &Control,
) -> Result<Vec<Option<Inference>>> {
    let mut inferences = vec![None; tree.infoset_count()];
    if tree.has_perfect_information() {
        return Ok(inferences);
    }
    let reach = Reach::new(tree, profile, control)?;
    for (infoset, inference) in inferences.iter_mut().enumerate() {
        if tree.members(infoset).len() > 1 {
            control.check()?;
            *inference = Some(reach.inference(infoset, concept));
        }
    }
    Ok(inferences)
}

impl<'a> Reach<'a> {
    fn new(tree: &'a Tree, profile: &'a [Rational], control: &Control) -> Result<Reach<'a>> {
        let mut weights = vec![Rational::ONE; tree.node_count()];
        let mut entries = vec![0; tree.node_count()];
        for node in 0..tree.node_count() {
            if node % 4096 == 4095 {
                control.check()?;
            }
            if matches!(tree.node(node), Node::Leaf(_)) {
                continue;
            }
            let Some((parent, branch)) = tree.parent(node) else {
                continue;
            };
            let odds = &tree.odds(profile, parent)[branch];
            if odds.is_zero() {
                weights[node] = weights[parent].clone();
                entries[node] = node;
            } else {
                weights[node] = &weights[parent] * odds;
                entries[node] = entries[parent];
            }
        }
        Ok(Reach {
            tree,
            profile,
            weights,
            entries,
        })
    }

    fn inference(&self, infoset: usize, concept: Concept) -> Inference {
        let tree = self.tree;
        let top = tree.last_common_node(infoset);
        let on_path = tree.members(infoset).any(|node| self.entries[node] == 0);
        let is_free = concept == Concept::Weak && !on_path;

        // Only the nodes behind the fewest impossible draws can be believed in.
        let mut surprises = Vec::new();
        let mut entries = Vec::new();
        let mut fewest = usize::MAX;
        for (place, node) in tree.members(infoset).enumerate() {
            let (entry, own) = self.surprises(tree.mover(infoset), top, node);
            let draws = own.iter().filter(|&&s| s >= tree.move_count()).count();
            if draws < fewest {
                fewest = draws;
                surprises.fill(None);
                entries.clear();
            }
            if draws == fewest {
                entries.push((entry, place));
            }
            surprises.push((draws == fewest).then_some(own));
        }

        let groups = if is_free {
            entries.iter().map(|&(_, place)| vec![place]).collect()
        } else {
            outermost_groups(tree, entries)
        };
        let link = if is_free || on_path {
            None
        } else {
            self.link(infoset, top)
        };
        let weights = tree.members(infoset).map(|node| self.weights[node].clone());
        Inference {
            infoset,
            on_path,
            weights: weights.collect(),
            surprises,
            groups,
            link,
        }
    }

    /// The node after the last surprise to the mover between `top` and a node, or `top`; and all those surprises.
    fn surprises(&self, mover: usize, top: usize, node: usize) -> (usize, Vec<usize>) {
        let tree = self.tree;
        let mut surprises = Vec::new();
        let mut latest = top;
        let mut entry = self.entries[node];
        while entry > top
            && let Some((above, branch)) = tree.parent(entry)
        {
            let surprise = match tree.node(above) {
                Node::Decision { player, .. } if player == mover => None,
                Node::Decision { infoset, .. } => Some(tree.moves(infoset).start + branch),
                _ => Some(tree.move_count() + entry),
            };
            if let Some(surprise) = surprise {
                surprises.push(surprise);
                latest = latest.max(entry);
            }
            entry = self.entries[above];
        }
        surprises.sort_unstable();
        (latest, surprises)
    }

    /// The mover's own previous set is preferred, and after it the latest.
    fn link(&self, infoset: usize, top: usize) -> Option<Link> {
        let tree = self.tree;
        let mut earlier = Vec::new();
        for (above, _) in tree.ancestors(tree.first_member(infoset)) {
            if above <= top {
                break;
            }
            earlier.extend(tree.infoset_at(above));
        }
        let mover = tree.mover(infoset);
        if let Some(own) = earlier.iter().position(|&set| tree.mover(set) == mover) {
            earlier[..=own].rotate_right(1);
        }
        earlier
            .into_iter()
            .find_map(|from| self.link_from(from, infoset))
    }

    /// Nothing unless each node lies below one of `from`, and the strategies can lead from there to some node.
    fn link_from(&self, from: usize, infoset: usize) -> Option<Link> {
        let tree = self.tree;
        let mover = tree.mover(infoset);
        let mut starts = tree.members(from).enumerate().peekable();
        let mut steps = Vec::new();
        for node in tree.members(infoset) {
            // Both sets list their nodes in the order of the tree, and no play passes a set twice.
            while starts
                .next_if(|&(_, start)| tree.subtree(start).end <= node)
                .is_some()
            {}
            let &(place, start) = starts.peek().filter(|&&(_, start)| start < node)?;

            let mut odds = Rational::ONE;
            for (above, branch) in tree
                .ancestors(node)
                .take_while(|&(above, _)| above >= start)
            {
                if tree
                    .infoset_at(above)
                    .is_none_or(|set| tree.mover(set) != mover)
                {
                    odds *= &tree.odds(self.profile, above)[branch];
                }
            }
            steps.push((place, odds));
        }
        let leads_here = steps.iter().any(|(_, odds)| odds.is_positive());
        leads_here.then_some(Link { from, steps })
    }
}

/// Groups places by their entries, and drops a group whose entry lies below another's: it needs one surprise more.
fn outermost_groups(tree: &Tree, mut entries: Vec<(usize, usize)>) -> Vec<Vec<usize>> {
    entries.sort_unstable();
    let mut groups = Vec::new();
    let mut last_kept = 0..0;
    for same in entries.chunk_by(|a, b| a.0 == b.0) {
        let entry = same[0].0;
        if !last_kept.contains(&entry) {
            last_kept = tree.subtree(entry);
            groups.push(same.iter().map(|&(_, place)| place).collect());
        }
    }
    groups
}

impl Link {
    /// The weights on the later set's nodes that follow from these on the earlier set's.
    pub(super) fn carry(&self, weights: &[Rational]) -> Vec<Rational> {
        self.steps
            .iter()
            .map(|(place, odds)| &weights[*place] * odds)
            .collect()
    }
}

impl Inference {
    /// The weights of some nodes, and 0 for the others.
    pub(super) fn weights_of(&self, places: &[usize]) -> Vec<Rational> {
        let mut weights = vec![Rational::ZERO; self.weights.len()];
        for &place in places {
            weights[place] = self.weights[place].clone();
        }
        weights
    }

    /// The belief, if the strategies leave only one.
    pub(super) fn forced(&self) -> Option<Belief> {
        match &self.groups[..] {
            [group] => normalised(&self.weights_of(group)),
            _ => None,
        }
    }

    /// Whether a belief is a mixture of the groups' weights.
    pub(super) fn admits(&self, belief: &[Rational]) -> bool {
        let mut mixture = vec![Rational::ZERO; belief.len()];
        for group in &self.groups {
            let scale = &belief[group[0]] / &self.weights[group[0]];
            for &place in group {
                mixture[place] = &scale * &self.weights[place];
            }
        }
        mixture == belief
    }
}
