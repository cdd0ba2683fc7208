//! Keeps a document's temporal links free of contradictions.
//!
//! THYME's guidelines and its scorer read BEGINS-ON and ENDS-ON differently, so links must hold in both readings.

use std::collections::HashSet;
use std::sync::LazyLock;

use temporal_closure::{Graph, Link, LinkType, Table};
use tlink_candidates::Candidate;

use crate::Label;

static READINGS: LazyLock<[Table; 2]> = LazyLock::new(|| [Table::thyme(), Table::anaforatools()]);

/// As many as the readers accept in one document.
const MAX_LINKS: usize = 1_000_000;

/// The temporal links taken so far, in each reading.
pub struct Reasoner {
    /// What each label means, if it is temporal.
    meanings: Vec<Option<[LinkType; 2]>>,
    graphs: [Graph; 2],
}

impl Reasoner {
    /// For links with these labels.
    pub fn new(labels: &[Label]) -> Self {
        let meaning = |label: &Label| Some([READINGS[0].get(&label.name)?, READINGS[1].get(&label.name)?]);
        Self { meanings: labels.iter().map(meaning).collect(), graphs: Default::default() }
    }

    pub(crate) fn knows(&self, label: usize) -> bool {
        self.meanings[label].is_some()
    }

    /// Takes a link unless it contradicts those taken. A label that is not temporal contradicts nothing.
    pub fn accepts(&mut self, Candidate { source, target }: Candidate, label: usize) -> bool {
        let Some(meanings) = self.meanings[label] else { return true };
        let links = meanings.map(|meaning| Link::new(source as usize, meaning, target as usize));
        let accepted = self.graphs.iter().zip(links).all(|(graph, link)| graph.allows(link));
        if accepted {
            self.graphs.iter_mut().zip(links).for_each(|(graph, link)| graph.push(link));
        }
        accepted
    }

    /// Takes every link, as its source, target and label. The error is the positions of some that contradict each other.
    pub fn take_all(&mut self, links: impl Iterator<Item = (u32, u32, usize)>) -> Result<(), Vec<usize>> {
        let temporal =
            Vec::from_iter(links.enumerate().filter_map(|(at, link)| Some((at, link, self.meanings[link.2]?))));
        self.graphs = [0, 1].map(|reading| {
            Graph::from_iter(
                temporal.iter().map(|&(_, (a, b, _), both)| Link::new(a as usize, both[reading], b as usize)),
            )
        });
        self.graphs[0]
            .contradictions()
            .first()
            .map_or(Ok(()), |cycle| Err(cycle.iter().map(|&at| temporal[at].0).collect()))
    }

    /// For each temporal link taken, in order, whether it is among the fewest that imply the rest.
    pub fn needed(&self) -> impl Iterator<Item = bool> + use<> {
        let kept: HashSet<usize> = self.graphs.iter().flat_map(Graph::reduction).collect();
        (0..self.graphs[0].links().len()).map(move |position| kept.contains(&position))
    }

    /// The links that follow, for pairs that have none. A pair gets one, and OVERLAP only if nothing sharper holds.
    pub fn inferred(&self) -> Result<Vec<(Candidate, usize)>, String> {
        let [first, second] = self.graphs.each_ref().map(Graph::closure);
        let unordered = |a: usize, b: usize| (a.min(b), a.max(b));
        let mut linked: HashSet<_> =
            self.graphs[0].links().iter().map(|link| unordered(link.source, link.target)).collect();
        let mut labels = Vec::from_iter((0..).zip(&self.meanings).filter_map(|(label, both)| Some((label, (*both)?))));
        labels.sort_by_key(|(_, both)| Some(both[0]) == READINGS[0].get("OVERLAP"));
        let mut found = Vec::new();
        for (label, both) in labels {
            for (a, b) in first.pairs(both[0]).filter(|&(a, b)| a != b && second.contains(a, both[1], b)) {
                if linked.insert(unordered(a, b)) {
                    found.push((Candidate { source: a as u32, target: b as u32 }, label));
                }
                if linked.len() > MAX_LINKS {
                    return Err(format!("its closure has more than {MAX_LINKS} links"));
                }
            }
        }
        found.sort_unstable();
        Ok(found)
    }
}
