//! The rules, and what they assert of each event.

use std::borrow::Cow;
use std::ops::Range;
use std::path::Path;

use tlink_document::clinical::{DocTimeRel, Modality, Polarity, Property, Reason, Section, Standing, Subject};
use tlink_document::{Document, Properties, Span};
use tlink_syntax::{Analysis, Class, Effects, Lexicon, Source, Tense};

use crate::marks::Mark;
use crate::{Error, Result, reading};

/// The most words of an event that are looked at.
const LONGEST_EVENT: usize = 20;

/// The word lists that every rule reads: the built-in ones, and any of the user's.
#[derive(Clone, Debug)]
pub struct Cues(Cow<'static, Lexicon>);

/// What the cues and the headings say of one event. A property is `None` where they say nothing.
#[derive(Clone, Copy, Debug)]
pub struct Assertion {
    /// The event's place among the document's entities.
    pub entity: usize,
    mark: Mark,
    /// The classes of its head word.
    head: Class,
    section: Section,
    tense: Option<DocTimeRel>,
}

impl Cues {
    /// The built-in rules for English.
    pub fn english() -> Self {
        Self(Cow::Borrowed(Lexicon::english()))
    }

    /// Adds the entries of a file of rules, and switches off those that it lists under `[off]`.
    ///
    /// After an error the rules are as they were.
    pub fn extend(&mut self, path: impl AsRef<Path>) -> Result<()> {
        self.extend_from(&tlink_formats::Encoding::default().read(path.as_ref())?, path.as_ref())
    }

    /// The same for a file's text. Messages call it `name`.
    pub fn extend_from(&mut self, text: &str, name: &Path) -> Result<()> {
        let mut lexicon = self.lexicon().clone();
        lexicon.add(text).map_err(|fault| Error::invalid(name, fault.line, fault.message))?;
        self.0 = Cow::Owned(lexicon);
        Ok(())
    }

    /// The lists, for an [`Analysis`].
    pub fn lexicon(&self) -> &Lexicon {
        &self.0
    }

    /// For each `EVENT` on which the rules have a view, its index in `document.entities` and those of `DocTimeRel`,
    /// `Polarity`, `ContextualModality`, `Subject` and `Section` that they decide.
    ///
    /// These are meant to override a model's guesses. Any `TIMEX3` with a `Value` counts as evidence.
    pub fn judge(&self, document: &Document) -> Vec<(usize, Properties)> {
        self.each_event(document, |assertion, _| assertion.properties())
    }

    /// For each `EVENT` that lacks any of `DocTimeRel`, `Polarity`, `ContextualModality` and `Subject`, its index and
    /// the likeliest values of those that it lacks.
    ///
    /// They are [`judge`](Self::judge)'s where it has a view. Otherwise they are `POS`, `ACTUAL`, `PATIENT`, and a time
    /// from the tense and the section.
    pub fn defaults(&self, document: &Document) -> Vec<(usize, Properties)> {
        self.each_event(document, |assertion, given| {
            assertion.defaults().iter().filter(|(name, _)| !given.states(name)).collect()
        })
    }

    fn each_event(
        &self,
        document: &Document,
        describe: impl Fn(&Assertion, &Properties) -> Properties,
    ) -> Vec<(usize, Properties)> {
        let source = Source::new(&document.text);
        let assertions = assertions(&Analysis::new(&source, self.lexicon()), document);
        let described =
            assertions.iter().map(|own| (own.entity, describe(own, &document.entities[own.entity].properties)));
        described.filter(|(_, properties)| !properties.is_empty()).collect()
    }
}

/// An assertion for each event of a document, whose text has been analysed.
pub fn assertions(analysis: &Analysis, document: &Document) -> Vec<Assertion> {
    let mut events = document.entities.iter().enumerate().filter(|(_, entity)| entity.is_event()).peekable();
    if events.peek().is_none() {
        return Vec::new();
    }
    let dates = reading::dates(analysis, document);
    let marks = reading::marks(analysis, &dates);
    let assert = |(index, event): (usize, &tlink_document::Entity)| {
        let words = event.spans.iter().min().map_or(0..0, |&span| analysis.words_in(span));
        Assertion::new(index, analysis, (&marks, &dates), words)
    };
    events.map(assert).collect()
}

impl Assertion {
    /// A phrase stands as its first word does, so that a cue inside it ("migraine without aura") does not count.
    fn new(
        entity: usize,
        analysis: &Analysis,
        (marks, dates): (&[Mark], &reading::Dates),
        words: Range<usize>,
    ) -> Self {
        let Some(first) = words.clone().find(|&word| !analysis.words[word].is_mark) else {
            return Self { entity, mark: Mark::default(), head: Class::NONE, section: Section::Other, tense: None };
        };
        let units = analysis.units[analysis.unit_of(first)..].iter().take(LONGEST_EVENT);
        let mut units = units.take_while(|unit| unit.words.start < words.end);
        let opener = units.next();
        let name = opener.into_iter().chain(units.take_while(|unit| !unit.has(Class::LINK) && !unit.is("of")));
        let (all, head) = name.fold((Class::NONE, Class::NONE), |(all, _), unit| (all | unit.class, unit.class));

        let (mut mark, section) = (marks[first], analysis.section_at(first));
        let effects = &mut mark.effects;
        if all.intersects(Class::ACT) && effects.contains(Effects::NEGATIVE) {
            *effects = (*effects - Effects::NEGATIVE) | Effects::AFFIRMED;
        }
        // Nobody plans a pneumonia: in "will treat the pneumonia" only the treatment is to come.
        if head.intersects(Class::CONDITION) && !effects.contains(Effects::HYPOTHETICAL) {
            effects.remove(Effects::FUTURE);
        }
        // The reaction to a drug is real, although the drug is only named.
        if head.intersects(Class::CONDITION) && section == Section::Allergies {
            effects.remove(Effects::GENERIC);
        }
        let tense = match analysis.tense_at(first) {
            Some(Tense::Continuing) => Some(DocTimeRel::BeforeOverlap),
            Some(Tense::Past | Tense::Intended) => Some(DocTimeRel::Before),
            _ if dates.is_in_past_clause(first) => Some(DocTimeRel::Before),
            Some(Tense::Present) => Some(DocTimeRel::Overlap),
            Some(Tense::Future) | None => None,
        };
        Self { entity, mark, head, section, tense }
    }

    fn first<T: Copy>(&self, values: &[(Effects, T)]) -> Option<T> {
        values.iter().find(|(effects, _)| self.mark.effects.intersects(*effects)).map(|(_, value)| *value)
    }

    /// Whether it is denied, or stressed after a denial.
    pub fn polarity(&self) -> Option<Polarity> {
        self.first(&[(Effects::NEGATION, Polarity::Negative), (Effects::AFFIRMED, Polarity::Positive)])
    }

    /// Whether it is told as less than a fact.
    pub fn modality(&self) -> Option<Modality> {
        self.first(&[
            (Effects::GENERIC, Modality::Generic),
            (Effects::HYPOTHETICAL, Modality::Hypothetical),
            (Effects::HEDGED, Modality::Hedged),
        ])
    }

    /// Whose it is.
    pub fn subject(&self) -> Option<Subject> {
        self.first(&[(Effects::OTHER, Subject::Other), (Effects::PATIENT, Subject::Patient)])
    }

    /// When it is.
    pub fn timing(&self) -> Option<DocTimeRel> {
        let cued = [
            (Effects::FUTURE, DocTimeRel::After),
            (Effects::ONGOING, DocTimeRel::BeforeOverlap),
            (Effects::PAST, DocTimeRel::Before),
        ];
        self.first(&cued).or_else(|| (self.section == Section::PastHistory).then(|| self.in_history()))
    }

    /// The properties on which the rules have a view.
    pub fn properties(&self) -> Properties {
        let section = Some(self.section).filter(|&section| section != Section::Other);
        let values =
            [pair(self.timing()), pair(self.polarity()), pair(self.modality()), pair(self.subject()), pair(section)];
        values.into_iter().flatten().collect()
    }

    /// The likeliest value of each property that every event has.
    pub fn defaults(&self) -> Properties {
        let values = [
            pair(self.timing().or(Some(self.likeliest_time()))),
            pair(self.polarity().or(Some(Polarity::Positive))),
            pair(self.modality().or(Some(Modality::Actual))),
            pair(self.subject().or(Some(Subject::Patient))),
        ];
        values.into_iter().flatten().collect()
    }

    /// The cue, heading or date that gives the event this standing, if one does.
    pub fn reason(&self, standing: Standing, analysis: &Analysis) -> Option<Reason> {
        let span: Span = analysis.span_of(self.mark.cause(standing)?.all());
        Some(Reason { words: analysis.quote(span), span: Some(span) })
    }

    fn in_history(&self) -> DocTimeRel {
        let goes_on = matches!(self.tense, Some(DocTimeRel::Overlap | DocTimeRel::BeforeOverlap))
            && !self.mark.effects.contains(Effects::HISTORY);
        if self.head.contains(Class::LASTING) || goes_on { DocTimeRel::BeforeOverlap } else { DocTimeRel::Before }
    }

    fn likeliest_time(&self) -> DocTimeRel {
        use Section::{FamilyHistory, HospitalCourse, Medications, Procedure, Results};
        let is_lasting = self.head.contains(Class::LASTING) && !self.mark.effects.intersects(Effects::NEGATION);
        match (self.tense, self.section) {
            _ if is_lasting => DocTimeRel::BeforeOverlap,
            _ if self.mark.effects.contains(Effects::HISTORY) => DocTimeRel::Before,
            (Some(tense), _) => tense,
            (None, Medications) => DocTimeRel::BeforeOverlap,
            (None, FamilyHistory | HospitalCourse | Procedure) => DocTimeRel::Before,
            (None, Results) if self.head.contains(Class::TEST) => DocTimeRel::Before,
            (None, _) => DocTimeRel::Overlap,
        }
    }
}

fn pair<P: Property>(value: Option<P>) -> Option<(&'static str, &'static str)> {
    value.map(|value| (P::NAME, value.value()))
}
