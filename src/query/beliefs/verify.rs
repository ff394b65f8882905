//! `verify pbe` and `verify sequential`: which condition fails, and where.

use std::sync::Arc;

use selten_game::tree::Tree;
use selten_math::{Control, Rational};
use selten_solve::beliefs::signalling::{
    self, Criterion, Signalling, choose_d1_beliefs, objection,
};
use selten_solve::beliefs::{self, Assessment, Concept, Request, Verdict as Support, undecided};
use selten_verify::Tolerance;
use selten_verify::beliefs::{Belief, Fault, Flaw, ProfileAnalysis, fault};

use super::hidden::{self, beliefs_value, unseen};
use super::phrases::Hull;
use super::story::{Story, criterion_name};
use super::{adjective, noun, request};
use crate::bail;
use crate::diagnostic::{Diagnostic, SourceResult};
use crate::query::common::phrase::Phrase;
use crate::query::common::profile::is_same_but_for_rounding;
use crate::query::common::reasons::reason_text;
use crate::query::common::verdict::{Deviation, Objection, Verdict};
use crate::query::tree::profiles::{Need, behaviour, tree_of};
use crate::runtime::call::Call;
use crate::runtime::value::{Page, Record, Style, Value};

fn gave_up(tree: &Tree, infoset: usize) -> Diagnostic {
    Diagnostic::limit(reason_text(&undecided(tree, infoset)))
        .help("with `beliefs=` for every set off the path, it is decided at once")
}

/// Whether some beliefs make a profile an equilibrium that passes the request's criterion.
pub fn is_supported(
    tree: &Tree,
    profile: &[Rational],
    request: Request,
    tolerance: &Tolerance,
    control: &Control,
) -> SourceResult<bool> {
    let question = Question::new(tree, profile, request, tolerance, control);
    match question.find_beliefs(vec![None; tree.infoset_count()])? {
        Support::Undecided(infoset) => Err(gave_up(tree, infoset)),
        Support::Fails(_) => Ok(false),
        Support::Holds(beliefs) => Ok(question.objection(&beliefs)?.is_none()),
    }
}

pub fn run(call: &Call) -> SourceResult<Record> {
    let request = request(call);
    let tree = &tree_of(&call.cx, call.game()?)?;
    let stated = call.profile(&**tree)?;
    let profile = behaviour(tree, &stated, Need::Everywhere)?;
    let (mut given, is_rational) = call
        .read("beliefs", |given| hidden::read(&call.cx, tree, given))?
        .unwrap_or_else(|| (vec![None; tree.infoset_count()], true));
    if !is_rational {
        call.note_rounding();
    }
    let tolerance = &call.tolerance(|rounded| Tolerance::of_tree(rounded, tree))?;
    let question = Question::new(tree, &profile, request, tolerance, call.control());
    if !is_rational || !stated.is_rational() {
        question.undo_rounding(&mut given)?;
    }

    let noun = format!("{}{}", adjective(request.criterion), noun(request.concept));
    let mut verdict = Verdict::new(call, noun, "beliefs", tolerance)?;

    let beliefs = match question.find_beliefs(given.clone())? {
        Support::Holds(beliefs) => beliefs,
        Support::Undecided(infoset) => return Err(gave_up(tree, infoset)),
        Support::Fails(fault) => {
            report(&mut verdict, tree, fault);
            return Ok(verdict.into_record());
        }
    };
    if question.fault(&beliefs)?.is_some() {
        bail!("the beliefs that were found did not pass the check");
    }

    // The largest gain that `epsilon=` allows is told all the same.
    if tolerance.epsilon.is_some()
        && let Some(allowed) = question.largest_gain(&beliefs)?
    {
        report(&mut verdict, tree, allowed);
    }
    if let Some(found) = question.objection(&beliefs)?
        && let Some(refinement) = question.refinement
    {
        report_criterion(&mut verdict, tree.clone(), refinement, found, &given);
    }
    if verdict.holds() {
        Ok(with_beliefs(verdict, tree, beliefs))
    } else {
        Ok(verdict.into_record())
    }
}

