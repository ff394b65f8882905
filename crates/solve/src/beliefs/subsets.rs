//! Small sets of indexes, kept as increasing lists.

pub fn is_subset(part: &[usize], whole: &[usize]) -> bool {
    let mut rest = whole.iter();
    part.iter()
        .all(|wanted| rest.find(|&found| found >= wanted) == Some(wanted))
}

pub fn intersection(a: &[usize], b: &[usize]) -> Vec<usize> {
    a.iter()
        .copied()
        .filter(|index| b.binary_search(index).is_ok())
        .collect()
}

pub fn union(a: &[usize], b: &[usize]) -> Vec<usize> {
    let mut all = [a, b].concat();
    all.sort_unstable();
    all.dedup();
    all
}

/// Every subset of `items`, in the order of binary counting: the empty one first.
pub fn subsets(items: &[usize]) -> impl Iterator<Item = Vec<usize>> + '_ {
    std::iter::successors(Some(Vec::new()), |subset| {
        // The first item that is missing comes in, and those before it go.
        let carry = items.iter().zip(subset).take_while(|(a, b)| a == b).count();
        Some([items.get(carry..=carry)?, &subset[carry..]].concat())
    })
}

/// The items that no other covers. Of those that cover each other, the first stays.
pub fn maximal<T>(items: impl IntoIterator<Item = T>, covers: impl Fn(&T, &T) -> bool) -> Vec<T> {
    let mut kept: Vec<T> = Vec::new();
    for item in items {
        if !kept.iter().any(|other| covers(other, &item)) {
            kept.retain(|other| !covers(&item, other));
            kept.push(item);
        }
    }
    kept
}
