//! `vary=` on finite games: which solver answers, and how their profiles are shown.

use itertools::Itertools;

use super::{Formulas, ProfileFormat, Range, Varied, symbolic, traced};
use crate::bail;
use crate::diagnostic::SourceResult;
use crate::query::beliefs::kind_name;
use crate::query::common::profile::profile_value;
use crate::runtime::call::Call;
use crate::runtime::eval::Kind;
use crate::runtime::value::{Record, Style, Value};
use selten_game::Label;
use selten_game::tree::ParametricTree;
use selten_math::Rational;
use selten_math::polynomial::Quotient;
use selten_solve::beliefs::signalling::{self, Signal, Signalling};
use selten_solve::parametric::{BilinearGame, Wanted, equilibria};

pub fn run(call: &Call) -> SourceResult<Record> {
    let range = Range::read(call)?;
    let format = TreeFormat::new(
        call,
        symbolic::finite(&call.cx, call.game()?, &range.parameter)?,
    );
    let Some(bilinear) = format.bilinear(call, &range)? else {
        return traced::varied(call, range, plural(call))?.record(call);
    };

    let wanted = Wanted {
        pure: call.has("pure"),
        symmetric: call.has("symmetric"),
    };
    let tree = &format.game.tree;
    if wanted.symmetric && (tree.actions(0) != tree.actions(1) || !bilinear.is_symmetric()) {
        bail!(call.span_of("symmetric") => "`symmetric` needs players who can change places, whatever {} is", range.parameter);
    }
    let regimes = equilibria(
        &bilinear,
        range.from.clone(),
        range.to.clone(),
        wanted,
        call.control(),
    )?;
    Varied::new(call, range, plural(call), format, regimes)?.record(call)
}

/// `pure perfect Bayesian equilibria`.
fn plural(call: &Call) -> String {
    let concept = match call.query.name {
        "pbe" => "perfect Bayesian",
        "sequential" => "sequential",
        "spe" => "subgame-perfect",
        "bne" => "Bayes–Nash",
        _ => "Nash",
    };
    let words = call
        .words()
        .filter(|word| !["one", "outcomes"].contains(word))
        .map(|word| match word {
            "d1" => "D1",
            "ess" => "evolutionarily stable",
            "ex_post" => "ex post",
            "quasi_perfect" => "quasi-perfect",
            other => other,
        });
    words
        .chain([
            concept,
            if call.has("outcomes") {
                "outcomes"
            } else {
                "equilibria"
            },
        ])
        .join(" ")
}

pub(super) struct TreeFormat {
    game: ParametricTree,
    signalling: Option<SignallingFormat>,
}

impl TreeFormat {
    pub fn new(call: &Call, game: ParametricTree) -> TreeFormat {
        let has_beliefs = ["pbe", "sequential"].contains(&call.query.name);
        let signalling = Signalling::recognise(&game.tree)
            .filter(|_| has_beliefs)
            .map(|shape| {
                let priors = shape
                    .types
                    .iter()
                    .map(|own| game.chance_between(0, own.node))
                    .collect();
                SignallingFormat { shape, priors }
            });
        TreeFormat { game, signalling }
    }

    /// The game in the form that has the quicker solver, if that can answer the call.
    fn bilinear(&self, call: &Call, range: &Range) -> SourceResult<Option<BilinearGame<'_>>> {
        let is_plain = call
            .words()
            .all(|word| ["pure", "weak", "symmetric"].contains(&word));
        if !is_plain || self.game.has_pole_at(&range.from) || self.game.has_pole_at(&range.to) {
            return Ok(None);
        }
        if call.game()?.kind(&call.cx)? != Kind::Tree {
            return Ok((call.players()?.len() == 2).then(|| BilinearGame::table(&self.game)));
        }
        let signalling = self.signalling.as_ref().filter(|_| !call.has("symmetric"));
        Ok(signalling.map(|own| BilinearGame::signalling(&self.game, &own.shape)))
    }
}

impl ProfileFormat for TreeFormat {
    /// By the tree's moves.
    type Profile = Vec<Quotient>;

    fn columns(&self) -> Vec<String> {
        let mut columns = Vec::from_iter(self.game.tree.players().iter().map(Label::to_string));
        if self.signalling.is_some() {
            columns.extend(["kind".into(), "beliefs on the path".into()]);
        }
        columns
    }