/// A profile, and what it is held to.
struct Question<'a> {
    tree: &'a Tree,
    profile: &'a [Rational],
    concept: Concept,
    refinement: Option<(Criterion, Signalling)>,
    tolerance: &'a Tolerance,
    control: &'a Control,
}

impl<'a> Question<'a> {
    fn new(
        tree: &'a Tree,
        profile: &'a [Rational],
        request: Request,
        tolerance: &'a Tolerance,
        control: &'a Control,
    ) -> Question<'a> {
        Question {
            tree,
            profile,
            concept: request.concept,
            refinement: request
                .criterion
                .and_then(|criterion| Some((criterion, Signalling::recognise(tree)?))),
            tolerance,
            control,
        }
    }

    /// Rounded numbers never fit Bayes' rule exactly, so a given belief stands for one that does and differs by rounding.
    fn undo_rounding(&self, given: &mut [Option<Belief>]) -> selten_math::Result<()> {
        let Support::Holds(found) = self.complete(vec![None; given.len()])? else {
            return Ok(());
        };
        for (given, found) in given.iter_mut().zip(found) {
            if given
                .as_ref()
                .is_some_and(|given| is_same_but_for_rounding(given, &found))
            {
                *given = Some(found);
            }
        }
        Ok(())
    }

    /// Searches for beliefs at the sets where none is given. Under D1, they are ones that it allows.
    fn find_beliefs(&self, mut given: Vec<Option<Belief>>) -> selten_math::Result<Support> {
        if let Some((Criterion::D1, game)) = &self.refinement {
            choose_d1_beliefs(self.tree, game, self.profile, &mut given, self.control)?;
        }
        self.complete(given)
    }

    fn complete(&self, given: Vec<Option<Belief>>) -> selten_math::Result<Support> {
        beliefs::verify(
            self.tree,
            self.profile,
            given,
            self.concept,
            self.tolerance,
            self.control,
        )
    }

    fn fault(&self, beliefs: &[Belief]) -> selten_math::Result<Option<Fault>> {
        fault(
            self.tree,
            self.profile,
            beliefs,
            self.concept,
            self.tolerance,
            self.control,
        )
    }

    fn largest_gain(&self, beliefs: &[Belief]) -> selten_math::Result<Option<Fault>> {
        let analysis = ProfileAnalysis::new(self.tree, self.profile, self.concept, self.control)?;
        analysis.most_irrational(beliefs, self.tolerance, self.control)
    }

    /// What the criterion, if there is one, has against an equilibrium.
    fn objection(&self, beliefs: &[Belief]) -> selten_math::Result<Option<signalling::Objection>> {
        let Some((criterion, game)) = &self.refinement else {
            return Ok(None);
        };
        let assessment = Assessment::new(self.profile.to_vec(), beliefs.to_vec());
        objection(
            self.tree,
            game,
            &assessment,
            *criterion,
            self.tolerance,
            self.control,
        )
    }
}

fn report_criterion(
    verdict: &mut Verdict,
    tree: Arc<Tree>,
    (criterion, game): (Criterion, Signalling),
    found: signalling::Objection,
    given: &[Option<Belief>],
) {
    let sender = tree.players()[game.sender].clone();
    let signal = game.signals[found.signal].label.clone();
    let heard = game.signals[found.signal].infoset;
    let blames_given_belief =
        criterion == Criterion::D1 && heard.is_some_and(|set| given[set].is_some());
    let sentence = Phrase::new(move |style| {
        let story = Story::new(&tree, &game, style);
        if blames_given_belief {
            story.credibility(&found, criterion) + ", but the given belief allows another."
        } else {
            story.objection(&found, criterion) + "."
        }
    });
    verdict.object(
        Objection::new(sentence)
            .with("player", sender)
            .with("deviation", signal),
    );
    verdict.name_condition(
        "Criterion",
        format!("only {} fails", criterion_name(criterion)),
    );
}

