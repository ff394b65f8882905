//! `vary=` with any words on any small finite game: the query itself is asked wherever the solver wants a sample.

use super::finite::TreeFormat;
use super::result::{Unwritten, Varied};
use super::{Range, symbolic};
use crate::diagnostic::{Diagnostic, SourceResult, Status};
use crate::query::common::profile::{Profile, profile_value};
use crate::runtime::call::Call;
use crate::runtime::eval::{Context, Kind};
use crate::runtime::value::{Record, Value};
use itertools::Itertools;
use selten_game::Symbol;
use selten_game::tree::{ParametricTree, Tree};
use selten_math::polynomial::Quotient;
use selten_math::{Error, Rational, Real};
use selten_solve::beliefs::{Concept, Goal};
use selten_solve::parametric::{Filter, Solved, Sought, Unmatched, trace};
use selten_solve::set::{Components, ProfileSet, Reason};
use selten_verify::parametric::Equilibrium;
use std::sync::Arc;

/// Asks the query at one value of the parameter.
struct Sampler {
    call: Call,
    parameter: Symbol,
    tree: Arc<Tree>,
}

/// Whether the parameter reaches only the draws of chance that open the game.
fn varies_only_priors(game: &ParametricTree) -> bool {
    let tree = &*game.tree;
    let varying = game
        .numbers
        .iter()
        .positions(|numbers| numbers.iter().any(|own| own.as_constant().is_none()));
    varying.into_iter().all(|node| {
        tree.payoffs_at(node).is_empty()
            && tree
                .ancestors(node)
                .all(|(above, _)| tree.infoset_at(above).is_none())
    })
}

fn sought(call: &Call, game: &ParametricTree) -> SourceResult<Sought> {
    let has_any = |words: &[&str]| words.iter().any(|word| call.has(word));
    let is_table = call.game()?.kind(&call.cx)? != Kind::Tree;
    let goal = match call.query.name {
        "spe" => Goal::SubgamePerfect,
        "pbe" if call.has("weak") => Goal::Beliefs(Concept::Weak),
        "pbe" => Goal::Beliefs(Concept::Perfect),
        name if name == "sequential" || call.has("perfect") => Goal::Beliefs(Concept::Sequential),
        _ => Goal::Nash,
    };
    let is_bimatrix = is_table && call.players()?.len() == 2;
    // A signalling criterion asks nothing of the priors, and with two actions stability is a matter of differences.
    let is_derived = |word: &str| match word {
        "intuitive" | "d1" => varies_only_priors(game),
        "ess" => game.tree.actions(0).len() <= 2,
        "perfect" => is_bimatrix,
        "proper" | "quasi_perfect" | "ex_post" => false,
        _ => true,
    };
    let filter = if !call.words().all(is_derived) {
        Filter::Other
    } else if has_any(&["undominated", "perfect", "dominant", "strong", "ess"]) {
        Filter::Dominance
    } else if has_any(&["strict", "stable", "intuitive", "d1"]) {
        Filter::Steady
    } else {
        Filter::Nothing
    };
    Ok(Sought {
        goal,
        pure: has_any(&["pure", "strict", "stable", "strong", "dominant"]),
        symmetric: has_any(&["symmetric", "ess"]),
        filter,
    })
}

pub fn varied(call: &Call, range: Range, plural: String) -> SourceResult<Varied<TreeFormat>> {
    let game = symbolic::inside(&call.cx, call.game()?, &range)?;
    let sampler = Arc::new(Sampler {
        call: call.clone(),
        parameter: range.parameter.clone(),
        tree: game.tree.clone(),
    });

    // The solver knows only its own errors, so the query's wait here.
    let mut failure = None;
    let mut probe = |value: &Rational| {
        sampler.at(&call.cx, value).map_err(|error| {
            let plain = if error.status == Status::Error {
                Error::Invalid
            } else {
                Error::Failed
            };
            let message = error.message.clone();
            failure = Some(error.note(format!("this is where {} = {value}", range.parameter)));
            plain(message)
        })
    };
    let ends = [range.from.clone(), range.to.clone()];
    let traced = trace(
        &game,
        ends,
        sought(call, &game)?,
        &mut probe,
        call.control(),
    )
    .map_err(|error| {
        let own = failure.filter(|failure| failure.message == error.to_string());
        own.unwrap_or_else(|| symbolic::or_sweep(error.into(), call, &range.parameter))
    })?;

    let mut unwritten = Vec::new();
    for (regime, unmatched) in traced.regimes.iter().zip(traced.unmatched) {
        let written = Arc::new(Vec::from_iter(
            regime.answer.iter().map(|own| own.profile.clone()),
        ));
        let entries = unmatched.into_iter().enumerate();
        unwritten.push(
            entries
                .map(|(rank, own)| sampler.unwritten(own, rank, &written))
                .collect::<SourceResult<_>>()?,
        );
    }
    let mut completeness = traced.completeness;
    completeness.include(call.has("one").then_some(Reason::OneAsked).into());
    Ok(Varied {
        range,
        plural,
        players: call.players()?,
        format: TreeFormat::new(call, game),
        regimes: traced.regimes,
        unwritten,
        completeness,
    })
}

