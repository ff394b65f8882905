//! `pbe` of a signalling game: its entries, and who belongs to it.

use std::sync::{Arc, OnceLock};

use super::beliefs::{self, Held};
use super::judgement::{Question, judge};
use super::profiles::Stated;
use super::strategies::Played;
use super::words::Words;
use super::{figures, signalling, working};
use crate::diagnostic::SourceResult;
use crate::query::beliefs::{adjective, criterion, kind_name};
use crate::query::common::listing::{self, Listing, Sections};
use crate::query::continuous::members::unproved;
use crate::query::continuous::profiles::Given;
use crate::query::continuous::responses::doubt_text;
use crate::query::continuous::{blame, with_actions};
use crate::runtime::call::Call;
use crate::runtime::eval::{Context, Game};
use crate::runtime::rules::continuous::View;
use crate::runtime::value::{Page, Record, Style, Value};
use selten_game::signalling::Signalling;
use selten_math::{Rational, Real};
use selten_solve::continuous::signalling::{Request, Solution, kind, solve};
use selten_solve::set::EquilibriumSet;
use selten_verify::continuous::Effort;
use selten_verify::signalling::Equilibrium;

pub struct Answer {
    rules: Game,
    pub view: Arc<View>,
    pub game: Arc<Signalling>,
    pub request: Request,
    pub solution: Solution,
    /// By entry: the profile that was given out for it.
    issued: Vec<OnceLock<Value>>,
}

pub fn run(call: &Call) -> SourceResult<Record> {
    let view = with_actions(call)?;
    let game = signalling(call)?;
    let request = Request {
        pure: call.has("pure"),
        one: call.has("one"),
        criterion: criterion(call),
    };
    let solution = solve(&game, request, call.control()).map_err(|error| blame(&view, error))?;
    let answer = Arc::new(Answer {
        rules: call.game()?.clone(),
        view,
        game,
        request,
        issued: vec![OnceLock::new(); solution.set.corners.len()],
        solution,
    });
    let pure = if request.pure { "pure " } else { "" };
    let noun = format!(
        "{pure}{}perfect Bayesian outcome",
        adjective(request.criterion)
    );
    let drawn = answer.clone();
    Ok(listing::record(call, noun, "signalling", answer.clone())?
        .explained(move |cx, style| working::page(cx, &answer, style))
        .drawn(move |cx, style| figures::figure(cx, &drawn, style)))
}

pub fn is_zero(number: &Real) -> bool {
    number.as_rational().is_some_and(Rational::is_zero)
}

impl Answer {
    fn played(&self, equilibrium: &Equilibrium) -> Played {
        Played {
            game: self.game.clone(),
            equilibrium: Arc::new(equilibrium.clone()),
        }
    }

    /// After each signal that is sent, and each finite one that is not.
    fn beliefs(&self, cx: &Context, equilibrium: &Equilibrium) -> SourceResult<Value> {
        let sent = equilibrium.outcome.sent.iter();
        let on_the_path = sent.map(|own| (own.message, own.signal.clone(), own.belief.clone()));
        beliefs::with_unsent(cx, &self.game, on_the_path.collect(), &equilibrium.beliefs)
    }

    /// Whether a profile sends the signals of the one outcome that is listed.
    fn is_listed(&self, stated: &Stated) -> bool {
        let Some(listed) = self.solution.set.corners.first() else {
            return false;
        };
        let own = &stated.strategies.sent;
        own.len() == listed.outcome.sent.len()
            && listed.outcome.sent.iter().all(|sent| {
                let same = own
                    .iter()
                    .find(|other| other.is_at(sent.message, &sent.signal));
                same.is_some_and(|same| {
                    same.odds
                        .iter()
                        .zip(&sent.odds)
                        .all(|(a, b)| a.compare(b).is_eq())
                })
            })
    }
}

impl Listing for Answer {
    type Profile = Equilibrium;

    fn set(&self) -> &EquilibriumSet<Equilibrium> {
        &self.solution.set
    }

    fn payoffs(&self, equilibrium: &Equilibrium) -> Vec<Value> {
        equilibrium
            .outcome
            .payoffs
            .iter()
            .map(Value::from)
            .collect()
    }

    fn is_exact(&self, equilibrium: &Equilibrium) -> bool {
        equilibrium.outcome.numbers().all(Real::is_exact)
    }

    fn is_rounded(&self) -> bool {
        self.solution.is_rounded
    }

    fn strategies(&self, cx: &Context, equilibrium: &Equilibrium) -> SourceResult<Value> {
        let fresh = self.played(equilibrium).profile(cx)?;
        let entry = self
            .set()
            .corners
            .iter()
            .position(|own| std::ptr::eq(&**own, equilibrium));
        Ok(match entry {
            Some(entry) => self.issued[entry].get_or_init(|| fresh).clone(),
            None => fresh,
        })
    }

    fn describe(&self, equilibrium: &Equilibrium, style: &Style) -> Vec<String> {
        Words::new(&self.game, style).by_player(&equilibrium.outcome)
    }

    fn contains(&self, cx: &Context, profile: &Value) -> SourceResult<bool> {
        let tree = &self.game.tree;
        let given = Given::read(cx, tree, Some(profile))?;
        for issued in self.issued.iter().filter_map(OnceLock::get) {
            if Given::read(cx, tree, Some(issued))?.is_same(&given) {
                return Ok(true);
            }
        }

        let stated = Stated::read(cx, &self.game, Some(profile), None)?;
        if (self.request.pure && stated.mixer().is_some())
            || (self.request.one && !self.is_listed(&stated))
        {
            return Ok(false);
        }
        let question = Question {
            effort: Effort::Subgames,
            criterion: self.request.criterion,
            held: Held::read(cx, &self.game, None)?,
            epsilon: Rational::ZERO,
        };
        let judgement = judge(&stated, &question)?;
        match (judgement.failure, judgement.doubt) {
            (None, Some(doubt)) => Err(unproved(&doubt_text(tree, doubt), "pbe")),
            (failure, _) => Ok(failure.is_none()),
        }
    }

    fn extend(self: Arc<Self>, entry: usize, record: Record) -> Record {
        let outcome = &self.set().corners[entry].outcome;
        let types = beliefs::type_names(&self.game);
        let by_type = Value::map(types.into_iter().zip(&outcome.interim));
        let answer = self.clone();
        record
            .with("kind", kind_name(kind(outcome, is_zero)))
            .with(
                "interim",
                Value::map([(&self.game.tree.players[self.game.sender], by_type)]),
            )
            .lazy("beliefs", move |cx| {
                answer.beliefs(cx, &answer.set().corners[entry])
            })
            .lazy("outcome", move |cx| {
                self.played(&self.set().corners[entry])
                    .outcome(cx, &self.rules, &self.view)
            })
    }

    fn body(&self, _: &Context, usual: &Sections, page: &mut Page) -> SourceResult<()> {
        Words::new(&self.game, usual.style).tell(&self.solution, self.request, page);
        Ok(())
    }
}
