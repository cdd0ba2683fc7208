//! How many documents, entities and links a corpus holds.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use serde::Serialize;
use tlink_formats::Parsed;

use super::Joined;
use super::layout::{counted, table};

type ByName<T> = BTreeMap<String, T>;

/// Counts of all that could be read.
#[derive(Default, Serialize)]
pub struct Contents {
    documents: usize,
    documents_without_text: usize,
    /// By type.
    entities: ByName<usize>,
    /// By type and label.
    links: ByName<ByName<usize>>,
    /// By the types of the link, its source and its target.
    link_ends: ByName<ByName<ByName<usize>>>,
    /// Relations that are not simple links, by type.
    groups: ByName<usize>,
}

impl Contents {
    pub fn add_document(&mut self, parsed: &Parsed) {
        self.documents += 1;
        self.documents_without_text += usize::from(!parsed.has_text);
    }

    pub fn add_annotations(&mut self, parsed: &Parsed, links: &[Joined]) {
        for group in &parsed.document.groups {
            *named(&mut self.groups, &group.kind) += 1;
        }
        for entity in &parsed.document.entities {
            *named(&mut self.entities, &entity.kind) += 1;
        }
        for Joined { relation, source, target, .. } in links {
            *named(named(&mut self.links, &relation.kind), &relation.label) += 1;
            *named(named(named(&mut self.link_ends, &relation.kind), &source.kind), &target.kind) += 1;
        }
    }

    pub fn lacks_text(&self) -> bool {
        self.documents_without_text > 0
    }
}

fn named<'a, T: Default>(map: &'a mut ByName<T>, name: &str) -> &'a mut T {
    map.entry(name.into()).or_default()
}

fn rows(counts: &ByName<usize>) -> impl Iterator<Item = (String, [usize; 1])> {
    counts.iter().map(|(name, &count)| (name.clone(), [count]))
}

impl Display for Contents {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", counted(self.documents, "document"))?;
        if self.lacks_text() {
            write!(f, ", {} without text to check the spans against", self.documents_without_text)?;
        }
        writeln!(f)?;
        table(f, "Entities", ["count"], rows(&self.entities))?;
        let links = (self.links.iter())
            .flat_map(|(kind, labels)| labels.iter().map(move |(label, &count)| (format!("{kind} {label}"), [count])));
        table(f, "Links", ["count"], links)?;
        let ends = self.link_ends.iter().flat_map(|(kind, sources)| {
            sources.iter().flat_map(move |(source, targets)| {
                targets.iter().map(move |(target, &count)| (format!("{kind} from {source} to {target}"), [count]))
            })
        });
        table(f, "Links by their ends", ["count"], ends)?;
        table(f, "Other relations", ["count"], rows(&self.groups))
    }
}
