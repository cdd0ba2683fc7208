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
    /// The invented notes that only the student reads.
    pub more: Vec<Document>,
    /// What the teacher labels.
    pub unlabeled: Unlabeled,
    pub unlabeled_checksum: String,
}

/// The real notes, by what `data/labels` has of them.
#[derive(Default)]
pub struct Notes {
    pub train: Vec<Document>,
    /// No stage sees these.
    pub test: Vec<Document>,
    pub rest: Vec<Document>,
}

pub fn labelled_notes(data: &Path) -> Result<Notes> {
    let mut notes = Notes::default();
    for set in NOTES {
        let labels = |part| marks::table(&crate::root().join(format!("data/labels/{set}.{part}.tsv")));
        let (train, test) = (labels("train")?, labels("test")?);
        for note in tlink::read(data.join(format!("notes/{set}.jsonl")))? {
            match (train.get(&note.id), test.get(&note.id)) {
                (_, Some(marks)) => notes.test.push(marks::annotate(note, marks)?),
                (Some(marks), None) => notes.train.push(marks::annotate(dated(note), marks)?),
                (None, None) => notes.rest.push(note),
            }
        }
    }
    // The sets repeat some notes under other ids.
    let is_unseen =
        |note: &Document| notes.test.iter().all(|test| !test.text.split_whitespace().eq(note.text.split_whitespace()));
    [&mut notes.train, &mut notes.rest].into_iter().for_each(|part| part.retain(is_unseen));
    Ok(notes)
}

/// The notes have no dates, and without one "two days ago" could anchor nothing.
fn dated(mut note: Document) -> Document {
    note.date.get_or_insert_with(|| "2021-06-15".into());
    note
}

impl Material {
    /// Of the unlabelled VAERS narratives, it takes about so many `words`, so that they do not drown the rest.
    pub fn read(data: &Path, words: usize) -> Result<Self> {
        let own = crate::root().join("data");
        let Notes { train: notes, rest: mut texts, .. } = labelled_notes(data)?;
        let maccrobat = tlink::read(data.join("maccrobat/train"))?;
        let [invented, more] = ["invented", "invented/more"].map(|folder| marks::invented(&own.join(folder)));
        let (invented, more) = (invented?, more?);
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
            names: names::notes(&own.join("names"), &[&invented[..], &more, &notes].concat())?,
            unlabeled_checksum: checksum(&texts),
            maccrobat,
            notes,
            invented,
            more,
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
            ("invented", if is_teacher { &[] } else { &self.more }),
            ("names", if is_teacher { &[] } else { &self.names }),
        ];
        let mut corpora = Corpora::default();
        all.into_iter().for_each(|(name, documents)| corpora.add(recipe, name, documents.into()));
        corpora
    }
}
