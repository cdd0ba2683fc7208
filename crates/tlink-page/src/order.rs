//! What a note's links say of order and nesting, apart from any date.

use std::cmp::Ordering;

use serde::Serialize;
use temporal_closure::{Graph, Link, Side};

/// The search for contradictions gives up after this many steps for each link, which only a vast tangle needs.
const STEPS_FOR_EACH_LINK: usize = 1_000;

/// Where an undated interval lies among those linked to it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) struct Position {
    /// The same for all intervals that links join.
    pub run: usize,
    /// The steps at which it starts and ends, and how many its run has.
    pub steps: [usize; 3],
}

/// The sets of links that cannot all be true, by their positions.
pub(crate) fn contradictions(links: &[Link]) -> Vec<Vec<usize>> {
    Graph::from_iter(links.iter().copied()).contradictions_within(STEPS_FOR_EACH_LINK * links.len()).cycles
}

/// For each of `count` intervals, its place in an order in which the linked ones could have started.
pub(crate) fn ranks(count: usize, links: &[Link]) -> Vec<usize> {
    let mut ranks = Vec::from_iter(0..count);
    let order = Graph::from_iter(links.iter().copied()).order();
    let mut places = order.clone();
    places.sort_unstable();
    order.into_iter().zip(places).for_each(|(interval, place)| ranks[interval] = place);
    ranks
}

/// Puts each linked interval at the earliest step that its links allow.
pub(crate) fn positions(count: usize, links: &[Link]) -> Vec<Option<Position>> {
    let point = |interval: usize, side| 2 * interval + usize::from(side == Side::End);
    let mut later = Vec::from_iter((0..count).flat_map(|interval| [vec![point(interval, Side::End)], vec![]]));
    for link in links {
        for (source, ordering, target) in link.kind.constraints() {
            let (a, b) = (point(link.source, source), point(link.target, target));
            // Where one ends as the other starts, the one that ends comes first.
            let is_reversed =
                ordering == Ordering::Greater || (ordering.is_eq() && target == Side::End && source != target);
            let (from, to) = if is_reversed { (b, a) } else { (a, b) };
            later[from].push(to);
        }
    }
    let steps = longest_paths(&later);
    let runs = runs(count, links);
    let mut totals = vec![0; count];
    for (interval, run) in runs.iter().enumerate() {
        if let (Some(run), Some(end)) = (*run, steps[point(interval, Side::End)]) {
            totals[run] = totals[run].max(end);
        }
    }
    let position = |(interval, run): (usize, Option<usize>)| {
        let (start, end) = (steps[point(interval, Side::Start)]?, steps[point(interval, Side::End)]?);
        Some(Position { run: run?, steps: [start, end, totals[run?]] })
    };
    runs.iter().copied().enumerate().map(position).collect()
}

/// Only the way from a start (an even point) to an end takes a step. A point in or after a cycle has no answer.
fn longest_paths(later: &[Vec<usize>]) -> Vec<Option<usize>> {
    let mut waiting = vec![0; later.len()];
    later.iter().flatten().for_each(|&to| waiting[to] += 1);
    let mut steps = vec![0; later.len()];
    let mut ready = Vec::from_iter((0..later.len()).filter(|&point| waiting[point] == 0));
    while let Some(from) = ready.pop() {
        for &to in &later[from] {
            steps[to] = steps[to].max(steps[from] + usize::from(from % 2 == 0 && to % 2 == 1));
            waiting[to] -= 1;
            ready.extend((waiting[to] == 0).then_some(to));
        }
    }
    steps.into_iter().zip(waiting).map(|(step, waiting)| (waiting == 0).then_some(step)).collect()
}

/// Names each set of linked intervals after one of its members.
fn runs(count: usize, links: &[Link]) -> Vec<Option<usize>> {
    let mut neighbours = vec![Vec::new(); count];
    for link in links {
        neighbours[link.source].push(link.target);
        neighbours[link.target].push(link.source);
    }
    let mut runs = vec![None; count];
    for first in links.iter().map(|link| link.source) {
        let mut pending = vec![first];
        while let Some(interval) = pending.pop() {
            if runs[interval].is_none() {
                runs[interval] = Some(first);
                pending.extend(&neighbours[interval]);
            }
        }
    }
    runs
}

#[cfg(test)]
mod tests {
    use temporal_closure::Table;

    use super::*;

    #[test]
    fn a_container_spans_the_steps_of_its_contents() {
        let table = Table::thyme();
        let links = [(0, "CONTAINS", 1), (0, "CONTAINS", 2), (2, "BEFORE", 1), (3, "BEGINS-ON", 0), (5, "BEFORE", 6)];
        let links = links.map(|(source, label, target)| Link::new(source, table.get(label).unwrap(), target));
        let found = Vec::from_iter(positions(7, &links).into_iter().map(|at| at.map(|at| (at.run, at.steps))));
        let first = [[0, 2, 3], [1, 2, 3], [0, 1, 3], [2, 3, 3]].map(|steps| Some((0, steps)));
        assert_eq!(found[..4], first);
        assert_eq!(found[4..], [None, Some((5, [0, 1, 2])), Some((5, [1, 2, 2]))]);
    }
}
