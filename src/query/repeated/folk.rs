//! `folk`: the payoffs that repetition can sustain, and how to sustain one.

use std::sync::Arc;

use super::game::endless;
use crate::bail;
use crate::diagnostic::{Diagnostic, SourceResult, counted};
use crate::picture::{Figure, Plot, Region};
use crate::query::table::punishment::Punishments;
use crate::runtime::call::Call;
use crate::runtime::value::{Page, Record, Style, Value};
use selten_game::Table;
use selten_game::repeated::{Horizon, cell_label};
use selten_math::{Control, Integer, Rational, Real};
use selten_solve::repeated::{
    Folk, PerfectPayoffs, Undeterred, Verdict, cycle, perfect_payoffs, undeterred,
};

/// The most rounds of a cycle that are written out one by one.
const MAX_CYCLE: usize = 1_000_000;

struct Answer {
    name: String,
    stage: Arc<Table>,
    folk: Folk,
    discount: Option<Rational>,
    /// For two players with a discount.
    perfect: Option<PerfectPayoffs>,
    target: Option<Vec<Rational>>,
    /// The rounds of each cell, if the target is feasible.
    cycle: Option<Vec<(usize, Integer)>>,
}

impl Answer {
    fn punishments(&self) -> Punishments<'_> {
        Punishments {
            table: &self.stage,
            minmax: &self.folk.minmax,
        }
    }

    /// Nothing unless there is a feasible target.
    fn verdict(&self) -> Option<Verdict> {
        self.cycle
            .as_ref()
            .and(self.target.as_ref())
            .map(|target| self.folk.verdict(target))
    }

    fn holds(&self) -> bool {
        self.verdict() == Some(Verdict::Enforceable)
    }

    fn is_exact(&self) -> bool {
        let corners_are_exact = self.folk.enforceable.iter().flatten().all(Real::is_exact);
        corners_are_exact
            && self.punishments().is_exact()
            && self.perfect.iter().all(|found| found.error.is_none())
    }

    /// The corners of each set of payoffs that is known, by its name.
    fn regions(&self) -> Vec<(&'static str, Vec<Vec<Real>>)> {
        let feasible = self
            .folk
            .feasible
            .iter()
            .map(|corner| corner.iter().cloned().map(Real::from).collect());
        let mut regions = vec![
            ("feasible", feasible.collect()),
            ("enforceable", self.folk.enforceable.clone()),
        ];
        if let Some(found) = &self.perfect {
            let number = |own: &Rational| {
                if found.error.is_none() {
                    own.clone().into()
                } else {
                    own.to_f64().into()
                }
            };
            let corners = found
                .corners
                .iter()
                .map(|corner| corner.iter().map(number).collect());
            regions.push(("subgame perfect", corners.collect()));
        }
        regions
    }

    fn rounds(&self) -> SourceResult<Value> {
        let cycle = self
            .cycle
            .as_deref()
            .filter(|_| self.holds())
            .unwrap_or_default();
        let length: Integer = cycle.iter().map(|(_, rounds)| rounds).sum();
        if length > MAX_CYCLE.into() {
            return Err(Diagnostic::limit(format!(
                "the cycle has {length} rounds, and the limit for a list of them is {MAX_CYCLE}"
            )));
        }
        let run = |(cell, rounds): &(usize, Integer)| {
            std::iter::repeat_n(
                Value::from(cell_label(&self.stage, *cell)),
                usize::try_from(rounds).unwrap_or(0),
            )
        };
        Ok(Value::list(cycle.iter().flat_map(run)))
    }

    fn tell_target(&self, target: &[Rational], page: &mut Page, style: &Style) {
        let players = self.stage.players();
        let text = format!("The target ({})", style.payoffs(target));
        let Some(cycle) = &self.cycle else {
            page.line(format!("{text} is not feasible: no play averages it."));
            return;
        };
        match self.folk.verdict(target) {
            Verdict::Enforceable => {}
            Verdict::Underpaid(player) => {
                let level = &self.folk.minmax[player];
                let secured = if level.is_exact() {
                    level.value.clone()
                } else {
                    level.lower_bound().to_f64().into()
                };
                let who = &players[player];
                let secured = style.payoff(secured);
                page.line(format!("{text} is feasible but not enforceable: {who} can secure {secured} by deviating."));
                return;
            }
            Verdict::Undecided(player) => {
                page.line(format!(
                    "{text} is feasible, but it is not known whether it is enforceable:"
                ));
                page.line(format!(
                    "{}'s {} lies within the bounds on the minmax value.",
                    players[player],
                    style.unit()
                ));
                return;
            }
        }
        page.line(format!(
            "{text} is enforceable. Repeat this cycle, and meet a deviation with its punishment for ever:"
        ))
        .gap();
        page.table(
            vec!["rounds".into(), "actions".into()],
            cycle.iter().map(|(cell, rounds)| {
                vec![
                    rounds.to_string(),
                    cell_label(&self.stage, *cell).to_string(),
                ]
            }),
        );
        page.gap()
            .line("That is a Nash equilibrium with average payoffs.");
        if let Some(discount) = &self.discount {
            self.tell_discounted(target, discount, page, style);
        }
    }

    /// The target is denied only with a proof that covers mixed actions too.
    fn tell_discounted(
        &self,
        target: &[Rational],
        discount: &Rational,
        page: &mut Page,
        style: &Style,
    ) {
        let start = format!("At the discount {}", style.number(discount));
        if let Some(Undeterred { cell, player }) =
            undeterred(&self.stage, &self.folk, target, discount)
        {
            let cell = cell_label(&self.stage, cell);
            page.line(format!(
                "{start}, no equilibrium gives the target: it needs {cell} in every round,"
            ));
            page.line(format!(
                "and {} gains by deviating even if punished for ever.",
                self.stage.players()[player]
            ));
            return;
        }
        let Some(found) = &self.perfect else {
            page.line(format!(
                "{start}, the players may be too impatient for it: that is not settled here."
            ));
            return;
        };
        if !found.contains(&[target[0].clone(), target[1].clone()]) {
            page.line(format!(
                "{start}, pure actions and equilibria of the stage game do not sustain the target."
            ));
            page.line("Whether other mixed play does is not settled here.");
        } else if found.error.is_none() {
            page.line(format!(
                "{start}, the target is among the subgame-perfect payoffs."
            ));
        } else {
            page.line(format!(
                "{start}, the target is among the subgame-perfect payoffs, within rounding."
            ));
        }
    }

    /// What the subgame-perfect corners are, and whether they are all.
    fn tell_perfect(
        &self,
        found: &PerfectPayoffs,
        discount: &Rational,
        page: &mut Page,
        style: &Style,
    ) {
        let start = format!(
            "Subgame perfect means at the discount {}, with public randomisation",
            style.number(discount)
        );
        let is_listed = |corner: &Vec<Real>| {
            found.corners.iter().any(|own| {
                own.iter()
                    .zip(corner)
                    .all(|(own, other)| Some(own) == other.as_rational())
            })
        };
        if found.error.is_none() && self.folk.enforceable.iter().all(is_listed) {
            page.line(format!("{start}."));
            return;
        }
        page.line(format!("{start}, where each round plays"));
        page.line(
            "pure actions or an equilibrium of the stage game. Other mixed play may sustain more.",
        );
        if !found.has_all_equilibria {
            page.line("The stage game is too large to find all its mixed equilibria, so some may be left out.");
        }
    }

    fn working(&self, style: &Style, control: &Control) -> SourceResult<Page> {
        let stage = &*self.stage;
        let mut page = Page::default();
        page.line("Feasible payoffs are the averages of the cells' payoffs. A player never accepts less than the minmax value:");
        self.punishments().explain(&mut page, style, control)?;
        if let Some((cycle, target)) = self.cycle.as_ref().zip(self.target.as_ref()) {
            let terms: Vec<String> = cycle
                .iter()
                .map(|(cell, rounds)| {
                    format!("{rounds} × ({})", style.payoffs(stage.payoffs_at(*cell)))
                })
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
            page.line(
                "is above δ/(1 − δ) times the fall from w to their worst payoff. An equilibrium of the stage game,",
            );
            page.line("mixed or not, can be played before any. The rest is cut away until nothing changes.");
        }
        Ok(page)
    }

    fn figure(&self, style: &Style) -> SourceResult<Figure> {
        let [first, second] = self.stage.players() else {
            bail!("payoffs are drawn for two players")
        };
        let sign = if style.in_costs { -1.0 } else { 1.0 };
        let point = |payoffs: &[Real]| (sign * payoffs[0].to_f64(), sign * payoffs[1].to_f64());
        let region = |(name, corners): (&str, Vec<Vec<Real>>)| Region {
            name: name.into(),
            corners: corners.iter().map(|corner| point(corner)).collect(),
        };
        let mut points = vec![("minmax".into(), point(&self.punishments().values()))];
        if let Some(target) = &self.target {
            points.push((
                "target".into(),
                point(&target.iter().cloned().map(Real::from).collect::<Vec<_>>()),
            ));
        }
        Ok(Figure::Plot(Plot {
            axes: [first, second].map(|who| format!("{who}'s {} per round", style.unit())),
            regions: self.regions().into_iter().map(region).collect(),
            points,
            ..Plot::default()
        }))
    }

    fn page(&self, style: &Style) -> Page {
        let mut page = Page::new(format!(
            "The folk theorem for {}, in {}s per round",
            self.name,
            style.unit()
        ));
        let punishments = self.punishments();
        let level = |(victim, name): (usize, String)| {
            vec![
                name,
                punishments.value_text(victim, style),
                punishments.text(victim, style),
            ]
        };
        let levels = self
            .stage
            .players()
            .iter()
            .map(ToString::to_string)
            .enumerate()
            .map(level);
        page.table(
            vec![String::new(), "minmax".into(), "punished by".into()],
            levels,
        );
        let row = |(name, corners): (&str, Vec<Vec<Real>>)| {
            let shown = if style.in_full { usize::MAX } else { 12 };
            let rest = (corners.len() > shown || corners.is_empty())
                .then(|| format!("({} in all)", counted(corners.len(), "corner")));
            let texts = corners
                .into_iter()
                .take(shown)
                .map(|corner| format!("({})", style.payoffs(corner)));
            vec![
                name.into(),
                texts.chain(rest).collect::<Vec<_>>().join("  "),
            ]
        };
        page.gap()
            .table(
                vec![String::new(), "corners".into()],
                self.regions().into_iter().map(row),
            )
            .gap();
        if self.folk.minmax.len() > 2 {
            page.line("Each punisher mixes on their own, since the players have no private way to correlate.");
        }
        if !punishments.is_exact() {
            page.line("Some minmax value is only bounded, so more may be enforceable than these punishments show.");
        }
        if let Some((found, discount)) = self.perfect.as_ref().zip(self.discount.as_ref()) {
            self.tell_perfect(found, discount, &mut page, style);
        }
        self.target
            .iter()
            .for_each(|target| self.tell_target(target, page.gap(), style));
        page
    }
}

