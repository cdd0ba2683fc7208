//! The first and last date for each patient and concept, over any number of notes.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use jiff::civil::Date;
use tlink_document::{Document, Span};

use super::dated::sighting;
use super::{Basis, Dated, Edge, Period, Range, Standing, date_events};

/// Gathers the mentions of concepts into one [`Episode`] for each patient and concept.
///
/// The result does not depend on the order of the mentions, and memory grows only with the number of episodes. To
/// work in parallel, either make the [`Mention`]s on several threads or [`merge`](Self::merge) one of these from each.
#[derive(Clone, Debug, Default)]
pub struct Episodes(BTreeMap<Key, Record>);

/// The patient, whether that is really a note's id, and the concept.
type Key = (String, bool, String);

impl Episodes {
    /// Dates the document's events and adds those that have a `Concept`.
    pub fn add(&mut self, document: &Document) {
        Mention::all(document).into_iter().for_each(|mention| self.add_mention(mention));
    }

    /// Adds one mention.
    pub fn add_mention(&mut self, mention: Mention) {
        let record = Record::of(&mention);
        let key = match mention.patient.filter(|patient| !patient.trim().is_empty()) {
            Some(patient) => (patient, false, mention.concept),
            None => (mention.note, true, mention.concept),
        };
        self.0.entry(key).or_default().merge(record);
    }

    /// Adds everything that another has gathered.
    pub fn merge(&mut self, other: Self) {
        other.0.into_iter().for_each(|(key, record)| self.0.entry(key).or_default().merge(record));
    }

    /// The episodes, sorted by patient and then by concept.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = Episode<'_>> {
        self.0.iter().map(|((patient, anonymous, concept), record)| {
            let first = record.first.choose(Edge::Start);
            let earlier = |first: &Sighting| record.first.all().any(|other| other.range.precedes(first.range));
            let last = record.last.choose(Edge::End);
            Episode {
                patient,
                anonymous: *anonymous,
                concept,
                first,
                last,
                mentions: record.mentions,
                happened: record.happened,
                conflict: first.is_some_and(earlier) || first.iter().chain(&last).any(|sighting| sighting.conflict),
            }
        })
    }
}

/// What the notes say of one concept for one patient.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Episode<'a> {
    /// The patient. A note that names none is taken to be about a patient of its own, and its id stands here.
    pub patient: &'a str,
    /// Whether `patient` is a note's id.
    pub anonymous: bool,
    /// The concept's name.
    pub concept: &'a str,
    /// When it first happened. `None` if it never did, or if nothing bounds it.
    pub first: Option<&'a Sighting>,
    /// When it last happened.
    pub last: Option<&'a Sighting>,
    /// How often it is mentioned.
    pub mentions: u64,
    /// How many of those mentions say that it really happened to the patient.
    pub happened: u64,
    /// Whether another mention shows it earlier than `first`, or the evidence for `first` or `last` is in conflict.
    pub conflict: bool,
}

/// A mention that shows when a concept happened.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Sighting {
    /// The date, at its precision. `None` if the mention only bounds it, as "a history of" does: see `range`.
    pub date: Option<Period>,
    /// The dates within which it lies.
    pub range: Range,
    /// The kind of knowledge behind the date.
    pub basis: Basis,
    /// Whether the note holds evidence against the date.
    pub conflict: bool,
    /// The id of the note.
    pub note: String,
    /// The mention's offsets in the note.
    pub span: Span,
}

/// One dated mention of a concept: all that [`Episodes`] needs of an event.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Mention {
    /// Whom the note is about.
    pub patient: Option<String>,
    /// The concept's name.
    pub concept: String,
    /// The id of the note.
    pub note: String,
    /// The note's date. Nothing later than this counts as having happened.
    pub note_date: Option<Date>,
    /// The mention's offsets in the note.
    pub span: Span,
    /// Whether it really happened to the patient.
    pub standing: Standing,
    /// The range and basis of its start.
    pub start: (Range, Basis),
    /// The range and basis of its end.
    pub end: (Range, Basis),
    /// Whether its evidence is in conflict.
    pub conflict: bool,
}

impl Mention {
    /// An undated mention of something that happened, in a note with no patient. Set the other fields as known.
    pub fn new(concept: impl Into<String>, note: impl Into<String>, span: Span) -> Self {
        Self {
            patient: None,
            concept: concept.into(),
            note: note.into(),
            note_date: None,
            span,
            standing: Standing::Happened,
            start: Default::default(),
            end: Default::default(),
            conflict: false,
        }
    }

    /// Dates the document's events, and gives a mention for each `Concept` that one has.
    pub fn all(document: &Document) -> Vec<Self> {
        let concepts = |entity: usize| {
            let properties = document.entities[entity].properties.iter();
            properties.filter(|(name, value)| name.eq_ignore_ascii_case("Concept") && !value.is_empty())
        };
        if (0..document.entities.len()).all(|entity| concepts(entity).next().is_none()) {
            return Vec::new();
        }
        let note_date = crate::note_date(document);
        let mention = |dated: &Dated, concept: &str| Self {
            patient: document.patient.clone(),
            note_date,
            standing: dated.standing,
            start: (dated.start.range, dated.start.basis),
            end: (dated.end.range, dated.end.basis),
            conflict: !dated.conflicts.is_empty(),
            ..Self::new(concept, &document.id, document.entities[dated.entity].extent().unwrap_or(Span::new(0, 0)))
        };
        let events = date_events(document);
        events.iter().flat_map(|dated| concepts(dated.entity).map(|(_, concept)| mention(dated, concept))).collect()
    }
}

