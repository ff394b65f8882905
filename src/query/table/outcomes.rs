//! `expected`, `best_response` and `pareto`.

use itertools::Itertools;

use super::{Subject, abridged, accuracy, solved};
use crate::diagnostic::{SourceResult, counted};
use crate::runtime::call::Call;
use crate::runtime::catalogue::{Field, Query, Shape};
use crate::runtime::eval::{Context, Game};
use crate::runtime::value::{Page, Record, Value};
use selten_math::Rational;
use selten_solve::table::pareto_frontier;
use selten_verify::table as check;

/// An outcome with more plays than this is computed only when it is named.
const WRITTEN_PLAYS: usize = 10_000;

pub(super) const PARETO: Query = Query {
    name: "pareto",
    help: "The outcomes than which no other is as good for everyone and better for someone.",
    example: "pareto of bimatrix([[-1, -3], [0, -2]], [[-1, 0], [-3, -2]])",
    fields: &[
        Field::new(
            "outcomes",
            Shape::List(&Shape::Any),
            "the efficient tuples of actions, in the game's order",
        ),
        Field::EXACT,
        Field::METHOD,
    ],
    ..Query::BLANK
};

/// The distribution over plays.
pub(super) fn outcome(
    cx: &Context,
    game: &Game,
    subject: &Subject,
    profile: &[Vec<Rational>],
) -> SourceResult<Value> {
    let play = |(cell, chance)| {
        cx.tick()
            .map(|()| (Value::play(game, subject.actions_at(cell)), chance))
    };
    subject
        .table
        .product_distribution(profile)
        .map(play)
        .collect::<SourceResult<Vec<_>>>()
        .map(Value::map)
}

pub(super) fn expected(call: &Call) -> SourceResult<Record> {
    let subject = Subject::of(call)?;
    let game = call.game()?.clone();
    let profile = subject.read_profile(call, None)?;
    let payoffs = check::expected(&subject.table, &profile, call.control())?;
    let record = Record::new()
        .with("payoffs", subject.by_player(&payoffs))
        .lazy("outcome", {
            let subject = subject.clone();
            let profile = profile.clone();
            move |cx| outcome(cx, &game, &subject, &profile)
        });
    let plays = subject.table.product_distribution(&profile).len();
    let record = if plays > WRITTEN_PLAYS {
        record.on_request("outcome")
    } else {
        record
    };
    let given = profile.clone();
    let record = subject.explained(record, move |working| {
        working.action_payoffs(0..given.len(), &given)
    });
    Ok(solved(record, "summation").printed(move |_, style| {
        let mut page = Page::new(format!(
            "Expected {}s in {} ({})",
            style.unit(),
            subject.name,
            accuracy(style)
        ));
        let row = |player: usize| {
            vec![
                subject.mix_text(style, player, &profile[player]),
                style.payoff(&payoffs[player]),
            ]
        };
        subject.tabulate(&mut page, style, &["plays", style.unit()], row);
        Ok(page)
    }))
}

pub(super) fn best_response(call: &Call) -> SourceResult<Record> {
    let subject = Subject::of(call)?;
    let player = call.player()?;
    let is_alone = subject.players.len() == 1 && !call.has("profile");
    let profile = if is_alone {
        vec![Vec::new()]
    } else {
        subject.read_profile(call, Some(player))?
    };
    let (best, payoff) = check::best_responses(&subject.table, player, &profile, call.control())?;
    let names = subject.table.actions(player);
    let record = Record::new()
        .with(
            "actions",
            Value::list(best.iter().map(|&action| &names[action])),
        )
        .with("strategy", &names[best[0]])
        .with("payoff", &payoff);
    let given = profile.clone();
    let record = subject.explained(record, move |working| {
        working.action_payoffs(player..player + 1, &given)
    });
    let record = subject.drawn(record, |subject, style| {
        subject.responses(style, &[], std::iter::empty())
    });
    Ok(solved(record, "summation").printed(move |cx, style| {
        let names = subject.table.actions(player);
        let who = &subject.players[player];
        let unit = style.unit();
        let actions = abridged(style, best.iter().map(|&action| &names[action]));
        let verb = if best.len() == 1 {
            "response is"
        } else {
            "responses are"
        };
        let name = &subject.name;
        let amount = style.payoff(&payoff);
        let mut page = Page::new(format!(
            "In {name}, {who}'s best {verb} {actions}, with {unit} {amount} ({})",
            accuracy(style)
        ));
        if names.len() <= style.rows() {
            let payoffs = check::action_payoffs(&subject.table, player, &profile, &cx.control)?;
            let mark = |own: &Rational| if *own == payoff { "best" } else { "" }.into();
            let rows = names
                .iter()
                .zip(&payoffs)
                .map(|(action, own)| vec![action.to_string(), style.payoff(own), mark(own)]);
            page.table(vec![String::new(), unit.into()], rows);
        }
        Ok(page)
    }))
}

pub(super) fn pareto(call: &Call) -> SourceResult<Record> {
    let subject = Subject::of(call)?;
    let cells = pareto_frontier(&subject.table, call.control())?;
    let record = Record::new().lazy("outcomes", {
        let subject = subject.clone();
        let cells = cells.clone();
        move |_| {
            Ok(Value::list(
                cells.iter().map(|&cell| subject.cell_value(cell)),
            ))
        }
    });
    let explained = cells.clone();
    let drawn = cells.clone();
    let record = subject.explained(record, move |working| {
        working.improvements(&explained);
        Ok(())
    });
    let record = subject.drawn(record, move |subject, style| {
        subject.region(
            style,
            None,
            &drawn
                .iter()
                .map(|&cell| subject.table.payoffs_at(cell))
                .unique()
                .collect::<Vec<_>>(),
        )
    });
    Ok(solved(record, "sorting").printed(move |_, style| {
        let count = counted(cells.len(), "Pareto-efficient outcome");
        let shown = cells.len().min(style.rows());
        let mut page = Page::new(format!(
            "{} has {count} (among pure outcomes, {})",
            subject.name,
            accuracy(style)
        ));
        let header = subject
            .players
            .iter()
            .map(ToString::to_string)
            .chain([format!("{}s", style.unit())]);
        let row = |&cell: &usize| {
            subject
                .actions_at(cell)
                .map(ToString::to_string)
                .chain([style.payoffs(subject.table.payoffs_at(cell))])
                .collect()
        };
        page.table(header.collect(), cells[..shown].iter().map(row))
            .rest(shown, cells.len(), "");
        Ok(page)
    }))
}
