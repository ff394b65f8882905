//! `verify` in a table: for Nash equilibrium, for its refinements and for correlation.

use super::equilibria::{self, DOMINANT, ESS, STABLE, STRICT, STRONG};
use super::{Subject, TABLE, abridged, correlation, pure_cell};
use crate::diagnostic::{At, SourceResult, listed};
use crate::query::common::needs::{SYMMETRIC_TABLE, TWO_PLAYERS};
use crate::query::common::phrase::Phrase;
use crate::query::common::records::{PERFECT, PURE, SYMMETRIC, UNDOMINATED};
use crate::query::common::verdict::{Deviation, Objection, Verdict};
use crate::runtime::call::Call;
use crate::runtime::catalogue::Condition::{Apart, When, WordsNeed};
use crate::runtime::catalogue::{Case, Word};
use crate::runtime::value::{Record, Value};
use selten_math::{Control, Rational};
use selten_solve::bimatrix::is_evolutionarily_stable;
use selten_solve::table::{Dominance, coalition_deviation, dominated, dominated_mix};
use selten_verify::Tolerance;
use selten_verify::table::{self as check, Disobedience};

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
        WordsNeed(&["ess"], &TWO_PLAYERS),
        When(|call| Ok(!call.has("perfect") || call.players()?.len() == 2)),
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

const METHOD: &str = "deviations";

fn verify(call: &Call) -> SourceResult<Record> {
    let subject = Subject::of(call)?;
    if call.has("correlated") || call.has("coarse") {
        verify_correlated(call, &subject)
    } else {
        verify_nash(call, &subject)
    }
}

fn verify_correlated(call: &Call, subject: &Subject) -> SourceResult<Record> {
    let is_coarse = call.has("coarse");
    let distribution = correlation::distribution_over_cells(call)?;
    let tolerance = call.tolerance(|rounded| Tolerance::of_table(rounded, &subject.table))?;

    let mut verdict = Verdict::new(call, correlation::noun(call), METHOD, &tolerance)?;
    let rules = check::disobediences(&subject.table, &distribution, is_coarse, call.control())?;
    if let Some(found) = tolerance.worst(rules) {
        verdict.weigh(disobedience(subject, found, is_coarse));
    }
    Ok(subject.explained(verdict.into_record(), move |working| {
        working.incentives(is_coarse, None, Some(&distribution));
        Ok(())
    }))
}

fn disobedience(subject: &Subject, found: Disobedience, is_coarse: bool) -> Deviation {
    let actions = subject.table.actions(found.player);
    if is_coarse {
        let action = &actions[found.rule[0].1];
        let how = format!("playing {action} whatever the advice");
        return Deviation::new(found.player, action, found.gain, how);
    }

    let mut rule = Vec::new();
    let mut switches = Vec::new();
    for &(advice, action) in &found.rule {
        rule.push((&actions[advice], &actions[action]));
        switches.push(format!("{} when told {}", actions[action], actions[advice]));
    }
    let how = Phrase::new(move |style| format!("playing {}", abridged(style, switches.iter())));
    Deviation::new(found.player, Value::map(rule), found.gain, how)
}

fn verify_nash(call: &Call, subject: &Subject) -> SourceResult<Record> {
    let table = &subject.table;
    let profile = subject.read_profile(call, None)?;
    let tolerance = call.tolerance(|rounded| Tolerance::of_table(rounded, table))?;

    let mut verdict = Verdict::new(call, equilibria::noun(call), METHOD, &tolerance)?;
    if let Some(found) = tolerance.worst(check::deviations(table, &profile, call.control())?) {
        let action = &table.actions(found.player)[found.action];
        verdict.weigh(Deviation::playing(found.player, action, found.gain));
    }

    // The other words refine a Nash equilibrium, so they are asked only of one.
    let candidate = Candidate {
        subject,
        profile: &profile,
        tolerance: &tolerance,
        control: call.control(),
    };
    for word in call.words() {
        if verdict.holds() {
            candidate
                .refine(word, &mut verdict)
                .at(call.span_of(word))?;
        }
    }
    Ok(subject.explained(verdict.into_record(), move |working| {
        working.action_payoffs(0..profile.len(), &profile)
    }))
}

/// A Nash equilibrium that is tested for a refinement.
struct Candidate<'a> {
    subject: &'a Subject,
    profile: &'a [Vec<Rational>],
    tolerance: &'a Tolerance,
    control: &'a Control,
}

