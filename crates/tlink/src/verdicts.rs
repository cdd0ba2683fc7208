//! Settles each event's properties and anchors, so that they agree with each other and nothing is set apart by a guess.

use std::cmp::Ordering;
use std::collections::HashMap;

use tlink_document::clinical::{
    Anchor, DocTimeRel, Modality, Placement, Polarity, Property, Reason, Standing, Subject,
};
use tlink_document::{Document, Properties, Span};
use tlink_pipeline::Model;
use tlink_syntax::{Analysis, Tense};
use tlink_time::anchors::{Answer, Questions, Rules};
use tlink_time::calendar::Value;

/// The properties that can set an event apart.
const STANDING: [&str; 4] = [DocTimeRel::NAME, Polarity::NAME, Modality::NAME, Subject::NAME];

/// The properties that the entities had before the model saw them, by id.
#[derive(Default)]
pub(crate) struct Given(HashMap<String, Properties>);

impl Given {
    pub fn new(document: &Document) -> Self {
        Self(
            document
                .entities
                .iter()
                .filter(|own| !own.properties.is_empty())
                .map(|own| (own.id.clone(), own.properties.clone()))
                .collect(),
        )
    }

    fn states(&self, id: &str, name: &str) -> bool {
        self.0.get(id).is_some_and(|properties| properties.states(name))
    }
}

/// Gives each event the properties that were not `given`, as the cues have them.
///
/// The result has each event's place, with the DocTimeRel that a model guessed where the cues have no view.
pub(crate) fn assert(analysis: &Analysis, document: &mut Document, given: &Given) -> Vec<(usize, DocTimeRel)> {
    let mut guesses = Vec::new();
    for assertion in tlink_cues::assertions(analysis, document) {
        let event = &mut document.entities[assertion.entity];
        let is_open = assertion.timing().is_none() && !given.states(&event.id, DocTimeRel::NAME);
        guesses.extend(
            event
                .properties
                .typed()
                .filter(|&guess| is_open && guess != DocTimeRel::After)
                .map(|guess| (assertion.entity, guess)),
        );
        let (defaults, own) = (assertion.defaults(), assertion.properties());
        for (name, value) in defaults
            .iter()
            .chain(own.iter().filter(|own| !STANDING.contains(&own.0)))
            .filter(|own| !given.states(&event.id, own.0))
        {
            event.properties.replace(name, value);
        }
        if event.properties.reason().is_none() {
            event.properties.set_reason(assertion.reason(Standing::of(&event.properties), analysis));
        }
    }
    guesses
}

/// Anchors the events that have no anchors yet: by the model if it has learned to, and otherwise by rule.
pub(crate) fn anchor(
    analysis: &Analysis,
    document: &mut Document,
    model: Option<&Model>,
    least: f32,
    guesses: &[(usize, DocTimeRel)],
) {
    let guess = |document: &mut Document| {
        guesses.iter().for_each(|&(event, guess)| document.entities[event].properties.set(guess))
    };
    let chooser = model.and_then(Model::anchors);
    // The head has learned from the rules' DocTimeRel, and the rules do better with a model's.
    if chooser.is_none() {
        guess(document);
    }
    let rules = Rules::new(analysis, document);
    let mut found = rules.anchors();
    if let Some(chooser) = chooser {
        let questions = Questions::new(&rules);
        found.extend(questions.all.iter().map(|question| {
            let answers: Vec<Answer> =
                chooser.answer(&question.features, question.choices.iter().map(|choice| &choice.features[..]));
            (question.event, questions.anchors(question, &answers, least))
        }));
    }
    let is_new = Vec::from_iter(document.entities.iter().map(|entity| entity.anchors.is_none()));
    for (event, mut anchors) in found.into_iter().filter(|own| is_new[own.0]) {
        anchors.retain(|anchor| anchor.score >= least);
        document.entities[event].anchors = Some(anchors);
    }
    guess(document);
}

/// Makes each DocTimeRel that was not `given` agree with its event's date.
pub(crate) fn agree(analysis: &Analysis, document: &mut Document, given: &Given) {
    let Some(today) = document.day() else { return };
    let dates = HashMap::<String, (Ordering, Span)>::from_iter(document.entities.iter().filter_map(|time| {
        Some((time.id.clone(), (Value::of(time, Some(today))?.date()?.compare(today), time.extent()?)))
    }));
    let side = |anchor: &Anchor| anchor.to.as_ref().map_or(Some(Ordering::Equal), |time| Some(dates.get(time)?.0));
    for event in document.entities.iter_mut().filter(|event| !given.states(&event.id, DocTimeRel::NAME)) {
        let (Some(timing), tense) = (
            event.properties.typed(),
            event.extent().and_then(|span| analysis.tense_at(analysis.words_in(span).start)),
        ) else {
            continue;
        };
        let Some(anchors) = &mut event.anchors else { continue };
        let is_ahead = |anchor: &Anchor| {
            side(anchor) == Some(Ordering::Greater)
                && matches!(anchor.how, Placement::At | Placement::Starts | Placement::GoingOn | Placement::After)
        };
        let is_told = matches!(tense, Some(Tense::Past | Tense::Continuing))
            || timing == DocTimeRel::BeforeOverlap
            || event.properties.typed() == Some(tlink_document::clinical::Kind::Problem);
        // A guess at a date to come must not hide what happened, and a plan has not started by the note's day.
        anchors.retain(|anchor| {
            if timing == DocTimeRel::After {
                anchor.to.is_some() && (!anchor.story || is_ahead(anchor))
            } else {
                !is_ahead(anchor) || !is_told || tense == Some(Tense::Past) && !anchor.story
            }
        });
        let has = |wanted: Ordering, hows: &[Placement]| {
            anchors.iter().any(|anchor| side(anchor) == Some(wanted) && hows.contains(&anchor.how))
        };
        let (placed, ahead) = (
            [Placement::At, Placement::Starts, Placement::Ends, Placement::GoingOn],
            anchors.iter().find(|anchor| is_ahead(anchor) && !is_told),
        );
        let agreed = match timing {
            _ if ahead.is_some() => DocTimeRel::After,
            DocTimeRel::Before
                if has(Ordering::Equal, &[Placement::GoingOn]) && anchors.iter().any(|anchor| anchor.to.is_none()) =>
            {
                DocTimeRel::Overlap
            }
            DocTimeRel::Overlap | DocTimeRel::BeforeOverlap
                if has(Ordering::Less, &[Placement::At, Placement::Ends]) && !has(Ordering::Equal, &placed) =>
            {
                DocTimeRel::Before
            }
            DocTimeRel::Overlap if has(Ordering::Less, &placed) => {
                if has(Ordering::Equal, &placed) {
                    DocTimeRel::BeforeOverlap
                } else {
                    DocTimeRel::Before
                }
            }
            _ => timing,
        };
        event.properties.set(agreed);
        if let Some(&(_, span)) =
            ahead.and_then(|anchor| dates.get(anchor.to.as_ref()?)).filter(|_| event.properties.reason().is_none())
        {
            event.properties.set_reason(Some(Reason { words: analysis.quote(span), span: Some(span) }));
        }
    }
}
