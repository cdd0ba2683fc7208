//! A note with no dates, as one story in order.

use std::collections::BTreeSet;

use tlink_time::calendar::Origin;
use tlink_time::dates::{Dated, Offset};

use crate::item::Item;
use crate::order::Position;
use crate::placement::Place;

/// Puts each event that happened and has no place on the calendar on the story's steps.
pub(crate) fn arrange(items: &mut [Item], dated: &[Option<&Dated>]) {
    let step = |item: &Item, dated: &Option<&Dated>| dated.as_ref()?.step.filter(|_| item.bar.is_none());
    let steps =
        Vec::from_iter(BTreeSet::from_iter(items.iter().zip(dated).filter_map(|(item, dated)| step(item, dated))));
    for (item, dated) in items.iter_mut().zip(dated) {
        let at = step(item, dated).and_then(|step| steps.binary_search(&step).ok());
        item.position = at.map(|at| Position { run: 0, steps: [at, at + 1, steps.len()] });
        if at.is_some() {
            (item.place, item.inside, item.score) = (Some(Place::Ordered), None, None);
            item.when = dated.and_then(|own| own.offset).and_then(in_words);
        } else if item.bar.is_none() {
            item.place = None;
        }
    }
}

/// "3 days after the operation", unless the story gives only a bound.
fn in_words(Offset { origin, earliest, latest, .. }: Offset) -> Option<String> {
    let landmark = match origin {
        Origin::Admission => "admission",
        Origin::Surgery => "the operation",
        Origin::Discharge => "discharge",
        Origin::Birth => "birth",
        _ => "presentation",
    };
    let days = i64::midpoint(earliest, latest?);
    let (number, unit) = match days.abs() {
        0 => return Some(format!("at {landmark}")),
        days @ ..60 => (days, "day"),
        days @ ..730 => ((days + 15) / 30, "month"),
        days => (days / 365, "year"),
    };
    let (about, plural) = (if Some(earliest) == latest { "" } else { "about " }, if number == 1 { "" } else { "s" });
    Some(format!("{about}{number} {unit}{plural} {} {landmark}", if days < 0 { "before" } else { "after" }))
}
