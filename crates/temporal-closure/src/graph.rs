//! A set of links.

use crate::points::{Claim, Points, Slots, Step};
use crate::{Closure, Link};

/// Links between intervals, which may repeat or contradict each other.
#[derive(Clone, Debug, Default)]
pub struct Graph {
    pub(crate) links: Vec<Link>,
    pub(crate) slots: Slots,
    pub(crate) points: Points,
}

impl Graph {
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

    /// Everything that follows from the links.
    pub fn closure(&self) -> Closure {
        Closure::of(self)
    }
}

impl FromIterator<Link> for Graph {
    fn from_iter<I: IntoIterator<Item = Link>>(links: I) -> Self {
        let mut graph = Self::default();
        links.into_iter().for_each(|link| graph.push(link));
        graph
    }
}
