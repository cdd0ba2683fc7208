//! One JSON object as a document.
//!
//! Keys are read one by one, so that a broken annotation spoils only itself and no message quotes a value.

use std::collections::{BTreeMap, HashSet};

use serde::Deserialize;
use serde_json::value::RawValue;
use tlink_document::clinical::is_missing;
use tlink_document::{Document, Entity, Group, Properties, Relation, Span};

use crate::dates::Dates;
use crate::{Error, Parsed, ReadOptions, Result, Severity, counting, limits, thyme, validate};

/// The keys of an object that have not been read yet.
pub(super) struct Object<'a>(pub BTreeMap<String, &'a RawValue>);

impl<'a> Object<'a> {
    pub fn parse(json: &'a str) -> serde_json::Result<Self> {
        serde_json::from_str(json).map(Self)
    }

    /// The first few keys that are neither read nor kept, for a message.
    pub fn unread(&mut self, kept: &[String]) -> Option<String> {
        for name in kept {
            if let Some(key) = self.key_named(name) {
                self.0.remove(&key);
            }
        }
        let shown = |key: &String| if key.len() > 32 || key.contains(' ') { "…".into() } else { format!("{key:?}") };
        (!self.0.is_empty()).then(|| self.0.keys().take(8).map(shown).collect::<Vec<_>>().join(", "))
    }

    fn take<T: Deserialize<'a>>(&mut self, key: &str, expected: &str) -> Result<Option<T>, String> {
        let Some(value) = self.0.remove(key) else { return Ok(None) };
        serde_json::from_str(value.get()).map_err(|_| format!("\"{key}\" is not {expected}"))
    }

    /// A string, or a number as it is written, since exports give ids as either.
    fn name(&mut self, key: &str) -> Result<Option<String>, String> {
        if self.0.get(key).is_some_and(|value| value.get().starts_with(|c: char| c.is_ascii_digit() || c == '-')) {
            return Ok(self.0.remove(key).map(|number| number.get().into()));
        }
        Ok(self.take::<String>(key, "a string")?.filter(|name| !name.is_empty()))
    }

    fn required(&mut self, key: &str) -> Result<String, String> {
        self.name(key)?.ok_or_else(|| format!("\"{key}\" is missing"))
    }

    /// pandas writes an offset as `4.0`, and a form as `"4"`.
    fn spans(&mut self, key: &str) -> Result<Option<Vec<Span>>, String> {
        let expected = "an array of [begin, end] offsets";
        let offset = |value: &RawValue| {
            let number = value.get().trim_matches('"');
            number.strip_suffix(".0").unwrap_or(number).parse().map_err(|_| format!("\"{key}\" is not {expected}"))
        };
        let span = |[begin, end]: [&RawValue; 2]| Ok(Span::new(offset(begin)?, offset(end)?));
        self.take::<Vec<_>>(key, expected)?.map(|pairs| pairs.into_iter().map(span).collect()).transpose()
    }

    fn properties(&mut self, key: &str) -> Result<Properties, String> {
        Ok(self.take(key, "an object of strings")?.unwrap_or_default())
    }
}

/// Fills `parsed`, whose id stays if the object has none.
pub(super) fn document(
    object: &mut Object,
    parsed: &mut Parsed,
    dates: &mut Dates,
    options: &ReadOptions,
) -> Result<()> {
    let (path, line) = (parsed.path.clone(), parsed.line);
    let invalid = |message: String| Error::invalid(&path, line, message);
    match object.take::<String>("text", "a string of whole Unicode characters").map_err(invalid)? {
        Some(text) if !(text.is_empty() && options.allow_missing_text) => parsed.document.text = text,
        _ if options.allow_missing_text && (object.0.contains_key("entities") || object.0.contains_key("id")) => {
            parsed.has_text = false;
        }
        Some(_) => {}
        None => return Err(invalid("\"text\" is missing".into())),
    }
    if let Some(id) = object.name("id").map_err(invalid)?.filter(|id| !is_missing(id)) {
        parsed.document.id = id;
    }
    parsed.document.patient = object.name("patient").map_err(invalid)?;
    parsed.document.ignored = object.spans("ignored").map_err(invalid)?.unwrap_or_default();
    parsed.document.date_order = object.take("date_order", "dmy or mdy").map_err(invalid)?;
    dates.set(&object.name("date").map_err(invalid)?.unwrap_or_default(), parsed)?;

    let (entities, quotes): (_, Vec<_>) =
        annotations(object, "entities", limits::ENTITIES, parsed, entity)?.into_iter().unzip();
    parsed.document.entities = entities;
    parsed.document.relations = annotations(object, "relations", limits::LINKS, parsed, relation)?;
    parsed.document.groups = annotations(object, "groups", limits::LINKS, parsed, group)?;
    separate_ids(&mut parsed.document);
    if parsed.has_text && !quotes.is_empty() {
        counting::check_quotes(parsed, &quotes, options)?;
    }
    Ok(())
}

