//! Stages: named pieces of the rules, which may play one another in any order.

use std::collections::BTreeSet;

use super::scope::Role;
use super::{Checker, Type};
use crate::diagnostic::{Diagnostic, counted};
use crate::runtime::ir::{self, Op, Slot};
use crate::source::Span;
use crate::syntax::ast::{self, Argument, Name, StepKind};
use selten_game::Symbol;

#[derive(Default)]
pub(super) struct Stages {
    all: Vec<Stage>,
    /// Those that can be played from here, the innermost last.
    pub visible: Vec<usize>,
    /// The stage that is being checked.
    current: Option<usize>,
    /// Its first slot; lower ones belong to the steps around it.
    pub first_own_slot: Slot,
    plays: Vec<Play>,
}

struct Stage {
    name: Name,
    parameters: Vec<Symbol>,
    entry: usize,
    own_slots: std::ops::Range<Slot>,
    captured: BTreeSet<Slot>,
}

struct Play {
    stage: usize,
    from: Option<usize>,
    /// How many slots there were by then.
    slots: usize,
    span: Span,
}

impl Checker<'_> {
    /// Makes a block's stages known to all of it, and returns how many were known before.
    pub(super) fn announce_stages(&mut self, steps: &[ast::Step]) -> usize {
        let stages = &mut self.draft().stages;
        let outer = stages.visible.len();
        let mut names = Vec::new();
        for step in steps {
            let StepKind::Stage {
                name, parameters, ..
            } = &step.kind
            else {
                continue;
            };
            stages.visible.push(stages.all.len());
            stages.all.push(Stage {
                name: name.clone(),
                parameters: parameters.iter().map(|own| own.text.clone()).collect(),
                entry: 0,
                own_slots: 0..0,
                captured: BTreeSet::new(),
            });
            names.push(name);
        }
        self.require_distinct_names(names, "a stage");
        outer
    }

    fn find_stage(&mut self, name: &Name) -> Option<usize> {
        let Stages { all, visible, .. } = &self.draft().stages;
        if let Some(&stage) = visible
            .iter()
            .rfind(|&&stage| all[stage].name.text == name.text)
        {
            return Some(stage);
        }
        let known = visible.iter().map(|&stage| &all[stage].name.text);
        let error = Diagnostic::new(format!("unknown stage `{}`", name.text))
            .suggest(name.text.as_str(), known);
        self.report(error.at(name.span));
        None
    }

    pub(super) fn stage(&mut self, name: &Name, parameters: &[Name], body: &[ast::Step]) {
        let Some(number) = self.find_stage(name) else {
            return;
        };
        self.require_distinct_names(parameters, "a parameter");
        // The body stands where it is written, and play jumps over it.
        let skip = self.emit(Op::Jump(0), name.span);
        let entry = self.here();
        let first_slot = self.frame().slots;
        let first_read = self.frame().reads.len();
        let stages = &mut self.draft().stages;
        let outer_stage = stages.current.replace(number);
        let outer_slot = std::mem::replace(&mut stages.first_own_slot, first_slot);
        self.in_block(|checker| {
            for parameter in parameters {
                checker.declare_variable(parameter, Type::Dynamic, Role::Plain);
            }
            checker.block(body);
        });
        self.emit(Op::Return, name.span);
        self.land(skip);
        // It captures the slots that it has read and that were there before it.
        let own_slots = first_slot..self.frame().slots;
        let captured = self.frame().reads[first_read..]
            .iter()
            .copied()
            .filter(|&slot| slot < first_slot)
            .collect();
        let stages = &mut self.draft().stages;
        stages.current = outer_stage;
        stages.first_own_slot = outer_slot;
        let stage = &mut stages.all[number];
        stage.entry = entry;
        stage.own_slots = own_slots;
        stage.captured = captured;
    }

    pub(super) fn play(&mut self, name: &Name, arguments: &[Argument], span: Span) {
        let values: Vec<_> = arguments
            .iter()
            .map(|argument| self.expression(&argument.value).0)
            .collect();
        let Some(stage) = self.find_stage(name) else {
            return;
        };
        let Stage {
            name: defined,
            parameters,
            ..
        } = &self.draft().stages.all[stage];
        let defined = defined.span;
        let parameters = parameters.clone();
        if parameters.len() != arguments.len() {
            let wanted = counted(parameters.len(), "argument");
            let error = Diagnostic::new(format!(
                "the stage {} takes {wanted}, but it is given {}",
                name.text,
                arguments.len()
            ));
            return self.report(error.at(span).label(defined, "it is defined here"));
        }
        // Named arguments may come in any order.
        let mut placed: Vec<_> = self
            .match_parameters(&parameters, arguments, name.span)
            .into_iter()
            .zip(values)
            .collect();
        placed.sort_by_key(|(position, _)| *position);
        let slots = self.frame().slots;
        let stages = &mut self.draft().stages;
        stages.plays.push(Play {
            stage,
            from: stages.current,
            slots,
            span,
        });
        self.emit(
            Op::Play {
                stage,
                arguments: placed.into_iter().map(|(_, value)| value).collect(),
            },
            span,
        );
    }

    pub(super) fn finish_stages(&mut self) -> Vec<ir::Stage> {
        let Stages { mut all, plays, .. } = std::mem::take(&mut self.draft().stages);
        pass_on_captures(&mut all, &plays);
        for play in &plays {
            if let Some(slot) = play.first_unbound(&all) {
                self.report_unbound(slot, play.span);
            }
        }
        let stages = all.into_iter().map(|stage| ir::Stage {
            entry: stage.entry,
            parameters: stage.own_slots.take(stage.parameters.len()).collect(),
            captured: stage.captured.into_iter().collect(),
            is_unordered: Vec::new(),
        });
        stages.collect()
    }

    fn report_unbound(&mut self, slot: Slot, span: Span) {
        let variable = self.draft().variables.iter().find(|(_, own)| *own == slot);
        let name = variable.map_or("a variable", |(name, _)| name.as_str());
        let error = Diagnostic::new(format!("this stage uses `{name}`, which is not known yet"));
        self.report(error.at(span).help("play the stage further down"));
    }
}

impl Play {
    /// A variable that the stage reads, and that is declared only after this `play`.
    fn first_unbound(&self, stages: &[Stage]) -> Option<Slot> {
        for &slot in &stages[self.stage].captured {
            // What the stage around it captures is checked where that one is played.
            let is_passed_on = self
                .from
                .is_some_and(|from| !stages[from].own_slots.contains(&slot));
            if slot >= self.slots && !is_passed_on {
                return Some(slot);
            }
        }
        None
    }
}

/// A stage also reads what the stages that it plays read.
fn pass_on_captures(stages: &mut [Stage], plays: &[Play]) {
    let mut grew = true;
    while grew {
        grew = false;
        for play in plays {
            let Some(from) = play.from else { continue };
            for slot in stages[play.stage].captured.clone() {
                if !stages[from].own_slots.contains(&slot) {
                    grew |= stages[from].captured.insert(slot);
                }
            }
        }
    }
}
