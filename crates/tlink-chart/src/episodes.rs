//! Gathers the mentions of concepts, over any number of notes.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use tlink_document::Document;
use tlink_document::clinical::{Flag, Kind, is_missing};
use tlink_time::dates::Limit;

use crate::courses::{self, Course};
use crate::{CourseRow, EpisodeRow, EventRow, Mention, Review, events};

/// What the notes say of each patient and concept.
///
/// The concepts are those of the user's terms. If no event has one, they are the names of the problems, drugs,
/// procedures and tests. The result does not depend on the order of the notes, and memory grows with the distinct
/// statements.
#[derive(Clone, Debug, Default)]
pub struct Episodes {
    /// By the patient, and whether that is really a note's id.
    patients: BTreeMap<(String, bool), Patient>,
    has_concepts: bool,
}

#[derive(Clone, Debug, Default)]
struct Patient {
    concepts: BTreeMap<String, Record>,
    /// The name for which each abbreviation stands.
    abbreviations: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Default)]
struct Record {
    name: String,
    /// For each kind, the mentions that have it.
    kinds: [u64; Kind::ALL.len()],
    /// The same for each code, since two concepts of a vocabulary may share a name.
    codes: BTreeMap<String, u64>,
    mentions: u64,
    happened: u64,
    statements: BTreeMap<Wording, Statement>,
    review: Option<Box<Review>>,
}

/// What tells one statement from another: its fingerprint or, in a table that has none, its dates.
type Wording = (String, Option<[Limit; 2]>);

/// The first mention with some wording, and for a list of current drugs the last.
#[derive(Clone, Debug)]
pub(crate) struct Statement {
    pub first: Mention,
    pub last: Option<Box<Mention>>,
}

/// All that is known of one concept for one patient.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct History {
    /// The patient. A note that names none is taken to be about a patient of its own, and its id stands here,
    /// after the word `note` if a patient has the same.
    pub patient: String,
    /// Whether `patient` is a note's id.
    pub anonymous: bool,
    /// The concept's name.
    pub concept: String,
    /// The names and abbreviations that were merged into it, as [`Episodes::key`] gives them.
    pub keys: Vec<String>,
    /// The kind that most of its mentions have.
    pub kind: Option<Kind>,
    /// The code that most of them have, as `VOCABULARY:CODE`.
    pub code: Option<String>,
    /// Its episodes, in order.
    pub courses: Vec<Course>,
    /// How often it is mentioned.
    pub mentions: u64,
    /// How many of those mentions say that it really happened to the patient.
    pub happened: u64,
    /// Whether a reviewer says that it never happened.
    pub is_denied: bool,
}

impl Episodes {
    /// Gathers only the concepts of the user's terms, even if no note mentions one.
    pub fn of_terms() -> Self {
        Self { has_concepts: true, ..Self::default() }
    }

    /// Dates the document's events and adds them.
    pub fn add(&mut self, document: &Document) {
        events(document).iter().for_each(|row| self.add_row(row).expect("a row that was just made can be read"));
    }

    /// Adds a row of the table of events. The error says which cell cannot be read.
    pub fn add_row(&mut self, row: &EventRow) -> Result<(), String> {
        if row.concept.is_some() && !std::mem::replace(&mut self.has_concepts, true) {
            self.patients.clear();
        }
        let names = if self.has_concepts { row.concepts() } else { row.name.iter().cloned().collect() };
        if names.is_empty() {
            return Ok(());
        }
        let mention = Mention::of(row)?;
        let key = row
            .patient
            .clone()
            .filter(|patient| !is_missing(patient))
            .map_or_else(|| (row.note.clone(), true), |patient| (patient, false));
        let patient = self.patients.entry(key).or_default();
        // The code is the first concept's.
        let mut code = row.code.clone().filter(|_| self.has_concepts);
        for name in names {
            let key = if self.has_concepts { name.clone() } else { Self::key(&name) };
            if mention.is(Flag::Abbreviation) && !self.has_concepts {
                let known = patient.abbreviations.entry(Self::key(&row.words)).or_insert_with(|| key.clone());
                *known = key.clone().min(known.clone());
            }
            patient.concepts.entry(key).or_default().merge(Record::of(name, code.take(), &mention));
        }
        Ok(())
    }

    /// Has a person's answer take the place of the notes', once they have all been added.
    pub fn review(&mut self, review: Review) {
        let key = [false, true].map(|anonymous| (review.patient.clone(), anonymous));
        let key = key[usize::from(!self.patients.contains_key(&key[0]) && self.patients.contains_key(&key[1]))].clone();
        let wanted = Self::key(&review.concept);
        let known =
            self.patients.get(&key).and_then(|own| own.concepts.keys().find(|name| Self::key(name) == wanted)).cloned();
        let new = || review.happened.then(|| if self.has_concepts { review.concept.clone() } else { wanted.clone() });
        if let Some(name) = known.or_else(new) {
            let record = self
                .patients
                .entry(key)
                .or_default()
                .concepts
                .entry(name)
                .or_insert_with(|| Record { name: review.concept.clone(), ..Record::default() });
            record.review = Some(Box::new(review));
        }
    }

