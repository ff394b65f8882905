//! Whether all that follows a signal is an equilibrium under the belief that is held after it.

use super::cases::Case;
use super::sender::{best_moves, moves_of};
use super::{BestSignal, Checker, Signal};
use crate::continuous::{Deviation, Doubt, Effort, Profile, Rule, within_intervals};
use selten_game::continuous::variable;
use selten_math::polynomial::Formula;
use selten_math::systems::{Existential, System};
use selten_math::{Error, Rational, Real, Result};

/// The most cases in telling apart the signals of one message.
const MAX_CASES: usize = 20_000;

/// A move after a signal that is not best.
#[derive(Clone, Debug)]
pub struct Fault {
    pub deviation: Deviation,
    /// By type, as formulas in the signal.
    pub belief: Vec<Formula>,
}

/// A fault, and why one may have been missed.
type Found = (Option<Fault>, Option<Doubt>);

impl Checker<'_> {
    /// After a signal that is sent, under Bayes' rule. A gain up to `allowed` is none.
    pub fn on_the_path(
        &self,
        signal: &Signal,
        effort: Effort,
        allowed: &Rational,
    ) -> Result<Found> {
        let (_, belief) = signal.posterior(self.game);
        self.at_signal((signal.message, &signal.values), &belief, effort, allowed)
    }

    /// The best that a player can do after a signal that is sent. The others' moves come before the player's own.
    pub fn best_reply(&self, signal: &Signal, player: usize) -> Result<BestSignal> {
        let own = &self.game.messages[signal.message];
        let belief = Vec::from_iter(signal.posterior(self.game).1.into_iter().map(Formula::from));
        let game = self.game.believing(signal.message, &belief, &[]);
        let strategy = |decision: usize, seen: &[Real]| match own
            .signals
            .iter()
            .position(|&own| own == decision)
        {
            Some(place) => Ok(signal.values[place].clone()),
            None => (self.strategy)(decision, seen),
        };
        let profile =
            Profile::new(&game, &strategy, self.control).with_rules(&self.strategies.rules);
        let actions = profile.actions()?;
        let mut moves = moves_of(&game, player);
        moves.retain(|own| actions[*own].is_some() || game.decisions[*own].conditions.is_empty());
        let best = best_moves(&profile, signal.message, &moves, player)?;
        let mut best =
            best.ok_or_else(|| Error::Invalid("a payoff is undefined after a signal".into()))?;

        // What the others have done names the player's sets.
        let others = actions
            .into_iter()
            .enumerate()
            .filter(|own| game.decisions[own.0].player != player);
        best.moves.splice(
            0..0,
            others.filter_map(|(decision, action)| Some((decision, action?))),
        );
        Ok(best)
    }

    /// After one signal, under any belief.
    pub fn at_signal(
        &self,
        (message, values): (usize, &[Real]),
        belief: &[Rational],
        effort: Effort,
        allowed: &Rational,
    ) -> Result<Found> {
        let mut case = Case::at(&self.game.messages[message].signals, values);
        case.formulas
            .extend(belief.iter().map(|own| Some(own.clone().into())));
        self.in_cases(message, vec![case], effort, allowed)
    }

    /// After every signal of a message, under these beliefs by type. Where they have no formula, nothing is proved.
    pub fn off_the_path(
        &self,
        message: usize,
        beliefs: &[Rule],
        allowed: &Rational,
    ) -> Result<Found> {
        let search = Existential::new(MAX_CASES, self.control);
        let signals = self.signals_of(message);
        let cases = Case::default().split(beliefs, &signals, &search)?;
        for case in &cases {
            let Some(belief) = case.formulas.iter().cloned().collect::<Option<Vec<_>>>() else {
                return Err(Error::Limit(
                    "some belief has no formula in the signal".into(),
                ));
            };
            self.require_distribution(message, &belief, &case.within(&signals), &search)?;
        }
        self.in_cases(message, cases, Effort::Subgames, allowed)
    }

    fn signals_of(&self, message: usize) -> System {
        let signals = self.game.messages[message].signals.iter();
        within_intervals(&self.game.tree, signals.copied())
    }

    /// That a belief is a distribution over the senders of a message, at all these signals.
    fn require_distribution(
        &self,
        message: usize,
        belief: &[Formula],
        signals: &System,
        search: &Existential,
    ) -> Result<()> {
        let routes = &self.game.messages[message].routes;
        let mut excess = Formula::from(-Rational::ONE);
        let mut negatives = Vec::new();
        for (odds, route) in belief.iter().zip(routes) {
            excess += odds;
            negatives.push(-odds);
            negatives.extend(route.is_none().then(|| odds.clone()));
        }
        negatives.extend([-&excess, excess]);
        for wrong in negatives.iter().filter(|own| own.is_rational()) {
            let mut system = signals.clone();
            system
                .positive
                .push(wrong.numerator() * wrong.denominator());
            if search.solution(&system)?.is_some() {
                let reason = "after some signal, the belief is no distribution over the types that can send it";
                return Err(Error::Invalid(reason.into()));
            }
        }
        Ok(())
    }

    /// Each case has the formulas of a belief. An action that is mixed must be best by itself.
    fn in_cases(
        &self,
        message: usize,
        cases: Vec<Case>,
        effort: Effort,
        allowed: &Rational,
    ) -> Result<Found> {
        let own = &self.game.messages[message];
        if own.replies.is_empty() {
            return Ok((None, None));
        }
        let search = Existential::new(MAX_CASES, self.control);
        let signals = self.signals_of(message);
        let mut doubt = None;
        for case in cases {
            for (case, rules) in self.pure_parts(message, case, &signals, &search)? {
                let Some(point) = search.solution(&case.within(&signals))? else {
                    continue;
                };
                let belief = case.formulas.iter().take(self.game.types.len());
                let belief = Vec::from_iter(belief.flatten().cloned());
                let game = self.game.believing(message, &belief, &case.signs);
                let strategy =
                    |decision: usize, seen: &[Real]| match own.signals.contains(&decision) {
                        true => Ok(point.get(variable(decision))),
                        false => (self.strategy)(decision, seen),
                    };
                let profile = Profile::new(&game, &strategy, self.control).with_rules(&rules);
                if !profile.is_defined()? {
                    continue;
                }
                let onlooker = self.game.tree.players.len();
                let finding = profile.ignoring(onlooker).examine(effort, allowed)?;
                doubt = doubt.or(finding.doubt);
                if let Some(deviation) = finding.deviation
                    && !deviation.is_rounding
                    && deviation.gain.compare(&allowed.clone().into()).is_gt()
                {
                    return Ok((Some(Fault { deviation, belief }), doubt));
                }
            }
        }
        Ok((None, doubt))
    }

    /// For each action that is mixed in a case: the part in which it has a chance, and the rules that always take it.
    fn pure_parts(
        &self,
        message: usize,
        case: Case,
        signals: &System,
        search: &Existential,
    ) -> Result<Vec<(Case, Vec<Rule>)>> {
        let mut parts = vec![(case, self.strategies.rules.clone())];
        for &mixer in &self.game.messages[message].mixers {
            let mix = &self.strategies.mixes[mixer];
            if mix.is_empty() {
                continue;
            }
            for (case, mut rules) in std::mem::take(&mut parts) {
                for (action, odds) in mix.iter().enumerate() {
                    rules[mixer] = Rule::Choice(Rational::from(action).into());
                    let split = case
                        .clone()
                        .split(std::slice::from_ref(odds), signals, search)?;
                    let likely = split.into_iter().filter_map(|own| where_taken(own, action));
                    parts.extend(likely.map(|own| (own, rules.clone())));
                }
            }
        }
        Ok(parts)
    }
}

/// The part of a case in which its last formula, the probability of an action, is positive.
fn where_taken(mut case: Case, action: usize) -> Option<Case> {
    // Without a formula the decision is not reached, and the first action will do.
    let Some(odds) = case.formulas.pop().flatten() else {
        return (action == 0).then_some(case);
    };
    if odds.as_constant().is_none() && odds.is_rational() {
        let test = odds.numerator() * odds.denominator();
        case.signs.push((test, std::cmp::Ordering::Greater));
    }
    (!odds.is_zero()).then_some(case)
}
