//! From a note to its events, times and links.

use std::collections::HashMap;

use jiff::civil::Date;
use tlink_cues::{Cues, Terms};
use tlink_document::{Document, Entity, Properties};
use tlink_pipeline::{Links, Model, Options, Result};
use tlink_time::DateOrder;

use crate::guesses;

/// The longest note in which events are sought: some 300,000 words. Memory grows with a note's length.
const NOTE_BYTES: usize = 2 << 20;

/// The ready-made English model, which is for non-commercial use.
#[cfg(feature = "english")]
pub fn english_model(device: tlink_pipeline::Device) -> Result<Model> {
    Model::from_files(tlink_english::FILES, device)
}

/// Finds the events, times and links of notes, with rules and perhaps a model. It can be shared between threads.
///
/// An event's properties come from the first of these that gives them: the document, the cue rules, the model, and
/// the rules' defaults.
///
/// ```
/// use tlink::{Document, Extractor, Terms};
///
/// let extractor = Extractor::new(None).terms(Terms::from_iter([("fever", "fever"), ("fever", "pyrexia")]));
/// let note = extractor.extract(Document::new("n1", "No pyrexia."))?;
/// let events = tlink::events(&note);
/// assert_eq!((events[0].words.as_str(), events[0].polarity.as_deref()), ("pyrexia", Some("NEG")));
/// # Ok::<(), tlink::ModelError>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Extractor {
    model: Option<Model>,
    terms: Terms,
    cues: Cues,
    date_order: Option<DateOrder>,
    date: Option<Date>,
    threshold: Option<f64>,
    links: Links,
}

impl Extractor {
    /// An extractor with the English cue rules and no terms.
    ///
    /// With no model, or one that only [links](Model::finds_entities), the events are the mentions of the
    /// [`terms`](Self::terms). With no model there are no links.
    pub fn new(model: Option<Model>) -> Self {
        Self {
            model,
            terms: Terms::default(),
            cues: Cues::english(),
            date_order: None,
            date: None,
            threshold: None,
            links: Links::default(),
        }
    }

    /// An extractor with the [ready-made model](english_model), on the CPU.
    #[cfg(feature = "english")]
    pub fn english() -> Result<Self> {
        Ok(Self::new(Some(english_model(tlink_pipeline::Device::Cpu)?)))
    }

    /// The user's concepts. Their mentions are always events, with the property `Concept`.
    pub fn terms(self, terms: Terms) -> Self {
        Self { terms, ..self }
    }

    /// Other cue rules and section headings than the built-in ones.
    pub fn cues(self, cues: Cues) -> Self {
        Self { cues, ..self }
    }

    /// How to read a date such as 3/5/24 in a note's text. The default is month first.
    pub fn date_order(self, date_order: DateOrder) -> Self {
        Self { date_order: Some(date_order), ..self }
    }

    /// The date of any note that has none of its own.
    pub fn date(self, date: Date) -> Self {
        Self { date: Some(date), ..self }
    }

    /// The score from which a link is given, in place of the model's own.
    pub fn threshold(self, threshold: f64) -> Self {
        Self { threshold: Some(threshold), ..self }
    }

    /// Whether to give the links as predicted, the fewest that say the same, or all that follow from them.
    pub fn links(self, links: Links) -> Self {
        Self { links, ..self }
    }

    /// The model, if there is one.
    pub fn model(&self) -> Option<&Model> {
        self.model.as_ref()
    }

    /// The note with its events and times, in the order of the text, and their links.
    ///
    /// Any annotations that it had are dropped, though a `DOCTIME` gives its date. The error is
    /// [`Document`](crate::ModelError::Document) if the note is past one of the model's limits.
    pub fn extract(&self, mut document: Document) -> Result<Document> {
        check_length(&document)?;
        self.set_date(&mut document);
        document.entities.clear();
        document.relations.clear();
        document.groups.clear();
        document.ignored.clear();
        self.terms.mark(&mut document);
        tlink_time::mark(&mut document, self.date_order.unwrap_or_default());
        let given = Given::new(&document);
        if let Some(model) = &self.model {
            // A file ends with a line break where a table's cell does not, and the model would read that.
            let tail = document.text.split_off(document.text.trim_end().len());
            model.annotate(&mut document, &self.options(model.finds_entities()))?;
            document.text += &tail;
            let headings = self.cues.headings(&document);
            guesses::tidy_entities(&mut document, &headings, |entity| !given.has(entity));
            guesses::settle_aspects(&mut document);
        }
        document.entities.sort_by_key(Entity::extent);
        self.apply_rules(&mut document, &given);
        Ok(document)
    }

