//! An `.ann` file as a document.

use std::collections::{HashMap, HashSet};
use std::mem::take;

use tlink_document::{Entity, Properties, Relation, Span, TextIndex};

use super::line::{self, Line};
use super::spelling::{base, term};
use super::{CATEGORY_NOTE, LABEL_NOTE, NAME_NOTE, ROLE_NOTE, ROLES, SPANS_NOTE, TYPE_NOTE, comment, fragments};
use crate::{Error, Parsed, ReadOptions, Result, Severity, counting, decode, limits, thyme, validate};

/// A line that parses, with its number and id.
type Numbered<'a> = (usize, &'a str, Line<'a>);

/// Adds the annotations in `parsed.path` to the text that `parsed` has.
pub(crate) fn read(mut parsed: Parsed, options: &ReadOptions) -> Result<Parsed> {
    let content = decode::read(&parsed.path, options.encoding)?;
    let content = decode::without_bom(&content);
    let lines = lines(content, &mut parsed)?;

    let mut quotes = Vec::new();
    for (_, id, line) in &lines {
        if let Line::Text { kind, spans, quote } = line {
            parsed.document.entities.push(Entity::new(*id, base(kind), spans.clone()));
            quotes.push(Some(quote.clone()).filter(|quote| !quote.trim().is_empty()));
        }
    }
    if parsed.has_text {
        counting::apply(&mut parsed, options.counting);
        counting::check_quotes(&mut parsed, &quotes, options)?;
    }
    events(&lines, &mut parsed)?;
    relations(&lines, &mut parsed)?;
    properties(&lines, &mut parsed);
    super::sidecar::read(&mut parsed)?;
    Ok(parsed)
}

fn lines<'a>(content: &'a str, parsed: &mut Parsed) -> Result<Vec<Numbered<'a>>> {
    let (mut lines, mut strays) = (Vec::<Numbered>::new(), 0);
    // Characters that the last line's span has and its quotation lacks.
    let mut unquoted = 0usize;
    let ending = if content.contains('\n') { '\n' } else { '\r' };
    for (number, text) in (1..).zip(content.split(ending).map(|text| text.trim_end_matches('\r'))) {
        let line = line::split_id(text).map(|(id, rest)| (id, line::parse(id, rest)));
        // Some tools quote a span across a line break as it stands.
        if unquoted > 0
            && !matches!(line, Some((_, Ok(_))))
            && !(line.is_some() && text.contains('\t'))
            && let Some((_, _, Line::Text { quote, .. })) = lines.last_mut()
        {
            unquoted = unquoted.saturating_sub(text.chars().count() + 1);
            quote.push_str(text);
            continue;
        }
        unquoted = 0;
        match line {
            None if text.trim().is_empty() => {}
            None => {
                strays += 1;
                validate::within(parsed, strays, limits::ENTITIES, "lines that are not annotations")?;
                let message = "expected an id such as T1 or R1, and then a tab";
                parsed.report_at(Severity::Error, number, None, message);
            }
            Some((id, Err(expected))) => {
                parsed.report_at(Severity::Error, number, Some(id), format!("{id} is broken: expected {expected}"));
            }
            // Nothing can point to a set or a property, so their ids need not differ.
            Some((id, Ok(line @ (Line::Set { .. } | Line::Property { .. })))) => lines.push((number, id, line)),
            Some((id, Ok(line))) if parsed.declare(id, number) => {
                if let Line::Text { spans, quote, .. } = &line
                    && !quote.is_empty()
                {
                    unquoted = length(spans).saturating_sub(quote.chars().count());
                }
                lines.push((number, id, line));
            }
            Some(_) => {}
        }
    }
    if lines.is_empty() && strays > 0 && strays == parsed.findings.len() {
        let message = "not a brat file: expected lines that start with an id such as T1, and then a tab";
        return Err(Error::invalid(&parsed.path, parsed.findings[0].line, message));
    }
    Ok(lines)
}

/// Makes each event an entity with its trigger's spans. The trigger goes, unless a line names it directly.
fn events(lines: &[Numbered], parsed: &mut Parsed) -> Result<()> {
    let mut entities = take(&mut parsed.document.entities);
    let by_id: HashMap<&str, &Entity> = entities.iter().map(|entity| (entity.id.as_str(), entity)).collect();
    let (mut events, mut triggers, mut named) = (Vec::new(), HashSet::new(), HashSet::<&str>::new());
    let mut fragments = 0;
    for (_, id, line) in lines {
        match line {
            Line::Event { kind, trigger, arguments } => {
                let Some(source) = by_id.get(trigger) else {
                    parsed.report(Severity::Error, id, format!("event {id} names the missing trigger {trigger}"));
                    continue;
                };
                fragments += source.spans.len();
                validate::within(parsed, fragments, limits::ENTITIES, "fragments in events")?;
                let mut event = Entity::new(*id, base(kind), source.spans.clone());
                event.trigger = Some(source.id.clone());
                event.arguments = arguments.iter().copied().collect();
                events.push(event);
                triggers.insert(*trigger);
                named.extend(arguments.iter().map(|argument| argument.1));
            }
            Line::Relation { ends, .. } => named.extend(ends.map(|end| end.1)),
            Line::Set { members, .. } => named.extend(members),
            Line::Property { owner, .. } => named.extend([owner]),
            Line::Text { .. } => {}
        }
    }
    entities.retain(|entity| !triggers.contains(entity.id.as_str()) || named.contains(entity.id.as_str()));
    entities.append(&mut events);
    entities.sort_by_cached_key(|entity| parsed.line_of(&entity.id));
    parsed.document.entities = entities;
    Ok(())
}

