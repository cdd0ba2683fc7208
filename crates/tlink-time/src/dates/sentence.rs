//! A note's sentences as rows of words, events and times.

use tlink_document::Document;
use tlink_text::{TokenSpan, sentences, tokenize};

use super::values::{is_event, is_time};
use super::words::{AT, BREAK, COLON, Classes, DOSE, FOR, PAST, PAUSE, PRONOUN, RECENT};

/// A word, or all the words of an event or of a time.
#[derive(Clone, Debug, Default)]
pub(super) struct Item {
    /// The classes of a word, or of an event of one word.
    pub classes: Classes,
    /// The events that start here or inside it, as indices of entities.
    pub events: Vec<usize>,
    /// The time, as the index of its entity.
    pub time: Option<usize>,
    /// For a time, the classes of its first word, and `RECENT` and `DOSE` if any word has them.
    pub lead: Classes,
}

impl Item {
    pub(super) fn is(&self, classes: Classes) -> bool {
        self.classes.any(classes)
    }
}

/// Calls `read` with each sentence. A label that holds a time, as in "3/5/24:", goes with the sentence after it,
/// and "It was stopped" with the one before.
pub(super) fn for_each_sentence(document: &Document, mut read: impl FnMut(&[Item])) {
    let text = &document.text;
    let tokens = tokenize(text);
    let entities = document.entities.iter().enumerate().filter(|(_, entity)| is_event(entity) || is_time(entity));
    let mut placed: Vec<(TokenSpan, usize)> =
        entities.filter_map(|(at, entity)| Some((TokenSpan::covering(&tokens, *entity.spans.first()?)?, at))).collect();
    placed.sort_unstable();
    let mut placed = placed.into_iter().peekable();

    let mut lower = String::new();
    let mut classes_at = |token: usize| {
        lower.clear();
        lower.push_str(tokens[token].text(text));
        lower.make_ascii_lowercase();
        // The "x" of "x3 days" is not a token of its own.
        let times = lower.strip_prefix(['x', '×']).is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
        if times { FOR } else { Classes::of(&lower) }
    };
    let (mut items, mut at) = (Vec::<Item>::new(), 0);
    for sentence in sentences(text, &tokens) {
        let is_label =
            matches!(&items[..], [.., time, colon] if items.len() <= 3 && time.time.is_some() && colon.is(COLON));
        // A time such as "Oct. 27" may have run on past what looked like the end of a sentence.
        if at == sentence.begin && !is_label {
            if at + 1 < sentence.end && classes_at(at).any(PRONOUN) && classes_at(at + 1).any(PAST) {
                items.push(Item { classes: PAUSE, ..Item::default() });
            } else {
                read(&items);
                items.clear();
            }
        }
        while at < sentence.end {
            let (begin, mut item) = (at, Item::default());
            at += 1;
            while let Some((span, entity)) = placed.next_if(|(span, _)| span.begin < at) {
                at = at.max(span.end);
                if is_event(&document.entities[entity]) {
                    item.events.push(entity);
                } else {
                    item.time = Some(entity);
                }
            }
            let word = tokens[begin].text(text);
            if item.time.is_some() {
                item.lead =
                    (begin..at).fold(classes_at(begin), |lead, token| lead | classes_at(token).only(RECENT | DOSE));
            } else if word.trim().is_empty() {
                continue;
            } else if at == begin + 1 {
                // In "No fever. warfarin started", an event is no abbreviation unless its date follows.
                let ends_clause = word == "."
                    && items.last().is_some_and(|last| !last.events.is_empty())
                    && at < sentence.end
                    && tokens[at].span.begin > tokens[begin].span.end
                    && tokens[at].text(text).starts_with(char::is_lowercase)
                    && !classes_at(at).any(AT | FOR);
                item.classes = if ends_clause { BREAK } else { classes_at(begin) };
            }
            items.push(item);
        }
    }
    read(&items);
}
