//! A set in which two things are the same if their spans overlap.

use std::collections::BTreeSet;
use std::hash::Hash;

use foldhash::HashMap;
use tlink_document::Span;

/// Something apart from its spans, which must be equal, and the spans of each entity in it, which must overlap.
pub(super) type Loose<'a, T> = (T, Vec<&'a [Span]>);

/// Overlap is not transitive, so what the set holds depends on the order in which it is filled.
pub(super) struct OverlapSet<'a, T> {
    groups: HashMap<T, Group>,
    members: Vec<Vec<&'a [Span]>>,
}

/// The members that are equal but for their spans.
#[derive(Default)]
struct Group {
    /// Where each fragment of a member's first entity begins, with the member's number.
    starts: BTreeSet<(usize, usize)>,
    longest: usize,
    /// The member that has no entity in it, and so nothing to differ in.
    bare: Option<usize>,
}

impl<'a, T: Eq + Hash + Clone> OverlapSet<'a, T> {
    pub fn new() -> Self {
        Self { groups: HashMap::default(), members: Vec::new() }
    }

    /// The number of the earliest member that matches.
    pub fn find(&self, (rest, entities): &Loose<'a, T>) -> Option<usize> {
        let group = self.groups.get(rest)?;
        let Some(first) = entities.first() else { return group.bare };
        let near = first.iter().flat_map(|span| {
            let from = (span.begin.saturating_sub(group.longest), 0);
            group.starts.range(from..).take_while(|&&(begin, _)| begin < span.end)
        });
        near.map(|&(_, member)| member)
            .filter(|&member| self.members[member].iter().zip(entities).all(|(a, b)| overlap(a, b)))
            .min()
    }

    /// The number of the earliest member that matches, which is a new one if there was none.
    pub fn number(&mut self, thing: &Loose<'a, T>) -> usize {
        self.find(thing).unwrap_or_else(|| {
            let (rest, entities) = thing.clone();
            let (member, group) = (self.members.len(), self.groups.entry(rest).or_default());
            match entities.first() {
                None => group.bare = Some(member),
                Some(first) => first.iter().for_each(|span| {
                    group.starts.insert((span.begin, member));
                    group.longest = group.longest.max(span.end.saturating_sub(span.begin));
                }),
            }
            self.members.push(entities);
            member
        })
    }
}

fn overlap(a: &[Span], b: &[Span]) -> bool {
    a.iter().any(|a| b.iter().any(|b| a.overlaps(*b)))
}
