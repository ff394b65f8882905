//! The families of a signalling game's equilibria, told as a textbook would.

use indexmap::IndexMap;
use itertools::Itertools;

use super::phrases::Hull;
use crate::diagnostic::listed;
use crate::query::common::mixtures::any_mixture;
use crate::runtime::value::{Page, Style};
use selten_game::Label;
use selten_game::tree::Tree;
use selten_math::Rational;
use selten_solve::beliefs::Mix;
use selten_solve::beliefs::signalling::{
    Classification, Criterion, Deterrent, Family, Kind, Objection, Signalling,
};

/// The most corners, or ways to deter a signal, that are told one by one.
const MAX_TOLD: usize = 4;

pub struct Story<'a> {
    tree: &'a Tree,
    game: &'a Signalling,
    style: &'a Style,
    types: Vec<Label>,
    signals: Vec<Label>,
}

pub fn kind_name(kind: Kind) -> &'static str {
    match kind {
        Kind::Separating => "Separating",
        Kind::Pooling => "Pooling",
        Kind::SemiSeparating => "SemiSeparating",
    }
}

pub fn criterion_name(criterion: Criterion) -> &'static str {
    match criterion {
        Criterion::Intuitive => "the intuitive criterion",
        Criterion::D1 => "D1",
    }
}

/// A bare number would read as a probability or a payoff.
pub fn type_name(label: &Label) -> Label {
    match label {
        Label::Number(_) | Label::Truth(_) => Label::text(&format!("type {label}")),
        _ => label.clone(),
    }
}

/// One type's mix of signals, from the probabilities by signal and type.
fn mix_of_type(sends: &[Mix], sender: usize) -> Mix {
    sends.iter().map(|sent| sent[sender].clone()).collect()
}

/// Whether a set with so many corners is the product of its projections, so that each can be told on its own.
fn is_product(projections: &[Hull], corners: usize) -> bool {
    let mut sizes = projections.iter().map(Hull::len);
    sizes.try_fold(1, usize::checked_mul) == Some(corners)
}

impl<'a> Story<'a> {
    pub fn new(tree: &'a Tree, game: &'a Signalling, style: &'a Style) -> Story<'a> {
        let types = game
            .types
            .iter()
            .map(|sender| type_name(&sender.label))
            .collect();
        Story {
            tree,
            game,
            style,
            types,
            signals: game
                .signals
                .iter()
                .map(|signal| signal.label.clone())
                .collect(),
        }
    }

    fn receiver(&self) -> &Label {
        &self.tree.players()[self.game.receiver]
    }

    fn replies(&self, signal: usize, corners: impl IntoIterator<Item = Mix>) -> Hull<'_> {
        Hull::new(
            self.game.signals[signal]
                .infoset
                .map_or(&[], |set| self.tree.actions(set)),
            corners,
            self.style,
        )
    }

    fn is_too_many(&self, corners: usize) -> bool {
        corners > MAX_TOLD && !self.style.in_full
    }

    fn beliefs(&self, corners: impl IntoIterator<Item = Mix>) -> String {
        match Hull::new(&self.types, corners, self.style) {
            hull if self.is_too_many(hull.len()) && !hull.is_plain() => {
                "anything that makes the reply best".into()
            }
            hull => hull.belief(),
        }
    }

    fn named_types(&self, types: &[usize], conjunction: &str) -> String {
        listed(
            &Vec::from_iter(types.iter().map(|&sender| &self.types[sender])),
            conjunction,
        )
    }

    /// With `briefly`, one way to deter each unsent signal stands for all.
    pub fn tell(
        &self,
        classification: &Classification,
        criterion: Option<Criterion>,
        briefly: bool,
        page: &mut Page,
    ) {
        let mut shown = 0;
        let start = page.blocks.len();
        for family in &classification.families {
            if page.blocks.len() - start >= self.style.rows() {
                break;
            }
            shown += 1;
            page.line(format!("{shown:>3}  {}.", self.signalling(family)));
            let mut sentences = self.on_path(family);
            sentences.extend(self.off_path(family, briefly));
            sentences.push(self.payoffs(family));
            for sentence in sentences {
                page.line(format!("     {sentence}."));
            }
            page.gap();
        }
        page.rest(shown, classification.families.len(), "families");

        // Then what the criterion has removed, and why.
        let Some(criterion) = criterion else { return };
        page.gap();
        if classification.removals.is_empty() {
            page.line(format!("No outcome fails {}.", criterion_name(criterion)));
            return;
        }
        page.line(format!("Removed by {}:", criterion_name(criterion)))
            .gap();
        let shown = classification.removals.len().min(self.style.rows() / 4);
        for removal in &classification.removals[..shown] {
            let part = if removal.wholly { "" } else { " (in part)" };
            page.line(format!("     {}{part}.", self.signalling(&removal.family)));
            page.line(format!(
                "       {}.",
                self.objection(&removal.objection, criterion)
            ));
        }
        page.rest(shown, classification.removals.len(), "");
    }