fn belief_text(tree: &Tree, infoset: usize, belief: &Belief, style: &Style) -> String {
    Hull::new(&unseen(tree, infoset), [belief.clone()], style).belief()
}

/// The record of a verdict that holds, with the beliefs that support it.
fn with_beliefs(mut verdict: Verdict, tree: &Arc<Tree>, beliefs: Vec<Belief>) -> Record {
    let assessment = Arc::new((tree.clone(), beliefs));
    let printed = assessment.clone();
    verdict.details.add(move |_, style, page| {
        print_beliefs(page, &printed.0, &printed.1, style);
        Ok(())
    });
    verdict.into_record().lazy("beliefs", move |_| {
        let (tree, beliefs) = &*assessment;
        beliefs_value(tree, &|set| {
            Ok(beliefs[set].iter().map(Value::from).collect())
        })
    })
}

fn print_beliefs(page: &mut Page, tree: &Tree, beliefs: &[Belief], style: &Style) {
    let unsure = Vec::from_iter((0..beliefs.len()).filter(|&infoset| beliefs[infoset].len() > 1));
    for &infoset in unsure.iter().take(style.rows()) {
        let who = &tree.players()[tree.mover(infoset)];
        let name = tree.infoset_name(infoset);
        let belief = belief_text(tree, infoset, &beliefs[infoset], style);
        page.line(format!("At {name}, {who} believes {belief}."));
    }
    page.rest(style.rows(), unsure.len(), "sets");
}

fn report(verdict: &mut Verdict, tree: &Arc<Tree>, Fault { infoset, flaw }: Fault) {
    let player = tree.mover(infoset);
    let name = tree.infoset_name(infoset);
    let (condition, in_words) = match flaw {
        Flaw::Beliefs => ("Beliefs", "no beliefs will do"),
        Flaw::Rationality { .. } => ("Rationality", "sequential rationality fails"),
        Flaw::BayesOnPath(_) => ("BayesOnPath", "Bayes' rule fails on the path"),
        Flaw::BayesOffPath(_) => ("BayesOffPath", "Bayes' rule fails off the path"),
        Flaw::Consistency => ("Consistency", "the beliefs are not consistent"),
    };
    let text = flaw_text(tree.clone(), infoset, flaw.clone());
    if let Flaw::Rationality { action, gain, .. } = flaw {
        let deviation = Deviation::playing(player, &tree.actions(infoset)[action], gain);
        verdict.weigh(deviation.at(text).with("infoset", name));
    } else {
        let who = &tree.players()[player];
        verdict.object(
            Objection::new(text)
                .with("player", who)
                .with("infoset", name),
        );
    }
    verdict.name_condition(condition, in_words);
}

/// What is wrong with a belief, as a sentence; for a deviation, where and with what belief it is made.
fn flaw_text(tree: Arc<Tree>, infoset: usize, flaw: Flaw) -> Phrase {
    Phrase::new(move |style| {
        let who = &tree.players()[tree.mover(infoset)];
        let name = tree.infoset_name(infoset);
        match &flaw {
            Flaw::Rationality { belief, .. } if belief.len() == 1 => format!("At {name}"),
            Flaw::Rationality { belief, .. } => {
                format!(
                    "At {name}, believing {}",
                    belief_text(&tree, infoset, belief, style)
                )
            }
            Flaw::BayesOnPath(right) | Flaw::BayesOffPath(Some(right)) => {
                format!(
                    "At {name}, {who} must believe {}.",
                    belief_text(&tree, infoset, right, style)
                )
            }
            Flaw::BayesOffPath(None) => format!(
                "At {name}, the belief of {who} goes against what the strategies do after the deviation."
            ),
            Flaw::Beliefs => format!(
                "At {name}, no belief that Bayes' rule allows makes the strategy of {who} best from there on."
            ),
            Flaw::Consistency => format!(
                "At {name}, no trembles give {who} a belief that will do, together with those at the other sets."
            ),
        }
    })
}
