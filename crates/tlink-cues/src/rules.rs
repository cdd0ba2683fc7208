//! What the rules know of each phrase, and the file that they are written in.

use std::path::Path;

use crate::phrases::{Key, Phrases};
use crate::roles::{Class, Cue, Effects, Reach, Roles, Section};
use crate::words::{self, Word};
use crate::{Error, Result};

/// Every number is this word to the rules.
const NUMBER: &str = "0";
/// The most phrases that one entry's braces may stand for.
const MOST_PHRASES: usize = 10_000;
/// The most bytes in an entry.
const LONGEST_ENTRY: usize = 2_000;
/// An ending needs this many letters before it, so that "*ed" leaves out "red" and "bed".
const SHORTEST_STEM: usize = 3;

#[derive(Clone, Debug, Default)]
pub(crate) struct Rules {
    phrases: Phrases<Roles>,
    /// The classes of words that are not listed themselves, by their ending.
    endings: Vec<(String, Class)>,
}

/// What a line in square brackets makes of the entries below it.
#[derive(Clone, Copy)]
enum List {
    Cue(Cue),
    Class(Class),
    Heading(Section),
    /// Only for switching off.
    Any,
}

impl Rules {
    pub fn add(&mut self, text: &str, path: &Path) -> Result<()> {
        let mut current = None;
        for (number, line) in (1..).zip(text.lines().map(str::trim)) {
            let invalid = |message| Error::invalid(path, number, message);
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
                let result = expand(entry)
                    .and_then(|phrases| phrases.iter().try_for_each(|phrase| self.enter(phrase, list, is_off)));
                result.map_err(|message| invalid(format!("entry {place} {message}")))?;
            }
        }
        Ok(())
    }

    fn enter(&mut self, phrase: &str, list: List, is_off: bool) -> std::result::Result<(), String> {
        let absent = || "is not among the rules, so it cannot be switched off".to_owned();
        if let Some(ending) = phrase.trim().strip_prefix('*').map(str::to_lowercase) {
            let before = self.endings.len();
            match (list, is_off) {
                (List::Class(class), false) if !ending.is_empty() => self.endings.push((ending, class)),
                (List::Class(class), true) => self.endings.retain(|known| (&known.0, known.1) != (&ending, class)),
                (List::Any, _) => self.endings.retain(|known| known.0 != ending),
                _ => return Err("is an ending, which needs letters after its * and a list of words".into()),
            }
            return if self.endings.len() == before { Err(absent()) } else { Ok(()) };
        }
        let mut buffer = String::new();
        let words: Vec<_> = words::split(phrase).iter().map(|word| form(word, &mut buffer).into()).collect();
        if words.is_empty() {
            return Err("can stand for no words at all".into());
        }
        let roles = self.phrases.entry(&words);
        let before = is_off.then(|| roles.clone());
        match (list, is_off) {
            (List::Cue(cue), false) if roles.cues.contains(&cue) => {}
            (List::Cue(cue), false) => roles.cues.push(cue),
            (List::Cue(cue), true) => roles.cues.retain(|known| *known != cue),
            (List::Class(Class::IGNORE), false) => (roles.class, roles.cues) = (Class::IGNORE, Vec::new()),
            (List::Class(class), false) => roles.class |= class,
            (List::Class(class), true) => roles.class.remove(class),
            (List::Heading(section), false) => roles.heading = Some(section),
            (List::Heading(section), true) => roles.heading = roles.heading.filter(|known| *known != section),
            (List::Any, _) => *roles = Roles::default(),
        }
        if before.as_ref() == Some(roles) { Err(absent()) } else { Ok(()) }
    }

    pub fn key(&self, word: &Word, buffer: &mut String) -> Option<Key> {
        self.phrases.key(form(word, buffer))
    }

    /// The longest phrase at the start of `keys` whose roles are `wanted`.
    pub fn longest(&self, keys: &[Option<Key>], wanted: impl Fn(&Roles) -> bool) -> Option<(usize, &Roles)> {
        self.phrases.prefixes(keys.iter().copied()).filter(|(_, roles)| wanted(roles)).last()
    }

    /// The class that a word's ending suggests.
    pub fn guess(&self, word: &Word) -> Class {
        let bytes = word.text.as_bytes();
        let fits = |ending: &str| {
            bytes.len() >= ending.len() + SHORTEST_STEM
                && bytes[bytes.len() - ending.len()..].eq_ignore_ascii_case(ending.as_bytes())
        };
        self.endings.iter().rev().find(|(ending, _)| fits(ending)).map_or(Class::NONE, |(_, class)| *class)
    }
}

fn form<'b>(word: &Word, buffer: &'b mut String) -> &'b str {
    if word.is_number() { NUMBER } else { word.fold(buffer) }
}

/// The list that a name stands for, and whether its entries are to be switched off.
fn list(name: &str) -> std::result::Result<(List, bool), String> {
    let name = name.to_lowercase();
    let words: Vec<_> = name.split([' ', '\t', '_', '-']).filter(|word| !word.is_empty()).collect();
    let (words, is_off) = words.strip_prefix(&["off"]).map_or((&words[..], false), |rest| (rest, true));
    let list = match words {
        [] if is_off => List::Any,
        ["heading", kind @ ..] => List::Heading(named(Section::NAMES, &kind.join("_"), "a kind of section")?),
        [effects @ .., reach] if !effects.is_empty() && *reach != "verb" => {
            let mut cue = Cue { effects: Effects::NONE, reach: named(Reach::NAMES, reach, "a reach")? };
            for effect in effects {
                cue.effects |= named(Effects::NAMES, effect, "an effect")?;
            }
            List::Cue(cue)
        }
        _ => {
            let what = "an effect and a reach as in [negated list], a heading as in [heading plan], [off], or a class";
            List::Class(named(Class::NAMES, &words.join(" "), what)?)
        }
    };
    Ok((list, is_off))
}

fn named<T: Copy>(names: &[(&str, T)], name: &str, what: &str) -> std::result::Result<T, String> {
    names.iter().find(|(known, _)| *known == name).map(|(_, value)| *value).ok_or_else(|| {
        format!("expected {what}: one of {}", names.iter().map(|(known, _)| *known).collect::<Vec<_>>().join(", "))
    })
}

/// The phrases that an entry stands for: "no {new|} sign{s|}" is four.
fn expand(entry: &str) -> std::result::Result<Vec<String>, String> {
    if entry.len() > LONGEST_ENTRY {
        return Err(format!("is longer than the limit of {LONGEST_ENTRY} bytes"));
    }
    let mut phrases = vec![String::new()];
    let mut rest = entry;
    while !rest.is_empty() {
        let (choices, after) = match rest.strip_prefix('{') {
            Some(inside) => inside.split_once('}').ok_or("has a { with no }: choices are written {one|other}")?,
            None => rest.split_at(rest.find('{').unwrap_or(rest.len())),
        };
        if choices.contains(['{', '}']) || (!rest.starts_with('{') && choices.contains('|')) {
            return Err("has a stray brace or bar: choices are written {one|other}, and do not nest".into());
        }
        if phrases.len() * choices.split('|').count() > MOST_PHRASES {
            return Err(format!("stands for more than the limit of {MOST_PHRASES} phrases"));
        }
        phrases = phrases.iter().flat_map(|start| choices.split('|').map(move |end| [start, end].concat())).collect();
        rest = after;
    }
    Ok(phrases)
}
