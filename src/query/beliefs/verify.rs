//! `verify pbe` and `verify sequential`: which condition fails, and where.

use std::sync::Arc;

use super::hidden::{self, beliefs_value, unseen};
use super::phrases::Hull;
use super::story::{Story, criterion_name};
use super::{noun, recalled_tree, request, signalling_game};
use crate::bail;
use crate::diagnostic::{Diagnostic, SourceResult};
use crate::query::common::profile::is_same_but_for_rounding;
use crate::query::tree::profiles::{Need, behaviour};
use crate::runtime::call::Call;
use crate::runtime::value::{Page, Record, Style, Value};
use selten_game::tree::Tree;
use selten_math::{Control, Rational};
use selten_solve::beliefs::signalling::{Criterion, Signalling, choose_d1_beliefs, objection};
use selten_solve::beliefs::{self, Assessment, Request, Verdict, undecided};
use selten_verify::Tolerance;
use selten_verify::beliefs::{Belief, Fault, Flaw, fault};

fn gave_up(tree: &Tree, infoset: usize) -> Diagnostic {
    Diagnostic::limit(undecided(tree, infoset))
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
    let refinement = request.criterion.zip(Signalling::recognise(tree));
    let mut given = vec![None; tree.infoset_count()];
    if let Some((Criterion::D1, game)) = &refinement {
        choose_d1_beliefs(tree, game, profile, &mut given, control)?;
    }
    let verdict = beliefs::verify(tree, profile, given, request.concept, tolerance, control)?;
    match (verdict, refinement) {
        (Verdict::Undecided(infoset), _) => Err(gave_up(tree, infoset)),
        (Verdict::Holds(beliefs), Some((criterion, game))) => {
            let found = Assessment::new(profile.to_vec(), beliefs);
            Ok(objection(tree, &game, &found, criterion, tolerance, control)?.is_none())
        }
        (verdict, _) => Ok(verdict.holds()),
    }
}

pub fn run(call: &Call) -> SourceResult<Record> {
    let request = request(call)?;
    let tree = recalled_tree(call)?;
    let control = call.control();
    let game = request
        .criterion
        .map(|_| signalling_game(call, &tree))
        .transpose()?;
    let stated = call.profile(&*tree)?;
    let profile = behaviour(&tree, &stated, Need::Everywhere)?;
    let given = call.read("beliefs", |given| hidden::read(&call.cx, &tree, given))?;
    let (mut given, is_rational) =
        given.unwrap_or_else(|| (vec![None; tree.infoset_count()], true));
    if !is_rational {
        call.note_rounding();
    }
    let tolerance = call.tolerance(|rounded| Tolerance::of_tree(rounded, &tree))?;
    if !is_rational || !stated.is_rational() {
        let unstated = vec![None; tree.infoset_count()];
        if let Verdict::Holds(found) = beliefs::verify(
            &tree,
            &profile,
            unstated,
            request.concept,
            &tolerance,
            control,
        )? {
            take_for_rounded(&mut given, found);
        }
    }
    let is_given: Vec<bool> = given.iter().map(Option::is_some).collect();
    if let (Some(Criterion::D1), Some(game)) = (request.criterion, &game) {
        choose_d1_beliefs(&tree, game, &profile, &mut given, control)?;
    }
    let verdict = beliefs::verify(&tree, &profile, given, request.concept, &tolerance, control)?;
    let record = Record::new().with("holds", verdict.holds());
    let claim = format!("a {} of {}", noun(request.concept), call.game()?.name());
    let record = match verdict {
        Verdict::Undecided(infoset) => return Err(gave_up(&tree, infoset)),
        Verdict::Fails(fault) => failure(record, tree, fault, claim),
        Verdict::Holds(beliefs) => {
            if fault(
                &tree,
                &profile,
                &beliefs,
                request.concept,
                &tolerance,
                control,
            )?
            .is_some()
            {
                bail!("the beliefs that were found did not pass the check");
            }
            let refinement = request.criterion.zip(game);
            let found = Assessment::new(profile, beliefs.clone());
            let objected = refinement.as_ref().map(|(criterion, game)| {
                objection(&tree, game, &found, *criterion, &tolerance, control)
            });
            match refinement.zip(objected.transpose()?.flatten()) {
                None => {
                    let passes = request.criterion.map_or(String::new(), |c| {
                        format!(", and passes {}", criterion_name(c))
                    });
                    success(
                        record,
                        tree,
                        beliefs,
                        format!("This profile is {claim}{passes}"),
                    )
                }
                Some(((criterion, game), objection)) => {
                    let signal = game.signals[objection.signal].label.clone();
                    let record = record.with("holds", false).with("condition", "Criterion");
                    record
                        .with("player", &tree.players()[game.sender])
                        .with("deviation", signal)
                        .printed(move |_, style| {
                            let mut page = Page::new(format!(
                                "This profile is {claim}, but fails {}",
                                criterion_name(criterion)
                            ));
                            let story = Story::new(&tree, &game, style);
                            let heard = game.signals[objection.signal].infoset;
                            if criterion == Criterion::D1 && heard.is_some_and(|set| is_given[set])
                            {
                                let reason = story.credibility(&objection, criterion);
                                page.line(format!(
                                    "{reason}, but the given belief allows another."
                                ));
                            } else {
                                page.line(format!("{}.", story.objection(&objection, criterion)));
                            }
                            Ok(page)
                        })
                }
            }
        }
    };
    Ok(record.with("exact", true).with("method", "beliefs"))
}

