//! One document as the page holds it: its text, and its events with their dates and evidence.

use std::collections::{HashMap, HashSet};

use jiff::civil::Date;
use serde::Serialize;
use tlink_chart::Episodes;
use tlink_document::clinical::{Context, DOSE, Flag, Kind, Property, RESULT, Section};
use tlink_document::{Document, Entity};
use tlink_syntax::Source;
use tlink_time::dates::{Basis, Dated, Edge, Period, Range, Standing, Step, date_events};

use crate::item::{Bar, Conflict, Item, Statement};
use crate::passage::{Mark, Passages};
use crate::{links, placement, story, wording};

#[derive(Serialize)]
pub(crate) struct Note {
    id: String,
    day: Option<i64>,
    date: Option<String>,
    text: String,
    /// In reading order.
    items: Vec<Item>,
    links: Vec<Statement>,
    /// Sets of links that cannot all be true, by their positions.
    contradictions: Vec<Vec<usize>>,
    /// For each event that happened: the key of a history, its position among the items, and its date.
    #[serde(skip)]
    pub named: Vec<(String, usize, Option<Range>)>,
}

/// The sentences of a patient's earlier notes, by the words that date them.
#[derive(Default)]
pub(crate) struct Pasted(HashMap<String, Vec<Context>>);

impl Pasted {
    /// A list of current drugs speaks of its own note's day, pasted or not.
    fn has(&self, event: &Entity) -> bool {
        let context = event.context.as_ref().filter(|_| !event.is_flagged(Flag::Listed));
        context.is_some_and(|own| {
            self.0.get(own.dating()).into_iter().flatten().rev().take(COMPARED).any(|other| other.is_like(own))
        })
    }
}

/// How many earlier sentences one is compared with.
const COMPARED: usize = 500;

impl Note {
    pub fn new(document: &Document, written: Option<Date>, has_terms: bool, pasted: &mut Pasted) -> Self {
        let dated = HashMap::<_, _>::from_iter(date_events(document).into_iter().map(|event| (event.entity, event)));
        let linked = HashSet::<_>::from_iter(document.relations.iter().flat_map(|link| [&link.source, &link.target]));
        let is_shown = |entity: &Entity| entity.is_time() || linked.contains(&entity.id);
        let entities = document.entities.iter().enumerate().map(|(index, entity)| (entity, dated.get(&index)));
        let mut entities = Vec::from_iter(entities.filter(|(entity, dated)| dated.is_some() || is_shown(entity)));
        // Verbs of reporting get no row.
        entities.retain(|(own, _)| own.properties.typed() != Some(Kind::Other) || own.concepts().next().is_some());
        entities.sort_by_key(|(entity, _)| entity.extent());

        let marks = entities.iter().flat_map(|(entity, dated)| {
            entity.spans.iter().map(|&span| (span, if dated.is_some() { Mark::Event } else { Mark::Time }))
        });
        let source = Source::new(&document.text);
        let passages = Passages::new(&document.text, &source, marks);
        let by_id = HashMap::<_, _>::from_iter(entities.iter().map(|(entity, _)| entity.id.as_str()).zip(0..));
        let relations = document.relations.iter().filter_map(|relation| {
            Some((relation, *by_id.get(relation.source.as_str())?, *by_id.get(relation.target.as_str())?))
        });
        let (relations, links): (Vec<_>, Vec<_>) = relations
            .zip(0..)
            .map(|((relation, from, to), link)| {
                let verb = wording::verb(&relation.label);
                (relation, Statement { from, verb, to: Some(to), link: Some(link), score: relation.score })
            })
            .unzip();
        let links_by_id = relations.iter().map(|relation| relation.id.as_str()).zip(0..).collect();
        let names = Names { items: by_id, links: links_by_id };

        let item = |&(entity, dated): &(&Entity, Option<&Dated>)| match dated {
            Some(dated) => event(entity, dated, written, &passages, &names),
            None => time(entity, &passages),
        };
        let mut items = Vec::from_iter(entities.iter().map(item));
        let contradictions = links::arrange(&mut items, &relations, &links);
        if written.is_none() {
            story::arrange(&mut items, &Vec::from_iter(entities.iter().map(|own| own.1)));
        }
        let mut named = Vec::new();
        for (at, &(entity, dated)) in entities.iter().enumerate() {
            items[at].pasted = pasted.has(entity);
            let Some(dated) = dated.filter(|own| own.standing == Standing::Happened) else { continue };
            let name = entity.context.as_ref().and_then(|own| own.name.as_deref()).filter(|_| !has_terms);
            let when = dated.when().filter(|_| !items[at].pasted).or(written.map(Range::from));
            named.extend(entity.concepts().map(String::from).chain(name.map(Episodes::key)).map(|key| (key, at, when)));
        }
        for context in
            entities.iter().zip(&items).filter(|own| !own.1.pasted).filter_map(|own| own.0.0.context.as_ref())
        {
            pasted.0.entry(context.dating().into()).or_default().push(context.clone());
        }
        Self {
            named,
            id: document.id.clone(),
            day: written.map(placement::day_number),
            date: written.map(|day| wording::period(day.into())),
            text: document.text.clone(),
            items,
            links,
            contradictions,
        }
    }

