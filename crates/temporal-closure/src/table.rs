//! The names of link types.

use std::cmp::Ordering::{Equal, Greater, Less};

use crate::LinkType;
use crate::Side::{End, Start};

/// What each name of a link type means. Names are compared exactly, letter case included.
///
/// The default table is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Table {
    types: Vec<(String, LinkType)>,
}

impl Table {
    /// The 18 types of THYME and TimeML, as anaforatools reads them when it scores under closure.
    ///
    /// Here BEGINS-ON means that the two intervals start together, and ENDS-ON that they end together.
    pub fn anaforatools() -> Self {
        let before = LinkType::new(End, Less, Start);
        let meets = LinkType::new(End, Equal, Start);
        let contains = LinkType::new(Start, Less, Start).and(End, Greater, End);
        let same_start = LinkType::new(Start, Equal, Start);
        let same_end = LinkType::new(End, Equal, End);
        let begins = same_start.and(End, Less, End);
        let ends = same_end.and(Start, Greater, Start);
        let simultaneous = same_start.and(End, Equal, End);
        Self::from_iter([
            ("BEFORE", before),
            ("AFTER", before.inverse()),
            ("CONTAINS", contains),
            ("OVERLAP", LinkType::new(Start, Less, End).and(End, Greater, Start)),
            ("BEGINS-ON", same_start),
            ("ENDS-ON", same_end),
            ("INCLUDES", contains),
            ("IS_INCLUDED", contains.inverse()),
            ("IBEFORE", meets),
            ("IAFTER", meets.inverse()),
            ("BEGINS", begins),
            ("BEGUN_BY", begins.inverse()),
            ("ENDS", ends),
            ("ENDED_BY", ends.inverse()),
            ("SIMULTANEOUS", simultaneous),
            ("IDENTITY", simultaneous),
            ("DURING", simultaneous),
            ("DURING_INV", simultaneous),
        ])
    }

    /// The same types, with THYME's own sense of two of them.
    ///
    /// "A BEGINS-ON B" means that A starts where B ends, and "A ENDS-ON B" that A ends where B starts.
    pub fn thyme() -> Self {
        let mut table = Self::anaforatools();
        table.insert("BEGINS-ON", LinkType::new(Start, Equal, End));
        table.insert("ENDS-ON", LinkType::new(End, Equal, Start));
        table
    }

    /// Gives `name` a meaning, in place of any that it had.
    pub fn insert(&mut self, name: impl Into<String>, kind: LinkType) {
        let name = name.into();
        match self.types.iter_mut().find(|(known, _)| *known == name) {
            Some(entry) => entry.1 = kind,
            None => self.types.push((name, kind)),
        }
    }

    /// The meaning of `name`.
    pub fn get(&self, name: &str) -> Option<LinkType> {
        self.iter().find(|(known, _)| *known == name).map(|(_, kind)| kind)
    }

    /// Every name with its meaning, in the order in which they were first inserted.
    pub fn iter(&self) -> impl Iterator<Item = (&str, LinkType)> {
        self.types.iter().map(|(name, kind)| (name.as_str(), *kind))
    }
}

impl<S: Into<String>> FromIterator<(S, LinkType)> for Table {
    fn from_iter<I: IntoIterator<Item = (S, LinkType)>>(types: I) -> Self {
        let mut table = Self::default();
        types.into_iter().for_each(|(name, kind)| table.insert(name, kind));
        table
    }
}
