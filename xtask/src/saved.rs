//! How results are named by what decides them, and kept safely on disk.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use anyhow::{Context, Result};
use serde::Serialize;
use serde_json::Value;
use sha2::{Digest, Sha256};
use tlink::{Device, Document, Recipe, Training};

/// What decides a result in a recipe, on whichever machine: its departures from the defaults, and its word vectors.
///
/// A key that recipes gain later must not outdate the results that leave it alone.
#[derive(Serialize)]
pub struct Settings(pub Vec<(String, Value)>, pub Option<String>);

impl Settings {
    pub fn of(recipe: &Recipe) -> Result<Self> {
        let mut nameless = recipe.clone();
        nameless.name.clear();
        nameless.encoder.model = encoder_name(recipe).into();
        // Results that were saved without this key had its rule off.
        let mut usual = Recipe::default();
        usual.input.min_patients = 1;
        let settings = departures(serde_json::to_value(nameless)?, &serde_json::to_value(usual)?);
        let vectors = &recipe.input.vectors;
        Ok(Self(settings, (!vectors.as_os_str().is_empty()).then(|| checksum_of_file(vectors)).transpose()?))
    }
}

/// The last part of the pretrained encoder's name or path, so that a copy in a folder stands for the original.
pub fn encoder_name(recipe: &Recipe) -> &str {
    Path::new(&recipe.encoder.model).file_name().and_then(|name| name.to_str()).unwrap_or(&recipe.encoder.model)
}

/// The dotted keys at which `value` differs from `default`, in order, each with its value.
fn departures(value: Value, default: &Value) -> Vec<(String, Value)> {
    let mut found = match value {
        same if same == *default => Vec::new(),
        Value::Object(table) => Vec::from_iter(table.into_iter().flat_map(|(key, value)| {
            departures(value, &default[&key]).into_iter().map(move |(rest, value)| (format!(".{key}{rest}"), value))
        })),
        other => vec![(String::new(), other)],
    };
    found.sort_by(|a, b| a.0.cmp(&b.0));
    found
}

/// Training with checkpoints in `folder`, unless a GPU would take longer to write them than to train again.
pub fn resumable<'a>(recipe: Recipe, documents: &'a [Document], device: Device, folder: &Path) -> Training<'a> {
    let worthwhile = device == Device::Cpu || recipe.encoder.model.is_empty();
    let training = Training::new(recipe, documents).device(device);
    if worthwhile { training.checkpoints(folder) } else { training }
}

/// SHA-256, in hexadecimal.
pub fn checksum(bytes: &[u8]) -> String {
    hexadecimal(Sha256::new_with_prefix(bytes))
}

/// The same of a file, in constant memory.
pub fn checksum_of_file(path: &Path) -> Result<String> {
    let place = || path.display().to_string();
    let (mut file, mut hash) =
        (BufReader::with_capacity(1 << 20, File::open(path).with_context(place)?), Sha256::new());
    while let bytes @ [_, ..] = file.fill_buf().with_context(place)? {
        hash.update(bytes);
        let read = bytes.len();
        file.consume(read);
    }
    Ok(hexadecimal(hash))
}

fn hexadecimal(hash: Sha256) -> String {
    hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
}

/// The bytes of the files in a folder.
pub fn size(folder: &Path) -> Result<u64> {
    let sum = || -> io::Result<u64> { folder.read_dir()?.map(|entry| Ok(entry?.metadata()?.len())).sum() };
    sum().with_context(|| folder.display().to_string())
}

/// Keeps other processes out of a folder, which is made if need be, until the result is dropped.
pub fn lock(folder: &Path) -> Result<File> {
    let file = lock_file(folder)?;
    match file.lock() {
        // Some network file systems have no locks.
        Err(error) if error.kind() != io::ErrorKind::Unsupported => Err(error).context(folder.display().to_string()),
        _ => Ok(file),
    }
}

/// The same without waiting: nothing if another process has the folder.
pub fn try_lock(folder: &Path) -> Result<Option<File>> {
    let file = lock_file(folder)?;
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) if error.kind() != io::ErrorKind::Unsupported => {
            Err(error).context(folder.display().to_string())
        }
        _ => Ok(Some(file)),
    }
}

fn lock_file(folder: &Path) -> Result<File> {
    let file = fs::create_dir_all(folder).and_then(|()| File::create(folder.join("lock")));
    file.with_context(|| folder.display().to_string())
}

/// Writes a file that takes its name only when it is whole and on the disk.
pub fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    tlink::train::replace_file(path, bytes).with_context(|| path.display().to_string())
}
