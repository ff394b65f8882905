//! `verify`, for Nash equilibrium, for its refinements and for correlation.

use super::equilibria::{self, DOMINANT, ESS, PERFECT, STABLE, STRICT, STRONG};
use super::{Subject, TABLE, correlation, pure_cell, solved};
use crate::diagnostic::{At, Diagnostic, SourceResult, listed};
use crate::query::common::needs::{SYMMETRIC_TABLE, TWO_PLAYERS};
use crate::query::common::records::{PURE, SYMMETRIC, UNDOMINATED};
use crate::query::tree::play::verdict;
use crate::runtime::call::Call;
use crate::runtime::catalogue::Condition::{Apart, WordsNeed};
use crate::runtime::catalogue::{Case, Word};
use crate::runtime::value::{Page, Record, Style, Value};
use selten_math::Rational;
use selten_solve::bimatrix::is_evolutionarily_stable;
use selten_solve::table::{Dominance, coalition_deviation, dominated, dominated_mix};
use selten_verify::Tolerance;
use selten_verify::table as check;

pub(super) const VERIFY: Case = Case::new("verify", TABLE, verify)
    .honouring(&["nash", "equilibria", "profile", "epsilon"])
    .words(&[
        PURE,
        SYMMETRIC,
        UNDOMINATED,
        STRICT,
        STABLE,
        STRONG,
        DOMINANT,
        ESS,
        PERFECT,
        Word::new(
            "correlated",
            "a correlated equilibrium; the profile is a distribution over tuples of actions",
        ),
        Word::new("coarse", "a coarse correlated equilibrium"),
    ])
    .provided(&[
        Apart(
            &["correlated", "coarse"],
            NASH_WORDS,
            "the profile of a correlated equilibrium is one distribution, and no strategies",
        ),
        Apart(
            &["strict", "stable", "strong", "ess", "perfect"],
            &["epsilon"],
            "it has no version that allows a gain",
        ),
        WordsNeed(&["ess", "perfect"], &TWO_PLAYERS),
        WordsNeed(&["ess", "symmetric"], &SYMMETRIC_TABLE),
    ]);

const NASH_WORDS: &[&str] = &[
    "nash",
    "pure",
    "symmetric",
    "undominated",
    "strict",
    "stable",
    "strong",
    "dominant",
    "ess",
    "perfect",
];

/// Why a profile fails.
struct Objection {
    /// Who deviates, to what, and for what gain, if it is a matter of deviating.
    deviation: Option<(Value, Value, Rational)>,
    /// Its gain is no more than `epsilon=`.
    is_allowed: bool,
    text: Box<dyn Fn(&Style) -> String + Send + Sync>,
}

impl Objection {
    fn stated(text: String) -> Objection {
        Objection {
            deviation: None,
            is_allowed: false,
            text: Box::new(move |_| text.clone()),
        }
    }

    /// `how` follows "by": `playing Defect`.
    fn gain(player: Value, deviation: Value, gain: Rational, how: String) -> Objection {
        let who = Style::default().value(&player);
        let amount = gain.clone();
        let text = move |style: &Style| match (amount.is_zero(), style.in_costs) {
            (true, _) => format!("{who} does just as well by {how}."),
            (_, true) => format!("{who} saves {} by {how}.", style.number(&amount)),
            _ => format!("{who} gains {} by {how}.", style.number(&amount)),
        };
        Objection {
            deviation: Some((player, deviation, gain)),
            is_allowed: false,
            text: Box::new(text),
        }
    }

    fn allowed_if(self, is_allowed: bool) -> Objection {
        Objection { is_allowed, ..self }
    }

    fn switch(
        subject: &Subject,
        player: usize,
        action: usize,
        gain: Rational,
        when: &str,
    ) -> Objection {
        let action = &subject.table.actions(player)[action];
        Objection::gain(
            (&subject.players[player]).into(),
            action.into(),
            gain,
            format!("playing {action}{when}"),
        )
    }
}

