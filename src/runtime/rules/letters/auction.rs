//! An auction whose number of bidders, values and reserve may be formulas.

use std::cmp::Ordering;

use super::Lettered;
use crate::diagnostic::{At, Diagnostic, SourceResult};
use crate::runtime::eval::Context;
use crate::runtime::eval::arithmetic::sign;
use crate::runtime::eval::expression::Frame;
use crate::runtime::ir::{Declaration, Expr, ExprKind, Op, Slot, Who};
use crate::runtime::rules::auction;
use crate::runtime::value::Value;
use crate::source::Span;
use selten_game::Symbol;
use selten_game::auction::Distribution;
use selten_game::letters::{LetteredAuction, whole};
use selten_math::local::letter;
use selten_math::polynomial::{Formula, Multivariate};

fn needs(what: &str, span: Span) -> Diagnostic {
    Diagnostic::new(format!("`letters` needs an auction {what}")).at(span)
}

impl Lettered {
    /// The same rules in numbers are known to be an auction, in which every bidder has a value.
    pub fn auction(&self, cx: &Context) -> SourceResult<LetteredAuction> {
        let (rules, mut slots) = self.start()?;
        let mut frame = Frame::new(cx, &mut slots);
        let mut by_member: Vec<Slot> = Vec::new();
        let mut values = None;
        for step in &rules.steps {
            match &step.op {
                Op::Let(_, value) if reads(value, &by_member) => break,
                Op::Let(pattern, value) => {
                    let value = frame.eval(value)?;
                    frame.bind(pattern, value)?;
                }
                Op::Players(names) => {
                    by_member.extend(names.iter().flat_map(|own| &own.1).map(|own| own.0))
                }
                Op::Types {
                    owners,
                    distribution,
                } => {
                    by_member.push(rules.types);
                    by_member.extend(owners.iter().filter_map(index_slot));
                    if reads(distribution, &by_member) {
                        return Err(needs("whose bidders are equal", distribution.span));
                    }
                    let own = power_law(&mut frame, distribution).at(distribution.span)?;
                    if *values.get_or_insert(own.clone()) != own {
                        return Err(needs("whose bidders are equal", distribution.span));
                    }
                }
                Op::Declare(declaration)
                    if let Declaration::Auction { format, options } = &**declaration
                        && let Some([low, high, shape]) = values =>
                {
                    let [reserve, elasticity] = self.terms(&mut frame, options)?;
                    return Ok(LetteredAuction {
                        format: auction::format(&frame.eval(format)?, format.span)?,
                        bidders: self.player_count(cx)?.formula()?,
                        low,
                        high,
                        shape,
                        reserve,
                        elasticity,
                    });
                }
                _ => break,
            }
        }
        Err(Diagnostic::new(
            "`letters` needs an auction whose steps are `let`, `types` and `auction`, and treat all bidders alike",
        ))
    }

    /// The reserve, and the elasticity of the utility.
    fn terms(&self, frame: &mut Frame, options: &[(Symbol, Expr)]) -> SourceResult<[Formula; 2]> {
        let mut reserve = whole(0);
        let mut elasticity = whole(1);
        for (name, written) in options {
            let value = frame.eval(written)?;
            match name.as_str() {
                "reserve" => reserve = value.formula().at(written.span)?,
                "utility" => elasticity = self.elasticity(frame.cx, &value, written.span)?,
                "units" if value == 1usize.into() => {}
                _ => return Err(needs(&format!("without `{name}=`"), written.span)),
            }
        }
        Ok([reserve, elasticity])
    }

    /// The power of the gain that a utility is a multiple of.
    fn elasticity(&self, cx: &Context, utility: &Value, span: Span) -> SourceResult<Formula> {
        let variable = letter(self.signs.letter_count());
        let gain = Formula::variable(variable);
        let is_positive = [(Multivariate::variable(variable), Ordering::Greater)];
        let (found, _) = self
            .signs
            .assuming(&is_positive, || cx.call(utility, &[self.number(&gain)]));
        if let Ok(utility) = found.and_then(|own| own.formula())
            && let Ok(elasticity) = (utility.derivative(variable) * gain).checked_div(&utility)
            && !elasticity.depends_on(variable)
            && sign(&self.number(&utility.substitute(variable, &whole(1))?))?.is_gt()
        {
            return Ok(elasticity);
        }
        Err(needs("whose utility is a power of the gain", span))
    }
}

fn index_slot(who: &Who) -> Option<Slot> {
    match who {
        Who::Every { index, .. } => Some(*index),
        Who::One(_) => None,
    }
}

fn reads(expr: &Expr, slots: &[Slot]) -> bool {
    matches!(&expr.kind, ExprKind::Local(slot) if slots.contains(slot))
        || expr.parts().into_iter().any(|part| reads(part, slots))
}

/// The two ends of the values, and the power of the position between them that is their cdf.
fn power_law(frame: &mut Frame, written: &Expr) -> SourceResult<[Formula; 3]> {
    if let ExprKind::Builtin(builtin, arguments) = &written.kind {
        match (builtin.name, &arguments[..]) {
            ("uniform", [Some(low), Some(high)]) => {
                return Ok([
                    frame.eval(low)?.formula()?,
                    frame.eval(high)?.formula()?,
                    whole(1),
                ]);
            }
            ("power", [Some(shape)]) => {
                return Ok([whole(0), whole(1), frame.eval(shape)?.formula()?]);
            }
            _ => {}
        }
    }
    let value = frame.eval(written)?;
    if let Some(values) = value.downcast::<Distribution>()
        && let Some((exponent, high)) = values.exponent().zip(values.high())
    {
        return Ok([
            values.low().clone().into(),
            high.clone().into(),
            exponent.into(),
        ]);
    }
    Err(needs("with `uniform` or `power` values", written.span))
}