fn relations(lines: &[Numbered], parsed: &mut Parsed) -> Result<()> {
    let entities: HashSet<String> = parsed.document.entities.iter().map(|entity| entity.id.clone()).collect();
    let (mut relations, mut sets) = (Vec::new(), 0);
    for (number, id, line) in lines {
        match line {
            Line::Relation { label, ends } => {
                let mut relation = Relation::new(*id, thyme::link_kind(label), *label, ends[0].1, ends[1].1);
                relation.properties = ROLES.into_iter().zip(ends.map(|end| end.0)).filter(|(a, b)| a != b).collect();
                relations.push(relation);
            }
            Line::Set { label, members } => {
                sets += 1;
                let first = format!("*{sets}");
                let (members, missing): (Vec<&str>, Vec<&str>) = members.iter().partition(|id| entities.contains(**id));
                for member in missing {
                    let message = format!("set {first} names the missing entity {member}");
                    parsed.report_at(Severity::Error, *number, Some(&first), message);
                }
                let count = members.len().saturating_mul(members.len().saturating_sub(1)) / 2;
                validate::within(parsed, relations.len() + count, limits::LINKS, "links")?;
                let pairs =
                    members.iter().enumerate().flat_map(|(i, a)| members[i + 1..].iter().map(move |b| (*a, *b)));
                for (place, (source, target)) in pairs.enumerate() {
                    let id = if place == 0 { first.clone() } else { format!("{first}.{place}") };
                    parsed.declare(&id, *number);
                    let mut relation = Relation::new(id, thyme::link_kind(label), *label, source, target);
                    relation.set = Some(first.clone());
                    relations.push(relation);
                }
            }
            _ => {}
        }
    }
    parsed.document.relations = relations;
    Ok(())
}

fn properties(lines: &[Numbered], parsed: &mut Parsed) {
    let mut document = take(&mut parsed.document);
    let (index, mut covered) = (TextIndex::new(&document.text), 0usize);
    let mut entities: HashMap<_, _> = document.entities.iter_mut().map(|entity| (entity.id.clone(), entity)).collect();
    let mut links: HashMap<_, _> = document.relations.iter_mut().map(|link| (link.id.clone(), link)).collect();
    let mut originals = Originals::new();
    for (number, id, line) in lines {
        let Line::Property { name, owner, value } = line else { continue };
        if matches!(*name, NAME_NOTE | ROLE_NOTE) {
            originals.extend(value.split_once(' ').map(|(written, original)| ((*owner, *name, written), original)));
            continue;
        }
        // Our notes count only while they agree with the line, which someone may since have changed in brat.
        if let Some(entity) = entities.get_mut(*owner) {
            match *name {
                TYPE_NOTE if base(&term(value)) == term(&entity.kind) => entity.kind.clone_from(value),
                CATEGORY_NOTE => entity.category = Some(value.clone()),
                SPANS_NOTE => {
                    let spans = line::spans(value).unwrap_or_default();
                    covered = covered.saturating_add(length(&spans));
                    if covered <= limits::COVERED_CHARACTERS && fragments(&spans, &index) == entity.spans {
                        entity.spans = spans;
                    }
                }
                TYPE_NOTE => {}
                _ => entity.properties.push(*name, value),
            }
        } else if let Some(link) = links.get_mut(*owner) {
            match *name {
                TYPE_NOTE => link.kind.clone_from(value),
                LABEL_NOTE if term(value) == term(&link.label) => link.label.clone_from(value),
                CATEGORY_NOTE => link.category = Some(value.clone()),
                LABEL_NOTE => {}
                _ => link.properties.push(*name, value),
            }
        } else if !parsed.is_declared(owner) {
            parsed.report_at(Severity::Error, *number, Some(id), format!("{id} names the missing annotation {owner}"));
        }
    }
    for entity in &mut document.entities {
        comment::spread(entity);
        rename(&mut entity.properties, &entity.id, NAME_NOTE, &originals);
        rename(&mut entity.arguments, &entity.id, ROLE_NOTE, &originals);
    }
    for link in &mut document.relations {
        rename(&mut link.properties, &link.id, NAME_NOTE, &originals);
    }
    parsed.document = document;
}

/// The names that brat cannot spell, by their owner, the type of their note and what is written for them.
type Originals<'a> = HashMap<(&'a str, &'a str, &'a str), &'a str>;

fn rename(properties: &mut Properties, owner: &str, note: &str, originals: &Originals) {
    if originals.is_empty() {
        return;
    }
    let written = take(properties);
    for (name, value) in written.iter() {
        properties.push(originals.get(&(owner, note, name)).copied().unwrap_or(name), value);
    }
}

fn length(spans: &[Span]) -> usize {
    spans.iter().fold(0, |sum, span| span.end.saturating_sub(span.begin).saturating_add(sum))
}
