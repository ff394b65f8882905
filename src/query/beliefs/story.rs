//! The families of a signalling game's equilibria, told as a textbook would.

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

impl<'a> Story<'a> {
    pub fn new(tree: &'a Tree, game: &'a Signalling, style: &'a Style) -> Story<'a> {
        // A bare number would read as a probability or a payoff.
        let named = |noun: &str, label: &Label| match label {
            Label::Number(_) | Label::Truth(_) => Label::text(&format!("{noun} {label}")),
            _ => label.clone(),
        };
        let types = game
            .types
            .iter()
            .map(|sender| named("type", &sender.label))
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
            for sentence in self
                .on_path(family)
                .into_iter()
                .chain(self.off_path(family, briefly))
                .chain([self.payoffs(family)])
            {
                page.line(format!("     {sentence}."));
            }
            page.gap();
        }
        page.rest(shown, classification.families.len(), "families");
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
        let of = |sends: &[Mix], sender: usize| {
            sends
                .iter()
                .map(|sent| sent[sender].clone())
                .collect::<Mix>()
        };
        let hull = |sender: usize| {
            Hull::new(
                &self.signals,
                family.sends.iter().map(|sends| of(sends, sender)),
                self.style,
            )
        };
        let hulls = Vec::from_iter((0..self.types.len()).map(hull));
        let is_alike = family
            .sends
            .iter()
            .flatten()
            .all(|sent| sent.iter().all_equal());
        let kind = if family.kind == Kind::SemiSeparating {
            "Semi-separating"
        } else {
            kind_name(family.kind)
        };
        if is_alike && family.sent.len() == 1 {
            return format!("Pooling on {}", self.signals[family.sent[0]]);
        }
        if is_alike {
            return format!("Pooling: all types alike send {}", hulls[0].choice());
        }
        if hulls
            .iter()
            .try_fold(1usize, |all, hull| all.checked_mul(hull.len()))
            == Some(family.sends.len())
        {
            let sends = self
                .types
                .iter()
                .zip(&hulls)
                .map(|(name, hull)| format!("{name} sends {}", hull.choice()));
            return format!("{kind}: {}", sends.format(", "));
        }
        if self.is_too_many(family.sends.len()) {
            let sends = self
                .types
                .iter()
                .zip(&hulls)
                .map(|(name, hull)| format!("{name} sends {}", hull.names("or")));
            return format!(
                "{kind}: {}, with any odds that keep the replies best",
                sends.format(", ")
            );
        }
        let corner = |sends: &Vec<Mix>| {
            let mix = |(sender, name)| {
                format!(
                    "{name}: {}",
                    self.style.mix(&self.signals, of(sends, sender).iter())
                )
            };
            self.types.iter().enumerate().map(mix).join("; ")
        };
        format!(
            "{kind}: {} plays {}",
            self.tree.players()[self.game.sender],
            any_mixture(
                family
                    .sends
                    .iter()
                    .map(corner)
                    .map(|corner| format!("({corner})")),
                self.style
            )
        )
    }

    fn on_path(&self, family: &Family) -> Vec<String> {
        let heard = family
            .sent
            .iter()
            .copied()
            .zip(1..)
            .filter(|&(signal, _)| self.game.signals[signal].infoset.is_some());
        let hull = |(signal, place): (usize, usize)| {
            self.replies(
                signal,
                family.replies.iter().map(|point| point[place].clone()),
            )
        };
        let hulls = Vec::from_iter(heard.clone().map(hull));
        let is_product = hulls
            .iter()
            .try_fold(1usize, |all, hull| all.checked_mul(hull.len()))
            == Some(family.replies.len());
        let mut sentences = Vec::new();
        for ((signal, _), hull) in heard.clone().zip(&hulls) {
            let posteriors = Vec::from_iter(
                family
                    .sends
                    .iter()
                    .filter_map(|sends| self.game.posterior(&sends[signal])),
            );
            let mut deeds = Vec::from_iter(
                (!posteriors.is_empty()).then(|| format!("believes {}", self.beliefs(posteriors))),
            );
            deeds.extend(
                (is_product || hull.len() == 1 || deeds.is_empty())
                    .then(|| format!("plays {}", hull.choice())),
            );
            sentences.push(format!(
                "After {}, {} {}",
                self.signals[signal],
                self.receiver(),
                deeds.join(" and ")
            ));
        }
        if !is_product {
            let varying = Vec::from_iter(
                heard
                    .zip(&hulls)
                    .filter(|(_, hull)| hull.len() > 1)
                    .map(|(sent, _)| sent),
            );
            let corner = |point: &Vec<Mix>| {
                let reply = |&(signal, place): &(usize, usize)| {
                    format!(
                        "after {}: {}",
                        self.signals[signal],
                        self.replies(signal, [point[place].clone()]).choice()
                    )
                };
                varying.iter().map(reply).join("; ")
            };
            sentences.push(format!(
                "{} plays {}",
                self.receiver(),
                any_mixture(
                    family
                        .replies
                        .iter()
                        .map(corner)
                        .map(|corner| format!("({corner})")),
                    self.style
                )
            ));
        }
        sentences
    }

