//! A training run from end to end: the corpus is prepared, and then the stages run.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use tlink_document::Document;
use tlink_model::Parameters;
use tlink_pipeline::{Device, Model, Recipe, Schema};

use crate::checkpoint::{Checkpoint, Fingerprint};
use crate::learner::Learner;
use crate::material::Material;
use crate::relations::{Candidates, Relations, negative_share};
use crate::schedule::Plan;
use crate::skip_gram::{Corpus, Pretraining};
use crate::stage::{History, Observer, Selection, Stage};
use crate::validation::Validator;
use crate::{Error, Progress, Record, Result, StageName, Unlabeled, card, checksum, scheme, splits};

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
        let material =
            Material::new(self.recipe.clone(), self.documents, self.dev, self.unlabeled, &self.device.open()?)?;
        let Material { features, network, prepared, classes, reach, tokens, corpus } = &material;
        let mut recipe = features.recipe().clone();
        let plan = Plan::choose(&mut recipe, self.documents.len(), reach);
        if observe(Progress::Planned { recipe: &recipe, schema: features.schema(), reach }).is_break() {
            return Err(Error::Stopped);
        }
        let word_level =
            corpus.as_ref().map(|corpus| self.pretrain(corpus, network.parameters(), &mut observe)).transpose()?;
        let labelled = checksum(self.documents);
        let checkpoints = match self.checkpoints.as_deref() {
            Some(folder) => {
                let given = (recipe.to_toml()?, &labelled, checksum(self.dev), features.vocabulary().to_json());
                let inputs = Fingerprint::default().json(&given);
                Some((folder, corpus.iter().fold(inputs, |inputs, corpus| corpus.fingerprint(inputs))))
            }
            None => None,
        };
        let stages = RelationStages {
            material: &material,
            skip_gram: corpus.as_ref().zip(word_level.as_ref()).filter(|_| recipe.skip_gram.weight > 0.0),
            checkpoints,
        };

        let (training, validation) = self.split(classes, plan.held_out);
        let document = |i: usize| self.documents.get(i).unwrap_or_else(|| &self.dev[i - self.documents.len()]);
        let validator = Validator {
            features,
            measure: scheme::measure(&recipe),
            documents: validation.iter().map(|&i| (document(i), &prepared[i])).collect(),
            threshold: recipe.schedule.threshold,
        };
        let history = stages.run(StageName::Relations, plan, &training, Some(&validator), &mut observe)?;
        let all = Vec::from_iter(0..self.documents.len());
        let refit_epochs = if training == all { 0 } else { (plan.refit * history.best_epoch as f64).round() as usize };
        if refit_epochs > 0 {
            stages.run(StageName::Refitting, plan.lasting(refit_epochs), &all, None, &mut observe)?;
        }

        let mut record = Record {
            reach: *reach,
            training_documents: training.len(),
            validation_documents: validation.len(),
            tokens: *tokens,
            words: features.vocabulary().len(),
            epochs: history.epochs,
            best_epoch: history.best_epoch,
            refit_epochs,
            warnings: Vec::new(),
        };
        record.warnings = self.warnings(&record, features.schema(), training == validation);
        recipe.schedule.threshold = record.validation().map(|validation| validation.threshold);
        let card = card::write(&recipe, features.schema(), &record, &labelled);
        Ok(Trained { model: Model::assemble(material.features, recipe, material.network, card), record })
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
            selection: None,
            checkpoint: checkpoint.transpose()?,
        };
        stage.run(observe)?;
        if epochs > 0 {
            objective.standardise()?;
        }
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

    fn warnings(&self, record: &Record, schema: &Schema, validated_on_training: bool) -> Vec<String> {
        let counts = record.validation().copied().unwrap_or_default().counts;
        let lopsided = self.dev.is_empty() && record.validation_documents > record.training_documents;
        let cases = [
            (
                validated_on_training,
                "no document was held out, so the validation scores come from the training documents",
            ),
            (lopsided, "schedule.held_out takes more documents than it leaves for training"),
            (
                counts.reference == 0,
                "the validation documents have no links, so the epoch and the threshold are guesses",
            ),
            (
                counts.predicted == 0,
                "the model finds no links in validation; it needs more annotated notes or more epochs",
            ),
        ];
        let named = [&self.recipe.task.labels, &self.recipe.task.undirected].into_iter().flatten().flatten();
        let unknown = named.filter(|name| schema.labels.iter().all(|label| label.name != **name));
        let unknown = unknown.map(|name| format!("the recipe names the label {name:?}, which no training link has"));
        cases.into_iter().filter(|case| case.0).map(|case| case.1.to_owned()).chain(unknown).collect()
    }
}

/// What the two stages that learn relations have in common.
struct RelationStages<'a> {
    material: &'a Material,
    skip_gram: Option<(&'a Corpus, &'a Parameters)>,
    /// The folder, and all that the stages depend on besides their starting weights.
    checkpoints: Option<(&'a Path, Fingerprint)>,
}

impl RelationStages<'_> {
    /// Trains on these documents, and leaves the best epoch's weights in the network.
    fn run(
        &self,
        name: StageName,
        plan: Plan,
        documents: &[usize],
        validator: Option<&Validator>,
        observe: &mut Observer,
    ) -> Result<History> {
        let Material { features, network, prepared, classes, .. } = self.material;
        let examples = Candidates::new(features, documents.iter().map(|&i| &prepared[i]).collect());
        let classes: Vec<u32> = documents.iter().flat_map(|&i| &classes[i]).copied().collect();
        let objective = Relations {
            network,
            examples: &examples,
            classes: &classes,
            negative_share: negative_share(&classes, plan.negatives),
            fixed_words: features.recipe().input.fixed_words,
            skip_gram: self.skip_gram,
        };
        let learner = Learner::new([network.parameters()].into_iter().chain(self.skip_gram.map(|parts| parts.1)))?;
        let checkpoint = self
            .checkpoints
            .as_ref()
            .map(|(folder, inputs)| Checkpoint::new(folder, name, inputs.clone().parameters(&learner.parameters)?));
        let best = network.parameters().duplicate()?;
        let stage = Stage {
            name,
            seed: features.recipe().seed,
            plan,
            objective: &objective,
            learner,
            selection: Some(Selection { validator, mean: best.duplicate()?, best: best.clone() }),
            checkpoint: checkpoint.transpose()?,
        };
        let history = stage.run(observe)?;
        network.parameters().assign(&best)?;
        Ok(history)
    }
}
