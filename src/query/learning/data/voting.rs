//! `regret` of a vote among the experts of `advice`.

use std::sync::Arc;

use super::Forecasts;
use crate::diagnostic::{SourceResult, counted};
use crate::picture::Figure;
use crate::query::common::phrase::header;
use crate::query::learning::answer::Answer;
use crate::query::learning::chart::{Chart, Point};
use crate::query::learning::methods::{LEARNERS, VOTINGS};
use crate::query::learning::{figures, rounds, run, working};
use crate::runtime::call::Call;
use crate::runtime::eval::Context;
use crate::runtime::value::{Page, Record, Style, Value};
use selten_game::Label;
use selten_math::Rational;
use selten_solve::learning::{Ending, Vote, Votes, Voting};

/// The rounds that are printed, unless everything is asked for.
const ROUNDS_SHOWN: usize = 20;
/// After the round's number, on the page and in the file.
const COLUMNS: [&str; 5] = [
    "prediction",
    "outcome",
    "mistakes",
    "best expert's mistakes",
    "bound",
];

pub fn is_vote(call: &Call) -> SourceResult<bool> {
    let is_advice = call.subject.downcast::<Forecasts>().is_some();
    let has_learner = call
        .option("method")
        .is_some_and(|word| LEARNERS.contains(word));
    Ok(is_advice && !has_learner && !call.has("played"))
}

pub fn vote(call: &Call) -> SourceResult<Record> {
    let forecasts = call.subject.downcast::<Forecasts>();
    let Forecasts { advice, names } = forecasts.expect("this case is taken only for advice");
    let voting = VOTINGS.read(call, "advice")?;
    let votes = rounds::with_file(call, (1, || header(COLUMNS)), |rows| {
        let votes = advice.vote(voting, call.control())?;
        if let Some(rows) = rows {
            for vote in &votes.rounds {
                rows(file_row(vote, names))?;
            }
        }
        Ok(votes)
    })?;

    let answer = Tally {
        name: call.subject.to_string(),
        forecasts: names.clone(),
        voting,
        votes,
    };
    let fields = answer.fields();
    Ok(answer.into_record(fields))
}

fn file_row(vote: &Vote, forecasts: &[Label]) -> Vec<String> {
    vec![
        rounds::cell(&forecasts[vote.prediction]),
        rounds::cell(&forecasts[vote.outcome]),
        vote.mistakes.to_string(),
        vote.best.to_string(),
        vote.bound.to_string(),
    ]
}

struct Tally {
    /// The advice's.
    name: String,
    /// What the numbers of the predictions and outcomes stand for.
    forecasts: Arc<[Label]>,
    voting: Voting,
    votes: Votes,
}

impl Tally {
    fn last(&self) -> &Vote {
        self.votes.rounds.last().expect("advice has a round")
    }

    fn chart(&self) -> Chart {
        let mut points = Vec::new();
        for (vote, round) in self.votes.rounds.iter().zip(1..) {
            points.push(Point {
                round,
                regret: vote.mistakes as f64,
                bound: vote.bound,
            });
        }
        Chart { points }
    }

    fn fields(&self) -> Record {
        let last = self.last();
        let rounds = self.votes.rounds.len() as u64;
        let regret = Rational::from(last.mistakes) - Rational::from(last.best);
        let record = Record::new()
            .with("mistakes", last.mistakes)
            .with("best", last.best)
            .with("bound", last.bound)
            .with("external", regret / Rational::from(rounds));
        let record = run::ending_fields(record, rounds, Ending::Finished)
            .with("exact", true)
            .with("method", VOTINGS.name(self.voting).word);
        self.chart().add_field(record)
    }

    fn print_rounds(&self, page: &mut Page, style: &Style) {
        let votes = &self.votes.rounds;
        let shown = if style.in_full {
            votes.len()
        } else {
            ROUNDS_SHOWN
        };
        let mut rows = Vec::new();
        for (vote, round) in votes.iter().zip(1..=shown) {
            rows.push(vec![
                round.to_string(),
                self.forecasts[vote.prediction].to_string(),
                self.forecasts[vote.outcome].to_string(),
                vote.mistakes.to_string(),
                vote.best.to_string(),
                style.number(vote.bound),
            ]);
        }
        page.table([header(["round"]), header(COLUMNS)].concat(), rows);
        page.rest(shown, votes.len(), "rounds").gap();
    }
}

impl Answer for Tally {
    fn page(&self, _: &Context, style: &Style) -> SourceResult<Page> {
        let last = self.last();
        let method = VOTINGS.name(self.voting).title;
        let mistakes = counted(last.mistakes as usize, "mistake");
        let mut page = Page::new(format!(
            "{method} makes {mistakes} on {} (exact)",
            self.name
        ));
        self.print_rounds(&mut page, style);

        let fewest = last.best;
        let best = self.votes.mistakes.iter().position(|&own| own == fewest);
        let best = best.unwrap_or_default() + 1;
        let bound = style.number(last.bound);
        page.line(format!(
            "  The best expert, number {best}, makes {fewest}, so the method could make at most {bound}."
        ));
        self.chart().print(&mut page, "the number of mistakes");
        Ok(page)
    }

    fn working(&self, _: &Context, _: &Style) -> SourceResult<Page> {
        Ok(working::sentences(working::voting(self.voting)))
    }

    fn figure(&self, _: &Context) -> SourceResult<Figure> {
        Ok(figures::mistakes(&self.votes.rounds))
    }

    fn history(&self, _: &Context) -> SourceResult<Value> {
        let votes = self.votes.rounds.iter();
        Ok(Value::list(
            votes.map(|vote| &self.forecasts[vote.prediction]),
        ))
    }
}
