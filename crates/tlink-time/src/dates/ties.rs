//! Everything that ties an event to a time, to another event or to the note's date, in one form.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use jiff::civil::Date;
use tlink_document::Document;
use tlink_document::clinical::{ANCHOR, Anchor, DocTimeRel, Kind, LinkLabel, Placement, Standing};
use tlink_syntax::{Analysis, Lexicon, Source};

use crate::anchors::Rules;
use crate::calendar::{Length, Value};

/// How often a DocTimeRel is right about the side of the note on which an event lies.
const DOC_TIME_REL: f32 = 0.7;
/// A predicted link is evidence only from this score, at which it is usually right.
pub const LEAST_LINK: f32 = 0.7;
/// What remains of a link's score. Models are too sure of themselves, and none should outweigh the plain wording.
const PREDICTED: f32 = 0.8;

/// A document with its date, the values of its times and the anchors of its events.
pub(super) struct Graph<'a> {
    pub document: &'a Document,
    pub today: Option<Date>,
    /// One for each entity, and a last one for the note's date.
    pub values: Vec<Option<Value>>,
    /// One list for each entity.
    pub anchors: Vec<Cow<'a, [Anchor]>>,
    nodes: HashMap<&'a str, usize>,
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
    /// Whether the story carries it from another sentence.
    pub is_story: bool,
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

impl<'a> Graph<'a> {
    /// The built-in rules anchor any event that has not been anchored yet.
    pub fn new(document: &'a Document) -> Self {
        let (today, entities) = (crate::note_date(document), &document.entities);
        let values = entities
            .iter()
            .map(|entity| Value::of(entity, today))
            .chain([today.map(|day| Value::Date(day.into()))])
            .collect();
        let mut anchors =
            Vec::from_iter(entities.iter().map(|entity| Cow::Borrowed(entity.anchors.as_deref().unwrap_or_default())));
        if entities.iter().any(|entity| entity.is_event() && entity.anchors.is_none()) {
            let source = Source::new(&document.text);
            let found = Rules::new(&Analysis::new(&source, Lexicon::english()), document).anchors();
            found
                .into_iter()
                .filter(|own| entities[own.0].anchors.is_none())
                .for_each(|(event, own)| anchors[event] = own.into());
        }
        Self { document, today, values, anchors, nodes: entities.iter().map(|entity| &*entity.id).zip(0..).collect() }
    }

    /// The index that stands for the note's date among those of the entities.
    pub fn note(&self) -> usize {
        self.document.entities.len()
    }

    /// The entity with this id, or for `None` the note's date.
    pub fn node(&self, id: Option<&str>) -> Option<usize> {
        id.map_or(Some(self.note()), |id| self.nodes.get(id).copied())
    }

    pub fn is_event(&self, node: usize) -> bool {
        self.document.entities.get(node).is_some_and(|entity| entity.is_event())
    }

    fn timing(&self, event: usize) -> Option<DocTimeRel> {
        self.document.entities[event].properties.typed()
    }

    fn anchor(&self, from: usize, anchor: &Anchor) -> Option<Tie> {
        let time = self.node(anchor.to.as_deref())?;
        let (relation, to) = match (self.values[time], anchor.how) {
            (Some(Value::Length(length)), Placement::Starts) => {
                (Relation::Reaches(length, time), self.node(anchor.until.as_deref())?)
            }
            (Some(Value::Length(length)), Placement::Lasts) => (Relation::Lasts(length, time), from),
            (Some(Value::Length(_)), _) | (_, Placement::Lasts) => return None,
            (_, Placement::At) => (Relation::Within, time),
            (_, Placement::Starts) => (Relation::StartsAt, time),
            (_, Placement::Ends) => (Relation::EndsAt, time),
            (_, Placement::GoingOn) => (Relation::Holds, time),
            (_, Placement::Before) => (Relation::Before, time),
            (_, Placement::Begun) => (Relation::Begun, time),
            (_, Placement::After) => (Relation::After, time),
        };
        Some(Tie { from, relation, to, link: None, score: anchor.score.clamp(0.0, 1.0), is_story: anchor.story })
    }

