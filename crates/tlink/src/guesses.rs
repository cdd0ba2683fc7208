//! Runs a model on the plain text, and corrects what it marks or links where the words leave no doubt that it is wrong.

use std::collections::{HashMap, HashSet};

use tlink_document::clinical::{DOSE, EntityType, Kind, LinkLabel, RESULT};
use tlink_document::{Document, Entity, Span};
use tlink_pipeline::{Model, Options, Result};
use tlink_syntax::{Analysis, Case, Class, Source};

/// The most words between a drug and its dose, or between a test and its result.
const DETAIL_REACH: usize = 14;

/// Has the model annotate the text without its markup. Offsets stay in the text as given.
pub(crate) fn annotate(model: &Model, source: &Source, document: &mut Document, options: &Options) -> Result<()> {
    let to_plain =
        |spans: &mut Vec<Span>| std::mem::replace(spans, spans.iter().map(|&span| source.to_plain(span)).collect());
    let (given, ignored) = (
        Vec::from_iter(document.entities.iter_mut().map(|entity| to_plain(&mut entity.spans))),
        to_plain(&mut document.ignored),
    );
    // A file ends with a line break where a table's cell does not, and the model would read that.
    let text = std::mem::replace(
        &mut document.text,
        if options.find_entities { source.text().trim_end() } else { source.text() }.into(),
    );
    let outcome = model.annotate(document, options);
    (document.text, document.ignored) = (text, ignored);
    let mut given = given.into_iter();
    for entity in &mut document.entities {
        entity.spans = given.next().unwrap_or_else(|| entity.spans.iter().map(|&span| source.to_given(span)).collect());
    }
    outcome
}

/// Trims punctuation and words of grammar off the guessed events, which are those from the place `first`. Then removes, with their links,
/// the guesses that have no letter, such as `120/80`, or are a mere scrap, and the events within a heading or a mask.
/// The rules have already found the dates that are all figures.
pub(crate) fn tidy_entities(analysis: &Analysis, document: &mut Document, first: usize) {
    let mut gone = HashSet::new();
    for entity in &mut document.entities[first..] {
        let (Some(kind), &[span]) = (entity.clinical_type(), &entity.spans[..]) else { continue };
        let mut tokens = &analysis.tokens[analysis.tokens_in(span)];
        let is_spurious = if kind == EntityType::Event {
            // A name has both of its brackets or neither.
            let [open, close] = ["(", ")"].map(|mark| tokens.iter().position(|token| token.text == mark));
            tokens = match (open, close) {
                (Some(0), None) => &tokens[1..],
                (Some(end), None) | (None, Some(end)) => &tokens[..end],
                _ => tokens,
            };
            let is_edge = |token: &tlink_syntax::Token| {
                let is_grammar = token.case == Case::Lower
                    && token.is(&["a", "an", "the", "of", "and", "or", "to", "with", "for", "in"]);
                is_grammar || !token.is_word() && !token.is_digits() && !token.is(&["(", ")", "+", "%"])
            };
            tokens = &tokens[tokens.iter().take_while(|token| is_edge(token)).count()..];
            tokens = &tokens[..tokens.len() - tokens.iter().rev().take_while(|token| is_edge(token)).count()];
            entity.spans[0] = tokens
                .first()
                .zip(tokens.last())
                .map_or(span, |(first, last)| Span::new(first.span.begin, last.span.end));
            matches!(tokens, [only] if only.text.len() == 1 && entity.properties.typed() != Some(Kind::Test))
                || analysis.is_furniture(entity.spans[0])
        } else {
            // Scraps of a longer time, such as "at that time".
            let is_scrap = |token: &tlink_syntax::Token| {
                token.text == "am" || analysis.units[analysis.unit_of(token.word)].has(Class::DETERMINER | Class::WHO)
            };
            tokens.first().is_some_and(|token| token.text == "/") || matches!(tokens, [only] if is_scrap(only))
        };
        gone.extend((is_spurious || !tokens.iter().any(|token| token.is_word())).then(|| entity.id.clone()));
    }
    document.entities.retain(|entity| !gone.contains(&entity.id));
    document.relations.retain(|link| !gone.contains(&link.source) && !gone.contains(&link.target));
}

/// Turns the doses and the results that the model found into properties of their drugs and tests.
pub(crate) fn attach_details(analysis: &Analysis, document: &mut Document) {
    for (property, kind) in [(DOSE, Kind::Drug), (RESULT, Kind::Test)] {
        let words = |entity: &Entity| analysis.words_in(entity.extent().unwrap_or(Span::new(0, 0)));
        if !document.entities.iter().any(|entity| entity.properties.typed::<Kind>().is_some()) {
            return;
        }
        let details =
            Vec::from_iter(document.entities.extract_if(.., |entity| entity.kind.eq_ignore_ascii_case(property)));
        let mut owners = Vec::from_iter(
            document
                .entities
                .iter()
                .enumerate()
                .filter(|own| own.1.properties.typed() == Some(kind))
                .map(|(at, own)| (words(own), at)),
        );
        owners.sort_by_key(|(words, _)| words.start);
        let mut found = HashMap::<usize, Span>::new();
        for (detail, span) in
            details.iter().filter_map(|detail| Some((words(detail), detail.extent()?))).filter(|own| !own.0.is_empty())
        {
            let (next, sentence) = (
                owners.partition_point(|(words, _)| words.start < detail.start),
                analysis.sentence_words(detail.start),
            );
            let is_near = |own: &&(std::ops::Range<usize>, usize)| {
                sentence.contains(&own.0.start)
                    && (own.0.start.saturating_sub(detail.end)).max(detail.start.saturating_sub(own.0.end))
                        <= DETAIL_REACH
            };
            let (before, after) = (
                next.checked_sub(1).and_then(|last| owners.get(last)).filter(is_near),
                owners.get(next).filter(is_near),
            );
            // "40 mg of furosemide", "raised troponin" and "positive for CD20", unlike "Na 140 K 4.1".
            let leads = |own: &&(std::ops::Range<usize>, usize)| match &analysis.words
                [detail.end.min(own.0.start)..own.0.start]
            {
                [] => before.is_none_or(|last| {
                    found.contains_key(&last.1)
                        || last.0.end + 1 < detail.start && !analysis.words[detail.start].is_number()
                }),
                [link, rest @ ..] => matches!(link.folded, "of" | "for") && rest.len() < 2,
            };
            if let Some((_, owner)) = after.filter(leads).or(before).or(after) {
                let whole = found.entry(*owner).or_insert(span);
                whole.end = if analysis.words_in(*whole).end + 1 >= detail.start { span.end } else { whole.end };
            }
        }
        found
            .into_iter()
            .for_each(|(owner, span)| document.entities[owner].properties.replace(property, analysis.quote(span)));
    }
}

