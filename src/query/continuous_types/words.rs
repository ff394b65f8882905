//! Strategies in formulas, in words.

use itertools::Itertools;

use crate::diagnostic::SourceResult;
use crate::query::continuous::formulas::system_text;
use crate::query::continuous::profiles::action_value;
use crate::runtime::eval::Context;
use crate::runtime::value::{Page, Style};
use selten_game::continuous::{Continuous, Decision, Range, Seen, variable};
use selten_game::continuous_types::{Numerical, Profile, Quadrature, Run, Schedule};
use selten_math::elementary::Point;
use selten_math::piecewise::Regions;
use selten_math::polynomial::Formula;
use selten_math::{Control, Real};

/// The letters for a player's own type, of which the first that names no move is used.
const TYPE_LETTERS: [&str; 4] = ["t", "v", "θ", "τ"];

/// At how many sets a strategy without formulas is shown.
const SAMPLE_ROWS: usize = 5;

/// Words for one profile.
pub struct Words<'a> {
    pub game: &'a Continuous,
    pub profile: &'a Profile,
    pub style: &'a Style,
}

/// What a player's own type is called in their strategy.
pub fn type_letter(game: &Continuous) -> &'static str {
    let is_free = |letter: &&str| game.decisions.iter().all(|own| own.name != *letter);
    TYPE_LETTERS.into_iter().find(is_free).unwrap_or("type")
}

/// By variable, as they are written in a player's strategy. Moves that share a name on one play are numbered.
pub fn names_for(game: &Continuous, player: usize) -> Vec<String> {
    let namesakes_before = |decision: usize| {
        let before = game
            .paths_to(decision)
            .concat()
            .into_iter()
            .map(|step| step.0);
        let name = &game.decisions[decision].name;
        before
            .filter(|&own| game.decisions[own].name == *name)
            .unique()
            .count()
    };
    let turns = Vec::from_iter((0..game.decisions.len()).map(namesakes_before));
    let is_repeated = |name: &str| {
        game.decisions
            .iter()
            .zip(&turns)
            .any(|(own, &turn)| own.name == name && turn > 0)
    };
    let names = game
        .decisions
        .iter()
        .zip(&turns)
        .map(|(own, turn)| match own.range {
            Range::Draw { is_type: true, .. } if own.player == player => type_letter(game).into(),
            _ if is_repeated(&own.name) => format!("{}({})", own.name, turn + 1),
            _ => own.name.clone(),
        });
    std::iter::once(String::new()).chain(names).collect()
}

