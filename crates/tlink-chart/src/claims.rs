//! From statements to what they claim: pasted text counts once, and dates that agree are one claim.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

use jiff::civil::Date;
use tlink_document::clinical::Flag;
use tlink_time::calendar::days_between;
use tlink_time::dates::{Basis, Edge, Range, sighting};

use crate::episodes::Statement;
use crate::{Mention, Sighting};

/// How many earlier statements with its dating a sentence is compared with, and how many claims a date.
const COMPARED: usize = 200;
/// In days, how far a date that was counted back from a note may be out, for each such span that it was counted over.
const ROUGH: (i64, i64) = (4, 30);

/// A start or an end, with all the statements that agree on it.
#[derive(Clone, Debug)]
pub(crate) struct Claim {
    /// The finest of them.
    pub best: Sighting,
    pub days: (Date, Date),
    /// The notes that say so, each in words of its own.
    pub notes: BTreeSet<String>,
    /// The date of the first of those.
    pub told: Option<Date>,
    pub is_correction: bool,
    pub is_restart: bool,
    /// The claims that it outweighed.
    pub beaten: Vec<Sighting>,
}

/// What one concept's statements claim.
#[derive(Default)]
pub(crate) struct Claims {
    pub starts: Vec<Claim>,
    pub ends: Vec<Claim>,
    /// When it was going on, and the mention that says so.
    pub seen: Vec<(Sighting, Mention)>,
    /// The mentions that give no date, each with any bound.
    pub undated: Vec<Sighting>,
    /// The starts that were only planned, in order.
    pub orders: Vec<Sighting>,
}

impl Claims {
    /// With `is_brief`, to be going on at a stated date is to occur then.
    pub fn new(statements: Vec<Statement>, is_brief: bool) -> Self {
        let (mut claims, mut dated) = (Self::default(), [Vec::new(), Vec::new()]);
        let mentions = unpasted(statements).into_iter().flat_map(|own| {
            let last = own.last.filter(|last| last.note != own.first.note).map(|last| *last);
            [own.first].into_iter().chain(last)
        });
        for mention in mentions {
            let ([start, end], sight) =
                (mention.limits, |edge, range, basis| Sighting::new(&mention, edge, range, basis));
            if mention.is_order() {
                claims.orders.push(sight(Edge::Start, start.0, start.1));
                continue;
            }
            let [first, last] = [Edge::Start, Edge::End].map(|edge| sighting(edge, start, end));
            let is_note_day = |range: Range| mention.note_date.is_some_and(|today| range == today.into());
            let is_start = |&(range, basis): &(Range, Basis)| {
                basis <= Basis::Occurred
                    || mention.is(Flag::Restart) && mention.is(Flag::Dated)
                    || is_brief && (mention.is(Flag::Dated) || !is_note_day(range))
            };
            let starts = first.filter(is_start);
            dated[0].extend(starts.map(|(range, basis)| {
                (
                    sight(Edge::Start, range, if basis == Basis::Ongoing && !is_brief { Basis::Stated } else { basis }),
                    mention.clone(),
                )
            }));
            let ends = last.filter(|&(range, basis)| basis <= Basis::Duration && !mention.is_ahead(range));
            dated[1].extend(ends.map(|(range, basis)| (sight(Edge::End, range, basis), mention.clone())));
            // A course that is due to end later is only known to have reached the note's date.
            let today = mention.note_date.map(|today| (today.into(), Basis::Ongoing));
            let going_on =
                [first, last.map(|own| today.filter(|_| mention.is_ahead(own.0)).unwrap_or(own))].into_iter().flatten();
            let mut going_on = Vec::from_iter(going_on.filter(|own| {
                own.1 >= Basis::Ongoing && [starts, ends].iter().all(|other| other.is_none_or(|other| other.0 != own.0))
            }));
            going_on.dedup();
            if starts.is_none() && ends.is_none() && going_on.is_empty() {
                claims.undated.push(Sighting { date: None, ..sight(Edge::Start, start.0, start.1) });
            }
            claims
                .seen
                .extend(going_on.into_iter().map(|(range, basis)| (sight(Edge::End, range, basis), mention.clone())));
        }
        [claims.starts, claims.ends] = dated.map(agree);
        claims.orders.sort_by_key(|own| own.range.days());
        claims.seen.sort_by_cached_key(|(own, _)| (own.range.days(), own.note.clone(), own.span));
        claims
    }
}