    /// The note with the model's links between its own entities, in place of any links that it had.
    ///
    /// Unless the model only [links](Model::finds_entities), the entities also get the properties that they lack.
    pub fn predict(&self, mut document: Document) -> Result<Document> {
        let Some(model) = &self.model else { return Ok(self.complete(document)) };
        if !model.finds_entities() {
            model.annotate(&mut document, &self.options(false))?;
            return Ok(document);
        }
        self.set_date(&mut document);
        self.terms.mark(&mut document);
        let given = Given::new(&document);
        model.annotate(&mut document, &self.options(false))?;
        guesses::settle_aspects(&mut document);
        self.apply_rules(&mut document, &given);
        Ok(document)
    }

    /// An annotated note made ready for a timeline, by rule alone: the terms are marked, and events and times get the
    /// properties that they lack. Its own annotations stay as they are.
    pub fn complete(&self, mut document: Document) -> Document {
        self.set_date(&mut document);
        self.terms.mark(&mut document);
        let given = Given::new(&document);
        self.apply_rules(&mut document, &given);
        document
    }

    /// Whether it has a way to find events in a raw note: terms, or a model that finds them.
    pub fn finds_events(&self) -> bool {
        !self.terms.is_empty() || self.model.as_ref().is_some_and(Model::finds_entities)
    }

    pub(crate) fn mentions_a_term(&self, note: &Document) -> Result<bool> {
        check_length(note)?;
        let mut bare = Document::new("", &note.text);
        self.terms.mark(&mut bare);
        Ok(!bare.entities.is_empty())
    }

    pub(crate) fn dated(&self, mut note: Document) -> Document {
        self.set_date(&mut note);
        note
    }

    fn set_date(&self, document: &mut Document) {
        if document.date.is_none() {
            document.date = tlink_time::note_date(document).or(self.date).map(|date| date.to_string());
        }
    }

    fn options(&self, find_entities: bool) -> Options {
        let mut options = Options::default();
        (options.find_entities, options.threshold, options.links) = (find_entities, self.threshold, self.links);
        options
    }

    fn apply_rules(&self, document: &mut Document, given: &Given) {
        for (place, judged) in self.cues.judge(document) {
            let entity = &mut document.entities[place];
            for (name, value) in judged.iter() {
                if !given.has_property(entity, name) {
                    entity.properties.retain(|own, _| own != name);
                    entity.properties.push(name, value);
                }
            }
        }
        for (place, defaults) in self.cues.defaults(document) {
            defaults.iter().for_each(|(name, value)| document.entities[place].properties.push(name, value));
        }
        tlink_time::resolve(document, self.date_order.unwrap_or_default());
    }
}

fn check_length(note: &Document) -> Result<()> {
    if note.text.len() > NOTE_BYTES {
        return Err(tlink_pipeline::Error::document(note, format_args!("the note is longer than the limit of {} MiB", NOTE_BYTES >> 20)));
    }
    Ok(())
}

/// The entities as they were before the model saw them, by id.
struct Given(HashMap<String, Properties>);

impl Given {
    fn new(document: &Document) -> Self {
        Self(document.entities.iter().map(|entity| (entity.id.clone(), entity.properties.clone())).collect())
    }

    fn has(&self, entity: &Entity) -> bool {
        self.0.contains_key(&entity.id)
    }

    /// Anafora writes a property that nobody filled in as an empty one.
    fn has_property(&self, entity: &Entity, name: &str) -> bool {
        self.0.get(&entity.id).and_then(|properties| properties.get(name)).is_some_and(|value| !value.is_empty())
    }
}
