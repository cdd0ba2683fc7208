//! A set of links, and the questions that can be asked of it.

use foldhash::HashSet;

use crate::points::{Claim, Edge, Points, Slots, Step};
use crate::search::{proves, shortest};
use crate::{Closure, Contradictions, Link, cycles, order};

/// Links between intervals, which may repeat or contradict each other.
///
/// Start from [`Graph::default`], or collect one from links. Answers name links by their *position*: 0 for the first
/// that was added. Memory is linear in the number of links.
#[derive(Clone, Debug, Default)]
pub struct Graph {
    links: Vec<Link>,
    pub(crate) slots: Slots,
    pub(crate) points: Points,
}

/// Why [`Graph::try_push`] refused a link.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the link contradicts {}", if links.is_empty() { "itself".into() } else { format!("the links at {links:?}") })]
#[non_exhaustive]
pub struct Conflict {
    /// The positions of the fewest links that it contradicts. Empty if it could not be true even alone.
    pub links: Vec<usize>,
}

impl Graph {
    /// The links, by position.
    pub fn links(&self) -> &[Link] {
        &self.links
    }

    /// Adds a link, whether or not it agrees with the rest.
    pub fn push(&mut self, link: Link) {
        for interval in [link.source, link.target] {
            if self.slots.insert(interval) {
                let (start, end) = (self.points.add_node(()), self.points.add_node(()));
                self.points.add_edge(start, end, Step { strict: true, link: None });
            }
        }
        for Claim { from, to, strict } in self.slots.claims(link).into_iter().flatten() {
            let step = Step { strict, link: Some(self.links.len()) };
            self.points.add_edge(from, to, step);
            if !strict {
                self.points.add_edge(to, from, step);
            }
        }
        self.links.push(link);
    }

    /// Adds a link unless it contradicts the rest. A graph that grows only in this way is always consistent.
    ///
    /// This searches from the link's two intervals, so it costs no more than the links connected to them.
    ///
    /// # Errors
    /// The links that it contradicts. The graph is then unchanged.
    pub fn try_push(&mut self, link: Link) -> Result<(), Conflict> {
        if !link.is_possible() {
            return Err(Conflict { links: Vec::new() });
        }
        let proofs =
            self.denials(link).filter_map(|denial| shortest(&self.points, denial, usize::MAX, |_| true, |_| false));
        if let Some(links) = proofs.min_by_key(Vec::len) {
            return Err(Conflict { links });
        }
        self.push(link);
        Ok(())
    }

    /// Whether [`try_push`](Self::try_push) would accept a link.
    pub fn allows(&self, link: Link) -> bool {
        link.is_possible() && self.denials(link).next().is_none()
    }

    /// What the graph proves against a link. A cycle through two constraints of one link has a shortcut through one,
    /// so each can be tried alone.
    fn denials(&self, link: Link) -> impl Iterator<Item = Claim> {
        let denials = self.slots.claims(link).into_iter().flatten().flat_map(Claim::alternatives);
        denials.filter(|&denial| proves(&self.points, denial, |_| true))
    }

    /// Everything that follows from the links.
    pub fn closure(&self) -> Closure {
        Closure::of(self)
    }

    /// The positions of the links from which `link` follows, or `None` if it does not follow.
    ///
    /// They are a shortest chain for the link's first constraint, from the earlier point to the later, and then the
    /// fewest further links for each other constraint. For two different intervals this is `Some` exactly when the
    /// closure contains the link.
    pub fn explain(&self, link: Link) -> Option<Vec<usize>> {
        let mut chain = Vec::new();
        let mut used = HashSet::default();
        for claim in self.slots.claims(link)? {
            let more = shortest(&self.points, claim, usize::MAX, |_| true, |link| used.contains(&link))?;
            chain.extend(more.into_iter().filter(|&link| used.insert(link)));
        }
        Some(chain)
    }

    /// The separate contradictions, shortest first, each as the positions of its links in order round the cycle.
    ///
    /// The first is a shortest contradictory cycle of the graph, and each later one is a shortest among the links that
    /// are in no earlier one. So no two share a link, each needs a correction of its own, and the links that are in
    /// none are consistent. The list is empty if the whole graph is.
    pub fn contradictions(&self) -> Vec<Vec<usize>> {
        self.contradictions_within(usize::MAX).cycles
    }

    /// The same, but the search gives up after trying about `steps` constraints.
    ///
    /// Shortest cycles can take time quadratic in the links, as when one interval is in thousands of them, so use this
    /// on input that you do not control. An inconsistent graph always gives a cycle, and cycles of one or two links
    /// are all found. Those found as the steps run out may not be the shortest.
    pub fn contradictions_within(&self, steps: usize) -> Contradictions {
        cycles::disjoint_cycles(&self.points, &self.links, steps)
    }

    /// The positions, ascending, of links from which all the others follow and of which none can be spared.
    ///
    /// Where there is a choice, as between duplicates, the earlier link stays. With mixed types a different choice
    /// can give a smaller set.
    pub fn reduction(&self) -> Vec<usize> {
        let mut kept = vec![true; self.links.len()];
        for (position, &link) in self.links.iter().enumerate().rev() {
            kept[position] = false;
            let others = |edge: Edge| edge.weight().link.is_none_or(|other| kept[other]);
            let mut claims = self.slots.claims(link).into_iter().flatten();
            kept[position] = !claims.all(|claim| proves(&self.points, claim, others));
        }
        (0..kept.len()).filter(|&position| kept[position]).collect()
    }

    /// The intervals that the links mention, in an order in which they could have started.
    ///
    /// A container comes before its contents. Wherever the links leave a choice the lowest index comes next, so
    /// intervals numbered in reading order stay near it. Those whose starts are equal, or tied in a contradiction,
    /// come together.
    pub fn order(&self) -> Vec<usize> {
        order::by_start(&self.points, &self.slots)
    }
}

impl FromIterator<Link> for Graph {
    fn from_iter<I: IntoIterator<Item = Link>>(links: I) -> Self {
        let mut graph = Self::default();
        links.into_iter().for_each(|link| graph.push(link));
        graph
    }
}
