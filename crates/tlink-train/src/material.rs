//! Everything that is worked out from the documents before training starts.

use std::collections::HashSet;

use candle_core::Device;
use rayon::prelude::*;
use tlink_candidates::Note;
use tlink_document::Document;
use tlink_model::Network;
use tlink_pipeline::{Features, Lexicon, Prepared, Probabilities, Recipe, Schema, WORDS, recipe};
use tlink_text::{Vocabulary, WordCounts, normalize};

use crate::corpora::Teaching;
use crate::passages::Answered;
use crate::pretrained::Pretrained;
use crate::scheme::{self, Coverage};
use crate::skip_gram::Corpus;
use crate::vectors::Vectors;
use crate::{Error, Lessons, Reach, Result, Unlabeled, answers, privacy};

/// Beside a teacher's labels, the annotated passages are repeated until they are one in so many.
const ANNOTATED_SHARE: usize = 10;
const MAX_REPEATS: usize = 5;

/// The corpus, ready for the stages.
pub(crate) struct Material {
    pub features: Features,
    pub network: Network,
    /// The annotated documents.
    pub prepared: Vec<Prepared>,
    pub teaching: Vec<Teaching>,
    /// The class of each of their candidates.
    pub classes: Vec<Vec<u32>>,
    /// What to learn from each of them, if the recipe reads passages.
    answers: Vec<Probabilities>,
    /// The notes that teachers labelled.
    taught: Vec<(Prepared, Probabilities)>,
    /// What the annotated documents have and the teachers do not know.
    pub untaught: Vec<String>,
    pub reach: Reach,
    pub tokens: usize,
    /// The labelled and unlabelled notes that name no patient.
    pub unnamed: usize,
    /// The text, if the recipe has a skip-gram loss.
    pub corpus: Option<Corpus>,
}

impl Material {
    pub fn new(
        mut recipe: Recipe,
        documents: &[Document],
        teaching: Vec<Teaching>,
        unlabeled: &Unlabeled,
        lessons: Option<&Lessons>,
        device: &Device,
    ) -> Result<Self> {
        let notes: Vec<Note> = documents.par_iter().map(|document| recipe.note(document)).collect();
        let (mut schema, mut untaught) = (scheme::learn(&mut recipe, documents, &notes)?, Vec::new());
        if let Some(lessons) = lessons {
            let known = names(&lessons.schema);
            untaught = names(&schema).into_iter().filter(|name| !known.contains(name)).collect();
            if recipe.layers.len() != lessons.schema.layers.len() {
                return Err(Error::Teacher("the student's recipe must have its layers".into()));
            }
            (schema, recipe.candidates) = (lessons.schema.clone(), lessons.candidates.clone());
        }
        let mut own = Unlabeled::default();
        for (document, note) in documents.iter().zip(&notes) {
            own.add(&document.text, document.patient.as_deref(), note.tokens());
        }
        let texts = [&own, unlabeled];
        let shared = privacy::min_patients(&recipe)
            .map(|least| privacy::shared_words(texts, privacy::annotated_words(documents, &notes), least));
        let spread = (recipe.input.min_documents > 1).then(|| words_of_notes(texts, recipe.input.min_documents));
        let shared = shared.into_iter().chain(spread).reduce(|shared, spread| &shared & &spread);
        let (features, network, corpus) = start(recipe, schema, texts, shared, device)?;
        let recipe = features.recipe();

        let prepared = documents.par_iter().zip(notes).zip(&teaching).map(|((document, note), teaching)| {
            let mut prepared = features.prepare(document, note)?;
            if recipe.reads_passages() && !teaching.has(recipe::Corpus::LINKS) {
                features.drop_candidates(&mut prepared);
            } else if !recipe.task.other_labels_negative {
                drop_other_labels(&features, document, &mut prepared);
            }
            Ok(prepared)
        });
        let prepared: Vec<Prepared> = prepared.collect::<Result<_>>()?;
        let labelled = documents.par_iter().zip(&prepared).map(|(document, Prepared { note, candidates, .. })| {
            let mut candidates = candidates.clone();
            if recipe.reads_passages() {
                candidates = candidates.into_iter().flat_map(|pair| [pair, pair.reversed()]).collect();
            }
            let classes = scheme::classes(recipe, features.schema(), document, note, &candidates);
            (Coverage::of(recipe, document, note, &candidates, &classes), classes)
        });
        let (coverage, classes): (Vec<_>, Vec<_>) = labelled.unzip();
        let reach = Coverage::total(coverage);
        if reach.positives == 0 {
            return Err(Error::NoLinks(format!(
                "none of the links is among the {} candidates; see the recipe's candidates.pairs and candidates.max_tokens",
                reach.candidates
            )));
        }
        let answered = documents.par_iter().zip(&prepared).zip(&teaching).filter(|_| recipe.reads_passages());
        let answers = answered
            .map(|((document, prepared), teaching)| answers::of(&features, document, prepared, teaching))
            .collect();
        let taught = lessons.map_or(Ok(Vec::new()), |lessons| lessons.documents(unlabeled))?;
        let taught = taught.into_par_iter().map(|lesson| prepare_lesson(&features, lesson)).collect::<Result<_>>()?;
        let (tokens, unnamed) = (own.tokens() + unlabeled.tokens(), own.unnamed() + unlabeled.unnamed());
        Ok(Self {
            features,
            network,
            prepared,
            teaching,
            classes,
            answers,
            taught,
            untaught,
            reach,
            tokens,
            unnamed,
            corpus,
        })
    }

