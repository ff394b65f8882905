//! `level_k`: how players reason in steps.

use super::working::by_action;
use crate::bail;
use crate::diagnostic::At;
use crate::diagnostic::SourceResult;
use crate::picture::{Curve, Figure, Plot, require_legible};
use crate::query::common::phrase::header;
use crate::query::common::profile::Profile;
use crate::query::common::profile::profile_value;
use crate::query::multiplayer::strategic::StrategicGame;
use crate::runtime::call::Call;
use crate::runtime::catalogue::Field;
use crate::runtime::catalogue::Query;
use crate::runtime::catalogue::QueryOption;
use crate::runtime::catalogue::Shape;
use crate::runtime::catalogue::Takes;
use crate::runtime::value::Page;
use crate::runtime::value::Record;
use crate::runtime::value::Sequence;
use crate::runtime::value::Style;
use crate::runtime::value::Value;
use itertools::Itertools;
use selten_game::Label;
use selten_math::Control;
use selten_math::Rational;
use selten_math::Real;
use selten_solve::learning::{Hierarchy, MAX_LEVELS, hierarchy};
use std::sync::Arc;

/// The most players, and the most actions of each, that are drawn.
const MOST_DRAWN: usize = 4;
const MOST_CURVES: usize = 12;

pub const LEVEL_K: Query = Query {
    name: "level_k",
    help: "How players play who reason in steps: each level responds best to the one below it, and splits ties evenly.",
    example: "level_k of bimatrix([[3, 0], [2, 2]], [[0, 3], [2, 0]]) levels=3",
    options: &[
        QueryOption::new("levels", Shape::Count, "the highest level").required(),
        QueryOption::taking(
            "start",
            Takes::Words(&["uniform"]),
            "the profile of level 0, which is uniform for those whom it leaves out",
        ),
        QueryOption::new(
            "tau",
            Shape::Number,
            "the mean of a Poisson cognitive hierarchy, in which a level responds to all those below it",
        ),
    ],
    fields: &[
        Field::new(
            "levels",
            Shape::List(&Shape::Profile),
            "a profile for each level, from level 1 up",
        ),
        Field::new(
            "average",
            Shape::Profile,
            "with `tau=`: how levels 0 to `levels` play together",
        ),
        Field::new(
            "weights",
            Shape::List(&Shape::Number),
            "with `tau=`: the share of each level, from level 0 up",
        ),
        Field::EXACT,
        Field::METHOD,
    ],
    ..Query::BLANK
};

struct Levels {
    name: String,
    game: StrategicGame,
    tau: Option<Rational>,
    found: Hierarchy,
}

pub fn level_k(call: &Call) -> SourceResult<Record> {
    let game = StrategicGame::of(call)?;
    let count = call.require("levels", read_count)?;
    let tau = call.number("tau")?;
    let start = start(call, &game).at(call.span_of("start"))?;
    Sequence::require_room(
        count
            .min(MAX_LEVELS)
            .saturating_mul(start.iter().map(Vec::len).sum()),
    )?;

    let control = call.control();
    let found = hierarchy(
        start,
        count,
        tau.as_ref(),
        |profile| action_payoffs(&game, profile, control),
        control,
    )?;
    let levels = Arc::new(Levels {
        name: call.game()?.name().into(),
        game,
        tau,
        found,
    });

    let profiles = levels.found.levels[1..]
        .iter()
        .map(|profile| levels.value(profile));
    let mut record = Record::new().with("levels", Value::list(profiles));
    if let Some((weights, average)) = &levels.found.population {
        record = record
            .with("average", levels.value(average))
            .with("weights", Value::list(weights));
    }
    let explained = levels.clone();
    let drawn = levels.clone();
    Ok(record
        .with("exact", true)
        .with("method", "best_responses")
        .explained(move |_, style| Ok(explained.working(style)))
        .drawn(move |_, _| drawn.figure())
        .printed(move |_, style| Ok(levels.page(style))))
}

fn read_count(given: &Value) -> SourceResult<usize> {
    match given.count()? {
        0 => bail!("`levels` is at least 1, since level 0 is given"),
        count => Ok(count),
    }
}

fn start(call: &Call, game: &StrategicGame) -> SourceResult<Vec<Vec<Rational>>> {
    let mut mixes = Vec::new();
    for player in 0..game.players().len() {
        let size = game.actions(player).len();
        mixes.push(vec![Rational::new(1, size); size]);
    }
    if let Some(given) = call
        .option("start")
        .filter(|_| !super::options::starts_uniform(call))
    {
        let given = Profile::read(&call.cx, game.choices(), given)?;
        if !given.is_rational() {
            call.note_rounding();
        }
        for (player, mix) in mixes.iter_mut().enumerate() {
            if let Some(own) = given.rational(player, 0) {
                *mix = own;
            }
        }
    }
    Ok(mixes)
}

