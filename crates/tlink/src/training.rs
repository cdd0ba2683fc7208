//! Training from files into a model's folder.

use std::fs;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use tlink_formats::output::{self, Partial};
use tlink_formats::{Columns, ReadOptions};
use tlink_train::{Change, Corpora, Progress};

use crate::{Device, Document, Error, Model, Recipe, Result, Selection, Setup, Trained, Training, Unlabeled};

/// Annotated notes.
#[derive(Clone, Debug)]
pub enum Corpus {
    /// A file or a folder, as `PATH` or as `NAME=PATH`. Its name picks its entry in a recipe's `corpora`.
    Path(PathBuf),
    /// Documents in memory, with their corpus's name.
    Documents(String, Vec<Document>),
}

impl Corpus {
    /// Its name, and its path if it has one.
    fn locate(&self) -> (String, Option<&Path>) {
        match self {
            Self::Documents(name, _) => (name.clone(), None),
            Self::Path(path) => {
                match path.to_str().and_then(|given| given.split_once('=')).filter(|_| !path.exists()) {
                    Some((name, path)) => (name.into(), Some(Path::new(path))),
                    None => (path.file_prefix().unwrap_or_default().to_string_lossy().into(), Some(path)),
                }
            }
        }
    }

    fn read(self, reading: &ReadOptions) -> Result<(String, Vec<Document>)> {
        Ok(match (self.locate(), &self) {
            ((name, Some(path)), _) => (name, crate::read_with(path, reading)?),
            ((name, None), Self::Documents(_, documents)) => (name, documents.clone()),
            ((name, None), Self::Path(_)) => (name, Vec::new()),
        })
    }
}

/// What `tlink train` does. After an interruption, the same job goes on from the last epoch.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Job {
    /// The notes to learn from.
    pub corpora: Vec<Corpus>,
    /// The notes that choose the epoch and the threshold. By default some of the others are held out.
    pub dev: Option<Corpus>,
    /// How the files are read.
    pub reading: ReadOptions,
    /// A recipe's name or file. The default is `end-to-end` with teachers, and otherwise [`default_recipe`](crate::default_recipe).
    pub recipe: Option<PathBuf>,
    /// Changes to it, as `KEY=VALUE`.
    pub settings: Vec<String>,
    /// The seed, in place of the recipe's.
    pub seed: Option<u32>,
    /// More notes, for the vocabulary, the skip-gram loss and the teachers.
    pub unlabeled: Vec<PathBuf>,
    /// Which of those to take.
    pub selection: Selection,
    /// The folders of models that label them.
    pub teachers: Vec<PathBuf>,
    /// The model that [`fine_tune`](Self::fine_tune) starts from: a folder, or `ready` for the ready-made one.
    pub start_from: Option<PathBuf>,
    /// Where the models run.
    pub device: Device,
    /// The model's folder.
    pub out: PathBuf,
    /// Replace a model that exists.
    pub force: bool,
}

impl Job {
    /// Trains, and tells `observe` how it goes. The folder appears only when it is whole.
    pub fn run(self, mut observe: impl FnMut(Progress) -> ControlFlow<()>) -> Result<Trained> {
        if self.start_from.is_some() {
            return Err(Error::usage("a job with start_from is run by fine_tune"));
        }
        let partial = self.make_room()?;
        self.device.open()?;
        let teachers =
            self.teachers.iter().map(|folder| Model::load_on(folder, self.device)).collect::<Result<Vec<_>, _>>()?;
        let student = (!teachers.is_empty()).then(|| PathBuf::from("end-to-end"));
        let named = self.recipe.as_ref().or(student.as_ref()).map(Recipe::load).transpose()?;

        let mut reading = self.reading.clone();
        reading.annotated_only = true;
        if !self.unlabeled.is_empty() {
            // These describe the archive, which is the table.
            (reading.columns, reading.row_conditions) = (Columns::default(), Vec::new());
        }
        let read = |corpus: &Corpus| corpus.clone().read(&reading);
        let (given, dev) =
            (self.corpora.iter().map(read).collect::<Result<Vec<_>>>()?, self.dev.as_ref().map(read).transpose()?);
        let mut recipe =
            named.map_or_else(|| crate::default_recipe(given.iter().flat_map(|(_, documents)| documents)), Ok)?;
        recipe.set_all(&self.settings).map_err(Error::usage)?;
        recipe.seed = self.seed.map_or(recipe.seed, u64::from);

        let is_plain = given.len() == 1 && recipe.corpora.is_empty() && recipe.layers.is_empty();
        let (mut corpora, mut held) = (Corpora::default(), Corpora::default());
        if let Some((name, documents)) = dev {
            let is_named = recipe.corpora.iter().any(|corpus| corpus.name == name);
            held.add(&recipe, given.first().filter(|_| !is_named).map_or(&name, |first| &first.0), documents);
        }
        given.into_iter().for_each(|(name, documents)| corpora.add(&recipe, &name, documents));
        let (anchors, unlabeled) = (recipe.anchors.clone(), self.read_unlabeled()?);
        let examples = crate::anchors::anchor_examples(corpora.anchored().filter(|_| anchors.epochs > 0));
        if anchors.epochs > 0 && examples.is_empty() {
            return Err(Error::data("the recipe learns anchors, and no corpus has links of the kind ANCHOR"));
        }
        let training =
            if is_plain { Training::new(recipe, corpora.documents()) } else { Training::on(recipe, &corpora) };
        let training =
            training.dev(held.documents()).unlabeled(&unlabeled).device(self.device).checkpoints(partial.folder());
        let mut trained =
            teachers.iter().fold(training, Training::teacher).run_with(&mut observe).map_err(|error| {
                match (&error, &self.corpora[..]) {
                    (tlink_train::Error::NoLinks(_), [Corpus::Path(path)]) => {
                        Error::data(format_args!("{}: {error}", path.display()))
                    }
                    _ => error.into(),
                }
            })?;
        if anchors.epochs > 0 {
            trained.model = tlink_train::learn_anchors(trained.model, &anchors, &examples, observe)?;
        }

        partial.clear()?;
        trained.model.save(partial.content())?;
        let record = partial.content().join("training.json");
        fs::write(&record, serde_json::to_vec_pretty(&trained.record).map_err(Error::data)?)
            .map_err(Error::io(&record))?;
        partial.finish()?;
        Ok(trained)
    }

