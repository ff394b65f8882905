//! Formulas with roots as polynomials, in which each root is a variable of its own.

use super::{FIRST_ATOM, Formula, Function, Multivariate};

/// The roots that have been met.
pub struct Lifting {
    /// The variable of the first.
    first: usize,
    /// Each with its degree, and the polynomial that it is the root of.
    roots: Vec<(usize, Multivariate)>,
}

impl Lifting {
    /// For formulas in so many variables, numbered from 0.
    pub fn new(variables: usize) -> Lifting {
        Lifting {
            first: variables,
            roots: Vec::new(),
        }
    }

    /// Nothing if the formula divides, or has a logarithm or an exponential.
    pub fn lift(&mut self, formula: &Formula) -> Option<Multivariate> {
        formula.denominator().as_constant()?;
        let mut variables = Vec::new();
        for atom in formula.atoms() {
            let Function::Root(degree) = atom.function else {
                return None;
            };
            let root = (degree, self.lift(&atom.argument)?);
            let known = self.roots.iter().position(|own| *own == root);
            variables.push(self.first + known.unwrap_or(self.roots.len()));
            self.roots.extend(known.is_none().then_some(root));
        }
        let name = |k: usize| k.checked_sub(FIRST_ATOM).map_or(k, |atom| variables[atom]);
        Some(formula.numerator().renamed(&name))
    }

    /// For each root: its variable, which is not negative, and the polynomial that is zero where that has its value.
    pub fn definitions(&self) -> impl Iterator<Item = (Multivariate, Multivariate)> {
        (self.first..)
            .zip(&self.roots)
            .map(|(own, (degree, argument))| {
                let root = Multivariate::variable(own);
                let equation = root.pow(*degree) - argument;
                (root, equation)
            })
    }

    /// With those of the roots.
    pub fn variables(&self) -> usize {
        self.first + self.roots.len()
    }
}
