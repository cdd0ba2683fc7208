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
    // These go first because such a link can make two steps of a cycle, which a search would count as two links.
    let taken: Vec<bool> = links.iter().map(|link| !link.is_possible()).collect();
    let mut cycles: Vec<_> = (0..links.len()).filter(|&link| taken[link]).map(|link| vec![link]).collect();
    // Most cycles are short, and taking them out breaks a tangle up before any search has to cross it.
    let mut rest = Rest { points, taken, limit: 2 };
    loop {
        let groups = Groups::new(points, |edge| rest.has(edge));
        if !groups.contradictory.contains(&true) {
            return cycles;
        }
        let mut bounds = rest.first_cycles(&groups);
        // Taking links out can only lengthen a point's cycle, so one that still has the lowest bound is a shortest.
        while let Some(Reverse((bound, point))) = bounds.pop() {
            let Some(mut cycle) = rest.cycle_from(point, &groups, &Cell::new(0)) else { continue };
            bounds.push(Reverse((cycle.len(), point)));
            if cycle.len() == bound {
                cycle.iter().for_each(|&link| rest.taken[link] = true);
                let first = (0..cycle.len()).min_by_key(|&place| cycle[place]).unwrap_or(0);
                cycle.rotate_left(first);
                cycles.push(cycle);
            }
        }
        rest.limit *= 2;
    }
}

/// The graph without the links that are already in a cycle.
struct Rest<'a> {
    points: &'a Points,
    taken: Vec<bool>,
    /// The most links that a cycle may have in this round.
    limit: usize,
}

impl Rest<'_> {
    fn has(&self, edge: Edge) -> bool {
        edge.weight().link.is_none_or(|link| !self.taken[link])
    }

    /// Each point that is the lowest of some contradictory cycle, with the length of the shortest such cycle.
    fn first_cycles(&self, groups: &Groups) -> BinaryHeap<Reverse<(usize, Point)>> {
        let mut lengths = BinaryHeap::new();
        let mut narrowed = None;
        let work = Cell::new(0);
        for point in self.points.node_indices() {
            // Without its first point a long ring is no cycle, and searching it from every other would be quadratic.
            // Grouping again once the searches have cost as much as grouping does finds that out cheaply.
            if work.get() > self.points.edge_count() {
                narrowed = Some(Groups::new(self.points, |edge| self.has(edge) && edge.target() >= point));
                work.set(0);
            }
            let groups = narrowed.as_ref().unwrap_or(groups);
            if groups.contradictory[groups.of(point)] {
                lengths.extend(self.cycle_from(point, groups, &work).map(|cycle| Reverse((cycle.len(), point))));
            }
        }
        lengths
    }

    /// The shortest contradictory cycle whose lowest point is `point`. Adds the edges that it tries to `work`.
    fn cycle_from(&self, point: Point, groups: &Groups, work: &Cell<usize>) -> Option<Vec<usize>> {
        let inside = |edge: Edge| {
            work.update(|work| work + 1);
            self.has(edge) && edge.target() >= point && groups.of(edge.target()) == groups.of(point)
        };
        shortest(self.points, Claim { from: point, to: point, strict: true }, self.limit, inside, |_| false)
    }
}
