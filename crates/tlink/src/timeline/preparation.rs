//! What is done to each note on its way to a timeline.

use serde::{Deserialize, Serialize};
use tlink_document::clinical::{
    CODE, CONCEPT, CONCEPT_ID, DocTimeRel, EntityType, Modality, Polarity, Property, Section, Subject, VALUE,
};

use super::{Options, To};
use crate::bulk::notes::Rendered;
use crate::{Document, Error, EventRow, Extractor, Result, Setup};

/// The properties that `--cues` or `--date-order` can change.
const JUDGED: [&str; 6] = [VALUE, DocTimeRel::NAME, Polarity::NAME, Modality::NAME, Subject::NAME, Section::NAME];

pub struct Preparation {
    pub extractor: Extractor,
    pub options: Options,
    pub to: To,
    pub has_terms: bool,
    /// The built-in rules, if the user's differ from them.
    built_in: Option<Extractor>,
}

/// The first line of a note's result.
#[derive(Serialize, Deserialize)]
pub struct Head {
    pub patient: Option<String>,
    pub note: String,
    pub is_raw: bool,
    /// A cell for each column that the options keep.
    pub kept: Vec<String>,
}

impl Head {
    /// The patient, or the id of a note that names none.
    pub fn subject(&self) -> &str {
        self.patient.as_ref().unwrap_or(&self.note)
    }
}

/// A result's head and its body, unless its note was not chosen.
pub fn split(result: &[u8]) -> Result<Option<(Head, &[u8])>> {
    let Some(end) = result.iter().position(|&byte| byte == b'\n') else { return Ok(None) };
    Ok(Some((serde_json::from_slice(&result[..end]).map_err(Error::data)?, &result[end + 1..])))
}

impl Preparation {
    pub fn new(setup: &Setup, options: &Options, to: To) -> Result<Self> {
        let built_in = (!setup.cues.is_empty() || setup.date_order.is_some())
            .then(|| setup.date.into_iter().fold(Extractor::new(None), Extractor::date));
        let has_terms = setup.terms.is_some() || !setup.term_pairs.is_empty();
        Ok(Self { extractor: setup.extractor()?, options: options.clone(), to, has_terms, built_in })
    }

    /// The body of the result is the note for a page, and otherwise the rows of its events that have a concept or a name.
    pub fn apply(&self, note: Document) -> Result<Rendered> {
        if !self.options.chooses(note.patient()) {
            return Ok(Rendered::default());
        }
        let is_raw = is_raw(&note);
        let kept = self.options.keep.iter().map(|name| note.kept.get(name).cloned().unwrap_or_default()).collect();
        let head = Head { patient: note.patient().map(String::from), note: note.id.clone(), is_raw, kept };
        let head = serde_json::to_string(&head).map_err(Error::data)? + "\n";
        if !is_raw {
            self.check_rules_apply(&note)?;
        }
        let (note, mut bytes) = (self.extractor.prepare(note, self.to != To::Html)?, head.into_bytes());
        let written = match self.to {
            To::Html => serde_json::to_writer(&mut bytes, &note),
            _ => serde_json::to_writer(&mut bytes, &self.extractor.named_events(&note)),
        };
        written.map(|()| Rendered::new(&note, bytes)).map_err(Error::data)
    }

    /// Refuses cues or an order of dates that would change a value that the note has, since its own values stay.
    fn check_rules_apply(&self, note: &Document) -> Result<()> {
        let Some(built_in) = &self.built_in else { return Ok(()) };
        let mut bare = note.clone();
        // The reader has given it the order that the flag names.
        bare.date_order = None;
        let judged = bare.entities.iter_mut().filter(|entity| !entity.is(EntityType::DocTime));
        judged.for_each(|entity| JUDGED.iter().for_each(|name| entity.properties.remove(name)));
        let (wanted, usual) = (self.extractor.complete(bare.clone()), built_in.complete(bare));
        for ((own, wanted), usual) in note.entities.iter().zip(&wanted.entities).zip(&usual.entities) {
            for name in JUDGED {
                let [own, wanted, usual] = [own, wanted, usual].map(|entity| entity.properties.stated(name).next());
                if own.is_some() && own != wanted && wanted != usual {
                    return Err(Error::usage(format_args!(
                        "the notes are annotated already and keep their {name}, which --cues or --date-order would change: \
                         give that flag to extract, or give the raw notes here"
                    )));
                }
            }
        }
        Ok(())
    }
}

fn is_raw(note: &Document) -> bool {
    note.entities.iter().all(|entity| entity.is(EntityType::DocTime))
}

impl Extractor {
    /// The rows that a note adds to [`Episodes`](crate::Episodes) in `tlink timeline`. A raw note is extracted, and any other completed.
    pub fn episode_events(&self, note: Document) -> Result<Vec<EventRow>> {
        Ok(self.named_events(&self.prepare(note, true)?))
    }

    pub(crate) fn prepare(&self, mut note: Document, for_table: bool) -> Result<Document> {
        if is_raw(&note) {
            // The model is most of the work, and with terms only their mentions can reach a table.
            return Ok(self.extract_unless(note, self.has_terms() && for_table)?);
        }
        // These terms take the place of any with which it was extracted.
        for entity in note.entities.iter_mut().filter(|_| self.has_terms()) {
            [CONCEPT, CODE, CONCEPT_ID].into_iter().for_each(|name| entity.properties.remove(name));
        }
        Ok(self.complete(note))
    }

    pub(crate) fn named_events(&self, note: &Document) -> Vec<EventRow> {
        let is_named = |event: &EventRow| event.concept.is_some() || event.name.is_some() && !self.has_terms();
        crate::events(note).into_iter().filter(is_named).collect()
    }
}
