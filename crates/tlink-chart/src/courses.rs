//! From claims to episodes.

use std::collections::BTreeSet;

use tlink_document::Span;
use tlink_document::clinical::{Flag, Kind};
use tlink_time::calendar::days_between;
use tlink_time::dates::{Basis, Edge, Period, Range};

use crate::Mention;
use crate::claims::{Claim, Claims};
use crate::episodes::Statement;

/// In days: a note this soon after something tells of it as news.
const NEWS: i64 = 45;
/// In days: two occurrences this far apart are not one with a wrong date.
const APART: i64 = 400;
/// In days: the longest from a planned start to the note that shows that it was carried out.
const LEAD: i64 = 200;

/// One course of a drug, bout of an illness or occurrence of a procedure.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Course {
    /// When it started, if a note says.
    pub start: Option<Sighting>,
    /// When it ended, if a note says.
    pub end: Option<Sighting>,
    /// The first time at which it is known to have been there. Where that only bounds its start, the range is open.
    pub first: Option<Sighting>,
    /// The last such time.
    pub last: Option<Sighting>,
    /// Whether it is over.
    pub status: Status,
    /// The notes that tell of it in words of their own.
    pub notes: BTreeSet<String>,
    /// The evidence that lost.
    pub beaten: Vec<Sighting>,
}

/// Whether an episode is over.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// It was going on when it was last mentioned.
    Ongoing,
    /// A note says that it ended, or it is a procedure or a test with a date.
    Ended,
    /// No note says.
    #[default]
    Unknown,
}

/// A mention that shows when a concept happened.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sighting {
    /// The date, at its precision. `None` if the mention only bounds it, as "a history of" does: see `range`.
    pub date: Option<Period>,
    /// The dates within which it lies.
    pub range: Range,
    /// The kind of knowledge behind the date.
    pub basis: Basis,
    /// Whether the story carries it from another sentence.
    pub is_story: bool,
    /// The probability that the note was read rightly.
    pub score: f32,
    /// Whether the note holds evidence against the date.
    pub conflict: bool,
    /// The id of the note.
    pub note: String,
    /// The mention's offsets in the note.
    pub span: Span,
}

impl Sighting {
    pub(crate) fn new(mention: &Mention, edge: Edge, range: Range, basis: Basis) -> Self {
        let (&Mention { is_story, conflict, span, .. }, score) = (mention, mention.scores[edge as usize]);
        Self { date: range.estimate(), range, basis, is_story, score, conflict, note: mention.note.clone(), span }
    }

    /// Its basis as the tables give it.
    pub fn shown_basis(&self) -> Basis {
        if self.is_story && self.basis <= Basis::Ongoing { Basis::Story } else { self.basis }
    }

    /// To the other edge, a stated start or end only shows that the thing was going on.
    fn passing(&self) -> Self {
        Self { basis: if self.basis == Basis::Occurred { self.basis } else { Basis::Ongoing }, ..self.clone() }
    }
}

impl Course {
    /// Whether the notes also hold evidence against its dates.
    pub fn has_conflict(&self) -> bool {
        !self.beaten.is_empty() || self.first.iter().chain(&self.last).any(|own| own.conflict)
    }

    fn see(&mut self, seen: Sighting) {
        self.notes.insert(seen.note.clone());
        if self.first.as_ref().is_none_or(|first| self.start.is_none() && seen.range.precedes(first.range)) {
            self.first = Some(seen.clone());
        }
        // Of two that overlap, the one that reaches later wins, so that a day wins over the month that holds it.
        let opens = |own: &Sighting| own.range.days().map(|days| days.0);
        if self.end.is_none() && self.last.as_ref().is_none_or(|last| opens(&seen) > opens(last)) {
            self.last = Some(seen);
        }
    }

    fn take(&mut self, claim: Claim) -> Sighting {
        self.notes.extend(claim.notes);
        self.beaten.extend(claim.beaten);
        claim.best
    }
}

