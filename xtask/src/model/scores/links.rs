//! On corpora in THYME's scheme: spans, links and properties.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use rayon::prelude::*;
use tlink::eval::{Counts, Measure, Scorer};
use tlink::{Document, Entity, Extractor, Properties, Relation};

use super::Table;
use crate::reproduce::corpus::Paper;

const EVENTS: &[&str] = &["EVENT"];
/// A tagger cannot tell a note's or a section's date from any other time, and need not.
const TIMES: &[&str] = &["TIMEX3", "DOCTIME", "SECTIONTIME"];
const PROPERTIES: [&str; 5] = ["Polarity", "DocTimeRel", "ContextualModality", "Subject", "Class"];

pub(super) fn table(extractor: &Extractor, title: &str, documents: &[Document]) -> Result<Table> {
    let both = |gold: &Document| Ok((extractor.extract(unlabelled(gold))?, extractor.predict(unlabelled(gold))?));
    let (raw, given): (Vec<_>, Vec<_>) = documents.par_iter().map(both).collect::<Result<_>>()?;
    let (contains, mut rows) = (Paper::LeeuwenbergMoens.measure()?, Vec::new());
    let row = |name: String, raw: Counts, given: Option<Counts>| {
        let rates = raw.strict_rates();
        (
            name,
            raw.reference,
            vec![Some(rates.precision), Some(rates.recall), Some(rates.f1), given.map(|own| own.strict_rates().f1)],
        )
    };
    let mut add = |measure: &str, with_given: bool, count: &dyn Fn(&Document, &Document) -> Counts| {
        let total = |predicted: &[Document]| documents.iter().zip(predicted).map(|(gold, own)| count(gold, own)).sum();
        rows.push(row(measure.into(), total(&raw), with_given.then(|| total(&given))));
    };
    add("Events, exact span", false, &|gold, own| spans(gold, own, EVENTS, same_span));
    add("Events, overlapping", false, &|gold, own| spans(gold, own, EVENTS, overlap));
    add("Times, exact span", false, &|gold, own| spans(gold, own, TIMES, same_span));
    add("Times, overlapping", false, &|gold, own| spans(gold, own, TIMES, overlap));
    add("Links between events (GraphTREx)", true, &event_links);
    add("CONTAINS under closure", true, &|gold, own| contains.score(gold, own).total());
    for property in PROPERTIES {
        let [raw, given] = [&raw, &given].map(|predicted| values(documents.iter().zip(predicted), property));
        let each = |(value, counts): (String, Counts)| {
            row(format!("{property} {value}"), raw.get(&value).copied().unwrap_or_default(), Some(counts))
        };
        rows.extend(given.into_iter().map(each));
    }
    Ok(Table {
        title: format!(
            "{title}, {} documents. From raw text, a property counts only on entities found with their exact span",
            documents.len()
        ),
        columns: &["From raw text", "Annotated", "Precision", "Recall", "F1", "F1, entities given"],
        rows,
    })
}

/// The note with its entities' places and types, its date if it has a `DOCTIME`, and nothing else.
///
/// E3C has none: its `docTime` is a date of publication, against which "today" would mean the wrong day.
fn unlabelled(gold: &Document) -> Document {
    let mut note = Document::new(&gold.id, &gold.text);
    note.entities.clone_from(&gold.entities);
    for entity in note.entities.iter_mut().filter(|entity| entity.kind != "DOCTIME") {
        entity.properties = Properties::default();
    }
    note
}

fn of_kinds<'a>(document: &'a Document, kinds: &[&str]) -> Vec<&'a Entity> {
    document.entities.iter().filter(|entity| kinds.contains(&entity.kind.as_str())).collect()
}

fn same_span(a: &Entity, b: &Entity) -> bool {
    a.spans == b.spans
}

fn overlap(a: &Entity, b: &Entity) -> bool {
    a.extent().zip(b.extent()).is_some_and(|(a, b)| a.overlaps(b))
}

fn spans(gold: &Document, predicted: &Document, kinds: &[&str], matches: fn(&Entity, &Entity) -> bool) -> Counts {
    let [gold, predicted] = [gold, predicted].map(|document| of_kinds(document, kinds));
    let matched = |own: &[&Entity], others: &[&Entity]| {
        own.iter().filter(|entity| others.iter().any(|other| matches(entity, other))).count()
    };
    Counts::new(gold.len(), predicted.len(), matched(&predicted, &gold), matched(&gold, &predicted))
}