/// Gives each predicted ALINK the label that its verb has. A corpus has too few of them to teach "stopped" from "started".
pub(crate) fn settle_aspects(analysis: &Analysis, document: &mut Document) {
    let aspect = |entity: &Entity| match &analysis.tokens[analysis.tokens_in(entity.extent()?)] {
        [verb] => Some((entity.id.clone(), tlink_time::anchors::aspect_of(verb.roles)?)),
        _ => None,
    };
    let aspects: HashMap<String, LinkLabel> = document.entities.iter().filter_map(aspect).collect();
    for link in document
        .relations
        .iter_mut()
        .filter(|link| link.score.is_some() && link.clinical_label().is_some_and(LinkLabel::is_aspectual))
    {
        link.label = aspects.get(&link.source).map_or(&*link.label, |label| label.as_str()).into();
    }
}

#[cfg(test)]
mod tests {
    use tlink_document::Relation;
    use tlink_syntax::Lexicon;

    use super::*;

    /// Corrects a note whose entities are given by their types and words. Each entity's id is its words.
    fn corrected(text: &str, entities: &[(&str, &str)], correct: impl Fn(&Analysis, &mut Document)) -> Document {
        let mut note = Document::new("n", text);
        for &(kind, words) in entities {
            let begin = text[..text.find(words).unwrap()].chars().count();
            let mut entity = Entity::new(
                words,
                if Kind::parse(kind).is_some() { "EVENT" } else { kind },
                [Span::new(begin, begin + words.len())],
            );
            Kind::parse(kind).into_iter().for_each(|kind| entity.properties.set(kind));
            note.entities.push(entity);
        }
        correct(&Analysis::new(&Source::new(text), Lexicon::english()), &mut note);
        note
    }

    #[test]
    fn figures_masks_headings_and_scraps_go_unless_they_were_given() {
        let text = "FAMILY HISTORY: é BP 120/80 on 3/5 at [**Hospital 12**], 42, c-section at that visit";
        let events = ["HISTORY", "BP", "Hospital", "42", "-section"].map(|words| ("EVENT", words));
        let entities = [&[("TIMEX3", "3/5"), ("TIMEX3", "120/80"), ("TIMEX3", "that")], &events[..]].concat();
        let note = corrected(text, &entities, |analysis, note| {
            note.relations = ["BP", "42"].map(|to| Relation::new(to, "TLINK", "CONTAINS", "3/5", to)).into();
            tidy_entities(analysis, note, 1);
        });
        let words = Vec::from_iter(note.entities.iter().map(|entity| note.index().words(&entity.spans).unwrap()));
        assert_eq!((words, note.relations.len()), (vec!["3/5".to_owned(), "BP".into(), "section".into()], 1));
    }

    #[test]
    fn a_dose_or_a_result_goes_to_its_own_event() {
        let entities = [
            ("drug", "Aspirin"),
            ("DOSE", "81 mg"),
            ("DOSE", "40 mg"),
            ("drug", "Lasix"),
            ("test", "Na"),
            ("RESULT", "140"),
            ("test", "Cl"),
            ("RESULT", "raised"),
            ("test", "CRP"),
        ];
        let note = corrected(
            "Aspirin 81 mg and 40 mg of Lasix. Na 140 Cl pending, with raised CRP.",
            &entities,
            attach_details,
        );
        let details =
            Vec::from_iter(note.entities.iter().map(|own| own.properties.get(DOSE).or(own.properties.get(RESULT))));
        assert_eq!(details, [Some("81 mg"), Some("40 mg"), Some("140"), None, Some("raised")]);
    }

    #[test]
    fn a_verb_settles_its_alink_and_no_other_link() {
        let events = ["Stopped", "restart", "tapered", "warfarin"].map(|words| ("EVENT", words));
        let note = corrected("Stopped, restart, tapered warfarin", &events, |analysis, note| {
            let links =
                [("Stopped", "INITIATES"), ("restart", "TERMINATES"), ("tapered", "CONTINUES"), ("Stopped", "BEFORE")];
            note.relations = links.map(|(verb, label)| Relation::new(verb, "", label, verb, "warfarin")).into();
            note.relations.iter_mut().for_each(|link| link.score = Some(0.9));
            settle_aspects(analysis, note);
        });
        assert_eq!(
            Vec::from_iter(note.relations.iter().map(|link| &link.label)),
            ["TERMINATES", "REINITIATES", "CONTINUES", "BEFORE"]
        );
    }
}
