//! The families of a signalling game in words: who sends what, what is then believed and done, and what deters the rest.

use itertools::Itertools;

use super::words::{Names, Words};
use crate::diagnostic::listed;
use crate::runtime::value::Page;
use selten_game::continuous::variable;
use selten_game::signalling::{Outcome, Sent};
use selten_math::Real;
use selten_math::polynomial::Formula;
use selten_solve::beliefs::signalling::Kind;
use selten_solve::continuous::signalling::{Course, Family, Objection, Request, Solution, kind};
use selten_verify::beliefs::Criterion;

/// The most lines on what follows the signals that are not sent.
const MOST_THREATS: usize = 6;

impl Words<'_> {
    /// `Separating, for 1 ≤ x ≤ 2`.
    pub fn title(&self, family: &Family, names: &Names) -> String {
        let kind = match kind(&family.value, Formula::is_zero) {
            Kind::Separating => "Separating",
            Kind::Pooling => "Pooling",
            Kind::SemiSeparating => "Semi-separating",
        };
        match family.spans.is_empty() {
            true => kind.into(),
            false => format!("{kind}, for {}", names.ranges(family)),
        }
    }

    pub fn tell(&self, solution: &Solution, request: Request, page: &mut Page) {
        let shown = solution.families.len().min(self.style.rows());
        let worst = solution
            .worst
            .as_ref()
            .filter(|_| request.criterion.is_none());
        for (number, (family, members)) in solution.families[..shown].iter().enumerate() {
            let names = self.letters(family);
            let mut lines = vec![format!("{}.", self.title(family, &names))];
            lines.extend(self.path(family, &names));
            if worst.is_none() {
                let entry = members[members.len() - 1];
                let opening =
                    match self.values_at(family, &names, &solution.set.corners[entry].outcome) {
                        values if values.is_empty() => "Off the path".into(),
                        values => format!("Off the path, where {values}"),
                    };
                lines.extend(self.threats(&opening, &solution.threats[entry]));
            }
            page.gap();
            for (place, line) in lines.into_iter().enumerate() {
                let mark = if place == 0 {
                    (number + 1).to_string()
                } else {
                    String::new()
                };
                page.line(format!("{mark:>3}  {line}"));
            }
        }
        page.rest(shown, solution.families.len(), "families");
        if let Some(worst) = worst.filter(|_| shown > 0) {
            let opening = if shown > 1 {
                "Off the path, in all of them"
            } else {
                "Off the path"
            };
            page.gap();
            for line in self.threats(opening, worst) {
                page.line(line);
            }
        }
        if self.game.receivers().len() > 1 {
            page.gap()
                .line("All who reply are taken to share one belief.");
        }
    }

    /// A line for each signal that is sent, and one for the payoffs.
    fn path(&self, family: &Family, names: &Names) -> Vec<String> {
        let outcome = &family.value;
        let senders =
            |sent: &Sent<Formula>| Vec::from_iter(sent.odds.iter().positions(|own| !own.is_zero()));
        let mut lines = Vec::new();
        for sent in outcome.sent.iter().sorted_by_key(|own| senders(own)) {
            let who = senders(sent)
                .into_iter()
                .map(|own| match names.text(&sent.odds[own]) {
                    odds if odds == "1" => self.types[own].clone(),
                    odds => format!("{} with probability {odds}", self.types[own]),
                });
            let signal = self.signal(sent.message, sent.signal.iter().map(|own| names.text(own)));
            lines.push(format!(
                "{signal} from {}: {}.",
                listed(&Vec::from_iter(who), "and"),
                self.sequel(sent, names)
            ));
        }
        let (unit, verb) = if self.style.in_costs {
            ("Costs", "pays")
        } else {
            ("Payoffs", "gets")
        };
        let totals = outcome
            .payoffs
            .iter()
            .map(|own| names.payoff(own))
            .join(", ");
        let by_type = self.types.iter().zip(&outcome.interim);
        let by_type = by_type
            .map(|(name, own)| format!("{name} {verb} {}", names.payoff(own)))
            .join(", ");
        lines.push(format!("{unit} {totals}; {by_type}."));
        lines
    }

    /// `x = 1 and p = 1/2`: the unknowns of a family at one of its members.
    pub fn values_at(&self, family: &Family, names: &Names, member: &Outcome<Real>) -> String {
        let values = family.spans.iter().filter_map(|span| {
            let unknown = Formula::variable(variable(span.decision));
            let (_, value) = family
                .value
                .numbers()
                .zip(member.numbers())
                .find(|own| *own.0 == unknown)?;
            Some(format!(
                "{} = {}",
                names.text(&unknown),
                self.style.number(value)
            ))
        });
        listed(&Vec::from_iter(values), "and")
    }

    fn threats(&self, opening: &str, courses: &[Course]) -> Vec<String> {
        let courses = Vec::from_iter(courses.iter().filter(|own| {
            own.value
                .replies
                .iter()
                .any(|reply| !reply.choices.is_empty())
        }));
        let sequels = Vec::from_iter(
            courses
                .iter()
                .map(|own| self.sequel(&own.value, &self.moves(own))),
        );
        if let Ok(only) = sequels.iter().all_equal_value() {
            return vec![format!("{opening}, {only}.")];
        }
        let most = if self.style.in_full {
            usize::MAX
        } else {
            MOST_THREATS
        };
        let mut lines = Vec::from_iter(courses.first().map(|_| format!("{opening}:")));
        for (course, sequel) in courses.iter().zip(sequels).take(most) {
            lines.push(format!("  after {}, {sequel}.", self.place(course)));
        }
        lines.extend(
            (courses.len() > most).then(|| format!("  and {} more.", courses.len() - most)),
        );
        lines
    }

    pub fn objection(&self, found: &Objection, criterion: Criterion) -> String {
        let signal = self.signal_in_numbers(found.message, &found.signal);
        let credible = listed(
            &Vec::from_iter(found.credible.iter().map(|&own| &self.types[own])),
            "or",
        );
        match criterion {
            Criterion::Intuitive => format!(
                "No type but {credible} could gain by {signal}; once that is believed, it deviates."
            ),
            Criterion::D1 => format!(
                "After {signal}, D1 leaves only {credible} to believe in, and the replies do not fit that."
            ),
        }
    }
}
