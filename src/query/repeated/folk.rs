//! `folk`: the payoffs that repetition can sustain, and how to sustain one.

use std::sync::Arc;

use super::game::endless;
use crate::bail;
use crate::diagnostic::{Diagnostic, Outcome, counted};
use crate::game::repeated::{Horizon, cell_label};
use crate::game::{Label, Table};
use crate::math::plane::contains;
use crate::math::{Integer, Rational};
use crate::picture::{Figure, Plot, Region};
use crate::query::Call;
use crate::solve::repeated::{Folk, PerfectPayoffs, cycle, perfect_payoffs};
use crate::value::{Page, Record, Style, Value};

/// The most rounds of a cycle that are written out one by one.
const MAX_CYCLE: usize = 1_000_000;

struct Answer {
    name: String,
    stage: Arc<Table>,
    folk: Folk,
    perfect: Option<(Rational, PerfectPayoffs)>,
    target: Option<Vec<Rational>>,
    /// The rounds of each cell, if the target is feasible.
    cycle: Option<Vec<(usize, Integer)>>,
}

impl Answer {
    /// A player whom the target pays less than the minmax value.
    fn underpaid(&self) -> Option<usize> {
        self.target.as_ref()?.iter().zip(&self.folk.minmax).position(|(paid, level)| *paid < level.value)
    }

    /// The others' actions, or the one other's, with their probabilities.
    fn punishment(&self, player: usize) -> (Vec<Label>, Vec<Rational>) {
        let others = |cell: usize| {
            let seats = (0..self.stage.players().len()).filter(|&other| other != player);
            match seats
                .map(|other| self.stage.actions(other)[self.stage.action_at(cell, other)].clone())
                .collect::<Vec<_>>()
            {
                lone if lone.len() == 1 => lone[0].clone(),
                several => Label::Tuple(several.into()),
            }
        };
        self.folk.minmax[player].punishment.iter().map(|(cell, odds)| (others(*cell), odds.clone())).unzip()
    }

    fn perfect_corners(&self) -> Option<Vec<Vec<Value>>> {
        let (_, found) = self.perfect.as_ref()?;
        let number = |number: &Rational| if found.exact { number.into() } else { number.to_f64().into() };
        Some(found.corners.iter().map(|corner| corner.iter().map(number).collect()).collect())
    }

    fn rounds(&self) -> Outcome<Value> {
        let cycle = self.cycle.as_deref().filter(|_| self.underpaid().is_none()).unwrap_or_default();
        let length: Integer = cycle.iter().map(|(_, rounds)| rounds).sum();
        if length > MAX_CYCLE.into() {
            return Err(Diagnostic::limit(format!(
                "the cycle has {length} rounds, and the limit for a list of them is {MAX_CYCLE}"
            )));
        }
        let run = |(cell, rounds): &(usize, Integer)| {
            std::iter::repeat_n(Value::from(cell_label(&self.stage, *cell)), usize::try_from(rounds).unwrap_or(0))
        };
        Ok(Value::list(cycle.iter().flat_map(run)))
    }

    fn tell_target(&self, target: &[Rational], page: &mut Page, style: &Style) {
        let (players, text) = (self.stage.players(), format!("The target ({})", style.payoffs(target)));
        let Some(cycle) = &self.cycle else {
            page.line(format!("{text} is not feasible: no play averages it."));
            return;
        };
        if let Some(player) = self.underpaid() {
            let level = style.payoff(&self.folk.minmax[player].value);
            page.line(format!(
                "{text} is feasible but not enforceable: {} can secure {level} by deviating.",
                players[player]
            ));
            return;
        }
        page.line(format!(
            "{text} is enforceable. Repeat this cycle, and meet a deviation with its punishment for ever:"
        ))
        .gap();
        page.table(
            vec!["rounds".into(), "actions".into()],
            cycle.iter().map(|(cell, rounds)| vec![rounds.to_string(), cell_label(&self.stage, *cell).to_string()]),
        );
        page.gap().line("That is a Nash equilibrium with average payoffs.");
        if let Some((discount, found)) = &self.perfect {
            let slack = if found.exact { Rational::ZERO } else { Rational::new(1, 1_000_000_000) };
            let not =
                if contains(&found.corners, &[target[0].clone(), target[1].clone()], &slack) { "" } else { "not " };
            page.line(format!(
                "At the discount {}, the target is {not}among the subgame-perfect payoffs.",
                style.number(discount)
            ));
        }
    }

