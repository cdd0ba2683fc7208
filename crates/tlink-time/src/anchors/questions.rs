//! What a model is asked about each event, and what becomes of its answers.
//!
//! A stored model knows these features by their hashes. To change one is to need a new model.

use std::ops::Range;

use tlink_document::clinical::{ANCHOR, Anchor, Kind, Placement, Property, Standing};
use tlink_document::{Document, Span};
use tlink_syntax::{Class, Role, Tense};

use super::{Rules, STORY, Verdict};
use crate::calendar::{Value, days_between};

/// How many times before and after an event it chooses among.
const BEFORE: usize = 5;
const AFTER: usize = 2;
/// The most words that a bag takes from each end of a stretch.
const BAG: usize = 8;
/// How often a rule is right that the model does not back.
const UNBACKED: f32 = 0.78;

/// What an event may be anchored to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Target {
    /// No time that the note gives.
    Nothing,
    /// The note's date.
    Note,
    /// A time, by its place among the entities.
    Time(usize),
}

/// One possible answer, with the evidence for and against it.
#[derive(Clone, Debug)]
pub struct Choice {
    /// What it would anchor the event to.
    pub target: Target,
    /// Hashes of what the analysis and the rules say of the two.
    pub features: Vec<u32>,
}

/// To which time does this event belong?
#[derive(Clone, Debug)]
pub struct Question {
    /// The event's place among the entities.
    pub event: usize,
    /// Hashes of what is known of the event alone.
    pub features: Vec<u32>,
    /// The answers.
    pub choices: Vec<Choice>,
}

/// What a model says of one choice: its probability, and that of each of [`Placement::ALL`] if it is chosen.
pub type Answer = (f32, [f32; Placement::ALL.len()]);

/// The questions about a note.
pub struct Questions<'a> {
    rules: &'a Rules<'a>,
    /// The times that can anchor an event, in order, each with its words.
    times: Vec<(Range<usize>, usize)>,
    /// Up to each word: the words that move the story on, those that look back, and the joints.
    counts: Vec<[u32; 3]>,
    /// For each time, the events that the rules anchor to it within its sentence.
    held: Vec<u32>,
    /// One for each event, in the order of the entities.
    pub all: Vec<Question>,
}

struct Features(Vec<u32>);

impl Features {
    fn number(&mut self, name: &str, value: u64) {
        self.0.push((hash(name, value).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as u32);
    }

    fn word(&mut self, name: &str, place: usize, word: &str) {
        let word = if word.starts_with(|c: char| c.is_ascii_digit()) { "0" } else { word };
        self.number(name, hash(word, place as u64));
    }

    fn rough(&mut self, name: &str, value: usize) {
        self.number(name, u64::from(if value < 4 { value as u32 } else { 2 + (value * value).ilog2().min(16) }));
    }

    fn roles(&mut self, name: &str, roles: Role) {
        roles.iter_names().for_each(|(role, _)| self.word(name, 0, role));
    }
}

/// FNV-1a, from a start that depends on `salt`.
fn hash(text: &str, salt: u64) -> u64 {
    let mix = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    text.bytes().fold(0xcbf2_9ce4_8422_2325 ^ salt.wrapping_mul(0x2545_f491_4f6c_dd1d).rotate_left(29), mix)
}

impl<'a> Questions<'a> {
    /// A question for each event.
    pub fn new(rules: &'a Rules<'a>) -> Self {
        let (analysis, entities) = (rules.analysis, &rules.document.entities);
        let words =
            |entity: usize| Some(analysis.words_in(*entities[entity].spans.first()?)).filter(|words| !words.is_empty());
        let mut times = Vec::from_iter(
            (0..entities.len())
                .filter(|&time| rules.values[time].is_some())
                .filter_map(|time| Some((words(time)?, time))),
        );
        times.sort_by_key(|(words, _)| words.start);
        let (mut counts, mut held) = (vec![[0; 3]], vec![0; entities.len()]);
        for (at, word) in analysis.words.iter().enumerate() {
            let (token, [shifts, histories, joints]) = (&analysis.tokens[word.token as usize], counts[at]);
            let is_joint = matches!(word.folded, "," | ";" | ":" | "(" | ")")
                || analysis.units[analysis.unit_of(at)].has(Class::AND | Class::END | Class::WHO);
            let is_pluperfect = word.folded == "had" && at > 0 && analysis.words[at - 1].folded == "had";
            counts.push([
                shifts + u32::from(token.has(Role::SHIFT)),
                histories + u32::from(token.has(Role::HISTORY) || is_pluperfect),
                joints + u32::from(is_joint),
            ]);
        }
        rules
            .verdicts
            .iter()
            .flatten()
            .filter(|own| !own.story)
            .filter_map(|own| own.to)
            .for_each(|time| held[time] += 1);
        let mut questions = Self { rules, times, counts, held, all: Vec::new() };
        let events = (0..entities.len()).filter(|&event| entities[event].is_event());
        questions.all = events.filter_map(|event| Some(questions.ask(event, words(event)?))).collect();
        questions
    }

