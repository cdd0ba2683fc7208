//! What a run has done so far, so that it can go on after it is killed.
//!
//! Each note's result is added to one file, and an entry for it to another. A later run takes up the results for as
//! long as its notes are the same ones and the results are intact, and drops the rest. So it needs no more than one
//! pass over its input, and nothing has to reach the disk in any order.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::path::Path;

use flate2::Crc;
use sha2::{Digest, Sha256};

use crate::Document;

/// The SHA-256 of a note, or of all else that its result depends on.
pub type Fingerprint = [u8; 32];

/// The note's fingerprint, the length of its result, its assumed dates, and the CRC of those and the result.
const ENTRY_BYTES: usize = size_of::<Fingerprint>() + size_of::<u64>() + 2 * size_of::<u32>();
/// The length that stands for a note that was passed over.
const PASSED_OVER: u64 = u64::MAX;

/// A note's result.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Finished {
    pub bytes: Vec<u8>,
    /// The dates in it whose order of day and month was assumed.
    pub assumed_dates: u32,
}

pub fn fingerprint(note: &Document) -> Fingerprint {
    Sha256::digest(serde_json::to_vec(note).expect("a document is always valid JSON")).into()
}

/// What an earlier run left.
#[derive(Clone, Copy, PartialEq)]
pub enum Earlier {
    Nothing,
    /// Work with another model, other options or another release.
    OtherWork,
    SameWork,
}

pub struct Journal {
    entries: Log,
    results: Log,
    pub earlier: Earlier,
    replay: Option<Replay>,
}

impl Journal {
    /// Opens the journal at `path` for the work with this fingerprint, whose `results` start with `heading`.
    pub fn open(path: &Path, results: &Path, work: Fingerprint, heading: &[u8]) -> io::Result<Self> {
        let mut entries = File::open(path).map(BufReader::new).ok();
        let mut found = Fingerprint::default();
        let earlier = match entries.as_mut().map(|entries| entries.read_exact(&mut found)) {
            Some(Ok(())) if found == work => Earlier::SameWork,
            Some(Ok(())) => Earlier::OtherWork,
            _ => Earlier::Nothing,
        };
        let mut journal =
            Self { entries: Log::open(path, &work)?, results: Log::open(results, heading)?, earlier, replay: None };
        if let (Earlier::SameWork, Some(entries)) = (earlier, entries) {
            let mut results = BufReader::new(File::open(results)?);
            results.seek(SeekFrom::Start(heading.len() as u64))?;
            journal.replay = Some(Replay { entries, results });
        }
        Ok(journal)
    }

    /// The earlier run's results, for the thread that reads the notes.
    pub fn take_replay(&mut self) -> Option<Replay> {
        self.replay.take()
    }

    /// Whether this run has added any.
    pub fn has_entries(&self) -> bool {
        self.entries.is_cut
    }

    /// Steps over a result that the [`Replay`] gave.
    pub fn keep(&mut self, result: Option<&Finished>) {
        self.entries.kept += ENTRY_BYTES as u64;
        self.results.kept += result.map_or(0, |result| result.bytes.len() as u64);
    }

    /// Adds a note's result, or that it was passed over, in place of all that has not been kept.
    pub fn add(&mut self, note: Fingerprint, result: Option<&Finished>) -> io::Result<()> {
        // The entries are cut first, so that none of another run's stands for one of these results.
        self.entries.cut()?;
        let length = result.map_or(PASSED_OVER, |result| result.bytes.len() as u64);
        let none = Finished::default();
        let result = result.unwrap_or(&none);
        self.results.add(&result.bytes)?;
        self.entries
            .add(&[&note[..], &length.to_le_bytes(), &result.assumed_dates.to_le_bytes(), &crc(result)].concat())
    }

    /// Leaves just this run's results, on the disk.
    pub fn finish(mut self) -> io::Result<()> {
        self.results.cut()?;
        self.results.file.sync_all()
    }
}

/// A file that is left as it is until something is added. It then ends after what has been kept.
struct Log {
    file: File,
    heading: Vec<u8>,
    kept: u64,
    is_cut: bool,
}

