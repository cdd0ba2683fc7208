//! An annotation file as a document.

use std::path::Path;

use anafora_reader::{Data, Element, Elements};
use tlink_document::{Entity, Group, Properties, Relation, Span};

use super::{DATE, IGNORED, LINK, OFFSETS, PATIENT, PREANNOTATION, RETURNS, UTF16, file_name};
use crate::{Counting, Error, Parsed, ReadOptions, Result, Severity, counting, decode, thyme};

/// Adds the annotations in `parsed.path` to the text that `parsed` has.
pub(crate) fn read(mut parsed: Parsed, options: &ReadOptions) -> Result<Parsed> {
    let data = parse(&parsed.path)?;
    let inherited = inherited(&data, &mut parsed);
    let info = inherited.as_ref().unwrap_or(&data.info);
    header(info, &mut parsed);
    restore_returns(info, &mut parsed.document.text);
    unread(&data, &mut parsed);

    // All ids come first, since a property can name an annotation further down.
    let entities: Vec<_> = data.entities.iter().filter(|e| declare(&e.id, &e.kind, e.line, &mut parsed)).collect();
    let relations: Vec<_> = data.relations.iter().filter(|r| declare(&r.id, &r.kind, r.line, &mut parsed)).collect();
    entities.into_iter().for_each(|source| entity(source, &mut parsed));
    relations.into_iter().for_each(|source| relation(source, &mut parsed));

    let own = Counting { utf16: info.get(OFFSETS) == Some(UTF16), ..Counting::default() };
    let counted = if options.counting == Counting::default() { own } else { options.counting };
    if parsed.has_text && counted == Counting::default() {
        counting::check_word_edges(&mut parsed);
    } else if parsed.has_text {
        counting::apply(&mut parsed, counted);
    }
    Ok(parsed)
}

fn parse(path: &Path) -> Result<Data> {
    Data::parse(&decode::xml(path)?).map_err(|error| Error::invalid(path, error.line, error.kind.to_string()))
}

/// Anafora saves a task without what we added to `<info>`. The preannotation from which it started still has that.
fn inherited(data: &Data, parsed: &mut Parsed) -> Option<Elements> {
    let has = |name: &str| data.info.get(name).is_some();
    if !has("savetime") || [DATE, PATIENT, IGNORED, OFFSETS, RETURNS].into_iter().any(has) {
        return None;
    }
    let path = parsed.path.with_file_name(file_name(&parsed.document.id, PREANNOTATION));
    let start = path.is_file().then(|| parse(&path))?;
    if let Err(error) = &start {
        let message = format!("any date and patient in the preannotation are left out: {error}");
        parsed.report_at(Severity::Warning, None, None, message);
    }
    Some(start.ok()?.info)
}

fn header(info: &Elements, parsed: &mut Parsed) {
    let stated = |name| info.get(name).filter(|value| !value.trim().is_empty());
    parsed.document.date = stated(DATE).map(String::from);
    parsed.document.patient = stated(PATIENT).map(String::from);
    for region in info.get_all(IGNORED) {
        let offsets = region.split_once(',').map(|(begin, end)| (begin.trim().parse(), end.trim().parse()));
        match offsets {
            Some((Ok(begin), Ok(end))) => parsed.document.ignored.push(Span::new(begin, end)),
            _ => parsed.report_at(Severity::Error, None, None, "an <ignored> region is not two offsets, as in 10,25"),
        }
    }
}

/// Puts back the line ends of a task, in whichever of their places a space still stands.
fn restore_returns(info: &Elements, text: &mut String) {
    let places = info.get(RETURNS).unwrap_or_default().split_ascii_whitespace();
    for at in places.filter_map(|place| place.parse::<usize>().ok()) {
        if text.get(at..).is_some_and(|rest| rest.starts_with(" \n")) {
            text.replace_range(at..at + 1, "\r");
        }
    }
}

