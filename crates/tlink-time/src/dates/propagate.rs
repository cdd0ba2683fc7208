//! Carries dates along a note's ties, strongest evidence first.
//!
//! A *claim* is what one chain of ties says of an event. One that fits the stronger claims already accepted is
//! accepted and passed on. One that does not becomes a conflict and goes no further, so a bad link does no harm beyond
//! what nothing better dates. Each event passes on only a few claims, which keeps the work linear in the ties.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::dated::Limit;
use super::ties::{Graph, Relation, Tie};
use super::{Basis, Bound, Conflict, Edge, Period, Range, Step, StepKind};
use crate::calendar::{Value, days_between};

/// The most ties in a chain.
const LONGEST_CHAIN: u8 = 8;
/// The most claims that an event passes on.
const MOST_PASSED: u8 = 6;
/// The most conflicts kept for an event: the strongest ones.
const MOST_CONFLICTS: usize = 4;
/// A claim with a lower score is not made.
const FAINTEST: f32 = 0.05;

#[derive(Clone, Copy)]
struct Claim {
    node: usize,
    /// For the start and the end.
    limits: [Limit; 2],
    score: f32,
    length: u8,
    /// The tie and the claim from which it follows. A time's own value has none.
    cause: Option<(usize, usize)>,
}

/// The accepted claims that bound a start or an end.
#[derive(Clone, Copy, Default)]
struct Point {
    /// One that gives both sides. It stands as it is: "March" is not trimmed to the days before the note.
    closed: Option<usize>,
    earliest: Option<usize>,
    latest: Option<usize>,
}

impl Point {
    fn sides(self) -> [Option<usize>; 2] {
        [self.closed.or(self.earliest), self.closed.or(self.latest)]
    }
}

#[derive(Clone, Default)]
struct Knowledge {
    points: [Point; 2],
    passed: u8,
    conflicts: Vec<(usize, usize)>,
}

/// What follows from a note's ties.
pub(super) struct Solution<'a> {
    graph: &'a Graph<'a>,
    ties: Vec<Tie>,
    claims: Vec<Claim>,
    known: Vec<Knowledge>,
}

impl<'a> Solution<'a> {
    pub(super) fn new(graph: &'a Graph<'a>, mut ties: Vec<Tie>) -> Self {
        ties.sort_by_key(|tie| tie.to);
        let dates = graph.values.iter().enumerate().filter_map(|(node, value)| match value {
            Some(Value::Date(range)) => {
                Some(Claim { node, limits: [(*range, Basis::Occurred); 2], score: 1.0, length: 0, cause: None })
            }
            _ => None,
        });
        let known = vec![Knowledge::default(); graph.values.len()];
        let mut solution = Self { graph, ties, claims: dates.collect(), known };
        // Positive floats order as their bits do.
        let rank = |claim: &Claim, at| (claim.score.to_bits(), Reverse((claim.length, claim.limits[0].1, at)));
        let mut queue: BinaryHeap<_> = solution.claims.iter().zip(0..).map(|(claim, at)| rank(claim, at)).collect();
        while let Some((_, Reverse((_, _, at)))) = queue.pop() {
            if solution.accept(at) {
                let first_new = solution.claims.len();
                solution.pass_on(at);
                queue.extend((first_new..solution.claims.len()).map(|at| rank(&solution.claims[at], at)));
            }
        }
        solution
    }