impl Sampler {
    fn at(&self, cx: &Context, value: &Rational) -> SourceResult<ProfileSet<Solved>> {
        let argument = (Some(self.parameter.clone()), value.into());
        let fixed = self.call.game()?.with_arguments(cx, &[argument])?;
        let answer = self
            .call
            .again(cx, fixed, &["vary", "from", "to", "one"])
            .bare_answer()?;
        cx.control.check()?;

        let mut corners = Vec::new();
        let mut components = Vec::new();
        let wanted = if self.call.has("one") { 1 } else { usize::MAX };
        for entry in answer.get(cx, "equilibria")?.items()?.iter().take(wanted) {
            let Value::Record(entry) = entry else {
                continue;
            };
            corners.push(self.read(cx, entry)?);
            components.push(entry.get(cx, "component")?.rational()?.clone());
        }
        let is_complete = answer.get(cx, "complete")? == true.into();
        let set = ProfileSet::connected(corners, Components::labelled(components));
        Ok(set.with_completeness((!is_complete).then(|| Reason::IncompleteAt(value.clone()))))
    }

    fn read(&self, cx: &Context, entry: &Record) -> SourceResult<Solved> {
        let tree = &*self.tree;
        let given = Profile::read(cx, tree, &entry.get(cx, "strategies")?)?;
        let mut profile = Vec::from_iter(tree.pure_behaviour(|_| 0).into_iter().map(Real::from));
        for (infoset, place) in tree.places().into_iter().enumerate() {
            if let Some(mix) = given.real(tree.mover(infoset), place) {
                profile[tree.moves(infoset)].clone_from_slice(mix);
            }
        }
        let payoffs = entry
            .get(cx, "payoffs")?
            .items()?
            .iter()
            .map(Value::real)
            .collect::<SourceResult<_>>()?;
        Ok(Solved { profile, payoffs })
    }

    /// The corner of this rank among those that follow none of the `written` formulas.
    fn unwritten(
        self: &Arc<Self>,
        own: Unmatched,
        rank: usize,
        written: &Arc<Vec<Vec<Quotient>>>,
    ) -> SourceResult<Unwritten<Vec<Quotient>>> {
        let function = |near: &Real, read: Box<dyn Fn(Solved) -> Real + Send + Sync>| {
            let sampler = self.clone();
            let written = written.clone();
            let text = format!(
                "{} where {} = {}",
                Value::from(near),
                self.parameter,
                own.value
            );
            Value::function(text, 1, move |cx, arguments| {
                let value = arguments[0].rational()?;
                let mut others = sampler.at(cx, value)?.corners;
                others.retain(|solved| {
                    !written
                        .iter()
                        .any(|formulas| solved.follows(formulas, value))
                });
                let solved = others.into_iter().nth(rank);
                Ok(read(solved.ok_or_else(|| {
                    Diagnostic::new("this equilibrium is not there at that value")
                })?)
                .into())
            })
        };

        let tree = &*self.tree;
        let Solved { profile, payoffs } = &own.solved;
        let odds = |made: usize| match profile[made].as_rational() {
            Some(sure) if sure.is_integer() => sure.into(),
            _ => function(
                &profile[made],
                Box::new(move |solved| solved.profile[made].clone()),
            ),
        };
        let strategies = profile_value(tree, &|player, set| {
            tree.infosets_of(player)
                .nth(set)
                .map_or(0..0, |infoset| tree.moves(infoset))
                .map(odds)
                .collect()
        });
        let paid = (0..payoffs.len()).map(|player| {
            function(
                &payoffs[player],
                Box::new(move |solved| solved.payoffs[player].clone()),
            )
        });
        Ok(Unwritten {
            fields: Record::new().with("strategies", strategies),
            payoffs: paid.collect(),
            sample: Equilibrium {
                profile: rounded(profile)?,
                payoffs: rounded(payoffs)?,
                component: own.component,
            },
            value: own.value.clone(),
        })
    }
}

fn rounded(numbers: &[Real]) -> SourceResult<Vec<Quotient>> {
    numbers
        .iter()
        .map(|number| Ok(Value::from(number).rounded()?.into()))
        .collect()
}
