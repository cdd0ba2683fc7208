//! Links, and what they say about end points.

use std::cmp::Ordering;
use std::fmt;

/// A statement about two intervals, such as "3 contains 7".
///
/// Intervals are any numbers that the caller chooses: they need not be small or consecutive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct Link {
    /// The interval that the link is about.
    pub source: usize,
    /// What it says.
    pub kind: LinkType,
    /// The interval with which the source is compared.
    pub target: usize,
}

impl Link {
    /// The link that reads "`source` `kind` `target`".
    pub const fn new(source: usize, kind: LinkType, target: usize) -> Self {
        Self { source, kind, target }
    }

    /// One spelling for all links that put the same constraints on the same points, for finding duplicates.
    ///
    /// "1 BEFORE 2" and "2 AFTER 1" have the same canonical form. Two links share one exactly when anaforatools
    /// counts them as duplicates.
    #[must_use]
    pub fn canonical(self) -> Self {
        let Self { source, kind, target } = self;
        match source.cmp(&target) {
            Ordering::Less => self,
            Ordering::Greater => Self::new(target, kind.inverse(), source),
            Ordering::Equal => {
                // A self-link reads both ways, and that an interval starts before it ends goes without saying.
                let kind = kind.and(Side::Start, Ordering::Less, Side::End);
                Self::new(source, LinkType(kind.0 | kind.inverse().0), target)
            }
        }
    }

    /// Whether the link could be true if there were no others.
    pub(crate) fn is_possible(self) -> bool {
        // These leave room for two points before, inside and after the source.
        const SOURCE: [u8; 2] = [2, 5];
        let fits = |target: [u8; 2]| {
            self.kind.constraints().all(|(a, order, b)| SOURCE[a as usize].cmp(&target[b as usize]) == order)
        };
        if self.source == self.target {
            fits(SOURCE)
        } else {
            (0..8).any(|end| (0..end).any(|start| fits([start, end])))
        }
    }
}

/// One of the two end points of an interval. The start is always strictly before the end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    /// The earlier point.
    Start,
    /// The later point.
    End,
}

/// The meaning of a link: one or more comparisons of an end point of its source with an end point of its target.
///
/// Types with the same constraints are equal, whatever a [`Table`](crate::Table) calls them.
///
/// ```
/// use std::cmp::Ordering::{Greater, Less};
/// use temporal_closure::{LinkType, Side::{End, Start}, Table};
///
/// let contains = LinkType::new(Start, Less, Start).and(End, Greater, End);
/// assert_eq!(Table::thyme().get("CONTAINS"), Some(contains));
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LinkType(u16);

/// A side of the source, how it compares, and a side of the target.
type Constraint = (Side, Ordering, Side);

impl LinkType {
    /// The type which says that the source's `source` point is earlier than (`Less`), the same as (`Equal`) or later
    /// than (`Greater`) the target's `target` point.
    pub const fn new(source: Side, order: Ordering, target: Side) -> Self {
        Self(bit((source, order, target)))
    }

    /// This type with one more constraint.
    #[must_use]
    pub const fn and(self, source: Side, order: Ordering, target: Side) -> Self {
        Self(self.0 | bit((source, order, target)))
    }

    /// The type that says the same with source and target exchanged: AFTER for BEFORE.
    #[must_use]
    pub fn inverse(self) -> Self {
        Self(self.constraints().fold(0, |bits, (source, order, target)| bits | bit((target, order.reverse(), source))))
    }

    /// Each constraint, as the arguments of [`LinkType::new`].
    pub fn constraints(self) -> impl Iterator<Item = (Side, Ordering, Side)> {
        let mut bits = self.0;
        std::iter::from_fn(move || {
            let place = bits.trailing_zeros() as usize;
            bits &= bits.checked_sub(1)?;
            Some((SIDES[place / 6], ORDERS[place % 3], SIDES[place / 3 % 2]))
        })
    }
}

const SIDES: [Side; 2] = [Side::Start, Side::End];
const ORDERS: [Ordering; 3] = [Ordering::Less, Ordering::Equal, Ordering::Greater];

const fn bit((source, order, target): Constraint) -> u16 {
    1 << (source as i8 * 6 + target as i8 * 3 + order as i8 + 1)
}

impl fmt::Debug for LinkType {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_list().entries(self.constraints()).finish()
    }
}
