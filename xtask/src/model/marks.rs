//! The labels in `data/invented` and `data/labels`, whose grammar `data/README.md` gives.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail};
use tlink::{Document, Entity, Relation, Span};

/// A stretch of a text, with its label.
pub type Mark = (Span, String);

/// The documents of every file of inline marks in a folder, in the order of the files' names.
pub fn invented(folder: &Path) -> Result<Vec<Document>> {
    let mut paths = folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.retain(|path| path.is_file());
    paths.sort();
    let mut documents = Vec::new();
    for path in paths {
        let all = format!("\n{}", fs::read_to_string(&path)?.replace("\r\n", "\n"));
        for (head, marked) in all.split("\n=== invented ").skip(1).filter_map(|own| own.split_once('\n')) {
            let (mut head, (text, marks)) = (head.split_whitespace(), unmark(marked.trim()));
            let mut document = Document::new(head.next().unwrap_or_default(), text);
            document.date = head.next().map(String::from);
            documents.push(annotate(document, &marks).with_context(|| path.display().to_string())?);
        }
    }
    Ok(documents)
}

/// The text without its marks, which are written `⟦words|label⟧`.
fn unmark(marked: &str) -> (String, Vec<Mark>) {
    let (mut text, mut marks, mut length) = (String::new(), Vec::new(), 0);
    for (number, piece) in marked.split(['⟦', '⟧']).enumerate() {
        let (words, label) = piece.rsplit_once('|').filter(|_| number % 2 == 1).unwrap_or((piece, ""));
        let span = Span::new(length, length + words.chars().count());
        marks.extend((!label.is_empty()).then(|| (span, label.into())));
        (text, length) = (text + words, span.end);
    }
    (text, marks)
}

/// The marks of each note, by its id, from a table of `id`, `begin`, `end` and `label`.
pub fn table(path: &Path) -> Result<HashMap<String, Vec<Mark>>> {
    let mut notes = HashMap::<String, Vec<Mark>>::new();
    for row in csv::ReaderBuilder::new().delimiter(b'\t').from_path(path)?.deserialize() {
        let (id, begin, end, label): (String, usize, usize, String) = row?;
        notes.entry(id).or_default().extend((!label.is_empty()).then_some((Span::new(begin, end), label)));
    }
    Ok(notes)
}

/// The note with the entities and the anchors that its marks give.
pub fn annotate(mut note: Document, marks: &[Mark]) -> Result<Document> {
    let index = note.index();
    let times: HashMap<&str, (&str, String)> = HashMap::from_iter(marks.iter().filter_map(|(span, label)| {
        let mut words = label.split_whitespace();
        Some((words.next()?, (words.next()?, index.slice(*span)?.to_lowercase())))
    }));
    let (mut entities, mut links) = (Vec::new(), Vec::new());
    for (number, (span, label)) in marks.iter().enumerate() {
        let words = Vec::from_iter(label.split_whitespace());
        let anchors = words
            .iter()
            .filter_map(|word| word.strip_prefix('@'))
            .map(|own| own.split_once(':').unwrap_or((own, "at")));
        let mut entity = Entity::new(format!("e{number}"), "EVENT", [*span]);
        match (words[0], words.get(1).copied().unwrap_or_default()) {
            ("dose" | "result", _) => entity.kind = words[0].to_uppercase(),
            (id, class @ ("date" | "time" | "dur" | "set")) => {
                (entity.id, entity.kind) = (id.into(), "TIMEX3".into());
                entity.properties.push("Class", if class == "dur" { "DURATION".into() } else { class.to_uppercase() });
            }
            (kind @ ("P" | "D" | "R" | "T" | "E"), standing) => {
                let tense = anchors.clone().next().map(|(time, how)| (times.get(time), how));
                entity.properties =
                    properties(kind, standing, tense).into_iter().filter(|own| !own.1.is_empty()).collect();
            }
            _ => bail!("{}: unknown label {label}", note.id),
        }
        for (time, how) in anchors {
            match time {
                "now" => entity.properties.push("NoteAnchor", how.to_uppercase()),
                _ if times.contains_key(time) => {
                    links.push(Relation::new(
                        format!("r{}", links.len()),
                        "ANCHOR",
                        how.to_uppercase(),
                        &entity.id,
                        time,
                    ));
                }
                _ => bail!("{}: no time is {time}", note.id),
            }
        }
        entities.push(entity);
    }
    (note.entities, note.relations) = (entities, links);
    Ok(note)
}

/// An event's properties, of which those that its label leaves open are empty. `anchor` has the class and the words of
/// its time, unless that is the note's day.
fn properties(
    kind: &str,
    standing: &str,
    anchor: Option<(Option<&(&str, String)>, &str)>,
) -> [(&'static str, &'static str); 5] {
    let kinds = [("P", "problem"), ("D", "drug"), ("R", "procedure"), ("T", "test"), ("E", "encounter")];
    let when = match (standing, anchor) {
        ("plan", _) => "AFTER",
        ("hyp" | "neg", None) => "",
        (_, Some((None, _))) => "OVERLAP",
        (_, Some((Some((_, words)), "at" | "on"))) if words == "today" => "OVERLAP",
        (_, Some((Some(("dur", _)), "start"))) => "BEFORE/OVERLAP",
        (_, Some((_, "start" | "for" | "after"))) => "",
        _ => "BEFORE",
    };
    let unless = |hiding: &[&str], value| if hiding.contains(&standing) { "" } else { value };
    [
        ("Kind", kinds.iter().find(|own| own.0 == kind).map_or("", |own| own.1)),
        ("Subject", if standing == "other" { "OTHER" } else { "PATIENT" }),
        ("Polarity", if standing == "neg" { "NEG" } else { unless(&["other"], "POS") }),
        ("ContextualModality", unless(&["other", "neg", "hyp"], "ACTUAL")),
        ("DocTimeRel", when),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_become_entities_properties_and_anchors() {
        let (text, marks) = unmark("é ⟦Cough|P @t1:start⟧ for ⟦3/7|t1 dur⟧, no ⟦fever|P neg @now:on⟧");
        let note = annotate(Document::new("n", text), &marks).unwrap();
        let (index, [cough, time, fever]) = (note.index(), &note.entities[..]) else { panic!() };
        assert_eq!(index.words(&time.spans).as_deref(), Some("3/7"));
        assert_eq!(cough.properties.get("DocTimeRel"), Some("BEFORE/OVERLAP"));
        assert_eq!(["Polarity", "NoteAnchor"].map(|name| fever.properties.get(name)), [Some("NEG"), Some("ON")]);
        assert_eq!(note.relations, [Relation::new("r0", "ANCHOR", "START", "e0", "t1")]);
    }

    #[test]
    fn the_invented_notes_are_sound() {
        let notes = invented(&crate::root().join("data/invented")).unwrap();
        assert!(notes.len() > 100 && notes.iter().all(|note| tlink::validate(note).is_ok()));
    }
}
