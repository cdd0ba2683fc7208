//! Every word and phrase that a rule knows.

mod lists;
mod roles;

use std::sync::LazyLock;

use self::lists::{List, expand, list};
use self::roles::Roles;
pub use self::roles::{Class, Cue, Effects, Reach, Role, Season, Sense, TimeUnit};
use crate::{Key, Phrases, Source, Word};

const ENGLISH: [&str; 5] = [
    include_str!("../../rules/words.txt"),
    include_str!("../../rules/cues.txt"),
    include_str!("../../rules/headings.txt"),
    include_str!("../../rules/times.txt"),
    include_str!("../../rules/dating.txt"),
];
/// Every number is this word to the lexicon.
const NUMBER: &str = "0";
/// An ending needs this many letters before it, so that "*ed" leaves out "red" and "bed".
const SHORTEST_STEM: usize = 3;

/// The words, cues and headings of every rule.
#[derive(Clone, Debug, Default)]
pub struct Lexicon {
    phrases: Phrases<Roles>,
    /// By its key, the sense and the roles of each single word.
    words: Vec<(Option<Sense>, Role)>,
    /// What a word's ending suggests, for the endings that have each last byte.
    endings: Vec<Vec<(String, Class, Role)>>,
}

/// A mistake in a text of lists.
#[derive(Clone, Debug, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct Invalid {
    /// The line, from 1.
    pub line: usize,
    /// What was expected there.
    pub message: String,
}

