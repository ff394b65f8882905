//! `equilibria maximize=` and `minimize=`.
//!
//! With two players, a linear function of the payoffs is best at a corner of the set of equilibria. So whichever
//! query lists the corners is asked, and the best of them is picked.

use std::sync::Arc;

use super::lists::List;
use super::objective::{self, Objective};
use super::{Subject, accuracy, equilibria};
use crate::diagnostic::{SourceResult, Status};

use crate::query::common::profile::{Choices, Profile};
use crate::runtime::call::Call;
use crate::runtime::catalogue::Condition::{Asks, Delegates, WordsNeed};
use crate::runtime::catalogue::{Case, Field, Lack, Need, Shape};
use crate::runtime::eval::{Context, Game, Kind};
use crate::runtime::value::{Page, Record, Value};
use selten_math::Rational;
use selten_math::linear::dot;
use selten_solve::bimatrix::{Optimality, best_by_milp};
use selten_solve::set::{EquilibriumSet, Reason};

pub(super) const SELECT: Case = Case::new("equilibria", &[Kind::Table, Kind::Tree], select)
    .honouring(&["one", "pure", "symmetric", "undominated", "outcomes"])
    .words(equilibria::WORDS)
    .options(objective::OPTIONS)
    .methods(&["enumeration", "milp"])
    .fields(&[
        Field::new(
            "optimal",
            Shape::Truth,
            "with `maximize=` or `minimize=`: true only if no equilibrium is better",
        ),
        Field::new("objective", Shape::Number, "the value of that function"),
    ])
    .provided(&[
        Asks(&["maximize", "minimize"]),
        super::ONE_OBJECTIVE,
        Delegates(listing_call),
        WordsNeed(&["milp"], &PLAIN_BIMATRIX),
    ]);

const PLAIN_BIMATRIX: Need = Need {
    what: "a table of two players and no word but `one`",
    lack: |call| Ok((!fits_milp(call)?).then(|| Lack::new("this call is not of that kind"))),
    instead: &[],
};

fn fits_milp(call: &Call) -> SourceResult<bool> {
    let is_bimatrix = call.game()?.kind(&call.cx)? == Kind::Table && call.players()?.len() == 2;
    Ok(is_bimatrix && call.words().all(|word| word == "one"))
}

/// The call that lists the equilibria to choose among.
fn listing_call(call: &Call) -> SourceResult<Call> {
    Ok(call.again(
        &call.cx,
        call.game()?.clone(),
        &["maximize", "minimize", "method", "one"],
    ))
}

/// The equilibria to choose among, and why a better one may be missing.
struct Candidates {
    all: Record,
    doubt: Option<&'static str>,
}

fn select(call: &Call) -> SourceResult<Record> {
    let objective = Objective::of(call)?;
    let candidates = match call.method() {
        Some("milp") => by_milp(call, &objective)?,
        Some(_) => by_enumeration(call)?,
        None => match by_enumeration(call) {
            Err(error) if error.status == Status::Limit && fits_milp(call)? => {
                by_milp(call, &objective)?
            }
            other => other?,
        },
    };
    choose(call, candidates, objective)
}

fn by_enumeration(call: &Call) -> SourceResult<Candidates> {
    let all = listing_call(call)?.answer()?;
    let holds = |field| all.get(&call.cx, field)?.truth();
    let doubt = match () {
        _ if !holds("complete")? => {
            Some("the list of equilibria that it was chosen from is not complete")
        }
        _ if !holds("finite")? && call.players()?.len() > 2 => {
            Some("a better one may lie inside a continuum")
        }
        _ => None,
    };
    Ok(Candidates { all, doubt })
}

fn by_milp(call: &Call, objective: &Objective) -> SourceResult<Candidates> {
    let subject = Subject::of(call)?;
    let (best, optimality) = best_by_milp(&subject.table, &objective.weights(), call.control())?;
    let list = List {
        game: call.game()?.clone(),
        subject,
        set: EquilibriumSet::isolated(vec![best]).with_completeness(Reason::BestSought),
        notes: Vec::new(),
    };
    let all = list.record(call, "milp")?;
    let doubt = match optimality {
        Optimality::Proved => None,
        Optimality::Likely => Some("the search that found none better was in floats"),
        Optimality::Unknown => Some("the search for a better one did not finish"),
    };
    Ok(Candidates { all, doubt })
}

