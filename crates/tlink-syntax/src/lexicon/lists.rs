//! The `[list]` format, in which the built-in rules and a user's are written.

use bitflags::Flags;
use tlink_document::clinical::Section;

use super::{Class, Cue, Effects, Reach, Role};

/// The most phrases that one entry's braces may stand for.
const MOST_PHRASES: usize = 10_000;
/// The most bytes in an entry.
const LONGEST_ENTRY: usize = 2_000;

/// What a line in square brackets makes of the entries below it.
#[derive(Clone, Copy)]
pub(super) enum List {
    Cue(Cue),
    Class(Class),
    Role(Role),
    Heading(Section),
    /// Each entry gives its own, after `=`.
    Sense,
    /// Only for switching off.
    Any,
}

/// The list that a name stands for, and whether its entries are to be switched off.
pub(super) fn list(name: &str) -> Result<(List, bool), String> {
    let name = name.to_lowercase();
    let words: Vec<_> = name.split([' ', '\t', '_', '-']).filter(|word| !word.is_empty()).collect();
    let (words, is_off) = words.strip_prefix(&["off"]).map_or((&words[..], false), |rest| (rest, true));
    let list = match words {
        [] if is_off => List::Any,
        ["sense"] => List::Sense,
        ["heading", kind @ ..] => List::Heading(named(
            Section::ALL.iter().map(|&own| (own.as_str(), own)),
            &kind.join("_"),
            "a kind of section",
        )?),
        ["time" | "dating", role @ ..] if !role.is_empty() => {
            List::Role(named(flags(Role::empty()), &role.join("_"), "a role")?)
        }
        [tense @ ("past" | "present"), "verb"] => List::Class(named(flags(Class::empty()), tense, "a tense")?),
        [effects @ .., reach] if !effects.is_empty() => {
            let mut cue = Cue { effects: Effects::NONE, reach: named(Reach::NAMES.iter().copied(), reach, "a reach")? };
            for effect in effects {
                cue.effects |= named(flags(Effects::PATIENT), effect, "an effect")?;
            }
            List::Cue(cue)
        }
        _ => {
            let what = "an effect and a reach as in [negated list], a heading as in [heading plan], [off], or a class";
            List::Class(named(flags(Class::NUMBER | Class::MARK | Class::VERB), &words.join(" "), what)?)
        }
    };
    Ok((list, is_off))
}

/// Each flag with its name, but for those that are `hidden`.
fn flags<F: Flags + Copy>(hidden: F) -> impl Iterator<Item = (&'static str, F)> + Clone {
    F::FLAGS.iter().map(|flag| (flag.name(), *flag.value())).filter(move |flag| !hidden.intersects(flag.1))
}

fn named<T>(names: impl Iterator<Item = (&'static str, T)> + Clone, name: &str, what: &str) -> Result<T, String> {
    names.clone().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, value)| value).ok_or_else(|| {
        format!("expected {what}: one of {}", Vec::from_iter(names.map(|(known, _)| known.to_lowercase())).join(", "))
    })
}

/// The phrases that an entry stands for: "no {new|} sign{s|}" is four.
pub(super) fn expand(entry: &str) -> Result<Vec<String>, String> {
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