    fn off_path(&self, family: &Family, briefly: bool) -> Vec<String> {
        let varies = family
            .replies
            .iter()
            .any(|point| point[0] != family.replies[0][0]);
        let heard = family
            .unsent
            .iter()
            .filter(|(signal, _)| self.game.signals[*signal].infoset.is_some());
        let mut told: indexmap::IndexMap<String, Vec<&Label>> = indexmap::IndexMap::new();
        for (signal, deterrents) in heard {
            let ways = self.deterrence(
                *signal,
                &deterrents[..if briefly { 1 } else { deterrents.len() }],
            );
            let text = match (varies, briefly && deterrents.len() > 1) {
                (true, _) => {
                    let gets = self
                        .types
                        .iter()
                        .zip(family.replies[0][0].iter())
                        .map(|(name, u)| format!("{name} {}", self.gets(u, u)));
                    let who = self.receiver();
                    let gets = gets.format(" and ");
                    format!(
                        "{who} gives any best reply that tempts no type. Where {gets}, {who} {ways}"
                    )
                }
                (_, true) => format!("for instance, {} {ways}", self.receiver()),
                _ => format!("{} {ways}", self.receiver()),
            };
            told.entry(text).or_default().push(&self.signals[*signal]);
        }
        let sentence = |(text, signals): (&String, &Vec<&Label>)| {
            let verb = if signals.len() == 1 { "is" } else { "are" };
            format!("{} {verb} off the path: {text}", listed(signals, "and"))
        };
        told.iter().map(sentence).collect()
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
        let way = |(way, hull): (&Deterrent, &Hull)| match (
            self.beliefs(way.beliefs.iter().cloned()),
            hull.choice(),
        ) {
            (belief, choice) if way.beliefs.len() == 1 => {
                format!("believes {belief} and plays {choice}")
            }
            (belief, choice) => format!("plays {choice}, believing {belief}"),
        };
        deterrents.iter().zip(&hulls).map(way).join("; or ")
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
        let mut paid = Vec::new();
        for (sends, point) in family.sends.iter().cartesian_product(&family.replies) {
            family
                .sent
                .iter()
                .zip(&point[1..])
                .for_each(|(&signal, reply)| replies[signal] = reply.clone());
            paid.push(
                self.tree
                    .expected_payoffs(&self.game.join(self.tree, sends, &replies), 0),
            );
        }
        let ends = |player: usize| paid.iter().map(|all| &all[player]).minmax().into_option();
        let players = (0..self.tree.players().len())
            .filter_map(ends)
            .map(|(low, high)| self.span(low, high));
        let types = self.types.iter().enumerate().filter_map(|(sender, name)| {
            let (low, high) = family
                .replies
                .iter()
                .map(|point| &point[0][sender])
                .minmax()
                .into_option()?;
            Some(format!("{name} {}", self.gets(low, high)))
        });
        format!(
            "{} {}; {}",
            if self.style.in_costs {
                "Costs"
            } else {
                "Payoffs"
            },
            players.format(", "),
            types.format(", ")
        )
    }

    /// Which type's deviation breaks an equilibrium.
    /// Whom a criterion lets the receiver believe in.
    pub fn credibility(&self, objection: &Objection, criterion: Criterion) -> String {
        let signal = &self.signals[objection.signal];
        let credible = self.named_types(&objection.credible, "or");
        match criterion {
            Criterion::Intuitive => format!("No type but {credible} could gain by {signal}"),
            Criterion::D1 => format!("No other type is as ready to send {signal} as {credible}"),
        }
    }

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
