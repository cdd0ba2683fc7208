//! Corrects what a model marks or links, where the words leave no doubt that it is wrong.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use tlink_document::{Document, Entity, Span};

/// The longest of MIMIC's marks is some 60 bytes. Without a bound, a stray `[**` would hide the events after it.
const MARK_BYTES: usize = 100;

/// Scraps of a longer time, such as "at that time".
const NO_TIMES: [&str; 6] = ["a", "am", "an", "that", "the", "this"];

/// Trims the punctuation off the guessed events. Then removes, with their links, the guesses that have no letter, such as
/// `120/80`, or are a mere scrap, and the events within a heading or one of MIMIC's marks, such as `[**Hospital 12**]`.
/// The rules have already found the dates that are all figures.
pub(crate) fn tidy_entities(document: &mut Document, headings: &[Span], is_guess: impl Fn(&Entity) -> bool) {
    let mut entities = std::mem::take(&mut document.entities);
    let (index, marks, mut gone) = (document.index(), marks(&document.text), HashSet::new());
    for entity in entities.iter_mut().filter(|entity| is_guess(entity)) {
        let [span] = &mut entity.spans[..] else { continue };
        let Some(bytes) = index.to_bytes(*span) else { continue };
        let words = &document.text[bytes.begin..bytes.end];
        let is_spurious = match entity.kind.as_str() {
            "EVENT" | "TIMEX3" if !words.contains(char::is_alphabetic) => true,
            "EVENT" => {
                let is_mark = |c: char| c.is_ascii_punctuation() && !"()+%".contains(c) || c == ' ';
                let rest = words.trim_start_matches(is_mark);
                let name = rest.trim_end_matches(is_mark);
                *span = Span::new(span.begin + words.len() - rest.len(), span.end + name.len() - rest.len());
                let mark = marks.get(marks.partition_point(|mark| mark.end <= bytes.begin));
                let heading = headings.get(headings.partition_point(|heading| heading.end <= span.begin));
                name.len() == 1
                    || mark.is_some_and(|mark| mark.start <= bytes.begin && bytes.end <= mark.end)
                    || heading.is_some_and(|heading| heading.overlaps(*span))
            }
            "TIMEX3" => words.starts_with('/') || NO_TIMES.iter().any(|word| word.eq_ignore_ascii_case(words)),
            _ => false,
        };
        gone.extend(is_spurious.then(|| entity.id.clone()));
    }
    entities.retain(|entity| !gone.contains(&entity.id));
    document.entities = entities;
    document.relations.retain(|link| !gone.contains(&link.source) && !gone.contains(&link.target));
}

/// Gives each ALINK the label that its verb has. A corpus has too few of them to teach "stopped" from "started".
pub(crate) fn settle_aspects(document: &mut Document) {
    let index = document.index();
    let aspect = |entity: &Entity| {
        let bytes = index.to_bytes(entity.extent()?)?;
        Some((entity.id.clone(), tlink_time::dates::aspect_of(&document.text[bytes.begin..bytes.end])?))
    };
    let aspects: HashMap<String, &str> = document.entities.iter().filter_map(aspect).collect();
    for link in &mut document.relations {
        let is_aspect = ["INITIATES", "REINITIATES", "CONTINUES", "TERMINATES"].contains(&link.label.as_str());
        if let Some(&label) = aspects.get(&link.source).filter(|_| is_aspect) {
            link.label = label.into();
        }
    }
}

/// The bytes of each `[**…**]`, in order.
fn marks(text: &str) -> Vec<Range<usize>> {
    let mark = |(start, opening): (usize, &str)| {
        let inside = start + opening.len();
        let (content, _) = text[inside..text.floor_char_boundary(inside + MARK_BYTES)].split_once("**]")?;
        (!content.contains("[**")).then_some(start..inside + content.len() + "**]".len())
    };
    text.match_indices("[**").filter_map(mark).collect()
}

#[cfg(test)]
mod tests {
    use tlink_document::Relation;

    use super::*;

    /// Each entity's id is its words.
    fn note(text: &str, events: &[&str], times: &[&str]) -> Document {
        let mut note = Document::new("n", text);
        for (kind, words) in events.iter().map(|words| ("EVENT", words)).chain(times.iter().map(|own| ("TIMEX3", own)))
        {
            let begin = text[..text.find(words).unwrap()].chars().count();
            note.entities.push(Entity::new(*words, kind, [Span::new(begin, begin + words.len())]));
        }
        note
    }

    fn ids(note: &Document) -> Vec<&str> {
        note.entities.iter().map(|entity| entity.id.as_str()).collect()
    }

    #[test]
    fn figures_and_marks_go_with_their_links_unless_they_were_given() {
        let text = "é [** BP 120/80 on 3/5 at [**Hospital 12**], 42, fever today";
        let mut note = note(text, &["BP", "Hospital", "42", ",", "fever"], &["120/80", "3/5", "today"]);
        let links = [("120/80", "BP"), ("today", "fever"), ("today", "42")];
        note.relations = links.map(|(from, to)| Relation::new(to, "TLINK", "CONTAINS", from, to)).into();
        tidy_entities(&mut note, &[], |entity| entity.id != "3/5");
        assert_eq!(ids(&note), ["BP", "fever", "3/5", "today"]);
        assert_eq!(Vec::from_iter(note.relations.iter().map(|link| &link.id)), ["fever"]);
    }

    #[test]
    fn headings_and_scraps_go_and_punctuation_is_trimmed() {
        let text = "FAMILY HISTORY: c-section, f/u at that visit, PNV - é";
        let mut note = note(text, &["HISTORY", "-section", "/u", "PNV -"], &["that"]);
        let headings = tlink_cues::Cues::english().headings(&note);
        tidy_entities(&mut note, &headings, |_| true);
        let words = |entity: &Entity| &text[entity.spans[0].begin..entity.spans[0].end];
        assert_eq!(Vec::from_iter(note.entities.iter().map(words)), ["section", "PNV"]);
    }

    #[test]
    fn a_verb_settles_its_alink_and_no_other_link() {
        let mut note = note("Stopped, restart, tapered warfarin", &["Stopped", "restart", "tapered", "warfarin"], &[]);
        let links =
            [("Stopped", "INITIATES"), ("restart", "TERMINATES"), ("tapered", "CONTINUES"), ("Stopped", "BEFORE")];
        note.relations = links.map(|(verb, label)| Relation::new(verb, "", label, verb, "warfarin")).into();
        settle_aspects(&mut note);
        let labels = Vec::from_iter(note.relations.iter().map(|link| &link.label));
        assert_eq!(labels, ["TERMINATES", "REINITIATES", "CONTINUES", "BEFORE"]);
    }
}
