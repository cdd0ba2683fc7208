//! How many documents, entities and links a corpus holds.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use serde::Serialize;
use tlink_formats::{Format, Parsed};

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
    /// The id of the last document, if it was in Anafora's format, whose files come one after another.
    #[serde(skip)]
    last_anafora: Option<String>,
}

impl Contents {
    pub fn add(&mut self, parsed: &Parsed, links: &[Joined]) {
        let anafora = (parsed.format == Format::Anafora).then(|| parsed.document.id.clone());
        if anafora.is_none() || anafora != self.last_anafora {
            self.documents += 1;
            self.documents_without_text += usize::from(!parsed.has_text);
        }
        self.last_anafora = anafora;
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

impl Display for Contents {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", counted(self.documents, "document"))?;
        if self.lacks_text() {
            write!(f, ", {} without text to check the spans against", self.documents_without_text)?;
        }
        writeln!(f)?;
        table(f, "Entities", ["count"], self.entities.iter().map(|(kind, &count)| (kind.clone(), [count])))?;
        let links = (self.links.iter())
            .flat_map(|(kind, labels)| labels.iter().map(move |(label, &count)| (format!("{kind} {label}"), [count])));
        table(f, "Links", ["count"], links)?;
        let ends = self.link_ends.iter().flat_map(|(kind, sources)| {
            sources.iter().flat_map(move |(source, targets)| {
                targets.iter().map(move |(target, &count)| (format!("{kind} from {source} to {target}"), [count]))
            })
        });
        table(f, "Links by their ends", ["count"], ends)
    }
}
