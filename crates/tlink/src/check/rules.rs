//! What can be wrong with annotations that were read without trouble.

use std::collections::{BTreeMap, HashMap};

use temporal_closure::{Graph, Link, Table};
use tlink_document::{Entity, TextIndex};
use tlink_formats::{Finding, Parsed, Severity};

use super::Joined;
use super::layout::counted;
use super::problem::{Problem, ShownEntity, ShownLink};

/// The type of link whose labels order events in time.
const TEMPORAL: &str = "TLINK";

// What the search for contradictions may spend on a document. It keeps the time linear in the links.
const SEARCH_STEPS: usize = 5_000_000;
const STEPS_FOR_EACH_LINK: usize = 20;

/// All of a document's problems, the reader's included, in the order of their lines.
pub fn problems(parsed: &Parsed, links: &[Joined], table: &Table, show_text: bool) -> Vec<Problem> {
    let problems = parsed.findings.iter().map(|finding| Problem::reading(finding, Some(&parsed.document.id))).collect();
    let words = (show_text && parsed.has_text).then(|| parsed.document.index());
    let mut rules = Rules { parsed, words, problems };
    rules.duplicate_entities();
    let sound = rules.self_links_and_duplicates(links);
    let temporal: Vec<Joined> = sound.into_iter().filter(|link| link.relation.kind == TEMPORAL).collect();
    rules.shared_spans(&temporal);
    rules.unknown_labels(&temporal, table);
    rules.equivalents_and_contradictions(&temporal, table);
    rules.problems.sort_by_key(|problem| problem.finding.line);
    rules.problems
}

struct Rules<'a> {
    parsed: &'a Parsed,
    words: Option<TextIndex<'a>>,
    problems: Vec<Problem>,
}

impl Rules<'_> {
    fn duplicate_entities(&mut self) {
        let mut firsts = HashMap::new();
        for entity in self.parsed.document.entities.iter().filter(|entity| !entity.spans.is_empty()) {
            let first: &Entity = firsts.entry((&entity.kind, &entity.spans)).or_insert(entity);
            if first.id != entity.id {
                let message = format!("{} {} has the same span as {} {}", entity.kind, entity.id, first.kind, first.id);
                let mut problem = self.problem("duplicate-entity", Severity::Warning, &entity.id, message);
                problem.entities = vec![self.entity(first), self.entity(entity)];
                self.problems.push(problem);
            }
        }
    }

    /// Returns the other links, so that no mistake is reported twice.
    fn self_links_and_duplicates<'a>(&mut self, links: &[Joined<'a>]) -> Vec<Joined<'a>> {
        let mut firsts = HashMap::new();
        let mut others = Vec::new();
        for &link in links {
            let id = &link.relation.id;
            let first = *firsts.entry((&link.relation.kind, &link.relation.label, link.places)).or_insert(link);
            if link.places.0 == link.places.1 {
                let message = format!("link {id} joins {} to itself", link.source.id);
                self.report("self-link", Severity::Error, id, message, &[link]);
            } else if first.relation.id != *id {
                let message = format!("link {id} repeats {}", first.relation.id);
                self.report("duplicate-link", Severity::Warning, id, message, &[first, link]);
            } else {
                others.push(link);
            }
        }
        others
    }

    /// Scorers know an entity by its span alone.
    fn shared_spans(&mut self, links: &[Joined]) {
        for &link in links.iter().filter(|link| !link.source.spans.is_empty() && link.source.spans == link.target.spans)
        {
            let id = &link.relation.id;
            let message = format!("link {id} joins two entities on one span, which scoring takes for a self-link");
            self.report("same-span-link", Severity::Warning, id, message, &[link]);
        }
    }

    /// One warning for each label: a scheme with a label of its own uses it all the time.
    fn unknown_labels(&mut self, links: &[Joined], table: &Table) {
        let mut unknown = BTreeMap::new();
        for &link in links.iter().filter(|link| table.get(&link.relation.label).is_none()) {
            unknown.entry(&link.relation.label).or_insert((link, 0)).1 += 1;
        }
        for (label, (first, count)) in unknown {
            let (id, count) = (&first.relation.id, counted(count, "link"));
            let message =
                format!("link {id} has the unknown label {label:?}: {count} with it went unchecked for contradictions");
            self.report("unknown-label", Severity::Warning, id, message, &[first]);
        }
    }

    fn equivalents_and_contradictions(&mut self, links: &[Joined], table: &Table) {
        let mut firsts = HashMap::new();
        let mut graph = Graph::default();
        let mut by_position = Vec::new();
        for &link in links {
            let Some(kind) = table.get(&link.relation.label) else { continue };
            let (id, meaning) = (&link.relation.id, Link::new(link.places.0, kind, link.places.1));
            let first = *firsts.entry(meaning.canonical()).or_insert(link);
            if first.relation.id == *id {
                graph.push(meaning);
                by_position.push(link);
            } else {
                let message = format!("link {id} says the same as {}", first.relation.id);
                self.report("equivalent-link", Severity::Warning, id, message, &[first, link]);
            }
        }
        let found = graph.contradictions_within(SEARCH_STEPS + STEPS_FOR_EACH_LINK * by_position.len());
        if !found.complete {
            let shown = counted(found.cycles.len(), "contradiction");
            let message =
                format!("the search stopped after {shown}, and there are more: correct these and check again");
            let finding = Finding::new(Severity::Error, &self.parsed.path, message);
            let mut problem = Problem::new("more-contradictions", finding, Some(&self.parsed.document.id));
            problem.finding.line = self.parsed.line;
            self.problems.push(problem);
        }
        for cycle in found.cycles {
            let cycle: Vec<Joined> = cycle.into_iter().map(|position| by_position[position]).collect();
            let id = &cycle[0].relation.id;
            let message = match &cycle[1..] {
                [other] => format!("link {id} contradicts {}", other.relation.id),
                others => format!("link {id} and {} others cannot all be true", others.len()),
            };
            self.report("contradiction", Severity::Error, id, message, &cycle);
        }
    }

    fn report(&mut self, kind: &'static str, severity: Severity, id: &str, message: String, links: &[Joined]) {
        let mut problem = self.problem(kind, severity, id, message);
        problem.links = links.iter().map(|link| self.link(link)).collect();
        self.problems.push(problem);
    }

    fn problem(&self, kind: &'static str, severity: Severity, id: &str, message: String) -> Problem {
        Problem::new(kind, self.parsed.finding(severity, id, message), Some(&self.parsed.document.id))
    }

    fn link(&self, Joined { relation, source, target, .. }: &Joined) -> ShownLink {
        ShownLink {
            id: relation.id.clone(),
            line: self.parsed.line_of(&relation.id),
            kind: relation.kind.clone(),
            label: relation.label.clone(),
            source: self.entity(source),
            target: self.entity(target),
        }
    }

    fn entity(&self, entity: &Entity) -> ShownEntity {
        ShownEntity {
            id: entity.id.clone(),
            line: self.parsed.line_of(&entity.id),
            kind: entity.kind.clone(),
            spans: entity.spans.clone(),
            text: self.words.as_ref().and_then(|index| index.words(&entity.spans)),
        }
    }
}
