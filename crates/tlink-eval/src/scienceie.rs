//! What the official scorer of SemEval-2017 Task 10 does to each side's relations before it compares them.

use foldhash::HashMap;
use tlink_document::{Entity, Span};

use crate::Link;

const HYPONYM: &str = "Hyponym-of";
const SYNONYM: &str = "Synonym-of";

/// Keeps the task's two relations, orders each pair of synonyms, and moves hyponym links from its first to its second.
pub(crate) fn normalise(links: &mut Vec<Link>) {
    // Of a `*` line, the official script reads only the first two members.
    links.retain(|link| [HYPONYM, SYNONYM].contains(&link.relation.label.as_str()) && !link.relation.is_implied());
    let mut pairs = Vec::new();
    for link in links.iter_mut().filter(|link| link.relation.label == SYNONYM) {
        if start_as_text(link.source) > start_as_text(link.target) {
            std::mem::swap(&mut link.source, &mut link.target);
        }
        pairs.push((link.source, link.target));
    }
    // The pairs act in order, so a link moved by one can be moved again by a later one. Going backwards finds where
    // each keyphrase ends up in one pass.
    let mut moves = HashMap::default();
    for (first, second) in pairs.into_iter().rev() {
        let last = moves.get(&identity(second)).copied().unwrap_or(second);
        moves.insert(identity(first), last);
    }
    for link in links.iter_mut().filter(|link| link.relation.label == HYPONYM) {
        for end in [&mut link.source, &mut link.target] {
            *end = moves.get(&identity(end)).copied().unwrap_or(end);
        }
    }
}

/// The official script compares offsets as strings, so that 100 comes before 99.
fn start_as_text(entity: &Entity) -> Option<String> {
    entity.spans.first().map(|span| span.begin.to_string())
}

fn identity(entity: &Entity) -> (&[Span], &str) {
    (&entity.spans, &entity.kind)
}
