//! Whether a game with continuous moves is a signalling game, and its parts if it is.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::{Message, Route, Signalling, Type};
use crate::Label;
use crate::continuous::{Continuous, Decision, Node, Range, Seen, variable};
use selten_math::Rational;
use selten_math::polynomial::Formula;

/// Why a game is not a signalling game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Misfit {
    /// It does not open with a draw that one player sees and then moves on.
    NoSender,
    /// The types choose their signals from different intervals.
    UnequalSignals,
    /// Somebody replies without having seen the whole signal.
    HiddenSignal,
    /// The first replies depend on the type, as after a draw that all have seen.
    InformedReceiver,
    /// A later move is a signal too.
    LaterSignal,
}

/// Nodes, each with its probability.
type Places = Vec<(Rational, usize)>;

impl Signalling {
    pub fn recognise(game: &Continuous) -> Result<Signalling, Misfit> {
        let (types, starts) = types(game)?;
        let sender = game.decisions[types[0].decision].player;
        let mut messages = Vec::<Message>::new();
        for (own, start) in starts.into_iter().enumerate() {
            for route in routes(game, sender, start) {
                let actions = finite_actions(game, &route);
                let known = messages.iter().position(|other| other.actions == actions);
                let place = known.unwrap_or(messages.len());
                if known.is_none() {
                    messages.push(Message {
                        actions,
                        signals: continuous_moves(&route),
                        routes: vec![None; types.len()],
                        replies: Vec::new(),
                        mixers: Vec::new(),
                    });
                }
                messages[place].routes[own] = Some(route);
            }
        }

        let tree = in_common_variables(game, &messages)?;
        for message in &mut messages {
            message.find_replies(&tree, sender)?;
        }
        let mut replies = BTreeSet::new();
        if !(messages.iter().flat_map(|own| &own.replies)).all(|own| replies.insert(own)) {
            return Err(Misfit::HiddenSignal);
        }

        let game = Signalling {
            tree,
            sender,
            types,
            messages,
        };
        let priors = Vec::from_iter(game.types.iter().map(|own| own.prior.clone().into()));
        for message in 0..game.messages.len() {
            if game.believing(message, &priors, &[]).has_signals() {
                return Err(Misfit::LaterSignal);
            }
        }
        Ok(game)
    }
}

/// The types, and for each the nodes of its first decision.
fn types(game: &Continuous) -> Result<(Vec<Type>, Vec<Places>), Misfit> {
    let mut types = Vec::<Type>::new();
    let mut starts = Vec::<Places>::new();
    let mut pending = vec![(Rational::ONE, 0)];
    while let Some((reach, node)) = pending.pop() {
        match &game.nodes[node] {
            Node::Chance(branches) => {
                for (odds, child) in branches.iter().rev() {
                    let odds = odds.as_constant().ok_or(Misfit::NoSender)?;
                    pending.push((&reach * odds, *child));
                }
            }
            &Node::Move(decision, _) => match types.iter().position(|own| own.decision == decision)
            {
                Some(known) => {
                    types[known].prior += &reach;
                    starts[known].push((reach, node));
                }
                None => {
                    let prior = reach.clone();
                    types.push(Type { prior, decision });
                    starts.push(vec![(reach, node)]);
                }
            },
            _ => return Err(Misfit::NoSender),
        }
    }

    let mover = |own: &Type| game.decisions[own.decision].player;
    if types.len() < 2 || types.iter().any(|own| mover(own) != mover(&types[0])) {
        return Err(Misfit::NoSender);
    }
    for (own, start) in types.iter().zip(&mut starts) {
        for (reach, _) in start {
            *reach /= &own.prior;
        }
    }
    Ok((types, starts))
}

/// Each way through the moves that the sender makes in a row, from the nodes of one type.
fn routes(game: &Continuous, sender: usize, start: Places) -> Vec<Route> {
    let mut routes = Vec::new();
    let mut pending = vec![Route {
        moves: Vec::new(),
        nodes: start,
    }];
    while let Some(route) = pending.pop() {
        let mut decisions = route.nodes.iter().map(|own| decision_at(game, own.1));
        let first = decisions.next().flatten();
        let is_shared = decisions.all(|own| own == first);
        let is_signal = |&own: &usize| {
            let is_own = is_shared && game.decisions[own].player == sender;
            is_own && (route.moves.is_empty() || route.is_next_seen(game, own))
        };
        let Some(decision) = first.filter(is_signal) else {
            routes.push(route);
            continue;
        };
        let actions = game.decisions[decision].actions();
        for action in (0..actions.map_or(1, <[_]>::len)).rev() {
            let mut longer = route.clone();
            longer.moves.push((decision, actions.map(|_| action)));
            for (_, node) in &mut longer.nodes {
                *node = game.nodes[*node].children()[action];
            }
            pending.push(longer);
        }
    }
    routes
}

fn decision_at(game: &Continuous, node: usize) -> Option<usize> {
    match game.nodes[node] {
        Node::Move(decision, _) => Some(decision),
        _ => None,
    }
}

fn finite_actions(game: &Continuous, route: &Route) -> Vec<Label> {
    let moves = route.moves.iter();
    moves
        .filter_map(|&(own, action)| Some(game.decisions[own].actions()?[action?].clone()))
        .collect()
}

