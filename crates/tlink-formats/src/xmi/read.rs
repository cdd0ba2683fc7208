//! Chooses the text, and builds the document from what each dialect finds in the feature structures.

use std::collections::HashSet;

use tlink_document::{Entity, Properties, Relation, Span, TextIndex};

use super::cas::{Cas, Package, Structure};
use super::{ctakes, ctakes_dates, native, webanno};
use crate::{Error, Parsed, Result, Severity};

impl Structure {
    /// The entity that this stands for, still without its spans.
    pub(super) fn to_entity(&self, kind: &str, properties: Properties) -> Entity {
        let mut entity = Entity::new(native::id(self), kind, []);
        entity.properties = properties;
        entity
    }
}

/// A link whose ends are still the `xmi:id`s that the file gives, if it gives them.
pub(super) struct Link<'c> {
    pub relation: Relation,
    record: &'c Structure,
    ends: [Option<&'c str>; 2],
}

impl<'c> Link<'c> {
    /// The link that `record` stands for.
    pub fn new(record: &'c Structure, kind: &str, label: &str, ends: [Option<&'c str>; 2]) -> Self {
        Self { relation: Relation::new(native::id(record), kind, label, "", ""), record, ends }
    }

    pub fn with_id(mut self, id: String) -> Self {
        self.relation.id = id;
        self
    }
}

/// Fills `parsed.document` from the content of one file. The caller reports links to entities that are not there.
pub(crate) fn read(content: &str, parsed: &mut Parsed) -> Result<()> {
    let cas = Cas::parse(content, &parsed.path)?;
    let sofa = choose_sofa(&cas)
        .ok_or_else(|| Error::invalid(&parsed.path, None, "the XMI has no text: no Sofa has a sofaString"))?;
    let text = sofa.get("sofaString").unwrap_or_default();
    let index = TextIndex::new(text);
    let in_other_view = |structure: &Structure| structure.get("sofa").is_some_and(|id| id != sofa.id);
    let (others, structures): (Vec<_>, Vec<_>) = cas.structures.iter().partition(|it| in_other_view(it));
    let passed_over = others.iter().filter(|it| is_content(it)).count();
    if passed_over > 0 {
        let message = format!("only one view is read: {passed_over} annotations of other views are left out");
        parsed.report_at(Severity::Warning, sofa.line, None, message);
    }

    let slots = webanno::Slots::find(&cas);
    let mut links = slots.links(&structures);
    links.extend(structures.iter().filter_map(|structure| match structure.package {
        Package::Native => native::link(structure),
        Package::Ctakes => ctakes::link(&cas, structure),
        Package::Other => webanno::relation(structure),
        _ => None,
    }));
    let chained = webanno::chains(&cas, &structures, &mut links);
    // cTAKES' links belong to no view but through their ends.
    links.retain(|link| !link.ends[0].and_then(|id| cas.get(id)).is_some_and(in_other_view));
    links.sort_by_key(|link| link.record.place);

    let ends: HashSet<_> = links.iter().flat_map(|link| link.ends).flatten().collect();
    let has_times = structures.iter().any(|it| it.package == Package::Ctakes && it.name == ctakes::TIME);
    for structure in structures.iter().filter(|it| it.is_annotation() && !webanno::is_relation(it)) {
        let entity = match structure.package {
            Package::Native => native::entity(structure),
            Package::Ctakes => ctakes::entity(&cas, structure, &index, has_times),
            Package::Other => webanno::entity(structure, &slots, chained.contains(structure.id.as_str())),
            // A dependency parse links tokens, which are otherwise not worth keeping.
            _ if ends.contains(structure.id.as_str()) => structure.to_entity(&structure.name, Properties::default()),
            _ => continue,
        };
        add_entity(structure, entity, &index, parsed);
    }
    links.into_iter().for_each(|link| add_link(link, &cas, parsed));
    if structures.iter().any(|it| it.package == Package::Ctakes) {
        ctakes::merge(&mut parsed.document);
    }
    ctakes_dates::describe(&cas, parsed);
    parsed.document.text = text.into();
    native::restore(&structures, &index, parsed);
    Ok(())
}

fn is_content(structure: &Structure) -> bool {
    structure.is_annotation() && matches!(structure.package, Package::Native | Package::Ctakes | Package::Other)
}

/// The first view's text, unless only another view is annotated.
fn choose_sofa(cas: &Cas) -> Option<&Structure> {
    let annotated: HashSet<_> =
        cas.structures.iter().filter(|it| is_content(it)).filter_map(|it| it.get("sofa")).collect();
    let sofas = cas.structures.iter().filter(|it| it.package == Package::Bookkeeping && it.has("sofaString"));
    sofas.min_by_key(|sofa| (!annotated.contains(sofa.id.as_str()), sofa.get("sofaID") != Some("_InitialView")))
}

fn add_entity(structure: &Structure, mut entity: Entity, index: &TextIndex, parsed: &mut Parsed) {
    let id = native::id(structure);
    if !parsed.declare(id, structure.line) {
        return;
    }
    match spans(structure, index) {
        Ok(spans) => {
            entity.spans = spans;
            parsed.document.entities.push(entity);
        }
        Err(fault) => parsed.report(Severity::Error, id, format!("entity {id} {fault}")),
    }
}

/// The spans of an annotation, or what is wrong with them.
pub(super) fn spans(structure: &Structure, index: &TextIndex) -> Result<Vec<Span>, String> {
    // UIMA may leave out a number that is 0.
    let whole = || vec![["begin", "end"].map(|name| structure.get(name).unwrap_or("0"))];
    let span = |[begin, end]: [&str; 2]| {
        let (Ok(begin), Ok(end)) = (begin.trim().parse(), end.trim().parse()) else {
            return Err("has an offset that is not a whole number from 0 up".to_owned());
        };
        let fault = "which is reversed, runs past the end of the text or splits a character";
        index.span_of_utf16(begin, end).ok_or_else(|| format!("has the span {begin},{end}, {fault}"))
    };
    native::fragments(structure).unwrap_or_else(whole).into_iter().map(span).collect()
}

fn add_link(Link { mut relation, record, ends }: Link, cas: &Cas, parsed: &mut Parsed) {
    let id = &relation.id;
    if !parsed.declare(id, record.line) {
        return;
    }
    let [Some(source), Some(target)] = ends else {
        let end = if ends[0].is_none() { "source" } else { "target" };
        return parsed.report(Severity::Error, id, format!("link {id} has no {end}"));
    };
    [relation.source, relation.target] = [source, target].map(|end| cas.get(end).map_or(end, native::id).into());
    parsed.document.relations.push(relation);
}
