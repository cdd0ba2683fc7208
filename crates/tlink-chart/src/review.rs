//! What a person says of one patient and concept, and how that changes its history.

use tlink_document::Span;
use tlink_time::dates::{Basis, Period, Range};

use crate::{Course, History, Sighting};

/// A reviewer's answer.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Review {
    /// The patient, or the id of a note that names none.
    pub patient: String,
    /// The concept's name, in any letter case.
    pub concept: String,
    /// Whether it really happened to the patient.
    pub happened: bool,
    /// When it first happened, if the reviewer says.
    pub first: Option<Period>,
    /// When it last happened.
    pub last: Option<Period>,
}

impl Review {
    /// An answer with no dates.
    pub fn new(patient: impl Into<String>, concept: impl Into<String>, happened: bool) -> Self {
        Self { patient: patient.into(), concept: concept.into(), happened, first: None, last: None }
    }

    /// Episodes that lie wholly outside the reviewer's dates go.
    pub(crate) fn apply(&self, history: &mut History) {
        history.is_denied = !self.happened;
        let lies =
            |own: &Option<Sighting>, test: &dyn Fn(Range) -> bool| own.as_ref().is_some_and(|own| test(own.range));
        history.courses.retain(|course| {
            let is_early = self.first.is_some_and(|first| lies(&course.last, &|own| own.precedes(first.into())));
            let is_late = self.last.is_some_and(|last| lies(&course.first, &|own| Range::from(last).precedes(own)));
            self.happened && !is_early && !is_late
        });
        if self.happened && history.courses.is_empty() {
            history.courses.push(Course::default());
        }
        if let Some((course, date)) = history.courses.first_mut().zip(self.first) {
            let first = reviewed(date, course.first.take());
            // To accept "by March" is not to say that it started then.
            course.start = first.range.earliest.map(|_| first.clone());
            course.last.get_or_insert_with(|| first.clone());
            (course.first, course.beaten) = (Some(first), Vec::new());
        }
        if let Some((course, date)) = history.courses.last_mut().zip(self.last) {
            course.last = Some(reviewed(date, course.last.take()));
            course.end = course.end.take().and(course.last.clone());
        }
    }
}

/// The evidence stays if it gives the same date.
fn reviewed(date: Period, found: Option<Sighting>) -> Sighting {
    let found = found.filter(|found| found.date == Some(date));
    let (range, note, span) =
        found.map_or((date.into(), String::new(), Span::new(0, 0)), |own| (own.range, own.note, own.span));
    Sighting {
        date: Some(date),
        range,
        basis: Basis::Reviewed,
        is_story: false,
        score: 1.0,
        conflict: false,
        note,
        span,
    }
}
