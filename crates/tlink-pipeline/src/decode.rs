//! From the probabilities of candidates to links.

use std::collections::HashSet;

use tlink_candidates::Candidate;
use tlink_document::{Document, Relation};

use crate::{Features, Prepared};

/// The likeliest link between two mentions.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scored {
    pub(crate) candidate: Candidate,
    /// An index into the schema's labels.
    pub(crate) label: usize,
    pub(crate) score: f32,
}

impl Features {
    /// Gives each pair of mentions its likeliest label and direction, so that no pair is linked both ways.
    ///
    /// A label with no direction takes the mean of its two directions. A rule overrides the network.
    pub(crate) fn decode(&self, document: &Document, prepared: &Prepared, probabilities: &[f32]) -> Vec<Scored> {
        let labels = &self.schema.labels;
        let kind = |mention: u32| prepared.note.entity(document, mention).kind.as_str();
        let ruled: HashSet<_> =
            prepared.ruled.iter().flat_map(|link| [link.candidate, link.candidate.reversed()]).collect();
        let (mut scored, mut rows) = (prepared.ruled.clone(), probabilities.chunks_exact(labels.len() + 1));
        for directions in prepared.candidates.chunk_by(|a, b| a.reversed() == *b) {
            let rows: Vec<&[f32]> = rows.by_ref().take(directions.len()).collect();
            let mut best: Option<Scored> = None;
            for (&candidate, row) in directions.iter().zip(&rows).filter(|(candidate, _)| !ruled.contains(candidate)) {
                for (index, label) in labels.iter().enumerate() {
                    let mean = || rows.iter().map(|row| row[index + 1]).sum::<f32>() / rows.len() as f32;
                    let score = if label.undirected { mean() } else { row[index + 1] };
                    if best.is_none_or(|best| score > best.score)
                        && label.joins(kind(candidate.source), kind(candidate.target))
                    {
                        best = Some(Scored { candidate, label: index, score });
                    }
                }
            }
            scored.extend(best);
        }
        scored.sort_by_key(|link| link.candidate);
        scored
    }

    /// The links that score at least `threshold`, with ids that no entity of the document has.
    pub fn links(&self, document: &Document, prepared: &Prepared, scored: &[Scored], threshold: f64) -> Vec<Relation> {
        let taken: HashSet<&str> = document.entities.iter().map(|entity| entity.id.as_str()).collect();
        let ids = (1usize..).map(|number| format!("r{number}")).filter(|id| !taken.contains(id.as_str()));
        let entity = |mention: u32| &prepared.note.entity(document, mention).id;
        let relation = |(link, id): (&Scored, String)| {
            let (label, Candidate { source, target }) = (&self.schema.labels[link.label], link.candidate);
            let mut relation = Relation::new(&id, &label.kind, &label.name, entity(source), entity(target));
            relation.score = Some(link.score);
            relation.set = (label.undirected && label.kind == Relation::PLAIN).then_some(id);
            relation
        };
        scored.iter().filter(|link| f64::from(link.score) >= threshold).zip(ids).map(relation).collect()
    }
}
