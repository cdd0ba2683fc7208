//! Judging links by what the other side implies.

use std::sync::LazyLock;

use foldhash::HashSet;
use temporal_closure::{Closure, Link, Table};

use crate::edge::{Edge, Verdicts};

static TABLE: LazyLock<Table> = LazyLock::new(Table::anaforatools);

/// Whether closure knows what a label means.
pub fn is_temporal(label: &str) -> bool {
    TABLE.get(label).is_some()
}

/// An edge is right if it follows from the other side. One that restates an earlier edge, as "B AFTER A" does
/// "A BEFORE B", is not counted, and nor is one whose label is not temporal.
pub(crate) fn verdicts(reference: &[Edge], predicted: &[Edge]) -> Verdicts {
    let link = |edge: &Edge| Some(Link::new(edge.source, TABLE.get(edge.label)?, edge.target));
    let [reference, predicted] = [reference, predicted].map(|edges| edges.iter().map(link).collect::<Vec<_>>());
    [(&reference, &predicted), (&predicted, &reference)].map(|(side, other)| {
        let implied = Closure::new(other.iter().flatten().copied());
        let mut seen = HashSet::default();
        let distinct = side.iter().map(|link| link.filter(|link| seen.insert(link.canonical())));
        distinct.map(|link| link.map(|link| implied.contains(link.source, link.kind, link.target))).collect()
    })
}
