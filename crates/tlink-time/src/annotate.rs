//! From a text to its expressions, and from those to a document's entities.

use std::collections::{HashMap, HashSet};

use jiff::civil::Date;
use tlink_document::clinical::{EntityType, TimeClass, TimeModifier, VALUE, iso_day};
use tlink_document::{DateOrder, Document, Entity, Span};
use tlink_syntax::{Analysis, Lexicon, Source};

use crate::calendar::Value;
use crate::grammar::scan;
use crate::meaning::{Expression, Meaning};
use crate::story::{Hints, Resolved, values};
use crate::{dateline, links, order};

/// An entity that covers more expressions than this is matched among the first.
const MOST_COVERED: usize = 8;

/// A time expression in a text.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Timex {
    /// Its place in the text, in code points.
    pub span: Span,
    /// What kind of expression it is.
    pub class: TimeClass,
    /// Its TimeML value. Impossible dates, quantifiers and words such as "postoperative" have none.
    pub value: Option<String>,
    /// How the words qualify the value.
    pub modifier: Option<TimeModifier>,
    /// Whether it could be read either way round, as 3/5/24 can, and nothing showed which is meant.
    pub is_assumed: bool,
    /// For a frequency, TimeML's `freq`: how often in each period of its value, as `3X` or, for days, `3D`.
    pub freq: Option<String>,
    /// For a frequency, TimeML's `quant`: `EVERY` or `EACH`.
    pub quant: Option<&'static str>,
}

/// The time expressions of `text`, in order, with values as seen from `date`, the day on which it was written.
///
/// No two overlap. Without a date, values that need one stay partial (`XXXX-05-03`) or relative (`NOTE-P3W`).
pub fn find(text: &str, date: Option<Date>, order: DateOrder) -> Vec<Timex> {
    analysed(text, |analysis| {
        Times { analysis, expressions: scan(analysis, order, &[]), order: Some(order), date }.all()
    })
}

/// The day on which a note was written: its `date`, or else the `Value` or the words of a DOCTIME entity.
///
/// Words such as `3/5/24` are read month first. [`mark`] and [`resolve`] read them in the order that they are given,
/// and record the result as the entity's `Value`.
pub fn note_date(document: &Document) -> Option<Date> {
    document.day().or_else(|| Some(doctime(document, DateOrder::default())?.1))
}

/// Adds a TIMEX3 with `Class`, `Value` and `Mod` for each expression that overlaps no time or event already there.
/// A frequency also gets `Freq` and `Quant`.
///
/// New ids are `t1`, `t2` and so on, passing over those in use.
pub fn mark(document: &mut Document, order: DateOrder) {
    analysed(&document.text.clone(), |analysis| Times::read(analysis, document, Some(order), None).mark(document));
}

/// Gives `Class`, `Value` and `Mod` to the TIMEX3 entities that lack them, whoever marked them.
///
/// An entity takes the reading of the expression that it overlaps most; one that the rules cannot read is left alone.
/// Values that are there are kept, and serve as anchors. Only a relative value such as `SURGERY+P2D` is replaced, when
/// the text or the document's TLINKs date its anchor.
pub fn resolve(document: &mut Document, order: DateOrder) {
    analysed(&document.text.clone(), |analysis| Times::read(analysis, document, Some(order), None).resolve(document));
}

fn analysed<T>(text: &str, read: impl FnOnce(&Analysis) -> T) -> T {
    read(&Analysis::new(&Source::new(text), Lexicon::english()))
}

/// The time expressions of a note that has been analysed.
pub struct Times<'a> {
    analysis: &'a Analysis<'a>,
    expressions: Vec<Expression>,
    /// `None` if nothing shows it.
    order: Option<DateOrder>,
    date: Option<Date>,
}