fn action_payoffs(
    game: &StrategicGame,
    profile: &[Vec<Rational>],
    control: &Control,
) -> SourceResult<Vec<Vec<Rational>>> {
    let (by_group, group_of) = game.action_values(profile, true, control)?;
    Ok(group_of
        .iter()
        .map(|&group| by_group[group].values.clone())
        .collect())
}

impl Levels {
    fn value(&self, profile: &[Vec<Rational>]) -> Value {
        profile_value(self.game.choices(), &|player, _| {
            profile[player].iter().map(Value::from).collect()
        })
    }

    /// A text for each player, or one for all if they are many.
    fn texts(&self, profile: &[Vec<Rational>], style: &Style) -> Vec<String> {
        let texts = profile
            .iter()
            .enumerate()
            .map(|(player, mix)| self.mix_text(player, mix, style));
        if self.game.is_few() {
            texts.collect()
        } else {
            vec![self.game.grouped(texts, style)]
        }
    }

    fn mix_text(&self, player: usize, mix: &[Rational], style: &Style) -> String {
        if mix.len() > 2 && mix.iter().all_equal() {
            return "uniform".into();
        }
        let reals = Vec::from_iter(mix.iter().cloned().map(Real::from));
        super::pages::mix_text(self.game.actions(player), &reals, style)
    }

    fn page(&self, style: &Style) -> Page {
        let name = &self.name;
        let accuracy = if style.is_rounded {
            "approximate"
        } else {
            "exact"
        };
        let mut page = Page::new(match &self.tau {
            Some(tau) => format!(
                "The cognitive hierarchy of {name}, with τ = {} ({accuracy})",
                style.number(tau)
            ),
            None => format!("Level-k play in {name} ({accuracy})"),
        });

        let mut titles = header(["level"]);
        if self.game.is_few() {
            titles.extend(self.game.players().iter().map(Label::to_string));
        } else {
            titles.push("who plays what".into());
        }
        let mut rows = Vec::new();
        for (level, profile) in self.found.levels.iter().enumerate().take(style.rows()) {
            rows.push([vec![level.to_string()], self.texts(profile, style)].concat());
        }
        let shown = rows.len();

        if let Some((weights, average)) = &self.found.population {
            titles.push("share".into());
            for (row, weight) in rows.iter_mut().zip(weights) {
                row.push(style.number(weight));
            }
            rows.push([vec!["average".into()], self.texts(average, style)].concat());
        }
        page.table(titles, rows)
            .rest(shown, self.found.levels.len(), "levels");
        page
    }

    fn working(&self, style: &Style) -> Page {
        let mut page = Page::default();
        page.line(match self.tau {
            Some(_) => "Level k expects each other player to be of level j < k, with odds in proportion to τ^j / j!, and responds best.",
            None => "Level k expects the others to be of level k - 1, and responds best.",
        });

        let mut rows = Vec::new();
        for (payoffs, level) in self.found.payoffs.iter().zip(1usize..) {
            for (player, own) in payoffs.iter().enumerate().take(style.rows() - rows.len()) {
                // The best actions come first, since a long list is cut short.
                let mut ranked = Vec::from_iter(self.game.actions(player).iter().cloned().zip(own));
                ranked.sort_by(|a, b| b.1.cmp(a.1));
                let (actions, paid): (Vec<Label>, Vec<&Rational>) = ranked.into_iter().unzip();
                let paid = paid.into_iter().map(|payoff| style.payoff(payoff));
                rows.push(vec![
                    level.to_string(),
                    self.game.players()[player].to_string(),
                    by_action(&actions, paid),
                ]);
            }
        }
        let count = self.found.payoffs.len() * self.game.players().len();
        let compared = format!("expected {} of each action", style.unit());
        page.gap()
            .table(header(["level", "", &compared]), rows)
            .rest(style.rows(), count, "rows");
        page
    }

    /// For each player, how likely each level is to take the actions that some level above 0 takes.
    fn figure(&self) -> SourceResult<Figure> {
        let levels = &self.found.levels;
        let mut plots = Vec::new();
        for (player, who) in self.game.players().iter().enumerate().take(MOST_DRAWN) {
            let mut curves = Vec::new();
            for (action, name) in self.game.actions(player).iter().enumerate() {
                if levels[1..]
                    .iter()
                    .all(|profile| profile[player][action].is_zero())
                {
                    continue;
                }
                let points = levels
                    .iter()
                    .zip(0..)
                    .map(|(profile, level)| (f64::from(level), profile[player][action].to_f64()));
                curves.push(Curve {
                    name: name.to_string(),
                    points: points.collect(),
                });
            }
            require_legible(curves.len(), MOST_CURVES, "curves")?;
            plots.push(Figure::Plot(Plot {
                axes: ["level".into(), format!("{who}: probability")],
                curves,
                ..Plot::default()
            }));
        }
        Ok(Figure::Several(plots))
    }
}
