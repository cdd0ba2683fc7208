//! A training run from end to end: the corpus is prepared, and then the stages run.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use tlink_candidates::Note;
use tlink_document::Document;
use tlink_model::{Network, Parameters};
use tlink_pipeline::{Device, Features, Model, Prepared, Recipe, WORDS};
use tlink_text::{Vocabulary, WordCounts, normalize};

use crate::checkpoint::{Checkpoint, Fingerprint};
use crate::learner::Learner;
use crate::relations::{Candidates, Relations, negative_share};
use crate::schedule::Plan;
use crate::scheme::{self, Coverage};
use crate::skip_gram::{Corpus, Pretraining};
use crate::stage::{Observer, Selection, Stage};
use crate::validation::Validator;
use crate::vectors::Vectors;
use crate::{Error, Progress, Reach, Record, Result, StageName, Unlabeled, card, checksum, splits};

/// A training run, set up and then [run](Self::run).
#[derive(Clone, Debug)]
pub struct Training<'a> {
    recipe: Recipe,
    documents: &'a [Document],
    dev: &'a [Document],
    unlabeled: Option<&'a Unlabeled>,
    device: Device,
    checkpoints: Option<PathBuf>,
    embeddings: Option<PathBuf>,
}

/// A model and the story of its training.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Trained {
    /// The weights of the best epoch.
    pub model: Model,
    /// The epochs, the scores and any warnings.
    pub record: Record,
}

/// The corpus, ready for the stages.
struct Material {
    features: Features,
    network: Network,
    /// The training documents, and then the development set.
    prepared: Vec<Prepared>,
    /// The class of each candidate of each training document.
    classes: Vec<Vec<u32>>,
    reach: Reach,
    tokens: usize,
    /// The text, if the recipe has a skip-gram loss.
    corpus: Option<Corpus>,
}

impl<'a> Training<'a> {
    /// Training on these documents, on the CPU, with no checkpoints.
    pub fn new(recipe: Recipe, documents: &'a [Document]) -> Self {
        Self { recipe, documents, dev: &[], unlabeled: None, device: Device::Cpu, checkpoints: None, embeddings: None }
    }

    /// Validates on these documents, whose text is not trained on. With none, some training documents are held out.
    pub fn dev(self, dev: &'a [Document]) -> Self {
        Self { dev, ..self }
    }

    /// Adds text for the vocabulary and the skip-gram loss.
    pub fn unlabeled(self, unlabeled: &'a Unlabeled) -> Self {
        Self { unlabeled: Some(unlabeled), ..self }
    }

    /// Chooses the device.
    pub fn device(self, device: Device) -> Self {
        Self { device, ..self }
    }

    /// Saves each epoch in this folder, and goes on from what it holds of the very same run.
    pub fn checkpoints(self, folder: impl Into<PathBuf>) -> Self {
        Self { checkpoints: Some(folder.into()), ..self }
    }

    /// Keeps pre-training's checkpoints in this folder instead, where other runs with the same text can share them.
    pub fn embeddings(self, folder: impl Into<PathBuf>) -> Self {
        Self { embeddings: Some(folder.into()), ..self }
    }

    /// Removes the checkpoints in a folder, of every run, and nothing else.
    pub fn remove_checkpoints(folder: &Path) -> std::io::Result<()> {
        Checkpoint::remove_all(folder)
    }

    /// Trains.
    pub fn run(&self) -> Result<Trained> {
        self.run_with(|_| ControlFlow::Continue(()))
    }

    /// Trains, and tells `observe` how it goes. If that returns `Break`, the result is [`Error::Stopped`].
    pub fn run_with(&self, mut observe: impl FnMut(Progress) -> ControlFlow<()>) -> Result<Trained> {
        self.recipe.check()?;
        let Material { features, network, prepared, classes, reach, tokens, corpus } = self.prepare()?;
        let mut recipe = features.recipe().clone();
        let plan = Plan::choose(&mut recipe, self.documents.len(), &reach);
        if observe(Progress::Planned { recipe: &recipe, schema: features.schema(), reach: &reach }).is_break() {
            return Err(Error::Stopped);
        }
        let word_level =
            corpus.as_ref().map(|corpus| self.pretrain(corpus, network.parameters(), &mut observe)).transpose()?;
        let skip_gram = corpus.as_ref().zip(word_level.as_ref()).filter(|_| recipe.skip_gram.weight > 0.0);

        let (training, validation) = self.split(&classes, plan.held_out);
        let examples = Candidates::new(&features, training.iter().map(|&i| &prepared[i]).collect());
        let classes: Vec<u32> = training.iter().flat_map(|&i| &classes[i]).copied().collect();
        let objective = Relations {
            network: &network,
            examples: &examples,
            classes: &classes,
            negative_share: negative_share(&classes, plan.negatives),
            fixed_words: recipe.input.fixed_words,
            skip_gram,
        };
        let document = |i: usize| self.documents.get(i).unwrap_or_else(|| &self.dev[i - self.documents.len()]);
        let validator = Validator {
            features: &features,
            measure: scheme::measure(&recipe),
            documents: validation.iter().map(|&i| (document(i), &prepared[i])).collect(),
            threshold: recipe.schedule.threshold,
        };
        let learner = Learner::new([network.parameters()].into_iter().chain(skip_gram.map(|parts| parts.1)))?;
        let labelled = checksum(self.documents);
        let checkpoint = self.checkpoints.as_ref().map(|folder| {
            let inputs =
                Fingerprint::default().json(&(&recipe, &labelled, checksum(self.dev), features.vocabulary().to_json()));
            let inputs = corpus.iter().fold(inputs, |inputs, corpus| corpus.fingerprint(inputs));
            Checkpoint::new(folder, StageName::Relations, inputs.parameters(&learner.parameters)?)
        });
        let best = network.parameters().duplicate()?;
        let stage = Stage {
            name: StageName::Relations,
            seed: recipe.seed,
            plan,
            objective: &objective,
            learner,
            validation: Some(Selection { validator: &validator, mean: best.duplicate()?, best: best.clone() }),
            checkpoint: checkpoint.transpose()?,
        };
        let history = stage.run(&mut observe)?;

        let mut record = Record {
            reach,
            training_documents: training.len(),
            validation_documents: validation.len(),
            tokens,
            words: features.vocabulary().len(),
            epochs: history.epochs,
            best_epoch: history.best_epoch,
            warnings: Vec::new(),
        };
        record.warnings = warnings(&record, training == validation);
        recipe.schedule.threshold = record.validation().map(|validation| validation.threshold);
        let card = card::write(&recipe, features.schema(), &record, &labelled);
        let network = Network::new(features.architecture(), best)?;
        Ok(Trained { model: Model::assemble(features, recipe, network, card), record })
    }

