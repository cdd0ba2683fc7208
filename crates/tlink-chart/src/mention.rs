//! One mention of a concept, as far as a chart needs it.

use jiff::civil::Date;
use tlink_document::Span;
use tlink_document::clinical::{Context, Flag, Kind, Standing};
use tlink_time::dates::{Basis, Edge, Limit, Range, sighting};

use crate::EventRow;

/// One dated mention.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Mention {
    /// The id of the note.
    pub note: String,
    /// The note's date. Nothing later than this counts as having happened.
    pub note_date: Option<Date>,
    /// The mention's offsets in the note.
    pub span: Span,
    /// What sort of thing it is.
    pub kind: Option<Kind>,
    /// Whether it really happened to the patient.
    pub standing: Standing,
    /// The range and basis of its start, and of its end.
    pub limits: [Limit; 2],
    /// The probability that each is right.
    pub scores: [f32; 2],
    /// Whether the story carries its date from another sentence.
    pub is_story: bool,
    /// Whether its note holds evidence against its dates.
    pub conflict: bool,
    /// What its sentence is like.
    pub context: Context,
}

impl Mention {
    /// The mention in a row of the table of events. No message repeats a cell.
    pub fn of(row: &EventRow) -> Result<Self, String> {
        let limit = |name: &str, earliest: &Option<String>, latest: &Option<String>, basis: &str| {
            let fault = |why| format!("the {name}: {why}");
            let [earliest, latest] =
                [earliest, latest].map(|cell| cell.as_deref().map(str::parse).transpose().map_err(fault));
            Ok::<Limit, String>((Range::new(earliest?, latest?), basis.parse().map_err(fault)?))
        };
        let mut limits = [
            limit("start", &row.start_earliest, &row.start_latest, &row.start_basis)?,
            limit("end", &row.end_earliest, &row.end_latest, &row.end_basis)?,
        ];
        let is_story = limits.iter().any(|limit| limit.1 == Basis::Story);
        // The shape of its ranges shows what a date from the story says.
        let is_closed = limits.map(|limit| limit.0.days().is_some());
        for (edge, limit) in limits.iter_mut().enumerate().filter(|(_, limit)| limit.1 == Basis::Story) {
            limit.1 = if is_closed == [true; 2] {
                Basis::Occurred
            } else if is_closed[edge] {
                Basis::Stated
            } else {
                Basis::Ongoing
            };
        }
        // Only the ranges are read, so an edit to `date` alone would be lost.
        let shown = [Edge::Start, Edge::End].into_iter().find_map(|edge| sighting(edge, limits[0], limits[1]));
        if row.date.as_deref().is_some_and(|date| date.parse().ok() != shown.and_then(|own| own.0.estimate())) {
            return Err(
                "date: it does not follow from the row's ranges; give a corrected date with --corrections".into()
            );
        }
        let mut context = Context::default();
        context.fingerprint = row.fingerprint.clone().unwrap_or_default();
        context.flags = row.flags.iter().flat_map(|flags| flags.split(' ')).filter_map(Flag::parse).collect();
        // With nothing known of its sentence, a mention is taken at its word.
        context.flags.extend(row.fingerprint.is_none().then_some(Flag::Current));
        Ok(Self {
            note: row.note.clone(),
            note_date: row
                .note_date
                .as_deref()
                .map(str::parse)
                .transpose()
                .map_err(|_| "note_date: expected a day such as 2024-03-15")?,
            span: Span::new(row.offset_begin, row.offset_end),
            kind: row.kind.as_deref().and_then(Kind::parse),
            standing: Standing::parse(&row.standing)
                .ok_or("standing: expected happened, planned, hypothetical, negated or other-person")?,
            scores: [row.start_score, row.end_score].map(|score| score.unwrap_or(0.0) as f32),
            conflict: row.conflict,
            limits,
            is_story,
            context,
        })
    }

    /// Whether it says that something had happened to the patient by the time of its note.
    pub(crate) fn has_happened(&self) -> bool {
        let first = sighting(Edge::Start, self.limits[0], self.limits[1]).unwrap_or(self.limits[0]);
        self.standing == Standing::Happened && !self.is_ahead(first.0)
    }

    /// Whether it plans a start on a stated date: "start warfarin today".
    pub(crate) fn is_order(&self) -> bool {
        self.standing == Standing::Planned && self.is(Flag::Dated) && self.limits[0].1 == Basis::Stated
    }

    pub(crate) fn is_ahead(&self, range: Range) -> bool {
        self.note_date.is_some_and(|today| range.compare(today).is_gt())
    }

    pub(crate) fn is(&self, flag: Flag) -> bool {
        self.context.flags.contains(&flag)
    }

    /// Orders mentions by their notes' dates, with the undated last. The order is total.
    pub(crate) fn rank(&self) -> impl Ord {
        (
            self.note_date.is_none(),
            self.note_date,
            &self.note,
            self.span,
            self.limits,
            self.scores.map(f32::to_bits),
            self.conflict,
            self.is_story,
            &self.context.flags,
        )
    }
}
