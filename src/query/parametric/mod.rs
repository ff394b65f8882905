//! `vary=`: a query answered for every value of a parameter at once.
//!
//! The cases here serve two-player tables and signalling games. `regimes` is the result that all cases of `vary=` give.

pub mod regimes;
pub mod symbolic;

use std::sync::Arc;

use itertools::Itertools;
use regimes::{Entry, FIELDS, Formulas, OPTIONS, Range, Varied};

use super::beliefs::{SIGNALLING, SIGNALLING_SHAPE, kind_name};
use crate::diagnostic::{Diagnostic, SourceResult};
use crate::query::common::profile::profile_value;
use crate::runtime::call::Call;
use crate::runtime::catalogue::Condition::{Asks, WordsNeed};
use crate::runtime::catalogue::Instead::Asking;
use crate::runtime::catalogue::{Area, Case, Condition, Lack, Names, Need};
use crate::runtime::eval::Kind;
use crate::runtime::value::{Record, Style, Value};
use selten_game::Label;
use selten_game::tree::Tree;
use selten_math::Rational;
use selten_math::polynomial::Quotient;
use selten_solve::beliefs::signalling::{self, Signalling};
use selten_solve::parametric::{Corner, Parametric, Regime, Wanted, equilibria};

const FINITE: &[Kind] = &[Kind::Table, Kind::Tree];

pub const VARIES: Condition = Asks(&["vary"]);

const SWEEP: &str = "a comprehension over the parameter's values samples any game";

const BIMATRIX: Need = Need {
    what: "a table of two players, or continuous actions",
    lack: |call| {
        Ok(Lack::unless(is_bimatrix(call)?, call, "has neither")?.map(|lack| lack.note(SWEEP)))
    },
    instead: &[Asking("pbe")],
};

const BIMATRIX_OR_SIGNALLING: Need = Need {
    what: "a signalling game or a table of two players",
    lack: |call| {
        if is_bimatrix(call)? || (SIGNALLING.lack)(call)?.is_none() {
            return Ok(None);
        }
        Ok(Lack::unless(false, call, "is neither")?
            .map(|lack| lack.note(format!("{SIGNALLING_SHAPE}; {SWEEP}"))))
    },
    instead: &[],
};

fn is_bimatrix(call: &Call) -> SourceResult<bool> {
    Ok(call.players()?.len() == 2 && call.game()?.kind(&call.cx)? == Kind::Table)
}

const fn varying(query: &'static str, words: Names, conditions: &'static [Condition]) -> Case {
    Case::new(query, FINITE, run)
        .honouring(words)
        .options(OPTIONS)
        .fields(FIELDS)
        .provided(conditions)
}

pub static AREA: Area = Area {
    cases: &[
        varying(
            "equilibria",
            &["pure", "symmetric"],
            &[VARIES, WordsNeed(&["vary"], &BIMATRIX)],
        ),
        varying(
            "pbe",
            &["pure", "weak"],
            &[VARIES, WordsNeed(&["vary"], &BIMATRIX_OR_SIGNALLING)],
        ),
        varying(
            "sequential",
            &["pure"],
            &[VARIES, WordsNeed(&["vary"], &BIMATRIX_OR_SIGNALLING)],
        ),
    ],
    ..Area::EMPTY
};

/// What all the entries of an answer share.
struct Setting {
    tree: Arc<Tree>,
    game: Parametric,
    signalling: Option<Signalling>,
}

struct Equilibrium {
    setting: Arc<Setting>,
    /// By the tree's moves.
    profile: Vec<Quotient>,
    /// By signal, by type: the probability that it is sent.
    sends: Vec<Vec<Quotient>>,
    payoffs: Vec<Quotient>,
    component: usize,
}

fn run(call: &Call) -> SourceResult<Record> {
    let cx = &call.cx;
    let game = call.game()?;
    let range = Range::read(call)?;
    let wanted = Wanted {
        pure: call.has("pure"),
        symmetric: call.has("symmetric"),
    };

    let tree = game.tree(cx)?;
    let (parametric, signalling) = if game.kind(cx)? == Kind::Table {
        (
            symbolic::table(cx, game, range.parameter.clone(), &*game.table(cx)?)?,
            None,
        )
    } else {
        let shape =
            Signalling::recognise(&tree).expect("the case needs a table or a signalling game");
        (
            symbolic::signalling(cx, game, range.parameter.clone(), &tree, &shape)?,
            Some(shape),
        )
    };
    if wanted.symmetric && (tree.actions(0) != tree.actions(1) || !parametric.is_symmetric()) {
        let message = format!(
            "`symmetric` needs players who can change places, whatever {} is",
            range.parameter
        );
        return Err(Diagnostic::new(message).at(call.span_of("symmetric")));
    }
    let found = equilibria(
        &parametric,
        range.from.clone(),
        range.to.clone(),
        wanted,
        call.control(),
    )?;
    let setting = Arc::new(Setting {
        tree,
        game: parametric,
        signalling,
    });
    let listed = |corners: Vec<Corner>| {
        corners
            .into_iter()
            .map(|corner| Equilibrium::new(&setting, corner))
            .collect()
    };
    let regimes = found
        .into_iter()
        .map(|Regime { span, answer }| Regime {
            span,
            answer: listed(answer),
        })
        .collect();
    let concept = match call.query.name {
        "pbe" => "perfect Bayesian",
        "sequential" => "sequential",
        _ => "Nash",
    };
    let players = setting.tree.players().iter().map(Label::to_string);
    let columns = players
        .chain(
            setting
                .signalling
                .iter()
                .flat_map(|_| ["kind", "beliefs on the path"].map(String::from)),
        )
        .collect();
    let plural = call.words().chain([concept, "equilibria"]).join(" ");
    Varied {
        range,
        plural,
        columns,
        regimes,
        method: "parametric",
    }
    .record(call)
}

