//! `explain`: the first-order conditions and the equations of the unknowns, or the bids' differential equation.

use itertools::Itertools;

use super::super::words::{names_for, type_letter};
use crate::runtime::value::{Page, Style};
use selten_game::continuous::{Continuous, variable};
use selten_math::polynomial::Formula;
use selten_solve::continuous_types::monotone::{
    BidEquation, Boundary, Derivation, Unknown, Working,
};

/// The working is shown for so many equilibria.
const MOST_SHOWN: usize = 3;

pub fn page(game: &Continuous, workings: &[Working], is_unique: bool, style: &Style) -> Page {
    let mut page = Page::default();
    if workings.is_empty() {
        page.line("No solution of the first-order conditions that was found passed the check.");
    }
    for (entry, working) in workings.iter().enumerate().take(MOST_SHOWN) {
        if workings.len() > 1 {
            page.gap().line(format!("Equilibrium {}.", entry + 1));
        }
        match working {
            Working::Coefficients(derivation) => {
                Deriver::new(game, derivation, style).coefficients(&mut page)
            }
            Working::Moments(derivation) => {
                Deriver::new(game, derivation, style).moments(&mut page)
            }
            Working::Bids(equation) => bids(game, equation, style, &mut page),
            Working::Iteration => {
                page.line("Each type takes the action at which the slope of its expected payoff is zero, or an end of its interval.")
                    .line("Starting from constant strategies, all were moved towards those best responses until they settled.");
            }
        }
    }
    if is_unique {
        page.gap()
            .line("At any types, the matrix of the marginal payoffs' slopes in the actions is negative definite, or its diagonal dominates.")
            .line("So there is only one equilibrium.");
    }
    page
}

fn text(formula: &Formula, names: &[String]) -> String {
    formula.text(&Vec::from_iter(names.iter().map(String::as_str)))
}

struct Deriver<'a> {
    game: &'a Continuous,
    derivation: &'a Derivation,
    style: &'a Style,
    /// Of the unknowns.
    letters: Vec<String>,
}

