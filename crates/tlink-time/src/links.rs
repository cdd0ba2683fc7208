//! Finds anchors through a document's links, for expressions that the text alone leaves relative.

use std::collections::HashMap;

use jiff::civil::Date;
use tlink_document::Document;
use tlink_document::clinical::LinkLabel;

use tlink_syntax::Token;

use crate::landmarks::landmark;
use crate::meaning::{Anchor, Expression};
use crate::story::Hints;

/// A day on which all the evidence agrees, or `None` once two days have been offered.
type Agreed<K> = HashMap<K, Option<Date>>;

fn offer<K: std::hash::Hash + Eq>(agreed: &mut Agreed<K>, key: K, date: Date) {
    agreed.entry(key).and_modify(|known| *known = known.filter(|&known| known == date)).or_insert(Some(date));
}

/// Adds to `hints` what the TLINKs say. `days` has the known day of each TIMEX3, and `read` its expression, by id.
pub(crate) fn add_anchors(
    hints: &mut Hints,
    document: &Document,
    tokens: &[Token],
    days: &HashMap<&str, Date>,
    read: &HashMap<&str, (usize, &Expression)>,
) {
    let links = || document.relations.iter();
    // Each pair is a time and an event that falls in it.
    let placed: Vec<(&str, &str)> = links()
        .flat_map(|link| {
            let (forward, backward) = ((&*link.source, &*link.target), (&*link.target, &*link.source));
            match link.clinical_label() {
                Some(LinkLabel::Contains) => [Some(forward), None],
                Some(LinkLabel::BeginsOn) => [Some(backward), None],
                Some(LinkLabel::Simultaneous | LinkLabel::Overlap) => [Some(forward), Some(backward)],
                _ => [None, None],
            }
        })
        .flatten()
        .collect();

    let mut dated: Agreed<&str> = days.iter().map(|(&id, &day)| (id, Some(day))).collect();
    for (time, event) in &placed {
        if let Some(&day) = days.get(time).filter(|_| !days.contains_key(event)) {
            offer(&mut dated, event, day);
        }
    }
    let day = |id: &str| dated.get(id).copied().flatten();

    for event in document.entities.iter().filter(|entity| entity.is_event()) {
        let (Some(day), Some(span)) = (day(&event.id), event.extent()) else { continue };
        // The head of a phrase is its last word.
        let head = tokens.partition_point(|token| token.span.begin < span.end).checked_sub(1);
        hints.landmarks.extend(head.filter(|&head| landmark(&tokens[head]).is_some()).map(|head| (head, day)));
    }

    // "Two days later" counts from what is linked as before it, or before an event that it holds.
    let mut neighbours: Agreed<(&str, i8)> = HashMap::new();
    for link in links().filter(|link| link.clinical_label() == Some(LinkLabel::Before)) {
        for (near, far, sign) in [(&link.target, &link.source, 1), (&link.source, &link.target, -1)] {
            if let Some(day) = day(far) {
                offer(&mut neighbours, (near, sign), day);
            }
        }
    }
    let mut anchors: Agreed<usize> = HashMap::new();
    for (time, held) in read.keys().map(|&id| (id, id)).chain(placed) {
        if let Some(&(index, expression)) = read.get(time)
            && let Some(offset) = expression.meaning.offset().filter(|offset| matches!(offset.anchor, Anchor::Earlier))
            && offset.length.days() != Some((0, 0))
        {
            match neighbours.get(&(held, offset.sign)) {
                Some(&Some(day)) => offer(&mut anchors, index, day),
                Some(None) => drop(anchors.insert(index, None)),
                None => {}
            }
        }
    }
    hints.anchors.extend(anchors.into_iter().filter_map(|(index, day)| Some((index, day?))));
}