impl Equilibrium {
    fn new(
        setting: &Arc<Setting>,
        Corner {
            strategies,
            payoffs,
            component,
        }: Corner,
    ) -> Equilibrium {
        let mut profile = strategies.concat();
        let mut payoffs = payoffs.to_vec();
        let mut sends = Vec::new();
        if let Some(shape) = &setting.signalling {
            profile.truncate(setting.tree.move_count());
            let infosets = [
                Vec::from_iter(shape.types.iter().map(|t| t.infoset)),
                shape.signals.iter().map(|s| s.infoset).collect(),
            ];
            for ((infosets, sets), strategy) in
                infosets.iter().zip(&setting.game.sets).zip(&strategies)
            {
                for (infoset, moves) in infosets
                    .iter()
                    .zip(sets)
                    .filter_map(|(infoset, moves)| Some(((*infoset)?, moves)))
                {
                    profile[setting.tree.moves(infoset)].clone_from_slice(&strategy[moves.clone()]);
                }
            }
            for senders in &setting.game.signals {
                let mut sent = vec![Quotient::from(Rational::ZERO); shape.types.len()];
                senders
                    .iter()
                    .for_each(|&(sender, own)| sent[sender] = strategies[0][own].clone());
                sends.push(sent);
            }
            payoffs.rotate_left(shape.sender);
        }
        Equilibrium {
            setting: setting.clone(),
            profile,
            sends,
            payoffs,
            component,
        }
    }

    fn kind(&self, formulas: &Formulas) -> signalling::Kind {
        let number = |formula: &Quotient| formulas.constant(formula).ok_or_else(|| formula.clone());
        let nothing = Ok(Value::from(Rational::ZERO));
        let real = |sent: &Vec<Quotient>| {
            let by_type = sent.iter().zip(&self.setting.game.priors);
            Vec::from_iter(
                by_type
                    .filter(|(_, prior)| number(prior) != nothing)
                    .map(|(odds, _)| number(odds)),
            )
        };
        signalling::Kind::of(self.sends.iter().map(real), &nothing)
    }

    /// Each signal that is heard on the path, with the belief after it.
    fn beliefs(&self, shape: &Signalling, formulas: &Formulas) -> Vec<(Label, Vec<Quotient>)> {
        let posterior = |(signal, sent): (&signalling::Signal, &Vec<Quotient>)| {
            let weights = Vec::from_iter(
                sent.iter()
                    .zip(&self.setting.game.priors)
                    .map(|(odds, prior)| odds * prior),
            );
            let total = weights
                .iter()
                .fold(Quotient::from(Rational::ZERO), |total, weight| {
                    &total + weight
                });
            let is_sent = formulas.constant(&total) != Some(Rational::ZERO.into());
            let infoset = signal.infoset.filter(|_| is_sent)?;
            Some((
                self.setting.tree.infoset_name(infoset),
                weights.iter().map(|weight| weight / &total).collect(),
            ))
        };
        shape
            .signals
            .iter()
            .zip(&self.sends)
            .filter_map(posterior)
            .collect()
    }
}

impl Entry for Equilibrium {
    fn payoffs(&self) -> &[Quotient] {
        &self.payoffs
    }

    fn component(&self) -> usize {
        self.component
    }

    fn fields(&self, formulas: &Formulas) -> Record {
        let tree = &*self.setting.tree;
        let mix = |player: usize, set: usize| {
            let moves = tree
                .infosets_of(player)
                .nth(set)
                .map_or(0..0, |infoset| tree.moves(infoset));
            self.profile[moves]
                .iter()
                .map(|odds| formulas.value(odds))
                .collect()
        };
        let record = Record::new().with("strategies", profile_value(tree, &mix));
        let Some(shape) = &self.setting.signalling else {
            return record;
        };
        let belief = |odds: Vec<Quotient>| {
            Value::map(
                shape
                    .types
                    .iter()
                    .zip(odds)
                    .map(|(t, odds)| (&t.label, formulas.value(&odds))),
            )
        };
        let beliefs = Value::map(
            self.beliefs(shape, formulas)
                .into_iter()
                .map(|(signal, odds)| (signal, belief(odds))),
        );
        record.with("kind", kind_name(self.kind(formulas))).with(
            "beliefs",
            Value::map([(&tree.players()[shape.receiver], beliefs)]),
        )
    }

    fn describe(&self, formulas: &Formulas, style: &Style) -> Vec<String> {
        let tree = &*self.setting.tree;
        let strategy = |player: usize| {
            let at = |infoset: usize| {
                let mix = formulas.mix(
                    tree.actions(infoset),
                    &self.profile[tree.moves(infoset)],
                    style,
                );
                if tree.infosets_of(player).len() == 1 {
                    mix
                } else {
                    format!("{}: {mix}", tree.infoset_name(infoset))
                }
            };
            tree.infosets_of(player).map(at).join("; ")
        };
        let mut columns = Vec::from_iter((0..tree.players().len()).map(strategy));
        if let Some(shape) = &self.setting.signalling {
            let types = Vec::from_iter(shape.types.iter().map(|sender| sender.label.clone()));
            let told = |(signal, odds): (Label, Vec<Quotient>)| {
                format!("{signal}: {}", formulas.mix(&types, &odds, style))
            };
            columns.extend([
                kind_name(self.kind(formulas)).into(),
                self.beliefs(shape, formulas)
                    .into_iter()
                    .map(told)
                    .join("; "),
            ]);
        }
        columns
    }
}
