//! The answer of `verify`, for every kind of game.
//!
//! A kind of game finds the best deviation, and whatever else speaks against the profile. Whether a gain counts, the
//! fields and the wording are decided here.

use std::sync::Arc;

use selten_game::Label;
use selten_math::{Rational, Real};
use selten_verify::Tolerance;

use super::phrase::{Details, Phrase, unless_exact, with_article};
use crate::diagnostic::SourceResult;
use crate::runtime::call::Call;
use crate::runtime::eval::Context;
use crate::runtime::value::{Page, Record, Style, Value};

/// Whether a profile is an equilibrium. It holds until a deviation or an objection refutes it; the first that does is told.
pub struct Verdict {
    /// `subgame-perfect equilibrium`.
    pub noun: String,
    /// Those whom a deviation's `player` counts.
    pub players: Arc<[Label]>,
    pub is_exact: bool,
    /// What is said if nobody was found to gain.
    pub assurance: Phrase,
    pub details: Details,
    game: String,
    method: &'static str,
    tolerance: Tolerance,
    holds: bool,
    /// What refutes the profile, or else a gain that `epsilon=` allows.
    finding: Option<Objection>,
}

/// What one player gains by doing something else.
pub struct Deviation {
    player: usize,
    action: Value,
    gain: Real,
    how: Phrase,
    place: Option<Phrase>,
    fields: Vec<(&'static str, Value)>,
}

/// Any other reason why a profile is not what was asked: a player mixes, say, or a belief is wrong.
pub struct Objection {
    sentence: Phrase,
    /// The name of the condition that fails, for the heading.
    condition: Option<String>,
    gain: Real,
    fields: Vec<(&'static str, Value)>,
}

impl Deviation {
    /// `how` follows "by": `playing Defect`.
    pub fn new(
        player: usize,
        action: impl Into<Value>,
        gain: impl Into<Real>,
        how: impl Into<Phrase>,
    ) -> Deviation {
        Deviation {
            player,
            action: action.into(),
            gain: gain.into(),
            how: how.into(),
            place: None,
            fields: Vec::new(),
        }
    }

    /// A switch to another action, in a game where each player moves once.
    pub fn playing(player: usize, action: &Label, gain: Rational) -> Deviation {
        Deviation::new(player, action, gain, format!("playing {action}"))
    }

    /// Where the gain is counted, which opens the sentence: `In the subgame after In`.
    pub fn at(self, place: impl Into<Phrase>) -> Deviation {
        Deviation {
            place: Some(place.into()),
            ..self
        }
    }

    /// Adds a field that only this kind of game has.
    pub fn with(mut self, name: &'static str, value: impl Into<Value>) -> Deviation {
        self.fields.push((name, value.into()));
        self
    }

    fn sentence(&self, who: &Label, style: &Style) -> String {
        let place = match &self.place {
            Some(place) => format!("{}, ", place.text(style)),
            None => String::new(),
        };
        let change = if self.gain.as_rational().is_some_and(Rational::is_zero) {
            "does just as well".into()
        } else if style.in_costs {
            format!("saves {}", style.number(&self.gain))
        } else {
            format!("gains {}", style.number(&self.gain))
        };
        format!("{place}{who} {change} by {}.", self.how.text(style))
    }

    fn into_objection(mut self, who: Label) -> Objection {
        let mut fields = vec![
            ("player", Value::from(&who)),
            ("deviation", self.action.clone()),
        ];
        fields.append(&mut self.fields);
        Objection {
            condition: None,
            gain: self.gain.clone(),
            fields,
            sentence: Phrase::new(move |style| self.sentence(&who, style)),
        }
    }
}

impl Objection {
    pub fn new(sentence: impl Into<Phrase>) -> Objection {
        Objection {
            sentence: sentence.into(),
            condition: None,
            gain: Rational::ZERO.into(),
            fields: Vec::new(),
        }
    }

    /// Against a profile that should be pure.
    pub fn mixes(who: &Label) -> Objection {
        Objection::new(format!("{who} mixes.")).with("player", who)
    }

    /// Against an equilibrium that should be strict: another action pays as much.
    pub fn indifference(players: &[Label], player: usize, action: &Label) -> Objection {
        Deviation::playing(player, action, Rational::ZERO).into_objection(players[player].clone())
    }

    pub fn with(mut self, name: &'static str, value: impl Into<Value>) -> Objection {
        self.fields.push((name, value.into()));
        self
    }

    pub fn gaining(self, gain: impl Into<Real>) -> Objection {
        Objection {
            gain: gain.into(),
            ..self
        }
    }
}

impl Verdict {
    pub fn new(
        call: &Call,
        noun: impl Into<String>,
        method: &'static str,
        tolerance: &Tolerance,
    ) -> SourceResult<Verdict> {
        Ok(Verdict {
            noun: noun.into(),
            players: call.players()?,
            is_exact: true,
            assurance: "Nobody gains by deviating.".into(),
            details: Details::default(),
            game: call.game()?.name().to_string(),
            method,
            tolerance: tolerance.clone(),
            holds: true,
            finding: None,
        })
    }

    pub fn holds(&self) -> bool {
        self.holds
    }

    /// Takes a deviation into account. A gain that rounding explains is none, and one within `epsilon=` is only told.
    pub fn weigh(&mut self, deviation: Deviation) {
        let player = deviation.player;
        if !self.holds || !exceeds(&deviation.gain, self.tolerance.rounding(player)) {
            return;
        }
        self.holds = !exceeds(&deviation.gain, self.tolerance.allowed(player));
        self.finding = Some(deviation.into_objection(self.players[player].clone()));
    }

    pub fn object(&mut self, objection: Objection) {
        if self.holds {
            self.holds = false;
            self.finding = Some(objection);
        }
    }

    /// Names the condition that the profile was found to fail: as the field `condition`, and in the heading.
    pub fn name_condition(&mut self, label: &str, in_words: impl Into<String>) {
        if let Some(finding) = self.finding.as_mut().filter(|_| !self.holds) {
            finding.fields.push(("condition", label.into()));
            finding.condition = Some(in_words.into());
        }
    }

    pub fn into_record(self) -> Record {
        let mut record = Record::new().with("holds", self.holds);
        let mut gain = Real::from(Rational::ZERO);
        if let Some(finding) = &self.finding {
            for (name, value) in &finding.fields {
                record = record.with(name, value);
            }
            gain = finding.gain.clone();
        }
        record
            .with("gain", gain)
            .with("exact", self.is_exact)
            .with("method", self.method)
            .printed(move |cx, style| self.page(cx, style))
    }

    fn page(&self, cx: &Context, style: &Style) -> SourceResult<Page> {
        let mut page = Page::new(self.heading(style));
        match &self.finding {
            Some(finding) => page.line(finding.sentence.text(style)),
            None => page.line(self.assurance.text(style)),
        };
        self.details.write(cx, style, &mut page)?;
        Ok(page)
    }

    /// `This profile is not a Nash equilibrium of Entry, within 1/10`.
    fn heading(&self, style: &Style) -> String {
        let not = if self.holds { "" } else { "not " };
        let noun = with_article(&self.noun);
        let mut heading = format!("This profile is {not}{noun} of {}", self.game);
        if let Some(epsilon) = &self.tolerance.epsilon {
            heading += &format!(", within {}", style.number(epsilon));
        }
        if let Some(finding) = &self.finding
            && let Some(condition) = &finding.condition
        {
            heading += &format!(": {condition}");
        }
        heading + unless_exact(self.is_exact)
    }
}

fn exceeds(gain: &Real, bound: Rational) -> bool {
    gain.compare(&bound.into()).is_gt()
}
