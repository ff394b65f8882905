//! One finite move by a family of any size, whose payoffs are polynomials in how many of the others take each action.

use super::whole;
use selten_math::polynomial::Formula;
use selten_math::{Control, Rational, Result};

#[derive(Clone, Debug)]
pub struct Counted {
    /// How many others there are.
    pub others: Formula,
    /// By action: the variable of the number of others who take it, if the payoffs have one.
    pub counts: Vec<Option<usize>>,
    /// By a member's own action.
    pub payoffs: Vec<Formula>,
}

impl Counted {
    /// By action, when each of the others plays this mix.
    ///
    /// The mean of a polynomial over m others is a polynomial in m, so Newton's forward differences at 0 give it.
    pub fn expected(&self, mix: &[Formula], control: &Control) -> Result<Vec<Formula>> {
        let is_count = |variable| self.counts.contains(&Some(variable));
        let mut expected = Vec::new();
        for payoff in &self.payoffs {
            let mut sum = whole(0);
            let mut binomial = whole(1);
            let mut difference = payoff.clone();
            for order in 0..=payoff.degree() as i64 {
                control.check()?;
                let alone = difference.fix(&|own| is_count(own).then_some(Rational::ZERO));
                sum = sum.checked_add(&binomial.checked_mul(&alone.unwrap_or(whole(0)))?)?;
                difference = self.change_by_one_more(&difference, mix)?;
                if difference.is_zero() {
                    break;
                }
                let ratio = (&self.others - whole(order)) / whole(order + 1);
                binomial = binomial.checked_mul(&ratio)?;
            }
            expected.push(sum);
        }
        Ok(expected)
    }

    /// What one more member who plays the mix adds to a function of the counts, on average.
    fn change_by_one_more(&self, function: &Formula, mix: &[Formula]) -> Result<Formula> {
        let mut change = whole(0);
        for (count, odds) in self.counts.iter().zip(mix) {
            let Some(count) = *count else { continue };
            let raised = function.substitute(count, &(Formula::variable(count) + whole(1)))?;
            change = change.checked_add(&odds.checked_mul(&(raised - function))?)?;
        }
        Ok(change)
    }
}
