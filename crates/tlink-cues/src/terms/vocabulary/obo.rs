//! An ontology in the OBO flat file format.

use std::io::BufRead;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};
use tlink_document::clinical::Kind;

use super::entries::{Entries, Entry};
use super::rows::{self, NOT_UTF8};
use super::{Narrowing, descendants, no_such_concept};
use crate::{Error, Result};

/// One `[Term]`.
#[derive(Default)]
struct Stanza {
    id: String,
    name: String,
    namespace: String,
    /// Those that mean just what its name does.
    synonyms: Vec<String>,
    parents: Vec<String>,
    is_obsolete: bool,
}

pub(super) fn is_shown_by(start: &str) -> bool {
    let has = |opening: &str| start.split(['\n', '\r']).any(|line| line.trim_start().starts_with(opening));
    has("format-version:") || has("[Term]") && has("id:")
}

/// Adds the terms that are not obsolete. It reads no other file.
pub(super) fn read(file: &Path, narrowing: &Narrowing, entries: &mut Entries) -> Result<Vec<PathBuf>> {
    let wanted = (!narrowing.under.is_empty()).then(|| below(file, &narrowing.under)).transpose()?;
    let mut namespaces = FxHashSet::default();
    stanzas(file, |Stanza { id, name, namespace, synonyms, is_obsolete, .. }| {
        let is_wanted = wanted.as_ref().is_none_or(|wanted| wanted.contains(&id.to_uppercase()));
        if is_wanted && !is_obsolete && !name.is_empty() && narrowing.admits(&namespace) {
            let place = entries.concept(Entry { code: &id, id: None, kind: kind(&id), rank: 0, name: &name });
            synonyms.iter().for_each(|synonym| entries.synonym(place, synonym));
        }
        namespaces.insert(namespace);
    })?;
    narrowing.check_domains(file, namespaces.iter().map(String::as_str))?;
    Ok(Vec::new())
}

/// The format has no domains, but some ontologies hold one kind of thing.
fn kind(id: &str) -> Option<Kind> {
    match id.split_once(':')?.0 {
        "DOID" | "MONDO" | "HP" | "SYMP" => Some(Kind::Problem),
        "DRON" => Some(Kind::Drug),
        _ => None,
    }
}

/// These ids and their descendants', in capitals.
fn below(file: &Path, under: &[String]) -> Result<FxHashSet<String>> {
    let mut children = FxHashMap::<String, Vec<String>>::default();
    stanzas(file, |Stanza { id, parents, .. }| {
        parents.iter().for_each(|parent| children.entry(parent.to_uppercase()).or_default().push(id.to_uppercase()));
        children.entry(id.to_uppercase()).or_default();
    })?;
    let key = |wanted: &String| wanted.trim().to_uppercase();
    match under.iter().find(|&wanted| !children.contains_key(&key(wanted))) {
        Some(unknown) => Err(no_such_concept(file, unknown, "DOID:162")),
        None => Ok(descendants(under.iter().map(key).collect(), children)),
    }
}

fn stanzas(file: &Path, mut take: impl FnMut(Stanza)) -> Result<()> {
    let (mut current, mut namespace) = (None::<(usize, Stanza)>, String::new());
    let mut close = |stanza: Option<(usize, Stanza)>| match stanza {
        Some((line, stanza)) if stanza.id.is_empty() => Err(Error::invalid(file, line, "the term has no id")),
        Some((_, stanza)) => {
            take(stanza);
            Ok(())
        }
        None => Ok(()),
    };
    let end = rows::line_end(&rows::start(file)?);
    for (number, bytes) in (1..).zip(rows::open(file)?.split(end)) {
        let bytes = bytes.map_err(Error::io(file))?;
        let line = str::from_utf8(&bytes).map_err(|_| Error::invalid(file, number, NOT_UTF8))?.trim();
        if line.starts_with('[') {
            let next = Stanza { namespace: namespace.clone(), ..Stanza::default() };
            close(std::mem::replace(&mut current, line.starts_with("[Term]").then_some((number, next))))?;
            continue;
        }
        let Some((tag, rest)) = line.split_once(':').map(|(tag, rest)| (tag.trim(), rest.trim())) else { continue };
        match (tag, current.as_mut().map(|own| &mut own.1)) {
            ("default-namespace", None) => namespace = value(rest),
            ("id", Some(stanza)) => stanza.id = value(rest),
            ("name", Some(stanza)) => stanza.name = value(rest),
            ("namespace", Some(stanza)) => stanza.namespace = value(rest),
            ("is_a", Some(stanza)) => stanza.parents.push(value(rest)),
            ("is_obsolete", Some(stanza)) => stanza.is_obsolete = value(rest) == "true",
            ("synonym" | "exact_synonym", Some(stanza)) => {
                let (synonym, scope) = rest
                    .strip_prefix('"')
                    .and_then(|rest| split_at_unescaped(rest, '"'))
                    .ok_or_else(|| Error::invalid(file, number, "expected a synonym between quotes"))?;
                let is_exact = tag == "exact_synonym" || scope.trim_start().starts_with("EXACT");
                stanza.synonyms.extend(is_exact.then(|| unescaped(synonym)));
            }
            _ => {}
        }
    }
    close(current)
}

/// A value without the `{key="value"}` and the `! comment` that may follow it.
fn value(text: &str) -> String {
    let text = split_at_unescaped(text, '!').map_or(text, |own| own.0).trim_end();
    let modified = text.rsplit_once(" {").filter(|(_, modifiers)| modifiers.ends_with('}') && modifiers.contains('='));
    unescaped(modified.map_or(text, |own| own.0).trim_end())
}

fn split_at_unescaped(text: &str, mark: char) -> Option<(&str, &str)> {
    let mut is_escaped = false;
    let (at, _) = text.char_indices().find(|&(_, own)| {
        let is_mark = own == mark && !is_escaped;
        is_escaped = own == '\\' && !is_escaped;
        is_mark
    })?;
    Some((&text[..at], &text[at + mark.len_utf8()..]))
}

fn unescaped(text: &str) -> String {
    let (mut plain, mut characters) = (String::with_capacity(text.len()), text.chars());
    while let Some(character) = characters.next() {
        match character {
            '\\' => {
                plain.extend(characters.next().map(|next| if matches!(next, 'n' | 't' | 'W') { ' ' } else { next }))
            }
            _ => plain.push(character),
        }
    }
    plain
}
