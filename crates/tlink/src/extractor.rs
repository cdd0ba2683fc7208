//! From a note to its events, times and links.

use jiff::civil::Date;
use tlink_cues::{Cues, Terms};
use tlink_document::{DateOrder, Document, Entity};
use tlink_pipeline::{Links, Model, Options, Result};
use tlink_syntax::{Analysis, Source};
use tlink_time::Times;

use crate::verdicts::{self, Given};
use crate::{context, guesses};

/// The score from which an event is given a date.
const MIN_SCORE: f64 = 0.6;
/// The longest note in which events are sought: some 300,000 words. Memory grows with a note's length.
const NOTE_BYTES: usize = 2 << 20;

/// The ready-made English model.
#[cfg(feature = "english")]
pub fn english_model(device: tlink_pipeline::Device) -> Result<Model> {
    Model::from_files(tlink_english::FILES, device)
}

/// Finds the events, times and links of notes, with rules and perhaps a model. It can be shared between threads.
///
/// An event keeps any property that its document gives it. Otherwise only a cue, a heading or a date sets it apart from
/// what happened.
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
    min_score: f64,
    links: Links,
    /// Whether each event gets its `dates`.
    writes_dates: bool,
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
            min_score: MIN_SCORE,
            links: Links::default(),
            writes_dates: true,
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

    /// How to read a date such as 3/5/24 in a note's text. By default the note shows it, or else it is month first.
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

    /// The score from which an event is given a date. A higher one trades recall for precision.
    pub fn min_score(self, min_score: f64) -> Self {
        Self { min_score, ..self }
    }

    /// Whether to give the links as predicted, the fewest that say the same, or all that follow from them.
    pub fn links(self, links: Links) -> Self {
        Self { links, ..self }
    }

    /// For a caller that wants only the [rows](crate::events), whose dates are worked out as they are made.
    pub(crate) fn for_rows(self) -> Self {
        Self { writes_dates: false, ..self }
    }

    /// The concepts of its terms.
    pub(crate) fn concepts(&self) -> Vec<&str> {
        self.terms.concepts().collect()
    }

    /// Whether it has any terms.
    pub fn has_terms(&self) -> bool {
        !self.terms.is_empty()
    }

    /// The model, if there is one.
    pub fn model(&self) -> Option<&Model> {
        self.model.as_ref()
    }

    /// The note with its events and times, in the order of the text, and their links.
    ///
    /// Any annotations that it had are dropped, though a `DOCTIME` gives its date. The error is
    /// [`Document`](crate::ModelError::Document) if the note is past one of the model's limits.
    pub fn extract(&self, document: Document) -> Result<Document> {
        self.extract_unless(document, false)
    }

    /// The same, but with `needs_term` a note that mentions no term gets only its date.
    pub(crate) fn extract_unless(&self, mut document: Document, needs_term: bool) -> Result<Document> {
        check_length(&document)?;
        let source = Source::new(&document.text);
        let analysis = Analysis::new(&source, self.cues.lexicon());
        let times = Times::read(&analysis, &mut document, self.date_order, self.date);
        (document.entities, document.relations, document.groups, document.ignored) = Default::default();
        let kinds = self.terms.mark_for_model(&analysis.words, &mut document);
        if needs_term && document.entities.is_empty() {
            return Ok(document);
        }
        times.mark(&mut document);
        let (given, first_guess) = (Given::new(&document), document.entities.len());
        if let Some(model) = &self.model {
            guesses::annotate(model, &source, &mut document, &self.options(model.finds_entities()))?;
            kinds.fill(&mut document);
            guesses::tidy_entities(&analysis, &mut document, first_guess);
            guesses::attach_details(&analysis, &mut document);
            guesses::settle_aspects(&analysis, &mut document);
        } else {
            kinds.fill(&mut document);
        }
        document.entities.sort_by_key(Entity::extent);
        Ok(self.settle(&analysis, &times, document, &given, self.model.as_ref()))
    }

    /// The note with the model's links between its own entities, in place of any that it had with their labels.
    ///
    /// Unless the model only [links](Model::finds_entities), the entities also get the properties that they lack.
    pub fn predict(&self, mut document: Document) -> Result<Document> {
        let Some(model) = &self.model else { return Ok(self.complete(document)) };
        if !model.finds_entities() {
            model.annotate(&mut document, &self.options(false))?;
            return Ok(document);
        }
        let source = Source::new(&document.text);
        let analysis = Analysis::new(&source, self.cues.lexicon());
        let times = Times::read(&analysis, &mut document, self.date_order, self.date);
        let kinds = self.terms.mark_for_model(&analysis.words, &mut document);
        let given = Given::new(&document);
        guesses::annotate(model, &source, &mut document, &self.options(false))?;
        kinds.fill(&mut document);
        guesses::settle_aspects(&analysis, &mut document);
        Ok(self.settle(&analysis, &times, document, &given, Some(model)))
    }

    /// An annotated note made ready for a timeline, by rule alone: the terms are marked, and events and times get the
    /// properties that they lack. Its own annotations stay as they are.
    pub fn complete(&self, mut document: Document) -> Document {
        let source = Source::new(&document.text);
        let analysis = Analysis::new(&source, self.cues.lexicon());
        let times = Times::read(&analysis, &mut document, self.date_order, self.date);
        self.terms.mark_in(&analysis.words, &mut document);
        let given = Given::new(&document);
        self.settle(&analysis, &times, document, &given, None)
    }

    /// From the mentions to their values, assertions, anchors and dates.
    fn settle(
        &self,
        analysis: &Analysis,
        times: &Times,
        mut document: Document,
        given: &Given,
        model: Option<&Model>,
    ) -> Document {
        times.resolve(&mut document);
        let guesses = verdicts::assert(analysis, &mut document, given);
        verdicts::anchor(analysis, &mut document, model, self.min_score as f32, &guesses);
        verdicts::agree(analysis, &mut document, given);
        context::describe(analysis, &mut document);
        let rows = if self.writes_dates { crate::events(&document) } else { Vec::new() };
        document
            .entities
            .iter_mut()
            .filter(|entity| entity.is_event())
            .zip(rows)
            .for_each(|(event, row)| event.dates = row.dates());
        document
    }

    /// Whether it has a way to find events in a raw note: terms, or a model that finds them.
    pub fn finds_events(&self) -> bool {
        !self.terms.is_empty() || self.model.as_ref().is_some_and(Model::finds_entities)
    }

    fn options(&self, find_entities: bool) -> Options {
        let mut options = Options::default();
        (options.find_entities, options.threshold, options.links) = (find_entities, self.threshold, self.links);
        options
    }
}

fn check_length(note: &Document) -> Result<()> {
    if note.text.len() > NOTE_BYTES {
        return Err(tlink_pipeline::Error::document(
            note,
            format_args!("the note is longer than the limit of {} MiB", NOTE_BYTES >> 20),
        ));
    }
    Ok(())
}