/// The episodes of one concept, in order.
pub(crate) fn find(name: &str, kind: Option<Kind>, statements: Vec<Statement>) -> Vec<Course> {
    let is_brief = matches!(kind, Some(Kind::Procedure | Kind::Test | Kind::Encounter));
    let Claims { mut starts, ends, seen, undated, orders } = Claims::new(statements, is_brief);
    let doses = take_doses(&mut starts, &ends, kind);
    let starts = reconcile(starts, |a, b| !lies_between(&ends, a, b) && are_one(a, b, name, kind));
    let resumes = |a: &Claim, b: &Claim| {
        lies_between(&starts, a, b) || !a.notes.is_disjoint(&b.notes) && !a.is_correction && !b.is_correction
    };
    let ends = reconcile(ends, |a, b| !resumes(a, b));

    let mut courses = Vec::from_iter(starts.into_iter().map(|claim| {
        let (mut course, is_restart) = (Course::default(), claim.is_restart);
        let start = course.take(claim);
        (course.first, course.last, course.start) = (Some(start.clone()), Some(start.passing()), Some(start));
        (course, is_restart)
    }));
    let holding = |courses: &[(Course, bool)], range: Range| {
        courses.partition_point(|(own, _)| own.first.as_ref().is_none_or(|first| !range.precedes(first.range)))
    };
    for claim in ends {
        let mut after = holding(&courses, claim.best.range);
        // "Stopped and restarted on the same day" ends the earlier course.
        after -= usize::from(
            after > 0
                && courses[after - 1].1
                && courses[after - 1].0.start.as_ref().is_some_and(|start| !start.range.precedes(claim.best.range)),
        );
        if after == 0 || courses[after - 1].0.end.is_some() {
            courses.insert(after, Default::default());
            after += 1;
        }
        let course = &mut courses[after - 1].0;
        let end = course.take(claim);
        course.first.get_or_insert_with(|| end.passing());
        (course.last, course.end, course.status) = (Some(end.clone()), Some(end), Status::Ended);
    }
    for (sighting, mention) in seen {
        let after = holding(&courses, sighting.range);
        let has_ended =
            after > 0 && courses[after - 1].0.end.as_ref().is_some_and(|end| end.range.precedes(sighting.range));
        let next =
            courses.get(after).map(|(next, is_restart)| (next.start.as_ref().map(|start| start.basis), *is_restart));
        let goes_on = mention.is(Flag::Dated) && !mention.is_story || mention.is(Flag::Current) && !is_brief;
        let at = match (after, next) {
            (_, Some((None, _))) if after == 0 || has_ended && goes_on => after,
            // A stale list does not undo a stop, and nor does a mere mention.
            _ if has_ended && (mention.is(Flag::Listed) || !goes_on) => {
                courses[after - 1].0.beaten.extend(mention.is(Flag::Listed).then_some(sighting));
                continue;
            }
            // A stated start wins over an earlier sighting. A symptom is often seen before it is diagnosed.
            (0, Some((Some(Basis::Stated | Basis::Duration), false))) => {
                courses[0].0.beaten.push(sighting);
                continue;
            }
            _ if after == 0 || has_ended => {
                courses.insert(after, Default::default());
                after
            }
            // To name a procedure in a later note is not to do it again.
            _ if is_brief && courses[after - 1].0.start.is_some() && !mention.is(Flag::Current) => {
                courses[after - 1].0.notes.insert(sighting.note);
                continue;
            }
            _ => after - 1,
        };
        let course = &mut courses[at].0;
        if course.end.is_none() && mention.note_date.is_some_and(|today| sighting.range == today.into()) {
            course.status = Status::Ongoing;
        }
        course.see(sighting);
    }
    for dose in doses {
        let after = holding(&courses, dose.range).max(1);
        courses.get_mut(after - 1).into_iter().for_each(|(course, _)| course.see(dose.passing()));
    }
    let mut courses = Vec::from_iter(courses.into_iter().map(|own| own.0));
    carry_out(if is_brief { &[] } else { &orders }, &mut courses);
    finish(courses, undated, is_brief)
}

/// Takes out the days on which a drug was given within a course that has a stated start.
fn take_doses(starts: &mut Vec<Claim>, ends: &[Claim], kind: Option<Kind>) -> Vec<Sighting> {
    let mut open = None::<Claim>;
    let is_dose = |claim: &mut Claim| {
        let is_within = claim.best.basis == Basis::Occurred
            && !claim.is_restart
            && open
                .as_ref()
                .is_some_and(|start| !ends.iter().any(|end| start.days.0 <= end.days.1 && end.days.1 < claim.days.0));
        open = (claim.best.basis != Basis::Occurred).then(|| claim.clone()).or(open.take());
        is_within && kind == Some(Kind::Drug)
    };
    starts.extract_if(.., is_dose).map(|claim| claim.best).collect()
}