    fn working(&self, style: &Style) -> Page {
        let (stage, mut page) = (&*self.stage, Page::default());
        page.line("Feasible payoffs are the averages of the cells' payoffs. A player never accepts less than the minmax value:");
        for (player, level) in self.folk.minmax.iter().enumerate() {
            let (actions, odds) = self.punishment(player);
            let paid = |action: usize| -> Rational {
                level
                    .punishment
                    .iter()
                    .map(|(cell, odds)| odds * &stage.payoffs(player)[cell + action * stage.stride(player)])
                    .sum()
            };
            let each = stage
                .actions(player)
                .iter()
                .enumerate()
                .take(style.rows())
                .map(|(k, action)| format!("{action}: {}", style.payoff(paid(k))));
            let (who, secure) = (&stage.players()[player], style.mix(stage.actions(player), &level.strategy));
            page.line(format!(
                "  Against {}, {who} gets {}; and {secure} secures {}.",
                style.mix(&actions, odds),
                each.collect::<Vec<_>>().join(", "),
                style.payoff(&level.value)
            ));
        }
        if let Some((cycle, target)) = self.cycle.as_ref().zip(self.target.as_ref()) {
            let terms: Vec<String> = cycle
                .iter()
                .map(|(cell, rounds)| format!("{rounds} × ({})", style.payoffs(stage.payoffs_at(*cell))))
                .collect();
            let length: Integer = cycle.iter().map(|(_, rounds)| rounds).sum();
            page.gap().line(format!(
                "The target is an average: ({}) / {length} = ({}).",
                terms.join(" + "),
                style.payoffs(target)
            ));
        }
        if self.perfect.is_some() {
            page.gap().line(
                "With the discount δ, a cell can be played before the payoffs w if no player's gain from deviating",
            );
            page.line("is above δ/(1 − δ) times the fall from w to their worst payoff. The rest is cut away until nothing changes.");
        }
        page
    }

    fn figure(&self, style: &Style) -> Outcome<Figure> {
        let [first, second] = self.stage.players() else { bail!("payoffs are drawn for two players") };
        let sign = if style.in_costs { -1.0 } else { 1.0 };
        let point = |payoffs: &[Rational]| (sign * payoffs[0].to_f64(), sign * payoffs[1].to_f64());
        let region = |name: &str, corners: Vec<(f64, f64)>| Region { name: name.into(), corners };
        let known = [("feasible", &self.folk.feasible), ("enforceable", &self.folk.enforceable)];
        let known = known.map(|(name, corners)| region(name, corners.iter().map(|corner| point(corner)).collect()));
        let perfect = self
            .perfect
            .iter()
            .map(|(_, found)| region("subgame perfect", found.corners.iter().map(|corner| point(corner)).collect()));
        let minmax: Vec<Rational> = self.folk.minmax.iter().map(|level| level.value.clone()).collect();
        Ok(Figure::Plot(Plot {
            axes: [first, second].map(|who| format!("{who}'s {} per round", style.unit())),
            regions: known.into_iter().chain(perfect).filter(|region| !region.corners.is_empty()).collect(),
            points: [("minmax".into(), point(&minmax))]
                .into_iter()
                .chain(self.target.iter().map(|target| ("target".into(), point(target))))
                .collect(),
            ..Plot::default()
        }))
    }

