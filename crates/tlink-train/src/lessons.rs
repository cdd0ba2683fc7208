//! What teachers say of unlabelled text, for a smaller model to learn (Hinton et al., 2015).

use std::ops::ControlFlow;
use std::path::Path;
use std::{fmt, fs};

use candle_core::{Device, Tensor};
use serde::{Deserialize, Serialize};
use tlink_document::{Document, Entity, Span};
use tlink_pipeline::recipe::Candidates;
use tlink_pipeline::{Model, Probabilities, Schema, consult, load_tensors, save_tensors};

use crate::checkpoint::{Checkpoint, Fingerprint};
use crate::{Error, Progress, Result, StageName, Unlabeled, privacy};

/// The text that is labelled and saved together: a batch for a GPU, and a quarter of a minute on two cores.
const CHUNK_BYTES: usize = 50_000;
const DESCRIPTION: &str = "description";
const PROBABILITIES: &str = "probabilities";

/// Teachers' labels for some notes. They hold no text, and outlive the teachers.
#[derive(Clone, Serialize, Deserialize)]
pub struct Lessons {
    pub(crate) schema: Schema,
    pub(crate) candidates: Candidates,
    /// Of the notes.
    checksum: String,
    /// The recipe's `teachers.words`, which chose among them.
    #[serde(default)]
    words: usize,
    notes: Vec<Lesson>,
    /// A byte for each probability, note after note. Its square root is kept, since the small ones matter most.
    #[serde(skip)]
    bytes: Vec<u8>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Lesson {
    /// Each with its index in the schema's types.
    entities: Vec<(Span, usize)>,
    /// The numbers of probabilities for tags, properties and pairs.
    sizes: [usize; 3],
}

impl Lessons {
    /// Has the teachers label the longest notes, up to so many `words` or with 0 all of them, and takes their mean.
    /// With `checkpoints` it goes on from what is there.
    pub fn label(
        teachers: &[&Model],
        unlabeled: &Unlabeled,
        words: usize,
        checkpoints: Option<&Path>,
        observe: &mut dyn FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<Self> {
        let (texts, refuse) = (unlabeled.longest(words), |why: &str| Err(Error::Teacher(why.into())));
        let shape = |model: &Model| (model.schema().clone(), model.recipe().candidates.clone());
        if teachers.is_empty() || !teachers.iter().all(|teacher| teacher.finds_entities()) {
            return refuse("it must find entities in raw text, as a model of the recipe `end-to-end` does");
        }
        if teachers.iter().any(|teacher| shape(teacher) != shape(teachers[0])) {
            return refuse("the teachers differ in their labels, properties or candidates");
        }
        if texts.is_empty() {
            return refuse("there is no unlabelled text for it to label");
        }
        let identity = teachers.iter().try_fold(Fingerprint::default(), |identity, teacher| {
            identity.json(&privacy::recipe_for_checksum(teacher.recipe())?).parameters(teacher.parameters())
        })?;
        let (schema, candidates) = shape(teachers[0]);
        let checksum = checksum(unlabeled.originals());
        let none = Self { schema, candidates, checksum, words, notes: Vec::new(), bytes: Vec::new() };
        let mut all = none.clone();
        while all.notes.len() < texts.len() {
            let (rest, mut bytes) = (&texts[all.notes.len()..], 0);
            let fits = |text: &&&str| {
                bytes += text.len() + 1;
                bytes <= CHUNK_BYTES
            };
            let chunk = &rest[..rest.iter().take_while(fits).count().max(1)];
            let saved = checkpoints
                .map(|folder| Checkpoint::new(folder, StageName::Labelling, identity.clone().json(&chunk)))
                .transpose()?;
            let part = match saved {
                Some(Checkpoint(path)) if path.exists() => Self::read(&path)?,
                _ => {
                    let part = none.clone().taught(teachers, chunk, all.notes.len())?;
                    saved.map(|Checkpoint(path)| part.save(&path)).transpose()?;
                    part
                }
            };
            if part.notes.len() != chunk.len() {
                return refuse("its saved labels are damaged; delete them");
            }
            all.notes.extend(part.notes);
            all.bytes.extend(part.bytes);
            let progress = Progress::Step { stage: StageName::Labelling, done: all.notes.len(), expected: texts.len() };
            observe(progress).continue_value().ok_or(Error::Stopped)?;
        }
        Ok(all)
    }

    fn taught(mut self, teachers: &[&Model], texts: &[&str], before: usize) -> Result<Self> {
        let named = |(&text, number): (&&str, usize)| Document::new(format!("unlabelled note {number}"), text);
        let mut documents = Vec::from_iter(texts.iter().zip(before + 1..).map(named));
        let labelled = consult(teachers, &mut documents, true)?;
        for (document, (_, Probabilities { tags, properties, pairs })) in documents.iter().zip(labelled) {
            let entity =
                |entity: &Entity| Some((entity.extent()?, self.schema.types.binary_search(&entity.kind).ok()?));
            let (entities, parts) = (document.entities.iter().filter_map(entity).collect(), [tags, properties, pairs]);
            self.notes.push(Lesson { entities, sizes: parts.each_ref().map(Vec::len) });
            self.bytes.extend(parts.iter().flatten().map(|probability| (probability.sqrt() * 255.0).round() as u8));
        }
        Ok(self)
    }

    /// Writes them to a file.
    pub fn save(&self, path: &Path) -> Result<()> {
        let json = serde_json::to_vec(self).map_err(|error| tlink_pipeline::Error::damaged(path, error))?;
        let tensor = |name: &str, bytes: &[u8]| Tensor::new(bytes, &Device::Cpu).map(|bytes| (name.to_owned(), bytes));
        if let Some(folder) = path.parent() {
            fs::create_dir_all(folder).map_err(tlink_pipeline::Error::file(folder))?;
        }
        Ok(save_tensors(path, [tensor(DESCRIPTION, &json)?, tensor(PROBABILITIES, &self.bytes)?])?)
    }

    /// Reads what [`save`](Self::save) wrote.
    pub fn read(path: &Path) -> Result<Self> {
        let damaged = |why: &dyn fmt::Display| tlink_pipeline::Error::damaged(path, format_args!("{why}; delete it"));
        let tensors = load_tensors(path, &Device::Cpu)?;
        let bytes = |name| tensors.get(name).and_then(|bytes| bytes.to_vec1::<u8>().ok()).unwrap_or_default();
        let mut lessons: Self = serde_json::from_slice(&bytes(DESCRIPTION)).map_err(|error| damaged(&error))?;
        lessons.bytes = bytes(PROBABILITIES);
        let sizes = lessons.notes.iter().flat_map(|lesson| lesson.sizes);
        let mut types = lessons.notes.iter().flat_map(|lesson| &lesson.entities).map(|entity| entity.1);
        if sizes.fold(0, usize::saturating_add) != lessons.bytes.len() || types.any(|i| i >= lessons.schema.types.len())
        {
            return Err(damaged(&"its parts do not fit").into());
        }
        Ok(lessons)
    }

    /// Each note with the teachers' entities, and their probabilities.
    pub(crate) fn documents(&self, unlabeled: &Unlabeled) -> Result<Vec<(Document, Probabilities)>> {
        if self.checksum != checksum(unlabeled.originals()) {
            return Err(Error::Teacher("its labels are for other notes".into()));
        }
        let mut rest = self.bytes.iter().map(|&byte| (f32::from(byte) / 255.0).powi(2));
        let each = self.notes.iter().zip(unlabeled.longest(self.words)).map(|(lesson, text)| {
            let mut document = Document::new("", text);
            let entity = |&(span, kind): &(Span, usize)| Entity::new("", &self.schema.types[kind], [span]);
            document.entities = lesson.entities.iter().map(entity).collect();
            let [tags, properties, pairs] = lesson.sizes.map(|size| rest.by_ref().take(size).collect());
            (document, Probabilities { tags, properties, pairs })
        });
        Ok(each.collect())
    }

    pub(crate) fn fingerprint(&self, fingerprint: Fingerprint) -> Fingerprint {
        fingerprint.json(self).bytes(&self.bytes)
    }
}

impl fmt::Debug for Lessons {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Lessons").field("notes", &self.notes.len()).finish_non_exhaustive()
    }
}

fn checksum(texts: &[String]) -> String {
    Fingerprint::default().json(&texts).hex()
}