impl Lexicon {
    /// The built-in lists for English.
    pub fn english() -> &'static Self {
        static BUILT_IN: LazyLock<Lexicon> = LazyLock::new(|| {
            let mut lexicon = Lexicon::default();
            ENGLISH.iter().for_each(|text| lexicon.add(text).expect("the built-in lists are valid"));
            lexicon
        });
        &BUILT_IN
    }

    /// Adds the entries of some lists, and switches off those under `[off]`. After an error, some may have been added.
    pub fn add(&mut self, text: &str) -> Result<(), Invalid> {
        let mut current = None;
        for (number, line) in (1..).zip(text.trim_start_matches('\u{feff}').lines().map(str::trim)) {
            let invalid = |message| Invalid { line: number, message };
            if line.is_empty() || line.starts_with('#') {
                continue;
            }
            let line = line.split_once(" #").map_or(line, |(line, _)| line.trim_end());
            if let Some(name) = line.strip_prefix('[') {
                let name = name.strip_suffix(']').ok_or_else(|| invalid("expected ] at the end of the line".into()))?;
                current = Some(list(name).map_err(invalid)?);
                continue;
            }
            let (list, is_off) =
                current.ok_or_else(|| invalid("expected the name of a list first, such as [negated list]".into()))?;
            for (place, entry) in (1..).zip(line.split(',').map(str::trim)).filter(|(_, entry)| !entry.is_empty()) {
                let (entry, sense) =
                    entry.split_once('=').filter(|_| matches!(list, List::Sense)).unwrap_or((entry, ""));
                let result = expand(entry)
                    .and_then(|phrases| phrases.iter().try_for_each(|phrase| self.enter(phrase, sense, list, is_off)));
                result.map_err(|message| invalid(format!("entry {place} {message}")))?;
            }
        }
        Ok(())
    }

    fn enter(&mut self, phrase: &str, sense: &str, list: List, is_off: bool) -> Result<(), String> {
        let has_changed = match phrase.trim().strip_prefix('*') {
            Some(ending) => self.enter_ending(ending.to_lowercase(), list, is_off)?,
            None => self.enter_words(&Source::literal(phrase).words(), sense, list, is_off)?,
        };
        if is_off && !has_changed { Err("is not among the rules, so it cannot be switched off".into()) } else { Ok(()) }
    }

    fn enter_ending(&mut self, ending: String, list: List, is_off: bool) -> Result<bool, String> {
        self.endings.resize(256, Vec::new());
        let (class, role, last) = match (list, ending.bytes().last()) {
            (List::Class(class), Some(last)) => (class, Role::empty(), last),
            (List::Role(role), Some(last)) => (Class::NONE, role, last),
            (List::Any, Some(last)) => (Class::all(), Role::all(), last),
            _ => return Err("is an ending, which needs letters after its * and a list of words".into()),
        };
        let endings = &mut self.endings[usize::from(last)];
        let before = endings.len();
        if is_off {
            endings.retain(|known| known.0 != ending || !(class.intersects(known.1) || role.intersects(known.2)));
        } else {
            endings.push((ending, class, role));
        }
        Ok(endings.len() != before)
    }

    fn enter_words(&mut self, words: &[Word], sense: &str, list: List, is_off: bool) -> Result<bool, String> {
        let forms = Vec::from_iter(words.iter().map(form));
        if forms.is_empty() {
            return Err("can stand for no words at all".into());
        } else if forms.len() > 1 && matches!(list, List::Role(_) | List::Sense) {
            return Err("has several words, and this list takes single ones".into());
        }
        self.phrases.entry(&forms);
        let key = self.phrases.key(forms[0]).unwrap_or_default() as usize;
        self.words.resize(self.words.len().max(key + 1), Default::default());
        let (roles, mut unused) = (self.phrases.entry(&forms), Default::default());
        let word = if forms.len() == 1 { &mut self.words[key] } else { &mut unused };
        let before = is_off.then(|| (roles.clone(), *word));
        match (list, is_off) {
            (List::Cue(cue), false) if roles.cues.contains(&cue) => {}
            (List::Cue(cue), false) => roles.cues.push(cue),
            (List::Cue(cue), true) => roles.cues.retain(|known| *known != cue),
            (List::Class(Class::IGNORE), false) => (roles.class, roles.cues) = (Class::IGNORE, Vec::new()),
            (List::Class(class), _) => roles.class.set(class, !is_off),
            (List::Role(role), _) => word.1.set(role, !is_off),
            (List::Sense, false) => {
                word.0 = Some(Sense::parse(sense).ok_or("needs a sense after =, such as month 5 or 2 week")?)
            }
            (List::Sense, true) => word.0 = None,
            (List::Heading(section), false) => roles.heading = Some(section),
            (List::Heading(section), true) => roles.heading = roles.heading.filter(|known| *known != section),
            (List::Any, _) => (*roles, *word) = Default::default(),
        }
        Ok(before.is_none_or(|before| before != (roles.clone(), *word)))
    }

    pub(crate) fn key(&self, word: &Word) -> Option<Key> {
        self.key_of(form(word))
    }

    pub(crate) fn key_of(&self, folded: &str) -> Option<Key> {
        self.phrases.key(folded)
    }

    /// The sense and the roles of the word with this key and this folded text.
    pub(crate) fn describe(&self, key: Option<Key>, text: &str) -> (Option<Sense>, Role) {
        let (sense, roles) = key.and_then(|key| self.words.get(key as usize)).copied().unwrap_or_default();
        (sense, roles | self.guess(text).1)
    }

    /// Whether a folded word is one of grammar, a title or an everyday word, which an acronym must not be taken for.
    pub fn is_common(&self, folded: &str) -> bool {
        let key = self.key_of(folded);
        let everyday = Class::COMMON
            | Class::SLIGHT
            | Class::LINK
            | Class::AUXILIARY
            | Class::SUBJECT
            | Class::WHO
            | Class::AND
            | Class::OR
            | Class::END
            | Class::VERB
            | Class::RELATIVE;
        let (sense, roles) = self.describe(key, "");
        self.longest(&[key], |own| own.class.intersects(everyday)).is_some()
            || sense.is_some()
            || roles.intersects(Role::TITLE)
    }

    /// The longest phrase at the start of `keys` whose roles are `wanted`.
    pub(crate) fn longest(&self, keys: &[Option<Key>], wanted: impl Fn(&Roles) -> bool) -> Option<(usize, &Roles)> {
        self.phrases.prefixes(keys.iter().copied()).filter(|(_, roles)| wanted(roles)).last()
    }

    /// The class and the roles that a folded word's ending suggests.
    pub(crate) fn guess(&self, word: &str) -> (Class, Role) {
        let endings = word.bytes().last().and_then(|last| self.endings.get(usize::from(last))).into_iter().flatten();
        let fitting =
            endings.filter(|(ending, ..)| word.len() >= ending.len() + SHORTEST_STEM && word.ends_with(ending));
        fitting.fold(Default::default(), |(class, roles), own| {
            (if own.1.is_empty() { class } else { own.1 }, roles | own.2)
        })
    }
}

fn form<'a>(word: &Word<'a>) -> &'a str {
    if word.is_number() { NUMBER } else { word.folded }
}
