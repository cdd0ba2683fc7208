//! Contradictions, as cycles that make a point earlier than itself.

use std::cell::Cell;
use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use foldhash::{HashMap, HashSet};
use petgraph::visit::EdgeRef;

use crate::points::{Claim, Edge, Groups, Point, Points};
use crate::search::shortest;
use crate::{Graph, Link};

/// What [`Graph::contradictions_within`] found.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Contradictions {
    /// Each as the positions of its links in order round the cycle. No two share a link.
    pub cycles: Vec<Vec<usize>>,
    /// Whether the links that are in none of them are consistent.
    pub complete: bool,
}

/// Takes a shortest contradictory cycle out of the graph, again and again, until there is none or the searches have
/// taken about `steps` steps.
pub(crate) fn disjoint_cycles(points: &Points, links: &[Link], steps: usize) -> Contradictions {
    // These go first because such a link can make two steps of a cycle, which a search would count as two links.
    let mut cycles: Vec<_> =
        (0..links.len()).filter(|&link| !links[link].is_possible()).map(|link| vec![link]).collect();
    cycles.extend(clashing_pairs(links));
    let mut taken = vec![false; links.len()];
    cycles.iter().flatten().for_each(|&link| taken[link] = true);
    // Most cycles are short, and taking them out breaks a tangle up before any search has to cross it.
    let mut rest = Rest { points, taken, limit: 4, spent: Cell::new(0) };
    loop {
        let groups = Groups::new(points, |edge| rest.has(edge));
        let complete = !groups.contradictory.contains(&true);
        if complete || rest.spent.get() > steps / 2 {
            if !complete && cycles.is_empty() {
                // One cycle is owed whatever it costs, and it may be the only one.
                let cycle = rest.any_cycle(&groups).unwrap_or_default();
                cycle.iter().for_each(|&link| rest.taken[link] = true);
                cycles.push(cycle);
                continue;
            }
            return Contradictions { cycles, complete };
        }
        let mut bounds = rest.first_cycles(&groups, steps / 2);
        // Taking links out can only lengthen a point's cycle, so one that still has the lowest bound is a shortest.
        while rest.spent.get() <= steps
            && let Some(Reverse((bound, point))) = bounds.pop()
        {
            let Some(mut cycle) = rest.cycle_from(point, &groups) else { continue };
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

/// The cycles of two links. Both join the same two intervals, so they need no search, however busy the intervals are.
fn clashing_pairs(links: &[Link]) -> Vec<Vec<usize>> {
    // For each two intervals, the links that have no partner yet, by what they say.
    let mut waiting = HashMap::<_, Vec<(Link, VecDeque<usize>)>>::default();
    let mut pairs = Vec::new();
    for (position, link) in links.iter().map(|link| link.canonical()).enumerate() {
        if link.source == link.target || !link.is_possible() {
            continue;
        }
        let others = waiting.entry((link.source.min(link.target), link.source.max(link.target))).or_default();
        let clashes = |other: Link| other != link && Graph::from_iter([other]).try_push(link).is_err();
        if let Some(first) = others.iter_mut().filter(|other| clashes(other.0)).find_map(|other| other.1.pop_front()) {
            pairs.push(vec![first, position]);
        } else if let Some((_, same)) = others.iter_mut().find(|other| other.0 == link) {
            same.push_back(position);
        } else {
            others.push((link, [position].into()));
        }
    }
    pairs.sort_unstable();
    pairs
}

/// The graph without the links that are already in a cycle.
struct Rest<'a> {
    points: &'a Points,
    taken: Vec<bool>,
    /// The most links that a cycle may have in this round.
    limit: usize,
    /// The edges that the searches have tried.
    spent: Cell<usize>,
}

impl Rest<'_> {
    fn has(&self, edge: Edge) -> bool {
        edge.weight().link.is_none_or(|link| !self.taken[link])
    }

    /// Each point that is the lowest of some contradictory cycle, with the length of the shortest such cycle. It
    /// stops early once `steps` are spent.
    fn first_cycles(&self, groups: &Groups, steps: usize) -> BinaryHeap<Reverse<(usize, Point)>> {
        let mut lengths = BinaryHeap::new();
        let mut narrowed = None;
        let mut grouped_at = self.spent.get();
        for point in self.points.node_indices().take_while(|_| self.spent.get() <= steps) {
            // Without its first point a long ring is no cycle, and searching it from every other would be quadratic.
            // Grouping again once the searches have cost as much as grouping does finds that out cheaply.
            if self.spent.get() - grouped_at > self.points.edge_count() {
                narrowed = Some(Groups::new(self.points, |edge| self.has(edge) && edge.target() >= point));
                grouped_at = self.spent.get();
            }
            let groups = narrowed.as_ref().unwrap_or(groups);
            if groups.contradictory[groups.of(point)] {
                lengths.extend(self.cycle_from(point, groups).map(|cycle| Reverse((cycle.len(), point))));
            }
        }
        lengths
    }

    /// The shortest contradictory cycle whose lowest point is `point`.
    fn cycle_from(&self, point: Point, groups: &Groups) -> Option<Vec<usize>> {
        let inside = |edge: Edge| {
            self.spent.update(|spent| spent + 1);
            self.has(edge) && edge.target() >= point && groups.of(edge.target()) == groups.of(point)
        };
        shortest(self.points, Claim { from: point, to: point, strict: true }, self.limit, inside, |_| false)
    }

    /// Some contradiction, in one search.
    fn any_cycle(&self, groups: &Groups) -> Option<Vec<usize>> {
        let point = self.points.node_indices().find(|&point| groups.contradictory[groups.of(point)])?;
        let claim = Claim { from: point, to: point, strict: true };
        let mut links = shortest(self.points, claim, usize::MAX, |edge| self.has(edge), |_| false)?;
        // The way to the cycle and back can use one link twice.
        let mut seen = HashSet::default();
        links.retain(|&link| seen.insert(link));
        Some(links)
    }
}