/// Warns of elements that hold no annotation.
fn unread(data: &Data, parsed: &mut Parsed) {
    let is_filled = |element: &&Element| !element.children().is_empty() || !element.text.trim().is_empty();
    for block in data.extra.as_slice().iter().filter(is_filled) {
        let message = format!("the <{}> block is not read: only what is in <annotations> counts", block.name);
        parsed.report_at(Severity::Warning, None, None, message);
    }
    let entities = data.entities.iter().map(|entity| (entity.line, &entity.properties, &entity.extra));
    let relations = data.relations.iter().map(|relation| (relation.line, &relation.properties, &relation.extra));
    let unread = entities.chain(relations).find_map(|(line, properties, extra)| {
        let nested = properties.as_slice().iter().flat_map(|property| property.children().as_slice());
        Some((line, extra.as_slice().iter().chain(nested).find(is_filled)?))
    });
    if let Some((line, element)) = unread {
        let message = format!("<{}> is not read, here or below: it is not a property", element.name);
        parsed.report_at(Severity::Warning, line, None, message);
    }
}

fn declare(id: &str, kind: &str, line: usize, parsed: &mut Parsed) -> bool {
    if id.is_empty() {
        parsed.report_at(Severity::Error, line, None, "an annotation has no <id>");
        return false;
    }
    let is_new = parsed.declare(id, line);
    if is_new && kind.is_empty() {
        parsed.report(Severity::Error, id, format!("annotation {id} has no <type>"));
    }
    is_new && !kind.is_empty()
}

fn entity(source: &anafora_reader::Entity, parsed: &mut Parsed) {
    let id = source.id.as_str();
    if source.invalid_span.as_ref().is_some_and(|span| !span.trim().is_empty()) {
        let message = format!("the span of entity {id} is not offsets, as in 10,17;20,24");
        return parsed.report(Severity::Error, id, message);
    }
    let spans = source.spans.iter().map(|span| Span::new(span.begin, span.end));
    let mut entity = Entity::new(id, source.kind.as_str(), spans);
    (entity.arguments, entity.properties) = split(&source.properties, parsed);
    entity.category = unusual(&source.parents_type, thyme::entity_category(&source.kind));
    parsed.document.entities.push(entity);
}

fn relation(source: &anafora_reader::Relation, parsed: &mut Parsed) {
    let (id, kind) = (source.id.as_str(), source.kind.as_str());
    let category = unusual(&source.parents_type, thyme::link_category(kind));
    let parts = LINK.map(|name| {
        let mut values = source.properties.get_all(name).map(str::trim).filter(|value| !value.is_empty());
        match (values.next(), values.next()) {
            (Some(value), None) => Ok(value),
            (Some(_), Some(_)) => Err(format!("more than one {name}")),
            (None, _) => Err(format!("no {name}")),
        }
    });
    if let [Ok(from), Ok(label), Ok(to)] = parts {
        let mut relation = Relation::new(id, kind, label, from, to);
        relation.properties = source.properties.iter().filter(|(name, _)| !LINK.contains(name)).collect();
        relation.category = category;
        parsed.document.relations.push(relation);
    } else if thyme::is_link_kind(kind) || kind == Relation::PLAIN {
        let faults: Vec<_> = parts.into_iter().filter_map(Result::err).collect();
        parsed.report(Severity::Error, id, format!("link {id} has {}", faults.join(" and ")));
    } else {
        let (members, properties) = split(&source.properties, parsed);
        let mut group = Group::new(id, kind, members);
        (group.properties, group.category) = (properties, category);
        parsed.document.groups.push(group);
    }
}

/// The properties that name an annotation, there or not, and the others.
fn split(elements: &Elements, parsed: &Parsed) -> (Properties, Properties) {
    let (mut references, mut properties) = (Properties::default(), Properties::default());
    for (name, value) in elements.iter() {
        let id = value.trim();
        let numbered = id.trim_start_matches(|c: char| c.is_ascii_digit());
        let well_formed = numbered.len() < id.len() && (numbered.starts_with("@e@") || numbered.starts_with("@r@"));
        // Where a script has used bare numbers as ids, a value such as a year is still only a value.
        if well_formed || (!numbered.is_empty() && parsed.is_declared(id)) {
            references.push(name, id);
        } else {
            properties.push(name, value);
        }
    }
    (references, properties)
}

fn unusual(category: &str, usual: &str) -> Option<String> {
    (!category.is_empty() && category != usual).then(|| category.into())
}