fn verify(call: &Call) -> SourceResult<Record> {
    let subject = Subject::of(call)?;
    let tolerance;
    let is_correlated = call.has("correlated") || call.has("coarse");
    let refinements: Vec<&str> = call
        .words()
        .filter(|word| !["nash", "equilibria", "correlated", "coarse"].contains(word))
        .collect();
    if let Some(word) = call
        .words()
        .find(|word| is_correlated && !["correlated", "coarse", "equilibria"].contains(word))
    {
        return Err(Diagnostic::new(format!(
            "`{word}` does not go with a correlated equilibrium"
        ))
        .at(call.span_of(word)));
    }
    let is_allowed = |objection: &Objection| objection.is_allowed;
    let (noun, objection, record) = if is_correlated {
        let distribution = call.require("profile", |value| {
            correlation::read_distribution(call, &subject, value)
        })?;
        tolerance = call.tolerance(|rounded| Tolerance::of_table(rounded, &subject.table))?;
        let objection = disobedience(call, &subject, &distribution, &tolerance)?;
        let coarse = call.has("coarse");
        let record = subject.explained(Record::new(), move |working| {
            working.incentives(coarse, None, Some(&distribution));
            Ok(())
        });
        (correlation::noun(call).into(), objection, record)
    } else {
        let profile = subject.read_profile(call, None)?;
        tolerance = call.tolerance(|rounded| Tolerance::of_table(rounded, &subject.table))?;
        let deviation =
            tolerance.worst(check::deviations(&subject.table, &profile, call.control())?);
        let mut objection = deviation.map(|found| {
            let is_allowed = tolerance.allows(&found);
            Objection::switch(&subject, found.player, found.action, found.gain, "")
                .allowed_if(is_allowed)
        });
        for word in refinements {
            if call.has("epsilon")
                && !["pure", "symmetric", "undominated", "dominant"].contains(&word)
            {
                return Err(
                    Diagnostic::new(format!("`{word}` has no version within `epsilon=`"))
                        .at(call.span_of("epsilon")),
                );
            }
            if objection.as_ref().is_none_or(is_allowed) {
                objection = refute(call, &subject, &profile, word, &tolerance)
                    .at(call.span_of(word))?
                    .or(objection);
            }
        }
        let record = subject.explained(Record::new(), move |working| {
            working.action_payoffs(0..profile.len(), &profile)
        });
        (equilibria::noun(call), objection, record)
    };

    let holds = objection.as_ref().is_none_or(is_allowed);
    let record = record.with("holds", holds);
    let record = match objection
        .as_ref()
        .and_then(|objection| objection.deviation.clone())
    {
        Some((player, deviation, gain)) => record
            .with("player", player)
            .with("deviation", deviation)
            .with("gain", gain),
        None => record.with("gain", Rational::ZERO),
    };
    Ok(solved(record, "deviations").printed(move |_, style| {
        let mut page = Page::new(verdict(holds, &noun, &subject.name, &tolerance, style));
        objection
            .iter()
            .for_each(|objection| _ = page.line((objection.text)(style)));
        Ok(page)
    }))
}

fn disobedience(
    call: &Call,
    subject: &Subject,
    distribution: &[(usize, Rational)],
    tolerance: &Tolerance,
) -> SourceResult<Option<Objection>> {
    let rules = check::disobediences(
        &subject.table,
        distribution,
        call.has("coarse"),
        call.control(),
    )?;
    let Some(found) = tolerance.worst(rules) else {
        return Ok(None);
    };
    let is_allowed = tolerance.allows(&found);
    if call.has("coarse") {
        return Ok(Some(
            Objection::switch(
                subject,
                found.player,
                found.rule[0].1,
                found.gain,
                " whatever the advice",
            )
            .allowed_if(is_allowed),
        ));
    }
    let names = subject.table.actions(found.player);
    let rule = found
        .rule
        .iter()
        .map(|&(advice, action)| (&names[advice], &names[action]));
    let how = super::abridged(
        &Style::default(),
        rule.clone()
            .map(|(advice, action)| format!("{action} when told {advice}")),
    );
    Ok(Some(
        Objection::gain(
            (&subject.players[found.player]).into(),
            Value::map(rule),
            found.gain,
            format!("playing {how}"),
        )
        .allowed_if(is_allowed),
    ))
}

