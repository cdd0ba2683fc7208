//! The three ways to match a row's keys: equal, overlapping, and under closure.

use foldhash::HashSet;

use super::Fault;
use super::overlap::{Loose, OverlapSet};
use super::term::{Key, Term};
use crate::edge::{Edge, Numbering};
use crate::{Counts, closure, is_temporal};

/// The counts, and the distinct keys of each side that the other lacks.
pub(super) type Matched<'k, 'a> = (Counts, [Vec<&'k Key<'a>>; 2]);

pub(super) fn equal<'k, 'a>(keys: &'k [Vec<Key<'a>>; 2]) -> Matched<'k, 'a> {
    let [reference, predicted] = keys.each_ref().map(|keys| keys.iter().collect::<HashSet<_>>());
    let missed: Vec<_> = reference.difference(&predicted).copied().collect();
    let correct = reference.len() - missed.len();
    let counts = Counts::new(reference.len(), predicted.len(), correct, correct);
    (counts, [missed, predicted.difference(&reference).copied().collect()])
}

pub(super) fn overlapping<'k, 'a>(keys: &'k [Vec<Key<'a>>; 2]) -> Matched<'k, 'a> {
    let [reference, predicted] = keys.each_ref().map(|keys| {
        let mut set = OverlapSet::new();
        let mut distinct = Vec::new();
        for key in keys {
            let mut loose = (key.clone(), Vec::new());
            loose.0.take_spans(&mut loose.1);
            if set.number(&loose) == distinct.len() {
                distinct.push((key, loose));
            }
        }
        (set, distinct)
    });
    let unmatched = [(&reference.1, &predicted.0), (&predicted.1, &reference.0)].map(|(side, other)| {
        side.iter().filter(|(_, loose)| other.find(loose).is_none()).map(|&(key, _)| key).collect::<Vec<_>>()
    });
    // One span can overlap two, so the sides disagree. Python intersects two sets by going through the smaller.
    let sizes = [reference.1.len(), predicted.1.len()];
    let smaller = usize::from(sizes[1] <= sizes[0]);
    let correct = sizes[smaller] - unmatched[smaller].len();
    (Counts::new(sizes[0], sizes[1], correct, correct), unmatched)
}

/// The two ends of a key, if it has two. anaforatools takes the fragments of a span in two parts for ends as well.
fn ends<'a>(key: &Key<'a>) -> Option<[Term<'a>; 2]> {
    match &key.spans {
        Term::List(ends) => <&[Term; 2]>::try_from(&ends[..]).ok().cloned(),
        Term::Spans([first, second]) => Some([Term::Fragment(first), Term::Fragment(second)]),
        _ => None,
    }
}

/// A key as a temporal link: its ends and its label.
pub(super) fn link<'a>(key: &Key<'a>) -> Result<([Term<'a>; 2], &'a str), Fault> {
    let ends = ends(key).ok_or(Fault::NotBinary)?;
    match &key.properties {
        Term::Property(_, value) => match **value {
            Term::Text(label) if is_temporal(label) => Ok((ends, label)),
            _ => Err(Fault::NotTemporal),
        },
        _ => Err(Fault::NotTemporal),
    }
}

/// With `overlap`, an end is the same interval as the first one that it overlaps, the reference's before the rest.
pub(super) fn under_closure<'a>(links: [Vec<([Term<'a>; 2], &'a str)>; 2], overlap: bool) -> Counts {
    let (mut exact, mut loose) = (Numbering::default(), OverlapSet::new());
    let mut number = |end: Term<'a>| {
        if !overlap {
            return exact.number(end);
        }
        let mut end: Loose<Term> = (end, Vec::new());
        end.0.take_spans(&mut end.1);
        loose.number(&end)
    };
    let [reference, predicted] = links.map(|links| {
        let edges = links.into_iter().map(|(ends, label)| (ends.map(&mut number), label));
        edges.map(|([source, target], label)| Edge { source, label, target }).collect::<Vec<_>>()
    });
    let [reference, predicted] = closure::verdicts(&reference, &predicted).map(|verdicts| {
        let counted = verdicts.into_iter().flatten();
        counted.fold((0, 0), |(all, right), correct| (all + 1, right + usize::from(correct)))
    });
    Counts::new(reference.0, predicted.0, predicted.1, reference.1)
}