    /// The name of each concept that was mentioned, once for each patient.
    pub fn concepts(&self) -> impl Iterator<Item = &str> {
        self.patients.values().flat_map(|own| own.concepts.values().map(|record| record.name.as_str()))
    }

    /// What names have in common that differ only in letter case, punctuation, a plural or British spelling.
    pub fn key(name: &str) -> String {
        let name = name
            .to_lowercase()
            .replace("'s", "")
            .replace("’s", "")
            .replace("ae", "e")
            .replace("oe", "e")
            .replace("our", "or")
            .replace("isation", "ization");
        let mut key = String::from_iter(name.chars().filter(|c| c.is_alphanumeric()));
        if key.len() > 4 && key.ends_with('s') && !["ss", "is", "us"].iter().any(|ending| key.ends_with(ending)) {
            key.pop();
        }
        key
    }

    /// Whether the concepts are those of the user's terms.
    pub fn has_concepts(&self) -> bool {
        self.has_concepts
    }

    /// Whether any note names no patient.
    pub fn has_anonymous(&self) -> bool {
        self.patients.keys().any(|key| key.1)
    }

    /// Whether no event had a concept or a name.
    pub fn is_empty(&self) -> bool {
        self.patients.is_empty()
    }

    /// The histories, sorted by patient and then by concept.
    pub fn histories(&self) -> impl Iterator<Item = History> {
        self.patients.iter().flat_map(move |((patient, anonymous), own)| {
            let mut merged = BTreeMap::<&String, (Record, Vec<String>)>::new();
            for (key, record) in &own.concepts {
                let full = own.abbreviations.get(key).filter(|full| !own.abbreviations.contains_key(*full));
                let (all, keys) = merged.entry(full.unwrap_or(key)).or_default();
                all.merge(Record {
                    name: if full.is_some() { String::new() } else { record.name.clone() },
                    ..record.clone()
                });
                keys.push(key.clone());
            }
            merged.into_values().map(move |(record, keys)| {
                let Record { name, kinds, codes, mentions, happened, statements, review } = record;
                let counted = Kind::ALL.iter().zip(kinds).filter(|&(&kind, count)| count > 0 && kind != Kind::Other);
                let kind = counted.rev().max_by_key(|own| own.1).map(|own| *own.0);
                let courses = courses::find(&name, kind, statements.into_values().collect());
                let mut history = History {
                    patient: if *anonymous && self.patients.contains_key(&(patient.clone(), false)) {
                        format!("note {patient}")
                    } else {
                        patient.clone()
                    },
                    anonymous: *anonymous,
                    concept: name,
                    keys,
                    kind,
                    code: codes.into_iter().rev().max_by_key(|own| own.1).map(|own| own.0),
                    courses,
                    mentions,
                    happened,
                    is_denied: false,
                };
                review.iter().for_each(|review| review.apply(&mut history));
                history
            })
        })
    }

    /// The first and last date of each concept for each patient.
    pub fn rows(&self) -> impl Iterator<Item = EpisodeRow> {
        self.histories().map(|history| EpisodeRow::of(&history))
    }

    /// A row for each episode.
    pub fn courses(&self) -> impl Iterator<Item = CourseRow> {
        self.histories().flat_map(|history| CourseRow::all(&history))
    }
}

impl Record {
    fn of(name: String, code: Option<String>, mention: &Mention) -> Self {
        let mut record = Self { name, mentions: 1, ..Self::default() };
        mention.kind.into_iter().for_each(|kind| record.kinds[kind as usize] = 1);
        record.codes.extend(code.map(|code| (code, 1)));
        record.happened = u64::from(mention.has_happened());
        if mention.has_happened() || mention.is_order() {
            let fingerprint = mention.context.fingerprint.clone();
            let (dates, last) = (
                fingerprint.is_empty().then_some(mention.limits),
                mention.is(Flag::Listed).then(|| Box::new(mention.clone())),
            );
            record.statements.insert((fingerprint, dates), Statement { first: mention.clone(), last });
        }
        record
    }

    /// This is associative and commutative, so the order of the notes cannot matter.
    fn merge(&mut self, other: Self) {
        if !other.name.is_empty()
            && (self.name.is_empty() || (other.name.len(), &other.name) < (self.name.len(), &self.name))
        {
            self.name = other.name;
        }
        self.review = self.review.take().or(other.review);
        self.kinds.iter_mut().zip(other.kinds).for_each(|(own, more)| *own += more);
        other.codes.into_iter().for_each(|(code, more)| *self.codes.entry(code).or_default() += more);
        (self.mentions, self.happened) = (self.mentions + other.mentions, self.happened + other.happened);
        for (wording, statement) in other.statements {
            match self.statements.entry(wording) {
                Entry::Vacant(place) => drop(place.insert(statement)),
                Entry::Occupied(mut known) => known.get_mut().absorb(statement),
            }
        }
    }
}

impl Statement {
    /// Takes in another with the same words, of which the later was pasted.
    pub fn absorb(&mut self, other: Self) {
        if other.first.rank() < self.first.rank() {
            self.first = other.first;
        }
        self.last = [self.last.take(), other.last].into_iter().flatten().max_by(|a, b| a.rank().cmp(&b.rank()));
    }
}