/// A start that was planned is the start of the next course, if no note gives that one.
fn carry_out(orders: &[Sighting], courses: &mut [Course]) {
    let mut floor = None;
    for course in courses {
        let first = course.first.as_ref().and_then(|first| first.range.days()).filter(|_| course.start.is_none());
        let leads =
            |order: &&Sighting| {
                order.range.days().zip(first).is_some_and(|(own, first)| {
                    Some(own.0) >= floor && (0..=LEAD).contains(&days_between(own.0, first.1))
                })
            };
        if let Some(order) = orders.iter().rfind(leads) {
            course.notes.insert(order.note.clone());
            (course.first, course.start) = (Some(order.clone()), Some(order.clone()));
        }
        floor = course.last.as_ref().and_then(|last| last.range.days()).map(|days| days.0);
    }
}

/// Gives the mentions with no date to the last episode, and opens the range of each first date that is only a bound.
fn finish(mut courses: Vec<Course>, undated: Vec<Sighting>, is_brief: bool) -> Vec<Course> {
    if courses.is_empty() && !undated.is_empty() {
        let bounds = || undated.iter().filter(|own| own.range.latest.is_some());
        let latest = |own: &&Sighting| own.range.latest.map(Period::last_day);
        courses.push(Course {
            first: bounds().min_by_key(latest).cloned(),
            last: bounds().max_by_key(latest).cloned(),
            ..Course::default()
        });
    }
    courses.last_mut().into_iter().for_each(|last| last.notes.extend(undated.iter().map(|own| own.note.clone())));
    if let Some(course) = courses.first_mut() {
        let is_earlier = |own: &Sighting| course.start.as_ref().is_some_and(|start| own.range.precedes(start.range));
        course.beaten.extend(undated.into_iter().filter(is_earlier));
    }
    let count = courses.len();
    for (at, course) in courses.iter_mut().enumerate() {
        course.status = match course.status {
            _ if is_brief && course.start.is_some() && course.status != Status::Ongoing => Status::Ended,
            Status::Ongoing if at + 1 < count => Status::Unknown,
            status => status,
        };
        if let Some(first) =
            course.first.as_mut().filter(|first| first.basis == Basis::Ongoing && course.start.is_none())
        {
            first.range = Range::new(None, first.range.latest);
        }
    }
    courses
}

/// Lets each claim contest the one before it, if the two are `rivals`.
fn reconcile(claims: Vec<Claim>, rivals: impl Fn(&Claim, &Claim) -> bool) -> Vec<Claim> {
    let mut kept: Vec<Claim> = Vec::new();
    for claim in claims {
        match kept.last_mut() {
            Some(last) if rivals(last, &claim) => last.contest(claim),
            _ => kept.push(claim),
        }
    }
    kept
}

/// Whether one of `others`, which are in order, lies between two claims.
fn lies_between(others: &[Claim], a: &Claim, b: &Claim) -> bool {
    let next = others.partition_point(|other| other.days.0 < a.days.0);
    others[next.saturating_sub(1)..].iter().take(2).any(|other| a.days.0 <= other.days.1 && other.days.0 <= b.days.1)
}

/// Whether two starts with no end between them are one, of which a note has the date wrong.
fn are_one(a: &Claim, b: &Claim, name: &str, kind: Option<Kind>) -> bool {
    let gap = days_between(a.days.1, b.days.0);
    let is_corrected = [(a, b), (b, a)].iter().any(|(own, other)| {
        own.is_correction && other.told <= own.told && own.told.is_some_and(|told| other.days.0 <= told)
    });
    if is_corrected && gap < 2 * APART {
        return true;
    }
    // The later is news, and came after the earlier was on record.
    let is_news = b.delay() <= NEWS && a.told.is_some_and(|told| told < b.days.0);
    let are_occurrences = a.best.basis == Basis::Occurred && b.best.basis == Basis::Occurred;
    let is_stray = (a.notes.len() == 1) != (b.notes.len() == 1);
    match kind {
        _ if b.is_restart != a.is_restart && gap > NEWS || b.is_restart && is_news => false,
        _ if a.best.is_story != b.best.is_story && gap <= NEWS && kind != Some(Kind::Test) => true,
        _ if !a.notes.is_disjoint(&b.notes) && (are_occurrences || kind != Some(Kind::Problem)) => false,
        Some(Kind::Test | Kind::Encounter) => false,
        _ if name.ends_with("ectomy") && !name.ends_with("polypectomy") && !is_news => true,
        Some(Kind::Procedure) => !is_news && is_stray && gap <= APART,
        _ if are_occurrences => !is_news && is_stray && gap <= APART,
        _ => !is_news || gap <= NEWS,
    }
}