    /// What the sender does.
    fn signalling(&self, family: &Family) -> String {
        let mut hulls = Vec::new();
        for sender in 0..self.types.len() {
            let corners = family.sends.iter().map(|sends| mix_of_type(sends, sender));
            hulls.push(Hull::new(&self.signals, corners, self.style));
        }

        // If all types do the same, one stands for all.
        let is_alike = family
            .sends
            .iter()
            .flatten()
            .all(|sent| sent.iter().all_equal());
        if is_alike && family.sent.len() == 1 {
            return format!("Pooling on {}", self.signals[family.sent[0]]);
        }
        if is_alike {
            return format!("Pooling: all types alike send {}", hulls[0].choice());
        }

        // Otherwise go type by type, if the types mix independently or the corners are too many to list.
        let kind = match family.kind {
            Kind::SemiSeparating => "Semi-separating",
            kind => kind_name(kind),
        };
        let by_type = self.types.iter().zip(&hulls);
        if is_product(&hulls, family.sends.len()) {
            let sends = by_type.map(|(name, hull)| format!("{name} sends {}", hull.choice()));
            return format!("{kind}: {}", sends.format(", "));
        }
        if self.is_too_many(family.sends.len()) {
            let sends = by_type.map(|(name, hull)| format!("{name} sends {}", hull.names("or")));
            return format!(
                "{kind}: {}, with any odds that keep the replies best",
                sends.format(", ")
            );
        }

        let sender = &self.tree.players()[self.game.sender];
        let corners = family.sends.iter().map(|sends| self.sender_corner(sends));
        format!(
            "{kind}: {sender} plays {}",
            any_mixture(corners, self.style)
        )
    }

    /// `(Strong: Beer; Weak: Quiche)`.
    fn sender_corner(&self, sends: &[Mix]) -> String {
        let mut parts = Vec::new();
        for (sender, name) in self.types.iter().enumerate() {
            let mix = self
                .style
                .mix(&self.signals, mix_of_type(sends, sender).iter());
            parts.push(format!("{name}: {mix}"));
        }
        format!("({})", parts.join("; "))
    }

    /// `(after Beer: Duel; after Quiche: Retreat)`, for some signals, each with the place of its reply in the corner.
    fn receiver_corner(&self, corner: &[Mix], signals: &[(usize, usize)]) -> String {
        let mut parts = Vec::new();
        for &(signal, place) in signals {
            let reply = self.replies(signal, [corner[place].clone()]).choice();
            parts.push(format!("after {}: {reply}", self.signals[signal]));
        }
        format!("({})", parts.join("; "))
    }

    /// What the receiver believes and does after the signals that are sent.
    fn on_path(&self, family: &Family) -> Vec<String> {
        // A corner of the replies starts with the types' payoffs, so its places for signals count from 1.
        let mut heard = Vec::new();
        let mut hulls = Vec::new();
        for (&signal, place) in family.sent.iter().zip(1_usize..) {
            if self.game.signals[signal].infoset.is_some() {
                let corners = family.replies.iter().map(|corner| corner[place].clone());
                hulls.push(self.replies(signal, corners));
                heard.push((signal, place));
            }
        }
        let are_independent = is_product(&hulls, family.replies.len());

        let receiver = self.receiver();
        let mut sentences = Vec::new();
        for (&(signal, _), hull) in heard.iter().zip(&hulls) {
            let mut posteriors = Vec::new();
            for sends in &family.sends {
                posteriors.extend(self.game.posterior(&sends[signal]));
            }
            let mut clauses = Vec::new();
            if !posteriors.is_empty() {
                clauses.push(format!("believes {}", self.beliefs(posteriors)));
            }
            if are_independent || hull.len() == 1 || clauses.is_empty() {
                clauses.push(format!("plays {}", hull.choice()));
            }
            let signal = &self.signals[signal];
            sentences.push(format!(
                "After {signal}, {receiver} {}",
                clauses.join(" and ")
            ));
        }

        // Replies that vary together are told together, by their corners.
        if !are_independent {
            let mut varying = Vec::new();
            for (&signal, hull) in heard.iter().zip(&hulls) {
                if hull.len() > 1 {
                    varying.push(signal);
                }
            }
            let corners = family
                .replies
                .iter()
                .map(|corner| self.receiver_corner(corner, &varying));
            sentences.push(format!(
                "{receiver} plays {}",
                any_mixture(corners, self.style)
            ));
        }
        sentences
    }

    /// How the receiver deters the signals that are not sent.
    fn off_path(&self, family: &Family, briefly: bool) -> Vec<String> {
        let receiver = self.receiver();
        let payoffs = &family.replies[0][0];
        let payoffs_vary = family.replies.iter().any(|corner| corner[0] != *payoffs);

        // Signals that are deterred alike share a sentence.
        let mut signals_by_text: IndexMap<String, Vec<&Label>> = IndexMap::new();
        for (signal, deterrents) in &family.unsent {
            if self.game.signals[*signal].infoset.is_none() {
                continue;
            }
            let shown = if briefly { 1 } else { deterrents.len() };
            let ways = self.deterrence(*signal, &deterrents[..shown]);
            let text = if payoffs_vary {
                // What deters depends on what the types get, so the first corner serves as an example.
                let by_type = self.types.iter().zip(payoffs.iter());
                let gets = by_type
                    .map(|(name, paid)| format!("{name} {}", self.gets(paid, paid)))
                    .join(" and ");
                format!(
                    "{receiver} gives any best reply that tempts no type. Where {gets}, {receiver} {ways}"
                )
            } else if shown < deterrents.len() {
                format!("for instance, {receiver} {ways}")
            } else {
                format!("{receiver} {ways}")
            };
            signals_by_text
                .entry(text)
                .or_default()
                .push(&self.signals[*signal]);
        }

        let mut sentences = Vec::new();
        for (text, signals) in &signals_by_text {
            let verb = if signals.len() == 1 { "is" } else { "are" };
            sentences.push(format!(
                "{} {verb} off the path: {text}",
                listed(signals, "and")
            ));
        }
        sentences
    }

