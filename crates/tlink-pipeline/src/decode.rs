//! From the probabilities of candidates to links.

use std::collections::HashSet;

use tlink_candidates::Candidate;
use tlink_document::{Document, Relation};

use crate::consistency::Reasoner;
use crate::{Error, Features, Links, Prepared, Result};

/// The likeliest link between two mentions.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Scored {
    pub candidate: Candidate,
    /// An index into the schema's labels.
    pub label: usize,
    pub score: f32,
}

impl Features {
    /// The links that score at least `threshold`, with ids that no annotation of the document has.
    ///
    /// Of [`Links::Predicted`], a higher threshold gives exactly those that reach it.
    pub(crate) fn links(
        &self,
        document: &Document,
        prepared: &Prepared,
        probabilities: &[f32],
        threshold: f64,
        wanted: Links,
    ) -> Result<Vec<Relation>> {
        let mut scored = self.likeliest(document, prepared, probabilities, threshold);
        let mut inferred = Vec::new();
        if self.recipe.task.consistent || wanted != Links::Predicted {
            scored.sort_by(|a, b| b.score.total_cmp(&a.score));
            let mut reasoner = Reasoner::new(&self.schema.labels);
            scored.retain(|link| reasoner.accepts(link.candidate, link.label));
            match wanted {
                Links::Predicted => {}
                Links::Minimal => {
                    let mut needed = reasoner.needed();
                    scored.retain(|link| !reasoner.knows(link.label) || needed.next() == Some(true));
                }
                Links::Closure => inferred = reasoner.inferred().map_err(|why| Error::document(document, why))?,
            }
        }
        scored.sort_by_key(|link| link.candidate);

        let taken: HashSet<&str> = document.ids().collect();
        let ids = (1usize..).map(|number| format!("r{number}")).filter(|id| !taken.contains(id.as_str()));
        let entity = |mention: u32| &prepared.note.entity(document, mention).id;
        let scored = scored.into_iter().map(|link| (link.candidate, link.label, Some(link.score)));
        let all = scored.chain(inferred.into_iter().map(|(candidate, label)| (candidate, label, None)));
        let relations = all.zip(ids).map(|((Candidate { source, target }, label, score), id)| {
            let label = &self.schema.labels[label];
            let mut relation = Relation::new(&id, &label.kind, &label.name, entity(source), entity(target));
            relation.score = score;
            relation.set = (label.undirected && label.kind == Relation::PLAIN).then_some(id);
            relation
        });
        Ok(relations.collect())
    }

    /// Gives each pair of mentions its likeliest label and direction, so that no pair is linked both ways.
    ///
    /// A label with no direction takes the mean of its two directions. A rule overrides the network.
    fn likeliest(&self, document: &Document, prepared: &Prepared, probabilities: &[f32], least: f64) -> Vec<Scored> {
        let (labels, classes) = (&self.schema.labels, Vec::from_iter(self.classes()));
        let kind = |mention: u32| prepared.note.entity(document, mention).kind.as_str();
        let ruled: HashSet<_> =
            prepared.ruled.iter().flat_map(|link| [link.candidate, link.candidate.reversed()]).collect();
        let (mut scored, mut rest, width) = (prepared.ruled.clone(), probabilities, classes.len() + 1);
        for directions in prepared.candidates.chunk_by(|a, b| a.reversed() == *b) {
            let rows = rest.split_off(..directions.len() * width).unwrap_or_default().chunks_exact(width);
            let mut best: Option<Scored> = None;
            for (&candidate, row) in directions.iter().zip(rows.clone()).filter(|pair| !ruled.contains(pair.0)) {
                for (class, &(label, backwards)) in (1..).zip(&classes) {
                    let mean = || rows.clone().map(|row| row[class]).sum::<f32>() / rows.len() as f32;
                    let score = if labels[label].undirected { mean() } else { row[class] };
                    let candidate = if backwards { candidate.reversed() } else { candidate };
                    if f64::from(score) >= least
                        && best.is_none_or(|best| score > best.score)
                        && labels[label].joins(kind(candidate.source), kind(candidate.target))
                    {
                        best = Some(Scored { candidate, label, score });
                    }
                }
            }
            scored.extend(best);
        }
        scored
    }
}
