//! The ways to share some players among some actions, numbered by the combinatorial number system.

use selten_math::Integer;

/// The first tally has everyone on the first action, and moving anyone to an earlier action lowers the rank.
#[derive(Clone, Debug)]
pub struct Tallies {
    players: usize,
    /// At `[k][n]`: how many tallies over k actions have fewer than n players.
    fewer: Vec<Vec<usize>>,
}

impl Tallies {
    /// Nothing if there are more than `limit`. There is at least one action.
    pub fn new(players: usize, actions: usize, limit: usize) -> Option<Tallies> {
        let mut fewer = vec![(0..=players + 1).map(|own| own.min(1)).collect::<Vec<_>>()];
        for _ in 1..actions {
            let mut row: Vec<usize> = vec![0];
            for ways in &fewer[fewer.len() - 1][1..] {
                row.push(
                    row[row.len() - 1]
                        .checked_add(*ways)
                        .filter(|&sum| sum <= limit)?,
                );
            }
            fewer.push(row);
        }
        Some(Tallies { players, fewer })
    }

    pub fn players(&self) -> usize {
        self.players
    }

    pub fn actions(&self) -> usize {
        self.fewer.len()
    }

    pub fn count(&self) -> usize {
        self.fewer[self.fewer.len() - 1][self.players + 1]
    }

    pub fn rank(&self, tally: &[usize]) -> usize {
        self.rank_without(tally, 0)
    }

    /// The rank of what is left of a tally of one more player, when one who takes `action` leaves.
    pub fn rank_without(&self, tally: &[usize], action: usize) -> usize {
        let mut rank = 0;
        let mut later = 0;
        for (own, fewer) in (1..tally.len()).rev().zip(&self.fewer[1..]) {
            later += tally[own] - usize::from(own == action);
            rank += fewer[later];
        }
        rank
    }

    pub fn tally(&self, mut rank: usize) -> Vec<usize> {
        let mut tally = Vec::with_capacity(self.fewer.len());
        let mut left = self.players;
        for fewer in self.fewer[1..].iter().rev() {
            let later = fewer.partition_point(|&own| own <= rank) - 1;
            tally.push(left - later);
            rank -= fewer[later];
            left = later;
        }
        tally.push(left);
        tally
    }

    /// In the order of their ranks.
    pub fn iter(&self) -> impl Iterator<Item = Vec<usize>> + '_ {
        (0..self.count()).map(|rank| self.tally(rank))
    }
}

/// In how many ways distinct players can make up a tally.
pub fn multinomial(tally: &[usize]) -> Integer {
    // It is a product of binomial coefficients.
    let mut ways = Integer::ONE;
    let mut seated = 0usize;
    for &count in tally {
        let few = count.min(seated);
        seated += count;
        ways = (0..few).fold(ways, |ways, step| ways * (seated - step) / (step + 1));
    }
    ways
}
