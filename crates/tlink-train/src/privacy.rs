//! The rule that keeps names out of a vocabulary: `input.min_patients`.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use tlink_candidates::Note;
use tlink_document::Document;
use tlink_pipeline::Recipe;
use tlink_text::{TokenSpan, normalize};

use crate::unlabeled::Source;
use crate::{Result, Unlabeled};

/// The patients that a word needs, unless the rule is off or a pretrained encoder brings the vocabulary.
pub(crate) fn min_patients(recipe: &Recipe) -> Option<u32> {
    (recipe.input.min_patients > 1 && recipe.encoder.model.is_empty()).then_some(recipe.input.min_patients)
}

/// A recipe as the checksums of checkpoints have it. Where the rule does nothing its key is left out, so that the
/// checkpoints of a release without the key are still found.
pub(crate) fn recipe_for_checksum(recipe: &Recipe) -> Result<String> {
    let toml = recipe.to_toml()?;
    Ok(match min_patients(recipe) {
        Some(_) => toml,
        None => toml.replacen(&format!("\nmin_patients = {}\n", recipe.input.min_patients), "\n", 1),
    })
}

/// The normalised words that lie in the documents' entities. The gaps of a discontinuous entity are outside it.
pub(crate) fn annotated_words(documents: &[Document], notes: &[Note]) -> HashSet<String> {
    let mut words = HashSet::new();
    for (document, note) in documents.iter().zip(notes) {
        let spans = document.entities.iter().flat_map(|entity| &entity.spans);
        for TokenSpan { begin, end } in spans.filter_map(|&span| TokenSpan::covering(note.tokens(), span)) {
            words.extend(note.tokens()[begin..end].iter().map(|token| normalize(token.text(&document.text))));
        }
    }
    words
}

/// The normalised words that a vocabulary may hold.
///
/// A word is safe if the notes of `least` named patients have it. Notes that name nobody can make up the number, but
/// they may all be about one patient, so the word must then also be `annotated` or occur somewhere without a capital.
pub(crate) fn shared_words(texts: [&Unlabeled; 2], annotated: HashSet<String>, least: u32) -> HashSet<String> {
    let mut unlike_names = annotated;
    let spellings = texts.into_iter().flat_map(Unlabeled::spellings).map(|(spelling, _)| spelling);
    unlike_names.extend(spellings.filter(|spelling| !spelling.contains(char::is_uppercase)).map(normalize));

    let mut numbers: HashMap<String, u32> = HashMap::new();
    let tables = texts.map(|text| {
        text.table(|spelling| {
            let next = numbers.len() as u32;
            *numbers.entry(normalize(spelling)).or_insert(next)
        })
    });
    let tallies = count(texts, &tables, numbers.len());
    let shared = numbers.into_iter().filter(|(word, number)| {
        let Tally { patients, unnamed, .. } = tallies[*number as usize];
        patients >= least || (patients + unnamed >= least && unlike_names.contains(word))
    });
    shared.map(|(word, _)| word).collect()
}

/// Whose notes have a word.
#[derive(Clone, Copy, Default)]
struct Tally {
    patients: u32,
    /// The notes that name no patient.
    unnamed: u32,
    /// The patient or unnamed note that was counted last, from 1.
    last: usize,
}

/// A tally for each of so many words. `tables` give the word of each spelling in `texts`.
fn count(texts: [&Unlabeled; 2], tables: &[Vec<u32>; 2], words: usize) -> Vec<Tally> {
    let mut notes: Vec<(&Source, &[u32], &[u32])> = Vec::new();
    for (text, table) in texts.into_iter().zip(tables) {
        notes.extend(text.sources().map(|(source, spellings)| (source, spellings, table.as_slice())));
    }
    // With each patient's notes together, a word needs no list of its patients. Unnamed notes come last.
    notes.sort_by_key(|&(source, ..)| Reverse(source.patient.as_deref()));
    let groups = notes.chunk_by(|a, b| a.0.patient.is_some() && a.0.patient == b.0.patient);

    let (mut tallies, mut seen) = (vec![Tally::default(); words], HashSet::new());
    for (index, group) in groups.enumerate() {
        for &(source, spellings, table) in group {
            let (named, new) = (source.patient.is_some(), seen.insert(source.digest));
            // An archive often holds the annotated notes too, and a copy is not a second note.
            if !named && !new {
                continue;
            }
            for &spelling in spellings {
                let tally = &mut tallies[table[spelling as usize] as usize];
                if tally.last != index + 1 {
                    tally.last = index + 1;
                    tally.patients += u32::from(named);
                    tally.unnamed += u32::from(!named);
                }
            }
        }
    }
    tallies
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_rule_that_applies_enters_the_checksum() {
        let cases = [("input.min_patients=0", false), ("input.min_patients=1", false), ("input.min_patients=2", true)];
        for (setting, applies) in cases {
            let mut recipe = Recipe::load("one-pass").unwrap();
            recipe.set(setting).unwrap();
            let text = recipe_for_checksum(&recipe).unwrap();
            assert_eq!(text.contains("min_patients"), applies, "{setting}");
            assert_eq!(text.contains("\nmin_count = 2\nvectors = \"\"\n"), !applies, "{setting}");
        }
        assert!(!recipe_for_checksum(&Recipe::load("transformer").unwrap()).unwrap().contains("min_patients"));
    }
}