/// Why a Nash equilibrium does not deserve the word.
fn refute(
    call: &Call,
    subject: &Subject,
    profile: &[Vec<Rational>],
    word: &str,
    tolerance: &Tolerance,
) -> SourceResult<Option<Objection>> {
    let table = &*subject.table;
    let control = call.control();
    if matches!(word, "ess" | "perfect") {
        subject.require_two_players(&format!("`{word}`"))?;
    }
    Ok(match word {
        "symmetric" | "ess" => {
            let matching = subject.symmetry(word)?;
            let differs = |&player: &usize| {
                matching[player]
                    .iter()
                    .zip(&profile[0])
                    .any(|(&own, first)| profile[player][own] != *first)
            };
            if let Some(player) = (1..profile.len()).find(differs) {
                Some(Objection::stated(format!(
                    "{} and {} do not play alike.",
                    subject.players[0], subject.players[player]
                )))
            } else {
                let invaded =
                    word == "ess" && !is_evolutionarily_stable(table, &matching, profile, control)?;
                invaded.then(|| {
                    Objection::stated(
                        "Some other best response does at least as well against itself, and so can invade.".into(),
                    )
                })
            }
        }
        "undominated" => {
            let all = dominated(table, Dominance::WEAK, control)?;
            let used = all
                .into_iter()
                .find(|found| !profile[found.player][found.action].is_zero());
            used.map(|found| {
                dominance(
                    subject,
                    found.player,
                    table.actions(found.player)[found.action].to_string(),
                    found.by,
                )
            })
        }
        "perfect" => {
            let by = |player: usize| {
                Ok(dominated_mix(table, player, &profile[player], control)?
                    .map(|by| dominance(subject, player, "strategy".into(), by)))
            };
            (0..2)
                .map(by)
                .find_map(SourceResult::transpose)
                .transpose()?
        }
        "dominant" => regret(subject, profile, tolerance),
        _ => match pure_cell(table, profile) {
            None => {
                let mixer = profile
                    .iter()
                    .position(|mix| !mix.iter().any(Rational::is_one))
                    .unwrap_or(0);
                Some(Objection::stated(format!(
                    "{} mixes.",
                    subject.players[mixer]
                )))
            }
            Some(_) if word == "pure" => None,
            Some(cell) if word == "strong" => coalition_deviation(table, cell, control)?
                .map(|other| coalition(subject, cell, other)),
            Some(cell) => (0..profile.len())
                .map(|player| indifference(call, subject, profile, player, cell))
                .find_map(SourceResult::transpose)
                .transpose()?,
        },
    })
}

fn dominance(
    subject: &Subject,
    player: usize,
    what: String,
    by: Vec<(usize, Rational)>,
) -> Objection {
    let subject = subject.clone();
    let text = move |style: &Style| {
        format!(
            "{}'s {what} is weakly dominated by {}.",
            subject.players[player],
            subject.mixture_text(style, player, &by)
        )
    };
    Objection {
        deviation: None,
        is_allowed: false,
        text: Box::new(text),
    }
}

/// The most that any player gains by a switch, against any actions of the others.
fn regret(
    subject: &Subject,
    profile: &[Vec<Rational>],
    tolerance: &Tolerance,
) -> Option<Objection> {
    let (cell, found) = check::greatest_regret(&subject.table, profile, tolerance)?;
    let is_allowed = tolerance.allows(&found);
    let others = subject
        .players
        .iter()
        .zip(subject.actions_at(cell))
        .enumerate()
        .filter(|&(player, _)| player != found.player);
    let moves: Vec<_> = others
        .map(|(_, (who, action))| format!("{who} plays {action}"))
        .collect();
    Some(
        Objection::switch(
            subject,
            found.player,
            found.action,
            found.gain,
            &format!(" if {}", listed(&moves, "and")),
        )
        .allowed_if(is_allowed),
    )
}

fn indifference(
    call: &Call,
    subject: &Subject,
    profile: &[Vec<Rational>],
    player: usize,
    cell: usize,
) -> SourceResult<Option<Objection>> {
    let (best, _) = check::best_responses(&subject.table, player, profile, call.control())?;
    let other = best
        .into_iter()
        .find(|&action| action != subject.table.action_at(cell, player));
    Ok(other.map(|action| Objection::switch(subject, player, action, Rational::ZERO, "")))
}

/// The gain is that of the member who gains least.
fn coalition(subject: &Subject, cell: usize, other: usize) -> Objection {
    let table = &subject.table;
    let members: Vec<usize> = (0..subject.players.len())
        .filter(|&player| table.action_at(cell, player) != table.action_at(other, player))
        .collect();
    let gain = members
        .iter()
        .map(|&player| &table.payoffs(player)[other] - &table.payoffs(player)[cell])
        .min()
        .unwrap_or_default();
    let names: Vec<_> = members
        .iter()
        .map(|&player| &subject.players[player])
        .collect();
    let text = format!(
        "{} are each better off if they move together to {}.",
        listed(&names, "and"),
        subject.cell_text(other)
    );
    Objection {
        deviation: Some((Value::list(names), subject.cell_value(other), gain)),
        ..Objection::stated(text)
    }
}