    pub fn event_count(&self) -> usize {
        self.items.iter().filter(|item| item.standing.is_some()).count()
    }
}

/// The positions of items and links, by their ids.
struct Names<'a> {
    items: HashMap<&'a str, usize>,
    links: HashMap<&'a str, usize>,
}

impl Names<'_> {
    /// A step that serves both the start and the end is told once.
    fn statements<'a>(&self, steps: impl IntoIterator<Item = &'a Step>) -> Vec<Statement> {
        let mut told = HashSet::new();
        let statement = |step: &Step| {
            let to = match &step.to {
                Some(id) => Some(*self.items.get(id.as_str())?),
                None => None,
            };
            Some(Statement {
                from: *self.items.get(step.from.as_str())?,
                verb: step.kind.to_string(),
                to,
                link: step.link.as_deref().and_then(|id| self.links.get(id).copied()),
                score: doubt(step.score),
            })
        };
        steps.into_iter().filter(|step| told.insert((&step.from, step.kind, &step.to))).filter_map(statement).collect()
    }
}

/// A score of 1 comes from an annotator's link, and "confidence 100%" would claim too much for it.
fn doubt(score: f32) -> Option<f32> {
    (score < 1.0).then_some(score)
}

/// An entity whose offsets are outside the text keeps its row, with no words.
fn located(entity: &Entity, passages: &Passages, is_head_word: bool) -> Item {
    let mut spans = Vec::from_iter(entity.spans.iter().filter_map(|&span| passages.offsets(span)));
    spans.sort_unstable();
    let words = entity.extent().and_then(|extent| {
        let label = if is_head_word { passages.phrase(extent) } else { extent };
        passages.offsets(label).zip(passages.offsets(passages.sentence(extent)))
    });
    words.map_or_else(Item::default, |(label, sentence)| Item { spans, label, sentence, ..Item::default() })
}

fn time(entity: &Entity, passages: &Passages) -> Item {
    let period = entity.value().and_then(|value| value.split('T').next()?.parse::<Period>().ok());
    Item { when: period.map(wording::period), ..located(entity, passages, false) }
}

fn event(entity: &Entity, dated: &Dated, written: Option<Date>, passages: &Passages, names: &Names) -> Item {
    let Dated { start, end, standing, .. } = dated;
    let place = placement::on_axis(dated, written);
    let bar = place.map(|_| Bar {
        start: placement::day_numbers(start.range),
        end: placement::day_numbers(placement::drawn_end(dated, written)),
        limits: [start, end].map(|bound| wording::range(bound.range)),
    });
    let when = match standing {
        Standing::Happened => placement::when(dated),
        Standing::Planned => dated.when().and_then(wording::roughly).map(|date| format!("planned for {date}")),
        _ => None,
    };
    let conflicts = dated.conflicts.iter().map(|conflict| {
        let edge = if conflict.edge == Edge::Start { "start" } else { "end" };
        let date = wording::range(conflict.claim.range).unwrap_or_else(|| "another date".into());
        Conflict {
            claim: format!("For its {edge}, other evidence gives: {date}"),
            evidence: names.statements(&conflict.claim.evidence),
        }
    });
    let mut concepts = Vec::from_iter(entity.concepts().map(String::from));
    concepts.sort_unstable();
    concepts.dedup();
    let stated = |name| entity.properties.stated(name).next().map(String::from);
    let firmest = dated.firmest();
    Item {
        standing: Some(match standing {
            Standing::Happened => links::HAPPENED,
            Standing::Planned => "planned",
            Standing::Negated => "negated",
            Standing::OtherPerson => "other",
            _ => "hypothetical",
        }),
        concepts,
        section: stated(Section::NAME),
        details: [Kind::NAME, DOSE, RESULT].into_iter().filter_map(stated).collect(),
        reason: entity.properties.reason().filter(|_| *standing != Standing::Happened).map(|reason| reason.words),
        when,
        place,
        bar,
        score: doubt(firmest.score).filter(|_| place.is_some() && firmest.basis != Basis::Unknown),
        evidence: names.statements(start.evidence.iter().chain(&end.evidence)),
        conflicts: conflicts.collect(),
        // An event with a kind is a whole phrase already.
        ..located(entity, passages, !entity.properties.states(Kind::NAME))
    }
}
