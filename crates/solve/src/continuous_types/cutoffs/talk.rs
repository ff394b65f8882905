//! Cheap talk (Crawford and Sobel, "Strategic information transmission", 1982).
//!
//! Messages are cheap if the game goes on in the same way after each. Then an equilibrium may as well use the first few,
//! in order, and an unused one may be answered as the first is.

use rustc_hash::FxHashMap;

use super::crossing::{never_positive, only_reply};
use super::layout::Layout;
use super::model::{Model, Span, nodes_of};
use super::outcomes::are_same;
use selten_game::continuous::{Continuous, Node, Range, variable};
use selten_math::polynomial::Formula;
use selten_math::{Real, Result};

/// A decision whose actions are cheap messages.
#[derive(Clone, Debug)]
pub struct Talk {
    /// By message: the decisions that follow only it, each with its counterpart after the first message.
    pub counterparts: Vec<Vec<(usize, usize)>>,
}

/// A proof in the making that two messages are followed by the same game.
struct Likeness<'a> {
    game: &'a Continuous,
    /// For each decision after the second: that after the first, and at how many nodes the two were met.
    pairs: FxHashMap<usize, (usize, usize)>,
}

impl Talk {
    /// The decision after a message that corresponds to one after the first.
    fn after(&self, message: usize, first: usize) -> usize {
        let mut pairs = self.counterparts[message].iter();
        pairs
            .find(|pair| pair.1 == first)
            .map_or(first, |pair| pair.0)
    }

    pub fn at(game: &Continuous, decision: usize) -> Option<Talk> {
        let messages = game.decisions[decision].actions()?.len();
        let mut counterparts = vec![Vec::new()];
        for message in 1..messages {
            let mut likeness = Likeness {
                game,
                pairs: FxHashMap::default(),
            };
            for node in nodes_of(game, decision) {
                let children = game.nodes[node].children();
                likeness
                    .holds(children[0], children[message])
                    .then_some(())?;
            }

            let mut pairs = Vec::new();
            for (&second, &(first, met)) in likeness.pairs.iter().filter(|own| *own.0 != own.1.0) {
                let is_own = |own: usize| nodes_of(game, own).count() == met;
                (is_own(first) && is_own(second)).then_some(())?;
                pairs.push((second, first));
            }
            pairs.sort_unstable();
            counterparts.push(pairs);
        }
        let is_heard = counterparts.iter().any(|pairs| !pairs.is_empty());
        is_heard.then_some(Talk { counterparts })
    }
}

impl Likeness<'_> {
    fn holds(&mut self, first: usize, second: usize) -> bool {
        let nodes = &self.game.nodes;
        let is_alike = match (&nodes[first], &nodes[second]) {
            (Node::Undefined, Node::Undefined) => true,
            (Node::Leaf(a), Node::Leaf(b)) => a.iter().zip(b).all(|(a, b)| self.is_same(a, b)),
            (Node::Test(a, _), Node::Test(b, _)) => {
                self.is_same(&a.clone().into(), &b.clone().into())
            }
            (Node::Chance(a), Node::Chance(b)) => {
                a.len() == b.len() && a.iter().zip(b).all(|(a, b)| self.is_same(&a.0, &b.0))
            }
            (&Node::Move(a, _), &Node::Move(b, _)) => self.pair(a, b),
            _ => false,
        };
        let mut children = nodes[first]
            .children()
            .into_iter()
            .zip(nodes[second].children());
        is_alike && children.all(|(a, b)| self.holds(a, b))
    }

    fn pair(&mut self, first: usize, second: usize) -> bool {
        let [a, b] = [first, second].map(|own| &self.game.decisions[own]);
        let is_alike = a.range == b.range
            && (a.player == b.player || matches!(a.range, Range::Draw { .. }))
            && a.numbers_seen()
                .eq(b.numbers_seen().map(|own| self.counterpart(own)));
        let (known, met) = self.pairs.entry(second).or_insert((first, 0));
        *met += 1;
        is_alike && *known == first
    }

    fn counterpart(&self, second: usize) -> usize {
        self.pairs.get(&second).map_or(second, |pair| pair.0)
    }

    fn is_same(&self, first: &Formula, second: &Formula) -> bool {
        let name = |own: usize| {
            own.checked_sub(1)
                .map_or(own, |k| variable(self.counterpart(k)))
        };
        *first == second.renamed(&name)
    }
}

