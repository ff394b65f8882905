//! Strategies with unknowns in them: an order of actions along each type, with a cutoff between each two.

use std::ops::Range;

use super::model::{Model, Role, Span};
use selten_game::continuous_types::{Case, Profile, Strategy};
use selten_math::piecewise::POSITIVE;
use selten_math::polynomial::{Formula, Multivariate};
use selten_math::systems::System;
use selten_math::{Rational, Real};

/// A profile in unknowns, which are numbered from 0 and stand in the variables that are not the game's.
pub struct Layout<'a> {
    pub model: &'a Model<'a>,
    /// By decision: its actions, from the lowest types up if it has cutoffs.
    pub patterns: Vec<Vec<usize>>,
    /// By decision: the one whose unknowns it has. That is another for a symmetric player, and after an unused message.
    pub sources: Vec<usize>,
    /// By decision: the one that it imitates for symmetry, or itself.
    pub mirrors: Vec<usize>,
    /// By decision.
    unknowns: Vec<Range<usize>>,
    /// By decision: the unknown type that its mover may suspect off the path.
    pub suspects: Vec<Option<usize>>,
    /// By unknown.
    pub spans: Vec<Span>,
}

pub fn number(action: usize) -> Formula {
    Rational::from(action).into()
}

impl<'a> Layout<'a> {
    /// By decision, `mirrors` names the one that it is to imitate, or itself.
    pub fn new(model: &'a Model<'a>, patterns: Vec<Vec<usize>>, mirrors: &[usize]) -> Layout<'a> {
        let mut layout = Layout {
            sources: sources(model, &patterns, mirrors),
            mirrors: mirrors.to_vec(),
            unknowns: vec![0..0; patterns.len()],
            suspects: vec![None; patterns.len()],
            spans: Vec::new(),
            model,
            patterns,
        };
        for decision in Vec::from_iter(layout.movers()) {
            let runs = layout.patterns[decision].len();
            let (count, span) = match &model.roles[decision] {
                Role::Cutoffs(own) => {
                    let alike = model.moves().filter(|&own| layout.sources[own] == decision);
                    let spans = alike.filter_map(|own| Some(&model.type_at(own)?.span));
                    (runs - 1, spans.fold(own.span.clone(), Span::hull))
                }
                Role::Number(span) => (1, span.clone()),
                _ => (runs, Span::between(Rational::ZERO, Some(Rational::ONE))),
            };
            let first = layout.spans.len();
            layout.unknowns[decision] = first..first + count;
            layout.spans.resize(first + count, span);

            let signals = &model.information[decision].signals;
            let may_be_unreached = signals.iter().any(|&own| model.talks[own].is_none());
            let suspected = model.signalled(decision).filter(|_| may_be_unreached);
            let span = suspected.map(|draw| Span::of(model.game, draw));
            if let Some(span) = span.filter(Span::is_bounded) {
                layout.suspects[decision] = Some(layout.spans.len());
                layout.spans.push(span);
            }
        }
        for decision in model.moves() {
            let source = layout.sources[decision];
            layout.patterns[decision] = layout.patterns[source].clone();
            layout.unknowns[decision] = layout.unknowns[source].clone();
        }
        layout
    }

    /// The decisions that have unknowns of their own.
    pub fn movers(&self) -> impl Iterator<Item = usize> + '_ {
        self.model.moves().filter(|&own| self.sources[own] == own)
    }

    pub fn unknowns(&self, decision: usize) -> Range<usize> {
        self.unknowns[decision].clone()
    }

    pub fn variable(&self, unknown: usize) -> usize {
        self.model.game.spare_variable() + unknown
    }

    pub fn unknown(&self, unknown: usize) -> Multivariate {
        Multivariate::variable(self.variable(unknown))
    }

    /// That some numbers rise strictly from one end of a span to the other.
    pub fn rising(span: &Span, numbers: Vec<Multivariate>) -> System {
        let [low, high] = [&span.low, &span.high].map(|end| end.clone().map(Multivariate::from));
        let chain = Vec::from_iter(low.into_iter().chain(numbers).chain(high));
        let mut region = System::default();
        for pair in chain.windows(2).filter(|pair| pair[0] != pair[1]) {
            region = region.with(&(&pair[1] - &pair[0]), &POSITIVE);
        }
        region
    }

    /// Where no run of types is empty, and no number is at an end.
    pub fn interior(&self) -> System {
        let mut region = System::default();
        for decision in self.movers() {
            let own = self.unknowns(decision);
            if !own.is_empty() && !matches!(self.model.roles[decision], Role::Odds) {
                let numbers = own.clone().map(|unknown| self.unknown(unknown));
                region = region.and(&Layout::rising(&self.spans[own.start], numbers.collect()));
            }
        }
        region
    }

    pub fn profile(&self) -> Profile {
        self.profile_with(&|unknown| unknown, &|_, _| true)
    }

    /// With these values of the unknowns, and without the actions that are then never taken.
    pub fn profile_at(&self, values: &[Real]) -> Profile {
        let is_same = |a: &Real, b: &Real| a.is_exact() == b.is_exact() && a.compare(b).is_eq();
        let first = |unknown: usize| {
            let found = values.iter().position(|own| is_same(own, &values[unknown]));
            found.unwrap_or(unknown)
        };
        let mut profile = self.profile_with(&first, &|decision, place| {
            self.used_places(decision, values).contains(&place)
        });
        profile.constants = values.to_vec();
        for &suspect in self.suspects.iter().flatten() {
            if (suspect + 1..values.len()).all(|later| first(later) != suspect) {
                profile.constants[suspect] = Rational::ZERO.into();
            }
        }
        profile
    }

    /// The places in a decision's pattern that have some probability.
    pub fn used_places(&self, decision: usize, values: &[Real]) -> Vec<usize> {
        let own = self.unknowns(decision);
        let places = 0..self.patterns[decision].len();
        match &self.model.roles[decision] {
            Role::Cutoffs(_) if !own.is_empty() => {
                let span = &self.spans[own.start];
                let [low, high] = [span.end(false), span.end(true)];
                let ends = Vec::from_iter([&low].into_iter().chain(&values[own]).chain([&high]));
                Vec::from_iter(places.filter(|&place| ends[place].compare(ends[place + 1]).is_lt()))
            }
            Role::Odds => Vec::from_iter(places.filter(|k| values[own.start + k].to_f64() > 0.0)),
            _ => places.collect(),
        }
    }

    /// `name` gives the unknown that stands for another, and `is_used` is by decision and place.
    fn profile_with(
        &self,
        name: &dyn Fn(usize) -> usize,
        is_used: &dyn Fn(usize, usize) -> bool,
    ) -> Profile {
        let mut profile = Profile::blank(self.model.game);
        for (decision, role) in self.model.roles.iter().enumerate() {
            let pattern = &self.patterns[decision];
            let unknown = |place: usize| self.unknown(name(self.unknowns[decision].start + place));
            let mut places = Vec::from_iter((0..pattern.len()).filter(|&k| is_used(decision, k)));
            profile.strategies[decision] = match role {
                Role::Known(strategy) => strategy.clone(),
                Role::Number(_) => Strategy::always(unknown(0).into()),
                Role::Odds => {
                    let cases = places.iter().map(|&place| Case {
                        region: System::default(),
                        action: number(pattern[place]),
                        odds: unknown(place).into(),
                    });
                    Strategy::new(cases.collect())
                }
                Role::Cutoffs(own) => {
                    // Of neighbours with the same action, the last has the cutoff.
                    places.reverse();
                    places.dedup_by_key(|place| pattern[*place]);
                    places.reverse();
                    let actions = Vec::from_iter(places.iter().map(|&k| number(pattern[k])));
                    places.pop();
                    let cutoffs = Vec::from_iter(places.into_iter().map(unknown));
                    Strategy::by_cutoffs(own.variable, &cutoffs, &actions)
                }
            };
        }
        profile
    }
}

impl Span {
    /// One that is missing is that of its bulk.
    pub fn end(&self, is_top: bool) -> Real {
        let (end, float) = match is_top {
            true => (&self.high, self.bulk.high),
            false => (&self.low, self.bulk.low),
        };
        end.clone().map_or(float.into(), Real::from)
    }
}

fn sources(model: &Model, patterns: &[Vec<usize>], mirrors: &[usize]) -> Vec<usize> {
    let mut sources = mirrors.to_vec();
    for (decision, talk) in model.talks.iter().enumerate() {
        let used = patterns[mirrors[decision]].len();
        let unused = talk
            .iter()
            .flat_map(|own| own.counterparts.iter().skip(used));
        for &(later, counterpart) in unused.flatten() {
            sources[later] = counterpart;
        }
    }

    // An imitator may be imitated in turn.
    for _ in 0..sources.len() {
        for decision in 0..sources.len() {
            sources[decision] = sources[sources[decision]];
        }
    }
    sources
}
