//! Contradictions, as cycles that make a point earlier than itself.

use std::cell::Cell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

use petgraph::visit::EdgeRef;

use crate::Link;
use crate::points::{Claim, Edge, Groups, Point, Points};
use crate::search::shortest;

/// Takes a shortest contradictory cycle out of the graph, again and again, until there is none.
pub(crate) fn disjoint_cycles(points: &Points, links: &[Link]) -> Vec<Vec<usize>> {
    let groups = Groups::new(points, |_| true);
    let mut bounds = first_cycles(points, &groups);
    // These go first because such a link can make two steps of a cycle, which a search would count as two links.
    let mut taken: Vec<bool> = links.iter().map(|link| !link.is_possible()).collect();
    let mut cycles: Vec<_> = (0..links.len()).filter(|&link| taken[link]).map(|link| vec![link]).collect();
    // Taking links out can only lengthen a point's cycle, so one that still has the lowest bound is a shortest.
    while let Some(Reverse((bound, point))) = bounds.pop() {
        let left = |edge: Edge| edge.weight().link.is_none_or(|link| !taken[link]);
        let Some(mut cycle) = cycle_from(points, &groups, point, left) else { continue };
        bounds.push(Reverse((cycle.len(), point)));
        if cycle.len() == bound {
            cycle.iter().for_each(|&link| taken[link] = true);
            let first = (0..cycle.len()).min_by_key(|&place| cycle[place]).unwrap_or(0);
            cycle.rotate_left(first);
            cycles.push(cycle);
        }
    }
    cycles
}

/// Each point that is the lowest of some contradictory cycle, with the length of the shortest such cycle.
fn first_cycles(points: &Points, groups: &Groups) -> BinaryHeap<Reverse<(usize, Point)>> {
    let mut lengths = BinaryHeap::new();
    let mut narrowed = None;
    let work = Cell::new(0);
    for point in points.node_indices() {
        // Without its first point a long ring is no cycle, and searching it from every other would be quadratic.
        // Grouping again once the searches have cost as much as grouping does finds that out cheaply.
        if work.get() > points.edge_count() {
            narrowed = Some(Groups::new(points, |edge| edge.target() >= point));
            work.set(0);
        }
        let groups = narrowed.as_ref().unwrap_or(groups);
        if groups.contradictory[groups.of(point)] {
            let counted = |_: Edge| {
                work.update(|work| work + 1);
                true
            };
            lengths.extend(cycle_from(points, groups, point, counted).map(|cycle| Reverse((cycle.len(), point))));
        }
    }
    lengths
}

/// The shortest contradictory cycle whose lowest point is `point`.
fn cycle_from(points: &Points, groups: &Groups, point: Point, keep: impl Fn(Edge) -> bool) -> Option<Vec<usize>> {
    let inside = |edge: Edge| keep(edge) && edge.target() >= point && groups.of(edge.target()) == groups.of(point);
    shortest(points, Claim { from: point, to: point, strict: true }, inside, |_| false)
}