    fn ask(&self, event: usize, words: Range<usize>) -> Question {
        let next = self.times.partition_point(|(own, _)| own.start < words.start);
        let sentence = self.rules.analysis.sentence_words(words.start);
        // A length speaks only of its own sentence, and not at all as a distance: "in two days", "two days after".
        let is_near = |&at: &usize| {
            let (own, time) = &self.times[at];
            let has = |word: usize, role| {
                self.rules
                    .analysis
                    .words
                    .get(word)
                    .is_some_and(|word| self.rules.analysis.tokens[word.token as usize].has(role))
            };
            !matches!(self.rules.values[*time], Some(Value::Length(_)))
                || sentence.contains(&own.start)
                    && !has(own.end, Role::OFFSET)
                    && !has(own.start.wrapping_sub(1), Role::EVERY)
        };
        let before = (0..next).rev().take(3 * BEFORE).filter(is_near).take(BEFORE).zip(1..);
        let after = (next..self.times.len()).take(3 * AFTER).filter(is_near).take(AFTER).zip(BEFORE + 1..);
        let plain = [Target::Nothing, Target::Note].map(|target| {
            let mut features = Features(Vec::new());
            features.number("plain", u64::from(target == Target::Note));
            self.describe_verdict(&mut features, event, target);
            Choice { target, features: features.0 }
        });
        let times = before.chain(after).map(|(at, rank)| self.offer(event, &words, at, rank));
        let mut features = self.describe_event(event, &words, &sentence);
        let inside = |at: usize| self.times.get(at).is_some_and(|(own, _)| sentence.contains(&own.start));
        features.number(
            "dated sentence",
            u64::from(inside(next.wrapping_sub(1))) + 2 * u64::from(inside(next)) + 4 * u64::from(next == 0),
        );
        Question { event, features: features.0, choices: plain.into_iter().chain(times).collect() }
    }

    fn text(&self, word: usize) -> &str {
        self.rules.analysis.words.get(word).map_or("", |word| word.folded)
    }

    fn describe_event(&self, event: usize, words: &Range<usize>, sentence: &Range<usize>) -> Features {
        let (analysis, properties) = (self.rules.analysis, &self.rules.document.entities[event].properties);
        let mut features = Features(Vec::with_capacity(48));
        features.word("kind", 0, properties.typed().map_or("", Kind::as_str));
        features.word("standing", 0, Standing::of(properties).as_str());
        features.word("timing", 0, self.rules.timing(event).map_or("", Property::value));
        features.word("section", 0, analysis.section_at(words.start).as_str());
        features.number("tense", analysis.tense_at(words.start).map_or(9, |tense| tense as u64));
        features.word("head", 0, self.text(words.end.min(words.start + 3) - 1));
        features.roles("verb", self.rules.governors[event][0]);
        features.roles("governor", self.rules.governors[event][1]);
        for place in 0..3 {
            features.word("before", place, self.text(words.start.wrapping_sub(place + 1)));
            features.word("after", place, self.text(words.end + place));
            features.word("opening", place, self.text(sentence.start + place));
        }
        (sentence.start..words.start).rev().take(2 * BAG).for_each(|word| features.word("left", 0, self.text(word)));
        (words.end..sentence.end).take(BAG).for_each(|word| features.word("right", 0, self.text(word)));
        for (name, count) in ["shift", "history"].into_iter().zip(0..) {
            features.number(name, u64::from(self.counts[words.start][count] > self.counts[sentence.start][count]));
        }
        features
    }