    fn describe(&self, profile: &Vec<Quotient>, formulas: &Formulas, style: &Style) -> Vec<String> {
        let tree = &*self.game.tree;
        let mut columns = Vec::new();
        for player in 0..tree.players().len() {
            let mut parts = Vec::new();
            for infoset in tree.infosets_of(player) {
                let mix = formulas.mix(tree.actions(infoset), &profile[tree.moves(infoset)], style);
                parts.push(match tree.infosets_of(player).len() {
                    1 => mix,
                    _ => format!("{}: {mix}", tree.infoset_name(infoset)),
                });
            }
            columns.push(parts.join("; "));
        }

        if let Some(signalling) = &self.signalling {
            let sends = signalling.sends(&self.game, profile);
            let types = signalling.type_labels();
            let mut beliefs = Vec::new();
            for (infoset, belief) in signalling.beliefs(&sends, formulas) {
                let belief = formulas.mix(&types, &belief, style);
                beliefs.push(format!("{}: {belief}", tree.infoset_name(infoset)));
            }
            columns.push(kind_name(signalling.kind(&sends, formulas)).into());
            columns.push(beliefs.join("; "));
        }
        columns
    }

    fn fields(&self, profile: &Vec<Quotient>, formulas: &Formulas) -> Record {
        let tree = &*self.game.tree;
        let strategies = profile_value(tree, &|player, set| {
            let infoset = tree.infosets_of(player).nth(set);
            let mix = &profile[infoset.map_or(0..0, |infoset| tree.moves(infoset))];
            mix.iter().map(|odds| formulas.value(odds)).collect()
        });
        let record = Record::new().with("strategies", strategies);
        let Some(signalling) = &self.signalling else {
            return record;
        };

        let sends = signalling.sends(&self.game, profile);
        let types = signalling.type_labels();
        let mut beliefs = Vec::new();
        for (infoset, belief) in signalling.beliefs(&sends, formulas) {
            let belief = belief.iter().map(|odds| formulas.value(odds));
            beliefs.push((
                tree.infoset_name(infoset),
                Value::map(types.iter().zip(belief)),
            ));
        }
        let receiver = &tree.players()[signalling.shape.receiver];
        record
            .with("kind", kind_name(signalling.kind(&sends, formulas)))
            .with("beliefs", Value::map([(receiver, Value::map(beliefs))]))
    }
}

/// What is shown of a signalling game beyond its strategies.
struct SignallingFormat {
    shape: Signalling,
    /// By type.
    priors: Vec<Quotient>,
}

impl SignallingFormat {
    fn type_labels(&self) -> Vec<Label> {
        let types = self.shape.types.iter();
        types.map(|own| own.label.clone()).collect()
    }

    /// By signal, by type: the probability that it is sent.
    fn sends(&self, game: &ParametricTree, profile: &[Quotient]) -> Vec<Vec<Quotient>> {
        let mut sends = Vec::new();
        for signal in &self.shape.signals {
            let mut sent = vec![Quotient::from(Rational::ZERO); self.shape.types.len()];
            for (sender, sending) in signal.senders() {
                sent[sender] = match self.shape.types[sender].infoset {
                    Some(infoset) => profile[game.tree.moves(infoset)][sending.action].clone(),
                    None => Rational::ONE.into(),
                };
            }
            sends.push(sent);
        }
        sends
    }

    /// Only the types that can occur count.
    fn kind(&self, sends: &[Vec<Quotient>], formulas: &Formulas) -> signalling::Kind {
        let never = Ok(Value::from(Rational::ZERO));
        let mut by_signal = Vec::new();
        for sent in sends {
            let mut by_type = Vec::new();
            for (odds, prior) in sent.iter().zip(&self.priors) {
                if !is_zero(prior, formulas) {
                    // Formulas that differ may be equal in a regime of one value.
                    by_type.push(formulas.constant(odds).ok_or(odds));
                }
            }
            by_signal.push(by_type);
        }
        signalling::Kind::of(by_signal.into_iter(), &never)
    }

    /// The set of each signal that is heard on the path, with the belief there by Bayes' rule.
    fn beliefs(&self, sends: &[Vec<Quotient>], formulas: &Formulas) -> Vec<(usize, Vec<Quotient>)> {
        let mut beliefs = Vec::new();
        for (Signal { infoset, .. }, sent) in self.shape.signals.iter().zip(sends) {
            let Some(infoset) = *infoset else { continue };
            let weights = sent.iter().zip(&self.priors);
            let weights = Vec::from_iter(weights.map(|(odds, prior)| odds * prior));
            let mut total = Quotient::from(Rational::ZERO);
            for weight in &weights {
                total += weight;
            }
            if !is_zero(&total, formulas) {
                let belief = weights.iter().map(|weight| weight / &total);
                beliefs.push((infoset, belief.collect()));
            }
        }
        beliefs
    }
}

/// Throughout the regime.
fn is_zero(formula: &Quotient, formulas: &Formulas) -> bool {
    formulas.constant(formula) == Some(Rational::ZERO.into())
}
