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

/// Every subset of `items`, the empty one first.
pub fn subsets(items: &[usize]) -> impl Iterator<Item = Vec<usize>> + '_ {
    let next = |chosen: &Vec<bool>| {
        let lowest = chosen.iter().position(|&taken| !taken)?;
        Some(
            (0..chosen.len())
                .map(|place| place == lowest || (place > lowest && chosen[place]))
                .collect(),
        )
    };
    std::iter::successors(Some(vec![false; items.len()]), next).map(|chosen| {
        items
            .iter()
            .zip(chosen)
            .filter_map(|(&item, taken)| taken.then_some(item))
            .collect()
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
