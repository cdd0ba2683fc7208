//! Chains of edges that prove a claim about two points.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};
use petgraph::Direction::{self, Incoming, Outgoing};
use petgraph::visit::EdgeRef;

use crate::points::{Claim, Edge, Point, Points};

/// A point, and whether the way to it had a strict edge.
type State = (Point, bool);

/// Whether the edges that pass `keep` prove `claim`.
///
/// The search runs from both points in step and stops when either side does, so that asking about a small cluster
/// and a long chain costs no more than the cluster.
pub(crate) fn proves(points: &Points, claim: Claim, keep: impl Fn(Edge) -> bool) -> bool {
    if !claim.strict && claim.from == claim.to {
        return true;
    }
    let (forward, backward) = (walk(points, claim, Outgoing, &keep), walk(points, claim, Incoming, &keep));
    forward.zip(backward).any(|(forward, backward)| forward || backward)
}

/// Tries one edge at each step, breadth first, and says whether it completed a proof.
fn walk(
    points: &Points,
    claim: Claim,
    direction: Direction,
    keep: &impl Fn(Edge) -> bool,
) -> impl Iterator<Item = bool> {
    let (start, goal) = if direction == Outgoing { (claim.from, claim.to) } else { (claim.to, claim.from) };
    let mut seen = HashSet::<State>::default();
    let mut queue = VecDeque::<State>::new();
    let (mut edges, mut strict) = (points.edges_directed(start, direction), false);
    std::iter::from_fn(move || {
        let edge = loop {
            if let Some(edge) = edges.next() {
                break edge;
            }
            let (point, was_strict) = queue.pop_front()?;
            (edges, strict) = (points.edges_directed(point, direction), was_strict);
        };
        let next = (if direction == Outgoing { edge.target() } else { edge.source() }, strict || edge.weight().strict);
        let usable = (claim.strict || !next.1) && keep(edge);
        if usable && seen.insert(next) {
            queue.push_back(next);
        }
        Some(usable && next == (goal, claim.strict))
    })
}

/// The positions of the fewest links that prove `claim`, in order, over the edges that pass `keep`, if no more
/// than `limit` do.
///
/// Links for which `free` holds are used without counting, and left out of the result.
pub(crate) fn shortest(
    points: &Points,
    claim: Claim,
    limit: usize,
    keep: impl Fn(Edge) -> bool,
    free: impl Fn(usize) -> bool,
) -> Option<Vec<usize>> {
    let goal = (claim.to, claim.strict);
    // How each settled state was reached: from which state, and by which counted link.
    let mut ways = HashMap::<State, Option<(State, Option<usize>)>>::default();
    // An edge costs 0 or 1, so a queue with two ends keeps the states in order of cost.
    let mut queue = VecDeque::from([((claim.from, false), None, 0)]);
    while !ways.contains_key(&goal) {
        let (state @ (point, strict), way, cost) = queue.pop_front()?;
        if ways.contains_key(&state) {
            continue;
        }
        ways.insert(state, way);
        for edge in points.edges(point).filter(|&edge| (claim.strict || !edge.weight().strict) && keep(edge)) {
            let link = edge.weight().link.filter(|&link| !free(link));
            let (next, way) = ((edge.target(), strict || edge.weight().strict), Some((state, link)));
            if link.is_none() {
                queue.push_front((next, way, cost));
            } else if cost < limit {
                queue.push_back((next, way, cost + 1));
            }
        }
    }
    let back = std::iter::successors(ways[&goal], |(state, _)| ways[state]);
    let mut links: Vec<usize> = back.filter_map(|(_, link)| link).collect();
    links.reverse();
    Some(links)
}
