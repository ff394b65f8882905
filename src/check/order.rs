//! Finds the parameters of stages whose lists are used as sets, such as the squares that a player holds.
//!
//! Two plays that reach the same squares in another order are then one position. The proof is by counting: a variable's
//! order is unseen if every reading of it is one of those recognised here as blind to order.

use crate::runtime::ir::{
    Clause, Comparison, Expr, ExprKind, Op, Operator, Pattern, Slot, Stage, Step,
};

/// The built-ins whose answer does not depend on the order of their first argument's items.
pub const ORDER_BLIND: &[&str] = &["sum", "product", "min", "max", "count", "len", "sort"];

/// What becomes of the order of a value's items.
#[derive(Clone, Copy)]
enum Order {
    Seen,
    Unseen,
    PassedTo(Slot),
}

struct Readings {
    /// By slot: how many of its readings may see its order.
    seeing: Vec<usize>,
    /// The first slot's order becomes the second's.
    passed: Vec<(Slot, Slot)>,
}

/// `reads` has a slot once for each place in the rules that reads it.
pub fn mark_unordered(stages: &mut [Stage], steps: &[Step], reads: &[Slot], slots: usize) {
    let mut readings = Readings {
        seeing: vec![0; slots],
        passed: Vec::new(),
    };
    // Every reading sees the order, until it is recognised as one that does not.
    for &slot in reads {
        readings.seeing[slot] += 1;
    }
    for step in steps {
        match &step.op {
            Op::Let(Pattern::Slot(slot), value) => readings.visit(value, Order::PassedTo(*slot)),
            Op::JumpUnless(value, _) | Op::Pay { amount: value, .. } => {
                readings.visit(value, Order::Seen)
            }
            Op::Moves(moves) => {
                for one in moves {
                    readings.visit(&one.options, Order::Seen);
                }
            }
            // A loop reads its list from a slot that no expression names.
            Op::Next { items, .. } => readings.seeing[*items] += 1,
            Op::Play { stage, arguments } => {
                for (argument, &slot) in arguments.iter().zip(&stages[*stage].parameters) {
                    readings.visit(argument, Order::PassedTo(slot));
                }
            }
            _ => {}
        }
    }
    // An order that is passed on to where it is seen is seen too.
    let Readings { mut seeing, passed } = readings;
    while let Some(&(from, _)) = passed
        .iter()
        .find(|&&(from, to)| seeing[from] == 0 && seeing[to] > 0)
    {
        seeing[from] = 1;
    }
    for stage in stages {
        stage.is_unordered = stage
            .parameters
            .iter()
            .map(|&slot| seeing[slot] == 0)
            .collect();
    }
}

impl Readings {
    /// Takes off the count each reading in the expression that cannot see an order.
    fn visit(&mut self, expr: &Expr, order: Order) {
        match &expr.kind {
            ExprKind::Local(slot) => match order {
                Order::Seen => {}
                Order::Unseen => self.seeing[*slot] -= 1,
                Order::PassedTo(other) => {
                    self.seeing[*slot] -= 1;
                    self.passed.push((*slot, other));
                }
            },
            // The order of joined lists shows only where that of the result does.
            ExprKind::Arithmetic(Operator::Add, left, right) => {
                self.visit(left, order);
                self.visit(right, order);
            }
            ExprKind::Arithmetic(_, left, right)
            | ExprKind::And(left, right)
            | ExprKind::Or(left, right) => {
                self.visit(left, Order::Seen);
                self.visit(right, Order::Seen);
            }
            ExprKind::Not(operand) | ExprKind::Negate(operand) => self.visit(operand, Order::Seen),
            ExprKind::If(parts) => {
                let [test, yes, no] = &**parts;
                self.visit(test, Order::Seen);
                self.visit(yes, order);
                self.visit(no, order);
            }
            ExprKind::Compare(first, chain) => {
                self.visit(first, Order::Seen);
                if let [(Comparison::In | Comparison::NotIn, collection)] = &chain[..] {
                    return self.visit(collection, Order::Unseen);
                }
                for (_, right) in chain {
                    self.visit(right, Order::Seen);
                }
            }
            ExprKind::Builtin(builtin, arguments) => {
                let is_lone = builtin.name == "count" || arguments.iter().flatten().count() == 1;
                for (position, argument) in arguments.iter().flatten().enumerate() {
                    let is_blind = position == 0 && is_lone && ORDER_BLIND.contains(&builtin.name);
                    self.visit(argument, if is_blind { Order::Unseen } else { Order::Seen });
                }
            }
            ExprKind::Comprehension(comprehension) | ExprKind::Quantified { comprehension, .. } => {
                self.visit(&comprehension.item, Order::Seen);
                for Clause::For(_, part) | Clause::If(part) in &comprehension.clauses {
                    self.visit(part, Order::Seen);
                }
            }
            _ => {}
        }
    }
}
