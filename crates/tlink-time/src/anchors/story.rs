//! Carries a date to the events after it: from a label to what it heads, and through a past-tense paragraph.

use tlink_document::clinical::{DocTimeRel, Kind, Placement, Section};
use tlink_syntax::{Class, Role, Tense};

use super::phrases::{Aspect, Phrases};
use super::wording::{Part, part};
use super::{Rules, STORY, Verdict};
use crate::calendar::Value;

/// For how many sentences with events a day in prose holds, and a month, which has room for a whole admission.
const SENTENCES: usize = 5;
const SENTENCES_OF_MONTH: usize = 40;
/// In days. A year, or a season, sets no scene.
const WIDEST: i64 = 31;

/// The time that the story has reached.
#[derive(Clone, Copy)]
struct Scene {
    time: usize,
    /// Whether it labels its line or its paragraph, and so holds in any tense.
    is_label: bool,
    /// The last paragraph that it holds for.
    paragraph: usize,
    /// Whether it holds only as far as the end of its line.
    is_inline: bool,
    section: Section,
    /// The sentences since it was set.
    age: usize,
    is_month: bool,
    /// Whether the present tense has come between, after which only the past tense goes back to it.
    is_paused: bool,
}

#[derive(Default)]
pub(super) struct Story(Option<Scene>);

impl Story {
    pub fn read(&mut self, phrases: &Phrases, rules: &mut Rules) {
        let (analysis, items) = (rules.analysis, phrases.items);
        let (first, paragraph) = (&items[0], analysis.tokens[analysis.words[items[0].word].token as usize].paragraph);
        let opens_line = analysis.words[first.word].breaks > 0;
        self.0.take_if(|scene| {
            paragraph > scene.paragraph
                || scene.section != first.section
                || scene.age == if scene.is_month { SENTENCES_OF_MONTH } else { SENTENCES }
                || scene.is_inline && opens_line
        });
        self.0.iter_mut().filter(|scene| !scene.is_label).for_each(|scene| scene.age += 1);
        let (mut depth, mut is_background, mut is_own) = (0_usize, false, false);
        let has_date = items.iter().any(|item| rules.is_date(item));
        for (at, item) in items.iter().enumerate() {
            depth = (depth + usize::from(item.text == "(")).saturating_sub(usize::from(item.text == ")"));
            // "She had had measles" looks back too.
            is_background = item.is(Role::HISTORY)
                || item.text == "had"
                    && items
                        .get(at + 1)
                        .is_some_and(|next| next.has(Class::PAST | Class::PARTICIPLE) || next.text == "been")
                || is_background
                    && !item.has(Class::SUBJECT | Class::WHO)
                    && (!item.has(Class::PAST)
                        || at > 0 && items[at - 1].has(Class::AUXILIARY)
                        || item.has(Class::AUXILIARY)
                        || item.text == "included");
            match item.time.filter(|_| depth == 0 && !is_background) {
                Some(time) if rules.is_date(item) => {
                    (self.0, is_own) = (Scene::set(phrases, rules, at, time, paragraph), true)
                }
                Some(_) if phrases.is(at + 1, Role::OFFSET) || item.lead.contains(Role::SHIFT) => self.0 = None,
                _ if item.is(Role::SHIFT) || item.is_masked && at == 0 => self.0 = None,
                _ => {}
            }
            let is_told = |scene: &Scene| {
                scene.is_label
                    || item.tense == Some(Tense::Past)
                    || item.tense.is_none() && !scene.is_paused && scene.age <= SENTENCES
            };
            if let Some(scene) = self.0.filter(|scene| item.has(Class::PRESENT) && !is_told(scene)) {
                self.0 = scene.is_month.then_some(Scene { is_paused: true, ..scene });
            }
            let Some(scene) = self.0.filter(|scene| is_told(scene) && !is_background && (is_own || !has_date)) else {
                continue;
            };
            for &event in &item.events {
                let kind = rules.document.entities[event].properties.typed();
                let how = match phrases.aspect(at).map(|verb| verb.0) {
                    _ if rules.verdicts[event].iter().any(|own| own.how != Placement::Lasts)
                        || rules.timing(event) == Some(DocTimeRel::After) =>
                    {
                        continue;
                    }
                    Some(Aspect::Starts) => Placement::Starts,
                    // A course is seldom over on the day on which the story last gave a date.
                    Some(Aspect::Stops) if !scene.is_label => continue,
                    Some(Aspect::Stops) => Placement::Ends,
                    None if matches!(kind, Some(Kind::Test | Kind::Procedure | Kind::Encounter))
                        || kind.is_none() && item.has(Class::ACT) =>
                    {
                        Placement::At
                    }
                    _ => Placement::GoingOn,
                };
                let score = if scene.is_label {
                    super::CARRIED
                } else if scene.age > SENTENCES {
                    super::FAR
                } else {
                    STORY
                };
                rules.verdicts[event].push(Verdict {
                    story: !is_own,
                    is_plain: false,
                    ..Verdict::new(how, Some(scene.time), score)
                });
            }
        }
    }
}

impl Scene {
    /// The scene that the date at `at` sets, if it sets one.
    fn set(phrases: &Phrases, rules: &Rules, at: usize, time: usize, paragraph: usize) -> Option<Self> {
        let (items, analysis) = (phrases.items, rules.analysis);
        let opens_line =
            items[..at].iter().all(|item| item.has(Class::MARK)) && analysis.words[items[0].word].breaks > 0;
        let is_alone = items[at + 1..].iter().all(|item| item.has(Class::MARK) || item.time.is_some());
        let is_label = opens_line && (is_alone || [":", "-", "]", "|"].iter().any(|mark| phrases.reads(at + 1, mark)));
        let is_narrow = match rules.values[time]? {
            Value::Date(range) => range.width().is_some_and(|days| days <= WIDEST),
            _ => true,
        };
        let is_listed = matches!(
            items[at].section,
            Section::PastHistory
                | Section::FamilyHistory
                | Section::SocialHistory
                | Section::Medications
                | Section::Allergies
        );
        let is_narrated = is_narrow && !is_listed && items[at].tense == Some(Tense::Past);
        let is_parted = || {
            analysis
                .words
                .get(items[items.len() - 1].word + 1..)
                .into_iter()
                .flatten()
                .find(|word| word.breaks > 0)
                .is_some_and(|word| word.breaks > 1)
        };
        let paragraph = paragraph + usize::from(is_label && is_alone && is_parted());
        let scene = Self {
            time,
            is_label,
            paragraph,
            is_inline: is_label && !is_alone && is_listed,
            section: items[at].section,
            age: 0,
            is_month: matches!(rules.values[time]?, Value::Date(range) if range.width().is_some_and(|days| days >= 27)),
            is_paused: false,
        };
        ((is_label || is_narrated) && part(phrases, rules, at) == Part::At).then_some(scene)
    }
}
