//! `qre`: logit equilibria of tables, families and trees.

mod blocks;
mod branch;
mod fit;
mod start;
mod verify;

use crate::bail;
use crate::diagnostic::SourceResult;
use crate::query::common::needs::PERFECT_RECALL;
use crate::query::common::records::COSTS;
use crate::query::common::records::PAYOFFS;
use crate::query::common::records::STRATEGIES;
use crate::query::repeated::LAST_ROUND;
use crate::runtime::call::Call;
use crate::runtime::catalogue::Area;
use crate::runtime::catalogue::Case;
use crate::runtime::catalogue::Condition::{self, Asks, Needs};
use crate::runtime::catalogue::Field;
use crate::runtime::catalogue::Query;
use crate::runtime::catalogue::QueryOption;
use crate::runtime::catalogue::Shape;
use crate::runtime::catalogue::Word;
use crate::runtime::eval::Kind;
use crate::runtime::value::Value;
use selten_math::Rational;

const FINITE: &[Kind] = &[Kind::Table, Kind::Tree, Kind::Repeated];
const IS_FINITE: Condition = Needs(&LAST_ROUND);
const REMEMBERS: Condition = Needs(&PERFECT_RECALL);

const LAMBDA: QueryOption = QueryOption::new(
    "lambda",
    Shape::Number,
    "how sharply players favour better actions; 0 is not at all",
);

pub static AREA: Area = Area {
    queries: &[Query {
        name: "qre",
        help: "The logit quantal response equilibrium at one λ, or the whole branch and the Nash equilibrium at its end. In a tree, play is logit at each information set.",
        example: "qre of bimatrix([[4, 0], [3, 3]], [[4, 3], [0, 3]]) lambda=1",
        options: &[
            LAMBDA,
            QueryOption::new("start", Shape::Any, "with `lambda=`: a profile from which the equilibrium is reached, perhaps off the main branch"),
            QueryOption::new("data", Shape::Any, "counts of play, shaped like a profile, to which λ is fitted"),
        ],
        fields: &[
            STRATEGIES,
            PAYOFFS,
            COSTS,
            Field::new("limit", Shape::Profile, "without `lambda=`: the end of the branch, which `strategies` also is"),
            Field::new("converged", Shape::Truth, "without `lambda=`: whether floats could follow the branch until it settled"),
            Field::new("branch", Shape::List(&Shape::Record(&[Field::new("lambda", Shape::Number, "λ at this point"), STRATEGIES])), "the points that were followed, from λ = 0"),
            Field::new("lambda", Shape::Number, "with `data=`: the λ on the main branch that fits best"),
            Field::new("log_likelihood", Shape::Number, "with `data=`: the sum of count × ln(probability)"),
            Field::EXACT,
            Field::METHOD,
        ],
        ..Query::BLANK
    }],
    cases: &[
        Case::new("qre", FINITE, branch::answer).honouring(&["lambda"]).provided(&[IS_FINITE, REMEMBERS]),
        Case::new("qre", FINITE, start::answer).honouring(&["lambda", "start"]).provided(&[Asks(&["start"]), Asks(&["lambda"]), IS_FINITE, REMEMBERS]),
        Case::new("qre", FINITE, fit::answer).honouring(&["data"]).provided(&[Asks(&["data"]), IS_FINITE, REMEMBERS]),
        Case::new("verify", FINITE, verify::answer)
            .honouring(&["profile", "epsilon"])
            .words(&[Word::new("qre", "a logit equilibrium at `lambda=`; `epsilon=` is then the error that a probability may have")])
            .options(&[LAMBDA])
            .provided(&[Asks(&["qre"]), Asks(&["lambda"]), IS_FINITE, REMEMBERS]),
    ],
    ..Area::EMPTY
};

fn read_lambda(call: &Call) -> SourceResult<Option<Rational>> {
    let lambda = call.read("lambda", Value::rounded)?;
    if lambda.as_ref().is_some_and(Rational::is_negative) {
        bail!(call.span_of("lambda") => "`lambda` cannot be negative: at 0, every action is equally likely");
    }
    Ok(lambda)
}