impl<'a> Deriver<'a> {
    /// An unknown is a letter for its kind and a number.
    fn new(game: &'a Continuous, derivation: &'a Derivation, style: &'a Style) -> Deriver<'a> {
        let kinds = derivation.unknowns.iter().map(|unknown| match unknown {
            Unknown::Coefficient { of: None, .. } => "α",
            Unknown::Coefficient { .. } => "β",
            Unknown::Odds { .. } => "π",
            Unknown::Cutoff { .. } => "κ",
            Unknown::Moment(_) => "μ",
        });
        let kinds = Vec::from_iter(kinds);
        let number = |place: usize| {
            kinds[..=place]
                .iter()
                .filter(|&&own| own == kinds[place])
                .count()
        };
        let letters = (0..kinds.len()).map(|place| format!("{}{}", kinds[place], number(place)));
        Deriver {
            game,
            derivation,
            style,
            letters: letters.collect(),
        }
    }

    /// As the mover at a decision would write it.
    fn text(&self, formula: &Formula, decision: Option<usize>) -> String {
        let player = decision.map_or(usize::MAX, |own| self.game.decisions[own].player);
        text(
            formula,
            &[names_for(self.game, player), self.letters.clone()].concat(),
        )
    }

    fn mover(&self, decision: usize) -> String {
        let own = &self.game.decisions[decision];
        let labels = own.labels_seen().map(|label| format!(", {label}")).join("");
        format!("{}{labels}:", self.game.players[own.player])
    }

    fn forms(&self) -> Vec<Vec<String>> {
        let row = |(decision, form): &(usize, Formula)| {
            let name = &self.game.decisions[*decision].name;
            vec![
                self.mover(*decision),
                format!("{name} = {}", self.text(form, Some(*decision))),
            ]
        };
        self.derivation.forms.iter().map(row).collect()
    }

    fn conditions(&self) -> Vec<Vec<String>> {
        let row = |(decision, marginal): &(usize, Formula)| {
            vec![
                self.mover(*decision),
                format!("{} = 0", self.text(marginal, Some(*decision))),
            ]
        };
        self.derivation.marginals.iter().map(row).collect()
    }

    /// The unknowns that are no coefficients.
    fn meanings(&self) -> Vec<Vec<String>> {
        let mut rows = Vec::new();
        for (unknown, letter) in self.derivation.unknowns.iter().zip(&self.letters) {
            let decision = |own: &usize| &self.game.decisions[*own];
            let meaning = match unknown {
                Unknown::Coefficient { .. } => continue,
                Unknown::Odds {
                    decision: own,
                    action,
                } => {
                    let action = &decision(own).actions().unwrap_or_default()[*action];
                    format!(
                        "the chance that {} chooses {action}",
                        self.game.players[decision(own).player]
                    )
                }
                Unknown::Cutoff { decision: own } => {
                    format!(
                        "a type at which {}'s strategy changes",
                        self.game.players[decision(own).player]
                    )
                }
                Unknown::Moment(product) => format!("the mean of {}", self.text(product, None)),
            };
            rows.push(vec![format!("{letter}:"), meaning]);
        }
        rows
    }

    fn solve(&self, page: &mut Page) {
        let equations = self.derivation.equations.iter();
        let rows = equations.map(|own| vec![format!("{} = 0", self.text(own, None))]);
        let values = self.letters.iter().zip(&self.derivation.values);
        let mut values =
            values.map(|(letter, value)| format!("{letter} = {}", self.style.number(value)));
        page.table(Vec::new(), rows.unique())
            .gap()
            .line(format!("So {}.", values.join(", ")));
    }

    fn coefficients(&self, page: &mut Page) {
        let letter = type_letter(self.game);
        page.line(format!(
            "Suppose that the strategies are affine, where {letter} is a player's own type:"
        ))
        .table(Vec::new(), [self.forms(), self.meanings()].concat());
        if !self.derivation.marginals.is_empty() {
            page.gap()
                .line("The slope of each expected payoff in the player's own action must be zero:")
                .table(Vec::new(), self.conditions());
        }
        page.gap().line(
            "Put the strategies in. That must hold at every type, so the coefficients are equated:",
        );
        self.solve(page);
    }

    fn moments(&self, page: &mut Page) {
        if !self.letters.is_empty() {
            page.line("A best response depends on only these numbers:")
                .table(Vec::new(), self.meanings())
                .gap();
        }
        page.line("Inside its interval, an action makes the slope of the expected payoff zero:")
            .table(Vec::new(), self.conditions())
            .gap()
            .line("So the best responses are these, cut off at the ends of their intervals:")
            .table(Vec::new(), self.forms());
        if !self.letters.is_empty() {
            page.gap().line(
                "The slope is zero at any cutoff, and any mean is that of the best responses:",
            );
            self.solve(page);
        }
    }
}

fn bids(game: &Continuous, equation: &BidEquation, style: &Style, page: &mut Page) {
    let letter = type_letter(game);
    let own = &game.decisions[equation.decision];
    let bid = own.name.split('[').next().unwrap_or_default();
    let mut names = names_for(game, own.player);
    names[0] = "F".into();
    names[variable(equation.decision)] = bid.into();

    let way = if equation.layout.is_rising {
        "rises"
    } else {
        "falls"
    };
    page.line(format!("Suppose that all use one rule {bid}({letter}) that {way} with the type, whose cdf is F and whose density is f."))
        .line(format!("The type {letter} could act as any other type does, and must do best by acting as itself."));
    if let Some(condition) = &equation.condition {
        let jump = text(&condition.jump, &names);
        let rows = match condition.rate() {
            None => vec![format!("{jump} = 0")],
            Some(rate) => vec![
                format!(
                    "({}) · {bid}′ + ({jump}) · f = 0",
                    text(&condition.weight, &names)
                ),
                format!("{bid}′ = f · ({})", text(&rate, &names)),
            ],
        };
        page.line("A small change alters the payoff in each rank, and passes the rivals of the same type. The two must balance:")
            .table(Vec::new(), rows.into_iter().map(|row| vec![row]))
            .gap();
    }
    page.line(match &equation.boundary {
        Boundary::Needless => "That has no derivative in it, and so needs no boundary condition.".into(),
        Boundary::Singular(chance) => {
            format!("The boundary condition: where F = {chance} the derivative drops out, and only one solution stays finite.")
        }
        Boundary::End { is_top, bid: mark } => {
            let which = if *is_top { "highest" } else { "lowest" };
            format!("The boundary condition: the {which} type has nothing to gain by competing, so there {bid} = {mark}.")
        }
        Boundary::Cutoff { at, bid: mark } => {
            let start = equation.condition.as_ref().and_then(|own| own.rate());
            let start = start.map_or(String::new(), |_| format!(", and there {bid} = {mark}"));
            format!("The boundary condition: the type {} is indifferent to staying out{start}.", style.number(at))
        }
        Boundary::Affine => "An affine rule was put into that condition, and its coefficients were equated.".into(),
    });
}
