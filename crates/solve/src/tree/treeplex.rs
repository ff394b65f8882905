//! One player's side of the sequence form: the sets and sequences that make up the polytope of realization plans.
//!
//! Sequence 0 is the empty one. The name is that of Hoda, Gilpin, Peña and Sandholm (2010).

use std::ops::Range;

use selten_game::tree::SequenceForm;
use selten_math::Rational;

/// An information set.
#[derive(Clone, Debug)]
pub(super) struct Choice {
    /// The sequence that leads to it.
    pub parent: usize,
    pub sequences: Range<usize>,
}

impl Choice {
    /// Those of its sequences that are marked.
    pub fn among<'a>(&self, marked: &'a [bool]) -> impl Iterator<Item = usize> + Clone + use<'a> {
        self.sequences.clone().filter(|&sequence| marked[sequence])
    }
}

#[derive(Clone, Debug)]
pub(super) struct Treeplex {
    /// The number of sequences.
    pub count: usize,
    /// Earlier ones first.
    pub choices: Vec<Choice>,
}

impl Treeplex {
    /// That of someone who never moves.
    pub const TRIVIAL: Treeplex = Treeplex {
        count: 1,
        choices: Vec::new(),
    };

    pub fn new(form: &SequenceForm, player: usize) -> Treeplex {
        let choices = form.infosets(player).iter().map(|&infoset| Choice {
            parent: form.parent(infoset),
            sequences: form.sequences(infoset),
        });
        Treeplex {
            count: form.sequence_count(player),
            choices: choices.collect(),
        }
    }

    /// Backward induction: adds to each sequence's earnings the best that can follow it, and returns the first best
    /// sequence of each set.
    pub fn maximise(&self, values: &mut [Rational], alive: impl Fn(usize) -> bool) -> Vec<usize> {
        let mut best = vec![0; self.choices.len()];
        for (place, choice) in self.choices.iter().enumerate().rev() {
            let options = choice.sequences.clone().filter(|&sequence| alive(sequence));
            best[place] = options
                .rev()
                .max_by_key(|&sequence| &values[sequence])
                .unwrap_or(choice.sequences.start);
            values[choice.parent] = &values[choice.parent] + &values[best[place]];
        }
        best
    }

    /// The first sequence of each set that is alive.
    pub fn first_alive(&self, alive: &[bool]) -> Vec<usize> {
        self.choices
            .iter()
            .map(|choice| choice.among(alive).next().unwrap_or(choice.sequences.start))
            .collect()
    }

    /// The sequences that some best plan uses.
    pub fn best_sequences(&self, mut values: Vec<Rational>, alive: &[bool]) -> Vec<bool> {
        let best = self.maximise(&mut values, |sequence| alive[sequence]);
        let mut used = vec![true; self.count];
        for (choice, best) in self.choices.iter().zip(best) {
            for sequence in choice.sequences.clone() {
                used[sequence] =
                    used[choice.parent] && alive[sequence] && values[sequence] == values[best];
            }
        }
        used
    }

    /// The sequences of the pure plan that picks one at each set.
    pub fn followed(&self, picks: impl IntoIterator<Item = usize>) -> Vec<bool> {
        let mut used = vec![false; self.count];
        used[0] = true;
        for (choice, pick) in self.choices.iter().zip(picks) {
            used[pick] = used[choice.parent];
        }
        used
    }

    /// Whether no set follows each sequence.
    pub fn last_sequences(&self) -> Vec<bool> {
        let mut last = vec![true; self.count];
        for choice in &self.choices {
            last[choice.parent] = false;
        }
        last
    }

    /// The number of pure plans among the sequences that are alive, and the dimension of their hull.
    pub fn size(&self, alive: &[bool]) -> (f64, usize) {
        let mut plans = vec![1.0; self.count];
        let mut dimension = 0;
        for choice in self.choices.iter().rev() {
            if alive[choice.parent] {
                let options: f64 = choice.among(alive).map(|sequence| plans[sequence]).sum();
                plans[choice.parent] *= options;
                dimension += choice.among(alive).count().saturating_sub(1);
            }
        }
        (plans[0], dimension)
    }
}
