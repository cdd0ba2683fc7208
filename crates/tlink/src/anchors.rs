//! From annotated notes to what the head for anchors learns.

use rayon::prelude::*;
use tlink_document::clinical::{Kind, Property};
use tlink_syntax::{Analysis, Lexicon, Source};
use tlink_time::Times;
use tlink_time::anchors::{Questions, Rules};
use tlink_train::AnchorExample;

use crate::verdicts::{self, Given};
use crate::{Document, Entity};

/// A question for each annotated event, among the times that the rules find, with the annotators' answer.
pub fn anchor_examples<'a>(documents: impl IntoIterator<Item = &'a Document>) -> Vec<AnchorExample> {
    Vec::from_iter(documents).into_par_iter().flat_map_iter(examples).collect()
}

fn examples(annotated: &Document) -> Vec<AnchorExample> {
    // Both have the events first, in the same places.
    let (mut annotated, mut note) = (annotated.clone(), Document::new(&annotated.id, &annotated.text));
    annotated.entities.sort_by_key(|entity| !entity.is_event());
    (note.date, note.date_order) = (annotated.day().map(|day| day.to_string()), annotated.date_order);
    let source = Source::new(&annotated.text);
    let analysis = Analysis::new(&source, Lexicon::english());
    Times::read(&analysis, &mut note, None, None).mark(&mut note);
    let bare = |(number, event): (usize, &Entity)| {
        // A loose phrase may hold its own time.
        let times = note.entities.iter().filter_map(Entity::extent);
        let mut span = event.extent().unwrap_or(crate::Span::new(0, 0));
        span.end = times.filter(|time| time.begin > span.begin).map(|time| time.begin).fold(span.end, usize::min);
        let mut bare = Entity::new(format!("e{number}"), &event.kind, [span]);
        bare.properties = event.properties.iter().filter(|own| own.0 == Kind::NAME).collect();
        bare
    };
    let events = Vec::from_iter(annotated.entities.iter().take_while(|entity| entity.is_event()).enumerate().map(bare));
    note.entities.splice(0..0, events);
    verdicts::assert(&analysis, &mut note, &Given::default());
    let rules = Rules::new(&analysis, &note);
    let questions = Questions::new(&rules);
    let example = |question: &tlink_time::anchors::Question| {
        let truth = questions
            .truth(question, &annotated)?
            .into_iter()
            .map(|own| own.map(|ways| ways.into_iter().map(|how| how as usize).collect()));
        Some(AnchorExample {
            shared: question.features.clone(),
            choices: question.choices.iter().map(|choice| choice.features.clone()).zip(truth).collect(),
        })
    };
    questions.all.iter().filter_map(example).collect()
}