/// The counts of each value of a property, over the entities that both sides have and the annotators gave it to.
fn values<'a>(pairs: impl Iterator<Item = (&'a Document, &'a Document)>, property: &str) -> BTreeMap<String, Counts> {
    let mut counts = BTreeMap::<String, Counts>::new();
    for (gold, predicted) in pairs {
        let found: HashMap<_, _> = predicted.entities.iter().map(|own| ((&own.kind, &own.spans), own)).collect();
        for entity in &gold.entities {
            let wanted = entity.properties.get(property).filter(|value| !value.is_empty());
            let Some((wanted, own)) = wanted.zip(found.get(&(&entity.kind, &entity.spans))) else { continue };
            let given = own.properties.get(property);
            let right = usize::from(given == Some(wanted));
            *counts.entry(wanted.into()).or_default() += Counts::new(1, 0, right, right);
            given.into_iter().for_each(|given| counts.entry(given.into()).or_default().predicted += 1);
        }
    }
    counts
}

/// GraphTREx's measure (ACL 2025): two classes, no closure, both spans exact, and the direction as annotated.
fn event_links(gold: &Document, predicted: &Document) -> Counts {
    let [gold, predicted] = [gold, predicted].map(|document| {
        let mut coarse = Document::default();
        // A link to any other entity is then passed over.
        coarse.entities = of_kinds(document, EVENTS).into_iter().cloned().collect();
        coarse.relations = document.relations.iter().filter_map(coarsen).collect();
        coarse
    });
    Measure::new(Scorer::Exact).score(&gold, &predicted).total()
}

fn coarsen(Relation { id, kind, label, source, target, .. }: &Relation) -> Option<Relation> {
    let (label, source, target) = match (kind.as_str(), label.as_str()) {
        ("TLINK", "CONTAINS" | "OVERLAP" | "SIMULTANEOUS") => ("Overlap", source, target),
        ("TLINK", "BEFORE" | "ENDS-ON") => ("Before", source, target),
        ("TLINK", "BEGINS-ON") => ("Before", target, source),
        _ => return None,
    };
    Some(Relation::new(id, kind, label, source, target))
}

#[cfg(test)]
mod tests {
    use tlink::Span;

    use super::*;

    /// Events `a`, `b` and `c`, a time `t`, and links written as `a BEFORE b`.
    fn note(links: &[&str]) -> Document {
        let mut note = Document::new("n", "a b c t");
        let entity = |(place, id): (usize, &str)| {
            Entity::new(id, if id == "t" { "TIMEX3" } else { "EVENT" }, [Span::new(2 * place, 2 * place + 1)])
        };
        note.entities = note.text.split(' ').enumerate().map(entity).collect();
        note.relations = Vec::from_iter(links.iter().map(|&link| {
            let words = Vec::from_iter(link.split(' '));
            Relation::new(link, if words[1] == "INITIATES" { "ALINK" } else { "TLINK" }, words[1], words[0], words[2])
        }));
        note
    }

    #[test]
    fn event_links_fall_into_two_directed_classes() {
        let right = |gold: &str, own: &str| event_links(&note(&[gold]), &note(&[own])) == Counts::new(1, 1, 1, 1);
        for same in ["a OVERLAP b", "a SIMULTANEOUS b"] {
            assert!(right("a CONTAINS b", same), "{same}");
        }
        for same in ["a ENDS-ON b", "b BEGINS-ON a"] {
            assert!(right("a BEFORE b", same), "{same}");
        }
        assert!(!right("a BEFORE b", "a BEGINS-ON b"));
        assert!(!right("a BEFORE b", "a CONTAINS b"));
        assert!(!right("a OVERLAP b", "b OVERLAP a"));
    }

    #[test]
    fn event_links_know_no_closure_no_times_and_no_near_misses() {
        let gold = note(&["a BEFORE b", "a ENDS-ON b", "b BEFORE c", "t CONTAINS a", "a INITIATES c"]);
        let mut own = note(&["a BEFORE b", "a BEFORE c", "t CONTAINS a"]);
        assert_eq!(event_links(&gold, &own), Counts::new(2, 2, 1, 1));
        own.entities[1].spans[0].end += 1;
        assert_eq!(event_links(&gold, &own), Counts::new(2, 2, 0, 0));
        assert_eq!(spans(&gold, &own, EVENTS, same_span), Counts::new(3, 3, 2, 2));
        assert_eq!(spans(&gold, &own, EVENTS, overlap), Counts::new(3, 3, 3, 3));
    }

    #[test]
    fn properties_count_where_both_sides_have_the_entity() {
        let with = |values: [&str; 3]| {
            let mut note = note(&[]);
            note.entities.iter_mut().zip(values).for_each(|(entity, value)| entity.properties.push("Polarity", value));
            note
        };
        let (gold, mut own) = (with(["NEG", "POS", "NEG"]), with(["NEG", "NEG", "NEG"]));
        own.entities.remove(2);
        let counts = values([(&gold, &own)].into_iter(), "Polarity");
        assert_eq!((counts["NEG"], counts["POS"]), (Counts::new(1, 2, 1, 1), Counts::new(1, 0, 0, 0)));
        assert!(unlabelled(&gold).entities.iter().all(|entity| entity.properties.is_empty()));
    }
}