    fn describe_verdict(&self, features: &mut Features, event: usize, target: Target) {
        let verdicts = &self.rules.verdicts[event];
        let target_of = |verdict: &Verdict| verdict.to.map_or(Target::Note, Target::Time);
        let grade = |verdict: &Verdict| (verdict.score * 20.0) as usize + 100 * usize::from(verdict.story);
        for verdict in verdicts.iter().take(3) {
            let name = match target_of(verdict) {
                own if own == target => "ruled",
                own if self.value(own).is_some() && self.value(own) == self.value(target) => "ruled alike",
                Target::Note => "ruled note",
                _ => "ruled other",
            };
            features.word(name, grade(verdict), "");
            features.word(name, 0, verdict.how.as_str());
        }
    }

    /// The date that a target stands for, if it is known.
    fn value(&self, target: Target) -> Option<crate::calendar::Range> {
        match target {
            Target::Time(time) => self.rules.values[time]?.date(),
            Target::Note => self.rules.document.day().map(Into::into),
            Target::Nothing => None,
        }
    }

    fn offer(&self, event: usize, words: &Range<usize>, at: usize, rank: usize) -> Choice {
        let (analysis, (own, time)) = (self.rules.analysis, &self.times[at]);
        let (target, mut features, is_after) = (Target::Time(*time), Features(Vec::with_capacity(64)), rank > BEFORE);
        let gap = if is_after { words.end.min(own.start)..own.start } else { own.end.min(words.start)..words.start };
        let [here, there] = [words.start, own.start].map(|word| &analysis.tokens[analysis.words[word].token as usize]);
        let (sentences, side) = (here.sentence.abs_diff(there.sentence), usize::from(is_after));
        features.number("rank", (2 * rank + usize::from(sentences == 0)) as u64);
        features.rough(["sentences before", "sentences after"][side], sentences);
        features.rough("paragraphs", here.paragraph.abs_diff(there.paragraph).min(3));
        features.rough(["words before", "words after"][side], gap.len());
        for (name, count) in ["shifts", "histories", "joints"].into_iter().zip(0..) {
            features.rough(name, (self.counts[gap.end][count] - self.counts[gap.start][count]).min(5) as usize);
        }
        features.number("same section", u64::from(analysis.section_at(own.start) == analysis.section_at(words.start)));
        features.number("time's tense", analysis.tense_at(own.start).map_or(9, |tense| tense as u64));
        features.rough("held", self.held[*time].min(3) as usize);
        let sentence = analysis.sentence_words(own.start);
        features.rough("place", (own.start - sentence.start).min(4));
        features.number(
            "layout",
            u64::from(analysis.words[own.start].breaks.min(2)) + 4 * u64::from(own.end + 1 >= sentence.end),
        );
        match self.rules.values[*time] {
            Some(Value::Date(range)) => {
                features.rough("width", range.width().unwrap_or(0) as usize / 25);
                // A date earlier than the one before it is a flashback, and one that is repeated is the story's own.
                for (name, other) in [("previous", at.wrapping_sub(1)), ("next", at + 1)] {
                    let other = self
                        .times
                        .get(other)
                        .and_then(|(_, other)| self.value(Target::Time(*other))?.days())
                        .zip(range.days());
                    let days = other.map(|(other, own)| days_between(other.0, own.0));
                    features.number(
                        name,
                        days.map_or(9, |days| (days.signum() * (1 + i64::from(days.abs() > 30)) + 2) as u64),
                    );
                }
            }
            value => features.number("value", u64::from(matches!(value, Some(Value::Length(_))))),
        }
        features.word("first", 0, self.text(own.start));
        features.word("last", 0, self.text(own.end - 1));
        (0..3).for_each(|place| features.word("lead", place, self.text(own.start.wrapping_sub(place + 1))));
        (0..2).for_each(|place| features.word("trail", place, self.text(own.end + place)));
        let name = if sentences == 0 { "between" } else { "beside" };
        let near_time = if is_after {
            gap.end.saturating_sub(BAG).max(gap.start)..gap.end
        } else {
            gap.start..gap.end.min(gap.start + BAG)
        };
        near_time.for_each(|word| features.word(name, side, self.text(word)));
        if sentences == 0 {
            gap.clone().skip(BAG).take(2 * BAG).for_each(|word| features.word(name, side, self.text(word)));
        } else {
            (sentence.start..own.start)
                .rev()
                .skip(3)
                .take(BAG)
                .for_each(|word| features.word("setting", 0, self.text(word)));
        }
        self.describe_verdict(&mut features, event, target);
        Choice { target, features: features.0 }
    }

