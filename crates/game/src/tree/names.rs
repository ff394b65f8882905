//! The names of information sets: sequences of observations that share their beginnings.

use super::intern::{Index, NONE, hash};
use crate::Label;

/// The empty sequence, `Start`.
pub(super) const START: u32 = NONE;

#[derive(Clone, Debug, Default)]
pub(super) struct Names {
    /// The name without its last value, and that value.
    links: Vec<(u32, u32)>,
    values: Vec<Label>,
}

impl Names {
    pub(super) fn backwards(&self, name: u32) -> impl Iterator<Item = &Label> {
        let link = |name: u32| self.links.get(name as usize);
        std::iter::successors(link(name), move |&&(before, _)| link(before))
            .map(|&(_, value)| &self.values[value as usize])
    }

    pub(super) fn sequence(&self, name: u32) -> Vec<Label> {
        let mut values: Vec<Label> = self.backwards(name).cloned().collect();
        values.reverse();
        values
    }

    /// By name.
    pub(super) fn lengths(&self) -> Vec<u32> {
        let mut lengths: Vec<u32> = Vec::with_capacity(self.links.len());
        for &(before, _) in &self.links {
            lengths.push(lengths.get(before as usize).map_or(1, |length| length + 1));
        }
        lengths
    }

    /// The value, if the name is just one.
    pub(super) fn lone(&self, name: u32) -> Option<&Label> {
        let &(before, value) = self.links.get(name as usize)?;
        (before == START).then(|| &self.values[value as usize])
    }
}

/// The sequence that [`Label::sequence`] would call `name`.
pub(super) fn parts(name: &Label) -> &[Label] {
    match name {
        Label::Tuple(parts) if parts.len() > 1 => parts,
        Label::Text(text) if text.as_str() == "Start" => &[],
        _ => std::slice::from_ref(name),
    }
}

#[derive(Debug, Default)]
pub(super) struct NamesBuilder {
    pub(super) names: Names,
    links: Index,
    values: Index,
}

impl NamesBuilder {
    pub(super) fn extend(&mut self, name: u32, value: &Label) -> u32 {
        let value = self.values.intern(&mut self.names.values, value);
        self.links.intern(&mut self.names.links, &(name, value))
    }

    pub(super) fn find(&self, values: &[Label]) -> Option<u32> {
        values.iter().try_fold(START, |name, value| {
            let link = (
                name,
                self.values
                    .find(hash(value), |id| self.names.values[id] == *value)?,
            );
            self.links
                .find(hash(link), |id| self.names.links[id] == link)
        })
    }
}