    /// Whether the claim fits and adds something.
    fn accept(&mut self, at: usize) -> bool {
        let claim = self.claims[at];
        let clash = (0..2).filter(|&edge| {
            let (old, new) = (self.range(claim.node, edge), claim.limits[edge].0);
            old.precedes(new) || new.precedes(old)
        });
        if let Some(edge) = clash.min_by_key(|&edge| claim.limits[edge].1) {
            // A length only fills in a missing end: it is too rough to dispute a date.
            let is_rough = claim.cause.is_some_and(|(tie, _)| matches!(self.ties[tie].relation, Relation::Lasts(..)));
            let conflicts = &mut self.known[claim.node].conflicts;
            let is_new =
                conflicts.iter().all(|&(other, edge)| self.claims[other].limits[edge].0 != claim.limits[edge].0);
            if !is_rough && is_new && conflicts.len() < MOST_CONFLICTS {
                conflicts.push((at, edge));
            }
            return false;
        }
        let mut adds = false;
        for (edge, (range, basis)) in claim.limits.into_iter().enumerate() {
            let point = &mut self.known[claim.node].points[edge];
            let (slot, width): (_, fn(Range) -> Option<i64>) = match (range.earliest, range.latest) {
                (Some(_), Some(_)) => (&mut point.closed, Range::width),
                _ if point.closed.is_some() => continue,
                (Some(_), None) => (&mut point.earliest, |range| Some(-day_number(range.earliest?.first_day()))),
                (None, Some(_)) => (&mut point.latest, |range| Some(day_number(range.latest?.last_day()))),
                (None, None) => continue,
            };
            let is_closed = range.days().is_some();
            let is_better = slot.map(|old| self.claims[old]).is_none_or(|old| {
                let (new, (old_range, old_basis)) = ((basis, width(range)), old.limits[edge]);
                let blurs = is_closed && (new.1 > width(old_range) || claim.score < old.score / 2.0);
                new < (old_basis, width(old_range)) && !blurs
            });
            if is_better {
                (*slot, adds) = (Some(at), true);
            }
        }
        adds
    }

    fn pass_on(&mut self, at: usize) {
        let claim = self.claims[at];
        let passed = &mut self.known[claim.node].passed;
        if *passed == MOST_PASSED || claim.length == LONGEST_CHAIN {
            return;
        }
        *passed += 1;
        let came_by = claim.cause.map(|(tie, _)| self.ties[tie]);
        let first = self.ties.partition_point(|tie| tie.to < claim.node);
        for (index, tie) in self.ties.iter().enumerate().skip(first).take_while(|(_, tie)| tie.to == claim.node) {
            if came_by.is_some_and(|came_by| came_by.to == tie.from) || claim.score * tie.score < FAINTEST {
                continue;
            }
            if let Some(limits) = follow(tie.relation, claim.limits, tie.to == self.graph.note()) {
                let (score, length) = (claim.score * tie.score, claim.length + 1);
                self.claims.push(Claim { node: tie.from, limits, score, length, cause: Some((index, at)) });
            }
        }
    }

    fn range(&self, node: usize, edge: usize) -> Range {
        let [earliest, latest] = self.known[node].points[edge].sides().map(|at| Some(self.claims[at?].limits[edge].0));
        Range::new(earliest.and_then(|range| range.earliest), latest.and_then(|range| range.latest))
    }

    /// The bounds on an event's start and end.
    pub(super) fn bounds(&self, event: usize) -> [Bound; 2] {
        [0, 1].map(|edge| {
            let mut claims: Vec<usize> = self.known[event].points[edge].sides().into_iter().flatten().collect();
            claims.dedup();
            claims.sort_by_key(|&at| self.claims[at].limits[edge].1);
            let bases = || claims.iter().map(|&at| self.claims[at].limits[edge].1);
            let range = self.range(event, edge);
            let basis = match (bases().min(), bases().max()) {
                _ if bases().any(|basis| basis == Basis::Ongoing) => Basis::Ongoing,
                (Some(firmer), Some(weaker)) if range.days().is_some() && weaker <= Basis::Occurred => firmer,
                (Some(firmer), _) => firmer.max(Basis::Order),
                _ => Basis::Unknown,
            };
            let score = claims.iter().map(|&at| self.claims[at].score).reduce(f32::min).unwrap_or(0.0);
            let is_story = basis <= Basis::Ongoing && claims.first().is_some_and(|&at| self.is_story(at));
            Bound { range, basis, is_story, score, evidence: claims.iter().flat_map(|&at| self.steps(at)).collect() }
        })
    }

    pub(super) fn conflicts(&self, event: usize) -> Vec<Conflict> {
        let conflict = |&(at, edge): &(usize, usize)| {
            let ((range, basis), score) = (self.claims[at].limits[edge], self.claims[at].score);
            Conflict {
                edge: [Edge::Start, Edge::End][edge],
                claim: Bound { range, basis, is_story: self.is_story(at), score, evidence: self.steps(at) },
            }
        };
        self.known[event].conflicts.iter().map(conflict).collect()
    }

