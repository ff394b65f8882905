//! `equilibria maximize=` and `minimize=`.
//!
//! With two players, a linear function of the payoffs is best at a corner of the set of equilibria. So whichever
//! query lists the corners is asked, and the best of them is picked.

use super::lists::List;
use super::objective::{self, Objective};
use super::{Subject, accuracy, equilibria};
use crate::diagnostic::{SourceResult, Status};
use crate::query::common::profile::{Choices, Profile};
use crate::query::common::sure_play::with_shared_play;
use crate::runtime::call::Call;
use crate::runtime::catalogue::Condition::{Asks, Delegates, WordsNeed};
use crate::runtime::catalogue::{Case, Field, Lack, Need, Shape};
use crate::runtime::eval::{Context, Game, Kind};
use crate::runtime::value::{Page, Record, Style, Value};
use selten_math::Rational;
use selten_math::linear::dot;
use selten_solve::bimatrix::{Optimality, best_by_milp};
use selten_solve::set::{EquilibriumSet, Reason};
use std::sync::Arc;

pub const FIELDS: &[Field] = &[
    Field::new(
        "optimal",
        Shape::Truth,
        "with `maximize=` or `minimize=`: true only if no equilibrium is better",
    ),
    Field::new("objective", Shape::Number, "the value of that function"),
];

pub const INCOMPLETE: &str = "the list of equilibria that it was chosen from is not complete";
pub const INSIDE_A_CONTINUUM: &str = "a better one may lie inside a continuum";

pub(super) const SELECT: Case = Case::new("equilibria", &[Kind::Table, Kind::Tree], select)
    .honouring(&["one", "pure", "symmetric", "undominated", "outcomes"])
    .words(equilibria::WORDS)
    .options(objective::OPTIONS)
    .methods(&["enumeration", "milp"])
    .fields(FIELDS)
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
pub fn listing_call(call: &Call) -> SourceResult<Call> {
    Ok(call.again(
        &call.cx,
        call.game()?.clone(),
        &["maximize", "minimize", "method", "one"],
    ))
}

/// The equilibria to choose among, and why a better one may be missing.
pub struct Candidates {
    pub all: Record,
    pub doubt: Option<&'static str>,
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
        _ if !holds("complete")? => Some(INCOMPLETE),
        _ if !holds("finite")? && call.players()?.len() > 2 => Some(INSIDE_A_CONTINUUM),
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

/// A listed equilibrium, and what it is worth to the objective.
struct Scored {
    entry: Arc<Record>,
    payoffs: Value,
    /// Irrational payoffs keep twelve digits.
    rounded: Vec<Rational>,
    worth: Rational,
}

impl Scored {
    fn all(cx: &Context, list: &Record, weights: &[Rational]) -> SourceResult<Vec<Scored>> {
        let mut all = Vec::new();
        for entry in list.get(cx, "equilibria")?.items()?.iter() {
            let Value::Record(entry) = entry else {
                continue;
            };
            let payoffs = entry.get(cx, "payoffs")?;
            let rounded: SourceResult<Vec<Rational>> =
                payoffs.items()?.iter().map(Value::rounded).collect();
            let rounded = rounded?;
            all.push(Scored {
                entry: entry.clone(),
                worth: dot(weights, &rounded),
                payoffs,
                rounded,
            });
        }
        Ok(all)
    }

    fn is_rational(&self) -> bool {
        let items = self.payoffs.items();
        items.is_ok_and(|all| all.iter().all(|payoff| payoff.rational().is_ok()))
    }

    /// Whether rounding may have put a rival behind: it is within ten digits.
    fn is_close_to(&self, rival: &Scored, weights: &[Rational]) -> bool {
        if self.payoffs == rival.payoffs || (self.is_rational() && rival.is_rational()) {
            return false;
        }
        let terms = weights
            .iter()
            .zip(&self.rounded)
            .chain(weights.iter().zip(&rival.rounded));
        let size: Rational = terms.map(|(weight, payoff)| (weight * payoff).abs()).sum();
        (&self.worth - &rival.worth) * Rational::from(10).pow(10) <= size
    }
}

/// The equilibrium that was chosen, as it prints.
struct Choice {
    entry: Arc<Record>,
    /// `Nash equilibrium of Battle`.
    title: String,
    objective: Objective,
    is_exact: bool,
    doubt: Option<&'static str>,
    /// How many of those listed are as good, itself included.
    ties: usize,
}

impl Choice {
    fn page(&self, cx: &Context, style: &Style) -> SourceResult<Page> {
        let accuracy = if self.is_exact {
            accuracy(style)
        } else {
            "approximate"
        };
        let proof = match self.doubt {
            Some(doubt) => format!("not proved best: {doubt}"),
            None => "proved best".into(),
        };
        let objective = self.objective.text(style);
        let mut page = Page::new(format!(
            "The {} with {objective} ({accuracy}; {proof})",
            self.title
        ));
        page.append(self.entry.page(cx, style).transpose()?.unwrap_or_default());
        if self.ties > 1 {
            let ties = self.ties;
            page.gap().line(format!(
                "It is the first of {ties} listed equilibria that are equally good."
            ));
        }
        Ok(page)
    }
}

pub fn choose(call: &Call, candidates: Candidates, objective: Objective) -> SourceResult<Record> {
    let Candidates { all, mut doubt } = candidates;
    let cx = call.cx.unstoppable();
    let weights = objective.weights();
    let listed = Scored::all(&cx, &all, &weights)?;
    let Some(best) = listed.iter().rev().max_by_key(|own| &own.worth) else {
        return Ok(all.with("optimal", false));
    };

    if doubt.is_none() && listed.iter().any(|rival| best.is_close_to(rival, &weights)) {
        doubt = Some("another is too close to tell apart");
    }
    let ties = listed.iter().filter(|own| own.worth == best.worth).count();
    let is_complete = doubt.is_none() && ties == 1 && all.get(&cx, "complete")?.truth()?;
    let is_exact = all.get(&cx, "exact")?.truth()? && best.is_rational();
    let value = objective.at(&best.rounded);
    let value = if is_exact {
        Value::from(value)
    } else {
        value.to_f64().into()
    };

    let game = call.game()?.clone();
    let choice = Choice {
        entry: Arc::new((*best.entry).clone().with("component", 1usize)),
        title: format!("{} of {}", equilibria::noun(call), game.name()),
        objective,
        is_exact,
        doubt,
        ties,
    };
    let chosen = Value::Record(choice.entry.clone());
    let record = with_working_of(&all)
        .with("equilibria", Value::list([chosen.clone()]))
        .with("count", 1usize)
        .with("finite", true)
        .with("components", 1usize)
        .with("payoffs", Value::list([&best.payoffs]))
        .with("objective", value)
        .with("optimal", doubt.is_none() && !game.is_rounded())
        .with("complete", is_complete)
        .with("exact", is_exact)
        .with("method", all.get(&cx, "method")?)
        .with_members(move |cx, profile| is_same_profile(cx, &game, profile, &chosen))
        .printed(move |cx, style| choice.page(cx, style));
    Ok(with_shared_play(record))
}

/// An empty record whose working is that of the list, and then the list itself.
fn with_working_of(all: &Record) -> Record {
    let Some(working) = all.working() else {
        return Record::new();
    };
    let all = all.clone();
    Record::new().explained(move |cx, style| {
        let mut page = working(cx, style)?;
        page.gap()
            .append(all.page(cx, style).transpose()?.unwrap_or_default());
        Ok(page)
    })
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
