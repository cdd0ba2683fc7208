//! What a model marks that cannot be an event or a time.

use std::collections::HashSet;
use std::ops::Range;

use tlink_document::{Document, Entity};

/// The longest of MIMIC's marks is some 60 bytes. Without a bound, a stray `[**` would hide the events after it.
const MARK_BYTES: usize = 100;

/// Removes, with their links, the guessed entities that have no letter, such as `120/80`, and the guessed events within
/// one of MIMIC's marks, such as `[**Hospital 12**]`. The rules have already found the dates that are all figures.
pub(crate) fn remove(document: &mut Document, is_guess: impl Fn(&Entity) -> bool) {
    let (index, marks) = (document.index(), marks(&document.text));
    let is_spurious = |entity: &&Entity| {
        let Some(bytes) = entity.extent().and_then(|span| index.to_bytes(span)) else { return false };
        let mark = marks.get(marks.partition_point(|mark| mark.end <= bytes.begin));
        let is_marked = mark.is_some_and(|mark| mark.start <= bytes.begin && bytes.end <= mark.end);
        let has_letter = document.text[bytes.begin..bytes.end].contains(char::is_alphabetic);
        match entity.kind.as_str() {
            "EVENT" => is_marked || !has_letter,
            "TIMEX3" => !has_letter,
            _ => false,
        }
    };
    let guesses = document.entities.iter().filter(|entity| is_guess(entity));
    let gone: HashSet<String> = guesses.filter(is_spurious).map(|entity| entity.id.clone()).collect();
    document.entities.retain(|entity| !gone.contains(&entity.id));
    document.relations.retain(|link| !gone.contains(&link.source) && !gone.contains(&link.target));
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
    use tlink_document::{Relation, Span};

    use super::*;

    #[test]
    fn figures_and_marks_go_with_their_links_unless_they_were_given() {
        let text = "é [** BP 120/80 on 3/5 at [**Hospital 12**], 42, fever today";
        let mut note = Document::new("n", text);
        let (events, times) = (["BP", "Hospital", "42", ",", "fever"], ["120/80", "3/5", "today"]);
        for (kind, words) in
            events.map(|words| ("EVENT", words)).into_iter().chain(times.map(|words| ("TIMEX3", words)))
        {
            let begin = text[..text.find(words).unwrap()].chars().count();
            note.entities.push(Entity::new(words, kind, [Span::new(begin, begin + words.len())]));
        }
        let links = [("120/80", "BP"), ("today", "fever"), ("today", "42")];
        note.relations = links.map(|(from, to)| Relation::new(to, "TLINK", "CONTAINS", from, to)).into();
        remove(&mut note, |entity| entity.id != "3/5");
        assert_eq!(Vec::from_iter(note.entities.iter().map(|entity| &entity.id)), ["BP", "fever", "3/5", "today"]);
        assert_eq!(Vec::from_iter(note.relations.iter().map(|link| &link.id)), ["fever"]);
    }
}
