//! What a chart needs to know of the sentence in which each event stands.

use std::collections::HashMap;
use std::ops::Range;

use tlink_document::clinical::{Context, Flag, Kind, Placement, Section, Standing};
use tlink_document::{Document, Entity};
use tlink_syntax::{Analysis, Class, Role, Sense, Tense};

/// The most words on each side of an event that count as its sentence.
const SENTENCE: usize = 40;
/// The most words between a word such as "history" and what it speaks of.
const REACH: usize = 16;

/// Gives a context to each event that has none.
pub(crate) fn describe(analysis: &Analysis, document: &mut Document) {
    let words = |entity: &Entity| entity.extent().map(|span| analysis.words_in(span)).filter(|words| !words.is_empty());
    let times = HashMap::<&str, Range<usize>>::from_iter(
        document.entities.iter().filter(|own| own.is_time()).filter_map(|own| Some((&*own.id, words(own)?))),
    );
    let mut events = Vec::from_iter(
        document
            .entities
            .iter()
            .enumerate()
            .filter(|own| own.1.is_event())
            .filter_map(|(at, own)| Some((words(own)?, at))),
    );
    events.sort_by_key(|(words, _)| words.start);
    let contexts =
        Vec::from_iter(events.iter().enumerate().filter(|(_, own)| document.entities[own.1].context.is_none()).map(
            |(place, (words, at))| {
                let event = &document.entities[*at];
                let anchors = || {
                    event
                        .anchors
                        .iter()
                        .flatten()
                        .map(|anchor| (anchor, anchor.to.as_deref().and_then(|id| times.get(id))))
                };
                let whole = analysis.sentence_words(words.start);
                let sentence =
                    whole.start.max(words.start.saturating_sub(SENTENCE))..whole.end.min(words.end + SENTENCE);
                let dating = anchors().flat_map(|(anchor, time)| {
                    [anchor.how.as_str()].into_iter().chain(folded(analysis, time.cloned().unwrap_or_default()))
                });
                let mut context = Context::new(
                    document.patient().unwrap_or(&document.id),
                    dating.chain([Standing::of(&event.properties).as_str()]),
                    folded(analysis, sentence.clone()),
                );
                let is_written = |time: &Range<usize>| {
                    analysis.tokens[analysis.tokens_in(analysis.span_of(time.clone()))]
                        .iter()
                        .all(|token| !matches!(token.sense, Sense::Unit(..)))
                };
                let flags = [
                    (Flag::Dated, anchors().any(|(_, time)| time.is_some())),
                    (Flag::Relative, anchors().any(|(_, time)| time.is_some_and(|time| !is_written(time)))),
                    (Flag::Restart, anchors().any(|(anchor, _)| anchor.again)),
                ];
                context.flags = flags
                    .into_iter()
                    .chain(read_sentence(analysis, event, words.start, sentence))
                    .filter(|own| own.1)
                    .map(|own| own.0)
                    .collect();
                let defined =
                    place.checked_sub(1).map(|last| &events[last]).filter(|(full, _)| defines(analysis, full, words));
                let (named, kind) = defined.map_or((words, event), |(full, at)| (full, &document.entities[*at]));
                context.flags.extend(defined.map(|_| Flag::Abbreviation));
                context.name = kind
                    .properties
                    .typed()
                    .filter(|&kind: &Kind| kind <= Kind::Test)
                    .map(|_| name(analysis, named.clone()));
                (*at, context)
            },
        ));
    contexts.into_iter().for_each(|(at, context)| document.entities[at].context = Some(context));
}

fn folded<'a>(analysis: &'a Analysis, words: Range<usize>) -> impl Iterator<Item = &'a str> {
    analysis.words[words].iter().filter(|word| !word.is_mark).map(|word| word.folded)
}

fn read_sentence(analysis: &Analysis, event: &Entity, first: usize, sentence: Range<usize>) -> [(Flag, bool); 5] {
    let roles = |word: usize| analysis.tokens[analysis.words[word].token as usize].roles;
    let unit = |word: usize| &analysis.units[analysis.unit_of(word)];
    let before = || (sentence.start..first).rev().take(REACH);
    let clause = || {
        before().take_while(|&word| {
            !unit(word).has(Class::WHO | Class::END | Class::SUBJECT) && !roles(word).contains(Role::PRESENTATION)
        })
    };
    let is_today = event.anchors.iter().flatten().any(|anchor| anchor.to.is_none() && anchor.how == Placement::GoingOn);
    let has_verb = sentence.clone().any(|word| unit(word).has(Class::VERB));
    let label = (sentence.start.saturating_sub(4)..first)
        .take(8)
        .any(|word| matches!(analysis.words[word].folded, "medications" | "meds" | "medicines" | "drugs"));
    let is_listed = is_today && (analysis.section_at(first) == Section::Medications && !has_verb || label);
    // "Correction:" may stand alone, as a label of the next sentence.
    let is_correction = (sentence.start.saturating_sub(3)..sentence.end).any(|word| {
        roles(word).contains(Role::CORRECTION)
            && (word >= sentence.start || analysis.words[word + 1].text == ":")
            && analysis.words.get(word + 1).is_none_or(|next| next.folded != "of")
    });
    // "A 3-week history of cough" has a time of its own.
    let is_history = |word: usize| {
        roles(word).contains(Role::HISTORY)
            && analysis.words[word + 1].folded != "to"
            && !matches!(
                analysis.tokens[(analysis.words[word].token as usize).saturating_sub(1)].sense,
                Sense::Unit(..)
            )
    };
    let says_so = clause().any(|word| roles(word).intersects(Role::GO_ON | Role::ON))
        || has_verb && matches!(analysis.tense_at(first), Some(Tense::Present | Tense::Continuing));
    [
        (Flag::Listed, is_listed),
        (Flag::Current, is_today && says_so && !is_listed),
        (Flag::Correction, is_correction),
        (Flag::Background, clause().any(is_history) && !roles(first).contains(Role::PRESENTATION)),
        (Flag::Opening, sentence.clone().any(|word| roles(word).contains(Role::PRESENTATION))),
    ]
}

/// Whether the second name is an abbreviation of the first, in brackets after it: "atrial fibrillation (AF)".
fn defines(analysis: &Analysis, full: &Range<usize>, short: &Range<usize>) -> bool {
    let text = |word: usize| analysis.words.get(word).map_or("", |word| word.text);
    let mut letters = folded(analysis, full.clone()).flat_map(str::chars);
    let is_bracketed =
        short.start == full.end + 1 && text(full.end) == "(" && matches!(text(short.end), ")" | "," | ";");
    is_bracketed
        && short.len() <= 2
        && text(short.start).chars().filter(|c| c.is_uppercase()).count() > 1
        && folded(analysis, short.clone())
            .flat_map(str::chars)
            .filter(char::is_ascii_alphabetic)
            .all(|c| letters.any(|own| own == c))
}

/// The words on one line, in lower case but for acronyms.
fn name(analysis: &Analysis, words: Range<usize>) -> String {
    let quoted = analysis.quote(analysis.span_of(words));
    let lower = |word: &str| {
        if word.len() <= 6 && word.chars().skip(1).any(char::is_uppercase) || word.len() == 1 {
            word.into()
        } else {
            word.to_lowercase()
        }
    };
    Vec::from_iter(quoted.split(' ').map(lower)).join(" ")
}
