//! The graph of end points, to which every question about intervals is reduced.

use std::cmp::Ordering;

use foldhash::HashMap;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, EdgeReference, NodeIndex};
use petgraph::visit::{EdgeFiltered, EdgeRef};

use crate::{Link, Side};

/// An end point. The interval in slot `n` has the points `2n` and `2n + 1`.
pub(crate) type Point = NodeIndex;

/// Each edge leads to a point that is no earlier. Equal points have an edge each way.
pub(crate) type Points = DiGraph<(), Step>;

pub(crate) type Edge<'a> = EdgeReference<'a, Step>;

/// Why one point is no later than another.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Step {
    /// Earlier, as against equal.
    pub strict: bool,
    /// The position of the link that says so. `None` on the edge from an interval's start to its end.
    pub link: Option<usize>,
}

/// That `from` is earlier than `to` or, if not `strict`, equal to it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Claim {
    pub from: Point,
    pub to: Point,
    pub strict: bool,
}

impl Claim {
    /// The two other ways in which the same points could lie.
    pub fn alternatives(self) -> [Self; 2] {
        let Self { from, to, strict } = self;
        [Self { from: to, to: from, strict: true }, Self { from, to, strict: !strict }]
    }
}

/// Numbers the caller's intervals from 0, so that memory does not depend on how large their indices are.
#[derive(Clone, Debug, Default)]
pub(crate) struct Slots {
    slots: HashMap<usize, usize>,
    intervals: Vec<usize>,
}

impl Slots {
    /// Gives the interval the next slot, unless it has one. Returns whether it was new.
    pub fn insert(&mut self, interval: usize) -> bool {
        let next = self.intervals.len();
        let new = *self.slots.entry(interval).or_insert(next) == next;
        if new {
            self.intervals.push(interval);
        }
        new
    }

    pub fn len(&self) -> usize {
        self.intervals.len()
    }

    /// The caller's name for the interval in a slot.
    pub fn interval(&self, slot: usize) -> usize {
        self.intervals[slot]
    }

    /// What a link says about points, if both of its intervals are known.
    pub fn claims(&self, link: Link) -> Option<impl Iterator<Item = Claim> + use<>> {
        let (&source, &target) = (self.slots.get(&link.source)?, self.slots.get(&link.target)?);
        Some(claims(Link::new(source, link.kind, target)))
    }
}

/// What a link between two slots says about their points.
pub(crate) fn claims(link: Link) -> impl Iterator<Item = Claim> {
    link.kind.constraints().map(move |(source, order, target)| {
        let (source, target) = (point(link.source, source), point(link.target, target));
        let (from, to) = if order == Ordering::Greater { (target, source) } else { (source, target) };
        Claim { from, to, strict: order != Ordering::Equal }
    })
}

pub(crate) fn point(slot: usize, side: Side) -> Point {
    Point::new(2 * slot + side as usize)
}

pub(crate) fn slot(point: Point) -> usize {
    point.index() / 2
}

/// The strongly connected components: sets of points that are all equal, or else tied in a contradiction.
#[derive(Clone, Debug)]
pub(crate) struct Groups {
    /// The points of each group. Every edge between groups leads to a lower number.
    pub members: Vec<Vec<Point>>,
    /// Whether the group has a strict edge inside it, which makes each of its points earlier than itself.
    pub contradictory: Vec<bool>,
    numbers: Vec<usize>,
}

impl Groups {
    /// The groups that the edges which pass `keep` make.
    pub fn new(points: &Points, keep: impl Fn(Edge) -> bool) -> Self {
        // petgraph's Tarjan recurses, and a long chain would overflow the stack.
        let members = kosaraju_scc(&EdgeFiltered::from_fn(points, &keep));
        let mut numbers = vec![0; points.node_count()];
        for (number, group) in members.iter().enumerate() {
            group.iter().for_each(|point| numbers[point.index()] = number);
        }
        let mut contradictory = vec![false; members.len()];
        for edge in points.edge_references().filter(|&edge| edge.weight().strict && keep(edge)) {
            let number = numbers[edge.source().index()];
            contradictory[number] |= number == numbers[edge.target().index()];
        }
        Self { members, contradictory, numbers }
    }

    /// The number of a point's group.
    pub fn of(&self, point: Point) -> usize {
        self.numbers[point.index()]
    }

    /// The group at the far end of each edge that leaves `group`.
    pub fn successors<'a>(&'a self, points: &'a Points, group: usize) -> impl Iterator<Item = usize> + 'a {
        let ends = self.members[group].iter().flat_map(|&point| points.neighbors(point));
        ends.map(|point| self.of(point)).filter(move |&next| next != group)
    }
}
