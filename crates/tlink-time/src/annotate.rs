//! The public calls: from a text to its expressions, and from those to a document's entities.

use std::collections::{HashMap, HashSet};

use jiff::civil::Date;
use tlink_document::{Document, Entity, Span};

use crate::grammar::scan;
use crate::meaning::{Expression, is_relative};
use crate::point::Point;
use crate::story::{Hints, Value, values};
use crate::tokens::{Token, tokenize};
use crate::{Class, DateOrder, Timex, links};

const TIMEX: &str = "TIMEX3";
const DOCTIME: &str = "DOCTIME";
/// The types of entity that a new TIMEX3 may not overlap.
const TEMPORAL: [&str; 4] = [TIMEX, DOCTIME, "SECTIONTIME", "EVENT"];
/// An entity that covers more expressions than this is matched among the first.
const MOST_COVERED: usize = 8;

/// The time expressions of `text`, in order, with values as seen from `date`, the day on which it was written.
///
/// No two overlap. Without a date, values that need one stay partial (`XXXX-05-03`) or relative (`NOTE-P3W`).
pub fn find(text: &str, date: Option<Date>, order: DateOrder) -> Vec<Timex> {
    let lower = text.to_ascii_lowercase();
    let tokens = tokenize(text, &lower);
    let expressions = scan(&tokens, order);
    let values = values(&tokens, &expressions, date, &Hints::default());
    expressions.iter().zip(values).map(|(expression, value)| timex(&tokens, expression, value)).collect()
}

/// The day on which a note was written: its `date`, or else the `Value` or the words of a DOCTIME entity.
///
/// Words such as `3/5/24` are read month first. [`mark`] and [`resolve`] read them in the order that they are given,
/// and record the result as the entity's `Value`.
pub fn note_date(document: &Document) -> Option<Date> {
    date_in_order(document, DateOrder::default())
}

/// Adds a TIMEX3 with `Class`, `Value` and `Mod` for each expression that overlaps no time or event already there.
///
/// New ids are `t1`, `t2` and so on, passing over those in use.
pub fn mark(document: &mut Document, order: DateOrder) {
    let date = settle_date(document, order);
    let temporal = document.entities.iter().filter(|entity| TEMPORAL.contains(&&*entity.kind));
    let mut is_taken = overlap_test(temporal.flat_map(|entity| entity.spans.iter().copied()).collect());
    let used: HashSet<&str> = (document.entities.iter().map(|entity| &*entity.id))
        .chain(document.relations.iter().map(|relation| &*relation.id))
        .chain(document.groups.iter().map(|group| &*group.id))
        .collect();
    let ids = (1u64..).map(|number| format!("t{number}")).filter(|id| !used.contains(&**id));
    let found = find(&document.text, date, order).into_iter().filter(|timex| !is_taken(timex.span));
    let added: Vec<Entity> = (found.zip(ids))
        .map(|(timex, id)| {
            let mut entity = Entity::new(id, TIMEX, [timex.span]);
            describe(&mut entity, timex);
            entity
        })
        .collect();
    document.entities.extend(added);
}

/// Gives `Class`, `Value` and `Mod` to the TIMEX3 entities that lack them, whoever marked them.
///
/// An entity takes the reading of the expression that it overlaps most; one that the rules cannot read is left alone.
/// Values that are there are kept, and serve as anchors. Only a relative value such as `SURGERY+P2D` is replaced, when
/// the text or the document's TLINKs date its anchor.
pub fn resolve(document: &mut Document, order: DateOrder) {
    let date = settle_date(document, order);
    let times = || document.entities.iter().enumerate().filter(|(_, entity)| entity.kind == TIMEX);
    if times().all(|(_, entity)| stated(entity, "Class").is_some() && !lacks_value(entity)) {
        return;
    }
    let lower = document.text.to_ascii_lowercase();
    let mut tokens = tokenize(&document.text, &lower);
    let mut is_marked = overlap_test(times().filter_map(|(_, entity)| entity.extent()).collect());
    tokens.iter_mut().for_each(|token| token.vouched = is_marked(token.span));
    let expressions = scan(&tokens, order);
    let matches: Vec<(usize, usize)> =
        times().filter_map(|(at, entity)| Some((at, best_match(&tokens, &expressions, entity.extent()?)?))).collect();

    let stated_day = |entity: &Entity| Point::day_of_value(stated(entity, "Value")?);
    let mut hints = Hints::default();
    hints.values.extend(matches.iter().filter_map(|&(at, index)| Some((index, stated_day(&document.entities[at])?))));
    let mut found = values(&tokens, &expressions, date, &hints);
    if !document.relations.is_empty() && found.iter().any(|value| value.text.as_deref().is_some_and(is_relative)) {
        let id = |at: usize| &*document.entities[at].id;
        let days: HashMap<&str, Date> = (matches.iter())
            .filter_map(|&(at, index)| Some((id(at), found[index].point?.as_day()?)))
            .chain(document.entities.iter().filter_map(|entity| Some((&*entity.id, stated_day(entity)?))))
            .collect();
        let read = matches.iter().map(|&(at, index)| (id(at), (index, &expressions[index]))).collect();
        links::add_anchors(&mut hints, document, &tokens, &days, &read);
        found = values(&tokens, &expressions, date, &hints);
    }

    for (at, index) in matches {
        let (entity, expression) = (&mut document.entities[at], &expressions[index]);
        let mut timex = timex(&tokens, expression, found[index].clone());
        let is_moment = |class: &str| class == Class::Date.as_str() || class == Class::Time.as_str();
        match (stated(entity, "Class"), expression.meaning.offset()) {
            (Some(class), Some(offset)) if class == Class::Duration.as_str() => {
                timex.value = Some(offset.length.to_string())
            }
            (Some(class), _)
                if class != timex.class.as_str() && !(is_moment(class) && is_moment(timex.class.as_str())) =>
            {
                continue;
            }
            _ => {}
        }
        if stated(entity, "Value").is_some() && found[index].point.is_none() {
            timex.value = None;
        }
        describe(entity, timex);
    }
}