/// Rounded numbers never fit Bayes' rule exactly, so a given belief stands for one that does and differs by rounding.
fn take_for_rounded(given: &mut [Option<Belief>], found: Vec<Belief>) {
    for (given, found) in given.iter_mut().zip(found) {
        if given
            .as_ref()
            .is_some_and(|given| is_same_but_for_rounding(given, &found))
        {
            *given = Some(found);
        }
    }
}

fn belief_text(tree: &Tree, infoset: usize, belief: &Belief, style: &Style) -> String {
    Hull::new(&unseen(tree, infoset), [belief.clone()], style).belief()
}

fn success(record: Record, tree: Arc<Tree>, beliefs: Vec<Belief>, heading: String) -> Record {
    let listed = beliefs.clone();
    let read = tree.clone();
    let record = record.lazy("beliefs", move |_| {
        beliefs_value(&read, &|set| {
            Ok(listed[set].iter().map(Value::from).collect())
        })
    });
    record.printed(move |_, style| {
        let mut page = Page::new(&heading);
        let unsure =
            Vec::from_iter((0..tree.infoset_count()).filter(|&infoset| beliefs[infoset].len() > 1));
        let shown = unsure.len().min(style.rows());
        for &infoset in &unsure[..shown] {
            let who = &tree.players()[tree.mover(infoset)];
            let name = tree.infoset_name(infoset);
            page.line(format!(
                "At {name}, {who} believes {}.",
                belief_text(&tree, infoset, &beliefs[infoset], style)
            ));
        }
        page.rest(shown, unsure.len(), "sets");
        Ok(page)
    })
}

fn failure(
    record: Record,
    tree: Arc<Tree>,
    Fault { infoset, flaw }: Fault,
    claim: String,
) -> Record {
    let who = tree.players()[tree.mover(infoset)].clone();
    let name = tree.infoset_name(infoset);
    let (condition, in_words) = match flaw {
        Flaw::Beliefs => ("Beliefs", "no beliefs will do"),
        Flaw::Rationality { .. } => ("Rationality", "sequential rationality fails"),
        Flaw::BayesOnPath(_) => ("BayesOnPath", "Bayes' rule fails on the path"),
        Flaw::BayesOffPath(_) => ("BayesOffPath", "Bayes' rule fails off the path"),
        Flaw::Consistency => ("Consistency", "the beliefs are not consistent"),
    };
    let mut record = record
        .with("condition", condition)
        .with("player", &who)
        .with("infoset", &name);
    if let Flaw::Rationality { action, gain, .. } = &flaw {
        record = record
            .with("deviation", &tree.actions(infoset)[*action])
            .with("gain", gain);
    }
    record.printed(move |_, style| {
        let told = |belief: &Belief| belief_text(&tree, infoset, belief, style);
        let reason = match &flaw {
            Flaw::Beliefs => {
                format!("no belief that Bayes' rule allows makes the strategy of {who} best from there on")
            }
            Flaw::Rationality { belief, action, gain } => {
                let believing = if belief.len() > 1 { format!("believing {}, ", told(belief)) } else { String::new() };
                format!("{believing}{who} gains {} by playing {}", style.number(gain), tree.actions(infoset)[*action])
            }
            Flaw::BayesOnPath(right) | Flaw::BayesOffPath(Some(right)) => format!("{who} must believe {}", told(right)),
            Flaw::BayesOffPath(None) => {
                format!("the belief of {who} goes against what the strategies do after the deviation")
            }
            Flaw::Consistency => {
                format!("no trembles give {who} a belief that will do, together with those at the other sets")
            }
        };
        let mut page = Page::new(format!("This profile is not {claim}: {in_words}"));
        page.line(format!("At {name}, {reason}."));
        Ok(page)
    })
}