impl Log {
    fn open(path: &Path, heading: &[u8]) -> io::Result<Self> {
        let file = File::options().write(true).create(true).truncate(false).open(path)?;
        Ok(Self { file, heading: heading.into(), kept: heading.len() as u64, is_cut: false })
    }

    fn cut(&mut self) -> io::Result<()> {
        if !self.is_cut {
            self.file.set_len(self.kept)?;
            self.file.write_all(&self.heading)?;
            self.file.seek(SeekFrom::Start(self.kept))?;
            self.is_cut = true;
        }
        Ok(())
    }

    fn add(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.cut()?;
        self.file.write_all(bytes)
    }
}

/// The results of an earlier run, in order.
pub struct Replay {
    entries: BufReader<File>,
    results: BufReader<File>,
}

impl Replay {
    /// The next result, which is `None` for a note that was passed over, if it is this note's and is intact.
    /// If it is not, the replay is over.
    pub fn next(&mut self, note: &Document) -> Option<Option<Finished>> {
        let (mut found, mut length, mut dates, mut check) = (Fingerprint::default(), [0; 8], [0; 4], [0; 4]);
        for field in [&mut found[..], &mut length, &mut dates, &mut check] {
            self.entries.read_exact(field).ok()?;
        }
        let (length, mut result) =
            (u64::from_le_bytes(length), Finished { bytes: Vec::new(), assumed_dates: u32::from_le_bytes(dates) });
        if found != fingerprint(note) {
            return None;
        } else if length == PASSED_OVER {
            return Some(None);
        }
        self.results.by_ref().take(length).read_to_end(&mut result.bytes).ok()?;
        (result.bytes.len() as u64 == length && crc(&result) == check).then_some(Some(result))
    }
}

fn crc(result: &Finished) -> [u8; 4] {
    let mut crc = Crc::new();
    crc.update(&result.bytes);
    crc.update(&result.assumed_dates.to_le_bytes());
    crc.sum().to_le_bytes()
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    /// Writes each note's text as its result, and gives the number that were taken up from an earlier run.
    fn run(folder: &Path, work: u8, texts: &[&str]) -> usize {
        let mut journal = Journal::open(&folder.join("journal"), &folder.join("results"), [work; 32], b"#").unwrap();
        let (mut replay, mut kept) = (journal.take_replay(), 0);
        for text in texts {
            let (note, result) =
                (Document::new("n", *text), Finished { bytes: text.as_bytes().into(), assumed_dates: 2 });
            let result = Some(&result).filter(|_| *text != "bad");
            if let Some(old) = replay.as_mut().and_then(|replay| replay.next(&note)) {
                assert_eq!(old.as_ref(), result);
                journal.keep(result);
                kept += 1;
            } else {
                replay = None;
                journal.add(fingerprint(&note), result).unwrap();
            }
        }
        journal.finish().unwrap();
        let expected = format!("#{}", texts.concat().replace("bad", ""));
        assert_eq!(fs::read_to_string(folder.join("results")).unwrap(), expected);
        kept
    }

    const NOTES: [&str; 5] = ["one", "", "bad", "two", "three"];

    #[test]
    fn goes_on_from_the_first_difference() {
        let folder = tempfile::tempdir().unwrap();
        let run = |work, texts: &[&str]| run(folder.path(), work, texts);
        assert_eq!((run(1, &NOTES[..4]), run(1, &NOTES), run(1, &NOTES)), (0, 4, 5));
        assert_eq!((run(1, &["one", "", "2", "two"]), run(1, &["one"]), run(2, &["one"])), (2, 1, 0));
    }

    #[test]
    fn survives_a_cut_or_a_changed_byte_anywhere() {
        let folder = tempfile::tempdir().unwrap();
        run(folder.path(), 1, &NOTES);
        for path in ["journal", "results"].map(|name| folder.path().join(name)) {
            let whole = fs::read(&path).unwrap();
            for place in (0..whole.len()).step_by(1 + whole.len() / 40) {
                let mut changed = whole.clone();
                changed[place] ^= 1;
                for damaged in [&whole[..place], &changed] {
                    fs::write(&path, damaged).unwrap();
                    run(folder.path(), 1, &NOTES);
                }
            }
        }
    }
}