pub fn folk(call: &Call) -> SourceResult<Record> {
    let rules = endless(call)?;
    let players = call.players()?;
    let control = call.control();
    let target = call.read("target", |target| {
        let payoffs = if players.len() == 1 && target.is_number() {
            std::slice::from_ref(target)
        } else {
            &target.items()?[..]
        };
        if payoffs.len() != players.len() {
            bail!(
                "the target needs a payoff for each of {}, but has {}",
                counted(players.len(), "player"),
                payoffs.len()
            );
        }
        payoffs
            .iter()
            .map(|payoff| payoff.rational().cloned())
            .collect::<SourceResult<Vec<_>>>()
    })?;
    let discount = if let Horizon::Discounted(discount) = rules.horizon {
        Some(discount)
    } else {
        None
    };
    let perfect = match &discount {
        Some(discount) if players.len() == 2 => {
            Some(perfect_payoffs(&rules.stage, discount, control)?)
        }
        _ => None,
    };
    let cycle = target
        .as_ref()
        .map(|target| cycle(&rules.stage, target, control))
        .transpose()?
        .flatten();
    let folk = Folk::new(&rules.stage, control)?;
    let name = call.game()?.name().into();
    let answer = Arc::new(Answer {
        name,
        stage: rules.stage,
        folk,
        discount,
        perfect,
        target,
        cycle,
    });

    let punishments = answer.punishments();
    let mut record = Record::new()
        .with("minmax", Value::by_player(&players, punishments.values()))
        .with("punishments", punishments.joint());
    if players.len() > 2 {
        record = record.with("bounds", punishments.bounds());
    }
    for (field, (_, corners)) in ["feasible", "enforceable", "spe"]
        .into_iter()
        .zip(answer.regions())
    {
        record = record.with(
            field,
            Value::list(
                corners
                    .into_iter()
                    .map(|corner| Value::by_player(&players, corner)),
            ),
        );
    }
    if answer.target.is_some() {
        let listed = answer.clone();
        record = record
            .with("holds", answer.holds())
            .with(
                "decided",
                !matches!(answer.verdict(), Some(Verdict::Undecided(_))),
            )
            .lazy("cycle", move |_| listed.rounds());
        if answer
            .cycle
            .iter()
            .flatten()
            .any(|(_, rounds)| *rounds > 10_000.into())
        {
            record = record.on_request("cycle");
        }
    }
    let method = if answer.perfect.is_some() {
        "Abreu and Sannikov's operator"
    } else {
        "linear programming"
    };
    let explained = answer.clone();
    let drawn = answer.clone();
    Ok(record
        .with("exact", answer.is_exact())
        .with("method", method)
        .explained(move |cx, style| explained.working(style, &cx.control))
        .drawn(move |_, style| drawn.figure(style))
        .printed(move |_, style| Ok(answer.page(style))))
}
