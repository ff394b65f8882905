//! Stages: named pieces of the rules, which may play one another in any order.

use std::collections::BTreeSet;

use super::scope::Role;
use super::{Checker, Type};
use crate::diagnostic::{Diagnostic, counted};
use crate::runtime::ir::{self, Op, Slot};
use crate::source::Span;
use crate::syntax::ast::{self, Argument, Name, StepKind};
use selten_game::{Label, Symbol};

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
        let mut names = Vec::new();
        let outer = stages.visible.len();
        for step in steps {
            if let StepKind::Stage {
                name, parameters, ..
            } = &step.kind
            {
                let parameters = parameters
                    .iter()
                    .map(|parameter| parameter.text.clone())
                    .collect();
                stages.visible.push(stages.all.len());
                stages.all.push(Stage {
                    name: name.clone(),
                    parameters,
                    entry: 0,
                    own_slots: 0..0,
                    captured: BTreeSet::new(),
                });
                names.push((Label::Text(name.text.clone()), name.span));
            }
        }
        self.require_distinct(names, "a stage");
        outer
    }

    fn find_stage(&mut self, name: Name) -> Option<usize> {
        let stages = &self.draft().stages;
        let found = stages
            .visible
            .iter()
            .copied()
            .rfind(|&stage| stages.all[stage].name.text == name.text);
        if found.is_none() {
            let known = stages
                .visible
                .iter()
                .map(|&stage| stages.all[stage].name.text.clone());
            let error = Diagnostic::new(format!("unknown stage `{}`", name.text))
                .suggest(name.text.as_str(), known);
            self.report(error.at(name.span));
        }
        found
    }

    pub(super) fn stage(&mut self, name: Name, parameters: &[Name], body: &[ast::Step]) {
        let Some(number) = self.find_stage(name.clone()) else {
            return;
        };
        self.require_distinct(
            parameters
                .iter()
                .map(|name| (Label::Text(name.text.clone()), name.span)),
            "a parameter",
        );
        let skip = self.emit(Op::Jump(0), name.span);
        let entry = self.here();
        let first_slot = self.frame().slots;
        let first_read = self.frame().reads.len();
        let stages = &mut self.draft().stages;
        let outer = (
            stages.current.replace(number),
            std::mem::replace(&mut stages.first_own_slot, first_slot),
        );
        self.in_block(|checker| {
            for parameter in parameters {
                checker.declare_variable(parameter.clone(), Type::Dynamic, Role::Plain);
            }
            checker.block(body);
        });
        self.emit(Op::Return, name.span);
        self.land(skip);
        let own_slots = first_slot..self.frame().slots;
        let captured = self.frame().reads[first_read..]
            .iter()
            .copied()
            .filter(|&slot| slot < first_slot)
            .collect();
        let stages = &mut self.draft().stages;
        (stages.current, stages.first_own_slot) = outer;
        let stage = &mut stages.all[number];
        stage.entry = entry;
        stage.own_slots = own_slots;
        stage.captured = captured;
    }

    pub(super) fn play(&mut self, name: Name, arguments: &[Argument], span: Span) {
        let values: Vec<_> = arguments
            .iter()
            .map(|argument| self.expression(&argument.value).0)
            .collect();
        let Some(stage) = self.find_stage(name.clone()) else {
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
        // A stage also reads what the stages that it plays read.
        let mut grew = true;
        while std::mem::take(&mut grew) {
            for (play, from) in plays.iter().filter_map(|play| Some((play, play.from?))) {
                for slot in all[play.stage].captured.clone() {
                    grew |= !all[from].own_slots.contains(&slot) && all[from].captured.insert(slot);
                }
            }
        }
        for play in &plays {
            let is_at_hand = |slot: &Slot| {
                *slot < play.slots
                    || play
                        .from
                        .is_some_and(|from| !all[from].own_slots.contains(slot))
            };
            if let Some(late) = all[play.stage]
                .captured
                .iter()
                .find(|slot| !is_at_hand(slot))
            {
                let name = self
                    .draft()
                    .variables
                    .iter()
                    .find(|(_, slot)| slot == late)
                    .map(|(name, _)| name.as_str());
                let message = format!(
                    "this stage uses `{}`, which is not known yet",
                    name.unwrap_or("a variable")
                );
                self.report(
                    Diagnostic::new(message)
                        .at(play.span)
                        .help("play the stage further down"),
                );
            }
        }
        let lowered = |stage: Stage| ir::Stage {
            entry: stage.entry,
            parameters: stage.own_slots.take(stage.parameters.len()).collect(),
            captured: stage.captured.into_iter().collect(),
            is_unordered: Vec::new(),
        };
        all.into_iter().map(lowered).collect()
    }
}
