//! Where each event stands in its note's story, with or without a calendar: its days from a landmark, and its step.

use tlink_document::clinical::{DocTimeRel, Flag, Placement, Section, Standing};

use super::ties::Graph;
use super::{Basis, Dated, Offset};
use crate::calendar::{Origin, Value, days_between};

/// For each time that counts from a landmark, where it lies.
fn offsets(graph: &Graph, order: &[usize]) -> Vec<(Option<Offset>, Offset)> {
    let mut reached = Offset { origin: Origin::Presentation, earliest: 0, latest: Some(0) };
    let mut all = vec![(None, reached); graph.note()];
    for &node in order {
        let mut own = None;
        if let Some(Value::Relative(origin, sign, length)) = graph.values[node]
            && let Some((fewest, most)) = length.days()
        {
            let from = match origin {
                Origin::Earlier => reached,
                Origin::Start => Offset { origin: reached.origin, earliest: 0, latest: Some(0) },
                Origin::Note => Offset { origin: Origin::Presentation, earliest: 0, latest: Some(0) },
                _ => Offset { origin, earliest: 0, latest: Some(0) },
            };
            let (low, high) = if sign < 0 { (-most, -fewest) } else { (fewest, most) };
            own =
                Some(Offset { earliest: from.earliest + low, latest: from.latest.map(|latest| latest + high), ..from });
            // A look back leaves the story where it was.
            reached = own.filter(|_| sign > 0 && origin != Origin::Birth).unwrap_or(reached);
        }
        all[node] = (own, reached);
    }
    all
}

/// Gives the events that have no date their offsets, and those that happened their steps.
pub(super) fn place(graph: &Graph, events: &mut [Dated]) {
    let entities = &graph.document.entities;
    let mut order = Vec::from_iter(0..entities.len());
    order.sort_by_key(|&node| entities[node].extent());
    let (offsets, mut ranks) = (offsets(graph, &order), vec![0; entities.len()]);
    order.iter().enumerate().for_each(|(rank, &node)| ranks[node] = rank);
    let has_calendar = graph.today.is_some() || graph.values.iter().any(|value| matches!(value, Some(Value::Date(_))));
    let first_time =
        order.iter().position(|&node| offsets[node].0.is_some_and(|own| own.earliest > 0)).unwrap_or(order.len());

    for event in events.iter_mut().filter(|event| event.when().is_none()) {
        let (reached, anchors) = (offsets[event.entity].1, &graph.anchors[event.entity]);
        let anchored = anchors.iter().find_map(|anchor| {
            let time = graph.node(anchor.to.as_deref()).filter(|&time| time < graph.note())?;
            match (graph.values[time]?, anchor.how) {
                (Value::Length(length), Placement::Starts) => {
                    let (until, (fewest, most)) = (
                        graph.node(anchor.until.as_deref()).and_then(|until| offsets.get(until)?.0).unwrap_or(reached),
                        length.days()?,
                    );
                    Some(Offset {
                        earliest: until.earliest - most,
                        latest: until.latest.map(|latest| latest - fewest),
                        ..until
                    })
                }
                (_, Placement::At | Placement::Starts | Placement::Ends | Placement::GoingOn) => offsets[time].0,
                (_, Placement::After) => offsets[time].0.map(|own| Offset { latest: None, ..own }),
                _ => None,
            }
        });
        let is_told = !has_calendar && event.standing == Standing::Happened && !is_background(graph, event);
        let is_opening = ranks[event.entity] < first_time
            && anchors.iter().any(|anchor| anchor.to.is_none() && anchor.how == Placement::GoingOn)
            || entities[event.entity].is_flagged(Flag::Opening);
        event.offset =
            anchored.or(is_told.then_some(Offset { latest: reached.latest.filter(|_| is_opening), ..reached }));
    }
    number_steps(graph, events, &ranks);
}

/// Whether the note tells of it only as history.
fn is_background(graph: &Graph, event: &Dated) -> bool {
    let entity = &graph.document.entities[event.entity];
    matches!(entity.properties.typed(), Some(Section::PastHistory | Section::SocialHistory))
        || entity.is_flagged(Flag::Background)
        || entity.properties.typed() == Some(DocTimeRel::BeforeOverlap)
            && event.start.basis == Basis::Ongoing
            && graph.today.is_some()
}

/// The story's clock stands still between its times, so an event with none of its own follows the one told before it.
/// Only a date, a count backwards or a history puts an event ahead of what was told earlier.
fn number_steps(graph: &Graph, events: &mut [Dated], ranks: &[usize]) {
    const HISTORY: i64 = i64::MIN / 4;
    let mut told = Vec::from_iter((0..events.len()).filter(|&at| events[at].standing == Standing::Happened));
    told.sort_by_key(|&at| ranks[events[at].entity]);
    let number = |day| days_between(jiff::civil::Date::ZERO, day);
    let days = |event: &Dated| event.when()?.days().map(|(first, last)| (number(first), number(last)));
    let start = told
        .iter()
        .find_map(|&at| days(&events[at]).filter(|_| !is_background(graph, &events[at])))
        .map_or(0, |own| own.0);
    let (mut clock, mut zero, mut keys) = (start, (Origin::Presentation, start), Vec::<(i64, usize, usize)>::new());
    let mut last = (None, start);
    for &at in &told {
        let (event, entity) = (&events[at], &graph.document.entities[events[at].entity]);
        let is_background = is_background(graph, event);
        let counted =
            event.offset.filter(|_| entity.is_flagged(Flag::Dated)).and_then(|Offset { origin, earliest, latest }| {
                // A new landmark lies where the story is.
                zero = if origin == zero.0 || earliest < 0 || origin == Origin::Birth { zero } else { (origin, clock) };
                match latest? {
                    _ if origin == Origin::Birth => {
                        (is_background || entity.is_flagged(Flag::Opening)).then_some(HISTORY + earliest)
                    }
                    latest if latest < 0 => Some(zero.1 + i64::midpoint(earliest, latest)),
                    _ => Some(clock.max(zero.1 + earliest)),
                }
            });
        let own = days(event).map(|(first, last)| clock.clamp(first, last.max(first))).or(counted);
        let sentence = entity.context.as_ref().and_then(|own| own.fingerprint.rsplit('-').next());
        let is_flashback =
            sentence.is_some() && sentence == last.0 && last.1 > HISTORY / 2 && !entity.is_flagged(Flag::Opening);
        let key = own.unwrap_or(if is_background {
            HISTORY
        } else if is_flashback {
            last.1
        } else {
            clock
        });
        (clock, last) = (if is_background { clock } else { clock.max(key) }, (sentence, key));
        keys.push((key, keys.len(), at));
    }
    keys.sort_unstable();
    (1..).zip(keys).for_each(|(step, own)| events[own.2].step = Some(step));
}
