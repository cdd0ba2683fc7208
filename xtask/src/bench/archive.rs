//! The whole of `extract --to csv` on one core, beside medspaCy, on notes of three lengths.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Result, ensure};
use cpu_time::ProcessTime;
use serde_json::{Map, Value, json};
use tlink::bulk::{Job, Output};
use tlink::train::Workload;
use tlink::{Document, Model};

use super::peer::{self, Turns};

const LENGTHS: [usize; 3] = [50, 500, 5000];
/// The words of a turn, which take medspaCy a few seconds.
const WORDS: usize = 20_000;
/// tlink's file has the notes this many times, so that opening the model weighs as little as it does on an archive.
const COPIES: usize = 15;

pub struct Archive<'a> {
    pub notes: &'a [Document],
    pub model: &'a Model,
    /// The model's folder, unless it is the ready-made one.
    pub folder: Option<PathBuf>,
    /// The Python that should have medspaCy.
    pub python: &'a Path,
    pub rounds: u8,
}

impl Archive<'_> {
    /// Adds its figures to `figures`, and gives `say` each line of its table.
    pub fn run(&self, figures: &mut Map<String, Value>, say: impl Fn(String)) -> Result<()> {
        let found = Command::new(self.python).args(["-c", "import medspacy"]).stderr(Stdio::null()).status();
        let has_peer = found.is_ok_and(|status| status.success());
        if !has_peer {
            tracing::warn!("no ratio: `{} -m pip install medspacy`, or give --medspacy", self.python.display());
        }
        let (pool, work) = (rayon::ThreadPoolBuilder::new().num_threads(1).build()?, tempfile::tempdir()?);
        let (instructions, start) = (Workload::int8_peak(0).0, ProcessTime::now());
        let peak = Workload::int8_peak(300_000).1 as f64 / start.elapsed().as_secs_f64();
        say(format!(
            "\nextract --to csv, in words a CPU second. The peak is {:.0} GOP/s, with {instructions}.",
            peak / 1e9
        ));
        say(format!("{:<13} {:>5} {:>8}  medspaCy   ratio (lowest, highest)", "words a note", "peak", "tlink"));
        for length in LENGTHS {
            let (notes, mut turns) = (recut(self.notes, length)?, Turns::default());
            let mut job = Job::new(work.path().join("notes.jsonl"), work.path().join("events.csv"));
            (job.setup.model, job.writing.force) = (self.folder.clone(), true);
            let line = |number: usize| {
                let note = &notes[number % notes.len()];
                json!({"id": number.to_string(), "date": note.date, "text": note.text}).to_string() + "\n"
            };
            fs::write(&job.path, String::from_iter((0..COPIES * notes.len()).map(line)))?;
            let texts = Vec::from_iter(notes.iter().map(|note| note.text.as_str()));
            for _ in 0..if has_peer { self.rounds } else { 1 } {
                let (start, silence) = (ProcessTime::now(), tracing::subscriber::NoSubscriber::new());
                pool.install(|| {
                    tracing::subscriber::with_default(silence, || job.extract(&Output::default(), &mut ()))
                })?;
                turns.ours.push((COPIES * WORDS) as f64 / start.elapsed().as_secs_f64());
                if has_peer {
                    turns.theirs.push(peer::rate(self.python, "medspacy_speed.py", &[], &texts, "medspacy")?);
                }
            }
            let (rate, mut columns) = (turns.our_rate(), String::new());
            let share = self.operations(&notes)? as f64 / WORDS as f64 * rate / peak;
            figures.insert(format!("notes_{length}"), json!(rate));
            figures.insert(format!("notes_{length}_share_of_peak"), json!(share));
            if let Some((theirs, ratio, text)) = turns.comparison() {
                figures.insert(format!("notes_{length}_medspacy"), json!(theirs));
                figures.insert(format!("notes_{length}_ratio"), json!(ratio));
                columns = text;
            }
            say(format!("{length:<13} {:>4.0}% {rate:>8.0}{columns}", 100.0 * share));
        }
        Ok(())
    }

    /// The multiplications and additions that the model's LSTMs make of these notes.
    fn operations(&self, notes: &[Document]) -> Result<usize> {
        let lstms = self.model.parameters().iter().filter(|(name, _)| name.starts_with("lstm."));
        let (weights, mut tokens) = (lstms.map(|(_, weight)| weight.elem_count()).sum::<usize>(), 0);
        for note in notes {
            let prepared = self.model.features().prepare(note, self.model.recipe().note(note))?;
            tokens += prepared.lengths.iter().sum::<u32>() as usize;
        }
        Ok(2 * weights * tokens)
    }
}

/// The first [`WORDS`] words of the notes, repeated if there are fewer, as notes of `length` words each.
fn recut(notes: &[Document], length: usize) -> Result<Vec<Document>> {
    ensure!(notes.iter().any(|note| !note.text.trim().is_empty()), "the notes have no words");
    let (mut cut, mut words) = (Vec::<Document>::new(), 0);
    for note in notes.iter().cycle() {
        for piece in note.text.split_inclusive(char::is_whitespace).chain(["\n\n"]) {
            let is_word = !piece.trim().is_empty();
            if is_word && words == WORDS {
                return Ok(cut);
            } else if is_word && words % length == 0 {
                cut.push(Document::default());
                cut[words / length].date.clone_from(&note.date);
            }
            words += usize::from(is_word);
            cut.last_mut().into_iter().for_each(|last| last.text += piece);
        }
    }
    Ok(cut)
}

#[test]
fn notes_are_cut_to_one_length_with_their_lines() {
    let notes = recut(&[Document::new("a", " one two\nthree")], 50).unwrap();
    assert_eq!(notes.len(), WORDS / 50);
    assert!(notes.iter().all(|note| note.text.split_whitespace().count() == 50));
    assert!(notes[0].text.starts_with("one two\nthree\n\n one"));
    assert!(recut(&[Document::new("a", " ")], 50).is_err());
}
