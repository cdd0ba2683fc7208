//! Output that takes its name only when it is whole.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use crate::{Error, Result};

/// Marks a folder as ours to clear, and is locked while a run uses it.
pub(crate) const MARKER: &str = ".tlink-partial";

/// The working folder inside an output folder that exists, which may be a mount point or `.`.
const INSIDE: &str = ".partial";

/// A working folder, which one run holds at a time. It is removed when this is dropped, unless it is to be kept.
pub struct Partial {
    out: PathBuf,
    folder: PathBuf,
    lock: Option<File>,
    keep: bool,
}

impl Partial {
    /// Makes room for `out`, which is to be a folder or a file. What an earlier run left stays.
    pub fn create(given: &Path, is_folder: bool, force: bool) -> Result<Self> {
        // Links are followed, so that the rename stays on one file system.
        let out = fs::canonicalize(given).unwrap_or_else(|_| given.components().collect());
        if out.exists() && out.is_dir() != is_folder {
            let message = if is_folder { "expected a folder, found a file" } else { "expected a file, found a folder" };
            return Err(Error::invalid(given, None, message));
        }
        let occupied = if out.is_dir() { holds_more_than(&out, INSIDE)? } else { out.exists() };
        if occupied && !force {
            return Err(Error::Exists { path: given.into() });
        } else if !out.is_dir() && out.file_name().is_none() {
            return Err(Error::invalid(given, None, "expected a name for the output"));
        }
        let folder = if out.is_dir() { out.join(INSIDE) } else { out.with_added_extension("partial") };
        Ok(Self { lock: Some(lock(&folder)?), out, folder, keep: false })
    }

    /// The working folder, where a run can leave what it needs in order to resume.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The file or folder to write.
    pub fn content(&self) -> PathBuf {
        self.folder.join("output")
    }

    /// Removes any content that an earlier run left.
    pub fn clear(&self) -> Result<()> {
        let content = self.content();
        match if content.is_dir() { fs::remove_dir_all(&content) } else { fs::remove_file(&content) } {
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(Error::io(&content)(error)),
            _ => Ok(()),
        }
    }

    /// Whether the working folder, if it holds anything, outlives a run that fails. By default it does not.
    pub fn keep(&mut self, keep: bool) {
        self.keep = keep;
    }

    /// Gives the content its name, and removes the working folder.
    pub fn finish(mut self) -> Result<()> {
        let mut moves = Vec::new();
        plan(self.content(), self.out.clone(), &mut moves)?;
        moves.iter().try_for_each(|(from, to)| fs::rename(from, to).map_err(Error::io(to)))?;
        self.keep = false;
        Ok(())
    }
}

impl Drop for Partial {
    fn drop(&mut self) {
        // Windows does not remove an open file. What cannot be removed now is cleared by the next run.
        drop(self.lock.take());
        if !(self.keep || std::thread::panicking()) || holds_more_than(&self.folder, MARKER).is_ok_and(|more| !more) {
            fs::remove_dir_all(&self.folder).ok();
        }
    }
}

fn lock(folder: &Path) -> Result<File> {
    let marker = folder.join(MARKER);
    if folder.is_symlink()
        || (folder.exists() && !marker.exists() && (!folder.is_dir() || holds_more_than(folder, MARKER)?))
    {
        return Err(Error::invalid(folder, None, "this name is needed for unfinished output: move what is there"));
    }
    fs::create_dir_all(folder).map_err(Error::io(folder))?;
    let file = File::create(&marker).map_err(Error::io(&marker))?;
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => Err(Error::invalid(folder, None, "another run is writing this output")),
        // Some network file systems have no locks.
        _ => Ok(file),
    }
}

fn holds_more_than(folder: &Path, name: &str) -> Result<bool> {
    let mut entries = fs::read_dir(folder).map_err(Error::io(folder))?;
    Ok(entries.any(|entry| !entry.is_ok_and(|entry| entry.file_name() == name)))
}

/// Lists the renames that merge `from` into `to`, so that a clash is found before anything has moved.
fn plan(from: PathBuf, to: PathBuf, moves: &mut Vec<(PathBuf, PathBuf)>) -> Result<()> {
    match fs::symlink_metadata(&to) {
        Ok(there) if there.is_dir() != from.is_dir() => {
            return Err(Error::invalid(&to, None, "a file and a folder cannot replace each other: move this one"));
        }
        Ok(there) if there.is_dir() => {
            for entry in
                fs::read_dir(&from).and_then(Iterator::collect::<io::Result<Vec<_>>>).map_err(Error::io(&from))?
            {
                plan(entry.path(), to.join(entry.file_name()), moves)?;
            }
        }
        Ok(there) if there.is_file() => {
            // Notes that only their owner could read stay so.
            fs::set_permissions(&from, there.permissions()).map_err(Error::io(&from))?;
            moves.push((from, to));
        }
        _ => moves.push((from, to)),
    }
    Ok(())
}