    /// For each choice, `None` if an annotator ruled it out, and otherwise the ways in which the event may stand to it.
    /// A label that is no placement only says that the time dates the event.
    ///
    /// `annotated` has this note's events in the same places, and its own times. The result is `None` if the right
    /// answer is unknown, or is not among the choices.
    pub fn truth(&self, question: &Question, annotated: &Document) -> Option<Vec<Option<Vec<Placement>>>> {
        let (event, entities) = (&annotated.entities[question.event], &self.rules.document.entities);
        let links = annotated.relations.iter().filter(|link| link.kind == ANCHOR && link.source == event.id);
        let span = |id: &str| annotated.entities.iter().find(|own| own.id == id).and_then(|own| own.extent());
        let found = |span: Span| {
            self.times
                .iter()
                .map(|own| own.1)
                .find(|&time| entities[time].extent().is_some_and(|own| own.overlaps(span)))
        };
        let mut wanted = Vec::from_iter(
            links.map(|link| (span(&link.target).and_then(found).map(Target::Time), Placement::parse(&link.label))),
        );
        wanted.extend(
            event.properties.stated(Placement::NAME).map(Placement::parse).map(|how| (how.map(|_| Target::Note), how)),
        );
        if wanted.is_empty() {
            wanted.push((Some(Target::Nothing), None));
        }
        let is_same = |a: Target, b: Target| a == b || self.value(a).is_some() && self.value(a) == self.value(b);
        let judge = |choice: &Choice| {
            wanted.iter().find(|own| own.0.is_some_and(|own| is_same(own, choice.target))).map(|own| match own {
                (_, Some(how)) => vec![*how],
                (Some(Target::Nothing), _) => Placement::ALL.into(),
                _ => vec![Placement::At, Placement::Starts, Placement::Ends, Placement::GoingOn],
            })
        };
        Some(Vec::from_iter(question.choices.iter().map(judge))).filter(|all| all.iter().any(Option::is_some))
    }

    /// The anchors that a model's `answers` give an event. Where plain words say that it started or stopped, they win.
    pub fn anchors(&self, question: &Question, answers: &[Answer], least: f32) -> Vec<Anchor> {
        let (event, choices) = (question.event, || question.choices.iter().map(|choice| choice.target).zip(answers));
        // Two times with one value are one answer.
        let is_same = |a: Target, b: Target| a == b || self.value(a).is_some() && self.value(a) == self.value(b);
        let mass = |target: Target| choices().filter(|own| is_same(own.0, target)).map(|own| own.1.0).sum::<f32>();
        let rivals = |target: Target| {
            choices()
                .filter(|own| matches!(own.0, Target::Time(_)) && !is_same(own.0, target))
                .map(|own| own.1.0)
                .sum::<f32>()
        };
        let ruled = &self.rules.verdicts[event];
        let mut verdicts = Vec::from_iter(ruled.iter().filter(|own| own.is_plain).copied());
        let best = choices().skip(1).max_by(|a, b| (mass(a.0) + a.1.0 / 100.0).total_cmp(&(mass(b.0) + b.1.0 / 100.0)));
        if let Some((target, (_, placements))) = best {
            let to = if let Target::Time(time) = target { Some(time) } else { None };
            let is_length = to.is_some_and(|time| matches!(self.rules.values[time], Some(Value::Length(_))));
            let fits = |how: &Placement| {
                if is_length { matches!(how, Placement::Starts | Placement::Lasts) } else { *how != Placement::Lasts }
            };
            // The ways that give a date share their probability, so they count together against those that only bound it.
            let bounds = |how: &Placement| matches!(how, Placement::Before | Placement::Begun | Placement::After);
            let ways = || Placement::ALL.iter().zip(placements).filter(|own| fits(own.0));
            let is_bound = ways().map(|(how, share)| if bounds(how) { *share } else { -share }).sum::<f32>() > 0.0;
            let likeliest = ways().filter(|own| bounds(own.0) == is_bound).max_by(|a, b| a.1.total_cmp(b.1));
            let agreed = ruled.iter().find(|own| is_same(own.to.map_or(Target::Note, Target::Time), target));
            let how = self.settle(event, likeliest.map_or(Placement::At, |own| *own.0), is_length, agreed);
            let sentence = |entity: usize| self.rules.analysis.sentence_of(self.first_word(entity));
            let is_covered = verdicts.iter().any(|own| {
                own.how != Placement::Lasts
                    && (to.is_some() || own.how == Placement::Ends || own.to.is_none())
                    && !(is_length && own.until.is_none() && how == Placement::Lasts)
            });
            let score = calibrated(mass(target), rivals(target), if to.is_some() { 0.2 } else { 0.5 });
            let story = to.is_some_and(|time| sentence(time) != sentence(event));
            // A sighting is no onset.
            let is_sighting = !is_length
                && !self.rules.governors[event][0].contains(Role::START)
                && agreed.map_or(story, |own| own.how == Placement::GoingOn);
            let how = if how == Placement::Starts && is_sighting { Placement::GoingOn } else { how };
            // No date is carried to an end, past "later" or "history of", or from the note's head over a sentence's own.
            let word = self.first_word(event);
            let turns = self.counts[word][..2] != self.counts[self.rules.analysis.sentence_words(word).start][..2];
            let is_rash = agreed.is_none()
                && (story && (how == Placement::Ends || turns)
                    || to.is_none() && ruled.iter().any(|own| own.to.is_some()));
            if score >= least && !is_covered && !is_rash && !agreed.is_some_and(|own| own.is_plain) {
                verdicts.push(Verdict {
                    story,
                    until: agreed.and_then(|own| own.until),
                    ..Verdict::new(how, to, score)
                });
            }
        }
        if verdicts.iter().all(|own| own.how == Placement::Lasts) {
            // Where the model has no answer, a present tense, a label, a date in the event's own sentence or the story's
            // month still holds.
            let holds = |own: &&Verdict| {
                let is_month = |time| {
                    self.value(Target::Time(time)).and_then(|range| range.width()).is_some_and(|days| days >= 27)
                };
                own.to.map_or(own.how == Placement::GoingOn, |time| {
                    (own.score > STORY || own.story && is_month(time)) && own.how != Placement::Lasts
                })
            };
            verdicts.extend(ruled.iter().filter(holds).map(|own| Verdict { score: own.score.min(UNBACKED), ..*own }));
        }
        self.rules.publish(event, verdicts.into_iter())
    }