/// The same play with one message fewer, if one is not sent or is answered as the one before it is.
pub fn shortened<'a>(layout: &Layout<'a>, values: &[Real]) -> Option<(Layout<'a>, Vec<Real>)> {
    let model = layout.model;
    let is_same = |a: usize, b: usize| {
        let [first, second] = [a, b].map(|own| &values[layout.unknowns(own)]);
        layout.patterns[a] == layout.patterns[b] && are_same(first, second)
    };
    for decision in layout.movers() {
        let Some(talk) = &model.talks[decision] else {
            continue;
        };
        let words = layout.patterns[decision].len();
        let sent = layout.used_places(decision, values);
        let is_synonym = |word: usize| {
            let mut replies = talk.counterparts[word].iter();
            word > 0 && replies.all(|&(own, first)| is_same(own, talk.after(word - 1, first)))
        };
        let Some(word) = (0..words).find(|word| !sent.contains(word) || is_synonym(*word)) else {
            continue;
        };

        // The later messages move down by one, and take their replies along.
        let mut origins = Vec::from_iter(0..layout.patterns.len());
        for later in word + 1..words {
            for &(own, first) in &talk.counterparts[later] {
                origins[talk.after(later - 1, first)] = own;
            }
        }
        let mut patterns = Vec::from_iter(origins.iter().map(|&own| layout.patterns[own].clone()));
        patterns[decision].pop();
        let shorter = Layout::new(model, patterns, &layout.mirrors);
        let mut moved = Vec::from_iter(shorter.spans.iter().map(|span| span.end(false)));
        for mover in shorter.movers() {
            let mut own = values[layout.unknowns(origins[mover])].to_vec();
            if mover == decision {
                own.remove(word.saturating_sub(1));
            }
            moved[shorter.unknowns(mover)].clone_from_slice(&own);
        }
        return Some((shorter, moved));
    }
    None
}

/// Whether Crawford and Sobel's first theorem applies, by which the numbers of messages that equilibria use have no gap.
///
/// The game is a message and a continuous reply. Both payoffs are strictly concave in the reply, both ideal replies
/// rise with the type, and the sender's is always on one side of the receiver's.
pub fn has_no_gaps(model: &Model, decision: usize) -> Result<bool> {
    let game = model.game;
    let (Some(own), Some(reply)) = (model.type_at(decision), only_reply(model, decision)) else {
        return Ok(false);
    };
    let messages = model.actions(decision);
    let is_alone = game.decisions.len() == messages + 2 && game.nodes.len() == 2 * messages + 2;
    let leaf = nodes_of(game, reply)
        .next()
        .map(|node| &game.nodes[node + 1]);
    let Some(Node::Leaf(payoffs)) = leaf.filter(|_| is_alone && own.span.is_bounded()) else {
        return Ok(false);
    };

    let chosen = variable(reply);
    let margin = |mover: usize| payoffs[game.decisions[mover].player].derivative(chosen);
    let [sender, receiver] = [decision, reply].map(margin);
    let mut holds = is_negative(model, &(&sender - &receiver))?;
    holds = holds || is_negative(model, &(&receiver - &sender))?;
    for margin in [sender, receiver] {
        holds = holds
            && is_negative(model, &margin.derivative(chosen))?
            && is_negative(model, &-margin.derivative(own.variable))?;
    }
    Ok(holds)
}

fn is_negative(model: &Model, formula: &Formula) -> Result<bool> {
    let values = formula.enclosure(&|own| Span::of(model.game, own - 1).bulk);
    Ok(values.high < 0.0 && never_positive(model, std::slice::from_ref(formula))?)
}