fn choose(
    call: &Call,
    Candidates { all, doubt }: Candidates,
    objective: Objective,
) -> SourceResult<Record> {
    let cx = call.cx.unstoppable();
    let weights = objective.weights();
    let mut listed = Vec::new();
    for entry in all.get(&cx, "equilibria")?.items()?.iter() {
        let Value::Record(entry) = entry else {
            continue;
        };
        let payoffs = entry.get(&cx, "payoffs")?;
        let rounded = payoffs
            .items()?
            .iter()
            .map(Value::rounded)
            .collect::<SourceResult<Vec<Rational>>>()?;
        listed.push((dot(&weights, &rounded), entry.clone(), payoffs, rounded));
    }
    let Some((worth, best, payoffs, rounded)) = listed.iter().rev().max_by_key(|(worth, ..)| worth)
    else {
        return Ok(all.with("optimal", false));
    };
    let is_rational = |payoffs: &Value| {
        payoffs
            .items()
            .is_ok_and(|all| all.iter().all(|payoff| payoff.rational().is_ok()))
    };
    let size = |payoffs: &[Rational]| {
        weights
            .iter()
            .zip(payoffs)
            .map(|(weight, payoff)| (weight * payoff).abs())
            .sum::<Rational>()
    };
    // Irrational payoffs are compared to twelve digits, so a rival within ten may be the better one.
    let is_close = |(other, _, own, near): &(Rational, _, Value, Vec<Rational>)| {
        own != payoffs
            && !(is_rational(own) && is_rational(payoffs))
            && (worth - other) * Rational::from(10).pow(10) <= size(near) + size(rounded)
    };
    let doubt = doubt.or(listed
        .iter()
        .any(is_close)
        .then_some("another is too close to tell apart"));
    let ties = listed.iter().filter(|(other, ..)| other == worth).count();
    let complete = doubt.is_none() && ties == 1 && all.get(&cx, "complete")?.truth()?;
    let exact = all.get(&cx, "exact")?.truth()? && is_rational(payoffs);
    let value = objective.at(rounded);

    let chosen = Arc::new((**best).clone().with("component", 1usize));
    let name = call.game()?.name().to_string();
    let noun = equilibria::noun(call);
    let member = chosen.clone();
    let game = call.game()?.clone();
    let mut record = Record::new();
    if let Some(working) = all.working() {
        let all = all.clone();
        record = record.explained(move |cx, style| {
            let mut page = working(cx, style)?;
            page.gap()
                .append(all.page(cx, style).transpose()?.unwrap_or_default());
            Ok(page)
        });
    }
    Ok(record
        .with("equilibria", Value::list([Value::Record(chosen.clone())]))
        .with("count", 1usize)
        .with("finite", true)
        .with("components", 1usize)
        .with("payoffs", Value::list([payoffs]))
        .with(
            "objective",
            if exact {
                Value::from(value)
            } else {
                value.to_f64().into()
            },
        )
        .with("optimal", doubt.is_none() && !game.is_rounded())
        .with("complete", complete)
        .with("exact", exact)
        .with("method", all.get(&cx, "method")?)
        .with_members(move |cx, profile| {
            is_same_profile(cx, &game, profile, &Value::Record(member.clone()))
        })
        .printed(move |cx, style| {
            let accuracy = if exact {
                accuracy(style)
            } else {
                "approximate"
            };
            let proof = doubt.map_or("proved best".into(), |doubt| {
                format!("not proved best: {doubt}")
            });
            let mut page = Page::new(format!(
                "The {noun} of {name} with {} ({accuracy}; {proof})",
                objective.text(style)
            ));
            page.append(
                chosen
                    .page(cx, style)
                    .unwrap_or_else(|| Ok(Page::default()))?,
            );
            if ties > 1 {
                page.gap().line(format!(
                    "It is the first of {ties} listed equilibria that are equally good."
                ));
            }
            Ok(page)
        }))
}

fn is_same_profile(cx: &Context, game: &Game, given: &Value, whole: &Value) -> SourceResult<bool> {
    let choices: Arc<dyn Choices> = if game.kind(cx)? == Kind::Table {
        game.table(cx)?
    } else {
        game.tree(cx)?
    };
    let given = Profile::read(cx, &*choices, given)?;
    let whole = Profile::read(cx, &*choices, whole)?;
    for player in 0..choices.players().len() {
        for set in 0..choices.set_count(player) {
            if given.require(&*choices, player, set)? != whole.require(&*choices, player, set)? {
                return Ok(false);
            }
        }
    }
    Ok(true)
}