    fn first_word(&self, entity: usize) -> usize {
        self.rules.analysis.words_in(self.rules.document.entities[entity].spans[0]).start
    }

    /// A start or an end needs a verb that says so, since a wrong one does more harm than a mere sighting.
    fn settle(&self, event: usize, guess: Placement, is_length: bool, agreed: Option<&Verdict>) -> Placement {
        let (verb, kind) = (self.rules.governors[event][0], self.rules.document.entities[event].properties.typed());
        match (guess, agreed.map(|own| own.how)) {
            (_, Some(how)) if is_length => how,
            _ if is_length
                && self.rules.analysis.tense_at(self.first_word(event)) == Some(Tense::Past)
                && !self.rules.governors[event][1].intersects(Role::WITH | Role::HISTORY) =>
            {
                Placement::Lasts
            }
            _ if is_length => guess,
            (
                _,
                Some(
                    how @ (Placement::Starts
                    | Placement::Ends
                    | Placement::Before
                    | Placement::Begun
                    | Placement::After),
                ),
            ) => how,
            _ if verb.contains(Role::START) => Placement::Starts,
            _ if verb.contains(Role::STOP) && guess != Placement::After => Placement::Ends,
            (Placement::Ends, _) => Placement::GoingOn,
            (Placement::Before, _) => Placement::Begun,
            (Placement::At, _)
                if kind != Some(Kind::Test)
                    && kind != Some(Kind::Procedure)
                    && agreed.is_some_and(|own| own.how == Placement::GoingOn && !own.story)
                    || kind == Some(Kind::Problem)
                        && self.rules.governors[event][1].intersects(Role::FINDING | Role::WITH | Role::FOR) =>
            {
                Placement::GoingOn
            }
            _ => guess,
        }
    }
}

/// The probability that a date is right, given the model's for it and for other times. Annotators leave many events
/// without a time, so doubt between a time and none counts only as `doubt` times that between two.
fn calibrated(own: f32, rivals: f32, doubt: f32) -> f32 {
    let nothing = (1.0 - own - rivals).max(0.0);
    (0.97 * own / (own + rivals + doubt * nothing)).min(0.97)
}
