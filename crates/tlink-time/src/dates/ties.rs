//! Everything that ties an event to a time, to another event or to the note's date, in one form.

use std::collections::{HashMap, HashSet};

use jiff::civil::Date;
use tlink_document::Document;

use super::Standing;
use super::standing::property;
use super::values::{Length, Value, is_event};
use super::wording::Wording;

/// The trust in a DocTimeRel, which carries no score and is coarse.
const DOC_TIME_REL: f32 = 0.5;
/// What remains of a link's score. Models are too sure of themselves, and none should outweigh the plain wording.
const PREDICTED: f32 = 0.8;
/// The least score at which a tie changes how the others of its event are read.
const CREDIBLE: f32 = 0.5;

/// A document with its date and the values of its times.
pub(super) struct Note<'a> {
    pub document: &'a Document,
    pub today: Option<Date>,
    /// One for each entity, and a last one for the note's date.
    pub values: Vec<Option<Value>>,
}

/// An event's DocTimeRel.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Timing {
    Before,
    Overlap,
    BeforeOverlap,
    After,
}

impl<'a> Note<'a> {
    pub(super) fn new(document: &'a Document) -> Self {
        let today = crate::note_date(document);
        let values = document.entities.iter().map(|entity| Value::of(entity, today));
        let values = values.chain([today.map(|day| Value::Date(super::Period::from(day).into()))]).collect();
        Self { document, today, values }
    }

    /// The index that stands for the note's date among those of the entities.
    pub(super) fn node(&self) -> usize {
        self.document.entities.len()
    }

    pub(super) fn is_event(&self, node: usize) -> bool {
        self.document.entities.get(node).is_some_and(is_event)
    }

    pub(super) fn timing(&self, event: usize) -> Option<Timing> {
        let value = property(&self.document.entities[event].properties, "DocTimeRel")?;
        let names = [
            ("BEFORE", Timing::Before),
            ("OVERLAP", Timing::Overlap),
            ("BEFORE/OVERLAP", Timing::BeforeOverlap),
            ("BEFORE_OVERLAP", Timing::BeforeOverlap),
            ("BEFORE-OVERLAP", Timing::BeforeOverlap),
            ("AFTER", Timing::After),
        ];
        names.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(value)).map(|(_, timing)| timing)
    }
}

/// "`from` `relation` `to`": whatever is learnt of `to` then says something of `from`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tie {
    pub from: usize,
    pub relation: Relation,
    pub to: usize,
    /// The index of the link that says so.
    pub link: Option<usize>,
    pub score: f32,
}

