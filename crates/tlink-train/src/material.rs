//! Everything that is worked out from the documents before training starts.

use candle_core::Device;
use rayon::prelude::*;
use tlink_candidates::Note;
use tlink_document::Document;
use tlink_model::Network;
use tlink_pipeline::{Features, Prepared, Recipe, WORDS};
use tlink_text::{Vocabulary, WordCounts, normalize};

use crate::scheme::{self, Coverage};
use crate::skip_gram::Corpus;
use crate::vectors::Vectors;
use crate::{Error, Reach, Result, Unlabeled};

/// The corpus, ready for the stages.
pub(crate) struct Material {
    pub features: Features,
    pub network: Network,
    /// The training documents, and then the development set.
    pub prepared: Vec<Prepared>,
    /// The class of each candidate of each training document.
    pub classes: Vec<Vec<u32>>,
    pub reach: Reach,
    pub tokens: usize,
    /// The text, if the recipe has a skip-gram loss.
    pub corpus: Option<Corpus>,
}

impl Material {
    pub fn new(
        mut recipe: Recipe,
        documents: &[Document],
        dev: &[Document],
        unlabeled: Option<&Unlabeled>,
        device: &Device,
    ) -> Result<Self> {
        if !recipe.input.vectors.as_os_str().is_empty() {
            // The model's copy of the recipe lives in another folder.
            let given = recipe.input.vectors;
            recipe.input.vectors = std::path::absolute(&given).map_err(tlink_pipeline::Error::file(&given))?;
        }
        let notes: Vec<Note> = documents.par_iter().chain(dev).map(Note::new).collect();
        let schema = scheme::learn(&mut recipe, documents, &notes)?;

        let mut own = Unlabeled::default();
        documents.iter().zip(&notes).for_each(|(document, note)| own.add(&document.text, note.tokens()));
        let texts = || [&own].into_iter().chain(unlabeled);
        let (input, mut counts) = (&recipe.input, WordCounts::default());
        texts().for_each(|text| text.count_into(&mut counts));
        let vectors = (!input.vectors.as_os_str().is_empty()).then(|| {
            let wanted = texts().flat_map(Unlabeled::spellings).map(|(spelling, _)| normalize(spelling)).collect();
            Vectors::read(&input.vectors, input.word_width, &wanted)
        });
        let vectors = vectors.transpose()?;
        vectors.iter().for_each(|vectors| vectors.admit(&mut counts, input.min_count));

        let features = Features::new(recipe.clone(), schema, Vocabulary::new(&counts, input.min_count))?;
        let (vocabulary, network) =
            (features.vocabulary(), Network::random(features.architecture(), recipe.seed, device)?);
        if let Some(vectors) = vectors {
            vectors.fill(network.parameters().get(WORDS)?, vocabulary)?;
        }
        let corpus = (recipe.skip_gram.pretrain_epochs > 0 || recipe.skip_gram.weight > 0.0).then(|| {
            Corpus::new(texts().flat_map(|text| text.encode(vocabulary)).collect(), vocabulary.len(), &recipe.skip_gram)
        });

        let prepared =
            documents.par_iter().chain(dev).zip(notes).map(|(document, note)| features.prepare(document, note));
        let prepared: Vec<Prepared> = prepared.collect::<Result<_, _>>()?;
        let labelled = documents.par_iter().zip(&prepared).map(|(document, Prepared { note, candidates, .. })| {
            let classes = scheme::classes(&recipe, features.schema(), document, note, candidates);
            (Coverage::of(&recipe, document, note, candidates, &classes), classes)
        });
        let (coverage, classes): (Vec<_>, Vec<_>) = labelled.unzip();
        let reach = Coverage::total(coverage);
        if reach.positives == 0 {
            return Err(Error::NoLinks(format!(
                "none of the links is among the {} candidates; see the recipe's candidates.pairs and candidates.max_tokens",
                reach.candidates
            )));
        }
        let tokens = texts().map(Unlabeled::tokens).sum();
        Ok(Self { features, network, prepared, classes, reach, tokens, corpus })
    }
}