    fn is_story(&self, at: usize) -> bool {
        self.claims[at].cause.is_some_and(|(tie, cause)| self.ties[tie].is_story || self.is_story(cause))
    }

    fn steps(&self, mut at: usize) -> Vec<Step> {
        let document = self.graph.document;
        let mut steps = Vec::new();
        while let Some((tie, cause)) = self.claims[at].cause {
            let tie = self.ties[tie];
            let step = |kind, to: usize| Step {
                from: document.entities[tie.from].id.clone(),
                kind,
                to: document.entities.get(to).map(|entity| entity.id.clone()),
                link: tie.link.map(|link| document.relations[link].id.clone()),
                score: tie.score,
            };
            steps.push(match tie.relation {
                Relation::StartsAt => step(StepKind::StartsAt, tie.to),
                Relation::EndsAt => step(StepKind::EndsAt, tie.to),
                Relation::Starts => step(StepKind::Starts, tie.to),
                Relation::Ends => step(StepKind::Ends, tie.to),
                Relation::Within => step(StepKind::Within, tie.to),
                Relation::Contains | Relation::GoingOn | Relation::Holds => step(StepKind::GoingOn, tie.to),
                Relation::Before => step(StepKind::Before, tie.to),
                Relation::Begun => step(StepKind::StartsBy, tie.to),
                Relation::After => step(StepKind::After, tie.to),
                Relation::Lasts(_, time) | Relation::Reaches(_, time) => step(StepKind::Lasts, time),
            });
            if let Relation::Reaches(..) = tie.relation {
                steps.push(Step { link: None, score: 1.0, ..step(StepKind::GoingOn, tie.to) });
            }
            at = cause;
        }
        steps
    }
}

fn day_number(day: jiff::civil::Date) -> i64 {
    days_between(jiff::civil::Date::ZERO, day)
}

/// The limits on an event that stands in `relation` to something with the limits given, if there are any.
fn follow(
    relation: Relation,
    [(start, start_basis), (end, end_basis)]: [Limit; 2],
    is_note: bool,
) -> Option<[Limit; 2]> {
    let from = |period: Option<Period>| Range::new(period, None);
    let until = |period: Option<Period>| Range::new(None, period);
    let order = if is_note || start_basis.min(end_basis) == Basis::NoteDate { Basis::NoteDate } else { Basis::Order };
    let whole = Range::new(start.earliest, end.latest);
    let unless_open = |range: Range, basis| if range.days().is_some() { basis } else { order };
    let starts = |range: Range, basis| {
        [(range, unless_open(range, basis)), (from(range.earliest), unless_open(range, Basis::Ongoing))]
    };
    let ends = |range: Range, basis| {
        [(until(range.latest), unless_open(range, Basis::Ongoing)), (range, unless_open(range, basis))]
    };
    let going_on = |range: Range| {
        let basis = unless_open(range, Basis::Ongoing);
        [(until(range.latest), basis), (from(range.earliest), basis)]
    };
    let limits = match relation {
        Relation::StartsAt => starts(whole, Basis::Stated),
        Relation::EndsAt => ends(whole, Basis::Stated),
        Relation::Starts => [(start, unless_open(start, Basis::Occurred)); 2],
        Relation::Ends => [(end, unless_open(end, Basis::Occurred)); 2],
        Relation::Within => {
            [(whole, if start_basis.min(end_basis) <= Basis::Occurred { Basis::Occurred } else { order }); 2]
        }
        Relation::Contains => going_on(Range::new(end.earliest, start.latest)),
        Relation::GoingOn | Relation::Holds => going_on(whole),
        Relation::Before => [(until(start.latest), order); 2],
        Relation::After => [(from(end.earliest), order); 2],
        Relation::Begun => [(until(end.latest), order), Limit::default()],
        Relation::Reaches(length, _) => [(length.move_range(whole, -1)?, Basis::Duration), going_on(whole)[1]],
        Relation::Lasts(length, _) => match (start_basis, end_basis) {
            (Basis::Stated, _) => [Limit::default(), (length.move_range(start, 1)?, Basis::Duration)],
            (_, Basis::Stated) => [(length.move_range(end, -1)?, Basis::Duration), Limit::default()],
            _ => return None,
        },
    };
    limits.iter().any(|(range, _)| *range != Range::default()).then_some(limits)
}
