//! The stages, each kept under a name that says what decided it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tlink::train::{Lessons, anchor_examples, checksum, learn_anchors};
use tlink::{Device, Model, Recipe, Reporter, Training};

use super::material::Material;
use crate::saved::{self, Settings};

/// The last of a model's files to be written.
const DESCRIPTION: &str = "model.json";

pub struct Workshop<'a> {
    pub out: &'a Path,
    pub material: &'a Material,
    /// The teachers' recipe.
    pub teacher: Recipe,
    pub device: Device,
}

impl Workshop<'_> {
    /// The teacher with this seed, trained if it is not yet saved.
    pub fn teacher(&self, seed: u64) -> Result<Model> {
        let mut recipe = self.teacher.clone();
        recipe.seed = seed;
        let folder = self.out.join(format!("teacher-{}-{seed}", self.key(&self.teacher, "")?));
        self.train(recipe, &folder, None)
    }

    /// The file with the mean labels of so many teachers. If it is there, the teachers are not needed.
    pub fn lessons(&self, teachers: u64) -> Result<PathBuf> {
        let key = self.key(&self.teacher, &self.material.unlabeled_checksum)?;
        let path = self.out.join(format!("lessons-{key}-{teachers}.safetensors"));
        if !path.exists() {
            tracing::info!("making {}", path.display());
            let teachers = (1..=teachers).map(|seed| self.teacher(seed)).collect::<Result<Vec<_>>>()?;
            let (work, mut reporter) = (self.work(&path), Reporter::default());
            let observe = &mut |progress: tlink::train::Progress| reporter.observe(progress);
            Lessons::label(&Vec::from_iter(&teachers), &self.material.unlabeled, 0, Some(&work), observe)?
                .save(&path)?;
            Training::remove_checkpoints(&work).with_context(|| work.display().to_string())?;
        }
        tracing::info!("the lessons are {}", path.display());
        Ok(path)
    }

    /// The student, with its head for anchors, and its folder. That head takes seconds, and is always learned anew.
    pub fn student(&self, mut recipe: Recipe, lessons: Option<&Path>) -> Result<(Model, PathBuf)> {
        let anchors = std::mem::take(&mut recipe.anchors);
        let taught = lessons.map(saved::checksum_of_file).transpose()?.unwrap_or_default();
        let key = self.key(&recipe, &(taught + &self.material.unlabeled_checksum))?;
        let (folder, lessons) = (self.out.join(format!("student-{key}")), lessons.map(Lessons::read).transpose()?);
        let (corpora, mut reporter) = (self.material.corpora(&recipe), Reporter::default());
        let mut model = self.train(recipe, &folder, lessons.as_ref())?;
        if anchors.epochs > 0 {
            model = learn_anchors(model, &anchors, &anchor_examples(corpora.anchored()), |progress| {
                reporter.observe(progress)
            })?;
        }
        let dated = folder.with_extension("dated");
        model.save(&dated)?;
        Ok((model, dated))
    }

    /// Opens the model in `folder`, or trains it on the annotated documents and saves it there.
    fn train(&self, recipe: Recipe, folder: &Path, lessons: Option<&Lessons>) -> Result<Model> {
        let work = self.work(folder);
        let _lock = saved::lock(&work)?;
        if folder.join(DESCRIPTION).exists() {
            return Ok(Model::load_on(folder, self.device)?);
        }
        tracing::info!("training {}", folder.display());
        let mut reporter = Reporter::default();
        let (corpora, is_student) = (self.material.corpora(&recipe), recipe.encoder.model.is_empty());
        let mut training = Training::on(recipe, &corpora).device(self.device).checkpoints(&work);
        if is_student {
            training = training.unlabeled(&self.material.unlabeled).embeddings(self.out.join("embeddings"));
        }
        let training = lessons.into_iter().fold(training, Training::lessons);
        let trained = training.run_with(|progress| reporter.observe(progress))?;
        drop(reporter);
        trained.record.warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
        trained.model.save(folder)?;
        Training::remove_checkpoints(&work).with_context(|| work.display().to_string())?;
        Ok(trained.model)
    }

    /// The folder for the checkpoints and the lock of something that is being made.
    fn work(&self, product: &Path) -> PathBuf {
        self.out.join("work").join(product.file_stem().unwrap_or_default())
    }

    fn key(&self, recipe: &Recipe, more: &str) -> Result<String> {
        let inputs =
            (Settings::of(recipe)?, checksum(self.material.corpora(recipe).documents()), more, env!("TLINK_SOURCE"));
        Ok(saved::checksum(&serde_json::to_vec(&inputs)?)[..12].into())
    }
}