    /// The ties of the anchors, the links and the events' DocTimeRel.
    pub fn ties(&self) -> Vec<Tie> {
        // A date that the story only carries gives way to an annotator's link.
        let annotated =
            self.document.relations.iter().filter(|link| link.score.is_none() && link.clinical_label().is_some());
        let linked = HashSet::<&str>::from_iter(annotated.flat_map(|link| [&*link.source, &*link.target]));
        let anchors =
            self.anchors.iter().enumerate().flat_map(|(event, own)| own.iter().map(move |anchor| (event, anchor)));
        let anchors =
            anchors.filter(|(event, anchor)| !anchor.story || !linked.contains(&*self.document.entities[*event].id));
        let mut ties = Vec::from_iter(anchors.filter_map(|(event, anchor)| self.anchor(event, anchor)));
        let links = self.links(&mut ties);
        let (mut lasting, mut has_start, mut has_end) =
            (vec![false; self.note()], vec![false; self.note()], vec![false; self.note()]);
        for tie in &ties {
            use Relation::{EndsAt, Holds, Reaches, StartsAt};
            lasting[tie.from] |= matches!(tie.relation, StartsAt | EndsAt | Reaches(..))
                || tie.relation == Holds && tie.to != self.note();
            has_start[tie.from] |= tie.relation == StartsAt;
            has_end[tie.from] |= tie.relation == EndsAt;
        }
        for from in (0..self.note()).filter(|&event| self.is_event(event)) {
            let is_state = lasting[from]
                || matches!(self.document.entities[from].properties.typed(), Some(Kind::Problem | Kind::Drug));
            lasting[from] |= self.timing(from) == Some(DocTimeRel::BeforeOverlap);
            let relation = match self.timing(from) {
                // That something is told as past does not say that it has ended.
                Some(DocTimeRel::Before) if is_state && !has_end[from] => Relation::Begun,
                Some(DocTimeRel::Before) => Relation::Before,
                Some(DocTimeRel::After) => Relation::After,
                Some(_) => Relation::Begun,
                None => continue,
            };
            ties.push(Tie { from, relation, to: self.note(), link: None, score: DOC_TIME_REL, is_story: false });
        }
        for tie in &mut ties {
            // What is still going on cannot lie within a date that is over, nor within an examination.
            let is_over = || {
                self.values[tie.to]
                    .and_then(Value::date)
                    .zip(self.today)
                    .is_none_or(|(range, today)| range.compare(today).is_lt())
            };
            let is_state = |node| {
                self.is_event(node)
                    && !links.aspectual.contains(&node)
                    && (lasting[node]
                        || tie.link.is_some() && self.timing(node) == Some(DocTimeRel::Overlap) && is_over())
            };
            match tie.relation {
                Relation::GoingOn | Relation::Holds if links.aspectual.contains(&tie.from) => {
                    tie.relation = Relation::Within
                }
                Relation::Within if is_state(tie.from) => tie.relation = Relation::GoingOn,
                Relation::Contains if is_state(tie.to) => tie.relation = Relation::GoingOn,
                // What was started again did not end for good.
                Relation::EndsAt if links.resumed.contains(&tie.from) => tie.relation = Relation::GoingOn,
                // "On chemotherapy from May, for six months" counts from May.
                Relation::Reaches(length, time) if has_start[tie.from] && tie.to == self.note() => {
                    (tie.relation, tie.to) = (Relation::Lasts(length, time), tie.from);
                }
                _ => {}
            }
        }
        ties
    }

