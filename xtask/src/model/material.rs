//! The documents that the ready-made model learns from, and those that score it.

use std::path::Path;

use anyhow::Result;
use tlink::train::{Corpora, checksum};
use tlink::{Document, Recipe, Unlabeled};

use super::{marks, names, vaers};

/// The sets of real notes, of which `data/labels` labels a part.
const NOTES: [&str; 3] = ["aci-bench", "mts-dialog", "primock57"];
/// The annotated VAERS reports from which the teacher learns, and those from which the student learns more than dates.
const VAERS_FOR_TEACHER: usize = 40;
const VAERS_FOR_NAMES: usize = 200;

/// Each corpus by its name in the recipes.
pub struct Material {
    pub maccrobat: Vec<Document>,
    pub vaers: Vec<Document>,
    pub sample: Vec<Document>,
    pub notes: Vec<Document>,
    pub invented: Vec<Document>,
    pub names: Vec<Document>,
    /// The model-labelled notes that no stage sees.
    pub test_notes: Vec<Document>,
    /// What the teacher labels.
    pub unlabeled: Unlabeled,
    pub unlabeled_checksum: String,
}

impl Material {
    /// Of the unlabelled VAERS narratives, it takes about so many `words`, so that they do not drown the rest.
    pub fn read(data: &Path, words: usize) -> Result<Self> {
        let own = crate::root().join("data");
        let (mut notes, mut test_notes, mut texts) = (Vec::new(), Vec::new(), Vec::new());
        for set in NOTES {
            let labels = |part| marks::table(&own.join(format!("labels/{set}.{part}.tsv")));
            let (train, test) = (labels("train")?, labels("test")?);
            for note in tlink::read(data.join(format!("notes/{set}.jsonl")))? {
                match (train.get(&note.id), test.get(&note.id)) {
                    (_, Some(marks)) => test_notes.push(marks::annotate(note, marks)?),
                    (Some(marks), None) => notes.push(marks::annotate(note, marks)?),
                    (None, None) => texts.push(note),
                }
            }
        }
        // The sets repeat some notes under other ids.
        let is_unseen = |note: &Document| {
            test_notes.iter().all(|test| !test.text.split_whitespace().eq(note.text.split_whitespace()))
        };
        [&mut notes, &mut texts].into_iter().for_each(|part| part.retain(is_unseen));

        let (maccrobat, invented) =
            (tlink::read(data.join("maccrobat/train"))?, marks::invented(&own.join("invented"))?);
        let mut taken = 0;
        texts.extend(tlink::read(data.join("notes/vaers-2003-2006.jsonl"))?.into_iter().take_while(|note| {
            taken += note.text.split_whitespace().count();
            taken <= words
        }));
        // The teacher gives these the head words and the links that they lack.
        texts.extend(maccrobat.iter().chain(&invented).map(|note| Document::new(&note.id, &note.text)));
        let mut unlabeled = Unlabeled::default();
        unlabeled.extend(&Vec::from_iter(texts.iter().map(|note| &note.text)));
        Ok(Self {
            vaers: vaers::read(&data.join("vaers/train"))?.iter().map(vaers::Report::document).collect(),
            sample: tlink::read(own.join("sample/train"))?,
            names: names::notes(&own.join("names"), &[&invented[..], &notes].concat())?,
            unlabeled_checksum: checksum(&texts),
            maccrobat,
            notes,
            invented,
            test_notes,
            unlabeled,
        })
    }

    /// The recipe's corpora. A pretrained encoder is slow and knows most names, so it reads less.
    pub fn corpora(&self, recipe: &Recipe) -> Corpora {
        let is_teacher = !recipe.encoder.model.is_empty();
        let taken = if is_teacher { VAERS_FOR_TEACHER } else { VAERS_FOR_NAMES }.min(self.vaers.len());
        let (vaers, more) = self.vaers.split_at(taken);
        let all = [
            ("maccrobat", &self.maccrobat[..]),
            ("vaers", vaers),
            ("vaers-dates", if is_teacher { &[] } else { more }),
            ("sample", &self.sample),
            ("notes", &self.notes),
            ("invented", &self.invented),
            ("names", if is_teacher { &[] } else { &self.names }),
        ];
        let mut corpora = Corpora::default();
        all.into_iter().for_each(|(name, documents)| corpora.add(recipe, name, documents.into()));
        corpora
    }
}