/// What is kept of an episode. Merging is associative and commutative, so the order of notes cannot matter.
#[derive(Clone, Debug, Default)]
struct Record {
    first: Candidates,
    last: Candidates,
    mentions: u64,
    happened: u64,
}

impl Record {
    fn of(mention: &Mention) -> Self {
        let mut record = Self { mentions: 1, ..Self::default() };
        let today = mention.note_date.map(|day| Range::from(Period::from(day)));
        let to_come = |range: Range| today.is_some_and(|today| today.precedes(range));
        let first = sighting(Edge::Start, mention.start, mention.end).unwrap_or(mention.start);
        if mention.standing != Standing::Happened || to_come(first.0) {
            return record;
        }
        record.happened = 1;
        for (edge, limit) in [(Edge::Start, mention.start), (Edge::End, mention.end)] {
            let ((range, basis), date) = match (sighting(edge, mention.start, mention.end), today) {
                // A course that is due to end later is only known to have reached the note's date.
                (Some((range, _)), Some(today)) if to_come(range) => ((today, Basis::Ongoing), today.estimate()),
                (Some(limit), _) => (limit, limit.0.estimate()),
                (None, _) => (limit, None),
            };
            if date.is_none() && range.latest.is_none() {
                continue;
            }
            let (note, span, conflict) = (mention.note.clone(), mention.span, mention.conflict);
            let sighting = Sighting { date, range, basis, conflict, note, span };
            if date.is_some() {
                // To the other edge, a stated start or end only shows that the thing was going on.
                let basis = if basis < Basis::Occurred { Basis::Ongoing } else { basis };
                record.candidates(edge.other()).offer(edge.other(), Sighting { basis, ..sighting.clone() });
            }
            record.candidates(edge).offer(edge, sighting);
        }
        record
    }

    fn candidates(&mut self, edge: Edge) -> &mut Candidates {
        match edge {
            Edge::Start => &mut self.first,
            Edge::End => &mut self.last,
        }
    }

    fn merge(&mut self, other: Self) {
        self.mentions += other.mentions;
        self.happened += other.happened;
        for (edge, candidates) in [(Edge::Start, other.first), (Edge::End, other.last)] {
            candidates.0.into_iter().for_each(|sighting| self.candidates(edge).offer(edge, sighting));
        }
    }
}

impl Edge {
    fn other(self) -> Self {
        if self == Self::Start { Self::End } else { Self::Start }
    }

    /// Whether `a` is the better first, or last. The inner end of the range decides, so that a day wins over the
    /// month that holds it. The order is total.
    fn prefers(self, a: &Sighting, b: &Sighting) -> bool {
        let days = |s: &Sighting| (s.range.earliest.map(Period::first_day), s.range.latest.map(Period::last_day));
        let first = |s| (days(s).1, Reverse(days(s).0), s.basis, s.conflict, s);
        let last = |s| (Reverse(days(s).0), days(s).0.is_none().then_some(Reverse(days(s).1)), days(s).1, s.basis, s);
        if self == Self::Start { first(a) < first(b) } else { last(a) < last(b) }
    }
}

/// How much a sighting says, from most to least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Stated,
    Occurred,
    Seen,
    Bounded,
}

impl Rank {
    fn of(sighting: &Sighting) -> Self {
        match sighting.basis {
            _ if sighting.date.is_none() => Self::Bounded,
            Basis::Stated | Basis::Duration => Self::Stated,
            Basis::Occurred => Self::Occurred,
            _ => Self::Seen,
        }
    }
}

/// The best sighting of each rank, in order of rank.
#[derive(Clone, Debug, Default)]
struct Candidates(Vec<Sighting>);

impl Candidates {
    fn offer(&mut self, edge: Edge, sighting: Sighting) {
        match self.0.binary_search_by_key(&Rank::of(&sighting), Rank::of) {
            Ok(at) if edge.prefers(&sighting, &self.0[at]) => self.0[at] = sighting,
            Ok(_) => {}
            Err(at) => {
                self.0.reserve_exact(1);
                self.0.insert(at, sighting);
            }
        }
    }

    fn all(&self) -> impl Iterator<Item = &Sighting> {
        self.0.iter()
    }

    /// A lower rank wins only by lying wholly beyond a higher one. Even then, merely going on does not beat a stated
    /// start, though it does beat a stated end: the thing has come back.
    fn choose(&self, edge: Edge) -> Option<&Sighting> {
        self.all().reduce(|best, next| {
            let beyond = match (edge, Rank::of(best), Rank::of(next)) {
                (_, _, Rank::Bounded) | (Edge::Start, Rank::Stated, Rank::Seen) => false,
                (Edge::Start, ..) => next.range.precedes(best.range),
                (Edge::End, ..) => best.range.precedes(next.range),
            };
            if beyond { next } else { best }
        })
    }
}