/// Exports often number entities and links from 1 alike, but the other formats need every id to differ.
fn separate_ids(document: &mut Document) {
    let entities: HashSet<_> = document.entities.iter().map(|entity| &entity.id).collect();
    let links = document.relations.iter_mut().flat_map(|link| std::iter::once(&mut link.id).chain(&mut link.set));
    for id in links.chain(document.groups.iter_mut().map(|group| &mut group.id)) {
        if entities.contains(id) {
            id.insert_str(0, "link-");
        }
    }
}

fn annotations<T>(
    object: &mut Object,
    key: &str,
    limit: usize,
    parsed: &mut Parsed,
    read: fn(String, &mut Object) -> Result<T, String>,
) -> Result<Vec<T>> {
    let values = object.take::<Vec<&RawValue>>(key, "an array");
    let values = values.map_err(|message| Error::invalid(&parsed.path, parsed.line, message))?.unwrap_or_default();
    validate::within(parsed, values.len(), limit, key)?;
    let mut annotations = Vec::new();
    for (place, value) in values.iter().enumerate() {
        let mut id = format!("{key}[{place}]");
        let annotation = Object::parse(value.get()).map_err(|_| "expected an object".into()).and_then(|mut object| {
            if let Some(own) = object.name("id")? {
                id = own;
            }
            read(id.clone(), &mut object)
        });
        match annotation {
            Ok(annotation) => annotations.push(annotation),
            Err(problem) => parsed.report(Severity::Error, &id, format!("annotation {id} is broken: {problem}")),
        }
    }
    Ok(annotations)
}

/// An entity and the words that it quotes.
fn entity(id: String, object: &mut Object) -> Result<(Entity, Option<String>), String> {
    let mut entity = Entity::new(id, object.required("type")?, []);
    entity.spans = object.spans("spans")?.ok_or("\"spans\" is missing")?;
    entity.properties = object.properties("properties")?;
    entity.arguments = object.properties("arguments")?;
    entity.anchors = object.take("anchors", "an array of anchors")?;
    entity.context = object.take("context", "an object as tlink writes it")?;
    entity.dates = object.properties("dates")?;
    entity.trigger = object.name("trigger")?;
    entity.category = object.name("category")?;
    Ok((entity, object.name("text")?))
}

fn relation(id: String, object: &mut Object) -> Result<Relation, String> {
    let (kind, label) = match (object.name("type")?, object.name("label")?) {
        (Some(kind), Some(label)) => (kind, label),
        (None, Some(label)) => (thyme::link_kind(&label).into(), label),
        (Some(label), None) if !thyme::is_link_kind(&label) => (thyme::link_kind(&label).into(), label),
        _ => return Err("\"label\" is missing".into()),
    };
    let mut relation = Relation::new(id, kind, label, object.required("source")?, object.required("target")?);
    relation.score = object
        .name("score")?
        .map(|score| score.parse().ok().filter(|score: &f32| score.is_finite()).ok_or("\"score\" is not a number"))
        .transpose()?;
    relation.properties = object.properties("properties")?;
    relation.set = object.name("set")?;
    relation.category = object.name("category")?;
    Ok(relation)
}

fn group(id: String, object: &mut Object) -> Result<Group, String> {
    let mut group = Group::new(id, object.required("type")?, object.properties("members")?);
    group.properties = object.properties("properties")?;
    group.category = object.name("category")?;
    Ok(group)
}
