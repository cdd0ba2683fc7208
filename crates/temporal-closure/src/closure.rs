//! Everything that follows from a set of links, as a table of bits.

use fixedbitset::FixedBitSet;
use petgraph::unionfind::UnionFind;
use petgraph::visit::EdgeRef;

use crate::points::{Claim, Groups, Point, Slots, claims, point, slot};
use crate::{Graph, Link, LinkType, Side, Table};

/// Every link that follows from a set of links, with look-up in constant time.
///
/// One point is earlier than another if a chain of constraints with at least one "earlier" leads from it to the
/// other, and equal to it if a chain of one or more equalities does. A link is in the closure if all of its
/// constraints hold. This is the set that anaforatools computes, which has two consequences:
///
/// - A contradiction does not make everything follow. The points on a contradictory cycle are all earlier than each
///   other, and the rest of the graph is read as usual.
/// - An interval can be linked to itself. Each one that a link mentions has OVERLAP with itself, but a point is equal
///   to itself only if some link makes it equal to a point.
///
/// A connected set of `n` intervals takes at most about `n² / 4` bytes. Separate sets cost nothing for each other.
#[derive(Clone, Debug)]
pub struct Closure {
    slots: Slots,
    groups: Groups,
    /// One for each group.
    rows: Vec<Row>,
    /// The groups of each connected component, by column.
    columns: Vec<Vec<usize>>,
    /// For each point that is in an equality, a name that it shares with the points equal to it.
    equals: Vec<Option<usize>>,
}

#[derive(Clone, Debug)]
struct Row {
    component: usize,
    /// The group's place in its component.
    column: usize,
    /// The columns of the other groups that come after this one.
    later: FixedBitSet,
}

impl Closure {
    /// Closes `links`. This is [`Graph::closure`] for those who need nothing else of the graph.
    pub fn new(links: impl IntoIterator<Item = Link>) -> Self {
        Graph::from_iter(links).closure()
    }

    pub(crate) fn of(graph: &Graph) -> Self {
        let points = &graph.points;
        let mut connected = UnionFind::new(graph.slots.len());
        let mut equal = UnionFind::new(points.node_count());
        for edge in points.edge_references() {
            connected.union(slot(edge.source()), slot(edge.target()));
            if !edge.weight().strict {
                equal.union(edge.source().index(), edge.target().index());
            }
        }
        let mut equals = vec![None; points.node_count()];
        for edge in points.edge_references().filter(|edge| !edge.weight().strict) {
            equals[edge.source().index()] = Some(equal.find_mut(edge.source().index()));
        }

        let groups = Groups::new(points, |_| true);
        let mut columns = vec![Vec::new(); graph.slots.len()];
        let mut rows: Vec<Row> = Vec::with_capacity(groups.members.len());
        for (group, members) in groups.members.iter().enumerate() {
            let component = connected.find_mut(slot(members[0]));
            let width = groups.successors(points, group).map(|next| rows[next].column + 1).max();
            let mut later = FixedBitSet::with_capacity(width.unwrap_or(0));
            for next in groups.successors(points, group) {
                if !later.put(rows[next].column) {
                    later.union_with(&rows[next].later);
                }
            }
            rows.push(Row { component, column: columns[component].len(), later });
            columns[component].push(group);
        }
        Self { slots: graph.slots.clone(), groups, rows, columns, equals }
    }

    /// Whether "`source` `kind` `target`" follows. It never does for an interval that no link mentions.
    pub fn contains(&self, source: usize, kind: LinkType, target: usize) -> bool {
        let claims = self.slots.claims(Link::new(source, kind, target));
        claims.is_some_and(|mut claims| claims.all(|claim| self.holds(claim)))
    }

    /// The source and target of every link of one type that follows, each once, in an order that only the links decide.
    pub fn pairs(&self, kind: LinkType) -> impl Iterator<Item = (usize, usize)> {
        self.related().filter_map(move |pair| self.pair_if(pair, kind))
    }

    /// The source, name and target of every link that follows, under each name that `table` has for it.
    pub fn iter<'a>(&'a self, table: &'a Table) -> impl Iterator<Item = (usize, &'a str, usize)> {
        self.related().flat_map(move |pair| {
            table
                .iter()
                .filter_map(move |(name, kind)| self.pair_if(pair, kind).map(|(source, target)| (source, name, target)))
        })
    }

    /// The intervals in two slots, if `kind` holds between them.
    fn pair_if(&self, (source, target): (usize, usize), kind: LinkType) -> Option<(usize, usize)> {
        let follows = claims(Link::new(source, kind, target)).all(|claim| self.holds(claim));
        follows.then(|| (self.slots.interval(source), self.slots.interval(target)))
    }

    /// Each ordered pair of slots with any relation between their points, found without trying all pairs.
    ///
    /// If any point of `a` leads to any point of `b`, then the start of `a` leads to the end of `b`.
    fn related(&self) -> impl Iterator<Item = (usize, usize)> {
        (0..self.slots.len()).flat_map(move |a| {
            let group = self.groups.of(point(a, Side::Start));
            let row = &self.rows[group];
            let reached = row.later.ones().map(|column| self.columns[row.component][column]).chain([group]);
            let ends = reached.flat_map(|group| &self.groups.members[group]);
            ends.filter(|&&end| end == point(slot(end), Side::End)).flat_map(move |&end| {
                let b = slot(end);
                let (from, to) = (point(b, Side::Start), point(a, Side::End));
                let found_from_b = self.groups.of(from) == self.groups.of(to) || self.earlier(from, to);
                [(a, b)].into_iter().chain((!found_from_b).then_some((b, a)))
            })
        })
    }

    fn holds(&self, Claim { from, to, strict }: Claim) -> bool {
        if strict {
            self.earlier(from, to)
        } else {
            self.equals[from.index()].is_some() && self.equals[from.index()] == self.equals[to.index()]
        }
    }

    fn earlier(&self, from: Point, to: Point) -> bool {
        let (from, to) = (self.groups.of(from), self.groups.of(to));
        if from == to {
            return self.groups.contradictory[from];
        }
        let (from, to) = (&self.rows[from], &self.rows[to]);
        from.component == to.component && from.later.contains(to.column)
    }
}
