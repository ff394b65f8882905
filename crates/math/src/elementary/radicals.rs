//! A formula whose only atoms are roots of one variable is a ratio of polynomials in a single root of it.

use num_integer::Integer;

use crate::polynomial::{FIRST_ATOM, Formula, Function, Multivariate};

impl Formula {
    /// By atom, its degree, if each is a root of this very variable.
    fn root_degrees(&self, variable: usize) -> Option<Vec<usize>> {
        let degrees = self.atoms().iter().map(|atom| match atom.function {
            Function::Root(degree) if atom.argument == Formula::variable(variable) => Some(degree),
            _ => None,
        });
        degrees.collect()
    }

    /// The least degree of a root of the variable in which all these formulas are rational.
    pub fn common_root<'a>(
        formulas: impl IntoIterator<Item = &'a Formula>,
        variable: usize,
    ) -> Option<usize> {
        let mut common = 1;
        for formula in formulas {
            for degree in formula.root_degrees(variable)? {
                common = Integer::lcm(&common, &degree);
            }
        }
        Some(common)
    }

    /// The same function, with the variable standing for its root of this degree. Nothing unless it is then rational.
    pub fn in_root(&self, variable: usize, degree: usize) -> Option<Formula> {
        let root = Multivariate::variable(variable);
        let mut parts = [self.numerator(), self.denominator()]
            .map(|part| part.substitute(variable, &root.pow(degree)));
        for (place, own) in self.root_degrees(variable)?.into_iter().enumerate() {
            let power = degree.is_multiple_of(own).then(|| root.pow(degree / own))?;
            parts = parts.map(|part| part.substitute(FIRST_ATOM + place, &power));
        }
        (!parts[1].is_zero()).then(|| Formula::new(&parts[0], &parts[1]))
    }
}
