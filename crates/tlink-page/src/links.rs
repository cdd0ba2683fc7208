//! Applying a note's links to its items: nesting, the order within a day, and a place for those with no date.

use temporal_closure::{Link, Table};
use tlink_document::Relation;
use tlink_time::dates::LEAST_LINK;

use crate::item::{Container, Item, Statement};
use crate::order;
use crate::placement::Place;

/// The standing of an event that belongs on the timeline.
pub(crate) const HAPPENED: &str = "happened";

/// Arranges the items, given each link both as the document has it and by the positions of its items. Returns the
/// sets of links that cannot all be true, which place nothing here.
pub(crate) fn arrange(items: &mut [Item], relations: &[&Relation], statements: &[Statement]) -> Vec<Vec<usize>> {
    let table = Table::thyme();
    let is_real = |item: usize| items[item].standing.is_none_or(|standing| standing == HAPPENED);
    let temporal = relations.iter().zip(statements).enumerate().filter_map(|(position, (relation, statement))| {
        let link = Link::new(statement.from, table.get(&relation.label.to_ascii_uppercase())?, statement.to?);
        (relation.score.is_none_or(|score| score >= LEAST_LINK) && is_real(link.source) && is_real(link.target))
            .then_some((position, link))
    });
    let (positions, links): (Vec<_>, Vec<_>) = temporal.unzip();

    let mut cycles = order::contradictions(&links);
    // An overlap says nothing of order or nesting.
    let mut is_used = Vec::from_iter(links.iter().map(|link| Some(link.kind) != table.get("OVERLAP")));
    for link in cycles.iter_mut().flatten() {
        is_used[*link] = false;
        *link = positions[*link];
    }
    let used = (0..links.len()).filter(|&link| is_used[link]);
    let scored = Vec::from_iter(used.map(|link| (links[link], relations[positions[link]].score)));

    let ranks = order::ranks(items.len(), &Vec::from_iter(scored.iter().map(|&(link, _)| link)));
    items.iter_mut().zip(ranks).for_each(|(item, rank)| item.rank = rank);
    order_undated(items, &scored);
    nest(items, &scored, &table);
    cycles
}

fn order_undated(items: &mut [Item], scored: &[(Link, Option<f32>)]) {
    let is_undated = |item: &Item| item.place.is_none() && (item.standing.is_some() || item.when.is_none());
    let joins_undated = |(link, _): &&(Link, _)| is_undated(&items[link.source]) && is_undated(&items[link.target]);
    let (links, scores): (Vec<_>, Vec<_>) = scored.iter().filter(joins_undated).copied().unzip();
    let mut best = vec![0.0_f32; items.len()];
    for (link, score) in links.iter().zip(scores) {
        for item in [link.source, link.target] {
            best[item] = best[item].max(score.unwrap_or(1.0));
        }
    }
    let positions = order::positions(items.len(), &links);
    for ((item, position), best) in items.iter_mut().zip(positions).zip(best) {
        if position.is_some() {
            (item.place, item.position, item.score) = (Some(Place::Ordered), position, (best < 1.0).then_some(best));
        }
    }
}

/// Of several containers the innermost is the one that starts last. Ranks only rise inwards, so there is no loop.
fn nest(items: &mut [Item], scored: &[(Link, Option<f32>)], table: &Table) {
    for &(link, score) in scored {
        let (outer, inner) = match link.kind {
            kind if Some(kind) == table.get("CONTAINS") => (link.source, link.target),
            kind if Some(kind) == table.get("IS_INCLUDED") => (link.target, link.source),
            _ => continue,
        };
        let rank = items[outer].rank;
        let is_innermost = items[inner].inside.is_none_or(|other| items[other.item].rank < rank);
        if items[outer].place == items[inner].place && rank < items[inner].rank && is_innermost {
            items[inner].inside = Some(Container { item: outer, score });
        }
    }
}
