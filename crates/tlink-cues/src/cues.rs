//! The rules, and their verdict on each event.

use std::ops::Range;
use std::path::Path;

use tlink_document::{Document, Properties, Span};

use crate::note::Note;
use crate::reading::Reading;
use crate::roles::{Class, Effects, Section};
use crate::rules::Rules;
use crate::tense::When;
use crate::{EVENT, Result, file, sections};

const ENGLISH: [(&str, &str); 3] = [
    ("rules/words.txt", include_str!("../rules/words.txt")),
    ("rules/cues.txt", include_str!("../rules/cues.txt")),
    ("rules/headings.txt", include_str!("../rules/headings.txt")),
];

/// The most words of an event that are looked at.
const LONGEST_EVENT: usize = 20;

/// Cue rules and section headings.
#[derive(Clone, Debug)]
pub struct Cues {
    rules: Rules,
}

/// What the rules found at one event.
struct Verdict {
    effects: Effects,
    /// The classes of its head word.
    head: Class,
    section: Section,
    tense: Option<When>,
}

impl Cues {
    /// The built-in rules for English.
    pub fn english() -> Self {
        let mut rules = Rules::default();
        for (name, text) in ENGLISH {
            rules.add(text, Path::new(name)).expect("the built-in rules are valid");
        }
        Self { rules }
    }

    /// Adds the entries of a file of rules, and switches off those that it lists under `[off]`.
    ///
    /// After an error the rules are as they were.
    pub fn extend(&mut self, path: impl AsRef<Path>) -> Result<()> {
        let (path, mut rules) = (path.as_ref(), self.rules.clone());
        rules.add(&file::read(path)?, path)?;
        self.rules = rules;
        Ok(())
    }

    /// x
    pub fn extend_from(&mut self, text: &str, path: &Path) -> Result<()> { self.rules.add(text, path) }
    /// For each `EVENT` on which the rules have a view, its index in `document.entities` and those of `DocTimeRel`,
    /// `Polarity`, `ContextualModality`, `Subject` and `Section` that they decide.
    ///
    /// These are meant to override a model's guesses. Any `TIMEX3` with a `Value` counts as evidence.
    pub fn judge(&self, document: &Document) -> Vec<(usize, Properties)> {
        self.each_event(document, |verdict, _| {
            let values = [verdict.when().map(When::name), verdict.polarity(), verdict.modality(), verdict.subject()];
            let values = PROPERTIES.into_iter().zip(values).chain([("Section", verdict.section.name())]);
            values.filter_map(|(name, value)| Some((name, value?))).collect()
        })
    }

    /// For each `EVENT` that lacks any of `DocTimeRel`, `Polarity`, `ContextualModality` and `Subject`, its index and
    /// the likeliest values of those that it lacks.
    ///
    /// They are [`judge`](Self::judge)'s where it has a view. Otherwise they are `POS`, `ACTUAL`, `PATIENT`, and a time
    /// from the tense and the section.
    pub fn defaults(&self, document: &Document) -> Vec<(usize, Properties)> {
        let is_complete = |properties: &Properties| PROPERTIES.iter().all(|name| properties.get(name).is_some());
        if document.entities.iter().all(|entity| entity.kind != EVENT || is_complete(&entity.properties)) {
            return Vec::new();
        }
        self.each_event(document, |verdict, given| {
            let values = [
                verdict.when().unwrap_or_else(|| verdict.likeliest_time()).name(),
                verdict.polarity().unwrap_or("POS"),
                verdict.modality().unwrap_or("ACTUAL"),
                verdict.subject().unwrap_or("PATIENT"),
            ];
            PROPERTIES.into_iter().zip(values).filter(|(name, _)| given.get(name).is_none()).collect()
        })
    }

    /// Where the headings that the rules know stand, in order.
    #[doc(hidden)]
    pub fn headings(&self, document: &Document) -> Vec<Span> {
        let note = Note::new(document, &self.rules);
        let span = |units: Range<usize>| {
            let last = note.units[units.end - 1].words.end - 1;
            Span::new(note.units[units.start].first.span.begin, note.words[last].span.end)
        };
        sections::outline(&note, &self.rules).1.into_iter().map(span).collect()
    }