    fn deterrence(&self, signal: usize, deterrents: &[Deterrent]) -> String {
        let hulls = Vec::from_iter(
            deterrents
                .iter()
                .map(|way| self.replies(signal, way.replies.iter().cloned())),
        );
        if self.is_too_many(deterrents.len()) {
            let (pure, mixed): (Vec<&Hull>, Vec<&Hull>) = hulls
                .iter()
                .partition(|hull| hull.len() == 1 && hull.is_simplex());
            let mut choices = Vec::from_iter(pure.iter().map(|hull| hull.choice()));
            choices.extend((!mixed.is_empty()).then(|| "a mix that tempts no type".into()));
            return format!(
                "plays {}, with a belief that makes that best",
                listed(&choices, "or")
            );
        }
        let mut ways = Vec::new();
        for (deterrent, hull) in deterrents.iter().zip(&hulls) {
            let belief = self.beliefs(deterrent.beliefs.iter().cloned());
            let choice = hull.choice();
            ways.push(match deterrent.beliefs.len() {
                1 => format!("believes {belief} and plays {choice}"),
                _ => format!("plays {choice}, believing {belief}"),
            });
        }
        ways.join("; or ")
    }

    fn span(&self, low: &Rational, high: &Rational) -> String {
        let (low, high) = if self.style.in_costs {
            (high, low)
        } else {
            (low, high)
        };
        if low == high {
            self.style.payoff(low)
        } else {
            format!("{} to {}", self.style.payoff(low), self.style.payoff(high))
        }
    }

    fn gets(&self, low: &Rational, high: &Rational) -> String {
        format!(
            "{} {}",
            if self.style.in_costs { "pays" } else { "gets" },
            self.span(low, high)
        )
    }

    fn payoffs(&self, family: &Family) -> String {
        let mut replies: Vec<Mix> = self
            .game
            .signals
            .iter()
            .map(|signal| vec![Rational::ZERO; signal.replies].into())
            .collect();

        // Payoffs are linear in each side's strategy, so pairs of corners give their extremes.
        let mut paid = Vec::new();
        for (sends, corner) in family.sends.iter().cartesian_product(&family.replies) {
            for (&signal, reply) in family.sent.iter().zip(&corner[1..]) {
                replies[signal] = reply.clone();
            }
            let profile = self.game.join(self.tree, sends, &replies);
            paid.push(self.tree.expected_payoffs(&profile, 0));
        }

        let mut players = Vec::new();
        for player in 0..self.tree.players().len() {
            let payoffs = paid.iter().map(|all| &all[player]);
            if let Some((low, high)) = payoffs.minmax().into_option() {
                players.push(self.span(low, high));
            }
        }
        let mut types = Vec::new();
        for (sender, name) in self.types.iter().enumerate() {
            let payoffs = family.replies.iter().map(|corner| &corner[0][sender]);
            if let Some((low, high)) = payoffs.minmax().into_option() {
                types.push(format!("{name} {}", self.gets(low, high)));
            }
        }
        let noun = if self.style.in_costs {
            "Costs"
        } else {
            "Payoffs"
        };
        format!("{noun} {}; {}", players.join(", "), types.join(", "))
    }

    /// Whom a criterion lets the receiver believe in.
    pub fn credibility(&self, objection: &Objection, criterion: Criterion) -> String {
        let signal = &self.signals[objection.signal];
        let credible = self.named_types(&objection.credible, "or");
        match criterion {
            Criterion::Intuitive => format!("No type but {credible} could gain by {signal}"),
            Criterion::D1 => format!("No other type is as ready to send {signal} as {credible}"),
        }
    }

    /// Which type's deviation breaks an equilibrium.
    pub fn objection(&self, objection: &Objection, criterion: Criterion) -> String {
        let receiver = self.receiver();
        let reason = self.credibility(objection, criterion);
        let upshot = match (
            &objection.always_tempted[..],
            &objection.sometimes_tempted[..],
        ) {
            ([], []) => "the reply there is not best".into(),
            ([], some) => format!(
                "{} deviates to it, depending on the reply",
                self.named_types(some, "or")
            ),
            ([only], _) => format!("{} deviates to it", self.types[*only]),
            (all, _) => format!("{} deviate to it", self.named_types(all, "and")),
        };
        format!("{reason}; once {receiver} believes so, {upshot}")
    }
}