    /// Adds the ties that the links give. A predicted link speaks only of an event that has no time of its own.
    fn links(&self, ties: &mut Vec<Tie>) -> Aspects {
        let mut aspects = Aspects::default();
        let timed = HashSet::<usize>::from_iter(
            ties.iter()
                .filter(|tie| {
                    tie.relation != Relation::Begun && (tie.to != self.note() || tie.relation != Relation::Holds)
                })
                .map(|tie| tie.from),
        );
        let measured = HashSet::<usize>::from_iter(
            ties.iter()
                .filter(|tie| matches!(tie.relation, Relation::Lasts(..) | Relation::Reaches(..)))
                .map(|tie| tie.from),
        );
        for (index, link) in self
            .document
            .relations
            .iter()
            .enumerate()
            .filter(|(_, link)| link.score.is_none_or(|score| score >= LEAST_LINK))
        {
            let (Some(source), Some(target)) = (self.node(Some(&link.source)), self.node(Some(&link.target))) else {
                continue;
            };
            let score = link.score.map_or(1.0, |score| PREDICTED * score.min(1.0));
            if link.kind == ANCHOR {
                let anchor =
                    Placement::parse(&link.label).map(|how| Anchor::new(how, Some(link.target.clone()), score));
                ties.extend(
                    anchor.and_then(|anchor| self.anchor(source, &anchor)).map(|tie| Tie { link: Some(index), ..tie }),
                );
                continue;
            }
            let Some(label) = link.clinical_label().filter(|_| source != target) else { continue };
            if label.is_aspectual() {
                // "Did not stop the warfarin" ends nothing.
                if matches!(
                    Standing::of(&self.document.entities[source].properties),
                    Standing::Negated | Standing::Hypothetical
                ) {
                    continue;
                }
                aspects.aspectual.insert(source);
                aspects.resumed.extend((label == LinkLabel::Reinitiates && link.score.is_none()).then_some(target));
            }
            let (forward, backward) = meaning(label);
            for (from, relation, to) in [(source, forward, target), (target, backward, source)] {
                let Some(relation) =
                    relation.filter(|_| self.is_event(from) && (link.score.is_none() || !timed.contains(&from)))
                else {
                    continue;
                };
                let (relation, to) = match (self.values[to], relation) {
                    (Some(Value::Length(length)), Relation::Within | Relation::GoingOn | Relation::StartsAt)
                        if !measured.contains(&from) =>
                    {
                        match self.timing(from) {
                            Some(DocTimeRel::BeforeOverlap) => (Relation::Reaches(length, to), self.note()),
                            _ => (Relation::Lasts(length, to), from),
                        }
                    }
                    _ => (relation, to),
                };
                ties.push(Tie { from, relation, to, link: Some(index), score, is_story: false });
            }
        }
        aspects
    }
}

/// What a note's ALINKs say.
#[derive(Default)]
struct Aspects {
    /// Events such as "started", which take no time.
    aspectual: HashSet<usize>,
    /// Events that were started again.
    resumed: HashSet<usize>,
}

/// How a link's source stands to its target, and its target to its source.
fn meaning(label: LinkLabel) -> (Option<Relation>, Option<Relation>) {
    use Relation::*;
    match label {
        LinkLabel::Contains => (Some(Contains), Some(Within)),
        LinkLabel::Within => (Some(Within), Some(Contains)),
        LinkLabel::Simultaneous => (Some(Within), Some(Within)),
        LinkLabel::Overlap => (Some(GoingOn), Some(GoingOn)),
        LinkLabel::Before => (Some(Before), Some(After)),
        LinkLabel::After => (Some(After), Some(Before)),
        LinkLabel::BeginsOn => (Some(StartsAt), None),
        LinkLabel::EndsOn => (Some(EndsAt), None),
        LinkLabel::Initiates => (Some(Starts), Some(StartsAt)),
        LinkLabel::Terminates => (Some(Ends), Some(EndsAt)),
        LinkLabel::Continues | LinkLabel::Reinitiates => (None, Some(Holds)),
    }
}