    fn each_event(
        &self,
        document: &Document,
        describe: impl Fn(&Verdict, &Properties) -> Properties,
    ) -> Vec<(usize, Properties)> {
        let mut events = document.entities.iter().enumerate().filter(|(_, entity)| entity.kind == EVENT).peekable();
        if events.peek().is_none() {
            return Vec::new();
        }
        let note = Note::new(document, &self.rules);
        let reading = Reading::new(&note, &self.rules);
        let described = events.map(|(index, event)| {
            let words = event.spans.iter().min().map_or(0..0, |&span| note.covering(span));
            (index, describe(&Verdict::new(&note, &reading, words), &event.properties))
        });
        described.filter(|(_, properties)| !properties.is_empty()).collect()
    }
}

const PROPERTIES: [&str; 4] = ["DocTimeRel", "Polarity", "ContextualModality", "Subject"];

impl Verdict {
    /// A phrase stands as its first word does, so that a cue inside it ("migraine without aura") does not count.
    fn new(note: &Note, reading: &Reading, words: Range<usize>) -> Self {
        let Some(first) = words.clone().find(|&word| !note.words[word].is_mark()) else {
            return Self { effects: Effects::NONE, head: Class::NONE, section: Section::Other, tense: None };
        };
        let units = note.units[note.unit_of(first)..].iter().take(LONGEST_EVENT);
        let mut units = units.take_while(|unit| unit.words.start < words.end);
        let opener = units.next();
        let name = opener.into_iter().chain(units.take_while(|unit| !unit.has(Class::LINK) && !unit.is("of")));
        let (all, head) = name.fold((Class::NONE, Class::NONE), |(all, _), unit| (all | unit.class, unit.class));

        let mut effects = reading.marks[first];
        if all.intersects(Class::ACT) && effects.contains(Effects::NEGATIVE) {
            effects = (effects - Effects::NEGATIVE) | Effects::AFFIRMED;
        }
        // Nobody plans a pneumonia: in "will treat the pneumonia" only the treatment is to come.
        if head.intersects(Class::CONDITION) && !effects.contains(Effects::HYPOTHETICAL) {
            effects.remove(Effects::FUTURE);
        }
        // The reaction to a drug is real, although the drug is only named.
        if head.intersects(Class::CONDITION) && reading.sections[first] == Section::Allergies {
            effects.remove(Effects::GENERIC);
        }
        Self { effects, head, section: reading.sections[first], tense: reading.tenses[first] }
    }

    fn first<T: Copy>(&self, values: &[(Effects, T)]) -> Option<T> {
        values.iter().find(|(effects, _)| self.effects.intersects(*effects)).map(|(_, value)| *value)
    }

    fn polarity(&self) -> Option<&'static str> {
        self.first(&[(Effects::NEGATION, "NEG"), (Effects::AFFIRMED, "POS")])
    }

    fn modality(&self) -> Option<&'static str> {
        self.first(&[
            (Effects::GENERIC, "GENERIC"),
            (Effects::HYPOTHETICAL, "HYPOTHETICAL"),
            (Effects::HEDGED, "HEDGED"),
        ])
    }

    fn subject(&self) -> Option<&'static str> {
        self.first(&[(Effects::OTHER, "OTHER"), (Effects::PATIENT, "PATIENT")])
    }

    fn when(&self) -> Option<When> {
        let cued =
            [(Effects::FUTURE, When::After), (Effects::ONGOING, When::BeforeOverlap), (Effects::PAST, When::Before)];
        self.first(&cued).or_else(|| (self.section == Section::PastHistory).then(|| self.in_history()))
    }

    fn in_history(&self) -> When {
        let goes_on =
            matches!(self.tense, Some(When::Overlap | When::BeforeOverlap)) && !self.effects.contains(Effects::HISTORY);
        if self.head.contains(Class::LASTING) || goes_on { When::BeforeOverlap } else { When::Before }
    }

    fn likeliest_time(&self) -> When {
        use Section::{FamilyHistory, HospitalCourse, Medications, Procedure, Results};
        let is_lasting = self.head.contains(Class::LASTING) && !self.effects.intersects(Effects::NEGATION);
        match (self.tense, self.section) {
            _ if is_lasting => When::BeforeOverlap,
            _ if self.effects.contains(Effects::HISTORY) => When::Before,
            (Some(tense), _) => tense,
            (None, Medications) => When::BeforeOverlap,
            (None, FamilyHistory | HospitalCourse | Procedure) => When::Before,
            (None, Results) if self.head.contains(Class::TEST) => When::Before,
            (None, _) => When::Overlap,
        }
    }
}