    fn page(&self, style: &Style) -> Page {
        let mut page = Page::new(format!("The folk theorem for {}, in {}s per round", self.name, style.unit()));
        let level = |player: usize| {
            let (actions, odds) = self.punishment(player);
            vec![
                self.stage.players()[player].to_string(),
                style.payoff(&self.folk.minmax[player].value),
                style.mix(&actions, odds),
            ]
        };
        page.table(vec![String::new(), "minmax".into(), "punished by".into()], (0..self.folk.minmax.len()).map(level));
        let values =
            |corners: &[Vec<Rational>]| corners.iter().map(|corner| corner.iter().map(Value::from).collect()).collect();
        let regions = [
            ("feasible", Some(values(&self.folk.feasible))),
            ("enforceable", Some(values(&self.folk.enforceable))),
            ("subgame perfect", self.perfect_corners()),
        ];
        let row = |(name, corners): (&str, Option<Vec<Vec<Value>>>)| {
            let (corners, shown) = (corners?, if style.in_full { usize::MAX } else { 12 });
            let rest = (corners.len() > shown || corners.is_empty())
                .then(|| format!("({} in all)", counted(corners.len(), "corner")));
            let texts = corners.into_iter().take(shown).map(|corner| format!("({})", style.payoffs(corner)));
            Some(vec![name.into(), texts.chain(rest).collect::<Vec<_>>().join("  ")])
        };
        page.gap().table(vec![String::new(), "corners".into()], regions.into_iter().filter_map(row)).gap();
        if self.folk.minmax.len() > 2 {
            page.line("The punishers may correlate their actions.");
        }
        if let Some((discount, _)) = &self.perfect {
            page.line(format!(
                "Subgame perfect means at the discount {}, with pure actions and public randomisation.",
                style.number(discount)
            ));
        }
        self.target.iter().for_each(|target| self.tell_target(target, page.gap(), style));
        page
    }
}

pub fn folk(call: &Call) -> Outcome<Record> {
    let (rules, players, control) = (endless(call)?, call.players()?, call.control());
    let target = call.read("target", |target| {
        let payoffs =
            if players.len() == 1 && target.is_number() { std::slice::from_ref(target) } else { &target.items()?[..] };
        if payoffs.len() != players.len() {
            bail!(
                "the target needs a payoff for each of {}, but has {}",
                counted(players.len(), "player"),
                payoffs.len()
            );
        }
        payoffs.iter().map(|payoff| payoff.rational().cloned()).collect::<Outcome<Vec<_>>>()
    })?;
    let perfect = match rules.horizon {
        Horizon::Discounted(discount) if players.len() == 2 => {
            Some((discount.clone(), perfect_payoffs(&rules.stage, &discount, control)?))
        }
        _ => None,
    };
    let cycle = target.as_ref().map(|target| cycle(&rules.stage, target, control)).transpose()?.flatten();
    let (name, folk) = (call.game()?.name().into(), Folk::new(&rules.stage, control)?);
    let answer = Arc::new(Answer { name, stage: rules.stage, folk, perfect, target, cycle });
    let corners =
        |corners: &[Vec<Rational>]| Value::list(corners.iter().map(|corner| Value::by_player(&players, corner)));
    let punishments = (0..players.len())
        .map(|player| answer.punishment(player))
        .map(|(actions, odds)| Value::map(actions.into_iter().zip(odds)));
    let mut record = Record::new()
        .with("minmax", Value::by_player(&players, answer.folk.minmax.iter().map(|level| &level.value)))
        .with("punishments", Value::map(players.iter().zip(punishments)))
        .with("feasible", corners(&answer.folk.feasible))
        .with("enforceable", corners(&answer.folk.enforceable));
    if answer.target.is_some() {
        let (listed, is_long) =
            (answer.clone(), answer.cycle.iter().flatten().any(|(_, rounds)| *rounds > 10_000.into()));
        record = record
            .with("holds", answer.cycle.is_some() && answer.underpaid().is_none())
            .lazy("cycle", move |_| listed.rounds());
        record = if is_long { record.on_request("cycle") } else { record };
    }
    if let Some(corners) = answer.perfect_corners() {
        record = record.with("spe", Value::list(corners.into_iter().map(|corner| Value::by_player(&players, corner))));
    }
    let method = if answer.perfect.is_some() { "Abreu and Sannikov's operator" } else { "linear programming" };
    let record =
        record.with("exact", answer.perfect.as_ref().is_none_or(|(_, found)| found.exact)).with("method", method);
    let (told, pictured) = (answer.clone(), answer.clone());
    let record =
        record.explained(move |_, style| Ok(told.working(style))).drawn(move |_, style| pictured.figure(style));
    Ok(record.printed(move |_, style| Ok(answer.page(style))))
}
