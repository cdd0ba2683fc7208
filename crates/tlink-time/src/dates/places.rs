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
fn number_steps(graph: &Graph, events: &mut [Dated], ranks: &[usize]) {
    let mut told = Vec::from_iter((0..events.len()).filter(|&at| events[at].standing == Standing::Happened));
    told.sort_by_key(|&at| ranks[events[at].entity]);
    let day = |event: &Dated| {
        event
            .when()?
            .days()
            .map(|(first, last)| days_between(jiff::civil::Date::ZERO, first) + days_between(first, last) / 2)
    };
    let start =
        told.iter().find_map(|&at| day(&events[at]).filter(|_| !is_background(graph, &events[at]))).unwrap_or(0);
    let (mut clock, mut zero, mut keys) = (start, (Origin::Presentation, start), Vec::new());
    for &at in &told {
        let event = &events[at];
        let offset = event.offset.and_then(|own| Some((own.origin, i64::midpoint(own.earliest, own.latest?))));
        let own = day(event).or(offset.map(|(origin, days)| {
            // A new landmark lies where the story is.
            zero = if origin == zero.0 || days < 0 || origin == Origin::Birth { zero } else { (origin, clock) };
            if origin == Origin::Birth { i64::MIN / 2 + days } else { zero.1 + days }
        }));
        let is_background = is_background(graph, event);
        clock = own.filter(|_| !is_background).map_or(clock, |own| own.max(clock));
        let sentence =
            graph.document.entities[event.entity].context.as_ref().and_then(|own| own.fingerprint.rsplit('-').next());
        keys.push((own.unwrap_or(if is_background { i64::MIN / 4 } else { clock }), keys.len(), sentence, at));
    }
    keys.sort_unstable();
    for (step, together) in (1..).zip(keys.chunk_by(|a, b| a.0 == b.0 && a.2.is_some() && a.2 == b.2)) {
        together.iter().for_each(|own| events[own.3].step = Some(step));
    }
}
