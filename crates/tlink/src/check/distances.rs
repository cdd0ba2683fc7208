//! How far apart the ends of links are.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use serde::{Serialize, Serializer};
use tlink_formats::Parsed;

use super::Joined;
use super::layout::table;

/// By the type and label of the link.
type ByLink = BTreeMap<String, BTreeMap<String, Histogram>>;

/// What lies between the ends of each link: tokens where the document has its text, and otherwise characters.
#[derive(Default, Serialize)]
pub struct Distances {
    tokens: ByLink,
    characters: ByLink,
}

impl Distances {
    pub fn add(&mut self, parsed: &Parsed, links: &[Joined]) {
        if links.is_empty() {
            return;
        }
        let tokens = parsed.has_text.then(|| tlink_text::tokenize(&parsed.document.text));
        let by_link = if parsed.has_text { &mut self.tokens } else { &mut self.characters };
        // Once for each entity, because one can have many fragments and many links.
        let extents: Vec<_> = parsed.document.entities.iter().map(|entity| entity.extent()).collect();
        for &Joined { relation, places: (source, target), .. } in links {
            let (Some(source), Some(target)) = (extents[source], extents[target]) else { continue };
            let (mut from, mut to) = (source.end.min(target.end), source.begin.max(target.begin));
            if let Some(tokens) = &tokens {
                from = tokens.partition_point(|token| token.span.begin < from);
                to = tokens.partition_point(|token| token.span.end <= to);
            }
            let histogram =
                by_link.entry(relation.kind.clone()).or_default().entry(relation.label.clone()).or_default();
            *histogram.0.entry(to.saturating_sub(from)).or_default() += 1;
        }
    }
}

impl Display for Distances {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (unit, by_link) in [("Tokens", &self.tokens), ("Characters", &self.characters)] {
            let rows = by_link.iter().flat_map(|(kind, labels)| {
                labels.iter().map(move |(label, histogram)| (format!("{kind} {label}"), histogram.percentiles()))
            });
            table(f, &format!("{unit} between a link's ends"), ["median", "90%", "99%", "max"], rows)?;
        }
        Ok(())
    }
}

/// The number of links at each distance.
#[derive(Default)]
struct Histogram(BTreeMap<usize, usize>);

impl Histogram {
    /// The least distances within which 50, 90, 99 and 100% of the links lie.
    fn percentiles(&self) -> [usize; 4] {
        let total: usize = self.0.values().sum();
        [50, 90, 99, 100].map(|percent| {
            let mut within = 0;
            let enough = self.0.iter().find(|&(_, count)| {
                within += count;
                within * 100 >= total * percent
            });
            enough.map_or(0, |(&distance, _)| distance)
        })
    }
}

impl Serialize for Histogram {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(["median", "p90", "p99", "max"].into_iter().zip(self.percentiles()))
    }
}