impl Words<'_> {
    /// With the constants after the game's variables.
    pub fn names(&self, player: usize) -> Vec<String> {
        let mut names = names_for(self.game, player);
        let constants = self.profile.constants.iter();
        names.extend(constants.map(|own| format!("({})", self.style.number(own))));
        names
    }

    /// A number if it is one.
    pub fn formula(&self, formula: &Formula, player: usize) -> String {
        let mut variables = formula.variables().into_iter();
        let constants = Point {
            values: &|own| self.profile.constant_or_zero(own),
            control: &Control::default(),
        };
        if variables.all(|own| self.profile.constant(own).is_some())
            && let Ok(Some(number)) = constants.value(formula)
        {
            return self.style.number(number);
        }
        let names = self.names(player);
        formula.text(&Vec::from_iter(names.iter().map(String::as_str)))
    }

    /// `Buy`, `3 - t/2` or `{Buy: 1/3, Wait: 2/3}`.
    fn actions(&self, own: &Decision, actions: &[(Formula, Formula)]) -> String {
        let text = |action: &Formula| match (own.actions(), action.as_constant()) {
            (Some(_), Some(number)) => action_value(own, &number.into()).to_string(),
            _ => self.formula(action, own.player),
        };
        if let [(only, _)] = actions {
            return text(only);
        }
        let odds = |odds: &Formula| self.formula(odds, own.player);
        let mut parts = actions
            .iter()
            .map(|own| format!("{}: {}", text(&own.0), odds(&own.1)));
        format!("{{{}}}", parts.join(", "))
    }

    /// `Give up to 2/3, then Shirk`, or `q = 3 - t if t ≤ 3, else 0`.
    pub fn schedule(&self, schedule: &Schedule) -> String {
        let own = &self.game.decisions[schedule.decision];
        let names = self.names(own.player);
        let along = schedule.variable.unwrap_or(0);
        let is_draw = along > 0 && self.game.decisions[along - 1].law().is_some();
        let is_partition = own.actions().is_some() && is_draw;
        let mut parts = Vec::new();
        for (place, run) in schedule.runs.iter().enumerate() {
            let action = self.actions(own, &run.actions);
            let end = run
                .high
                .as_ref()
                .filter(|_| place + 1 < schedule.runs.len());
            let then = if place > 0 { "then " } else { "" };
            parts.push(match end.map(|end| self.style.number(end)) {
                Some(end) if is_partition => format!("{then}{action} up to {end}"),
                Some(end) => format!("{action} if {} ≤ {end}", names[along]),
                None if is_partition || place == 0 => format!("{then}{action}"),
                None => format!("else {action}"),
            });
        }
        match (own.actions(), &parts[..]) {
            (_, []) => "as below".into(),
            (None, _) => format!(
                "{} = {}",
                names[variable(schedule.decision)],
                parts.join(", ")
            ),
            (Some(_), [only]) if is_partition => format!("always {only}"),
            _ => parts.join(", "),
        }
    }

    /// `Buyer, having seen t, first`.
    pub fn mover(&self, decision: usize) -> String {
        let own = &self.game.decisions[decision];
        let who = &self.game.players[own.player];
        let names = self.names(own.player);
        let mut seen = own.seen.iter().map(|seen| match seen {
            Seen::Label(label) => label.to_string(),
            Seen::Number(earlier) => names[variable(*earlier)].clone(),
        });
        match own.seen.is_empty() {
            true => who.to_string(),
            false => format!("{who}, having seen {}", seen.join(", ")),
        }
    }

    /// What a player does on the path.
    pub fn player(&self, schedules: &[Schedule], player: usize) -> String {
        let own = schedules.iter();
        let own =
            Vec::from_iter(own.filter(|own| self.game.decisions[own.decision].player == player));
        let mut parts = own.iter().map(|schedule| {
            let labels = self.game.decisions[schedule.decision]
                .labels_seen()
                .join(", ");
            match labels.is_empty() || self.game.decisions_of(player).count() == 1 {
                true => self.schedule(schedule),
                false => format!("{labels}: {}", self.schedule(schedule)),
            }
        });
        parts.join("; ")
    }

    /// How a player's strategy prints as a function.
    pub fn function(&self, schedules: &[Schedule], player: usize) -> String {
        let decisions = Vec::from_iter(self.game.decisions_of(player));
        let only = schedules.iter().find(|own| decisions == [own.decision]);
        let plain = only.filter(|own| {
            self.game.decisions[own.decision].seen.len() == 1 && !own.runs.is_empty()
        });
        let Some((schedule, along)) = plain.and_then(|own| Some((own, own.variable?))) else {
            return format!("seen => {}'s reply", self.game.players[player]);
        };
        let own = &self.game.decisions[schedule.decision];
        let name = &self.names(player)[along];
        let mut text = format!("{name} => ");
        for (place, run) in schedule.runs.iter().enumerate() {
            let action = self.actions(own, &run.actions);
            text += &match run
                .high
                .as_ref()
                .filter(|_| place + 1 < schedule.runs.len())
            {
                Some(end) => format!(
                    "if {name} <= {} then {action} else ",
                    self.style.number(end)
                ),
                None => action,
            };
        }
        text
    }

    /// `0 < t < 1/2`.
    fn run(&self, run: &Run, name: &str) -> String {
        let end = |end: &Option<Real>| end.as_ref().map(|end| self.style.number(end));
        match (end(&run.low), end(&run.high)) {
            (Some(low), Some(high)) => format!("for {low} ≤ {name} ≤ {high}"),
            (Some(low), None) => format!("for {name} ≥ {low}"),
            (None, Some(high)) => format!("for {name} ≤ {high}"),
            (None, None) => "always".into(),
        }
    }

    /// The rows of a strategy without formulas, which tell what it does at a few sets.
    fn sample_rows(
        &self,
        cx: &Context,
        decision: usize,
        numerical: &Numerical,
        who: &str,
    ) -> SourceResult<Vec<Vec<String>>> {
        let own = &self.game.decisions[decision];
        let names = self.names(own.player);
        let quadrature = Quadrature {
            game: self.game,
            profile: self.profile,
            control: &cx.control,
        };
        let mut rows = vec![vec![
            who.into(),
            format!("{} is {}", own.name, numerical.text),
            "such as".into(),
        ]];
        for situation in quadrature.situations(decision, &[], SAMPLE_ROWS)? {
            let moves = quadrature.moves(&situation)?.into_iter();
            let mut actions = moves.map(|(action, _)| match own.actions() {
                Some(_) => action_value(own, &action.into()).to_string(),
                None => self.style.number(action),
            });
            let mut seen = own
                .numbers_seen()
                .zip(situation.seen)
                .map(|(earlier, value)| {
                    format!("{} {}", names[variable(earlier)], self.style.number(value))
                });
            let action = format!("{} {}", own.name, actions.join(" or "));
            rows.push(vec![
                String::new(),
                action,
                format!("at {}", seen.join(", ")),
            ]);
        }
        Ok(rows)
    }

    /// The whole strategy at a decision, a row for each case: who has seen what, the action, and where it is taken.
    pub fn rows(&self, cx: &Context, decision: usize) -> SourceResult<Vec<Vec<String>>> {
        let own = &self.game.decisions[decision];
        let strategy = &self.profile.strategies[decision];
        let names = self.names(own.player);
        let who = self.mover(decision) + ":";
        let row = |actions: &[(Formula, Formula)], place: String| {
            let name = own.interval().map_or(String::new(), |_| {
                format!("{} = ", names[variable(decision)])
            });
            vec![who.clone(), name + &self.actions(own, actions), place]
        };

        if let Some(numerical) = &strategy.numerical {
            return self.sample_rows(cx, decision, numerical, &who);
        }

        // In one variable the cases are intervals, and those that act alike are joined.
        let domain = self.game.seen_domain(decision)?;
        let regions = strategy.cases.iter().map(|case| case.region.occurring());
        let tested = Vec::from_iter(
            regions
                .flatten()
                .filter(|&k| self.profile.constant(k).is_none())
                .unique(),
        );
        if tested.len() <= 1 {
            let along = tested
                .first()
                .copied()
                .or(own.numbers_seen().next().map(variable));
            let along = along.unwrap_or(0);
            let constants = Point {
                values: &|own| self.profile.constant_or_zero(own),
                control: &cx.control,
            };
            let mut within = domain.clone().take_linked(&[along]);
            if within.occurring().len() > 1 {
                within = Default::default();
            }
            let runs = strategy.runs(along, &[within], &constants)?;
            let has_points = strategy
                .cases
                .iter()
                .any(|case| !case.region.zero.is_empty());
            if !runs.is_empty() && (!has_points || runs.len() > 1) {
                let place = |run: &Run| match runs.len() == 1 && tested.is_empty() {
                    true => "always".into(),
                    false => self.run(run, &names[along]),
                };
                return Ok(runs
                    .iter()
                    .map(|run| row(&run.actions, place(run)))
                    .collect());
            }
        }

        let names = Vec::from_iter(names.iter().map(String::as_str));
        let mut rows = Vec::new();
        let mut regions = Regions::new(&cx.control);
        let draws = own
            .numbers_seen()
            .filter(|&seen| self.game.decisions[seen].law().is_some());
        regions.generic = draws.map(variable).collect();
        for case in &strategy.merged(&domain, &regions)?.cases {
            let region = regions.beyond(&case.region, &domain)?;
            let place = match system_text(&region, &names, self.style) {
                text if text.is_empty() => "always".into(),
                text => format!("if {text}"),
            };
            rows.push(row(&[(case.action.clone(), case.odds.clone())], place));
        }
        Ok(rows)
    }
}

/// The whole strategies at some decisions.
pub fn print_strategies(
    cx: &Context,
    words: &Words,
    decisions: impl Iterator<Item = usize>,
    page: &mut Page,
) -> SourceResult<()> {
    let mut rows = Vec::new();
    for decision in decisions {
        rows.extend(words.rows(cx, decision)?);
    }
    let count = rows.len();
    rows.truncate(words.style.rows());
    page.table(Vec::new(), rows)
        .rest(words.style.rows(), count, "rows");
    Ok(())
}
