//! The public sets that the ready-made model learns from, fetched from their publishers and cut to `data/splits`.

mod checkout;
mod labelled;
mod notes;
#[cfg(test)]
mod tests;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use sha2::{Digest, Sha256};

use crate::reproduce::corpus::fetch::Source;

/// Some documents of one repository.
struct Set<'a> {
    /// Its file or folder among the data. The stem names its checkout and its list of ids.
    path: &'a str,
    source: Source<'a>,
    /// Writes the documents that the list names, in place of anything that an earlier attempt leaves there.
    lay_out: fn(checkout: &Path, list: &str, to: &Path) -> Result<()>,
    /// The `checksum` of the copy from which the ready-made model learns.
    checksum: &'a str,
}

const SETS: [Set; 6] = [
    Set {
        path: "maccrobat",
        source: Source {
            url: "https://github.com/Kaushik-46/MedNer",
            commit: "eadb31613050f3c7510ca66ff140d99e312100e4",
            paths: &["dataset"],
            licence: "MACCROBAT2020, by Caufield and others (figshare 9764942), is reported to be under CC BY 4.0",
        },
        lay_out: labelled::maccrobat,
        checksum: "211ee543b2c53742",
    },
    Set {
        path: "vaers",
        source: Source {
            url: "https://github.com/FDA/VAERS-Annotations",
            commit: "301c66aea979b432ab075c4629eda5808dd01870",
            paths: &["**/*.csv"],
            licence: "The US FDA publishes its annotations of public VAERS reports, and names no licence",
        },
        lay_out: labelled::vaers,
        checksum: "d3439f1403157a3a",
    },
    Set {
        path: "notes/aci-bench.jsonl",
        source: Source {
            url: "https://github.com/wyim/aci-bench",
            commit: "b909b2bb9cf1d19de08df15cddde7bd0179665e4",
            paths: &["data/challenge_data"],
            licence: "ACI-Bench is under CC BY 4.0",
        },
        lay_out: notes::aci_bench,
        checksum: "402777086b045046",
    },
    Set {
        path: "notes/mts-dialog.jsonl",
        source: Source {
            url: "https://github.com/abachaa/MTS-Dialog",
            commit: "3ff0801933608d6f570468c13125125fb5cabdea",
            paths: &["Main-Dataset"],
            licence: "MTS-Dialog is under CC BY 4.0",
        },
        lay_out: notes::mts_dialog,
        checksum: "5619badc4d9f262b",
    },
    Set {
        path: "notes/primock57.jsonl",
        source: Source {
            url: "https://github.com/babylonhealth/primock57",
            commit: "cd2ac707ad03cb4d2531f4ec6b90c659bf4357c5",
            paths: &["notes"],
            licence: "PriMock57 is under CC BY 4.0",
        },
        lay_out: notes::primock57,
        checksum: "ac77d38387784839",
    },
    Set {
        path: "notes/vaers-2003-2006.jsonl",
        source: Source {
            url: "https://github.com/skyl/VAERS",
            commit: "b6ee304e9468c5a5f51688630e234cd5bfbd465f",
            // The listed reports all belong to 2006.
            paths: &["**/2006VAERSDATA.*", "**/2006VAERSData.*"],
            licence: "VAERS' reports are public data of the US government, which names no licence",
        },
        lay_out: notes::vaers,
        checksum: "b4f239f5499ec698",
    },
];

/// The folder under `download` that holds every set. Only the unfinished ones are fetched.
pub fn obtain(download: &Path) -> Result<PathBuf> {
    let (data, checkouts) = (download.join("data"), download.join("publishers"));
    for set in &SETS {
        let finished = set.obtain(&crate::root().join("data/splits"), &checkouts, &data)?;
        if checksum(&finished)? != set.checksum {
            tracing::warn!("{} differs from the copy behind the ready-made model and its labels", finished.display());
        }
    }
    Ok(data)
}

impl Set<'_> {
    fn name(&self) -> &str {
        self.path.trim_start_matches("notes/").trim_end_matches(".jsonl")
    }

    /// The set's file or folder in `data`, which takes its name only when whole.
    fn obtain(&self, splits: &Path, checkouts: &Path, data: &Path) -> Result<PathBuf> {
        let finished = data.join(self.path);
        if finished.exists() {
            return Ok(finished);
        }
        let split = splits.join(format!("{}.txt", self.name()));
        let list = fs::read_to_string(&split).with_context(|| split.display().to_string())?;
        let checkout = checkouts.join(self.name());
        self.source.fetch(&checkout, checkout::unpack)?;

        let (folder, partial) = (finished.parent().unwrap_or(data), finished.with_added_extension("partial"));
        fs::create_dir_all(folder).with_context(|| folder.display().to_string())?;
        (self.lay_out)(&checkout, &list, &partial)
            .with_context(|| format!("cannot take the documents of {} from {}", split.display(), checkout.display()))?;
        fs::rename(&partial, &finished).with_context(|| finished.display().to_string())?;
        Ok(finished)
    }
}

/// The start of the SHA-256 of a file, or of a folder's files in the order of their paths.
fn checksum(path: &Path) -> Result<String> {
    let mut hash = Sha256::new();
    for file in checkout::files(path)? {
        hash.update(fs::read(&file).with_context(|| file.display().to_string())?);
    }
    Ok(hash.finalize().iter().take(8).map(|byte| format!("{byte:02x}")).collect())
}