fn timex(tokens: &[Token], expression: &Expression, value: Value) -> Timex {
    let class = expression.meaning.class();
    Timex { span: span(tokens, expression), class, value: value.text, modifier: expression.modifier }
}

fn span(tokens: &[Token], expression: &Expression) -> Span {
    Span::new(tokens[expression.tokens.start].span.begin, tokens[expression.tokens.end - 1].span.end)
}

/// The expression that shares the most with `marked`; of equals, the first.
fn best_match(tokens: &[Token], expressions: &[Expression], marked: Span) -> Option<usize> {
    let first = expressions.partition_point(|expression| span(tokens, expression).end <= marked.begin);
    let spans = (first..expressions.len()).map(|index| (index, span(tokens, &expressions[index])));
    let shared = |span: Span| span.end.min(marked.end).saturating_sub(span.begin.max(marked.begin));
    let covered = spans.take(MOST_COVERED).take_while(|(_, span)| span.overlaps(marked));
    covered.min_by_key(|&(_, span)| std::cmp::Reverse(shared(span))).map(|(index, _)| index)
}

/// A test of whether a span overlaps any of `spans`, to be asked of spans in order.
fn overlap_test(mut spans: Vec<Span>) -> impl FnMut(Span) -> bool {
    spans.sort_unstable();
    let mut spans = spans.into_iter().peekable();
    let mut reach = 0;
    move |asked| {
        while let Some(span) = spans.next_if(|span| span.begin < asked.end) {
            reach = reach.max(span.end);
        }
        reach > asked.begin
    }
}

/// A property, unless it is an empty field as Anafora writes them.
fn stated<'a>(entity: &'a Entity, name: &str) -> Option<&'a str> {
    entity.properties.get(name).filter(|value| !value.is_empty())
}

fn lacks_value(entity: &Entity) -> bool {
    stated(entity, "Value").is_none_or(is_relative)
}

fn set(entity: &mut Entity, name: &str, value: &str) {
    entity.properties.retain(|key, _| key != name);
    entity.properties.push(name, value);
}

/// Fills in what the entity lacks.
fn describe(entity: &mut Entity, timex: Timex) {
    if stated(entity, "Class").is_none() {
        set(entity, "Class", timex.class.as_str());
    }
    if let Some(value) = timex.value.filter(|_| lacks_value(entity)) {
        set(entity, "Value", &value);
        if let Some(modifier) = timex.modifier.filter(|_| stated(entity, "Mod").is_none()) {
            set(entity, "Mod", modifier.as_str());
        }
    }
}

fn date_in_order(document: &Document, order: DateOrder) -> Option<Date> {
    let given = document.date.as_deref().and_then(Point::day_of_value);
    given.or_else(|| doctime(document, order).map(|(_, date)| date))
}

/// The first DOCTIME entity, with its day.
fn doctime(document: &Document, order: DateOrder) -> Option<(usize, Date)> {
    let at = document.entities.iter().position(|entity| entity.kind == DOCTIME)?;
    let entity = &document.entities[at];
    let date = stated(entity, "Value").and_then(Point::day_of_value).or_else(|| {
        let words = document.index().words(&entity.spans)?;
        find(&words, None, order).iter().find_map(|timex| Point::day_of_value(timex.value.as_deref()?))
    });
    Some((at, date?))
}

/// The note's date, after recording how a DOCTIME with no value was read, so that later steps agree.
fn settle_date(document: &mut Document, order: DateOrder) -> Option<Date> {
    if let Some((at, date)) = doctime(document, order)
        && stated(&document.entities[at], "Value").is_none()
    {
        set(&mut document.entities[at], "Value", &date.to_string());
    }
    date_in_order(document, order)
}
