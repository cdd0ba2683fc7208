//! A training run from end to end: the corpus is prepared, and then the stages run.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use candle_core::DType;
use tlink_document::Document;
use tlink_model::Parameters;
use tlink_pipeline::{Device, Model, Recipe, WORDS};
use tlink_text::Vocabulary;

use crate::checkpoint::{Checkpoint, Fingerprint};
use crate::corpora::Teaching;
use crate::learner::Learner;
use crate::learning::Learning;
use crate::material::Material;
use crate::next_word::NextWord;
use crate::schedule::Plan;
use crate::skip_gram::{Corpus, Pretraining};
use crate::stage::{Observer, Stage};
use crate::{
    Corpora, Error, Lessons, Progress, Record, Result, StageName, Unlabeled, card, checksum, privacy, word2vec,
};

/// A training run, set up and then [run](Self::run).
#[derive(Clone, Debug)]
pub struct Training<'a> {
    recipe: Recipe,
    documents: &'a [Document],
    corpora: Option<&'a Corpora>,
    dev: &'a [Document],
    unlabeled: Option<&'a Unlabeled>,
    teachers: Vec<&'a Model>,
    lessons: Option<&'a Lessons>,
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
        let (dev, unlabeled, teachers, lessons, device, checkpoints, embeddings) = Default::default();
        Self { recipe, documents, corpora: None, dev, unlabeled, teachers, lessons, device, checkpoints, embeddings }
    }

    /// The same on several corpora, each of which teaches only what it annotates.
    pub fn on(recipe: Recipe, corpora: &'a Corpora) -> Self {
        Self { corpora: Some(corpora), ..Self::new(recipe, corpora.documents()) }
    }

    /// Validates on these documents, whose text is not trained on. With none, some training documents are held out.
    pub fn dev(self, dev: &'a [Document]) -> Self {
        Self { dev, ..self }
    }

    /// Adds text for the vocabulary and the skip-gram loss.
    pub fn unlabeled(self, unlabeled: &'a Unlabeled) -> Self {
        Self { unlabeled: Some(unlabeled), ..self }
    }

    /// Has a model label the unlabelled text, and learns from its probabilities too. Several teachers give their mean.
    ///
    /// The student takes the teachers' labels, properties and candidates.
    pub fn teacher(mut self, teacher: &'a Model) -> Self {
        self.teachers.push(teacher);
        self
    }

    /// The same with labels that teachers gave earlier.
    #[doc(hidden)]
    pub fn lessons(self, lessons: &'a Lessons) -> Self {
        Self { lessons: Some(lessons), ..self }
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
        self.run_observed(&mut observe)
    }

    fn run_observed(&self, observe: &mut Observer) -> Result<Trained> {
        self.recipe.check()?;
        self.corpora.unwrap_or(&Corpora::default()).check(&self.recipe)?;
        let teaching =
            self.corpora.map_or_else(|| vec![Teaching::ALL; self.documents.len()], |all| all.teaching.clone());
        let (device, none) = (self.device.open()?, Unlabeled::default());
        let unlabeled = self.unlabeled.unwrap_or(&none);
        let labelled = self.label(unlabeled, observe)?;
        let lessons = labelled.as_ref().or(self.lessons);
        let mut material = Material::new(self.recipe.clone(), self.documents, teaching, unlabeled, lessons, &device)?;

        let mut recipe = material.features.recipe().clone();
        let count = material.teaching.iter().filter(|own| own.has(tlink_pipeline::recipe::Corpus::LINKS)).count();
        let plan = if recipe.reads_passages() {
            let all = Vec::from_iter(0..self.documents.len());
            let passages = material.answered(&all).map(|own| own.0.passages.len()).sum();
            Plan::for_passages(&mut recipe, count, passages, material.tokens)
        } else {
            Plan::choose(&mut recipe, count, &material.reach)
        };
        *material.features.schedule_mut() = recipe.schedule.clone();
        let Material { features, network, reach, corpus, .. } = &material;
        if observe(Progress::Planned { recipe: &recipe, schema: features.schema(), reach }).is_break() {
            return Err(Error::Stopped);
        }
        let word_level =
            corpus.as_ref().map(|corpus| self.pretrain(corpus, network.parameters(), observe)).transpose()?;
        if recipe.encoder.pretrain_epochs > 0 && recipe.encoder.model.is_empty() {
            self.pretrain_encoder(&material, unlabeled, observe)?;
        }
        let labelled = checksum(self.documents);
        let checkpoints = match self.checkpoints.as_deref() {
            Some(folder) => {
                let toml = privacy::recipe_for_checksum(&recipe)?;
                let given = (toml, &labelled, checksum(self.dev), features.lexicon().to_json());
                let inputs = Fingerprint::default().json(&given);
                let inputs = self.corpora.iter().fold(inputs, |inputs, corpora| inputs.json(&corpora.teaching));
                let inputs = corpus.iter().fold(inputs, |inputs, corpus| corpus.fingerprint(inputs));
                Some((folder, lessons.iter().fold(inputs, |inputs, lessons| lessons.fingerprint(inputs))))
            }
            None => None,
        };
        let skip_gram = corpus.as_ref().zip(word_level.as_ref()).filter(|_| recipe.skip_gram.weight > 0.0);
        let learning = Learning { material: &material, documents: self.documents, plan, skip_gram, checkpoints };
        let (mut record, validated_on_training) = learning.run(self.dev, observe)?;
        // Then the model predicts the same before it is saved as after.
        for (_, value) in network.parameters().iter().filter(|_| recipe.half_precision) {
            value.set(&value.detach().to_dtype(DType::F16)?.to_dtype(DType::F32)?)?;
        }

        (record.reach, record.tokens, record.taught_documents) = (*reach, material.tokens, material.taught());
        record.words = features.lexicon().vocabulary().map_or(0, Vocabulary::len);
        (record.min_patients, record.unnamed_notes) = (privacy::min_patients(&recipe).unwrap_or(0), material.unnamed);
        record.warnings = self.warnings(&record, &material, validated_on_training);
        let Material { mut features, network, .. } = material;
        features.schedule_mut().threshold = record.validation().map(|validation| validation.threshold);
        let card = card::write(features.recipe(), features.schema(), &record, &labelled);
        Ok(Trained { model: Model::assemble(features, network, card)?, record })
    }

    /// What the teachers, if any, say of the unlabelled text.
    fn label(&self, unlabeled: &Unlabeled, observe: &mut Observer) -> Result<Option<Lessons>> {
        if self.recipe.task.entities.is_empty() && (self.lessons.is_some() || !self.teachers.is_empty()) {
            return Err(Error::Teacher("the student's recipe must find entities, as `end-to-end` does".into()));
        }
        let own = if self.teachers.is_empty() && self.lessons.is_none() {
            self.train_teachers(unlabeled, observe)?
        } else {
            Vec::new()
        };
        let teachers = Vec::from_iter(self.teachers.iter().copied().chain(&own));
        let words = self.recipe.teachers.words;
        let label = || Lessons::label(&teachers, unlabeled, words, self.checkpoints.as_deref(), observe);
        (!teachers.is_empty()).then(label).transpose()
    }

    /// Trains the teachers that the recipe asks for.
    fn train_teachers(&self, unlabeled: &Unlabeled, observe: &mut Observer) -> Result<Vec<Model>> {
        let recipes = self.recipe.teacher_recipes()?;
        if !recipes.is_empty() && unlabeled.notes() == 0 {
            return Err(Error::Teacher(
                "the recipe trains one, and there is no unlabelled text for it to label".into(),
            ));
        }
        let train = |recipe| Ok(Self { recipe, ..self.clone() }.run_observed(observe)?.model);
        recipes.into_iter().map(train).collect()
    }

    /// Trains the word table in place, and returns it with the skip-gram's output layer.
    fn pretrain(&self, corpus: &Corpus, network: &Parameters, observe: &mut Observer) -> Result<Parameters> {
        let (seed, epochs) = (self.recipe.seed, self.recipe.skip_gram.pretrain_epochs);
        if self.recipe.skip_gram.word2vec && epochs > 0 {
            word2vec::train(corpus, network.get(WORDS)?, seed)?;
            return corpus.parameters(network, seed);
        } else if let Some(plain) = corpus.for_plain_pretraining() {
            let mut parameters = self.pretrain(&plain, network, observe)?;
            return Corpus::tell_sides_apart(&mut parameters).map(|()| parameters);
        }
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

    /// Trains the tables and the lowest LSTM in place.
    fn pretrain_encoder(&self, material: &Material, unlabeled: &Unlabeled, observe: &mut Observer) -> Result<()> {
        let texts = self.documents.iter().map(|document| &document.text).chain(unlabeled.originals());
        let mut texts = Vec::from_iter(texts.map(String::as_str));
        // As with skip-gram, runs that have the same text can then share this stage.
        texts.sort_unstable();
        let objective = NextWord::new(&material.features, &material.network, &texts)?;
        let (name, seed, plan) = (StageName::NextWord, self.recipe.seed, objective.plan());
        let checkpoint = self.embeddings.as_ref().or(self.checkpoints.as_ref()).map(|folder| {
            let mut inputs = Fingerprint::default().json(&(seed, plan.max_epochs, self.recipe.window.passage, &texts));
            // Under this rule the same texts give other words if their patients or entities differ.
            if privacy::min_patients(&self.recipe).is_some() {
                inputs = inputs.json(&material.features.lexicon().to_json());
            }
            Checkpoint::new(folder, name, inputs.parameters(&objective.parameters)?)
        });
        let (learner, checkpoint) = (Learner::new([&objective.parameters])?, checkpoint.transpose()?);
        Stage { name, seed, plan, objective: &objective, learner, selection: None, checkpoint }.run(observe).map(drop)
    }

    fn warnings(&self, record: &Record, material: &Material, validated_on_training: bool) -> Vec<String> {
        let schema = material.features.schema();
        let counts = record.validation().copied().unwrap_or_default().counts;
        let lopsided = self.dev.is_empty() && record.validation_documents > record.training_documents;
        let cases = [
            (
                validated_on_training,
                "no document was held out, so the validation scores come from the training documents",
            ),
            (lopsided, "schedule.held_out takes more documents than it leaves for training"),
            (
                record.min_patients > 1 && record.words == 1,
                "the vocabulary is empty, since no word is common to enough patients or notes; add other patients' \
                 notes, or set input.min_patients=1 and accept names in the model",
            ),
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
        let untaught = material.untaught.iter().map(|what| format!("the teacher lacks {what}, so the model does too"));
        cases.into_iter().filter(|case| case.0).map(|case| case.1.to_owned()).chain(unknown).chain(untaught).collect()
    }
}