/// The statements that no earlier note has in nearly the same words.
fn unpasted(mut statements: Vec<Statement>) -> Vec<Statement> {
    statements.sort_by(|a, b| {
        a.first.rank().cmp(&b.first.rank()).then_with(|| a.first.context.fingerprint.cmp(&b.first.context.fingerprint))
    });
    let (mut kept, mut by_dating) = (Vec::<Statement>::new(), HashMap::<String, Vec<usize>>::new());
    for statement in statements {
        let (own, earlier) = (&statement.first, by_dating.entry(statement.first.context.dating().into()).or_default());
        let is_source = |&&at: &&usize| kept[at].first.note != own.note && kept[at].first.context.is_like(&own.context);
        match earlier.iter().rev().take(COMPARED).find(is_source) {
            Some(&source) => kept[source].absorb(statement),
            None => {
                earlier.push(kept.len());
                kept.push(statement);
            }
        }
    }
    kept
}

/// Merges the dates that agree, into claims in order. A coarse date backs every finer one within it.
fn agree(mut dated: Vec<(Sighting, Mention)>) -> Vec<Claim> {
    // In days, how far it may be out.
    let slack = |own: &Sighting, mention: &Mention| {
        let ago = own.range.days().zip(mention.note_date).map_or(0, |(days, today)| days_between(days.1, today));
        if mention.is(Flag::Relative) && ago > 1 { ROUGH.0 + ROUGH.0 * ago / ROUGH.1 } else { 0 }
    };
    dated.sort_by_cached_key(|(own, mention)| {
        (
            own.range.width().unwrap_or(0) + 2 * slack(own, mention),
            !mention.is(Flag::Correction),
            own.basis,
            mention.is_story,
            Reverse(mention.note_date.is_some()),
            mention.note_date,
        )
    });
    let mut claims: Vec<Claim> = Vec::new();
    for (own, mention) in dated {
        let (Some(days), slack) = (own.range.days(), slack(&own, &mention)) else { continue };
        let place = claims.partition_point(|claim| claim.days < days);
        let near = place.saturating_sub(COMPARED)..claims.len().min(place + COMPARED);
        let agrees = |&at: &usize| {
            days_between(claims[at].days.1, days.0) <= slack
                && days_between(days.1, claims[at].days.0) <= slack
                && !mention.is_ahead(claims[at].best.range)
        };
        let mut backed = Vec::from_iter(near.filter(agrees));
        if backed.is_empty() {
            claims.insert(
                place,
                Claim {
                    best: own,
                    days,
                    notes: BTreeSet::new(),
                    told: None,
                    is_correction: false,
                    is_restart: false,
                    beaten: Vec::new(),
                },
            );
            backed.push(place);
        }
        for &at in &backed {
            let claim = &mut claims[at];
            claim.notes.insert(mention.note.clone());
            claim.told = claim.told.into_iter().chain(mention.note_date).min();
            claim.is_correction |= mention.is(Flag::Correction) && backed.len() == 1;
            claim.is_restart |= mention.is(Flag::Restart) && backed.len() == 1;
        }
    }
    claims
}

impl Claim {
    /// The days from it to the first note that tells of it.
    pub fn delay(&self) -> i64 {
        self.told.map_or(i64::MAX, |told| days_between(self.days.1, told).max(0))
    }

    /// A correction wins, then more notes, then what the note states itself, and then the note that was nearer the time.
    fn weight(&self) -> impl Ord {
        (self.is_correction, self.notes.len(), !self.best.is_story, Reverse(self.delay()))
    }

    /// Keeps the weightier of two that cannot both be true.
    pub fn contest(&mut self, mut other: Self) {
        if other.weight() > self.weight() {
            std::mem::swap(self, &mut other);
        }
        self.beaten.push(other.best);
        self.beaten.append(&mut other.beaten);
    }
}