impl<'a> Times<'a> {
    /// Finds the expressions, and settles the order of day and month unless it is `stated`.
    ///
    /// A note with no date gets that of its DOCTIME, or else the one that its head labels, or else `fallback`.
    pub fn read(
        analysis: &'a Analysis<'a>,
        document: &mut Document,
        stated: Option<DateOrder>,
        fallback: Option<Date>,
    ) -> Self {
        let scanned = stated.unwrap_or_default();
        let mut times = Self { analysis, expressions: scan(analysis, scanned, &[]), order: stated, date: None };
        times.follow(order::shown(&times.expressions, document.date_order));
        if let Some((at, date)) = doctime(document, times.order.unwrap_or_default())
            .filter(|&(at, _)| document.entities[at].value().is_none())
        {
            document.entities[at].properties.replace(VALUE, date.to_string());
        }
        times.date = document.day().or_else(|| dateline::find(analysis, &times.expressions, fallback)).or(fallback);
        document.date = document.date.take().or(times.date.map(|date| date.to_string()));
        times.follow(times.date.and_then(|date| order::plausible(analysis, &times.expressions, date)));
        times
    }

    /// Takes an order, unless one is settled.
    fn follow(&mut self, order: Option<DateOrder>) {
        if self.order.is_none() && order == Some(DateOrder::DayFirst) {
            self.expressions = scan(self.analysis, DateOrder::DayFirst, &[]);
        }
        self.order = self.order.or(order);
    }

    fn all(&self) -> Vec<Timex> {
        let values = values(self.analysis, &self.expressions, self.date, &Hints::default());
        self.expressions.iter().zip(values).map(|(expression, value)| self.timex(expression, value)).collect()
    }

    /// As [`mark`] does.
    pub fn mark(&self, document: &mut Document) {
        let temporal = document.entities.iter().filter(|entity| entity.clinical_type().is_some());
        let mut is_taken = overlap_test(temporal.flat_map(|entity| entity.spans.iter().copied()).collect());
        let used: HashSet<&str> = document.ids().collect();
        let ids = (1u64..).map(|number| format!("t{number}")).filter(|id| !used.contains(&**id));
        let added =
            Vec::from_iter(self.all().into_iter().filter(|timex| !is_taken(timex.span)).zip(ids).map(|(timex, id)| {
                let mut entity = Entity::new(id, EntityType::Timex.as_str(), [timex.span]);
                describe(&mut entity, timex);
                entity
            }));
        document.entities.extend(added);
    }

    /// As [`resolve`] does.
    pub fn resolve(&self, document: &mut Document) {
        let times = || document.entities.iter().enumerate().filter(|(_, entity)| entity.is(EntityType::Timex));
        if times().all(|(_, entity)| entity.properties.typed::<TimeClass>().is_some() && !lacks_value(entity)) {
            return;
        }
        let (analysis, rescanned) =
            (self.analysis, self.rescan(times().filter_map(|(_, entity)| entity.extent()).collect()));
        let expressions = rescanned.as_ref().unwrap_or(&self.expressions);
        let matches = Vec::from_iter(
            times().filter_map(|(at, entity)| Some((at, self.best_match(expressions, entity.extent()?)?))),
        );

        let (stated_day, mut hints) = (|entity: &Entity| iso_day(entity.value()?), Hints::default());
        hints
            .values
            .extend(matches.iter().filter_map(|&(at, index)| Some((index, stated_day(&document.entities[at])?))));
        let mut found = values(analysis, expressions, self.date, &hints);
        if !document.relations.is_empty() && found.iter().any(|value| value.is_relative) {
            let id = |at: usize| &*document.entities[at].id;
            let days: HashMap<&str, Date> = (matches.iter())
                .filter_map(|&(at, index)| Some((id(at), found[index].period?.as_day()?)))
                .chain(document.entities.iter().filter_map(|entity| Some((&*entity.id, stated_day(entity)?))))
                .collect();
            let read = matches.iter().map(|&(at, index)| (id(at), (index, &expressions[index]))).collect();
            links::add_anchors(&mut hints, document, &analysis.tokens, &days, &read);
            found = values(analysis, expressions, self.date, &hints);
        }

        for (at, index) in matches {
            let (entity, expression) = (&mut document.entities[at], &expressions[index]);
            let mut timex = self.timex(expression, found[index].clone());
            let is_moment = |class| matches!(class, TimeClass::Date | TimeClass::Time);
            match (entity.properties.typed(), expression.meaning.offset()) {
                (Some(TimeClass::Duration), Some(offset)) => timex.value = Some(offset.length.to_string()),
                (Some(class), _) if class != timex.class && !(is_moment(class) && is_moment(timex.class)) => continue,
                _ => {}
            }
            timex.value.take_if(|_| entity.value().is_some() && found[index].period.is_none());
            describe(entity, timex);
        }
    }