    /// Trains the model `start_from` further, and says what that did to held-out notes.
    ///
    /// A recipe gives only its `corpora`, and the settings only the seed and the schedule's rate, batch and epochs.
    pub fn fine_tune(self, mut observe: impl FnMut(Progress) -> ControlFlow<()>) -> Result<Change> {
        const KEYS: [&str; 5] = ["seed", "schedule.rate", "schedule.batch", "schedule.max_epochs", "anchors.epochs"];
        let is_heeded = |setting: &String| KEYS.contains(&setting.split('=').next().unwrap_or_default().trim());
        if !self.unlabeled.is_empty() || !self.settings.iter().all(is_heeded) {
            return Err(Error::usage(format_args!(
                "--start-from takes no --unlabeled, and --set only for {}",
                KEYS.join(", ")
            )));
        }
        let (partial, mut setup) = (self.make_room()?, Setup { device: self.device, ..Setup::default() });
        setup.model =
            self.start_from.clone().filter(|folder| folder != Path::new("ready") || folder.join("model.json").exists());
        let extractor = setup.extractor()?;
        let start = extractor
            .model()
            .ok_or_else(|| Error::usage("this build has no ready-made model: name a model's folder"))?;
        let mut recipe = tlink_train::tuning_recipe(start);
        recipe.corpora = self.recipe.as_ref().map(Recipe::load).transpose()?.map(|own| own.corpora).unwrap_or_default();
        recipe.set_all(&self.settings).map_err(Error::usage)?;
        recipe.seed = self.seed.map_or(recipe.seed, u64::from);

        let mut reading = self.reading.clone();
        reading.annotated_only = true;
        let (mut corpora, mut held) = (Corpora::default(), Corpora::default());
        for (corpus, is_dev) in
            self.corpora.iter().map(|own| (own, false)).chain(self.dev.iter().map(|own| (own, true)))
        {
            let (name, documents) = corpus.clone().read(&reading)?;
            if is_dev { &mut held } else { &mut corpora }.add(&recipe, &name, documents);
        }
        let (mut model, change) = tlink_train::fine_tune(start, &recipe, &corpora, held.documents(), &mut observe)?;
        let examples = crate::anchors::anchor_examples(corpora.anchored());
        if !examples.is_empty() && recipe.anchors.epochs > 0 {
            model = tlink_train::learn_anchors(model, &recipe.anchors, &examples, observe)?;
        }
        partial.clear()?;
        model.save(partial.content())?;
        partial.finish()?;
        Ok(change)
    }

    /// Fails now, and not after an hour's training, if the model could not be put in its folder.
    fn make_room(&self) -> Result<Partial> {
        if self.out.file_name().is_none() {
            return Err(Error::usage(format_args!("{}: name a folder for the model alone", self.out.display())));
        } else if self.out.exists() && !self.out.is_dir() {
            return Err(Error::data(format_args!("{} cannot hold a model: it is not a folder", self.out.display())));
        }
        let corpora = self.corpora.iter().chain(&self.dev).filter_map(|corpus| corpus.locate().1);
        let others = self
            .unlabeled
            .iter()
            .chain(&self.teachers)
            .chain(&self.start_from)
            .chain(&self.reading.text_dir)
            .map(PathBuf::as_path);
        output::refuse_overlap(&self.out, corpora.chain(others))?;
        let mut partial = Partial::create(&self.out, true, self.force)?;
        partial.keep(true);
        Ok(partial)
    }

    fn read_unlabeled(&self) -> Result<Unlabeled> {
        let (mut reading, mut unlabeled) = (self.reading.clone(), Unlabeled::default());
        // These two describe the annotated notes. An archive's format is seldom the same.
        (reading.format, reading.text_dir) = (None, None);
        for path in &self.unlabeled {
            match crate::read_unlabeled(path, &reading, &self.selection, &mut unlabeled)? {
                0 => tracing::warn!("{}: no unlabelled note was selected", path.display()),
                notes => tracing::info!("{}: {notes} unlabelled notes", path.display()),
            }
        }
        Ok(unlabeled)
    }
}