impl Tie {
    pub(super) fn new(from: usize, relation: Relation, to: usize, score: f32) -> Self {
        Self { from, relation, to, link: None, score }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Relation {
    StartsAt,
    EndsAt,
    /// It is the other's start, as "started" is the warfarin's.
    Starts,
    /// It is the other's end.
    Ends,
    Within,
    Contains,
    /// The two overlap.
    GoingOn,
    /// The two overlap, and it is a state.
    Holds,
    Before,
    After,
    /// It had started by then.
    Begun,
    /// It has this length, which that entity gives. The tie is from the event to itself.
    Lasts(Length, usize),
    /// By the other it had been going on for this length.
    Reaches(Length, usize),
}

/// The ties of a note, from its wording, its links and its events' DocTimeRel.
pub(super) fn ties(note: &Note) -> Vec<Tie> {
    let wording = Wording::of(note);
    let links = Links::read(note, &wording);
    let mut ties = wording.ties;
    ties.extend(links.ties);

    let nodes = note.node() + 1;
    let (mut lasting, mut has_start) = (vec![false; nodes], vec![false; nodes]);
    for tie in ties.iter().filter(|tie| tie.score >= CREDIBLE) {
        use Relation::{EndsAt, Holds, Reaches, StartsAt};
        lasting[tie.from] |= matches!(tie.relation, StartsAt | EndsAt | Holds | Reaches(..));
        has_start[tie.from] |= tie.relation == StartsAt;
    }
    for event in (0..note.node()).filter(|&event| note.is_event(event)) {
        let Some(timing) = note.timing(event) else { continue };
        lasting[event] |= timing == Timing::BeforeOverlap;
        let relation = match timing {
            Timing::Before => Relation::Before,
            Timing::After => Relation::After,
            Timing::Overlap | Timing::BeforeOverlap => Relation::GoingOn,
        };
        ties.push(Tie::new(event, relation, note.node(), DOC_TIME_REL));
    }

    for tie in &mut ties {
        // What is still going on cannot lie within a date that is over, nor within an examination.
        let outlasts = || match (note.values[tie.to], note.today) {
            (Some(Value::Date(range)), Some(today)) => range.days().is_some_and(|(_, last)| last < today),
            _ => true,
        };
        let is_state = |node| {
            note.is_event(node)
                && !links.aspectual.contains(&node)
                && (lasting[node] || (note.timing(node) == Some(Timing::Overlap) && outlasts()))
        };
        let is_brief = links.aspectual.contains(&tie.from);
        match tie.relation {
            Relation::GoingOn | Relation::Holds if is_brief => tie.relation = Relation::Within,
            Relation::Within if is_state(tie.from) => tie.relation = Relation::GoingOn,
            Relation::Contains if is_state(tie.to) => tie.relation = Relation::GoingOn,
            // What was started again did not end for good.
            Relation::EndsAt if links.resumed.contains(&tie.from) => tie.relation = Relation::GoingOn,
            // "On chemotherapy from May, for six months" counts from May.
            Relation::Reaches(length, time) if has_start[tie.from] && links.guessed.contains(&(tie.from, time)) => {
                (tie.relation, tie.to) = (Relation::Lasts(length, time), tie.from);
            }
            _ => {}
        }
    }
    ties
}

/// What a note's links say.
#[derive(Default)]
struct Links {
    ties: Vec<Tie>,
    /// Events such as "started", which take no time.
    aspectual: HashSet<usize>,
    /// Events that were started again.
    resumed: HashSet<usize>,
    /// The events and lengths that count back from the note only because of the event's DocTimeRel.
    guessed: HashSet<(usize, usize)>,
}

impl Links {
    fn read(note: &Note, wording: &Wording) -> Self {
        let document = note.document;
        let mut links = Self::default();
        if document.relations.is_empty() {
            return links;
        }
        let nodes: HashMap<&str, usize> = document.entities.iter().map(|entity| &*entity.id).zip(0..).collect();
        let distances: HashSet<usize> = wording.distances.iter().copied().collect();
        let measured = wording.ties.iter().filter_map(|tie| match tie.relation {
            Relation::Lasts(_, time) | Relation::Reaches(_, time) => Some((tie.from, time)),
            _ => None,
        });
        let measured: HashSet<(usize, usize)> = measured.collect();
        let ends = wording.ties.iter().filter(|tie| tie.relation == Relation::EndsAt);
        let ends: HashSet<(usize, usize)> = ends.map(|tie| (tie.from, tie.to)).collect();

        for (index, link) in document.relations.iter().enumerate() {
            let (Some(&source), Some(&target)) = (nodes.get(&*link.source), nodes.get(&*link.target)) else { continue };
            let score = link.score.map_or(1.0, |score| PREDICTED * score.min(1.0));
            let Some((forward, backward)) = meaning(&link.label) else { continue };
            if source == target || !link.score.is_none_or(|score| score > 0.0) {
                continue;
            }
            let label = link.label.trim().to_ascii_uppercase();
            if ["INITIATES", "TERMINATES", "CONTINUES", "REINITIATES"].contains(&&*label) {
                // "Did not stop the warfarin" ends nothing.
                let standing = Standing::of(&document.entities[source].properties);
                if matches!(standing, Standing::Negated | Standing::Hypothetical) {
                    continue;
                }
                if score >= CREDIBLE {
                    links.aspectual.insert(source);
                    links.resumed.extend((label == "REINITIATES").then_some(target));
                }
            }
            for (from, relation, to) in [(source, forward, target), (target, backward, source)] {
                let Some(relation) = relation.filter(|_| note.is_event(from)) else { continue };
                // A model takes every "since" for a start, even in "held since May".
                if relation == Relation::StartsAt && link.score.is_some() && ends.contains(&(from, to)) {
                    continue;
                }
                let (relation, to) = match (note.values[to], relation) {
                    (Some(Value::Length(length)), Relation::Within | Relation::GoingOn | Relation::StartsAt)
                        if !distances.contains(&to) && !measured.contains(&(from, to)) =>
                    {
                        if note.timing(from) == Some(Timing::BeforeOverlap) {
                            links.guessed.insert((from, to));
                            (Relation::Reaches(length, to), note.node())
                        } else {
                            (Relation::Lasts(length, to), from)
                        }
                    }
                    _ => (relation, to),
                };
                links.ties.push(Tie { from, relation, to, link: Some(index), score });
            }
        }
        links
    }
}

/// How a link's source stands to its target, and its target to its source.
fn meaning(label: &str) -> Option<(Option<Relation>, Option<Relation>)> {
    use Relation::*;
    Some(match &*label.trim().to_ascii_uppercase().replace('_', "-") {
        "CONTAINS" | "CONTAINS-SUBEVENT" | "INCLUDES" => (Some(Contains), Some(Within)),
        "IS-INCLUDED" | "DURING" => (Some(Within), Some(Contains)),
        "SIMULTANEOUS" => (Some(Within), Some(Within)),
        "OVERLAP" | "NOTED-ON" => (Some(GoingOn), Some(GoingOn)),
        "BEFORE" => (Some(Before), Some(After)),
        "AFTER" => (Some(After), Some(Before)),
        "BEGINS-ON" => (Some(StartsAt), None),
        "ENDS-ON" => (Some(EndsAt), None),
        "INITIATES" => (Some(Starts), Some(StartsAt)),
        "TERMINATES" => (Some(Ends), Some(EndsAt)),
        "CONTINUES" | "REINITIATES" => (None, Some(Holds)),
        _ => return None,
    })
}
