//! What is known of one event's dates, and why.

use std::fmt;
use std::str::FromStr;

use super::{ParseError, Range, Standing};
use crate::calendar::Origin;

/// The dates of one event.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Dated {
    /// The event's index among the document's entities.
    pub entity: usize,
    /// Whether it really happened to the patient. An event dated wholly after the note is planned.
    pub standing: Standing,
    /// When it started.
    pub start: Bound,
    /// When it ended.
    pub end: Bound,
    /// Evidence that contradicts these bounds and was set aside, because it is no stronger than theirs.
    pub conflicts: Vec<Conflict>,
    /// For an event with no date, how far it lies from a landmark of its story.
    pub offset: Option<Offset>,
    /// For an event that happened, its place in one order for the note, from 1.
    pub step: Option<u32>,
    /// Whether the note says that it was started again.
    pub is_restart: bool,
}

/// So many days after a landmark, or before it if they are negative.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Offset {
    /// The landmark.
    pub origin: Origin,
    /// The fewest days.
    pub earliest: i64,
    /// The most, if the story says.
    pub latest: Option<i64>,
}

impl Dated {
    /// Where to put the event on a calendar: its start, or else a time at which it was going on, or else its end.
    /// Neither side of the range is open. `None` means that the event cannot be dated: it may still be known to come
    /// before or after some date.
    pub fn when(&self) -> Option<Range> {
        let (start, end) = ((self.start.range, self.start.basis), (self.end.range, self.end.basis));
        sighting(Edge::Start, start, end).or_else(|| sighting(Edge::End, start, end)).map(|(range, _)| range)
    }

    /// The bound that says most of the event: the one with the firmer basis, or the start if they are alike.
    pub fn firmest(&self) -> &Bound {
        if self.end.basis < self.start.basis { &self.end } else { &self.start }
    }
}

/// The range and basis of a start or an end.
pub type Limit = (Range, Basis);

/// The first or the last time at which these limits show the event, if it is narrow enough to call a date.
pub fn sighting(edge: Edge, start: Limit, end: Limit) -> Option<Limit> {
    let ((range, basis), inner) = match edge {
        Edge::Start => (start, start.0.latest),
        Edge::End => (end, end.0.earliest),
    };
    // The middle of the gap between two other dates is a guess, unless the gap is short.
    let is_short = range.width().is_some_and(|days| days < 7);
    let range = match basis {
        Basis::Stated | Basis::Duration | Basis::Occurred => range,
        Basis::Ongoing => match Range::new(end.0.earliest, start.0.latest) {
            // One sighting leaves the two limits overlapping. Two or more leave them apart.
            seen if seen.days().is_some() && !seen.precedes(seen) => seen,
            _ => inner?.into(),
        },
        _ if is_short => range,
        _ => return None,
    };
    range.estimate().map(|_| (range, basis))
}

/// What is known of an event's start, or of its end.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Bound {
    /// The dates within which it lies.
    pub range: Range,
    /// The kind of knowledge that the range stands on.
    pub basis: Basis,
    /// Whether its date stands in another sentence, from which the story carries it.
    pub is_story: bool,
    /// The probability that the range is right: the product of the scores along the evidence. It is 0 where nothing is known.
    pub score: f32,
    /// The steps that lead from the event to a date. If the range's two sides come from different dates, the steps
    /// for one follow those for the other.
    pub evidence: Vec<Step>,
}

impl Bound {
    /// Its basis as the tables give it, which is `story` for any date from another sentence.
    pub fn shown_basis(&self) -> Basis {
        if self.is_story { Basis::Story } else { self.basis }
    }
}

/// The kind of knowledge behind a [`Bound`], from firm to weak. It prints and parses in lower case, as `note-date`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Basis {
    /// A person gave it, in a review.
    Reviewed,
    /// The note says that it started or ended then: "since March", "stopped on 9 May".
    Stated,
    /// It is counted from a length of time: "a 3-week history of".
    Duration,
    /// The whole event lies within a date: "colectomy on 3 May".
    Occurred,
    /// It was going on at a date, so it started no later and ended no earlier: "continues warfarin".
    Ongoing,
    /// One of those, by a date that an earlier sentence gives: see [`Bound::shown_basis`].
    Story,
    /// It comes before or after something dated.
    Order,
    /// It comes before or after the note.
    NoteDate,
    /// Nothing bounds it.
    #[default]
    Unknown,
}

impl Basis {
    const NAMES: [(Self, &str); 9] = [
        (Self::Reviewed, "reviewed"),
        (Self::Stated, "stated"),
        (Self::Duration, "duration"),
        (Self::Occurred, "occurred"),
        (Self::Ongoing, "ongoing"),
        (Self::Story, "story"),
        (Self::Order, "order"),
        (Self::NoteDate, "note-date"),
        (Self::Unknown, "unknown"),
    ];
}

impl fmt::Display for Basis {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(Self::NAMES[*self as usize].1)
    }
}

impl FromStr for Basis {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let named = Self::NAMES.iter().find(|(_, name)| name.eq_ignore_ascii_case(text.trim()));
        named.map(|&(basis, _)| basis).ok_or(ParseError::Basis)
    }
}

/// One step of evidence. It reads "`from` `kind` `to`", as in "warfarin *starts at* 3 May".
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Step {
    /// The id of the entity that the step places.
    pub from: String,
    /// How it stands to the other.
    pub kind: StepKind,
    /// The id of the entity that places it, or `None` for the note's date.
    pub to: Option<String>,
    /// The id of the link that says so, or `None` if the wording or the event's DocTimeRel does.
    pub link: Option<String>,
    /// The link's score, or the trust put in the wording or in DocTimeRel.
    pub score: f32,
}

/// How one entity stands to another in a [`Step`]. It prints as words that fit between the two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum StepKind {
    /// It starts at the other.
    StartsAt,
    /// It ends at the other.
    EndsAt,
    /// It had started by the time of the other.
    StartsBy,
    /// It is the other's start, as "began" is the cough's.
    Starts,
    /// It is the other's end.
    Ends,
    /// The other is its length.
    Lasts,
    /// It lies within the other.
    Within,
    /// It is going on at the time of the other.
    GoingOn,
    /// It comes before the other.
    Before,
    /// It comes after the other.
    After,
}

impl fmt::Display for StepKind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::StartsAt => "starts at",
            Self::EndsAt => "ends at",
            Self::StartsBy => "starts by",
            Self::Starts => "is the start of",
            Self::Ends => "is the end of",
            Self::Lasts => "lasts",
            Self::Within => "is within",
            Self::GoingOn => "is going on at",
            Self::Before => "is before",
            Self::After => "is after",
        })
    }
}

/// Evidence that cannot be true together with an event's bounds.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Conflict {
    /// The end of the event that it speaks of.
    pub edge: Edge,
    /// What it says, with its own basis, score and steps.
    pub claim: Bound,
}

/// One of an event's two ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Edge {
    /// Where it starts.
    Start,
    /// Where it ends.
    End,
}
