//! Sets of small numbers, which need no allocation below 128.

use smallvec::SmallVec;

/// The last word is never zero, so that equal sets are equal values.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Bits(SmallVec<[u64; 2]>);

impl Bits {
    pub fn insert(&mut self, member: usize) {
        if self.0.len() <= member / 64 {
            self.0.resize(member / 64 + 1, 0);
        }
        self.0[member / 64] |= 1 << (member % 64);
    }

    pub fn remove(&mut self, member: usize) {
        if let Some(word) = self.0.get_mut(member / 64) {
            *word &= !(1 << (member % 64));
        }
        self.trim();
    }

    fn trim(&mut self) {
        while self.0.last() == Some(&0) {
            self.0.pop();
        }
    }

    #[inline]
    pub fn contains(&self, member: usize) -> bool {
        self.0
            .get(member / 64)
            .is_some_and(|word| word >> (member % 64) & 1 == 1)
    }

    pub fn len(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The members in rising order.
    pub fn iter(&self) -> impl Iterator<Item = usize> + Clone {
        let words = self.0.iter().enumerate();
        words.flat_map(|(index, &word)| set_bits(word).map(move |bit| index * 64 + bit))
    }

    #[inline]
    pub fn is_subset(&self, other: &Bits) -> bool {
        self.0.len() <= other.0.len()
            && self
                .0
                .iter()
                .zip(&other.0)
                .all(|(own, other)| own & !other == 0)
    }

    pub fn intersection(&self, other: &Bits) -> Bits {
        let mut common = Bits(self.0.iter().zip(&other.0).map(|(a, b)| a & b).collect());
        common.trim();
        common
    }

    pub fn union(&self, other: &Bits) -> Bits {
        if self.0.len() < other.0.len() {
            return other.union(self);
        }
        let mut union = self.clone();
        for (word, other) in union.0.iter_mut().zip(&other.0) {
            *word |= other;
        }
        union
    }

    /// The size of the intersection.
    #[inline]
    pub fn count_common(&self, other: &Bits) -> usize {
        self.0
            .iter()
            .zip(&other.0)
            .map(|(a, b)| (a & b).count_ones() as usize)
            .sum()
    }
}

fn set_bits(mut word: u64) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        if word == 0 {
            return None;
        }
        let lowest = word.trailing_zeros() as usize;
        word &= word - 1;
        Some(lowest)
    })
}

impl FromIterator<usize> for Bits {
    fn from_iter<I: IntoIterator<Item = usize>>(members: I) -> Bits {
        let mut set = Bits::default();
        for member in members {
            set.insert(member);
        }
        set
    }
}