    /// What an epoch reads if the recipe reads passages: these annotated documents, and all that teachers labelled.
    pub fn answered(&self, documents: &[usize]) -> impl Iterator<Item = Answered<'_>> {
        let taught: usize = self.taught.iter().map(|(prepared, _)| prepared.passages.len()).sum();
        let annotated: usize = self.prepared.iter().map(|prepared| prepared.passages.len()).sum();
        let repeats = (taught / (ANNOTATED_SHARE * annotated).max(1)).clamp(1, MAX_REPEATS);
        let annotated = documents
            .repeat(repeats)
            .into_iter()
            .filter(|&i| self.teaching[i].needs_reading())
            .flat_map(|i| std::iter::repeat_n(i, self.teaching[i].repeat))
            .map(|i| (&self.prepared[i], &self.answers[i]));
        annotated.chain(self.taught.iter().map(|(prepared, answers)| (prepared, answers)))
    }

    /// The number of notes that teachers labelled.
    pub fn taught(&self) -> usize {
        self.taught.len()
    }
}

/// The features, the network before training, and the text for the skip-gram loss. The vocabulary keeps to the
/// `shared` words, if they are given.
fn start(
    mut recipe: Recipe,
    schema: Schema,
    texts: [&Unlabeled; 2],
    shared: Option<HashSet<String>>,
    device: &Device,
) -> Result<(Features, Network, Option<Corpus>)> {
    let seed = recipe.seed;
    if !recipe.encoder.model.is_empty() {
        let Pretrained { transformer, pieces, parameters } = Pretrained::open(&recipe.encoder.model, device)?;
        let features = Features::new(recipe, schema, Lexicon::Pieces(Box::new(pieces), transformer))?;
        let network = Network::around(features.architecture(), parameters, seed, device)?;
        return Ok((features, network, None));
    }
    let (input, mut counts) = (&mut recipe.input, WordCounts::default());
    let allowed = |word: &str| shared.as_ref().is_none_or(|shared| shared.contains(&normalize(word)));
    let spellings = texts.into_iter().flat_map(Unlabeled::spellings);
    spellings.filter(|&(word, _)| allowed(word)).for_each(|(word, times)| counts.add_times(word, times));
    let mut vectors = None;
    if !input.vectors.as_os_str().is_empty() {
        // The model's copy of the recipe lives in another folder.
        input.vectors = std::path::absolute(&input.vectors).map_err(tlink_pipeline::Error::file(&input.vectors))?;
        let wanted = texts.into_iter().flat_map(Unlabeled::spellings).map(|(word, _)| normalize(word)).collect();
        let read = Vectors::read(&input.vectors, input.word_width, &wanted)?;
        vectors.insert(read).admit(&mut counts, input.min_count, allowed);
    }
    let (vocabulary, skip_gram) = (Vocabulary::new(&counts, input.min_count), &recipe.skip_gram);
    let corpus = (skip_gram.pretrain_epochs > 0 || skip_gram.weight > 0.0).then(|| {
        Corpus::new(texts.iter().flat_map(|text| text.encode(&vocabulary)).collect(), vocabulary.len(), skip_gram)
    });
    let features = Features::new(recipe, schema, Lexicon::Words(vocabulary.clone()))?;
    let network = Network::random(features.architecture(), seed, device)?;
    if let Some(vectors) = vectors {
        vectors.fill(network.parameters().get(WORDS)?, &vocabulary)?;
    }
    Ok((features, network, corpus))
}

/// The normalised words that occur in at least so many notes.
fn words_of_notes(texts: [&Unlabeled; 2], least: u32) -> HashSet<String> {
    let mut counts = WordCounts::default();
    texts.into_iter().flat_map(Unlabeled::spellings).for_each(|(word, _)| counts.add(word));
    let all = Vocabulary::new(&counts, 1);
    let mut notes = vec![0; all.len()];
    for note in texts.iter().flat_map(|text| text.encode(&all)) {
        HashSet::<u32>::from_iter(note).into_iter().for_each(|word| notes[word as usize] += 1);
    }
    let spellings = texts.into_iter().flat_map(Unlabeled::spellings).map(|(word, _)| word);
    spellings.filter(|word| notes[all.id(word) as usize] >= least).map(normalize).collect()
}

/// Takes out the windows of the pairs whose link has a label that is not learned.
fn drop_other_labels(features: &Features, document: &Document, prepared: &mut Prepared) {
    let linked = scheme::linked_pairs(features.recipe(), document, &prepared.note);
    let learned = scheme::gold(features.recipe(), features.schema(), document, &prepared.note);
    let windows = prepared.candidates.iter().copied().zip(prepared.lengths.iter().copied());
    (prepared.candidates, prepared.lengths) =
        windows.filter(|(pair, _)| learned.contains_key(pair) || !linked.contains(pair)).unzip();
}

fn prepare_lesson(features: &Features, lesson: (Document, Probabilities)) -> Result<(Prepared, Probabilities)> {
    let (document, answers) = lesson;
    let prepared = features.prepare(&document, features.recipe().note(&document))?;
    let expected = [
        prepared.note.tokens().len() * features.tags(),
        prepared.note.mentions().len() * features.schema().value_counts().iter().sum::<usize>(),
        prepared.candidates.len() * (features.classes().count() + 1),
    ];
    if [&answers.tags, &answers.properties, &answers.pairs].map(Vec::len) != expected {
        return Err(Error::Teacher("its labels do not fit the notes as this version splits them".into()));
    }
    Ok((prepared, answers))
}

fn names(schema: &Schema) -> Vec<String> {
    let labels = schema.labels.iter().map(|label| format!("the label {:?}", label.name));
    let types = schema.types.iter().map(|name| format!("the type {name:?}"));
    labels
        .chain(types)
        .chain(schema.properties.iter().map(|property| format!("the property {:?}", property.name)))
        .collect()
}