    /// The expressions that can be read once someone has vouched for these spans, unless they are all known already.
    fn rescan(&self, marked: Vec<Span>) -> Option<Vec<Expression>> {
        let is_known = |span: &Span| self.expressions.binary_search_by_key(span, |own| self.span(own)).is_ok();
        (!marked.iter().all(is_known)).then(|| {
            let mut is_marked = overlap_test(marked);
            let vouched = Vec::from_iter(self.analysis.tokens.iter().map(|token| is_marked(token.span)));
            scan(self.analysis, self.order.unwrap_or_default(), &vouched)
        })
    }

    fn timex(&self, expression: &Expression, value: Resolved) -> Timex {
        let class = if value.is_length { TimeClass::Duration } else { expression.meaning.class() };
        let is_assumed =
            self.order.is_none() && expression.meaning.named().is_some_and(|named| named.swapped.is_some());
        let (freq, quant) = match &expression.meaning {
            Meaning::Set(repeat) => (Some(repeat.freq.clone()), Some(repeat.quant)),
            _ => (None, None),
        };
        let (span, modifier) = (self.span(expression), expression.modifier);
        Timex { span, class, value: value.text, modifier, is_assumed, freq, quant }
    }

    fn span(&self, expression: &Expression) -> Span {
        Span::new(
            self.analysis.tokens[expression.tokens.start].span.begin,
            self.analysis.tokens[expression.tokens.end - 1].span.end,
        )
    }

    /// The expression that shares the most with `marked`; of equals, the first.
    fn best_match(&self, expressions: &[Expression], marked: Span) -> Option<usize> {
        let first = expressions.partition_point(|expression| self.span(expression).end <= marked.begin);
        let spans = (first..expressions.len()).map(|index| (index, self.span(&expressions[index])));
        let shared = |span: Span| span.end.min(marked.end).saturating_sub(span.begin.max(marked.begin));
        let covered = spans.take(MOST_COVERED).take_while(|(_, span)| span.overlaps(marked));
        covered.min_by_key(|&(_, span)| std::cmp::Reverse(shared(span))).map(|(index, _)| index)
    }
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

fn lacks_value(entity: &Entity) -> bool {
    entity.value().is_none_or(|value| matches!(Value::parse(value), Some(Value::Relative(..))))
}

/// Fills in what the entity lacks.
fn describe(entity: &mut Entity, timex: Timex) {
    entity.properties.fill(timex.class);
    if let Some(value) = timex.value.filter(|_| lacks_value(entity)) {
        entity.properties.replace(VALUE, value);
        // They count within this value, so they are not added to one that came with the input.
        for (name, part) in [("Freq", timex.freq.as_deref()), ("Quant", timex.quant)] {
            if let Some(part) = part.filter(|_| !entity.properties.states(name)) {
                entity.properties.replace(name, part);
            }
        }
        timex.modifier.into_iter().for_each(|modifier| entity.properties.fill(modifier));
        timex.is_assumed.then_some(DateOrder::MonthFirst).into_iter().for_each(|order| entity.properties.fill(order));
    }
}

/// The first DOCTIME entity, with the day that its words give.
fn doctime(document: &Document, order: DateOrder) -> Option<(usize, Date)> {
    let at = document.entities.iter().position(|entity| entity.is(EntityType::DocTime))?;
    let words = document.index().words(&document.entities[at].spans)?;
    Some((at, find(&words, None, order).iter().find_map(|timex| iso_day(timex.value.as_deref()?))?))
}
