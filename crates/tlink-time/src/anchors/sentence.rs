//! A note's sentences as rows of words, events and times.

use tlink_document::Document;
use tlink_document::clinical::Section;
use tlink_syntax::{Analysis, Class, Effects, Joint, Reach, Role, Sense, Tense};

/// A word, or all the words of an event or of a time.
#[derive(Clone, Debug)]
pub(super) struct Item<'a> {
    /// Its first word, folded, and that word's place.
    pub text: &'a str,
    pub word: usize,
    /// The roles and the class of a word, or of an event of one word.
    pub roles: Role,
    pub class: Class,
    /// Whether it is a word such as "will", "scheduled" or the order "take".
    pub plans: bool,
    pub joint: Option<Joint>,
    pub tense: Option<Tense>,
    pub section: Section,
    /// The events that start here or inside it, as places among the entities.
    pub events: Vec<usize>,
    pub time: Option<usize>,
    /// Whether that time is a date of the calendar.
    pub is_date: bool,
    /// For a time, the roles of its first word, and `RECENT` and `DOSE` if any word has them.
    pub lead: Role,
    /// Whether a de-identifier has hidden it.
    pub is_masked: bool,
}

impl Item<'_> {
    pub fn is(&self, roles: Role) -> bool {
        self.roles.intersects(roles)
    }

    pub fn has(&self, class: Class) -> bool {
        self.class.intersects(class)
    }

    /// Whether it shows that its phrase has a verb of its own, and so is no mere member of a list.
    pub fn is_verbal(&self) -> bool {
        self.is(Role::ASPECT | Role::FINDING) || self.has(Class::VERB | Class::SUBJECT) || self.plans
    }
}

/// Calls `read` with each sentence. "It was stopped" goes with the one before.
pub(super) fn for_each<'a>(analysis: &Analysis<'a>, document: &Document, mut read: impl FnMut(&[Item<'a>])) {
    let entities = document.entities.iter().enumerate().filter(|(_, entity)| entity.clinical_type().is_some());
    let mut placed = Vec::from_iter(entities.filter_map(|(at, entity)| {
        let words = analysis.words_in(*entity.spans.first()?);
        (!words.is_empty()).then_some((words.start, words.end, at))
    }));
    placed.sort_unstable();
    let mut placed = placed.into_iter().peekable();
    let token = |word: usize| &analysis.tokens[analysis.words[word].token as usize];

    let (mut items, mut at) = (Vec::<Item>::new(), 0);
    while at < analysis.words.len() {
        let (word, place) = (at, analysis.unit_of(at));
        let unit = &analysis.units[place];
        if word > 0 && token(word).sentence != token(word - 1).sentence {
            let goes_on = matches!(unit.first.folded, "it" | "this")
                && analysis.units.get(place + 1).is_some_and(|next| next.has(Class::PAST));
            match items.last_mut().filter(|stop| goes_on && stop.text == ".") {
                Some(stop) => stop.joint = Some(Joint::Colon),
                None => {
                    read(&items);
                    items.clear();
                }
            }
        }
        let (mut events, mut time) = (Vec::new(), None);
        at += 1;
        while let Some((_, end, entity)) = placed.next_if(|&(start, ..)| start < at) {
            at = at.max(end);
            if document.entities[entity].is_event() { events.push(entity) } else { time = Some(entity) }
        }
        let is_word = at == word + 1 && time.is_none();
        let is_whole = is_word && token(word).text == analysis.words[word].folded;
        let opens_unit = is_word && unit.words.start == word;
        let tense = analysis.tense_at(word);
        let plans = |cue: &tlink_syntax::Cue| {
            cue.effects == Effects::FUTURE
                && (tense == Some(Tense::Future) || !matches!(cue.reach, Reach::Order | Reach::Step))
        };
        let lead =
            (word..at).fold(token(word).roles, |lead, word| lead | token(word).roles & (Role::RECENT | Role::DOSE));
        items.push(Item {
            text: analysis.words[word].folded,
            word,
            roles: if is_whole { token(word).roles } else { Role::empty() },
            class: if opens_unit { unit.class } else { unit.class & Class::DONE },
            plans: opens_unit && unit.cues.iter().any(plans),
            joint: Joint::at(&analysis.units, place).filter(|_| opens_unit),
            tense,
            section: analysis.section_at(word),
            events,
            time,
            is_date: time
                .and_then(|time| document.entities[time].value())
                .is_some_and(|value| value.starts_with(|c: char| c.is_ascii_digit())),
            lead: if time.is_some() { lead } else { Role::empty() },
            is_masked: time.is_none() && token(word).sense == Sense::Masked,
        });
    }
    read(&items);
}
