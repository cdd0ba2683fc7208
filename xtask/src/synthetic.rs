//! Made-up text under THYME's real annotations, and a made-up MIMIC, to try that path at full size.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;
use rand::distr::Distribution;
use rand::distr::weighted::WeightedIndex;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use tlink::Document;

use crate::reproduce::corpus::thyme;

const VOCABULARY: usize = 20_000;
const LONGEST_WORD: usize = 12;
const SUMMARY_CHARACTERS: usize = 10_000;
const OTHER_NOTE_CHARACTERS: usize = 1_800;
const MIMIC_HEADER: &str =
    "ROW_ID,SUBJECT_ID,HADM_ID,CHARTDATE,CHARTTIME,STORETIME,CATEGORY,DESCRIPTION,CGID,ISERROR,TEXT";

/// Lays made-up text under THYME's annotations. Scores on it mean nothing.
#[derive(Args)]
pub struct SyntheticThyme {
    /// THYME's annotations, with Dev in it
    #[arg(long, value_name = "DIR")]
    data: PathBuf,
    /// A new folder for Train, Dev, Test and NOTEEVENTS.csv
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The copies of Dev that make up Train
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = clap::value_parser!(u16).range(1..))]
    copies: u16,
    /// The size of NOTEEVENTS.csv
    #[arg(long, value_name = "N", default_value_t = 1000)]
    csv_megabytes: u16,
}

impl SyntheticThyme {
    pub fn run(self) -> Result<()> {
        let out: PathBuf = self.out.components().collect();
        let (partial, mut prose) = (out.with_added_extension("partial"), Prose::new());
        ensure!(!out.exists(), "{} exists", out.display());
        let notes = tlink::stream(&self.data.join("Dev"), &thyme::options())?.collect::<Result<Vec<_>, _>>()?;
        for (part, copies) in [("Train", self.copies), ("Dev", 1), ("Test", 1)] {
            for (copy, note) in (1..=copies).flat_map(|copy| notes.iter().map(move |note| (copy, note))) {
                let name = format!("{}_{part}{copy}", note.document.id);
                let folder = partial.join(part).join(&name);
                copy_annotations(&note.path, &note.document.id, &folder, &name)
                    .and_then(|()| fs::write(folder.join(&name), prose.under(&note.document)))
                    .with_context(|| folder.display().to_string())?;
            }
        }
        let csv = partial.join("NOTEEVENTS.csv");
        write_mimic(&csv, usize::from(self.csv_megabytes) * 1_000_000, &mut prose)
            .with_context(|| csv.display().to_string())?;
        fs::rename(&partial, &out).with_context(|| out.display().to_string())
    }
}

/// Copies all of a document's annotation files, of any schema, under a new name.
fn copy_annotations(file: &Path, id: &str, folder: &Path, name: &str) -> std::io::Result<()> {
    fs::create_dir_all(folder)?;
    for entry in file.with_file_name("").read_dir()? {
        let entry = entry?;
        let rest = entry.file_name().to_str().and_then(|own| own.strip_prefix(id)).map(String::from);
        if let Some(rest) = rest.filter(|rest| rest.starts_with('.') && rest.ends_with(".xml")) {
            fs::write(folder.join(format!("{name}{rest}")), fs::read(entry.path())?)?;
        }
    }
    Ok(())
}

/// The summaries that the paper would choose are spread evenly, so that a reader must go through the whole file.
fn write_mimic(path: &Path, bytes: usize, prose: &mut Prose) -> Result<()> {
    let mut table = csv::Writer::from_path(path)?;
    table.write_record(MIMIC_HEADER.split(','))?;
    let others = Vec::from_iter((0..200).map(|_| prose.sentences(OTHER_NOTE_CHARACTERS)));
    let (mut row, mut written, mut chosen) = (0, 0, 0);
    while written < bytes {
        row += 1;
        let (category, text) = if written >= chosen * (bytes / thyme::SUMMARIES) {
            chosen += 1;
            ("Discharge summary", format!("Colon cancer.\n{}\n\"colon\", CANCER", prose.sentences(SUMMARY_CHARACTERS)))
        } else if row % 30 == 0 {
            ("Discharge summary", format!("Colon cancer.\n{}", others[row % others.len()]))
        } else {
            ("Nursing", format!("Colon cancer, colon cancer.\n{}", others[row % others.len()]))
        };
        let (id, patient) = (row.to_string(), (row / 40).to_string());
        let cells = [&id, &patient, &patient, "2150-01-31", "", "", category, "Report", "", "", &text];
        written += cells.iter().map(|cell| cell.len() + 1).sum::<usize>();
        table.write_record(cells)?;
    }
    Ok(table.flush()?)
}