    fn prepare(&self) -> Result<Material> {
        let (mut recipe, device) = (self.recipe.clone(), self.device.open()?);
        let notes: Vec<Note> = self.documents.par_iter().chain(self.dev).map(Note::new).collect();
        let schema = scheme::learn(&mut recipe, self.documents, &notes)?;

        let mut own = Unlabeled::default();
        self.documents.iter().zip(&notes).for_each(|(document, note)| own.add(&document.text, note.tokens()));
        let texts = || [&own].into_iter().chain(self.unlabeled);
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
            (features.vocabulary(), Network::random(features.architecture(), recipe.seed, &device)?);
        if let Some(vectors) = vectors {
            vectors.fill(network.parameters().get(WORDS)?, vocabulary)?;
        }
        let corpus = (recipe.skip_gram.pretrain_epochs > 0 || recipe.skip_gram.weight > 0.0).then(|| {
            Corpus::new(texts().flat_map(|text| text.encode(vocabulary)).collect(), vocabulary.len(), &recipe.skip_gram)
        });

        let prepared = self
            .documents
            .par_iter()
            .chain(self.dev)
            .zip(notes)
            .map(|(document, note)| features.prepare(document, note));
        let prepared: Vec<Prepared> = prepared.collect::<Result<_, _>>()?;
        let labelled = self.documents.par_iter().zip(&prepared).map(|(document, Prepared { note, candidates, .. })| {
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
        Ok(Material { features, network, prepared, classes, reach, tokens, corpus })
    }

    /// Trains the word table in place, and returns it with the skip-gram's output layer.
    fn pretrain(&self, corpus: &Corpus, network: &Parameters, observe: &mut Observer) -> Result<Parameters> {
        let (seed, epochs) = (self.recipe.seed, self.recipe.skip_gram.pretrain_epochs);
        let parameters = corpus.parameters(network, seed)?;
        let checkpoint = self.embeddings.as_ref().or(self.checkpoints.as_ref()).map(|folder| {
            let inputs = corpus.fingerprint(Fingerprint::default().json(&(seed, epochs)));
            Checkpoint::new(folder, StageName::Pretraining, inputs.parameters(&parameters)?)
        });
        let objective = Pretraining::new(corpus, &parameters);
        let stage = Stage {
            name: StageName::Pretraining,
            seed,
            plan: objective.plan(),
            objective: &objective,
            learner: Learner::new([&parameters])?,
            validation: None,
            checkpoint: checkpoint.transpose()?,
        };
        stage.run(observe)?;
        Ok(parameters)
    }

    /// The indices of the documents to train on and to validate on. The development set's follow the others'.
    fn split(&self, classes: &[Vec<u32>], held_out: usize) -> (Vec<usize>, Vec<usize>) {
        let count = self.documents.len();
        if !self.dev.is_empty() {
            return ((0..count).collect(), (count..count + self.dev.len()).collect());
        }
        let has_links: Vec<bool> = classes.iter().map(|classes| classes.iter().any(|&class| class > 0)).collect();
        let held = splits::hold_out(&has_links, held_out, self.recipe.seed);
        let (validation, training): (Vec<usize>, Vec<usize>) = (0..count).partition(|&i| held[i]);
        if validation.is_empty() { (training.clone(), training) } else { (training, validation) }
    }
}

fn warnings(record: &Record, validated_on_training: bool) -> Vec<String> {
    let counts = record.validation().copied().unwrap_or_default().counts;
    let cases = [
        (validated_on_training, "no document was held out, so the validation scores come from the training documents"),
        (counts.reference == 0, "the validation documents have no links, so the epoch and the threshold are guesses"),
        (counts.predicted == 0, "the model finds no links in validation; it needs more annotated notes or more epochs"),
    ];
    cases.into_iter().filter(|case| case.0).map(|case| case.1.to_owned()).collect()
}