fn continuous_moves(route: &Route) -> Vec<usize> {
    let moves = route.moves.iter().filter(|own| own.1.is_none());
    moves.map(|own| own.0).collect()
}

/// The game with the variables of each message's first sender in the place of the other senders'.
fn in_common_variables(game: &Continuous, messages: &[Message]) -> Result<Continuous, Misfit> {
    let mut common = FxHashMap::default();
    for message in messages {
        for route in message.routes.iter().flatten() {
            let own = continuous_moves(route);
            let mut pairs = own.iter().zip(&message.signals);
            if own.len() != message.signals.len()
                || pairs.any(|(&own, &first)| *common.entry(own).or_insert(first) != first)
            {
                return Err(Misfit::UnequalSignals);
            }
        }
    }
    let stand_in = |decision: usize| common.get(&decision).copied().unwrap_or(decision);
    let name = |k: usize| k.checked_sub(1).map_or(k, |own| variable(stand_in(own)));

    let mut tree = game.clone();
    for decision in &mut tree.decisions {
        rename_decision(decision, &stand_in, &name)?;
    }
    let range = |decision: usize| &tree.decisions[decision].range;
    if common
        .iter()
        .any(|(&own, &first)| range(own) != range(first))
    {
        return Err(Misfit::UnequalSignals);
    }
    let rename = |formula: &mut Formula| *formula = formula.renamed(&name);
    for node in &mut tree.nodes {
        match node {
            Node::Leaf(payoffs) => payoffs.iter_mut().for_each(rename),
            Node::Chance(branches) => branches.iter_mut().for_each(|own| rename(&mut own.0)),
            Node::Test(test, _) => *test = test.renamed(&name),
            Node::Move(..) | Node::Undefined => {}
        }
    }
    Ok(tree)
}

fn rename_decision(
    decision: &mut Decision,
    stand_in: &dyn Fn(usize) -> usize,
    name: &dyn Fn(usize) -> usize,
) -> Result<(), Misfit> {
    for seen in &mut decision.seen {
        if let Seen::Number(earlier) = seen {
            *earlier = stand_in(*earlier);
        }
    }
    for list in std::mem::take(&mut decision.also_seen) {
        if !list.into_iter().map(stand_in).eq(decision.numbers_seen()) {
            return Err(Misfit::LaterSignal);
        }
    }
    for (test, _) in &mut decision.conditions {
        *test = test.renamed(name);
    }
    if let Range::Interval(low, high) = &mut decision.range {
        for end in high.iter_mut().chain([low]) {
            *end = end.renamed(name);
        }
    }
    Ok(())
}

impl Route {
    /// Whether the sender's next decision is seen by one who replies first.
    fn is_next_seen(&self, game: &Continuous, decision: usize) -> bool {
        let (_, first) = self.decisions_after(game, game.decisions[decision].player);
        first
            .iter()
            .any(|&own| game.decisions[own].observed.contains(&decision))
    }

    /// The decisions that may follow; and those of them that are not the sender's and that no such decision precedes.
    pub(super) fn decisions_after(
        &self,
        tree: &Continuous,
        sender: usize,
    ) -> (BTreeSet<usize>, BTreeSet<usize>) {
        let mut all = BTreeSet::new();
        let mut first = BTreeSet::new();
        let mut pending = Vec::from_iter(self.nodes.iter().map(|own| (own.1, true)));
        while let Some((node, mut is_first)) = pending.pop() {
            if let Some(decision) = decision_at(tree, node) {
                all.insert(decision);
                if is_first && tree.decisions[decision].player != sender {
                    first.insert(decision);
                    is_first = false;
                }
            }
            let children = tree.nodes[node].children().into_iter();
            pending.extend(children.map(|child| (child, is_first)));
        }
        (all, first)
    }
}

impl Message {
    fn find_replies(&mut self, tree: &Continuous, sender: usize) -> Result<(), Misfit> {
        let mut replies = BTreeSet::new();
        let mut openers = None;
        for route in self.routes.iter().flatten() {
            let (all, first) = route.decisions_after(tree, sender);
            replies.extend(all);
            if *openers.get_or_insert_with(|| first.clone()) != first {
                return Err(Misfit::InformedReceiver);
            }
        }
        for &reply in &replies {
            let seen = Vec::from_iter(tree.decisions[reply].numbers_seen());
            if !self.signals.iter().all(|own| seen.contains(own)) {
                return Err(Misfit::HiddenSignal);
            }
        }

        // Openers that have seen the same are one move, made on different sides of some test of the signal.
        let openers = Vec::from_iter(openers.unwrap_or_default());
        let opening = |own: usize| &tree.decisions[own];
        let is_one_finite_move = openers.iter().all(|&own| {
            let first = opening(openers[0]);
            opening(own).actions().is_some()
                && opening(own).player == first.player
                && opening(own).seen == first.seen
        });
        let mut later = replies.iter().filter(|own| !openers.contains(own));
        if is_one_finite_move
            && later.all(|&own| opening(own).observed.iter().any(|k| openers.contains(k)))
        {
            self.mixers = openers;
        }
        self.replies = replies.into_iter().collect();
        Ok(())
    }
}
