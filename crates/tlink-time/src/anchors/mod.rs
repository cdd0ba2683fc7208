//! The time to which each event belongs.
//!
//! The [`Rules`] read the event's own sentence, and carry a date through a past-tense paragraph. A model that has
//! learned anchors answers the [`Questions`] instead, with the rules' verdict among its evidence.

mod phrases;
mod questions;
mod sentence;
mod story;
mod wording;

use tlink_document::Document;
use tlink_document::clinical::{Anchor, DocTimeRel, LinkLabel, Placement};
use tlink_syntax::{Analysis, Role};

pub use self::questions::{Answer, Choice, Question, Questions, Target};
use self::sentence::Item;
use crate::calendar::Value;

/// How often each kind of evidence is right: a word such as "since" or "stopped", a date in the event's phrase, one in
/// another phrase of its clause, one that the story carries, one that it carries far, and a tense or a DocTimeRel.
const CUED: f32 = 0.95;
const ADJACENT: f32 = 0.92;
const CARRIED: f32 = 0.9;
const STORY: f32 = 0.75;
const FAR: f32 = 0.65;
const TENSE: f32 = 0.8;

/// An [`Anchor`] whose times are places among the document's entities.
#[derive(Clone, Copy, Debug)]
struct Verdict {
    how: Placement,
    to: Option<usize>,
    until: Option<usize>,
    story: bool,
    score: f32,
    /// Whether a word in the event's clause says so, in which case no model overrules it.
    is_plain: bool,
}

impl Verdict {
    fn new(how: Placement, to: Option<usize>, score: f32) -> Self {
        Self {
            how,
            to,
            until: None,
            story: false,
            score,
            is_plain: score >= CUED * CARRIED && matches!(how, Placement::Starts | Placement::Ends | Placement::Lasts),
        }
    }
}

/// What the rules make of a note.
pub struct Rules<'a> {
    analysis: &'a Analysis<'a>,
    document: &'a Document,
    /// For each entity.
    values: Vec<Option<Value>>,
    verdicts: Vec<Vec<Verdict>>,
    /// For each event, the roles of the verb that starts, stops or restarts it, and of the word that brings it into its clause.
    governors: Vec<[Role; 2]>,
}

impl<'a> Rules<'a> {
    /// Reads a document whose times have their values.
    pub fn new(analysis: &'a Analysis<'a>, document: &'a Document) -> Self {
        let (today, count) = (document.day(), document.entities.len());
        let values = document.entities.iter().map(|entity| Value::of(entity, today)).collect();
        let mut rules = Self {
            analysis,
            document,
            values,
            verdicts: vec![Vec::new(); count],
            governors: vec![Default::default(); count],
        };
        let mut story = story::Story::default();
        sentence::for_each(analysis, document, |items| {
            if items.iter().any(|item| item.time.is_some() || !item.events.is_empty() || item.is(Role::SHIFT)) {
                let phrases = phrases::Phrases::new(items);
                wording::read(&phrases, &mut rules);
                story.read(&phrases, &mut rules);
                wording::read_tenses(&phrases, &mut rules);
            }
        });
        rules
    }

    /// The anchors of each event, with its place among the entities.
    pub fn anchors(&self) -> Vec<(usize, Vec<Anchor>)> {
        let events = self.document.entities.iter().enumerate().filter(|(_, entity)| entity.is_event());
        events.map(|(event, _)| (event, self.publish(event, self.verdicts[event].iter().copied()))).collect()
    }

    fn publish(&self, event: usize, verdicts: impl Iterator<Item = Verdict>) -> Vec<Anchor> {
        let id = |entity: Option<usize>| entity.map(|entity| self.document.entities[entity].id.clone());
        let anchor = |verdict: Verdict| {
            let mut anchor = Anchor::new(verdict.how, id(verdict.to), (verdict.score * 1000.0).round() / 1000.0);
            (anchor.until, anchor.story) = (id(verdict.until), verdict.story);
            anchor.again = self.governors[event][0].contains(Role::AGAIN) && verdict.how == Placement::GoingOn;
            anchor
        };
        verdicts.map(anchor).collect()
    }

    fn timing(&self, event: usize) -> Option<DocTimeRel> {
        self.document.entities[event].properties.typed()
    }

    fn is_date(&self, item: &Item) -> bool {
        item.time.is_some_and(|time| self.values[time].is_some_and(|value| !matches!(value, Value::Length(_))))
    }

    fn give(&mut self, item: &Item, verdict: Verdict) {
        item.events.iter().for_each(|&event| self.verdicts[event].push(verdict));
    }
}

/// The label of an ALINK from a word with these roles, if they settle it: "stopped" can only terminate.
pub fn aspect_of(roles: Role) -> Option<LinkLabel> {
    let labels = [
        (Role::AGAIN, LinkLabel::Reinitiates),
        (Role::GO_ON, LinkLabel::Continues),
        (Role::START, LinkLabel::Initiates),
        (Role::STOP, LinkLabel::Terminates),
    ];
    labels.into_iter().find(|(role, _)| roles.intersects(*role)).map(|(_, label)| label)
}