impl Candidate<'_> {
    fn refine(&self, word: &str, verdict: &mut Verdict) -> SourceResult<()> {
        let objection = match word {
            "symmetric" | "ess" => self.asymmetry_or_invasion(word)?,
            "undominated" => self.dominated_action()?,
            "perfect" => self.dominated_strategy()?,
            "pure" | "strong" | "strict" | "stable" => self.against_pure(word)?,
            "dominant" => {
                if let Some(deviation) = self.greatest_regret() {
                    verdict.weigh(deviation);
                }
                None
            }
            _ => None,
        };
        if let Some(objection) = objection {
            verdict.object(objection);
        }
        Ok(())
    }

    fn asymmetry_or_invasion(&self, word: &str) -> SourceResult<Option<Objection>> {
        let Subject { table, players, .. } = self.subject;
        let matching = self.subject.symmetry();
        for (player, mix) in self.profile.iter().enumerate().skip(1) {
            let mirrored = matching[player].iter().map(|&action| &mix[action]);
            if !mirrored.eq(&self.profile[0]) {
                let sentence = format!("{} and {} do not play alike.", players[0], players[player]);
                return Ok(Some(Objection::new(sentence)));
            }
        }
        if word == "ess" && !is_evolutionarily_stable(table, &matching, self.profile, self.control)?
        {
            return Ok(Some(Objection::new(
                "Some other best response does at least as well against itself, and so can invade.",
            )));
        }
        Ok(None)
    }

    fn dominated_action(&self) -> SourceResult<Option<Objection>> {
        let table = &self.subject.table;
        for found in dominated(table, Dominance::WEAK, self.control)? {
            if !self.profile[found.player][found.action].is_zero() {
                let action = table.actions(found.player)[found.action].to_string();
                return Ok(Some(self.dominance(found.player, action, found.by)));
            }
        }
        Ok(None)
    }

    /// With two players, an equilibrium is perfect unless a strategy in it is weakly dominated.
    fn dominated_strategy(&self) -> SourceResult<Option<Objection>> {
        for (player, mix) in self.profile.iter().enumerate() {
            if let Some(by) = dominated_mix(&self.subject.table, player, mix, self.control)? {
                return Ok(Some(self.dominance(player, "strategy".into(), by)));
            }
        }
        Ok(None)
    }

    fn dominance(&self, player: usize, what: String, by: Vec<(usize, Rational)>) -> Objection {
        let subject = self.subject.clone();
        Objection::new(Phrase::new(move |style| {
            let who = &subject.players[player];
            let by = subject.mixture_text(style, player, &by);
            format!("{who}'s {what} is weakly dominated by {by}.")
        }))
    }

    /// The most that any player gains by a switch, against any actions of the others.
    fn greatest_regret(&self) -> Option<Deviation> {
        let Subject { table, players, .. } = self.subject;
        let (cell, found) = check::greatest_regret(table, self.profile, self.tolerance)?;
        let mut moves = Vec::new();
        for (player, action) in self.subject.actions_at(cell).enumerate() {
            if player != found.player {
                moves.push(format!("{} plays {action}", players[player]));
            }
        }
        let action = &table.actions(found.player)[found.action];
        let how = format!("playing {action} if {}", listed(&moves, "and"));
        Some(Deviation::new(found.player, action, found.gain, how))
    }

    /// For the words that only a pure equilibrium can deserve.
    fn against_pure(&self, word: &str) -> SourceResult<Option<Objection>> {
        let Subject { table, players, .. } = self.subject;
        let Some(cell) = pure_cell(table, self.profile) else {
            let mut mixes = self.profile.iter();
            let mixer = mixes.position(|mix| !mix.iter().any(Rational::is_one));
            return Ok(mixer.map(|player| Objection::mixes(&players[player])));
        };
        match word {
            "pure" => Ok(None),
            "strong" => {
                let better = coalition_deviation(table, cell, self.control)?;
                Ok(better.map(|better| self.coalition(cell, better)))
            }
            _ => self.indifference(cell),
        }
    }

    fn indifference(&self, cell: usize) -> SourceResult<Option<Objection>> {
        let Subject { table, players, .. } = self.subject;
        for player in 0..players.len() {
            let payoffs = check::action_payoffs(table, player, self.profile, self.control)?;
            let best = self.tolerance.best_actions(player, &payoffs);
            let taken = table.action_at(cell, player);
            if let Some(other) = best.into_iter().find(|&action| action != taken) {
                let action = &table.actions(player)[other];
                return Ok(Some(Objection::indifference(players, player, action)));
            }
        }
        Ok(None)
    }

    /// The gain is that of the member who gains least.
    fn coalition(&self, cell: usize, better: usize) -> Objection {
        let Subject { table, players, .. } = self.subject;
        let mut members = Vec::new();
        let mut gains = Vec::new();
        for (player, name) in players.iter().enumerate() {
            if table.action_at(cell, player) != table.action_at(better, player) {
                members.push(name);
                gains.push(&table.payoffs(player)[better] - &table.payoffs(player)[cell]);
            }
        }
        let sentence = format!(
            "{} are each better off if they move together to {}.",
            listed(&members, "and"),
            self.subject.cell_text(better)
        );
        Objection::new(sentence)
            .with("player", Value::list(members))
            .with("deviation", self.subject.cell_value(better))
            .gaining(gains.into_iter().min().unwrap_or_default())
    }
}
