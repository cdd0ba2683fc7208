//! Corpora from files.

use std::path::Path;

use regex::{Regex, RegexBuilder};
use tlink_document::Document;
use tlink_formats::{Parsed, ReadOptions, Result};

use crate::{ModelError, Recipe, Unlabeled};

/// Every document of a corpus, in any format. Broken annotations are passed over, with a `tracing` warning, and so are
/// bare notes that lie among annotated ones.
pub fn read(path: impl AsRef<Path>) -> Result<Vec<Document>> {
    read_with(path.as_ref(), &ReadOptions::corpus())
}

pub(crate) fn read_with(path: &Path, options: &ReadOptions) -> Result<Vec<Document>> {
    stream(path, options)?.map(|parsed| Ok(parsed?.document)).collect()
}

/// Refuses a document that a program built, if a span lies outside its text, an id is repeated or a link has no entity.
pub fn validate(document: &Document) -> crate::Result<()> {
    let fault = tlink_formats::internal::fault(document, false);
    fault.map_or(Ok(()), |fault| Err(crate::Error::data(format_args!("document {:?}: {fault}", document.id))))
}

/// The documents under a path, one document at a time, each with its file and its findings.
pub fn stream(path: &Path, options: &ReadOptions) -> Result<impl Iterator<Item = Result<Parsed>> + Send + use<>> {
    let reader = tlink_formats::read(path, options)?;
    reader.findings().iter().for_each(|finding| tracing::warn!("{finding}"));
    Ok(reader.inspect(|parsed| {
        if let Ok(parsed) = parsed {
            tracing::debug!("read {}", parsed.place());
            parsed.findings.iter().for_each(|finding| tracing::warn!("{finding}"));
        }
    }))
}

/// Which notes of an archive to take as unlabelled text. The default takes all.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    terms: Vec<(Regex, usize)>,
    limit: Option<usize>,
}

impl Selection {
    /// Takes only notes that have `term` at least `times` times, as whole words in any letter case.
    ///
    /// # Panics
    /// If `term` is many thousands of characters long.
    pub fn mentioning(mut self, term: &str, times: usize) -> Self {
        let pattern = format!(r"\b{{start-half}}{}\b{{end-half}}", regex::escape(term.trim()));
        self.terms
            .push((RegexBuilder::new(&pattern).case_insensitive(true).build().expect("the term is escaped"), times));
        self
    }

    /// Stops reading after this many notes.
    pub fn first(self, notes: usize) -> Self {
        Self { limit: Some(notes), ..self }
    }

    fn accepts(&self, text: &str) -> bool {
        self.terms.iter().all(|(term, times)| term.find_iter(text).take(*times).count() == *times)
    }
}

/// Adds the text and the patient of the selected notes under `path` to `unlabeled`, and returns their number.
/// The notes that are passed over cost no memory.
pub fn read_unlabeled(
    path: &Path,
    options: &ReadOptions,
    selection: &Selection,
    unlabeled: &mut Unlabeled,
) -> Result<usize> {
    let notes = stream(path, options)?.filter_map(|parsed| match parsed {
        Err(unread @ tlink_formats::Error::Unread { .. }) => {
            tracing::warn!("{unread}; it was passed over");
            None
        }
        parsed => Some(parsed.map(|parsed| parsed.document)),
    });
    let selected =
        notes.filter(|note: &Result<Document>| note.as_ref().map_or(true, |note| selection.accepts(&note.text)));
    let (mut selected, before) = (selected.take(selection.limit.unwrap_or(usize::MAX)).fuse(), unlabeled.notes());
    loop {
        let notes = selected.by_ref().take(256).collect::<Result<Vec<_>>>()?;
        if notes.is_empty() {
            return Ok(unlabeled.notes() - before);
        }
        unlabeled.extend_notes(&notes);
    }
}

/// The recipe that `tlink train` uses when none is named: `one-pass` if the corpus has TLINKs, or else `relations`.
pub fn default_recipe<'a>(documents: impl IntoIterator<Item = &'a Document>) -> Result<Recipe, ModelError> {
    let temporal = Recipe::load("one-pass")?;
    let mut links = documents.into_iter().flat_map(|document| &document.relations);
    if links.any(|link| link.kind == temporal.task.kind) { Ok(temporal) } else { Recipe::load("relations") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn terms_count_as_whole_words_in_any_case() {
        let selection = Selection::default().mentioning("colon", 2).mentioning("c++", 1);
        assert!(selection.accepts("Colon, COLON. c++ here"));
        assert!(!selection.accepts("colon colonoscopy semicolon c++"));
        assert!(!selection.accepts("colon colon"));
    }
}
