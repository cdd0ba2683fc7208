//! The checks that every document goes through, whatever its format.

use std::collections::HashSet;
use std::mem::take;

use tlink_document::clinical::iso_day;
use tlink_document::{Document, Properties, Span};

use crate::{Error, Parsed, Result, Severity, limits};

/// Refuses a document that is past a limit.
pub(crate) fn sizes(parsed: &Parsed) -> Result<()> {
    let document = &parsed.document;
    let spans = document.entities.iter().flat_map(|entity| &entity.spans);
    let inside = spans.filter(|span| fits(**span, document.text.len()));
    within(parsed, document.entities.len(), limits::ENTITIES, "entities")?;
    within(parsed, document.relations.len() + document.groups.len(), limits::LINKS, "links")?;
    within(parsed, inside.map(|span| span.end - span.begin).sum(), limits::COVERED_CHARACTERS, "characters in entities")
}

pub(crate) fn within(parsed: &Parsed, count: usize, limit: usize, what: &str) -> Result<()> {
    if count > limit {
        let message = format!("the document has more than the limit of {limit} {what}");
        return Err(Error::invalid(&parsed.path, parsed.line, message));
    }
    Ok(())
}

/// Reports broken annotations and takes them out.
pub(crate) fn clean(mut parsed: Parsed) -> Result<Parsed> {
    sizes(&parsed)?;
    let mut document = take(&mut parsed.document);
    let length = if parsed.has_text { document.text.chars().count() } else { usize::MAX };

    let mut entities = HashSet::new();
    document.entities.retain(|entity| {
        let id = &entity.id;
        let (severity, problem) = match entity.spans.iter().find(|&&span| !fits(span, length)) {
            Some(span) if span.begin > span.end => {
                (Severity::Error, format!("ends before it begins, at {}", list(&[*span])))
            }
            Some(span) => {
                (Severity::Error, format!("at {} runs past the end of the text, at {length}", list(&[*span])))
            }
            None if !entities.insert(id.clone()) => (Severity::Error, "has the id of an earlier entity".into()),
            None if entity.spans.is_empty() => (Severity::Warning, "has no span".into()),
            None if entity.spans.iter().any(|span| span.begin == span.end) => {
                (Severity::Warning, format!("has an empty span, at {}", list(&entity.spans)))
            }
            None if overlap(&entity.spans) => {
                (Severity::Warning, format!("has fragments that overlap, at {}", list(&entity.spans)))
            }
            None => return true,
        };
        parsed.report(severity, id, format!("entity {id} {problem}"));
        severity == Severity::Warning
    });

    let mut links = HashSet::new();
    let mut keep_link = |id: &String, ends: &[&String]| {
        let problem = match ends.iter().find(|end| !entities.contains(**end)) {
            Some(end) => missing(&parsed, end),
            None if !links.insert(id.clone()) => "has the id of an earlier link".into(),
            None => return true,
        };
        parsed.report(Severity::Error, id, format!("link {id} {problem}"));
        false
    };
    document.relations.retain(|link| keep_link(&link.id, &[&link.source, &link.target]));
    document.groups.retain(|group| keep_link(&group.id, &[]));

    let mut prune = |what: &str, id: &str, members: &mut Properties| {
        members.retain(|role, member| {
            let known = entities.contains(member) || links.contains(member);
            if !known {
                parsed.report(Severity::Error, id, format!("the {role} of {what} {id} {}", missing(&parsed, member)));
            }
            known
        });
    };
    document.entities.iter_mut().for_each(|entity| prune("entity", &entity.id, &mut entity.arguments));
    document.groups.iter_mut().for_each(|group| prune("link", &group.id, &mut group.members));

    for region in document.ignored.extract_if(.., |region| !fits(*region, length)) {
        let message = format!("the ignored region at {} does not lie within the text", list(&[region]));
        parsed.report_at(Severity::Error, None, None, message);
    }
    if document.date.as_deref().is_some_and(|date| iso_day(date).is_none()) {
        parsed.report_at(Severity::Warning, None, None, "the date is left out: it is not a day in ISO form");
    }
    document.date = document.day().map(|day| day.to_string());
    document.patient = document.patient().map(String::from);

    parsed.document = document;
    parsed.findings.sort_by_key(|finding| finding.line);
    Ok(parsed)
}

/// Why a document that a program built cannot be used, if it cannot. Unless it `needs_text`, it may have none.
pub fn fault(document: &Document, needs_text: bool) -> Option<String> {
    let length = if document.text.is_empty() && !needs_text { usize::MAX } else { document.text.chars().count() };
    let (mut entities, mut links) = (HashSet::new(), HashSet::new());
    for entity in &document.entities {
        if !entity.spans.iter().all(|&span| fits(span, length)) {
            let why = if length == 0 { "which is missing" } else { "which ends before it" };
            return Some(format!("entity {} at {} needs the text, {why}", entity.id, list(&entity.spans)));
        } else if !entities.insert(&entity.id) {
            return Some(format!("two entities have the id {}", entity.id));
        }
    }
    document.relations.iter().find_map(|link| {
        match [&link.source, &link.target].iter().find(|end| !entities.contains(**end)) {
            Some(end) => Some(format!("link {} names the missing entity {end}", link.id)),
            None => (!links.insert(&link.id)).then(|| format!("two links have the id {}", link.id)),
        }
    })
}

pub(crate) fn fits(span: Span, length: usize) -> bool {
    span.begin <= span.end && span.end <= length
}

/// Offsets for a message.
pub(crate) fn list(spans: &[Span]) -> String {
    let shown: Vec<_> = spans.iter().take(8).map(|span| format!("{}-{}", span.begin, span.end)).collect();
    shown.join(", ") + if spans.len() > shown.len() { " and more" } else { "" }
}

fn missing(parsed: &Parsed, id: &str) -> String {
    if parsed.is_declared(id) {
        format!("names {id}, which is not a usable entity")
    } else if id.len() > 200 || (id.contains(char::is_whitespace) && !id.contains('@')) {
        // Words of the note may stand where an id should.
        "names a missing entity".into()
    } else {
        format!("names the missing entity {id}")
    }
}

fn overlap(spans: &[Span]) -> bool {
    spans.len() > 1 && {
        let mut sorted = spans.to_vec();
        sorted.sort();
        sorted.windows(2).any(|pair| pair[0].overlaps(pair[1]))
    }
}