/// Random words whose frequencies follow Zipf's law.
struct Prose {
    rng: ChaCha8Rng,
    words: Vec<String>,
    frequencies: WeightedIndex<f64>,
}

impl Prose {
    fn new() -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        let word = |rank: usize| {
            let lengths = if rank < 100 { 1..=4 } else { 4..=LONGEST_WORD };
            (0..rng.random_range(lengths)).map(|_| rng.random_range('a'..='z')).collect()
        };
        let words = (0..VOCABULARY).map(word).collect();
        let frequencies =
            WeightedIndex::new((1..=VOCABULARY).map(|rank| 1.0 / rank as f64)).expect("they are positive");
        Self { rng, words, frequencies }
    }

    /// A text in which each of the document's spans starts and ends with a token.
    fn under(&mut self, document: &Document) -> String {
        // How the number of spans that cover the text changes at each offset.
        let mut changes = BTreeMap::<usize, isize>::new();
        for span in document.entities.iter().flat_map(|entity| &entity.spans) {
            *changes.entry(span.begin).or_default() += 1;
            *changes.entry(span.end).or_default() -= 1;
        }
        let (mut text, mut depth) = (String::new(), 0);
        for (offset, change) in changes {
            let length = offset - text.len();
            text += &match (depth > 0, length) {
                (_, 0) => String::new(),
                // Another span goes on from here, and only punctuation can end a token without a space.
                (true, _) if depth + change > 0 => self.words(length - 1, &[" "]) + "/",
                (true, _) => self.words(length, &[" "]),
                (false, 1) => " ".into(),
                (false, _) => format!(" {} ", self.sentences(length - 2)),
            };
            depth += change;
        }
        let section = self.sentences(200);
        text + &format!(".\n[start section id=\"20104\"]\n{section}\n[end section id=\"20104\"]\n")
    }

    fn sentences(&mut self, length: usize) -> String {
        let mut separators = [" "; 30];
        separators[..4].copy_from_slice(&[", ", ", ", ". ", ".\n"]);
        self.words(length, &separators)
    }

    /// Exactly `length` characters that start and end with a word.
    fn words(&mut self, length: usize, separators: &[&str]) -> String {
        let mut text = String::new();
        while text.len() < length {
            let word = &self.words[self.frequencies.sample(&mut self.rng)];
            let (separator, left) = (separators[self.rng.random_range(0..separators.len())], length - text.len());
            if word.len() == left {
                text += word;
            } else if left > LONGEST_WORD && word.len() + separator.len() < left {
                text.extend([word, separator]);
            }
        }
        text
    }
}

#[cfg(test)]
mod tests {
    use tlink::{Entity, Span, Unlabeled};

    use super::*;

    #[test]
    fn spans_start_and_end_with_tokens() {
        let spans = [(0, 7), (8, 9), (11, 40), (20, 25), (40, 44), (300, 304)];
        let mut document = Document::default();
        document.entities = spans.map(|(begin, end)| Entity::new("e", "EVENT", [Span::new(begin, end)])).into();
        let text = Prose::new().under(&document).into_bytes();
        let in_word = |offset: usize| offset > 0 && text[offset - 1..=offset].iter().all(u8::is_ascii_alphabetic);
        for (begin, end) in spans {
            assert!(!in_word(begin) && !in_word(end) && text[begin] != b' ' && text[end - 1] != b' ', "{begin}");
        }
    }

    #[test]
    fn the_table_reads_as_mimic() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("NOTEEVENTS.csv");
        write_mimic(&path, 100_000, &mut Prose::new()).unwrap();
        assert_eq!(thyme::read_mimic(&path, &mut Unlabeled::default()).unwrap(), 10);
    }
}
